#include "ir/interpreter/surroundings.h"

#include "ir/interpreter/shapes/tensors.h"
#include "ir/operators/library.h"
#include "ir/support/words.h"

namespace irtool::interpreter {
namespace {

constexpr Words kFalseWhenEager{
    "is_scripting is_tracing _get_tracing_state is_in_onnx_export is_compiling is_exporting "
    "is_dynamo_compiling is_torchdynamo_compiling is_current_stream_capturing"};

constexpr Words kChangingPrecision{
    "autocast set_default_dtype set_default_tensor_type auto_mixed_precision"};

Datum Device(Machine& m, std::string_view type) {
  const Datum device = m.Unknown(sort::kDevice);
  device->name = m.Intern(type);
  return device;
}

// Null unless it is a device of a known type, without a number.
Name TypeOfDevice(Datum datum) {
  const bool is_device = datum.Is(Type::kUnknown) && datum->sorts == sort::kDevice && !Flows(datum);
  return is_device ? datum->name : nullptr;
}

Datum AskOfLibrary(Machine& m, const std::string& dotted, const Arguments& arguments) {
  const std::string_view name = library::LastPart(dotted);
  if (kChangingPrecision.Contains(name))
    m.shapes.doubts_dtypes |= arguments.Keyword("enabled") != Bool(false);
  if (library::Package(dotted) != "torch") return {};
  if (kFalseWhenEager.Contains(name) || (name == "is_grad_enabled" && m.shapes.has_input))
    return Bool(false);
  m.doubts_default_device |= name == "set_default_device" || name == "set_default_tensor_type";
  if (name == "get_default_device" && !m.doubts_default_device &&
      (m.observer == nullptr || m.shapes.has_input))
    return Device(m, "cpu");
  const Datum type = arguments.At(0);
  const bool is_named = dotted == "torch.device" && arguments.size() == 1 &&
                        arguments.keywords.empty() && type.Is(Type::kStr);
  return is_named && Words{"cpu meta"}.Contains(type.text()) ? Device(m, type.text()) : Datum();
}

}  // namespace

Datum AskOfSurroundings(Machine& m, const Operation& operation) {
  using Form = Operation::Form;
  const Datum subject = operation.subject;
  if (operation.form == Form::kCall && subject.Is(Type::kLibrary))
    return AskOfLibrary(m, *subject->name, operation.arguments);
  if (operation.form == Form::kOperator &&
      (operation.sign == Variant::kEq || operation.sign == Variant::kNotEq)) {
    const Name left = TypeOfDevice(operation.arguments.At(0));
    const Name right = TypeOfDevice(operation.arguments.At(1));
    const bool has_none =
        operation.arguments.At(0).Is(Type::kNone) || operation.arguments.At(1).Is(Type::kNone);
    const bool is_settled = has_none ? left != right : left != nullptr && right != nullptr;
    return is_settled ? Bool((left == right) == (operation.sign == Variant::kEq)) : Datum();
  }
  if (operation.form != Form::kAttribute) return {};
  if (operation.name == "type" && TypeOfDevice(subject) != nullptr) return TypeOfDevice(subject);
  if (!m.shapes.has_input || TensorFacts(subject) == nullptr ||
      subject->sorts != sort::kTorchTensor)
    return {};
  if (operation.name == "is_cuda" || operation.name == "is_meta") return Bool(false);
  return operation.name == "device" ? Device(m, "cpu") : Datum();
}

}  // namespace irtool::interpreter
