#include "ir/network/detours.h"

#include <algorithm>

#include "ir/flow/syntax.h"

namespace irtool::network {
namespace {

class WrapperPaths {
 public:
  WrapperPaths(Layers& layers, Body& wrapper, ObjectId wrapped)
      : layers_(layers), wrapper_(wrapper), tree_(wrapper.tree()), wrapped_(wrapped) {}

  bool AllRunIt() { return OfBlock(wrapper_.block()) == Path::kRuns; }

 private:
  enum class Path : uint8_t { kRuns, kGoesOn, kReturnsWithout };  // From the best.

  bool IsWrapped(NodeId id) {
    const std::vector<Referent> meant = wrapper_.lookup().Of(id).referents;
    return !meant.empty() && std::ranges::all_of(meant, [&](const Referent& each) {
      return layers_.AreOneFunction(each.found, wrapped_);
    });
  }

  bool IsParameter(NodeId argument) {
    const NodeId name = tree_.Is(argument, Kind::kStarred) ? tree_.First(argument) : argument;
    return tree_.Is(name, Kind::kName) &&
           std::ranges::any_of(wrapper_.code->dataflow.ProvidersOf(name).bindings,
                               [&](NodeId id) { return tree_.Is(id, Kind::kParameter); });
  }

  // `function(self, x)`, or `checkpoint(function, self, x)`.
  bool IsRun(NodeId call) {
    const std::vector<NodeId> arguments = Arguments(tree_, call).ToVector();
    return IsWrapped(Callee(tree_, call)) ||
           (std::ranges::any_of(arguments, [&](NodeId id) { return IsWrapped(id); }) &&
            std::ranges::any_of(arguments, [&](NodeId id) { return IsParameter(id); }));
  }

  bool Runs(NodeId top) {
    for (NodeId id = top; id != kNoNode;) {
      if (tree_.Is(id, Kind::kCall) && IsRun(id)) return true;
      const bool chooses = tree_.Is(id, Kind::kIfExp);
      if (chooses && Runs(tree_.First(id)) && Runs(tree_.Last(id))) return true;
      id = chooses || tree_.First(id) == kNoNode ? tree_.SkipSubtree(id, top) : tree_.First(id);
    }
    return false;
  }

  Path OfStatement(NodeId statement) {
    const Kind kind = tree_[statement].kind;
    if (kind == Kind::kRaise) return Path::kRuns;
    if (!IsCompound(kind) || kind == Kind::kFunctionDef) {
      if (Runs(statement)) return Path::kRuns;
      return kind == Kind::kReturn ? Path::kReturnsWithout : Path::kGoesOn;
    }
    if (kind != Kind::kIf && kind != Kind::kMatch)
      return OfBlock(tree_.Child(statement, Field::kBody));
    const bool has_else = kind == Kind::kMatch || tree_.Child(statement, Field::kElse) != kNoNode;
    Path worst = has_else ? Path::kRuns : Path::kGoesOn;
    for (const NodeId child : tree_.Children(statement)) {
      const NodeId block = tree_.Is(child, Kind::kMatchCase) ? tree_.Last(child) : child;
      if (tree_.Is(block, Kind::kBlock)) worst = std::max(worst, OfBlock(block));
    }
    return worst;
  }

  Path OfBlock(NodeId block) {
    for (const NodeId statement : tree_.Children(block)) {
      if (const Path path = OfStatement(statement); path != Path::kGoesOn) return path;
    }
    return Path::kGoesOn;
  }

  Layers& layers_;
  Body& wrapper_;
  const Tree& tree_;
  ObjectId wrapped_;
};

std::string FindDetour(Network& network, Body& body) {
  Layers& layers = network.layers();
  Objects& objects = layers.objects();
  for (const ObjectId wrapper : objects.Wrappers(body.context.function)) {
    for (Body* code : network.FixedBodiesOf(*body.instance, wrapper)) {
      if (!AlwaysRuns(layers, *code, body.context.function))
        return "its decorator at " + Where(code->path, code->line) + " may run other code instead";
    }
  }
  if (&body != network.EntryOf(*body.instance)) return {};
  for (const ObjectId method : objects.Attribute(body.instance->object, "__call__")) {
    const ObjectId function = layers.Describe(method).function;
    for (Body* code : network.FixedBodiesOf(*body.instance, function)) {
      const Tree& tree = code->tree();
      const auto leads_on = [&](NodeId id) {
        return tree.Name(id) == network.entry_name() ||
               tree.Name(id).find("_call") != std::string::npos;
      };
      if (std::ranges::none_of(tree.Subtree(code->block()).ToVector(), leads_on))
        return "the `__call__` at " + Where(code->path, code->line) + " does not run it";
    }
  }
  return {};
}

}  // namespace

bool AlwaysRuns(Layers& layers, Body& wrapper, ObjectId wrapped) {
  return WrapperPaths(layers, wrapper, wrapped).AllRunIt();
}

const std::string& DetourAround(Network& network, Body& body) {
  if (!body.detour) body.detour = body.path.empty() ? "" : FindDetour(network, body);
  return *body.detour;
}

}  // namespace irtool::network
