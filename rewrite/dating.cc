#include "rewrite/dating.h"

namespace irtool {

std::string Dating::Describe(std::string_view framework) const {
  std::string range;
  std::string uses;
  for (const auto& [word, sign] : {std::pair(" after ", after), {" before ", before}}) {
    if (!sign) continue;
    const std::string release = sign->release.ToString();
    range.append(range.empty() ? "" : " and").append(word).append(release);
    uses.append(uses.empty() ? ": it uses `" : ", and `").append(sign->name);
    uses.append("`, which ").append(release).append(" lacks");
  }
  if (uses.empty()) return {};
  if (after && before && Release{after->release.major, after->release.minor + 1} >= before->release)
    return "No one release of " + std::string(framework) + " runs all of the code" + uses + ".\n";
  return "The code looks written for " + std::string(framework) + range + uses + ".\n";
}

}  // namespace irtool
