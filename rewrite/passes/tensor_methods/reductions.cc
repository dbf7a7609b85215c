// Methods that work along an axis.
#include "rewrite/passes/tensor_methods/decisions.h"

namespace irtool::tensor_methods {

using namespace sort;

// `x.sum(1)` is right for an array too. The new overloads of `any` and `prod` take only one axis.
Answer AxisByPosition(const OldCall& call) {
  const bool takes_one = call.name() == "any" || call.name() == "prod";
  NewCall target = call.Renamed();
  const auto is_shared = [](const Argument& each) {
    return each.text == "$axis" || each.keyword == "dtype";
  };
  if (!call.HasByKeyword("axis") || target.arguments[0].text != "$axis" ||
      !std::ranges::all_of(target.arguments, is_shared) ||
      (takes_one && !call.ValueOf("axis").Is(kInt)))
    return std::nullopt;
  target.arguments[0].keyword = {};
  return call.Fix(target);
}

// The second position was `dtype`, and is now `keepdim`.
Answer Sum(const OldCall& call) {
  if (call.Has("initial")) {
    return call.Report(Level::kOutdated,
                       "only the deprecated overload of `Tensor.sum` takes `initial`",
                       "add the initial value to the result");
  }
  if (!call.HasByPosition("dtype")) return call.Respell();
  if (call.IsLiteral("dtype", Variant::kNone)) {
    Proposal proposal = call.Fix(call.Without("dtype").Renamed());
    if (proposal.fix && call.Has("keepdims")) proposal.fix->needs = kNewKeywords;
    return proposal;
  }
  if (!call.Has("keepdims") && !call.ValueOf("dtype").Is(kDtype)) return std::nullopt;
  NewCall target = call.Renamed();
  target.arguments[1].keyword = "dtype";
  if (call.Has("keepdims")) target.arguments[2].keyword = "keepdim";
  return call.Fix(target);
}

// `dim` takes one axis only, and neither the method nor the function keeps dimensions for None.
Answer Prod(const OldCall& call) {
  const Value axis = call.ValueOf("axis");
  if (!call.HasOldKeyword() && !axis.Is(kSequence)) return std::nullopt;
  const bool keeps_dims = call.Has("keep_dims") && !call.IsLiteral("keep_dims", Variant::kFalse);
  if (keeps_dims && call.IsOmittedOrNone("axis")) {
    return call.Fix(AsFunction({call.Plain().callee, {{.text = "()"}, call.Pass("keep_dims")}}));
  }
  if (!call.Has("axis") || axis.Is(keeps_dims ? kInt : kInt | kNone)) return call.Respell();
  Proposal proposal = call.Fix(AsFunction(call.Positional()));
  if (keeps_dims && axis.MayBe(kUnknown | kNone)) {
    proposal.Doubt(call.Expression("axis"), "`ops.prod` raises if this is None");
  }
  return proposal;
}

// `dim` takes neither None nor a tuple.
Answer Any(const OldCall& call) {
  if (!call.HasOldKeyword()) return std::nullopt;
  if (call.IsOmittedOrNone("axis") && !call.Has("keep_dims")) return call.Fix(call.Plain());
  return call.Fix(call.ValueOf("axis").Is(kInt) ? call.Renamed() : AsFunction(call.Positional()));
}

// `max` and `min`. With `dim`, they give the indices too.
Answer Extreme(const OldCall& call) {
  const std::string name(call.name());
  const auto no_counterpart = [&] {
    return call.Report(
        Level::kOutdated,
        "only the deprecated overload of `Tensor." + name + "` takes these arguments",
        "for one axis use `" + name + "(dim=k)[0]`, and for several `a" + name + "(axes)`");
  };
  const bool wants_indices = call.IsLiteral("return_indices", Variant::kTrue);
  if (call.Has("return_indices") && !wants_indices &&
      !call.IsLiteral("return_indices", Variant::kFalse)) {
    return no_counterpart();
  }
  const OldCall rest = call.Without("return_indices");
  if (call.IsOmittedOrNone("axis")) {
    if (!call.Has("axis") && !call.HasKeywords()) return std::nullopt;
    const bool keeps_dims = call.Has("keepdims") && !call.IsLiteral("keepdims", Variant::kFalse);
    return keeps_dims || wants_indices ? no_counterpart() : call.Fix(call.Plain());
  }

  const Value axis = call.ValueOf("axis");
  if (axis.Is(kSequence) && !wants_indices) {
    NewCall target = rest.Positional();
    target.callee = ".a" + name;
    return call.Fix(target);
  }
  NewCall target = rest.Renamed();
  if (!wants_indices) target.wrap = "_[0]";
  const bool may_be_int_alone = !axis.MayBe(kNone | kSequence);
  if (call.HasKeywords() && !may_be_int_alone) return no_counterpart();
  // By position alone, the new call would fit the old overload too.
  if (!call.HasOldKeyword()) {
    target.arguments[0].keyword = "dim";
    if (call.Has("keepdims")) target.arguments[1].keyword = "keepdim";
  }
  const OldCall::AsTensor use =
      call.HasKeywords() || !may_be_int_alone ? OldCall::AsTensor::kNo : call.UseOfResult();
  Proposal proposal =
      call.HasKeywords() || use == OldCall::AsTensor::kSurely
          ? call.Fix(target)
          : call.Ambiguous(
                Level::kDiffers,
                "`" + name +
                    "(k)` gives values and indices in eager mode, but only values in graph mode",
                "write `" + name + "(dim=k)` for both, or `" + name + "(dim=k)[0]` for the values",
                may_be_int_alone ? std::optional(target) : std::nullopt);
  if (use != OldCall::AsTensor::kNo) {
    proposal.level = Level::kBreaks;
    proposal.message =
        "`" + name + "(k)` gives values and indices in eager mode, and they are used as one tensor";
  }
  if (!axis.Is(kInt)) {
    proposal.Doubt(call.Expression("axis"),
                   "`dim` raises on None or a tuple, and nothing proves that this is an int");
  }
  return proposal;
}

Answer Argmax(const OldCall& call) {
  if (call.Has("axis")) {
    const bool raises = call.HasOldKeyword() && call.IsLiteral("axis", Variant::kNone);
    return raises ? call.Fix(call.Renamed(), Verdict::kRepair) : call.Respell();
  }
  NewCall flat = call.Renamed();
  flat.arguments.insert(flat.arguments.begin(), call.Pass("axis", "dim"));
  return call.Ambiguous(Level::kDiffers,
                        "without an axis, `argmax` searches the whole tensor in eager mode, but "
                        "the last axis in graph mode",
                        "pass `dim=None` for the whole tensor, or `-1` for the last axis", flat);
}

// `std` and `var`. The new overloads have another default correction, and no CPU kernel.
Answer Spread(const OldCall& call) {
  const NewCall function = AsFunction(call.Positional(2));
  const bool fits_both = call.name() == "std" && !call.HasKeywords() && !call.Has("ddof");
  Proposal proposal =
      fits_both
          ? call.Ambiguous(Level::kDiffers,
                           "this `std` divides by n on the CPU, but by n - 1 on eager Ascend",
                           "write `ops.std(x, axis, ddof)` with the `ddof` that you mean", function)
          : call.Fix(function);
  proposal.Doubt(proposal.node, "`ops." + std::string(call.name()) +
                                    "` raises on an integer tensor, which the method accepts");
  return proposal;
}

Answer Median(const OldCall& call) {
  if (call.Has("axis") || call.Has("keepdims")) return call.Respell();
  Proposal proposal = call.Ambiguous(
      Level::kDiffers,
      "`median()` reduces the last axis on the CPU, but the whole tensor on eager Ascend",
      "give the axis, as in `median(-1)`", call.Positional(1));
  proposal.Doubt(proposal.node, "eager Ascend would run a kernel that was not compared");
  return proposal;
}

// The new overload needs an axis, and takes `dtype` by keyword only.
Answer Cumsum(const OldCall& call) {
  const bool whole = call.IsOmittedOrNone("axis");
  if (!whole && !call.HasByKeyword("axis") && !call.HasByPosition("dtype")) return std::nullopt;
  NewCall target{
      ".cumsum", {whole ? Argument{.text = "0"} : call.Pass("axis")}, whole ? "_.flatten()" : ""};
  if (call.Has("dtype")) target.arguments.push_back(call.Pass("dtype", "dtype"));
  return call.Fix(target);
}

// The new overload takes the axis alone.
Answer CountNonzero(const OldCall& call) {
  if (!call.Has("keep_dims") && !call.Has("dtype")) return call.Respell();
  const OldCall rest = call.IsLiteral("dtype", Variant::kNone) ? call.Without("dtype") : call;
  Proposal proposal = call.Fix(AsFunction(rest.Positional()), Verdict::kSafe);
  if (rest.Has("dtype") && !rest.ValueOf("dtype").Is(kDtype)) {
    proposal.Doubt(rest.Expression("dtype"), "`ops.count_nonzero` raises if this is None");
  }
  return proposal;
}

Answer Topk(const OldCall& call) {
  if (!call.IsLiteral("dim", Variant::kNone)) return std::nullopt;
  NewCall target = call.Renamed();
  for (Argument& argument : target.arguments) {
    if (argument.text == "$dim") argument.text = "-1";
  }
  return call.Fix(target);
}

}  // namespace irtool::tensor_methods
