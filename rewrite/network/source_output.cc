#include "rewrite/network/source_output.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/network/survey.h"
#include "ir/python/parser.h"
#include "ir/support/words.h"
#include "rewrite/network/constructors.h"
#include "rewrite/network/file_edits.h"
#include "rewrite/network/plan.h"

namespace irtool::network {
namespace {

void RequireOwnSource(DraftFiles& files, const Body& body) {
  Network& network = files.network();
  if (body.path == files.portable)
    throw EditError("the function at " + Where(body.path, body.line) + " is irtool's own");
  if (network.FileAt(body.path).source().text().starts_with("# Made by irtool")) {
    throw EditError("the function at line " + std::to_string(body.line) +
                    " came from `get_network()`: make all the edits on one tree");
  }
}

// Whether the class's name is used as a value, so that code may build instances that are not known.
bool IsHandedOn(SourceObjects& source, Network& network, const Body& body) {
  Module* module = source.ModuleAt(body.path);
  const NodeId owner = ClassOfBody(network, body);
  if (module == nullptr || owner == kNoNode) return false;
  const Tree& tree = module->tree();
  // These reach any class by a string, as models that are built from a configuration do.
  for (const char* lookup : {"eval", "globals"}) {
    for (const NodeId id : module->names().Occurrences(lookup)) {
      if (tree.Is(id, Kind::kName)) return true;
    }
  }
  return std::ranges::any_of(module->names().Occurrences(tree.Name(owner)), [&](NodeId id) {
    const NodeId call = CallTaking(tree, id);
    const bool is_tested = Words{"super isinstance"}.Contains(DottedName(tree, tree.First(call)));
    return IsRead(tree, id) && Postfix(tree, id, Kind::kCall) == kNoNode &&
           Postfix(tree, id, Kind::kAttribute) == kNoNode &&
           !tree.Is(tree.Parent(id), Kind::kClassDef) && tree[id].field != Field::kAnnotation &&
           !is_tested;
  });
}

// Editing a plain function that a constructor calls too would change the weights that it builds.
bool IsUsedByConstructors(const Tree& file, NodeId definition) {
  return std::ranges::any_of(file.Subtree(file.root()).ToVector(), [&](NodeId id) {
    return file.Is(id, Kind::kName) && file[id].name == file[definition].name &&
           Postfix(file, id, Kind::kCall) != kNoNode &&
           std::ranges::any_of(file.Ancestors(id).ToVector(), [&](NodeId outer) {
             return file.Is(outer, Kind::kFunctionDef) && file.Name(outer) == "__init__";
           });
  });
}

void EditInPlace(DraftFiles& files, Body& body) {
  Network& network = files.network();
  Editor& editor = files.At(body.path).editor;
  try {
    ReplaceDefinition(editor, network.DefinitionOf(body),
                      files.Carry(body.path, body, body.Text()));
    if (body.held.empty()) return;
    const NodeId owner = ClassOfBody(network, body);
    if (owner == kNoNode)
      throw EditError("it is in no class that could build `self" + body.held[0].target + "`");
    AddToInit(editor, owner, body.tree().Name(body.code->function),
              Assignments(files.CarryHeld(body.path, body)));
  } catch (const EditError& error) {
    throw EditError("for the function at " + Where(body.path, body.line) + ", " + error.what());
  }
}

std::set<ObjectId> SharedNewLayers(Network& network, const Edited& edited) {
  std::set<const Body*> holders(edited.bodies.begin(), edited.bodies.end());
  for (const Slot* slot : edited.slots) {
    for (const auto& assignment : slot->history) holders.insert(assignment->maker);
    if (slot->wrapper != nullptr) holders.insert(slot->wrapper);
  }
  std::set<ObjectId> seen;
  std::set<ObjectId> shared;
  for (const Body* body : holders) {
    for (const Held& held : body->held) {
      if (network.layers().Describe(held.object).has_state && !seen.insert(held.object).second)
        shared.insert(held.object);
    }
  }
  return shared;
}

struct Copy {
  std::string path;
  std::string name;
};

// A plain function that others call too stays, and this network calls a copy. The callers' edits
// are for the caller to undo.
std::map<Body*, Copy> RedirectToCopies(DraftFiles& files, Edited& edited) {
  Network& network = files.network();
  const std::string root = RootPath(network);
  std::map<Body*, Copy> copies;
  std::map<std::string, Copy> by_text;
  std::vector<Body*> pending;
  std::ranges::copy_if(edited.reachable, std::back_inserter(pending),
                       [&](Body* body) { return edited.bodies.contains(body); });
  while (!pending.empty()) {
    Body& body = *pending.back();
    pending.pop_back();
    const Tree& file = network.FileAt(body.path);
    const NodeId definition = network.DefinitionOf(body);
    if (copies.contains(&body) || body.bound || file.Parent(definition) != file.root() ||
        !(files.MustStay(body.path, definition) || IsUsedByConstructors(file, definition)))
      continue;
    Copy& copy = by_text[body.path + Signature(body)];
    if (copy.name.empty()) {
      copy.path = files.IsReadOnly(body.path) ? root : body.path;
      if (files.IsReadOnly(copy.path)) copy.path = files.new_module();
      copy.name = files.FreshName(copy.path, std::string(file.Name(definition)) + "_edited");
    }
    copies[&body] = copy;
    for (Body* caller : edited.reachable) {
      for (const Item* call : DirectCalls(*caller)) {
        if (call->bodies[0] != &body) continue;
        const std::string name = files.IsReadOnly(caller->path)
                                     ? copy.name
                                     : files.Refer(caller->path, copy.path, copy.name);
        Editor& editor = network.Edit(*caller);
        editor.Swap(caller->tree().First(call->node), python::ParseExpression(editor, name));
        if (edited.bodies.insert(caller).second) pending.push_back(caller);
      }
    }
  }
  return copies;
}

void AddCopy(DraftFiles& files, Body& body, const Copy& copy) {
  const std::string head = "def " + std::string(body.name());
  if (!body.held.empty())
    throw EditError("the function at " + Where(body.path, body.line) +
                    " is in no class that could build `self" + body.held[0].target + "`");
  std::string text = files.Carry(copy.path, body, body.Text());
  text.replace(text.find(head), head.size(), "def " + copy.name);
  DraftFiles::File& file = files.At(copy.path);
  const bool is_beside = copy.path == body.path;
  AddDefinition(file.editor, is_beside ? files.network().DefinitionOf(body) : file.first_definition,
                !is_beside, text);
}

}  // namespace

std::string RootPath(Network& network) {
  const std::string& path = network.layers().Describe(network.root().object).path;
  const Body* entry = network.EntryOf(network.root());
  return path.empty() && entry != nullptr ? entry->path : path;
}

SourceOutput WriteSource(Network& network, const std::string& portable, bool stands_apart) {
  const Survey survey = TakeSurvey(network, network.root());
  Edited edited = FindEdits(network, survey.bodies);
  std::optional<SourceObjects> own;
  auto* source = dynamic_cast<SourceObjects*>(&network.layers().objects());
  if (source == nullptr) {
    const std::string path = RootPath(network);
    source =
        &own.emplace(path, path.empty() ? Source::FromText("") : network.FileAt(path).source());
  }
  DraftFiles files(network, *source, RootPath(network), stands_apart);
  files.portable = portable;
  files.shared_layers = SharedNewLayers(network, edited);
  SourceOutput output;
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (const EditError& error) {
      output.problems.emplace_back(error.what());
    }
  };

  const Trial trial(network);
  std::map<Body*, Copy> copies;
  attempt([&] { copies = RedirectToCopies(files, edited); });
  std::map<std::pair<std::string, int>, std::vector<Body*>> by_function;
  for (Body* body : edited.reachable) {
    if (!body->path.empty() && !copies.contains(body))
      by_function[{body->path, body->line}].push_back(body);
  }
  Forks forks;
  std::vector<Body*> in_place;
  const bool has_unknown_layers = !Unsettled(network, survey).empty();
  for (const auto& [place, bodies] : by_function) {
    if (std::ranges::none_of(bodies, [&](Body* body) { return edited.bodies.contains(body); }))
      continue;
    attempt([&, &bodies = bodies] {
      RequireOwnSource(files, *bodies[0]);
      const std::string first = Signature(*bodies[0]);
      const Instance* one = bodies[0]->instance;
      const bool may_miss_some = has_unknown_layers && one->defined_as.empty() &&
                                 one != &network.root() && IsHandedOn(*source, network, *bodies[0]);
      const bool is_shared = files.MustStay(bodies[0]->path, network.DefinitionOf(*bodies[0]));
      const bool holds_shared =
          bodies[0]->instance != &network.root() && files.HoldsShared(bodies[0]);
      if (!may_miss_some && !is_shared && !holds_shared &&
          std::ranges::all_of(bodies, [&](Body* body) { return Signature(*body) == first; })) {
        return in_place.push_back(bodies[0]);
      }
      for (Body* body : bodies) {
        if (edited.bodies.contains(body)) forks[body->instance].push_back(body);
      }
    });
  }
  if (const auto root = forks.find(&network.root()); root != forks.end()) {
    // The root's class gets a subclass, which then takes all of its edits.
    const auto is_of_root = [&](Body* body) {
      return body->bound && body->instance == root->first;
    };
    std::ranges::copy_if(in_place, std::back_inserter(root->second), is_of_root);
    std::erase_if(in_place, is_of_root);
  }
  Statements last;
  attempt([&] { last = EditConstructors(files, forks, edited.slots); });
  for (Body* body : in_place) attempt([&] { EditInPlace(files, *body); });
  std::set<std::string> copied;
  for (Body* body : edited.reachable) {
    const auto copy = copies.find(body);
    if (copy != copies.end() && copied.insert(copy->second.path + copy->second.name).second)
      attempt([&] { AddCopy(files, *body, copy->second); });
  }
  if (!last.empty()) {
    const Ref root = files.sharing().ClassOf(network.root().object);
    attempt([&] { AddToInit(files.At(root.module->path()).editor, root.node, "", last); });
  }

  files.Finish();
  for (auto& [path, file] : files.all()) {
    const Source& old = file.tree->source();
    std::string text = python::PrintVerified(*file.tree);
    if (text == old.text()) continue;
    const std::string before = path != files.new_module() ? old.Bytes() : "";
    output.files.push_back({path, before, old.Encode(text), std::move(text)});
  }
  return output;
}

}  // namespace irtool::network
