#include "bindings/cli/server/answers.h"

#include <algorithm>

namespace irtool::server {
namespace {

// Each fix takes a run of the passes. "Fix all" serves a larger selection.
constexpr size_t kMostQuickFixes = 20;

Json DiagnosticOf(const Document& document, const Finding& finding) {
  std::string message = finding.message;
  Json related = Json::array();
  for (const Note& note : finding.notes) {
    if (note.path.empty() && note.position.line == finding.begin.line) {
      if (!finding.message.ends_with(note.message)) message += "\n" + note.message;
      continue;
    }
    const int line = note.position.cell > 0 ? 0 : std::max(note.position.line - 1, 0);
    const Json start = {{"line", line}, {"character", 0}};
    const Json place = {{"uri", note.path.empty() ? document.uri() : UriOf(note.path)},
                        {"range", {{"start", start}, {"end", start}}}};
    related.push_back({{"location", place}, {"message", note.message}});
  }
  return {{"range", document.RangeOf(finding.span)},
          {"severity", static_cast<int>(finding.level) + 1},
          {"source", "irtool"},
          {"code", std::string(finding.pass).append("/").append(finding.rule)},
          {"message", finding.fix ? message : message + "\n" + finding.advice},
          {"relatedInformation", related}};
}

Json Action(const Document& document, const std::string& title, std::string_view kind,
            const std::string& text) {
  return {{"title", title},
          {"kind", kind},
          {"edit", {{"changes", {{document.uri(), document.EditsTo(text)}}}}}};
}

}  // namespace

Json Diagnostics(const Document& document) {
  Json diagnostics = Json::array();
  for (const auto* list : {&document.findings, &document.shape_findings}) {
    for (const Finding& finding : *list) diagnostics.push_back(DiagnosticOf(document, finding));
  }
  return diagnostics;
}

Json CodeActions(Workspace& workspace, const Document& document, const Json& request) {
  Json actions = Json::array();
  if (!document.parses) return actions;
  const Json only = request.value("context", Json::object()).value("only", Json());
  const auto is_wanted = [&](std::string_view kind) {
    return only.empty() || std::any_of(only.begin(), only.end(), [&](const Json& each) {
             return kind.starts_with(each.get<std::string>());
           });
  };
  const Span range = document.SpanOf(request.at("range"));
  for (const Finding& finding : document.findings) {
    if (!is_wanted("quickfix") || actions.size() == kMostQuickFixes) break;
    if (!finding.fix || !Touch(finding.span, range)) continue;
    const std::optional<std::string> text = workspace.Fix(document, &finding);
    if (!text) continue;
    const bool is_safe = finding.fix == Safety::kSafe;
    const std::string title = (is_safe ? "irtool: " : "irtool (unsafe): ") + finding.advice;
    actions.push_back(Action(document, title, "quickfix", *text));
    actions.back().update({{"isPreferred", is_safe},
                           {"diagnostics", Json::array({DiagnosticOf(document, finding)})}});
  }
  if (is_wanted(kFixAll) &&
      std::ranges::count(document.findings, Safety::kSafe, &Finding::fix) > 0) {
    if (const std::optional<std::string> text = workspace.Fix(document, nullptr))
      actions.push_back(Action(document, "irtool: make all safe fixes", kFixAll, *text));
  }
  return actions;
}

Json InlayHints(const Document& document, const Json& request) {
  const Span range = document.SpanOf(request.at("range"));
  Json hints = Json::array();
  for (const auto& [span, text] : document.hints.shapes) {
    if (!Touch({span.end, span.end}, range)) continue;
    hints.push_back({{"position", document.PositionOf(span.end)},
                     {"label", text},
                     {"kind", 1},
                     {"paddingLeft", true}});
  }
  return hints;
}

Json Hover(const Document& document, const Json& request) {
  const uint32_t at = document.OffsetOf(request.at("position"));
  const viz::Hint* best = nullptr;
  for (const viz::Hint& each : document.hints.layers) {
    const auto size = [](Span span) { return span.end - span.begin; };
    if (Touch(each.span, {at, at}) && (best == nullptr || size(each.span) < size(best->span)))
      best = &each;
  }
  if (best == nullptr) return nullptr;
  return {{"contents", {{"kind", "plaintext"}, {"value", best->text}}},
          {"range", document.RangeOf(best->span)}};
}

}  // namespace irtool::server
