// The parts of a call template's text, which call_template.h describes.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace irtool {

// It points into the text that it was parsed from.
struct ParsedTemplate {
  enum class Form : uint8_t {
    kSameCallee,  // `$$(...)`
    kMember,      // `.name(...)` or `.name`
    kLibrary,     // `@name(...)`
    kExpression,  // `=...`
  };
  struct Argument {
    enum class Role : uint8_t { kValue, kRest, kDropped };
    Role role = Role::kValue;
    std::string_view keyword;
    std::string_view text;  // With marks; for one that is dropped, its name.
    bool is_optional = false;
  };

  Form form = Form::kSameCallee;
  std::string_view head;  // The callee, or the whole expression.
  bool is_called = false;
  std::vector<Argument> arguments;

  static ParsedTemplate Of(std::string_view text);
};

// Where the name that starts at `at` ends.
size_t EndOfName(std::string_view text, size_t at, bool is_dotted = false);
// Each `$name`, in order.
std::vector<std::string> MarksIn(std::string_view text);
// Replaces each by what `text_of` gives for it.
std::string FillMarks(std::string_view text,
                      const std::function<std::string(const std::string&)>& text_of);

}  // namespace irtool
