// Builds the value graph of one file: routes.cc from its syntax, and calls.cc from its calls.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "rewrite/passes/retarget/value_graph.h"
#include "rewrite/rule.h"

namespace irtool::retarget {

class Routes {
 public:
  Routes(Module& module, Analysis& analysis);

  ValueGraph& graph() { return graph_; }
  // Takes in what the project's other files do with the CUDA strings that this one hands them.
  void FollowIntoOtherFiles(RuleContext& context);
  // The arguments that PyTorch takes as a device, where an integer means a CUDA one.
  const std::vector<NodeId>& implied_devices() const { return implied_devices_; }
  // Whether the file assigns an attribute, an option or a key of this name.
  bool Stores(std::string_view name) const { return stored_.contains(name); }

 private:
  // Attributes, options and constant keys are told apart by name, and those of `self` by class.
  struct Member {
    NodeId all = kNoNode;
    NodeId through_others = kNoNode;  // What is stored other than through `self`.
    std::map<NodeId, NodeId> of_class;
    std::vector<std::pair<NodeId, NodeId>> loads;  // With the class, if it is through `self`.
  };

  void Visit(NodeId id);
  void VisitName(NodeId id);
  void VisitAttribute(NodeId id);
  void VisitSubscript(NodeId id);
  void VisitParameter(NodeId id);
  void VisitText(NodeId id);
  void VisitComparison(NodeId id);
  void VisitDictionary(NodeId id);
  void VisitResult(NodeId value, NodeId function);
  void Assign(NodeId value, NodeId target);
  void Format(NodeId part, NodeId whole, NodeId format, bool is_first);
  void FormatByName(NodeId call, NodeId format);
  void Annotate(NodeId owner, NodeId target);
  void Unknown(NodeId id, std::string_view name = {});
  NodeId HubOfDefinition(Flow& flow, DefinitionId definition);
  NodeId HubOfVariable(const Variable& variable);
  NodeId Family(NodeId class_definition);
  NodeId ClassOfSelf(NodeId receiver);
  Member& MemberNamed(std::string_view name);
  void Store(NodeId value, std::string_view name, NodeId owner = kNoNode);
  void Load(NodeId id, std::string_view name, NodeId owner = kNoNode);
  void JoinMembers();
  void MarkEnds();

  // In calls.cc.
  void VisitCall(NodeId call);
  bool VisitBuiltin(NodeId call, std::string_view name);
  bool VisitLibraryCall(NodeId call, const std::string& dotted);
  void VisitTorchCall(NodeId call, const std::string& dotted);
  bool VisitMethod(NodeId call, std::string_view name);
  void VisitOption(NodeId call);
  bool VisitProjectCall(NodeId call);
  std::vector<Ref> FunctionsRunBy(NodeId callee);
  void PassToUnknown(NodeId call, Marks marks);
  void MarkArguments(NodeId call, Marks marks);
  void ImplyDevice(NodeId argument);
  bool IsEnvironment(NodeId id);
  // The value at a position, or under a keyword; kNoNode if there is none.
  NodeId Argument(NodeId call, int position, std::string_view keyword = {}) const;

  Module& module_;
  const Tree& tree_;
  Analysis& analysis_;
  Project& project_;
  Values values_;
  ValueGraph graph_;
  std::map<std::string, Member, std::less<>> members_;
  std::set<std::string, std::less<>> stored_;
  std::map<const Variable*, NodeId> variable_hubs_;
  std::map<std::pair<Flow*, DefinitionId>, NodeId> merge_hubs_;
  std::map<NodeId, NodeId> results_;  // A hub for each function that returns something.
  std::map<NodeId, NodeId> families_;
  std::set<NodeId> called_;
  std::vector<NodeId> indices_;
  bool has_cuda_key_ = false;
  bool uses_other_cuda_;
  std::vector<std::pair<NodeId, NodeId>> calls_;   // Each with a function of this file.
  std::vector<std::pair<NodeId, Ref>> handed_on_;  // Each with another file's parameter.
  std::vector<NodeId> implied_devices_;
};

}  // namespace irtool::retarget
