// A line with two bytes for each edit, then a file with a network `Net`. An edit is made or
// refused, and the network can then be drawn and written as source.
#include "ir/network/edit/edits.h"

#include "ir/network/graph/edges.h"
#include "ir/network/source/source_objects.h"
#include "ir/network/survey.h"
#include "ir/network/trace/trace.h"
#include "rewrite/network/source_output.h"
#include "tests/fuzz/fuzz.h"
#include "viz/drawing.h"

namespace irtool::fuzz {
namespace {

using namespace network;

void Edit(Network& net, Item& item, unsigned char kind) {
  const Draft draft{.callee = FromText("nn.Tanh()"),
                    .targets = {"x"},
                    .arguments = {{.text = "x"}},
                    .keywords = {""}};
  // clang-format off
  switch (kind % 11) {
    case 0: Insert(net, item, /*before=*/true, draft); break;
    case 1: Insert(net, item, /*before=*/false, draft); break;
    case 2: Replace(net, item, {draft}, {}); break;
    case 3: Erase(net, item); break;
    case 4: SetArgument(net, item, 0, {.text = "x"}); break;
    case 5: Wrap(net, item, FromText("nn.ReLU()")); break;
    case 6: Wrap(net, item, FromText("$X + 1")); break;
    case 7: Bypass(net, item); break;
    case 8: Flatten(net, item, /*erase_after_return=*/true); break;
    case 9: FlattenSettledBranches(net, net.root()); break;
    default: InputsOf(net, item), UsersOf(net, item);
  }
  // clang-format on
}

void EditAll(Network& net, std::string_view script) {
  for (size_t at = 0; at + 1 < script.size() && at < 24; at += 2) {
    const Items items = AllNodes(net, net.root(), /*sub_trees=*/true);
    if (items.empty()) return;
    Item& item = *items[static_cast<unsigned char>(script[at + 1]) % items.size()];
    net.Begin();
    try {
      Edit(net, item, static_cast<unsigned char>(script[at]));
      net.End(/*keep=*/true);
    } catch (const EditError&) {
      net.End(/*keep=*/false);
    }
  }
}

}  // namespace

void Check(std::string_view input) {
  const std::string_view script = TakeLine(input);
  std::vector<ChangedFile> files;
  try {
    SourceObjects objects("/nowhere/net.py", Source::FromBytes(std::string(input)));
    Network net(objects, objects.Build("Net"));
    EditAll(net, script);
    viz::Draw(Trace(net, net.root(), {}), "dot", std::nullopt);
    const std::string portable = IRTOOL_PORTABLE "/for_" + std::string(net.package()) + ".py";
    files = WriteSource(net, portable, /*stands_apart=*/false).files;
  } catch (const InputError&) {
    return;
  } catch (const EditError&) {
    return;
  }
  for (const ChangedFile& file : files)
    Require(TryParse(file.after) != nullptr, "it is not Python");
}

}  // namespace irtool::fuzz
