#include "ir/network/trace/regions.h"

#include <algorithm>

#include "ir/tree/printer.h"

namespace irtool::network {
namespace {

std::string LabelOf(Ref clause, bool is_first) {
  const Tree& tree = clause.tree();
  const NodeId first = tree.First(clause.node);
  if (tree.Is(clause.node, Kind::kTry)) return "try";
  if (tree.Is(clause.node, Kind::kMatchCase)) return "case " + OneLine(tree, first);
  if (tree.Is(clause.node, Kind::kExceptHandler))
    return "except" + (first == tree.Last(clause.node) ? "" : " " + OneLine(tree, first));
  return (is_first ? "if " : "elif ") + OneLine(tree, clause.node);
}

}  // namespace

void Regions::BeginBranch(Ref place, Datum test) {
  Branch branch{place, test, builder_.place};
  Branch* outer = branches_.empty() ? nullptr : &branches_.back();
  if (place.module != nullptr && outer != nullptr && outer->place == place &&
      outer->vertex != kNowhere && outer->vertex == builder_.place.first &&
      builder_[outer->vertex].arms.back() == "else" && !builder_.HasWorkFrom(outer->arm_begin)) {
    branch.vertex = outer->vertex;
    branch.goes_on = outer->has_gone_on = true;
    builder_[branch.vertex].arms.pop_back();
  }
  branches_.push_back(branch);
}

void Regions::AddVertex(Branch& branch, Ref clause) {
  if (branch.place.module == nullptr) {
    branch.vertex = builder_.Add({.kind = VertexKind::kBranch, .name = "one of", .op = "one of"});
    return;
  }
  const Tree& tree = branch.place.tree();
  const NodeId node = branch.place.node;
  const bool is_if = tree.Is(node, Kind::kIf);
  branch.vertex = wiring_.Add({.kind = VertexKind::kBranch,
                               .op = clause.module != nullptr ? LabelOf(clause, true) : "one of"},
                              branch.place.At(is_if ? tree.Next(tree.First(node)) : node));
  Vertex& vertex = builder_[branch.vertex];
  if (is_if) vertex.line = wiring_.LineOf(branch.place);
  vertex.end_line = vertex.line;
  if (clause.module != nullptr) wiring_.Connect({branch.test}, branch.vertex);
}

void Regions::BeginArm(Ref clause) {
  Branch& branch = branches_.back();
  builder_.place = branch.outer;
  if (branch.vertex == kNowhere) AddVertex(branch, clause);
  branch.arm_begin = builder_.size();
  Vertex& vertex = builder_[branch.vertex];
  const bool is_choice = vertex.op == "one of";
  vertex.arms.push_back(clause.module != nullptr && !is_choice
                            ? LabelOf(clause, vertex.arms.empty())
                            : (is_choice ? (vertex.arms.empty() ? "either" : "or") : "else"));
  builder_.place = {branch.vertex, vertex.arms.size() - 1};
}

void Regions::EndArm(bool raises) {
  Branch& branch = branches_.back();
  if (raises) builder_.Discard(branch.arm_begin, builder_.size());
  if (!std::exchange(branch.has_gone_on, false) && !raises) ++branch.survivors;
  builder_.place = branch.outer;
}

void Regions::EndBranch(bool is_settled) {
  const Branch branch = branches_.back();
  branches_.pop_back();
  builder_.place = branch.outer;
  if (branch.goes_on) branches_.back().survivors += branch.survivors;
  if (branch.goes_on || branch.vertex == kNowhere) return;
  const bool is_written = branch.place.module != nullptr;
  if (is_settled || branch.survivors < 2 || (!is_written && !CallsLayerFrom(branch.vertex)))
    return builder_.Dissolve(branch.vertex);
  // Which callee it is may depend on what the network is given, and is then no doubt of irtool's.
  Vertex& vertex = builder_[branch.vertex];
  vertex.unresolved = is_written && vertex.op == "one of" && builder_.HasWorkFrom(branch.vertex) &&
                      std::ranges::none_of(Alternatives(branch.test), interpreter::Flows);
  if (vertex.unresolved)
    vertex.lost = Where(branch.place.module->path().empty() ? Ref() : branch.place);
}

void Regions::BeginLoop(Ref place) {
  Loop& loop = loops_.emplace_back(Loop{builder_.place});
  if (place.module == nullptr) return;
  const Tree& tree = place.tree();
  const std::string head = OneLine(tree, tree.First(place.node));
  const NodeId iterable = tree.Child(place.node, Field::kIter);
  loop.vertex =
      wiring_.Add({.kind = VertexKind::kLoop,
                   .op = iterable != kNoNode ? "for " + head + " in " + OneLine(tree, iterable)
                                             : "while " + head},
                  place);
  loop.is_written = true;
  builder_.place = {loop.vertex, 0};
}

void Regions::EndPass(Loop& loop) {
  if (const size_t retry = std::exchange(loop.retry, kNowhere); retry != kNowhere)
    builder_.Fold({retry, builder_.size()}, {loop.passes.back().begin, retry});
  if (loop.passes.size() <= loop.compared || !loop.counts || !loop.are_alike ||
      loop.vertex == kNowhere)
    return;
  loop.compared = loop.passes.size();
  // A generator may have done something before the first pass.
  loop.counts = builder_.WorkIn(loop.vertex, loop.passes[0].begin).empty();
  const auto is_like = [&](size_t a, size_t b) {
    const auto key = [&](size_t id) {
      return std::tie(builder_[id].op, builder_[id].object, builder_[id].line, builder_[id].column);
    };
    return key(a) == key(b);
  };
  loop.are_alike =
      std::ranges::equal(builder_.WorkIn(loop.passes[0].begin, loop.passes[1].begin),
                         builder_.WorkIn(loop.passes.back().begin, builder_.size()), is_like);
  // Nor may a later pass take other data from outside, as from `features[i]`.
  const std::span<const Link> links(builder_.graph().links);
  const auto firsts = links.subspan(loop.passes[0].first_link,
                                    loop.passes[1].first_link - loop.passes[0].first_link);
  for (const Link& link : links.subspan(loop.passes.back().first_link))
    loop.are_alike &=
        link.from >= loop.vertex || std::ranges::count(firsts, link.from, &Link::from) > 0;
}

void Regions::BeginPass(Datum item, interpreter::Pass pass) {
  Loop& loop = loops_.back();
  EndPass(loop);
  loop.counts &= loop.is_written && (!item || (SortsOf(item) & ~sort::kNumber) == 0);
  loop.is_open |= pass != interpreter::Pass::kSure;
  if (loop.is_open && loop.vertex == kNowhere) {
    loop.vertex = builder_.Add({.kind = VertexKind::kLoop, .name = "repeat", .op = "repeat"});
    builder_.place = {loop.vertex, 0};
  }
  if (pass == interpreter::Pass::kRetry) {
    loop.retry = builder_.size();
  } else {
    loop.passes.push_back({builder_.size(), builder_.graph().links.size()});
  }
}

bool Regions::CallsLayerFrom(size_t begin) {
  return std::ranges::any_of(builder_.WorkIn(begin, builder_.size()), [&](size_t id) {
    const Vertex& vertex = builder_[id];
    return vertex.kind == VertexKind::kModule && vertex.attribute.find('*') == std::string::npos;
  });
}

void Regions::TestLoop(Datum test) {
  if (loops_.back().vertex != kNowhere) wiring_.Connect({test}, loops_.back().vertex);
}

bool Regions::IsRepetitive() {
  constexpr size_t kEnoughPasses = 16;
  const Loop& loop = loops_.back();
  return loop.vertex != kNowhere && loop.passes.size() > kEnoughPasses && loop.counts &&
         loop.are_alike && builder_.HasWorkFrom(loop.vertex);
}

void Regions::EndLoop(size_t passes) {
  Loop& loop = loops_.back();
  // The last look at a `while`'s test is no pass.
  if (loop.passes.size() > 1 && loop.retry == kNowhere &&
      !builder_.HasWorkFrom(loop.passes.back().begin) &&
      (passes == 0 || loop.passes.size() > passes))
    loop.passes.pop_back();
  EndPass(loop);
  if (loop.vertex != kNowhere && loop.counts && loop.are_alike && loop.passes.size() > 1) {
    for (size_t i = 1; i < loop.passes.size(); ++i)
      builder_.Fold({loop.passes[i].begin,
                     i + 1 < loop.passes.size() ? loop.passes[i + 1].begin : builder_.size()},
                    {loop.passes[0].begin, loop.passes[1].begin});
    if (passes > 0) builder_[loop.vertex].arguments = {std::to_string(passes)};
  }
  if (loop.vertex != kNowhere && passes == 0 &&
      (loop.is_open || (loop.are_alike && loop.counts && loop.passes.size() > 1)))
    builder_[loop.vertex].arguments = {"?"};
  if (loop.vertex != kNowhere && !loop.is_written && !CallsLayerFrom(loop.vertex))
    builder_.Dissolve(loop.vertex);
  builder_.place = loop.outer;
  loops_.pop_back();
}

void Regions::Jump(Ref statement) {
  const bool breaks = statement.tree().Is(statement.node, Kind::kBreak);
  builder_.MarkJump(wiring_.Add({.op = breaks ? "break" : "continue"}, statement));
}

}  // namespace irtool::network
