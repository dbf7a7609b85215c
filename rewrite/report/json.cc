#include <nlohmann/json.hpp>

#include "rewrite/report/report.h"

namespace irtool {
namespace {

using Json = nlohmann::ordered_json;

Json Located(const std::string& path, Position position) {
  if (position.line == 0) return {{"path", path}, {"line", nullptr}, {"column", nullptr}};
  Json json = {{"path", path}, {"line", position.line}, {"column", position.column}};
  if (position.cell > 0) json["cell"] = position.cell;
  return json;
}

Json Message(const std::string& path, Position position, std::string_view message) {
  Json json = Located(path, position);
  json["message"] = message;
  return json;
}

Json ToJson(const std::string& path, const Finding& finding) {
  Json json = Located(path, finding.begin);
  json["end_line"] = finding.end.line;
  json["end_column"] = finding.end.column;
  json["pass"] = finding.pass;
  json["rule"] = finding.rule;
  json["level"] = NameOf(finding.level);
  json["fix"] = finding.fix ? Json(NameOf(*finding.fix)) : Json(nullptr);
  json["applied"] = finding.applied;
  json["message"] = finding.message;
  Json& notes = json["notes"] = Json::array();
  for (const Note& note : finding.notes)
    notes.push_back(Message(note.path.empty() ? path : note.path, note.position, note.message));
  if (!finding.applied) notes.push_back(Message(path, finding.begin, finding.advice));
  return json;
}

}  // namespace

std::string JsonReport(std::span<const FileReport> files) {
  Json report = {{"schema", 1},
                 {"files", files.size()},
                 {"changed", Json::array()},
                 {"findings", Json::array()},
                 {"errors", Json::array()}};
  for (const FileReport& file : files) {
    if (file.changed) report["changed"].push_back(file.path);
    for (const Finding& finding : file.outcome.findings)
      report["findings"].push_back(ToJson(file.path, finding));
    if (file.error)
      report["errors"].push_back(Message(file.path, file.error->position(), file.error->what()));
  }
  // A path may be any bytes.
  return report.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace irtool
