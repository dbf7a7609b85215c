// The one node type, and the tables of what a node can be.
#pragma once

#include <cstdint>
#include <string_view>

#include "ir/tree/source.h"
#include "ir/tree/symbol.h"

namespace irtool {

// Never reused within a tree, so a handle stays valid through edits.
enum class NodeId : uint32_t { kNone = 0 };
inline constexpr NodeId kNoNode = NodeId::kNone;

// Kinds are named as in Python's `ast`. Children always stand in source order; the comments give
// their fields, with `_` for Field::kNone. Unlike in `ast`, parentheses are a Group, a suite is a
// Block, `elif` does not nest, and every name that is bound is a node.
// clang-format off
#define IRTOOL_STATEMENT_KINDS(X)                                                               \
  X(FunctionDef)  /* decorator* TypeParameter* Parameter* annotation? body */                   \
  X(ClassDef)     /* decorator* TypeParameter* _* body */                                       \
  X(If)           /* (test body)+ else? */                                                      \
  X(For)          /* target iter body else? */                                                  \
  X(While)        /* test body else? */                                                         \
  X(With)         /* WithItem+ body */                                                          \
  X(Try)          /* body ExceptHandler* else? finally? */                                      \
  X(Match)        /* value MatchCase+ */                                                        \
  X(Assign)       /* target+ value */                                                           \
  X(AugAssign)    /* target value */                                                            \
  X(AnnAssign)    /* target annotation value? */                                                \
  X(TypeAlias)    /* target TypeParameter* value */                                             \
  X(Expr)         /* value */                                                                   \
  X(Return)       /* value? */                                                                  \
  X(Raise)        /* value? _? */                                                               \
  X(Assert)       /* test _? */                                                                 \
  X(Delete)       /* target+ */                                                                 \
  X(Import)       /* Alias+ */                                                                  \
  X(ImportFrom)   /* Alias+; the name is the module's, with its leading dots */                 \
  X(Global) X(Nonlocal) X(Pass) X(Break) X(Continue)

#define IRTOOL_OTHER_KINDS(X)                                                                   \
  X(Module) X(Block)                                                                            \
  X(Name) X(Constant) X(Tuple) X(List) X(Set) X(BoolOp) X(BinOp) X(UnaryOp) X(Compare)          \
  X(JoinedStr)      /* Interpolation*; the literal parts are not nodes */                       \
  X(TemplateStr)    /* likewise */                                                              \
  X(Interpolation)  /* value Interpolation*, the latter from its format */                      \
  X(Group)          /* value */                                                                 \
  X(Attribute)      /* value */                                                                 \
  X(Subscript)      /* value _ */                                                               \
  X(Slice)          /* lower? upper? step? */                                                   \
  X(Call)           /* value _* */                                                              \
  X(Keyword)        /* value; no name for `**` */                                               \
  X(Starred) X(Await) X(Yield) X(YieldFrom)  /* value */                                        \
  X(NamedExpr)      /* target value */                                                          \
  X(IfExp)          /* value test else */                                                       \
  X(Lambda)         /* Parameter* body */                                                       \
  X(Dict)           /* (key? value)*; no key for `**` */                                        \
  X(ListComp) X(SetComp) X(GeneratorExp) X(DictComp)  /* key? value Comprehension+ */           \
  X(Comprehension)  /* target iter test* */                                                     \
  X(Parameter) X(TypeParameter)  /* annotation? default? */                                     \
  X(Alias)          /* target?; the name is what is imported, and the target what it binds */   \
  X(WithItem)       /* value target? */                                                         \
  X(ExceptHandler)  /* test? target? body */                                                    \
  X(MatchCase)      /* _ test? body */                                                          \
  X(MatchValue) X(MatchSequence) X(MatchOr)                                                     \
  X(MatchMapping)   /* (key _)* target? */                                                      \
  X(MatchClass)     /* value _*, where a Keyword holds a pattern */                             \
  X(MatchAs) X(MatchStar)  /* _? target? */

#define IRTOOL_FIELDS(X)                                                                        \
  X(None) X(Value) X(Target) X(Test) X(Body) X(Else) X(Finally) X(Iter) X(Key) X(Annotation)    \
  X(Default) X(Decorator) X(Lower) X(Upper) X(Step)

#define IRTOOL_VARIANTS(X)                                                                      \
  X(Plain)                                                                                      \
  /* Name, Attribute, Subscript */ X(Store) X(Del) X(Declaration)                               \
  /* Constant */ X(Int) X(Float) X(Complex) X(Str) X(Bytes) X(True) X(False) X(None) X(Ellipsis)\
  /* operators */ X(Add) X(Sub) X(Mult) X(MatMult) X(Div) X(FloorDiv) X(Mod) X(Pow) X(LShift)   \
  X(RShift) X(BitOr) X(BitXor) X(BitAnd) X(And) X(Or) X(Not) X(UAdd) X(USub) X(Invert)          \
  /* Compare: its first operator */                                                             \
  X(Eq) X(NotEq) X(Lt) X(LtE) X(Gt) X(GtE) X(Is) X(IsNot) X(In) X(NotIn)                        \
  /* Parameter, TypeParameter; Star also for `except*` */                                       \
  X(PositionalOnly) X(KeywordOnly) X(Star) X(DoubleStar)                                        \
  /* FunctionDef, For, With, Comprehension */ X(Async)                                          \
  /* Alias with `as` */ X(Renamed)                                                              \
  /* Interpolation with `=`, whose source text is printed */ X(Echoed)
// clang-format on

#define IRTOOL_ENUMERATOR(name) k##name,
enum class Kind : uint8_t {
  IRTOOL_STATEMENT_KINDS(IRTOOL_ENUMERATOR) IRTOOL_OTHER_KINDS(IRTOOL_ENUMERATOR)
};
// The part that a node plays in its parent.
enum class Field : uint8_t { IRTOOL_FIELDS(IRTOOL_ENUMERATOR) };
// What tells nodes of one kind apart, besides their names and children.
enum class Variant : uint8_t { IRTOOL_VARIANTS(IRTOOL_ENUMERATOR) };
#undef IRTOOL_ENUMERATOR

std::string_view NameOf(Kind kind);
std::string_view NameOf(Field field);
std::string_view NameOf(Variant variant);

constexpr bool IsStatement(Kind kind) { return kind <= Kind::kContinue; }
constexpr bool IsCompound(Kind kind) { return kind <= Kind::kMatch; }
constexpr bool IsFunction(Kind kind) { return kind == Kind::kFunctionDef || kind == Kind::kLambda; }
constexpr bool IsLoop(Kind kind) { return kind == Kind::kFor || kind == Kind::kWhile; }
constexpr bool IsComprehension(Kind kind) {
  return kind >= Kind::kListComp && kind <= Kind::kDictComp;
}

// Whether a line break follows the node's last token, unless a semicolon does.
constexpr bool EndsWithLine(Kind kind) {
  return IsStatement(kind) || kind == Kind::kBlock || kind == Kind::kExceptHandler ||
         kind == Kind::kMatchCase;
}

struct Node {
  Kind kind = Kind::kModule;
  Field field = Field::kNone;
  Variant variant = Variant::kPlain;
  Symbol name = Symbol::kNone;
  // Where the node's own text came from. It does not change when the node moves.
  Span origin;
  NodeId parent = kNoNode;
  NodeId first = kNoNode;
  NodeId next = kNoNode;
  NodeId previous = kNoNode;  // Circular: the first child's is the last child.
};
static_assert(sizeof(Node) == 32);

}  // namespace irtool
