#include "ir/flow/flow_graph.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "ir/flow/syntax.h"

namespace irtool {
namespace {

using Type = FlowGraph::Event::Type;

class Builder {
 public:
  Builder(Names& names, NodeId frame) : names_(names), tree_(names.tree()), frame_(frame) {}

  FlowGraph Build() {
    constexpr size_t kTypicalBytesPerEvent = 8;
    graph_.events.reserve(
        std::min<size_t>(tree_.OriginText(frame_).size() / kTypicalBytesPerEvent, 4096));
    graph_.blocks.reserve(32);
    edges_.reserve(32);
    Enter(NewBlock());
    for (const NodeId child : tree_.Children(frame_)) {
      if (tree_.Is(child, Kind::kParameter)) Bind(child);
    }
    const NodeId body = tree_.Is(frame_, Kind::kModule) ? frame_ : tree_.Last(frame_);
    tree_.Is(frame_, Kind::kLambda) ? Evaluate(body) : Statements(body);
    LinkBlocks();
    return std::move(graph_);
  }

 private:
  struct Loop {
    uint32_t next_pass;
    uint32_t exit;
  };

  uint32_t NewBlock() {
    graph_.blocks.emplace_back();
    return static_cast<uint32_t>(graph_.blocks.size() - 1);
  }

  void Edge(uint32_t from, uint32_t to) { edges_.emplace_back(from, to); }

  void LinkBlocks() {
    std::vector<FlowGraph::Block>& blocks = graph_.blocks;
    std::vector<std::pair<uint32_t, uint32_t>> degrees(blocks.size());
    for (const auto& [from, to] : edges_) {
      ++degrees[from].first;
      ++degrees[to].second;
    }
    graph_.links = std::make_unique_for_overwrite<uint32_t[]>(2 * edges_.size());
    uint32_t* free = graph_.links.get();
    for (size_t block = 0; block < blocks.size(); ++block) {
      const auto [out, in] = std::exchange(degrees[block], {});
      blocks[block].successors = {free, out};
      blocks[block].predecessors = {free + out, in};
      free += out + in;
    }
    for (const auto& [from, to] : edges_) {
      blocks[from].successors[degrees[from].first++] = to;
      blocks[to].predecessors[degrees[to].second++] = from;
    }
  }

  // Each block is entered once.
  void Enter(uint32_t block) {
    current_ = block;
    graph_.blocks[block].begin = graph_.blocks[block].end =
        static_cast<uint32_t>(graph_.events.size());
    if (handler_) Edge(block, *handler_);
  }

  void FallInto(uint32_t block) {
    Edge(current_, block);
    Enter(block);
  }

  // What follows a jump is unreachable, even by an exception.
  void JumpTo(std::optional<uint32_t> block) {
    if (block) Edge(current_, *block);
    const std::optional<uint32_t> handler = std::exchange(handler_, std::nullopt);
    Enter(NewBlock());
    handler_ = handler;
  }

  void Add(Type type, NodeId node) {
    graph_.events.emplace_back() = {type, node, current_};
    ++graph_.blocks[current_].end;
  }

  const Variable* LocalVariable(NodeId name) {
    const Variable* variable = names_.VariableOf(name);
    return variable != nullptr && names_.FrameOfScope(variable->scope) == frame_ ? variable
                                                                                 : nullptr;
  }

  void Bind(NodeId name) {
    // A handler can see the variable as it was before, or after.
    if (handler_ && LocalVariable(name) != nullptr) FallInto(NewBlock());
    Add(Type::kBind, name);
  }

  void Narrow(Type type, NodeId name, NodeId test) {
    const Variable* variable = LocalVariable(name);
    if (variable == nullptr) return;
    if (handler_) FallInto(NewBlock());
    graph_.tests.emplace(variable, graph_.events.size());
    Add(type, test);
  }

  void Statements(NodeId block) {
    for (const NodeId statement : tree_.Children(block)) {
      Add(Type::kStart, statement);
      Statement(statement);
      Add(Type::kEnd, statement);
    }
  }

  void Statement(NodeId id) {
    switch (tree_[id].kind) {
      case Kind::kFunctionDef:
      case Kind::kClassDef:
        Header(id);
        return Bind(id);
      case Kind::kIf:
        return Choice(id);
      case Kind::kFor:
      case Kind::kWhile:
        return Repeat(id);
      case Kind::kWith:
        return With(id);
      case Kind::kTry:
        return Try(id);
      case Kind::kMatch:
        return Match(id);
      case Kind::kAssign:
      case Kind::kAugAssign:
      case Kind::kAnnAssign:
        return Assign(id);
      case Kind::kAssert:
        return Assert(id);
      case Kind::kReturn:
      case Kind::kRaise:
        Evaluate(id);
        return JumpTo(std::nullopt);
      case Kind::kBreak:
        return JumpTo(loop_ ? std::optional(loop_->exit) : std::nullopt);
      case Kind::kContinue:
        return JumpTo(loop_ ? std::optional(loop_->next_pass) : std::nullopt);
      default:
        return Evaluate(id);
    }
  }

  // What a definition evaluates where it stands: decorators, defaults and bases.
  void Header(NodeId definition) {
    for (const NodeId child : tree_.Children(definition)) {
      if (tree_[child].field != Field::kBody) Evaluate(child);
    }
  }

  void Assign(NodeId id) {
    const NodeId value = tree_.Last(id);
    if (tree_[value].field != Field::kValue) return;
    const NodeId first = tree_.Unwrap(tree_.First(id));
    if (tree_.Is(id, Kind::kAugAssign) && tree_.Is(first, Kind::kName)) {
      Add(Type::kRead, first);
    }
    Evaluate(value);
    for (NodeId target = tree_.First(id); target != value; target = tree_.Next(target)) {
      Evaluate(target);
    }
  }

  void Assert(NodeId id) {
    const uint32_t passed = NewBlock();
    const uint32_t failed = NewBlock();
    Branch(tree_.First(id), passed, failed);
    Enter(failed);
    Evaluate(tree_.Next(tree_.First(id)));
    Enter(passed);
  }

  // An `if` statement or a conditional expression.
  void Choice(NodeId id) {
    const bool is_statement = tree_.Is(id, Kind::kIf);
    const auto arm = [&](NodeId node) { is_statement ? Statements(node) : Evaluate(node); };
    const uint32_t join = NewBlock();
    for (const NodeId child : tree_.Children(id)) {
      if (tree_[child].field == Field::kElse) arm(child);
      if (tree_[child].field != Field::kTest) continue;
      const uint32_t taken = NewBlock();
      const uint32_t skipped = NewBlock();
      Branch(child, taken, skipped);
      Enter(taken);
      arm(is_statement ? tree_.Next(child) : tree_.First(id));
      Edge(current_, join);
      Enter(skipped);
    }
    FallInto(join);
  }

  void Repeat(NodeId id) {
    const Loop loop{NewBlock(), NewBlock()};
    const uint32_t body = NewBlock();
    const uint32_t exhausted = NewBlock();
    Evaluate(tree_.Child(id, Field::kIter));
    FallInto(loop.next_pass);
    if (tree_.Is(id, Kind::kWhile)) {
      Branch(tree_.First(id), body, exhausted);
    } else {
      Edge(current_, body);
      Edge(current_, exhausted);
    }
    Enter(body);
    Evaluate(tree_.Child(id, Field::kTarget));
    const std::optional<Loop> outer = std::exchange(loop_, loop);
    Statements(tree_.Child(id, Field::kBody));
    loop_ = outer;
    Edge(current_, loop.next_pass);
    Enter(exhausted);
    Statements(tree_.Child(id, Field::kElse));
    FallInto(loop.exit);
  }

  void With(NodeId id) {
    Header(id);
    // Few managers swallow exceptions, and assuming that all do would blur every `no_grad` block.
    bool swallows = false;
    for (const NodeId item : tree_.Children(id)) {
      const std::string_view manager = tree_.Name(tree_.First(tree_.First(item)));
      swallows |= tree_.Is(item, Kind::kWithItem) && (manager == "suppress" || manager == "raises");
    }
    if (!swallows) return Statements(tree_.Last(id));
    const uint32_t after = NewBlock();
    Protected(tree_.Last(id), after);
    FallInto(after);
  }

  void Protected(NodeId block, uint32_t handler) {
    const std::optional<uint32_t> outer = std::exchange(handler_, handler);
    FallInto(NewBlock());
    Statements(block);
    handler_ = outer;
  }

  void Try(NodeId id) {
    const NodeId finally = tree_.Child(id, Field::kFinally);
    const uint32_t raised = NewBlock();
    const uint32_t join = NewBlock();
    const std::optional<uint32_t> outer = handler_;
    if (finally != kNoNode) handler_ = join;
    Protected(tree_.First(id), raised);
    FallInto(NewBlock());
    Statements(tree_.Child(id, Field::kElse));
    Edge(current_, join);
    Enter(raised);
    for (const NodeId handler : tree_.Children(id)) {
      if (!tree_.Is(handler, Kind::kExceptHandler)) continue;
      // Several `except*` clauses can run, one after another.
      const uint32_t next = NewBlock();
      Edge(current_, next);
      FallInto(NewBlock());
      Header(handler);
      Statements(tree_.Last(handler));
      Edge(current_, join);
      if (tree_[id].variant == Variant::kStar) Edge(current_, next);
      Enter(next);
    }
    handler_ = outer;
    Enter(join);
    if (finally == kNoNode) return;
    Statements(finally);
    if (loop_) {  // A `break` or `continue` may have led here.
      Edge(current_, loop_->exit);
      Edge(current_, loop_->next_pass);
    }
    FallInto(NewBlock());
  }

  void Match(NodeId id) {
    const uint32_t join = NewBlock();
    Evaluate(tree_.First(id));
    for (const NodeId clause : tree_.SiblingsAfter(tree_.First(id))) {
      const uint32_t next = NewBlock();
      Edge(current_, next);
      FallInto(NewBlock());
      Header(clause);
      Edge(current_, next);
      FallInto(NewBlock());
      Statements(tree_.Last(clause));
      Edge(current_, join);
      Enter(next);
    }
    FallInto(join);
  }

  // Evaluates a test and leaves the current block for one of two others.
  void Branch(NodeId test, uint32_t if_true, uint32_t if_false) {
    test = tree_.Unwrap(test);
    const Node& node = tree_[test];
    if (node.kind == Kind::kUnaryOp && node.variant == Variant::kNot) {
      return Branch(node.first, if_false, if_true);
    }
    if (node.kind == Kind::kBoolOp) {
      for (NodeId operand = node.first; operand != tree_.Last(test);
           operand = tree_.Next(operand)) {
        const uint32_t next = NewBlock();
        node.variant == Variant::kAnd ? Branch(operand, next, if_false)
                                      : Branch(operand, if_true, next);
        Enter(next);
      }
      return Branch(tree_.Last(test), if_true, if_false);
    }

    Evaluate(test);
    if (IsLiteral(tree_, test, Variant::kTrue)) return Edge(current_, if_true);
    const uint32_t tested = current_;
    const NodeId subject = TestedName(test);
    for (const auto& [type, target] :
         {std::pair(Type::kPassed, if_true), {Type::kFailed, if_false}}) {
      current_ = tested;
      if (subject != kNoNode) {
        FallInto(NewBlock());
        Narrow(type, subject, test);
      }
      Edge(current_, target);
    }
  }

  // The `x` of `isinstance(x, T)`, `x is None` or `x is not None`.
  NodeId TestedName(NodeId test) {
    const Node& node = tree_[test];
    NodeId subject = kNoNode;
    if (node.kind == Kind::kCall && tree_.Is(node.first, Kind::kName) &&
        tree_.Name(node.first) == "isinstance" && names_.VariableOf(node.first) == nullptr) {
      subject = tree_.Next(node.first);
    } else if (node.kind == Kind::kCompare &&
               (node.variant == Variant::kIs || node.variant == Variant::kIsNot) &&
               IsLiteral(tree_, tree_.Last(test), Variant::kNone)) {
      subject = node.first;
    }
    const bool is_pair = subject != kNoNode && tree_.Next(subject) == tree_.Last(test);
    return is_pair && tree_.Is(subject, Kind::kName) ? subject : kNoNode;
  }

  void Comprehension(NodeId id) {
    const uint32_t exit = NewBlock();
    uint32_t next_pass = exit;
    for (const NodeId clause : tree_.Children(id)) {
      if (!tree_.Is(clause, Kind::kComprehension)) continue;
      const NodeId iterable = tree_.Next(tree_.First(clause));
      Evaluate(iterable);
      const uint32_t exhausted = std::exchange(next_pass, NewBlock());
      FallInto(next_pass);
      Edge(current_, exhausted);
      FallInto(NewBlock());
      Evaluate(tree_.First(clause));
      for (const NodeId test : tree_.SiblingsAfter(iterable)) {
        const uint32_t passed = NewBlock();
        Branch(test, passed, next_pass);
        Enter(passed);
      }
    }
    Evaluate(tree_.Child(id, Field::kKey));
    Evaluate(tree_.Child(id, Field::kValue));
    Edge(current_, next_pass);
    Enter(exit);
  }

  // A loop, since chains such as `a + b + c` make trees of any depth.
  void Evaluate(NodeId top) {
    for (NodeId id = top; id != kNoNode;) {
      const bool done = EvaluateSpecially(id) || tree_.First(id) == kNoNode;
      id = done ? tree_.SkipSubtree(id, top) : tree_.First(id);
    }
  }

  // False for a node that just evaluates its children in order.
  bool EvaluateSpecially(NodeId id) {
    const Node& node = tree_[id];
    if (node.kind == Kind::kName) {
      if (node.variant == Variant::kDeclaration) return true;
      node.variant == Variant::kPlain ? Add(Type::kRead, id) : Bind(id);
    } else if (node.kind == Kind::kNamedExpr) {
      Evaluate(tree_.Last(id));
      Evaluate(node.first);
    } else if (node.kind == Kind::kBoolOp) {
      const uint32_t join = NewBlock();
      Branch(id, join, join);
      Enter(join);
    } else if (node.kind == Kind::kCompare && tree_.Next(node.first) != tree_.Last(id)) {
      const uint32_t join = NewBlock();
      for (const NodeId operand : tree_.Children(id)) {
        Evaluate(operand);
        Edge(current_, join);
        FallInto(NewBlock());
      }
      FallInto(join);
    } else if (node.kind == Kind::kIfExp) {
      Choice(id);
    } else if (node.kind == Kind::kLambda) {
      Header(id);
    } else if (IsComprehension(node.kind)) {
      Comprehension(id);
    } else {
      return false;
    }
    return true;
  }

  Names& names_;
  const Tree& tree_;
  NodeId frame_;
  FlowGraph graph_;
  std::vector<std::pair<uint32_t, uint32_t>> edges_;
  uint32_t current_ = 0;
  std::optional<Loop> loop_;
  std::optional<uint32_t> handler_;  // Where an exception goes.
};

}  // namespace

FlowGraph BuildFlowGraph(Names& names, NodeId frame) { return Builder(names, frame).Build(); }

}  // namespace irtool
