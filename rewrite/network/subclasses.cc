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

constexpr std::string_view kOwnName = "\x01";  // Stands for the new definition's name in its text.

NodeId TopStatement(const Tree& tree, NodeId id) {
  while (tree.Parent(id) != tree.root()) id = tree.Parent(id);
  return id;
}

// Returns the name of the definition, which is added once.
std::string Define(DraftFiles& files, const std::string& path, NodeId neighbour, bool before,
                   const std::string& stem, const std::string& text) {
  DraftFiles::File& file = files.At(path);
  std::string& name = file.definitions[text];
  if (name.empty()) {
    name = files.FreshName(path, stem);
    AddDefinition(file.editor, neighbour, before, Replaced(text, kOwnName, name));
  }
  return name;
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
  files.Import(path, base.module->path(), name);
  python::Replace(file.editor, callee, python::ParseExpression(file.editor, name));
}

// The body of a subclass: the methods, and a constructor that ends with `additions`.
std::string MembersText(DraftFiles& files, Ref base, const std::vector<Body*>& methods,
                        const std::vector<Held>& additions) {
  Network& network = files.network();
  std::vector<Held> held;
  std::string text;
  std::string indent;
  for (Body* method : methods) {
    const Tree& tree = method->tree();
    const std::string name(tree.Name(method->code->function));
    const auto refuse = [&](const std::string& reason) {
      throw EditError("only some instances in the project have the edit to `" + name + "` at " +
                      Where(method->path, method->line) +
                      ", and a subclass cannot hold it: " + reason);
    };
    if (base.module == nullptr || base.module->path() != method->path ||
        base.tree().Parent(base.node) != base.tree().root()) {
      refuse("their class is not at the top of that file");
    }
    const NodeId owner = ClassOfBody(network, *method);
    const ObjectIds found = network.layers().objects().Attribute(method->context.self, name);
    if (!method->bound || owner == kNoNode || found.size() != 1 ||
        network.layers().Describe(found[0]).function != method->context.function) {
      refuse("it is not reached as a method of theirs");
    }
    for (const NodeId id : tree.Subtree(method->code->function)) {
      const std::string_view used = tree.Name(id);
      if (used.starts_with("__") && !used.ends_with("__"))
        refuse("`" + std::string(used) + "` is private to its class");
    }
    files.ProvideNames(method->path, *method);
    std::ranges::copy(method->held, std::back_inserter(held));
    const std::string lines = TextAfter(network, *method, [&] {
      SpellSuper(network, *method, std::string(network.FileAt(method->path).Name(owner)));
    });
    const std::string own = lines.substr(0, lines.find_first_not_of(" \t"));
    if (!indent.empty() && own != indent) refuse("its methods are indented differently");
    indent = own;
    text += (text.empty() ? "" : "\n") + lines;
  }
  std::ranges::copy(additions, std::back_inserter(held));
  if (held.empty()) return text;
  if (indent.empty())
    indent = python::IndentUnit(files.At(base.module->path()).editor, base.tree().Last(base.node));
  return InitText(held, indent, indent) + (text.empty() ? "" : "\n") + text;
}

std::string DefineEditedSubclass(DraftFiles& files, Ref base, const std::vector<Body*>& methods) {
  const std::string members = MembersText(files, base, methods, {});
  files.sharing().RequireNoExactTest(base);
  const std::string base_name(base.tree().Name(base.node));
  return Define(files, base.module->path(), base.node, false, base_name + "Opt",
                "class " + std::string(kOwnName) + "(" + base_name + "):\n" + members);
}

std::string WrapperMethod(DraftFiles& files, const Wrapping& wrapping, const std::string& indent,
                          const std::string& unit, const std::string& class_name) {
  std::string text = indent + "def " + wrapping.method + "(self, *args, **kwargs):\n";
  for (const std::string& step : wrapping.steps) text.append(indent + unit).append(step + "\n");
  text += indent + unit + "return " + wrapping.value + "\n";
  // Graph mode takes a bare `super()` for that of the instance's own class.
  const bool spelled = files.network().package() == "mindspore";
  return spelled ? Replaced(text, "super()", "super(" + class_name + ", self)") : text;
}

}  // namespace

std::string ProvideEditedSubclass(DraftFiles& files, const std::string& path, Ref base,
                                  const std::vector<Body*>& methods) {
  std::string name = DefineEditedSubclass(files, base, methods);
  files.Import(path, base.module->path(), name);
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

void SplitRoot(DraftFiles& files, const std::vector<Body*>& methods,
               const std::vector<Held>& additions) {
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
  const std::string members = Replaced(MembersText(files, root, methods, additions),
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

void ChangeInFactory(DraftFiles& files, Ref factory, const std::vector<Held>& statements) {
  const std::string& path = factory.module->path();
  Editor& editor = files.At(path).editor;
  const Tree& tree = factory.tree();
  const std::string unit = python::IndentUnit(editor, tree.Last(factory.node));
  std::string text = "def " + std::string(kOwnName) + "(self):\n";
  for (const Held& each : statements) text += AssignmentText(each, "self", unit, unit);
  const std::string name =
      Define(files, path, factory.node, true, "edit_" + std::string(tree.Name(factory.node)),
             text + unit + "return self\n");
  for (const NodeId id : OwnNodes(tree, factory.node)) {
    if (tree.Is(id, Kind::kReturn) && tree.First(id) != kNoNode)
      python::Wrap(editor, editor.tree().First(id), name + "(_)");
  }
}

void UseEditedSubclass(DraftFiles& files, const std::string& path, NodeId call, Ref base,
                       const std::vector<Body*>& methods) {
  const std::string name = DefineEditedSubclass(files, base, methods);
  DraftFiles::File& file = files.At(path);
  const NodeId callee = Callee(*file.tree, call);
  if (path != base.module->path()) return ImportBeside(files, path, callee, base, name);
  python::Replace(file.editor, callee, python::ParseExpression(file.editor, name));
}

void UseWrappingSubclass(DraftFiles& files, const std::string& path, NodeId call, bool names_class,
                         const Wrapping& wrapping) {
  DraftFiles::File& file = files.At(path);
  if (!names_class) {
    python::Wrap(file.editor, call, ProvideWrappingFunction(files, path, call, wrapping) + "(_)");
    return;
  }
  const Tree& tree = *file.tree;
  const std::string unit = python::IndentUnit(file.editor, call);
  const std::string own(kOwnName);
  const std::string base = DottedName(tree, tree.First(call));
  const NodeId definition = ClassNamed(tree, base);
  const std::string init = wrapping.held.empty() ? "" : InitText(wrapping.held, unit, unit) + "\n";
  const std::string name =
      Define(files, path, definition != kNoNode ? definition : TopStatement(tree, call),
             definition == kNoNode, std::string(library::LastPart(base)) + "Wrapped",
             "class " + own + "(" + base + "):\n" + init +
                 WrapperMethod(files, wrapping, unit, unit, own));
  python::Replace(file.editor, tree.First(call), python::ParseExpression(file.editor, name));
}

std::string ProvideWrappingFunction(DraftFiles& files, const std::string& path, NodeId near,
                                    const Wrapping& wrapping) {
  DraftFiles::File& file = files.At(path);
  const std::string unit = python::IndentUnit(file.editor, near);
  std::string text = "def " + std::string(kOwnName) + "(layer):\n" + unit +
                     "class Wrapped(type(layer)):\n" +
                     WrapperMethod(files, wrapping, unit + unit, unit, "Wrapped") + "\n" + unit +
                     "layer.__class__ = Wrapped\n";
  for (const Held& held : wrapping.held)
    text += unit + "layer" + held.target + " = " + held.constructor + "\n";
  return Define(files, path, TopStatement(*file.tree, near), true, "wrap_layer",
                text + unit + "return layer\n");
}

}  // namespace irtool::network
