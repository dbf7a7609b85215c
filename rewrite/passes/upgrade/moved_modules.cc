// The modules that have moved with all their names.
#include "rewrite/passes/upgrade/row.h"

namespace irtool::upgrade {
namespace {

constexpr MovedModule Merged(std::string_view old_module, std::string_view new_module) {
  return {"dataset-transforms", old_module, new_module, Level::kBreaks, kOldestMindSpore};
}

constexpr MovedModule kMovedModules[] = {
    Merged(kCVision, "mindspore.dataset.vision"),
    Merged(kPyVision, "mindspore.dataset.vision"),
    Merged("mindspore.dataset.transforms.c_transforms", "mindspore.dataset.transforms"),
    Merged(kPyTransforms, "mindspore.dataset.transforms"),
    // Earlier releases gave other results from `crop`, `solarize` and the other `adjust_`
    // functions.
    {"functional-tensor",
     kFunctionalTensor,
     "torchvision.transforms.functional",
     Level::kBreaks,
     {0, 8},  // Before it, the public functions took only PIL images.
     "rgb_to_grayscale adjust_brightness adjust_gamma adjust_sharpness autocontrast equalize hflip "
     "invert posterize vflip"},
};

}  // namespace

std::span<const MovedModule> MovedModules() { return kMovedModules; }

}  // namespace irtool::upgrade
