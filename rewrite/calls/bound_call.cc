#include "rewrite/calls/bound_call.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/support/text.h"
#include "ir/tree/printer.h"

namespace irtool::upgrade {

std::optional<BoundCall> BoundCall::Bind(const Tree& tree, NodeId call,
                                         std::string_view signature) {
  BoundCall bound(tree, call);
  std::vector<Parameter>& parameters = bound.parameters_;
  size_t positions = std::string_view::npos;
  bool takes_rest = false;
  const bool is_open = signature.ends_with("...");
  const std::vector<std::string_view> words = Split(signature, ' ');
  parameters.reserve(words.size());
  for (const std::string_view word : words) {
    if (word.starts_with('*') || word == "...") {
      positions = std::min(positions, parameters.size());
      takes_rest |= word != "*";
    } else if (word != "()") {
      const size_t equal = std::min(word.find('='), word.size());
      parameters.push_back({std::string(word.substr(0, equal)),
                            std::string(word.substr(std::min(equal + 1, word.size())))});
    }
  }
  positions = std::min(positions, parameters.size());

  size_t next = 0;
  for (const NodeId argument : Arguments(tree, call)) {
    if (IsUnpacking(tree, argument)) {
      bound.is_unclear_ |= tree.Is(argument, Kind::kKeyword) || next < positions;
      if (tree.Is(argument, Kind::kStarred)) next = positions;
    } else if (tree.Is(argument, Kind::kKeyword)) {
      const auto named = std::ranges::find(parameters, tree.Name(argument), &Parameter::name);
      if (named == parameters.end() ? !is_open : named->argument != kNoNode) return std::nullopt;
      if (named != parameters.end()) named->argument = argument;
    } else if (next < positions) {
      parameters[next++].argument = argument;
    } else if (!takes_rest && !bound.is_unclear_) {
      return std::nullopt;
    }
  }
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
  if (test.starts_with('!')) return !is_unclear_ && !Has(test.substr(1));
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

}  // namespace irtool::upgrade
