// Edits to the definitions of a whole file.
#pragma once

#include <string>

#include "ir/network/network.h"
#include "ir/tree/editor.h"
#include "rewrite/network/statements.h"

namespace irtool::network {

// Puts a function's new lines, indented as they stand in the file, in its place.
NodeId ReplaceDefinition(Editor& editor, NodeId definition, const std::string& lines);
// Adds a class or function beside a statement at the top of a file, with two blank lines around it.
void AddDefinition(Editor& editor, NodeId neighbour, bool before, const std::string& text);
// Adds statements to a class's `__init__`, which it gets if it has none. They come before any call
// of `method`, which needs them; without a method, at the very end. Throws EditError.
void AddToInit(Editor& editor, NodeId class_definition, std::string_view method,
               const Statements& statements);
// An `__init__` that passes its arguments on and then runs those. `unit` indents one level.
std::string InitText(const Statements& statements, const std::string& indent,
                     const std::string& unit);

// Spells out each bare `super()` of a method, which would mean another class in a subclass.
void SpellSuper(Network& network, Body& body, const std::string& class_name);
// The class that the body's function stands in, in its file; or kNoNode.
NodeId ClassOfBody(Network& network, const Body& body);

// The edits that are made while it lives are undone.
class Trial {
 public:
  explicit Trial(Network& network) : network_(network) { network.Begin(); }
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  ~Trial() { network_.End(false); }

 private:
  Network& network_;
};

// Runs `edit`, reads the body's text, and undoes the edit.
template <typename Edit>
std::string TextAfter(Network& network, const Body& body, Edit edit) {
  const Trial trial(network);
  edit();
  return body.Text();
}

}  // namespace irtool::network
