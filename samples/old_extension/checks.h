#pragma once

#include <ATen/ATen.h>

#define CHECK_MATRIX(x) AT_CHECK(x.dim() == 2 && x.is_contiguous(), #x " must be a dense matrix")
#define CHECK_ALIKE(a, b) AT_CHECK(a.type() == b.type(), #a " and " #b " must have one type")

void row_dots_cuda(const at::Tensor& a, const at::Tensor& b, at::Tensor& dots);
