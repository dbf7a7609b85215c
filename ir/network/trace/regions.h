// Vertices for branches and loops: which arms are drawn, and which passes are drawn as one.
#pragma once

#include "ir/network/trace/wiring.h"

namespace irtool::network {

// Each method is as for interpreter::Observer.
class Regions {
 public:
  using Datum = interpreter::Datum;

  Regions(Wiring& wiring, GraphBuilder& builder) : wiring_(wiring), builder_(builder) {}

  void BeginBranch(Ref place, Datum test);
  void BeginArm(Ref clause);
  void EndArm(bool raises);
  void EndBranch(bool is_settled);

  void BeginLoop(Ref place);
  void BeginPass(Datum item, interpreter::Pass pass);
  void TestLoop(Datum test);
  bool IsRepetitive();
  void EndLoop(size_t passes);
  void Jump(Ref statement);

 private:
  struct Branch {
    Ref place;
    Datum test;
    std::pair<size_t, size_t> outer;
    size_t vertex = kNowhere;
    size_t arm_begin = 0;
    size_t survivors = 0;
    bool goes_on = false;  // It is the `elif` of the one before.
    bool has_gone_on = false;
  };
  struct Pass {
    size_t begin;
    size_t first_link;
  };
  struct Loop {
    std::pair<size_t, size_t> outer;
    size_t vertex = kNowhere;
    std::vector<Pass> passes;
    size_t retry = kNowhere;  // Where the running pass began, if it repeats the last of `passes`.
    bool counts = true;       // Its items are numbers, or it has none.
    bool is_written = false;  // The user's code has a statement for it.
    bool are_alike = true;
    bool is_open = false;  // One pass has stood for any number.
    size_t compared = 1;
  };

  void AddVertex(Branch& branch, Ref clause);
  void EndPass(Loop& loop);
  // Whether a layer is called from a vertex on that is not itself marked as one of some.
  bool CallsLayerFrom(size_t begin);

  Wiring& wiring_;
  GraphBuilder& builder_;
  std::vector<Branch> branches_;
  std::vector<Loop> loops_;
};

}  // namespace irtool::network
