// Matches rows to places, and makes proposals of them.
#pragma once

#include "rewrite/passes/upgrade/row.h"

namespace irtool::upgrade {

// The rows that have this name, in the order of their tables.
std::span<const Row* const> RowsNamed(std::string_view name);
bool IsAtHome(const Row& row, std::string_view dotted);
// The rows for a dotted name, and if it is a whole name, also those for any name of its module.
std::span<const Row* const> RowsAt(std::string_view dotted, bool is_whole_name);
const Row& RowOfRule(std::string_view rule);
const Rule& RuleOf(const Row& row);

// Binds `call`, which may be kNoNode, and refines. False if the row does not apply there.
bool Fits(Site& site, NodeId call);
// The library name that the site then has; empty if it keeps its own. "-" if it has none.
std::string NewNameAt(const Site& site);
// `text` with its callee as `.name`, if the new name lies beside the old one.
std::string InPlace(const Site& site, const std::string& text);
Proposal ProposalFor(const Site& site);

// Whether looking for this change could still add a finding, or the summary's line.
bool IsWorthSeeking(RuleContext& context, const Row& row);

// For a silent change: whether `--from` says that the code predates it. Without `--from`, the place
// is counted for the summary. If that release's meaning was not measured, `doubts` says so.
bool Predates(RuleContext& context, const Rule& rule, std::string_view package, Era era,
              NodeId node, std::vector<Remark>& doubts);

}  // namespace irtool::upgrade
