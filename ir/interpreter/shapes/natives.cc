// The functions that the shape rules and the stand-ins for layers are built on.
#include "ir/interpreter/builtins/natives.h"

#include <algorithm>
#include <set>

#include "ir/interpreter/language.h"
#include "ir/interpreter/paths.h"
#include "ir/interpreter/shapes/parameters.h"
#include "ir/interpreter/shapes/rules.h"
#include "ir/interpreter/shapes/tensors.h"

namespace irtool::interpreter {
namespace {

using A = const Arguments&;

const Facts* FactsFrom(Machine& m, const Items& sizes, Name dtype, bool is_ranked) {
  Facts facts{
      is_ranked && sizes.is_exact() ? Facts::Of::kTensor : Facts::Of::kTensorOfAnyRank, {}, dtype};
  for (const Datum size : sizes.is_exact() ? sizes.values : Data())
    facts.sizes.push_back(DimensionOf(Plain(size)));
  return m.heap.facts.Keep(std::move(facts));
}

// `form(sizes, dtype, is_ranked=True)`
Datum NewForm(Machine& m, A a) {
  if (!a.At(0).is_sequence()) Raise(m, "TypeError", "the shape is not known");
  return FormOf(
      m, FactsFrom(m, a.At(0)->contents.items, a.At(1).Is(Type::kStr) ? a.At(1).name() : nullptr,
                   a.size() < 3 || a.At(2) == Bool(true)));
}

// `tensor(package, sizes, dtype)`
Datum TensorOfPackage(Machine& m, A a) {
  const std::string& package = TextAt(m, a, 0);
  const Sorts sorts =
      package == "numpy" ? sort::kArray : (package == "torch" ? sort::kTorchTensor : sort::kTensor);
  return NewTensor(m, sorts, FactsFrom(m, Collect(m, a.At(1)), DtypeOf(m, a.At(2)), true));
}

// `parameter(layer, *sizes)`, of the dtype that the layer was given.
Datum NewWeight(Machine& m, A a, bool is_parameter) {
  if (!IsLayer(a.At(0))) return Lose(m, {});
  const Datum given = m.AttributesOf(a.At(0).object())->table().Get(m.Intern("_given"));
  const Datum asked = given.Is(Type::kDict) ? given->table().Get(m.Intern("dtype")) : Datum();
  const Name dtype = !asked || asked.Is(Type::kNone) ? m.Intern("float32") : DtypeOf(m, asked);
  const bool is_torch = static_cast<bool>(FindInClass(m, a.At(0)->cls, m.Intern("add_module")));
  const Datum weight = NewTensor(m, is_torch ? sort::kTorchTensor : sort::kParameter,
                                 FactsFrom(m, a.After(1).positional, dtype, true));
  // MindSpore has no buffers in its layers.
  weight->contents.is_parameter = is_parameter || !is_torch;
  return weight;
}

// `equip(layer, class name, has_weights)`, at the end of a generated constructor.
Datum Equip(Machine& m, A a) {
  const Datum layer = a.At(0);
  if (!IsLayer(layer)) return None();
  Object* given = m.New(Type::kDict);
  given->contents.table = m.running->variables->table();
  given->contents.table.Remove(m.Intern("self"));
  Object* attributes = m.AttributesOf(layer.object());
  m.heap.Write(attributes).table.Set(m.Intern("_given"), given);

  const bool is_own = m.running->module->name->starts_with("mindspore.nn");
  const Datum weigh = StandIn(m, is_own ? "_mindspore_layers" : "_torch_layers", "Weights")
                          ->attributes->table()
                          .Get(a.At(1));
  const Datum done =
      weigh ? Catching(m, "Exception", [&] { return Call(m, weigh, Passing({layer, given})); })
            : Datum();
  // PyTorch's constructors end with this, and the user's own may add parameters.
  const Datum reset = is_own ? Datum() : FindInClass(m, layer->cls, m.Intern("reset_parameters"));
  if (done && reset.Is(Type::kFunction))
    Catching(m, "Exception", [&] { return Call(m, reset, Passing({layer})); });
  if (MayBeAbsent(done) && a.At(2) == Bool(true)) {
    const Datum others = m.Unknown(sort::kTorchTensor);
    others->contents.is_parameter = true;
    m.heap.Write(attributes).table.Set(m.Unknown(sort::kStr), others);
  }
  return None();
}

// `named_parameters(layer, recurse, remove_duplicate)`
Datum NamedParameters(Machine& m, A a) {
  const Parameters all = ParametersOf(m, Required(m, a, 0), a.At(1) != Bool(false));
  Items pairs;
  std::set<Datum> seen;
  for (const auto& [path, parameter] : all.is_whole ? all.named : Parameters().named) {
    if (seen.insert(parameter).second || a.At(2) == Bool(false))
      pairs.values.push_back(m.Tuple({m.Text(path), parameter}));
  }
  if (!all.is_whole) pairs = {{m.Tuple({m.Unknown(sort::kStr), m.Unknown(sort::kTorchTensor)})}, 0};
  return m.Sequence(Type::kList, std::move(pairs));
}

// `refuse(reason, *sizes)`. It tells only if the rule could take no other way.
Datum Refuse(Machine& m, A a) {
  if (m.doubt() == 0) m.shapes.refusal = a.positional.values;
  Raise(m, "RuntimeError", "");
}

// `limited("min", size, bound)`, as a name of its own. Unknown unless the size has a name.
Datum Limited(Machine& m, A a) {
  if (!IsNamedSize(a.At(1)) || !a.At(2).Is(Type::kInt)) return m.Unknown(sort::kInt);
  const Size& size = *DimensionOf(a.At(1)).expression;
  const int64_t bound = a.At(2).integer();
  const std::string& which = TextAt(m, a, 0);
  return DatumOf(m, Size(which + "(" + size.Text() + ", " + std::to_string(bound) + ")",
                         which == "max" ? bound : std::min(size.Least().value_or(0), bound)));
}

// `is_cut_from(a, b)`: whether `a` is `min(b, n)` for some `n` over 1.
Datum IsCutFrom(Machine& /*m*/, A a) {
  const std::string text = DimensionOf(a.At(0)).Text();
  const std::string start = "min(" + DimensionOf(a.At(1)).Text() + ", ";
  return Bool(text.starts_with(start) &&
              text.find_first_not_of("0123456789", start.size()) == text.size() - 1 &&
              !text.ends_with(" 1)") && !text.ends_with(" 0)"));
}

Datum DtypeObject(Machine& m, A a) {
  const char* package = m.shapes.sorts == sort::kArray
                            ? "numpy."
                            : (m.shapes.sorts == sort::kTensor ? "mindspore." : "torch.");
  return LibraryName(m, package + TextAt(m, a, 0));
}

constexpr Native kShapeNatives[] = {
    {"_irtool.form", NewForm},
    {"_irtool.tensor", TensorOfPackage},
    {"_irtool.parameter", [](Machine& m, A a) { return NewWeight(m, a, true); }},
    {"_irtool.buffer", [](Machine& m, A a) { return NewWeight(m, a, false); }},
    {"_irtool.equip", Equip},
    {"_irtool.named_parameters", NamedParameters},
    {"_irtool.refuse", Refuse},
    {"_irtool.surely", [](Machine&, A a) { return Bool(a.At(0) == Bool(true)); }},
    {"_irtool.is_size",
     [](Machine&, A a) {
       return Bool(a.At(0).Is(Type::kInt) ||
                   (a.At(0).Is(Type::kUnknown) && a.At(0)->sorts == sort::kInt));
     }},
    {"_irtool.is_device",
     [](Machine& m, A a) {
       const Sorts sorts = SortsOf(a.At(0));
       return Bool((sorts & ~(sort::kDevice | sort::kStr | sort::kNone | sort::kNumber)) == 0 &&
                   DtypeOf(m, a.At(0)) == nullptr);
     }},
    {"_irtool.fresh_size",
     [](Machine& m, A) {
       return DatumOf(m, Size("n" + std::to_string(++m.shapes.fresh_names), 0));
     }},
    {"_irtool.limited", Limited},
    {"_irtool.is_cut_from", IsCutFrom},
    {"_irtool.dtype_name",
     [](Machine& m, A a) { return DtypeOf(m, a.At(0)) != nullptr ? DtypeOf(m, a.At(0)) : None(); }},
    {"_irtool.dtype_object", DtypeObject},
    {"_irtool.cost",
     [](Machine& m, A a) {
       AddCost(m, Required(m, a, 0));
       return None();
     }},
    {"_irtool.rule",
     [](Machine& m, A a) {
       const Datum result = InferByName(m, TextAt(m, a, 0), a.After(1));
       return result ? result : m.Unknown(sort::kGuessed);
     }},
    {"_irtool.call_method",
     [](Machine& m, A a) {
       return CallMethod(m, Required(m, a, 0), m.Intern(TextAt(m, a, 1)), a.After(2));
     }},
    {"_irtool.has_input", [](Machine& m, A) { return Bool(m.shapes.has_input); }},
    {"_irtool.doubt_dtypes",
     [](Machine& m, A) {
       m.shapes.doubts_dtypes = true;
       return None();
     }},
};

}  // namespace

std::span<const Native> ShapeNatives() { return kShapeNatives; }

}  // namespace irtool::interpreter
