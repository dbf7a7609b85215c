// Fourier transforms, which took and gave pairs of reals before PyTorch had complex numbers.
#include "ir/flow/syntax.h"
#include "rewrite/passes/upgrade/refinements.h"

namespace irtool::upgrade {
namespace {

bool PredatesComplexNumbers(const Site& site) {
  const std::optional<Release> from = site.context.options().From("torch");
  return from && *from < Release{1, 7};
}

}  // namespace

bool OldFft(Site& site) {
  const BoundCall& call = *site.call;
  const int count = IntegerLiteral(site.tree(), call.Value("signal_ndim")).value_or(0);
  if (count < 1 || count > 3 || !call.Holds("onesided=True|onesided=False"))
    return site.Decline(call.node(), "only literal `signal_ndim` and `onesided` are translated");
  const bool is_one_sided = call.Holds("onesided=True");
  constexpr const char* kAxes[] = {"(-1,)", "(-2, -1)", "(-3, -2, -1)"};
  std::string settings = std::string(", dim=") + kAxes[count - 1];
  if (!call.Holds("normalized=False"))
    settings += call.Holds("normalized=True") ? ", norm='ortho'"
                                              : ", norm='ortho' if $normalized else None";

  const std::string pairs = "@torch.view_as_complex($input.contiguous())";
  std::string function(site.last());
  if (function == "irfft") {
    if (count > 1 && site.context.values().LibraryCallee(
                         site.context.values().OriginOf(call.Value("input"))) != "torch.rfft")
      site.Doubt("the two differ for a spectrum that no real signal has");
    // Without sizes, the last axis came out odd, or as long as a two-sided input's.
    const std::string front =
        count == 1 ? "" : "*$input.shape[-" + std::to_string(count + 1) + ":-2], ";
    const std::string last = is_one_sided ? "2 * $input.shape[-2] - 1" : "$input.shape[-2]";
    settings += call.Holds("signal_sizes=()|signal_sizes=None") ? ", s=[" + front + last + "]"
                                                                : ", s=$signal_sizes";
  } else {
    site.now.wrap = "@torch.view_as_real(_)";
  }
  const std::string input = function == "rfft" ? "$input" : pairs;
  if (function == "rfft" && !is_one_sided) function = "fft";
  site.now.call = "@torch.fft." + function + "n(" + input + settings + ")";
  return true;
}

bool RealStft(Site& site) {
  if (site.call->Holds("return_complex=False")) {
    site.level = Level::kOutdated;
    return true;
  }
  const Value input = site.context.values().TypeOf(site.call->Value("input"));
  if (input.dtype() == Dtype::kUnknown && !PredatesComplexNumbers(site))
    site.Doubt("the input is taken to be real; for a complex one, the result was complex already");
  return input.dtype() != Dtype::kComplex &&
         Arguments(site.tree(), site.call->node()).ToVector().size() < 10;
}

bool RealIstft(Site& site) {
  const NodeId input = site.call->Value("input");
  const Dtype dtype = site.context.values().TypeOf(input).dtype();
  if (dtype != Dtype::kUnknown || PredatesComplexNumbers(site)) return dtype != Dtype::kComplex;
  const NodeId source = site.context.values().OriginOf(input);
  const NodeId axis = site.context.values().LibraryCallee(source) == "torch.stack"
                          ? site.tree().Last(source)
                          : kNoNode;
  site.Doubt("the input is taken for pairs of reals, as it is stacked along the last axis");
  return axis != kNoNode && IntegerLiteral(site.tree(), ArgumentValue(site.tree(), axis)) == -1;
}

}  // namespace irtool::upgrade
