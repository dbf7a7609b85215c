// `irtool-clang`: reads a request from standard input, and writes what Clang makes of that unit.
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Sema/SemaConsumer.h>

#include <iostream>
#include <sstream>

#include "ir/clang/frontend.h"
#include "ir/clang/translate/translate.h"
#include "ir/clang/uses.h"

namespace irtool::helper {
namespace {

class Reader : public clang::SemaConsumer {
 public:
  Reader(clang::CompilerInstance& compiler, const cpp::Request& request,
         std::optional<cpp::Unit>& result)
      : compiler_(compiler), request_(request), result_(result), files_(compiler, request, unit_) {}

  bool shouldSkipFunctionBody(clang::Decl* function) override { return !files_.Owns(*function); }

  void HandleTranslationUnit(clang::ASTContext& context) override {
    if (unit_.inclusions.empty()) return;
    if (request_.translates) {
      unit_.definitions = Translate(compiler_.getSema(), files_, request_.suffix);
    } else {
      CollectUses(context, files_, unit_);
    }
    result_ = unit_;
  }

 private:
  clang::CompilerInstance& compiler_;
  const cpp::Request& request_;
  std::optional<cpp::Unit>& result_;
  cpp::Unit unit_;
  ProjectFiles files_;
};

class ReadAction : public clang::ASTFrontendAction {
 public:
  ReadAction(const cpp::Request& request, std::optional<cpp::Unit>& result)
      : request_(request), result_(result) {}

 private:
  bool BeginInvocation(clang::CompilerInstance& compiler) override {
    CarryOnPastErrors(compiler);
    for (const auto& [path, text] : request_.texts) {
      compiler.getPreprocessorOpts().addRemappedFile(
          path, llvm::MemoryBuffer::getMemBufferCopy(text).release());
    }
    return true;
  }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*path*/) override {
    // No flag adds a folder that comes after the system's and is still the user's.
    for (const std::string& path : request_.folders) {
      if (const auto folder = compiler.getFileManager().getOptionalDirectoryRef(path)) {
        compiler.getPreprocessor().getHeaderSearchInfo().AddSystemSearchPath(
            {*folder, clang::SrcMgr::C_User, /*isFramework=*/false});
      }
    }
    return std::make_unique<Reader>(compiler, request_, result_);
  }

  const cpp::Request& request_;
  std::optional<cpp::Unit>& result_;
};

cpp::Unit Answer(const cpp::Request& request) {
  const Flags flags = FlagsFor(request);
  if (flags.torch.empty()) return {.has_torch = false};
  std::optional<cpp::Unit> unit;
  RunOnUnit(
      flags, request.path, [&] { return std::make_unique<ReadAction>(request, unit); },
      [&] { return unit.has_value(); });
  return std::move(*unit);
}

}  // namespace
}  // namespace irtool::helper

int main(int argc, char** /*argv*/) {
  using namespace irtool;
  if (argc > 1) {
    std::cout << "irtool-clang " IRTOOL_VERSION ": irtool runs this program to read C++\n";
    return 0;
  }
  try {
    const std::string request = (std::ostringstream() << std::cin.rdbuf()).str();
    std::cout << cpp::ToJson(helper::Answer(cpp::ReadRequest(request)));
    return 0;
  } catch (const std::exception& error) {
    std::cout << error.what();
    return 1;
  }
}
