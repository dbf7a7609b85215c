#include <ATen/cuda/CUDAContext.h>
#include <THC/THC.h>

#include <THC/THCAtomics.cuh>
#include <THC/THCDeviceUtils.cuh>

#include "checks.h"

template <typename scalar_t>
__global__ void row_dots_kernel(const at::PackedTensorAccessor<scalar_t, 2> a, const scalar_t* b,
                                scalar_t* dots) {
  const int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const int64_t row = i / a.size(1);
  if (row < a.size(0)) atomicAdd(dots + row, a[row][i % a.size(1)] * b[i]);
}

void row_dots_cuda(const at::Tensor& a, const at::Tensor& b, at::Tensor& dots) {
  if (a.numel() == 0) return;
  const int64_t threads = 256;
  const int64_t blocks = THCCeilDiv(a.numel(), threads);
  AT_DISPATCH_FLOATING_TYPES(a.type(), "row_dots_cuda", [&] {
    row_dots_kernel<<<blocks, threads, 0, at::cuda::getCurrentCUDAStream()>>>(
        a.packed_accessor<scalar_t, 2>(), b.data<scalar_t>(), dots.data<scalar_t>());
  });
  THCudaCheck(cudaGetLastError());
}
