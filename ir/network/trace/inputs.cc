#include "ir/network/trace/inputs.h"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "ir/support/words.h"
#include "ir/tree/source.h"

namespace irtool::network {
namespace {

constexpr std::string_view kDtypes =
    "float16 bfloat16 float32 float64 int8 int16 int32 int64 uint8 bool complex64";

bool IsLower(char c) { return c >= 'a' && c <= 'z'; }

bool IsName(std::string_view text) {
  const auto is_part = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c > 127; };
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text[0])) == 0 &&
         std::ranges::all_of(text, is_part);
}

}  // namespace

InputShape InputShape::Parse(std::string_view text) {
  const auto refuse = [whole = std::string(text)](const std::string& reason) {
    throw InputError("the shape `" + whole + "` " + reason);
  };
  const std::string form = "is not like 1x3x224x224, Bx3xHxW or input_ids=BxT:int64";
  InputShape shape;
  if (const size_t equal = text.find('='); equal != text.npos) {
    shape.name = text.substr(0, equal);
    if (!IsName(shape.name)) refuse(form);
    text.remove_prefix(equal + 1);
  }
  if (const size_t colon = text.find(':'); colon != text.npos) {
    shape.dtype = text.substr(colon + 1) == "long" ? "int64" : text.substr(colon + 1);
    if (!Words(kDtypes).Contains(shape.dtype))
      refuse("needs one of the dtypes " + std::string(kDtypes));
    text = text.substr(0, colon);
  } else if (text.empty()) {
    refuse(form);
  }

  constexpr size_t kMostDimensions = 64;
  constexpr int64_t kLargest = int64_t{1} << 40;
  std::string_view before;
  for (size_t begin = 0; !text.empty() && begin <= text.size(); begin += before.size() + 1) {
    const std::string_view part = text.substr(begin, text.find('x', begin) - begin);
    int64_t number = -1;
    const bool is_number = std::from_chars(part.begin(), part.end(), number).ptr == part.end();
    if (!IsName(part) && (!is_number || number < 0 || number > kLargest)) refuse(form);
    if (!before.empty() && IsLower(before.back()) && (IsLower(part[0]) || part[0] == '_') &&
        before.size() + part.size() > 2)
      refuse("may have an `x` inside a name: write the names in capitals");
    if (part.size() > 1 && part[0] == 'n' && part.find_first_not_of("0123456789", 1) == part.npos)
      refuse("has a name like `n1`, which irtool keeps for sizes that depend on data");
    shape.sizes.push_back(is_number ? Size(number) : Size(std::string(part), 1));
    if (shape.sizes.size() > kMostDimensions) refuse("has more than 64 dimensions");
    before = part;
  }
  return shape;
}

}  // namespace irtool::network
