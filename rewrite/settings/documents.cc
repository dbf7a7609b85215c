#include "rewrite/settings/documents.h"

#include <sstream>

#include "ir/support/file.h"
#include "ir/support/subprocess.h"
#include "ir/support/text.h"

namespace irtool {
namespace {

// The first line keeps the project's own files from standing in for these modules.
constexpr const char* kParseDocuments = R"(import sys; sys.path[:] = filter(None, sys.path)
import json

def parse(path, text):
    if path.endswith(".cfg"):
        import configparser
        parser = configparser.RawConfigParser(strict=False)
        parser.read_string(text)
        return {name: dict(section) for name, section in parser.items()}
    if path.endswith((".yml", ".yaml")):
        import yaml
        return yaml.load(text, yaml.BaseLoader)
    return __import__("tomllib" if sys.version_info >= (3, 11) else "tomli").loads(text)

for path, text in json.load(sys.stdin.buffer):
    try:
        print(json.dumps([parse(path, text), ""], default=str))
    except Exception as error:
        print(json.dumps([{}, " ".join(str(error).split())]))
)";

}  // namespace

std::string ReadPlainText(const std::string& path) {
  std::string text;
  try {
    text = ReadFile(path);
  } catch (const InputError&) {
    return text;
  }
  // `pip freeze >` writes UTF-16 in PowerShell.
  std::erase(text, '\0');
  text.erase(0, text.find_first_not_of("\xEF\xBB\xBF\xFF\xFE"));
  return Replaced(Replaced(text, "\r\n", "\n"), "\r", "\n");
}

void ParseDocuments(std::map<std::string, Document>& documents, const std::string& python) {
  using nlohmann::json;
  if (documents.empty()) return;
  json request = json::array();
  for (const auto& [path, document] : documents)
    request.push_back(json::array({path, document.text}));
  constexpr std::chrono::seconds kPatience(60);
  const std::optional<Finished> answer =
      RunProgram({python, "-c", kParseDocuments},
                 request.dump(-1, ' ', false, json::error_handler_t::replace), kPatience);
  std::istringstream lines(answer ? answer->output : "");
  for (auto& [path, document] : documents) {
    std::string line;
    std::getline(lines, line);
    json result = json::parse(line, nullptr, /*allow_exceptions=*/false);
    if (!result.is_array()) result = {json::object(), "`" + python + "` did not parse it"};
    document.data = std::move(result[0]);
    document.error = result[1];
  }
}

}  // namespace irtool
