// Parses units, and gathers what they show of each file that they include.
#pragma once

#include <deque>
#include <functional>

#include "ir/cpp/helper.h"
#include "rewrite/cpp/file.h"

namespace irtool::cpp {

class Evidence {
 public:
  // One unit under one set of macros.
  struct Parse {
    Request request;
    File* main = nullptr;
    bool is_witness = false;  // The user did not ask for it.
    bool has_errors = false;
    std::optional<InputError> failure;
    std::map<File*, UsesByToken> uses;  // With an entry for every file of the unit.
    std::set<std::string> broken_calls;
  };

  // `names` are those whose uses are wanted.
  Evidence(const Helper& helper, std::set<std::string> names, unsigned jobs);

  // Reads each file once. Throws InputError.
  File& FileAt(const std::string& real_path);
  // Parses these files, and their neighbours that include one of them. Throws SetupError.
  void Gather(const std::vector<File*>& inputs);
  // Parses again, with the files' edits, the units that have errors and include such a file.
  // An edit that mends a declaration gives types to the code after it. False if there are none.
  bool Revisit(const std::set<const File*>& unsettled);

  const std::deque<Parse>& parses() const { return parses_; }
  // Whether a macro or template may have a use that no unit has typed.
  bool HasHiddenUse(const std::string& generic) const { return hidden_.contains(generic); }

 private:
  Parse& Plan(File& file, bool is_witness);
  void Run(const std::vector<Parse*>& parses);
  void Absorb(Parse& parse, const Unit& unit);
  void Pool();
  std::vector<Parse*> PlanWitnesses(const std::vector<File*>& inputs);
  std::vector<Parse*> PlanOtherBranches();

  const Helper& helper_;
  std::set<std::string> names_;
  unsigned jobs_;
  std::set<std::string> header_folders_;
  std::map<std::string, File> files_;
  std::deque<Parse> parses_;
  std::set<std::string, std::less<>> generics_;
  std::set<std::string, std::less<>> hidden_;
};

// Whether the token stands under a test of torch's release, as in `#if TORCH_VERSION_MAJOR < 2`.
bool IsUnderReleaseTest(const Tokens& tokens, size_t token);

}  // namespace irtool::cpp
