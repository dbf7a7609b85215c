// `torch.load` of more than tensors. What the project saves says which classes it must allow.
#include <algorithm>
#include <filesystem>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/operators/operator.h"
#include "ir/support/text.h"
#include "ir/support/words.h"
#include "rewrite/passes/upgrade/refinements.h"

namespace irtool::upgrade {
namespace {

constexpr std::string_view kUnnamed = "the source does not name all the classes that this saves";

using Keys = std::set<std::string_view>;

// What one `torch.save` writes, besides tensors and plain containers.
struct Saved {
  Ref call;
  Keys keys;
  std::set<std::string_view> library_classes;
  std::set<Ref> own_classes;
  bool has_arrays = false;
  std::string obstacle;
  std::string doubt;

  bool has_classes() const { return !library_classes.empty() || !own_classes.empty(); }
};

class Saves {
 public:
  explicit Saves(RuleContext& context) : context_(context) {}

  std::vector<Saved> Find() {
    std::vector<Saved> found;
    for (Module* module :
         context_.project().Find(context_.module(), Mention::kRead, "save").modules) {
      for (const NodeId call : module->CallsNamed("save")) {
        if (!Of({module, Callee(module->tree(), call)}).IsName("torch.save")) continue;
        saved_ = {{module, call}};
        AddCall({module, call});
        if (saved_.has_arrays || saved_.has_classes()) found.push_back(saved_);
      }
    }
    return found;
  }

 private:
  Value Of(Ref expression) { return context_.values().Of(expression); }

  void AddCall(Ref call) {
    const Tree& tree = call.tree();
    const NodeId given = ArgumentValue(tree, tree.Next(tree.First(call.node)));
    if (given == kNoNode) return;
    if (IntegerLiteral(tree, KeywordOf(tree, call.node, "pickle_protocol")) > 3)
      saved_.obstacle = "PyTorch's safe reader does not take this `pickle_protocol`";
    const Value value = Of(call.At(given));
    Add(value);
    if (!value.MayBe(sort::kDict) || value.origin.module == nullptr) return;
    const Tree& source = value.origin.tree();
    for (const NodeId key : source.Children(value.origin.node)) {
      if (source[key].field == Field::kKey) AddKey(source, key);
      // The dict's one value for all its items has lost where each was made.
      if (source.Is(value.origin.node, Kind::kDict) && source[key].field != Field::kKey)
        Add(Of(value.origin.At(key)));
    }
    for (const Use& use : context_.values().UsesOf(value.origin, Sharing::kObject)) {
      const Tree& user = use.ref.tree();
      if (use.how != Use::How::kWritten || !user.Is(user.Parent(use.ref.node), Kind::kAssign))
        continue;
      AddKey(user, user.Last(use.ref.node));
      Add(Of(use.ref.At(user.Last(user.Parent(use.ref.node)))));
    }
  }

  void AddKey(const Tree& tree, NodeId key) {
    if (const auto text = StringLiteral(tree, key)) saved_.keys.insert(*text);
  }

  void Add(const Value& value) {
    saved_.has_arrays |= value.MayBe(sort::kArray);
    for (const Value& item : value.items) Add(item);
    if (!value.objects.empty() && value.MayBe(sort::kAnyOwn)) saved_.obstacle = kUnnamed;
    for (const Object& each : value.objects) {
      if (each.role == Object::Role::kOperator) AddLibraryClass(each.name);
      if (each.role >= Object::Role::kInstance) AddOwnClass(each.ref);
    }
    const Ref origin = value.origin;
    if (origin.module == nullptr || !origin.tree().Is(origin.node, Kind::kCall)) return;
    const NodeId callee = Callee(origin.tree(), origin.node);
    if (origin.tree().Name(callee) == "parse_args") AddOptions(*origin.module);
    if (const std::string_view maker = Of(origin.At(callee)).library_name();
        MakesOtherObjects(maker))
      saved_.doubt =
          "it also saves what `" + std::string(maker) + "` makes, which would still raise";
  }

  static bool MakesOtherObjects(std::string_view dotted) {
    return !dotted.empty() &&
           !Words{"builtins copy math time json os random numpy torch"}.Contains(
               library::Package(dotted)) &&
           !Words{"collections.OrderedDict collections.Counter"}.Contains(dotted);
  }

  void AddOptions(Module& parser) {
    saved_.library_classes.insert("argparse.Namespace");
    const Tree& tree = parser.tree();
    for (const NodeId call : parser.CallsNamed("add_argument")) {
      const NodeId type = KeywordOf(tree, call, "type");
      if (type != kNoNode && MakesOtherObjects(Of({&parser, type}).library_name()))
        saved_.doubt = "an option holds another kind of object, which would still raise";
    }
  }

  void AddLibraryClass(std::string_view dotted) {
    if (dotted.starts_with("torch.nn.") && library::IsClassName(dotted) &&
        library::LastPart(dotted) != "Parameter")
      saved_.library_classes.insert(dotted);
    if (Words{"MultiheadAttention Transformer AdaptiveLogSoftmax DataParallel DistributedData"}
            .HasPrefixOf(library::LastPart(dotted)))
      saved_.doubt = "`" + std::string(dotted) + "` holds other objects, which would still raise";
  }

  // With its bases, and each class that its constructor makes.
  void AddOwnClass(Ref definition) {
    if (!saved_.own_classes.insert(definition).second) return;
    for (const NodeId base : definition.tree().Children(definition.node)) {
      if (definition.tree()[base].field != Field::kNone) continue;
      for (const Object& each : Of(definition.At(base)).objects) {
        if (each.role == Object::Role::kClass) AddOwnClass(each.ref);
      }
    }
    const Variable* init = definition.module->names().Own("__init__", definition.node);
    if (init == nullptr) return;
    std::set<Ref> functions =
        context_.values().FunctionsRunBy(definition.At(init->bindings.back()));
    functions.insert(definition.At(init->bindings.back()));
    for (const Ref function : functions) {
      const Tree& tree = function.tree();
      for (const NodeId id : OwnNodes(tree, function.node)) {
        if (!tree.Is(id, Kind::kCall)) continue;
        if (tree.Name(Callee(tree, id)) == "eval" || tree.Name(Callee(tree, id)) == "getattr")
          saved_.obstacle = kUnnamed;
        for (const Object& made : Of(function.At(Callee(tree, id))).objects) {
          if (made.role == Object::Role::kLibraryName) AddLibraryClass(made.name);
          if (made.role == Object::Role::kClass) AddOwnClass(made.ref);
        }
      }
    }
  }

  RuleContext& context_;
  Saved saved_;
};

// What is done with the result of a load.
struct Reading {
  Keys keys;
  bool gives_state = false;  // It goes whole to `load_state_dict`.
  NodeId as_module = kNoNode;
};

bool IsOnlyOfModules(std::string_view name) {
  const auto has = [&](operators::Form form) {
    return operators::IsListed(operators::Member(Framework::kTorch, form, name));
  };
  return name == "module" || (has(operators::Form::kLayerMethod) && !has(operators::Form::kMethod));
}

Reading ReadingOf(Site& site) {
  const Tree& tree = site.tree();
  std::vector<NodeId> reads{site.call->node()};
  Reading reading;
  for (const Use& use : site.context.values().UsesOf(site.call->node(), Sharing::kObject)) {
    if (use.ref.module != &site.context.module()) continue;
    const NodeId read = use.how == Use::How::kCalled ? tree.First(use.ref.node) : use.ref.node;
    if (use.how == Use::How::kRead) reads.push_back(read);
    if (use.how == Use::How::kCalled && site.context.values().OriginOf(read) == site.call->node())
      reading.as_module = read;
  }
  for (const NodeId read : reads) {
    reading.gives_state |= tree.Name(Callee(tree, CallTaking(tree, read))) == "load_state_dict";
    const NodeId entry = Postfix(tree, read, Kind::kSubscript);
    if (const auto key = StringLiteral(tree, tree.Last(entry))) reading.keys.insert(*key);
    if (read != site.call->node() && site.context.values().OriginOf(read) != site.call->node())
      continue;
    for (NodeId member = Postfix(tree, entry != kNoNode ? entry : read, Kind::kAttribute);
         member != kNoNode;
         member = Postfix(tree, Postfix(tree, member, Kind::kCall), Kind::kAttribute)) {
      if (IsOnlyOfModules(tree.Name(member))) reading.as_module = read;
    }
  }
  return reading;
}

bool MayRead(const Reading& reading, const Saved& saved) {
  if (reading.keys.empty()) return !reading.gives_state;
  return std::ranges::any_of(reading.keys, [&](auto key) { return saved.keys.contains(key); });
}

// The dotted name by which this file can import that one; empty if there is none.
std::string ImportPath(Site& site, const Module& other) {
  const std::filesystem::path stem = std::filesystem::path(other.path()).replace_extension();
  std::string dotted;
  for (auto part = stem; part.has_relative_path(); part = part.parent_path()) {
    dotted.insert(0, part.filename().string() + (dotted.empty() ? "" : "."));
    if (site.context.project().Locate(site.context.module(), dotted) == stem) return dotted;
  }
  return {};
}

constexpr std::string_view kArrays = R"(
    allowed += [@numpy.ndarray, @numpy.dtype, *(type(@numpy.dtype(c)) for c in '?bhilBHILefdFDOSU')]
    for rebuild in (@numpy.zeros(1).__reduce__()[0], @numpy.float64().__reduce__()[0]):
        allowed += [rebuild, (rebuild, 'numpy.core.multiarray.' + rebuild.__name__)])";
constexpr std::string_view kLoad = R"(
    known = @torch.serialization.get_safe_globals()
    with @torch.serialization.safe_globals([each for each in allowed if each not in known]):
        return @torch.load(*args, weights_only=True, **kwargs))";

std::string LoaderFor(Site& site, const std::vector<Saved>& saves) {
  std::set<std::string> imports;
  std::set<std::string> names;
  for (const Saved& saved : saves) {
    if (!saved.obstacle.empty()) continue;
    for (const std::string_view dotted : saved.library_classes)
      names.insert("@" + std::string(dotted));
    for (const Ref own : saved.own_classes) {
      const std::string name(own.tree().Name(own.node));
      const bool is_here = own.module == &site.context.module();
      const std::string path = is_here ? "" : ImportPath(site, *own.module);
      if (own.tree().Parent(own.node) != own.tree().root() || (!is_here && path.empty()))
        site.Decline(site.name, "this file cannot import `" + name + "`, which the project saves");
      if (!is_here) imports.insert("\n    from " + path + " import " + name);
      names.insert(name);
    }
  }
  std::string text = R"(def $name(*args, **kwargs):
    """`torch.load`, which may also rebuild what is listed here, and nothing else.""")";
  for (const std::string& line : imports) text += line;
  text += "\n    allowed = [";
  for (const std::string& name : names) text += (text.ends_with('[') ? "" : ", ") + name;
  const bool has_arrays = std::ranges::any_of(saves, &Saved::has_arrays);
  return text.append("]").append(has_arrays ? kArrays : "").append(kLoad);
}

}  // namespace

bool LoadsObjects(Site& site) {
  const Reading reading = ReadingOf(site);
  std::vector<Saved> saves = Saves(site.context).Find();
  bool is_explained = false;
  bool needs_classes = false;
  std::vector<Remark> doubts;
  for (const Saved& saved : saves) {
    if (!MayRead(reading, saved) || (reading.as_module != kNoNode && !saved.has_classes()))
      continue;
    const auto remark = [&](std::string text) {
      return site.context.RemarkAt(saved.call, site.name, std::move(text));
    };
    is_explained = true;
    needs_classes |= saved.has_classes();
    site.proof = {Proof::By::kIndifference,
                  remark("it reads all that it did, and what this saves")};
    if (!saved.obstacle.empty()) site.obstacles.push_back(remark(saved.obstacle));
    if (!saved.doubt.empty()) doubts.push_back(remark(saved.doubt));
  }
  if (!is_explained && reading.as_module == kNoNode) return true;
  site.level = Level::kBreaks;
  if (!is_explained) return site.Decline(reading.as_module, "the result is used as a module here");

  site.why += ", and the project saves other objects";
  site.doubts = std::move(doubts);
  site.needs = {2, 6};
  // A file has at most two loaders, which all its loads share.
  if (!needs_classes) saves = {{.has_arrays = true}};
  const std::string text = LoaderFor(site, saves);
  if (!site.obstacles.empty()) return true;
  if (std::ranges::any_of(saves, [](const Saved& each) { return !each.own_classes.empty(); }))
    site.Doubt("the objects may hold more than their constructors make, which would still raise");
  site.advice = "load through a function that allows those classes by name";
  site.edit = [=, place = site.place, name = site.name](Editor& editor) {
    RequireAttached(editor.tree(), name);
    Respell(editor, place, name,
            Helper{needs_classes ? "_load_objects" : "_load_arrays", text}.Require(editor, place,
                                                                                   name));
  };
  return true;
}

}  // namespace irtool::upgrade
