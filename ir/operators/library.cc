#include "ir/operators/library.h"

#include "ir/support/words.h"

namespace irtool::library {

bool IsClassName(std::string_view dotted) {
  const std::string_view last = LastPart(dotted);
  return !last.empty() && last[0] >= 'A' && last[0] <= 'Z';
}

bool IsKnownPackage(std::string_view package) {
  return Words{"mindspore typing math abc"}.Contains(package) || IsArrayPackage(package) ||
         IsTorchPackage(package);
}

bool IsArrayPackage(std::string_view package) {
  return Words{"numpy scipy pandas cv2 sklearn skimage"}.Contains(package);
}

bool IsTorchPackage(std::string_view package) {
  return package == "torch" || package == "torchvision";
}

bool IsStandardModule(std::string_view package) {
  return Words{
      "__future__ argparse ast base64 bisect codecs collections contextlib copy csv ctypes "
      "dataclasses datetime enum functools gc glob gzip hashlib heapq importlib inspect io "
      "itertools json logging multiprocessing numbers operator os pathlib pickle platform pprint "
      "queue random re shutil stat string struct subprocess sys tarfile tempfile threading time "
      "traceback types unicodedata unittest urllib warnings xml zipfile"}
      .Contains(package);
}

bool IsBuiltin(std::string_view name) {
  return Words{
      "abs all any bool bytes callable classmethod delattr dict divmod enumerate eval exec filter "
      "float id repr setattr issubclass "
      "format getattr globals hasattr input int isinstance iter len list locals map max min "
      "next object open pow print property range reversed round set slice sorted "
      "staticmethod str sum super tuple type vars zip"}
      .Contains(name);
}

bool IsAnyBuiltin(std::string_view name) {
  constexpr Words kOthers =
      "ArithmeticError AssertionError AttributeError BaseException BaseExceptionGroup "
      "BlockingIOError BrokenPipeError BufferError BytesWarning ChildProcessError "
      "ConnectionAbortedError ConnectionError ConnectionRefusedError ConnectionResetError "
      "DeprecationWarning EOFError Ellipsis EncodingWarning EnvironmentError Exception "
      "ExceptionGroup FileExistsError FileNotFoundError FloatingPointError FutureWarning "
      "GeneratorExit IOError ImportError ImportWarning IndentationError IndexError "
      "InterruptedError IsADirectoryError KeyError KeyboardInterrupt LookupError MemoryError "
      "ModuleNotFoundError NameError NotADirectoryError NotImplemented NotImplementedError "
      "OSError OverflowError PendingDeprecationWarning PermissionError ProcessLookupError "
      "RecursionError ReferenceError ResourceWarning RuntimeError RuntimeWarning "
      "StopAsyncIteration StopIteration SyntaxError SyntaxWarning SystemError SystemExit TabError "
      "TimeoutError TypeError UnboundLocalError UnicodeDecodeError UnicodeEncodeError "
      "UnicodeError UnicodeTranslateError UnicodeWarning UserWarning ValueError Warning "
      "ZeroDivisionError aiter anext ascii bin breakpoint bytearray chr compile complex dir "
      "frozenset hash hex memoryview oct ord";
  return IsBuiltin(name) || kOthers.Contains(name);
}

Home HomeOf(std::string_view dotted) {
  const std::string_view package = Package(dotted);
  if (package == dotted) return {};
  const std::string_view rest = dotted.substr(package.size() + 1);
  const std::string_view module = Package(rest) == rest ? "" : Package(rest);
  const auto is_under = [&](std::string_view part) { return rest.find(part) != rest.npos; };
  if (package == "numpy") return {Framework::kNumPy, module, module.empty()};
  if (package == "torch") {
    if (module == "cuda" && rest.ends_with("Tensor")) return {Framework::kTorch, "", true};
    const bool is_layers = module == "nn" && !is_under(".utils.") && !is_under(".parallel.");
    return {
        Framework::kTorch, module,
        module.empty() || is_layers || rest == "autograd.Variable" || rest.starts_with("_C._nn.")};
  }
  if (package != "mindspore" || is_under(".distributed.") || is_under(".probability.")) return {};
  if (Words{"ops nn mint numpy"}.Contains(module))
    return {Framework::kMindSpore, module, module != "numpy"};
  const bool is_core = module.empty() || module == "common" || rest == "Tensor.from_numpy" ||
                       is_under("train.serialization.") || rest == "train.load_checkpoint" ||
                       rest == "train.load_param_into_net";
  return is_core ? Home{Framework::kMindSpore, "", true} : Home();
}

bool MakesOperators(std::string_view dotted) {
  if (!IsClassName(dotted) || operators::Named(dotted).gives == Gives::kParameter) return false;
  const Home home = HomeOf(dotted);
  return home.framework == Framework::kMindSpore
             ? !home.module.empty() && LastPart(dotted) != "Tensor"
             : home.module == "nn" && home.shares_names;
}

bool IsCellClass(std::string_view dotted) {
  return dotted.starts_with("mindspore.") && dotted.find(".nn.") != std::string_view::npos &&
         MakesOperators(dotted) && !operators::Named(dotted).Has(Trait::kNoLayer);
}

bool IsJit(std::string_view dotted) {
  return dotted == "mindspore.jit" || dotted == "mindspore.ms_function";
}

std::string Canonical(std::string_view dotted) {
  for (const std::string_view home :
       {"torch.nn.functional.", "torch.nn.", "mindspore.mint.nn.functional.", "mindspore.mint.nn.",
        "mindspore.nn.", "mindspore.ops."}) {
    if (dotted.starts_with(home)) return std::string(home).append(LastPart(dotted));
  }
  return std::string(dotted);
}

std::string Conventional(std::string_view name, std::string_view package) {
  if (Words{"torch mindspore numpy math"}.Contains(name)) return std::string(name);
  if (name == "ms") return "mindspore";
  if (name == "np") return "numpy";
  if (package == "torch") {
    if (name == "nn") return "torch.nn";
    if (name == "F") return "torch.nn.functional";
  } else if (package == "mindspore") {
    if (Words{"nn ops mint"}.Contains(name)) return "mindspore." + std::string(name);
    if (name == "P") return "mindspore.ops.operations";
    if (name == "F") return "mindspore.ops.functional";
  }
  return {};
}

bool IsPure(std::string_view dotted) {
  if (Package(dotted) == "builtins")
    return Words{"abs bool float int isinstance len list max min range round tuple"}.Contains(
        LastPart(dotted));
  Operator row = operators::Named(dotted);
  if (IsClassName(dotted)) row.traits &= ~(1U << static_cast<int>(Trait::kUpdates));
  return Package(dotted) == "math" || row.OnlyComputes();
}

bool IsStateless(std::string_view dotted) {
  const Operator& row = operators::Named(dotted);
  return !row.Has(Trait::kUnseen) && !row.Has(Trait::kWeights) && row.family != Family::kNone;
}

bool IsMetadata(std::string_view attribute) {
  return operators::Member(Framework::kNone, operators::Form::kAttribute, attribute)
      .Has(Trait::kDescribes);
}

}  // namespace irtool::library
