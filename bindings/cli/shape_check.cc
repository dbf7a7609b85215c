#include "bindings/cli/shape_check.h"

#include <unistd.h>

#include <algorithm>

#include "bindings/cli/console.h"
#include "bindings/cli/draw_command.h"
#include "bindings/cli/model_source.h"
#include "bindings/cli/program.h"
#include "ir/support/file.h"
#include "rewrite/passes/passes.h"
#include "rewrite/passes/shapes/faults.h"
#include "rewrite/report/report.h"
#include "rewrite/suppressions.h"

namespace irtool::cli {
namespace {

std::vector<FileReport> ReportsOf(const network::Graph& graph, const Arguments& arguments) {
  const Rule& rule = RuleNamed("shapes", "mismatch");
  std::vector<FileReport> reports;
  for (const network::Fault& fault : graph.faults) {
    const auto file = std::ranges::find(graph.files, fault.remark.path, &network::GraphFile::path);
    const Source source = Source::FromText(file != graph.files.end() ? file->text : "");
    if (!arguments.options.Enables(rule) ||
        Suppressions(source).Silence(rule, shapes::SpanOf(fault, source)))
      continue;
    const std::string path =
        fault.remark.path.empty() ? arguments.operands[0] : ShortPath(fault.remark.path);
    const auto known = std::ranges::find(reports, path, &FileReport::path);
    FileReport& report = known != reports.end() ? *known : reports.emplace_back(FileReport{path});
    report.outcome.findings.push_back(shapes::FindingOf(fault, source));
  }
  if (reports.empty()) reports.push_back({ModelName(arguments.operands[0]).where});
  return reports;
}

}  // namespace

int CheckCall(const Arguments& arguments, const std::string& python) {
  const network::Graph graph = FromSource(arguments, python)(arguments.operands[0], false);
  const std::vector<FileReport> reports = ReportsOf(graph, arguments);
  if (arguments.format == "json") PrintResult(JsonReport(reports));
  if (arguments.format == "sarif") PrintResult(SarifReport(reports, IRTOOL_VERSION));
  if (arguments.format == "github") PrintResult(GitHubReport(reports));
  for (const FileReport& report : reports) {
    for (const Finding& finding : report.outcome.findings) {
      if (arguments.format == "text")
        PrintResult(TextReport(WantsColor(STDOUT_FILENO)).Of(report.path, finding));
    }
  }
  // No finding says little of code that was not followed.
  for (const std::string& note : graph.faults.empty() ? graph.notes : std::vector<std::string>())
    PrintMessage("irtool: note: " + note + "\n");
  PrintMessage(TextReport(WantsColor(STDERR_FILENO)).Summary(reports, ""));
  return reports[0].outcome.findings.empty() ? kDone : kFindings;
}

}  // namespace irtool::cli
