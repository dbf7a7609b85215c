// What changed between NumPy 1.19 and 2.4.
#include "ir/flow/syntax.h"
#include "ir/support/words.h"
#include "rewrite/passes/upgrade/row.h"

namespace irtool::upgrade {
namespace {

bool ScalesArray(Site& site) {
  const Tree& tree = site.tree();
  const NodeId scalar = tree.WithParentheses(site.call->node());
  const NodeId product = tree.Parent(scalar);
  if (site.context.options().To("numpy") < Release{2, 0} || !tree.Is(product, Kind::kBinOp) ||
      !(site.context.values().Of(site.call->Value("x")).Is(sort::kNumber) ||
        Words{"pi e"}.Contains(tree.Name(site.call->Value("x")))))
    return false;
  return site.context.values()
      .Of(scalar == tree.First(product) ? tree.Last(product) : tree.First(product))
      .Is(sort::kArray);
}

// NumPy 2 has `bool` and `long` again, as scalar types of its own.
bool MeansBuiltin(Site& site) {
  constexpr Release kBack{2, 0};
  const std::optional<Release> from = site.context.options().From("numpy");
  if (from) return *from < kBack;
  if (site.context.options().To("numpy") >= kBack) return false;
  const Tree& tree = site.tree();
  const NodeId outer =
      tree.Is(tree.Parent(site.name), Kind::kTuple) ? tree.Parent(site.name) : site.name;
  if (Postfix(tree, site.name, Kind::kCall) != kNoNode ||
      Words{"isinstance issubclass"}.Contains(tree.Name(Callee(tree, CallTaking(tree, outer)))))
    site.Doubt("on NumPy 2 this is a scalar type of NumPy's, and not the builtin");
  return true;
}

constexpr Row Builtin(std::string_view names, std::string_view now,
                      bool (*refine)(Site&) = nullptr) {
  return {.rule = "numpy-alias",
          .home = "numpy",
          .names = names,
          .now = now,
          .why = "no longer exists",
          .refine = refine,
          .example = "y = np.zeros(2, dtype=np.float) + np.ones(2, np.int)",
          .declines = "where the builtin's name means something else."};
}

constexpr Row InNumPy2(std::string_view names, std::string_view now) {
  return {.rule = "numpy-2",
          .home = "numpy",
          .names = names,
          .now = now,
          .why = "is gone from NumPy 2",
          .gone = {2, 0},
          .example = "y = np.product([2, 3]) + np.in1d([[1, 2]], [2])"};
}

constexpr Row kNumPy[] = {
    Builtin("int float complex object str", "@builtins.%"),
    Builtin("bool", "@builtins.bool", MeansBuiltin),
    Builtin("long", "@builtins.int", MeansBuiltin),
    Builtin("unicode", "@builtins.str"),
    Builtin("typeDict", "@numpy.sctypeDict"),
    {.rule = "numpy-alias",
     .home = "numpy",
     .names = "asscalar",
     .signature = "a",
     .now = "=$a.item()",
     .why = "no longer exists"},
    InNumPy2("product", "@numpy.prod"),
    InNumPy2("cumproduct", "@numpy.cumprod"),
    InNumPy2("alltrue", "@numpy.all"),
    InNumPy2("sometrue", "@numpy.any"),
    InNumPy2("round_", "@numpy.round"),
    InNumPy2("mat", "@numpy.asmatrix"),
    InNumPy2("float_", "@numpy.float64"),
    InNumPy2("complex_", "@numpy.complex128"),
    InNumPy2("string_", "@numpy.bytes_"),
    InNumPy2("unicode_", "@numpy.str_"),
    InNumPy2("Inf Infinity infty PINF", "@numpy.inf"),
    InNumPy2("NaN NAN", "@numpy.nan"),
    {.rule = "numpy-2",
     .home = "numpy",
     .names = "in1d",
     .signature = "ar1 ar2 ...",
     .when = "",
     .now = "@numpy.isin($ar1, $ar2, ...)",
     .wrap = "_.ravel()",
     .why = "is gone from NumPy 2.4",
     .needs = {1, 13},
     .gone = {2, 4}},
    {.rule = "numpy-2",
     .home = "numpy",
     .names = "trapz",
     .now = "@numpy.trapezoid",
     .why = "is gone from NumPy 2.4",
     .needs = {2, 0},
     .gone = {2, 4}},
    {.rule = "numpy-scalar",
     .home = "numpy",
     .names = "sqrt log exp",
     .signature = "x",
     .now = "$$(...)",
     .wrap = "@builtins.float(_)",
     .level = Level::kDiffers,
     .why = "gives a float64, which NumPy 2 passes on to a float32 array",
     .era = {{1, 26}, {2, 0}},
     .refine = ScalesArray,
     .example = "y = np.ones(2, np.float32) * np.sqrt(2)"},
    {.rule = "array-to-number",
     .home = "numpy",
     .why = "`float(a)` and `int(a)` of an array with an axis raise in NumPy 2.4",
     .gone = {2, 4},
     .example = "y = float(np.array([2.5]))"},
};

}  // namespace

std::span<const Row> NumPyRows() { return kNumPy; }

}  // namespace irtool::upgrade
