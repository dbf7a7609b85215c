// `x.type()` gave one object for the dtype, the device and the layout. Its consumer says which of
// them is meant.
#include <algorithm>

#include "ir/support/words.h"
#include "rewrite/cpp/rules.h"

namespace irtool::cpp {
namespace {

// `x.type().old_name(...)` becomes `x.new_name(...)`.
struct Member {
  std::string_view old_name;
  std::string_view new_name;
  int arguments = 0;
  bool places = false;  // It says where a new tensor goes.
  Release needs = kTensorApi;
};

constexpr Member kMembers[] = {
    {"is_cuda", "is_cuda"},
    {"is_sparse", "is_sparse"},
    {"layout", "layout"},
    {"toString", "toString"},
    {"scalarType", "scalar_type"},
    {"typeMeta", "dtype"},
    {"device_type", "device().type"},
    {"backend", "options().backend"},
    {"options", "options", 0, true},
    {"toScalarType", "options().dtype", 1, true},
    {"zeros", "new_zeros", 1, true},
    {"ones", "new_ones", 1, true, {1, 10}},
    {"tensor", "new_empty", 0, true},
    {"tensor", "new_empty", 1, true},
};
// Those that today's DeprecatedTypeProperties still has.
constexpr Words kSurviving{
    "backend layout is_sparse is_sparse_csr device_type is_cuda scalarType typeMeta toString "
    "toBackend toScalarType cpu cuda hip options id copy"};

int CountArguments(const Tokens& tokens, size_t open) {
  const size_t close = tokens.Partner(open);
  if (tokens.Text(open) != "(" || close == kNoToken) return -1;
  int count = close > open + 1 ? 1 : 0;
  for (size_t at = open + 1; at < close; ++at) {
    count += int{tokens.Text(at) == ","};
    if (tokens.Partner(at) < close) at = std::max(at, tokens.Partner(at));
  }
  return count;
}

// The first token of `a.b(c)[d]->name`.
size_t StartOfReceiver(const Tokens& tokens, size_t name) {
  size_t at = name;
  while (at > 0) {
    const std::string_view before = tokens.Text(at - 1);
    const bool goes_on = Words{". -> :: ( ["}.Contains(tokens.Text(at));
    if (Words{". -> ::"}.Contains(before) ||
        (goes_on && tokens.IsName(at - 1) && before != "return" && tokens.IsCode(at - 1))) {
      --at;
    } else if (goes_on && (before == ")" || before == "]") && tokens.Partner(at - 1) < at &&
               tokens.IsCode(tokens.Partner(at - 1) - 1)) {
      at = tokens.Partner(at - 1);
    } else {
      break;
    }
  }
  return at;
}

class TypeCall {
 public:
  TypeCall(const File& file, size_t token)
      : tokens_(file.tokens),
        token_(token),
        proposal_{.rule = "type",
                  .first = token,
                  .last = token + 2,
                  .message = "`Tensor::type` is deprecated",
                  .advice =
                      "write `scalar_type()`, `device()` or `options()`, whichever is meant, "
                      "here and where the result goes"} {
    const auto uses = file.uses.find(token);
    for (const Use& use : uses != file.uses.end() ? uses->second : std::set<Use>()) {
      if (use.owner != Owner::kTorch) continue;
      consumers_.insert(use.consumers.begin(), use.consumers.end());
      partners_.insert(use.partner);
    }
  }

  Proposal Propose() {
    if (tokens_.Are(token_, "type ( ) .")) {
      ForMember(token_ + 4);
    } else if (Only(Consumer::kDispatch) || (consumers_.empty() && LooksDispatched())) {
      Write("scalar_type");
      Breaks("AT_DISPATCH no longer takes the result of `Tensor::type`");
    } else if (Only(Consumer::kOptions)) {
      Write("options");
      KeepDevice(token_ + 2, "");
    } else if (Only(Consumer::kPrinter)) {
      Write("toString");
    } else if (Only(Consumer::kCast) && partners_.size() == 1) {
      ForCast(*partners_.begin());
    } else if (Only(Consumer::kComparison) && partners_.size() == 1) {
      ForComparison(*partners_.begin());
    } else {
      proposal_.is_distinctive = false;
      if (consumers_.size() > 1) proposal_.notes.emplace_back("its result is used in several ways");
    }
    return std::move(proposal_);
  }

 private:
  bool Only(Consumer consumer) const { return consumers_ == std::set{consumer}; }

  bool LooksDispatched() const {
    const size_t start = StartOfReceiver(tokens_, token_);
    return tokens_.Text(start - 2).starts_with("AT_DISPATCH_") && tokens_.Text(start - 1) == "(" &&
           tokens_.Text(token_ + 3) == ",";
  }

  void Write(const std::string& name) {
    proposal_.edits.push_back(Replace(tokens_, token_, token_, name));
    proposal_.advice = "write `" + name + "()`";
  }

  // `type()` named no GPU, so it meant the current one. To say that, the tensor is named again,
  // after the token `last`. That follows `options()`, or with `start` it begins new options.
  void KeepDevice(size_t last, const std::string& start) {
    std::string tensor;  // With its `.` or `->`.
    for (size_t at = StartOfReceiver(tokens_, token_); at < token_; ++at) {
      const bool is_plain = tokens_.IsName(at) || Words{". -> ::"}.Contains(tokens_.Text(at));
      if (!is_plain || tokens_[at].directive != kNoToken) return DoubtDevice();
      tensor += tokens_.Text(at);
    }
    if (!tensor.ends_with('.') && !tensor.ends_with("->")) return DoubtDevice();
    const uint32_t end = tokens_[last].span.end;
    const std::string options = start.empty() ? "" : start + tensor + "options()";
    proposal_.edits.push_back({{end, end}, options + ".device(" + tensor + "device().type())"});
    proposal_.advice += ", on the current device";
  }

  void DoubtDevice() {
    proposal_.notes.emplace_back(
        "the result went to the current GPU, and would go to that tensor's");
    proposal_.safety = Safety::kUnsafe;
  }

  void Breaks(std::string message) {
    proposal_.level = Level::kBreaks;
    proposal_.message = std::move(message);
  }

  void ForMember(size_t name) {
    const std::string old_name(tokens_.Text(name));
    const int arguments = CountArguments(tokens_, name + 1);
    proposal_.last = std::min(name, tokens_.size() - 1);
    if (!kSurviving.Contains(old_name))
      Breaks("the result of `Tensor::type` has no `" + old_name + "`");
    const auto* member = std::ranges::find_if(kMembers, [&](const Member& each) {
      return each.old_name == old_name && each.arguments == arguments;
    });
    proposal_.is_distinctive = member != std::end(kMembers);
    if (member == std::end(kMembers) ||
        (old_name == "toScalarType" && !Only(Consumer::kRetypedOptions)))
      return;
    const std::string new_name(member->new_name);
    proposal_.edits = {Replace(tokens_, token_, name, new_name)};
    proposal_.advice = "write `" + new_name + "` for `type()." + old_name + "`";
    if (old_name == "tensor" && arguments == 0)
      proposal_.edits.push_back(Replace(tokens_, name + 1, name + 1, "({0}"));
    proposal_.needs = member->needs;
    if (!member->places) return;
    const size_t close = tokens_.Partner(name + 1);
    if (new_name.starts_with("new_")) return KeepDevice(close - 1, ", ");
    KeepDevice(close, "");
  }

  // `x.toType(y.type())`
  void ForCast(size_t cast) {
    Breaks("`Tensor::toType` no longer takes the result of `Tensor::type`");
    if (tokens_.Partner(cast + 1) == token_ + 3) {
      Write("options");
      proposal_.edits.push_back(Replace(tokens_, cast, cast, "to"));
      DoubtDevice();
    }
    proposal_.advice = "write `to(other.options())`";
  }

  // `a.type() == b.type()`. Each side makes its half.
  void ForComparison(size_t partner) {
    proposal_.advice = "write `a.options().type_equal(b.options())`";
    const auto [left, right] = std::minmax(token_, partner);
    const size_t sign = left + 3;
    const size_t start = StartOfReceiver(tokens_, left);
    const bool is_negated = tokens_.Are(left, "type ( ) !=");
    const bool stands_alone =
        Words{"( , && || = ? : ; { } return"}.Contains(tokens_.Text(start - 1));
    if (right >= tokens_.size() || tokens_[left].directive != tokens_[right].directive ||
        StartOfReceiver(tokens_, right) != sign + 1 ||
        !(is_negated ? stands_alone : tokens_.Are(left, "type ( ) ==")))
      return;
    proposal_.twin = partner;
    if (token_ == right) {
      proposal_.edits = {Replace(tokens_, right, right + 2, "options())")};
      return;
    }
    Replacement middle = Replace(tokens_, left, sign, "options().type_equal(");
    if (tokens_[sign + 1].span.begin == middle.span.end + 1) ++middle.span.end;
    const uint32_t front = tokens_[start].span.begin;
    proposal_.edits = {std::move(middle)};
    if (is_negated) proposal_.edits.push_back({{front, front}, "!"});
  }

  const Tokens& tokens_;
  size_t token_;
  Proposal proposal_;
  std::set<Consumer> consumers_;
  std::set<size_t> partners_;
};

}  // namespace

Proposal ProposeForType(const File& file, size_t token) { return TypeCall(file, token).Propose(); }

}  // namespace irtool::cpp
