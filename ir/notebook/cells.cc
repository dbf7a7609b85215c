#include "ir/notebook/cells.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>

#include "ir/support/text.h"

namespace irtool::notebook {
namespace {

using Json = nlohmann::json;

// The parser tells of each token right after it has read it, so the stream says where it ends.
class CellFinder : public Json::json_sax_t {
 public:
  explicit CellFinder(const Source& json) : json_(json), stream_(json.text()) {}

  Cells Run() {
    Json::sax_parse(stream_, this);
    if (!has_cells_) throw InputError("this is no notebook: it has no list of cells");
    const auto several =
        std::ranges::find_if(cells_.code, [](const Cell& each) { return each.strings.size() > 1; });
    for (Cell& cell : cells_.code) {
      const std::vector<Span>& strings =
          cell.strings.size() > 1 || several == cells_.code.end() ? cell.strings : several->strings;
      if (strings.size() > 1) cell.comma = {strings[0].end, strings[1].begin};
    }
    return std::move(cells_);
  }

  bool null() override { return Step(); }
  bool boolean(bool /*value*/) override { return Step(); }
  bool number_integer(number_integer_t /*value*/) override { return Step(); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return Step(); }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return Step(); }
  bool binary(binary_t& /*value*/) override { return Step(); }

  bool string(string_t& value) override {
    const auto begin = static_cast<uint32_t>(json_.text().find('"', end_));
    Step();
    if (path_ == "/metadata/kernelspec/language" || path_ == "/metadata/language_info/name")
      cells_.language = Lowered(value);
    if (IsInCell("/cell_type")) is_code_ = value == "code";
    if (IsAtCode("") || IsAtCode("[")) {
      cell_.code += value;
      cell_.strings.push_back({begin, end_});
    }
    return true;
  }

  bool key(string_t& name) override {
    path_.resize(lengths_.back());
    path_ += "/" + Replaced(Replaced(name, "/", " "), "[", " ");
    return Step();
  }

  bool start_object(size_t /*size*/) override {
    if (IsInCell("")) cell_ = {++count_}, is_code_ = false;
    return Open("");
  }
  bool end_object() override {
    Close();
    if (IsInCell("") && is_code_ && !cell_.code.empty()) cells_.code.push_back(std::move(cell_));
    return true;
  }

  bool start_array(size_t /*size*/) override {
    Open("[");
    has_cells_ |= IsInCell("") || path_ == "/worksheets[";
    if (IsAtCode("[")) cell_.list.begin = end_ - 1;
    return true;
  }
  bool end_array() override {
    Close();
    if (IsAtCode("")) cell_.list.end = end_;
    return true;
  }

  bool parse_error(size_t position, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    throw json_.ErrorAt(static_cast<uint32_t>(position - 1), "the notebook is not valid JSON");
  }

 private:
  bool Step() {
    end_ = static_cast<uint32_t>(stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in));
    return true;
  }
  bool Open(std::string_view mark) {
    lengths_.push_back(path_.size());
    path_ += mark;
    return Step();
  }
  void Close() {
    path_.resize(lengths_.back());
    lengths_.pop_back();
    Step();
  }

  bool IsInCell(const std::string& rest) const {
    return path_ == "/cells[" + rest || path_ == "/worksheets[/cells[" + rest;
  }
  bool IsAtCode(const std::string& rest) const {
    return path_ == "/cells[/source" + rest || path_ == "/worksheets[/cells[/input" + rest;
  }

  const Source& json_;
  std::istringstream stream_;
  uint32_t end_ = 0;  // Of the last token.
  std::string path_;  // As "/cells[/source[".
  std::vector<size_t> lengths_;
  Cells cells_;
  Cell cell_;
  int count_ = 0;
  bool is_code_ = false;
  bool has_cells_ = false;
};

// The lines of some JSON strings, each with its spelling.
std::map<std::string, std::string_view, std::less<>> Spellings(std::string_view json,
                                                               const std::vector<Span>& strings) {
  std::map<std::string, std::string_view, std::less<>> spellings;
  for (const Span span : strings) {
    for (size_t begin = span.begin + 1, at = begin; at < span.end - 1;) {
      const bool ends_line = json.substr(at).starts_with("\\n");
      at += json[at] == '\\' ? 2 : 1;
      if (!ends_line && at < span.end - 1) continue;
      const std::string_view line = json.substr(begin, at - begin);
      spellings.emplace(Json::parse('"' + std::string(line) + '"').get<std::string>(), line);
      begin = at;
    }
  }
  return spellings;
}

}  // namespace

Cells Cells::In(const Source& json) { return CellFinder(json).Run(); }

std::string Cell::Spell(std::string_view json, std::string_view edited) const {
  const auto between = [&](uint32_t begin, uint32_t end) {
    return std::string(json.substr(begin, end - begin));
  };
  const bool is_list = list.end > 0;
  if (edited.empty()) return is_list ? "[]" : "\"\"";
  const Span extent = Extent();
  const std::string opening = between(extent.begin, strings[0].begin);
  std::string separator;
  if (is_list) {
    separator = comma.end > 0 ? between(comma.begin, comma.end) : "," + opening.substr(1);
    separator = '"' + separator + '"';
  }

  const auto spellings = Spellings(json, strings);
  const bool is_ascii = std::ranges::all_of(json, [](unsigned char c) { return c < 0x80; });
  std::string text;
  for (const std::string_view line : LinesOf(edited)) {
    text += text.empty() ? opening + '"' : separator;
    const auto known = spellings.find(line);
    const std::string quoted = Json(line).dump(-1, ' ', is_ascii);
    text += known != spellings.end() ? known->second
                                     : std::string_view(quoted).substr(1, quoted.size() - 2);
  }
  return text + '"' + between(strings.back().end, extent.end);
}

std::vector<std::string_view> LinesOf(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

}  // namespace irtool::notebook
