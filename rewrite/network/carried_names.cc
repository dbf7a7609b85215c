// The half of DraftFiles that keeps the meaning of names when code moves to another file.
#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/project/imports.h"
#include "ir/python/edit_expression.h"
#include "ir/python/parser.h"
#include "ir/support/text.h"
#include "rewrite/network/draft_files.h"

namespace irtool::network {
namespace {

// The name by which any program imports the file.
std::string FullModuleName(Project& project, const std::string& path) {
  const std::string stem = StemOf(path);
  size_t begin = stem.rfind('/');
  if (IsInstalled(path)) {
    begin = stem.find('/', stem.rfind("-packages/"));
  } else {
    while (begin != std::string::npos && begin > 0 &&
           project.Exists(PathIn(stem.substr(0, begin), "__init__")))
      begin = stem.rfind('/', begin - 1);
  }
  return Replaced(stem.substr(begin + 1), "/", ".");
}

// One that the importer uses already, or else that of a neighbour.
std::string ModuleName(Project& project, Module& importer, const std::string& home) {
  const Tree& tree = importer.tree();
  std::vector<std::string> names;
  for (const NodeId statement : importer.names().imports()) {
    if (tree.Is(statement, Kind::kImportFrom)) names.emplace_back(tree.Name(statement));
  }
  const bool is_in_package = project.Exists(PathIn(FolderOf(importer.path()), "__init__"));
  const std::string stem = StemOf(home);
  if (is_in_package) names.push_back("." + stem.substr(stem.rfind('/') + 1));
  for (size_t slash = stem.rfind('/'); slash != stem.npos && slash > 0;
       slash = stem.rfind('/', slash - 1))
    names.push_back(Replaced(stem.substr(slash + 1), "/", "."));
  for (const std::string& name : names) {
    const bool is_spellable = name.find_first_of("- ") == name.npos;
    if (is_spellable && project.Locate(importer, name) == stem) return name;
  }
  throw EditError("nothing shows how " + importer.path() + " would import " + home);
}

bool ImportsFrom(Project& project, Module& importer, const std::string& home) {
  return std::ranges::any_of(importer.names().imports(), [&](NodeId statement) {
    return importer.tree().Is(statement, Kind::kImportFrom) &&
           project.Locate(importer, importer.tree().Name(statement)) == StemOf(home);
  });
}

// The one place at which the top of a file binds a name; else kNoNode.
NodeId OnlyBinding(Module& module, const std::string& name) {
  const Variable* variable = module.names().Own(name, module.tree().root());
  return variable != nullptr && variable->bindings.size() == 1 ? variable->bindings[0] : kNoNode;
}

// What a name is imported as, if another file can import that in the same words.
std::string PlainImport(Module& module, const std::string& name) {
  const NodeId binding = OnlyBinding(module, name);
  const std::string dotted = binding != kNoNode ? ImportedAs(module.tree(), binding) : "";
  return dotted.starts_with('.') ? "" : dotted;
}

bool IsInAnnotation(const Tree& tree, NodeId id) {
  for (; id != kNoNode; id = tree.Parent(id)) {
    if (tree[id].field == Field::kAnnotation) return true;
  }
  return false;
}

}  // namespace

std::string DraftFiles::Respelled(const std::string& code, const Namer& name_for) {
  const std::string header = code[0] == ' ' || code[0] == '\t' ? "if 1:\n" : "";
  const auto tree = python::Parse(Source::FromText(header + code));
  Names names(*tree);
  std::vector<std::pair<NodeId, std::string>> renames;
  for (const NodeId id : tree->Subtree(tree->root())) {
    if (!IsRead(*tree, id)) continue;
    const Variable* variable = names.VariableOf(id);
    if (variable != nullptr && variable->scope != tree->root()) continue;
    std::string name = name_for(std::string(tree->Name(id)), IsInAnnotation(*tree, id));
    if (name != tree->Name(id)) renames.emplace_back(id, std::move(name));
  }
  if (renames.empty()) return code;
  Editor editor(*tree);
  for (const auto& [id, name] : renames) python::Rename(editor, id, name);
  return python::PrintVerified(*tree).substr(header.size());
}

std::string DraftFiles::Carry(const std::string& path, const Body& body, const std::string& code) {
  const std::string& home = network_.layers().Describe(body.context.function).path;
  if (home != path && !body.path.empty() && code.find("global ") != std::string::npos &&
      std::ranges::any_of(body.tree().Subtree(body.block()).ToVector(),
                          [&](NodeId id) { return body.tree().Is(id, Kind::kGlobal); })) {
    throw EditError("the function at " + Where(body.path, body.line) +
                    " assigns a global, so it cannot be copied to another file");
  }
  return Respelled(code, [&](const std::string& name, bool is_annotation) {
    return NameFor(path, body, name, is_annotation);
  });
}

std::vector<Held> DraftFiles::CarryHeld(const std::string& path, const Body& body,
                                        bool takes_shared) {
  std::vector<Held> held = body.held;
  for (Held& each : held) {
    if (each.constructor.empty() || (!takes_shared && shared_layers.contains(each.object))) {
      const std::string name(library::LastPart(network_.layers().Describe(each.object).name));
      throw EditError(
          "the constructor call of the new `" + name +
          "` cannot be recovered, or its weights are shared: give the layer as source text");
    }
    each.constructor = Carry(path, body, each.constructor);
  }
  return held;
}

std::string DraftFiles::NameFor(const std::string& path, const Body& body, const std::string& name,
                                bool is_annotation) {
  const auto binding = std::ranges::find(body.context.bindings, name, &Binding::name);
  if (binding != body.context.bindings.end()) {
    if (binding->dotted.empty())
      throw EditError("`" + name + "` cannot be imported: define it at the top of a module");
    return binding->home.empty()
               ? Import(path, binding->dotted, name)
               : Copy(path, binding->home, std::string(library::LastPart(binding->dotted)));
  }
  const std::string& home = network_.layers().Describe(body.context.function).path;
  if (home.empty() || home == path || name == "self") return name;
  Module& module = network_.ModuleAt(home);
  const bool is_bound = module.names().Own(name, module.tree().root()) != nullptr;
  if (!is_bound && library::IsAnyBuiltin(name)) return name;
  const NodeId only = OnlyBinding(module, name);
  const bool is_for_checkers =
      is_annotation && only != kNoNode &&
      module.tree().Parent(module.tree().StatementOf(only)) != module.tree().root();
  if (!is_for_checkers && !network_.layers().objects().Global(body.context.function, name).empty())
    return ReferToGlobal(path, home, name);
  if (is_annotation) At(path).imports["annotations"] = "__future__.annotations";
  return name;
}

std::string DraftFiles::ReferToGlobal(const std::string& path, const std::string& home,
                                      const std::string& name) {
  Module& module = network_.ModuleAt(home);
  const std::string dotted = PlainImport(module, name);
  const std::string_view package = library::Package(dotted);
  if (library::IsKnownPackage(package) || library::IsStandardModule(package))
    return Import(path, dotted, name);
  if (IsReadOnly(home)) return Refer(path, home, name);
  Module* own = source_.ModuleAt(path);
  Module* other = source_.ModuleAt(home);
  if (own != nullptr && other != nullptr) {
    const ObjectId meant = source_.GlobalIn(*other, name);
    if (meant != kNoObject && meant == source_.GlobalIn(*own, name)) return name;
    if (const std::string known = source_.LibraryNameOf(meant); !known.empty())
      return Import(path, known, name);
    // A new import between two files of the project might be circular.
    if (!ImportsFrom(source_.project(), *own, home))
      throw EditError("`" + name + "` does not mean the same in " + path);
  }
  return Refer(path, home, name);
}

std::string DraftFiles::Refer(const std::string& path, const std::string& home,
                              const std::string& name) {
  if (path == home) return name;
  Module* importer = path != new_module_ && !IsInstalled(home) ? source_.ModuleAt(path) : nullptr;
  if (home == new_module_) throw EditError(path + " would have to import the new module");
  const std::string module = importer != nullptr ? ModuleName(source_.project(), *importer, home)
                                                 : FullModuleName(source_.project(), home);
  if (module.find_first_of("- ") != std::string::npos)
    throw EditError(home +
                    " cannot be imported, so no subclass of its classes can stand elsewhere");
  return Import(path, module + "." + name, name);
}

std::string DraftFiles::ReferToClassOf(const std::string& path, ObjectId layer) {
  Layers& layers = network_.layers();
  const Description& description = layers.Describe(layer);
  const std::string name(library::LastPart(description.name));
  if (description.path.empty() && !layers.Locate(description.name).empty())
    return Import(path, description.name, name);
  const Ref definition = sharing_.ClassOf(layer);
  if (definition.module == nullptr || TopOf(definition) != definition)
    throw EditError("the class `" + name +
                    "` is not at the top of a file, so nothing can import it");
  if (path == new_module_ && description.name.starts_with("__main__."))
    throw EditError("the class `" + name + "` is the script's own, so nothing can import it");
  return Refer(path, description.path, name);
}

std::string DraftFiles::Import(const std::string& path, const std::string& dotted,
                               const std::string& name) {
  File& file = At(path);
  for (const auto& [known, meaning] : file.imports) {
    if (meaning == dotted) return known;
  }
  if (Module* module = path != new_module_ ? source_.ModuleAt(path) : nullptr) {
    const NodeId binding = OnlyBinding(*module, name);
    if (binding != kNoNode && ImportedAs(module->tree(), binding) == dotted) return name;
    const ObjectId present = source_.GlobalIn(*module, name);
    if (present != kNoObject && Layers(source_).Locate(dotted) == ObjectIds{present}) return name;
  }
  std::string own = name;
  if (Has(path, name)) own = FreshName(path, library::IsClassName(name) ? name + "Base" : name);
  file.taken.insert(own);
  file.imports[own] = dotted;
  return own;
}

std::string DraftFiles::Copy(const std::string& path, const std::string& home,
                             const std::string& name) {
  if (path == home) return name;
  Module& module = network_.ModuleAt(home);
  const Tree& tree = module.tree();
  if (const std::string dotted = PlainImport(module, name); !dotted.empty())
    return Import(path, dotted, name);
  const NodeId definition = OnlyBinding(module, name);
  if (definition == kNoNode || tree.Parent(definition) != tree.root() ||
      !copying_.emplace(home, name).second) {
    throw EditError("`" + name + "` cannot be copied from " + home +
                    ": define the layer in a module that can be imported");
  }
  std::string text = Respelled(LinesOf(tree, definition), [&](const std::string& used, bool) {
    const bool is_bound = module.names().Own(used, tree.root()) != nullptr;
    return used == name || !is_bound ? used : Copy(path, home, used);
  });
  copying_.erase({home, name});
  if (!PlainImport(module, "annotations").empty())
    At(path).imports["annotations"] = "__future__.annotations";
  text = Replaced(text, "\r\n", "\n");
  if (path != new_module_) {  // An earlier edit may have left a copy.
    Module& own = network_.ModuleAt(path);
    const NodeId earlier = OnlyBinding(own, name);
    if (earlier != kNoNode && Replaced(LinesOf(own.tree(), earlier), "\r\n", "\n") == text)
      return name;
  }
  for (const char* head : {"class ", "def ", "super("}) {
    const std::string end = head[0] == 's' ? "," : "(";
    text = Replaced(text, std::string(head).append(name).append(end),
                    std::string(head).append(kOwnName).append(end));
  }
  return Define(path, name, text);
}

}  // namespace irtool::network
