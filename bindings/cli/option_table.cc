#include "bindings/cli/option_table.h"

#include <charconv>
#include <filesystem>
#include <limits>

#include "ir/support/text.h"
#include "ir/support/words.h"
#include "viz/drawing.h"

namespace irtool::cli {
namespace {

using Text = std::string_view;

constexpr Text kPaths =
    "A PATH is a Python or C++ file, a notebook, a folder, or `-` for standard input.\n";
constexpr Text kModels =
    "A model is model.py, model.py:Net, 'model.py:Net(8)' or package.module:Net.\n";
constexpr Text kDrawn =
    "A model is model.py, model.py:Net, 'model.py:Net(8)', package.module:Net or net.cpp:Net.\n";

constexpr Text kTransforms =
    "NAMES are some of fold-batch-norm, fuse-attention, add-lora, merge-lora,\n"
    "checkpoint-activations and quantise-weights, joined by commas. Without -o, it prints the "
    "diff.\n"
    "A model is model.py, model.py:Net, 'model.py:Net(8)' or package.module:Net.\n";

constexpr CommandRow kCommands[] = {
    {Command::kRewrite, "rewrite", "PATH...", "apply the passes, and print a diff", kPaths},
    {Command::kCheck, "check", "PATH...", "report findings, and change nothing", kPaths},
    {Command::kPasses, "passes", "[NAME]", "list the passes and rules, or explain one"},
    {Command::kShow, "show", "MODEL", "print a model's graph as a table", kDrawn},
    {Command::kGraph, "graph", "MODEL", "draw a model: DOT, JSON, a picture or a page", kDrawn},
    {Command::kRun, "run", "MODEL", "run a model on the CPU, a GPU or Ascend", kModels},
    {Command::kVerify, "verify", "OLD [NEW]",
     "check that NEW, or OLD after the passes, computes what OLD does", kModels},
    {Command::kTransform, "transform", "NAMES MODEL",
     "make a model faster, smaller or trainable in less memory", kTransforms},
    {Command::kDevices, "devices", "", "list the frameworks and their devices"},
    {Command::kServer, "server", "", "answer an editor, by the Language Server Protocol"},
    {Command::kCompletion, "completion", "bash|zsh", "print a script that completes commands"},
};

constexpr TransformRow kTransformRows[] = {
    {"fold-batch-norm"},
    {"fuse-attention"},
    {"add-lora", "target,rank"},
    {"merge-lora"},
    {"checkpoint-activations", "target"},
    {"quantise-weights", "target,group-size"},
};

template <void (Options::*Set)(Text)>
void SetEach(Arguments& arguments, Text list) {
  for (const Text name : SplitList(list)) (arguments.options.*Set)(name);
}

template <void (Options::*Set)(Text, Text)>
void SetRelease(Arguments& arguments, Text value) {
  const size_t equal = value.find('=');
  if (equal == Text::npos) {
    throw UsageError("`" + std::string(value) + "` is not PACKAGE=RELEASE, such as mindspore=2.0");
  }
  (arguments.options.*Set)(value.substr(0, equal), value.substr(equal + 1));
}

void SetFormat(Arguments& arguments, Text value) {
  const bool reports =
      arguments.command == Command::kRewrite || arguments.command == Command::kCheck;
  if (!Words{reports ? "text json sarif github" : "text json"}.Contains(value)) {
    throw UsageError("unknown format `" + std::string(value) + "`: choose " +
                     (reports ? "text, json, sarif or github" : "text or json"));
  }
  arguments.format = value;
}

void SetJobs(Arguments& arguments, Text value) {
  const auto [end, error] =
      std::from_chars(value.data(), value.data() + value.size(), arguments.jobs);
  if (error != std::errc() || end != value.data() + value.size() || arguments.jobs == 0) {
    throw UsageError("-j needs a number of threads, not `" + std::string(value) + "`");
  }
}

// Throws unless the option that was just given is well formed.
void Expect(bool holds, const Arguments& arguments, const std::string& wanted) {
  const auto& [name, value] = arguments.given.back();
  if (!holds) throw UsageError("--" + name + " needs " + wanted + ", not `" + value + "`");
}

template <typename Number>
bool IsAtLeast(Text value, Number least) {
  Number number{};
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), number);
  return error == std::errc() && end == value.data() + value.size() && number >= least &&
         number <= std::numeric_limits<Number>::max();
}

void CheckCount(Arguments& a, Text value) {
  Expect(IsAtLeast(value, 0), a, "a whole number from 0 to 2147483647");
}
void CheckTolerance(Arguments& a, Text value) {
  Expect(IsAtLeast(value, 0.0), a, "a number of 0 or more");
}
void CheckSeconds(Arguments& a, Text value) {
  Expect(IsAtLeast(value, 1e-3), a, "a number of seconds");
}
void CheckMode(Arguments& a, Text value) {
  Expect(Words{"eager graph"}.Contains(value), a, "eager or graph");
}

void SetDepth(Arguments& a, Text value) {
  Expect(value == "all" || IsAtLeast(value, 0), a, "a number of levels, or all");
  a.depth = value == "all" ? std::numeric_limits<int>::max() : std::stoi(std::string(value));
}
void AddShape(Arguments& a, Text value) {
  try {
    a.shapes.push_back(network::InputShape::Parse(value));
  } catch (const InputError& error) {
    throw UsageError(error.what());
  }
}

void SetPicture(Arguments& a, Text value) {
  a.output = value;
  viz::FormatOfFile(*a.output);
}
void SetSourceOutput(Arguments& a, Text value) {
  const std::string ending = Lowered(std::filesystem::path(value).extension().native());
  if (Words{".sarif .json .patch .diff"}.Contains(ending)) {
    const bool is_diff = ending == ".patch" || ending == ".diff";
    throw UsageError("-o writes the new source, which does not belong in a " + ending +
                     " file: for that, run `irtool rewrite " +
                     (is_diff ? "" : "--format " + ending.substr(1) + " ") + "PATH > " +
                     std::string(value) + "`");
  }
  a.output = value;
}
void CheckPicture(Arguments& a, Text value) {
  Expect(Words{"dot json svg png pdf html"}.Contains(value), a, "dot, json, svg, png, pdf or html");
}

void CheckDevice(Arguments& arguments, Text value) {
  const size_t colon = value.find(':');
  const bool is_kind = Words{"cpu gpu ascend"}.Contains(value.substr(0, colon));
  Expect(value == "auto" ||
             (is_kind && (colon == Text::npos || IsAtLeast(value.substr(colon + 1), 0))),
         arguments, "auto, cpu, gpu[:N] or ascend[:N]");
}

constexpr Commands kRewrite = Only(Command::kRewrite);
constexpr Commands kWalking = kRewrite | Only(Command::kCheck);
constexpr Commands kRun = Only(Command::kRun);
constexpr Commands kVerify = Only(Command::kVerify);
constexpr Commands kRunning = kRun | kVerify;
constexpr Commands kTransform = Only(Command::kTransform);
constexpr Commands kGraph = Only(Command::kGraph);
constexpr Commands kDrawing = kGraph | Only(Command::kShow);
constexpr Commands kModelling = kRunning | kDrawing;
constexpr Commands kPassing = kWalking | kModelling;
constexpr Commands kServer = Only(Command::kServer);
constexpr Commands kEverywhere = std::numeric_limits<Commands>::max();

constexpr OptionRow kOptions[] = {
    {'o', nullptr, "FILE", kDrawing, "write a .dot, .json, .svg, .png, .pdf or .html file",
     SetPicture},
    {0, "format", "FORMAT", kGraph, "without -o: dot (default), json, svg, png, pdf or html",
     CheckPicture, "dot json svg png pdf html"},
    {0, "depth", "N|all", kDrawing, "unfold this many levels (default: what fits a page)",
     SetDepth},
    {0, "focus", "PATH", kDrawing, "draw one part, such as layer3.0"},
    {0, "diff", "OTHER", kDrawing, "mark what OTHER adds, removes and changes"},
    {0, "shape", "SHAPE", kDrawing | Only(Command::kCheck),
     "one argument, without running: [NAME=]1x3x32x32[:DTYPE], or Bx3xHxW", AddShape},
    {0, "live", "", kDrawing, "build the model, for exact structure and parameter counts"},
    {0, "input", "INPUT", kModelling | kTransform,
     "one argument: [NAME=]1x3x32x32[:DTYPE[:HIGH]] or [NAME=]FILE.npy"},
    {0, "inputs", "EXPR", (kModelling & ~kVerify) | kTransform,
     "all the arguments, as a Python tuple"},
    {0, "inputs", "EXPR", kVerify, "all the arguments of one call, as a Python tuple; it repeats"},
    {0, "weights", "FILE", kRunning | kTransform,
     "a .ckpt, .pt or .safetensors file, or the index of shards"},
    {0, "device", "DEVICE", kRunning | kTransform, "auto (default), cpu, gpu[:N] or ascend[:N]",
     CheckDevice, "auto cpu gpu ascend"},
    {0, "mode", "MODE", kRunning, "eager or graph; for PyTorch, graph is torch.compile", CheckMode,
     "eager graph"},
    {0, "seed", "N", kRunning | kTransform, "for weights, inputs and dropout (default 0)",
     CheckCount},
    {0, "timeout", "S", kModelling | kTransform, "give up after this many seconds", CheckSeconds},
    {0, "python", "PATH",
     kModelling | kTransform | Only(Command::kDevices) | Only(Command::kCheck) | kServer,
     "the interpreter that has the framework"},
    {0, "train", "", kRun, "call it in training mode"},
    {0, "repeat", "N", kRun, "time this many calls after the first (default 5)", CheckCount},
    {'o', nullptr, "FILE", kRun, "write the outputs to a .npz file"},
    {0, "against", "REV", kVerify, "take OLD, with its project, from that git revision"},
    {0, "old-python", "PATH", kVerify, "run OLD there, as with an older framework"},
    {0, "old-mode", "MODE", kVerify, "how OLD runs: eager (default) or graph", CheckMode,
     "eager graph"},
    {0, "rtol", "X", kVerify | kTransform, "the relative tolerance (default: by dtype)",
     CheckTolerance},
    {0, "atol", "X", kVerify | kTransform,
     "the absolute tolerance (default: by the size of each result)", CheckTolerance},
    {0, "partial", "", kVerify, "accept changed lines that the inputs never reach"},
    {'o', nullptr, "FOLDER", kTransform, "write the source and weights.safetensors there"},
    {0, "target", "GLOB", kTransform, "the layers to change: a glob of paths, or a class's name"},
    {0, "rank", "N", kTransform, "of add-lora's adapters (default 8)", CheckCount},
    {0, "group-size", "N", kTransform, "quantise-weights has a scale for each N inputs",
     CheckCount},
    {0, "rewrite", "", kModelling, "apply the passes first, in memory"},
    {'w', "write", "", kRewrite, "edit the files in place",
     [](Arguments& a, Text) { a.write = true; }},
    {'o', nullptr, "FILE", kRewrite, "write the result of one input file there", SetSourceOutput},
    {0, "check", "", kRewrite, "write nothing; exit 1 if a file would change",
     [](Arguments& a, Text) { a.check = true; }},
    {0, "pass", "A,B", kPassing | kServer, "run only these; each is a pass or a pass/rule",
     SetEach<&Options::Select>},
    {0, "skip", "A,B", kPassing | kServer, "leave these out", SetEach<&Options::Skip>},
    {0, "level", "LEVEL", kPassing | kServer,
     "the mildest to act on: breaks, differs or outdated (default)",
     [](Arguments& a, Text value) { a.options.SetLevel(value); }, "breaks differs outdated"},
    {0, "unsafe", "", kPassing, "also apply fixes that are not known to keep behaviour",
     [](Arguments& a, Text) { a.options.AllowUnsafe(); }},
    {0, "from", "PKG=VER", kPassing | kServer,
     "the release that the code was written for, as mindspore=2.0", SetRelease<&Options::SetFrom>},
    {0, "to", "PKG=VER", kPassing | kServer, "the oldest release that the result must run on",
     SetRelease<&Options::SetTo>},
    {0, "retarget", "TARGET", kPassing,
     "move CUDA code to `any` device or `ascend`, or check it for `rocm`",
     [](Arguments& a, Text value) { a.options.SetTarget(value); }, "any ascend rocm"},
    {0, "match", "PATTERN", kPassing, "your own rule: $X is one value, $$$X the other arguments",
     [](Arguments& a, Text value) { a.match = value; }},
    {0, "replace", "TEXT", kPassing, "what to put in the place of each match",
     [](Arguments& a, Text value) { a.replace = value; }},
    {0, "format", "FORMAT", kWalking, "text (default), json, sarif or github", SetFormat,
     "text json sarif github"},
    {0, "format", "FORMAT", (kModelling & ~kGraph) | Only(Command::kDevices),
     "text (default) or json", SetFormat, "text json"},
    {0, "exclude", "GLOB", kWalking, "leave out files and folders that match",
     [](Arguments& a, Text value) { a.excludes.emplace_back(value); }},
    {0, "no-gitignore", "", kWalking, "also take what git ignores in folders"},
    {0, "cpp", "", kWalking, "also take the C++ and CUDA files in folders"},
    {'p', nullptr, "DIR", kWalking | kDrawing, "for C++: the folder of compile_commands.json"},
    {'j', nullptr, "N", kWalking, "use N threads (default: one for each core)", SetJobs},
    {'h', "help", "", kEverywhere, "show this help", [](Arguments& a, Text) { a.help = true; }},
    {0, "version", "", kEverywhere, "show the version",
     [](Arguments& a, Text) { a.version = true; }},
};

}  // namespace

std::span<const TransformRow> TransformRows() { return kTransformRows; }
std::span<const CommandRow> CommandRows() { return kCommands; }
std::span<const OptionRow> OptionRows() { return kOptions; }

}  // namespace irtool::cli
