#include "viz/redaction.h"

#include <algorithm>
#include <set>

#include "ir/cpp/helper.h"
#include "ir/cpp/tokens.h"
#include "ir/flow/syntax.h"
#include "ir/python/lexer.h"
#include "ir/python/parser.h"
#include "ir/support/text.h"
#include "ir/support/words.h"

namespace irtool::viz {
namespace {

using network::Vertex;

// Which bytes of one file are shown.
class Shown {
 public:
  explicit Shown(const std::string& text) : source_(Source::FromText(text)), shown_(text.size()) {}

  const Source& source() const { return source_; }
  void Set(Span span, bool shown) {
    std::fill(shown_.begin() + span.begin, shown_.begin() + span.end, shown);
  }
  void Elide(Span span) {
    if (!shown_[span.begin]) return;
    Set(span, false);
    elided_.insert(span.begin);
  }
  Span LineSpan(int number) const {
    const auto size = static_cast<uint32_t>(source_.text().size());
    if (number > source_.LineOf(size)) return {size, size};
    const std::string_view line = source_.Line(number);
    const auto begin = static_cast<uint32_t>(line.data() - source_.text().data());
    return {begin, static_cast<uint32_t>(begin + line.size())};
  }

  std::string Text() const {
    const std::string& whole = source_.text();
    std::string text;
    for (int number = 1; LineSpan(number).begin < whole.size(); ++number) {
      const Span span = LineSpan(number);
      const size_t indented = whole.find_first_not_of(" \t", span.begin);
      std::string line;
      for (size_t at = span.begin; at < span.end; ++at) {
        if (shown_[at] || at < indented) line += whole[at];
        if (elided_.contains(at)) {
          line += "\"…\"";
        } else if (!shown_[at] && at > indented && shown_[at - 1] && whole[at] != '=') {
          line += ' ';
        }
      }
      text.append(line, 0, line.find_last_not_of(" \t") + 1).append("\n");
    }
    return text;
  }

 private:
  Source source_;
  std::vector<bool> shown_;
  std::set<size_t> elided_;
};

// The innermost statement or clause around a byte. A branch is placed at the start of its arm.
NodeId StatementAt(const Tree& tree, uint32_t offset, bool is_branch) {
  NodeId found = kNoNode;
  for (NodeId id = tree.First(tree.root()); id != kNoNode;) {
    const Span span = tree[id].origin;
    const bool holds = span.begin <= offset && offset < span.end;
    if (is_branch && holds && tree.Is(id, Kind::kBlock) &&
        offset <= tree[tree.First(id)].origin.begin)
      break;
    if (holds && EndsWithLine(tree[id].kind) && !tree.Is(id, Kind::kBlock)) found = id;
    id = holds ? tree.First(id) : tree.Next(id);
  }
  return found;
}

// Of a compound statement only the heads, without decorators and defaults.
void ShowStatement(const Tree& tree, NodeId statement, Shown& shown) {
  uint32_t begin = tree[statement].origin.begin;
  for (const NodeId child : tree.Children(statement)) {
    const Span span = tree[child].origin;
    if (!EndsWithLine(tree[child].kind) && tree[child].field != Field::kDecorator) continue;
    if (tree[child].field != Field::kDecorator) shown.Set({begin, span.begin}, true);
    begin = span.end;
  }
  shown.Set({begin, std::max(begin, tree[statement].origin.end)}, true);
  for (const NodeId child : tree.Children(statement)) {
    const NodeId value =
        tree.Is(child, Kind::kParameter) ? tree.Child(child, Field::kDefault) : kNoNode;
    if (value == kNoNode) continue;
    const size_t equal = tree.source().text().rfind('=', tree[value].origin.begin);
    shown.Set({static_cast<uint32_t>(equal), tree[value].origin.end}, false);
  }
}

bool NamesSecret(std::string_view name) {
  const std::string lowered = Lowered(name);
  constexpr std::string_view kWords[] = {"token", "secret", "pass",      "pwd",
                                         "key",   "auth",   "credential"};
  return std::ranges::any_of(
      kWords, [&](std::string_view word) { return lowered.find(word) != lowered.npos; });
}

// A constructor's strings say where its parts come from, and with which rights.
void HideStrings(const Tree& tree, NodeId statement, bool is_constructor, Shown& shown) {
  for (const NodeId id : tree.Subtree(statement)) {
    const bool is_string = tree.Is(id, Kind::kJoinedStr) || IsLiteral(tree, id, Variant::kStr) ||
                           IsLiteral(tree, id, Variant::kBytes);
    if (!is_string) continue;
    const NodeId parent = tree.Parent(id);
    const NodeId named = tree.Is(parent, Kind::kAssign) ? tree.First(parent) : parent;
    if (is_constructor || NamesSecret(tree.Name(named))) shown.Elide(tree[id].origin);
  }
}

std::string DrawnText(const network::GraphFile& file, const std::vector<const Vertex*>& vertices) {
  Shown shown(file.text);
  const std::string& text = shown.source().text();
  std::vector<Span> comments;
  if (cpp::IsCppFile(file.path)) {
    for (const Vertex* vertex : vertices) {
      const int last = std::max(vertex->line, vertex->end_line);
      shown.Set({shown.LineSpan(vertex->line).begin, shown.LineSpan(last).end}, true);
    }
    comments = cpp::Tokens(text).comments();
  } else {
    const auto tree = python::Parse(shown.source());
    std::set<NodeId> statements;
    std::set<NodeId> computing;  // The others build a layer that no call shows.
    for (const Vertex* vertex : vertices) {
      const Span line = shown.LineSpan(vertex->line);
      const size_t start = text.find_first_not_of(" \t", line.begin + vertex->column);
      const NodeId statement = StatementAt(*tree, static_cast<uint32_t>(start),
                                           vertex->kind == network::VertexKind::kBranch);
      statements.insert(statement);
      if (vertex->end_column > 0 || vertex->object == network::kNoObject)
        computing.insert(statement);
    }
    statements.erase(kNoNode);
    for (const NodeId statement : statements) ShowStatement(*tree, statement, shown);
    for (const NodeId statement : statements)
      HideStrings(*tree, statement, !computing.contains(statement), shown);
    comments = python::FindComments(text);
  }
  for (const Span comment : comments) shown.Set(comment, false);
  return shown.Text();
}

// Each quoted string that `drawn` does not have becomes an ellipsis.
std::string WithoutOtherStrings(const std::string& text, std::string_view drawn) {
  std::string result;
  for (size_t at = 0; at < text.size();) {
    const size_t open = std::min(text.find_first_of("'\"", at), text.size());
    result.append(text, at, open - at);
    if (open == text.size()) break;
    size_t close = open + 1;
    while (close < text.size() && text[close] != text[open]) close += text[close] == '\\' ? 2 : 1;
    const std::string contents = text.substr(open + 1, close - open - 1);
    const bool is_drawn = drawn.find('"' + contents + '"') != drawn.npos ||
                          drawn.find('\'' + contents + '\'') != drawn.npos;
    result += text[open] + (is_drawn ? contents : "…") + text[open];
    at = close + 1;
  }
  return result;
}

}  // namespace

network::Graph Redacted(network::Graph graph) {
  std::vector<std::vector<const Vertex*>> by_file(graph.files.size());
  for (const Vertex& vertex : graph.vertices) {
    // A node that an edit made has no end: its line is that of a neighbour.
    if (vertex.file != network::kNowhere && vertex.end_line > 0)
      by_file[vertex.file].push_back(&vertex);
  }
  std::string drawn;
  for (size_t i = 0; i < graph.files.size(); ++i) {
    graph.files[i].text = by_file[i].empty() ? "" : DrawnText(graph.files[i], by_file[i]);
    drawn += graph.files[i].text;
  }
  const auto redact = [&](std::string& text) { text = WithoutOtherStrings(text, drawn); };
  for (Vertex& vertex : graph.vertices) {
    constexpr Words kFrameworks{"torch.nn. mindspore.nn. mindspore.ops. mindspore.mint. Tensor."};
    for (std::string& argument : vertex.arguments) {
      const bool is_constant = argument.find_first_of("([{") == argument.npos;
      if (!is_constant || !kFrameworks.HasPrefixOf(vertex.op)) redact(argument);
    }
    std::ranges::for_each(vertex.arms, redact);
    redact(vertex.op);
    redact(vertex.before);
  }
  std::ranges::for_each(graph.compared, redact);
  return graph;
}

}  // namespace irtool::viz
