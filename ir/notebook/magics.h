// Puts Python in the place of what only IPython reads, such as `%time f(x)` and `!ls`.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace irtool::notebook {

// A stand-in uses and binds the names that its line may, so that no fix takes those for unused or
// unchanged.
class Magics {
 public:
  struct Masked {
    std::string code;     // It parses, and has as many lines as the cell.
    bool is_read = true;  // False if the cell has a syntax error, and so is all stand-ins.
  };
  Masked Mask(std::string_view cell);
  // Nothing if an edit has changed a stand-in.
  std::optional<std::string> Unmask(std::string_view masked, std::string_view edited) const;

  // The Python that stand-ins hide, as far as it may reach other files.
  const std::string& hidden() const { return hidden_; }
  // The words of lines such as `!pip install torch==1.6`.
  const std::string& installs() const { return installs_; }

 private:
  std::string StandIn(std::string_view line, std::string_view statement);
  std::string MaskAll(std::string_view cell, bool is_python);

  std::map<std::string, std::string, std::less<>> lines_;  // By their stand-ins.
  std::string seen_;                                       // The cells so far.
  std::string hidden_;
  std::string installs_;
};

}  // namespace irtool::notebook
