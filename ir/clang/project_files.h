// The project's own files in a unit, and what the preprocessor saw in them.
#pragma once

#include <clang/Basic/Diagnostic.h>
#include <clang/Frontend/CompilerInstance.h>

#include "ir/cpp/protocol.h"

namespace irtool::helper {

struct Mention {
  clang::SourceLocation location;
  const clang::IdentifierInfo* name = nullptr;
  const clang::IdentifierInfo* receiver = nullptr;  // The `x` of `x.name`, if that is all of it.
};

class ProjectFiles : private clang::DiagnosticConsumer {
 public:
  // Starts to listen. It must outlive the parse.
  ProjectFiles(clang::CompilerInstance& compiler, const cpp::Request& request, cpp::Unit& unit);

  const clang::SourceManager& sources() const { return sources_; }
  // The file in which a token is spelled; null if that is not the project's.
  cpp::Inclusion* FileOf(clang::SourceLocation location) const;
  uint32_t OffsetOf(clang::SourceLocation location) const;
  // Whether it stands in the project, even if a macro of torch's wrote it.
  bool Owns(const clang::Decl& declaration) const;
  // Each time that one of the requested names reached the parser, macros expanded.
  const std::vector<Mention>& mentions() const { return mentions_; }

 private:
  class Listener;

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& diagnostic) override;

  const clang::SourceManager& sources_;
  cpp::Unit& unit_;
  std::map<clang::FileID, size_t> inclusions_;
  std::vector<Mention> mentions_;
};

}  // namespace irtool::helper
