#include "rewrite/network/source_output.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/network/survey.h"
#include "ir/python/parser.h"
#include "ir/support/words.h"
#include "rewrite/importer.h"
#include "rewrite/network/constructors.h"
#include "rewrite/network/file_edits.h"
#include "rewrite/network/plan.h"

namespace irtool::network {
namespace {

void RequireOwnSource(Network& network, const Body& body) {
  if (network.IsFrameworkCode(body)) {
    throw EditError("the function at " + Where(body.path, body.line) + " is the framework's own");
  }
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

// A plain function that a constructor calls too would change the weights that it builds.
void RequireUnusedByConstructors(Network& network, const Body& body) {
  const Tree& file = network.FileAt(body.path);
  if (ClassOfBody(network, body) != kNoNode) return;
  const Symbol name = file[network.DefinitionOf(body)].name;
  for (const NodeId id : file.Subtree(file.root())) {
    if (!file.Is(id, Kind::kName) || file[id].name != name ||
        Postfix(file, id, Kind::kCall) == kNoNode)
      continue;
    for (const NodeId ancestor : file.Ancestors(id)) {
      if (!file.Is(ancestor, Kind::kFunctionDef) || file.Name(ancestor) != "__init__") continue;
      throw EditError("a constructor calls it too, on line " +
                      std::to_string(file.source().PositionOf(file[id].origin.begin).line));
    }
  }
}

void EditInPlace(DraftFiles& files, Body& body) {
  Network& network = files.network();
  Editor& editor = files.At(body.path).editor;
  ReplaceDefinition(editor, network.DefinitionOf(body), body.Text());
  try {
    RequireUnusedByConstructors(network, body);
    files.ProvideNames(body.path, body);
    if (body.held.empty()) return;
    const NodeId owner = ClassOfBody(network, body);
    if (owner == kNoNode)
      throw EditError("it is in no class that could build `self" + body.held[0].target + "`");
    AddToInit(editor, owner, body.tree().Name(body.code->function), body.held);
  } catch (const EditError& error) {
    throw EditError("for the function at " + Where(body.path, body.line) + ", " + error.what());
  }
}

// A plain function that other networks call too stays, and this network calls a copy. Returns the
// name of the copy for each body. The callers' edits are for the caller to undo.
std::map<Body*, std::string> RedirectToCopies(DraftFiles& files, Edited& edited) {
  Network& network = files.network();
  std::map<Body*, std::string> copies;
  for (std::vector<Body*> pending(edited.bodies.begin(), edited.bodies.end()); !pending.empty();) {
    Body& body = *pending.back();
    pending.pop_back();
    const Tree& file = network.FileAt(body.path);
    const NodeId definition = network.DefinitionOf(body);
    if (copies.contains(&body) || body.bound || file.Parent(definition) != file.root() ||
        !files.sharing().IsShared(body.path, definition))
      continue;
    const std::string& name = copies[&body] =
        files.FreshName(body.path, std::string(file.Name(definition)) + "_edited");
    for (Body* caller : edited.reachable) {
      for (const Item* call : DirectCalls(*caller)) {
        if (call->bodies[0] != &body) continue;
        files.Import(caller->path, body.path, name);
        Editor& editor = network.Edit(*caller);
        editor.Swap(caller->tree().First(call->node), python::ParseExpression(editor, name));
        if (edited.bodies.insert(caller).second) pending.push_back(caller);
      }
    }
  }
  return copies;
}

void AddCopy(DraftFiles& files, Body& body, const std::string& name) {
  const std::string head = "def " + std::string(body.tree().Name(body.code->function));
  if (!body.held.empty())
    throw EditError("the function at " + Where(body.path, body.line) +
                    " is in no class that could build `self" + body.held[0].target + "`");
  std::string text = body.Text();
  text.replace(text.find(head), head.size(), "def " + name);
  files.ProvideNames(body.path, body);
  AddDefinition(files.At(body.path).editor, files.network().DefinitionOf(body), false, text);
}

}  // namespace

std::string RootPath(Network& network) {
  const std::string& path = network.layers().Describe(network.root().object).path;
  const Body* entry = network.EntryOf(network.root());
  return path.empty() && entry != nullptr ? entry->path : path;
}

SourceOutput WriteSource(Network& network) {
  const Survey survey = TakeSurvey(network, network.root());
  Edited edited = FindEdits(network, survey.bodies);
  std::optional<SourceObjects> own;
  auto* source = dynamic_cast<SourceObjects*>(&network.layers().objects());
  if (source == nullptr) {
    const std::string path = RootPath(network);
    source =
        &own.emplace(path, path.empty() ? Source::FromText("") : network.FileAt(path).source());
  }
  DraftFiles files(network, *source);
  SourceOutput output;
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (const EditError& error) {
      output.problems.emplace_back(error.what());
    }
  };

  const Trial trial(network);
  std::map<Body*, std::string> copies;
  attempt([&] { copies = RedirectToCopies(files, edited); });
  std::map<std::pair<std::string, int>, std::vector<Body*>> by_function;
  for (Body* body : edited.reachable) {
    if (!body->path.empty()) by_function[{body->path, body->line}].push_back(body);
  }
  std::map<Instance*, std::vector<Body*>> forks;
  std::vector<Body*> in_place;
  const bool has_unknown_layers = !Unsettled(network, survey).empty();
  for (const auto& [place, bodies] : by_function) {
    if (std::ranges::none_of(bodies, [&](Body* body) { return edited.bodies.contains(body); }))
      continue;
    attempt([&, &bodies = bodies] {
      RequireOwnSource(network, *bodies[0]);
      const std::string first = Signature(*bodies[0]);
      const Instance* one = bodies[0]->instance;
      const bool may_miss_some = has_unknown_layers && one->defined_as.empty() &&
                                 one != &network.root() && IsHandedOn(*source, network, *bodies[0]);
      const bool is_shared =
          !copies.contains(bodies[0]) &&
          files.sharing().IsShared(bodies[0]->path, network.DefinitionOf(*bodies[0]));
      if (!may_miss_some && !is_shared &&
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
  attempt([&] { EditConstructors(files, forks, edited.slots); });
  for (Body* body : in_place)
    attempt([&] {
      copies.contains(body) ? AddCopy(files, *body, copies[body]) : EditInPlace(files, *body);
    });

  for (auto& [path, file] : files.all()) {
    for (const auto& [name, dotted] : file.imports) AddImport(file.editor, name, dotted);
    const Source& old = file.tree->source();
    std::string text = python::PrintVerified(*file.tree);
    if (text != old.text())
      output.files.push_back({path, old.Bytes(), old.Encode(text), std::move(text)});
  }
  return output;
}

}  // namespace irtool::network
