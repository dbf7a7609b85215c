#include "ir/clang/translate/output.h"

#include "ir/clang/syntax.h"

namespace irtool::helper {
namespace {

using namespace clang;

// Inside an expression's text, a break is the first and last line of what follows, between these.
// String literals are escaped, so they hold neither.
constexpr char kBreakOpens = '\n';
constexpr char kBreakCloses = '\r';

}  // namespace

void Output::Emit(const std::string& text) {
  const SourceManager& sources = files_.sources();
  const cpp::Inclusion* file = files_.FileOf(sources.getExpansionLoc(place_.getBegin()));
  cpp::Line line{.path = file != nullptr ? file->path : "",
                 .first = static_cast<int>(sources.getExpansionLineNumber(place_.getBegin())),
                 .last = static_cast<int>(sources.getExpansionLineNumber(place_.getEnd()))};
  for (StringRef piece : llvm::split(text, kBreakOpens)) {
    if (piece.contains(kBreakCloses)) {
      piece.consumeInteger(10, line.first);
      piece.drop_front().split(kBreakCloses).first.getAsInteger(10, line.last);
      piece = piece.split(kBreakCloses).second;
    }
    line.text = piece.str();
    lines_.push_back(line);
  }
}

std::string Output::BreakBefore(const Expr& argument) const {
  const SourceManager& sources = files_.sources();
  const unsigned first = sources.getExpansionLineNumber(argument.getBeginLoc());
  const unsigned last = sources.getExpansionLineNumber(argument.getEndLoc());
  const bool is_later = first > sources.getExpansionLineNumber(place_.getBegin()) &&
                        last <= sources.getExpansionLineNumber(place_.getEnd());
  if (!is_later || !isa<CallExpr, CXXConstructExpr, CXXFunctionalCastExpr>(Bare(argument)))
    return {};
  return kBreakOpens + std::to_string(first) + " " + std::to_string(last) + kBreakCloses;
}

Lines Output::Indented(llvm::function_ref<void()> work) {
  Lines outer = std::exchange(lines_, {});
  const SourceRange place = place_;
  work();
  place_ = place;
  for (cpp::Line& line : lines_) line.text.insert(0, " ");
  return std::exchange(lines_, std::move(outer));
}

void Output::EmitSuite(const std::string& head, Lines body) {
  const SourceRange whole = std::exchange(place_, SourceRange(place_.getBegin()));
  Emit(head + (body.empty() ? ": pass" : ":"));
  place_ = whole;
  llvm::move(body, std::back_inserter(lines_));
}

void Output::EmitDedented(Lines lines) {
  for (cpp::Line& line : lines) line.text.erase(0, 1);
  llvm::move(lines, std::back_inserter(lines_));
}

void Output::Flag(SourceLocation location, const std::string& problem) {
  const PresumedLoc place = files_.sources().getPresumedLoc(location, /*UseLineDirectives=*/false);
  std::string& first = definitions_.back().problem;
  if (!first.empty() || place.isInvalid()) return;
  first = llvm::sys::path::filename(place.getFilename()).str() + ", line " +
          std::to_string(place.getLine()) + ", " + problem;
}

// Clang drops some statements that have errors, and leaves no node for them.
void Output::FlagErrorsIn(SourceRange range) {
  const SourceLocation begin = files_.sources().getExpansionLoc(range.getBegin());
  const cpp::Inclusion* file = files_.FileOf(begin);
  if (file == nullptr) return;
  const uint32_t first = files_.OffsetOf(begin);
  const uint32_t last = files_.OffsetOf(files_.sources().getExpansionLoc(range.getEnd()));
  for (const cpp::Message& error : file->errors) {
    if (error.offset < first || error.offset > last) continue;
    Flag(begin.getLocWithOffset(static_cast<int>(error.offset - first)),
         "does not compile (" + error.text + ")");
  }
}

}  // namespace irtool::helper
