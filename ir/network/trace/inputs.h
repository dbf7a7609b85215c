// The tensors that `--shape` describes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ir/operators/size.h"

namespace irtool::network {

struct InputShape {
  std::string name;  // Empty for one that is given by position.
  std::vector<Size> sizes;
  std::string dtype = "float32";

  // `[NAME=]1x3xHxW[:DTYPE]`. Throws InputError.
  static InputShape Parse(std::string_view text);
};

}  // namespace irtool::network
