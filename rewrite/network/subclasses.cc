#include "rewrite/network/subclasses.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/project/imports.h"
#include "ir/python/edit_expression.h"
#include "ir/python/edit_statement.h"
#include "ir/python/parser.h"
#include "ir/support/text.h"
#include "rewrite/network/file_edits.h"

namespace irtool::network {
namespace {

NodeId TopStatement(const Tree& tree, NodeId id) {
  while (tree.Parent(id) != tree.root()) id = tree.Parent(id);
  return id;
}

bool IsPlainClass(Ref root) {
  return root.module != nullptr && TopOf(root) == root &&
         root.tree()[root.tree().First(root.node)].field != Field::kDecorator;
}

NodeId ClassNamed(const Tree& tree, const std::string& name) {
  NodeId found = kNoNode;
  for (const NodeId id : tree.Children(tree.root())) {
    if (tree.Is(id, Kind::kClassDef) && tree.Name(id) == name) found = id;
  }
  return found;
}

// Has a file that imports a class import its subclass the same way.
void ImportBeside(DraftFiles& files, const std::string& path, NodeId callee, Ref base,
                  const std::string& name) {
  DraftFiles::File& file = files.At(path);
  const Tree& tree = *file.tree;
  Module& module = *files.source().ModuleAt(path);
  SourceObjects& source = files.source();
  if (tree.Is(callee, Kind::kAttribute)) {
    if (source.FileOf(source.ValueOf({&module, tree.First(callee)})) == base.module) {
      return python::Rename(file.editor, callee, name);
    }
  } else if (const Variable* variable = module.names().VariableOf(callee)) {
    const NodeId statement = tree.StatementOf(variable->bindings[0]);
    if (tree.Is(statement, Kind::kImportFrom) &&
        source.project().Locate(module, tree.Name(statement)) == StemOf(base.module->path()) &&
        module.names().Occurrences(name).empty()) {
      const std::string text = "from " + std::string(tree.Name(statement)) + " import " + name;
      if (file.definitions.try_emplace(text, name).second) {
        python::InsertStatement(file.editor, tree.Parent(statement), statement,
                                python::ParseStatement(file.editor, text));
      }
      return python::Rename(file.editor, callee, name);
    }
  }
  const std::string imported = files.Refer(path, base.module->path(), name);
  python::Replace(file.editor, callee, python::ParseExpression(file.editor, imported));
}

[[noreturn]] void Refuse(const Body& method, const std::string& reason) {
  throw EditError("the edit to `" + std::string(method.name()) + "` at " +
                  Where(method.path, method.line) +
                  " needs a subclass, which cannot hold it: " + reason);
}

// The name of the class that has the method.
std::string OwnerOf(Network& network, const Body& method) {
  const NodeId owner = ClassOfBody(network, method);
  const Tree& file = network.FileAt(method.path);
  if (!method.bound || owner == kNoNode) Refuse(method, "it is no method of the layer");
  if (file.Parent(owner) != file.root()) Refuse(method, "its class is not at the top of the file");
  return std::string(file.Name(owner));
}

// One that a subclass of its own class overrides, and reaches through `super()`.
bool IsOverridden(Network& network, const Body& method) {
  const ObjectIds found =
      network.layers().objects().Attribute(method.context.self, std::string(method.name()));
  return found.size() != 1 ||
         network.layers().Describe(found[0]).function != method.context.function;
}

// The body of a subclass in the file at `path`. `init` ends its constructor.
std::string MembersText(DraftFiles& files, const std::string& path, const std::string& class_name,
                        const std::vector<Body*>& methods, const Statements& init) {
  Network& network = files.network();
  std::string text;
  std::string indent;
  for (Body* method : methods) {
    const std::string owner = OwnerOf(network, *method);
    for (const NodeId id : method->tree().Subtree(method->code->function)) {
      const std::string_view used = method->tree().Name(id);
      if (used.starts_with("__") && !used.ends_with("__") && owner != class_name)
        Refuse(*method, "`" + std::string(used) + "` is private to its class");
    }
    const std::string lines = files.Carry(
        path, *method, TextAfter(network, *method, [&] { SpellSuper(network, *method, owner); }));
    const std::string own = lines.substr(0, lines.find_first_not_of(" \t"));
    if (!indent.empty() && own != indent) Refuse(*method, "its methods are indented differently");
    indent = own;
    text += (text.empty() ? "" : "\n") + lines;
  }
  if (indent.empty()) {
    DraftFiles::File& file = files.At(path);
    indent = python::IndentUnit(file.editor, file.tree->Last(file.first_definition));
  }
  if (init.empty()) return text.empty() ? indent + "pass\n" : text;
  return InitText(init, indent, indent) + (text.empty() ? "" : "\n") + text;
}

Statements HeldBy(DraftFiles& files, const std::string& path, const std::vector<Body*>& methods) {
  Statements statements;
  for (const Body* method : methods)
    std::ranges::copy(Assignments(files.CarryHeld(path, *method)), std::back_inserter(statements));
  return statements;
}

// In the new module a subclass has the name of its base, since libraries find blocks by name.
// MindSpore's graph mode would confuse the two.
bool KeepsName(DraftFiles& files, const std::string& path) {
  return path == files.new_module() && files.network().package() == "torch";
}

struct Subclass {
  std::string base_name;
  std::function<std::string()> refer_to_base;
  NodeId after = kNoNode;  // Without one, it goes above the file's own definitions.
};

std::string DefineSubclass(DraftFiles& files, const std::string& path, const Subclass& subclass,
                           const std::vector<Body*>& methods, const Statements& init,
                           const std::string& more_bases = {}) {
  DraftFiles::File& file = files.At(path);
  const std::string& name = subclass.base_name;
  // So that the base is imported under another name.
  const bool keeps_name = KeepsName(files, path) && file.taken.insert(name).second;
  std::string text = "class " + std::string(DraftFiles::kOwnName) + "(" + subclass.refer_to_base();
  text += more_bases + "):\n" + MembersText(files, path, keeps_name ? name : "", methods, init);
  if (keeps_name) file.taken.erase(name);
  return files.Define(path, keeps_name ? name : name + "Opt", text, subclass.after,
                      subclass.after == kNoNode);
}

// Takes out the methods that the layer's class overrides. They go into subclasses of their own
// classes, which come after it among the bases.
std::string BasesForOverridden(DraftFiles& files, const std::string& path,
                               std::vector<Body*>& methods, NodeId after) {
  Network& network = files.network();
  std::map<std::pair<std::string, std::string>, std::vector<Body*>> by_owner;
  std::erase_if(methods, [&](Body* method) {
    if (!IsOverridden(network, *method)) return false;
    by_owner[{method->path, OwnerOf(network, *method)}].push_back(method);
    return true;
  });
  if (by_owner.empty()) return {};
  const auto& [owner, own_methods] = *by_owner.begin();
  if (by_owner.size() > 1) Refuse(*own_methods[0], "methods of several of its bases are edited");
  const auto refer = [&, &owner = owner] { return files.Refer(path, owner.first, owner.second); };
  return ", " + DefineSubclass(files, path, {owner.second, refer, after}, own_methods, {});
}

// Beside its base if that file can be changed, and else in the one at `path`.
std::pair<std::string, std::string> DefineEditedSubclass(DraftFiles& files, std::string path,
                                                         ObjectId layer, std::vector<Body*> methods,
                                                         bool builds_layers) {
  const Ref base = files.sharing().ClassOf(layer);
  if (base.module != nullptr) files.sharing().RequireNoExactTest(base);
  const bool is_beside = base.module != nullptr && !files.IsReadOnly(base.module->path());
  if (is_beside) path = base.module->path();
  if (is_beside && TopOf(base) != base)
    Refuse(*methods[0], "its class is not at the top of a file");
  const Statements init = builds_layers ? HeldBy(files, path, methods) : Statements();
  const Tree& tree = *files.At(path).tree;
  const NodeId next = is_beside ? tree.Next(base.node) : kNoNode;
  const std::string bases =
      BasesForOverridden(files, path, methods, is_beside ? base.node : kNoNode);
  // Below what was just added after the base.
  const NodeId last = next != kNoNode ? tree.Previous(next) : tree.Last(tree.root());
  const Subclass subclass{
      std::string(library::LastPart(files.network().layers().Describe(layer).name)),
      [&] { return files.ReferToClassOf(path, layer); },
      is_beside ? (bases.empty() ? base.node : last) : kNoNode};
  return {path, DefineSubclass(files, path, subclass, methods, init, bases)};
}

// The wrapper's method, one level in from `indent`.
std::string WrapperMethod(DraftFiles& files, const std::string& path, const Body& wrapper,
                          const std::string& indent, const std::string& unit,
                          const std::string& class_name) {
  std::string text = Replaced(files.Carry(path, wrapper, wrapper.Text()), "\n    ", "\n\t");
  text.pop_back();
  // Graph mode takes a bare `super()` for that of the instance's own class.
  if (files.network().package() == "mindspore")
    text = Replaced(text, "super()", "super(" + class_name + ", self)");
  return Lines({text}, indent, unit);
}

}  // namespace

std::string ProvideEditedSubclass(DraftFiles& files, const std::string& path, ObjectId layer,
                                  const std::vector<Body*>& methods) {
  const auto [home, name] = DefineEditedSubclass(files, path, layer, methods, false);
  return files.Refer(path, home, name);
}

std::string AddRootToNewModule(DraftFiles& files, const std::vector<Body*>& methods) {
  const std::string& path = files.new_module();
  const ObjectId root = files.network().root().object;
  std::string name(library::LastPart(files.network().layers().Describe(root).name));
  std::vector<Body*> own = methods;
  const std::string bases = BasesForOverridden(files, path, own, kNoNode);
  std::string text = "class " + name + "(" + files.ReferToClassOf(path, root) + bases + "):\n";
  text += MembersText(files, path, name, own, {"edit(self)"});
  DraftFiles::File& file = files.At(path);
  AddDefinition(file.editor, file.first_definition, false, text);
  return name;
}

bool CanSplitRoot(DraftFiles& files) {
  try {
    files.sharing().OthersUsesOfRoot();
  } catch (const EditError&) {
    return false;
  }
  return IsPlainClass(files.sharing().ClassOf(files.network().root().object));
}

void SplitRoot(DraftFiles& files, const std::vector<Body*>& methods, const Statements& additions) {
  const Ref root = files.sharing().ClassOf(files.network().root().object);
  if (!IsPlainClass(root)) {
    throw EditError(
        "other networks use the edited code too, and the root's class is not a plain one at the "
        "top of a file: to change them all, edit a `definition`");
  }
  const std::string& path = root.module->path();
  const std::string name(root.tree().Name(root.node));
  const std::string old_name = files.FreshName(path, name + "Base");
  const std::vector<Ref> uses = files.sharing().OthersUsesOfRoot();
  for (const Body* method : methods) {
    if (IsOverridden(files.network(), *method)) Refuse(*method, "the root's class overrides it");
  }
  Statements init = HeldBy(files, path, methods);
  std::ranges::copy(additions, std::back_inserter(init));
  const std::string members = Replaced(MembersText(files, path, "", methods, init),
                                       "super(" + name + ",", "super(" + old_name + ",");
  Editor& editor = files.At(path).editor;
  for (const NodeId id : root.module->names().Occurrences(name)) {
    if (root.tree().Contains(root.node, id) && !root.tree().Is(id, Kind::kAttribute))
      python::Rename(editor, id, old_name);
  }
  for (const Ref use : uses) {
    if (use.module == root.module) {
      python::Rename(editor, use.node, old_name);
    } else {
      ImportBeside(files, use.module->path(), use.node, root, old_name);
    }
  }
  AddDefinition(editor, root.node, false, "class " + name + "(" + old_name + "):\n" + members);
}

void ChangeInFactory(DraftFiles& files, Ref factory, const Statements& statements) {
  const std::string& path = factory.module->path();
  Editor& editor = files.At(path).editor;
  const Tree& tree = factory.tree();
  const std::string unit = python::IndentUnit(editor, tree.Last(factory.node));
  const std::string name = files.Define(path, "edit_" + std::string(tree.Name(factory.node)),
                                        "def " + std::string(DraftFiles::kOwnName) + "(self):\n" +
                                            Lines(statements, unit, unit) + unit + "return self\n",
                                        factory.node);
  for (const NodeId id : OwnNodes(tree, factory.node)) {
    if (tree.Is(id, Kind::kReturn) && tree.First(id) != kNoNode)
      python::Wrap(editor, editor.tree().First(id), name + "(_)");
  }
}

void UseEditedSubclass(DraftFiles& files, const std::string& path, NodeId call, ObjectId layer,
                       const std::vector<Body*>& methods) {
  const auto [home, name] = DefineEditedSubclass(files, path, layer, methods, true);
  DraftFiles::File& file = files.At(path);
  const NodeId callee = Callee(*file.tree, call);
  if (path != home) return ImportBeside(files, path, callee, files.sharing().ClassOf(layer), name);
  python::Replace(file.editor, callee, python::ParseExpression(file.editor, name));
}

void UseWrappingSubclass(DraftFiles& files, const std::string& path, NodeId call, bool names_class,
                         const Body& wrapper) {
  DraftFiles::File& file = files.At(path);
  if (!names_class) {
    python::Wrap(file.editor, call, ProvideWrappingFunction(files, path, call, wrapper) + "(_)");
    return;
  }
  const Tree& tree = *file.tree;
  const std::string unit = python::IndentUnit(file.editor, call);
  const std::string own(DraftFiles::kOwnName);
  const std::string base = DottedName(tree, tree.First(call));
  const NodeId definition = ClassNamed(tree, base);
  const Statements held = Assignments(files.CarryHeld(path, wrapper));
  const std::string init = held.empty() ? "" : InitText(held, unit, unit) + "\n";
  const std::string name = files.Define(
      path, std::string(library::LastPart(base)) + "Wrapped",
      "class " + own + "(" + base + "):\n" + init +
          WrapperMethod(files, path, wrapper, unit, unit, own),
      definition != kNoNode ? definition : TopStatement(tree, call), definition == kNoNode);
  python::Replace(file.editor, tree.First(call), python::ParseExpression(file.editor, name));
}

std::string ProvideWrappingFunction(DraftFiles& files, const std::string& path, NodeId near,
                                    const Body& wrapper) {
  DraftFiles::File& file = files.At(path);
  const std::string unit = python::IndentUnit(file.editor, near);
  Statements last = Assignments(files.CarryHeld(path, wrapper), "layer");
  last.insert(last.begin(), "layer.__class__ = Wrapped");
  last.emplace_back("return layer");
  const std::string text = "def " + std::string(DraftFiles::kOwnName) + "(layer):\n" + unit +
                           "class Wrapped(type(layer)):\n" +
                           WrapperMethod(files, path, wrapper, unit + unit, unit, "Wrapped") +
                           "\n" + Lines(last, unit, unit);
  return files.Define(path, "wrap_layer", text, TopStatement(*file.tree, near));
}

}  // namespace irtool::network
