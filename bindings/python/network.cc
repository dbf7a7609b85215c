// Python holds nodes and instances by number, so it can never hold a dangling pointer.
#include "bindings/python/network.h"

#include "bindings/python/live_objects.h"
#include "ir/network/edit/edits.h"
#include "ir/network/edit/function_text.h"
#include "ir/network/graph/edges.h"
#include "ir/network/source/cpp_objects.h"
#include "ir/network/trace/pairs.h"
#include "ir/network/trace/trace.h"
#include "rewrite/files/writer.h"
#include "rewrite/network/plan.h"
#include "rewrite/network/source_output.h"
#include "rewrite/network/transforms.h"
#include "rewrite/report/diff.h"
#include "viz/graph_json.h"

namespace irtool {
namespace {

namespace py = pybind11;
using namespace network;

using Ids = std::vector<size_t>;
using EdgeRow = std::tuple<size_t, int, size_t, int>;
using OperandRow = std::tuple<std::string, int, std::string>;

Ids IdsOf(const Items& items) {
  Ids ids;
  for (const Item* item : items) ids.push_back(item->id);
  return ids;
}

std::vector<EdgeRow> Rows(const std::vector<Edge>& edges) {
  std::vector<EdgeRow> rows;
  rows.reserve(edges.size());
  for (const Edge& edge : edges)
    rows.emplace_back(edge.from->id, edge.target, edge.to->id, edge.argument);
  return rows;
}

std::vector<OperandRow> Rows(const std::vector<Operand>& operands) {
  std::vector<OperandRow> rows;
  rows.reserve(operands.size());
  for (const Operand& each : operands)
    rows.emplace_back(each.keyword, static_cast<int>(each.form), each.text);
  return rows;
}

class Session {
 public:
  Session(py::object host, ObjectId root)
      : objects_(std::make_unique<LiveObjects>(std::move(host))), network_(*objects_, root) {}
  Session(std::unique_ptr<SourceObjects> objects, const std::string& name)
      : objects_(std::move(objects)),
        network_(*objects_, static_cast<SourceObjects&>(*objects_).Build(name)),
        has_default_settings_(static_cast<SourceObjects&>(*objects_).is_bare_class()) {}

  bool has_default_settings() const { return has_default_settings_; }
  // Null for a network that is written in Python.
  const CppObjects* cpp() const { return dynamic_cast<const CppObjects*>(objects_.get()); }
  Network& operator*() { return network_; }
  Instance& instance(ObjectId object) { return network_.layers().InstanceOf(object); }
  Item& any(size_t id) { return network_.ItemAt(id); }
  Item& item(size_t id) {
    RequireAlive(any(id));
    return any(id);
  }
  Items items(const Ids& ids) {
    Items found;
    for (const size_t id : ids) found.push_back(&item(id));
    return found;
  }
  // That of the root is kept until an edit begins or ends.
  Survey survey(ObjectId scope) {
    if (scope != network_.root().object) return TakeSurvey(network_, instance(scope));
    if (!survey_) survey_ = TakeSurvey(network_, network_.root());
    return *survey_;
  }
  void ForgetSurvey() { survey_.reset(); }
  // The user's functions that these instances reach, each once.
  std::vector<Body*> bodies(const ObjectIds& scopes) {
    std::vector<Body*> all;
    std::set<Body*> seen;
    for (const ObjectId scope : scopes) {
      Survey survey = this->survey(scope);
      std::ranges::copy(survey.fixed, std::back_inserter(survey.bodies));
      for (Body* body : survey.bodies) {
        if (!body->path.empty() && !network_.IsFrameworkCode(*body) && seen.insert(body).second)
          all.push_back(body);
      }
    }
    return all;
  }

 private:
  std::unique_ptr<Objects> objects_;
  Network network_;
  std::optional<Survey> survey_;
  bool has_default_settings_ = false;
};

std::unique_ptr<Session> Load(const std::string& path, const std::string& name,
                              const std::string& python) {
  if (!cpp::IsCppFile(path))
    return std::make_unique<Session>(
        std::make_unique<SourceObjects>(path, ReadSource(path),
                                        interpreter::Pythons{python, python}),
        name);
  const py::gil_scoped_release unlocked;
  auto objects = std::make_unique<CppObjects>(cpp::Helper(python, ""), path, name);
  const std::string expression = objects->translation().expression;
  return std::make_unique<Session>(std::move(objects), expression);
}

void BeginEdit(Session& session) {
  if (session.cpp() != nullptr) {
    throw EditError(
        "a C++ tree can be searched and drawn, but not edited; `irtool rewrite` applies the passes "
        "to its file");
  }
  session.ForgetSurvey();
  (*session).Begin();
}

std::string PackedGraph(Session& session, ObjectId scope, bool open_settings, bool follows_helpers,
                        const std::vector<std::string>& shapes) {
  TraceOptions options{open_settings && shapes.empty(), follows_helpers};
  for (const std::string& shape : shapes) options.inputs.push_back(InputShape::Parse(shape));
  Graph graph = Trace(*session, session.instance(scope), options);
  if (session.cpp() != nullptr) session.cpp()->PlaceInCpp(graph);
  return viz::Pack(graph);
}

py::tuple RootFile(Session& session) {
  const std::string path = RootPath(*session);
  if (path.empty()) return py::make_tuple(py::bytes(), py::bytes());
  return py::make_tuple(py::bytes(path), py::bytes(session.cpp() != nullptr
                                                       ? cpp::ReadCppFile(path).text()
                                                       : (*session).FileAt(path).source().text()));
}

void BindRecords(py::module_& module) {
  py::class_<Supplied>(module, "Supplied")
      .def(py::init<std::string, ObjectId, std::string, std::optional<std::string>, std::string,
                    bool, std::string>());
  py::class_<Draft>(module, "Draft")
      .def(py::init<Supplied, std::string, std::vector<std::string>, std::vector<Supplied>,
                    std::vector<std::string>, bool, bool>());
}

void BindQuestions(py::class_<Session>& session) {
  session.def("root", [](Session& s) { return (*s).root().object; })
      .def("has_graph",
           [](Session& s, ObjectId scope) {
             return (*s).EntryOf(s.instance(scope)) != nullptr ||
                    (*s).layers().RoleOf(scope) == Role::kSequential;
           })
      .def("class_name",
           [](Session& s, ObjectId object) { return (*s).layers().Describe(object).name; })
      .def("top_level",
           [](Session& s, ObjectId scope) { return IdsOf(TopLevel(*s, s.instance(scope))); })
      .def("all_nodes",
           [](Session& s, ObjectId scope, bool sub_trees) {
             return IdsOf(AllNodes(*s, s.instance(scope), sub_trees));
           })
      .def("children", [](Session& s, size_t id) { return IdsOf(ChildrenOf(*s, s.item(id))); })
      .def("named",
           [](Session& s, ObjectId scope, const std::string& name) -> std::optional<size_t> {
             Instance& instance = s.instance(scope);
             if (instance.items.empty()) TopLevel(*s, instance);
             const auto found = instance.items.find(name);
             if (found == instance.items.end() || !IsAlive(*found->second)) return std::nullopt;
             return found->second->id;
           })
      .def("unique_name",
           [](Session& s, ObjectId scope, const std::string& name) {
             Instance& instance = s.instance(scope);
             if (instance.items.empty()) TopLevel(*s, instance);
             return instance.variable_names.Fresh(name);
           })
      .def("at",
           [](Session& s, ObjectId scope, const std::string& path) {
             return InstanceAt(*s, s.instance(scope), path).object;
           })
      .def("layer_calls",
           [](Session& s, ObjectId scope) { return IdsOf(LayerCalls(*s, s.survey(scope))); })
      .def("unsettled",
           [](Session& s, ObjectId scope) { return IdsOf(Unsettled(*s, s.survey(scope))); })
      .def("stand_for_class", [](Session& s, ObjectId scope,
                                 const std::string& name) { s.instance(scope).defined_as = name; })
      .def("is_instance", [](Session& s, ObjectId object,
                             const std::string& name) { return IsInstanceOf(*s, object, name); })
      .def("find_pattern",
           [](Session& s, ObjectId scope, const std::string& text) {
             const Pattern pattern(text);
             return IdsOf(FindPattern(*s, s.bodies({scope}), pattern));
           })
      .def("counterpart",
           [](Session& s, size_t id, ObjectId peer) -> std::optional<size_t> {
             const Item* other = Counterpart(*s, s.item(id), s.instance(peer));
             return other != nullptr ? std::optional(other->id) : std::nullopt;
           })
      .def("name", [](Session& s, size_t id) { return s.any(id).name; })
      .def("label",
           [](Session& s, size_t id) {
             // The lines of a C++ tree are those of its translation.
             return s.cpp() != nullptr ? "`" + s.any(id).name + "`" : Label(s.any(id));
           })
      .def("is_alive", [](Session& s, size_t id) { return IsAlive(s.any(id)); })
      .def("is_slot", [](Session& s, size_t id) { return s.any(id).slot != nullptr; })
      .def("scope", [](Session& s, size_t id) { return s.any(id).scope->object; })
      .def("type", [](Session& s, size_t id) { return static_cast<int>(TypeOf(*s, s.any(id))); })
      .def("object",
           [](Session& s, size_t id) {
             const Item& item = s.any(id);
             return item.slot != nullptr ? item.callees[0].found : ObjectOf(item);
           })
      .def("arguments",
           [](Session& s, size_t id) { return Rows(network::Arguments(*s, s.item(id))); })
      .def("targets", [](Session& s, size_t id) { return Rows(Targets(*s, s.item(id))); })
      .def("inputs", [](Session& s, size_t id) { return Rows(InputsOf(*s, s.item(id))); })
      .def("users", [](Session& s, size_t id) { return Rows(UsersOf(*s, s.item(id))); })
      .def("can_fuse", [](Session& s, size_t id, const Ids& producers) {
        return CanFuse(s.item(id), s.items(producers));
      });
}

// Python puts each between `begin` and `end`.
void BindEdits(py::class_<Session>& session) {
  session.def("begin", &BeginEdit)
      .def("end",
           [](Session& s, bool keep) {
             s.ForgetSurvey();
             (*s).End(keep);
           })
      .def("require_effective", [](Session& s) { RequireEffective(*s); })
      .def("insert", [](Session& s, size_t id, bool before,
                        const Draft& draft) { return Insert(*s, s.any(id), before, draft).id; })
      .def("replace",
           [](Session& s, size_t id, const std::vector<Draft>& drafts, const Ids& absorbed) {
             return IdsOf(Replace(*s, s.any(id), drafts, s.items(absorbed)));
           })
      .def("erase", [](Session& s, size_t id) { Erase(*s, s.any(id)); })
      .def("set_argument", [](Session& s, size_t id, size_t index,
                              const Supplied& value) { SetArgument(*s, s.any(id), index, value); })
      .def("set_attribute", [](Session& s, size_t id, const std::string& name,
                               const Supplied& value) { SetAttribute(*s, s.any(id), name, value); })
      .def("wrap",
           [](Session& s, size_t id, const Supplied& wrapper) -> std::optional<size_t> {
             const Item* made = Wrap(*s, s.any(id), wrapper);
             return made != nullptr ? std::optional(made->id) : std::nullopt;
           })
      .def("bypass", [](Session& s, size_t id) { Bypass(*s, s.any(id)); })
      .def("flatten", [](Session& s, size_t id,
                         bool erase_after_return) { Flatten(*s, s.any(id), erase_after_return); })
      .def("flatten_settled",
           [](Session& s, ObjectId scope) { FlattenSettledBranches(*s, s.instance(scope)); })
      .def("substitute",
           [](Session& s, const ObjectIds& scopes, const std::string& match,
              const std::string& replacement) {
             const Substitution substitution(match, replacement);
             return Substitute(*s, s.bodies(scopes), substitution);
           })
      .def("apply", [](Session& s, const ObjectIds& scopes, const Options& options) {
        return JsonReport(ApplyPasses(*s, s.bodies(scopes), options, OwnPython()));
      });
}

// For each layer below the scope: its path, the layer, whether an edit wraps it, whether more than
// this slot holds it, whether it is called, and what other code reads from it.
py::list LayerRows(Session& session, ObjectId scope) {
  Network& network = *session;
  const Survey survey = session.survey(network.root().object);
  std::set<ObjectId> called;
  for (const Item* call : LayerCalls(network, survey)) called.insert(ObjectOf(*call));
  std::map<ObjectId, int> counts;
  for (const PlacedLayer& each : PlacedLayers(network, network.root())) ++counts[each.slot->object];
  py::list rows;
  for (const auto& [path, slot] : PlacedLayers(network, session.instance(scope))) {
    const auto reads = survey.reads.find(slot->object);
    rows.append(
        py::make_tuple(path, slot->object, slot->wrapper != nullptr,
                       counts[slot->object] > 1 || network.layers().IsHeldAside(*slot),
                       called.contains(slot->object),
                       reads != survey.reads.end() ? reads->second : std::set<std::string>()));
  }
  return rows;
}

void BindLayers(py::class_<Session>& session) {
  session.def("layers", &LayerRows)
      .def("package", [](Session& s) { return (*s).package(); })
      .def("paths",
           [](Session& s, ObjectId scope) {
             std::vector<std::pair<std::string, ObjectId>> paths;
             for (const auto& [path, slot] : PlacedLayers(*s, s.instance(scope)))
               paths.emplace_back(path, slot->object);
             return paths;
           })
      .def("pairs",
           [](Session& s, const std::set<ObjectId>& firsts, const std::set<ObjectId>& seconds) {
             return ExclusivePairs(*s, s.survey((*s).root().object), firsts, seconds);
           })
      .def("set_layer", [](Session& s, ObjectId scope, const std::string& path,
                           const Supplied& layer) { SetLayer(*s, s.instance(scope), path, layer); })
      .def("convert_layers",
           [](Session& s, ObjectId scope, const std::vector<std::string>& paths,
              const Supplied& function, const std::string& settings, const ObjectIds& made) {
             ConvertLayers(*s, s.instance(scope), paths, function, settings, made);
           })
      .def("set_setup", [](Session& s, ObjectId layer, const Supplied& function, bool is_wanted) {
        SetSetup(*s, s.instance(layer), function, is_wanted);
      });
}

// Python keeps the session alive for as long as it holds one of these.
void BindFunctions(py::module_& module, py::class_<Session>& session) {
  using Place = std::pair<uint32_t, uint32_t>;
  const auto span = [](Place place) { return Span{place.first, place.second}; };
  py::class_<FunctionText>(module, "FunctionText")
      .def("text", &FunctionText::text)
      .def("path", [](FunctionText& f) { return py::bytes(f.body().path); })
      .def("line", &FunctionText::LineOf)
      .def("layer", [](FunctionText& f) { return f.body().instance->object; })
      .def("providers", [=](FunctionText& f, Place at) { return f.Providers(span(at)); })
      .def("users", &FunctionText::Users)
      .def("object", [=](FunctionText& f, Place at) { return f.ObjectAt(span(at)); })
      .def("is_pure", [=](FunctionText& f, Place at) { return f.IsPure(span(at)); });
  session
      .def("functions",
           [](Session& s, ObjectId scope) {
             std::vector<FunctionText> functions;
             for (Body* body : s.bodies({scope})) {
               if (!body->is_fixed) functions.emplace_back(*s, *body);
             }
             return functions;
           })
      .def("called",
           [=](Session& s, FunctionText& f, Place call) -> std::optional<FunctionText> {
             Body* body = f.Called(span(call));
             return body != nullptr ? std::optional(FunctionText(*s, *body)) : std::nullopt;
           })
      .def("spell",
           [](Session& s, FunctionText& f, const Supplied& definition) {
             return SpellObject(*s, f.body(), definition);
           })
      .def("replace_statements",
           [=](Session& s, FunctionText& f,
               const std::vector<std::pair<Place, std::vector<std::string>>>& rows) {
             std::vector<FunctionText::Change> changes;
             changes.reserve(rows.size());
             for (const auto& [place, texts] : rows) changes.push_back({span(place), texts});
             f.Replace(changes);
             return FunctionText(*s, f.body());
           });
}

py::tuple PlanRows(Session& session) {
  const Plan plan = MakePlan(*session);
  py::list grafts;
  for (const Graft& graft : plan.grafts) {
    py::dict names;
    for (const Binding& binding : graft.bindings) names[py::str(binding.name)] = binding.object;
    py::list held;
    for (const Held& each : graft.held)
      held.append(py::make_tuple(each.holder, each.name, each.object));
    grafts.append(py::make_tuple(graft.instance, graft.function, graft.text, graft.line,
                                 graft.class_name, graft.bound, names, graft.redirects, held));
  }
  py::dict children;
  for (const auto& [owner, placements] : plan.children) {
    py::list rows;
    for (const Placement& each : placements)
      rows.append(py::make_tuple(each.key, each.object, each.original, each.wrapper));
    children[py::cast(owner)] = rows;
  }
  return py::make_tuple(grafts, children, plan.setups);
}

py::tuple SourceRows(Session& session, const std::string& portable, bool stands_apart) {
  const SourceOutput output = WriteSource(*session, portable, stands_apart);
  py::list files;
  for (const ChangedFile& file : output.files) {
    files.append(py::make_tuple(py::bytes(file.path), py::bytes(file.before), py::bytes(file.after),
                                file.text));
  }
  return py::make_tuple(files, output.problems);
}

void WriteFiles(const std::vector<std::pair<std::string, std::string>>& files) {
  FileWriter writer;
  for (const auto& [path, bytes] : files) {
    try {
      writer.AddFolder(std::filesystem::path(path).parent_path());
      writer.Add(path, bytes);
    } catch (const InputError& error) {
      throw InputError(path + ": " + error.what());
    }
  }
  writer.Commit();
}

}  // namespace

std::string OwnPython() {
  const py::object executable = py::module_::import("sys").attr("executable");
  return py::module_::import("os").attr("fsencode")(executable).cast<std::string>();
}

void BindNetwork(py::module_& module) {
  py::register_exception<EditError>(module, "EditError");
  static const py::handle input_error = py::exception<InputError>(module, "InputError").release();
  py::register_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const InputError& error) {
      const Position at = error.position();
      py::set_error(input_error, py::make_tuple(py::bytes(error.what()), at.line, at.column));
    }
  });
  BindRecords(module);
  py::class_<Session> session(module, "Session");
  session
      .def_static("live",
                  [](py::object host, ObjectId root) {
                    return std::make_unique<Session>(std::move(host), root);
                  })
      .def_static("load", &Load)
      .def("has_default_settings", &Session::has_default_settings)
      .def("trace", &PackedGraph)
      .def("plan", &PlanRows)
      .def("source", &SourceRows)
      .def("root_file", &RootFile);
  BindQuestions(session);
  BindEdits(session);
  BindLayers(session);
  BindFunctions(module, session);
  module.def("unified_diff",
             [](const std::string& path, const std::string& before, const std::string& after) {
               return py::bytes(UnifiedDiff(path, before, after));
             });
  module.def("write_files", &WriteFiles);
}

}  // namespace irtool
