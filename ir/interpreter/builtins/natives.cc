#include "ir/interpreter/builtins/natives.h"

#include <algorithm>

namespace irtool::interpreter {
namespace {

struct Core {
  std::string_view name;
  Type type;  // kAbsent if another class has that.
};

constexpr Core kCore[] = {{"object", Type::kInstance},   {"type", Type::kClass},
                          {"NoneType", Type::kNone},     {"int", Type::kInt},
                          {"bool", Type::kBool},         {"float", Type::kFloat},
                          {"str", Type::kStr},           {"tuple", Type::kTuple},
                          {"list", Type::kList},         {"dict", Type::kDict},
                          {"set", Type::kSet},           {"dict_view", Type::kView},
                          {"iterator", Type::kIterator}, {"generator", Type::kGenerator},
                          {"function", Type::kFunction}, {"builtin_function", Type::kNative},
                          {"method", Type::kMethod},     {"super", Type::kSuper},
                          {"module", Type::kModule},     {"range", Type::kAbsent},
                          {"slice", Type::kAbsent}};

// Those whose name is `owner.name`, or that have no dot if `owner` is empty.
void AddTo(Machine& m, Object* holder, std::string_view owner) {
  for (const auto natives : {ObjectNatives(), ContainerNatives(), TextNatives(), NumberNatives(),
                             LayerNatives(), SystemNatives(), ShapeNatives()}) {
    for (const Native& native : natives) {
      const size_t start = native.name.rfind('.') + 1;
      if (native.name.substr(0, std::max<size_t>(start, 1) - 1) != owner) continue;
      Object* function = m.New(Type::kNative);
      function->name = m.Intern(native.name.substr(start));
      function->native = &native;
      if (holder->type == Type::kClass && function->name != m.special.make) function->base = holder;
      holder->attributes->contents.table.Set(function->name, function);
    }
  }
}

}  // namespace

void DefineNatives(Machine& m) {
  for (const auto& [name, type] : kCore) {
    Object* cls = m.named["class builtins." + std::string(name)] =
        m.heap.New(Type::kClass, nullptr);
    if (type != Type::kAbsent) m.classes[static_cast<size_t>(type)] = cls;
  }
  for (const auto& [name, type] : kCore) {
    Object* cls = m.named["class builtins." + std::string(name)];
    cls->cls = m.ClassOf(Type::kClass);
    cls->name = m.Intern(name);
    cls->is_stand_in = true;
    Data& lineage = cls->contents.items.values = {cls};
    if (type == Type::kBool) lineage.emplace_back(m.ClassOf(Type::kInt));
    if (type != Type::kInstance) lineage.emplace_back(m.ClassOf(Type::kInstance));
    Table& members = m.AttributesOf(cls)->contents.table;
    members.Set(m.Intern("__module__"), m.Intern("builtins"));
    members.Set(m.Intern("__bases__"), m.Tuple(lineage.size() > 1 ? Data{lineage[1]} : Data()));
    AddTo(m, cls, name);
  }
}

void AddNatives(Machine& m, Object* module) {
  if (*module->name != "builtins") return AddTo(m, module, *module->name);
  m.builtins = module;
  AddTo(m, module, "");
  for (const auto& [name, type] : kCore) {
    const bool is_public = (type <= Type::kSet && type != Type::kNone) || type == Type::kInstance ||
                           type == Type::kClass || type == Type::kSuper;
    module->attributes->contents.table.Set(m.Intern((is_public ? "" : "_") + std::string(name)),
                                           m.named["class builtins." + std::string(name)]);
  }
}

Datum Required(Machine& m, const Arguments& arguments, size_t position) {
  if (position < arguments.positional.SureCount()) return arguments.At(position);
  if (arguments.is_exact()) Raise(m, "TypeError", "an argument is missing");
  return m.Unknown(sort::kLost);
}

const std::string& TextAt(Machine& m, const Arguments& arguments, size_t position) {
  const Datum text = Plain(arguments.At(position));
  if (!text.Is(Type::kStr)) Raise(m, "TypeError", "an argument must be a string");
  return text.text();
}

int64_t IntegerAt(Machine& m, const Arguments& arguments, size_t position) {
  const Datum number = Plain(arguments.At(position));
  if (!number.is_whole()) Raise(m, "TypeError", "an argument must be an integer");
  return number.integer();
}

double RealAt(Machine& m, const Arguments& arguments, size_t position) {
  Datum number = Plain(arguments.At(position));
  if (const Datum method = Override(m, number, "__float__")) number = Call(m, method, {});
  if (!number.is_number()) Raise(m, "TypeError", "an argument must be a number");
  return number.real();
}

Datum AsInstanceOf(Machine& m, const Arguments& arguments, Datum plain) {
  const Datum cls = arguments.At(0);
  if (!cls.Is(Type::kClass) || cls->site.module == nullptr || plain.is_vague()) return plain;
  if (!plain.is_object()) plain = m.Sequence(Type::kInstance, {{plain}});
  plain->cls = cls.object();
  return plain;
}

}  // namespace irtool::interpreter
