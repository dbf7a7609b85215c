#include "bindings/cli/program.h"

#include <csignal>

#include "bindings/cli/arguments.h"
#include "bindings/cli/completion.h"
#include "bindings/cli/console.h"
#include "bindings/cli/draw_command.h"
#include "bindings/cli/rewrite_command.h"
#include "bindings/cli/server/server.h"
#include "bindings/cli/shape_check.h"
#include "rewrite/report/reference.h"

namespace irtool::cli {
namespace {

int Dispatch(const Arguments& arguments, const std::string& python,
             const std::function<int(const Arguments&)>& take_over) {
  if (arguments.help) {
    PrintResult(Help(arguments.command));
  } else if (arguments.version) {
    PrintResult("irtool " IRTOOL_VERSION "\n");
  } else if (arguments.command == Command::kPasses) {
    PrintResult(arguments.operands.empty() ? ListPasses() : Explain(arguments.operands[0]));
  } else if (arguments.command == Command::kCompletion) {
    PrintResult(CompletionScript(arguments.operands[0]));
  } else if (arguments.command == Command::kServer) {
    return server::Serve(arguments, python);
  } else if (arguments.command == Command::kCheck && arguments.Has("shape")) {
    return CheckCall(arguments, python);
  } else if (arguments.command == Command::kRewrite || arguments.command == Command::kCheck) {
    return RewriteOrCheck(arguments, python);
  } else if ((arguments.command == Command::kShow || arguments.command == Command::kGraph) &&
             !RunsTheModel(arguments)) {
    ShowOrGraph(arguments, FromSource(arguments, python));
  } else {
    return take_over(arguments);
  }
  return kDone;
}

}  // namespace

int Main(const std::vector<std::string>& words, const std::string& python,
         const std::function<int(const Arguments&)>& take_over) {
  // A limit on file size then fails the write, as a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return Dispatch(ParseArguments(words), python, take_over);
  } catch (const UsageError& error) {
    PrintMessage(std::string("irtool: error: ") + error.what() + "\nTry `irtool --help`.\n");
  } catch (const std::exception& error) {
    PrintMessage(std::string("irtool: error: ") + error.what() + "\n");
  }
  return kTrouble;
}

}  // namespace irtool::cli
