// What a pass has to say about one place in a file.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/tree/source.h"

namespace irtool {

// What happens if the code is left as it is, from the worst.
enum class Level : uint8_t { kBreaks, kDiffers, kOutdated };
enum class Safety : uint8_t { kSafe, kUnsafe };

constexpr std::string_view NameOf(Level level) {
  constexpr std::string_view kNames[] = {"breaks", "differs", "outdated"};
  return kNames[static_cast<size_t>(level)];
}
constexpr std::string_view NameOf(Safety safety) {
  return safety == Safety::kSafe ? "safe" : "unsafe";
}

struct Note {
  Position position;
  std::string message;
  std::string path;  // Empty for the finding's own file.
};

// Part of a source line, for showing to a person.
struct Excerpt {
  int line = 0;
  std::string before;
  std::string marked;
  std::string after;
};

// Cuts a long line down to what lies around the marked bytes.
Excerpt MakeExcerpt(int number, std::string_view line, size_t begin, size_t end);

// Positions are those in the file as it was read.
struct Finding {
  std::string_view pass;
  std::string_view rule;
  Level level = Level::kOutdated;
  Position begin;
  Position end;  // Just past the last character.
  Span span;
  std::string message;
  std::vector<Note> notes;
  std::optional<Safety> fix;
  bool applied = false;
  std::string advice;  // What the fix does, or without one what a person can do.
  std::vector<Excerpt> excerpts;
};

// Sets its positions and excerpts.
void Locate(Finding& finding, const Source& source, Span span);

}  // namespace irtool
