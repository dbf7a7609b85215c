// The headers of TH and THC, and those that new spellings need.
#include <algorithm>

#include "ir/cpp/helper.h"
#include "ir/support/words.h"
#include "rewrite/cpp/rules.h"

namespace irtool::cpp {
namespace {

constexpr std::pair<std::string_view, std::string_view> kSuccessors[] = {
    {"TH/TH.h", "ATen/ATen.h"},
    {"THC/THC.h", "ATen/cuda/CUDAContext.h"},
    {"THC/THCGeneral.h", "ATen/cuda/CUDAContext.h"},
    {"THC/THCAtomics.cuh", "ATen/cuda/Atomic.cuh"},
    {"THC/THCDeviceUtils.cuh", "ATen/cuda/DeviceUtils.cuh"},
};

std::string_view SuccessorOf(const Include& include) {
  const auto* row = std::ranges::find_if(
      kSuccessors, [&](const auto& each) { return each.first == include.path; });
  return row != std::end(kSuccessors) ? row->second : std::string_view();
}

bool IsOfThc(const Include& include) { return Words{"TH/ THC/ THCUNN/"}.HasPrefixOf(include.path); }

// With the blanks before it, and its line ending.
Span LinesOf(const File& file, size_t first, size_t last) {
  const std::string& text = file.source.text();
  uint32_t begin = file.tokens[first].span.begin;
  while (begin > 0 && (text[begin - 1] == ' ' || text[begin - 1] == '\t')) --begin;
  size_t end = file.tokens[last].span.end;
  for (const Span comment : file.tokens.comments()) {
    if (comment.begin == text.find_first_not_of(" \t", end)) end = comment.end;
  }
  end = text.find_first_of("\r\n", end);
  return {begin, static_cast<uint32_t>(end == text.npos ? text.size() : SkipLineBreak(text, end))};
}

// Whether `header` is in force at the token, or follows it with only library headers between.
bool IsIncluded(const Tokens& tokens, std::string_view header, size_t token) {
  size_t reach = token;
  for (const Include& include : tokens.includes()) {
    if (include.hash > reach) break;
    const bool has_it =
        include.path == header || (header == "ATen/ATen.h" &&
                                   Words{"torch/extension.h torch/torch.h"}.Contains(include.path));
    if (has_it && tokens.Covers(include.hash, token)) return true;
    if (include.hash == reach && tokens.Text(reach + 2).starts_with('<')) reach += 3;
  }
  return false;
}

// Where a line that includes the proposal's header can go.
std::optional<uint32_t> PlaceFor(const File& file, const Proposal& proposal) {
  const Tokens& tokens = file.tokens;
  // A header of CUDA's must stay out of the CPU build, as the one that it follows did.
  const bool is_harmless =
      proposal.header.find("/cuda/") == std::string_view::npos || IsCuda(file.path, "");
  const Include* old = nullptr;
  const Include* last = nullptr;  // Of the first run of includes.
  for (const Include& include : tokens.includes()) {
    if (include.hash > proposal.first || include.is_nested) continue;
    const bool covers = tokens.Covers(include.hash, proposal.first);
    if (IsOfThc(include) && old == nullptr && (covers || !is_harmless)) old = &include;
    if (covers && (last == nullptr || last->hash + 3 == include.hash)) last = &include;
  }
  if (old != nullptr) return LinesOf(file, old->hash, old->hash).begin;
  if (!is_harmless) return std::nullopt;  // It comes with the successor of THC.h.
  if (last != nullptr) return LinesOf(file, last->hash, last->hash + 2).end;
  return LinesOf(file, 0, 0).begin;
}

}  // namespace

std::optional<Proposal> ProposeForInclude(const File& file, const Include& include) {
  if (!IsOfThc(include)) return std::nullopt;
  const Tokens& tokens = file.tokens;
  const size_t path = include.hash + 2;
  const std::string successor(SuccessorOf(include));
  // CUDA builds of torch still ship two of them, as shells.
  const bool is_found = file.is_compiled[path] && !file.missing.contains(include.hash);
  Proposal proposal{.rule = "thc-header",
                    .first = path,
                    .last = path,
                    .level = is_found ? Level::kOutdated : Level::kBreaks,
                    .message = "torch has retired `" + std::string(include.path) + "`",
                    .advice = "port the code that needs it to ATen, and remove it",
                    .needs = kWithoutThc};
  if (successor.empty()) return proposal;
  const Span line = LinesOf(file, include.hash, path);
  const bool is_bare =
      file.source.text().find_first_not_of(" \t\r\n", tokens[path].span.end) >= line.end;
  if (is_bare && IsIncluded(tokens, successor, include.hash)) {
    proposal.advice = "remove it, since the file has `" + successor + "`";
    proposal.edits = {{line, ""}};
  } else {
    const std::string_view written = tokens.Text(path);
    proposal.advice = "include `" + successor + "`";
    proposal.edits = {Replace(tokens, path, path, written.front() + successor + written.back())};
  }
  return proposal;
}

std::vector<Replacement> MissingIncludes(const File& file, const std::vector<Proposal>& applied) {
  std::set<std::pair<uint32_t, std::string_view>> lines;
  for (const Proposal& proposal : applied) {
    if (proposal.header.empty() || IsIncluded(file.tokens, proposal.header, proposal.first))
      continue;
    if (const auto place = PlaceFor(file, proposal)) lines.emplace(*place, proposal.header);
  }
  std::vector<Replacement> edits;
  edits.reserve(lines.size());
  for (const auto& [place, header] : lines) {
    edits.push_back(
        {{place, place},
         "#include <" + std::string(header) + ">" + std::string(file.source.newline())});
  }
  return edits;
}

}  // namespace irtool::cpp
