// One thread does it all, and a message that is waiting always comes first. The findings of the
// edited document follow at once, as far as a short search finds them. Slower work waits until the
// typing pauses.
#include "bindings/cli/server/server.h"

#include <set>

#include "bindings/cli/program.h"
#include "bindings/cli/server/answers.h"
#include "ir/support/words.h"

namespace irtool::server {
namespace {

constexpr std::chrono::milliseconds kPause{200};
// For each question after a key. Once one has run out, the others get only what nearby code takes.
constexpr size_t kQuickSteps = 4'000;
constexpr size_t kNearbySteps = 300;
constexpr int kTriggeredByEditor = 2;

enum class Pace : uint8_t { kQuick, kUntilInput, kWhole };

enum ErrorCode : int32_t {
  kParseError = -32700,
  kInvalidRequest = -32600,
  kMethodNotFound = -32601,
  kInternalError = -32603,
  kCancelled = -32800,
};

void Notify(const char* method, const Json& params) {
  Connection::Send({{"method", method}, {"params", params}});
}
void Reply(const Json& id, const Json& result) {
  Connection::Send({{"id", id}, {"result", result}});
}
void Refuse(const Json& id, ErrorCode code, const std::string& message) {
  Connection::Send({{"id", id}, {"error", {{"code", code}, {"message", message}}}});
}

Json Capabilities() {
  return {{"capabilities",
           {{"textDocumentSync", {{"openClose", true}, {"change", 2}, {"save", true}}},
            {"codeActionProvider", {{"codeActionKinds", Json::array({"quickfix", kFixAll})}}},
            {"inlayHintProvider", true},
            {"hoverProvider", true}}},
          {"serverInfo", {{"name", "irtool"}, {"version", IRTOOL_VERSION}}}};
}

class Server {
 public:
  Server(const cli::Arguments& arguments, const std::string& python)
      : workspace_(arguments.options, python, arguments.Last("python").value_or(python)) {}

  int Run() {
    bool has_paused = false;
    while (true) {
      if (!connection_.HasInput({}) && !edited_.empty()) {
        Check(std::string(*edited_.begin()), Pace::kQuick);
      } else if (HasSlowWork() && !connection_.HasInput(has_paused ? kPause.zero() : kPause)) {
        has_paused = true;
        DoSlowWork();
      } else {
        has_paused = false;
        const std::optional<Json> message = connection_.Receive();
        if (!message || (message->is_object() && message->value("method", Json()) == "exit"))
          return is_shut_down_ ? cli::kDone : cli::kFindings;
        Take(*message);
      }
    }
  }

 private:
  // A fault in one answer never stops the server. It is shown once.
  template <typename Work>
  std::optional<std::string> Guarded(Work work) {
    try {
      work();
      return std::nullopt;
    } catch (const std::exception& error) {
      if (std::exchange(last_error_, error.what()) != error.what())
        Notify("window/showMessage", {{"type", 1}, {"message", "irtool: " + last_error_}});
      return last_error_;
    }
  }

  void Take(const Json& message) {
    if (message.is_discarded()) return Refuse(nullptr, kParseError, "the message is not JSON");
    if (!message.is_object()) return Refuse(nullptr, kInvalidRequest, "the message is no object");
    if (!message.contains("method")) return;  // The server asks nothing.
    const bool is_request = message.contains("id");
    const std::optional<std::string> error = Guarded([&] {
      const Json params = message.value("params", Json());
      is_request ? Answer(message["id"], message["method"], params)
                 : Notice(message["method"], params);
    });
    if (error && is_request) Refuse(message["id"], kInternalError, *error);
  }

  Document* DocumentOf(const Json& params) {
    const auto found = workspace_.documents.find(params.at("textDocument").at("uri"));
    return found != workspace_.documents.end() ? &found->second : nullptr;
  }

  void Answer(const Json& id, const std::string& method, const Json& params) {
    if (is_shut_down_) return Refuse(id, kInvalidRequest, "the server was shut down");
    if (method == "initialize") return Reply(id, Capabilities());
    if (method == "shutdown") {
      is_shut_down_ = true;
      return Reply(id, nullptr);
    }
    if (!Words{"textDocument/inlayHint textDocument/hover textDocument/codeAction"}.Contains(
            method))
      return Refuse(id, kMethodNotFound, "irtool does not answer " + method);
    // Editors ask for these by themselves, after each key.
    const bool can_wait =
        method == "textDocument/inlayHint" ||
        params.value("/context/triggerKind"_json_pointer, Json()) == kTriggeredByEditor;
    can_wait ? waiting_.push_back({id, method, params}) : Reply(id, ResultOf(method, params));
  }

  Json ResultOf(const std::string& method, const Json& params) {
    Document* document = DocumentOf(params);
    if (document == nullptr) return nullptr;
    if (method == "textDocument/inlayHint") return InlayHints(WithHints(*document), params);
    if (method == "textDocument/hover") return Hover(WithHints(*document), params);
    // A fix is safe only by what the files say now.
    if (workspace_.ResetIfStale()) DoubtAll();
    if (edited_.contains(document->uri()) || unchecked_.contains(document->uri()))
      Check(document->uri(), Pace::kWhole);
    return CodeActions(workspace_, *document, params);
  }

  void Notice(const std::string& method, const Json& params) {
    if (method == "textDocument/didOpen") {
      const Json& item = params.at("textDocument");
      const std::string uri = item.at("uri");
      Edited(
          workspace_.documents.insert_or_assign(uri, Document(uri, item.at("text"))).first->second,
          item);
    } else if (method == "textDocument/didChange" && DocumentOf(params) != nullptr) {
      for (const Json& change : params.at("contentChanges")) DocumentOf(params)->Apply(change);
      Edited(*DocumentOf(params), params["textDocument"]);
    } else if (method == "textDocument/didClose") {
      const std::string uri = params.at("textDocument").at("uri");
      workspace_.documents.erase(uri);
      for (auto* set : {&edited_, &unchecked_, &without_shapes_, &with_hints_}) set->erase(uri);
      Notify("textDocument/publishDiagnostics", {{"uri", uri}, {"diagnostics", Json::array()}});
      workspace_.Reset();
      DoubtAll();
    } else if (method == "textDocument/didSave" || method == "workspace/didChangeWatchedFiles") {
      workspace_.Reset();
      DoubtAll();
    } else if (method == "$/cancelRequest") {
      const auto is_it = [&](const auto& request) { return request.id == params.at("id"); };
      if (std::erase_if(waiting_, is_it) > 0) Refuse(params["id"], kCancelled, "cancelled");
    }
  }

  void Edited(Document& document, const Json& item) {
    document.version = item.value("version", Json());
    workspace_.Update(document);
    edited_.insert(document.uri());
    if (document.parses) DoubtAll();
  }

  // Any document may depend on the one that has changed.
  void DoubtAll() {
    for (const auto& [uri, document] : workspace_.documents) {
      unchecked_.insert(uri);
      without_shapes_.insert(uri);
    }
    with_hints_.clear();
  }

  void Check(const std::string& uri, Pace pace) {
    Document& document = workspace_.documents.at(uri);
    const bool is_edited = edited_.erase(uri) > 0;
    unchecked_.erase(uri);
    if (!document.has_been_checked()) pace = Pace::kWhole;
    bool is_cut_short = false;
    size_t calls = 0;
    const auto gives_up = [&](size_t steps) {
      if (pace == Pace::kUntilInput && ++calls % 64 == 0 && connection_.HasInput({}))
        throw Workspace::Interrupted();
      const bool is_over =
          pace == Pace::kQuick && steps > (is_cut_short ? kNearbySteps : kQuickSteps);
      is_cut_short |= is_over;
      return is_over;
    };
    try {
      Renew(document, is_edited, [&] {
        std::vector<Finding> found = workspace_.Check(document, gives_up);
        document.SetFindings(std::move(found), !is_cut_short);
      });
    } catch (const Workspace::Interrupted&) {
      is_cut_short = true;
    }
    if (is_cut_short) unchecked_.insert(uri);
  }

  template <typename Work>
  void Renew(Document& document, bool always_publishes, Work work) {
    const Json before = always_publishes ? Json() : Diagnostics(document);
    if (document.parses) Guarded(work);
    Json params = {{"uri", document.uri()}, {"diagnostics", Diagnostics(document)}};
    if (!document.version.is_null()) params["version"] = document.version;
    if (params["diagnostics"] != before) Notify("textDocument/publishDiagnostics", params);
  }

  const Document& WithHints(Document& document) {
    if (document.parses && with_hints_.insert(document.uri()).second)
      document.hints = workspace_.HintsFor(document);
    return document;
  }

  bool HasSlowWork() const {
    return !unchecked_.empty() || !without_shapes_.empty() || !waiting_.empty();
  }

  // One piece of it.
  void DoSlowWork() {
    if (!unchecked_.empty()) return Check(std::string(*unchecked_.begin()), Pace::kUntilInput);
    if (!without_shapes_.empty()) {
      Document& document =
          workspace_.documents.at(without_shapes_.extract(without_shapes_.begin()).value());
      Renew(document, false, [&] { document.shape_findings = workspace_.CheckShapes(document); });
      if (without_shapes_.empty() && workspace_.ResetIfStale()) DoubtAll();
      return;
    }
    const Request request = waiting_.front();
    waiting_.erase(waiting_.begin());
    const std::optional<std::string> error =
        Guarded([&] { Reply(request.id, ResultOf(request.method, request.params)); });
    if (error) Refuse(request.id, kInternalError, *error);
  }

  struct Request {
    Json id;
    std::string method;
    Json params;
  };

  Connection connection_;
  Workspace workspace_;
  bool is_shut_down_ = false;
  std::string last_error_;
  // Of documents, by URI.
  std::set<std::string> edited_;
  std::set<std::string> unchecked_;
  std::set<std::string> without_shapes_;
  std::set<std::string> with_hints_;
  std::vector<Request> waiting_;
};

}  // namespace

int Serve(const cli::Arguments& arguments, const std::string& python) {
  return Server(arguments, python).Run();
}

}  // namespace irtool::server
