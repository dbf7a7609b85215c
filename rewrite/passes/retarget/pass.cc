// `retarget`: its rules, and the making of proposals from moves.
#include <algorithm>
#include <memory>

#include "ir/operators/library.h"
#include "ir/python/edit_statement.h"
#include "ir/python/parser.h"
#include "rewrite/importer.h"
#include "rewrite/passes/passes.h"
#include "rewrite/passes/retarget/moves.h"

namespace irtool {
namespace {

using namespace retarget;

bool ImportsFrom(const Tree& tree, NodeId statement, std::string_view package) {
  if (tree.Is(statement, Kind::kImportFrom))
    return library::Package(tree.Name(statement)) == package;
  if (!tree.Is(statement, Kind::kImport)) return false;
  for (const NodeId alias : tree.Children(statement)) {
    if (library::Package(tree.Name(alias)) == package) return true;
  }
  return false;
}

// `import torch_npu` registers the backend. It goes below the first run of torch's imports.
class BackendImport {
 public:
  explicit BackendImport(Names& names) {
    const Tree& tree = names.tree();
    for (const NodeId statement : names.imports()) {
      const bool never_runs = tree.Name(tree.Previous(tree.Parent(statement))) == "TYPE_CHECKING";
      if (never_runs || !ImportsFrom(tree, statement, "torch")) continue;
      const auto is_global = [&](NodeId id) { return names.FrameOf(id) == tree.root(); };
      if (after_ == kNoNode || tree.Next(after_) == statement ||
          (is_global(statement) && !is_global(after_)))
        after_ = statement;
    }
    const Variable* variable = names.Own("torch_npu", tree.root());
    if (variable != nullptr) statement_ = variable->bindings.front();
  }

  // Called before each edit, while the import that it follows is still in place.
  void Require(Editor& editor) {
    const Tree& tree = editor.tree();
    if (tree.IsAttached(statement_)) return;
    if (!tree.IsAttached(after_)) return AddImport(editor, "torch_npu", "torch_npu");
    statement_ = python::ParseStatement(editor, "import torch_npu");
    python::InsertStatement(editor, tree.Parent(after_), after_, statement_);
  }

 private:
  NodeId after_ = kNoNode;
  NodeId statement_ = kNoNode;
};

Proposal ProposalOf(const Move& move, const std::shared_ptr<BackendImport>& import) {
  Proposal proposal{&RuleNamed("retarget", move.rule), move.node, Level::kBreaks, move.message,
                    move.advice};
  if (!move.edit) return proposal;
  const auto edit = [move, import](Editor& editor) {
    if (move.needs_import) import->Require(editor);
    move.edit(editor);
  };
  proposal.fix =
      Fix{.edit = edit,
          .proof = Proof{Proof::By::kUse, {move.node, "all that uses this moves with it"}},
          .needs = move.needs,
          .package = "torch",
          .is_local = move.uses.empty() && move.rule != "any-device"};
  if (move.rule == "any-device")
    proposal.fix->proof = {Proof::By::kIndifference, {move.node, "on CUDA it means the same"}};
  if (!move.doubt.empty()) proposal.Doubt(move.node, move.doubt);
  if (!move.note.empty()) proposal.notes.push_back({move.node, move.note});
  return proposal;
}

}  // namespace

void CheckRetarget(RuleContext& context) {
  Routes routes(context.module(), context.analysis());
  ReportHazards(context, routes);
  if (context.options().target() == "rocm") return;
  const bool is_for_any = context.options().target() == "any";

  routes.FollowIntoOtherFiles();
  std::vector<Move> moves;
  FindStrings(context, routes, moves);
  FindIntegers(context, routes, moves);
  if (!is_for_any) FindEnvironment(context, routes, moves);
  FindMethods(context, routes, moves);
  if (is_for_any) {
    moves = ForAnyDevice(context, routes.graph(), std::move(moves));
  } else {
    FindCudaNames(context, moves);
  }
  DoubtGuards(context.module(), routes.graph(), moves);
  const std::vector<bool> is_choice = FindChoices(context.module(), routes.graph(), moves);
  const auto import = std::make_shared<BackendImport>(context.module().names());
  for (size_t i = 0; i < moves.size(); ++i) {
    if (is_choice[i] && is_for_any) continue;
    if (is_choice[i] && moves[i].edit) {
      moves[i] = {"several-accelerators", moves[i].node,
                  context.Quote(moves[i].node) + " belongs to a choice among several accelerators",
                  "add an arm for Ascend, unless there is one"};
    }
    context.Propose(ProposalOf(moves[i], import));
  }
}

std::vector<Rule> RetargetRules() {
  std::vector<Rule> rules = {
      {.name = "device",
       .summary = "A string that is used as a device, or compared with one.",
       .example = "kind = \"cuda\"\ny = x.to(f\"{kind}:0\")\nif y.device.type == \"cuda\":\n    "
                  "torch.save(y, \"cuda.pt\")",
       .declines = "for a key. The fix is unsafe if the value is also part of a path or a key, or "
                   "goes where it cannot be followed."},
      {.name = "integer-device",
       .summary =
           "An index that stands for a CUDA device. `device_ids` and `device_id` keep theirs.",
       .example = "y = x.to(torch.distributed.get_rank())",
       .declines = "unless the value is always an integer."},
      {.name = "method",
       .summary = "`cuda()` and `is_cuda`.",
       .example = "y = x if x.is_cuda else x.cuda()"},
      {.name = "cuda-module",
       .summary = "The names of `torch.cuda` that `torch.npu` has too.",
       .example = "torch.cuda.manual_seed(0)\nscaler = torch.cuda.amp.GradScaler()"},
      {.name = "backend",
       .summary = "NCCL becomes HCCL.",
       .example = "torch.distributed.init_process_group(\"nccl\")"},
      {.name = "environment",
       .summary = "CUDA's environment variables.",
       .example = "import os\nos.environ[\"CUDA_VISIBLE_DEVICES\"] = \"0\"",
       .declines = "for one that has no counterpart."},
      {.name = "device-target",
       .summary = "MindSpore's device target.",
       .example = "ms.set_device(\"GPU\")",
       .package = "mindspore"},
      {.name = "any-device",
       .summary = "CUDA gives way to whichever device there is: CUDA, ROCm, Ascend or the CPU.",
       .example = "torch.cuda.set_device(0)\ny = x.cuda() + torch.ones(4, device=\"cuda\")",
       .example_target = "any"},
      {.name = "several-accelerators",
       .example = "y = x.to(\"cuda\" if torch.cuda.is_available() else \"mps\")"},
      {.name = "no-counterpart", .example = "torch.cuda.nvtx.range_push(\"step\")"},
      {.name = "float64", .example = "y = x.to(torch.float64)"},
      {.name = "data-parallel", .example = "network = nn.DataParallel(nn.ReLU())"},
      {.name = "channels-last", .example = "y = x.to(memory_format=torch.channels_last)"},
      {.name = "capability", .example = "is_recent = torch.cuda.get_device_capability() >= (8, 0)"},
      {.name = "cuda-kernel", .example = "sources = [\"attention.cu\"]"},
      {.name = "cuda-library", .example = "import pynvml"},
      {.name = "cuda-setting", .example = "torch.backends.cudnn.deterministic = True"},
      {.name = "warp-size", .example = "WARP_SIZE = 32", .example_target = "rocm"},
  };
  for (Rule& rule : rules) {
    if (rule.package.empty()) rule.package = "torch";
    if (rule.example_target.empty()) rule.example_target = "ascend";
  }
  return rules;
}

}  // namespace irtool
