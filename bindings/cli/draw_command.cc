#include "bindings/cli/draw_command.h"

#include <algorithm>

#include "bindings/cli/console.h"
#include "bindings/cli/model_source.h"
#include "rewrite/files/writer.h"
#include "viz/comparison.h"
#include "viz/drawing.h"
#include "viz/excerpt.h"

namespace irtool::cli {
namespace {

// `--diff new.py` means the same network there.
std::string OtherModel(const Arguments& arguments) {
  const std::string other = arguments.Last("diff").value_or(arguments.operands[0]);
  const std::string expression = ModelName(arguments.operands[0]).expression;
  return ModelName(other).expression.empty() && !expression.empty() ? other + ":" + expression
                                                                    : other;
}

network::Graph GraphAskedFor(const Arguments& arguments, const GraphMaker& make) {
  const std::string& named = arguments.operands[0];
  network::Graph graph = make(named, false);
  if (arguments.Has("diff") || arguments.Has("rewrite")) {
    graph = viz::Compared(graph, make(OtherModel(arguments), arguments.Has("rewrite")));
    const std::string other = arguments.Last("diff").value_or("");
    graph.compared = {named, arguments.Has("rewrite")
                                 ? (other.empty() ? "rewritten" : other + ", rewritten")
                                 : other};
    const auto differs = [](const auto& each) { return each.change != network::Change::kNone; };
    if (std::ranges::none_of(graph.vertices, differs) &&
        std::ranges::none_of(graph.links, differs)) {
      graph.notes.emplace_back("no difference in layers, operations or wiring");
    }
  }
  return arguments.Has("focus") ? viz::Focused(graph, *arguments.Last("focus")) : graph;
}

}  // namespace

bool RunsTheModel(const Arguments& arguments) {
  return arguments.Has("live") || arguments.Has("input") || arguments.Has("inputs");
}

GraphMaker FromSource(const Arguments& arguments, const std::string& python) {
  return [&arguments, python](const std::string& named, bool rewrites) {
    return TraceSource(
        ModelName(named),
        {arguments.Last("python").value_or(python), arguments.Last("p").value_or(""),
         rewrites ? &arguments.options : nullptr, arguments.Has("diff") || arguments.Has("rewrite"),
         python, arguments.shapes});
  };
}

void ShowOrGraph(const Arguments& arguments, const GraphMaker& make) {
  const std::string usual = arguments.command == Command::kShow ? "text" : "dot";
  const std::string format = arguments.output ? viz::FormatOfFile(*arguments.output)
                                              : arguments.Last("format").value_or(usual);
  const viz::Drawing drawing = viz::Draw(GraphAskedFor(arguments, make), format, arguments.depth);
  for (const std::string& note : drawing.notes) PrintMessage("irtool: note: " + note + "\n");
  if (!arguments.output) return PrintResult(drawing.contents);
  try {
    WriteFile(*arguments.output, drawing.contents);
  } catch (const InputError& error) {
    throw InputError(*arguments.output + ": " + error.what());
  }
}

}  // namespace irtool::cli
