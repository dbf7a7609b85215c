// What PyTorch's training scripts break on, and no name of the library gives away.
#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/python/edit_expression.h"
#include "ir/python/parser.h"
#include "ir/support/words.h"
#include "rewrite/passes/upgrade/operator_changes.h"
#include "rewrite/passes/upgrade/proposer.h"

namespace irtool::upgrade {
namespace {

class Scripts : Proposer {
 public:
  explicit Scripts(RuleContext& context) : Proposer(context) {}

  void Run() {
    for (const NodeId id : Occurrences("async")) AsyncKeyword(id);
    if (!context_.module().Imports("mindspore") && Mentions("--local_rank")) {
      for (const NodeId call : context_.module().CallsNamed("add_argument")) LocalRank(call);
    }
    if (!context_.module().Imports("torch")) return;
    if (context_.options().From("torch")) {
      for (const NodeId call : context_.module().CallsNamed("step")) EarlyStep(call);
    }
    if (Occurrences("view").empty()) return;
    for (const char* name : {"weight", "bias"}) {
      for (const NodeId id : Occurrences(name)) ViewOfParameter(id);
    }
  }

 private:
  bool Mentions(std::string_view text) const {
    return !Occurrences("add_argument").empty() &&
           tree_.source().text().find(text) != std::string::npos;
  }

  void AsyncKeyword(NodeId keyword) {
    const NodeId callee = Callee(tree_, tree_.Parent(keyword));
    const std::string_view method = tree_.Name(callee);
    if (!tree_.Is(callee, Kind::kAttribute) || !Words{"cuda to copy_ type"}.Contains(method))
      return Propose("async", keyword, "pass it under the name that the function has now", {});
    // A function with such a parameter would not parse, so this is none of the project's.
    Propose(
        "async", keyword, "write `non_blocking=`",
        [keyword](Editor& editor) { python::Rename(editor, keyword, "non_blocking"); },
        Proof{Proof::By::kSpelling, {keyword, "only a Tensor accepted the call"}});
  }

  // `torchrun` passes no option, and the older launcher now spells it with a hyphen.
  void LocalRank(NodeId call) {
    const NodeId option = tree_.Next(tree_.First(call));
    if (StringLiteral(tree_, option) != "--local_rank") return;
    for (const NodeId other : context_.module().CallsNamed("add_argument")) {
      for (const NodeId argument : Arguments(tree_, other)) {
        if (StringLiteral(tree_, argument) == "--local-rank") return;
      }
    }
    const bool reads_variable = context_.options().From("torch") && !Mentions("LOCAL_RANK") &&
                                tree_.Name(KeywordOf(tree_, call, "type")) == "int";
    const auto edit = [=, place = place_](Editor& editor) {
      const Tree& tree = editor.tree();
      const auto spell = [&](const char* text) { return Spell(editor, place, call, text); };
      python::InsertArgument(editor, call, tree.Next(option),
                             python::ParseExpression(editor, spell("'--local-rank'")));
      if (!reads_variable) return;
      if (const NodeId old = KeywordOf(tree, call, "default"); old != kNoNode) {
        python::Wrap(editor, old, spell("@os.getenv('LOCAL_RANK', _)"));
        return;
      }
      python::InsertArgument(editor, call, kNoNode,
                             python::ParseExpression(editor, spell("@os.getenv('LOCAL_RANK')")));
      python::SetKeyword(editor, tree.Last(call), "default");
    };
    Propose("local-rank", option,
            reads_variable ? "accept `--local-rank` too, and take the default from `LOCAL_RANK`"
                           : "accept `--local-rank` too; with `--from`, also read `LOCAL_RANK`",
            edit, Proof{Proof::By::kIndifference, {option, "the old option still works"}});
  }

  // The tensor of `loss.backward()`, if the statement is that, perhaps under an `if`.
  NodeId LossOf(NodeId statement) const {
    if (tree_.Is(statement, Kind::kIf))
      statement = tree_.First(tree_.Child(statement, Field::kBody));
    const NodeId call = tree_.Is(statement, Kind::kExpr) ? tree_.First(statement) : kNoNode;
    return tree_.Is(call, Kind::kCall) && tree_.Name(Callee(tree_, call)) == "backward"
               ? Receiver(tree_, call)
               : kNoNode;
  }

  // A backward pass follows the step, with nothing between them that could compute its loss.
  void EarlyStep(NodeId step) {
    if (!tree_.Is(tree_.Parent(step), Kind::kExpr) ||
        LossOf(tree_.Previous(tree_.Parent(step))) == kNoNode)
      return;
    NodeId next = tree_.Next(tree_.Parent(step));
    while (tree_.Is(next, Kind::kExpr) &&
           tree_.Name(Callee(tree_, tree_.First(next))) == "zero_grad")
      next = tree_.Next(next);
    if (const NodeId loss = LossOf(next); tree_.Is(loss, Kind::kName))
      Propose("early-step", tree_.Parent(loss), "take both steps after both backward passes", {});
  }

  // Whether the value goes, perhaps through methods, into a new Parameter.
  bool BecomesParameter(NodeId id) {
    for (NodeId call = id; call != kNoNode;
         call = Postfix(tree_, Postfix(tree_, id, Kind::kAttribute), Kind::kCall))
      id = call;
    const NodeId taker = CallTaking(tree_, id);
    return taker != kNoNode &&
           library::LastPart(context_.values().LibraryCallee(taker)) == "Parameter";
  }

  // `rows = layer.bias.view(2, 3)`, and then `rows[:, 0] += 1`.
  void ViewOfParameter(NodeId parameter) {
    const NodeId method = Postfix(tree_, parameter, Kind::kAttribute);
    const NodeId view = Postfix(tree_, method, Kind::kCall);
    const NodeId name = tree_.First(tree_.Parent(view));
    if (!tree_.Is(parameter, Kind::kAttribute) || tree_.Name(method) != "view" || view == kNoNode ||
        !tree_.Is(tree_.Parent(view), Kind::kAssign) || !tree_.Is(name, Kind::kName) ||
        HasDecorator(tree_, place_.names().FrameOf(view), "no_grad"))
      return;
    std::vector<NodeId> writes;
    bool is_rewrapped = false;
    bool has_other_use = false;
    for (const NodeId read : context_.module().ReadsOf(name)) {
      const NodeId part = Postfix(tree_, read, Kind::kSubscript);
      if (part != kNoNode && tree_[part].variant == Variant::kStore) {
        writes.push_back(read);
      } else if (tree_.Name(Postfix(tree_, read, Kind::kAttribute)) != "data") {
        (BecomesParameter(read) ? is_rewrapped : has_other_use) = true;
      }
    }
    // Any other tensor may be written like this, so it must show that it is a parameter.
    if (!is_rewrapped) return;
    for (const NodeId write : writes) {
      if (std::ranges::any_of(tree_.Ancestors(write).ToVector(),
                              [&](NodeId id) { return tree_.Is(id, Kind::kWith); }))
        continue;
      Propose("parameter-view", write, "write into its `.data`", Rebuild(write, {write}, "$.data"),
              Proof{Proof::By::kUse, {write, "it only goes into a new Parameter, with no history"}},
              has_other_use ? "its other uses would no longer record the write" : "");
    }
  }
};

}  // namespace

void CheckTorchScripts(RuleContext& context) { Scripts(context).Run(); }

}  // namespace irtool::upgrade
