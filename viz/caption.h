// What is written on a box, in every format.
#pragma once

#include <string>
#include <vector>

#include "viz/costs.h"
#include "viz/outline.h"
#include "viz/palette.h"

namespace irtool::viz {

// Plain text, without control characters.
struct Caption {
  std::string name;   // Of a layer, within the module around it.
  std::string what;   // `Conv2d(3, 64, 7)`, `+`, `if self.training`.
  std::string times;  // `×12`.
  std::vector<std::string> remarks;
  Costs costs;
  Colours colours;
  Change change = Change::kNone;
  bool is_dashed = false;

  std::string Heading() const;
};

// A repeat of one box is captioned as that box is. An open box leaves out what its children say.
Caption CaptionOf(const Outline& outline, size_t id, bool is_open);

// `op(arguments)`, with the last part of `op`.
std::string CallText(const Vertex& vertex);
// `1×3×32×32`, and a dtype other than float32. Empty if not known.
std::string ShapeText(const network::TensorShape& shape);
// `net.py:12`. Empty if not known.
std::string PlaceOf(const Graph& graph, const Vertex& vertex);
// `25,557,032`.
std::string Grouped(int64_t number);
// How many columns of a terminal the text takes.
size_t WidthOf(std::string_view text);

}  // namespace irtool::viz
