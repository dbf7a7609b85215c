// Code that an old `protoc` generated. Only protobuf's parser in Python still takes it.
#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/python/edit_statement.h"
#include "ir/python/parser.h"
#include "ir/support/words.h"
#include "rewrite/passes/upgrade/operator_changes.h"
#include "rewrite/passes/upgrade/proposer.h"
#include "rewrite/passes/upgrade/site.h"

namespace irtool::upgrade {
namespace {

constexpr std::string_view kVariable = "PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION";

class Protobuf : Proposer {
 public:
  explicit Protobuf(RuleContext& context) : Proposer(context) {}

  void Run() {
    const NodeId old = OldCode();
    if (old == kNoNode) return;
    const NodeId first = FirstImport(
        "tensorboard_logger google tensorboard tensorboardX "
        "tensorflow onnx wandb sentencepiece");
    Row row = RowOfRule("protobuf");
    if (first == kNoNode || IsChosen()) {
      if (tree_.Is(old, Kind::kImport) || tree_.Is(old, Kind::kImportFrom)) return;
      row.level = Level::kOutdated;
      return Propose(row, old, "generate it again; it raises if protobuf was imported earlier", {},
                     {}, {});
    }
    const auto edit = [first, place = place_](Editor& editor) {
      if (const Variable* os = place.names().Own("os", editor.tree().root());
          place.names().ScopeOf(first) == editor.tree().root() &&
          (os == nullptr ||
           editor.tree().Anchor(os->bindings[0]).begin > editor.tree().Anchor(first).begin))
        python::InsertBefore(editor, first, python::ParseStatement(editor, "import os"));
      const std::string text = "@os.environ.setdefault('" + std::string(kVariable) + "', 'python')";
      python::InsertBefore(editor, first,
                           python::ParseStatement(editor, Spell(editor, place, first, text)));
    };
    Propose(row, old, "choose protobuf's parser in Python, before it is imported", edit,
            Proof{Proof::By::kIndifference, {old, "both parsers read and write the same messages"}},
            {});
  }

 private:
  bool IsChosen() const {
    return tree_.source().text().find(kVariable) != std::string::npos ||
           std::ranges::any_of(context_.module().CallsNamed("setdefault"), [&](NodeId call) {
             return StringLiteral(tree_, tree_.Next(tree_.First(call))) == kVariable;
           });
  }

  // One at the top level runs before those in functions.
  NodeId FirstImport(std::string_view packages) const {
    NodeId nested = kNoNode;
    for (const NodeId statement : place_.names().imports()) {
      const NodeId named = tree_.Is(statement, Kind::kImport) ? tree_.First(statement) : statement;
      if (!Words{packages}.Contains(library::Package(tree_.Name(named)))) continue;
      if (place_.names().ScopeOf(statement) == tree_.root()) return statement;
      if (nested == kNoNode) nested = statement;
    }
    return nested;
  }

  NodeId OldCode() {
    if (!context_.module().Imports("google")) return FirstImport("tensorboard_logger");
    for (const NodeId call : context_.module().CallsNamed("FileDescriptor")) {
      // From 3.19 on, the descriptors are not spelled out.
      if (!Occurrences("FieldDescriptor").empty()) return tree_.StatementOf(call);
    }
    return FirstImport("tensorboard_logger");
  }
};

}  // namespace

void CheckProtobuf(RuleContext& context) {
  const SymbolTable& symbols = context.tree().symbols();
  if (symbols.Find("tensorboard_logger") != Symbol::kNone ||
      symbols.Find("FileDescriptor") != Symbol::kNone)
    Protobuf(context).Run();
}

}  // namespace irtool::upgrade
