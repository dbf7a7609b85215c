#include "rewrite/network/loops.h"

#include <algorithm>

namespace irtool::network {
namespace {

// Whether those that are marked can all go before the others, or all after them.
bool CanGather(const Statements& statements, const std::vector<bool>& is_marked, bool go_first) {
  for (size_t later = 0; later < statements.size(); ++later) {
    for (size_t earlier = 0; earlier < later; ++earlier) {
      const bool change_places = is_marked[later] == go_first && is_marked[earlier] != go_first;
      if (change_places && MayInterfere(statements[earlier], statements[later])) return false;
    }
  }
  return true;
}

}  // namespace

Statements Concatenated(const std::vector<Child>& children) {
  Statements all;
  for (const Child& child : children)
    all.insert(all.end(), child.statements.begin(), child.statements.end());
  return all;
}

Statements InLoop(const std::string& container, const std::string& index,
                  const std::vector<Child>& children) {
  std::vector<Statements> forms;
  for (const Child& child : children) {
    Statements& form = forms.emplace_back();
    for (const std::string& each : child.statements)
      form.push_back(Readdressed(each, child.address, container + "[" + index + "]"));
  }
  Statements common = forms.empty() ? Statements() : forms[0];
  std::erase_if(common, [&](const std::string& each) {
    return std::ranges::any_of(
        forms, [&](const Statements& form) { return std::ranges::count(form, each) != 1; });
  });
  if (common.empty()) return Concatenated(children);

  Statements all;
  Statements others;
  std::vector<bool> is_common;
  for (size_t i = 0; i < children.size(); ++i) {
    Statements own_order;
    for (size_t j = 0; j < forms[i].size(); ++j) {
      all.push_back(children[i].statements[j]);
      is_common.push_back(std::ranges::count(common, forms[i][j]) > 0);
      if (is_common.back()) own_order.push_back(forms[i][j]);
      if (!is_common.back()) others.push_back(all.back());
    }
    if (own_order != common) return Concatenated(children);
  }
  const bool goes_first = CanGather(all, is_common, true);
  if (!goes_first && !CanGather(all, is_common, false)) return all;
  others.insert(goes_first ? others.begin() : others.end(),
                Under("for " + index + " in range(len(" + container + "))", common));
  return others;
}

}  // namespace irtool::network
