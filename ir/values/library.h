// What the names of MindSpore, NumPy, PyTorch and Python itself mean.
#pragma once

#include <string>
#include <string_view>

#include "ir/values/value.h"

namespace irtool::library {

inline constexpr std::string_view kTensorClass = "mindspore.Tensor";
inline constexpr std::string_view kParameterClass = "mindspore.Parameter";
inline constexpr std::string_view kSequentialClass = "mindspore.nn.SequentialCell";

std::string_view Package(std::string_view dotted);
std::string_view LastPart(std::string_view dotted);

// By convention: its last part is capitalised.
bool IsClassName(std::string_view dotted);

// Whether irtool knows the package, so that a project file of the same name is not meant.
bool IsKnownPackage(std::string_view package);
bool IsBuiltin(std::string_view name);

// The value of a dotted name. Aliases get one spelling: `mindspore.common.tensor.Tensor` is
// `mindspore.Tensor`.
Value Named(std::string_view dotted);

// The values that are instances of a class, for annotations and `isinstance`.
Value InstanceOf(std::string_view dotted);
// Whether the name is a class of operators or layers, whose instances are then called on tensors.
bool MakesOperators(std::string_view dotted);
// Whether it is `Cell` or a subclass.
bool IsCellClass(std::string_view dotted);
bool IsJit(std::string_view dotted);
// The result of calling a function, or an instance of an operator class.
Value ResultOf(std::string_view dotted);

Value TensorAttribute(std::string_view name);
Value TensorMethodResult(std::string_view name);
bool IsConversionToArray(std::string_view method);
// Attributes that describe a tensor or an array without using its values.
bool IsMetadata(std::string_view attribute);
// Methods of layers and operators that configure the receiver and return it.
bool ReturnsReceiver(std::string_view method);

// These take the last part of the name of a function, layer, method or attribute.
bool MayReturnInput(std::string_view name);
bool MayReturnView(std::string_view name);
bool WritesInPlace(std::string_view name);

// The public spelling of a framework's class or function: `torch.nn.modules.conv.Conv2d` is
// `torch.nn.Conv2d`. Other names stay as they are.
std::string Canonical(std::string_view dotted);
// What a name such as `nn` or `F` stands for by convention in code for `package`; else empty.
std::string Conventional(std::string_view name, std::string_view package);
// Whether calling the function or layer class with this name only computes a result.
bool IsPure(std::string_view dotted);
bool IsPureTensorMethod(std::string_view name);
// Whether it is one of the frameworks' common layer classes that have no parameter or buffer.
bool IsStateless(std::string_view dotted);

}  // namespace irtool::library
