// What a function of a name gave, for names that come up again and again.
#pragma once

#include <deque>

#include "ir/tree/symbol.h"

namespace irtool {

template <typename Result>
class Memo {
 public:
  // The result lives as long as the memo. `compute` must not use this memo.
  template <typename Compute>
  const Result& Get(std::string_view name, Compute compute) {
    if (const Symbol known = names_.Find(name); known != Symbol::kNone)
      return results_[static_cast<size_t>(known) - 1];
    const Result& result = results_.emplace_back(compute());
    names_.Intern(name);
    return result;
  }

 private:
  SymbolTable names_;
  std::deque<Result> results_;
};

}  // namespace irtool
