#include "rewrite/passes/upgrade/imports.h"

#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/operators/catalogue/catalogue.h"
#include "ir/operators/library.h"
#include "ir/support/words.h"
#include "rewrite/evidence.h"
#include "rewrite/importer.h"
#include "rewrite/passes/passes.h"
#include "rewrite/passes/upgrade/guards.h"
#include "rewrite/passes/upgrade/site.h"

namespace irtool::upgrade {
namespace {

const MovedModule* MoveOf(std::string_view dotted) {
  const auto found = std::ranges::find_if(MovedModules(), [&](const MovedModule& move) {
    return dotted.starts_with(move.old_module) &&
           (dotted.size() == move.old_module.size() || dotted[move.old_module.size()] == '.');
  });
  return found != MovedModules().end() ? &*found : nullptr;
}

std::string Moved(const MovedModule& move, std::string_view dotted) {
  return std::string(move.new_module).append(dotted.substr(move.old_module.size()));
}

struct Steps {
  std::vector<std::function<void(Editor&)>> edits;
  void operator()(Editor& editor) const {
    for (const auto& edit : edits) edit(editor);
  }
};

void AddStep(Proposal& whole, std::function<void(Editor&)> edit) {
  if (!whole.fix) return;
  if (whole.fix->edit.target<Steps>() == nullptr) whole.fix->edit = Steps{{whole.fix->edit}};
  whole.fix->edit.target<Steps>()->edits.push_back(std::move(edit));
}

// Takes one more proposal into a fix of several places.
void Absorb(Proposal& whole, Proposal part) {
  whole.level = std::min(whole.level, part.level);
  if (!part.fix && part.notes.empty())
    part.notes.push_back({part.node, part.message + ": " + part.advice});
  std::ranges::move(part.notes, std::back_inserter(whole.notes));
  if (!part.fix) whole.fix.reset();
  if (!whole.fix) return;
  whole.fix->is_doubted |= part.fix->safety() == Safety::kUnsafe;
  whole.fix->needs = std::max(whole.fix->needs, part.fix->needs);
  AddStep(whole, std::move(part.fix->edit));
}

class Matcher {
 public:
  explicit Matcher(RuleContext& context) : context_(context), tree_(context.tree()) {}

  Explained Run(const std::vector<Import>& imports) {
    for (auto import = imports.begin(); import != imports.end();) {
      if (import->uses.empty() && IsPlainName(context_, import->dotted)) {
        ++import;
        continue;
      }
      const MovedModule* move = MoveOf(import->dotted);
      // The names of `from moved import a, b` go together.
      const bool is_shared = move != nullptr && tree_.Is(StatementOf(*import), Kind::kImportFrom) &&
                             MoveOf(tree_.Name(StatementOf(*import))) == move;
      const auto end = std::find_if(import + 1, imports.end(), [&](const Import& next) {
        return !is_shared || StatementOf(next) != StatementOf(*import);
      });
      if (move != nullptr) ForMovedImports(*move, {import, end});
      if (move == nullptr || import->binds_package) ForImport(*import);
      import = end;
    }
    return std::move(explained_);
  }

 private:
  NodeId StatementOf(const Import& import) const { return tree_.Parent(import.alias); }

  // For each rule, the first row that fits a part of the name.
  std::vector<Site> SitesAt(const Reference& use, const Import& import) {
    std::vector<Site> sites;
    for (size_t part = 1; part < use.nodes.size(); ++part) {
      if (use.nodes[part] == kNoNode) continue;
      const std::string_view dotted = UpToPart(use.dotted, part);
      for (const Row* row : RowsAt(dotted, /*is_whole_name=*/part + 1 == use.nodes.size())) {
        if (!IsWorthSeeking(context_, *row) || std::ranges::any_of(sites, [&](const Site& site) {
              return site.row.rule == row->rule;
            }))
          continue;
        Site site(context_, *row, std::string(dotted), use.nodes[part], StatementOf(import));
        const NodeId call = CallOf(context_.module(), site.name);
        const bool is_inherited = call != kNoNode && Callee(tree_, call) != site.name;
        if (!Fits(site, call)) continue;
        if (is_inherited && site.call && !NewNameAt(site).empty())
          site.Decline(site.name, "it is a base class here");
        if (is_inherited && site.call &&
            context_.values().Of(Receiver(tree_, call)).MayBe(sort::kLost))
          site.Doubt("in a class with several bases, `super()` may lead to another");
        explained_.insert({site.name, site.call ? call : site.name});
        sites.push_back(std::move(site));
      }
    }
    return sites;
  }

  void File(Proposal proposal) {
    if (!IsGuarded(context_, proposal.node)) context_.Propose(std::move(proposal));
  }

  // `from a.gone import b`, where a row has no more to say than that `a.gone` is gone.
  bool ForMissingModule(const Import& import) {
    for (size_t part = 1; part < import.modules; ++part) {
      const std::string dotted(UpToPart(import.dotted, part));
      for (const Row* row : RowsNamed(library::LastPart(dotted))) {
        if (!row->now.empty() || !IsAtHome(*row, dotted) || Exists(dotted, part + 1)) continue;
        Site site(context_, *row, dotted, import.alias, StatementOf(import));
        if (!Fits(site, kNoNode)) continue;
        explained_.insert(import.alias);
        File(ProposalFor(site));
        return true;
      }
    }
    return false;
  }

  void ForImport(const Import& import) {
    if (ForMissingModule(import)) return;
    std::vector<Site> renamed;  // Sites of the imported name itself, which then goes.
    size_t bare_uses = import.skipped_uses;
    for (const Reference& use : import.uses) {
      std::vector<Site> sites = SitesAt(use, import);
      if (const MovedModule* move = MoveOf(use.dotted)) {
        ForMovedAttribute(*move, use, import, sites);
        continue;
      }
      ++bare_uses;
      for (Site& site : sites) {
        const bool changes_import =
            tree_.Is(site.name, Kind::kName) && !import.is_rebound && !NewNameAt(site).empty();
        if (changes_import) {
          renamed.push_back(std::move(site));
        } else if (!site.is_covered) {
          File(ProposalFor(site));
        }
      }
    }
    if (ForModuleThatIsGone(import)) return;
    if (renamed.empty() && !import.binds_package && !import.is_used()) {
      for (const Row* row : RowsNamed(library::LastPart(import.dotted))) {
        if (!IsAtHome(*row, import.dotted) || (row->refine != nullptr && row->helper == nullptr))
          continue;
        Site site(context_, *row, import.dotted, import.alias, StatementOf(import));
        if (Fits(site, kNoNode)) return ForRenamedImport(import, {site}, /*is_whole=*/true);
      }
    }
    if (renamed.empty() && !import.is_used()) ForUnusedImport(import);
    if (!renamed.empty()) ForRenamedImport(import, renamed, renamed.size() == bare_uses);
  }

  // `import imp`, which has a row under its own name. It goes once its uses have.
  bool ForModuleThatIsGone(const Import& import) {
    const std::string package(library::Package(import.dotted));
    if (!tree_.Is(StatementOf(import), Kind::kImport) || RowsAt(package, false).empty())
      return false;
    Site site(context_, *RowsAt(package, false)[0], package, import.alias, kNoNode);
    Proposal proposal = ProposalFor(site);
    if (!import.is_used() && !import.is_rebound && !context_.IsExported(import.alias))
      Remove(import, proposal);
    File(std::move(proposal));
    return true;
  }

  static void Remove(const Import& import, Proposal& proposal) {
    proposal.advice = "remove the import, which nothing uses";
    proposal.fix = {
        .edit = [alias = import.alias](Editor& editor) { RemoveImport(editor, alias); },
        .proof = Proof{Proof::By::kUse, {import.alias, "no file of the project uses the name"}},
        .is_local = false};
  }

  // A function that is gone and has a rule, which nothing here calls.
  void ForUnusedImport(const Import& import) {
    if (import.binds_package || import.is_rebound ||
        !tree_.Is(StatementOf(import), Kind::kImportFrom))
      return;
    for (const Row* row : RowsNamed(library::LastPart(import.dotted))) {
      if (!IsAtHome(*row, import.dotted) || Exists(import.dotted, import.modules) ||
          context_.IsExported(import.alias))
        continue;
      explained_.insert(import.alias);
      Proposal proposal{&RuleOf(*row), import.alias, Level::kBreaks,
                        "`" + import.dotted + "` no longer exists"};
      Remove(import, proposal);
      return File(std::move(proposal));
    }
  }

  // `from torch.cuda.amp import autocast`. `is_whole` says that every use has a site.
  void ForRenamedImport(const Import& import, const std::vector<Site>& sites, bool is_whole) {
    explained_.insert(import.alias);
    if (IsGuarded(context_, import.alias)) return;
    const Site& first = sites[0];
    const std::string target = NewNameAt(first);
    const bool is_uniform =
        std::ranges::all_of(sites, [&](const Site& each) { return NewNameAt(each) == target; });
    const bool is_gone = first.level == Level::kBreaks && !Exists(import.dotted, import.modules);
    const bool is_same_object =
        std::ranges::none_of(sites, [](const Site& each) { return each.call || each.edit; });
    const bool is_exported = context_.IsExported(import.alias);
    const Helper* helper = first.row.helper;
    // The import stays for its other users if it still works.
    if ((!is_whole || (is_exported && !is_same_object)) && !is_gone) {
      for (const Site& site : sites) {
        if (!site.is_covered) File(ProposalFor(site));
      }
      return;
    }

    Proposal whole = ProposalFor(first);
    whole.node = import.alias;
    whole.notes.clear();
    if (!import.is_used() && !is_exported && !import.is_rebound &&
        (target.empty() || helper != nullptr)) {
      Remove(import, whole);
      return File(std::move(whole));
    }
    const bool can_import = is_uniform && target != "-" && !target.empty();
    whole.fix = {.edit =
                     [place = context_.PlaceAfter(), alias = import.alias, target, can_import,
                      is_exported](Editor& editor) {
                       RequireAttached(editor.tree(), alias);
                       if (can_import)
                         RedirectImport(editor, place, alias, target, /*keeps_name=*/is_exported);
                     },
                 .proof = first.proof,
                 .needs = first.needs,
                 .package = first.package(),
                 .is_local = false};
    for (const Site& site : sites) {
      Proposal part = ProposalFor(site);
      if (site.name == import.alias && part.fix) part.fix->edit = [](Editor&) {};
      if (!site.is_covered) Absorb(whole, std::move(part));
    }
    // A helper of the same name serves the other files too.
    const bool keeps_name =
        helper != nullptr && first.now.call == tree_.Name(tree_.First(import.alias));
    if (keeps_name) AddStep(whole, first.after);
    if (!can_import)
      AddStep(whole, [alias = import.alias](Editor& editor) { RemoveImport(editor, alias); });
    if (!is_whole)
      Absorb(whole, {.level = whole.level,
                     .notes = {{import.alias, "it also has uses that are no plain calls"}}});
    if (is_exported && !keeps_name && !(can_import && is_same_object))
      Absorb(whole, {.level = whole.level,
                     .notes = {{import.alias, "another file may import this name from here"}}});
    File(std::move(whole));
  }

  bool Exists(std::string_view dotted, size_t modules) const {
    const Catalogue* catalogue =
        Catalogue::Of(library::Package(dotted), context_.options().To("numpy"));
    return catalogue == nullptr || catalogue->Find(dotted, modules).status == Lookup::Status::kFine;
  }

  Proposal ForMove(const MovedModule& move, NodeId node, std::function<void(Editor&)> edit) const {
    return {.rule = &RuleNamed("upgrade-apis", move.rule),
            .node = node,
            .level = move.level,
            .message = "`" + std::string(move.old_module) +
                       (move.level == Level::kBreaks ? "` no longer exists" : "` is deprecated"),
            .advice = "use `" + std::string(move.new_module) + "`",
            .fix = {{.edit = std::move(edit),
                     .proof = ProofOfName(node, move.old_module),
                     .needs = move.needs,
                     .package = library::Package(move.new_module),
                     .is_local = false}}};
  }

  // What one name of a moved module needs besides the move.
  void AbsorbMember(Proposal& whole, const MovedModule& move, std::string_view dotted, NodeId node,
                    const std::vector<Site>& sites) {
    const std::string_view member =
        UpToPart(dotted, static_cast<size_t>(std::ranges::count(move.old_module, '.')) + 1);
    bool is_renamed = false;
    for (const Site& site : sites) {
      is_renamed |= !NewNameAt(site).empty();
      Absorb(whole, ProposalFor(site));
    }
    const std::string name = "`" + std::string(library::LastPart(member)) + "`";
    const auto has_rows = [&](const Row* row) { return IsAtHome(*row, member); };
    if (member == move.old_module) {
      if (!tree_.Is(node, Kind::kAlias))
        whole.Doubt(node, "the module is passed on, so not all its uses are seen");
    } else if (!is_renamed && !Exists(Moved(move, member), 9) &&
               std::ranges::none_of(RowsNamed(library::LastPart(member)), has_rows)) {
      Absorb(whole, {.level = whole.level, .notes = {{node, name + " has no successor there"}}});
    } else if (!move.unchanged.empty() &&
               !Words{move.unchanged}.Contains(library::LastPart(member))) {
      whole.Doubt(node, name + " may take other arguments or give other results there");
    }
  }

  // `ds.vision.c_transforms.Resize(...)`
  void ForMovedAttribute(const MovedModule& move, const Reference& use, const Import& import,
                         const std::vector<Site>& sites) {
    const NodeId module = use.nodes[static_cast<size_t>(std::ranges::count(move.old_module, '.'))];
    explained_.insert(use.nodes.begin(), use.nodes.end());
    if (module == kNoNode) return;
    Proposal whole = ForMove(move, module, [](Editor&) {});
    AbsorbMember(whole, move, use.dotted, use.nodes.back(), sites);
    const Place place = context_.PlaceAfter(StatementOf(import));
    AddStep(whole, [=](Editor& editor) {
      if (editor.tree().IsAttached(module))
        Respell(editor, place, module, "@" + std::string(move.new_module));
    });
    File(std::move(whole));
  }

  void ForMovedImports(const MovedModule& move, std::span<const Import> imports) {
    std::vector<std::pair<NodeId, std::string>> targets;
    for (const Import& import : imports) {
      targets.emplace_back(import.alias, Moved(move, import.dotted));
      for (const Row* row : RowsNamed(library::LastPart(import.dotted))) {
        const std::string renamed = CallTemplate{.call = std::string(row->now)}.Callee();
        if (IsAtHome(*row, import.dotted) && !renamed.empty()) targets.back().second = renamed;
      }
    }
    Proposal whole =
        ForMove(move, imports[0].alias, [place = context_.PlaceAfter(), targets](Editor& editor) {
          RequireAttached(editor.tree(), targets[0].first);
          RedirectImports(editor, place, targets);
        });
    for (const Import& import : imports) {
      explained_.insert(import.alias);
      AbsorbMember(whole, move, import.dotted, import.alias, {});
      const bool has_exceptions = std::ranges::any_of(
          MindSporeRows(), [&](const Row& row) { return row.home == move.old_module; });
      if (has_exceptions && import.is_rebound && !import.is_used())
        whole.Doubt(import.alias,
                    "its uses are not seen, and some of its classes take other arguments now");
      if (move.old_module.ends_with("py_transforms") && !import.binds_package &&
          tree_.First(import.alias) != kNoNode && context_.IsExported(import.alias))
        whole.Doubt(
            import.alias,
            "another file may use it from here, and some of its classes take other arguments now");
      for (const Reference& use : import.binds_package ? std::vector<Reference>() : import.uses) {
        explained_.insert(use.nodes.begin(), use.nodes.end());
        AbsorbMember(whole, move, use.dotted, use.nodes.back(), SitesAt(use, import));
      }
    }
    File(std::move(whole));
  }

  RuleContext& context_;
  const Tree& tree_;
  Explained explained_;
};

}  // namespace

NodeId CallOf(Module& module, NodeId name) {
  const Tree& tree = module.tree();
  const NodeId subclass = tree.Parent(name);
  if (!tree.Is(subclass, Kind::kClassDef) || tree[name].field != Field::kNone)
    return Postfix(tree, name, Kind::kCall);
  if (tree.Next(name) != tree.Last(subclass) ||
      (tree.Previous(name) != kNoNode && tree[tree.Previous(name)].field == Field::kNone))
    return kNoNode;
  for (const NodeId id : module.names().Occurrences("super")) {
    const NodeId method = Postfix(tree, Postfix(tree, id, Kind::kCall), Kind::kAttribute);
    if (tree.Name(method) == "__init__" && ClassOf(tree, module.names().FrameOf(id)) == subclass)
      return Postfix(tree, method, Kind::kCall);
  }
  return kNoNode;
}

bool HasRowOrMove(std::string_view dotted) {
  std::string_view part;
  for (size_t number = 0; part != dotted; ++number) {
    part = UpToPart(dotted, number);
    if (!RowsAt(part, /*is_whole_name=*/true).empty()) return true;
  }
  return MoveOf(dotted) != nullptr;
}

Explained ProposeForImports(RuleContext& context, const std::vector<Import>& imports) {
  return Matcher(context).Run(imports);
}

}  // namespace irtool::upgrade
