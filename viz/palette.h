// What a layer or operation is for, and the colour that says so.
#pragma once

#include <string_view>

#include "ir/network/graph/graph.h"

namespace irtool::viz {

enum class Job : uint8_t {
  kEnd,  // An input or an output.
  kBlock,
  kConvolution,
  kLinear,
  kAttention,
  kNormalisation,
  kActivation,
  kResampling,
  kDropout,
  kLayout,
  kOther,
};

struct Colours {
  std::string_view fill;
  std::string_view line;
};

Job JobOf(const network::Vertex& vertex);
Colours ColoursOf(Job job);
Colours ColoursOf(network::Change change);

}  // namespace irtool::viz
