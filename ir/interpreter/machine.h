// The state of the interpreter, which follows one call forwards through source and runs none of it.
// What Python's syntax does to that state is in language.h.
#pragma once

#include <map>
#include <set>

#include "ir/flow/signature.h"
#include "ir/interpreter/installation.h"
#include "ir/interpreter/join.h"
#include "ir/interpreter/observer.h"
#include "ir/project/project.h"

namespace irtool::interpreter {

class Machine;
struct Unit;

// What all the functions of one definition share.
struct Code {
  Unit* unit;
  NodeId node;
  Signature signature;
  std::vector<Name> names;  // Of the parameters.
  bool is_generator = false;
};

// A tree whose code runs.
struct Unit {
  Module* module;
  bool is_stand_in = false;
  bool is_lazy = false;     // Its definitions run when they are first needed.
  std::vector<Name> names;  // By symbol.
  std::unordered_map<NodeId, Datum> constants;
  std::unordered_map<NodeId, Code> codes;
};

struct Frame {
  enum class Kind : uint8_t { kModule, kClass, kFunction, kComprehension };

  const Tree& tree() const { return unit->module->tree(); }
  Ref At(NodeId id) const { return {unit->module, id}; }

  Kind kind;
  Unit* unit;
  Object* module;
  Frame* outer = nullptr;
  Object* variables = nullptr;  // A generator's also keep, by node, what its loops are at.
  Object* function = nullptr;
  Object* made_class = nullptr;
  Name class_name = nullptr;  // For private names.
  Datum first;                // Its first argument.
  std::vector<Name> globals;
  std::vector<Name> nonlocals;
  bool asks_observer = false;  // For its free names.
  bool is_kept = false;        // Something may need it after it has ended.
  size_t doubt = 0;            // The machine's, when it began or last went on.
  size_t arms = 0;             // Likewise.

  Object* generator = nullptr;
  NodeId resumes = kNoNode;  // The statement to skip to.
  Datum sent;
  Datum received;  // By the `yield` of the running statement, which has run ahead of the rest.
  Datum thrown;
  bool runs_ahead = false;  // It has yielded in doubt, so it collects what is left.
  bool is_drained = false;  // Nothing runs between its items.
};

// A function that is written in C++.
struct Native {
  std::string_view name;  // Such as "len" or "list.append".
  Datum (*run)(Machine&, const Arguments&);
  Sorts otherwise = 0;  // If not zero, it needs known arguments, and gives this for any other.
};

// From the mildest.
enum class Exit : uint8_t {
  kNone,
  kContinue,
  kBreak,
  kEnded,  // A loop's test has failed.
  kDone,   // It goes on after the construct that has set this.
  kReturn,
  kYield,
  kRaise,  // With no value: this way leads nowhere.
  kSeen,   // The state at a `yield` that did not wait for its reader.
};

struct Outcome {
  Exit exit = Exit::kNone;
  Datum value = None();
};

// A path that has left the running code early, and waits to rejoin it further on.
struct Way {
  Outcome outcome;
  Snapshot heap;
};

// Code that would handle an exception.
struct Catcher {
  const Frame* frame = nullptr;    // Of a `try` of the user's.
  bool expects_operators = false;  // It would catch what a framework's operator raises.
  int guesses = 0;                 // How often unknown code in it was taken to raise.
};

struct Paths {
  size_t arms = 0;             // How many unsettled branches are open.
  bool is_held = false;        // The heap will be rolled back, so its trail must stay.
  uint32_t repeats_since = 0;  // When the innermost loop of unknown length began.
  int64_t sure_until = 0;      // The last step that was in no doubt.
  std::vector<Way> waiting;
  std::vector<Catcher> catchers;
  Data handled;  // The exceptions whose handlers are running.
};

// Thrown in C++ for a Python exception.
struct Raised {
  Datum exception;
};

// A place where the interpreter lost track, and why.
struct Problem {
  Ref site;
  std::string reason;
  bool is_marked = false;   // On the layer whose constructor met it.
  bool is_certain = false;  // The program raises here, whichever way it goes.
  std::vector<std::pair<Ref, std::string>> origins;  // Of the sizes that do not fit.
};

struct ModuleState {
  std::string stem;  // Empty for a stand-in.
  // What it imports with `*`, whose names it takes when asked.
  std::vector<std::string> stars;
  std::vector<std::string> declared_stars;  // Under `if TYPE_CHECKING`.
  std::map<Name, Datum> starred;
  std::map<NodeId, Object*> deferred;  // By statement.
  bool has_all_users = false;          // All that registers itself with it has run.
};

// What shapes/ keeps.
struct ShapeState {
  bool has_input = false;      // One call is followed, with given shapes and in inference mode.
  bool doubts_dtypes = false;  // Code has changed the precision of layers or operators.
  Object* cost = nullptr;
  Datum last_cost;  // Of the latest operation.
  size_t fresh_names = 0;
  Datum layer;  // The framework's own that is being called.
  std::string layer_path;
  Sorts sorts = 0;  // Of the tensors that the running rule works on.
  Data refusal;     // What that rule has refused with.
  std::unordered_map<const Facts*, Datum> by_facts;  // A form, or a named size.
  std::map<std::pair<int, Name>, Datum> rules;       // By framework and name.
  std::map<Data, std::pair<Datum, Datum>> answers;   // A result and a cost, by rule and arguments.
  std::deque<Making> makings;
};

class Machine {
 public:
  explicit Machine(Installation installed = Installation({}),
                   std::shared_ptr<Project> files = std::make_shared<Project>());
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;

  // Each question from outside gets a budget of steps. Past it, calls and loops are not followed.
  void Refuel();
  bool is_exhausted() const;
  // What a package's functions do in doubt while it is imported, as on docstrings, seldom bears on
  // a model. They get few steps for it, and load no other file.
  bool speculates() const { return runs_deferred && doubt() > 0 && !calls.empty(); }
  size_t doubt() const { return paths.arms + paths.waiting.size(); }

  Name Intern(std::string_view text) { return heap.Intern(text); }
  Name NameOf(const Frame& frame, NodeId id);
  Datum Text(std::string_view text);
  Datum Unknown(Sorts sorts) { return heap.Unknown(sorts, site); }
  Datum Truthy(std::optional<bool> truth) { return truth ? Bool(*truth) : Unknown(sort::kBool); }
  Object* New(Type type);
  Datum Sequence(Type type, Items items);
  Datum Tuple(Data values) { return Sequence(Type::kTuple, {std::move(values)}); }
  // For a bound method or a `super()`, which never change. Calls make so many that they are reused.
  Datum Pair(Type type, Datum first, Datum second);
  Datum List(Data values) { return Sequence(Type::kList, {std::move(values)}); }
  // Null for a value that is not known.
  Object* ClassOf(Datum datum) const {
    return datum.is_object() ? datum->cls : classes[static_cast<size_t>(datum.type)];
  }
  Object* ClassOf(Type type) const { return classes[static_cast<size_t>(type)]; }
  std::string ClassName(Datum datum) const {
    return ClassOf(datum) != nullptr ? *ClassOf(datum)->name : "?";
  }
  Object* AttributesOf(Object* owner);

  // For a tree that is no file's, and outlives the machine's use of it.
  Module& Borrow(const Tree& tree) { return borrowed_.emplace_back(tree, ""); }
  Unit& UnitOf(Module& module);
  const Code& CodeOf(Unit& unit, NodeId function);
  Frame& NewFrame(Frame::Kind kind, Unit& unit, Object* module, Frame* outer);
  void Release(Frame& frame);

  Heap heap;
  std::shared_ptr<Project> shared_project;  // Several machines may run the same files.
  Project& project;
  Installation installation;
  Observer* observer = nullptr;
  Observer* muted = nullptr;  // It is told nothing for now, but still answers for outside objects.
  Paths paths;
  ShapeState shapes;

  Ref site;                  // The expression that runs, outside the stand-ins.
  Frame* running = nullptr;  // The one that makes the current call.
  std::vector<Frame*> calls;
  Frame* defining = nullptr;  // The body of the class that is being made.
  int depth = 0;
  int64_t steps = 0;
  int64_t fuel = 30'000'000;  // The steps for each question.
  int64_t last_step = 0;
  size_t most_objects = 0;
  int64_t import_steps = 0;
  size_t layers_built = 0;
  bool runs_deferred = false;
  bool doubts_default_device = false;
  bool defers_all = false;  // The project's own files too, where only their names are asked for.
  std::vector<Problem> problems;

  std::map<std::string, Object*, std::less<>> named;     // Stand-in modules and library names.
  std::map<std::string, Object*> modules;                // By stem.
  std::set<std::string, std::less<>> standard_packages;  // Those that were met.
  std::map<std::string, std::string> texts;              // Of modules that may not need parsing.
  std::map<Object*, ModuleState> module_states;
  std::map<Ref, Object*> definitions;  // The latest function or class of each, undecorated.
  Object* builtins = nullptr;
  std::array<Object*, static_cast<size_t>(Type::kChoice) + 1> classes{};
  struct {
    Name getattribute, getattr, setattr, get, set, init, make, call;
  } special{};

 private:
  std::map<const Module*, Unit> units_;
  std::deque<Module> borrowed_;
  std::deque<Frame> frames_;
  std::vector<Frame*> free_frames_;
  std::array<Object*, 1024> pairs_{};
};

// Sets a variable for as long as it lives.
template <typename T>
class Scoped {
 public:
  Scoped(T& place, std::type_identity_t<T> value)
      : place_(place), old_(std::exchange(place, std::move(value))) {}
  Scoped(const Scoped&) = delete;
  Scoped& operator=(const Scoped&) = delete;
  ~Scoped() { place_ = std::move(old_); }

 private:
  T& place_;
  T old_;
};

}  // namespace irtool::interpreter
