#include "rewrite/network/statements.h"

#include <algorithm>
#include <cctype>

#include "ir/support/text.h"

namespace irtool::network {
namespace {

bool IsInName(const std::string& text, size_t at) {
  const auto c = static_cast<unsigned char>(at < text.size() ? text[at] : ' ');
  return c == '_' || c >= 0x80 || std::isalnum(c) != 0;
}

std::vector<std::string> AddressesIn(const std::string& statement) {
  std::vector<std::string> addresses;
  for (size_t at = statement.find("self"); at != std::string::npos;
       at = statement.find("self", at + 1))
    addresses.push_back(statement.substr(at, statement.find_first_of(" ,():\n", at) - at));
  return addresses;
}

bool LeadsTo(const std::string& outer, const std::string& inner) {
  return inner.starts_with(outer) && !IsInName(inner, outer.size());
}

}  // namespace

Statements Assignments(const std::vector<Held>& held, const std::string& owner) {
  Statements statements;
  for (const Held& each : held)
    statements.push_back(owner + each.target + " = " + each.constructor);
  return statements;
}

std::string Under(const std::string& head, const Statements& body) {
  std::string text = head + ":";
  for (const std::string& statement : body) text += Replaced("\n" + statement, "\n", "\n\t");
  return text;
}

std::string Lines(const Statements& statements, const std::string& indent,
                  const std::string& unit) {
  std::string text;
  for (const std::string& statement : statements) {
    text += indent;
    bool leads = true;
    for (const char c : statement) {
      leads = c == '\n' || (leads && c == '\t');
      text += leads && c == '\t' ? unit : std::string(1, c);
      if (c == '\n') text += indent;
    }
    text += '\n';
  }
  return text;
}

std::string Readdressed(const std::string& statement, const std::string& from,
                        const std::string& to) {
  std::string text = statement;
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at)) {
    const bool is_whole = !IsInName(text, at - 1) && !IsInName(text, at + from.size());
    if (is_whole) text.replace(at, from.size(), to);
    at += is_whole ? to.size() : 1;
  }
  return text;
}

bool MayInterfere(const std::string& a, const std::string& b) {
  const std::vector<std::string> others = AddressesIn(b);
  return std::ranges::any_of(AddressesIn(a), [&](const std::string& one) {
    return std::ranges::any_of(others, [&](const std::string& other) {
      return LeadsTo(one, other) || LeadsTo(other, one);
    });
  });
}

}  // namespace irtool::network
