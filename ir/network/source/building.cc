// From the name of a model to its root.
#include <algorithm>

#include "ir/interpreter/language.h"
#include "ir/network/source/source_objects.h"

namespace irtool::network {
namespace {

using namespace interpreter;

std::string Listed(const std::vector<std::string>& names) {
  constexpr size_t kMostNames = 24;
  std::string text;
  for (size_t i = 0; i < std::min(names.size(), kMostNames); ++i)
    text += (i == 0 ? "" : ", ") + names[i];
  if (names.size() > kMostNames) text += ", …";
  return names.empty() ? "it defines no network" : "its networks are " + text;
}

// What `run` gives. An exception that would end the program is a problem like the others.
Datum Followed(Machine& m, std::vector<Problem>& problems, const std::function<Datum()>& run) {
  const Outcome outcome = Guarded([&] { return Outcome{Exit::kNone, run()}; });
  if (outcome.exit != Exit::kNone)
    NoteProblem(m, m.site, "it raises " + DescribeError(m, outcome.value));
  problems = m.problems;
  return outcome.exit == Exit::kNone ? outcome.value : Datum();
}

}  // namespace

ObjectIds SourceObjects::CallBlindly(ObjectId callee, bool defaults) {
  if (callee == kNoObject) return {};
  return IdsOf(
      Ask([&] { return Call(machine_, DatumOf(callee), {.has_other_keywords = !defaults}); }));
}

std::vector<std::string> SourceObjects::NetworkNames() {
  const Tree& tree = main_->tree();
  std::vector<std::string> names;
  for (const NodeId id : tree.Children(tree.root())) {
    const Datum cls = tree.Is(id, Kind::kClassDef) ? DatumOf(Define({main_, id})) : Datum();
    if (cls.Is(Type::kClass) && IsCallableLayer(RoleOfClass(cls.object())))
      names.emplace_back(tree.Name(id));
  }
  return names;
}

ObjectId SourceObjects::OneNetwork(Datum built, const std::string& name) {
  Data networks = Alternatives(built);
  std::erase_if(networks, [&](Datum each) {
    return !IsLayer(each) || !IsCallableLayer(RoleOfClass(each->cls));
  });
  if (networks.size() == 1 && built.Is(Type::kChoice))
    problems_.push_back({networks[0]->site, "what is built may be something else"});
  if (networks.size() == 1) return IdOf(networks[0]);
  std::string message = "source alone does not show `" + name + "` to be one network";
  const Ref lost =
      !problems_.empty() ? problems_[0].site : (built.Is(Type::kUnknown) ? built->site : Ref());
  const bool has_place = lost.module != nullptr && !lost.module->path().empty();
  if (has_place) message += ": irtool lost track at " + Where(lost);
  if (!problems_.empty()) message += (has_place ? ", where " : ": ") + problems_[0].reason;
  throw InputError(message + (main_->tree().First(main_->tree().root()) != kNoNode
                                  ? "; " + Listed(NetworkNames())
                                  : ""));
}

ObjectId SourceObjects::Build(const std::string& name) {
  const Tree& tree = main_->tree();
  if (name.empty()) {
    const std::vector<std::string> all = NetworkNames();
    std::vector<std::string> tops = all;
    std::erase_if(tops, [&](const std::string& each) {
      return std::ranges::any_of(main_->names().Occurrences(each), [&](NodeId mention) {
        while (tree.Parent(mention) != tree.root()) mention = tree.Parent(mention);
        return tree.Is(mention, Kind::kClassDef) && tree.Name(mention) != each;
      });
    });
    if (tops.size() != 1) throw InputError("name the network to load: " + Listed(all));
    return Build(tops[0]);
  }
  const size_t bracket = name.find('(');
  const bool calls_name =
      bracket != name.npos && bracket > 0 && name.find_first_of("[{'\":") > bracket;
  Datum callee;
  const auto build = [&] {
    Frame& scope = ScopeOf(kNoObject);
    if (calls_name) callee = EvaluateText(machine_, scope, name.substr(0, bracket));
    const Datum named = EvaluateText(machine_, scope, name);
    if (!calls_name) callee = named;
    // Code that is not followed, such as an `exec`, leaves a choice of the class and anything else.
    const Data all = Alternatives(named);
    const auto is_class = [](Datum each) { return each.Is(Type::kClass); };
    const bool builds =
        std::ranges::none_of(all, IsLayer) && std::ranges::any_of(all, [&](Datum each) {
          return is_class(each) || each.Is(Type::kFunction) || each.Is(Type::kMethod) ||
                 each.Is(Type::kInstance);  // Such as a `partial`.
        });
    is_bare_class_ = std::ranges::any_of(all, is_class) && bracket == name.npos;
    machine_.site = {};
    return builds ? Call(machine_, named, {}) : named;
  };
  const Datum built = Ask([&] { return Followed(machine_, problems_, build); }, /*is_trial=*/false);
  if (callee.Is(Type::kFunction)) factory_ = DefinitionOf(IdOf(callee));
  return OneNetwork(built, name);
}

ObjectId SourceObjects::BuildFolder(const std::string& folder) {
  const auto build = [&] {
    return Call(machine_, StandIn(machine_, "_models", "from_folder"),
                Passing({machine_.Text(folder)}));
  };
  return OneNetwork(Ask([&] { return Followed(machine_, problems_, build); }, /*is_trial=*/false),
                    "architectures");
}

}  // namespace irtool::network
