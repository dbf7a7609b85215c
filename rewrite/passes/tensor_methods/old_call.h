// A call bound to a method's old parameters, and the ways to answer it.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rewrite/calls/call_template.h"
#include "rewrite/passes/tensor_methods/method.h"

namespace irtool::tensor_methods {

// The first release with the keywords `dim`, `keepdim`, `dims` and `other`.
inline constexpr Release kNewKeywords{2, 5};

struct Argument {
  std::string_view keyword;  // Empty if it is passed by position.
  std::string text;          // As in a CallTemplate.
};

// The parts of a CallTemplate, which a decision adjusts one by one.
struct NewCall {
  std::string callee;
  std::vector<Argument> arguments;  // The old call's other arguments are dropped.
  std::string_view receiver;
  std::string_view wrap;
};

class OldCall {
 public:
  // Empty if the call does not fit the old signature.
  static std::optional<OldCall> Bind(RuleContext& context, NodeId call, const Method& method);

  const Tree& tree() const { return context_.tree(); }
  std::string_view name() const { return method_.name; }
  // What `*args` in the signature took, without parentheses.
  const std::vector<NodeId>& rest() const { return bound_.rest(); }

  bool Has(std::string_view parameter) const {
    return bound_.Has(parameter) && !IsDropped(parameter);
  }
  bool HasByKeyword(std::string_view parameter) const;
  bool HasByPosition(std::string_view parameter) const {
    return Has(parameter) && !HasByKeyword(parameter);
  }
  bool HasKeywords() const;
  bool HasOldKeyword() const;
  // The argument without keyword or parentheses, or kNoNode.
  NodeId Expression(std::string_view parameter) const {
    return Has(parameter) ? bound_.Value(parameter) : kNoNode;
  }
  bool IsLiteral(std::string_view parameter, Variant variant) const;
  bool IsOmittedOrNone(std::string_view parameter) const {
    return !Has(parameter) || IsLiteral(parameter, Variant::kNone);
  }
  Value ValueOf(std::string_view parameter) const;
  // For a report about a call that is everywhere.
  Value GlanceAt(std::string_view parameter) const;

  // How the result is used, if a tuple could not be: by an attribute, or compared with a number.
  enum class AsTensor : uint8_t { kNo, kLikely, kSurely };
  AsTensor UseOfResult() const;

  // The same call, less an argument. Only for literals, whose loss has no effect.
  OldCall Without(std::string_view parameter) const;
  Argument Pass(std::string_view parameter, std::string_view keyword = {}) const;
  NewCall Plain() const { return {"." + std::string(method_.name)}; }
  // The arguments as they stand, with the new keywords for the old.
  NewCall Renamed() const;
  // The arguments by position, with defaults in the gaps and up to `at_least` of them.
  NewCall Positional(size_t at_least = 0) const;
  // What the row's `keywords` ask for.
  Answer Respell() const;

  Proposal Fix(const NewCall& target) const { return Fix(target, method_.verdict); }
  Proposal Fix(const NewCall& target, Verdict verdict) const;
  Proposal Fix(CallTemplate now, Verdict verdict) const;
  Proposal Report(Level level, std::string message, std::string advice) const;
  // For a call that means different things in different modes or releases. `as_of_2_0` keeps the
  // meaning that it had on 2.0, and is offered only if the user says that the code is that old.
  Proposal Ambiguous(Level level, std::string message, std::string advice,
                     const std::optional<NewCall>& as_of_2_0) const;

 private:
  OldCall(RuleContext& context, BoundCall bound, const Method& method)
      : context_(context), bound_(std::move(bound)), method_(method) {}

  bool IsDropped(std::string_view parameter) const {
    return std::ranges::count(dropped_, parameter) > 0;
  }

  RuleContext& context_;
  BoundCall bound_;
  const Method& method_;
  std::vector<std::string_view> dropped_;
};

// `ops.name(x, ...)` with the same arguments.
NewCall AsFunction(NewCall call);

}  // namespace irtool::tensor_methods
