// One thread does it all, and a message that is waiting always comes first. The findings of the
// edited document follow at once. Slower work waits until the typing pauses.
#include "bindings/cli/server/server.h"

#include <set>

#include "bindings/cli/program.h"
#include "bindings/cli/server/answers.h"

namespace irtool::server {
namespace {

constexpr std::chrono::milliseconds kPause{200};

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
        Check(std::string(*edited_.begin()));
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
    if (method == "textDocument/inlayHint") return void(hint_requests_.emplace_back(id, params));
    if (method != "textDocument/hover" && method != "textDocument/codeAction")
      return Refuse(id, kMethodNotFound, "irtool does not answer " + method);
    Document* document = DocumentOf(params);
    if (document == nullptr) return Reply(id, nullptr);
    if (method == "textDocument/hover") return Reply(id, Hover(WithHints(*document), params));
    // A fix is safe only by what the files say now.
    if (workspace_.ResetIfStale()) DoubtAll();
    if (edited_.contains(document->uri()) || unchecked_.contains(document->uri()))
      Check(document->uri());
    Reply(id, CodeActions(workspace_, *document, params));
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
      const auto is_it = [&](const auto& request) { return request.first == params.at("id"); };
      if (std::erase_if(hint_requests_, is_it) > 0) Refuse(params["id"], kCancelled, "cancelled");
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

  void Check(const std::string& uri) {
    Document& document = workspace_.documents.at(uri);
    const bool is_edited = edited_.erase(uri) > 0;
    unchecked_.erase(uri);
    Renew(document, is_edited, [&] { document.findings = workspace_.Check(document); });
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
    return !unchecked_.empty() || !without_shapes_.empty() || !hint_requests_.empty();
  }

  // One piece of it.
  void DoSlowWork() {
    if (!unchecked_.empty()) return Check(std::string(*unchecked_.begin()));
    if (!without_shapes_.empty()) {
      Document& document =
          workspace_.documents.at(without_shapes_.extract(without_shapes_.begin()).value());
      Renew(document, false, [&] { document.shape_findings = workspace_.CheckShapes(document); });
      if (without_shapes_.empty() && workspace_.ResetIfStale()) DoubtAll();
      return;
    }
    const std::pair<Json, Json> request = hint_requests_.front();
    hint_requests_.erase(hint_requests_.begin());
    const std::optional<std::string> error = Guarded([&] {
      Document* document = DocumentOf(request.second);
      Reply(request.first,
            document != nullptr ? InlayHints(WithHints(*document), request.second) : Json());
    });
    if (error) Refuse(request.first, kInternalError, *error);
  }

  Connection connection_;
  Workspace workspace_;
  bool is_shut_down_ = false;
  std::string last_error_;
  // Of documents, by URI.
  std::set<std::string> edited_;
  std::set<std::string> unchecked_;
  std::set<std::string> without_shapes_;
  std::set<std::string> with_hints_;
  std::vector<std::pair<Json, Json>> hint_requests_;  // Each id, with its parameters.
};

}  // namespace

int Serve(const cli::Arguments& arguments, const std::string& python) {
  return Server(arguments, python).Run();
}

}  // namespace irtool::server
