// `--retarget any`: the code asks which device it has. On CUDA, each edit changes nothing.
#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/python/edit_expression.h"
#include "ir/python/parser.h"
#include "ir/support/text.h"
#include "ir/tree/printer.h"
#include "rewrite/calls/call_template.h"
#include "rewrite/evidence.h"
#include "rewrite/helpers.h"
#include "rewrite/passes/retarget/moves.h"
#include "rewrite/passes/retarget/spelling.h"

namespace irtool::retarget {
namespace {

// `is_available` would start CUDA, after which the program could not set CUDA_VISIBLE_DEVICES.
constexpr Helper kChooser{"_device", R"(def $name(wanted=None):
    """In the place of a CUDA device: CUDA or ROCm, else Ascend, else the CPU."""
    name = f'cuda:{wanted}' if isinstance(wanted, int) else str(wanted or 'cuda')
    if not name.startswith('cuda') or @torch.cuda.device_count() > 0:
        return @torch.device(name)
    if hasattr(@torch, 'npu') and @torch.npu.device_count() > 0:
        return @torch.device(name.replace('cuda', 'npu'))
    return @torch.device('cpu'))"};
constexpr Helper kTypes{"_tensor_types", R"(def $name():
    """The module that has `FloatTensor` and its like for the device."""
    kind = $needed().type
    return @torch if kind == 'cpu' else getattr(@torch, kind))",
                        &kChooser};
constexpr Helper kMover{"_cuda_of", R"(def $name(value):
    """The `cuda` method of the value, or what does the same for another device."""
    if $needed().type == 'cuda':
        return value.cuda
    if not hasattr(value, 'to'):
        return lambda *args, **kwargs: value
    return lambda device=None, non_blocking=False: value.to($needed(device)))",
                        &kChooser};

constexpr std::string_view kModule = "@torch.get_device_module($())";
constexpr std::string_view kHasCard = "$().type != 'cpu'";
constexpr Words kOnEveryDevice{"current_device current_stream device_count set_device synchronize"};
// Without a card these do nothing, or give zero.
constexpr Words kHarmless{
    "amp empty_cache manual_seed manual_seed_all seed seed_all is_initialized memory_allocated "
    "memory_cached memory_reserved max_memory_allocated max_memory_cached max_memory_reserved "
    "OutOfMemoryError"};

class Anywhere {
 public:
  Anywhere(RuleContext& context, const ValueGraph& graph)
      : context_(context), tree_(context.tree()), module_(context.module()), graph_(graph) {}

  std::vector<Move> Respell(std::vector<Move> found) {
    for (Move& move : found) {
      if (move.rule == "device-target" || tree_.Is(move.node, Kind::kFunctionDef)) continue;
      if (move.edit) Redirect(move);
      if (move.edit || move.rule != "integer-device") Add(std::move(move));
    }
    for (const NodeId id : tree_.Subtree(tree_.root())) {
      if (tree_.Is(id, Kind::kName) || tree_.Is(id, Kind::kAttribute)) FindCudaName(id);
      if (tree_.Is(id, Kind::kKeyword)) FindCardNumbers(id);
      FindSetting(id);
      if (const std::string text = TextOf(tree_, id); IsTensorType(text)) FindTypeAsText(id, text);
    }
    return std::move(moves_);
  }

 private:
  static bool IsTensorType(std::string_view dotted) {
    return dotted.starts_with("torch.cuda.") && dotted.ends_with("Tensor") &&
           std::ranges::count(dotted, '.') == 2;
  }

  // Puts `text` in the place of a node. In it, `$` is the helper and `_` the node itself.
  void Write(Move& move, NodeId node, const std::string& text, const Helper& helper = kChooser) {
    move.advice = "write `" +
                  Replaced(Replaced(Replaced(text, "(_)", "(...)"), "@", ""), "$", helper.name) +
                  "`";
    move.edit = [=, &helper, place = context_.PlaceAfter()](Editor& editor) {
      RequireAttached(editor.tree(), node);
      const std::string name = helper.Require(editor, place, node);
      const std::string spelled = Replaced(Spell(editor, place, node, text), "$", name);
      if (text.starts_with('_') || text.ends_with('_') || text.find("(_)") != text.npos) {
        python::Wrap(editor, node, spelled);
      } else {
        python::Replace(editor, node, python::ParseExpression(editor, spelled));
      }
    };
  }

  void Add(Move move) {
    NodeId top = move.node;
    while (tree_.Parent(top) != tree_.root()) top = tree_.Parent(top);
    if (kChooser.Is(tree_, top) || kMover.Is(tree_, top) ||
        (move.rule == "device" && IsSettled(move.node)))
      return;
    if (MayBeScripted(context_, move.node))
      move.doubt = "TorchScript may compile this, and cannot ask for the device";
    if (move.edit) move.rule = "any-device";
    move.needs_import = false;
    move.needs = {2, 6};
    moves_.push_back(std::move(move));
  }

  // It stands beside another accelerator's name, or its choice is replaced whole. Mixed precision
  // stays CUDA's: it is then off elsewhere, where it would change the numbers.
  bool IsSettled(NodeId text) const {
    const NodeId outer = tree_.Parent(text);
    if (Words{"autocast GradScaler custom_fwd custom_bwd"}.Contains(tree_.Name(
            Callee(tree_, tree_.Is(outer, Kind::kKeyword) ? tree_.Parent(outer) : outer))))
      return true;
    for (const NodeId other : tree_.Children(IsStatement(tree_[outer].kind) ? kNoNode : outer)) {
      if (IsRival(module_, other)) return true;
    }
    const auto is_chosen = [&](NodeId id) {
      return tree_.Is(id, Kind::kCall) &&
             tree_.Name(tree_.First(id)) == kChooser.NameIn(context_.PlaceAfter());
    };
    return IsUsualChoice(outer) || std::ranges::any_of(tree_.Ancestors(text).ToVector(), is_chosen);
  }

  // `"cuda" if torch.cuda.is_available() else "cpu"`
  bool IsUsualChoice(NodeId id) const {
    if (!tree_.Is(id, Kind::kIfExp)) return false;
    const NodeId test = tree_.Unwrap(tree_.Child(id, Field::kTest));
    const std::string_view card = StringLiteral(tree_, tree_.First(id)).value_or("");
    return (card == "cuda" || card == "cuda:0") && StringLiteral(tree_, tree_.Last(id)) == "cpu" &&
           tree_.Is(test, Kind::kCall) &&
           DottedName(module_, Callee(tree_, test)) == "torch.cuda.is_available";
  }

  // The `torch.device` that gets the node and nothing else, or kNoNode.
  NodeId DeviceAround(NodeId node) const {
    const NodeId call = tree_.Parent(node);
    const bool is_alone = tree_.Is(call, Kind::kCall) && tree_.Next(tree_.First(call)) == node &&
                          tree_.Last(call) == node && !tree_.Is(node, Kind::kKeyword);
    return is_alone && DottedName(module_, Callee(tree_, call)) == "torch.device" ? call : kNoNode;
  }

  // A literal such as "cuda:1" gives way, with the `torch.device` around it.
  void WriteDevice(Move& move, NodeId node, std::string_view text) {
    const std::string device =
        "$(" + std::string(text.substr(std::min<size_t>(5, text.size()))) + ")";
    if (DeviceAround(node) != kNoNode) return Write(move, DeviceAround(node), device);
    if (const NodeId call = tree_.Parent(node), index = tree_.Next(node);
        text == "cuda" && index == tree_.Last(call) && tree_.Is(call, Kind::kCall) &&
        !tree_.Is(index, Kind::kKeyword) && tree_.Next(tree_.First(call)) == node &&
        DottedName(module_, Callee(tree_, call)) == "torch.device") {
      move.advice = "write `_device(...)`";
      move.edit = [=, place = context_.PlaceAfter()](Editor& editor) {
        RequireAttached(editor.tree(), call);
        CallTemplate{"type index", kChooser.Require(editor, place, call) + "($index)"}.Apply(
            editor, place, call);
      };
      return;
    }
    Write(move, node, text == "cuda" ? device + ".type" : "@builtins.str(" + device + ")");
  }

  // The text that a format is part of, if it is filled in where it stands. Else kNoNode.
  NodeId Filled(NodeId format) const {
    const NodeId method = Postfix(tree_, format, Kind::kAttribute);
    if (tree_.Is(format, Kind::kJoinedStr)) return format;
    if (tree_.Name(method) == "format") return Postfix(tree_, method, Kind::kCall);
    const NodeId whole = Postfix(tree_, format, Kind::kBinOp);
    return Postfix(tree_, whole, Kind::kBinOp) == kNoNode ? whole : kNoNode;
  }

  // `torch.device(settings.device)`, whose text is in no source file.
  void FindSetting(NodeId argument) {
    const bool is_read =
        tree_.Is(argument, Kind::kAttribute) || tree_.Is(argument, Kind::kSubscript);
    const NodeId call = is_read ? DeviceAround(argument) : kNoNode;
    if (call == kNoNode || (graph_.Sources(argument) & mark::kCudaText) != 0 ||
        !context_.values().Of(argument).MayBe(sort::kUnknown))
      return;
    Move move{"device", call, context_.Quote(argument) + " may name a CUDA device"};
    Write(move, tree_.First(call), "$");
    Add(std::move(move));
  }

  void Redirect(Move& move) {
    const std::string text = TextOf(tree_, move.node);
    move.note.clear();
    move.edit = nullptr;
    move.advice = "choose the device when the program runs";
    if (move.rule == "integer-device") {
      Write(move, move.node, "$(_)");
    } else if (move.rule == "method") {
      if (text.empty()) RedirectMethod(move);
    } else if (tree_.Is(tree_.Parent(move.node), Kind::kCompare)) {
      RedirectComparison(move, text);
    } else if (Lowered(text) == "nccl") {
      Write(move, move.node, "@torch.distributed.get_default_backend_for_device($())");
    } else if (StringLiteral(tree_, move.node) && IsCudaDevice(text) &&
               text.find_first_of("{%") == text.npos && !text.ends_with(':')) {
      WriteDevice(move, move.node, text);
    } else if (const NodeId whole = Filled(move.node);
               whole != kNoNode && text.starts_with("cuda")) {
      DeviceAround(whole) != kNoNode ? Write(move, tree_.First(DeviceAround(whole)), "$")
                                     : Write(move, whole, "@builtins.str($(_))");
    }
  }

  // What is done only for CUDA is then done for any card, and still not on the CPU.
  void RedirectComparison(Move& move, const std::string& text) {
    const NodeId test = tree_.Parent(move.node);
    const Variant relation = tree_[test].variant;
    if ((relation != Variant::kEq && relation != Variant::kNotEq) || text.starts_with("cuda:") ||
        tree_.Next(tree_.First(test)) != move.node || tree_.Last(test) != move.node) {
      move.rule = {};
      return;
    }
    const std::string rest = std::string(relation == Variant::kEq ? " in " : " not in ") + "('" +
                             text + (text == "cuda" ? "', 'npu')" : "', 'hccl')");
    move.advice = "write `..." + rest + "`";
    move.edit = [=, place = context_.PlaceAfter()](Editor& editor) {
      RequireAttached(editor.tree(), test);
      const std::string spelled = Spell(editor, place, test, python::Hole(0) + rest);
      const NodeId left = python::TakeOut(editor, editor.tree().First(test));
      python::Replace(editor, test, python::ParseWithOperands(editor, spelled, {&left, 1}));
    };
  }

  void RedirectMethod(Move& move) {
    const NodeId name = move.node;
    if (tree_.Name(name) == "is_cuda") {
      const auto is_named = [&](std::string_view each) {
        return !module_.names().Occurrences(each).empty();
      };
      if (std::ranges::any_of(Split("PackedSequence pack_padded_sequence pack_sequence", ' '),
                              is_named) &&
          !context_.values().Of(tree_.First(name)).is_tensor())
        move.doubt = "this may be a packed sequence, which has no `device`";
      move.advice = "write `.device.type in ('cuda', 'npu')`";
      move.edit = [name, place = context_.PlaceAfter()](Editor& editor) {
        python::Rename(editor, name, "device");
        python::Wrap(editor, name, Spell(editor, place, name, "_.type in ('cuda', 'npu')"));
      };
      return;
    }
    const NodeId call = Postfix(tree_, name, Kind::kCall);
    const std::string signature = "device=_ non_blocking=_ * async=_ memory_format=_";
    const auto bound = call != kNoNode ? BoundCall::Bind(tree_, call, signature) : std::nullopt;
    // A storage has no such `to`.
    const NodeId frame = tree_.Parent(module_.names().FrameOf(name));
    if (!bound || bound->is_unclear() || tree_.Name(frame) == "map_location" ||
        DottedName(module_, name).starts_with("torch."))
      return;
    // The project's own class may have `cuda` and no `to`.
    if (context_.project().HasMethod(module_, "cuda") &&
        context_.values()
            .Of(tree_.First(name))
            .MayBe(sort::kLost | sort::kGuessed | sort::kTorchOther)) {
      move.doubt.clear();
      move.advice = "call it through a function that asks for the device";
      move.edit = [name, place = context_.PlaceAfter()](Editor& editor) {
        RequireAttached(editor.tree(), name);
        const std::string text = kMover.Require(editor, place, name) + "(" + python::Hole(0) + ")";
        const NodeId owner = python::TakeOut(editor, editor.tree().First(name));
        python::Replace(editor, name, python::ParseWithOperands(editor, text, {&owner, 1}));
      };
      return;
    }
    move.advice = "write `.to(_device())`";
    move.edit = [=, has_index = bound->Has("device"),
                 place = context_.PlaceAfter()](Editor& editor) {
      RequireAttached(editor.tree(), call);
      const std::string device = kChooser.Require(editor, place, call);
      CallTemplate{signature, ".to(" + device + (has_index ? "($device)" : "()") + ", ...)"}.Apply(
          editor, place, call);
    };
  }

  // Whether the program stops unless the call is true.
  bool IsDemanded(NodeId call) const {
    NodeId id = tree_.Parent(tree_.WithParentheses(call));
    if (tree_.Is(tree_.StatementOf(call), Kind::kAssert)) return true;
    if (tree_[id].variant != Variant::kNot) return false;
    while (tree_.Is(tree_.Parent(id), Kind::kBoolOp) || tree_.Is(tree_.Parent(id), Kind::kGroup))
      id = tree_.Parent(id);
    if (!tree_.Is(tree_.Parent(id), Kind::kIf)) return false;
    const NodeId last = tree_.Last(tree_.Next(id));
    return tree_.Is(last, Kind::kRaise) ||
           (tree_.Is(tree_.First(last), Kind::kCall) &&
            Words{"exit quit"}.Contains(tree_.Name(Callee(tree_, tree_.First(last)))));
  }

  // Whether the program tells a count of 0 apart, and so expects to run without a card.
  bool AsksForAnyCard(NodeId count) {
    return std::ranges::any_of(
        context_.values().UsesOf(count, Sharing::kObject), [&](const Use& use) {
          if (use.how != Use::How::kOperand) return false;
          const Tree& tree = use.ref.tree();
          const NodeId user = tree.Parent(use.ref.node);
          const auto bound = IntegerLiteral(tree, tree.Last(user));
          const Variant relation = tree[user].variant;
          const bool is_test =
              tree[use.ref.node].field == Field::kTest || relation == Variant::kNot ||
              tree.Is(user, Kind::kBoolOp) ||
              (tree.Is(user, Kind::kCompare) &&
               (bound == 0 ||
                (bound == 1 && (relation == Variant::kLt || relation == Variant::kGtE))));
          return is_test && !tree.Is(tree.StatementOf(user), Kind::kAssert);
        });
  }

  void FindCudaName(NodeId id) {
    if (tree_[id].variant != Variant::kPlain) return;
    const std::string dotted = DottedName(module_, id);
    const std::string member(library::LastPart(dotted));
    if (dotted != "torch.cuda." + member || kHarmless.Contains(member)) return;
    Move move{"no-counterpart", id, "`" + dotted + "` is CUDA's", "run it only on CUDA"};
    const NodeId call = Postfix(tree_, id, Kind::kCall);
    if (member == "is_available" && call != kNoNode && !IsDemanded(call)) {
      const NodeId outer = tree_.Parent(tree_.WithParentheses(call));
      IsUsualChoice(outer) ? WriteDevice(move, outer, *StringLiteral(tree_, tree_.First(outer)))
                           : Write(move, call, std::string(kHasCard));
    } else if (member == "device_count" && call != kNoNode && AsksForAnyCard(call)) {
      Write(move, call,
            std::string(kModule) + ".device_count() if " + std::string(kHasCard) + " else 0");
    } else if (member == "is_available" || kOnEveryDevice.Contains(member)) {
      Write(move, id, std::string(kModule) + "." + member);
    } else if (IsTensorType(dotted)) {
      Write(move, id, "$()." + member, kTypes);
      const NodeId outer = tree_.Is(tree_.Parent(id), Kind::kTuple) ? tree_.Parent(id) : id;
      if (tree_.Name(Callee(tree_, CallTaking(tree_, outer))) == "isinstance" && !IsDemanded(id))
        move.doubt = "a tensor on the CPU would then pass this test, where there is no card";
    }
    Add(std::move(move));
  }

  void FindTypeAsText(NodeId id, const std::string& text) {
    const NodeId call = CallTaking(tree_, id);
    Move move{"no-counterpart", id, context_.Quote(id) + " names a CUDA type",
              "give a dtype and a device instead"};
    if (Words{"type set_default_tensor_type"}.Contains(tree_.Name(Callee(tree_, call))))
      Write(move, id, "$()." + std::string(library::LastPart(text)), kTypes);
    Add(std::move(move));
  }

  // DistributedDataParallel refuses them for a model on the CPU.
  void FindCardNumbers(NodeId keyword) {
    const NodeId value = tree_.First(keyword);
    if (!Words{"device_ids output_device"}.Contains(tree_.Name(keyword)) ||
        tree_.Is(tree_.Unwrap(value), Kind::kIfExp) || IsLiteral(tree_, value, Variant::kNone))
      return;
    const std::string taker = DottedName(module_, Callee(tree_, tree_.Parent(keyword)));
    if (!taker.starts_with("torch.") || !taker.ends_with(".DistributedDataParallel")) return;
    Move move{"device", value, "a model on the CPU takes no numbers of cards"};
    Write(move, value, "_ if " + std::string(kHasCard) + " else None");
    Add(std::move(move));
  }

  RuleContext& context_;
  const Tree& tree_;
  Module& module_;
  const ValueGraph& graph_;
  std::vector<Move> moves_;
};

}  // namespace

std::vector<Move> ForAnyDevice(RuleContext& context, const ValueGraph& graph,
                               std::vector<Move> moves) {
  moves = Anywhere(context, graph).Respell(std::move(moves));
  std::erase_if(moves, [](const Move& move) { return move.rule.empty(); });
  return moves;
}

}  // namespace irtool::retarget
