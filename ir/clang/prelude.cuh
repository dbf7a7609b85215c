// What every unit starts with: torch's headers, and as much of CUDA as their declarations and a
// kernel launch need. It is parsed, never compiled, so no toolkit is needed.
#include <math.h>
#include <stddef.h>
#include <stdlib.h>

#ifdef __CUDA__
#define __CUDACC__
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#else
#define __host__
#define __device__
#define __global__
#endif
#define __forceinline__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))
#define C10_CUDA_NO_CMAKE_CONFIGURE_FILE
#define CUDA_VERSION 12000
#define CUDART_VERSION 12000

struct dim3 {
  unsigned x, y, z;
  __host__ __device__ constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1)
      : x(x), y(y), z(z) {}
};
typedef struct CUstream_st* cudaStream_t;
typedef struct CUevent_st* cudaEvent_t;
typedef struct cublasContext* cublasHandle_t;
typedef struct cusparseContext* cusparseHandle_t;
enum cudaError_t { cudaSuccess };
cudaError_t cudaGetLastError();
const char* cudaGetErrorString(cudaError_t);

#ifdef __CUDA__
extern const __device__ dim3 threadIdx, blockIdx, blockDim, gridDim;
cudaError_t cudaConfigureCall(dim3, dim3, size_t = 0, cudaStream_t = 0);
extern "C" unsigned __cudaPushCallConfiguration(dim3, dim3, size_t = 0, void* = 0);
struct __half {};
struct __nv_bfloat16 {};
namespace thrust {
template <typename T>
struct complex {
  T real() const;
  T imag() const;
};
}  // namespace thrust
#endif

#include <ATen/ATen.h>
#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/script.h>
#include <torch/torch.h>
#if __has_include(<Python.h>)
#include <torch/extension.h>
#endif
