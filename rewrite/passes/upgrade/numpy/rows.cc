// What changed between NumPy 1.19 and 2.4.
#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/python/edit_expression.h"
#include "ir/support/text.h"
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

// A display, some of whose items are sequences, and others not or of another length.
bool IsRagged(const Tree& tree, NodeId display) {
  const auto is_display = [&](NodeId id) {
    return (tree.Is(id, Kind::kTuple) || tree.Is(id, Kind::kList)) && !HasStarred(tree, id);
  };
  std::set<ptrdiff_t> lengths;
  for (const NodeId item : tree.Children(is_display(display) ? display : kNoNode)) {
    if (tree.Is(item, Kind::kConstant)) lengths.insert(-1);
    if (is_display(tree.Unwrap(item)))
      lengths.insert(std::ssize(tree.Children(tree.Unwrap(item)).ToVector()));
  }
  return lengths.size() > 1;
}

constexpr Helper kRagged{"_ragged", R"(def $name(items):
    """The items, as an array of objects if their lengths differ."""
    try:
        @numpy.shape(items)
    except ValueError:
        return @numpy.array(items, dtype=object)
    return items)"};

bool TakesBytes(Site& site) {
  if (site.call->Holds("dtype=")) site.now.call = Replaced(site.now.call, "$dtype", "dtype=$dtype");
  // It took text too, which a literal shows.
  return !StringLiteral(site.tree(), site.call->Value("string"));
}

bool TakesRagged(Site& site) {
  const NodeId given = site.call->Value("a");
  if (IsRagged(site.tree(), given)) return true;
  if (!site.tree().Is(given, Kind::kName) && !site.tree().Is(given, Kind::kAttribute)) return false;
  // Following each array's input would take long, and few files spell such a value out.
  const auto gets_ragged = [&](NodeId id) {
    const NodeId statement = site.tree().Parent(id);
    return site.tree().Is(statement, Kind::kAssign) &&
           IsRagged(site.tree(), site.tree().Unwrap(site.tree().Last(statement)));
  };
  if (std::ranges::none_of(site.place.names().Occurrences(site.tree().Name(given)), gets_ragged))
    return false;
  const Ref origin =
      Values::Nearby(site.context.module(), site.context.analysis()).Of(given).origin;
  if (origin.module == nullptr || !IsRagged(origin.tree(), origin.node)) return false;
  // Other code may have changed it since.
  site.advice = "make an array of objects of it, where the lengths differ";
  site.proof = {Proof::By::kIndifference, {given, "any other value is passed on as it is"}};
  site.edit = [given, place = site.place](Editor& editor) {
    RequireAttached(editor.tree(), given);
    python::Wrap(editor, given, kRagged.Require(editor, place, given) + "(_)");
  };
  return true;
}

constexpr Row Ragged(std::string_view home, std::string_view names, std::string_view signature,
                     std::string_view when, std::string_view now) {
  return {.rule = "ragged",
          .home = home,
          .names = names,
          .signature = signature,
          .when = when,
          .now = now,
          .why = "raises for items of different lengths",
          .gone = {1, 24},
          .refine = TakesRagged,
          .example = "y = np.array([(1, 2), (3,)]).shape",
          .declines = "unless the source spells the items out."};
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
    Ragged("numpy", "array asarray", "a dtype=_ ...", "!dtype", "$$(..., dtype=@builtins.object)"),
    Ragged("numpy.random", "choice", "a ...", "",
           "$$(@numpy.array($a, dtype=@builtins.object), ...)"),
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
    InNumPy2("NINF", "-@numpy.inf"),
    InNumPy2("int0", "@numpy.intp"),
    InNumPy2("bool8", "@numpy.bool_"),
    InNumPy2("row_stack", "@numpy.vstack"),
    InNumPy2("math", "@math"),
    InNumPy2("warnings", "@warnings"),
    {.rule = "numpy-2",
     .home = "numpy.lib",
     .names = "pad",
     .now = "@numpy.pad",
     .why = "is gone from NumPy 2",
     .gone = {2, 0}},
    {.rule = "numpy-2",
     .home = "numpy",
     .names = "fromstring",
     .signature = "string dtype=_ count=_ sep=''",
     .when = "sep=''",
     .now = "@numpy.frombuffer($string, $dtype?, count=$count?)",
     .wrap = "_.copy()",
     .why = "no longer reads bytes",
     .gone = {2, 3},
     .refine = TakesBytes},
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
