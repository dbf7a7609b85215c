#include "rewrite/passes/upgrade/site.h"

#include <algorithm>
#include <unordered_map>

#include "ir/operators/catalogue/catalogue.h"
#include "ir/operators/library.h"
#include "ir/support/memo.h"
#include "ir/support/text.h"
#include "rewrite/evidence.h"
#include "rewrite/passes/passes.h"
#include "rewrite/passes/upgrade/references.h"

namespace irtool::upgrade {
namespace {

std::string WithName(std::string_view text, std::string_view name) {
  std::string filled(text);
  if (const size_t at = filled.find('%'); at != filled.npos) filled.replace(at, 1, name);
  return filled;
}

}  // namespace

Site::Site(RuleContext& context, const Row& row, std::string dotted, NodeId name, NodeId import)
    : context(context),
      row(row),
      dotted(std::move(dotted)),
      name(name),
      place(context.PlaceAfter(import)),
      now{std::string(row.signature), WithName(row.now, last()), std::string(row.wrap)},
      level(row.level),
      needs(row.needs),
      why(row.why),
      advice(row.advice) {
  if (package() == "mindspore") needs = std::max(needs, kOldestMindSpore);
  if (row.home != "Tensor" && row.home != "Dataset") proof = ProofOfName(name, this->dotted);
  if (row.helper != nullptr) {
    now.call = row.helper->NameIn(place);
    after = [helper = row.helper, place = place, top = context.tree().StatementOf(name)](
                Editor& editor) { helper->Require(editor, place, top); };
  }
  if (!row.doubt.empty()) Doubt(std::string(row.doubt));
  if (context.options().To(package()).value_or(row.gone) < row.gone) level = Level::kOutdated;
}

std::string_view Site::last() const { return library::LastPart(dotted); }

std::string_view Site::package() const { return PackageOf(row); }

std::string_view PackageOf(const Row& row) {
  if (row.home == "Dataset") return "mindspore";
  if (row.home == "Tensor" || row.home == "functorch") return "torch";
  const std::string_view imported = library::Package(row.home);
  if (imported == "PIL") return "pillow";
  if (imported == "yaml") return "pyyaml";
  return kPackages.Contains(imported) ||
                 Words{"scipy librosa matplotlib skimage"}.Contains(imported)
             ? imported
             : "python";
}

bool Site::Decline(NodeId where, std::string reason) {
  obstacles.push_back({where, std::move(reason)});
  return true;
}

std::span<const Row* const> RowsNamed(std::string_view name) {
  static const auto index = [] {
    std::unordered_map<std::string_view, std::vector<const Row*>> rows;
    for (const auto table :
         {MindSporeRows(), NumPyRows(), LibraryRows(), TorchRows(), TorchMethodRows()}) {
      for (const Row& row : table) {
        for (const std::string_view each : Split(row.names, ' ')) rows[each].push_back(&row);
      }
    }
    return rows;
  }();
  const auto found = index.find(name);
  return found != index.end() ? std::span(found->second) : std::span<const Row* const>();
}

bool IsAtHome(const Row& row, std::string_view dotted) {
  const std::string_view module = dotted.substr(0, dotted.rfind('.'));
  if (!row.home.ends_with(".*")) return module == row.home;
  return dotted.starts_with(row.home.substr(0, row.home.size() - 1));
}

std::span<const Row* const> RowsAt(std::string_view dotted, bool is_whole_name) {
  struct Found {
    std::vector<const Row*> rows;
    size_t named = 0;
  };
  thread_local Memo<Found> memo;
  const Found& found = memo.Get(dotted, [&] {
    Found made;
    for (const std::string_view name : {library::LastPart(dotted), std::string_view("*")}) {
      made.named = made.rows.size();
      std::ranges::copy_if(RowsNamed(name), std::back_inserter(made.rows),
                           [&](const Row* row) { return IsAtHome(*row, dotted); });
    }
    return made;
  });
  return std::span(found.rows).first(is_whole_name ? found.rows.size() : found.named);
}

const Row& RowOfRule(std::string_view rule) {
  for (const auto table :
       {MindSporeRows(), NumPyRows(), LibraryRows(), TorchRows(), TorchMethodRows()}) {
    const auto found = std::ranges::find(table, rule, &Row::rule);
    if (found != table.end()) return *found;
  }
  throw std::logic_error("there is no rule " + std::string(rule));
}

const Rule& RuleOf(const Row& row) {
  return RuleNamed(row.home == "Tensor" ? "remap-tensor-methods" : "upgrade-apis", row.rule);
}

bool Predates(RuleContext& context, const Rule& rule, std::string_view package, Era era,
              NodeId node, std::vector<Remark>& doubts) {
  const std::optional<Release> from = context.options().From(package);
  if (!from) context.CountSilentChange(rule, node, package);
  if (!from || *from >= era.new_from) return false;
  if (*from > era.old_until) {
    doubts.push_back({node, "this keeps the meaning of " + era.old_until.ToString() + "; that of " +
                                from->ToString() + " was not measured"});
  }
  return true;
}

bool IsWorthSeeking(RuleContext& context, const Row& row) {
  if (row.era.new_from == Release()) return true;
  const std::optional<Release> from = context.options().From(PackageOf(row));
  return from ? *from < row.era.new_from : !context.HasSilentChange(PackageOf(row));
}

bool Fits(Site& site, NodeId call) {
  const Row& row = site.row;
  if (!IsWorthSeeking(site.context, row)) return false;
  if (!row.signature.empty()) {
    if (call != kNoNode) site.call = BoundCall::Bind(site.tree(), call, row.signature);
    if (!site.call || !site.call->Holds(row.when)) return false;
  }
  if (row.refine != nullptr && !row.refine(site)) return false;
  if (row.era.new_from != Release() &&
      !Predates(site.context, RuleOf(row), site.package(), row.era, site.name, site.doubts))
    return false;
  if (site.call && !site.now.call.empty() && !site.edit) {
    const std::string obstacle = site.now.Obstacle(site.context.values(), *site.call);
    if (!obstacle.empty()) site.Decline(call, obstacle);
  }
  return true;
}

// `P.ResizeBilinear` becomes `P.ResizeBilinearV2`, wherever `P` is from.
std::string InPlace(const Site& site, const std::string& text) {
  const std::string target = CallTemplate{.call = text}.Callee();
  const Catalogue* catalogue = Catalogue::Of(site.package(), site.context.options().To("numpy"));
  const std::string_view home = site.row.home.substr(0, site.row.home.find(".*"));
  const std::string last(library::LastPart(target));
  const std::string sibling = site.dotted.substr(0, site.dotted.rfind('.') + 1) + last;
  const bool is_sibling = catalogue != nullptr && site.tree().Is(site.name, Kind::kAttribute) &&
                          target == std::string(home) + "." + last &&
                          catalogue->Find(sibling).is_listed;
  return is_sibling && (site.call || text.find('(') == text.npos)
             ? "." + text.substr(1 + target.size() - last.size())
             : text;
}

std::string NewNameAt(const Site& site) {
  const std::string& text = site.now.call;
  if (text.empty() || text.starts_with("$$")) return {};
  if (!site.call && text.find('(') != text.npos && !text.starts_with('@')) return "-";
  const std::string name = site.now.Callee();
  return name.empty() || name.starts_with("builtins.") ? "-" : name;
}

Proposal ProposalFor(const Site& site) {
  const Tree& tree = site.tree();
  Proposal proposal{
      .rule = &RuleOf(site.row),
      .node = site.call ? site.call->node() : site.name,
      .level = site.level,
      .message = "`" + (site.row.rule == "backward-hook" ? std::string(site.last()) : site.dotted) +
                 "` " + site.why,
      .advice = site.advice,
      .notes = site.obstacles};
  if (site.now.call.empty() || (site.now.call == "=" && !site.edit)) return proposal;
  if (site.advice.empty() || (site.obstacles.empty() && !site.edit)) {
    std::string text = site.call ? site.now.Describe(tree, *site.call) : site.now.call;
    std::erase(text, '@');
    for (size_t at = 0; (at = text.find("builtins.")) != text.npos;) text.erase(at, 9);
    proposal.advice = site.row.helper != nullptr
                          ? "define `" + text + "` in this file, to do what the old one did"
                          : "write `" + text + "`";
  }
  if (!site.obstacles.empty()) return proposal;

  CallTemplate now = site.now;
  now.call = InPlace(site, now.call);
  const auto edit = [now, place = site.place, node = proposal.node, is_call = site.call.has_value(),
                     after = site.after](Editor& editor) {
    is_call ? now.Apply(editor, place, node) : Respell(editor, place, node, now.call);
    if (after) after(editor);
  };
  proposal.fix = {.edit = site.edit ? site.edit : edit,
                  .proof = site.proof,
                  .needs = site.needs,
                  .package = site.package(),
                  .is_local = !site.edit && site.row.helper == nullptr};
  if (site.shown != kNoNode) proposal.node = site.shown;
  for (const Remark& doubt : site.doubts) proposal.Doubt(doubt);
  if (const std::string name = NewNameAt(site);
      site.call && site.level != Level::kBreaks && library::IsClassName(name) &&
      site.context.project().IsInDoubt(site.context.module(), Mention::kRead, TestFor(site.last())))
    proposal.Doubt(site.name, "the project tests for this class, which the new one is not");
  DoubtIfPatched(site.context, site.row.home == "Tensor" ? "torch." + site.dotted : site.dotted,
                 proposal);
  return proposal;
}

}  // namespace irtool::upgrade
