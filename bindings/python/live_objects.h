// Answers the core's questions about a live network by asking `irtool._editing.live.LiveObjects`.
#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "ir/interpreter/machine.h"
#include "ir/network/objects.h"
#include "ir/support/file.h"

// Python sees an id as a plain int.
template <>
struct pybind11::detail::type_caster<irtool::network::ObjectId> {
  PYBIND11_TYPE_CASTER(irtool::network::ObjectId, const_name("int"));

  bool load(handle source, bool convert) {
    make_caster<uint32_t> number;
    if (!number.load(source, convert)) return false;
    value = static_cast<irtool::network::ObjectId>(cast_op<uint32_t>(number));
    return true;
  }
  static handle cast(irtool::network::ObjectId id, return_value_policy /*policy*/,
                     handle /*parent*/) {
    return PyLong_FromUnsignedLong(static_cast<uint32_t>(id));
  }
};

namespace irtool::network {

// Paths cross as bytes, since a file's name need not be UTF-8.
class LiveObjects : public Objects {
 public:
  explicit LiveObjects(pybind11::object host) : host_(std::move(host)) {
    machine_.project.read = [this](const std::string& path) {
      const auto cell = Ask<std::optional<std::string>>("cell_text", pybind11::bytes(path));
      return cell ? Source::FromText(*cell) : ReadSource(path);
    };
  }

  Description Describe(ObjectId object) override {
    using Fields = std::tuple<uint8_t, std::string, bool, bool, bool, bool, ObjectId, ObjectId,
                              std::string, int, bool, bool, bool, bool, bool, bool, bool>;
    auto [role, name, container, keyed, in_place, has_state, function, self, path, line, is_lambda,
          is_holder, is_stray, has_own_entry, is_held_aside, is_built_once, is_tied] =
        Ask<Fields>("describe", object);
    return {.role = static_cast<Role>(role),
            .name = std::move(name),
            .container = container,
            .keyed = keyed,
            .in_place = in_place,
            .has_state = has_state,
            .function = function,
            .self = self,
            .path = std::move(path),
            .line = line,
            .is_lambda = is_lambda,
            .is_holder = is_holder,
            .is_stray = is_stray,
            .has_own_entry = has_own_entry,
            .is_held_aside = is_held_aside,
            .is_built_once = is_built_once,
            .is_tied = is_tied};
  }
  std::vector<std::string> Lineage(ObjectId object) override {
    return Ask<std::vector<std::string>>("lineage", object);
  }
  std::vector<Child> Children(ObjectId object) override {
    return Ask<std::vector<Child>>("children", object);
  }
  ObjectIds Attribute(ObjectId object, const std::string& name) override {
    return Ask<ObjectIds>("attribute", object, name);
  }
  ObjectIds Inherited(ObjectId function, ObjectId self, const std::string& name) override {
    return Ask<ObjectIds>("inherited", function, self, name);
  }
  ObjectIds Global(ObjectId function, const std::string& name) override {
    return Ask<ObjectIds>("variable", function, name);
  }
  ObjectIds Import(const std::string& module) override { return Ask<ObjectIds>("module", module); }
  std::string Literal(ObjectId object) override { return Ask<std::string>("literal", object); }
  std::optional<Layout> LayoutOf(ObjectId tensor) override {
    return Ask<std::optional<Layout>>("layout", tensor);
  }
  Construction ConstructionOf(ObjectId object) override {
    return {Ask<std::vector<std::string>>("settings", object)};
  }
  ObjectIds Wrappers(ObjectId function) override { return Ask<ObjectIds>("wrappers", function); }
  ObjectIds Getters(ObjectId object, const std::string& name) override {
    return Ask<ObjectIds>("getters", object, name);
  }
  ObjectIds Methods(ObjectId layer) override { return Ask<ObjectIds>("methods", layer); }
  ObjectIds Hooks(ObjectId layer) override { return Ask<ObjectIds>("hooks", layer); }
  ObjectIds Held(ObjectId object) override { return Ask<ObjectIds>("held", object); }
  ObjectId Evaluate(ObjectId function, ObjectId self, const std::string& text,
                    const std::vector<Binding>& bindings) override {
    std::map<std::string, ObjectId> names;
    for (const Binding& binding : bindings) names[binding.name] = binding.object;
    return Ask<ObjectId>("evaluate", function, self, text, names);
  }
  bool AreAlike(ObjectId a, ObjectId b) override { return Ask<bool>("are_alike", a, b); }
  std::optional<bool> Truth(ObjectId function, ObjectId self, const std::string& text) override {
    return Ask<std::optional<bool>>("truth", function, self, text);
  }
  Project& project() override { return machine_.project; }
  interpreter::Machine& machine() override { return machine_; }
  bool IsLive() const override { return true; }

 private:
  template <typename Result, typename... Arguments>
  Result Ask(const char* method, const Arguments&... arguments) {
    return host_.attr(method)(arguments...).template cast<Result>();
  }

  pybind11::object host_;
  interpreter::Machine machine_;
};

}  // namespace irtool::network
