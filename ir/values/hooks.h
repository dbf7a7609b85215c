// The code that a project hangs on a layer, and so runs whenever that is called.
#pragma once

#include <vector>

#include "ir/values/evaluator.h"

namespace irtool::evaluate {

struct Hooks {
  std::vector<Ref> functions;
  bool has_unknown = false;

  // Those that the layer gets or gives.
  bool MayReplaceValues() const;
};

// For a library's layer or an instance.
Hooks HooksOn(Evaluator& evaluator, const Object& layer);

}  // namespace irtool::evaluate
