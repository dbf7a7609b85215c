#include "ir/network/network.h"

#include <algorithm>
#include <filesystem>

#include "ir/operators/library.h"
#include "ir/python/parser.h"

namespace irtool::network {
namespace {

bool IsIndented(const std::string& text) { return text[0] == ' ' || text[0] == '\t'; }

std::unique_ptr<Tree> ParseAlone(const std::string& text) {
  if (!IsIndented(text)) return python::Parse(Source::FromText(text));
  const size_t line_end = text.find_first_of("\r\n");
  const std::string newline = text.substr(line_end, SkipLineBreak(text, line_end) - line_end);
  return python::Parse(Source::FromText("if 1:" + newline + text));
}

int FirstLine(const Tree& file, NodeId id) { return file.source().LineOf(file[id].origin.begin); }

// `lambda x: y` as a function.
std::string DefinitionFor(const Tree& file, NodeId lambda) {
  const std::string_view head =
      file.Text({file[lambda].origin.begin, file[file.Last(lambda)].origin.begin});
  const size_t keyword = std::string_view("lambda").size();
  return "def _(" + std::string(head.substr(keyword, head.rfind(':') - keyword)) + "): return (" +
         std::string(file.OriginText(file.Last(lambda))) + ")\n";
}

}  // namespace

std::vector<NodeId> FunctionsAt(Module& file, int line, bool are_lambdas) {
  const Tree& tree = file.tree();
  const auto line_of = [&](NodeId id) { return FirstLine(tree, id); };
  if (!are_lambdas) {
    const auto found = std::ranges::equal_range(file.names().functions(), line, {}, line_of);
    return {found.begin(), found.end()};
  }
  std::vector<NodeId> lambdas;
  for (const NodeId id : tree.Subtree(tree.root())) {
    if (tree.Is(id, Kind::kLambda) && line_of(id) == line) lambdas.push_back(id);
  }
  return lambdas;
}

std::string Where(const std::string& path, int line) {
  if (path.empty()) return "";
  return std::filesystem::path(path).filename().string() + ", " + PositionIn(path, line).InWords();
}

std::string LinesOf(const Tree& file, NodeId definition) {
  const std::string& text = file.source().text();
  const Span span = file[definition].origin;
  const size_t begin = span.begin == 0 ? 0 : text.find_last_of("\r\n", span.begin - 1) + 1;
  const size_t end = text.find_first_of("\r\n", span.end);
  if (end == std::string::npos) return text.substr(begin).append(file.source().newline());
  return text.substr(begin, SkipLineBreak(text, end) - begin);
}

Code::Code(Layers& layers, const Context& context, const std::string& text)
    : tree(ParseAlone(text)),
      editor(*tree),
      dataflow(*tree),
      lookup(layers, *tree, dataflow, context),
      function(tree->First(tree->root())),
      parsed(tree->size()),
      has_header(IsIndented(text)) {
  tree->ShrinkToFit();
  if (has_header) function = tree->First(tree->Last(function));
}

std::string Body::Text() const {
  std::string text = python::PrintVerified(tree());
  if (code->has_header) text.erase(0, SkipLineBreak(text, text.find_first_of("\r\n")));
  return text;
}

int Body::LineOf(NodeId id) const {
  // A new statement is reported at the old one that follows or precedes it.
  for (NodeId near = tree().StatementOf(id); near != kNoNode; near = tree().Previous(near)) {
    if (static_cast<size_t>(id) < code->parsed) break;
    id = near;
  }
  const int own = tree().source().LineOf(tree().Anchor(id).begin);
  return line + own - (code->has_header ? 2 : 1);
}

Context Body::ContextFor(ObjectId self) const {
  Context bound = context;
  for (const NodeId child : tree().Children(code->function)) {
    if (!tree().Is(child, Kind::kParameter)) continue;
    if (tree()[child].variant == Variant::kStar) break;
    bound.self = self;
    bound.self_name = tree().Name(child);
    break;
  }
  return bound;
}

Network::Network(Objects& objects, ObjectId root) : layers_(objects), root_(root) {
  const auto is_torch = [](const std::string& name) { return name.starts_with("torch."); };
  package_ = std::ranges::any_of(objects.Lineage(root), is_torch) ? "torch" : "mindspore";
}

Module& Network::ModuleAt(const std::string& path) {
  try {
    return layers_.objects().project().Open(path);
  } catch (const InputError& error) {
    throw InputError(path + ": " + error.what(), error.position(), error.line());
  }
}

Body* Network::BodyOf(Instance& instance, ObjectId function, bool takes_self, bool bound) {
  if (const auto known = by_function_.find({&instance, function}); known != by_function_.end()) {
    return known->second;
  }
  const Description& description = layers_.Describe(function);
  if (description.path.empty() || description.is_lambda) return nullptr;
  Module& file = ModuleAt(description.path);
  const std::vector<NodeId> definitions = FunctionsAt(file, description.line, false);
  if (definitions.empty()) return nullptr;

  Body& body = NewBody(instance, instance, nullptr, LinesOf(file.tree(), definitions[0]));
  body.context.function = function;
  body.path = description.path;
  body.line = description.line;
  body.bound = bound;
  if (!takes_self) body.context.self = kNoObject;
  return by_function_[{&instance, function}] = &body;
}

Body* Network::EntryOf(Instance& instance) {
  if (const auto known = entries_.find(&instance); known != entries_.end()) return known->second;
  const Role role = layers_.RoleOf(instance.object);
  Body* entry = nullptr;
  if (role == Role::kNetwork || role == Role::kLayer) {
    for (const ObjectId method : layers_.objects().Attribute(instance.object, entry_name())) {
      entry = BodyOf(instance, layers_.Describe(method).function, true, true);
    }
  }
  return entries_[&instance] = entry;
}

Body& Network::NewBody(Instance& instance, Instance& scope, const Body* like,
                       const std::string& text) {
  Body& body = bodies_.emplace_back(Body{.instance = &instance, .scope = &scope, .original = text});
  Open(body, like != nullptr ? like->context.function : kNoObject);
  body.context = body.ContextFor(instance.object);
  return body;
}

void Network::Open(Body& body, ObjectId function) {
  body.context = {function, kNoObject, {}, package_};
  body.code = std::make_shared<Code>(layers_, body.context, body.original);
}

const std::vector<Body*>& Network::FixedBodiesOf(Instance& first, ObjectId function) {
  const auto [entry, is_new] = fixed_by_function_.try_emplace(function);
  const Description& description = layers_.Describe(function);
  if (!is_new || description.path.empty()) return entry->second;
  Module& file = ModuleAt(description.path);
  for (const NodeId id : FunctionsAt(file, description.line, description.is_lambda)) {
    std::string text = (description.is_lambda ? DefinitionFor : LinesOf)(file.tree(), id);
    Body& body = fixed_bodies_.emplace_back(Body{.instance = &first,
                                                 .scope = &first,
                                                 .path = description.path,
                                                 .line = description.line,
                                                 .original = std::move(text),
                                                 .is_fixed = true});
    Open(body, function);
    entry->second.push_back(&body);
  }
  return entry->second;
}

bool Network::IsMethodOf(const Instance& instance, ObjectId function) {
  Objects& objects = layers_.objects();
  const std::string name(library::LastPart(layers_.Describe(function).name));
  return objects.Getters(instance.object, name).empty() &&
         std::ranges::any_of(objects.Attribute(instance.object, name), [&](ObjectId method) {
           return layers_.Describe(method).function == function;
         });
}

Item& Network::NewItem(Item item) {
  item.id = items_.size();
  return items_.emplace_back(std::move(item));
}

Editor& Network::Edit(Body& body) {
  body.touched = true;
  journal_.push_back(
      {{}, body.code, std::make_unique<Editor::Transaction>(body.code->editor), &body});
  return body.code->editor;
}

std::set<Body*> Network::EditedBodies() const {
  std::set<Body*> bodies;
  for (size_t i = marks_.back(); i < journal_.size(); ++i) bodies.insert(journal_[i].body);
  bodies.erase(nullptr);
  return bodies;
}

void Network::End(bool keep) {
  const size_t mark = marks_.back();
  marks_.pop_back();
  if (keep && !marks_.empty()) return;
  for (; journal_.size() > mark; journal_.pop_back()) {
    const Step& step = journal_.back();
    if (keep && step.transaction) step.transaction->Commit();
    if (!keep && step.undo) step.undo();
  }
}

}  // namespace irtool::network
