// Files, settings and modules. All of these only read.
#include <cstdlib>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "ir/interpreter/builtins/natives.h"
#include "ir/support/text.h"

namespace irtool::interpreter {
namespace {

using A = const Arguments&;
namespace fs = std::filesystem;

Datum ReadText(Machine& m, A a) {
  constexpr uintmax_t kLargest = 4 << 20;
  const std::string& path = TextAt(m, a, 0);
  std::error_code error;
  if (!fs::exists(path, error)) Raise(m, "FileNotFoundError", "no such file: " + path);
  if (!fs::is_regular_file(path, error) || fs::file_size(path, error) > kLargest)
    return m.Unknown(sort::kStr);
  try {
    return m.Text(Replaced(Source::FromBytes(ReadFile(path)).text(), "\r\n", "\n"));
  } catch (const InputError&) {
    return m.Unknown(sort::kStr);
  }
}

Datum FromJson(Machine& m, const nlohmann::ordered_json& json, int depth) {
  constexpr int kDeepest = 64;
  if (depth > kDeepest) return m.Unknown(sort::kForeign);
  if (json.is_null()) return None();
  if (json.is_boolean()) return Bool(json.get<bool>());
  if (json.is_number())
    return json.is_number_float() ? Float(json.get<double>()) : Int(json.get<int64_t>());
  if (json.is_string()) return m.Text(json.get<std::string>());
  Object* all = m.New(json.is_array() ? Type::kList : Type::kDict);
  for (const auto& [key, value] : json.items()) {
    const Datum item = FromJson(m, value, depth + 1);
    if (json.is_array()) all->contents.items.values.push_back(item);
    if (json.is_object()) all->contents.table.Set(m.Text(key), item);
  }
  return all;
}

Datum ParseJson(Machine& m, A a) {
  try {
    // Python writes the largest number as a word that JSON lacks.
    return FromJson(
        m, nlohmann::ordered_json::parse(Replaced(TextAt(m, a, 0), " Infinity", " 1e308")), 0);
  } catch (const nlohmann::json::exception& error) {
    Raise(m, "ValueError", error.what());
  }
}

Datum ParseYaml(Machine& m, A a) {
  const std::string documents = m.installation.ParseYaml(TextAt(m, a, 0));
  m.steps += 200'000;
  if (documents.empty()) return m.Unknown(sort::kLost);
  try {
    return EvaluateText(m, *StandIn(m, "yaml")->frame, documents);
  } catch (const InputError&) {
    return m.Unknown(sort::kLost);
  }
}

const Module& Importer(Machine& m) {
  for (auto frame = m.calls.rbegin(); frame != m.calls.rend(); ++frame) {
    if (!(*frame)->unit->is_stand_in) return *(*frame)->module->site.module;
  }
  return m.site.module != nullptr ? *m.site.module : *m.builtins->site.module;
}

Datum LoadedModule(Machine& m, A a) {
  const Name name = m.Intern(TextAt(m, a, 0));
  const Module& importer = Importer(m);
  Datum found;
  for (const auto& [stem, module] : m.modules) {
    if (module->name == name && (!found || module->site.module == &importer)) found = module;
  }
  return found ? found : None();
}

constexpr Native kSystemNatives[] = {
    {"_irtool.read", ReadText, sort::kStr},
    {"_irtool.parse_json", ParseJson, sort::kLost},
    {"_irtool.parse_yaml", ParseYaml, sort::kLost},
    {"_irtool.kind_of_path",
     [](Machine& m, A a) {
       std::error_code error;
       const fs::file_status status = fs::status(TextAt(m, a, 0), error);
       return m.Text(fs::is_directory(status) ? "folder" : (fs::exists(status) ? "file" : ""));
     },
     sort::kStr},
    {"_irtool.list_folder",
     [](Machine& m, A a) {
       std::error_code error;
       Data names;
       for (const FolderEntry& entry : ListFolder(TextAt(m, a, 0), error))
         names.push_back(m.Text(entry.name));
       if (error) Raise(m, "FileNotFoundError", "no such folder: " + TextAt(m, a, 0));
       return m.List(std::move(names));
     },
     sort::kList},
    {"_irtool.real_path", [](Machine& m, A a) { return m.Text(RealPath(TextAt(m, a, 0))); },
     sort::kStr},
    // A variable's value may be a secret, and must not get into a picture.
    {"_irtool.is_in_environment",
     [](Machine& m, A a) { return Bool(std::getenv(TextAt(m, a, 0).c_str()) != nullptr); },
     sort::kBool},
    {"_irtool.version_of",
     [](Machine& m, A a) { return m.Text(m.installation.VersionOf(TextAt(m, a, 0))); }, sort::kStr},
    {"_irtool.is_installed",
     [](Machine& m, A a) {
       const std::string& name = TextAt(m, a, 0);
       const Scoped guarded(m.paths.catchers, std::vector<Catcher>(1));
       const std::string place = LocateModule(m, Importer(m), name);
       return Bool(place.starts_with('/') ||
                   (!place.empty() && (name == "torch" || name == "mindspore" ||
                                       m.installation.FolderWith(name.substr(0, name.find('.'))))));
     },
     sort::kBool},
    {"_irtool.import_module",
     [](Machine& m, A a) { return ImportModule(m, Importer(m), TextAt(m, a, 0)); }, sort::kLost},
    {"_irtool.loaded_module", LoadedModule, sort::kLost},
};

}  // namespace

std::span<const Native> SystemNatives() { return kSystemNatives; }

}  // namespace irtool::interpreter
