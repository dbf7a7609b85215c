#include "rewrite/network/mentions.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "ir/flow/syntax.h"
#include "ir/network/lookup.h"
#include "ir/operators/library.h"

namespace irtool::network {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> NamesBoundBy(const Tree& tree, NodeId statement) {
  std::vector<std::string> names;
  for (NodeId id = statement; id != kNoNode;) {
    const bool is_definition = tree.Is(id, Kind::kFunctionDef) || tree.Is(id, Kind::kClassDef);
    if (is_definition || (tree.Is(id, Kind::kName) && IsBinding(tree[id])))
      names.emplace_back(tree.Name(id));
    id = is_definition || tree.First(id) == kNoNode ? tree.SkipSubtree(id, statement)
                                                    : tree.First(id);
  }
  return names;
}

}  // namespace

Ref TopOf(Ref node) {
  while (node.tree().Parent(node.node) != node.tree().root())
    node.node = node.tree().Parent(node.node);
  return node;
}

void Mentions::ReadProject() {
  const std::string& own = source_.module().path();
  texts_[own] = source_.module().tree().source().text();
  std::error_code ignored;
  if (!fs::is_regular_file(own, ignored)) return;
  top_ = ProjectTopOf(FolderOf(own));
  for (const char* marker : {".git", "pyproject.toml", "setup.py"})
    is_marked_ |= fs::exists(PathIn(top_, marker), ignored);
  const Index& index = source_.project().IndexAround(source_.module());
  is_incomplete_ = !index.is_complete();
  for (const Index::File& file : index.files()) {
    if (file.path.ends_with(".py") && access(file.path.c_str(), R_OK) == 0)
      texts_.try_emplace(file.path, ReadFile(file.path));
  }
}

bool Mentions::AreOneProject(Ref mention, Ref definition) const {
  return is_marked_ ||
         mention.module->path().starts_with(FolderOf(definition.module->path()) + "/");
}

// What an import brings in counts unless it is seen to be something else.
bool Mentions::MayMean(Ref mention, Ref definition) {
  const Tree& tree = mention.tree();
  const NodeId base = BaseOfAttributes(tree, mention.node);
  if (tree[mention.node].variant != Variant::kPlain) return false;
  // As in `import_module(name).Block`.
  const bool may_be_of_module = base != mention.node &&
                                definition.tree().Is(definition.node, Kind::kClassDef) &&
                                AreOneProject(mention, definition);
  if (!tree.Is(base, Kind::kName)) return may_be_of_module;
  const Variable* variable = mention.module->names().VariableOf(base);
  const bool is_imported =
      variable == nullptr || std::ranges::any_of(variable->bindings, [&](NodeId id) {
        return tree.Is(tree.Parent(id), Kind::kAlias);
      });
  if (!is_imported)
    return may_be_of_module || (base == mention.node && mention.module == definition.module &&
                                variable->scope == tree.root());

  const ObjectId meant = source_.ValueOf(mention);
  if (const Ref own = source_.DefinitionOf(meant); own.module != nullptr)
    return TopOf(own) == definition;
  const std::string dotted = source_.LibraryNameOf(meant);
  if (dotted.empty()) return true;
  // `sys.path` may lead to the file in a way that the import does not show. Folders that nothing
  // marks as one project may be several, and then it takes more than a like name.
  const std::string stem = StemOf(definition.module->path()) + "/";
  const std::string package = "/" + std::string(library::Package(dotted)) + "/";
  if (is_marked_ || tree.source().text().find("sys.path") != stem.npos)
    return stem.find(package) != stem.npos;
  return stem.starts_with(top_ + package);
}

void Mentions::AddReflective(Ref definition, std::vector<Ref>& mentions) {
  const std::string name(definition.tree().Name(definition.node));
  const std::string quoted[] = {'"' + name + '"', '\'' + name + '\'', "eval(", "globals(",
                                "getattr("};
  for (const auto& [path, text] : texts_) {
    const auto has = [&text = text](const std::string& word) {
      return text.find(word) != text.npos;
    };
    Module* module = std::ranges::any_of(quoted, has) ? source_.ModuleAt(path) : nullptr;
    if (module == nullptr) continue;
    const Tree& tree = module->tree();
    for (const NodeId id : has(quoted[0]) || has(quoted[1]) ? tree.Subtree(tree.root()).ToVector()
                                                            : std::vector<NodeId>()) {
      if (StringLiteral(tree, id) == name && tree.Is(TopOf({module, id}).node, Kind::kClassDef) &&
          AreOneProject({module, id}, definition))
        mentions.push_back({module, id});
    }
    for (const std::string_view builtin : {"eval", "globals", "getattr"}) {
      for (const NodeId id : module->names().Occurrences(builtin)) {
        const NodeId call = tree.Is(id, Kind::kName) ? Postfix(tree, id, Kind::kCall) : kNoNode;
        if (call == kNoNode) continue;
        ObjectId reached = kNoObject;
        if (builtin != "getattr") {
          reached = source_.GlobalIn(*module, name);
        } else if (const std::vector<NodeId> given = Arguments(tree, call).ToVector();
                   given.size() > 1 && StringLiteral(tree, given[1]).value_or(name) == name) {
          const ObjectId owner = source_.ValueOf({module, given[0]});
          // A search of an installed package is slow, and finds nothing of the project's.
          const Module* file = source_.FileOf(owner);
          const bool may_have = source_.Describe(owner).role == Role::kModule &&
                                (file == nullptr || !IsInstalled(file->path()) ||
                                 IsInstalled(definition.module->path()));
          const ObjectIds found = may_have ? source_.Attribute(owner, name) : ObjectIds();
          if (!found.empty()) reached = found[0];
        }
        if (source_.DefinitionOf(reached) == definition) mentions.push_back({module, call});
      }
    }
  }
}

const std::vector<Ref>& Mentions::Of(Ref definition) {
  const auto [entry, is_new] = mentions_.try_emplace(definition);
  if (!is_new) return entry->second;
  if (texts_.empty()) ReadProject();
  std::vector<std::string> names = NamesBoundBy(definition.tree(), definition.node);
  for (size_t i = 0; i < names.size(); ++i) {
    const std::string name = names[i];
    for (const auto& [path, text] : texts_) {
      Module* module = text.find(name) != text.npos ? source_.ModuleAt(path) : nullptr;
      if (module == nullptr) continue;
      const Tree& tree = module->tree();
      for (const NodeId statement : module->names().imports()) {
        for (const NodeId alias : tree.Children(statement)) {
          const std::string bound(tree.Name(tree.First(alias)));
          if (tree.Name(alias) == name && std::ranges::count(names, bound) == 0)
            names.push_back(bound);
        }
      }
      for (const NodeId id : module->names().Occurrences(name)) {
        const bool is_use = tree.Is(id, Kind::kAttribute) || IsRead(tree, id);
        if (is_use && MayMean({module, id}, definition)) entry->second.push_back({module, id});
      }
    }
  }
  if (definition.tree().Is(definition.node, Kind::kClassDef))
    AddReflective(definition, entry->second);
  return entry->second;
}

}  // namespace irtool::network
