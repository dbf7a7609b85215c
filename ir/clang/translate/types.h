// What a C++ type stands for in Python.
#pragma once

#include <clang/AST/DeclCXX.h>

#include <string>

namespace irtool::helper {

enum class Family : uint8_t {
  kOther,
  kTensor,
  kModule,   // `torch::nn::Module`, or a class derived from it.
  kHolder,   // Such as `torch::nn::Linear`, which points to a `LinearImpl`.
  kPointer,  // Or an optional, an iterator, an `AnyModule`: the value itself, or None.
  kOptions,  // Those of a layer or a function of torch's: a dict of keywords.
  kList,
  kTuple,
  kMap,
  kString,
  kRecord,  // A plain struct with tensors in it. The tracer follows those through a dict.
};

Family FamilyOf(const clang::CXXRecordDecl* record);
// Also through a pointer.
Family FamilyOf(clang::QualType type);
// The first template argument of the class or of its nearest base that has one. May be null.
clang::QualType ElementOf(const clang::CXXRecordDecl* record);
// Whether it is a layer's method, or takes or gives tensors, layers or their options.
bool ConcernsNetworks(const clang::FunctionDecl& function);
// "torch.nn.Linear" for `torch::nn::LinearImpl`. Empty if it is not torch's.
std::string TorchName(const clang::NamedDecl& declaration);

}  // namespace irtool::helper
