// What the interpreter knows of one Python value, and the objects on its heap.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "ir/values/value.h"

namespace irtool::interpreter {

struct Code;
struct Facts;
struct Frame;
struct Native;
struct Object;

// Interned, so that equal texts have one address.
using Name = const std::string*;

enum class Type : uint8_t {
  kAbsent,  // No value. In a choice: the variable, key or item may not be there.
  kNone,
  kBool,
  kInt,
  kFloat,
  kStr,
  // The rest are on the heap. The comments say what their `items` are.
  kTuple,  // Also a range or a slice.
  kList,
  kDict,
  kSet,
  kView,       // A dict. `name` is "keys", "values" or "items".
  kIterator,   // A sequence and a position.
  kGenerator,  // Where it rests, its result, a list of what it yields ahead, and its iterator.
  kInstance,   // The string or number that it is, if its class derives from one.
  kClass,      // Its lineage, in the order in which Python searches it.
  kFunction,   // A default for each parameter.
  kNative,
  kMethod,  // A function and its first argument.
  kSuper,   // A class and an instance.
  kModule,
  kDeferred,  // Code that runs when its value is first read; then that value.
  kLibrary,   // The dotted `name`, of code whose source is not followed.
  kUnknown,   // Any value of the `sorts`. `site` is where track of it was lost.
  kChoice,    // The values that it may be.
};

struct Datum {
  Datum() = default;
  Datum(Type type, uint64_t bits) : type(type), bits(bits) {}
  Datum(Object* object);  // NOLINT(*-explicit-*)
  Datum(Name text)        // NOLINT(*-explicit-*)
      : type(Type::kStr), bits(std::bit_cast<uint64_t>(text)) {}

  explicit operator bool() const { return type != Type::kAbsent; }
  bool Is(Type wanted) const { return type == wanted; }
  bool is_whole() const { return type == Type::kBool || type == Type::kInt; }
  bool is_number() const { return is_whole() || type == Type::kFloat; }
  bool is_sequence() const { return type == Type::kTuple || type == Type::kList; }
  bool is_object() const { return type >= Type::kTuple; }
  bool is_vague() const { return type >= Type::kUnknown; }

  int64_t integer() const { return static_cast<int64_t>(bits); }
  double real() const {
    return type == Type::kFloat ? std::bit_cast<double>(bits) : static_cast<double>(integer());
  }
  Name name() const { return std::bit_cast<Name>(bits); }
  const std::string& text() const { return *name(); }
  Object* object() const { return std::bit_cast<Object*>(bits); }
  Object* operator->() const { return object(); }
  // Identity.
  auto operator<=>(const Datum&) const = default;

  Type type = Type::kAbsent;
  uint64_t bits = 0;
};
using Data = std::vector<Datum>;

inline Datum None() { return {Type::kNone, 0}; }
inline Datum Bool(bool value) { return {Type::kBool, value ? 1U : 0U}; }
inline Datum Int(int64_t value) { return {Type::kInt, static_cast<uint64_t>(value)}; }
inline Datum Count(size_t value) { return {Type::kInt, value}; }
inline Datum Float(double value) { return {Type::kFloat, std::bit_cast<uint64_t>(value)}; }

// The first `sure` values are where they stand. Each of the others is there any number of times.
struct Items {
  static constexpr size_t kAll = std::numeric_limits<size_t>::max();

  bool is_exact() const { return sure == kAll; }
  size_t SureCount() const { return std::min(sure, values.size()); }
  void Open() { sure = SureCount(); }
  void Extend(const Items& more);
  bool operator==(const Items&) const = default;

  Data values;
  size_t sure = kAll;
};

struct Entry {
  Datum key;
  Datum value;
  bool is_child = false;     // A layer has registered it.
  bool is_assigned = false;  // By code other than the framework's own.

  bool operator==(const Entry&) const = default;
};

// The entries of a dict, a set or a namespace, in order. A vague key may be any key.
class Table {
 public:
  const std::vector<Entry>& entries() const { return entries_; }
  size_t size() const { return entries_.size(); }
  bool has_vague_keys() const { return has_vague_keys_; }
  const Entry* Find(Datum key) const;
  Entry* Find(Datum key) { return const_cast<Entry*>(std::as_const(*this).Find(key)); }
  Datum Get(Datum key) const {
    const Entry* entry = Find(key);
    return entry != nullptr ? entry->value : Datum();
  }
  Entry& At(size_t position) { return entries_[position]; }
  Entry& Set(Datum key, Datum value);
  Entry& Add(Entry entry);
  void Remove(Datum key);

 private:
  void Index(size_t position);
  void Reindex();

  std::vector<Entry> entries_;
  std::vector<uint32_t> slots_;  // Positions from 1. Empty while a scan is as quick.
  bool has_vague_keys_ = false;
  bool has_objects_as_keys_ = false;
};

// Where a tensor comes from, while a network is drawn.
struct Outlet {
  static constexpr int kWhole = -1;
  static constexpr int kDerived = -2;  // Such as an attribute of the result.

  size_t vertex = 0;
  int part = kWhole;  // Or the position in the result that was unpacked.

  auto operator<=>(const Outlet&) const = default;
};

// All of an object that can change, and so differ between the arms of a branch.
struct Contents {
  Items items;
  Table table;
  std::vector<Outlet> outlets;
  const Facts* facts = nullptr;  // Of an unknown tensor or size.
  bool is_parameter = false;     // Or it may be, if it has no facts.
  Ref lost;                      // Code here may have changed it in ways that were not followed.
};

struct Arguments {
  Datum At(size_t position) const {
    return position < positional.values.size() ? positional.values[position] : Datum();
  }
  size_t size() const { return positional.values.size(); }
  bool is_exact() const { return positional.is_exact() && !has_other_keywords; }
  Datum Keyword(std::string_view name) const;
  Datum Get(size_t position, std::string_view name) const {
    return position < size() ? At(position) : Keyword(name);
  }
  Arguments After(size_t count) const;
  void Prepend(Datum first);
  // By position, and then by name.
  Data All() const;

  Items positional;
  std::vector<std::pair<Name, Datum>> keywords;
  bool has_other_keywords = false;
};
inline Arguments Passing(Data values) { return {{std::move(values)}}; }

// What a class is to the framework.
enum class LayerKind : uint8_t { kNone, kOperator, kLayer, kSequential, kList, kDict };

// How a layer or an operator was built.
struct Origin {
  Arguments arguments;
  std::vector<Ref> sites;  // The call, and then the calls of the functions that returned it.
  size_t number = 0;       // How many were built before it.
};

// The operation that made a tensor.
struct Making {
  Data operands;
  Ref site;
};

struct Object {
  const Data& items() const { return contents.items.values; }
  const Table& table() const { return contents.table; }

  Type type;
  LayerKind layer_kind = LayerKind::kNone;  // Of a class.
  bool is_stand_in = false;                 // A class or module of library/.
  bool is_open = false;                     // A class with members that are not known.
  bool is_registry = false;  // A container that imports which were put off may still fill.
  bool is_member = false;    // An unknown that is one member of the live enumeration `name`.
  bool is_dead = false;      // The variables of a call that has ended.
  uint32_t born = 0;         // The heap's time.
  uint32_t saved = 0;
  Sorts sorts = 0;
  uint32_t outside = 0;  // The observer's number for it, if the observer answers for it.
  Object* cls = nullptr;
  Object* attributes = nullptr;  // A dict. Null until it has one.
  Object* base = nullptr;  // Of a view, its tensor; of a dict, its module; of a native, its class.
  Name name = nullptr;
  Ref site;  // Where it was defined or made.
  Frame* frame = nullptr;
  const Code* code = nullptr;
  const Native* native = nullptr;
  std::unique_ptr<Origin> origin;
  const Making* making = nullptr;
  Contents contents;  // Written only through Heap::Write.
};

inline Datum::Datum(Object* object) : type(object->type), bits(std::bit_cast<uint64_t>(object)) {}

// The string or number that an instance of a subclass is; anything else as it is.
inline Datum Plain(Datum datum) {
  return datum.Is(Type::kInstance) && !datum->items().empty() ? datum->items()[0] : datum;
}
inline Data Alternatives(Datum datum) {
  return datum.Is(Type::kChoice) ? datum->items() : Data{datum};
}
inline bool MayBeAbsent(Datum datum) {
  return !datum || (datum.Is(Type::kChoice) && !datum->items().back());
}
inline LayerKind LayerKindOf(Datum datum) {
  return datum.Is(Type::kInstance) ? datum->cls->layer_kind : LayerKind::kNone;
}
inline bool IsLayer(Datum datum) { return LayerKindOf(datum) >= LayerKind::kLayer; }
// Whether data from the network's inputs reaches it.
inline bool Flows(Datum datum) {
  return datum.Is(Type::kUnknown) && !datum->contents.outlets.empty();
}
bool IsVagueKey(Datum key);
// What the solver would call it.
Sorts SortsOf(Datum datum);

}  // namespace irtool::interpreter
