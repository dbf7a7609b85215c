// Numbers and strings, from their source.
#include <charconv>

#include "ir/interpreter/language.h"
#include "ir/python/parser.h"
#include "ir/support/text.h"

namespace irtool::interpreter {
namespace {

void AppendCharacter(std::string& text, uint32_t code) {
  const int trailing = code < 0x80 ? 0 : (code < 0x800 ? 1 : (code < 0x10000 ? 2 : 3));
  constexpr uint32_t kLeads[] = {0, 0xC0, 0xE0, 0xF0};
  text += static_cast<char>(kLeads[trailing] | code >> (6 * trailing));
  for (int i = trailing - 1; i >= 0; --i)
    text += static_cast<char>(0x80 | (code >> (6 * i) & 0x3F));
}

// Reads adjacent string literals. The fields of an f-string are the node's children.
class StringReader {
 public:
  StringReader(Machine& m, Frame& frame, NodeId id)
      : m_(m),
        frame_(frame),
        tree_(frame.tree()),
        source_(tree_.OriginText(id)),
        begin_(tree_[id].origin.begin),
        field_(tree_.First(id)) {}

  Datum Read() {
    while (at_ < source_.size()) {
      const size_t quote = source_.find_first_of("'\"#", at_);
      if (quote == source_.npos) break;
      if (source_[quote] == '#') {
        at_ = source_.find_first_of("\r\n", quote);
        continue;
      }
      const std::string prefix = Lowered(source_.substr(at_, quote - at_));
      const bool is_long = source_.substr(quote, 3) == std::string(3, source_[quote]);
      const std::string_view closer = source_.substr(quote, is_long ? 3 : 1);
      at_ = quote + closer.size();
      ReadBody(closer, prefix.find('r') != prefix.npos, prefix.find('f') != prefix.npos);
    }
    return is_known_ ? m_.Text(text_) : m_.Unknown(sort::kStr);
  }

 private:
  void ReadBody(std::string_view closer, bool is_raw, bool has_fields) {
    while (at_ < source_.size() && !source_.substr(at_).starts_with(closer)) {
      const char c = source_[at_];
      if (field_ != kNoNode && tree_[field_].origin.begin == begin_ + at_) {
        Add(Field(field_));
        at_ = tree_[field_].origin.end - begin_;
        field_ = tree_.Next(field_);
      } else if (c == '\\' && !(has_fields && source_[at_ + 1] == '{')) {
        if (is_raw) text_ += source_.substr(at_, 2);
        at_ += 2;
        if (!is_raw) Escaped(source_[at_ - 1]);
      } else if (IsLineBreak(c)) {
        text_ += '\n';
        at_ = SkipLineBreak(source_, at_);
      } else {
        text_ += c;
        at_ += has_fields && (c == '{' || c == '}') ? 2 : 1;
      }
    }
    at_ += closer.size();
  }

  void Escaped(char c) {
    constexpr std::string_view kLetters = "\\'\"abfnrtv";
    constexpr std::string_view kMeant = "\\'\"\a\b\f\n\r\t\v";
    const bool is_octal = c >= '0' && c <= '7';
    if (IsLineBreak(c)) {
      at_ = SkipLineBreak(source_, at_ - 1);
    } else if (kLetters.find(c) != kLetters.npos) {
      text_ += kMeant[kLetters.find(c)];
    } else if (is_octal || c == 'x' || c == 'u' || c == 'U') {
      const std::string_view digits = source_.substr(
          is_octal ? at_ - 1 : at_, is_octal ? 3 : (c == 'x' ? 2 : (c == 'u' ? 4 : 8)));
      uint32_t code = 0;
      at_ = static_cast<size_t>(
          std::from_chars(digits.begin(), digits.end(), code, is_octal ? 8 : 16).ptr -
          source_.data());
      AppendCharacter(text_, code);
    } else {
      is_known_ &= c != 'N';
      text_ += {'\\', c};
    }
  }

  void Add(Datum part) {
    is_known_ &= part.Is(Type::kStr);
    if (is_known_) text_ += part.text();
  }

  Datum Field(NodeId field) {
    const NodeId written = tree_.First(field);
    Datum value = Evaluate(m_, frame_, written);
    if (!tree_.IsAsParsed() && tree_[written].origin.end > tree_[field].origin.end) return {};
    std::string rest;
    uint32_t from = tree_[written].origin.end;
    for (const NodeId inner : tree_.SiblingsAfter(written)) {
      const Datum part = Field(inner);
      if (!part.Is(Type::kStr)) return {};
      rest.append(
              tree_.Text({std::exchange(from, tree_[inner].origin.end), tree_[inner].origin.begin}))
          .append(part.text());
    }
    rest += tree_.Text({from, tree_[field].origin.end - 1});
    if (tree_[field].variant == Variant::kEchoed) return {};
    const size_t colon = std::min(rest.find(':'), rest.size());
    if (const size_t bang = rest.find('!'); bang < colon)
      value = ToText(m_, value, rest[bang + 1] != 's');
    return Format(m_, value, std::string_view(rest).substr(std::min(colon + 1, rest.size())));
  }

  Machine& m_;
  Frame& frame_;
  const Tree& tree_;
  std::string_view source_;
  uint32_t begin_;
  NodeId field_;
  size_t at_ = 0;
  std::string text_;
  bool is_known_ = true;
};

Datum Number(Machine& m, std::string text, bool is_whole) {
  std::erase(text, '_');
  if (!is_whole) return Float(std::strtod(text.c_str(), nullptr));
  const std::string prefix = Lowered(text.substr(0, 2));
  const int base = prefix == "0x" ? 16 : (prefix == "0o" ? 8 : (prefix == "0b" ? 2 : 10));
  int64_t value = 0;
  const char* digits = text.data() + (base == 10 ? 0 : 2);
  const bool fits =
      std::from_chars(digits, text.data() + text.size(), value, base).ec == std::errc();
  return fits ? Int(value) : m.Unknown(sort::kInt);
}

}  // namespace

Datum Constant(Machine& m, Frame& frame, NodeId id) {
  const Variant variant = frame.tree()[id].variant;
  if (variant == Variant::kNone) return None();
  if (variant == Variant::kTrue || variant == Variant::kFalse)
    return Bool(variant == Variant::kTrue);
  if (variant == Variant::kEllipsis) return Builtin(m, "Ellipsis");
  if (variant == Variant::kBytes || variant == Variant::kComplex) return m.Unknown(sort::kForeign);
  Datum& known = frame.unit->constants[id];
  if (known) return known;
  const Datum value = variant == Variant::kStr ? StringReader(m, frame, id).Read()
                                               : Number(m, std::string(frame.tree().OriginText(id)),
                                                        variant == Variant::kInt);
  return value.is_object() ? value : known = value;
}

Datum JoinedString(Machine& m, Frame& frame, NodeId id) {
  return StringReader(m, frame, id).Read();
}

Datum EvaluateText(Machine& m, Frame& frame, const std::string& text) {
  Module& code = m.project.Add("", python::Parse(Source::FromText(text)));
  const Tree& tree = code.tree();
  const NodeId statement = tree.First(tree.root());
  if (!tree.Is(statement, Kind::kExpr) || tree.Next(statement) != kNoNode)
    throw InputError("`" + text + "` is not an expression");
  m.steps += static_cast<int64_t>(text.size()) + 1000;
  Frame& inner = m.NewFrame(Frame::Kind::kComprehension, m.UnitOf(code), frame.module, &frame);
  // What it builds is placed at the code that gave the text.
  inner.unit->is_stand_in = m.site.module != nullptr;
  return Evaluate(m, inner, tree.First(statement));
}

}  // namespace irtool::interpreter
