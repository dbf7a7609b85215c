#include "rewrite/network/constructors.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/python/edit_expression.h"
#include "ir/python/edit_statement.h"
#include "ir/python/parser.h"
#include "rewrite/network/afterwards.h"
#include "rewrite/network/file_edits.h"
#include "rewrite/network/origins.h"
#include "rewrite/network/subclasses.h"

namespace irtool::network {
namespace {

// Whether the call names its class, which no argument of the code around it can change.
bool NamesItsClass(SourceObjects& source, ObjectId thing) {
  const Ref site = source.SitesOf(thing)[0];
  if (source.IsUnknown(thing) || site.module == nullptr) return false;
  const NodeId callee = Callee(site.tree(), site.node);
  if (DottedName(site.tree(), callee).empty()) return false;
  const Variable* variable = site.module->names().VariableOf(BaseOfAttributes(site.tree(), callee));
  return variable != nullptr && variable->scope == site.tree().root() &&
         source.ValueOf(site.At(callee)) == source.ClassOf(thing);
}

// Whether the code does nothing with the call's result that only the old layer could take.
bool IsOnlyStored(Ref site) {
  const Tree& tree = site.tree();
  const NodeId parent = tree.Parent(site.node);
  if (Postfix(tree, site.node, Kind::kAttribute) != kNoNode) return false;
  if (!tree.Is(parent, Kind::kAssign)) return true;
  if (!tree.Is(tree.First(parent), Kind::kName)) {
    return std::ranges::none_of(
        site.module->names().Occurrences(tree.Name(tree.First(parent))), [&](NodeId id) {
          return tree.Is(id, Kind::kAttribute) && Postfix(tree, id, Kind::kAttribute) != kNoNode;
        });
  }
  return std::ranges::none_of(
      site.module->names().VariableOf(tree.First(parent))->reads,
      [&](NodeId read) { return Postfix(tree, read, Kind::kAttribute) != kNoNode; });
}

struct Choice {
  const SlotChange* change;
  ObjectId thing;
};

// Picks a call for each change, if there is one that builds no other layer.
bool ChooseSites(DraftFiles& files, const Origins& origins,
                 const std::map<Slot*, SlotChange>& changes, std::map<Ref, Choice>& chosen) {
  SourceObjects& source = files.source();
  std::map<Ref, std::set<std::string>> uses;
  for (const auto& [slot, candidates] : origins) {
    const auto change = changes.find(slot);
    for (const ObjectId thing : candidates) {
      for (const Ref site : source.SitesOf(thing)) {
        uses[site].insert(change != changes.end() ? change->second.signature : "");
      }
    }
  }
  for (const auto& [slot, change] : changes) {
    const auto known = origins.find(slot);
    const auto has_site = [&](ObjectId thing) {
      return !source.SitesOf(thing).empty() && source.SitesOf(thing)[0].module != nullptr;
    };
    if (known == origins.end() || known->second.empty() ||
        !std::ranges::all_of(known->second, has_site))
      return false;
    for (const ObjectId thing : known->second) {
      const std::vector<Ref> sites = source.SitesOf(thing);
      const bool is_named = NamesItsClass(source, thing);
      const auto serves = [&](Ref site) {
        if (site.module == nullptr || uses[site].size() != 1 ||
            files.MustStay(site.module->path(), site.node))
          return false;
        if (!change.methods.empty()) return site == sites[0] && is_named;
        return slot->history.empty() || IsOnlyStored(site);
      };
      // The outermost is the least likely to build layers of other networks too.
      const auto site = std::find_if(sites.rbegin(), sites.rend(), serves);
      if (site == sites.rend()) return false;
      chosen[*site] = {&change, thing};
    }
  }
  return true;
}

void Apply(DraftFiles& files, Ref site, const Choice& choice) {
  SourceObjects& source = files.source();
  const std::string& path = site.module->path();
  DraftFiles::File& file = files.At(path);
  if (file.tree->source().text() != site.tree().source().text()) {
    throw EditError(path + " has changed since the network was loaded");
  }
  Editor& editor = file.editor;
  const SlotChange& change = *choice.change;
  const Slot& slot = *change.slot;
  NodeId call = site.node;
  if (!file.tree->IsAttached(call)) return;  // It was an argument of a call that is replaced.
  bool is_named = site == source.SitesOf(choice.thing)[0] && NamesItsClass(source, choice.thing);
  if (!slot.history.empty()) {
    call = python::ParseExpression(editor, files.CarryHeld(path, *slot.maker)[0].constructor);
    python::Replace(editor, site.node, call);
    is_named = library::IsClassName(DottedName(*file.tree, file.tree->First(call)));
  } else if (!change.methods.empty()) {
    UseEditedSubclass(files, path, call, slot.Occupant(), change.methods);
  }
  if (slot.wrapper != nullptr && !slot.erased)
    UseWrappingSubclass(files, path, call, is_named, *slot.wrapper);
}

// Whether the change is one other call in the place of the layer's own.
bool FitsACall(DraftFiles& files, const SlotChange& change) {
  const Slot& slot = *change.slot;
  if (slot.history.empty()) {
    return std::ranges::none_of(change.methods, [&](const Body* method) {
      return files.IsReadOnly(method->path) || files.HoldsShared(method);
    });
  }
  if (files.HoldsShared(slot.maker)) return false;
  // The constructor would go on to tie the new layer.
  return slot.original != kNoObject && slot.history.size() == 1 && !slot.history[0]->converts &&
         change.methods.empty() && !files.network().layers().Describe(slot.original).is_tied;
}

// False, with nothing done, unless the calls can say all the changes.
bool EditCalls(DraftFiles& files, const std::map<Slot*, SlotChange>& changes) {
  if (changes.empty()) return true;
  if (files.stands_apart() || !std::ranges::all_of(changes, [&](const auto& each) {
        return FitsACall(files, each.second);
      }))
    return false;
  std::map<Ref, Choice> chosen;
  bool found = false;
  ForEachOrigins(files.network(), files.source(), [&](const Origins& origins) {
    chosen.clear();
    return found = ChooseSites(files, origins, changes, chosen);
  });
  if (!found) return false;
  // In the order of the source, so that the result does not depend on addresses.
  std::vector<std::pair<Ref, Choice>> sites(chosen.begin(), chosen.end());
  std::ranges::sort(sites, {}, [](const auto& entry) {
    return std::pair(entry.first.module->path(), entry.first.tree()[entry.first.node].origin.begin);
  });
  for (const auto& [site, choice] : sites) Apply(files, site, choice);
  return true;
}

Builder BuilderAt(Ref definition) {
  const Tree& tree = definition.tree();
  const std::string without_arguments = tree.Is(definition.node, Kind::kFunctionDef)
                                            ? std::string(tree.Name(definition.node)) + "()"
                                            : "def __init__(self):";
  return {definition.module->path(), definition.node,
          tree.OriginText(definition.node).find(without_arguments) != std::string::npos};
}

void EditInNewModule(DraftFiles& files, const std::map<Slot*, SlotChange>& changes,
                     const std::vector<Body*>& root_methods) {
  const std::string root_class = AddRootToNewModule(files, root_methods);
  DraftFiles::File& file = files.At(files.new_module());
  const NodeId last = file.tree->Last(file.tree->Last(file.first_definition));
  for (const std::string& statement :
       ChangesAfterwards(files, {files.new_module(), file.first_definition}, changes, root_methods,
                         root_methods.empty() ? "" : root_class)) {
    python::InsertBefore(file.editor, last,
                         python::ParseStatement(file.editor, Lines({statement}, "", "    ")));
  }
}

}  // namespace

Statements EditConstructors(DraftFiles& files, const Forks& forks,
                            const std::vector<Slot*>& slots) {
  Network& network = files.network();
  const auto root_fork = forks.find(&network.root());
  const std::vector<Body*> root_methods =
      root_fork != forks.end() ? root_fork->second : std::vector<Body*>();
  std::map<Slot*, SlotChange> changes = CollectChanges(network, forks, slots);
  const bool has_setups = std::ranges::any_of(
      network.layers().instances(), [](const Instance& each) { return !each.setups.empty(); });
  if (!has_setups && EditCalls(files, changes)) changes.clear();
  if (!has_setups && changes.empty() && root_methods.empty()) return {};

  const Ref root = files.sharing().ClassOf(network.root().object);
  const Ref factory = files.sharing().factory();
  const bool has_factory =
      factory.module != nullptr && factory.tree().Is(factory.node, Kind::kFunctionDef);
  if (files.stands_apart() || (root.module == nullptr && !has_factory)) {
    EditInNewModule(files, changes, root_methods);
    return {};
  }
  const bool is_root_shared = !root_methods.empty() || root.module == nullptr ||
                              files.sharing().IsShared(root.module->path(), root.node);
  // A live network may not have come from its factory, so its class keeps the edit if it can.
  if (is_root_shared && has_factory &&
      !(network.layers().objects().IsLive() && root.module != nullptr && CanSplitRoot(files))) {
    const Builder builder = BuilderAt(factory);
    const std::string root_class =
        root_methods.empty()
            ? ""
            : ProvideEditedSubclass(files, builder.path, network.root().object, root_methods);
    ChangeInFactory(files, factory,
                    ChangesAfterwards(files, builder, changes, root_methods, root_class));
    return {};
  }
  Statements additions = ChangesAfterwards(files, BuilderAt(root), changes);
  if (!is_root_shared) return additions;
  SplitRoot(files, root_methods, additions);
  return {};
}

}  // namespace irtool::network
