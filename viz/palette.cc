#include "viz/palette.h"

#include <algorithm>
#include <cctype>

#include "ir/operators/library.h"
#include "ir/support/words.h"

namespace irtool::viz {

Job JobOf(const network::Vertex& vertex) {
  if (vertex.kind <= network::VertexKind::kOutput) return Job::kEnd;
  std::string name;
  for (const unsigned char c : library::LastPart(vertex.op)) {
    if (c != '_') name += static_cast<char>(std::tolower(c));
  }
  const auto has = [&](std::string_view part) { return name.find(part) != std::string::npos; };
  constexpr Job kJobs[] = {Job::kOther,      Job::kConvolution,   Job::kLinear,
                           Job::kAttention,  Job::kNormalisation, Job::kActivation,
                           Job::kResampling, Job::kDropout,       Job::kLayout};
  if (const Family family = operators::FamilyOf(name); family != Family::kNone)
    return kJobs[static_cast<size_t>(family)];
  // What the table lacks, as the user's own classes, goes by the words in its name.
  if (Words{"getitem rearrange return"}.Contains(name)) return Job::kLayout;
  if (has("attention") || has("attn") || has("lstm") || has("rnn") || name.starts_with("gru"))
    return Job::kAttention;
  if (has("conv") && !has("convert")) return Job::kConvolution;
  if (has("linear") || name == "dense" || has("embedding")) return Job::kLinear;
  if (has("norm") || name == "lrn") return Job::kNormalisation;
  if (has("pool") || has("upsample") || has("interpolate") || has("resize"))
    return Job::kResampling;
  if (has("drop") || has("stochasticdepth")) return Job::kDropout;
  for (size_t size = 3; size < name.size(); ++size) {
    if (operators::FamilyOf(name.substr(0, size)) == Family::kActivation) return Job::kActivation;
  }
  return has("gelu") || name.starts_with("swish") ? Job::kActivation : Job::kOther;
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
