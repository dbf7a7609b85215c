#include "rewrite/options.h"

#include <algorithm>
#include <charconv>
#include <functional>
#include <tuple>

#include "ir/support/words.h"
#include "rewrite/passes/passes.h"
#include "rewrite/pattern/pattern.h"

namespace irtool {
namespace {

Release ParseRelease(std::string_view package, std::string_view text) {
  if (!Words{"mindspore torch torchvision numpy python pillow pyyaml scipy librosa"}.Contains(
          package)) {
    throw UsageError(
        "unknown package `" + std::string(package) +
        "`: choose mindspore, torch, torchvision, numpy, python, pillow, pyyaml, scipy or librosa");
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

std::string Spoken(Release oldest) {
  return oldest == Release() ? "a release that is not known" : oldest.ToString();
}

// torch 1.4 came with torchvision 0.5, and 2.0 with 0.15.
Release TorchvisionFor(Release torch) {
  if (torch.major >= 2) return {0, torch.minor + 15};
  return {0, torch.major == 1 && torch.minor >= 1 ? std::max(torch.minor + 1, 3) : 2};
}

}  // namespace

Release TorchFor(Release torchvision) {
  const int minor = torchvision.minor;
  if (minor >= 15) return {2, minor - 15};
  return minor >= 3 ? Release{1, minor - (minor >= 5 ? 1 : 2)} : Release{0, 4};
}

void Declarations::Add(std::string_view package, Declaration declaration) {
  const auto [entry, is_new] = try_emplace(package, declaration);
  const Declaration& known = entry->second;
  if (std::tie(declaration.release, declaration.path) < std::tie(known.release, known.path))
    entry->second = std::move(declaration);
}

void Needs::Add(std::string_view package, Release release) {
  if (release != Release()) releases[package] = std::max(releases[package], release);
}

std::string TooNew(std::string_view package, Release needed, Release oldest) {
  return "the new spelling needs " + std::string(package) + " " + needed.ToString() +
         ", and the result must run on " + Spoken(oldest);
}

std::string Postponed(Release oldest, const std::string& advice) {
  return "leave it until " + Spoken(oldest) + " is dropped; then " + advice;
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
  if (name != "ascend" && name != "rocm" && name != "any")
    throw UsageError("unknown target `" + std::string(name) + "`: choose any, ascend or rocm");
  target_ = name;
}

void Options::Validate() const {
  if (target_.empty() && std::ranges::any_of(selected_, NamesRetarget))
    throw UsageError("the `retarget` pass needs a target: any, ascend or rocm");
}

void Options::SetSubstitution(std::string_view match, std::string_view replacement) {
  substitution_ = std::make_shared<Substitution>(match, replacement);
}

void Options::CompleteFrom(const Options& settings) {
  if (skipped_.empty()) {
    // What the user names is wanted, though the project usually leaves it out.
    std::ranges::copy_if(settings.skipped_, std::back_inserter(skipped_), [&](const auto& skip) {
      return std::ranges::none_of(selected_, [&](const std::string& name) {
        return name == skip || name.starts_with(skip + "/");
      });
    });
  }
  if (selected_.empty() && !substitution_) selected_ = settings.selected_;
  if (!level_) level_ = settings.level_;
  unsafe_ |= settings.unsafe_;
  TakeReleasesFrom(settings);
}

void Options::TakeReleasesFrom(const Options& settings) {
  declared_ = settings.declared_;
  from_.insert(settings.from_.begin(), settings.from_.end());
  to_.insert(settings.to_.begin(), settings.to_.end());
}

Options Options::ForMovingOnly() const {
  Options options = *this;
  std::erase_if(options.selected_, std::not_fn(NamesRetarget));
  if (options.selected_.empty()) options.selected_ = {"retarget"};
  options.substitution_.reset();
  options.obstacle_.reset();
  return options;
}

bool Options::Enables(const Rule& rule) const {
  const auto covers = [&](const std::string& name) { return rule.IsCoveredBy(name); };
  if (rule.pass == "retarget" && target_.empty()) return false;
  const bool is_usual =
      rule.pass == "retarget"
          ? std::ranges::none_of(selected_, NamesRetarget)
          : selected_.empty() && !substitution_ &&
                (is_checking_ || (rule.pass != "graph-mode" && rule.pass != "shapes"));
  return (is_usual || std::ranges::any_of(selected_, covers)) &&
         std::ranges::none_of(skipped_, covers);
}

std::optional<Release> Options::From(std::string_view package) const {
  return Find(from_, package);
}

// With `--from`, the user is leaving the release that the project declares.
std::optional<Release> Options::OwnLimit(std::string_view package) const {
  if (to_.contains(package) || from_.contains(package)) return Find(to_, package);
  const auto declared = declared_.find(package);
  return declared == declared_.end() ? std::nullopt : std::optional(declared->second.release);
}

// Each release of torchvision needs one of torch, so a limit on either is one on both.
std::string_view Options::LimitedBy(std::string_view package) const {
  if (!package.starts_with("torch") || OwnLimit(package)) return package;
  const std::string_view companion = package == "torch" ? "torchvision" : "torch";
  return to_.contains(companion) || !from_.contains(package) ? companion : package;
}

std::optional<Release> Options::To(std::string_view package) const {
  const std::string_view limited = LimitedBy(package);
  const std::optional<Release> limit = OwnLimit(limited);
  if (!limit) return package == "numpy" ? std::optional(Release{1, 26}) : limit;
  if (limited == package || limit == Release()) return limit;
  return package == "torch" ? TorchFor(*limit) : TorchvisionFor(*limit);
}

std::string_view Options::DeclaredFor(std::string_view package) const {
  const std::string_view limited = LimitedBy(package);
  return OwnLimit(limited) && !to_.contains(limited) ? limited : "";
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
