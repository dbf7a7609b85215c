// What irtool asks of `irtool-clang`, and what it answers. Both programs are built from this file.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "ir/tree/source.h"

namespace irtool::cpp {

// One translation unit to parse. Paths are absolute.
struct Request {
  std::string path;
  bool cuda = false;
  std::string database;              // The folder of compile_commands.json; empty to look for one.
  std::string torch;                 // The installed headers, for when the database names none.
  std::string python;                // The folder of Python.h.
  std::vector<std::string> folders;  // Searched for includes after all others.
  std::vector<std::string> defines;
  std::map<std::string, std::string> texts;  // In the place of what those files hold.
  std::set<std::string> names;               // The members and types whose uses are wanted.
  bool translates = false;                   // Whether `Unit::definitions` is wanted.
  std::string suffix;                        // Keeps the unit's private names apart from others'.
};

// Whose member or type a name is.
enum class Owner : uint8_t {
  kUnknown,    // The code around it does not compile.
  kDependent,  // A template decides. Its instantiations are further uses.
  kTorch,
  kOther,
};

// What takes the result of a call.
enum class Consumer : uint8_t {
  kOther,
  kDispatch,    // An AT_DISPATCH macro.
  kOptions,     // It becomes TensorOptions.
  kComparison,  // With the same call on another Tensor, which is `Use::partner`.
  kCast,        // `Tensor::toType`, which is `Use::partner`.
  kPrinter,
  kRetypedOptions,  // Through one call of `toScalarType`.
  kDependent,       // A template that is never instantiated would decide.
};

// One meaning of a name. In a macro or a template, it can have many.
struct Use {
  uint32_t offset = 0;
  Owner owner = Owner::kUnknown;
  std::string type;  // Of the receiver, for kOther.
  std::set<Consumer> consumers;
  uint32_t partner = 0;
  // The macros, templates and variables whose other uses matter too, and as "=name" the aliases
  // through which the receiver has its type.
  std::set<std::string> generics;

  auto operator<=>(const Use&) const = default;
};

struct Message {
  uint32_t offset = 0;
  std::string text;
};

// One inclusion of a file that is neither the system's nor torch's. Offsets count its bytes.
struct Inclusion {
  std::string path;
  uint64_t hash = 0;
  std::vector<Span> skipped;     // By `#if`.
  std::vector<Message> missing;  // Includes that were not found.
  std::vector<Message> errors;
  std::set<Use> uses;
};

// A line of Python, and the C++ that it stands for.
struct Line {
  std::string text;
  std::string path;
  int first = 0;
  int last = 0;
};

// A class, function or constant, said in Python. A class has only its first line.
struct Definition {
  std::string owner;  // A method's class.
  std::string name;
  std::vector<Line> lines;
  std::set<std::string> mentions;  // What it needs; a method of any class as ".name".
  bool is_defined = true;          // If not, its one line is where it is declared.
  std::string problem;             // Why the lines may lack something.
};

struct Unit {
  bool has_torch = true;  // Without the headers, nothing was parsed.
  std::vector<Inclusion> inclusions;
  std::set<std::string> declared;      // By the project itself, macros too.
  std::set<std::string> broken_calls;  // What is called where Clang cannot tell the overload.
  std::vector<Definition> definitions;
};

uint64_t HashOf(std::string_view bytes);

// Versioned JSON. The readers throw InputError.
std::string ToJson(const Request& request);
std::string ToJson(const Unit& unit);
Request ReadRequest(std::string_view json);
Unit ReadUnit(std::string_view json);

}  // namespace irtool::cpp
