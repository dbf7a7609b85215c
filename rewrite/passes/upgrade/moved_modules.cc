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
    {"functional-tensor",
     "torchvision.transforms.functional_tensor",
     "torchvision.transforms.functional",
     Level::kBreaks,
     {},
     "rgb_to_grayscale adjust_brightness adjust_contrast adjust_gamma adjust_hue adjust_saturation "
     "adjust_sharpness "
     "autocontrast crop equalize hflip invert posterize solarize vflip"},
};

}  // namespace

std::span<const MovedModule> MovedModules() { return kMovedModules; }

}  // namespace irtool::upgrade
