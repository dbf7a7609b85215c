#include "ir/values/follow/accesses.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/support/words.h"
#include "ir/values/classes.h"

namespace irtool::evaluate {
namespace {

using Role = Object::Role;

// Its modules, each once.
std::vector<Module*> ModulesOf(const Uses& family) {
  std::vector<Module*> modules;
  for (const Use& relative : family) {
    if (modules.empty() || modules.back() != relative.ref.module)
      modules.push_back(relative.ref.module);
  }
  return modules;
}

Value OwnerOf(Evaluator& evaluator, Module& module, const Reflection& reflection) {
  return reflection.has_any_owner ? Value{kLost} : evaluator.Of({&module, reflection.owner});
}

}  // namespace

Uses Reflections(Evaluator& evaluator, Ref class_definition, Role role, Mention mention) {
  const Project::Search& search = evaluator.Find(*class_definition.module, mention, kAnyName);
  if (!search.unread.empty()) return {{Use::How::kUnread, class_definition, search.unread}};
  const Uses& family =
      evaluator.AskUses(About::kFamily, class_definition, static_cast<uint32_t>(role));
  std::vector<Module*> modules = ModulesOf(family);
  std::ranges::copy(search.modules, std::back_inserter(modules));
  Uses uses;
  for (Module* module : ModuleSet(modules.begin(), modules.end())) {
    for (const Reflection& reflection : module->reflections()) {
      const NodeId id = reflection.node;
      if (!(mention == Mention::kStore ? reflection.writes : reflection.reads)) continue;
      // One with a plain name is found by that name, unless it goes through `self`.
      if (reflection.name && module->tree().Name(reflection.owner) != "self") continue;
      // `exec` in a method has its `self` at hand.
      const bool is_own =
          reflection.owner == kNoNode &&
          IsAmong(family, {module, ClassOf(module->tree(), module->names().FrameOf(id))});
      if (reflection.owner != kNoNode ? MayBeOf(OwnerOf(evaluator, *module, reflection), family)
                                      : is_own && reflection.runs_text && reflection.writes)
        uses.push_back({Use::How::kByText, {module, id}});
    }
  }
  return uses;
}

Uses Accesses(Evaluator& evaluator, Ref class_definition, Role role, Mention mention,
              std::string_view name) {
  const Uses& family =
      evaluator.AskUses(About::kFamily, class_definition, static_cast<uint32_t>(role));
  const bool is_store = mention == Mention::kStore;
  Uses uses;
  std::ranges::copy_if(family, std::back_inserter(uses), &Use::is_open);
  const auto add_attributes = [&](Module* module, bool is_own) {
    const Tree& tree = module->tree();
    for (const NodeId id : module->names().Occurrences(name)) {
      if (!tree.Is(id, Kind::kAttribute) || (tree[id].variant != Variant::kPlain) != is_store ||
          IsOwnAttribute(tree, id) != is_own)
        continue;
      const Ref owner{module, tree.First(id)};
      if (is_own ? IsAmong(family, ClassOfSelf(owner)) : MayBeOf(evaluator.Of(owner), family))
        uses.push_back({Use::How::kRead, {module, id}});
    }
  };
  const auto reaches = [&](Ref id) { return Reaches(evaluator, id, mention, name); };
  for (Module* module : ModulesOf(family)) add_attributes(module, true);
  for (const Use& use :
       evaluator.AskUses(is_store ? About::kReflectiveStores : About::kReflectiveReads,
                         class_definition, static_cast<uint32_t>(role))) {
    if (use.is_open() || reaches(use.ref)) uses.push_back(use);
  }
  // The rest of the project could add nothing to "any code may".
  if (std::ranges::any_of(uses, &Use::is_open)) return uses;
  const Project::Search& search = evaluator.Find(*class_definition.module, mention, name);
  if (!search.unread.empty()) uses.push_back({Use::How::kUnread, class_definition, search.unread});
  for (Module* module : search.modules) {
    add_attributes(module, false);
    for (const Reflection& reflection : module->reflections()) {
      const NodeId id = reflection.node;
      if (reflection.name && reflection.owner != kNoNode && reaches({module, id}) &&
          MayBeOf(OwnerOf(evaluator, *module, reflection), family))
        uses.push_back({Use::How::kByText, {module, id}});
    }
  }

  return uses;
}

bool Reaches(Evaluator& evaluator, Ref node, Mention mention, std::string_view name) {
  const Reflection reflection = *ReflectionAt(node.tree(), node.node);
  if (!reflection.MayReach(name) ||
      !(mention == Mention::kStore ? reflection.writes : reflection.reads))
    return false;
  if (!reflection.is_dict) return true;
  // Settings are listed everywhere, and a layer that turned up among them would only be printed.
  if (mention == Mention::kRead)
    return reflection.name || reflection.owner == kNoNode ||
           evaluator.Of(node.At(reflection.owner)).MayBe(kObject);
  return node.tree()[reflection.result].variant == Variant::kStore ||
         std::ranges::any_of(
             evaluator.UsesOf(node.At(reflection.result), Sharing::kObject), [](const Use& use) {
               return use.how == Use::How::kWritten || use.how >= Use::How::kEscape ||
                      (use.how == Use::How::kAttribute &&
                       !Words{"items keys values get copy"}.Contains(
                           use.ref.tree().Name(use.ref.node)));
             });
}

Value StoredBy(Evaluator& evaluator, const Use& access) {
  if (access.how == Use::How::kRead) return evaluator.Ask(About::kTarget, access.ref);
  const NodeId value =
      access.is_open() ? kNoNode : ReflectionAt(access.ref.tree(), access.ref.node)->value;
  return value != kNoNode ? evaluator.Of(access.ref.At(value))
                          : Value{.sorts = kLost, .origin = access.ref};
}

}  // namespace irtool::evaluate
