// Functions: making them, decorating them, and calling whatever can be called.
#include <algorithm>
#include <ranges>

#include "ir/interpreter/language.h"
#include "ir/operators/library.h"
#include "ir/support/words.h"

namespace irtool::interpreter {
namespace {

constexpr int kDeepestCall = 850;

Datum Remaining(Machine& m, const Arguments& arguments, size_t taken) {
  return m.Sequence(Type::kTuple, arguments.After(taken).positional);
}

Datum OtherKeywords(Machine& m, const Arguments& arguments) {
  Object* dict = m.New(Type::kDict);
  if (arguments.has_other_keywords) {
    dict->contents.table.Add({m.Unknown(sort::kStr), Join(m.heap, m.Unknown(sort::kLost), {})});
  }
  for (const auto& [name, value] : arguments.keywords) dict->contents.table.Set(name, value);
  return dict;
}

void Bind(Machine& m, Frame& frame, Arguments& arguments) {
  const Code& code = *frame.function->code;
  const auto fail = [&](const std::string& message) {
    Raise(m, "TypeError", *frame.function->name + "() " + message);
  };
  const Items& positional = arguments.positional;
  std::vector<std::pair<Name, Datum>>& keywords = arguments.keywords;
  size_t next = 0;
  for (size_t i = 0; i < code.names.size(); ++i) {
    const Variant kind = code.signature.parameters[i].kind;
    const bool by_position = kind < Variant::kKeywordOnly;
    const auto keyword =
        kind == Variant::kPlain || kind == Variant::kKeywordOnly
            ? std::ranges::find(keywords, code.names[i], &std::pair<Name, Datum>::first)
            : keywords.end();
    Datum value;
    if (kind == Variant::kStar) {
      value = Remaining(m, arguments, std::exchange(next, positional.SureCount()));
    } else if (kind == Variant::kDoubleStar) {
      value = OtherKeywords(m, arguments);
      keywords.clear();
    } else if (by_position && next < positional.SureCount()) {
      value = positional.values[next++];
    } else if (keyword != keywords.end()) {
      value = keyword->second;
      keywords.erase(keyword);
    }
    if (MayBeAbsent(value)) {
      Data may_be = value ? Data{WithoutAbsent(m.heap, value)} : Data();
      if (by_position && !value)
        may_be.insert(may_be.end(), positional.values.begin() + static_cast<ptrdiff_t>(next),
                      positional.values.end());
      if (const Datum otherwise = frame.function->items()[i]) may_be.push_back(Force(m, otherwise));
      if (may_be.empty() && arguments.is_exact() && !m.paths.catchers.empty())
        fail("lacks the argument `" + *code.names[i] + "`");
      // A model may be named without the arguments that it needs.
      if (may_be.empty() || (!value && arguments.has_other_keywords))
        may_be = {m.heap.Unknown(sort::kLost, code.unit->is_stand_in
                                                  ? m.site
                                                  : frame.At(code.signature.parameters[i].node))};
      value = AnyOf(m.heap, may_be);
    }
    frame.variables->contents.table.Add({code.names[i], value});
  }
  if (next < positional.SureCount()) fail("gets too many arguments");
  for (const auto& [name, value] : keywords) {
    if (!MayBeAbsent(value)) fail("cannot take the argument `" + *name + "`");
  }
}

// Whether it calls itself on unknown data, in arms that each lie within the one before.
bool RecursesBlindly(const Machine& m, const Object* function, const Arguments& arguments) {
  constexpr int kMostLevels = 2;
  if (m.doubt() == 0 || (IsLayer(arguments.At(0)) && *function->name != "__init__")) return false;
  int levels = 0;
  size_t doubt = m.doubt();
  for (const Frame* frame : std::views::reverse(m.calls)) {
    if (frame->function == function && std::exchange(doubt, frame->doubt) > frame->doubt) ++levels;
  }
  const auto is_unknown = [](Datum each) { return each.is_vague() && !Flows(each); };
  return levels >= kMostLevels &&
         (std::ranges::any_of(arguments.All(), is_unknown) || levels >= 4 * kMostLevels);
}

Outcome RunBody(Machine& m, Frame& frame) {
  const Tree& tree = frame.tree();
  const NodeId body = tree.Last(frame.function->code->node);
  const size_t first = m.paths.waiting.size();
  Outcome outcome = Guarded([&] {
    return tree.Is(body, Kind::kBlock) ? RunBlock(m, frame, body)
                                       : Outcome{Exit::kReturn, Evaluate(m, frame, body)};
  });
  if (outcome.exit == Exit::kNone) outcome.value = None();
  return Rejoin(m, first, Exit::kReturn, outcome);
}

Datum CallFunction(Machine& m, Object* function, Arguments arguments) {
  const Code& code = *function->code;
  const Tree& tree = function->site.tree();
  if (m.depth > kDeepestCall || (m.is_exhausted() && !code.unit->is_stand_in)) {
    NoteProblem(
        m, m.site,
        m.depth > kDeepestCall ? "the calls are too deeply nested" : "there is too much to follow");
    return Lose(m, arguments.All());
  }
  if (tree[code.node].variant == Variant::kAsync || RecursesBlindly(m, function, arguments))
    return Lose(m, arguments.All());
  Frame& frame =
      m.NewFrame(Frame::Kind::kFunction, *code.unit, function->frame->module, function->frame);
  frame.function = function;
  frame.first = arguments.At(0);
  Bind(m, frame, arguments);
  if (code.is_generator) return NewGenerator(m, frame);
  const Scoped site(m.site, m.site);
  const Ref call = m.site;
  const size_t oldest = m.layers_built;
  m.calls.push_back(&frame);
  const Outcome outcome = RunBody(m, frame);
  m.calls.pop_back();
  m.Release(frame);
  const Datum result = ValueOf(outcome);
  if (m.layers_built == oldest || code.unit->is_stand_in) return result;
  for (const Datum each : Alternatives(result)) {
    if (!each.Is(Type::kInstance) || !each->origin || each->origin->number < oldest) continue;
    each->origin->sites.push_back(call);
    if (function->contents.lost.module != nullptr)
      m.heap.Write(each.object()).lost = function->contents.lost;
  }
  return result;
}

Datum CallNative(Machine& m, Object* callee, Arguments arguments) {
  const Native& native = *callee->native;
  ++m.steps;
  // A method of a built-in class may be handed anything.
  const Object* owner = callee->base;
  if (owner != nullptr &&
      (m.ClassOf(arguments.At(0)) == nullptr || !Derives(m.ClassOf(arguments.At(0)), callee->base)))
    return Lose(m, arguments.All());
  if (native.otherwise == 0) return native.run(m, arguments);
  for (size_t i = 0; i < arguments.size(); ++i) {
    Datum& argument = arguments.positional.values[i];
    argument = Plain(argument);
    if (!argument.Is(Type::kChoice)) continue;
    return ForEachAlternative(m, argument, [&](Datum each) {
      Arguments one = arguments;
      one.positional.values[i] = each;
      return CallNative(m, callee, std::move(one));
    });
  }
  const auto is_unknown = [](Datum each) { return each.type >= Type::kLibrary; };
  if (arguments.is_exact() && std::ranges::none_of(arguments.All(), is_unknown))
    return native.run(m, arguments);
  MayRaise(m, {}, false);
  return m.Unknown(native.otherwise);
}

// What a library's decorator makes mostly runs the function as it is.
bool KeepsDefinition(Datum decorator) {
  return (decorator.Is(Type::kUnknown) || decorator.Is(Type::kLibrary)) &&
         !(decorator.Is(Type::kLibrary) && operators::Named(*decorator->name).Has(Trait::kDerives));
}

}  // namespace

Datum NewMethod(Machine& m, Datum function, Datum self) {
  return m.Pair(Type::kMethod, function, self);
}

Datum NewFunction(Machine& m, Frame& frame, NodeId definition) {
  const Code& code = m.CodeOf(*frame.unit, definition);
  Data defaults;
  for (const Signature::Parameter& parameter : code.signature.parameters) {
    const NodeId value = frame.tree().Child(parameter.node, Field::kDefault);
    const bool may_wait = frame.unit->is_lazy && frame.kind <= Frame::Kind::kClass &&
                          !frame.tree().Is(value, Kind::kConstant);
    defaults.push_back(value == kNoNode
                           ? Datum()
                           : (may_wait ? Defer(m, frame, value) : Evaluate(m, frame, value)));
  }
  const Datum function = m.Sequence(Type::kFunction, {std::move(defaults)});
  const bool is_lambda = frame.tree().Is(definition, Kind::kLambda);
  function->name = m.Intern(is_lambda ? "<lambda>" : frame.tree().Name(definition));
  function->site = frame.At(definition);
  function->code = &code;
  function->frame = &frame;
  for (Frame* each = &frame; each != nullptr; each = each->outer) each->is_kept = true;
  return function;
}

Datum Twin(Machine& m, Datum function) {
  const Datum twin = m.Sequence(Type::kFunction, function->contents.items);
  std::tie(twin->name, twin->site, twin->frame, twin->code) =
      std::tie(function->name, function->site, function->frame, function->code);
  return twin;
}

Datum Decorate(Machine& m, Frame& frame, NodeId definition, const std::function<Datum()>& define) {
  std::vector<std::pair<NodeId, Datum>> decorators;
  for (const NodeId child : frame.tree().Children(definition)) {
    if (frame.tree()[child].field != Field::kDecorator) break;
    decorators.emplace_back(child, Evaluate(m, frame, child));
  }
  const Datum bare = define();
  if (bare.is_object()) m.definitions[frame.At(definition)] = bare.object();
  Datum made = bare;
  for (const auto& [written, decorator] : std::views::reverse(decorators)) {
    SetSite(m, frame, written);
    const Datum result = ForEachAlternative(m, decorator, [&](Datum each) {
      if (!KeepsDefinition(each)) return Call(m, each, Passing({made}));
      return IsFromKnownLibrary(m, each) ? made : Lose(m, {});
    });
    // The definition still tells most of what it does, and is marked.
    const auto is_lost = [](Datum each) {
      return (SortsOf(each) & sort::kLost) != 0 && each.is_vague();
    };
    if (!std::ranges::any_of(Alternatives(result), is_lost)) {
      made = result;
    } else if (bare.is_object()) {
      m.heap.Write(bare.object()).lost = m.site;
    }
  }
  return made;
}

Datum Call(Machine& m, Datum callee, Arguments arguments) {
  if (m.observer != nullptr) {
    if (const std::optional<Datum> result = m.observer->Call(callee, arguments)) return *result;
  }
  return Invoke(m, callee, std::move(arguments));
}

Datum Invoke(Machine& m, Datum callee, Arguments arguments) {
  const Scoped deeper(m.depth, m.depth + 1);
  if (m.depth > kDeepestCall + 100) return Lose(m, arguments.All());
  switch (callee.type) {
    case Type::kFunction:
      return CallFunction(m, callee.object(), std::move(arguments));
    case Type::kNative:
      return CallNative(m, callee.object(), std::move(arguments));
    case Type::kMethod:
      arguments.Prepend(callee->items()[1]);
      return Call(m, callee->items()[0], std::move(arguments));
    case Type::kChoice:
      return ForEachAlternative(
          m, callee, [&](Datum each) { return Call(m, each, arguments); }, m.site);
    case Type::kAbsent:  // A method that its class may not have.
      return Lose(m, arguments.All());
    case Type::kUnknown:
    case Type::kLibrary:
      return Operate(m, {Operation::Form::kCall, callee, {}, std::move(arguments)});
    default:
      if (const Datum method = Override(m, callee, "__call__"))
        return Call(m, method, std::move(arguments));
      if (callee.Is(Type::kClass)) return Instantiate(m, callee.object(), arguments);
      if (callee.Is(Type::kInstance) && FindPlainly(m, callee, m.special.call))
        return Operate(m, {Operation::Form::kCall, callee, {}, std::move(arguments)});
      Raise(m, "TypeError", "a '" + m.ClassName(callee) + "' cannot be called");
  }
}

Datum CallMethod(Machine& m, Datum receiver, Name name, Arguments arguments) {
  if (receiver.Is(Type::kChoice)) {
    return ForEachAlternative(
        m, receiver, [&](Datum each) { return CallMethod(m, each, name, arguments); }, m.site);
  }
  if (receiver.Is(Type::kUnknown)) {
    const Datum method = receiver->outside != 0 && m.observer != nullptr
                             ? m.observer->Attribute(receiver.object(), name)
                             : Datum();
    if (method.Is(Type::kMethod) || method.Is(Type::kFunction) || IsLayer(method))
      return Call(m, method, std::move(arguments));
    return Operate(m, {Operation::Form::kMethod, receiver, *name, std::move(arguments)});
  }
  return Call(m, GetAttribute(m, receiver, name), std::move(arguments));
}

}  // namespace irtool::interpreter
