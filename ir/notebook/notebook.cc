#include "ir/notebook/notebook.h"

#include <algorithm>
#include <memory>

#include "ir/notebook/cells.h"
#include "ir/notebook/magics.h"
#include "ir/support/file.h"

namespace irtool {
namespace {

class Notebook : public Container {
 public:
  explicit Notebook(std::string bytes) : json_(Source::FromBytes(std::move(bytes))) {
    notebook::Cells cells = notebook::Cells::In(json_);
    if (!cells.language.empty() && cells.language.find("python") == std::string::npos) {
      remarks.emplace_back(Position{}, "its kernel is not Python, so it is left alone");
      return;
    }
    cells_ = std::move(cells.code);
    for (const notebook::Cell& cell : cells_) {
      if (cell.code.find("\r\n") != std::string::npos) newline_ = "\r\n";
      notebook::Magics::Masked masked = magics_.Mask(cell.code);
      if (!masked.is_read) {
        remarks.emplace_back(Position{1, 1, cell.number},
                             "this cell is not valid Python 3, so it is left alone");
      }
      masked_.push_back(std::move(masked.code));
    }
    hidden = magics_.hidden();
    installs = magics_.installs();
  }

  std::string Code() const {
    std::string code;
    for (size_t i = 0; i < cells_.size(); ++i) code.append(Head(i)).append(masked_[i] + newline_);
    return code;
  }

  std::string Bytes() const override { return json_.Bytes(); }

  std::vector<Change> ChangesTo(std::string_view code) const override {
    std::vector<Change> changes;
    for (size_t i = cells_.size(); i-- > 0;) {
      const size_t head = code.rfind(Head(i));
      if (head == code.npos) throw InputError("a fix would have to join cells, so none is made");
      // An import may have gone above the first cell.
      std::string edited(code.substr(0, i == 0 ? head : 0));
      edited += code.substr(head + Head(i).size());
      code = code.substr(0, head);
      if (edited.ends_with(newline_)) edited.resize(edited.size() - newline_.size());
      if (edited == masked_[i]) continue;
      std::optional<std::string> after = magics_.Unmask(masked_[i], edited);
      if (!after) {
        throw InputError(
            "a fix would have to change a magic in this cell, so the notebook is left as it is: "
            "make that fix by hand, or leave its rule out with `--skip`",
            {1, 1, cells_[i].number});
      }
      changes.push_back({cells_[i].number, cells_[i].code, std::move(*after)});
    }
    std::ranges::reverse(changes);
    return changes;
  }

  std::string Encode(std::string_view code) const override {
    const std::string& json = json_.text();
    std::string text;
    size_t done = 0;
    for (const Change& change : ChangesTo(code)) {
      const notebook::Cell& cell = *std::ranges::find(cells_, change.cell, &notebook::Cell::number);
      text.append(json, done, cell.Extent().begin - done).append(cell.Spell(json, change.after));
      done = cell.Extent().end;
    }
    return json_.Encode(text.append(json, done));
  }

 private:
  std::string Head(size_t index) const {
    return std::string(kCellMark) + std::to_string(cells_[index].number) + newline_;
  }

  Source json_;
  std::vector<notebook::Cell> cells_;
  std::vector<std::string> masked_;  // One for each cell.
  notebook::Magics magics_;
  std::string newline_ = "\n";
};

}  // namespace

Source ReadSource(const std::string& path) {
  if (!IsNotebook(path)) return Source::FromBytes(ReadFile(path));
  const auto notebook = std::make_shared<Notebook>(ReadFile(path));
  return Source::FromText(notebook->Code(), notebook);
}

Position PositionIn(const std::string& path, int line) {
  return IsNotebook(path) && line > 0 ? ReadSource(path).PositionOfLine(line) : Position{line, 1};
}

}  // namespace irtool
