#include "rewrite/passes/retarget/routes.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/support/words.h"
#include "rewrite/passes/retarget/spelling.h"

namespace irtool::retarget {
namespace {

using namespace mark;

// A string, or a sum that ends in one.
bool IsText(const Tree& tree, NodeId id) {
  if (tree.Is(id, Kind::kBinOp)) id = tree.Last(id);
  return !TextOf(tree, id).empty() || tree.Name(Callee(tree, id)) == "str";
}

}  // namespace

Routes::Routes(Module& module, Analysis& analysis)
    : module_(module),
      tree_(module.tree()),
      analysis_(analysis),
      project_(analysis.project),
      values_(Values::Nearby(module, analysis)),
      graph_(tree_.size()),
      uses_other_cuda_(ImportsAny(module, kWithOwnCuda)) {
  TakeSteps();
  for (const NodeId id : tree_.Subtree(tree_.root())) Visit(id);
  JoinMembers();
  MarkEnds();
  graph_.Settle();
}

void Routes::Visit(NodeId id) {
  const NodeId first = tree_.First(id);
  const NodeId last = tree_.Last(id);
  const auto connect_children = [&](Link link) {
    for (const NodeId child : tree_.Children(id)) graph_.Connect(child, id, link);
  };
  switch (tree_[id].kind) {
    case Kind::kName:
      return VisitName(id);
    case Kind::kAttribute:
      return VisitAttribute(id);
    case Kind::kSubscript:
      return VisitSubscript(id);
    case Kind::kParameter:
      return VisitParameter(id);
    case Kind::kCall:
      return VisitCall(id);
    case Kind::kConstant:
    case Kind::kJoinedStr:
      return VisitText(id);
    case Kind::kCompare:
      return VisitComparison(id);
    case Kind::kDict:
      return VisitDictionary(id);
    case Kind::kUnaryOp:
      graph_.MarkSource(id, kNoInteger);  // A negative index is no device.
      return connect_children(Link::kTest);
    case Kind::kIfExp:
      return graph_.Connect(tree_.Next(first), id, Link::kTest);
    case Kind::kBinOp:
      if (values_.Glance(id).Is(sort::kContainer)) return;
      if (tree_[id].variant == Variant::kDiv && MayBeText(first) && MayBeText(last))
        graph_.MarkUse(last, kPath);
      if (tree_[id].variant == Variant::kDiv) graph_.MarkSource(id, kNoInteger);
      if (!IsText(tree_, first) && !IsText(tree_, last)) return connect_children(Link::kTerm);
      if (tree_[id].variant == Variant::kMod) FormatByName(id, first);
      Format(first, id, last, /*is_first=*/tree_[id].variant == Variant::kAdd);
      return Format(last, id, first, /*is_first=*/false);
    case Kind::kAnnAssign:
      return Annotate(id, first);
    case Kind::kAugAssign:
      return graph_.Connect(last, first, Link::kTerm);
    case Kind::kMatchValue:
      for (const NodeId outer : tree_.Ancestors(id)) {
        if (tree_.Is(outer, Kind::kMatch)) return graph_.Compare(tree_.First(outer), first);
      }
      return;
    case Kind::kReturn:
    case Kind::kYield:
      return VisitResult(first);
    default:
      return;  // The rest only pass a value on.
  }
}

// Or a path.
bool Routes::MayBeText(NodeId id) {
  return !values_.Glance(id).Is(sort::kNumber | sort::kAnyTensor | sort::kTorchTensor |
                                sort::kNone);
}

// Other files can call it too.
void Routes::VisitResult(NodeId value) {
  const Marks named =
      value != kNoNode ? MarksOfName(tree_.Name(module_.names().FrameOf(value))) : 0;
  if (named != 0) graph_.MarkUse(value, kUnseen | named);
}

// `Literal["cuda", "cpu"]` lists the values of what it annotates.
void Routes::Annotate(NodeId owner, NodeId target) {
  const NodeId annotation = tree_.Child(owner, Field::kAnnotation);
  for (const NodeId id : tree_.Subtree(annotation)) {
    if (tree_.Is(id, Kind::kSubscript) && tree_.Name(tree_.First(id)) == "Literal")
      graph_.Connect(id, target);
  }
}

void Routes::Unknown(NodeId id, std::string_view name) {
  graph_.MarkSource(id, kUnseen | kNoInteger | MarksOfName(name));
}

void Routes::VisitName(NodeId id) {
  const Variable* variable = module_.names().VariableOf(id);
  if (variable == nullptr) return Unknown(id, tree_.Name(id));
  if (!IsBinding(tree_[id])) return;
  graph_.MarkUse(id, MarksOfName(tree_.Name(id)));
  if (tree_.Is(variable->scope, Kind::kClassDef)) Store(id, tree_.Name(id), /*is_own=*/true);
  // A setting that is there for code outside the project.
  if (variable->scope == tree_.root() && variable->reads.empty()) graph_.MarkUse(id, kUnseen);
}

Routes::Member& Routes::MemberNamed(std::string_view name) {
  const auto [found, is_new] = members_.try_emplace(std::string(name));
  Member& member = found->second;
  if (is_new) {
    member.all = graph_.NewHub();
    member.through_others = graph_.NewHub();
    graph_.Connect(member.through_others, member.all);
  }
  return member;
}

void Routes::Store(NodeId value, std::string_view name, bool is_own) {
  stored_.emplace(name);
  const Member& member = MemberNamed(name);
  graph_.Connect(value, is_own ? member.all : member.through_others);
}

void Routes::JoinMembers() {
  for (const auto& [name, member] : members_) {
    const Marks named = MarksOfName(name);
    // Other files can read it too, which counts where nothing here says more.
    if (named != 0 || member.loads.empty()) graph_.MarkUse(member.all, kUnseen | named);
    for (const NodeId load : member.loads) {
      const bool is_followed =
          tree_.Is(load, Kind::kAttribute) && IsOwnAttribute(tree_, load) && graph_.HasInput(load);
      graph_.Connect(is_followed ? member.through_others : member.all, load);
      if (Stores(name) && (name != "device" || is_followed)) continue;
      Unknown(load, name);
      if (!Stores(name) && !tree_.Is(load, Kind::kAttribute))
        graph_.MarkSource(load, kOutside | kData);
    }
  }
}

// Values that come from callers or go to them, and those of unknown making.
void Routes::MarkEnds() {
  for (const NodeId index : indices_)
    graph_.MarkUse(index, has_cuda_key_ && tree_.Name(index) == "type" ? kDissected : 0);
  for (const NodeId id : tree_.Subtree(tree_.root())) {
    const bool is_known =
        graph_.HasInput(id) || (graph_.Sources(id) & (kInteger | kNoInteger)) != 0;
    if (tree_.Is(id, Kind::kParameter) && !called_.contains(tree_.Parent(id)))
      graph_.MarkSource(id, kUnseen);
    if (!is_known && tree_.Is(id, Kind::kName)) Unknown(id, tree_.Name(id));
    if (!is_known) graph_.MarkSource(id, kNoInteger);
  }
}

void Routes::VisitAttribute(NodeId id) {
  const std::string_view name = tree_.Name(id);
  const bool is_own = IsOwnAttribute(tree_, id);
  if (tree_[id].variant == Variant::kStore) return Store(id, name, is_own);
  if (Postfix(tree_, id, Kind::kCall) != kNoNode) return;
  // A device's type, or an enumerator's value.
  if ((name == "type" || name == "value") && !is_own) graph_.Connect(tree_.First(id), id);
  Load(id, name);
}

void Routes::VisitSubscript(NodeId id) {
  const NodeId container = tree_.First(id);
  const NodeId index = tree_.Last(id);
  if (tree_.Name(container) == "Literal") return graph_.Connect(index, id);
  if (tree_.Is(index, Kind::kSlice)) graph_.MarkUse(id, kDissected);
  graph_.MarkUse(index, IsEnvironment(container) ? kVariableName : kKey);
  indices_.push_back(index);
  const std::optional<std::string_view> key = StringLiteral(tree_, index);
  if (tree_[id].variant == Variant::kStore) {
    if (key) Store(id, *key);
    return graph_.MarkUse(id, key ? kOutside : kUnseen);
  }
  if (key) Load(id, *key);
  if (tree_.Is(index, Kind::kSlice)) graph_.Connect(container, id);
}

void Routes::VisitParameter(NodeId id) {
  const std::string_view name = tree_.Name(id);
  Annotate(id, id);
  graph_.MarkUse(id, MarksOfName(name));
  // Other files can call it too, with a device of any type.
  if (MarksOfName(name) != 0) graph_.MarkSource(id, kUnseen);
  const bool is_integer = tree_.Name(tree_.Child(id, Field::kAnnotation)) == "int" &&
                          tree_.Is(tree_.Child(id, Field::kAnnotation), Kind::kName);
  graph_.MarkSource(
      id, is_integer ? kInteger : (NamesIndex(name) ? kInteger | kNamedIndex : kNoInteger));
}

// `"{device}.pt".format(**vars(options))`, `"{0.device}.pt"` or `"%(device)s.pt"`.
void Routes::FormatByName(NodeId whole, NodeId format) {
  const std::string text = TextOf(tree_, format);
  for (size_t open = text.find_first_of("{("); open != text.npos;
       open = text.find_first_of("{(", open + 1)) {
    if (text[open] == '(' && (open == 0 || text[open - 1] != '%')) continue;
    const std::string path = text.substr(open + 1, text.find_first_of("}):!", open) - open - 1);
    const NodeId field = graph_.NewHub();
    graph_.Connect(MemberNamed(library::LastPart(path)).all, field);
    Format(field, whole, format, /*is_first=*/open == 0);
  }
}

// `part` goes into a longer text. A format that leaves it in front, as "{}:{}" does, may make a
// device of it. One with a file's name around it makes a path.
void Routes::Format(NodeId part, NodeId whole, NodeId format, bool is_first) {
  const std::string text = TextOf(tree_, format);
  const size_t rest = text.starts_with('{') ? text.find('}') + 1 : 0;
  const bool is_hub = static_cast<size_t>(part) >= tree_.size();
  const bool leads = !is_hub && IsCudaDevice(TextOf(tree_, part)) && TextOf(tree_, part) != "cuda";
  const bool is_device = leads || (is_first && text.compare(rest, 1, ":") == 0 && !text.empty() &&
                                   text.find(' ') == text.npos);
  graph_.Connect(part, whole, is_device ? Link::kSame : Link::kPart);
  const std::string_view ending = std::string_view(text).substr(text.rfind('.') + 1);
  if (text.find(' ') == text.npos && text.find('.') != text.npos &&
      Words{"pt pth ckpt bin json log txt csv npy npz pkl onnx png safetensors tar"}.Contains(
          ending))
    graph_.MarkUse(part, kPath);
}

void Routes::VisitText(NodeId id) {
  graph_.MarkSource(id, tree_[id].variant == Variant::kInt ? kInteger : kNoInteger);
  for (const NodeId part : tree_.Children(id))
    Format(tree_.First(part), id, id, /*is_first=*/part == tree_.First(id));
  const std::string text = TextOf(tree_, id);
  if (IsCudaDevice(text) || IsNcclBackend(text) || text == "GPU") graph_.MarkSource(id, kCudaText);
  // A test for another accelerator does not put it among a value's options.
  const NodeId outer = tree_.Parent(id);
  const bool is_tested =
      tree_.Is(outer, Kind::kCompare) || tree_.Is(tree_.Parent(outer), Kind::kCompare);
  // A pattern such as "cuda:\d" is not edited, so what it is matched against must stay too.
  if (text.find("cuda") != text.npos && !IsCudaDevice(text) &&
      text.find_first_of("\\(^[") != text.npos)
    graph_.MarkSource(id, kDissected);
  if (IsRivalText(text) && !is_tested) graph_.MarkSource(id, kRival);
}

void Routes::VisitComparison(NodeId id) {
  graph_.MarkSource(id, kNoInteger);
  for (const NodeId operand : tree_.Children(id)) graph_.Connect(operand, id, Link::kTest);
  if (IsEnvironment(tree_.Last(id))) return graph_.MarkUse(tree_.First(id), kVariableName);
  for (const NodeId operand : tree_.Children(id)) graph_.Compare(operand, tree_.Next(operand));
}

void Routes::VisitDictionary(NodeId id) {
  for (const NodeId value : tree_.Children(id)) {
    if (tree_[value].field == Field::kKey) continue;
    const NodeId key = tree_.Previous(value);
    if (tree_[key].field != Field::kKey) continue;
    graph_.MarkUse(key, kKey);
    has_cuda_key_ |= TextOf(tree_, key) == "cuda";
    if (const std::optional<std::string_view> name = StringLiteral(tree_, key)) Store(value, *name);
  }
}

}  // namespace irtool::retarget
