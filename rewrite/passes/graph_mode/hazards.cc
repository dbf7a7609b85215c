#include "rewrite/passes/graph_mode/hazards.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/support/words.h"

namespace irtool::graph_mode {
namespace {

constexpr Words kModules{"mindspore.common.initializer. mindspore.context. mindspore.log."};
constexpr std::string_view kToInit = "do this in `__init__`, or outside the network";

struct Syntax {
  Kind kind;
  std::string_view rule;
  std::string_view what;
  std::string_view advice;
};

constexpr Syntax kSyntax[] = {
    {Kind::kTry, "try", "`try`", "test the condition with `if`"},
    {Kind::kYield, "syntax", "`yield`", "return a list"},
    {Kind::kYieldFrom, "syntax", "`yield from`", "return a list"},
    {Kind::kSet, "syntax", "a set literal", "use a tuple"},
    {Kind::kSetComp, "syntax", "a set comprehension", "use a list comprehension"},
    {Kind::kDelete, "syntax", "`del`", "remove it; the compiler frees values itself"},
    {Kind::kNonlocal, "syntax", "`nonlocal`", "return the new value"},
    {Kind::kImport, "syntax", "`import`", "move it to the top of the file"},
    {Kind::kImportFrom, "syntax", "`import`", "move it to the top of the file"},
    {Kind::kClassDef, "syntax", "a nested class", "move it to the top level"},
    {Kind::kNamedExpr, "syntax", "`:=`", "assign in a statement of its own"},
    {Kind::kMatch, "syntax", "`match`", "use `if` and `elif`"},
};

class Finder {
 public:
  Finder(Values& values, Ref function)
      : values_(values), function_(function), tree_(function.tree()) {}

  std::vector<Hazard> Run() {
    for (const NodeId id : OwnNodes(tree_, function_.node)) {
      const Kind kind = tree_[id].kind;
      if (tree_[id].field == Field::kAnnotation) continue;
      const auto* syntax = std::ranges::find(kSyntax, kind, &Syntax::kind);
      if (syntax != std::end(kSyntax))
        found_.push_back({syntax->rule, id, std::string(syntax->what), syntax->advice});
      if (IsLoop(kind) && tree_.Child(id, Field::kElse) != kNoNode)
        found_.push_back({"syntax", id, "a loop's `else`", "use a flag"});
      if (kind == Kind::kIf || kind == Kind::kWhile)
        AddBranchHazards(values_, function_.At(id), found_);
      if (kind == Kind::kCompare) Identity(id);
      if (kind == Kind::kWithItem) With(tree_.First(id));
      if (kind == Kind::kCall) Call(id);
      if (kind == Kind::kName && tree_[id].variant == Variant::kStore) Binding(id);
      if (kind == Kind::kAttribute && tree_[id].variant == Variant::kStore) Store(id);
    }
    return std::move(found_);
  }

 private:
  Value Of(NodeId id) { return values_.Of(function_.At(id)).Hopeful(); }

  bool IsCell(const Value& value) {
    return value.Is(sort::kCell | sort::kLayers | sort::kObject) &&
           std::ranges::all_of(value.objects, [&](const Object& each) {
             if (each.role == Object::Role::kOperator) return library::IsCellClass(each.name);
             return each.role >= Object::Role::kInstance && values_.IsCell(each.ref);
           });
  }

  void With(NodeId manager) {
    const Value value = Of(manager);
    const Value maker = tree_.Is(manager, Kind::kCall) ? Of(tree_.First(manager)) : Value();
    const bool is_own = value.Is(sort::kObject) && value.objects[0].role == Object::Role::kInstance;
    const bool is_plain =
        is_own && value.objects[0]
                          .ref.tree()[value.objects[0].ref.tree().First(value.objects[0].ref.node)]
                          .field != Field::kDecorator;
    const std::string_view name =
        maker.objects.size() == 1 ? std::string_view(maker.objects[0].name) : "";
    if (is_plain || name.ends_with("._no_grad") || name == "builtins.open" ||
        name.starts_with("contextlib."))
      found_.push_back({"syntax", manager, "`with` on anything but a `jit_class`",
                        "for `_no_grad`, use `ops.stop_gradient`"});
  }

  void Identity(NodeId comparison) {
    const Variant operation = tree_[comparison].variant;
    if ((operation == Variant::kIs || operation == Variant::kIsNot) &&
        Of(tree_.First(comparison)).Is(sort::kTensor) &&
        Of(tree_.Last(comparison)).Is(sort::kTensor))
      found_.push_back({"identity", comparison, "`is` does not tell whether two tensors are one",
                        "keep a flag", Level::kDiffers});
  }

  bool IsHookHandle(NodeId id) {
    const std::string_view name = tree_.Name(id);
    for (const NodeId each : function_.module->names().Occurrences(name)) {
      const NodeId value = tree_.Last(tree_.Parent(each));
      if (tree_[each].kind == tree_[id].kind && tree_[each].variant == Variant::kStore &&
          tree_.Is(value, Kind::kCall) &&
          tree_.Name(Callee(tree_, value)).starts_with("register_") &&
          tree_.Name(Callee(tree_, value)).ends_with("hook"))
        return true;
    }
    return false;
  }

  void Call(NodeId call) {
    const NodeId callee = Callee(tree_, call);
    const std::string_view method = tree_.Is(callee, Kind::kAttribute) ? tree_.Name(callee) : "";
    const std::string quoted = "`" + std::string(tree_.Name(callee)) + "`";
    const auto is_own = [](const Object& each) { return each.role == Object::Role::kFunction; };
    const auto row = [&](operators::Form form) {
      return operators::Member(Framework::kMindSpore, form, method);
    };
    const Operator of_tensors = row(operators::Form::kMethod);
    if ((row(operators::Form::kLayerMethod).Has(Trait::kEager) && IsCell(Of(tree_.First(callee))) &&
         std::ranges::none_of(Of(callee).objects, is_own)) ||
        (of_tensors.Has(Trait::kEager) && Of(tree_.First(callee)).Is(sort::kAnyTensor))) {
      return found_.push_back({"forbidden-call", call, "a call of " + quoted,
                               method == "set_data" ? "use `ops.assign`" : kToInit});
    }
    if (method == "remove" && tree_.Last(call) == tree_.First(call) &&
        IsHookHandle(tree_.First(callee)))
      return found_.push_back(
          {"forbidden-call", call, "removing a hook", "do it outside the network"});
    if (method == "set_train" && IsCell(Of(tree_.First(callee))))
      return found_.push_back({"strict", call, quoted, kToInit, Level::kBreaks, true});
    if ((of_tensors.gives == Gives::kArray || of_tensors.gives == Gives::kList) &&
        Of(tree_.First(callee)).Is(sort::kAnyTensor))
      return found_.push_back({"strict", call, quoted, "stay with tensors", Level::kBreaks, true});
    const NodeId owner = tree_.First(callee);
    if (method == "append" && tree_.Is(owner, Kind::kAttribute) &&
        tree_.Name(tree_.First(owner)) == "self" && Of(owner).Is(sort::kList))
      return found_.push_back({"lost-effect", call, "appending to an attribute has no effect",
                               "return the value", Level::kDiffers});
    const Value function = Of(callee);
    if (!function.Is(sort::kObject) || function.objects.size() != 1 ||
        function.objects[0].role != Object::Role::kLibraryName)
      return;
    const std::string dotted(function.objects[0].name);
    if ((kModules.HasPrefixOf(dotted) && !library::IsClassName(dotted)) ||
        operators::Named(dotted).Has(Trait::kEager))
      found_.push_back({"forbidden-call", call, "a call of `" + dotted + "`", kToInit});
    if (dotted.ends_with(".Tensor") &&
        std::ranges::any_of(Arguments(tree_, call).ToVector(), [&](NodeId id) {
          return tree_.Is(id, Kind::kKeyword) && tree_.Name(id) == "init";
        }))
      found_.push_back({"forbidden-call", call, "a Tensor with `init=`", kToInit});
    if (Words{"random. numpy.random."}.HasPrefixOf(dotted) && !dotted.ends_with(".seed"))
      found_.push_back({"frozen-random", call, "`" + dotted + "` is drawn once, when compiling",
                        "use MindSpore's random operators", Level::kDiffers});
  }

  void Store(NodeId attribute) {
    if (tree_.Name(tree_.First(attribute)) == "self" &&
        !Of(attribute).MayBe(sort::kParameter | sort::kUnknown))
      found_.push_back({"strict", attribute, "assigning an attribute that is no Parameter",
                        "make it a Parameter", Level::kBreaks, true});
  }

  void Binding(NodeId name) {
    Names& names = function_.module->names();
    const Variable* variable = names.VariableOf(name);
    if (variable->scope == tree_.root())
      return found_.push_back({"lost-effect", name, "assigning a global has no effect",
                               "return the value, or use a Parameter", Level::kDiffers});
    if (variable->scope != function_.node || variable->bindings[0] != name) return;
    NodeId loop = tree_.Parent(name);
    while (loop != function_.node && !tree_.Is(loop, Kind::kFor)) loop = tree_.Parent(loop);
    const auto is_inside = [&](NodeId id) { return tree_.Contains(loop, id); };
    if (loop == function_.node || !std::ranges::all_of(variable->bindings, is_inside)) return;
    const auto outside = std::ranges::find_if_not(variable->reads, is_inside);
    if (outside != variable->reads.end())
      found_.push_back(
          {"loop-variable", *outside,
           "reading `" + std::string(tree_.Name(name)) + "` after the `for` that first binds it",
           "bind it before the loop"});
  }

  Values& values_;
  Ref function_;
  const Tree& tree_;
  std::vector<Hazard> found_;
};

}  // namespace

std::vector<Hazard> HazardsIn(Values& values, Ref function) {
  return Finder(values, function).Run();
}

}  // namespace irtool::graph_mode
