#include "ir/network/trace/entry.h"

#include <algorithm>

#include "ir/tree/printer.h"

namespace irtool::network {

using interpreter::Datum;

Entrance::Entrance(Network& network, Mirror& mirror, Wiring& wiring, Body* entry)
    : network_(network), m_(mirror.machine()), wiring_(wiring) {
  if (entry == nullptr) return;
  const Datum function = mirror.Import(entry->context.function);
  definition_ =
      mirror.FunctionFor(*entry, function.Is(interpreter::Type::kFunction) ? function : Datum())
          ->site;
  parameters_ = Signature::Of(entry->tree(), definition_.node, /*is_bound=*/true).parameters;
}

interpreter::Arguments Entrance::Unknown() {
  interpreter::Arguments inputs;
  for (const Parameter& parameter : parameters_) {
    if (parameter.kind == Variant::kDoubleStar) continue;
    Vertex input{.op = std::string(parameter.name), .optional = DefaultOf(parameter) != kNoNode};
    if (input.optional) input.arguments = {OneLine(definition_.tree(), DefaultOf(parameter))};
    const Datum value = Add(input, &parameter, sort::kGuessed | (input.optional ? sort::kNone : 0));
    if (parameter.kind == Variant::kStar) inputs.positional.Open();
    if (parameter.kind == Variant::kKeywordOnly) {
      inputs.keywords.emplace_back(m_.Intern(parameter.name), value);
    } else {
      inputs.positional.values.push_back(value);
    }
  }
  return inputs;
}

interpreter::Arguments Entrance::Given(const std::vector<InputShape>& shapes) {
  interpreter::Arguments inputs;
  std::set<std::string> given;
  for (const InputShape& shape : shapes) {
    const size_t position = inputs.size();
    const Parameter* parameter = TakerOf(shape, position);
    if (parameter == nullptr && definition_.module != nullptr)
      Refuse(shape.name.empty() ? "takes fewer arguments" : "has no argument `" + shape.name + "`");
    std::string name = shape.name;
    if (name.empty()) {
      name = parameter != nullptr ? parameter->name : "x";
      if (parameter == nullptr || parameter->kind == Variant::kStar)
        name += std::to_string(position);
    }
    if (!given.insert(name).second) Refuse("is given `" + name + "` twice");

    interpreter::Facts facts{interpreter::Facts::Of::kTensor, {}, m_.Intern(shape.dtype)};
    for (const Size& size : shape.sizes) facts.sizes.push_back(m_.heap.facts.DimensionOf(size));
    const Datum tensor = Add({.op = name}, parameter,
                             network_.package() == "torch" ? sort::kTorchTensor : sort::kTensor);
    tensor->contents.facts = m_.heap.facts.Keep(std::move(facts));
    if (shape.name.empty()) inputs.positional.values.push_back(tensor);
    if (!shape.name.empty()) inputs.keywords.emplace_back(m_.Intern(name), tensor);
  }
  for (const Parameter& each : parameters_) {
    const bool is_needed = definition_.module != nullptr && each.kind != Variant::kStar &&
                           each.kind != Variant::kDoubleStar && DefaultOf(each) == kNoNode;
    if (is_needed && !given.contains(std::string(each.name)))
      Refuse("also needs a shape for `" + std::string(each.name) + "`");
  }
  return inputs;
}

const Signature::Parameter* Entrance::TakerOf(const InputShape& shape, size_t position) const {
  const auto taker = std::ranges::find_if(parameters_, [&](const Parameter& each) {
    if (!shape.name.empty()) return each.name == shape.name || each.kind == Variant::kDoubleStar;
    return each.kind == Variant::kStar ||
           (static_cast<size_t>(&each - parameters_.data()) == position &&
            each.kind < Variant::kKeywordOnly);
  });
  return taker != parameters_.end() ? &*taker : nullptr;
}

NodeId Entrance::DefaultOf(const Parameter& parameter) const {
  return definition_.module != nullptr ? definition_.tree().Child(parameter.node, Field::kDefault)
                                       : kNoNode;
}

Datum Entrance::Add(Vertex input, const Parameter* parameter, Sorts sorts) {
  const Ref site = definition_.module != nullptr ? definition_.At(parameter->node) : Ref();
  input.kind = VertexKind::kInput;
  input.name = "input_" + input.op;
  const Datum tensor = wiring_.Tensor({{wiring_.Add(input, site)}}, input.op, sorts);
  if (m_.shapes.has_input) tensor->site = site;
  return tensor;
}

void Entrance::Refuse(const std::string& reason) const {
  std::string names;
  for (const Parameter& each : parameters_)
    names.append(names.empty() ? "" : ", ").append(each.name);
  throw InputError("`" + network_.entry_name() + "(" + names + ")` " + reason);
}

}  // namespace irtool::network
