#include "ir/project/summary.h"

#include <algorithm>
#include <bit>

#include "ir/flow/names.h"
#include "ir/flow/reflection.h"
#include "ir/flow/syntax.h"
#include "ir/notebook/notebook.h"
#include "ir/operators/library.h"
#include "ir/python/characters.h"
#include "ir/python/parser.h"
#include "ir/support/file.h"
#include "ir/support/text.h"
#include "ir/support/words.h"

namespace irtool {
namespace {

constexpr Words kPrecisionSwitches{
    "to_float amp_level boost_level auto_mixed_precision custom_mixed_precision "
    "build_train_network fp16"};
constexpr Words kImporters{
    "import_module __import__ spec_from_file_location run_path run_module load_source"};
constexpr Words kFrameLibraries{"pandas xarray polars dask modin cudf"};

class Summariser {
 public:
  explicit Summariser(const Tree& tree) : tree_(tree), mentions_(tree.symbols().size()) {}

  Summary Run() {
    for (size_t index = 1, size = tree_.size(); index < size; ++index) {
      const auto id = static_cast<NodeId>(index);
      const Node& node = tree_[id];
      if (node.kind == Kind::kAttribute) {
        AddAttribute(id);
      } else if (node.kind == Kind::kFunctionDef) {
        AddFunction(id);
      } else if (node.kind == Kind::kAlias) {
        AddImport(id);
      } else if (node.kind == Kind::kGlobal) {
        for (const NodeId name : tree_.Children(id)) AddGlobal(name);
      }
    }
    for (NodeId id = tree_.root(); id != kNoNode;) {
      if (IsBinding(tree_[id])) AddGlobal(id);
      const Kind outer = tree_[tree_.Parent(id)].kind;
      const bool is_inner =
          tree_[id].field == Field::kBody && (IsFunction(outer) || outer == Kind::kClassDef);
      id = is_inner || tree_.First(id) == kNoNode ? tree_.SkipSubtree(id, tree_.root())
                                                  : tree_.First(id);
    }
    AddRareMentions();
    for (const NodeId name : summary_.has_star ? library_names_ : std::vector<NodeId>())
      Add(Mention::kImport, BindingOf(tree_.Name(name), ImportedAs(tree_, name)));
    if (has_mindspore_) Add(Mention::kMethod, kMindSpore);
    for (size_t symbol = 1; symbol < mentions_.size(); ++symbol) {
      for (unsigned bits = mentions_[symbol]; bits != 0; bits &= bits - 1)
        Add(static_cast<Mention>(std::countr_zero(bits)),
            tree_.symbols().Text(static_cast<Symbol>(symbol)));
    }
    std::ranges::sort(summary_.keys);
    summary_.bytes = tree_.source().text().size();
    return std::move(summary_);
  }

 private:
  void Add(Mention mention, std::string_view name) {
    summary_.keys.push_back(KeyOf(mention, name));
  }
  void Add(Mention mention, Symbol name) {
    mentions_[static_cast<size_t>(name)] |= 1U << static_cast<int>(mention);
  }

  void AddGlobal(NodeId name) {
    summary_.globals.push_back(KeyOf(Mention::kImport, tree_.Name(name)));
  }
  // `import a.b` gives `a`.
  void AddPackageOf(std::string_view dotted) {
    if (library::Package(dotted) != dotted) summary_.imports.emplace_back(library::Package(dotted));
  }

  static Mention AccessOf(const Node& attribute) {
    return attribute.variant == Variant::kPlain ? Mention::kRead : Mention::kStore;
  }

  // Whether a `self` is a method's own is settled later, and only if one may not be.
  void AddAttribute(NodeId id) {
    const Node& owner = tree_[tree_.First(id)];
    if (owner.kind == Kind::kName && owner.name == self_) return;
    if (owner.kind == Kind::kCall && IsOwnAttribute(tree_, id)) return;
    if (owner.name == sys_ && sys_ != Symbol::kNone && tree_.Name(id) == "path") {
      summary_.edits_path = true;
      const NodeId part = Postfix(tree_, id, Kind::kSubscript);
      summary_.prepends_path |= tree_.Name(tree_.Parent(id)) == "insert" ||
                                tree_[part != kNoNode ? part : id].variant == Variant::kStore;
    }
    Add(AccessOf(tree_[id]), tree_[id].name);
  }

  void AddFunction(NodeId id) {
    if (ClassOf(tree_, id) != kNoNode) Add(Mention::kMethod, tree_[id].name);
    for (const NodeId child : tree_.Children(id)) {
      has_loose_self_ |= tree_.Is(child, Kind::kParameter) && tree_[child].name == self_ &&
                         SelfParameter(tree_, id) != child;
    }
  }

  void AddImport(NodeId alias) {
    const NodeId statement = tree_.Parent(alias);
    const bool is_from = tree_.Is(statement, Kind::kImportFrom);
    const std::string_view module = tree_.Name(is_from ? statement : alias);
    has_mindspore_ |= module.starts_with("mindspore");
    if (kFrameLibraries.Contains(library::Package(module))) Add(Mention::kMethod, kDataFrames);
    if (library::IsKnownPackage(library::Package(module))) {
      summary_.has_library_star |= tree_.Name(alias) == "*";
      library_names_.push_back(tree_.First(alias));
      return;
    }
    std::string& dotted = summary_.imports.emplace_back(module);
    if (!is_from) return AddPackageOf(module);
    const bool is_star = tree_.Name(alias) == "*";
    summary_.has_star |= is_star;
    if (is_star) return Add(Mention::kImport, kAnyName);
    dotted.append(module.ends_with('.') ? "" : ".").append(tree_.Name(alias));
    Add(Mention::kImport, tree_[alias].name);
  }

  // By symbol; empty if the file has none of them.
  std::vector<bool> RareNames() const {
    static const std::vector<std::string_view> names = [] {
      std::vector<std::string_view> all = Split(kImporters.text, ' ');
      std::ranges::copy(Split(kPrecisionSwitches.text, ' '), std::back_inserter(all));
      all.insert(all.end(),
                 {"out", "modules", "type", "__class__", "__path__", "isinstance", "issubclass"});
      std::ranges::copy(ReflectiveNames(), std::back_inserter(all));
      std::ranges::copy(kLayerHookNames, std::back_inserter(all));
      return all;
    }();
    std::vector<bool> is_rare(has_loose_self_ || summary_.has_star ? mentions_.size() : 0);
    for (const std::string_view name : names) {
      const Symbol symbol = tree_.symbols().Find(name);
      if (symbol == Symbol::kNone) continue;
      is_rare.resize(mentions_.size());
      is_rare[static_cast<size_t>(symbol)] = true;
    }
    return is_rare;
  }

  void AddRareMentions() {
    const std::vector<bool> is_rare = RareNames();
    if (is_rare.empty()) return;
    for (size_t index = 1, size = tree_.size(); index < size; ++index) {
      const auto id = static_cast<NodeId>(index);
      const Node& node = tree_[id];
      if (summary_.has_star && node.kind == Kind::kName) Add(Mention::kImport, node.name);
      if (has_loose_self_ && node.kind == Kind::kAttribute && !IsOwnAttribute(tree_, id))
        Add(AccessOf(node), node.name);
      if (is_rare[static_cast<size_t>(node.name)]) AddRareMention(id);
    }
  }

  void AddRareMention(NodeId id) {
    const std::string_view name = tree_.Name(id);
    const NodeId call = Postfix(tree_, id, Kind::kCall);
    if (name == "out") {
      if (tree_.Is(id, Kind::kKeyword)) Add(Mention::kStore, kOutput);
    } else if (name == "isinstance" || name == "issubclass") {
      for (const NodeId part : tree_.Subtree(tree_.Last(call))) {
        if (library::IsClassName(tree_.Name(part))) Add(Mention::kRead, TestFor(tree_.Name(part)));
      }
    } else if (std::ranges::count(kLayerHookNames, name) > 0) {
      if (LayerHookAt(tree_, id) && (call != kNoNode || !IsOwnAttribute(tree_, id)))
        Add(Mention::kStore, kLayerHook);
    } else if (const NodeId instance = InstanceWhoseClass(tree_, id); instance != kNoNode) {
      if (tree_.Name(instance) != "self" || has_loose_self_) Add(Mention::kRead, kAnyClass);
    } else if (kPrecisionSwitches.Contains(name)) {
      const bool is_off =
          tree_.Is(id, Kind::kKeyword) && StringLiteral(tree_, tree_.First(id)) == "O0";
      if (!is_off) Add(Mention::kMethod, kMixedPrecision);
    } else if (const std::optional<Reflection> reflection = ReflectionAt(tree_, id)) {
      AddReflection(*reflection);
    } else {
      AddComputedImport(id, call);
    }
  }

  void AddReflection(const Reflection& reflection) {
    if (tree_.Name(reflection.owner) == "self" && !has_loose_self_) return;
    const std::string_view reached = reflection.name.value_or(kAnyName);
    if (reflection.reads) Add(Mention::kRead, reached);
    if (reflection.writes) Add(Mention::kStore, reached);
    const std::string_view function = tree_.Name(reflection.node);
    if (reflection.has_any_owner && function != "set_submodule") {
      Add(Mention::kRead, kAnyModule);
      if (function != "attrgetter" && function != "methodcaller")
        summary_.imports.emplace_back(kAnyName);
    }
    const Symbol base = tree_[BaseOfAttributes(tree_, reflection.owner)].name;
    if (reflection.writes && !reflection.name && base != Symbol::kNone &&
        std::ranges::any_of(library_names_, [&](NodeId id) { return tree_[id].name == base; }))
      Add(Mention::kStore, kAnyLibraryName);
  }

  void AddComputedImport(NodeId id, NodeId call) {
    const std::string_view name = tree_.Name(id);
    const bool is_table = name == "modules" && tree_.Name(tree_.First(id)) == "sys";
    const bool is_alias =
        is_table ? tree_[Postfix(tree_, id, Kind::kSubscript)].variant == Variant::kStore
                 : name == "__path__" && (tree_[id].variant == Variant::kStore ||
                                          Postfix(tree_, id, Kind::kAttribute) != kNoNode);
    if (is_alias) Add(Mention::kRead, kModuleAlias);
    if (!is_alias && !is_table && (call == kNoNode || !kImporters.Contains(name))) return;
    const NodeId first = tree_.Next(tree_.First(call));
    const std::optional<std::string_view> module = StringLiteral(tree_, first);
    const bool is_written_out = module && (name == "import_module" || name == "__import__");
    if (!is_written_out || name != "import_module" || first != tree_.Last(call))
      Add(Mention::kRead, kAnyModule);
    if (is_written_out && name == "__import__") AddPackageOf(*module);
    summary_.imports.emplace_back(is_written_out ? *module : kAnyName);
  }

  const Tree& tree_;
  Symbol self_ = tree_.symbols().Find("self");
  Symbol sys_ = tree_.symbols().Find("sys");
  std::vector<uint8_t> mentions_;      // By symbol, a bit for each kind.
  std::vector<NodeId> library_names_;  // What the imports of known packages bind.
  bool has_mindspore_ = false;
  bool has_loose_self_ = false;
  Summary summary_;
};

}  // namespace

uint32_t KeyOf(Mention mention, std::string_view name) {
  return static_cast<uint32_t>(std::hash<std::string_view>()(name) << 2) |
         static_cast<uint32_t>(mention);
}

std::string TestFor(std::string_view class_name) { return "?" + std::string(class_name); }

std::string BindingOf(std::string_view name, std::string_view dotted) {
  return std::string(name).append("=").append(dotted);
}

bool IsOwnAttribute(const Tree& tree, NodeId attribute) {
  const NodeId owner = tree.First(attribute);
  if (tree.Is(owner, Kind::kCall))
    return tree.Is(tree.First(owner), Kind::kName) && tree.Name(tree.First(owner)) == "super";
  if (!tree.Is(owner, Kind::kName) || tree.Name(owner) != "self") return false;
  for (const NodeId outer : tree.Ancestors(owner)) {
    for (const NodeId child : tree.Children(IsFunction(tree[outer].kind) ? outer : kNoNode)) {
      if (tree.Is(child, Kind::kParameter) && tree[child].name == tree[owner].name)
        return SelfParameter(tree, outer) == child;
    }
  }
  return false;
}

Summary Summary::Of(const Tree& tree) {
  Summary summary = Summariser(tree).Run();
  const Container* notebook = tree.source().container();
  if (notebook == nullptr || notebook->hidden.empty()) return summary;
  Summary words = OfWords(notebook->hidden + tree.source().text());
  std::ranges::copy(summary.imports, std::back_inserter(words.imports));
  std::ranges::copy(summary.keys, std::back_inserter(words.keys));
  std::ranges::sort(words.keys);
  words.has_star = summary.has_star;
  words.has_library_star = summary.has_library_star;
  return words;
}

Summary Summary::OfWords(std::string_view text) {
  Summary summary{.bytes = text.size(),
                  .edits_path = text.find("sys.path") != text.npos,
                  .prepends_path = text.find("sys.path.insert") != text.npos,
                  .is_opaque = true};
  std::string from;  // Of the `from` that the line is in.
  std::string_view previous;
  bool is_import = false;
  for (size_t at = 0, end = 0; at < text.size(); at = std::max(end, at + 1)) {
    // A notebook that cannot be read spells its line breaks.
    if (IsLineBreak(text[at]) || text.substr(at).starts_with("\\n"))
      is_import = false, from.clear();
    if (text[at] == '\\') ++at;
    for (end = at; end < text.size() && (python::IsNameByte(text[end]) || text[end] == '.');) ++end;
    if (end == at) continue;
    const std::string_view dotted = text.substr(at, end - at);
    if (previous == "def") summary.keys.push_back(KeyOf(Mention::kMethod, dotted));
    if (previous == "from") summary.imports.push_back(from = dotted);
    if (is_import)
      summary.imports.push_back(from + (from.empty() || from.ends_with('.') ? "" : ".") +
                                std::string(dotted));
    is_import |= dotted == "import";
    previous = dotted;
    for (const std::string_view word : Split(dotted, '.')) {
      summary.keys.push_back(KeyOf(Mention::kImport, word));
      if (kPrecisionSwitches.Contains(word))
        summary.keys.push_back(KeyOf(Mention::kMethod, kMixedPrecision));
      if (kFrameLibraries.Contains(word))
        summary.keys.push_back(KeyOf(Mention::kMethod, kDataFrames));
      if (word.starts_with("register_forward_"))
        summary.keys.push_back(KeyOf(Mention::kStore, kLayerHook));
      if (word.data() == dotted.data()) continue;
      for (const Mention mention : {Mention::kRead, Mention::kStore})
        summary.keys.push_back(KeyOf(mention, word));
    }
  }
  std::ranges::sort(summary.keys);
  summary.keys.erase(std::ranges::unique(summary.keys).begin(), summary.keys.end());
  return summary;
}

Summary Summary::At(const std::string& path) {
  std::string bytes;
  try {
    bytes = ReadFile(path);
    return Of(*python::Parse(IsNotebook(path) ? ReadSource(path) : Source::FromBytes(bytes)));
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): its words are all there is.
  }
  return OfWords(bytes);
}

bool Summary::Has(uint32_t key) const { return std::ranges::binary_search(keys, key); }

}  // namespace irtool
