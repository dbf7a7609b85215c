// Subclasses of `torch.autograd.Function` that are called through an instance.
#include "ir/flow/syntax.h"
#include "ir/python/edit_expression.h"
#include "ir/python/edit_statement.h"
#include "ir/python/parser.h"
#include "ir/support/text.h"
#include "ir/support/words.h"
#include "rewrite/passes/upgrade/refinements.h"

namespace irtool::upgrade {
namespace {

// With nothing but `forward` and `backward`, an instance is no more than the context of one call.
std::vector<NodeId> MethodsToConvert(Site& site, NodeId subclass) {
  const Tree& tree = site.tree();
  std::vector<NodeId> methods;
  for (const NodeId member : tree.Children(tree.Last(subclass))) {
    if (member == python::Docstring(tree, tree.Last(subclass))) continue;
    if (!tree.Is(member, Kind::kFunctionDef) ||
        !Words{"forward backward"}.Contains(tree.Name(member)) ||
        tree.Child(member, Field::kDecorator) != kNoNode)
      site.Decline(member, "a context would not have this");
    methods.push_back(member);
  }
  if (tree.Next(tree.First(subclass)) != tree.Last(subclass))
    site.Decline(subclass, "it has other bases or decorators");
  return methods;
}

// `F()` becomes `F.apply`, which serves wherever the instance is only called.
std::vector<NodeId> InstancesToConvert(Site& site, NodeId subclass) {
  const Tree& tree = site.tree();
  const Variable& variable = *site.place.names().VariableOf(subclass);
  std::vector<NodeId> instances;
  for (const NodeId read : variable.reads) {
    const NodeId made = Postfix(tree, read, Kind::kCall);
    if (made == kNoNode || tree.Last(made) != tree.First(made)) {
      site.Decline(read, "the class is used in another way here");
    } else if (Postfix(tree, made, Kind::kCall) == kNoNode) {
      site.doubts.push_back({made, "this is right if the instance is only called"});
    }
    instances.push_back(made);
  }
  if (variable.scope == tree.root()) {
    if (const auto other = site.context.ImporterOf(tree.Name(subclass)))
      site.Decline(subclass, *other + " may import it");
  }
  if (instances.empty()) site.Decline(subclass, "its callers are not in this file");
  return instances;
}

// The instance shares its attributes with the context of each call, so its users stay as they are.
void KeepInstances(Site& site, NodeId subclass) {
  constexpr std::string_view kCall = R"(def __call__(self, *inputs):
    class Call(@torch.autograd.Function):
        def forward(ctx, *tensors):
            ctx.__dict__ = self.__dict__
            return type(self).forward(ctx, *tensors)

        backward = type(self).backward

    return Call.apply(*inputs))";
  const Tree& tree = site.tree();
  site.obstacles.clear();
  site.doubts.clear();
  for (const NodeId member : tree.Children(tree.Last(subclass))) {
    if (member != python::Docstring(tree, tree.Last(subclass)) &&
        !Words{"__init__ forward backward"}.Contains(tree.Name(member)))
      site.Decline(member, "a context would not have this");
  }
  if (tree.Next(tree.First(subclass)) != tree.Last(subclass))
    site.Decline(subclass, "it has other bases or decorators");
  for (const Use& use : site.context.values().UsesOf(subclass, Sharing::kObject)) {
    if (use.how == Use::How::kBase)
      site.Doubt("a context would not have the methods of its subclasses");
  }
  if (site.obstacles.empty()) site.advice = "add a `__call__` that runs it through `apply`";
  site.edit = [=, place = site.place](Editor& editor) {
    const NodeId body = editor.tree().Last(subclass);
    const std::string text = Replaced(Spell(editor, place, subclass, kCall), "    ",
                                      python::IndentUnit(editor, editor.tree().First(body)));
    const NodeId made = python::ParseStatement(editor, text);
    python::InsertStatement(editor, body, editor.tree().Last(body), made);
    editor.SetGap(body, made,
                  editor.Gap(body, made) + std::string(editor.tree().source().newline()));
  };
}

}  // namespace

bool InstanceFunction(Site& site) {
  const Tree& tree = site.tree();
  const NodeId subclass = tree.Parent(site.name);
  if (!tree.Is(subclass, Kind::kClassDef)) return false;
  const Variable* forward = site.place.names().Own("forward", subclass);
  if (forward == nullptr || !tree.Is(forward->bindings[0], Kind::kFunctionDef) ||
      tree.Child(forward->bindings[0], Field::kDecorator) != kNoNode)
    return false;
  // `apply` needs no `@staticmethod`.
  for (const NodeId read : site.place.names().VariableOf(subclass)->reads) {
    if (tree.Name(Postfix(tree, read, Kind::kAttribute)) == "apply") return false;
  }
  if (tree.Name(tree.First(forward->bindings[0])) != "self" ||
      site.place.names().Own("__call__", subclass) != nullptr)
    return false;

  site.edit = [methods = MethodsToConvert(site, subclass),
               instances = InstancesToConvert(site, subclass),
               name = std::string(tree.Name(subclass))](Editor& editor) {
    for (const NodeId method : methods) python::Decorate(editor, method, "staticmethod");
    for (const NodeId made : instances) {
      RequireAttached(editor.tree(), made);
      python::Replace(editor, made, python::ParseExpression(editor, name + ".apply"));
    }
  };
  if (!site.obstacles.empty() || !site.doubts.empty()) KeepInstances(site, subclass);
  for (const NodeId id : OwnNodes(tree, forward->bindings[0])) {
    const NodeId value = tree.Is(id, Kind::kReturn) ? tree.First(id) : kNoNode;
    const Variable* variable =
        tree.Is(value, Kind::kName) ? site.place.names().VariableOf(value) : nullptr;
    if (variable != nullptr && variable->bindings.size() == 1 &&
        tree.Is(variable->bindings[0], Kind::kParameter))
      site.doubts.push_back(
          {id, "its result is now a view of its input, which no later step may change in place"});
  }
  return true;
}

}  // namespace irtool::upgrade
