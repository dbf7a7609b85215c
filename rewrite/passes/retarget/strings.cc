// Literals are judged by where their values go.
#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/python/edit_expression.h"
#include "ir/python/parser.h"
#include "ir/support/text.h"
#include "ir/tree/printer.h"
#include "rewrite/passes/retarget/moves.h"
#include "rewrite/passes/retarget/spelling.h"

namespace irtool::retarget {
namespace {

using namespace mark;

struct Sort {
  std::string_view rule;
  std::string_view noun;
  Marks used;
  Marks named;
};

constexpr Sort kDeviceText{"device", "a CUDA device", kDevice, kNamedDevice};
constexpr Sort kBackendText{"backend", "CUDA's backend", kBackend, kNamedBackend};
constexpr Sort kTargetText{"device-target", "MindSpore's CUDA target", kTarget, kNamedTarget};

constexpr std::pair<std::string_view, std::string_view> kWords[] = {
    {"cuda:nccl", "npu:hccl"}, {"cuda", "npu"},   {"CUDA", "NPU"},  {"nccl", "hccl"},
    {"NCCL", "hccl"},          {"GPU", "Ascend"}, {"gpu", "ascend"}};

// The option whose default or choice the literal is, or kNoNode.
NodeId AddArgumentAround(const Tree& tree, NodeId id) {
  for (const NodeId outer : tree.Ancestors(id)) {
    if (tree.Is(outer, Kind::kCall) && tree.Name(Callee(tree, outer)) == "add_argument")
      return outer;
    if (IsStatement(tree[outer].kind)) break;
  }
  return kNoNode;
}

// Why a literal that is of its sort may still not be changed. Empty if it may.
std::string_view Obstacle(Marks uses) {
  if ((uses & kNotTorch) != 0) return "it also goes to a library that has CUDA devices of its own";
  if ((uses & kPath) != 0) return "it is also part of a path, which would change";
  if ((uses & kKey) != 0) return "it is also a key, which would change";
  if ((uses & kDissected) != 0) return "its text is also sliced, matched or looked up";
  if ((uses & kData) != 0)
    return "it is compared with a setting from elsewhere, which must change with it";
  return {};
}

// Says why the edit is unsafe, if it is. False if the literal is not of this sort at all.
bool Judge(Module& module, const Sort& sort, Marks uses, bool is_distinctive, Move& move) {
  const auto has = [&](Marks some) { return (uses & some) != 0; };
  // A file that knows nothing of the frameworks may hold settings, but its tests are its own.
  const bool is_plausible = ImportsAny(module, kOnTorch) || module.Imports("mindspore") ||
                            !(has(kCompared) || ImportsAny(module, kWithOwnCuda));
  const bool is_likely =
      has(kUnseen) && (has(sort.named) || is_distinctive) && !has(kOutside) && is_plausible;
  if (!has(sort.used) && !is_likely) {
    move.doubt = "it meets code or data that irtool cannot see, and may not be PyTorch's";
    return has(kUnseen | kOutside | kNotTorch) && (has(sort.named) || !has(kPath | kKey));
  }
  move.doubt = Obstacle(uses);
  move.is_by_name = !has(sort.used) && has(kCompared);
  if (move.doubt.empty() && !has(sort.used)) {
    move.note = "it is taken for " + std::string(sort.noun) + " by its " +
                (has(sort.named) ? "name" : "form") + ", as its users cannot be seen";
  }
  return true;
}

// Lightning's word for CUDA, and a device in a command line.
void JudgeOtherText(RuleContext& context, NodeId id, const std::string& text, Marks uses,
                    std::vector<Move>& moves) {
  const Tree& tree = context.tree();
  const NodeId outer =
      tree.Is(tree.Parent(id), Kind::kIfExp) ? tree.Parent(tree.Parent(id)) : tree.Parent(id);
  if (text == "gpu" && tree.Name(outer) == "accelerator") {
    moves.push_back({"device", id, "this asks a library for a CUDA device",
                     "look for that library's support of Ascend"});
  } else if (text.starts_with("cuda:") && text.find(",cuda") != text.npos &&
             (uses & (kDevice | kNamedDevice)) != 0) {
    moves.push_back({"device", id, "this lists CUDA devices", "write `npu` for each `cuda`"});
  } else if ((text.find("--device=cuda") != text.npos || text.find("--device cuda") != text.npos) &&
             (uses & (kOutside | kPath)) != 0) {
    moves.push_back({"device", id, "this command names a CUDA device",
                     "pass `npu`, once that program has moved"});
  }
}

// A key is a device in `map_location={"cuda:0": ...}`, and perhaps in a table beside "cpu".
void JudgeKey(const Tree& tree, ValueGraph& graph, NodeId key, std::vector<Move>& moves) {
  if (tree.Is(tree.Parent(key), Kind::kBinOp)) key = tree.Parent(key);
  if (tree[key].field != Field::kKey) return;
  const NodeId table = tree.Parent(key);
  bool is_beside_cpu = false;
  for (const NodeId other : tree.Children(table))
    is_beside_cpu |= tree[other].field == Field::kKey && StringLiteral(tree, other) == "cpu";
  const bool maps_devices = (graph.Uses(table) & kDevice) != 0;
  if (!maps_devices && !is_beside_cpu) return;
  moves.push_back({"device", key,
                   "this key may be matched against a device, and keys are not edited",
                   "add an entry for `npu`; a checkpoint that was saved on CUDA needs this one"});
}

// `f"{x.device.type}.pt"` names another file after the move. Where the device is a string of this
// file, that string has the finding.
void JudgeDeviceOfTensor(RuleContext& context, ValueGraph& graph, NodeId id,
                         std::vector<Move>& moves) {
  const Tree& tree = context.tree();
  if ((graph.Uses(id) & kPath) == 0 || (graph.Sources(id) & kCudaText) != 0) return;
  const auto is_elsewhere = [&](Ref function) { return function.module != &context.module(); };
  const bool is_device =
      (tree.Is(id, Kind::kAttribute) && tree.Name(id) == "device") ||
      (tree.Is(id, Kind::kSubscript) && StringLiteral(tree, tree.Last(id)) == "device") ||
      (tree.Is(id, Kind::kCall) &&
       std::ranges::any_of(context.values().FunctionsAt({&context.module(), id}), is_elsewhere) &&
       context.values().Of(id).MayBe(sort::kDevice));
  if (!is_device) return;
  moves.push_back({"device", id, context.Quote(id) + " is part of a path, which would change",
                   "write the name that the path is to have"});
}

bool IsTensorsMethod(RuleContext& context, NodeId index) {
  const NodeId call = CallTaking(context.tree(), index);
  return call != kNoNode && context.tree().Is(Callee(context.tree(), call), Kind::kAttribute) &&
         context.values().Of(Receiver(context.tree(), call)).Is(sort::kTorch);
}

// A number that no card has, or a file with a `to` of its own.
bool IsOthersMethod(RuleContext& context, NodeId index) {
  constexpr int kMostCards = 8;
  const Tree& tree = context.tree();
  const NodeId call = CallTaking(tree, index);
  if (tree.Name(Callee(tree, call)) != "to" || IsTensorsMethod(context, index)) return false;
  return IntegerLiteral(tree, index) >= kMostCards ||
         std::ranges::any_of(context.module().names().Occurrences("to"),
                             [&](NodeId id) { return tree.Is(id, Kind::kFunctionDef); });
}

char UsualQuote(const Tree& tree) {
  const std::string& text = tree.source().text();
  return std::ranges::count(text, '\'') > std::ranges::count(text, '"') ? '\'' : '"';
}

void NameDevice(Editor& editor, NodeId index, char quote) {
  const Tree& tree = editor.tree();
  for (NodeId outer = index; !IsStatement(tree[outer].kind); outer = tree.Parent(outer)) {
    if (tree.Is(outer, Kind::kJoinedStr)) throw EditError("it stands in an f-string");
  }
  const std::string text = Print(tree, index);
  const auto replace = [&](const std::string& literal) {
    python::Replace(editor, index, python::ParseExpression(editor, literal + quote));
  };
  if (IntegerLiteral(tree, index)) return replace(quote + ("npu:" + text));
  if (text.find_first_of("'\"\\#:!{\r\n") == text.npos)
    return replace(std::string("f") + quote + "npu:{" + text + "}");
  python::Wrap(editor, index, quote + std::string("npu:{}") + quote + ".format(_)");
}

}  // namespace

void Respell(Editor& editor, NodeId text, const std::string& old, const std::string& replacement) {
  const Tree& tree = editor.tree();
  if (tree.Is(text, Kind::kJoinedStr)) {
    const NodeId first = tree.First(text);
    return editor.SetGap(text, first, Replaced(editor.Gap(text, first), old, replacement));
  }
  editor.Swap(text, python::ParseExpression(editor, Replaced(Print(tree, text), old, replacement)));
}

void FindStrings(RuleContext& context, Routes& routes, std::vector<Move>& moves) {
  const Tree& tree = context.tree();
  bool has_stray = false;
  for (const NodeId id : tree.Subtree(tree.root())) {
    JudgeDeviceOfTensor(context, routes.graph(), id, moves);
    const std::string text = TextOf(tree, id);
    if (text.empty()) continue;
    const Marks uses = routes.graph().Uses(id);
    // The other case of a word counts where the code changes it, as in `target.lower() == "gpu"`.
    const bool is_device = IsCudaDevice(text) || (text == "CUDA" && (uses & kDevice) != 0);
    const bool is_target = (text == "GPU" && (uses & (kTarget | kNamedTarget)) != 0) ||
                           (text == "gpu" && (uses & kTarget) != 0 && (uses & kCompared) != 0);
    if (!is_device && !is_target && !IsNcclBackend(text)) {
      JudgeOtherText(context, id, text, uses, moves);
      continue;
    }
    if (is_device) JudgeKey(tree, routes.graph(), id, moves);

    const Sort& sort = is_device ? kDeviceText : (is_target ? kTargetText : kBackendText);
    const auto* word = std::ranges::find_if(
        kWords, [&](const auto& pair) { return text.find(pair.first) != text.npos; });
    const std::string old(word->first);
    const std::string now(word->second);
    Move move{sort.rule, id, context.Quote(id) + " names " + std::string(sort.noun),
              "write `" + now + "` for `" + old + "`",
              [=](Editor& editor) { Respell(editor, id, old, now); }};
    if (!Judge(context.module(), sort, uses, /*is_distinctive=*/!is_target && text != "cuda", move))
      continue;
    if (AddArgumentAround(tree, id) != kNoNode)
      move.note = "whatever passes this option must say `" + now + "` too";
    move.needs_import = !is_target && context.module().Imports("torch");
    has_stray |= !move.doubt.empty() && (uses & kCompared) == 0;
    moves.push_back(std::move(move));
  }
  for (Move& move : moves) {
    if (has_stray && move.is_by_name && move.doubt.empty())
      move.doubt = "what is tested may come from a string of this file that stays as it is";
  }
}

void FindIntegers(RuleContext& context, Routes& routes, std::vector<Move>& moves) {
  // Code that asks `torch.accelerator` means whichever is there.
  for (const NodeId id : context.module().names().Occurrences("accelerator")) {
    if (DottedName(context.module(), id) == "torch.accelerator") return;
  }
  const char quote = UsualQuote(context.tree());
  for (const NodeId id : routes.implied_devices()) {
    Marks sources = routes.graph().Sources(id);
    // It may be a loop's counter, or come from a caller in another file.
    if ((sources & kInteger) == 0) {
      if (!context.values().Of(id).Is(sort::kInt)) continue;
      sources = kInteger;
    }
    if (!context.module().Imports("torch") && !IsTensorsMethod(context, id)) continue;
    Move move{"integer-device", id,
              context.Quote(id) + " is an index, which older PyTorch takes for a CUDA device",
              "name the device as `npu:N`", [=](Editor& editor) { NameDevice(editor, id, quote); }};
    if ((sources & kNoInteger) != 0) {
      move.message = Replaced(move.message, " is an ", " may be an ");
      move.advice = "where it is one, name the device as `npu:N`";
      move.edit = nullptr;
    } else if (IsOthersMethod(context, id)) {
      move.doubt = "nothing shows that this is PyTorch's `to`";
    } else if ((sources & (kNamedIndex | kIndex)) == kNamedIndex) {
      move.doubt = "only a parameter's name says that it is an integer";
    }
    moves.push_back(std::move(move));
  }
}

}  // namespace irtool::retarget
