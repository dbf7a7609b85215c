#include "ir/flow/reflection.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/support/text.h"
#include "ir/support/words.h"

namespace irtool {
namespace {

constexpr Words kOfPython{
    "getattr setattr delattr vars __dict__ __setattr__ eval exec globals locals methodcaller "
    "attrgetter getmembers patch"};
// They import what a text names, or run it.
constexpr Words kFinders{
    "locate resolve_name run_path run_module instantiate get_class get_method get_object "
    "timeit Timer testmod"};
constexpr std::string_view kFindersModules[] = {"pydoc",       "pkgutil", "runpy",  "hydra",
                                                "hydra.utils", "timeit",  "doctest"};
// A layer's methods that set an attribute, and its dicts of attributes.
constexpr Words kLayerSetters{
    "add_module register_module set_submodule insert_child_to_cell register_buffer "
    "register_parameter insert_param_to_cell"};
// What a notebook's magics become when it is saved as a script.
constexpr Words kOfIPython{"run_line_magic run_cell_magic run_cell magic"};
// These magics touch no variable.
constexpr Words kSettingMagics{"matplotlib load_ext reload_ext autoreload config pip conda cd"};
constexpr Words kLayerDicts{"_modules _parameters _buffers _cells _params"};

// The letters that a formatted or joined text starts with.
std::string_view PrefixOf(const Tree& tree, NodeId text) {
  while (tree[text].variant == Variant::kAdd || tree[text].variant == Variant::kMod)
    text = tree.First(text);
  if (tree.Is(text, Kind::kCall) && tree.Name(Callee(tree, text)) == "format")
    text = Receiver(tree, text);
  if (!tree.Is(text, Kind::kJoinedStr) && !IsLiteral(tree, text, Variant::kStr)) return {};
  std::string_view letters = tree.OriginText(text);
  letters.remove_prefix(letters.find_first_of("'\"") + 1);
  return letters.substr(0, letters.find_first_of("'\"\\{%"));
}

NodeId FirstArgument(const Tree& tree, NodeId call) { return tree.Next(tree.First(call)); }

// It reads, unless it `writes`.
Reflection OfOne(const Tree& tree, NodeId id, NodeId owner, NodeId key, bool writes) {
  return {.node = id,
          .owner = owner,
          .name = StringLiteral(tree, key),
          .result = Postfix(tree, id, Kind::kCall),
          .reads = !writes,
          .writes = writes,
          .prefix = PrefixOf(tree, key)};
}

Reflection Storing(Reflection reflection, NodeId value) {
  reflection.value = value;
  return reflection;
}

Reflection OfAll(const Tree& tree, NodeId id, NodeId owner, NodeId dict) {
  return {.node = id,
          .owner = owner,
          .name = StringLiteral(tree, tree.Last(Postfix(tree, dict, Kind::kSubscript))),
          .result = dict,
          .reads = true,
          .writes = true,
          .is_dict = true};
}

// By a text such as "models.net:Block", which is the call's first argument.
Reflection OfPath(const Tree& tree, NodeId id, NodeId call, bool writes) {
  Reflection reflection{.node = id,
                        .owner = call,
                        .result = call,
                        .reads = !writes,
                        .writes = writes,
                        .has_any_owner = true};
  if (const auto path = StringLiteral(tree, FirstArgument(tree, call)))
    reflection.name = path->substr(path->find_last_of(".:") + 1);
  return reflection;
}

// What only reads a layer's children is followed through the table of operators.
std::optional<Reflection> OfLayerDict(const Tree& tree, NodeId id) {
  const NodeId item = Postfix(tree, id, Kind::kSubscript);
  const NodeId statement = tree.Parent(item);
  if (item != kNoNode && tree[item].variant == Variant::kStore) {
    return Storing(OfOne(tree, id, tree.First(id), tree.Last(item), /*writes=*/true),
                   tree.Is(statement, Kind::kAssign) ? tree.Last(statement) : kNoNode);
  }
  if (!tree.Is(tree.Parent(id), Kind::kAssign) &&
      tree.Name(Postfix(tree, id, Kind::kAttribute)) != "update")
    return std::nullopt;
  return OfOne(tree, id, tree.First(id), kNoNode, /*writes=*/true);
}

Reflection OfText(NodeId id, NodeId call, bool writes) {
  return {.node = id, .result = call, .reads = true, .writes = writes, .runs_text = true};
}

std::optional<Reflection> OfMagic(const Tree& tree, NodeId id, NodeId call) {
  const std::string_view text = StringLiteral(tree, FirstArgument(tree, call)).value_or("?");
  if (tree.symbols().Find("get_ipython") == Symbol::kNone ||
      kSettingMagics.Contains(text.substr(0, text.find(' '))))
    return std::nullopt;
  return OfText(id, call, /*writes=*/true);
}

std::optional<Reflection> OfMethod(const Tree& tree, NodeId id, NodeId call) {
  const std::string_view name = tree.Name(id);
  const NodeId first = FirstArgument(tree, call);
  const NodeId last = tree.Last(call);
  if (name == "__setattr__") {
    const NodeId key = tree.Previous(last);
    return Storing(OfOne(tree, id, key == first ? tree.First(id) : first, key, true), last);
  }
  // pytest's `monkeypatch`.
  if (name == "setattr") {
    return StringLiteral(tree, first) ? OfPath(tree, id, call, true)
                                      : OfOne(tree, id, first, tree.Next(first), true);
  }
  if (kOfIPython.Contains(name)) return OfMagic(tree, id, call);
  if (name == "set_submodule") return OfPath(tree, id, call, true);
  if (!kLayerSetters.Contains(name)) return std::nullopt;
  // A loaded state may take the place of a buffer or a parameter.
  const bool is_layer = name.ends_with("module") || name.find("child") != name.npos;
  return Storing(OfOne(tree, id, tree.First(id), first, true),
                 is_layer && last == tree.Next(first) && !tree.Is(first, Kind::kKeyword) &&
                         !tree.Is(last, Kind::kKeyword)
                     ? last
                     : kNoNode);
}

std::optional<Reflection> OfBuiltin(const Tree& tree, NodeId id, NodeId call) {
  const std::string_view name = tree.Name(id);
  const NodeId owner = FirstArgument(tree, call);
  if (name == "vars" || name == "globals" || name == "locals") return OfAll(tree, id, owner, call);
  if (name == "eval" || name == "exec") return OfText(id, call, /*writes=*/name == "exec");
  if (owner == kNoNode || !Words{"getattr setattr delattr"}.Contains(name)) return std::nullopt;
  return Storing(OfOne(tree, id, owner, tree.Next(owner), name != "getattr"),
                 name == "setattr" ? tree.Last(call) : kNoNode);
}

}  // namespace

std::span<const std::string_view> ReflectiveNames() {
  static const std::vector<std::string_view> names = [] {
    std::vector<std::string_view> all;
    for (const Words& words : {kOfPython, kOfIPython, kFinders, kLayerSetters, kLayerDicts})
      std::ranges::copy(Split(words.text, ' '), std::back_inserter(all));
    return all;
  }();
  return names;
}

std::optional<Reflection> ReflectionAt(const Tree& tree, NodeId id) {
  const std::string_view name = tree.Name(id);
  const bool is_attribute = tree.Is(id, Kind::kAttribute);
  if (!is_attribute && !tree.Is(id, Kind::kName)) return std::nullopt;
  if (is_attribute && name == "__dict__") return OfAll(tree, id, tree.First(id), id);
  if (is_attribute && kLayerDicts.Contains(name)) return OfLayerDict(tree, id);
  if (const NodeId form = Postfix(tree, id, Kind::kAttribute);
      name == "patch" && Words{"object multiple"}.Contains(tree.Name(form))) {
    const NodeId owner = FirstArgument(tree, Postfix(tree, form, Kind::kCall));
    if (owner != kNoNode) return OfOne(tree, id, owner, tree.Next(owner), /*writes=*/true);
  }

  const NodeId call = Postfix(tree, id, Kind::kCall);
  const NodeId first = FirstArgument(tree, call);
  if (call == kNoNode) return std::nullopt;
  const auto has = [&](std::string_view word) {
    return tree.symbols().Find(word) != Symbol::kNone;
  };
  if (name == "patch" && (has("mock") || has("unittest.mock") || has("mocker")))
    return OfPath(tree, id, call, /*writes=*/true);
  if (name == "getmembers" && first != kNoNode) return OfOne(tree, id, first, kNoNode, false);
  const bool is_timer = name == "timeit" || name == "Timer";
  const bool runs_code = is_timer || name == "testmod" || name.starts_with("run_");
  const bool is_idle = is_timer
                           ? !IsLiteral(tree, ArgumentValue(tree, first), Variant::kStr)
                           : name.starts_with("run_") && tree.Is(tree.Parent(call), Kind::kExpr);
  const bool is_finder =
      kFinders.Contains(name) && !is_idle && std::ranges::any_of(kFindersModules, has);
  if (is_finder || name == "methodcaller" || name == "attrgetter") {
    Reflection reflection = OfPath(tree, id, call, /*writes=*/false);
    if (runs_code || (name == "attrgetter" && first != tree.Last(call))) reflection.name.reset();
    return reflection;
  }
  const bool is_builtin =
      !is_attribute || Words{"builtins __builtins__"}.Contains(tree.Name(tree.First(id)));
  return is_builtin ? OfBuiltin(tree, id, call) : OfMethod(tree, id, call);
}

std::optional<LayerHook> LayerHookAt(const Tree& tree, NodeId id) {
  const std::string_view name = tree.Name(id);
  const bool is_attribute = tree.Is(id, Kind::kAttribute);
  if (!name.starts_with("register_")) {
    return is_attribute && tree[id].variant == Variant::kStore
               ? std::optional(LayerHook{tree.First(id)})
               : std::nullopt;
  }
  const bool is_for_all = name.starts_with("register_module_");
  if (!is_attribute && !(is_for_all && tree.Is(id, Kind::kName))) return std::nullopt;
  return LayerHook{is_for_all ? kNoNode : tree.First(id),
                   FirstArgument(tree, Postfix(tree, id, Kind::kCall))};
}

NodeId InstanceWhoseClass(const Tree& tree, NodeId id) {
  const NodeId taken = tree.Is(id, Kind::kName) ? Postfix(tree, id, Kind::kCall) : id;
  const Kind user = tree[tree.Parent(taken)].kind;
  const bool is_class = tree.Name(id) == (tree.Is(id, Kind::kName) ? "type" : "__class__") &&
                        !tree.Is(id, Kind::kKeyword);
  const bool is_only_shown =
      (user == Kind::kAttribute && tree.Name(tree.Parent(taken)).ends_with("name__")) ||
      user == Kind::kCompare || user == Kind::kInterpolation;
  return is_class && !is_only_shown ? tree.Last(taken) : kNoNode;
}

}  // namespace irtool
