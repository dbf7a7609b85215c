// The dotted names of MindSpore, PyTorch, NumPy and Python itself.
#pragma once

#include <string>
#include <string_view>

#include "ir/operators/operator.h"

namespace irtool::library {

inline constexpr std::string_view kTensorClass = "mindspore.Tensor";
inline constexpr std::string_view kParameterClass = "mindspore.Parameter";
inline constexpr std::string_view kSequentialClass = "mindspore.nn.SequentialCell";

inline std::string_view Package(std::string_view dotted) {
  return dotted.substr(0, dotted.find('.'));
}
inline std::string_view LastPart(std::string_view dotted) {
  return dotted.substr(dotted.rfind('.') + 1);
}

// By convention: its last part is capitalised.
bool IsClassName(std::string_view dotted);

// Whether irtool knows the package, so that a project file of the same name is not meant.
bool IsKnownPackage(std::string_view package);
// NumPy, and the libraries that give its arrays.
bool IsArrayPackage(std::string_view package);
bool IsTorchPackage(std::string_view package);
// The commonly imported modules of Python's own library.
bool IsStandardModule(std::string_view package);
bool IsBuiltin(std::string_view name);
// Also those that the analysis knows nothing of, such as the exceptions.
bool IsAnyBuiltin(std::string_view name);

// Where the operator table looks for a function or class.
struct Home {
  Framework framework = Framework::kNone;
  std::string_view module;    // Such as "ops" or "linalg"; empty for the package itself.
  bool shares_names = false;  // Its `relu` is the framework's `relu`.
};
Home HomeOf(std::string_view dotted);

// Whether the name is a class of operators or layers, whose instances are then called on tensors.
bool MakesOperators(std::string_view dotted);
// Whether it is `Cell` or a subclass.
bool IsCellClass(std::string_view dotted);
bool IsJit(std::string_view dotted);

// The public spelling of a framework's class or function: `torch.nn.modules.conv.Conv2d` is
// `torch.nn.Conv2d`. Other names stay as they are.
std::string Canonical(std::string_view dotted);
// What a name such as `nn` or `F` stands for by convention in code for `package`; else empty.
std::string Conventional(std::string_view name, std::string_view package);

// Whether calling the function, or a layer of the class, changes nothing but the layer's own
// statistics.
bool IsPure(std::string_view dotted);
// Whether it is one of the frameworks' layer classes that have no parameter or buffer.
bool IsStateless(std::string_view dotted);
// Attributes that describe a tensor or an array without using its values.
bool IsMetadata(std::string_view attribute);

}  // namespace irtool::library
