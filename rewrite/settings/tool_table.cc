#include "rewrite/settings/tool_table.h"

#include <algorithm>

namespace irtool {
namespace {

using nlohmann::json;

void Expect(bool holds, const std::string& key, const char* wanted) {
  if (!holds) throw UsageError("`" + key + "` must be " + wanted);
}

// A list of strings, or one.
std::vector<std::string> StringsOf(const std::string& key, const json& value) {
  const json list = value.is_array() ? value : json::array({value});
  Expect(std::ranges::all_of(list, &json::is_string), key, "a list of strings");
  return list;
}

void SetReleases(Options& options, const std::string& key, const json& table) {
  // As a number, 1.10 would be 1.1.
  Expect(table.is_object() && std::ranges::all_of(table, &json::is_string), key,
         "a table of strings, such as { torch = \"1.6\" }");
  for (const auto& [package, release] : table.items())
    (options.*(key == "to" ? &Options::SetTo : &Options::SetFrom))(package, std::string(release));
}

void Set(ToolTable& table, const std::string& key, const json& value) {
  Options& options = table.options;
  if (key == "from" || key == "to") {
    SetReleases(options, key, value);
  } else if (key == "pass" || key == "skip") {
    for (const std::string& names : StringsOf(key, value)) {
      for (const std::string_view name : SplitList(names))
        key == "pass" ? options.Select(name) : options.Skip(name);
    }
  } else if (key == "exclude") {
    table.excludes = StringsOf(key, value);
  } else if (key == "level") {
    Expect(value.is_string(), key, "a string");
    options.SetLevel(value.get<std::string>());
  } else if (key == "unsafe") {
    Expect(value.is_boolean(), key, "true or false");
    if (value.get<bool>()) options.AllowUnsafe();
  } else {
    throw UsageError("unknown key `" + key +
                     "`: choose from, to, pass, skip, exclude, level or unsafe");
  }
}

}  // namespace

ToolTable ReadToolTable(const Document& pyproject) {
  if (!pyproject.error.empty() && pyproject.text.find("tool.irtool") != std::string::npos)
    throw UsageError("the file cannot be read: " + pyproject.error);
  ToolTable table;
  const json::json_pointer place("/tool/irtool");
  if (!pyproject.data.contains(place)) return table;
  Expect(pyproject.data[place].is_object(), "irtool", "a table");
  for (const auto& [key, value] : pyproject.data[place].items()) Set(table, key, value);
  return table;
}

}  // namespace irtool
