// `remap-tensor-methods` for C++: the Tensor methods and types that are only renamed.
#include "ir/support/words.h"
#include "rewrite/cpp/rules.h"

namespace irtool::cpp {
namespace {

// How many template arguments stand in `name<...>(`. Zero if that is not what follows.
int TemplateArguments(const Tokens& tokens, size_t name) {
  if (tokens.Text(name + 1) != "<") return 0;
  int count = 1;
  size_t at = name + 2;
  for (int depth = 1; depth > 0; ++at) {
    const std::string_view text = tokens.Text(at);
    if (text.empty() || Words{"; ) { }"}.Contains(text)) return 0;
    if (text == "(") at = std::min(tokens.Partner(at), tokens.size());
    depth += int{text == "<"} - int{text == ">"};
    count += int{depth == 1 && text == ","};
  }
  return tokens.Are(at, "( )") ? count : 0;
}

Proposal Rename(const Tokens& tokens, size_t token, std::string_view rule,
                const std::string& name) {
  const std::string owner = IsMemberName(tokens, token) ? "Tensor::" : "at::";
  return {.rule = rule,
          .first = token,
          .last = token,
          .message = "`" + owner + std::string(tokens.Text(token)) + "` is deprecated",
          .advice = "write `" + name + "`",
          .edits = {Replace(tokens, token, token, name)}};
}

// As in `#define DATA data`: Clang sees a Tensor's method where the text shows no call.
std::optional<Proposal> ProposeForFragment(const File& file, size_t token) {
  const auto uses = file.uses.find(token);
  const std::string_view name = file.tokens.Text(token);
  if (uses == file.uses.end() || IsMemberName(file.tokens, token) ||
      std::ranges::count(uses->second, Owner::kTorch, &Use::owner) == 0)
    return std::nullopt;
  return Proposal{
      .rule = name == "packed_accessor" ? "packed-accessor"
                                        : (name == "is_variable" ? "is-variable" : name),
      .first = token,
      .last = token,
      .message =
          "a macro puts together a call of the deprecated `Tensor::" + std::string(name) + "`",
      .advice = "write the call out, and run again"};
}

std::optional<Proposal> Match(const File& file, size_t token) {
  const Tokens& tokens = file.tokens;
  const std::string_view name = tokens.Text(token);
  const bool is_member = IsMemberName(tokens, token);
  if (name == "IntList" && !is_member) return Rename(tokens, token, "int-list", "IntArrayRef");
  if (name == "PackedTensorAccessor" && !is_member)
    return Rename(tokens, token, "packed-accessor", "GenericPackedTensorAccessor");
  if (!Words{"data packed_accessor type is_variable"}.Contains(name)) return std::nullopt;
  if (!is_member) return ProposeForFragment(file, token);

  const int arguments = TemplateArguments(tokens, token);
  if (name == "data" && arguments == 1) return Rename(tokens, token, "data", "data_ptr");
  if (name == "packed_accessor" && arguments > 0) {
    // The fourth argument is the index type, which the kernel's signature repeats.
    return Rename(tokens, token, "packed-accessor",
                  arguments < 4 ? "packed_accessor64" : "generic_packed_accessor");
  }
  if (!tokens.Are(token + 1, "( )")) return std::nullopt;
  if (name == "type") return ProposeForType(file, token);
  // `x.type().is_variable()` belongs to that rule.
  if (name != "is_variable" || tokens.Are(token - 4, "type ( ) .")) return std::nullopt;
  return Proposal{.rule = "is-variable",
                  .first = token,
                  .last = token + 2,
                  .message = "`Tensor::is_variable` is deprecated",
                  .advice = "every tensor is a variable now: keep the code for that case"};
}

}  // namespace

std::set<std::string> TypedNames() {
  return {"data", "type", "packed_accessor", "is_variable", "IntList", "PackedTensorAccessor"};
}

std::optional<Proposal> ProposeForMethod(const File& file, size_t token) {
  std::optional<Proposal> proposal = Match(file, token);
  if (proposal) proposal->is_typed = true;
  return proposal;
}

}  // namespace irtool::cpp
