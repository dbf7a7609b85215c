#include "rewrite/evidence.h"

#include <algorithm>

#include "ir/flow/syntax.h"

namespace irtool {

Proof ProofOfTensor(RuleContext& context, NodeId expression, const Value& value) {
  const std::string quoted = context.Quote(expression);
  if (value.demand.module != nullptr) {
    return {Proof::By::kUse,
            context.RemarkAt(value.demand, expression,
                             quoted + " is a Tensor, since this call takes nothing else")};
  }
  return {Proof::By::kOrigin,
          context.RemarkAt(value.origin, expression,
                           quoted + " is a Tensor on every path, " +
                               (value.has_one_origin ? "from here" : "as from here"))};
}

Proof ProofOfName(NodeId name, std::string_view dotted) {
  return {Proof::By::kOrigin,
          {name, "the imports show that this is `" + std::string(dotted) + "`"}};
}

void DoubtIfPatched(RuleContext& context, std::string_view dotted, Proposal& proposal) {
  if (!proposal.fix || proposal.fix->is_doubted) return;
  if (const Ref patch = context.values().PatchOf(dotted); patch.module != nullptr)
    proposal.Doubt(context.RemarkAt(patch, proposal.node,
                                    "the project replaces `" + std::string(dotted) + "` here"));
}

Value SoughtType(RuleContext& context, NodeId expression, bool (*is_promising)(const Value&)) {
  const bool is_old =
      context.options().From(context.module().Imports("torch") ? "torch" : "mindspore").has_value();
  return is_old || is_promising(context.values().Glance(expression))
             ? context.values().TypeOf(expression)
             : Value{sort::kLost};
}

bool MayMeetTensors(RuleContext& context) {
  return context.module().Imports("mindspore") ||
         context.project().HasMethod(context.module(), kMindSpore);
}

void ProposeForTensor(RuleContext& context, NodeId call, Rivals rivals, Proposal proposal,
                      const std::function<std::optional<Proposal>()>& indifferent) {
  using namespace sort;
  if (proposal.level > context.options().level() || !MayMeetTensors(context)) return;
  const NodeId receiver = Receiver(context.tree(), call);
  const std::string method(context.tree().Name(Callee(context.tree(), call)));
  const Value value = context.values().OfReceiver(receiver).Without(kNone);
  const bool is_likely = value.MayBe(kAnyTensor | kGuessed);
  if (!is_likely && !(value.MayBe(kUnknown) && context.module().Imports("mindspore"))) return;

  // Their methods take by keyword alone what an array's take by position.
  const auto may_be_frame = [&] {
    return value.MayBe(kArray | kForeign | kLost) &&
           context.project().HasMethod(context.module(), kDataFrames);
  };
  std::optional<Proof> proof;
  std::optional<std::string> rival;
  if (value.Is(kAnyTensor)) {
    proof = ProofOfTensor(context, receiver, value);
  } else if (rival = context.project().FileWithMethod(context.module(), method);
             rival || value.MayBe(kObject)) {
    if (rival)
      proposal.notes.push_back({receiver, *rival + " has a class with a method `" + method + "`"});
  } else if (rivals == Rivals::kNone || (rivals == Rivals::kOtherObjects && is_likely)) {
    proof = {Proof::By::kSpelling, {call, "only a Tensor accepts the call as it is written"}};
  } else if (std::optional<Proposal> other =
                 is_likely && !may_be_frame() && indifferent ? indifferent() : std::nullopt) {
    proposal = std::move(*other);
    proof = {Proof::By::kIndifference,
             {call, "the new call means the same for a Tensor and for an array"}};
  }

  proposal.rule = context.rule();
  if (!proof) {
    const bool has_network = context.tree().symbols().Find("construct") != Symbol::kNone ||
                             context.tree().symbols().Find("jit") != Symbol::kNone;
    const bool is_worth_a_word =
        is_likely ||
        (!context.module().Imports("torch") &&
         (rivals != Rivals::kArrays || (has_network && context.values().RunsInNetwork(receiver))));
    if (!is_worth_a_word) return context.CountUnproven(std::move(proposal));
    proposal.notes.push_back(
        {receiver,
         "nothing proves that " + context.Quote(receiver) + " is a Tensor" +
             (value.is_guessed() ? ", although it comes from a network's input or result" : "")});
  }
  if (proposal.fix) proposal.fix->proof = std::move(proof);
  DoubtIfPatched(context, "mindspore.Tensor." + method, proposal);
  context.Propose(std::move(proposal));
}

bool MayBeScripted(RuleContext& context, NodeId id) {
  Module& module = context.module();
  Values& values = context.values();
  const Ref function{&module, module.names().FrameOf(id)};
  if (!function.tree().Is(function.node, Kind::kFunctionDef)) return false;
  const auto runs_it = [&](Ref root) {
    return root == function || values.FunctionsRunBy(root).contains(function);
  };
  const NodeId owner = ClassOf(module.tree(), function.node);
  const bool is_of_layer = owner != kNoNode && module.names().Own("forward", owner) != nullptr &&
                           module.tree().Name(function.node) != "__init__";
  for (const std::string_view name : {"script", "script_method"}) {
    for (Module* each : context.project().Find(module, Mention::kRead, name).modules) {
      const Tree& tree = each->tree();
      for (const NodeId use : each->names().Occurrences(name)) {
        if (tree[use].field == Field::kDecorator && runs_it({each, tree.Parent(use)})) return true;
        const NodeId call = Postfix(tree, use, Kind::kCall);
        if (call == kNoNode || tree.Next(use) == kNoNode ||
            !values.Of({each, use}).IsName("torch.jit.script"))
          continue;
        const Value given = values.Of({each, tree.Next(use)});
        if (is_of_layer && (given.MayBe(sort::kUnknown | sort::kTorchOther | sort::kLayers)))
          return true;
        for (const Object& object : given.objects) {
          if (std::ranges::any_of(values.FunctionsOf(object), runs_it)) return true;
        }
      }
    }
  }
  return false;
}

}  // namespace irtool
