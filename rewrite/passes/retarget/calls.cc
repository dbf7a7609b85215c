// What each call does with its arguments.
#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/operators/library.h"
#include "ir/support/text.h"
#include "ir/support/words.h"
#include "rewrite/passes/retarget/routes.h"
#include "rewrite/passes/retarget/spelling.h"

namespace irtool::retarget {
namespace {

using namespace mark;

constexpr Words kTakeDeviceFirst{
    "device autocast GradScaler Generator Stream Event set_default_device get_device_module "
    "init_device_mesh DeviceMesh is_autocast_enabled is_autocast_available get_autocast_dtype "
    "set_autocast_dtype set_autocast_enabled get_default_backend_for_device"};
constexpr Words kMessages{"debug info warn warning error exception critical log set_description"};

}  // namespace

NodeId Routes::Argument(NodeId call, int position, std::string_view keyword) const {
  for (const NodeId argument : Arguments(tree_, call)) {
    if (tree_.Is(argument, Kind::kKeyword) ? !keyword.empty() && tree_.Name(argument) == keyword
                                           : position-- == 0)
      return ArgumentValue(tree_, argument);
  }
  return kNoNode;
}

void Routes::MarkArguments(NodeId call, Marks marks) {
  for (const NodeId argument : Arguments(tree_, call))
    graph_.MarkUse(ArgumentValue(tree_, argument), marks);
}

void Routes::PassToUnknown(NodeId call, Marks marks) {
  for (const NodeId argument : Arguments(tree_, call)) {
    const Marks named = tree_.Is(argument, Kind::kKeyword) ? MarksOfName(tree_.Name(argument)) : 0;
    // Another library's `gpu=` means CUDA, so the test that sets it must go on asking for that.
    const std::string_view keyword = tree_.Is(argument, Kind::kKeyword) ? tree_.Name(argument) : "";
    const bool asks_for_cuda =
        marks != kUnseen && (keyword.ends_with("gpu") || keyword.ends_with("cuda"));
    graph_.MarkUse(ArgumentValue(tree_, argument), marks | named | (asks_for_cuda ? kGuards : 0));
  }
  Unknown(call, tree_.Name(Callee(tree_, call)));
}

void Routes::ImplyDevice(NodeId argument) {
  graph_.MarkUse(argument, kDevice);
  if (argument != kNoNode) implied_devices_.push_back(argument);
}

bool Routes::IsEnvironment(NodeId id) {
  const std::string name = Lowered(tree_.Name(id));
  return name == "env" || name.ends_with("_env") || name.ends_with("environ");
}

void Routes::VisitCall(NodeId call) {
  const NodeId callee = Callee(tree_, call);
  const std::string dotted = DottedName(module_, callee);
  const std::string_view name = tree_.Name(callee);
  graph_.Connect(callee, call, Link::kTest);
  if (dotted.starts_with("builtins.") && VisitBuiltin(call, name)) return;
  if (!dotted.empty() && VisitLibraryCall(call, dotted)) return;
  if (VisitProjectCall(call)) return;
  if (tree_.Is(callee, Kind::kAttribute) && VisitMethod(call, name)) return;
  if (name.ends_with("Error")) return Unknown(call);
  PassToUnknown(call, uses_other_cuda_ ? kOutside : kUnseen);
}

bool Routes::VisitBuiltin(NodeId call, std::string_view name) {
  const std::optional<std::string_view> attribute = StringLiteral(tree_, Argument(call, 1));
  if (Words{"str list tuple set sorted reversed iter next zip enumerate"}.Contains(name)) {
    if (name != "str") return true;
    graph_.Connect(Argument(call, 0), call);
    graph_.MarkSource(call, kNoInteger);
  } else if (Words{"int len range"}.Contains(name)) {
    graph_.MarkSource(call, kInteger);
  } else if (name == "getattr" && attribute && DottedName(module_, Argument(call, 0)).empty()) {
    Load(call, *attribute);
  } else if (name == "getattr" && !attribute) {
    // Of all modules, only `torch` itself has a member for each device.
    graph_.MarkUse(Argument(call, 1),
                   DottedName(module_, Argument(call, 0)) == "torch" ? kDevice : kDissected);
    Unknown(call);
  } else if (name == "setattr" && attribute) {
    Store(Argument(call, 2), *attribute);
  } else if (name == "dict") {
    for (const NodeId argument : Arguments(tree_, call)) {
      if (tree_.Is(argument, Kind::kKeyword)) Store(tree_.First(argument), tree_.Name(argument));
    }
  } else if (name == "open") {
    graph_.MarkUse(Argument(call, 0, "file"), kPath);
    Unknown(call);
  } else if (name == "print" || name == "isinstance") {
    Unknown(call);
  } else {
    return false;
  }
  return true;
}

bool Routes::VisitLibraryCall(NodeId call, const std::string& dotted) {
  const std::string_view package = library::Package(dotted);
  const std::string_view name = library::LastPart(dotted);
  if (package == "torch" || package == "torch_npu") {
    VisitTorchCall(call, dotted);
  } else if (package.empty() || project_.Locate(module_, package)) {
    return false;
  } else if (package == "mindspore") {
    graph_.MarkUse(Argument(call, name == "set_device" ? 0 : -1, "device_target"), kTarget);
    if (name == "init") graph_.MarkUse(Argument(call, 0, "backend_name"), kBackend);
    if (name == "init_process_group") graph_.MarkUse(Argument(call, 0, "backend"), kBackend);
    if (name == "get_context" && StringLiteral(tree_, Argument(call, 0)) == "device_target")
      graph_.MarkSource(call, kTarget);
    Unknown(call);
  } else if (dotted.starts_with("os.environ.") || name == "getenv" || name == "putenv") {
    graph_.MarkUse(Argument(call, 0), kVariableName);
    graph_.Connect(Argument(call, 1, "default"), call);
    Unknown(call, TextOf(tree_, Argument(call, 0)));
  } else if (Words{"os pathlib shutil glob"}.Contains(package)) {
    MarkArguments(call, kPath);
    Unknown(call);
  } else if (package == "re") {
    graph_.Compare(Argument(call, 0), Argument(call, name == "sub" ? 2 : 1));
    Unknown(call);
  } else if (package == "logging" || package == "warnings") {
    Unknown(call);
  } else if (dotted == "dataclasses.replace") {
    VisitBuiltin(call, "dict");
  } else if (Words{"dataclasses pydantic attr attrs click typer absl"}.Contains(package)) {
    graph_.Connect(Argument(call, Words{"Field Option Choice"}.Contains(name) ? 0 : -1, "default"),
                   call);
    if (name == "option" || name == "DEFINE_string") VisitOption(call);
    graph_.MarkSource(call, kNoInteger);
  } else if (Words{"builtins functools argparse types"}.Contains(package) ||
             kOnTorch.Contains(package)) {
    PassToUnknown(call, kUnseen);
  } else {
    PassToUnknown(call, kWithOwnCuda.Contains(package) ? kNotTorch : kOutside);
  }
  return true;
}

void Routes::VisitTorchCall(NodeId call, const std::string& dotted) {
  const std::string_view name = library::LastPart(dotted);
  if (Words{"current_device device_count get_rank get_node_local_rank"}.Contains(name))
    return graph_.MarkSource(call, kInteger);
  graph_.MarkSource(call, name == "get_device_properties" ? kNoInteger | kProperties : kNoInteger);
  if (Words{"record_function range range_push mark _assert"}.Contains(name)) return;
  graph_.MarkUse(Argument(call, name == "device" ? 1 : -1, "rank"), kIndex);
  for (const Ref function :
       name == "spawn" ? FunctionsRunBy(Argument(call, 0, "fn")) : std::vector<Ref>()) {
    if (function.module == &module_) graph_.MarkUse(tree_.First(function.node), kIndex);
  }
  if (name == "get_backend") graph_.MarkSource(call, kBackend);
  if (name == "current_accelerator") graph_.MarkSource(call, kDevice | kRival);

  // These take an index as one of their own devices.
  const bool has_own_devices =
      dotted.find(".cuda.") != dotted.npos || dotted.find(".npu.") != dotted.npos;
  const int path = name == "save" ? 1 : (name == "load" || name == "SummaryWriter" ? 0 : -1);
  const int device = name == "load" ? 1 : (kTakeDeviceFirst.Contains(name) ? 0 : -1);
  int position = 0;
  for (const NodeId argument : Arguments(tree_, call)) {
    const NodeId value = ArgumentValue(tree_, argument);
    const bool is_keyword = tree_.Is(argument, Kind::kKeyword);
    const std::string_view keyword = is_keyword ? tree_.Name(argument) : "";
    const int at = is_keyword ? -2 : position++;
    const bool takes_index =
        keyword == "device" ||
        (at == 0 && Words{"device set_default_device Generator"}.Contains(name));
    if (takes_index && !has_own_devices) {
      ImplyDevice(value);
    } else if (at == device || has_own_devices || keyword == "type" ||
               MarksOfName(keyword) == kNamedDevice) {
      graph_.MarkUse(value, kDevice);
    } else if (keyword == "backend" ||
               (at == 0 && (name == "init_process_group" || name == "Backend")) ||
               (at == 2 && name == "new_group")) {
      graph_.MarkUse(value, kBackend);
    } else if (at == path || keyword == "f" || keyword == "log_dir") {
      graph_.MarkUse(value, kPath);
    } else {
      graph_.MarkUse(value, kUnseen);
    }
  }
  if (dotted != "torch.device") return;
  graph_.Connect(Argument(call, 0, "type"), call, Link::kObject);
  graph_.MarkSource(call, kDevice);
}

bool Routes::VisitMethod(NodeId call, std::string_view name) {
  const NodeId receiver = Receiver(tree_, call);
  const NodeId first = Argument(call, 0);
  if (name == "to" || name == "to_empty" || name.starts_with("new_")) {
    ImplyDevice(Argument(call, name.starts_with("new_") ? -1 : 0, "device"));
    graph_.MarkUse(first, name == "to" ? kTarget : 0);
  } else if (Words{"cuda npu pin_memory"}.Contains(name)) {
    graph_.MarkUse(Argument(call, 0, "device"), kDevice);
  } else if (name == "move_to" || name == "set_device") {
    graph_.MarkUse(Argument(call, 0, "to"), kTarget);
  } else if (Words{"lower upper strip split partition"}.Contains(name)) {
    graph_.Connect(receiver, call);
    if (IsCudaDevice(TextOf(tree_, first))) graph_.Compare(receiver, first);
  } else if (Words{"startswith endswith find replace"}.Contains(name)) {
    graph_.Compare(receiver, first);
    graph_.Connect(first, call, Link::kTest);
    if (name == "replace") graph_.Connect(receiver, call);
    graph_.Connect(Argument(call, 1), call);
  } else if (name == "format" || name == "join") {
    Format(receiver, call, kNoNode, /*is_first=*/false);
    for (const NodeId argument : Arguments(tree_, call))
      Format(ArgumentValue(tree_, argument), call, receiver,
             ArgumentValue(tree_, argument) == first);
    FormatByName(call, receiver);
  } else if (Words{"get pop setdefault"}.Contains(name)) {
    graph_.MarkUse(first, IsEnvironment(receiver) ? kVariableName : kKey);
    indices_.push_back(first);
    graph_.Connect(Argument(call, 1), call);
    const std::optional<std::string_view> key = StringLiteral(tree_, first);
    if (key) Load(call, *key);
    if (key && name == "setdefault") Store(Argument(call, 1), *key);
  } else if (name == "add_argument" || name == "add_option") {
    VisitOption(call);
  } else if (!kMessages.Contains(name) && !Words{"copy values"}.Contains(name) &&
             !(name == "append" && graph_.HasOutput(first))) {
    return false;
  }
  graph_.MarkSource(call, kNoInteger);
  return true;
}

void Routes::VisitOption(NodeId call) {
  std::string name = TextOf(tree_, Argument(call, -1, "dest"));
  for (const NodeId flag : Arguments(tree_, call)) {
    const std::string text = TextOf(tree_, flag);
    if (name.empty() && text.starts_with("--")) name = text;
  }
  if (name.empty()) name = TextOf(tree_, Argument(call, 0));
  name = Replaced(name.substr(std::min(name.find_first_not_of('-'), name.size())), "-", "_");

  const NodeId option = graph_.NewHub();
  const NodeId type = Argument(call, -1, "type");
  const bool is_flag = tree_.Name(Callee(tree_, call)) == "DEFINE_string";
  const NodeId fallback = Argument(call, is_flag ? 1 : -1, "default");
  for (const NodeId value :
       {fallback, Argument(call, -1, "choices"), tree_.Is(type, Kind::kCall) ? type : kNoNode,
        Argument(call, -1, "const")})
    graph_.Connect(value, option);
  const bool is_integer = DottedName(module_, type) == "builtins.int";
  const bool is_given =
      fallback != kNoNode || IsLiteral(tree_, Argument(call, -1, "required"), Variant::kTrue);
  graph_.MarkSource(option, (is_integer ? kInteger : kNoInteger) | (is_given ? 0 : kNoInteger));
  Store(option, name);
}

std::vector<Ref> Routes::FunctionsRunBy(NodeId callee) {
  std::vector<Ref> functions;
  if (callee == kNoNode) return functions;
  for (const Object& object : values_.Of(callee).objects) {
    std::ranges::copy(values_.FunctionsOf(object), std::back_inserter(functions));
    if (object.role != Object::Role::kClass) continue;
    const Variable* method = object.ref.module->names().Own("__init__", object.ref.node);
    if (method != nullptr) functions.push_back(object.ref.At(method->bindings.back()));
  }
  return functions;
}

bool Routes::VisitProjectCall(NodeId call) {
  const std::vector<Ref> functions = FunctionsRunBy(Callee(tree_, call));
  for (const Ref function : functions) {
    if (function.module == &module_) {
      called_.insert(function.node);
    } else {
      Unknown(call, tree_.Name(Callee(tree_, call)));
    }
  }
  if (functions.empty()) return false;
  // `to` of the user's own class is written to take what PyTorch's does.
  if (tree_.Name(Callee(tree_, call)) == "to") graph_.MarkUse(Argument(call, 0), kNamedDevice);
  return true;
}

}  // namespace irtool::retarget
