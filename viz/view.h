// Which boxes a picture shows open, and the arrows between those that it shows.
#pragma once

#include <optional>

#include "viz/outline.h"

namespace irtool::viz {

struct View {
  // Opens `depth` levels of modules, or without it as many as fit in `room` boxes. With a depth,
  // `room` is a limit.
  View(const Outline& outline, std::optional<int> depth, size_t room);

  // An open repeat shows only its first copy.
  std::vector<size_t> ShownIn(size_t box) const;
  // An open repeat of one box is drawn as that box, and any other box as itself.
  size_t StandIn(size_t box) const;

  const Outline& outline;
  std::vector<bool> open;
  std::vector<Wire> arrows;  // Between closed boxes.
  size_t size = 0;           // How many closed boxes it shows.
  bool is_cut = false;       // The limit left closed what the depth would open.
};

// An estimate of the nodes that Graphviz lays out: it adds one wherever an arrow crosses a rank.
size_t LayoutWork(const View& view);

}  // namespace irtool::viz
