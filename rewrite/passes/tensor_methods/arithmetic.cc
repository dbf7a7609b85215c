// Element-wise and matrix arithmetic.
#include "rewrite/passes/tensor_methods/decisions.h"

namespace irtool::tensor_methods {
namespace {

using namespace sort;

Proposal SequenceOperand(const OldCall& call) {
  return call.Report(Level::kOutdated,
                     "only the deprecated overload of `Tensor." + std::string(call.name()) +
                         "` takes a list or tuple",
                     "wrap the operand, as in `Tensor(values, x.dtype)`");
}

}  // namespace

Answer Add(const OldCall& call) {
  return call.GlanceAt("other").Is(kSequence) ? Answer(SequenceOperand(call)) : std::nullopt;
}

// `sub` and `sub_`.
Answer Sub(const OldCall& call) {
  const Value operand = call.HasOldKeyword() ? call.ValueOf("y") : call.GlanceAt("y");
  if (operand.Is(kSequence) || (operand.MayBe(kSequence) && call.HasOldKeyword()))
    return SequenceOperand(call);
  Answer answer = call.Respell();
  if (answer && !operand.Is(kAnyTensor | kNumber)) {
    answer->Doubt(call.Expression("y"),
                  "`other` raises on a list or tuple, and nothing proves that this is neither");
  }
  return answer;
}

// 2.7 rejects a number as `other=`.
Answer Div(const OldCall& call) {
  if (!call.HasOldKeyword()) return std::nullopt;
  return call.Fix(call.ValueOf("value").Is(kAnyTensor) ? call.Renamed() : call.Positional());
}

// `addmv` and `baddbmm`, whose `beta` and `alpha` are now keywords only.
Answer ScaledProduct(const OldCall& call) {
  if (!call.HasByPosition("beta")) return std::nullopt;
  NewCall target = call.Renamed();
  target.arguments[2].keyword = "beta";
  if (call.Has("alpha")) target.arguments[3].keyword = "alpha";
  return call.Fix(target);
}

// The new overload has no CPU kernel, and the old one never took a number.
Answer Addcdiv(const OldCall& call) {
  if (!call.HasByPosition("value") || call.ValueOf("value").Is(kNumber)) return std::nullopt;
  return call.Fix(AsFunction(call.Renamed()));
}

}  // namespace irtool::tensor_methods
