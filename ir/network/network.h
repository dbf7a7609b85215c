// A network under edit: its instances, a copy of each function for each instance that runs it, and
// the nodes of the graph view. Variable names in the copies are the truth; the view is derived.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "ir/interpreter/installation.h"
#include "ir/network/effects.h"
#include "ir/tree/editor.h"

namespace irtool::network {

// Numbered as in `mindspore.rewrite`.
enum class NodeType : uint8_t {
  kCallCell = 1,
  kCallPrimitive = 2,
  kCallFunction = 4,
  kCallMethod,
  kPython,
  kInput,
  kOutput,
  kTree,
  kCellContainer,
  kMathOps,
  kControlFlow,
};

// A node of the graph view. It lives as long as the network, so a handle is never dangling.
struct Item {
  enum class Part : uint8_t {
    kValue,      // `node` is an expression.
    kStatement,  // A statement that computes no value of its own.
    kParameter,  // `node` is a Parameter.
    kArm,        // `node` is the block under a test of an `if`.
    kElse,       // The clauses after the block `node`.
    kSlot,       // A layer that is not called under a name of its own.
  };

  size_t id = 0;
  Part part = Part::kValue;
  Instance* scope = nullptr;  // The instance whose graph it is in.
  Body* body = nullptr;       // For a slot, the one that led to it; null in a bare container.
  NodeId node = kNoNode;
  Slot* slot = nullptr;
  Item* parent = nullptr;  // For a slot, the item that it is listed under.
  std::string name;
  std::string variable;  // What a nested value is called, in the text only once an edit needs it.
  bool as_leaf = false;  // An inserted network that is listed as a plain layer.

  bool outside = false;  // It calls a layer that the network does not hold, as through a global.

  // What a call runs.
  std::vector<Referent> callees;
  std::vector<Body*> bodies;
  std::vector<Instance*> containers;  // All of whose children it runs.
  std::vector<Slot*> slots;           // Those that it picks from, or hands to other code.
};

// An object that an edit stores on the instance, or a setting that it changes.
struct Held {
  std::vector<std::string> holder;  // The keys that lead from `self` to the layer that gets it.
  std::string name;
  ObjectId object = kNoObject;
  std::string target;       // As `__init__` would assign it, without `self`.
  std::string constructor;  // Empty if source cannot say it.
  bool is_setting = false;
};

// A function's text alone, so that editing it for one instance leaves the others as they are.
struct Code {
  Code(Layers& layers, const Context& context, const std::string& text);

  std::unique_ptr<Tree> tree;
  Editor editor;
  Dataflow dataflow;
  ObjectLookup lookup;
  NodeId function = kNoNode;
  size_t parsed = 0;  // Nodes from this id on were made by edits.
  bool has_header;    // A first line, `if 1:`, lets the function keep its indentation.
  std::unordered_map<NodeId, Item*> items;
  std::map<NodeId, Item*> else_items;
  std::unordered_map<std::string, Item*> temporaries;
  std::set<NodeId> literals;  // Arguments of inserted calls, which are not nodes of their own.
};

struct Body {
  Instance* instance = nullptr;  // What holds the layers that edits add.
  Instance* scope = nullptr;     // Whose namespaces it uses: differs only for a slot's wrapper.
  Context context;
  std::string path;  // Empty for code that irtool wrote.
  int line = 0;
  bool bound = false;  // Whether it is found through the instance's class.
  std::string original;
  std::shared_ptr<Code> code;
  std::vector<Held> held;
  bool listed = false;
  bool touched = false;
  bool is_fixed = false;  // It is only read: a new network would not run an edited copy.
  std::optional<std::string> detour;  // Kept by `DetourAround`.

  const Tree& tree() const { return *code->tree; }
  ObjectLookup& lookup() const { return code->lookup; }
  std::string_view name() const { return tree().Name(code->function); }
  NodeId block() const { return tree().Last(code->function); }
  // The function's current lines, as indented in its file. Verified.
  std::string Text() const;
  bool IsEdited() const { return touched && (!held.empty() || Text() != original); }
  int LineOf(NodeId id) const;
  // With the first parameter bound to `self`, if that is an object.
  Context ContextFor(ObjectId self) const;
};

// The functions, or else the lambdas, that begin on a line.
std::vector<NodeId> FunctionsAt(Module& file, int line, bool are_lambdas);

class Network {
 public:
  Network(Objects& objects, ObjectId root);

  Layers& layers() { return layers_; }
  Instance& root() { return layers_.InstanceOf(root_); }
  const std::string& package() const { return package_; }
  // "forward" or "construct".
  std::string entry_name() const { return package_ == "torch" ? "forward" : "construct"; }

  // The file as it was read. Throws InputError.
  Module& ModuleAt(const std::string& path);
  const Tree& FileAt(const std::string& path) { return ModuleAt(path).tree(); }
  // The body's function in that file.
  NodeId DefinitionOf(const Body& body) {
    return FunctionsAt(ModuleAt(body.path), body.line, false).at(0);
  }
  // Null if the function has no source. `takes_self` says that its first parameter is the instance.
  Body* BodyOf(Instance& instance, ObjectId function, bool takes_self, bool bound);
  // One for all instances; several only for lambdas on one line. None without source.
  const std::vector<Body*>& FixedBodiesOf(Instance& first, ObjectId function);
  // Whether the instance's class finds the function under its name, so a subclass can replace it.
  bool IsMethodOf(const Instance& instance, ObjectId function);
  // What calling the instance runs; null for a container, or without source.
  Body* EntryOf(Instance& instance);
  // A function of irtool's making, whose free names are those of `like`, which may be null.
  Body& NewBody(Instance& instance, Instance& scope, const Body* like, const std::string& text);
  bool IsFrameworkCode(const Body& body) {
    return !body.path.empty() &&
           layers_.Describe(body.context.function).name.starts_with(package_ + ".");
  }
  std::deque<Body>& bodies() { return bodies_; }

  Item& NewItem(Item item);
  Item& ItemAt(size_t id) { return items_.at(id); }

  // Edits between Begin and End are all kept or all undone. They nest.
  void Begin() { marks_.push_back(journal_.size()); }
  void End(bool keep);
  // The only way to an editor, so that no edit escapes the journal.
  Editor& Edit(Body& body);
  // Those that an editor was asked for since the last Begin.
  std::set<Body*> EditedBodies() const;
  void OnUndo(std::function<void()> undo) { journal_.push_back({std::move(undo)}); }
  template <typename T>
  void Set(T& place, T value) {
    OnUndo([&place, old = place] { place = old; });
    place = std::move(value);
  }
  template <typename T>
  void Append(std::vector<T>& list, T value) {
    OnUndo([&list] { list.pop_back(); });
    list.push_back(std::move(value));
  }

  // Whether every function that the root can reach has been listed once.
  bool surveyed = false;

 private:
  struct Step {
    std::function<void()> undo;
    std::shared_ptr<Code> code;
    std::unique_ptr<Editor::Transaction> transaction;
    Body* body = nullptr;
  };

  void Open(Body& body, ObjectId function);

  Layers layers_;
  ObjectId root_;
  std::string package_;
  std::deque<Body> bodies_;
  std::map<std::pair<Instance*, ObjectId>, Body*> by_function_;
  std::deque<Body> fixed_bodies_;
  std::map<ObjectId, std::vector<Body*>> fixed_by_function_;
  std::map<Instance*, Body*> entries_;
  std::deque<Item> items_;
  std::vector<Step> journal_;
  std::vector<size_t> marks_;
};

using interpreter::IsInstalled;
// "net.py, line 12"
std::string Where(const std::string& path, int line);
// The whole lines that a definition stands on.
std::string LinesOf(const Tree& file, NodeId definition);

}  // namespace irtool::network
