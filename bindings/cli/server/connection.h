// JSON-RPC messages on standard input and output, framed as the Language Server Protocol has it.
#pragma once

#include <chrono>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

namespace irtool::server {

using Json = nlohmann::json;

class Connection {
 public:
  // Whether input comes within that time, or has ended.
  bool HasInput(std::chrono::milliseconds wait) const;
  // Nothing at the end of input. A body that is no JSON is `is_discarded()`.
  std::optional<Json> Receive();
  static void Send(Json message);

 private:
  bool ReadMore();

  std::string buffer_;
};

}  // namespace irtool::server
