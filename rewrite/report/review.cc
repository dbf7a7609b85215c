// Reports for code review tools: SARIF 2.1.0, and GitHub's workflow commands.
#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>

#include "ir/support/text.h"
#include "rewrite/report/reference.h"
#include "rewrite/report/report.h"

namespace irtool {
namespace {

// As `%0A`, for every byte that `is_plain` refuses.
std::string Escaped(std::string_view text, bool (*is_plain)(unsigned char)) {
  std::string escaped;
  for (const unsigned char c : text) {
    constexpr std::string_view kDigits = "0123456789ABCDEF";
    escaped += is_plain(c) ? std::string(1, static_cast<char>(c))
                           : std::string{'%', kDigits[c >> 4], kDigits[c & 15]};
  }
  return escaped;
}

nlohmann::ordered_json SarifLocation(const std::string& path, Position begin, Position end = {}) {
  const std::string uri = EscapedForUri(path);
  nlohmann::ordered_json place = {
      {"artifactLocation", {{"uri", (path.starts_with('/') ? "file://" : "") + uri}}}};
  if (begin.cell > 0) return {{"physicalLocation", place}};
  if (begin.line > 0) place["region"] = {{"startLine", begin.line}, {"startColumn", begin.column}};
  if (end.line > 0) place["region"].update({{"endLine", end.line}, {"endColumn", end.column}});
  return {{"physicalLocation", place}};
}

// The help is what `irtool passes` says of the rule: a heading, a summary, and an example.
nlohmann::ordered_json SarifRule(const std::string& id) {
  const std::string help = id == "match/replace"
                               ? "### match/replace\n\nThe rule that --match and --replace give.\n"
                               : Explain(id);
  const size_t begin = help.find("\n\n") + 2;
  const std::string summary =
      Replaced(help.substr(begin, help.find("\n\n", begin) - begin), "\n", " ");
  return {{"id", id},
          {"shortDescription", {{"text", summary}}},
          {"fullDescription", {{"text", summary}}},
          {"help", {{"text", help.substr(begin)}, {"markdown", help}}}};
}

// These tools count the lines of a notebook's JSON, so its places are given in words.
std::string WithAdvice(const Finding& finding) {
  const std::string place = finding.begin.cell > 0 ? finding.begin.InWords() + ": " : "";
  return place + finding.message + "\n" + finding.advice;
}

std::string Command(std::string_view kind, const std::string& path, Position begin,
                    const std::string& title, const std::string& message) {
  const auto property = [](const std::string& text) {
    return Escaped(text,
                   [](unsigned char c) { return c >= ' ' && c != '%' && c != ':' && c != ','; });
  };
  std::string line =
      "::" + std::string(kind) + " title=" + property(title) + ",file=" + property(path);
  if (begin.line > 0 && begin.cell == 0)
    line += ",line=" + std::to_string(begin.line) + ",col=" + std::to_string(begin.column);
  return line + "::" + Escaped(message, [](unsigned char c) { return c >= ' ' && c != '%'; }) +
         "\n";
}

}  // namespace

std::string EscapedForUri(std::string_view path) {
  return Escaped(path, [](unsigned char c) {
    return c < 0x80 && (std::isalnum(c) != 0 || c == '/' || c == '.' || c == '_' || c == '-');
  });
}

std::string SarifReport(std::span<const FileReport> files, std::string_view version) {
  using nlohmann::ordered_json;
  std::vector<std::string> ids;
  constexpr const char* kLevels[] = {"error", "warning", "note"};
  ordered_json results = ordered_json::array();
  ordered_json errors = ordered_json::array();
  for (const FileReport& file : files) {
    for (const Finding& finding : file.outcome.findings) {
      ordered_json related = ordered_json::array();
      for (const Note& note : finding.notes) {
        related.push_back(SarifLocation(note.path.empty() ? file.path : note.path, note.position));
        related.back().update({{"id", related.size()}, {"message", {{"text", note.message}}}});
      }
      const std::string id = std::string(finding.pass).append("/").append(finding.rule);
      if (std::ranges::count(ids, id) == 0) ids.push_back(id);
      results.push_back({{"ruleId", id},
                         {"ruleIndex", std::ranges::find(ids, id) - ids.begin()},
                         {"level", kLevels[static_cast<size_t>(finding.level)]},
                         {"message", {{"text", WithAdvice(finding)}}},
                         {"locations", ordered_json::array(
                                           {SarifLocation(file.path, finding.begin, finding.end)})},
                         {"relatedLocations", related}});
    }
    if (!file.error) continue;
    errors.push_back(
        {{"level", "error"},
         {"message", {{"text", file.error->what()}}},
         {"locations", ordered_json::array({SarifLocation(file.path, file.error->position())})}});
  }
  const ordered_json invocation = {{"executionSuccessful", errors.empty()},
                                   {"toolExecutionNotifications", errors}};
  ordered_json rules = ordered_json::array();
  std::ranges::transform(ids, std::back_inserter(rules), SarifRule);
  const ordered_json driver = {{"name", "irtool"}, {"version", version}, {"rules", rules}};
  const ordered_json run = {{"tool", {{"driver", driver}}},
                            {"columnKind", "unicodeCodePoints"},
                            {"invocations", ordered_json::array({invocation})},
                            {"results", results}};
  const ordered_json log = {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                            {"version", "2.1.0"},
                            {"runs", ordered_json::array({run})}};
  return log.dump(1, ' ', false, ordered_json::error_handler_t::replace) + "\n";
}

std::string GitHubReport(std::span<const FileReport> files) {
  constexpr const char* kKinds[] = {"error", "warning", "notice"};
  std::string text;
  for (const FileReport& file : files) {
    for (const Finding& finding : file.outcome.findings) {
      text +=
          Command(kKinds[static_cast<size_t>(finding.level)], file.path, finding.begin,
                  std::string(finding.pass).append("/").append(finding.rule), WithAdvice(finding));
    }
    if (file.error)
      text += Command("error", file.path, file.error->position(), "irtool", file.error->what());
  }
  return text;
}

}  // namespace irtool
