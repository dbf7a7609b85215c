// The objects of a network as its source alone shows them.
#pragma once

#include "ir/network/source/interpreter.h"

namespace irtool::network {

class SourceObjects : public Objects {
 public:
  // `path` is where imports are looked for, and may be empty. Throws InputError.
  SourceObjects(const std::string& path, Source source);
  // `read` gives that file and each one that it imports.
  SourceObjects(const std::string& path, Project::Reader read);

  Interpreter& interpreter() { return interpreter_; }
  Module& module() { return *main_; }
  // Null if it cannot be read.
  Module* ModuleAt(const std::string& path);
  // The network that `name` gives: a class, a factory function, or a call of one. Without a name,
  // the file's one network that no other is built from. Throws InputError.
  ObjectId Build(const std::string& name);
  // The function that `Build` called, if it did not call a class.
  Ref factory() const { return factory_; }
  // Whether `Build` would call a class with nothing but its defaults.
  bool IsBareClass(const std::string& name);
  // Calls a class or function: with its defaults, or knowing none of its arguments.
  ObjectId CallBlindly(ObjectId callee, bool defaults);

  Description Describe(ObjectId object) override;
  std::vector<std::string> Lineage(ObjectId object) override;
  std::vector<Child> Children(ObjectId object) override;
  ObjectIds Attribute(ObjectId object, const std::string& name) override;
  ObjectIds Inherited(ObjectId function, ObjectId self, const std::string& name) override;
  ObjectIds Global(ObjectId function, const std::string& name) override;
  ObjectIds Import(const std::string& module) override;
  std::string Literal(ObjectId object) override { return interpreter_.Literal(object); }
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
  Source Read(const std::string& path) override;
  bool IsLive() const override { return false; }

 private:
  using Sort = SourceObject::Sort;

  Frame FrameOf(ObjectId function);
  std::string NameOf(ObjectId definition);
  Role RoleOfInstance(ObjectId instance);
  bool HoldsInstances(ObjectId list, int nesting);
  std::vector<std::string> NetworkNames();
  ObjectIds BoundMethods(ObjectId object, std::string_view name, bool only_getters);

  Interpreter interpreter_;
  Module* main_;
  Ref factory_;
  std::map<ObjectId, ObjectIds> wrappers_;
};

}  // namespace irtool::network
