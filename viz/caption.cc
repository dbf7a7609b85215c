#include "viz/caption.h"

#include <algorithm>
#include <filesystem>

#include "ir/operators/library.h"
#include "ir/support/text.h"
#include "ir/support/words.h"
#include "ir/tree/printer.h"

namespace irtool::viz {
namespace {

constexpr size_t kLongestArguments = 36;
constexpr size_t kLongestHead = 56;
constexpr Words kMinorKeywords{
    "bias has_bias device dtype inplace padding pad_mode padding_mode eps epsilon momentum "
    "weight_init bias_init gamma_init beta_init ceil_mode begin_norm_axis begin_params_axis "
    "batch_first dropout"};
constexpr Words kObviousKeywords{
    "in_channels out_channels in_features out_features num_features kernel_size normalized_shape"};
constexpr Words kDefaultArguments{"stride=1 dilation=1 groups=1 group=1"};

bool IsNumber(std::string_view text) {
  return text.find_first_not_of("0123456789") == std::string_view::npos;
}

// A block's arguments are many, and only its first few sizes say much.
std::string MainArguments(const Vertex& vertex, bool is_block) {
  constexpr size_t kLongestOfBlock = 12;
  std::string text;
  for (const std::string_view argument : vertex.arguments) {
    const size_t equal = argument.find('=');
    const std::string_view keyword =
        equal == std::string_view::npos ? "" : argument.substr(0, equal);
    const std::string_view value = argument.substr(equal + 1);
    const std::string_view shown = kObviousKeywords.Contains(keyword) ? value : argument;
    if (is_block && (!IsNumber(value) || text.size() + shown.size() > kLongestOfBlock)) break;
    const bool is_minor =
        kMinorKeywords.Contains(keyword) || kDefaultArguments.Contains(argument) ||
        (value == "None" &&
         (!keyword.empty() || argument.data() == vertex.arguments.back().data())) ||
        (!keyword.empty() && value == "?");
    if (!is_minor || vertex.kind != VertexKind::kModule)
      text.append(text.empty() ? "" : ", ").append(shown);
  }
  return Shortened(text, kLongestArguments);
}

std::string Spelled(const Vertex& vertex, const std::string& arguments) {
  std::string name(vertex.unresolved && vertex.kind == VertexKind::kCall
                       ? vertex.op
                       : library::LastPart(vertex.op));
  if (name == "getitem") return "[" + arguments + "]";
  if (arguments.empty()) return name;
  const bool is_sign = vertex.kind == VertexKind::kOperator && vertex.op.size() <= 2;
  if (is_sign && arguments.ends_with(", …"))
    return arguments.substr(0, arguments.rfind(',')) + " " + name + " …";
  return is_sign ? name + " " + arguments : name + "(" + arguments + ")";
}

std::string LocalName(const Outline& outline, size_t box) {
  const Vertex& vertex = outline.VertexOf(box);
  if (vertex.attribute.empty()) return vertex.kind == VertexKind::kModule ? vertex.name : "";
  size_t around = outline.boxes[box].parent;
  while (around != kNowhere &&
         (!outline.IsModule(around) || outline.VertexOf(around).attribute.empty()))
    around = outline.boxes[around].parent;
  const std::string prefix =
      (around == kNowhere ? outline.graph.focus : outline.VertexOf(around).attribute) + ".";
  return vertex.attribute.substr(vertex.attribute.starts_with(prefix) ? prefix.size() : 0);
}

// `blocks.0–11`, or `conv1 … conv9`.
std::string RangeName(const Outline& outline, size_t group) {
  const auto end = [&](size_t box, bool is_last) {
    while (outline.boxes[box].sort >= Box::Sort::kRepeat) {
      box = is_last ? outline.boxes[box].children.back() : outline.boxes[box].children.front();
    }
    const std::string name = LocalName(outline, box);
    return name.empty() ? outline.VertexOf(box).name : name;
  };
  std::string first = end(group, false);
  const std::string last = end(group, true);
  const size_t stem = last.find_last_not_of("0123456789") + 1;
  if (first == last) return first;
  const bool is_numbered = stem < last.size() && stem < first.size() &&
                           first.starts_with(last.substr(0, stem)) && IsNumber(last.substr(stem)) &&
                           IsNumber(first.substr(stem));
  return is_numbered ? first + "–" + last.substr(stem) : first + " … " + last;
}

// An arm that comes after empty ones must name their tests, which are not drawn.
std::string ArmHead(const Outline& outline, size_t box) {
  const Box& arm = outline.boxes[box];
  const std::vector<std::string>& heads = outline.VertexOf(box).arms;
  const size_t before =
      arm.position > 0 ? outline.boxes[arm.parent].children[arm.position - 1] : Outline::kRoot;
  const bool follows =
      outline.boxes[before].sort == Box::Sort::kArm && outline.boxes[before].vertex == arm.vertex;
  std::string text;
  for (size_t i = follows ? outline.boxes[before].arm + 1 : 0; i < arm.arm; ++i) {
    text += Shortened(heads[i], kLongestArguments) + ": … ";
  }
  return Shortened(text, kLongestHead) + Shortened(heads[arm.arm], kLongestHead);
}

Caption OfVertex(const Outline& outline, size_t box) {
  const Vertex& vertex = outline.VertexOf(box);
  const bool is_block = !outline.boxes[box].children.empty();
  Caption caption{
      .name = LocalName(outline, box), .change = vertex.change, .is_dashed = vertex.unresolved};
  caption.colours =
      ColoursOf(is_block && outline.boxes[box].layers > 1 && JobOf(vertex) != Job::kAttention
                    ? Job::kBlock
                    : JobOf(vertex));
  if (vertex.kind <= VertexKind::kOutput) {
    caption.what = vertex.op;
  } else if (vertex.kind == VertexKind::kBranch || vertex.kind == VertexKind::kLoop) {
    caption.what = Shortened(vertex.op, kLongestHead);
    if (!vertex.arguments.empty()) caption.times = "×" + vertex.arguments[0];
    caption.colours = ColoursOf(Job::kOther);
  } else {
    caption.what = Spelled(vertex, MainArguments(vertex, is_block));
  }
  if (vertex.optional && vertex.kind == VertexKind::kModule) caption.times = "×?";
  if (vertex.unresolved) caption.remarks.emplace_back("unresolved");
  for (const std::string& hook : vertex.hooks)
    caption.remarks.push_back("hook: " + Shortened(hook, kLongestHead));
  if (!vertex.before.empty()) {
    caption.what = Shortened(CallText(vertex), 2 * kLongestHead);
    caption.remarks.push_back("was " + Shortened(vertex.before, 2 * kLongestHead));
  }
  caption.costs = CostsOf(outline, box);
  return caption;
}

Caption OfGroup(const Outline& outline, size_t id) {
  const Box& box = outline.boxes[id];
  Caption caption{.colours = ColoursOf(Job::kBlock)};
  if (box.sort == Box::Sort::kChain) {
    for (const size_t child : box.children) {
      const Vertex& vertex = outline.VertexOf(child);
      caption.what +=
          (caption.what.empty() ? "" : " · ") + Spelled(vertex, vertex.op == "getitem" ? "…" : "");
    }
    caption.what = Shortened(caption.what, kLongestHead);
    caption.colours = ColoursOf(Job::kLayout);
    return caption;
  }
  if (box.sort == Box::Sort::kChunk) {
    caption.what = std::to_string(box.children.size()) + " parts";
  } else if (box.period() == 1) {
    caption = CaptionOf(outline, box.children[0], true);
    for (std::string* amount : {&caption.costs.parameters, &caption.costs.macs})
      amount->append(amount->empty() ? "" : " each");
  }
  if (box.layers > 0 || box.sort == Box::Sort::kChunk) caption.name = RangeName(outline, id);
  if (box.sort == Box::Sort::kRepeat) caption.times = "×" + std::to_string(box.count);
  return caption;
}

}  // namespace

std::string Caption::Heading() const {
  constexpr std::string_view kMarks[] = {"", "added:", "removed:", "changed:"};
  std::string text(kMarks[static_cast<size_t>(change)]);
  for (const std::string& part : {name, what, times})
    text += (text.empty() || part.empty() ? "" : " ") + part;
  return text;
}

Caption CaptionOf(const Outline& outline, size_t id, bool is_open) {
  const Box& box = outline.boxes[id];
  if (box.sort == Box::Sort::kRoot)
    return {.name = Printable(outline.graph.root), .colours = ColoursOf(Job::kBlock)};
  Caption caption = box.sort >= Box::Sort::kRepeat ? OfGroup(outline, id) : OfVertex(outline, id);
  if (box.sort == Box::Sort::kArm) {
    caption.what = ArmHead(outline, id);
    caption.is_dashed = true;
  }
  const bool hides = !is_open && !box.children.empty();
  if (hides && box.hooked) caption.remarks.emplace_back("has a hook inside");
  if (hides && box.unresolved) caption.remarks.emplace_back("partly unresolved");
  if (hides && box.changed && caption.change == Change::kNone) caption.change = Change::kChanged;
  if (!outline.graph.compared.empty()) caption.colours = ColoursOf(caption.change);
  caption.name = Printable(Shortened(caption.name, kLongestHead));
  caption.what = Printable(Shortened(caption.what, 2 * kLongestHead));
  for (std::string& remark : caption.remarks) remark = Printable(remark);
  return caption;
}

std::string CallText(const Vertex& vertex) {
  if (vertex.kind == VertexKind::kBranch || vertex.kind == VertexKind::kLoop) return vertex.op;
  std::string arguments;
  for (const std::string& argument : vertex.arguments)
    arguments += (arguments.empty() ? "" : ", ") + argument;
  return Spelled(vertex, arguments);
}

std::string ShapeText(const network::TensorShape& shape) {
  std::string text;
  for (const std::string& size : shape.sizes)
    text += (text.empty() ? "" : "×") + (size.find(' ') == size.npos ? size : "(" + size + ")");
  if (text.empty() && shape.is_known) text = "scalar";
  return shape.dtype.empty() || shape.dtype == "float32" ? text : text + " " + shape.dtype;
}

std::string PlaceOf(const Graph& graph, const Vertex& vertex) {
  if (vertex.file == kNowhere) return {};
  const std::string name = std::filesystem::path(graph.files[vertex.file].path).filename();
  const Position at = graph.files[vertex.file].PositionOf(vertex.line);
  return InCell(Printable(name), at.cell) + ":" + std::to_string(at.line);
}

std::string Grouped(int64_t number) {
  std::string digits = std::to_string(number);
  for (size_t at = digits.size(); at > 3;) digits.insert(at -= 3, ",");
  return digits;
}

size_t WidthOf(std::string_view text) {
  // Characters from U+3000 on are, with few exceptions, East Asian and wide.
  size_t width = 0;
  for (const unsigned char byte : text) width += byte >= 0xE3 ? 2 : ((byte & 0xC0) == 0x80 ? 0 : 1);
  return width;
}

}  // namespace irtool::viz
