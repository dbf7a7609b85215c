#include "rewrite/report/reference.h"

#include <algorithm>
#include <ranges>
#include <stdexcept>

#include "ir/python/parser.h"
#include "rewrite/driver.h"
#include "rewrite/passes/passes.h"

namespace irtool {
namespace {

// The names that examples use are tensors.
constexpr std::string_view kPrologue =
    "from mindspore import Tensor, nn, ops\n"
    "def hook(gradient): return gradient\n"
    "class Example(nn.Cell):\n"
    "  def construct(self, x: Tensor, *others: Tensor):\n"
    "    b = g = i = k = m = n = p = s = t = u = v = x * 1\n";
// For the rules that have a package. `x` has the shape (1, 2, 3, 4), and `m` (2, 3).
constexpr std::string_view kMindSporeImports =
    "import numpy as np\nimport mindspore as ms\nfrom mindspore import Tensor, nn, ops\n";
constexpr std::string_view kTorchImports =
    "import torch\nimport torch.nn.functional as F\nfrom torch import Tensor, nn\n";
constexpr std::string_view kFunction = "def example(x: Tensor, m: Tensor, image):\n";
constexpr std::string_view kIndent = "    ";

std::string Indented(std::string_view code) {
  std::string text;
  for (const auto line : std::views::split(code, '\n')) {
    text.append(kIndent).append(line.begin(), line.end()).append("\n");
  }
  return text;
}

std::string Paragraph(std::string_view words, std::string_view indent = {}) {
  constexpr size_t kWidth = 100;
  std::string text(indent);
  size_t line_start = 0;
  for (const auto word : std::views::split(words, ' ')) {
    if (text.size() - line_start + word.size() >= kWidth) {
      text.back() = '\n';
      line_start = text.size();
      text += indent;
    }
    text.append(word.begin(), word.end()).append(" ");
  }
  text.back() = '\n';
  return text + "\n";
}

std::string Before(Level level, const Rule& rule) {
  return "Before (" + std::string(NameOf(level)) + "):\n\n" + Indented(rule.example) + "\n";
}

std::string CppExample(const Rule& rule) {
  const std::string_view result = rule.cpp->result;
  return Before(rule.cpp->level, rule) +
         (result.empty() ? "No fix.\n" : "After (safe fix):\n\n" + Indented(result)) + "\n";
}

std::string PythonExample(const Rule& rule) {
  Options options;
  options.Select(rule.FullName());
  options.AllowUnsafe();
  if (!rule.example_target.empty()) options.SetTarget(rule.example_target);
  if (rule.example_from != Release()) options.SetFrom(rule.package, rule.example_from.ToString());
  if (rule.package == "numpy") options.SetTo("numpy", "2.4");
  const std::string_view head = rule.package.empty() ? kPrologue : kFunction;
  const std::string code =
      rule.example_is_file ? std::string(rule.example) : std::string(head) + Indented(rule.example);
  const std::string_view imports =
      rule.package.starts_with("torch") ? kTorchImports : kMindSporeImports;
  const auto tree =
      python::Parse(Source::FromText(std::string(rule.package.empty() ? "" : imports) + code));
  const Outcome outcome = RunPasses(*tree, {}, options);
  if (outcome.findings.empty())
    throw std::logic_error(rule.FullName() + " does not match its example");

  const Finding& finding = outcome.findings[0];
  std::string text = rule.summary.empty() ? Paragraph(finding.message + ".") : "";
  if (rule.example_from != Release())
    text += Paragraph("With `--from " + std::string(rule.package) + "=" +
                      rule.example_from.ToString() + "`:");
  if (!rule.example_target.empty() && rule.example_target != "ascend")
    text += Paragraph("With `--retarget " + std::string(rule.example_target) + "`:");
  text += Before(finding.level, rule);
  if (!outcome.text || !finding.fix)
    return text + Paragraph("No fix: " +
                            (finding.advice.empty() ? finding.message : finding.advice) + ".");
  text.append("After (").append(NameOf(*finding.fix)).append(" fix):\n\n");
  const size_t body = outcome.text->find(head);
  text.append(outcome.text->substr(body + head.size())).append("\n");
  if (outcome.text->find("\ndef ") + 1 < body && !rule.package.empty())
    text += Paragraph("The file also gets a short definition of each new function.");
  if (finding.fix == Safety::kUnsafe)
    text += Paragraph("Unsafe: " + finding.notes[0].message + ".");
  return text;
}

std::string ExplainRule(const Rule& rule) {
  const std::string text =
      "### " + rule.FullName() + "\n\n" +
      (rule.summary.empty() ? ""
                            : Paragraph((rule.cpp ? "C++. " : "") + std::string(rule.summary))) +
      (rule.cpp ? CppExample(rule) : PythonExample(rule));
  return rule.declines.empty() ? text : text + Paragraph("Declines: " + std::string(rule.declines));
}

}  // namespace

std::string ListPasses() {
  std::string text;
  for (const Pass& pass : AllPasses()) {
    std::string names = "Rules:";
    for (const Rule* rule : RulesNamed(pass.name)) names.append(" ").append(rule->name);
    text.append(pass.name)
        .append("\n  ")
        .append(pass.summary)
        .append("\n")
        .append(Paragraph(names, "  "));
  }
  return text + "`irtool passes PASS` or `irtool passes PASS/RULE` explains one.\n";
}

std::string Explain(std::string_view selector) {
  std::string text;
  for (const Pass& pass : AllPasses()) {
    if (pass.name == selector)
      text = "## " + std::string(pass.name) + "\n\n" + Paragraph(pass.summary);
  }
  for (const Rule* rule : RulesNamed(selector)) text += ExplainRule(*rule);
  text.pop_back();
  return text;
}

}  // namespace irtool
