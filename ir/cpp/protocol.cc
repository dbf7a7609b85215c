#include "ir/cpp/protocol.h"

#include <nlohmann/json.hpp>

#include "ir/tree/encoding.h"

namespace irtool {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Span, begin, end)

namespace cpp {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Request, path, cuda, database, torch, python, folders, defines,
                                   texts, names, translates, suffix)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Use, offset, owner, type, consumers, partner, generics)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Message, offset, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Inclusion, path, hash, skipped, missing, errors, uses)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Line, text, path, first, last)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Definition, owner, name, lines, mentions, is_defined, problem)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Unit, has_torch, inclusions, declared, broken_calls, definitions)

namespace {

using nlohmann::json;

constexpr int kSchema = 1;
// Paths and sources may be any bytes, so each byte travels as the character of that number.
constexpr const char* kBytes = "LATIN1";

json Recoded(const json& value, const char* from, const char* to, int depth = 0) {
  constexpr int kMaxDepth = 16;
  if (depth > kMaxDepth) throw InputError("`irtool-clang` sent JSON that is nested too deeply");
  // No field holds one, and turning a huge one into an integer is undefined.
  if (value.is_number_float()) throw InputError("`irtool-clang` sent a number that is no integer");
  const auto recode = [&](const std::string& text) {
    return Convert(text, from, to).value().output;
  };
  if (value.is_string()) return recode(value.get<std::string>());
  if (!value.is_structured()) return value;
  json copy(value.type());
  for (const auto& [key, item] : value.items()) {
    (value.is_array() ? copy.emplace_back() : copy[recode(key)]) =
        Recoded(item, from, to, depth + 1);
  }
  return copy;
}

std::string Write(json message) {
  message["schema"] = kSchema;
  return Recoded(message, kBytes, kUtf8).dump();
}

template <typename Record>
Record Read(std::string_view text) {
  try {
    const json message = json::parse(text);
    if (message.at("schema") == kSchema) return Recoded(message, kUtf8, kBytes).get<Record>();
  } catch (const json::exception& error) {
    throw InputError(std::string("irtool and `irtool-clang` do not understand each other (") +
                     error.what() + "): install them together");
  }
  throw InputError("`irtool-clang` is of another release than irtool: install them together");
}

}  // namespace

// FNV-1a, since the two programs may not share a standard library.
uint64_t HashOf(std::string_view bytes) {
  uint64_t hash = 0xCBF29CE484222325;
  for (const char c : bytes) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001B3;
  return hash;
}

std::string ToJson(const Request& request) { return Write(request); }
std::string ToJson(const Unit& unit) { return Write(unit); }
Request ReadRequest(std::string_view json) { return Read<Request>(json); }
Unit ReadUnit(std::string_view json) { return Read<Unit>(json); }

}  // namespace cpp
}  // namespace irtool
