// The objects of a network as its source alone shows them: those on the interpreter's heap.
#pragma once

#include "ir/interpreter/machine.h"
#include "ir/network/objects.h"

namespace irtool::network {

class SourceObjects : public Objects {
 public:
  using Datum = interpreter::Datum;

  // `path` is where imports are looked for, and may be empty. Throws InputError.
  SourceObjects(const std::string& path, Source source, interpreter::Pythons pythons = {});
  // `read` gives that file and each one that it imports.
  SourceObjects(const std::string& path, Project::Reader read, interpreter::Pythons pythons = {});

  // The same files, to look names up in. Only the definitions that are asked for run there, and
  // they change nothing here.
  SourceObjects Afresh() { return {machine_, *main_}; }

  interpreter::Machine& machine() override { return machine_; }
  Project& project() override { return machine_.project; }
  Module& module() { return *main_; }
  // Null if it cannot be read.
  Module* ModuleAt(const std::string& path);
  ObjectId IdOf(Datum datum);
  Datum DatumOf(ObjectId id) const { return data_[static_cast<size_t>(id)]; }

  // In building.cc.
  // The network that `name` gives: a class, a factory function, or a call of one. Without a name,
  // the file's one network that no other is built from. Throws InputError.
  ObjectId Build(const std::string& name);
  // Those of the file's classes that are networks.
  std::vector<std::string> NetworkNames();
  // That of a Hugging Face folder. Throws InputError.
  ObjectId BuildFolder(const std::string& folder);
  // The function that `Build` called, if it did not call a class.
  Ref factory() const { return factory_; }
  // Whether `Build` called a class with nothing but its defaults.
  bool is_bare_class() const { return is_bare_class_; }
  // Where `Build` lost track.
  const std::vector<interpreter::Problem>& problems() const { return problems_; }
  // Calls a class or function: with its defaults, or knowing none of its arguments.
  ObjectIds CallBlindly(ObjectId callee, bool defaults);

  // What a definition makes, or what an expression gives at the top of its file. Else kNoObject.
  ObjectId Define(Ref definition);
  ObjectId ValueOf(Ref expression);
  ObjectId GlobalIn(Module& module, const std::string& name);
  ObjectId ClassOf(ObjectId instance);
  // Of a function or class that is not a library's.
  Ref DefinitionOf(ObjectId object);
  // Those of a class and its bases.
  std::vector<Ref> LineageOf(Ref class_definition);
  bool IsLayerClass(Ref class_definition);
  // The call that built a layer, and then the calls of the functions that returned it.
  std::vector<Ref> SitesOf(ObjectId layer);
  // Empty unless it is a library's module, class or function.
  std::string LibraryNameOf(ObjectId object);
  // Null unless it is a module whose source is followed.
  Module* FileOf(ObjectId module);
  bool IsUnknown(ObjectId object) const { return DatumOf(object).is_vague(); }

  Description Describe(ObjectId object) override;
  std::vector<std::string> Lineage(ObjectId object) override;
  std::vector<Child> Children(ObjectId object) override;
  ObjectIds Attribute(ObjectId object, const std::string& name) override;
  ObjectIds Inherited(ObjectId function, ObjectId self, const std::string& name) override;
  ObjectIds Global(ObjectId function, const std::string& name) override;
  ObjectIds Import(const std::string& module) override;
  std::string Literal(ObjectId object) override;
  Construction ConstructionOf(ObjectId object) override;
  // In hidden_code.cc.
  ObjectIds Wrappers(ObjectId function) override;
  ObjectIds Getters(ObjectId object, const std::string& name) override;
  ObjectIds Methods(ObjectId layer) override;
  ObjectIds Hooks(ObjectId layer) override;
  ObjectIds Held(ObjectId object) override;

  ObjectId Evaluate(ObjectId function, ObjectId self, const std::string& text,
                    const std::vector<Binding>& bindings) override;
  std::optional<bool> Truth(ObjectId function, ObjectId self, const std::string& text) override;
  ObjectIds DefinedIn(const std::string& path, const std::string& name) override {
    Module* module = ModuleAt(path);
    return module != nullptr ? ObjectIds{GlobalIn(*module, name)} : ObjectIds();
  }
  bool IsLive() const override { return false; }

 private:
  SourceObjects(const interpreter::Machine& like, Module& main);

  // What `run` gives, or absent if it raises. With `is_trial`, what it changes is undone.
  Datum Ask(const std::function<Datum()>& run, bool is_trial = true);
  ObjectIds IdsOf(Datum datum);
  // The scope that a function was defined in; without one, that of the file.
  interpreter::Frame& ScopeOf(ObjectId function);
  std::string NameOf(Datum definition);
  Role RoleOfClass(interpreter::Object* cls);
  ObjectId OneNetwork(Datum built, const std::string& name);
  // The function under the decorators, which was defined under `name`.
  Datum Undecorated(Datum function, const std::string& name);

  interpreter::Machine machine_;
  Module* main_;
  std::vector<Datum> data_{1};
  std::map<Datum, ObjectId> ids_;
  std::map<std::pair<Datum, Datum>, ObjectId> methods_;
  std::map<Datum, interpreter::Data> wrappers_;
  Ref factory_;
  bool is_bare_class_ = false;
  std::vector<interpreter::Problem> problems_;
};

// "net.py, line 12"
std::string Where(Ref node);

}  // namespace irtool::network
