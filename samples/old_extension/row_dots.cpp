// An extension as it was written for torch 1.0, which no longer compiles.
// `irtool rewrite --cpp samples/old_extension` shows its repair.
#include <TH/TH.h>
#include <torch/extension.h>

#include "checks.h"

template <typename scalar_t>
void row_dots_cpu(const at::Tensor& a, const at::Tensor& b, at::Tensor& dots) {
  const at::IntList sizes = a.sizes();
  const scalar_t* left = a.data<scalar_t>();
  const scalar_t* right = b.data<scalar_t>();
  for (int64_t i = 0; i < a.numel(); ++i) dots.data<scalar_t>()[i / sizes[1]] += left[i] * right[i];
}

at::Tensor row_dots(const at::Tensor& a, const at::Tensor& b) {
  CHECK_MATRIX(a);
  CHECK_MATRIX(b);
  CHECK_ALIKE(a, b);
  AT_CHECK(a.sizes() == b.sizes(), "a and b must have one shape");
  auto dots = at::zeros({a.size(0)}, a.type());
  if (a.type().is_cuda()) {
#ifdef WITH_CUDA
    row_dots_cuda(a, b, dots);
    return dots;
#else
    AT_ERROR("built without CUDA");
#endif
  }
  AT_DISPATCH_FLOATING_TYPES(a.type(), "row_dots", [&] { row_dots_cpu<scalar_t>(a, b, dots); });
  return dots;
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, module) { module.def("row_dots", &row_dots); }
