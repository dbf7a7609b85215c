#include "ir/network/reach.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/network/detours.h"
#include "ir/network/graph/listing.h"
#include "ir/network/passing.h"
#include "ir/operators/library.h"
#include "ir/support/words.h"

namespace irtool::network {
namespace {

// They call nothing that they are given, and a lookup knows what they give back.
constexpr Words kLookingBuiltins{
    "isinstance issubclass len hasattr getattr type id print repr str bool callable super list "
    "tuple reversed sorted iter next enumerate zip"};

constexpr Words kCallMethods{"__call__ _wrapped_call_impl _call_impl"};

// One function, as one object runs it.
struct Visit {
  Body* body = nullptr;
  Instance* scope = nullptr;
  Context context;
  Assumptions assumed;
  ObjectId wrapped = kNoObject;  // For a decorator's wrapper, the function under it.
  int widenings = 0;
  bool is_pending = false;
};

class Explorer {
 public:
  explicit Explorer(Network& network)
      : network_(network), layers_(network.layers()), objects_(layers_.objects()) {}

  Reach Run(Instance& from) {
    Enter(from);
    // Code that was read may turn out to get a layer that escaped later.
    for (size_t known = 0;; known = escaped_.referents.size()) {
      for (; !pending_.empty(); pending_.pop_front()) Read(*pending_.front());
      if (known == escaped_.referents.size()) return std::move(reach_);
      for (Visit& visit : visits_) Queue(visit);
    }
  }

 private:
  void Queue(Visit& visit) {
    if (!std::exchange(visit.is_pending, true)) pending_.push_back(&visit);
  }

  bool IsLayer(ObjectId object) {
    const Role role = layers_.RoleOf(object);
    return HasChildren(role) && role != Role::kList;
  }

  bool HasLayer(const std::vector<Referent>& values) {
    const auto is_layer = [&](ObjectId object) {
      return HasChildren(layers_.RoleOf(object)) || IsLayer(layers_.Describe(object).self);
    };
    return std::ranges::any_of(values, [&](const Referent& value) {
      return is_layer(value.object()) ||
             std::ranges::any_of(layers_.HeldBy(value.object()), is_layer);
    });
  }

  // What runs when a layer is called, and its other methods that call a layer.
  void Enter(Instance& instance) {
    if (!entered_.insert(&instance).second) return;
    Visit outside{.scope = &instance};
    const Passing itself{{{{{instance.object}}}}};
    const Description& description = layers_.Describe(instance.object);
    for (const ObjectId hook : objects_.Hooks(instance.object)) Call(outside, {hook}, itself);
    if (description.is_holder) {
      holders_.push_back(instance.object);
      for (const ObjectId held : layers_.HeldBy(instance.object)) HandOver(outside, {{held}});
    }
    if (description.role == Role::kSequential) {
      for (Slot* slot : instance.Slots()) CallLayer(outside, {slot->object, slot});
    }
    if (description.role != Role::kNetwork && instance.slots.empty()) return;
    for (const std::string& name : {network_.entry_name(), std::string("__call__")}) {
      for (const ObjectId method : objects_.Attribute(instance.object, name)) {
        if (layers_.RoleOf(method) == Role::kMethod) Call(outside, {method}, {});
      }
    }
    for (const ObjectId method : objects_.Methods(instance.object)) {
      if (CallsLayer(instance, layers_.Describe(method).function)) Call(outside, {method}, {});
    }
  }

  bool CallsLayer(Instance& instance, ObjectId function) {
    return std::ranges::any_of(network_.FixedBodiesOf(instance, function), [&](Body* body) {
      const Context context = body->ContextFor(instance.object);
      const Assumptions nothing;
      const Tree& tree = body->tree();
      ObjectLookup lookup = body->lookup().With(context, &nothing);
      return std::ranges::any_of(OwnNodes(tree, body->code->function), [&](NodeId id) {
        return tree.Is(id, Kind::kCall) &&
               std::ranges::any_of(lookup.Of(Callee(tree, id)).referents, [&](const auto& each) {
                 return each.slot != nullptr && IsCallableLayer(layers_.RoleOf(each.object()));
               });
      });
    });
  }

  void Read(Visit& visit) {
    visit.is_pending = false;
    visit.assumed.escaped = escaped_;
    const Tree& tree = visit.body->tree();
    ObjectLookup lookup = visit.body->lookup().With(visit.context, &visit.assumed);
    for (const NodeId id : tree.Subtree(visit.body->block())) {
      if (tree.Is(id, Kind::kCall)) ReadCall(visit, lookup, id);
      if (tree.Is(id, Kind::kAttribute)) {
        const Referents owner = lookup.OwnerOf(tree.First(id));
        const std::string name(tree.Name(id));
        if (tree[id].variant == Variant::kPlain) RunGetters(visit, owner, name);
        NoteRead(visit, owner, name + LookAt(lookup, id));
      }
      if (tree.Is(id, Kind::kSubscript))
        RunSpecial(visit, lookup.Of(tree.First(id)), "__getitem__");
      if (tree[id].field == Field::kIter) RunSpecial(visit, lookup.Of(id), "__iter__");
      if (LosesTrack(tree, id)) HandOver(visit, lookup.Of(id).All());
    }
  }

  // ".dtype" or the like, if that is all that the code takes from the value.
  static std::string LookAt(ObjectLookup& lookup, NodeId value) {
    const Tree& tree = lookup.tree();
    if (lookup.BuiltinCalled(CallTaking(tree, value)) == "isinstance") return ".__class__";
    const NodeId attribute = Postfix(tree, value, Kind::kAttribute);
    return attribute != kNoNode && library::IsMetadata(tree.Name(attribute))
               ? "." + std::string(tree.Name(attribute))
               : "";
  }

  void NoteRead(const Visit& visit, const Referents& owner, const std::string& what) {
    for (const Referent& each : owner.referents) {
      const bool is_own = each.object() == visit.context.self;
      if (IsLayer(each.object()) && (!is_own || layers_.Describe(each.object()).container))
        reach_.reads[each.object()].insert(what);
    }
  }

  // Only a class that the layer has, and that another layer in its place might lack, matters.
  void NoteClassTest(const Visit& visit, const Referents& tested,
                     const std::vector<Referent>& classes) {
    for (const Referent& layer : tested.referents) {
      for (const Referent& each : IsLayer(layer.object()) ? classes : std::vector<Referent>()) {
        const std::string& name = layers_.Describe(each.object()).name;
        if (!name.ends_with(".Module") && !name.ends_with(".Cell") &&
            std::ranges::count(objects_.Lineage(layer.object()), name) > 0)
          NoteRead(visit, {{layer}}, "isinstance " + std::string(library::LastPart(name)));
      }
    }
  }

  void RunGetters(Visit& visit, const Referents& owner, const std::string& name) {
    for (const Referent& each : owner.referents) {
      if (!IsLayer(each.object()) && !layers_.Describe(each.object()).is_holder) continue;
      for (const ObjectId getter : objects_.Getters(each.object(), name)) Call(visit, {getter}, {});
    }
  }

  void RunSpecial(Visit& visit, const Referents& owner, const std::string& name) {
    NoteRead(visit, owner, "[]");
    for (const Referent& each : owner.referents) {
      // Such as a set of layers, or a dict that has them as its keys.
      if (name == "__iter__" && layers_.RoleOf(each.object()) == Role::kOther)
        HandOver(visit, {each});
      if (!layers_.Describe(each.object()).is_holder &&
          layers_.RoleOf(each.object()) != Role::kNetwork)
        continue;
      for (const ObjectId method : objects_.Attribute(each.object(), name)) {
        if (layers_.RoleOf(method) == Role::kMethod) Call(visit, {method}, {});
      }
    }
  }

  void ReadCall(Visit& visit, ObjectLookup& lookup, NodeId call) {
    const Tree& tree = lookup.tree();
    const Passing arguments = PassedBy(lookup, call);
    if (const std::string_view builtin = lookup.BuiltinCalled(call);
        kLookingBuiltins.Contains(builtin)) {
      if (builtin == "isinstance" && arguments.positional.size() == 2)
        NoteClassTest(visit, arguments.positional[0], arguments.positional[1].All());
      if (builtin == "type" && tree.Is(tree.Parent(call), Kind::kCompare))
        NoteRead(visit, {arguments.All()}, "__class__");
      if (Words{"list tuple reversed sorted iter enumerate zip"}.Contains(builtin))
        NoteRead(visit, {arguments.All()}, "[]");
      if (builtin != "getattr" || arguments.positional.size() < 2) return;
      const auto name = StringLiteral(tree, tree.Next(tree.Next(tree.First(call))));
      NoteRead(visit, arguments.positional[0], name ? std::string(*name) : "*");
      if (name) RunGetters(visit, arguments.positional[0], std::string(*name));
      return HandOver(visit, arguments.After(2).All());
    }
    const auto listed = visit.body->code->items.find(call);
    const bool is_listed = !visit.body->is_fixed && listed != visit.body->code->items.end();
    const Item* item = is_listed ? listed->second : nullptr;
    const std::vector<Referent> callees = lookup.Of(Callee(tree, call)).All();
    if (callees.empty()) return CallUnread(visit, arguments);
    for (const Referent& callee : callees) Call(visit, callee, arguments, item);
  }

  // `item` is the node of the call, if it has one.
  void Call(Visit& visit, const Referent& callee, const Passing& arguments,
            const Item* item = nullptr) {
    const ObjectId object = callee.object();
    const Description& description = layers_.Describe(object);
    if (IsLayer(object)) {
      HandOver(visit, arguments.All());
      if (item != nullptr && item->outside) return;
      const bool has_node = item != nullptr && ObjectOf(*item) == object;
      return has_node ? Enter(layers_.InstanceOf(object)) : CallLayer(visit, callee);
    }
    if (description.role == Role::kMethod) return CallMethod(visit, description, arguments, item);
    if (description.role == Role::kFunction && Follow(visit, object, kNoObject, arguments, item))
      return;
    if (description.is_holder) {
      holders_.push_back(object);
      for (const ObjectId method : objects_.Attribute(object, "__call__")) {
        const Description& called = layers_.Describe(method);
        if (Follow(visit, called.function, object, arguments, nullptr)) return;
      }
    }
    Passing all = arguments;
    const ObjectIds& held = layers_.HeldBy(object);
    for (size_t i = held.size(); i-- > 0;) all.Prepend({{{held[i]}}});
    CallUnread(visit, all);
  }

  void CallMethod(Visit& visit, const Description& method, const Passing& arguments,
                  const Item* item) {
    const std::string_view name = library::LastPart(method.name);
    const bool runs_it = name == network_.entry_name() || kCallMethods.Contains(name);
    if (name == "forward" && item != nullptr && !item->containers.empty()) {
      Instance& container = layers_.InstanceOf(method.self);
      container.is_run_directly = true;
      Enter(container);
    } else if (runs_it && method.self != visit.scope->object) {
      CallLayer(visit, {method.self});
    }
    if (!IsLayer(method.self)) holders_.push_back(method.self);
    if (Follow(visit, method.function, method.self, arguments, item)) return;
    CallUnread(visit, arguments);
  }

  // False if the function has no source.
  bool Follow(Visit& caller, ObjectId function, ObjectId self, const Passing& arguments,
              const Item* item) {
    if (layers_.Describe(function).path.empty()) return false;
    if (layers_.AreOneFunction(function, caller.wrapped)) return true;
    for (const ObjectId value : layers_.HeldBy(function)) HandOver(caller, {{value}});
    Instance& scope = IsLayer(self) ? layers_.InstanceOf(self) : *caller.scope;
    Passing with_self = arguments;
    if (self != kNoObject) with_self.Prepend({{{self}}});
    const bool is_listed = item != nullptr && !item->bodies.empty();
    if (IsInstalled(layers_.Describe(function).path) && !is_listed && !HasLayer(with_self.All()))
      return true;
    for (const ObjectId wrapper : objects_.Wrappers(function)) {
      for (Body* body : network_.FixedBodiesOf(scope, wrapper)) {
        // Libraries decorate to log, record or check, and hand the whole network to their
        // debuggers.
        if (IsInstalled(body->path) && AlwaysRuns(layers_, *body, function)) continue;
        Visit& visit = VisitOf(*body, scope, kNoObject);
        visit.wrapped = function;
        Pass(visit, with_self);
      }
    }
    if (Body* editable = EditableBody(scope, function, self, item)) {
      Pass(VisitOf(*editable, scope, editable->context.self), with_self);
      return true;
    }
    const std::vector<Body*>& bodies = network_.FixedBodiesOf(scope, function);
    for (Body* body : bodies) Pass(VisitOf(*body, scope, self), with_self);
    return !bodies.empty();
  }

  // The copy that a new network would run here, if it would run one.
  Body* EditableBody(Instance& scope, ObjectId function, ObjectId self, const Item* item) {
    Body* found = nullptr;
    for (Body* body : item != nullptr ? item->bodies : std::vector<Body*>()) {
      if (body->context.function == function && body->instance == &scope) found = body;
    }
    if (found == nullptr && IsLayer(self) && network_.IsMethodOf(scope, function))
      found = network_.BodyOf(scope, function, true, true);
    return found != nullptr && DetourAround(network_, *found).empty() ? found : nullptr;
  }

  Visit& VisitOf(Body& body, Instance& scope, ObjectId self) {
    Visit*& visit = by_body_[{&body, &scope, self}];
    if (visit != nullptr) return *visit;
    visit = &visits_.emplace_back(
        Visit{&body, &scope, body.is_fixed ? body.ContextFor(self) : body.context});
    Queue(*visit);
    if (body.is_fixed) {
      scope.run_unedited.insert({body.path, body.line});
      if (std::ranges::count(reach_.fixed, &body) == 0) reach_.fixed.push_back(&body);
    } else {
      WithChildren(network_, TopLevel(network_, body));
      if (body.bound) reach_.methods.push_back(&body);
    }
    return *visit;
  }

  void Pass(Visit& visit, const Passing& arguments) {
    constexpr int kMostWidenings = 32;  // Source makes a new object of a method at each look.
    if (visit.widenings > kMostWidenings) return HandOver(visit, arguments.All());
    if (!Bind(visit.body->tree(), visit.body->code->function, arguments, visit.assumed)) return;
    visit.widenings += visit.is_pending ? 0 : 1;
    Queue(visit);
  }

  // Such code may run any function that it gets, with what follows that. If it gets none, and the
  // running layer, it may call anything in that.
  void CallUnread(Visit& visit, const Passing& arguments) {
    bool has_function = false;
    for (size_t i = 0; i < arguments.positional.size(); ++i) {
      for (const Referent& each : arguments.positional[i].All()) {
        const Description& description = layers_.Describe(each.object());
        const bool is_method = description.role == Role::kMethod;
        has_function |= Follow(visit, is_method ? description.function : FunctionOf(each),
                               description.self, arguments.After(i + 1), nullptr);
      }
    }
    const std::vector<Referent> all = arguments.All();
    HandOver(visit, all);
    for (const Referent& each : has_function ? std::vector<Referent>() : all) {
      if (each.slot == nullptr && IsLayer(each.object())) CallAllIn(visit, each.object());
    }
  }

  ObjectId FunctionOf(const Referent& referent) {
    return layers_.RoleOf(referent.object()) == Role::kFunction ? referent.object() : kNoObject;
  }

  void CallAllIn(Visit& visit, ObjectId layer) {
    if (!opened_.insert(layer).second) return;
    for (Slot* slot : layers_.InstanceOf(layer).Slots()) {
      if (!IsLayer(slot->object)) continue;
      CallLayer(visit, {slot->object, slot});
      CallAllIn(visit, slot->object);
    }
  }

  // The values go where a lookup cannot follow: any call may be theirs, and any unknown owner.
  void HandOver(Visit& visit, const std::vector<Referent>& values) {
    for (const Referent& value : values) {
      const ObjectId object = value.object();
      const Description& description = layers_.Describe(object);
      if (IsLayer(object) && object != visit.scope->object) CallLayer(visit, value);
      if (!handed_.insert({object, visit.wrapped}).second) continue;
      if (IsLayer(object) || description.is_holder) escaped_.Join({{{object}}});
      if (HasChildren(description.role) && description.container) {
        for (Slot* slot : layers_.InstanceOf(object).Slots())
          HandOver(visit, {{slot->object, slot}});
      }
      if (description.role == Role::kMethod) {
        CallMethod(visit, description, {}, nullptr);
      } else if (!Follow(visit, FunctionOf(value), kNoObject, {}, nullptr)) {
        holders_.push_back(object);
        for (const ObjectId held : layers_.HeldBy(object)) HandOver(visit, {{held}});
      }
    }
  }

  void CallLayer(Visit& visit, const Referent& layer) {
    const Description& description = layers_.Describe(layer.object());
    if (!IsCallableLayer(description.role) || description.is_stray ||
        layer.object() == network_.root().object)
      return;
    Slot* slot = layer.slot != nullptr ? layer.slot : HomeOf(layer.object());
    if (slot == nullptr) return;
    if (hidden_.insert(slot).second) reach_.hidden.emplace_back(slot, visit.scope);
    Enter(layers_.InstanceOf(slot->object));
  }

  // A layer that only a plain object holds gets a slot in that.
  Slot* HomeOf(ObjectId layer) {
    if (Slot* home = layers_.HomeOf(layer)) return home;
    const auto holder = std::ranges::find_if(holders_, [&](ObjectId each) {
      return std::ranges::count(layers_.HeldBy(each), layer) > 0;
    });
    return holder != holders_.end() ? &layers_.NewHome(*holder, layer) : nullptr;
  }

  Network& network_;
  Layers& layers_;
  Objects& objects_;
  Reach reach_;
  std::deque<Visit> visits_;
  std::map<std::tuple<Body*, Instance*, ObjectId>, Visit*> by_body_;
  std::deque<Visit*> pending_;
  std::set<Instance*> entered_;
  std::set<Slot*> hidden_;
  std::set<ObjectId> opened_;
  std::set<std::pair<ObjectId, ObjectId>> handed_;
  ObjectIds holders_;
  Referents escaped_;
};

}  // namespace

Reach Explore(Network& network, Instance& from) { return Explorer(network).Run(from); }

}  // namespace irtool::network
