// `irtool._core`: what the Python package needs of the C++ core.
#include <pybind11/functional.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <map>

#include "bindings/cli/draw_command.h"
#include "bindings/cli/program.h"
#include "bindings/python/network.h"
#include "ir/python/parser.h"
#include "rewrite/in_memory.h"
#include "rewrite/report/report.h"
#include "viz/drawing.h"
#include "viz/graph_json.h"

namespace irtool {
namespace {

namespace py = pybind11;

using Releases = std::map<std::string, std::string>;

Options MakeOptions(const std::vector<std::string>& passes, const std::vector<std::string>& skip,
                    const std::string& level, bool unsafe, const Releases& from, const Releases& to,
                    const std::optional<std::string>& target) {
  Options options;
  for (const std::string& selector : passes) options.Select(selector);
  for (const std::string& selector : skip) options.Skip(selector);
  options.SetLevel(level);
  if (unsafe) options.AllowUnsafe();
  for (const auto& [package, release] : from) options.SetFrom(package, release);
  for (const auto& [package, release] : to) options.SetTo(package, release);
  if (target) options.SetTarget(*target);
  options.Validate();
  return options;
}

// The new text and the JSON report, which holds any fault in the source.
std::pair<std::string, std::string> Rewrite(const std::string& source, const std::string& name,
                                            const Options& options) {
  FileReport report{.path = name};
  std::string code = source;
  try {
    const auto tree = python::Parse(Source::FromText(source));
    report.outcome = RunPasses(*tree, {}, options);
    if (report.outcome.text) code = tree->source().Encode(*report.outcome.text);
  } catch (const InputError& error) {
    report.error = error;
  }
  return {code, JsonReport({&report, 1})};
}

// A command line that has been checked, for the commands that Python carries out.
void BindCommand(py::module_& module) {
  using cli::Arguments;
  py::class_<Arguments>(module, "Command")
      .def_property_readonly("name", [](const Arguments& a) { return cli::NameOf(a.command); })
      .def_property_readonly("operands",
                             [](const Arguments& a) {
                               return std::vector<py::bytes>(a.operands.begin(), a.operands.end());
                             })
      .def_property_readonly("options",
                             [](const Arguments& a) {
                               using Given = std::pair<std::string, py::bytes>;
                               return std::vector<Given>(a.given.begin(), a.given.end());
                             })
      .def("draw",
           [](const Arguments& a, const py::function& make) {
             cli::ShowOrGraph(a, [&](const std::string& named, bool rewrites) {
               return viz::Unpack(make(py::bytes(named), rewrites).cast<std::string>());
             });
           })
      .def("rewrite", [](const Arguments& a, const std::string& path) {
        return RewriteInMemory(path, a.options, OwnPython());
      });
  module.def("main", &cli::Main);
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  py::register_exception<UsageError>(module, "UsageError");
  module.attr("version") = IRTOOL_VERSION;
  BindCommand(module);
  py::class_<Options>(module, "Options").def(py::init(&MakeOptions));
  BindNetwork(module);
  module.def("draw",
             [](const std::string& packed, const std::string& format, std::optional<int> depth) {
               const viz::Drawing drawing = viz::Draw(viz::Unpack(packed), format, depth);
               return py::make_tuple(py::bytes(drawing.contents), drawing.notes);
             });
  module.def("format_of_file", &viz::FormatOfFile);
  module.def("rewrite", &Rewrite, py::call_guard<py::gil_scoped_release>());
}

}  // namespace irtool
