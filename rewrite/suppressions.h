// `# irtool: ignore` and `# irtool: ignore[pass/rule]` comments, which in C++ follow `//` or `/*`.
#pragma once

#include <map>
#include <string_view>

#include "ir/tree/source.h"
#include "rewrite/rule.h"

namespace irtool {

class Suppressions {
 public:
  explicit Suppressions(const Source& python);
  Suppressions(const Source& source, const std::vector<Span>& comments);

  // Whether a comment on any line of `span` silences the rule.
  bool Silence(const Rule& rule, Span span) const;

 private:
  const Source& source_;
  std::multimap<int, std::string_view> by_line_;  // An empty selector stands for every rule.
};

}  // namespace irtool
