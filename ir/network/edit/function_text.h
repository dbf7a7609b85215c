// One instance's function as text, for a script that reads its syntax and replaces statements.
#pragma once

#include <string>
#include <vector>

#include "ir/network/edit/supply.h"

namespace irtool::network {

// Gives the body new text. A node whose name is still there keeps its handle.
void Reload(Network& network, Body& body, const std::string& text);

// It describes the function as it was when this was made. Places are spans of bytes in `text()`.
// Each method throws EditError for a span that is no node.
class FunctionText {
 public:
  struct Change {
    Span statement;
    std::vector<std::string> statements;  // What stands in its place; none to remove it.
  };

  FunctionText(Network& network, Body& body);

  Body& body() const { return *body_; }
  // An indented function has a first line above it, `if 1:`.
  const std::string& text() const { return code_->tree->source().text(); }
  int LineOf(uint32_t offset) const;

  // Where the bindings begin that a name may read. Empty if it may have some other value.
  std::vector<uint32_t> Providers(Span name);
  // Where the names begin that may read the binding which begins there.
  std::vector<uint32_t> Users(uint32_t binding);
  // The one object that an expression is, or kNoObject.
  ObjectId ObjectAt(Span expression);
  // What a call surely runs, or null.
  Body* Called(Span call);
  bool IsPure(Span expression);

  // The comments of the statements that go are kept above the last change.
  void Replace(const std::vector<Change>& changes);

 private:
  Network* network_;
  Body* body_;
  std::string lines_;
  std::shared_ptr<Code> code_;
};

}  // namespace irtool::network
