#include "rewrite/calls/bound_call.h"

#include <algorithm>

#include "ir/flow/signature.h"
#include "ir/flow/syntax.h"
#include "ir/support/text.h"
#include "ir/tree/printer.h"

namespace irtool {

std::optional<BoundCall> BoundCall::Bind(const Tree& tree, NodeId call,
                                         std::string_view signature) {
  BoundCall bound(tree, call);
  std::vector<Parameter>& parameters = bound.parameters_;
  const Signature parsed = Signature::Parse(signature);
  parameters.reserve(parsed.parameters.size());
  for (const Signature::Parameter& each : parsed.parameters)
    parameters.push_back(
        {std::string(each.name), std::string(each.fallback), each.kind == Variant::kKeywordOnly});
  for (const auto& [argument, places, is_certain] : parsed.Place(tree, call)) {
    if (!is_certain) {
      bound.is_unclear_ |= tree.Is(argument, Kind::kKeyword) ||
                           (!places.empty() && !parameters[places[0]].name.empty());
    } else if (places.empty() || parameters[places[0]].argument != kNoNode) {
      return std::nullopt;
    } else if (!parameters[places[0]].name.empty()) {
      parameters[places[0]].argument = argument;
    } else if (!tree.Is(argument, Kind::kKeyword)) {
      bound.rest_.push_back(tree.Unwrap(argument));
    }
  }
  std::erase_if(parameters, [](const Parameter& each) { return each.name.empty(); });
  const bool is_complete =
      bound.is_unclear_ || std::ranges::all_of(parameters, [](const Parameter& each) {
        return each.argument != kNoNode || !each.fallback.empty();
      });
  return is_complete ? std::optional(std::move(bound)) : std::nullopt;
}

const BoundCall::Parameter* BoundCall::Find(std::string_view name) const {
  const auto found = std::ranges::find(parameters_, name, &Parameter::name);
  return found != parameters_.end() ? &*found : nullptr;
}

NodeId BoundCall::Argument(std::string_view parameter) const {
  return Knows(parameter) ? Find(parameter)->argument : kNoNode;
}

NodeId BoundCall::Value(std::string_view parameter) const {
  return ArgumentValue(*tree_, Argument(parameter));
}

std::string BoundCall::Text(std::string_view parameter) const {
  if (Has(parameter)) return Print(*tree_, Value(parameter));
  return is_unclear_ || !Knows(parameter) ? "" : Find(parameter)->fallback;
}

std::string_view BoundCall::ParameterOf(NodeId argument) const {
  const auto found = std::ranges::find(parameters_, argument, &Parameter::argument);
  return found != parameters_.end() ? std::string_view(found->name) : std::string_view();
}

bool BoundCall::HoldsOne(std::string_view test) const {
  if (test.starts_with('!')) return !is_unclear_ && !HoldsOne(test.substr(1));
  const size_t equal = test.find('=');
  const std::string_view name = test.substr(0, equal);
  if (equal == test.npos) return Has(name);
  if (equal + 1 == test.size()) return tree_->Is(Argument(name), Kind::kKeyword);
  std::string text = Text(name);
  std::ranges::replace(text, '"', '\'');
  return text == test.substr(equal + 1);
}

bool BoundCall::Holds(std::string_view condition) const {
  return std::ranges::all_of(Split(condition, ' '), [&](std::string_view word) {
    return std::ranges::any_of(Split(word, '|'),
                               [&](std::string_view test) { return HoldsOne(test); });
  });
}

}  // namespace irtool
