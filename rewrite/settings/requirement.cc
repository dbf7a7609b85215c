#include "rewrite/settings/requirement.h"

#include <algorithm>
#include <charconv>

#include "ir/support/text.h"
#include "ir/support/words.h"

namespace irtool {
namespace {

struct Distribution {
  std::string_view package;
  Words names;
  Release last_before_2;
};

// torch_npu and torchaudio take the number of the torch that they need.
constexpr Distribution kDistributions[] = {
    {"mindspore",
     {"mindspore mindspore-gpu mindspore-cpu mindspore-ascend mindspore-dev mindspore-ascend-dev "
      "mindspore-cuda11-dev"},
     {1, 10}},
    {"torch",
     {"torch pytorch pytorch-cpu pytorch-gpu pytorch-nightly torch-nightly torch-npu torchaudio"},
     {1, 13}},
    {"torchvision", {"torchvision torchvision-cpu torchvision-nightly"}},
    {"numpy", {"numpy numpy-base"}, {1, 26}},
    {"pyyaml", {"pyyaml"}},
    {"scipy", {"scipy"}},
};

constexpr std::string_view kSigns = "<>=!~^";

// Takes the first characters that are among `set`, or with `among` false those that are not.
std::string_view TakeRun(std::string_view& text, std::string_view set, bool among = true) {
  const std::string_view run =
      text.substr(0, among ? text.find_first_not_of(set) : text.find_first_of(set));
  text.remove_prefix(run.size());
  return run;
}

// Its major, minor and patch numbers. `2.0.0rc1`, `1.6.*` and `1.6.0+cu101` count as the release.
std::optional<std::array<int, 3>> NumbersOf(std::string_view version) {
  TakeRun(version, "v");
  if (version.empty() || version[0] < '0' || version[0] > '9') return std::nullopt;
  std::array<int, 3> numbers{};
  for (int& number : numbers) {
    const std::string_view digits = TakeRun(version, "0123456789");
    std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (TakeRun(version, ".").empty()) break;
  }
  return numbers;
}

// The last release that `<` or `<=` allows, if that excludes the newest ones.
std::optional<Release> Below(std::array<int, 3> bound, bool inclusive, const Distribution& of) {
  const auto [major, minor, patch] = bound;
  Release last{major, minor};
  if (!inclusive && patch == 0) {
    if (minor == 0 && (major != 2 || of.last_before_2 == Release())) return std::nullopt;
    last = minor == 0 ? of.last_before_2 : Release{major, minor - 1};
  }
  // Allowing NumPy 2 is not requiring it.
  return of.package == "numpy" && last >= of.last_before_2 ? std::nullopt : std::optional(last);
}

// With only an upper bound, the newest release that it allows is the one that pip installs.
std::optional<Release> OldestIn(std::string_view bounds, const Distribution& of) {
  std::optional<Release> lower;
  std::optional<Release> upper;
  while (true) {
    TakeRun(bounds, " \t,|()");
    const std::string_view sign = TakeRun(bounds, kSigns);
    TakeRun(bounds, " \t");
    const std::string_view version = TakeRun(bounds, " \t,|()<>=!~^", /*among=*/false);
    const auto numbers = NumbersOf(version);
    if (!numbers) {
      if (!lower && !upper && !sign.empty() && version != "*") return Release();
      break;
    }
    if (sign.starts_with('<')) {
      upper = Below(*numbers, sign == "<=", of);
    } else if (sign != "!=") {
      const Release release{(*numbers)[0], (*numbers)[1]};
      lower = std::min(lower.value_or(release), release);
      TakeRun(bounds, " \t");
      if (!bounds.starts_with(',') && !bounds.starts_with('|')) break;  // conda's build follows.
    }
  }
  return lower ? lower : upper;
}

}  // namespace

std::optional<Requirement> ParseRequirement(std::string_view text) {
  std::string line = Lowered(text.substr(0, text.find_first_of("#;")));
  if (const size_t wheel = line.find(".whl"); wheel != line.npos) {
    line = line.substr(line.find_last_of("/ ", wheel) + 1);
    if (const size_t dash = line.find('-'); dash != line.npos) line[dash] = '=';
  }
  std::string_view rest = line;
  if (const size_t channel = rest.find("::"); channel != rest.npos) rest.remove_prefix(channel + 2);
  TakeRun(rest, " \t");
  const std::string name =
      Replaced(std::string(TakeRun(rest, "abcdefghijklmnopqrstuvwxyz0123456789_.-")), "_", "-");
  const auto* known = std::ranges::find_if(
      kDistributions, [&](const Distribution& each) { return each.names.Contains(name); });
  if (known == std::end(kDistributions)) return std::nullopt;
  TakeRun(rest, " \t");
  if (rest.starts_with('[')) rest.remove_prefix(std::min(rest.find(']'), rest.size() - 1) + 1);
  std::optional<Release> oldest = OldestIn(rest, *known);
  // torchaudio 0.9 goes with torch 1.9.
  if (oldest && name == "torchaudio" && *oldest != Release())
    oldest->major = std::max(oldest->major, 1);
  return oldest ? std::optional(Requirement{known->package, *oldest}) : std::nullopt;
}

}  // namespace irtool
