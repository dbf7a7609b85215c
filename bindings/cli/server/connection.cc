#include "bindings/cli/server/connection.h"

#include <poll.h>
#include <unistd.h>

#include <cstdlib>

#include "bindings/cli/console.h"
#include "ir/support/text.h"

namespace irtool::server {

bool Connection::HasInput(std::chrono::milliseconds wait) const {
  pollfd input{STDIN_FILENO, POLLIN};
  return !buffer_.empty() || poll(&input, 1, static_cast<int>(wait.count())) != 0;
}

bool Connection::ReadMore() {
  char block[size_t{1} << 16];
  const ssize_t count = read(STDIN_FILENO, block, sizeof block);
  if (count > 0) buffer_.append(block, static_cast<size_t>(count));
  return count > 0;
}

std::optional<Json> Connection::Receive() {
  constexpr std::string_view kEndOfHeader = "\r\n\r\n";
  constexpr std::string_view kLength = "content-length:";
  while (buffer_.find(kEndOfHeader) == std::string::npos) {
    if (!ReadMore()) return std::nullopt;
  }
  const std::string header = Lowered(buffer_.substr(0, buffer_.find(kEndOfHeader)));
  buffer_.erase(0, header.size() + kEndOfHeader.size());
  const size_t field = header.find(kLength);
  const size_t length =
      field == header.npos ? 0 : std::strtoul(&header[field + kLength.size()], nullptr, 10);
  while (buffer_.size() < length) {
    if (!ReadMore()) return std::nullopt;
  }
  Json message = Json::parse(buffer_.substr(0, length), nullptr, /*allow_exceptions=*/false);
  buffer_.erase(0, length);
  return message;
}

void Connection::Send(Json message) {
  message["jsonrpc"] = "2.0";
  const std::string body = message.dump(-1, ' ', false, Json::error_handler_t::replace);
  cli::PrintResult("Content-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body);
}

}  // namespace irtool::server
