// Calls of layers, and of the functions that may run some.
#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/network/graph/listing.h"
#include "ir/network/trace/tracer.h"
#include "ir/operators/library.h"
#include "ir/tree/printer.h"

namespace irtool::network {

ObjectId Tracer::Call(ObjectId callee, const Passed& arguments, Ref site) {
  const SourceObject& thing = (*this)[callee];
  switch (thing.sort) {
    case Sort::kForeign:
      return CallForeign(callee, arguments, site);
    case Sort::kChoice:
      return CallAny(thing.items, arguments, site);
    case Sort::kLibrary:
      return CallPython(callee, arguments, site);
    case Sort::kList:  // A slice of a sequence of layers.
      return CallChain(thing.items, arguments);
    case Sort::kOpaque:  // A layer or operator that was built on the spot.
      return CallOperation({.kind = thing.text.starts_with("mindspore.ops.") ? VertexKind::kOperator
                                                                             : VertexKind::kCall,
                            .op = thing.text,
                            .arguments = thing.keys.empty() ? std::vector<std::string>()
                                                            : std::vector{Literal(thing.keys[0])}},
                           kNoObject, arguments, site);
    case Sort::kMethod:
      if (thing.text == "__getattr__")
        return Attribute(thing.self, TextOf(arguments.At(0)).value_or("*"));
      [[fallthrough]];
    case Sort::kFunction:
    case Sort::kPartial:
      return Interpreter::Call(callee, arguments, site);
    default:
      return Unresolved(arguments, site);
  }
}

ObjectId Tracer::Unresolved(const Passed& arguments, Ref site) {
  const bool has_text = site.module != nullptr && site.tree().Is(site.node, Kind::kCall);
  return Operate({.kind = VertexKind::kCall,
                  .op = has_text ? OneLine(site.tree(), Callee(site.tree(), site.node)) : "?",
                  .unresolved = true},
                 ValuesOf(arguments), site);
}

ObjectId Tracer::CallForeign(ObjectId callee, const Passed& arguments, Ref site) {
  const ObjectId object = (*this)[callee].self;
  const Description& description = layers_.Describe(object);
  const ObjectIds values = ValuesOf(arguments);
  Vertex vertex{.kind = VertexKind::kCall, .op = library::Canonical(description.name)};
  if (IsCallableLayer(description.role)) {
    Slot* slot = slots_[callee];
    if (slot == nullptr || slot->wrapper == nullptr) return CallLayer(callee, arguments, site);
    wrapped_[slot->wrapper] = slot;
    return CallBody(*slot->wrapper, Import(slot->wrapper->context.self), arguments, site);
  }
  if (description.role == Role::kOperator) {
    vertex.kind = VertexKind::kOperator;
    vertex.arguments = layers_.objects().ConstructionOf(object).arguments;
    vertex.attribute = paths_[object];
  } else if (description.role == Role::kClass) {
    if (TensorsIn(values).empty()) {
      const bool has_literal = values.size() == 1 && !Literal(values[0]).empty();
      const bool is_layer = library::MakesOperators(vertex.op) ||
                            vertex.op.starts_with("torch.nn.") || !description.path.empty();
      return is_layer ? New({.sort = Sort::kOpaque,
                             .text = vertex.op,
                             .keys = has_literal ? values : ObjectIds()})
                      : kUnknown;
    }
    if (!vertex.op.starts_with(network_.package() + ".")) {  // Such as a named tuple of results.
      SourceObject record{.sort = Sort::kDict, .text = vertex.op, .items = values};
      record.keys.assign(arguments.positional.size(), kUnknown);
      for (const auto& [keyword, value] : arguments.keywords)
        record.keys.push_back(String(keyword));
      return arguments.keywords.empty() ? List(values, arguments.open, Sort::kTuple)
                                        : New(std::move(record));
    }
  } else if (description.role == Role::kMethod && HasChildren(layers_.RoleOf(description.self))) {
    Instance& instance = layers_.InstanceOf(description.self);
    Body* body = network_.BodyOf(instance, description.function, true, true);
    if (body != nullptr && !network_.IsFrameworkCode(*body))
      return CallBody(*body, Import(description.self), arguments, site);
    if (library::LastPart(description.name) == network_.entry_name()) {
      const bool is_own = layers_.RoleOf(description.self) != Role::kNetwork;
      if (is_own) return CallLayer(Import(description.self), arguments, site);
      if (layers_.Describe(description.self).container)
        return CallChain(ItemsOf(Import(description.self)).items, arguments);
    }
  } else if (description.role == Role::kFunction) {
    // A function of tensors alone is one operation. One that gets a list may add to it.
    const auto may_run = [&](ObjectId value) {
      const SourceObject& thing = (*this)[value];
      return Describe(thing.items.empty() ? value : thing.items[0]).role >= Role::kMethod ||
             thing.sort == Sort::kFunction || thing.sort == Sort::kDict ||
             (thing.sort == Sort::kList && (thing.items.empty() || !TensorsIn({value}).empty()));
    };
    const bool takes_self = (*this)[arguments.At(0)].self == scope_->object;
    Body* body = options_.follows_helpers || std::ranges::any_of(values, may_run)
                     ? network_.BodyOf(*scope_, object, takes_self, false)
                     : nullptr;
    if (body != nullptr && !network_.IsFrameworkCode(*body))
      return CallBody(*body, kNoObject, arguments, site);
  } else if (description.role != Role::kMethod) {
    return Unresolved(arguments, site);
  }
  return CallOperation(std::move(vertex), kNoObject, arguments, site);
}

ObjectId Tracer::CallAny(const ObjectIds& callees, const Passed& arguments, Ref site) {
  ObjectIds possible = callees;
  std::erase_if(possible, [&](ObjectId each) { return (*this)[each].sort == Sort::kNone; });
  if (possible.size() == 1) return Call(possible[0], arguments, site);
  constexpr size_t kMaxCallees = 8;
  if (possible.empty() || possible.size() > kMaxCallees) return Unresolved(arguments, site);
  const size_t branch =
      Add({.kind = VertexKind::kBranch, .op = "one of", .unresolved = true}, site);
  ObjectId result = kNoObject;
  ++doubt_;
  for (size_t arm = 0; arm < possible.size(); ++arm) {
    builder_[branch].arms.emplace_back(arm == 0 ? "either" : "or");
    const GraphBuilder::Inside inside(builder_, branch, arm);
    result = Join(result, Call(possible[arm], arguments, site));
  }
  --doubt_;
  builder_.DropIfEmpty(branch);
  return result;
}

ObjectId Tracer::CallLayer(ObjectId layer, const Passed& arguments, Ref site) {
  const ObjectId object = (*this)[layer].self;
  const Description& description = layers_.Describe(object);
  if (description.name.empty() && TensorsIn(ValuesOf(arguments)).empty()) return kUnknown;
  NoteCodeAround(object);
  Slot* slot = slots_[layer];
  Construction made = layers_.objects().ConstructionOf(object);
  const size_t module = Add({.kind = VertexKind::kModule,
                             .op = library::Canonical(description.name),
                             .arguments = std::move(made.arguments),
                             .attribute = paths_[object],
                             .object = object,
                             .unresolved = description.name.empty(),
                             .optional = slot != nullptr && slot->key == "*"},
                            site);
  Vertex& vertex = builder_[module];
  const auto body = bodies_.find(site.module);
  const auto call = body == bodies_.end() ? nullptr : &body->second->code->items;
  const bool is_named =
      call != nullptr && call->contains(site.node) && ObjectOf(*call->at(site.node)) == object;
  if (const auto item = scope_->slot_items.find(slot);
      !is_named && item != scope_->slot_items.end())
    vertex.name = item->second->name;
  if (vertex.file == kNowhere) {
    const bool has_place = made.path.empty() && vertex.parent != kNowhere;
    vertex.file = has_place ? builder_[vertex.parent].file : FileOf(made.path);
    vertex.line = has_place ? builder_[vertex.parent].line : made.line;
    vertex.end_line = made.line;
  }

  const GraphBuilder::Inside inside(builder_, module);
  const ObjectId result = RunLayer(object, arguments, site);
  if (builder_.size() > module + 1) return ThroughModule(result, module, 0);
  Connect(ValuesOf(arguments), module);
  const bool is_structure =
      (*this)[result].sort >= Sort::kTuple && (*this)[result].sort <= Sort::kDict;
  return is_structure ? ThroughModule(result, module, 0) : ResultOf(module, site);
}

// Unknown, with no vertex, for a layer that is not looked into.
// The user's own code around a layer's function is not drawn, so the reader is told.
void Tracer::NoteCodeAround(ObjectId layer) {
  ObjectIds around = layers_.objects().Hooks(layer);
  if (layers_.RoleOf(layer) == Role::kNetwork) {
    for (const ObjectId call : layers_.objects().Attribute(layer, "__call__"))
      around.push_back(layers_.Describe(call).function);
  }
  std::vector<std::string>& notes = builder_.graph().notes;
  for (const ObjectId function : around) {
    const Description& code = layers_.Describe(function);
    const std::string note =
        "the graph leaves out the hook or `__call__` at " + Where(code.path, code.line);
    if (code.line > 0 && !IsInstalled(code.path) && std::ranges::count(notes, note) == 0)
      notes.push_back(note);
  }
}

ObjectId Tracer::RunLayer(ObjectId object, const Passed& arguments, Ref site) {
  const Role role = layers_.RoleOf(object);
  if (role == Role::kSequential)
    return CallChain((*this)[Contents(object, false)].items, arguments);
  Instance& instance = layers_.InstanceOf(object);
  Body* entry = role == Role::kNetwork ? network_.EntryOf(instance) : nullptr;
  if (entry == nullptr) return kUnknown;
  if (instance.items.empty()) TopLevel(network_, instance);
  return CallBody(*entry, Import(object), arguments, site);
}

ObjectId Tracer::CallChain(const ObjectIds& layers, Passed arguments) {
  for (const ObjectId layer : layers) arguments = {{Call(layer, arguments, {})}};
  return arguments.positional.empty() ? kUnknown : arguments.positional[0];
}

ObjectId Tracer::CallBody(Body& body, ObjectId self, Passed arguments, Ref site) {
  if (!running_.insert(&body).second) return Unresolved(arguments, site);
  if (self != kNoObject) arguments.positional.insert(arguments.positional.begin(), self);
  if ((*this)[self].sort == Sort::kForeign) ForgetState(body, self);
  Instance* outer = std::exchange(scope_, body.scope);
  ++depth_;
  const ObjectId result =
      CallFunction(Define({&ModuleOf(body), body.code->function}, nullptr), arguments);
  --depth_;
  scope_ = outer;
  running_.erase(&body);
  return result;
}

// What a module gives back untouched still passes through it, or its folded box would be skipped.
ObjectId Tracer::ThroughModule(ObjectId value, size_t module, int depth) {
  const auto is_outside = [&](ObjectId tensor) {
    return (*this)[tensor].outlets[0].vertex < module;
  };
  constexpr int kMaxNesting = 4;
  if (depth > kMaxNesting || std::ranges::none_of(TensorsIn({value}), is_outside)) return value;
  SourceObject copy = (*this)[value];
  for (ObjectId& item : copy.items) item = ThroughModule(item, module, depth + 1);
  if (copy.sort != Sort::kTensor) return New(std::move(copy));
  const bool is_leaf = builder_.size() == module + 1;
  const ObjectId passed =
      is_leaf ? Tensor({{module, Outlet::kDerived}}, "") : Operate({.op = "return"}, {value}, {});
  return Tensor((*this)[passed].outlets, copy.text, copy.open);
}

}  // namespace irtool::network
