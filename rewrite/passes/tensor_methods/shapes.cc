// Methods that rearrange or pick elements.
#include "ir/flow/syntax.h"
#include "rewrite/passes/tensor_methods/decisions.h"

namespace irtool::tensor_methods {

using namespace sort;

// The old overload takes a permutation; the new one swaps two axes.
Answer Transpose(const OldCall& call) {
  const std::vector<NodeId>& axes = call.rest();
  if (axes.empty() || (axes.size() == 1 && IsLiteral(call.tree(), axes[0], Variant::kNone))) {
    Proposal proposal = call.Fix(CallTemplate{.call = ".T"}, Verdict::kSafe);
    if (call.tree().symbols().Find("register_hook") != Symbol::kNone) {
      proposal.Doubt(proposal.node,
                     "for a vector `.T` is the tensor itself, so a hook on one would be on both");
    }
    return proposal;
  }
  NewCall permute = call.Renamed();
  permute.callee = ".permute";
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

// Arrays have `T` and `swapaxes` too, but not `permute`.
Answer TransposeAny(const OldCall& call) {
  const Tree& tree = call.tree();
  std::vector<NodeId> axes = call.rest();
  if (axes.empty() || (axes.size() == 1 && IsLiteral(tree, axes[0], Variant::kNone)))
    return Transpose(call);
  if (axes.size() == 1 && (tree.Is(axes[0], Kind::kTuple) || tree.Is(axes[0], Kind::kList))) {
    axes = tree.Children(axes[0]).ToVector();
  } else if (axes.size() < 3) {
    return std::nullopt;
  }
  std::vector<std::pair<int, int>> moved;
  for (int place = 0; const NodeId each : axes) {
    const int axis = IntegerLiteral(tree, each).value_or(-1);
    if (axis != place) moved.emplace_back(place, axis);
    ++place;
  }
  if (moved.size() != 2 || moved[0].first != moved[1].second || moved[1].first != moved[0].second)
    return std::nullopt;
  return call.Fix(NewCall{
      ".swapaxes",
      {{.text = std::to_string(moved[0].first)}, {.text = std::to_string(moved[1].first)}}});
}

Answer FlattenAny(const OldCall& call) {
  return StringLiteral(call.tree(), call.Expression("order")) == "C" ? Flatten(call) : std::nullopt;
}

// `ops.flatten` starts at axis 1 unless told otherwise.
Answer Flatten(const OldCall& call) {
  if (!call.Has("order")) return std::nullopt;
  if (StringLiteral(call.tree(), call.Expression("order")) == "C")
    return call.Fix(call.Without("order").Renamed());
  if (!call.HasByKeyword("order") && !call.ValueOf("order").Is(kStr)) return std::nullopt;
  NewCall target = AsFunction(call.Positional());
  if (!call.Has("start_dim"))
    target.arguments.insert(target.arguments.begin() + 2, call.Pass("start_dim", "start_dim"));
  return call.Fix(target);
}

// 2.0 called the argument `multiples`, and later releases `reps`.
Answer Tile(const OldCall& call) {
  if (!call.Has("multiples")) return call.Respell();
  if (call.Has("reps")) return std::nullopt;
  return call.Fix(NewCall{".tile", {call.Pass("multiples")}}, Verdict::kRepair);
}

// On 2.0 it repeated elements as NumPy does; now it repeats the tensor as PyTorch does.
Answer Repeat(const OldCall& call) {
  const bool is_old = call.HasByKeyword("axis");
  if (!is_old && !call.Has("axis") && call.ValueOf("repeats").Is(kSequence)) return std::nullopt;
  NewCall target = call.Renamed();
  target.callee = ".repeat_interleave";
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
  const Value condition = call.ValueOf("condition");
  const bool is_old =
      call.HasKeywords() || condition.Is(kAnyTensor) || call.ValueOf("y").Is(kFloat);
  if (!is_old && !condition.is_guessed()) return std::nullopt;
  NewCall target = call.Positional();
  target.callee = ".where";
  Answer answer = call.Fix(target);
  if (!is_old) answer->Doubt(call.Expression("condition"), "nothing proves that this is no axis");
  return answer;
}

Answer Where(const OldCall& call) {
  if (!call.HasByKeyword("condition")) return call.Respell();
  return call.Ambiguous(
      Level::kBreaks, "`where(condition=..., y=...)` runs in eager mode, but raises in graph mode",
      "pass both arguments by position", call.Positional());
}

}  // namespace irtool::tensor_methods
