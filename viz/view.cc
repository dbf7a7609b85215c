#include "viz/view.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace irtool::viz {
namespace {

class Unfolder {
 public:
  Unfolder(View& view, std::optional<int> depth, size_t room)
      : view_(view),
        boxes_(view.outline.boxes),
        depth_(depth),
        room_(room),
        shown_(boxes_.size(), kNowhere) {}

  void Run() {
    view_.size = 1;
    if (depth_ != 0) {
      // Branches and loops are never hidden just to fit a page.
      constexpr size_t kMostAtFirst = 400;
      Open(Outline::kRoot, depth_ ? room_ : std::max(room_, kMostAtFirst));
    }
    while (depth_ ? OpenLevel() : OpenWhatFits()) {
    }
    Show(Outline::kRoot, Outline::kRoot);
    AddArrows();
  }

 private:
  // Whether it opens with the box around it.
  bool IsFrame(size_t box) const {
    const Box::Sort sort = boxes_[box].sort;
    return !boxes_[box].children.empty() && !view_.outline.IsModule(box) &&
           sort != Box::Sort::kChain && (sort != Box::Sort::kChunk || depth_);
  }

  // How many more boxes show once it is open.
  size_t Cost(size_t box) const {
    size_t cost = 0;
    for (const size_t child : view_.ShownIn(box)) cost += 1 + (IsFrame(child) ? Cost(child) : 0);
    return cost - 1;
  }

  void Open(size_t box, size_t limit) {
    view_.open[box] = true;
    const std::vector<size_t> children = view_.ShownIn(box);
    view_.size += children.size() - 1;
    for (const size_t child : children) {
      if (!IsFrame(child)) {
        if (!boxes_[child].children.empty() && boxes_[child].sort != Box::Sort::kChain)
          closed_.push_back(child);
      } else if (view_.size + view_.ShownIn(child).size() <= limit) {
        Open(child, limit);
      } else {
        view_.is_cut = true;
      }
    }
  }

  bool OpenLevel() {
    for (const size_t box : std::exchange(closed_, {})) {
      if (boxes_[box].level + 1 >= *depth_) continue;
      const bool fits = view_.size + Cost(box) <= room_;
      if (fits) Open(box, room_);
      view_.is_cut |= !fits;
    }
    return !closed_.empty();
  }

  // Opens all that show, if they fit. Otherwise one of each class tells the story.
  bool OpenWhatFits() {
    std::vector<size_t> boxes = std::exchange(closed_, {});
    // A module of operations alone reads well as one layer, unless there is little else.
    constexpr size_t kFewBoxes = 24;
    const auto is_plain = [&](size_t box) {
      const auto has_layers = [&](size_t child) { return boxes_[child].layers > 0; };
      const std::vector<size_t>& children = boxes_[box].children;
      const bool only_passes_on =
          children.size() == 1 && view_.outline.IsModule(children[0]) &&
          view_.outline.VertexOf(box).op == view_.outline.VertexOf(children[0]).op;
      return view_.outline.IsModule(box) &&
             (only_passes_on || std::ranges::none_of(children, has_layers)) &&
             !boxes_[box].changed && !boxes_[box].hooked;
    };
    if (boxes_.size() > kFewBoxes) std::erase_if(boxes, is_plain);
    size_t total = view_.size;
    for (const size_t box : boxes) total += Cost(box);
    const auto urgency = [&](size_t box) {
      return std::tuple(boxes_[box].changed, boxes_[box].hooked,
                        boxes_[boxes_[box].parent].sort == Box::Sort::kRepeat);
    };
    std::ranges::stable_sort(boxes, std::greater(), urgency);
    for (const size_t box : boxes) {
      const std::string& name = view_.outline.VertexOf(box).op;
      const bool is_new =
          !told_.contains(name) || boxes_[box].changed || view_.ShownIn(box).size() == 1;
      // What has changed is worth a longer page.
      const size_t room = boxes_[box].changed ? 3 * room_ : room_;
      if ((total > room_ && !is_new) || view_.size + Cost(box) > room) continue;
      if (name.find(".nn.Sequential") == std::string::npos) told_.insert(name);
      Open(box, kNowhere);
    }
    return !closed_.empty();
  }

  // `twin` stands where `box` does, in the copy of each repeat that is shown.
  void Show(size_t box, size_t twin) {
    shown_[box] = twin;
    const std::vector<size_t> twins = view_.open[twin] ? view_.ShownIn(twin) : std::vector{twin};
    for (const size_t child : boxes_[box].children)
      Show(child, twins[boxes_[child].position % twins.size()]);
  }

  void AddArrows() {
    std::set<std::tuple<size_t, size_t, network::TensorShape, Change>> known;
    for (const Wire& wire : view_.outline.wires) {
      const auto [from, to] = view_.outline.Parting(wire);
      const Box& around = boxes_[boxes_[from].parent];
      const auto copy = [&](size_t box) { return boxes_[box].position / around.period(); };
      if (around.sort == Box::Sort::kRepeat && (copy(from) > 0 || copy(to) > 0)) continue;
      const Wire arrow{shown_[wire.from], shown_[wire.to], wire.link};
      if (arrow.from == arrow.to && !view_.open[shown_[boxes_[from].parent]]) continue;
      const Link link = wire.link != nullptr ? *wire.link : Link();
      if (known.emplace(arrow.from, arrow.to, link.shape, link.change).second)
        view_.arrows.push_back(arrow);
    }
  }

  View& view_;
  const std::vector<Box>& boxes_;
  std::optional<int> depth_;
  size_t room_;
  std::vector<size_t> closed_;  // Those that have just come to show.
  std::set<std::string> told_;
  std::vector<size_t> shown_;  // The box that stands for each.
};

}  // namespace

View::View(const Outline& outline, std::optional<int> depth, size_t room)
    : outline(outline), open(outline.boxes.size()) {
  Unfolder(*this, depth, room).Run();
}

std::vector<size_t> View::ShownIn(size_t box) const {
  const std::vector<size_t>& children = outline.boxes[box].children;
  return {children.begin(), children.begin() + static_cast<ptrdiff_t>(outline.boxes[box].period())};
}

size_t View::StandIn(size_t box) const {
  const Box& each = outline.boxes[box];
  return open[box] && each.sort == Box::Sort::kRepeat && each.period() == 1 ? each.children[0]
                                                                            : box;
}

size_t LayoutWork(const View& view) {
  std::vector<Wire> arrows = view.arrows;
  const auto order = [&](size_t box) { return view.outline.boxes[box].vertex; };
  std::erase_if(arrows, [&](const Wire& arrow) { return order(arrow.from) >= order(arrow.to); });
  std::ranges::sort(arrows, {}, [&](const Wire& arrow) { return order(arrow.to); });
  std::map<size_t, size_t> ranks;
  for (const Wire& arrow : arrows)
    ranks[arrow.to] = std::max(ranks[arrow.to], ranks[arrow.from] + 1);
  size_t work = view.size;
  for (const Wire& arrow : arrows)
    work += ranks[arrow.to] - std::min(ranks[arrow.to], ranks[arrow.from]);
  return work;
}

}  // namespace irtool::viz
