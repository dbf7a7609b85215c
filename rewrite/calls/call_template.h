// What a call becomes, written as Python with a few marks, and the smallest edit that gets there.
//
//   @torch.linalg.solve($A, $input)    `@` starts a library's name, spelled as the file allows
//   $$(..., indexing='ij')             `$$` is the callee as it stands; `...` the other arguments
//   $$($x, alpha=$alpha?)              with `?`, an argument that was not given is left out
//   $$(..., -verbose)                  that argument is dropped, as is any that nothing mentions
//   =$a.item()                         after `=`, any expression in the place of the whole call
//
// A method's receiver is `$self`, and `.name(...)` calls another method of it. `.name` alone
// takes an attribute in the place of the call.
#pragma once

#include <map>

#include "ir/flow/names.h"
#include "ir/tree/editor.h"
#include "ir/values/values.h"
#include "rewrite/calls/bound_call.h"
#include "rewrite/importer.h"

namespace irtool {

struct CallTemplate {
  std::string signature;
  std::string call;
  std::string wrap;                           // Such as `@torch.view_as_real(_)`.
  std::map<std::string, std::string> extras;  // The text of more `$names`.
  std::string receiver;                       // Such as `_.flatten()`.

  // The library name that is then called; empty if the callee stays, or there is no call.
  std::string Callee() const;
  // Why the edit would not keep the arguments' effects. Empty if it would.
  std::string Obstacle(Values& values, const BoundCall& bound) const;
  // Whether two arguments would change places.
  bool Reorders(const Tree& tree, const BoundCall& bound) const;
  std::string Describe(const Tree& tree, const BoundCall& bound) const;
  // Binds the call again, as other fixes may have changed its arguments. Throws EditError.
  void Apply(Editor& editor, Place place, NodeId node) const;
};

// Spells each `@name`, and gives strings the file's quotes. Throws EditError.
std::string Spell(Editor& editor, Place place, NodeId use, std::string_view text);
// Puts `text`, which may have marks, in the place of a name or an attribute.
void Respell(Editor& editor, Place place, NodeId name, std::string_view text);
// Whether evaluating it twice is as good, and about as quick, as once.
bool IsRepeatable(Values& values, NodeId expression);
// Whether evaluating one may change the other.
bool MayInterfere(Values& values, NodeId a, NodeId b);
void RequireAttached(const Tree& tree, NodeId id);

}  // namespace irtool
