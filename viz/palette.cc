#include "viz/palette.h"

#include <algorithm>
#include <cctype>

#include "ir/operators/library.h"
#include "ir/support/words.h"

namespace irtool::viz {

Job JobOf(const network::Vertex& vertex) {
  if (vertex.kind <= network::VertexKind::kOutput) return Job::kEnd;
  constexpr Job kJobs[] = {Job::kOther,      Job::kConvolution,   Job::kLinear,
                           Job::kAttention,  Job::kNormalisation, Job::kActivation,
                           Job::kResampling, Job::kDropout,       Job::kLayout};
  return kJobs[static_cast<size_t>(vertex.family)];
}

// Okabe and Ito's hues, which stay apart under the common kinds of colour blindness.
Colours ColoursOf(Job job) {
  constexpr Colours kColours[] = {
      {"#ffffff", "#222222"}, {"#e9edf2", "#4a5563"}, {"#b3dcf5", "#0072b2"},
      {"#f7d999", "#b87d00"}, {"#ebc9dc", "#a8507f"}, {"#b3e2d4", "#007a59"},
      {"#faf6b8", "#9a9000"}, {"#f2c2a1", "#b84f00"}, {"#dddddd", "#777777"},
      {"#ffffff", "#b0b0b0"}, {"#ffffff", "#555555"},
  };
  return kColours[static_cast<size_t>(job)];
}

Colours ColoursOf(network::Change change) {
  constexpr Colours kColours[] = {{"#f6f6f6", "#aaaaaa"},
                                  {"#b3dcf5", "#0072b2"},
                                  {"#f6cdb3", "#d55e00"},
                                  {"#f7f0a0", "#8a7a00"}};
  return kColours[static_cast<size_t>(change)];
}

}  // namespace irtool::viz
