// Lets operator_oracle.py ask what the analysis claims. Each function on standard input has a
// variable `a`, and ends in `r = ...`. For each, a line of JSON describes `r`.
#include <algorithm>
#include <iostream>

#include "ir/python/parser.h"
#include "ir/values/values.h"

namespace {

using namespace irtool;

void Print(const Value& value) {
  std::cout << '[' << value.sorts << ',' << unsigned{value.type.dtypes} << ',' << value.type.ranks
            << ",[";
  for (const Value& item : value.items) {
    if (&item != value.items.data()) std::cout << ',';
    Print(item);
  }
  std::cout << "]]";
}

bool IsDemanded(Values& values, Module& module, NodeId function) {
  const std::vector<NodeId>& reads = module.names().Own("a", function)->reads;
  return !reads.empty() && values.OfReceiver(reads[0]).demand.module != nullptr;
}

}  // namespace

int main() {
  Project project;
  Module& module = project.Add({}, python::Parse(Source::FromBytes(ReadDescriptor(0))));
  const Tree& tree = module.tree();
  Analysis analysis(project);
  Values values(module, analysis);
  for (const NodeId function : module.names().functions()) {
    const NodeId last = tree.Last(tree.Last(function));
    const NodeId input = module.names().Own("a", function)->bindings[0];
    const auto shares = [&](Sharing sharing) {
      return std::ranges::count(values.UsesOf(input, sharing),
                                Use{Use::How::kHeld, {&module, tree.First(last)}});
    };
    std::cout << '[';
    Print(values.TypeOf(tree.Last(last)));
    std::cout << ',' << unsigned{values.EffectsOf(tree.Last(last))} << ','
              << shares(Sharing::kTensor) << ',' << shares(Sharing::kMemory) << ','
              << IsDemanded(values, module, function) << "]\n";
  }
}
