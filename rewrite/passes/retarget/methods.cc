// `.cuda()` and `is_cuda`, of tensors and modules.
#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/python/edit_expression.h"
#include "ir/python/edit_statement.h"
#include "ir/python/parser.h"
#include "ir/support/words.h"
#include "rewrite/passes/retarget/moves.h"
#include "rewrite/passes/retarget/spelling.h"

namespace irtool::retarget {
namespace {

constexpr Words kSettings{"args opt opts options config cfg conf flags FLAGS hparams settings"};

// Whether a class's own `cuda` or `is_cuda` stands for PyTorch's, and so needs a twin for Ascend.
bool WrapsTorch(const Tree& tree, NodeId method) {
  for (const NodeId id : tree.Subtree(tree.Last(method))) {
    const Words telling{tree.Name(method) == "cuda" ? "cuda npu to _apply"
                                                    : "is_cuda is_npu device"};
    if (tree.Is(id, Kind::kAttribute) && telling.Contains(tree.Name(id))) return true;
  }
  return false;
}

// Callers that cannot be told from a tensor's will say `npu`, so the class gets that name too.
void AddTwin(RuleContext& context, NodeId method, const std::string& twin,
             std::vector<Move>& moves) {
  const Tree& tree = context.tree();
  if (context.module().names().Own(twin, ClassOf(tree, method)) != nullptr) return;
  const std::string statement = twin + " = " + std::string(tree.Name(method));
  moves.push_back({"method", method,
                   "this class has `" + std::string(tree.Name(method)) +
                       "`, and its callers will ask for `" + twin + "`",
                   "add `" + statement + "`", [=](Editor& editor) {
                     python::InsertStatement(editor, editor.tree().Parent(method), method,
                                             python::ParseStatement(editor, statement));
                   }});
  moves.back().needs_import = false;
}

// As in `import model` and `model = model.Net()`.
bool IsAssignedAfterImport(Module& module, NodeId id) {
  const Tree& tree = module.tree();
  const Variable* variable = tree.Is(id, Kind::kName) ? module.names().VariableOf(id) : nullptr;
  return variable != nullptr && std::ranges::any_of(variable->bindings, [&](NodeId binding) {
           return tree.Is(tree.StatementOf(binding), Kind::kAssign) &&
                  tree.Is(tree.Last(tree.StatementOf(binding)), Kind::kCall);
         });
}

// A module's member, a setting, or the user's own method or attribute.
bool IsAnothers(RuleContext& context, NodeId attribute) {
  const Tree& tree = context.tree();
  const NodeId receiver = tree.Unwrap(tree.First(attribute));
  const std::string dotted = DottedName(context.module(), attribute);
  if (dotted == "torch.Tensor.cuda" || dotted == "torch.nn.Module.cuda") return false;
  if (library::Package(dotted) == "torch" || kSettings.Contains(tree.Name(receiver))) return true;
  const auto has = [&](NodeId id, Object::Role role) {
    return std::ranges::count(context.values().Of(id).objects, role, &Object::role) > 0;
  };
  const bool is_call = Postfix(tree, attribute, Kind::kCall) != kNoNode;
  if ((has(receiver, Object::Role::kModule) ||
       (!dotted.empty() && has(receiver, Object::Role::kLibraryName))) &&
      !(is_call && IsAssignedAfterImport(context.module(), receiver)))
    return true;
  if (is_call)
    return has(attribute, Object::Role::kFunction) && tree.Name(Callee(tree, receiver)) != "super";
  if (has(receiver, Object::Role::kSelf) || has(receiver, Object::Role::kInstance)) return true;
  return tree.Name(attribute) == "cuda" && !context.values().Of(receiver).Is(sort::kTorch);
}

}  // namespace

void FindMethods(RuleContext& context, Routes& routes, std::vector<Move>& moves) {
  const Tree& tree = context.tree();
  Module& module = context.module();
  for (const auto& [old, now] :
       {std::pair<std::string, std::string>("cuda", "npu"), {"is_cuda", "is_npu"}}) {
    bool is_ambiguous = old == "is_cuda" && routes.Stores(old);
    for (const NodeId id : module.names().Occurrences(old)) {
      if (ClassOf(tree, id) == kNoNode) continue;
      if (WrapsTorch(tree, id)) AddTwin(context, id, now, moves);
      is_ambiguous |= !WrapsTorch(tree, id);
    }
    for (const NodeId id : module.names().Occurrences(old)) {
      if (!tree.Is(id, Kind::kAttribute) || tree[id].variant != Variant::kPlain ||
          IsAnothers(context, id))
        continue;
      Move move{"method", id, "`" + old + "` is for CUDA", "use `" + now + "`",
                [id, name = now](Editor& editor) { python::Rename(editor, id, name); }};
      const Value receiver = context.values().Of(tree.First(id));
      if (receiver.Is(sort::kArray | sort::kAnyTensor)) continue;
      if (!receiver.Is(sort::kTorch) && is_ambiguous)
        move.doubt = "this file has an `" + old + "` of its own, which may be meant";
      if (module.Imports("paddle")) move.doubt = "the receiver may be Paddle's";
      moves.push_back(std::move(move));
    }
  }
  for (const NodeId id : module.names().Occurrences("getattr")) {
    const NodeId name = tree.Next(tree.Next(id));
    if (kSettings.Contains(tree.Name(tree.Next(id)))) continue;
    if (StringLiteral(tree, name) == "cuda" && !routes.Stores("cuda")) {
      moves.push_back({"method", name, "`cuda` is for CUDA", "use `npu`",
                       [name](Editor& editor) { Respell(editor, name, "cuda", "npu"); }});
      moves.back().doubt = "the attribute may be a setting, and not the method";
    }
    if (StringLiteral(tree, name) != "is_cuda" || routes.Stores("is_cuda")) continue;
    moves.push_back({"method", name, "`is_cuda` is for CUDA", "use `is_npu`",
                     [name](Editor& editor) { Respell(editor, name, "cuda", "npu"); }});
  }
}

}  // namespace irtool::retarget
