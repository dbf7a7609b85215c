// Literals are judged by where their values go.
#include <algorithm>

#include "ir/analysis/syntax.h"
#include "ir/printer.h"
#include "ir/python/edit_expression.h"
#include "ir/python/parser.h"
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

// The option whose default or choice the literal is, or kNoNode.
NodeId AddArgumentAround(const Tree& tree, NodeId id) {
  for (const NodeId outer : tree.Ancestors(id)) {
    if (tree.Is(outer, Kind::kCall) && tree.Name(Callee(tree, outer)) == "add_argument")
      return outer;
    if (IsStatement(tree[outer].kind)) break;
  }
  return kNoNode;
}

// Says why the edit is unsafe, if it is. False if the literal is not of this sort at all.
bool Judge(const Sort& sort, Marks uses, bool is_distinctive, Move& move) {
  const auto has = [&](Marks some) { return (uses & some) != 0; };
  const bool is_likely = has(kUnseen) && (has(sort.named) || is_distinctive) && !has(kOutside);
  if (!has(sort.used) && !is_likely) {
    move.doubt = "it meets code or data that irtool cannot see, and may not be PyTorch's";
    return has(kUnseen | kOutside | kNotTorch) && (has(sort.named) || !has(kPath | kKey));
  }
  if (has(kNotTorch)) {
    move.doubt = "it also goes to a library that has CUDA devices of its own";
  } else if (has(kPath | kKey)) {
    move.doubt = std::string("it is also part of a ") + (has(kPath) ? "path" : "key") +
                 ", which would change";
  } else if (!has(sort.used)) {
    move.note = "it is taken for " + std::string(sort.noun) + " by its " +
                (has(sort.named) ? "name" : "form") + ", as its users cannot be seen";
  }
  return true;
}

// A key is a device in `map_location={"cuda:0": ...}`, and perhaps in a table beside "cpu".
void JudgeKey(const Tree& tree, ValueGraph& graph, NodeId key, std::vector<Move>& moves) {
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
  for (const NodeId id : tree.Subtree(tree.root())) {
    const std::string text = TextOf(tree, id);
    const bool is_device = IsCudaDevice(text);
    const bool is_target = text == "GPU";
    if (!is_device && !is_target && !IsNcclBackend(text)) continue;
    if (is_device && tree[id].field == Field::kKey) JudgeKey(tree, routes.graph(), id, moves);

    const Sort& sort = is_device ? kDeviceText : (is_target ? kTargetText : kBackendText);
    const Marks uses = routes.graph().Uses(id);
    if (is_target && (uses & (kTarget | kNamedTarget)) == 0) continue;
    const std::string old = is_device ? "cuda" : (text.size() > 4 ? "cuda:nccl" : text);
    const std::string now =
        is_target ? "Ascend" : Replaced(Replaced(Lowered(old), "cuda", "npu"), "nccl", "hccl");
    Move move{sort.rule, id, context.Quote(id) + " names " + std::string(sort.noun),
              "write `" + now + "` for `" + old + "`",
              [=](Editor& editor) { Respell(editor, id, old, now); }};
    if (!Judge(sort, uses, /*is_distinctive=*/!is_target && text != "cuda", move)) continue;
    if (AddArgumentAround(tree, id) != kNoNode)
      move.note = "whatever passes this option must say `" + now + "` too";
    move.needs_import = !is_target && context.module().Imports("torch");
    moves.push_back(std::move(move));
  }
}

void FindIntegers(RuleContext& context, Routes& routes, std::vector<Move>& moves) {
  // Code that asks `torch.accelerator` means whichever is there.
  if (!context.module().Imports("torch")) return;
  for (const NodeId id : context.module().names().Occurrences("accelerator")) {
    if (DottedName(context.module(), id) == "torch.accelerator") return;
  }
  const char quote = UsualQuote(context.tree());
  for (const NodeId id : routes.implied_devices()) {
    const Marks sources = routes.graph().Sources(id);
    if ((sources & kInteger) == 0) continue;
    Move move{"integer-device", id,
              context.Quote(id) + " is an index, which older PyTorch takes for a CUDA device",
              "name the device as `npu:N`", [=](Editor& editor) { NameDevice(editor, id, quote); }};
    if ((sources & kNoInteger) != 0) {
      move.message = Replaced(move.message, " is an ", " may be an ");
      move.advice = "where it is one, name the device as `npu:N`";
      move.edit = nullptr;
    } else if ((sources & (kNamedIndex | kIndex)) == kNamedIndex) {
      move.doubt = "only a parameter's name says that it is an integer";
    }
    moves.push_back(std::move(move));
  }
}

}  // namespace irtool::retarget
