// A project's TOML, YAML and INI files, as data.
#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <string>

namespace irtool {

struct Document {
  std::string text;
  nlohmann::json data = nlohmann::json::object();
  std::string error;  // Why there is no data.
};

// The ASCII of a file, whatever it is saved in, with LF line endings. Empty if it cannot be read.
std::string ReadPlainText(const std::string& path);

// Fills in the data of each, by path, from its text. Python's own libraries parse them, all in one
// process of `python`, so that building irtool needs nothing from the system.
void ParseDocuments(std::map<std::string, Document>& documents, const std::string& python);

}  // namespace irtool
