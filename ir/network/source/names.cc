// Variables, imports, classes and attributes.
#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/network/source/interpreter.h"
#include "ir/operators/library.h"
#include "ir/support/words.h"

namespace irtool::network {
namespace {

bool IsDataclass(Ref definition) {
  const Tree& tree = definition.tree();
  const NodeId first = tree.First(definition.node);
  return tree.Name(tree.Is(first, Kind::kCall) ? tree.First(first) : first) == "dataclass";
}

}  // namespace

ObjectId Interpreter::ModuleNamed(Module& importer, std::string_view name) {
  // torchvision's own models import its layers by their full names.
  const bool is_own =
      name.starts_with("torchvision") && importer.path().find("/torchvision/") != std::string::npos;
  if (is_own || !library::IsKnownPackage(library::Package(name))) {
    if (const std::optional<std::string> stem = project_.Locate(importer, name)) {
      ObjectId& known = named_[*stem];
      if (known == kNoObject) known = New({.sort = Sort::kModule, .text = *stem});
      return known;
    }
  }
  return name.starts_with('.') ? kUnknown : Library(std::string(name));
}

ObjectId Interpreter::Imported(Module& module, NodeId alias) {
  const Tree& tree = module.tree();
  const NodeId statement = tree.Parent(alias);
  const std::string name(tree.Name(alias));
  if (tree.Is(statement, Kind::kImportFrom)) {
    const ObjectId member = Attribute(ModuleNamed(module, tree.Name(statement)), name);
    return member == kNoObject ? kUnknown : member;
  }
  return ModuleNamed(module,
                     tree[alias].variant == Variant::kRenamed ? name : library::Package(name));
}

ObjectId Interpreter::Define(Ref definition, FramePointer closure) {
  const Sort sort =
      definition.tree().Is(definition.node, Kind::kClassDef) ? Sort::kClass : Sort::kFunction;
  ObjectId& known = definitions_[{definition, closure.get()}];
  if (known == kNoObject)
    known = New({.sort = sort, .definition = definition, .closure = std::move(closure)});
  return known;
}

// Runs the file's statements that change a variable's object, such as `CONFIG["depth"] = 4`.
void Interpreter::ChangeAtTop(const FramePointer& frame, const Variable& variable, ObjectId value) {
  const Tree& tree = frame->code->tree();
  const Sort sort = (*this)[value].sort;
  if (sort != Sort::kList && sort != Sort::kDict && sort != Sort::kInstance) return;
  NodeId done = kNoNode;
  for (const NodeId read : variable.reads) {
    NodeId whole = read;
    while (tree.First(tree.Parent(whole)) == whole &&
           (tree.Is(tree.Parent(whole), Kind::kSubscript) ||
            tree.Is(tree.Parent(whole), Kind::kAttribute)))
      whole = tree.Parent(whole);
    const bool is_called =
        tree.Is(whole, Kind::kAttribute) && Callee(tree, tree.Parent(whole)) == whole &&
        Words{"update append extend insert pop setdefault"}.Contains(tree.Name(whole));
    if (whole == read || (!is_called && tree[whole].field != Field::kTarget)) continue;
    NodeId top = whole;
    while (tree.Parent(top) != tree.root()) top = tree.Parent(top);
    if (tree.Is(top, Kind::kFunctionDef) || tree.Is(top, Kind::kClassDef)) {
      (*this)[value].open |= sort <= Sort::kDict;  // Such as a registry that decorators fill.
    } else if (top != std::exchange(done, top) &&
               tree[top].origin.begin > tree[variable.bindings.back()].origin.begin &&
               !tree.OriginText(top).starts_with("if __name__")) {
      Execute(frame, top);
    }
  }
}

// A variable of a module or a class. Only the statements that bind it are followed.
ObjectId Interpreter::BoundAtTop(Module& module, const Variable& variable,
                                 const FramePointer& closure) {
  const auto [entry, is_new] = globals_.try_emplace(&variable, kNoObject);
  if (!is_new && !closure) return entry->second;
  const Tree& tree = module.tree();
  const int doubt = std::exchange(doubt_, 0);
  const auto frame = std::make_shared<Frame>(Frame{&module, &module, closure});
  ObjectId value = kNoObject;
  for (const NodeId binding : variable.bindings) {
    const NodeId parent = tree.Parent(binding);
    ObjectId bound = kUnknown;
    if (!tree.Is(binding, Kind::kName)) {
      bound = Define({&module, binding}, closure);
    } else if (tree.Is(parent, Kind::kAlias)) {
      bound = Imported(module, parent);
    } else if (tree.Is(parent, Kind::kAssign) || tree.Is(parent, Kind::kAnnAssign)) {
      if (tree.Child(parent, Field::kValue) == kNoNode) continue;
      bound = Evaluate(frame, tree.Child(parent, Field::kValue));
    }
    const NodeId block = tree.Parent(tree.StatementOf(binding));
    const bool surely = block == variable.scope || tree.Parent(block) == variable.scope;
    entry->second = value = surely ? bound : Join(value, bound);
  }
  if (variable.scope == tree.root()) ChangeAtTop(frame, variable, value);
  doubt_ = doubt;
  return value;
}

ObjectId Interpreter::Global(Module& module, std::string_view name) {
  constexpr int kMaxDepth = 200;
  const Tree& tree = module.tree();
  if (depth_ > kMaxDepth || --fuel_ < 0) return kUnknown;
  ++depth_;
  const Variable* variable = module.names().Own(name, tree.root());
  ObjectId value = variable != nullptr ? BoundAtTop(module, *variable, nullptr) : kNoObject;
  if (value == kNoObject && !library::IsBuiltin(name)) {
    // Modules that import each other with `*` would otherwise be searched along every path.
    const auto [entry, is_new] = starred_.try_emplace({&module, std::string(name)});
    for (const NodeId star : is_new ? module.names().Occurrences("*") : std::span<const NodeId>()) {
      entry->second =
          Attribute(ModuleNamed(module, tree.Name(tree.Parent(star))), std::string(name));
      if (entry->second != kNoObject) break;
    }
    value = entry->second;
  }
  --depth_;
  return value;
}

ObjectId Interpreter::Lookup(const Frame& frame, std::string_view name) {
  for (const Frame* each = &frame; each != nullptr; each = each->outer.get()) {
    const auto found = each->variables.find(name);
    if (found != each->variables.end()) return found->second;
  }
  const ObjectId global = frame.globals != nullptr ? Global(*frame.globals, name) : kNoObject;
  const bool is_builtin = library::IsBuiltin(name) || name == "setattr";
  return global == kNoObject && is_builtin ? Library("builtins." + std::string(name)) : global;
}

ObjectIds Interpreter::Lineage(ObjectId class_id) {
  const auto [entry, is_new] = lineages_.try_emplace(class_id, ObjectIds{class_id});
  const SourceObject& thing = (*this)[class_id];
  if (!is_new || thing.sort != Sort::kClass) return entry->second;
  const Ref definition = thing.definition;
  const auto frame =
      std::make_shared<Frame>(Frame{definition.module, definition.module, thing.closure});
  ObjectIds all{class_id};
  for (const NodeId child : definition.tree().Children(definition.node)) {
    const Node& node = definition.tree()[child];
    if (node.field != Field::kNone || node.kind == Kind::kKeyword ||
        node.kind == Kind::kTypeParameter) {
      continue;
    }
    for (const ObjectId base : Lineage(Alternatives(Evaluate(frame, child))[0])) {
      // A shared base comes after all that derive from it.
      std::erase(all, base);
      all.push_back(base);
    }
  }
  return entry->second = all;
}

Role Interpreter::LibraryRole(ObjectId instance) {
  Role role = Role::kOther;
  if ((*this)[instance].sort != Sort::kInstance) return role;
  for (const ObjectId base : Lineage((*this)[instance].callee)) {
    const std::string& name = (*this)[base].text;
    const std::string_view last = library::LastPart(name);
    if (name.starts_with("mindspore.ops.")) return Role::kOperator;
    if (name.starts_with("torch.") && last.ends_with("QuantStub")) return Role::kLayer;
    if (!name.starts_with("torch.nn.") && !library::IsCellClass(name)) continue;
    if (last.starts_with("Sequential")) return Role::kSequential;
    if (Words{"ModuleList ModuleDict CellList CellDict"}.Contains(last)) return Role::kCollection;
    if (!last.starts_with("Parameter") && last != "Buffer") role = Role::kLayer;
  }
  return role;
}

bool Interpreter::IsKeyed(ObjectId instance) {
  return std::ranges::any_of(Lineage((*this)[instance].callee), [&](ObjectId base) {
    return (*this)[base].sort == Sort::kLibrary && (*this)[base].text.ends_with("Dict");
  });
}

ObjectId Interpreter::ClassAttribute(const ObjectIds& lineage, ObjectId self,
                                     const std::string& name) {
  for (const ObjectId owner : lineage) {
    const SourceObject& thing = (*this)[owner];
    if (thing.sort != Sort::kClass) continue;
    Module& module = *thing.definition.module;
    const Variable* variable = module.names().Own(name, thing.definition.node);
    const ObjectId value =
        variable != nullptr ? BoundAtTop(module, *variable, thing.closure) : kNoObject;
    if (value == kNoObject && name == "__init__" && IsDataclass(thing.definition)) {
      return New({.sort = Sort::kMethod, .text = "dataclass", .self = self, .bound = {{owner}}});
    }
    if (value == kNoObject) continue;
    if ((*this)[value].sort != Sort::kFunction) return value;
    const Ref function = (*this)[value].definition;
    (*this)[value].callee = owner;
    if (HasDecorator(function.tree(), function.node, "property")) {
      return self == kNoObject ? kUnknown : CallHelper(value, {{self}});
    }
    if (HasDecorator(function.tree(), function.node, "classmethod")) self = lineage[0];
    if (self == kNoObject || HasDecorator(function.tree(), function.node, "staticmethod"))
      return value;
    return New({.sort = Sort::kMethod, .callee = value, .self = self});
  }
  return kNoObject;
}

ObjectId Interpreter::Attribute(ObjectId owner, const std::string& name) {
  const SourceObject& thing = (*this)[owner];
  const auto built_in = [&](ObjectId self) {
    return New({.sort = Sort::kMethod, .text = name, .self = self});
  };
  switch (thing.sort) {
    case Sort::kChoice: {
      ObjectId any = kNoObject;
      for (const ObjectId each : thing.items) {
        any = Join(any, (*this)[each].IsVague() && (*this)[each].sort < Sort::kTensor
                            ? kUnknown
                            : Attribute(each, name));
      }
      return any;
    }
    case Sort::kLibrary:
      return Library(thing.text + "." + name);
    case Sort::kModule: {
      Module* module = project_.Load(thing.text);
      const ObjectId global = module != nullptr ? Global(*module, name) : kNoObject;
      const std::string stem = thing.text + "/" + name;
      if ((global != kNoObject && global != kUnknown) || !project_.Exists(stem)) return global;
      ObjectId& known = named_[stem];
      return known = known != kNoObject ? known : New({.sort = Sort::kModule, .text = stem});
    }
    case Sort::kClass:
      return ClassAttribute(Lineage(owner), kNoObject, name);
    case Sort::kSuper: {
      ObjectIds lineage = Lineage((*this)[thing.self].callee);
      const auto own = std::ranges::find(lineage, thing.callee);
      lineage.erase(lineage.begin(), own == lineage.end() ? own : own + 1);
      const ObjectId found = ClassAttribute(lineage, thing.self, name);
      return found != kNoObject ? found : built_in(thing.self);
    }
    case Sort::kInstance: {
      const auto own = std::ranges::find(thing.attributes, name, &Objects::Child::first);
      if (own != thing.attributes.end()) return own->second;
      const ObjectId found = ClassAttribute(Lineage(thing.callee), owner, name);
      if (found == kNoObject && name == "__class__") return thing.callee;
      if (found == kNoObject && (name == "_modules" || name == "_cells")) return ChildrenOf(owner);
      const bool is_known =
          operators::Member(Framework::kMindSpore, operators::Form::kLayerMethod, name).gives ==
              Gives::kSelf ||
          (IsKeyed(owner) && Words{"items keys values"}.Contains(name)) ||
          Words{
              "add_module register_module insert_child_to_cell append extend "
              "apply insert update to cuda half float train eval forward construct register_buffer "
              "register_forward_hook register_forward_pre_hook "
              "register_parameter __setattr__ children cells named_children name_cells"}
              .Contains(name);
      return found == kNoObject && is_known ? built_in(owner) : found;
    }
    default:
      return (thing.sort >= Sort::kStr && thing.sort <= Sort::kDict) ||
                     (thing.IsNumber() && Words{"item tolist"}.Contains(name))
                 ? built_in(owner)
                 : kNoObject;
  }
}

}  // namespace irtool::network
