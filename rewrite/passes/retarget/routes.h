// Marks what the texts and numbers of one file are used as. The shared analysis says where a value
// goes as it is. This adds what is made of it, and the options and keys that only a name joins.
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
  void FollowIntoOtherFiles();
  // The arguments that PyTorch takes as a device, where an integer means a CUDA one.
  const std::vector<NodeId>& implied_devices() const { return implied_devices_; }
  // Whether the file assigns an attribute, an option or a key of this name.
  bool Stores(std::string_view name) const { return stored_.contains(name); }

 private:
  // An attribute, option or constant key.
  struct Member {
    NodeId all = kNoNode;
    NodeId through_others = kNoNode;  // What is stored other than through `self`.
    std::vector<NodeId> loads;
  };

  // In steps.cc.
  void TakeSteps();
  void TakeStepsFrom(std::vector<Holder> pending);
  bool IsReadByName(NodeId id) const;
  NodeId VertexOf(const Holder& holder);
  bool Join(const Holder& holder, const Holder& next);
  bool SpreadToOthers(std::map<Module*, Routes, ByPath>& others);

  // In routes.cc.
  void Visit(NodeId id);
  void VisitName(NodeId id);
  void VisitAttribute(NodeId id);
  void VisitSubscript(NodeId id);
  void VisitParameter(NodeId id);
  void VisitText(NodeId id);
  void VisitComparison(NodeId id);
  void VisitDictionary(NodeId id);
  void VisitResult(NodeId value);
  bool MayBeText(NodeId id);
  void Format(NodeId part, NodeId whole, NodeId format, bool is_first);
  void FormatByName(NodeId whole, NodeId format);
  void Annotate(NodeId owner, NodeId target);
  void Unknown(NodeId id, std::string_view name = {});
  Member& MemberNamed(std::string_view name);
  void Store(NodeId value, std::string_view name, bool is_own = false);
  void Load(NodeId id, std::string_view name) { MemberNamed(name).loads.push_back(id); }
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
  std::map<std::pair<NodeId, int>, NodeId> items_;  // A hub for each position in a tuple.
  std::set<NodeId> called_;
  std::vector<NodeId> indices_;
  bool has_cuda_key_ = false;
  bool uses_other_cuda_;
  std::set<Holder> holders_;  // Those whose steps into other files have not been taken.
  std::vector<std::pair<NodeId, Ref>> handed_on_;  // Each with a node of another file.
  std::vector<NodeId> implied_devices_;
};

}  // namespace irtool::retarget
