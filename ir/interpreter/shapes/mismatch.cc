#include "ir/interpreter/shapes/mismatch.h"

#include <algorithm>

#include "ir/interpreter/language.h"
#include "ir/interpreter/paths.h"
#include "ir/interpreter/shapes/tensors.h"
#include "ir/operators/library.h"

namespace irtool::interpreter {
namespace {

bool HasSize(Datum tensor, Dimension size) {
  return TensorFacts(tensor) != nullptr && std::ranges::count(TensorFacts(tensor)->sizes, size) > 0;
}

// The earliest tensor that has the size, on a way back through the operations that made this one.
Datum SourceOf(Datum tensor, Dimension size) {
  while (tensor->making != nullptr) {
    const Data& operands = tensor->making->operands;
    // A layer's own output size wins over an input that happens to have it too.
    const auto is_weight = [&](Datum each) {
      return each->contents.is_parameter && HasSize(each, size) &&
             TensorFacts(each)->sizes.size() > 1;
    };
    auto before = std::ranges::find_if(operands, is_weight);
    if (before == operands.end())
      before = std::ranges::find_if(operands, [&](Datum each) { return HasSize(each, size); });
    if (before == operands.end()) break;
    tensor = *before;
  }
  return tensor;
}

std::pair<Ref, std::string> OriginOf(Datum tensor, Dimension size) {
  const Datum source = SourceOf(tensor, size);
  const std::string shape = TensorFacts(source)->Text();
  const std::string start = size.Text() + " comes from ";
  if (source->contents.is_parameter) return {source->site, start + "this weight of " + shape};
  if (source->making == nullptr)
    return {source->site, start + (Flows(source) ? "the input of " : "this tensor of ") + shape};
  const Data& operands = source->making->operands;
  const Facts* taken = operands.empty() ? nullptr : TensorFacts(operands[0]);
  return {source->making->site,
          start + "here, where " +
              (taken != nullptr ? taken->Text() + " becomes " + shape : shape + " is made")};
}

std::string NameOf(Machine& m, const Operation& operation) {
  const Datum subject = m.shapes.layer ? m.shapes.layer : operation.subject;
  if (subject.Is(Type::kInstance) && LayerKindOf(subject) != LayerKind::kNone) {
    const std::string& path = m.shapes.layer_path;
    return path.empty() || !m.shapes.layer ? "`" + *subject->cls->name + "`"
                                           : "`" + path + "` (" + *subject->cls->name + ")";
  }
  if (operation.form == Operation::Form::kOperator) return "`" + SignText(operation.sign) + "`";
  if (operation.form == Operation::Form::kCall)
    return "`" + std::string(library::LastPart(*subject->name)) + "`";
  return operation.name.empty() ? "the subscript" : "`" + std::string(operation.name) + "`";
}

std::string OperandsText(const Data& tensors) {
  constexpr size_t kMostShown = 4;
  std::vector<std::string> shapes;
  for (const Datum tensor : tensors) {
    const bool is_bias = tensor->contents.is_parameter && shapes.size() > 1;
    if (TensorFacts(tensor) != nullptr && shapes.size() < kMostShown && !is_bias)
      shapes.push_back((tensor->contents.is_parameter ? "a weight of " : "") +
                       TensorFacts(tensor)->Text());
  }
  std::string text = shapes.empty() ? "its input" : "";
  for (size_t i = 0; i < shapes.size(); ++i)
    text += (i == 0 ? "" : (i + 1 < shapes.size() ? ", " : " and ")) + shapes[i];
  return text;
}

}  // namespace

void NoteMismatch(Machine& m, const Operation& operation, const Data& tensors,
                  const Data& refusal) {
  Problem problem{m.site, refusal[0].Is(Type::kStr) ? refusal[0].text() : "it does not fit"};
  Data unused = tensors;
  for (const Datum size : std::span(refusal).subspan(1)) {
    const Dimension dimension = DimensionOf(size);
    if (const size_t at = problem.reason.find("{}"); at != std::string::npos)
      problem.reason.replace(at, 2,
                             size.is_whole() ? std::to_string(size.integer()) : dimension.Text());
    const auto owner =
        std::ranges::find_if(unused, [&](Datum each) { return HasSize(each, dimension); });
    if (owner == unused.end()) continue;
    problem.origins.push_back(OriginOf(*owner, dimension));
    unused.erase(owner);
  }
  if (problem.origins.empty() && !tensors.empty() && tensors[0]->making != nullptr &&
      TensorFacts(tensors[0]))
    problem.origins.emplace_back(tensors[0]->making->site,
                                 TensorFacts(tensors[0])->Text() + " comes from here");
  problem.reason =
      NameOf(m, operation) + " cannot take " + OperandsText(tensors) + ": " + problem.reason;

  if (std::ranges::any_of(m.paths.catchers, &Catcher::expects_operators))
    Raise(m, "RuntimeError", problem.reason);
  // Without an input, only two sizes tell. A rank or a dtype is more likely from defaults that no
  // caller uses.
  const bool is_telling = m.shapes.has_input || refusal.size() > 2;
  problem.is_certain = is_telling && IsReachedSurely(m);
  if (problem.is_certain || m.shapes.has_input) NoteProblem(m, std::move(problem));
}

}  // namespace irtool::interpreter
