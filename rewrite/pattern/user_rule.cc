#include "rewrite/pattern/user_rule.h"

#include <filesystem>

#include "ir/flow/syntax.h"
#include "ir/network/source/source_objects.h"
#include "ir/operators/library.h"
#include "rewrite/importer.h"
#include "rewrite/pattern/match.h"

namespace irtool {
namespace {

using network::Context;
using network::ObjectLookup;

class UserRule {
 public:
  UserRule(const Tree& tree, const std::string& path, const Substitution& substitution)
      : tree_(tree),
        substitution_(substitution),
        objects_(path.empty() ? path : std::filesystem::absolute(path).lexically_normal().string(),
                 tree.source()),
        layers_(objects_),
        dataflow_(tree),
        limit_(tree.size()) {
    const Module& module = objects_.module();
    if (module.Imports("torch") != module.Imports("mindspore")) {
      file_.package = module.Imports("torch") ? "torch" : "mindspore";
    }
  }

  std::optional<Proposal> ProposeAt(NodeId id) {
    if (!tree_.IsAttached(id)) return std::nullopt;
    ObjectLookup plain = lookup_.With(file_);
    std::optional<Match> match = MatchAt(substitution_.match, plain, id, limit_);
    if (!match) return std::nullopt;
    if (!IsSound(plain, *match)) {
      // What its layers are may show that the calls involved are harmless.
      const Context method = ContextAround(id);
      ObjectLookup informed = lookup_.With(method);
      if (!IsSound(informed, *match)) return std::nullopt;
    }
    static const Rule rule{.pass = "match", .name = "replace"};
    const auto edit = [this, match = std::move(*match)](Editor& editor) {
      std::map<std::string, std::string> imports;
      Replace(editor, substitution_.replacement, match,
              [&](const std::string& name) { return Spell(name, match.root, imports); });
      for (const auto& [name, dotted] : imports) AddImport(editor, name, dotted);
    };
    return Proposal{.rule = &rule,
                    .node = id,
                    .message = "this matches `" + substitution_.match.text() + "`",
                    .advice = "replace it with `" + substitution_.replacement.text() + "`",
                    .fix = Fix{edit, Proof{Proof::By::kRequest}}};
  }

 private:
  bool IsSound(ObjectLookup& lookup, const Match& match) {
    return CanSink(lookup, match.absorbed, match.root) &&
           KeepsEffects(substitution_.replacement, lookup, match);
  }

  Context ContextAround(NodeId id) {
    Context context = file_;
    for (const NodeId function : tree_.Ancestors(id)) {
      const NodeId self = SelfParameter(tree_, function);
      if (self == kNoNode) continue;
      const NodeId owner = ClassOf(tree_, function);
      const auto [instance, is_new] = instances_.try_emplace(owner);
      if (is_new) {
        const network::ObjectIds built =
            objects_.CallBlindly(objects_.Define({&objects_.module(), owner}), false);
        instance->second = built.size() == 1 ? built[0] : network::kNoObject;
      }
      context.self = instance->second;
      context.self_name = tree_.Name(self);
      break;
    }
    return context;
  }

  // `F` is whatever the file calls that module; if it has no name for it, it gets that one.
  std::string Spell(const std::string& name, NodeId use,
                    std::map<std::string, std::string>& imports) {
    Names& names = objects_.module().names();
    const std::string usual = library::Conventional(name, file_.package);
    const Variable* variable = names.Lookup(name, names.ScopeOf(use));
    if (usual.empty() || (variable != nullptr && variable->scope == tree_.root())) return name;
    if (variable != nullptr &&
        names.tree().Is(names.tree().Parent(variable->bindings[0]), Kind::kAlias)) {
      return name;
    }
    for (const NodeId statement : names.imports()) {
      for (const NodeId alias : names.tree().Children(statement)) {
        std::string other(names.tree().Name(names.tree().First(alias)));
        const Variable* found = names.Lookup(other, names.ScopeOf(use));
        if (found != nullptr && found->scope == tree_.root() &&
            objects_.Global(network::kNoObject, other) == layers_.Locate(usual)) {
          return other;
        }
      }
    }
    if (variable != nullptr) throw EditError("`" + name + "` is a local variable here");
    imports[name] = usual;
    return name;
  }

  const Tree& tree_;
  const Substitution& substitution_;
  network::SourceObjects objects_;
  network::Layers layers_;
  Dataflow dataflow_;
  size_t limit_;
  Context file_;
  ObjectLookup lookup_{layers_, tree_, dataflow_, file_};
  std::map<NodeId, network::ObjectId> instances_;
};

}  // namespace

void ProposeSubstitutions(const Tree& tree, const std::string& path,
                          const Substitution& substitution,
                          const std::function<void(const Proposal&)>& take) {
  const std::vector<NodeId> candidates = Candidates(substitution.match, tree, tree.root());
  if (candidates.empty()) return;
  UserRule rule(tree, path, substitution);
  for (const NodeId id : candidates) {
    if (const std::optional<Proposal> proposal = rule.ProposeAt(id)) take(*proposal);
  }
}

}  // namespace irtool
