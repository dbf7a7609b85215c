// What the rest of a project needs to know of one file, without keeping its tree.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ir/tree/tree.h"

namespace irtool {

// How a file has a name. What it does through its own `self` is left out: that is found by class.
enum class Mention : uint8_t {
  kRead,    // `x.name`, or `getattr(x, "name")`.
  kStore,   // `x.name = ...`, or `setattr(x, "name", ...)`.
  kImport,  // `from m import name`, or any name in a file that imports with `*`.
  kMethod,  // A class defines it.
};

// Names that stand for a kind of code, since no identifier is spelled like them.
inline constexpr std::string_view kAnyName = "*";          // A name that is computed.
inline constexpr std::string_view kAnyModule = "*import";  // As `import_module` takes.
// These three are filed with the methods, as they also count in files that no import connects.
inline constexpr std::string_view kMixedPrecision = "*precision";
inline constexpr std::string_view kMindSpore = "*mindspore";
inline constexpr std::string_view kDataFrames = "*frames";  // It imports a library of those.
inline constexpr std::string_view kLayerHook = "*hook";
inline constexpr std::string_view kAnyLibraryName = "*library";  // As in `setattr(torch, name, f)`.
inline constexpr std::string_view kModuleAlias = "*alias";       // An import may give any module.
inline constexpr std::string_view kAnyClass = "*class";          // That of an instance.
inline constexpr std::string_view kOutput = "out=";  // A call that writes its result there.

// For kRead: an `isinstance` or `issubclass` has a class of that name.
std::string TestFor(std::string_view class_name);
// For kImport, in a file with a `*`: it imports that under the name.
std::string BindingOf(std::string_view name, std::string_view dotted);

// A hash, so a file may seem to have a mention that it lacks.
uint32_t KeyOf(Mention mention, std::string_view name);
inline Mention MentionOf(uint32_t key) { return static_cast<Mention>(key % 4); }

// The `x` of `x.name` is a method's own `self`, or `super()`.
bool IsOwnAttribute(const Tree& tree, NodeId attribute);

struct Summary {
  // Dotted, perhaps with leading dots. The last part may be a name in a module, and not a module.
  std::vector<std::string> imports;
  std::vector<uint32_t> keys;     // Sorted.
  std::vector<uint32_t> globals;  // The keys by which other files would import its variables.
  size_t bytes = 0;
  bool has_star = false;  // It imports `*` from what may be a file of the project.
  bool has_library_star = false;
  bool edits_path = false;     // It names `sys.path`.
  bool prepends_path = false;  // What it puts there may come before its own folder.
  bool is_opaque = false;  // Its tree lacks some of it, so it may do anything with the words in it.

  static Summary Of(const Tree& tree);
  // For a file that does not parse.
  static Summary OfWords(std::string_view text);
  // Reads the file.
  static Summary At(const std::string& path);

  bool Has(uint32_t key) const;
};

}  // namespace irtool
