#include "ir/clang/frontend.h"

#include <clang/Basic/Version.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Tooling/Tooling.h>
#include <fcntl.h>
#include <llvm/ADT/StringExtras.h>
#include <sys/file.h>

#include "ir/support/file.h"

namespace irtool::helper {
namespace {

// CMake makes a string of prelude.cuh.
constexpr std::string_view kPrelude =
#include "prelude.inc"
    ;
// These files exist only in memory.
constexpr const char* kPreludePath = "/irtool/prelude.h";
constexpr const char* kStandIns = "/irtool/cuda/";

class SkipMissingIncludes : public clang::PPCallbacks {
  // After a fatal error, Clang instantiates no template, and uses vanish without a word.
  bool FileNotFound(llvm::StringRef /*name*/) override { return true; }
};

class Precompile : public clang::GeneratePCHAction {
 public:
  explicit Precompile(std::string output) : output_(std::move(output)) {}

 private:
  bool BeginInvocation(clang::CompilerInstance& compiler) override {
    CarryOnPastErrors(compiler);
    compiler.getFrontendOpts().OutputFile = output_;  // Clang writes a copy, and renames it.
    return true;
  }
  bool BeginSourceFileAction(clang::CompilerInstance& compiler) override {
    compiler.getPreprocessor().addPPCallbacks(std::make_unique<SkipMissingIncludes>());
    return GeneratePCHAction::BeginSourceFileAction(compiler);
  }

  std::string output_;
};

class WithoutFatalIncludes : public clang::WrapperFrontendAction {
 public:
  using WrapperFrontendAction::WrapperFrontendAction;

 private:
  void ExecuteAction() override {
    getCompilerInstance().getPreprocessor().addPPCallbacks(std::make_unique<SkipMissingIncludes>());
    WrapperFrontendAction::ExecuteAction();
  }
};

void Invoke(const Flags& flags, const std::vector<std::string>& more,
            std::unique_ptr<clang::FrontendAction> action) {
  auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  memory->addFile(kPreludePath, 0, llvm::MemoryBuffer::getMemBuffer(kPrelude));
  for (const char* name :
       {"cuda.h", "cuda_runtime.h", "cuda_runtime_api.h", "cuda_fp16.h", "cuda_bf16.h",
        "cublas_v2.h", "cusparse.h", "device_launch_parameters.h", "thrust/complex.h"}) {
    memory->addFile(std::string(kStandIns) + name, 0, llvm::MemoryBuffer::getMemBuffer(""));
  }
  auto both =
      llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::getRealFileSystem());
  both->pushOverlay(memory);
  const auto files =
      llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions(), both);

  std::vector<std::string> command = flags.common;
  command.insert(command.end(), {"-isystem", kStandIns});
  command.insert(command.end(), more.begin(), more.end());
  clang::IgnoringDiagConsumer silence;
  clang::tooling::ToolInvocation invocation(command, std::move(action), files.get());
  invocation.setDiagnosticConsumer(&silence);
  invocation.run();
}

std::string CachedHeader(const Flags& flags) {
  llvm::SmallString<256> folder;
  llvm::sys::path::cache_directory(folder);
  llvm::sys::path::append(folder, "irtool");
  std::ignore = llvm::sys::fs::create_directories(folder);
  const std::string key =
      llvm::join(flags.common, "\n") + clang::getClangFullVersion() + std::string(kPrelude);
  return (folder + "/" + llvm::utohexstr(cpp::HashOf(key)) + ".pch").str();
}

}  // namespace

void CarryOnPastErrors(clang::CompilerInstance& compiler) {
  compiler.getDiagnostics().setFatalsAsError(true);
  compiler.getDiagnosticOpts().ShowCarets = false;
  compiler.getPreprocessorOpts().AllowPCHWithCompilerErrors = true;
  // With the bodies in it, a precompiled header saves only two thirds of the time.
  compiler.getFrontendOpts().SkipFunctionBodies = true;
  compiler.getFrontendOpts().DisableFree = true;
  // An upgrade of torch or of the standard library is then noticed before the parse begins.
  compiler.getHeaderSearchOpts().ModulesValidateSystemHeaders = true;
}

void RunOnUnit(const Flags& flags, const std::string& path, const MakeAction& make,
               const std::function<bool()>& has_run) {
  const auto parse_after = [&](const char* option, const std::string& header) {
    std::vector<std::string> more = {"-Xclang", option, "-Xclang", header};
    more.insert(more.end(), flags.own.begin(), flags.own.end());
    more.push_back(path);
    Invoke(flags, more, std::make_unique<WithoutFatalIncludes>(make()));
    return has_run();
  };
  const std::string header = CachedHeader(flags);
  llvm::sys::fs::UniqueID tried{};
  if (!llvm::sys::fs::getUniqueID(header, tried) && parse_after("-include-pch", header)) return;

  // It is absent, stale or damaged. Of several runs, one builds it and the others wait.
  if (const Descriptor lock(open((header + ".lock").c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0666));
      flock(lock.get(), LOCK_EX) == 0) {
    llvm::sys::fs::UniqueID now{};
    std::ignore = llvm::sys::fs::getUniqueID(header, now);
    if (now == tried) Invoke(flags, {kPreludePath}, std::make_unique<Precompile>(header));
  }
  // A cache that cannot be written only costs time.
  if (!parse_after("-include-pch", header) && !parse_after("-include", kPreludePath))
    throw InputError("Clang cannot read this file: save it as UTF-8, and check its flags");
}

}  // namespace irtool::helper
