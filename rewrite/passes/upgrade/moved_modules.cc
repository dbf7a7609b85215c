// The modules that have moved with all their names.
#include "rewrite/passes/upgrade/row.h"

namespace irtool::upgrade {
namespace {

constexpr MovedModule kMovedModules[] = {
    {"dataset-transforms", kCVision, "mindspore.dataset.vision"},
    {"dataset-transforms", kPyVision, "mindspore.dataset.vision"},
    {"dataset-transforms", "mindspore.dataset.transforms.c_transforms",
     "mindspore.dataset.transforms"},
    {"dataset-transforms", kPyTransforms, "mindspore.dataset.transforms"},
    // Earlier releases gave other results from `crop`, `solarize` and the other `adjust_`
    // functions.
    {"functional-tensor",
     kFunctionalTensor,
     "torchvision.transforms.functional",
     Level::kBreaks,
     {},
     "rgb_to_grayscale adjust_brightness adjust_gamma adjust_sharpness autocontrast equalize hflip "
     "invert posterize vflip"},
};

}  // namespace

std::span<const MovedModule> MovedModules() { return kMovedModules; }

}  // namespace irtool::upgrade
