// Drawing is an observer of the interpreter: it adds a vertex for each layer and operation that
// data reaches, and decides which calls are looked into.
#include "ir/network/trace/trace.h"

#include <algorithm>

#include "ir/interpreter/language.h"
#include "ir/interpreter/shapes/parameters.h"
#include "ir/interpreter/shapes/rules.h"
#include "ir/interpreter/shapes/tensors.h"
#include "ir/network/graph/listing.h"
#include "ir/network/trace/entry.h"
#include "ir/network/trace/families.h"
#include "ir/network/trace/measures.h"
#include "ir/network/trace/regions.h"
#include "ir/network/trace/remarks.h"
#include "ir/operators/library.h"
#include "ir/support/words.h"

namespace irtool::network {
namespace {

using namespace interpreter;

// Whether a function that gets it may do more than compute on tensors.
bool MayRun(Wiring& wiring, Datum value) {
  const Datum first = value.is_sequence() && !value->items().empty() ? value->items()[0] : value;
  return IsLayer(first) || value.Is(Type::kFunction) || value.Is(Type::kMethod) ||
         value.Is(Type::kDict) ||
         (value.Is(Type::kList) && (value->items().empty() || !wiring.TensorsIn({value}).empty()));
}

class Tracer : public Observer {
 public:
  Tracer(Network& network, Instance& root, const TraceOptions& options)
      : network_(network),
        layers_(network.layers()),
        root_(root),
        options_(options),
        mirror_(network, root),
        m_(mirror_.machine()),
        wiring_(network, mirror_, builder_),
        regions_(wiring_, builder_),
        scope_(&root),
        first_layer_(m_.layers_built) {}

  Graph Draw();

 private:
  std::optional<Datum> Call(Datum callee, const interpreter::Arguments& arguments) override;
  Datum Operate(const Operation& operation, Datum result) override;
  void Return(const Frame& frame, Ref statement, Datum value) override;
  bool LeavesOpen(Frame& frame, NodeId test) override;
  bool WantsShapes() const override { return wants_shapes_; }
  // clang-format off
  void BeginBranch(Ref place, Datum test) override { regions_.BeginBranch(place, test); }
  void BeginArm(Ref clause) override { regions_.BeginArm(clause); }
  void EndArm(bool raises) override { regions_.EndArm(raises); }
  void EndBranch(bool is_settled) override { regions_.EndBranch(is_settled); }
  void BeginLoop(Ref place) override { regions_.BeginLoop(place); }
  void BeginPass(Datum item, Pass pass) override { regions_.BeginPass(item, pass); }
  void TestLoop(Datum test) override { regions_.TestLoop(test); }
  bool IsRepetitive() override { return !m_.shapes.has_input && regions_.IsRepetitive(); }
  void EndLoop(size_t passes) override { regions_.EndLoop(passes); }
  void Jump(Ref statement) override { regions_.Jump(statement); }
  Datum Attribute(interpreter::Object* owner, Name name) override { return mirror_.Attribute(owner, name); }
  Datum Global(interpreter::Object* function, Name name) override { return mirror_.Global(function, name); }
  Datum Inherited(interpreter::Object* function, interpreter::Object* self, Name name) override {
    return mirror_.Inherited(function, self, name);
  }
  // clang-format on

  Datum RunMethod(Datum root, interpreter::Arguments arguments);
  void SwitchToEval(Datum root);
  void AddOutput(Datum value, Ref statement);
  Datum ShapesOfLayer(Datum layer, const interpreter::Arguments& arguments);
  // A call of its function itself passes over its hooks.
  Datum CallLayer(Datum layer, const interpreter::Arguments& arguments, Ref site,
                  bool is_direct = false);
  size_t AddModule(Datum layer, Ref site);
  Datum RunLayer(Datum layer, const interpreter::Arguments& arguments, size_t vertex);
  bool RunsHooks(Datum layer);
  void NoteCodeAround(ObjectId layer);
  std::optional<Datum> CallFunction(Datum function, const interpreter::Arguments& arguments);
  Datum CallHelper(Datum function, const interpreter::Arguments& arguments);
  Family FamilyOfUnfollowed(Datum function, interpreter::Arguments arguments);
  Datum CallBody(Body& body, Datum original, interpreter::Arguments arguments);
  void ForgetState(const Body& body, Datum self);
  Datum AddCall(const std::string& op, const interpreter::Arguments& arguments,
                Family family = Family::kNone, bool is_method = false);

  Network& network_;
  Layers& layers_;
  Instance& root_;
  const TraceOptions& options_;
  GraphBuilder builder_;
  Mirror mirror_;
  Machine& m_;
  Wiring wiring_;
  Regions regions_;
  Instance* scope_;  // The network whose code is running.
  Body* entry_ = nullptr;
  bool wants_shapes_ = !options_.inputs.empty() || options_.finds_faults;
  size_t first_layer_;  // Those from this one on are built on the spot.
  std::vector<const Body*> running_;
  std::vector<size_t> outputs_;
  std::map<const Body*, Slot*> wrapped_;
  std::map<Datum, Family> families_;
};

Graph Tracer::Draw() {
  const Scoped observer(m_.observer, this);
  const Scoped problems(m_.problems, {});
  const Scoped site(m_.site, {});
  entry_ = options_.method != nullptr ? options_.method : network_.EntryOf(root_);
  TopLevel(network_, root_);
  NoteCodeAround(root_.object);
  const Scoped has_input(m_.shapes.has_input, !options_.inputs.empty());
  Entrance entrance(network_, mirror_, wiring_, entry_);
  const interpreter::Arguments inputs =
      m_.shapes.has_input ? entrance.Given(options_.inputs) : entrance.Unknown();
  const Datum root = mirror_.Import(root_.object);
  if (m_.shapes.has_input && network_.package() == "torch") SwitchToEval(root);
  Meter meter(m_);
  const bool is_leaf = entry_ == nullptr && layers_.RoleOf(root_.object) != Role::kSequential;
  Datum result;
  if (options_.method != nullptr) {
    result = RunMethod(root, inputs);
  } else {
    result = is_leaf ? CallLayer(root, inputs, {}) : RunLayer(root, inputs, kNowhere);
  }
  // A decorator or a `finally` may go on after the function has returned.
  if (outputs_.empty() || builder_.HasWorkFrom(outputs_.back() + 1)) {
    for (const size_t output : outputs_) builder_.Discard(output, output + 1);
    AddOutput(result, {});
  }
  if (options_.shows_all_uses) wiring_.Connect(mirror_.State(), wiring_.Add({.op = "state"}, {}));
  if (root->contents.lost.module != nullptr)
    NoteProblem(m_, root->contents.lost, "code that is not followed may change the network");
  std::vector<Problem> all =
      mirror_.source() != nullptr ? mirror_.source()->problems() : std::vector<Problem>();
  const bool is_built = all.empty();
  all.insert(all.end(), m_.problems.begin(), m_.problems.end());
  if (wants_shapes_) builder_.graph().faults = FaultsAmong(all, wiring_, builder_.graph());
  Graph graph = builder_.Finish(options_.shows_all_uses);
  graph.is_whole = all.empty();
  graph.has_input = m_.shapes.has_input;
  if (graph.has_input && wants_shapes_ && graph.faults.empty()) {
    graph.macs = all.empty() ? meter.Read() : "";
    const std::optional<std::vector<TensorShape>> outputs = ShapesIn(result);
    graph.has_outputs = outputs.has_value();
    if (outputs) graph.outputs = *outputs;
  }
  if (mirror_.source() != nullptr) {
    const ParameterCount count = CountParameters(m_, root);
    (count.is_exact && is_built ? graph.parameters : graph.least_parameters) = count.known;
  }
  graph.root = library::LastPart(layers_.Describe(root_.object).name);
  graph.layers = mirror_.layers();
  AddNotes(graph, all, mirror_, wiring_);
  return graph;
}

Datum Tracer::RunMethod(Datum root, interpreter::Arguments arguments) {
  arguments.Prepend(root);
  const Outcome outcome = Guarded([&] {
    const Datum function = mirror_.Import(entry_->context.function);
    return Outcome{Exit::kNone, CallBody(*entry_, function, std::move(arguments))};
  });
  if (outcome.exit == Exit::kNone) return outcome.value;
  NoteProblem(m_, m_.site, "it raises " + DescribeError(m_, outcome.value));
  return None();
}

// A network may override `train`, to freeze a part or to merge its adapters.
void Tracer::SwitchToEval(Datum root) {
  if (root->contents.lost.module != nullptr) return;  // Its own settings are not known.
  const Scoped muted(m_.muted, m_.observer);
  const Scoped observer(m_.observer, mirror_.source() != nullptr ? nullptr : m_.observer);
  const Outcome outcome =
      Guarded([&] { return Outcome{Exit::kNone, CallMethod(m_, root, m_.Intern("eval"), {})}; });
  if (outcome.exit != Exit::kNone)
    NoteProblem(m_, m_.site, "`eval()` raises " + DescribeError(m_, outcome.value));
}

void Tracer::Return(const Frame& frame, Ref statement, Datum value) {
  if (entry_ == nullptr || mirror_.BodyOf(statement.module) != entry_ ||
      frame.function->site.node != entry_->code->function ||
      std::ranges::count(running_, entry_) > 1)
    return;
  AddOutput(value, statement);
}

// A library's object among the results of one call is state, such as a cache of every layer's keys.
void Tracer::AddOutput(Datum value, Ref statement) {
  Data parts{value};
  if (m_.shapes.has_input && (value.is_sequence() || value.Is(Type::kDict))) {
    parts = value->items();
    for (const Entry& entry : value->table().entries()) parts.push_back(entry.value);
    std::erase_if(parts, [](Datum part) {
      return part.Is(Type::kInstance) && part->cls->site.module != nullptr &&
             IsInstalled(part->cls->site.module->path());
    });
  }
  outputs_.push_back(
      wiring_.Add({.kind = VertexKind::kOutput, .name = "return", .op = "return"}, statement));
  wiring_.Connect(parts, outputs_.back());
}

// The root's own plain settings are only its defaults.
bool Tracer::LeavesOpen(Frame& frame, NodeId test) {
  const Body* body = options_.open_settings ? mirror_.BodyOf(frame.unit->module) : nullptr;
  if (body == nullptr || body->instance != &root_) return false;
  const Tree& tree = frame.tree();
  return std::ranges::any_of(tree.Subtree(test).ToVector(), [&](NodeId id) {
    if (!tree.Is(id, Kind::kAttribute) || !body->lookup().IsSelf(tree.First(id)) ||
        tree.Is(tree.Parent(id), Kind::kBinOp) || tree.Is(tree.Parent(id), Kind::kCall))
      return false;
    const Datum setting = FindPlainly(m_, mirror_.Import(root_.object), m_.NameOf(frame, id));
    return setting.is_number() || setting.Is(Type::kStr);
  });
}

Datum Tracer::AddCall(const std::string& op, const interpreter::Arguments& arguments, Family family,
                      bool is_method) {
  return wiring_.AddOperation({.kind = VertexKind::kCall,
                               .op = op,
                               .arguments = wiring_.SettingsOf(arguments, m_.site, is_method),
                               .family = family},
                              arguments.All(), m_.Unknown(sort::kForeign));
}

std::optional<Datum> Tracer::Call(Datum callee, const interpreter::Arguments& arguments) {
  if (const auto slot = wrapped_.find(mirror_.BodyOf(m_.site.module));
      slot != wrapped_.end() && slot->second->inner == m_.site.node) {
    const Scoped site(m_.site, {});
    return CallLayer(mirror_.Import(slot->second->object), arguments, {});
  }
  // A container's children have no call of their own in the user's code.
  const bool is_chained = m_.running != nullptr && m_.running->unit->is_stand_in &&
                          m_.running->function != nullptr &&
                          *m_.running->function->name == "_chain";
  const bool is_child = callee.Is(Type::kUnknown) && mirror_.PathOf(callee) != nullptr &&
                        !wiring_.TensorsIn(arguments.All()).empty();
  if ((IsLayer(callee) && (!callee->origin || callee->origin->number < first_layer_)) || is_child) {
    Slot* slot = mirror_.SlotOf(callee);
    if (slot == nullptr || slot->wrapper == nullptr)
      return CallLayer(callee, arguments, is_chained ? Ref() : m_.site);
    wrapped_[slot->wrapper] = slot;
    interpreter::Arguments all = arguments;
    all.Prepend(mirror_.Import(slot->wrapper->context.self));
    return CallBody(*slot->wrapper, {}, std::move(all));
  }
  const bool is_builtin =
      callee.Is(Type::kFunction)
          ? callee->frame->module == m_.builtins && callee->frame->kind == Frame::Kind::kModule
          : callee.Is(Type::kClass) && callee->is_stand_in && callee->site.module == nullptr;
  if (is_builtin && Words{"sum max min abs pow float int bool any all"}.Contains(*callee->name)) {
    interpreter::Arguments all = arguments;
    for (Datum& each : all.positional.values)
      each = each.Is(Type::kGenerator) ? m_.Sequence(Type::kList, Collect(m_, each)) : each;
    m_.shapes.last_cost = Int(0);
    const bool is_followed = wiring_.TensorsIn(all.All()).empty() ||
                             (wants_shapes_ && Words{"sum abs"}.Contains(*callee->name));
    return is_followed ? Invoke(m_, callee, all) : AddCall("builtins." + *callee->name, all);
  }
  if (callee.Is(Type::kClass) &&
      callee->outside != 0) {  // A live class, such as a named tuple of results.
    return wiring_.TensorsIn(arguments.All()).empty()
               ? m_.Unknown(sort::kGuessed)
               : Invoke(m_, StandIn(m_, "_models", "record"), arguments);
  }
  if (!callee.Is(Type::kFunction) || callee->code->unit->is_stand_in ||
      mirror_.BodyOf(callee->site.module) != nullptr)
    return std::nullopt;
  if (callee->contents.lost.module != nullptr)
    NoteProblem(m_, callee->contents.lost, "a decorator is not followed");
  return CallFunction(callee, arguments);
}

Datum Tracer::Operate(const Operation& operation, Datum result) {
  if (operation.form != Operation::Form::kLayer) return wiring_.Operate(operation, result);
  const Datum layer = operation.subject;
  if (!IsLayer(layer)) return result;
  const bool is_held =
      mirror_.PathOf(layer) != nullptr && layers_.RoleOf(mirror_.Export(layer)) == Role::kLayer;
  if (is_held && (builder_.place.first == kNowhere ||
                  builder_[builder_.place.first].object != mirror_.Export(layer)))
    return CallLayer(layer, operation.arguments, m_.site, /*is_direct=*/true);
  // Else it is built on the spot, or is the framework's part of the user's own.
  const auto base =
      std::ranges::find_if(layer->cls->items(), [](Datum cls) { return cls->is_stand_in; });
  Meter meter(m_);
  const Datum shapes = ShapesOfLayer(layer, operation.arguments);
  m_.shapes.last_cost = {};
  const Datum drawn =
      wiring_.AddOperation({.kind = VertexKind::kCall,
                            .op = is_held ? network_.entry_name() : DottedNameOf(m_, *base),
                            .macs = meter.Read()},
                           operation.arguments.All(), result);
  return shapes ? Dressed(m_, shapes, drawn) : drawn;
}

Datum Tracer::ShapesOfLayer(Datum layer, const interpreter::Arguments& arguments) {
  if (!wants_shapes_) return {};
  const std::string* path = mirror_.PathOf(layer);
  const Scoped named(m_.shapes.layer_path, path != nullptr ? *path : "");
  return InferLayer(m_, layer, arguments);
}

size_t Tracer::AddModule(Datum layer, Ref site) {
  const ObjectId object = mirror_.Export(layer);
  const Description& description = layers_.Describe(object);
  Slot* slot = mirror_.SlotOf(layer);
  const std::string* path = mirror_.PathOf(layer);
  Construction made = layers_.objects().ConstructionOf(object);
  const Ref lost = layer.is_vague() ? layer->site : layer->contents.lost;
  const size_t module = wiring_.Add({.kind = VertexKind::kModule,
                                     .op = library::Canonical(description.name),
                                     .arguments = std::move(made.arguments),
                                     .attribute = path != nullptr ? *path : "",
                                     .object = object,
                                     .unresolved = layer.is_vague() || lost.module != nullptr,
                                     .lost = Where(lost),
                                     .optional = path != nullptr && path->ends_with('*')},
                                    site);
  Vertex& vertex = builder_[module];
  if (const ParameterCount count =
          mirror_.source() != nullptr ? CountParameters(m_, layer) : ParameterCount{0, false};
      count.is_exact)
    vertex.parameters = count.known;
  const Body* body = mirror_.BodyOf(site.module);
  const bool is_named = body != nullptr && body->code->items.contains(site.node) &&
                        ObjectOf(*body->code->items.at(site.node)) == object;
  if (const auto item = scope_->slot_items.find(slot);
      !is_named && item != scope_->slot_items.end())
    vertex.name = item->second->name;
  if (vertex.file == kNowhere) {
    const bool has_place = made.path.empty() && vertex.parent != kNowhere;
    vertex.file = has_place ? builder_[vertex.parent].file : wiring_.FileOf(made.path);
    vertex.line = has_place ? builder_[vertex.parent].line : made.line;
    vertex.end_line = made.line;
  }
  return module;
}

Datum Tracer::CallLayer(Datum layer, const interpreter::Arguments& arguments, Ref site,
                        bool is_direct) {
  const ObjectId object = mirror_.Export(layer);
  const Description& description = layers_.Describe(object);
  NoteCodeAround(object);
  MayRaise(m_, layer, false);
  const size_t module = AddModule(layer, site);
  const Scoped place(builder_.place, {module, 0});
  const bool is_leaf =
      layer.is_vague() || (description.role == Role::kLayer && (is_direct || !RunsHooks(layer)) &&
                           !FindInClass(m_, layer->cls, m_.special.call).Is(Type::kChoice) &&
                           FindInClass(m_, layer->cls, m_.special.call)->code->unit->is_stand_in &&
                           !(layer->attributes != nullptr &&
                             layer->attributes->table().Get(m_.Intern(network_.entry_name()))));
  Meter meter(m_);
  const Datum shapes = is_leaf ? ShapesOfLayer(layer, arguments) : Datum();
  const Datum result = is_leaf ? Datum() : RunLayer(layer, arguments, module);
  builder_[module].macs = meter.Read();
  if (builder_.HasWorkFrom(module + 1)) {
    if (!description.path.empty()) builder_[module].family = ComputedFamily(builder_, module + 1);
    return wiring_.Through(result, module);
  }
  wiring_.Connect(arguments.All(), module);
  // Such as a table of positions, which takes only sizes from what it gets.
  const bool is_own_making = m_.shapes.has_input && result.Is(Type::kTuple) &&
                             HoldsTensor(result) && wiring_.TensorsIn({result}).empty();
  if (is_own_making) return Dressed(m_, result, wiring_.ResultOf(module, site));
  if (result && !result.is_vague()) return wiring_.Through(result, module);
  const Datum made = wiring_.ResultOf(module, site);
  if (description.in_place && is_leaf && !layer.is_vague() &&
      FindPlainly(m_, layer, m_.Intern("inplace")) == Bool(true))
    wiring_.Overwrite(arguments.At(0), made);
  if (TensorFacts(result) != nullptr) return Wiring::Like(result, made);
  return shapes ? Dressed(m_, shapes, made) : made;
}

Datum Tracer::RunLayer(Datum layer, const interpreter::Arguments& arguments, size_t vertex) {
  Instance& instance = layers_.InstanceOf(mirror_.Export(layer));
  if (instance.items.empty() && layers_.RoleOf(instance.object) == Role::kNetwork)
    TopLevel(network_, instance);
  const Outcome outcome =
      Guarded([&] { return Outcome{Exit::kNone, Invoke(m_, layer, arguments)}; });
  if (outcome.exit == Exit::kNone || !m_.paths.catchers.empty()) return ValueOf(outcome);
  // An arm that calls it would otherwise go missing without a word.
  NoteProblem(m_, m_.site, "it raises " + DescribeError(m_, outcome.value));
  if (vertex == kNowhere) return None();
  builder_.Discard(vertex + 1, builder_.size());
  builder_[vertex].unresolved = true;
  return m_.Unknown(sort::kGuessed);
}

bool Tracer::RunsHooks(Datum layer) {
  if (!m_.shapes.has_input || layer->attributes == nullptr) return false;
  const Datum hooks = layer->attributes->table().Get(m_.Intern("_hooked"));
  return std::ranges::any_of(Alternatives(hooks), [](Datum each) {
    return each && !(each.is_sequence() && each->items().empty());
  });
}

// The user's own code around a layer's function is not drawn, so the reader is told.
void Tracer::NoteCodeAround(ObjectId layer) {
  if (m_.shapes.has_input && mirror_.source() != nullptr) return;
  ObjectIds around = layers_.objects().Hooks(layer);
  if (layers_.RoleOf(layer) == Role::kNetwork && layers_.objects().IsLive()) {
    for (const ObjectId call : layers_.objects().Attribute(layer, "__call__"))
      around.push_back(layers_.Describe(call).function);
  }
  std::vector<std::string>& notes = builder_.graph().notes;
  for (const ObjectId function : around) {
    const Description& code = layers_.Describe(function);
    const std::string note =
        "the graph leaves out the hook or `__call__` at " + Where(code.path, code.line);
    if (code.path.empty() || IsInstalled(code.path)) continue;
    wants_shapes_ = false;  // It may change any of them.
    if (std::ranges::count(notes, note) == 0) notes.push_back(note);
  }
}

std::optional<Datum> Tracer::CallFunction(Datum function, const interpreter::Arguments& arguments) {
  const Datum self = arguments.At(0);
  const bool is_method = mirror_.IsMethod(function);
  if (is_method && IsLayer(self) && mirror_.PathOf(self) != nullptr &&
      !function->name->starts_with("__")) {
    Body* body = network_.BodyOf(layers_.InstanceOf(mirror_.Export(self)), mirror_.Export(function),
                                 true, true);
    if (body != nullptr) return CallBody(*body, function, arguments);
  }
  const bool is_nested = function->frame->kind >= Frame::Kind::kFunction && function->outside == 0;
  if (is_nested || function->name->starts_with("__") || *function->name == "<lambda>" ||
      (is_method && IsLayer(self)) || wiring_.TensorsIn(arguments.All()).empty())
    return std::nullopt;
  return CallHelper(function, arguments);
}

// A function of tensors alone is one operation. One that gets a list may add to it.
Datum Tracer::CallHelper(Datum function, const interpreter::Arguments& arguments) {
  const bool is_method = mirror_.IsMethod(function);
  const ObjectId object = mirror_.Export(function);
  const Description& description = layers_.Describe(object);
  const interpreter::Arguments shown = is_method ? arguments.After(1) : arguments;
  const bool is_installed = IsInstalled(function->site.module->path());
  const auto may_run = [&](Datum value) {
    return MayRun(wiring_, value) && !(is_installed && value.Is(Type::kDict));
  };
  // With an input, a cache that is still empty must look like one that is not.
  const bool holds =
      is_method &&
      (m_.shapes.has_input || !wiring_.TensorsIn({arguments.At(0)}).empty() ||
       std::ranges::any_of(layers_.HeldBy(mirror_.Export(arguments.At(0))),
                           [&](ObjectId held) { return HasChildren(layers_.RoleOf(held)); }));
  const bool is_open =
      options_.follows_helpers || holds || std::ranges::any_of(arguments.All(), may_run);
  if (!is_open && is_installed && !wants_shapes_) {
    const Family family = FamilyOfUnfollowed(function, arguments);
    return AddCall(description.name, shown, family, is_method);
  }
  const Ref site = m_.site;
  const size_t vertex = wiring_.Add({.kind = VertexKind::kCall,
                                     .op = description.name,
                                     .arguments = wiring_.SettingsOf(shown, site)},
                                    site);
  const size_t problems = m_.problems.size();
  Body* body = is_method || object == kNoObject
                   ? nullptr
                   : network_.BodyOf(*scope_, object,
                                     mirror_.PathOf(arguments.At(0)) != nullptr &&
                                         mirror_.Export(arguments.At(0)) == scope_->object,
                                     false);
  builder_.Discard(vertex, vertex + 1);
  Meter meter(m_);
  const Datum result =
      body != nullptr ? CallBody(*body, function, arguments) : Invoke(m_, function, arguments);
  builder_[vertex].macs = meter.Read();
  const std::vector<size_t> work = builder_.WorkIn(vertex + 1, builder_.size());
  const auto is_telling = [&](size_t id) { return builder_[id].kind == VertexKind::kModule; };
  if (is_open || work.empty() || std::ranges::any_of(work, is_telling) ||
      m_.problems.size() > problems)
    return result;
  builder_[vertex].family = ComputedFamily(builder_, vertex + 1);
  builder_.Restore(vertex);
  builder_.Discard(vertex + 1, builder_.size(), vertex);
  wiring_.Connect(arguments.All(), vertex);
  if (!result.Is(Type::kTuple) || result->cls->site.module != nullptr)
    return interpreter::Flows(result) ? Wiring::Like(result, wiring_.ResultOf(vertex, site))
                                      : result;
  interpreter::Items parts = result->contents.items;
  for (size_t i = 0; i < parts.SureCount(); ++i) {
    if (interpreter::Flows(parts.values[i]))
      parts.values[i] = wiring_.Rewired(parts.values[i], {vertex, static_cast<int>(i)});
  }
  return m_.Sequence(Type::kTuple, std::move(parts));
}

// A short look into an installed function, for any settings.
Family Tracer::FamilyOfUnfollowed(Datum function, interpreter::Arguments arguments) {
  constexpr int64_t kSteps = 2000;
  const auto [known, is_new] = families_.try_emplace(function, Family::kNone);
  if (!is_new ||
      std::ranges::any_of(arguments.All(), [](Datum each) { return each.Is(Type::kInstance); }))
    return known->second;
  for (Datum& each : arguments.positional.values)
    each = each.Is(Type::kFloat) ? m_.Unknown(sort::kFloat) : each;
  const size_t begin = builder_.size();
  const Trial trial(m_);
  const Scoped problems(m_.problems, {});
  const Scoped last_step(m_.last_step, m_.steps + kSteps);
  Guarded([&] { return Outcome{Exit::kNone, Invoke(m_, function, arguments)}; });
  known->second = ComputedFamily(builder_, begin);
  builder_.Discard(begin, builder_.size());
  return known->second;
}

Datum Tracer::CallBody(Body& body, Datum original, interpreter::Arguments arguments) {
  constexpr ptrdiff_t kDeepestRecursion = 16;
  if (std::ranges::count(running_, &body) >= (m_.doubt() > 0 ? 2 : kDeepestRecursion)) {
    return wiring_.AddOperation(
        {.kind = VertexKind::kCall, .op = std::string(body.name()), .unresolved = true},
        arguments.All(), Lose(m_, {}));
  }
  if (IsLayer(arguments.At(0)) && body.name() == network_.entry_name() && !m_.shapes.has_input)
    ForgetState(body, arguments.At(0));
  const Scoped scope(scope_, body.scope);
  running_.push_back(&body);
  const Outcome outcome = Guarded([&] {
    return Outcome{Exit::kNone,
                   Invoke(m_, mirror_.FunctionFor(body, original), std::move(arguments))};
  });
  running_.pop_back();
  return ValueOf(outcome);
}

// What a function assigns to `self` may be there already, from an earlier call.
void Tracer::ForgetState(const Body& body, Datum self) {
  const Tree& tree = body.tree();
  for (const NodeId id : tree.Subtree(body.block())) {
    if (!tree.Is(id, Kind::kAttribute) || tree[id].variant != Variant::kStore ||
        DottedName(tree, tree.First(id)) != body.context.self_name)
      continue;
    const Name name = m_.Intern(tree.Name(id));
    const Datum old = FindPlainly(m_, self, name);
    if (!old.is_object())
      m_.heap.Write(m_.AttributesOf(self.object()))
          .table.Set(name, old ? m_.Unknown(sort::kForeign)
                               : Join(m_.heap, m_.Unknown(sort::kForeign), {}));
  }
}

}  // namespace

Graph Trace(Network& network, Instance& root, const TraceOptions& options) {
  return Tracer(network, root, options).Draw();
}

}  // namespace irtool::network
