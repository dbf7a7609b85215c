#include "ir/python/grammar.h"

namespace irtool::python {

Grammar::Grammar(TreeBuilder& builder)
    : builder_(builder),
      tree_(builder.tree()),
      text_(builder.text().data()),
      tokens_(Lex(builder.text())),
      token_(tokens_.list.data()) {}

NodeId Grammar::Module() {
  const NodeId module = builder_.Add(Kind::kModule, 0);
  while (!At(TokenKind::kEnd)) StatementLine(module);
  builder_.SetEnd(module, static_cast<uint32_t>(builder_.text().size()));
  return module;
}

void Grammar::Fail(std::string_view message) const {
  // The lexer's error lies before this token when it is a bracket that is never closed.
  if (tokens_.error && tokens_.error->offset <= token_->begin) {
    throw SyntaxError(*tokens_.error);
  }
  throw SyntaxError{token_->begin, std::string(message)};
}

void Grammar::FailAt(NodeId node, std::string_view message) const {
  throw SyntaxError{builder_.BeginOf(node), std::string(message)};
}

void Grammar::FailNesting() const {
  Fail("expressions nested more than " + std::to_string(kMaxNesting) + " deep");
}

void Grammar::FailExpecting(const char* what) const {
  const std::string expected = std::string("expected ") + what;
  switch (token_->kind) {
    case TokenKind::kIndent:
      Fail("unexpected indent");
    case TokenKind::kNewline:
      Fail(expected + " before the end of the line");
    case TokenKind::kDedent:
    case TokenKind::kEnd:
      Fail(expected);
    case TokenKind::kString:
    case TokenKind::kBytes:
      Fail(expected + ", found a string");
    default:
      Fail(expected + ", found `" + std::string(TokenText()) + "`");
  }
}

}  // namespace irtool::python
