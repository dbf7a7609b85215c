#include "rewrite/cpp/evidence.h"

#include <algorithm>
#include <filesystem>

#include "ir/support/parallel.h"
#include "ir/support/words.h"

namespace irtool::cpp {
namespace {

namespace fs = std::filesystem;

bool SpeaksOfTorch(const Tokens& tokens) {
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens.Text(i) == "Tensor" || tokens.Are(i, "at ::") || tokens.Are(i, "torch ::"))
      return true;
  }
  return std::ranges::any_of(tokens.includes(), [](const Include& include) {
    return Words{"ATen/ torch/ c10/ TH/ THC/"}.HasPrefixOf(include.path);
  });
}

// The token's name as `Use::generics` may have it.
std::vector<std::string> GenericNames(const Tokens& tokens, size_t token) {
  const std::string name(tokens.Text(token));
  const bool may_declare =
      tokens.Text(token + 1) == ";" || Words{"using struct class"}.Contains(tokens.Text(token - 1));
  return may_declare ? std::vector{name, "=" + name} : std::vector{name};
}

void MarkCompiled(File& file, std::vector<Span> skipped) {
  std::ranges::sort(skipped, {}, &Span::begin);
  auto next = skipped.begin();
  const uint32_t mark = file.MarkSize();
  for (size_t i = 0; i < file.tokens.size(); ++i) {
    const uint32_t offset = file.tokens[i].span.begin + mark;
    while (next != skipped.end() && next->end <= offset) ++next;
    if (next == skipped.end() || offset < next->begin) file.is_compiled[i] = true;
  }
}

}  // namespace

bool IsUnderReleaseTest(const Tokens& tokens, size_t token) {
  return std::ranges::any_of(tokens.Conditions(token), [](std::string_view name) {
    const auto has = [&](std::string_view part) { return name.find(part) != name.npos; };
    return (has("TORCH") && (has("VERSION") || has("OLD") || has("NEW") || has("LEGACY"))) ||
           Words{"VERSION_G VERSION_L"}.HasPrefixOf(name) ||
           Words{"__has_include AT_CHECK TORCH_CHECK AT_WARN TORCH_WARN"}.Contains(name);
  });
}

Evidence::Evidence(const Helper& helper, std::set<std::string> names, unsigned jobs)
    : helper_(helper), names_(std::move(names)), jobs_(jobs) {}

File& Evidence::FileAt(const std::string& real_path) {
  return files_.try_emplace(real_path, real_path).first->second;
}

void Evidence::Gather(const std::vector<File*>& inputs) {
  for (const File* file : inputs) {
    if (IsHeader(file->path)) header_folders_.insert(fs::path(file->path).parent_path());
  }
  std::vector<Parse*> sources = PlanWitnesses(inputs);
  for (File* file : inputs) {
    if (!IsHeader(file->path)) sources.push_back(&Plan(*file, false));
  }
  Run(sources);
  std::vector<Parse*> headers;
  for (File* file : inputs) {
    if (IsHeader(file->path) && !file->is_parsed) headers.push_back(&Plan(*file, false));
  }
  Run(headers);
  Run(PlanOtherBranches());
}

Evidence::Parse& Evidence::Plan(File& file, bool is_witness) {
  Request request = helper_.RequestFor(file.path, file.source.text());
  request.folders.insert(request.folders.end(), header_folders_.begin(), header_folders_.end());
  request.names = names_;
  return parses_.emplace_back(Parse{std::move(request), &file, is_witness});
}

// What a header's macros and templates are given depends on files that the user may not have named.
std::vector<Evidence::Parse*> Evidence::PlanWitnesses(const std::vector<File*>& inputs) {
  std::set<fs::path> folders;
  std::set<fs::path> headers;
  for (const File* file : inputs) {
    const fs::path path = file->path;
    folders.insert({path.parent_path(), path.parent_path().parent_path() / "src"});
    if (IsHeader(file->path)) headers.insert(path.filename());
  }
  std::set<std::string> neighbours;
  std::error_code error;
  for (const fs::path& folder : headers.empty() ? std::set<fs::path>() : folders) {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
      if (IsCppFile(entry.path().native()) && entry.is_regular_file(error))
        neighbours.insert(fs::canonical(entry, error));
    }
  }
  std::erase_if(neighbours, [&](const std::string& path) { return files_.contains(path); });

  std::vector<Parse*> witnesses;
  // Headers go first, as a source may reach an input through one of them.
  for (const bool takes_headers : {true, true, false}) {
    for (const std::string& path : neighbours) {
      if (IsHeader(path) != takes_headers) continue;
      try {
        File& file = FileAt(path);
        if (std::ranges::none_of(file.tokens.includes(), [&](const Include& include) {
              return headers.contains(fs::path(include.path).filename());
            }))
          continue;
        if (takes_headers) headers.insert(fs::path(path).filename());
        if (!takes_headers) witnesses.push_back(&Plan(file, true));
      } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): it is not the user's input.
      }
    }
  }
  return witnesses;
}

// A build defines macros such as WITH_CUDA, which only setup.py knows. So where a branch that
// matters was skipped, the unit is parsed once more with the macros that it tests.
std::vector<Evidence::Parse*> Evidence::PlanOtherBranches() {
  std::map<const File*, std::set<std::string>> wanted;
  for (const auto& [path, file] : files_) {
    const Tokens& tokens = file.tokens;
    for (size_t i = 0; i < tokens.size(); ++i) {
      if (file.is_compiled[i] || !file.is_parsed || !tokens.IsCode(i)) continue;
      const bool is_asked = names_.contains(std::string(tokens.Text(i))) &&
                            (tokens.Are(i + 1, "( )") || tokens.Are(i + 1, "<") ||
                             std::isupper(static_cast<unsigned char>(tokens.Text(i)[0])) != 0);
      if ((!is_asked && std::ranges::none_of(
                            GenericNames(tokens, i),
                            [&](const std::string& name) { return generics_.contains(name); })) ||
          IsUnderReleaseTest(tokens, i))
        continue;
      for (const std::string_view name : tokens.Conditions(i)) {
        if (!name.starts_with('_') && !file.declared.contains(name)) wanted[&file].emplace(name);
      }
    }
  }
  std::vector<Parse*> variants;
  for (size_t i = 0, planned = parses_.size(); i < planned; ++i) {
    std::set<std::string> defines;
    for (const auto& [file, uses] : parses_[i].uses)
      defines.insert(wanted[file].begin(), wanted[file].end());
    if (defines.empty()) continue;
    variants.push_back(&Plan(*parses_[i].main, true));
    variants.back()->request.defines.assign(defines.begin(), defines.end());
  }
  return variants;
}

bool Evidence::Revisit(const std::set<const File*>& unsettled) {
  std::vector<Parse*> again;
  for (Parse& parse : parses_) {
    std::map<std::string, std::string> texts;
    bool matters = false;
    for (const auto& [file, uses] : parse.uses) {
      matters |= unsettled.contains(file);
      if (!file->edits.empty()) texts[file->path] = file->source.Encode(file->Draft());
    }
    if (!matters || !parse.has_errors || texts == parse.request.texts) continue;
    parse.request.texts = std::move(texts);
    again.push_back(&parse);
  }
  Run(again);
  return !again.empty();
}

void Evidence::Run(const std::vector<Parse*>& parses) {
  std::vector<Unit> units(parses.size());
  std::vector<std::exception_ptr> thrown(parses.size());
  InParallel(parses.size(), jobs_, [&](size_t first, size_t end, auto&&...) {
    for (size_t i = first; i < end; ++i) {
      try {
        units[i] = helper_.Parse(parses[i]->request);
      } catch (...) {
        thrown[i] = std::current_exception();
      }
    }
  });
  for (size_t i = 0; i < parses.size(); ++i) {
    try {
      if (thrown[i]) std::rethrow_exception(thrown[i]);
      Absorb(*parses[i], units[i]);
    } catch (const SetupError&) {
      throw;
    } catch (const InputError& error) {
      parses[i]->failure = error;
    }
  }
  Pool();
}

void Evidence::Absorb(Parse& parse, const Unit& unit) {
  const bool is_first = parse.uses.empty();
  std::map<File*, UsesByToken> found;
  parse.has_errors = false;
  for (const Inclusion& inclusion : unit.inclusions) {
    File& file = FileAt(inclusion.path);
    if (inclusion.hash != HashOf(file.source.Encode(file.Draft())))
      throw InputError("`" + file.path + "` changed while irtool ran");
    UsesByToken& uses = found[&file];
    for (Use use : inclusion.uses) {
      use.partner = static_cast<uint32_t>(file.TokenAt(use.partner));
      uses[file.TokenAt(use.offset)].insert(use);
    }
    parse.has_errors |= !inclusion.errors.empty();
    if (!is_first) continue;
    MarkCompiled(file, inclusion.skipped);
    for (const Message& include : inclusion.missing)
      file.missing.insert(file.TokenAt(include.offset));
  }

  bool is_near_torch = false;
  for (auto& [file, uses] : found) {
    uses.erase(kNoToken);
    // What an edit has removed keeps the uses that led to that edit.
    uses.merge(parse.uses[file]);
    parse.uses[file] = std::move(uses);
    is_near_torch |= SpeaksOfTorch(file->tokens);
  }
  for (const auto& [file, uses] : found) {
    file->is_parsed = true;
    file->is_near_torch |= is_near_torch;
    file->declared.insert(unit.declared.begin(), unit.declared.end());
  }
  parse.broken_calls = unit.broken_calls;
}

void Evidence::Pool() {
  hidden_.clear();
  for (auto& [path, file] : files_) file.uses.clear();
  std::set<const File*> involved;
  for (const Parse& parse : parses_) {
    involved.insert(parse.main);
    hidden_.insert(parse.broken_calls.begin(), parse.broken_calls.end());
    for (const auto& [file, by_token] : parse.uses) {
      involved.insert(file);
      for (const auto& [token, uses] : by_token) {
        file->uses[token].insert(uses.begin(), uses.end());
        for (const Use& use : uses) generics_.insert(use.generics.begin(), use.generics.end());
      }
    }
  }
  for (const File* file : involved) {
    for (size_t i = 0; i < file->tokens.size(); ++i) {
      if (file->is_compiled[i] || !file->tokens.IsCode(i)) continue;
      for (const std::string& name : GenericNames(file->tokens, i)) {
        if (generics_.contains(name)) hidden_.insert(name);
      }
    }
  }
}

}  // namespace irtool::cpp
