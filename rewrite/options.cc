#include "rewrite/options.h"

#include <algorithm>
#include <charconv>

#include "ir/words.h"
#include "rewrite/passes/passes.h"
#include "rewrite/pattern/pattern.h"

namespace irtool {
namespace {

Release ParseRelease(std::string_view package, std::string_view text) {
  if (!Words{"mindspore torch torchvision numpy"}.Contains(package)) {
    throw UsageError("unknown package `" + std::string(package) +
                     "`: choose mindspore, torch, torchvision or numpy");
  }
  Release release;
  const char* end = text.data() + text.size();
  std::from_chars_result read = std::from_chars(text.data(), end, release.major);
  if (read.ec == std::errc() && read.ptr != end && *read.ptr == '.') {
    read = std::from_chars(read.ptr + 1, end, release.minor);
  }
  if (read.ec != std::errc() || release.major < 0 || release.minor < 0 ||
      (read.ptr != end && *read.ptr != '.')) {
    throw UsageError("`" + std::string(text) + "` is not a release such as 2.0 or 2.7.1");
  }
  return release;
}

std::optional<Release> Find(const auto& releases, std::string_view package) {
  const auto found = releases.find(package);
  return found == releases.end() ? std::nullopt : std::optional(found->second);
}

bool NamesRetarget(const std::string& selector) { return selector.starts_with("retarget"); }

}  // namespace

void Needs::Add(std::string_view package, Release release) {
  if (release != Release()) releases[package] = std::max(releases[package], release);
}

std::string TooNew(std::string_view package, Release needed, Release oldest) {
  return "the new spelling needs " + std::string(package) + " " + needed.ToString() +
         ", and the result must run on " + oldest.ToString();
}

std::string Postponed(Release oldest, const std::string& advice) {
  return "leave it until " + oldest.ToString() + " is dropped; then " + advice;
}

void Options::Select(std::string_view name) {
  RulesNamed(name);
  selected_.emplace_back(name);
}

void Options::Skip(std::string_view name) {
  RulesNamed(name);
  skipped_.emplace_back(name);
}

void Options::SetLevel(std::string_view name) {
  for (const Level level : {Level::kBreaks, Level::kDiffers, Level::kOutdated}) {
    if (NameOf(level) != name) continue;
    level_ = level;
    return;
  }
  throw UsageError("unknown level `" + std::string(name) + "`: choose breaks, differs or outdated");
}

void Options::SetFrom(std::string_view package, std::string_view release) {
  from_[std::string(package)] = ParseRelease(package, release);
}

void Options::SetTo(std::string_view package, std::string_view release) {
  to_[std::string(package)] = ParseRelease(package, release);
}

void Options::SetTarget(std::string_view name) {
  if (name != "ascend" && name != "rocm")
    throw UsageError("unknown target `" + std::string(name) + "`: choose ascend or rocm");
  target_ = name;
}

void Options::Validate() const {
  if (target_.empty() && std::ranges::any_of(selected_, NamesRetarget))
    throw UsageError("the `retarget` pass needs a target: ascend or rocm");
}

void Options::SetSubstitution(std::string_view match, std::string_view replacement) {
  substitution_ = std::make_shared<Substitution>(match, replacement);
}

bool Options::Enables(const Rule& rule) const {
  const auto covers = [&](const std::string& name) { return rule.IsCoveredBy(name); };
  if (rule.pass == "retarget" && target_.empty()) return false;
  const bool is_usual = rule.pass == "retarget" ? std::ranges::none_of(selected_, NamesRetarget)
                                                : selected_.empty() && !substitution_ &&
                                                      (is_checking_ || rule.pass != "graph-mode");
  return (is_usual || std::ranges::any_of(selected_, covers)) &&
         std::ranges::none_of(skipped_, covers);
}

std::optional<Release> Options::From(std::string_view package) const {
  return Find(from_, package);
}
std::optional<Release> Options::To(std::string_view package) const {
  if (package == "numpy") return Find(to_, package).value_or(Release{1, 26});
  return Find(to_, package);
}

std::vector<std::string_view> SplitList(std::string_view list) {
  std::vector<std::string_view> items;
  for (size_t begin = 0; begin <= list.size();) {
    const size_t end = std::min(list.find(',', begin), list.size());
    std::string_view item = list.substr(begin, end - begin);
    item.remove_prefix(std::min(item.find_first_not_of(' '), item.size()));
    items.push_back(item.substr(0, item.find_last_not_of(' ') + 1));
    begin = end + 1;
  }
  return items;
}

}  // namespace irtool
