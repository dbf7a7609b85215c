// Running a module. Importing a large package would run thousands of definitions that a model never
// uses, so in an installed package each runs when its name is first read.
#include <algorithm>

#include "ir/flow/names.h"
#include "ir/flow/syntax.h"
#include "ir/interpreter/language.h"
#include "ir/operators/library.h"

namespace irtool::interpreter {
namespace {

constexpr int64_t kStepsOfStatement = 2'000'000;
constexpr int64_t kStepsOfImports = 60'000'000;

// Code at the top of a file runs once, whichever path first needs it, and on a budget of its own.
class Importing {
 public:
  Importing(Machine& m, bool is_lazy)
      : m_(m),
        timeless_(m.heap),
        // An import in a `try` still fails if one of its own imports does.
        paths_(m.paths,
               {.catchers = std::vector<Catcher>(is_lazy || m.paths.catchers.empty() ? 0 : 1)}),
        observer_(m.observer, nullptr),
        site_(m.site, {}),
        calls_(m.calls, {}),
        problems_(m.problems, {}),
        is_lazy_(m.runs_deferred, is_lazy),
        first_step_(m.steps),
        steps_left_(m.last_step - m.steps),
        first_object_(m.heap.size()),
        most_objects_(m.most_objects) {
    Refuel(m);
  }
  Importing(const Importing&) = delete;
  Importing& operator=(const Importing&) = delete;
  ~Importing() {
    m_.import_steps += m_.steps - first_step_;
    m_.steps = first_step_;
    m_.last_step = m_.steps + steps_left_;
    m_.most_objects = most_objects_ + (m_.heap.size() - first_object_);
  }

  static void Refuel(Machine& m) {
    constexpr size_t kMostObjects = 8'000'000;
    const bool is_spent = m.import_steps > kStepsOfImports || m.heap.size() > kMostObjects;
    m.last_step = m.steps + (is_spent ? kStepsOfStatement / 1000 : kStepsOfStatement);
    m.most_objects = m.heap.size() + kStepsOfStatement / 4;
  }

 private:
  Machine& m_;
  Heap::Timeless timeless_;
  Scoped<Paths> paths_;
  Scoped<Observer*> observer_;
  Scoped<Ref> site_;
  Scoped<std::vector<Frame*>> calls_;
  Scoped<std::vector<Problem>> problems_;
  Scoped<bool> is_lazy_;
  int64_t first_step_;
  int64_t steps_left_;
  size_t first_object_;
  size_t most_objects_;
};

// The name that a definition or a plain assignment binds; else kNoNode.
NodeId SoleTarget(const Tree& tree, NodeId statement) {
  const Kind kind = tree[statement].kind;
  if (kind == Kind::kFunctionDef || kind == Kind::kClassDef) return statement;
  const NodeId value = tree.Child(statement, Field::kValue);
  const bool is_plain = (kind == Kind::kAnnAssign && value != kNoNode) ||
                        (kind == Kind::kAssign && tree.Next(tree.First(statement)) == value);
  return is_plain && tree.Is(tree.First(statement), Kind::kName) && !tree.Is(value, Kind::kConstant)
             ? tree.First(statement)
             : kNoNode;
}

// What was put off must see a variable as it was before a statement changes it.
void ForceReaders(Machine& m, Frame& frame, NodeId statement) {
  const Tree& tree = frame.tree();
  Names& names = frame.unit->module->names();
  const std::map<NodeId, Object*>& deferred = m.module_states[frame.module].deferred;
  const bool is_definition =
      tree.Is(statement, Kind::kFunctionDef) || tree.Is(statement, Kind::kClassDef);
  if (deferred.empty() || (IsCompound(tree[statement].kind) && !is_definition)) return;
  for (const NodeId id :
       is_definition ? std::vector{statement} : tree.Subtree(statement).ToVector()) {
    if (id != statement && !tree.Is(id, Kind::kName)) continue;
    const Datum value = tree[id].name != Symbol::kNone
                            ? frame.variables->table().Get(m.NameOf(frame, id))
                            : Datum();
    const bool is_owner = Postfix(tree, id, Kind::kAttribute) != kNoNode ||
                          Postfix(tree, id, Kind::kSubscript) != kNoNode;
    const bool is_imported = value.Is(Type::kDeferred) && tree.Is(value->site.node, Kind::kAlias);
    if (!value ||
        !(IsBinding(tree[id]) || tree[id].variant == Variant::kDel || (is_owner && !is_imported)))
      continue;
    for (const NodeId read : names.Occurrences(tree[id].name)) {
      if (!tree.Is(read, Kind::kName) || IsFunction(tree[names.FrameOf(read)].kind)) continue;
      for (const NodeId outer : tree.Ancestors(read)) {
        if (const auto found = deferred.find(outer); found != deferred.end())
          Force(m, found->second);
      }
    }
  }
}

// A package may put a module of its own making in its place, which loads what type checkers see.
bool RunForTypeCheckers(Machine& m, Frame& frame, NodeId statement) {
  const Tree& tree = frame.tree();
  if (!tree.Is(statement, Kind::kIf) ||
      !tree.OriginText(tree.First(statement)).ends_with("TYPE_CHECKING") ||
      tree.Name(tree.First(statement)) != "TYPE_CHECKING")
    return false;
  const NodeId body = tree.Next(tree.First(statement));
  for (const NodeId id : tree.Subtree(body)) {
    if (tree.Is(id, Kind::kImport) || tree.Is(id, Kind::kImportFrom)) DeclareImport(m, frame, id);
  }
  return tree.Next(body) == kNoNode ||
         tree.OriginText(tree.Last(statement)).find("sys.modules[__name__]") !=
             std::string_view::npos;
}

// Whether a function in it gives back what it was given, as a decorator that registers does.
bool HandsBack(Ref definition) {
  if (definition.module == nullptr) return false;
  const Tree& tree = definition.tree();
  return std::ranges::any_of(tree.Subtree(definition.node).ToVector(), [&](NodeId id) {
    if (!tree.Is(id, Kind::kReturn) || !tree.Is(tree.First(id), Kind::kName)) return false;
    const Variable* variable = definition.module->names().VariableOf(tree.First(id));
    return variable != nullptr && variable->bindings.size() == 1 &&
           tree.Is(variable->bindings[0], Kind::kParameter);
  });
}

void MarkRegistries(Frame& frame, NodeId statement, Datum value) {
  const Tree& tree = frame.tree();
  const auto mark = [&](Datum each) {
    if (each.type < Type::kList || each.type > Type::kSet || !each->items().empty() ||
        each->table().size() > 0)
      return;
    each->is_registry = true;
    each->base = frame.module;
  };
  if (value.Is(Type::kInstance) && value->attributes != nullptr && !value->cls->is_stand_in &&
      HandsBack(value->cls->site)) {
    for (const Entry& entry : value->attributes->table().entries()) mark(entry.value);
  }
  if (value.type < Type::kList || value.type > Type::kSet) return;
  for (NodeId use : frame.unit->module->names().Occurrences(tree[tree.First(statement)].name)) {
    while (tree.Parent(use) != tree.root()) use = tree.Parent(use);
    if (tree.Is(use, Kind::kFunctionDef) && HandsBack(frame.At(use))) return mark(value);
  }
}

// Whether it loads no file.
bool IsCheap(Machine& m, const Frame& frame, NodeId code) {
  const Tree& tree = frame.tree();
  if (!tree.Is(code, Kind::kAlias)) return tree.Is(code, Kind::kFunctionDef);
  const std::string_view source =
      tree.Name(tree.Is(tree.Parent(code), Kind::kImport) ? code : tree.Parent(code));
  return StandIn(m, library::Package(source)) != nullptr;
}

void RunUsers(Machine& m, Object* module, const Module* owner) {
  const Tree& tree = module->site.tree();
  for (const auto& [statement, deferred] : std::map(m.module_states[module].deferred)) {
    for (const NodeId child : tree.Children(statement)) {
      if (tree[child].field != Field::kDecorator) break;
      NodeId base = child;
      while (tree.Is(base, Kind::kCall) || tree.Is(base, Kind::kAttribute)) base = tree.First(base);
      const Datum decorator = FindGlobal(m, module, m.NameOf(*module->frame, base));
      if (decorator.is_object() && decorator->site.module == owner) Force(m, deferred);
    }
  }
}

}  // namespace

void RunModule(Machine& m, Object* module) {
  Frame& frame = *module->frame;
  const Scoped deeper(m.depth, m.depth + 4);
  module->is_open = m.depth > 800 && !module->is_stand_in;
  if (module->is_open) return;
  Outcome outcome;
  {
    const Importing importing(m, frame.unit->is_lazy);
    outcome = RunBlock(m, frame, frame.tree().root());
  }
  if (outcome.exit != Exit::kRaise) return;
  module->is_open = true;
  if (outcome.value && IsInstance(m, outcome.value, Builtin(m, "ImportError")) == true &&
      !frame.unit->is_lazy)
    throw Raised{outcome.value};
}

Datum Defer(Machine& m, Frame& frame, NodeId code) {
  Object* deferred = m.heap.New(Type::kDeferred, nullptr);
  deferred->site = frame.At(code);
  deferred->frame = &frame;
  for (Frame* each = &frame; each != nullptr; each = each->outer) each->is_kept = true;
  return deferred;
}

bool PutsOff(Machine& m, Frame& frame, NodeId statement) {
  const Tree& tree = frame.tree();
  if (tree.Parent(statement) == tree.root()) Importing::Refuel(m);
  if (RunForTypeCheckers(m, frame, statement)) return true;
  if (!frame.unit->is_lazy) return false;
  const NodeId target = SoleTarget(tree, statement);
  const auto runs_once = [&](NodeId outer) {
    return !IsLoop(tree[outer].kind) && !tree.Is(outer, Kind::kWith);
  };
  if (target == kNoNode || frame.variables->table().Get(m.NameOf(frame, target)) ||
      (target != statement && !m.paths.catchers.empty()) ||
      !std::ranges::all_of(tree.Ancestors(statement).ToVector(), runs_once)) {
    if (!frame.unit->is_stand_in) ForceReaders(m, frame, statement);
    return false;
  }
  const Datum deferred =
      Defer(m, frame, target == statement ? statement : tree.Child(statement, Field::kValue));
  m.module_states[frame.module].deferred[statement] = deferred.object();
  Store(m, frame, m.NameOf(frame, target), deferred);
  return true;
}

Datum Force(Machine& m, Datum datum) {
  if (datum.Is(Type::kChoice)) {
    if (std::ranges::count(datum->items(), Type::kDeferred, &Datum::type) == 0) return datum;
    Data forced;
    for (const Datum each : datum->items()) forced.push_back(Force(m, each));
    return AnyOf(m.heap, forced);
  }
  if (!datum.Is(Type::kDeferred)) return datum;
  Data& result = datum->contents.items.values;
  if (!result.empty()) return result[0];
  Frame& frame = *datum->frame;
  if ((m.depth > 1000 || (m.speculates() && !IsCheap(m, frame, datum->site.node))) &&
      !frame.unit->is_stand_in)
    return m.heap.Unknown(sort::kLost, datum->site);
  result = {Datum()};  // For the code itself, its name is not bound yet.
  const Importing importing(m, true);
  const int charge = frame.unit->is_stand_in ? std::min(m.depth, 700) : m.depth + 4;
  const Scoped deeper(m.depth, charge);
  const NodeId code = datum->site.node;
  const Outcome outcome = Guarded([&] { return Outcome{Exit::kNone, Evaluate(m, frame, code)}; });
  result = {outcome.exit == Exit::kNone ? outcome.value : m.heap.Unknown(sort::kLost, datum->site)};
  if (frame.tree()[code].field == Field::kValue && frame.kind == Frame::Kind::kModule &&
      !frame.unit->is_stand_in)
    MarkRegistries(frame, frame.tree().Parent(code), result[0]);
  return result[0];
}

bool FillRegistry(Machine& m, Object* container) {
  if (!container->is_registry || m.runs_deferred ||
      std::exchange(m.module_states[container->base].has_all_users, true))
    return false;
  const Importing importing(m, true);
  const std::string& stem = m.module_states[container->base].stem;
  const std::string& dotted = *container->base->name;
  const std::string top =
      stem.substr(0, stem.size() - dotted.size()) + dotted.substr(0, dotted.find('.'));
  const auto is_inside = [&](const std::string& place) {
    return place == top || place.starts_with(top + "/");
  };
  std::vector<Object*> modules;
  for (const auto& [place, module] : m.modules) {
    if (is_inside(place) && module->frame != nullptr) modules.push_back(module);
  }
  for (size_t i = 0; i < modules.size(); ++i) {
    Module& file = *modules[i]->site.module;
    const Tree& tree = file.tree();
    for (const NodeId statement : file.names().imports()) {
      if (tree.Parent(statement) != tree.root()) continue;
      for (const NodeId alias : tree.Children(statement)) {
        const std::string_view source =
            tree.Name(tree.Is(statement, Kind::kImport) ? alias : statement);
        if (!source.starts_with('.') && !source.starts_with(dotted.substr(0, dotted.find('.'))))
          continue;
        std::string place = LocateModule(m, file, source);
        if (const std::string inner = place + "/" + std::string(tree.Name(alias));
            is_inside(place) && m.project.Exists(inner))
          place = inner;
        const Datum module = is_inside(place) ? ModuleAt(m, place) : Datum();
        if (module && module->frame != nullptr && std::ranges::count(modules, module.object()) == 0)
          modules.push_back(module.object());
      }
    }
  }
  for (Object* module : modules) RunUsers(m, module, container->base->site.module);
  return true;
}

}  // namespace irtool::interpreter
