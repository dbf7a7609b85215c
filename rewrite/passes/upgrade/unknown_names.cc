// Names, keywords and methods that a release lacks, and for which there is no rule.
#include <algorithm>

#include "ir/flow/syntax.h"
#include "ir/operators/catalogue/catalogue.h"
#include "ir/operators/library.h"
#include "ir/support/words.h"
#include "rewrite/passes/passes.h"
#include "rewrite/passes/upgrade/guards.h"
#include "rewrite/passes/upgrade/imports.h"
#include "rewrite/passes/upgrade/site.h"

namespace irtool::upgrade {
namespace {

using Status = Lookup::Status;

// The releases of a package that code must run on.
struct Targets {
  const Catalogue* catalogue = nullptr;  // It has the newest.
  // As `--to` gives it, or else the newest. A declared bound does not count: pip installs the
  // newest for `torch>=1.0`, and few projects keep such a bound true.
  Release oldest;

  static Targets Of(const Options& options, std::string_view package) {
    const Catalogue* catalogue = Catalogue::Of(package, options.To("numpy"));
    if (catalogue == nullptr) return {};
    const std::optional<Release> to =
        options.DeclaredFor(package).empty() ? options.To(package) : std::nullopt;
    return {catalogue, std::min(to.value_or(catalogue->release), catalogue->release)};
  }

  bool IsGone(ReleaseSet having) const { return having.Lacks(catalogue->release); }
  bool Miss(ReleaseSet having) const { return IsGone(having) || having.Lacks(oldest); }

  // The first part of the name that one of them lacks.
  std::optional<size_t> WrongPart(const Lookup& found) const {
    if (!Miss(found.releases())) return std::nullopt;
    if (found.status != Status::kFine) return found.part;
    const auto wrong =
        std::ranges::find_if(found.by_part, [&](ReleaseSet having) { return Miss(having); });
    return static_cast<size_t>(wrong - found.by_part.begin());
  }

  // For what the oldest has and the newest lacks.
  std::string WhenItGoes(ReleaseSet having) const {
    return "is removed " + catalogue->When(*(~having).After(oldest).first());
  }
};

// A name, a keyword or a method that one of the targets lacks.
struct Absence {
  NodeId node;
  std::string kind;  // "name" or "keyword".
  std::string what;
  ReleaseSet having;
  bool was_there;
  Release lacking_since;  // If it was not.
  std::string_view nearest;
};

void Report(RuleContext& context, const Targets& targets, const Absence& absence) {
  if (IsGuarded(context, absence.node)) return;
  const Catalogue& catalogue = *targets.catalogue;
  const auto& [node, kind, what, having, was_there, lacking_since, nearest] = absence;
  std::string rule = "removed-" + kind;
  Proposal proposal{.node = node,
                    .level = Level::kBreaks,
                    .advice = nearest.empty()
                                  ? "look for its successor in the release notes"
                                  : "the nearest " + kind + " is `" + std::string(nearest) +
                                        "`; check that it means the same"};
  const std::optional<Release> next = having.After(targets.oldest).first();
  const std::optional<Release> last = having.Before(catalogue.release).last();
  if (!targets.IsGone(having) || (!was_there && having.After(catalogue.release).first())) {
    rule = "too-new";
    proposal.message = catalogue.Title(targets.oldest) + " does not have " + what +
                       " yet; it came " + catalogue.When(*next);
    proposal.advice = "do without it, or give `--to " + std::string(catalogue.package) + "=" +
                      next->ToString() + "`";
  } else if (!was_there || !last) {
    rule = "unknown-" + kind;
    proposal.message = catalogue.Title() + " does not have " + what;
    if (lacking_since < catalogue.release)
      proposal.message += ", and nor did " + lacking_since.ToString();
  } else if (having.Has(targets.oldest)) {
    proposal.level = Level::kOutdated;
    proposal.message = catalogue.Title(targets.oldest) + " still has " + what + ", but it " +
                       targets.WhenItGoes(having);
  } else {
    proposal.message = catalogue.Title() + " no longer has " + what + "; it was removed " +
                       catalogue.When(*catalogue.Releases().After(*last).first());
    if (const std::optional<Release> from = context.options().From(catalogue.package);
        from && having.Lacks(*from) && from > having.first())
      proposal.notes.push_back({node, "it did not run on " + catalogue.Title(*from) + " either"});
  }
  proposal.rule = &RuleNamed("upgrade-apis", rule);
  context.Propose(std::move(proposal));
}

// Whether the file adds the name itself, as in `np.int = int`.
bool IsAssigned(RuleContext& context, std::string_view name) {
  const Tree& tree = context.tree();
  return std::ranges::any_of(context.module().names().Occurrences(name), [&](NodeId id) {
    return tree.Is(id, Kind::kAttribute) && tree[id].variant == Variant::kStore &&
           tree.Name(tree.First(id)) != "self";
  });
}

void ReportName(RuleContext& context, const Targets& targets, NodeId node, std::string_view dotted,
                const Lookup& found) {
  const size_t part = *targets.WrongPart(found);
  const std::string_view wrong = UpToPart(dotted, part);
  // A device's own package adds these.
  if (Words{"torch.npu torch.mlu torch.hpu torch.musa torch.Tensor.npu torch.nn.Module.npu "
            "torch.distributed.is_hccl_available"}
          .Contains(wrong) ||
      IsAssigned(context, library::LastPart(wrong)))
    return;
  const bool is_gone = found.status != Status::kFine;
  const bool is_hidden = found.status == Status::kHidden;
  // What is inside a module may go before the module does, or come after it.
  const bool is_whole = !is_hidden && !found.releases().empty() &&
                        (is_gone ? found.last() < found.by_part[part].last()
                                 : found.first() > found.by_part[part].first());
  Report(context, targets,
         {.node = node,
          .kind = "name",
          .what = (is_hidden ? "a module as the attribute `" : "`") +
                  std::string(is_whole ? dotted : wrong) + "`",
          .having = is_whole ? found.releases() : found.by_part[part],
          .was_there = found.status != Status::kUnknown,
          .lacking_since = found.by_part[part - 1].first().value_or(Release()),
          .nearest = is_gone && !is_hidden ? Nearest(library::LastPart(wrong),
                                                     targets.catalogue->NamesIn(found.module))
                                           : ""});
}

std::vector<NodeId> WrongKeywords(const Tree& tree, const Targets& targets, NodeId call,
                                  const Lookup& found) {
  std::vector<NodeId> wrong;
  if (!tree.Is(tree.Last(call), Kind::kKeyword)) return wrong;
  for (const NodeId argument : Arguments(tree, call)) {
    const std::string_view keyword = tree.Is(argument, Kind::kKeyword) ? tree.Name(argument) : "";
    if (keyword.empty() || found.WeightsFor(keyword)) continue;
    // A later `**` does not show that the keyword came, as it may be wrong there too.
    const ReleaseSet taking = found.Taking(keyword);
    if (targets.IsGone(taking) || (targets.Miss(taking) && found.FindKeyword(keyword) != nullptr))
      wrong.push_back(argument);
  }
  return wrong;
}

void ReportKeywords(RuleContext& context, const Targets& targets, NodeId call,
                    std::string_view dotted, const Lookup& found) {
  const Release newest = targets.catalogue->release;
  for (const NodeId argument : WrongKeywords(context.tree(), targets, call, found)) {
    const std::string_view keyword = context.tree().Name(argument);
    const Lookup::Keyword* named = found.FindKeyword(keyword);
    const ReleaseSet taking = found.Taking(keyword);
    const ReleaseSet since =
        found.releases().After(taking.Before(newest).last().value_or(Release()));
    Report(context, targets,
           {.node = argument,
            .kind = "keyword",
            .what = "`" + std::string(keyword) + "=` in `" + std::string(dotted) + "`",
            .having = named != nullptr ? taking : taking.Before(newest),
            .was_there = named != nullptr && !named->releases.Before(newest).empty(),
            .lacking_since = since.first().value_or(newest),
            .nearest = Nearest(keyword, found.parameters)});
  }
}

// A rule says that a name breaks, but the release that the user asked for still has it.
void SoftenRules(RuleContext& context, const Targets& targets, std::span<const NodeId> nodes,
                 const Lookup& found) {
  if (found.status == Status::kFine || !found.releases().Has(targets.oldest)) return;
  const auto speaks_of_it = [&](const Proposal& proposal) {
    return proposal.level == Level::kBreaks && proposal.rule->pass == "upgrade-apis" &&
           std::ranges::find(nodes, proposal.node) != nodes.end();
  };
  if (context.options().level() < Level::kOutdated)
    std::erase_if(context.proposals(), speaks_of_it);
  for (Proposal& proposal : context.proposals()) {
    if (!speaks_of_it(proposal)) continue;
    proposal.level = Level::kOutdated;
    proposal.notes.push_back({proposal.node, targets.catalogue->Title(targets.oldest) +
                                                 " still has it; it " +
                                                 targets.WhenItGoes(found.releases())});
  }
}

// Null unless the name is plain, however much of it an import spells.
const Lookup* LookUpPlain(RuleContext& context, std::string_view dotted) {
  return context.plain_names().Get(dotted, [&]() -> const Lookup* {
    const Targets targets = Targets::Of(context.options(), library::Package(dotted));
    if (targets.catalogue == nullptr || HasRowOrMove(dotted)) return nullptr;
    const Lookup& found = targets.catalogue->Find(dotted);
    return !targets.WrongPart(found) && !found.is_ambiguous ? &found : nullptr;
  });
}

// Notes what a name says of the release that the file was written for.
void Date(RuleContext& context, NodeId node, std::string_view dotted, const Lookup& found) {
  const ReleaseSet lacking = ~found.releases();
  const std::string_view package = library::Package(dotted);
  if (lacking.empty() || found.releases().empty() || node == kNoNode || package == "numpy") return;
  const bool is_vision = package == "torchvision";
  const auto sign = [&](std::optional<Release> release) -> std::optional<Dating::Sign> {
    // Before 0.5, one release of torchvision served several of torch.
    if (!release || (is_vision && release < Release{0, 5})) return std::nullopt;
    return Dating::Sign{is_vision ? TorchFor(*release) : *release, std::string(dotted)};
  };
  const std::string_view framework = package == "mindspore" ? "mindspore" : "torch";
  const Dating own{sign(lacking.Before(*found.first()).last()),
                   sign(lacking.After(*found.last()).first())};
  Dating narrowed = context.batch().datings[framework];
  narrowed.Add(own);
  if (narrowed != context.batch().datings[framework] && !IsGuarded(context, node))
    context.datings()[framework].Add(own);
}

void CheckImport(RuleContext& context, const Targets& targets, const Import& import,
                 const Explained& explained) {
  const Tree& tree = context.tree();
  const Lookup& imported = targets.catalogue->Find(import.dotted, import.modules);
  Date(context, import.alias, import.dotted, imported);
  if (targets.WrongPart(imported)) {
    if (explained.contains(import.alias)) {
      SoftenRules(context, targets, {&import.alias, 1}, imported);
    } else {
      ReportName(context, targets, import.alias, import.dotted, imported);
    }
    if (!import.binds_package && IsGuarded(context, import.alias)) return;
  }

  const bool is_star = tree.First(import.alias) == kNoNode;
  for (const Reference& use : import.uses) {
    const Lookup& found =
        targets.catalogue->Find(use.dotted, import.binds_package ? 1 : import.modules);
    const std::optional<size_t> wrong = targets.WrongPart(found);
    // A wrong part of the import is reported there.
    const NodeId node = use.nodes[std::min(wrong.value_or(found.part), use.nodes.size() - 1)];
    if (node == kNoNode) continue;
    if (!is_star) Date(context, node, use.dotted, found);
    const NodeId call = found.is_listed && !wrong ? CallOf(context.module(), node) : kNoNode;
    if (found.status != Status::kFine && explained.contains(node)) {
      std::vector<NodeId> nodes = use.nodes;
      nodes.push_back(CallOf(context.module(), use.nodes.back()));
      SoftenRules(context, targets, nodes, found);
    }
    if (explained.contains(call != kNoNode ? call : node)) continue;
    if (call != kNoNode) ReportKeywords(context, targets, call, use.dotted, found);
    const bool is_own =
        is_star ? found.status == Status::kRemoved : tree.Is(node, Kind::kAttribute);
    if (wrong && is_own) ReportName(context, targets, node, use.dotted, found);
  }
}

struct TensorClass {
  std::string_view dotted;
  Sorts sort;
};

constexpr TensorClass kTensorClasses[] = {{"torch.Tensor", sort::kTorchTensor},
                                          {"mindspore.Tensor", sort::kTensor},
                                          {"mindspore.Parameter", sort::kParameter},
                                          {"numpy.ndarray", sort::kArray}};

bool IsProvenInstance(RuleContext& context, NodeId receiver, const TensorClass& owner) {
  Values& values = context.values();
  if (!values.OfReceiver(receiver).Without(sort::kNone).Is(owner.sort)) return false;
  // That sort also has dtypes, data frames and masked arrays, whose methods are others.
  return owner.sort != sort::kArray ||
         Words{
             "numpy.array numpy.asarray numpy.ascontiguousarray numpy.arange numpy.empty "
             "numpy.eye numpy.frombuffer numpy.fromfile numpy.full numpy.ones numpy.zeros"}
             .Contains(values.LibraryCallee(values.OriginOf(receiver)));
}

// Whether the file asks an object for the method, as in `hasattr(x, "nan_to_num")`.
bool IsAskedFor(RuleContext& context, std::string_view method) {
  const Tree& tree = context.tree();
  return std::ranges::any_of(context.module().CallsNamed("hasattr"), [&](NodeId call) {
    return StringLiteral(tree, tree.Last(call)) == method;
  });
}

// Whether a rule of `remap-tensor-methods` is there for the method.
bool HasMethodRule(const TensorClass& owner, std::string_view method) {
  if (owner.sort == sort::kTorchTensor)
    return std::ranges::count(RowsNamed(method), "Tensor", &Row::home) > 0;
  return owner.sort != sort::kArray && std::ranges::count(AllRules(), method, &Rule::method) > 0;
}

void CheckMethodsOf(RuleContext& context, const TensorClass& owner) {
  const std::string_view package = library::Package(owner.dotted);
  if (context.tree().symbols().Find(package) == Symbol::kNone) return;
  const Targets targets = Targets::Of(context.options(), package);
  for (const auto& [method, having] : targets.catalogue->ChangesIn(owner.dotted)) {
    if (!targets.Miss(having)) continue;
    for (const NodeId id : context.module().names().Occurrences(method)) {
      const Tree& tree = context.tree();
      const NodeId call = tree.Is(id, Kind::kAttribute) ? Postfix(tree, id, Kind::kCall) : kNoNode;
      if (call == kNoNode || (targets.IsGone(having) && HasMethodRule(owner, method)) ||
          IsAskedFor(context, method) || !IsProvenInstance(context, Receiver(tree, call), owner))
        continue;
      const std::string dotted = std::string(owner.dotted) + "." + std::string(method);
      if (context.values().PatchOf(dotted).module == nullptr)
        ReportName(context, targets, id, dotted, targets.catalogue->Find(dotted));
    }
  }
}

}  // namespace

bool IsPlainName(RuleContext& context, std::string_view dotted) {
  return LookUpPlain(context, dotted) != nullptr;
}

bool IsPlainUse(RuleContext& context, const Reference& use) {
  const Lookup* found = LookUpPlain(context, use.dotted);
  if (found == nullptr) return false;
  Date(context, use.nodes.back(), use.dotted, *found);
  if (!found->is_listed) return true;
  const Tree& tree = context.tree();
  const NodeId call = CallOf(context.module(), use.nodes.back());
  return !tree.Is(tree.Last(call), Kind::kKeyword) ||
         WrongKeywords(tree, Targets::Of(context.options(), library::Package(use.dotted)), call,
                       *found)
             .empty();
}

void ReportUnknownNames(RuleContext& context, const std::vector<Import>& imports,
                        const Explained& explained) {
  for (const Import& import : imports) {
    if (import.uses.empty() && IsPlainName(context, import.dotted)) continue;
    const Targets targets = Targets::Of(context.options(), library::Package(import.dotted));
    if (targets.catalogue != nullptr) CheckImport(context, targets, import, explained);
  }
  for (const TensorClass& owner : kTensorClasses) CheckMethodsOf(context, owner);
}

}  // namespace irtool::upgrade
