// Tensors, as the vertices that they may come from.
#include <algorithm>

#include "ir/network/trace/tracer.h"

namespace irtool::network {

ObjectId Tracer::Tensor(std::vector<Outlet> outlets, std::string name, bool may_be_none) {
  return New({.sort = Sort::kTensor,
              .text = std::move(name),
              .open = may_be_none,
              .outlets = std::move(outlets)});
}

ObjectId Tracer::ResultOf(size_t vertex, Ref site) {
  if (const auto body = bodies_.find(site.module); body != bodies_.end()) {
    const auto item = body->second->code->items.find(site.node);
    if (item != body->second->code->items.end() && !item->second->variable.empty()) {
      return Tensor({{vertex}}, item->second->variable);
    }
  }
  return Tensor({{vertex}}, builder_[vertex].name);
}

ObjectIds Tracer::TensorsIn(const ObjectIds& values) {
  ObjectIds tensors;
  std::set<ObjectId> seen;
  ObjectIds pending = values;
  for (size_t i = 0; i < pending.size(); ++i) {
    const SourceObject& thing = (*this)[pending[i]];
    if (thing.sort == Sort::kTensor) tensors.push_back(pending[i]);
    if ((thing.items.empty() && thing.attributes.empty()) || !seen.insert(pending[i]).second)
      continue;
    pending.insert(pending.end(), thing.items.begin(), thing.items.end());
    for (const auto& [name, value] : thing.attributes) pending.push_back(value);
  }
  fuel_ -= static_cast<int>(pending.size() / 8);
  return tensors;
}

void Tracer::Connect(const ObjectIds& values, size_t vertex, bool back) {
  size_t operand = 0;
  for (const ObjectId tensor : TensorsIn(values)) {
    for (const Outlet outlet : (*this)[tensor].outlets)
      builder_.Connect(outlet, vertex, (*this)[tensor].text, operand, back);
    ++operand;
  }
}

ObjectId Tracer::Operate(Vertex vertex, const ObjectIds& values, Ref site) {
  const ObjectIds tensors = TensorsIn(values);
  if (tensors.empty()) return kUnknown;
  const size_t added = Add(std::move(vertex), site);
  Connect(tensors, added);
  return ResultOf(added, site);
}

ObjectId Tracer::Join(ObjectId a, ObjectId b) {
  if (a == b || a == kNoObject || b == kNoObject) return a == kNoObject ? b : a;
  const SourceObject& x = (*this)[a];
  const SourceObject& y = (*this)[b];
  const auto is_flat = [&](ObjectId item) { return (*this)[item].items.empty(); };
  if (x.sort == Sort::kTuple && y.sort == Sort::kTuple && x.items.size() == y.items.size() &&
      !x.open && !y.open && std::ranges::all_of(x.items, is_flat)) {
    ObjectIds items;
    for (size_t i = 0; i < x.items.size(); ++i) items.push_back(Join(x.items[i], y.items[i]));
    return List(items, false, Sort::kTuple);
  }
  const auto is_plain = [](const SourceObject& thing) {
    return thing.sort == Sort::kTensor || (thing.sort <= Sort::kStr && thing.sort != Sort::kChoice);
  };
  const ObjectId choice = is_plain(x) && is_plain(y) && (IsTensor(a) || IsTensor(b))
                              ? kUnknown
                              : Interpreter::Join(a, b);
  const ObjectIds tensors = choice == kUnknown ? TensorsIn({a, b}) : ObjectIds();
  if (tensors.empty()) return choice;

  std::set<Outlet> outlets;
  for (const ObjectId each : tensors)
    outlets.insert((*this)[each].outlets.begin(), (*this)[each].outlets.end());
  // A long run of `if c: x = f(x)` would otherwise link each call to all the later ones.
  constexpr size_t kMaxOutlets = 16;
  if (outlets.size() > kMaxOutlets)
    outlets = {{(*this)[Operate({.op = "merge"}, tensors, {})].outlets[0]}};
  return Tensor({outlets.begin(), outlets.end()}, (*this)[tensors[0]].text,
                !IsTensor(a) || !IsTensor(b) || x.open || y.open);
}

void Tracer::Assign(const FramePointer& frame, NodeId target, ObjectId value) {
  const Tree& tree = frame->code->tree();
  target = tree.Unwrap(target);
  const Kind kind = tree[target].kind;
  if (kind == Kind::kName && IsTensor(value)) {
    value = Tensor((*this)[value].outlets, std::string(tree.Name(target)), (*this)[value].open);
  } else if (kind == Kind::kSubscript) {
    const ObjectId owner = Evaluate(frame, tree.First(target));
    const ObjectId key = Evaluate(frame, tree.Last(target));
    if ((*this)[owner].sort == Sort::kList || (*this)[owner].sort == Sort::kDict)
      return SetItem(owner, key, value);
    const ObjectId filled =
        Operate({.op = "setitem"}, {owner, key, value}, {frame->code, tree.StatementOf(target)});
    return Overwrite(frame, tree.First(target), filled);
  } else if (kind == Kind::kStarred) {
    return Assign(frame, tree.First(target), value);
  } else if ((kind == Kind::kTuple || kind == Kind::kList) && !TensorsIn({value}).empty()) {
    const std::vector<NodeId> parts = tree.Children(target).ToVector();
    const auto is_starred = [&](NodeId part) { return tree.Is(part, Kind::kStarred); };
    const bool is_exact = std::ranges::none_of(parts, is_starred);
    for (size_t i = 0; i < parts.size(); ++i) {
      ObjectId part = kNoObject;
      for (const ObjectId whole : Alternatives(value)) {
        SourceObject items = ItemsOf(whole);
        const bool fits = is_exact && !items.open && items.items.size() == parts.size();
        for (Outlet& outlet : items.outlets = (*this)[whole].outlets) {
          outlet.part =
              is_exact && outlet.part == Outlet::kWhole ? static_cast<int>(i) : Outlet::kDerived;
        }
        part = Join(part, IsTensor(whole) ? Tensor(items.outlets, "", true)
                                          : (fits ? items.items[i] : AnyOf(items.items)));
      }
      Assign(frame, parts[i], part);
    }
    return;
  }
  Interpreter::Assign(frame, target, value);
}

}  // namespace irtool::network
