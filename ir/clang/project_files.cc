#include "ir/clang/project_files.h"

#include <clang/AST/DeclBase.h>
#include <clang/Basic/Version.h>
#include <clang/Lex/Preprocessor.h>

#include <filesystem>

#include "ir/cpp/helper.h"

namespace irtool::helper {

using clang::SourceLocation;

class ProjectFiles::Listener : public clang::PPCallbacks {
 public:
  explicit Listener(ProjectFiles& files) : files_(files), sources_(files.sources_) {}

  void LexedFileChanged(clang::FileID id, LexedFileChangeReason reason,
                        clang::SrcMgr::CharacteristicKind kind, clang::FileID /*previous*/,
                        SourceLocation /*location*/) override {
    const clang::OptionalFileEntryRef file = sources_.getFileEntryRefForID(id);
    if (reason != LexedFileChangeReason::EnterFile || !file || kind != clang::SrcMgr::C_User)
      return;
    std::error_code error;
    const std::string path = std::filesystem::canonical(file->getName().str(), error);
    if (error || cpp::IsForeign(path)) return;
    files_.inclusions_[id] = files_.unit_.inclusions.size();
    files_.unit_.inclusions.push_back({path, cpp::HashOf(sources_.getBufferData(id))});
  }

  void InclusionDirective(SourceLocation hash, const clang::Token& /*keyword*/,
                          llvm::StringRef name, bool /*angled*/, clang::CharSourceRange /*range*/,
                          clang::OptionalFileEntryRef found, llvm::StringRef /*search_path*/,
                          llvm::StringRef /*relative_path*/, const clang::Module* /*module*/,
#if CLANG_VERSION_MAJOR >= 19
                          bool /*imported*/,
#endif
                          clang::SrcMgr::CharacteristicKind /*kind*/) override {
    cpp::Inclusion* file = files_.FileOf(hash);
    if (file != nullptr && !found) file->missing.push_back({files_.OffsetOf(hash), name.str()});
  }

  void SourceRangeSkipped(clang::SourceRange range, SourceLocation /*endif*/) override {
    if (cpp::Inclusion* file = files_.FileOf(range.getBegin()))
      file->skipped.push_back({files_.OffsetOf(range.getBegin()), files_.OffsetOf(range.getEnd())});
  }

  void MacroDefined(const clang::Token& name, const clang::MacroDirective* /*macro*/) override {
    if (!sources_.isInSystemHeader(name.getLocation()))
      files_.unit_.declared.insert(name.getIdentifierInfo()->getName().str());
  }

 private:
  ProjectFiles& files_;
  const clang::SourceManager& sources_;
};

ProjectFiles::ProjectFiles(clang::CompilerInstance& compiler, const cpp::Request& request,
                           cpp::Unit& unit)
    : sources_(compiler.getSourceManager()), unit_(unit) {
  compiler.getDiagnostics().setClient(this, /*ShouldOwnClient=*/false);
  clang::Preprocessor& preprocessor = compiler.getPreprocessor();
  preprocessor.addPPCallbacks(std::make_unique<Listener>(*this));
  // The three tokens before this one, from the latest.
  preprocessor.setTokenWatcher(
      [this, &request, before = std::array<clang::Token, 3>()](const clang::Token& token) mutable {
        using namespace clang::tok;
        if (token.is(identifier) &&
            request.names.contains(token.getIdentifierInfo()->getName().str())) {
          const bool is_plain = before[0].is(period) && before[1].is(identifier) &&
                                !before[2].isOneOf(period, arrow, coloncolon);
          mentions_.push_back({token.getLocation(), token.getIdentifierInfo(),
                               is_plain ? before[1].getIdentifierInfo() : nullptr});
        }
        if (token.isNot(kw_template)) before = {token, before[0], before[1]};
      });
}

cpp::Inclusion* ProjectFiles::FileOf(SourceLocation location) const {
  const auto found = inclusions_.find(sources_.getFileID(sources_.getSpellingLoc(location)));
  return found == inclusions_.end() ? nullptr : &unit_.inclusions[found->second];
}

uint32_t ProjectFiles::OffsetOf(SourceLocation location) const {
  return sources_.getFileOffset(sources_.getSpellingLoc(location));
}

bool ProjectFiles::Owns(const clang::Decl& declaration) const {
  return !declaration.isFromASTFile() &&
         FileOf(sources_.getExpansionLoc(declaration.getLocation())) != nullptr;
}

void ProjectFiles::HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                                    const clang::Diagnostic& diagnostic) {
  if (level < clang::DiagnosticsEngine::Error) return;
  const SourceLocation place = sources_.getFileLoc(diagnostic.getLocation());
  cpp::Inclusion* file = FileOf(place);
  if (file == nullptr) return;
  llvm::SmallString<128> text;
  diagnostic.FormatDiagnostic(text);
  file->errors.push_back({OffsetOf(place), std::string(text)});
}

}  // namespace irtool::helper
