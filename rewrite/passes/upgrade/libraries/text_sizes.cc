// Pillow's methods that measured text.
#include "ir/flow/syntax.h"
#include "rewrite/passes/upgrade/operator_changes.h"
#include "rewrite/passes/upgrade/proposer.h"

namespace irtool::upgrade {
namespace {

class TextSizes : Proposer {
 public:
  explicit TextSizes(RuleContext& context) : Proposer(context) {}

  void Run() {
    for (const std::string_view name : {"getsize", "textsize"}) {
      for (const NodeId call : context_.module().CallsNamed(name)) {
        const NodeId method = Callee(tree_, call);
        if (tree_.Is(method, Kind::kAttribute) && IsPillows(tree_.First(method)) &&
            !context_.project().HasMethod(context_.module(), name))
          Measure(call, method);
      }
    }
  }

 private:
  // `os.path.getsize` is the other common one.
  bool IsPillows(NodeId receiver) {
    const Value value = context_.values().Of(receiver);
    return value.MayBe(sort::kHandle | sort::kUnknown) && value.objects.empty();
  }

  void Measure(NodeId call, NodeId method) {
    const bool is_font = tree_.Name(method) == "getsize";
    const NodeId text = tree_.Next(method);
    const bool is_plain =
        text != kNoNode && !tree_.Is(text, Kind::kKeyword) && !HasStarred(tree_, call) &&
        (text == tree_.Last(call) || (!is_font && tree_.Next(text) == tree_.Last(call)));
    const NodeId font = is_plain && text != tree_.Last(call) ? tree_.Last(call) : kNoNode;
    Edit edit;
    if (is_plain && is_font) {
      edit = Rebuild(call, {tree_.First(method), text}, "$.getbbox($)[2:]");
    } else if (is_plain && font == kNoNode) {
      edit = Rebuild(call, {tree_.First(method), text}, "$.textbbox((0, 0), $)[2:]");
    } else if (is_plain && (!tree_.Is(font, Kind::kKeyword) || tree_.Name(font) == "font")) {
      edit = Rebuild(
          call,
          {tree_.First(method), text, tree_.Is(font, Kind::kKeyword) ? tree_.First(font) : font},
          "$.textbbox((0, 0), $, font=$)[2:]");
    }
    Propose("pillow-text", call, "take the far corner of the text's box", edit, std::nullopt,
            "the width differs where the first letter reaches left of its origin", {8, 0});
  }
};

}  // namespace

void CheckTextSizes(RuleContext& context) {
  const SymbolTable& symbols = context.tree().symbols();
  if (symbols.Find("ImageFont") != Symbol::kNone || symbols.Find("ImageDraw") != Symbol::kNone)
    TextSizes(context).Run();
}

}  // namespace irtool::upgrade
