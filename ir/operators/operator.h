// The table of what the operators of PyTorch, MindSpore and NumPy do. Its rows are in
// operators.txt.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace irtool {

enum class Framework : uint8_t { kNone, kTorch, kMindSpore, kNumPy };

// In each of these lists, the word in the table is the name in lower case.
// An operator's "input" is its receiver or first argument.
enum class Gives : uint8_t {
  kTensor,  // Or in MindSpore a tuple of them, and in NumPy an array.
  kParameter,
  kTensors,    // A tuple.
  kPair,       // Values and their indices.
  kExtreme,    // A tensor, or with an axis a pair.
  kPositions,  // With one argument, a tuple of vectors of indices; else a tensor.
  kInput,      // Whatever it is given, or a tensor like that.
  kArray,
  kShape,
  kSize,  // A shape, or with an axis an int.
  kInt,
  kNumber,
  kBool,
  kList,
  kDtype,
  kDevice,
  kLayers,    // A container of the layers that it is given.
  kSelf,      // The layer whose method it is.
  kChildren,  // The layers inside that one.
  kOther,
};

// A dtype among the arguments overrules it.
enum class DtypeRule : uint8_t {
  kUnknown,
  kSame,
  kPromote,  // As `+` does, over all the arguments.
  kJoined,   // Likewise over the items of the input.
  kTotal,    // The same, but integers and bools become int.
  kFloat,    // Float, or complex for a complex input.
  kCast,     // That of the argument after the input.
  kData,     // That of the numbers, however they are nested.
  kSteps,    // Int if all the arguments are, else float.
  kReal,     // Always float; and so on.
  kBool,
  kUint8,
  kInt,
  kComplex,
};

// For the solver, which has no sizes. The rules for those are in ir/interpreter/library/shapes/.
enum class RankRule : uint8_t {
  kUnknown,
  kSame,
  kMore,       // One more.
  kBroadcast,  // The highest of the arguments'.
  kReduced,    // 0 without further arguments.
  kLoss,       // 0 with the default reduction.
  kShape,      // The length of the argument after the input; of the first, if it makes a tensor.
  kSizes,      // Likewise, or the number of arguments.
  kData,       // The depth of the nesting.
  k1,
  k2,
};

// For colours.
enum class Family : uint8_t {
  kNone,
  kConvolution,
  kLinear,
  kAttention,
  kNormalisation,
  kActivation,
  kResampling,
  kDropout,
  kLayout,
};

// Without any of the first five, an operator only computes its result.
enum class Trait : uint8_t {
  kWrites,      // Into its input.
  kRandom,      // It may draw random numbers.
  kUpdates,     // Running statistics.
  kActs,        // It has some other effect, but neither keeps nor calls its arguments.
  kUnseen,      // It may do anything with them.
  kReshapes,    // Its write may change the input's rank or dtype.
  kFlagFirst,   // In PyTorch, the first argument after the input may ask it to write.
  kFlagLater,   // Likewise any later one.
  kSame,        // The result may be the input itself.
  kView,        // It may share the input's memory.
  kStrict,      // It raises unless its input is a Tensor.
  kTelling,     // Only a Tensor has this method. For sizes, that takes two or more.
  kPasses,      // Given an array or an object, it may give one.
  kMakes,       // It needs no tensor as its input.
  kTyped,       // It may take a dtype by position.
  kWeights,     // The layer has parameters or buffers.
  kDescribes,   // The result does not depend on the input's values.
  kImitates,    // It takes only the shape or dtype of its argument.
  kOfLayer,     // A method or attribute of layers, and not of tensors.
  kNoLayer,     // A class in `nn` that is no layer.
  kEager,       // Graph mode refuses to compile it.
  kDerives,     // It makes a function that runs its input, as a gradient does.
  kScales,      // It measures spread, or divides by it, as a normalisation does.
  kWeighs,      // It turns scores into weights, as attention does.
  kEach,        // It works element by element, and its tensors broadcast.
  kTransposes,  // Its result has the input's memory, with the axes in another order.
  kMoves,       // Its result may be on another device than its input.
  kToCpu,       // Its result is on the CPU.
};

// A row. What it does not say is unknown.
struct Operator {
  Gives gives = Gives::kOther;
  DtypeRule dtype = DtypeRule::kUnknown;
  RankRule rank = RankRule::kUnknown;
  Family family = Family::kNone;
  uint32_t traits = 0;

  bool Has(Trait trait) const { return (traits >> static_cast<int>(trait) & 1) != 0; }
  bool OnlyComputes() const { return traits % (2U << static_cast<int>(Trait::kUnseen)) == 0; }
  bool MayShareMemory() const { return Has(Trait::kSame) || Has(Trait::kView); }
};

namespace operators {

enum class Form : uint8_t { kMethod, kAttribute, kLayerMethod, kLayerAttribute };

// Each of these gives a row that says nothing, `Unlisted`, if the table has none.
const Operator& Unlisted();
// A function or class, by its dotted name.
const Operator& Named(std::string_view dotted);
// With no framework: what holds of it in PyTorch and in MindSpore.
Operator Member(Framework framework, Form form, std::string_view name);
// For code whose names are not resolved: the traits of a name in any framework and form.
Operator Spelled(std::string_view name);
// The names of the methods and attributes with such a row, apart from those that `*` stands for.
std::vector<std::string_view> MethodsWith(Trait trait);
std::vector<std::string_view> MembersGiving(Gives gives);
// By a name without case or underscores, such as "logsoftmax".
Family FamilyOf(std::string_view plain_name);

inline bool IsListed(const Operator& row) {
  return row.gives != Gives::kOther || row.traits != Unlisted().traits;
}

}  // namespace operators
}  // namespace irtool
