// Turns what the analysis knows into the proof of a fix, or into a doubt.
#pragma once

#include <optional>

#include "rewrite/rule.h"

namespace irtool {

// For a value that is known to be a tensor: by its origin, or by a use.
Proof ProofOfTensor(RuleContext& context, NodeId expression, const Value& value);
// For a name that an import leads to.
Proof ProofOfName(NodeId name, std::string_view dotted);
// Unless the project may have replaced that name.
void DoubtIfPatched(RuleContext& context, std::string_view dotted, Proposal& proposal);

// For syntax that is everywhere, and matters only for some types. Unless `--from` says that the
// code is old, it is followed into its callers only if the code nearby `is_promising`.
Value SoughtType(RuleContext& context, NodeId expression, bool (*is_promising)(const Value&));

// Whether a MindSpore Tensor can come to the file at all.
bool MayMeetTensors(RuleContext& context);

// Whether TorchScript may compile the code, which then cannot do all that Python can.
bool MayBeScripted(RuleContext& context, NodeId id);

// What else accepts a method call as it is written.
enum class Rivals : uint8_t {
  kArrays,        // Or data frames, strings or lists.
  kOtherObjects,  // But nothing that a network is given.
  kNone,
};

// Files a proposal that holds only if the receiver of `call` is a MindSpore Tensor, as far as the
// evidence for that allows. `indifferent` gives one whose fix suits arrays too, if there is one.
void ProposeForTensor(RuleContext& context, NodeId call, Rivals rivals, Proposal proposal,
                      const std::function<std::optional<Proposal>()>& indifferent = {});

}  // namespace irtool
