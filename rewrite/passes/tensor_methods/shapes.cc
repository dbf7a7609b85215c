// Methods that rearrange or pick elements.
#include "ir/flow/syntax.h"
#include "rewrite/passes/tensor_methods/decisions.h"

namespace irtool::tensor_methods {

using namespace sort;

// The old overload takes a permutation; the new one swaps two axes.
Answer Transpose(const OldCall& call) {
  const std::vector<NodeId>& axes = call.rest();
  if (axes.empty() || (axes.size() == 1 && IsLiteral(call.tree(), axes[0], Variant::kNone))) {
    Proposal proposal = call.Fix({.form = NewCall::Form::kAttribute, .name = "T"});
    if (call.tree().symbols().Find("register_hook") != Symbol::kNone) {
      proposal.Doubt(proposal.node,
                     "for a vector `.T` is the tensor itself, so a hook on one would be on both");
    }
    return proposal;
  }
  NewCall permute = call.Renamed();
  permute.name = "permute";
  if (axes.size() != 2) return call.Fix(permute);

  const std::optional<int> first = IntegerLiteral(call.tree(), axes[0]);
  const std::optional<int> second = IntegerLiteral(call.tree(), axes[1]);
  if (first == 1 && second == 0) return std::nullopt;  // The overloads agree.
  const auto fits_matrix = [](std::optional<int> axis) {
    return !axis || (*axis >= -2 && *axis <= 1);
  };
  const bool permutes_matrix = fits_matrix(first) && fits_matrix(second) &&
                               (!first || !second || (*first - *second) % 2 != 0);
  return call.Ambiguous(permutes_matrix ? Level::kDiffers : Level::kBreaks,
                        std::string("`transpose` with two axes swaps them in eager mode, but graph "
                                    "mode reads a permutation") +
                            (permutes_matrix ? "" : " and raises"),
                        "write `swapaxes` to swap them in both modes",
                        permutes_matrix ? std::optional(permute) : std::nullopt);
}

// `ops.flatten` starts at axis 1 unless told otherwise.
Answer Flatten(const OldCall& call) {
  if (!call.Has("order")) return std::nullopt;
  if (StringLiteral(call.tree(), call.Expression("order")) == "C")
    return call.Fix(call.Without("order").Renamed());
  if (!call.HasByKeyword("order") && !call.ValueOf("order").Is(kStr)) return std::nullopt;
  NewCall target = AsFunction(call.Positional());
  if (!call.Has("start_dim"))
    target.arguments.insert(target.arguments.begin() + 1, call.Pass("start_dim", "start_dim"));
  return call.Fix(target);
}

// 2.0 called the argument `multiples`, and later releases `reps`.
Answer Tile(const OldCall& call) {
  if (!call.Has("multiples")) return call.Respell();
  if (call.Has("reps")) return std::nullopt;
  return call.Fix({.name = call.name(), .arguments = {call.Pass("multiples")}}, Verdict::kRepair);
}

// On 2.0 it repeated elements as NumPy does; now it repeats the tensor as PyTorch does.
Answer Repeat(const OldCall& call) {
  const bool is_old = call.HasByKeyword("axis");
  if (!is_old && !call.Has("axis") && call.ValueOf("repeats").Is(kSequence)) return std::nullopt;
  NewCall target = call.Renamed();
  target.name = "repeat_interleave";
  Proposal proposal = call.Fix(target);
  if (!is_old) {
    proposal.message =
        "`Tensor.repeat` repeated elements on 2.0; now it tiles, and raises on the CPU";
    proposal.Doubt(proposal.node,
                   "this is also a valid call of the new `repeat`, which `tile` can replace");
  }
  return proposal;
}

// `gather(dim, index)` is another operation.
Answer Gather(const OldCall& call) {
  const bool is_old = call.HasKeywords() || call.Has("batch_dims") ||
                      (call.ValueOf("axis").Is(kInt) && !call.ValueOf("input_indices").Is(kInt));
  return is_old ? Answer(call.Fix(AsFunction(call.Renamed()))) : std::nullopt;
}

Answer Take(const OldCall& call) {
  if (!call.Has("axis") && !call.Has("mode")) return call.Respell();
  return call.Report(
      Level::kOutdated, "only the deprecated overload of `Tensor.take` has an axis or a mode",
      "use `ops.gather` if every index is in range: it raises where `take` clips or wraps");
}

// `select(dim, index)` is another operation, and takes two ints.
Answer Select(const OldCall& call) {
  const bool is_old = call.HasKeywords() || call.ValueOf("condition").Is(kAnyTensor) ||
                      call.ValueOf("y").Is(kFloat);
  NewCall target = call.Positional();
  target.name = "where";
  return is_old ? Answer(call.Fix(target)) : std::nullopt;
}

Answer Where(const OldCall& call) {
  if (!call.HasByKeyword("condition")) return call.Respell();
  return call.Ambiguous(
      Level::kBreaks, "`where(condition=..., y=...)` runs in eager mode, but raises in graph mode",
      "pass both arguments by position", call.Positional());
}

}  // namespace irtool::tensor_methods
