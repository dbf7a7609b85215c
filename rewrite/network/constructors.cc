#include "rewrite/network/constructors.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/python/edit_expression.h"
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
  if (!tree.Is(parent, Kind::kAssign) || !tree.Is(tree.First(parent), Kind::kName)) return true;
  return std::ranges::none_of(
      site.module->names().VariableOf(tree.First(parent))->reads,
      [&](NodeId read) { return Postfix(tree, read, Kind::kAttribute) != kNoNode; });
}

struct Choice {
  const SlotChange* change;
  ObjectId thing;
};

// Picks a call for each change. Returns why it cannot, or nothing.
std::string ChooseSites(DraftFiles& files, const Origins& origins,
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
        !std::ranges::all_of(known->second, has_site)) {
      const Body* near = change.methods.empty()
                             ? (slot->maker != nullptr ? slot->maker : slot->wrapper)
                             : change.methods[0];
      return "the source does not show which call builds the layer " + PathOf(*slot) +
             (near != nullptr && !near->path.empty() ? " of " + Where(near->path, near->line) : "");
    }
    for (const ObjectId thing : known->second) {
      const std::vector<Ref> sites = source.SitesOf(thing);
      const bool is_named = NamesItsClass(source, thing);
      const auto serves = [&](Ref site) {
        if (site.module == nullptr || uses[site].size() != 1 ||
            files.sharing().IsShared(site.module->path(), site.node))
          return false;
        if (!change.methods.empty()) return site == sites[0] && is_named;
        return slot->maker == nullptr || IsOnlyStored(site);
      };
      // The outermost is the least likely to build layers of other networks too.
      const auto site = std::find_if(sites.rbegin(), sites.rend(), serves);
      if (site != sites.rend()) {
        chosen[*site] = {&change, thing};
        continue;
      }
      const Tree& tree = sites[0].tree();
      return "the call at " +
             Where(sites[0].module->path(),
                   tree.source().PositionOf(tree[sites[0].node].origin.begin).line) +
             (uses[sites[0]].size() != 1
                  ? " builds the edited layer " + PathOf(*slot) + " and others too"
                  : " does not name the class of the edited layer " + PathOf(*slot) +
                        ", or the code goes on to use that layer");
    }
  }
  return {};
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
  if (slot.maker != nullptr) {
    files.ProvideNames(path, *slot.maker);
    call = python::ParseExpression(editor, slot.maker->held[0].constructor);
    python::Replace(editor, site.node, call);
    is_named = library::IsClassName(DottedName(*file.tree, file.tree->First(call)));
  } else if (!change.methods.empty()) {
    UseEditedSubclass(files, path, call, source.DefinitionOf(source.ClassOf(choice.thing)),
                      change.methods);
  }

  if (const std::optional<Wrapping> wrapping = WrappingFor(files, path, change))
    UseWrappingSubclass(files, path, call, is_named, *wrapping);
}

// Whether other networks keep the changes from being made where the layers are built.
bool MeetsOtherNetworks(DraftFiles& files, const std::map<Slot*, SlotChange>& changes) {
  Sharing& sharing = files.sharing();
  bool meets = false;
  for (const auto& [slot, change] : changes) {
    for (const Body* method : change.methods)
      meets |= sharing.IsShared(method->path, files.network().DefinitionOf(*method));
  }
  ForEachOrigins(files.network(), files.source(), [&](const Origins& origins) {
    for (const auto& [slot, things] : origins) {
      for (const ObjectId thing : changes.contains(slot) ? things : ObjectIds()) {
        for (const Ref site : files.source().SitesOf(thing))
          meets |= site.module != nullptr && sharing.IsShared(site.module->path(), site.node);
      }
    }
    return meets;
  });
  return meets;
}

// Returns why it cannot, or nothing.
std::string EditCalls(DraftFiles& files, const std::map<Slot*, SlotChange>& changes) {
  if (changes.empty()) return {};
  std::string problem = "the source does not show how the network is built";
  std::map<Ref, Choice> chosen;
  bool named_a_line = false;
  ForEachOrigins(files.network(), files.source(), [&](const Origins& origins) {
    chosen.clear();
    const std::string reason = ChooseSites(files, origins, changes, chosen);
    if (reason.empty() || !named_a_line || reason.starts_with("the call")) problem = reason;
    named_a_line = problem.starts_with("the call");
    return reason.empty();
  });
  if (!problem.empty()) return problem;
  // In the order of the source, so that the result does not depend on addresses.
  std::vector<std::pair<Ref, Choice>> sites(chosen.begin(), chosen.end());
  std::ranges::sort(sites, {}, [](const auto& entry) {
    return std::pair(entry.first.module->path(), entry.first.tree()[entry.first.node].origin.begin);
  });
  for (const auto& [site, choice] : sites) Apply(files, site, choice);
  return {};
}

}  // namespace

void EditConstructors(DraftFiles& files, std::map<Instance*, std::vector<Body*>> forks,
                      const std::vector<Slot*>& slots) {
  Network& network = files.network();
  const std::vector<Body*> root_methods = std::move(forks[&network.root()]);
  forks.erase(&network.root());
  std::map<Slot*, SlotChange> changes = CollectChanges(network, forks, slots);
  const Ref root = files.sharing().ClassOf(network.root().object);
  const std::string problem = EditCalls(files, changes);
  if (problem.empty()) changes.clear();
  const Ref factory = files.sharing().factory();
  const bool has_factory =
      factory.module != nullptr && factory.tree().Is(factory.node, Kind::kFunctionDef);
  if (!changes.empty() &&
      ((root.module == nullptr && !has_factory) || !MeetsOtherNetworks(files, changes)))
    throw EditError(problem);
  if (root_methods.empty() && changes.empty()) return;
  const bool is_root_shared = !root_methods.empty() || root.module == nullptr ||
                              files.sharing().IsShared(root.module->path(), root.node);
  // A live network may not have come from its factory, so its class keeps the edit if it can.
  if (is_root_shared && has_factory &&
      !(network.layers().objects().IsLive() && CanSplitRoot(files)))
    return ChangeInFactory(files, factory,
                           ChangesAfterwards(files, factory, changes, root_methods));
  const std::vector<Held> additions =
      changes.empty() ? std::vector<Held>() : ChangesAfterwards(files, root, changes);
  if (is_root_shared) return SplitRoot(files, root_methods, additions);
  AddToInit(files.At(root.module->path()).editor, root.node, network.entry_name(), additions);
}

}  // namespace irtool::network
