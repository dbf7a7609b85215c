#include "rewrite/network/afterwards.h"

#include <algorithm>
#include <cctype>

#include "ir/network/survey.h"
#include "ir/python/edit_expression.h"
#include "ir/support/text.h"
#include "ir/support/words.h"
#include "rewrite/network/loops.h"
#include "rewrite/network/origins.h"
#include "rewrite/network/subclasses.h"

namespace irtool::network {
namespace {

void Extend(Statements& statements, const Statements& more) {
  statements.insert(statements.end(), more.begin(), more.end());
}

// Such a call runs once, so every network gets the same layer.
bool RunsAtImport(Ref site) {
  if (site.module == nullptr) return false;
  const Tree& tree = site.tree();
  for (NodeId id = site.node; id != tree.root(); id = tree.Parent(id)) {
    const bool is_in_function =
        tree.Is(tree.Parent(id), Kind::kFunctionDef) || tree.Is(tree.Parent(id), Kind::kLambda);
    if (is_in_function && id == tree.Last(tree.Parent(id))) return false;
  }
  return true;
}

bool IsAttributeName(const std::string& key) {
  const auto fits = [](unsigned char c) { return c == '_' || c >= 0x80 || std::isalnum(c) != 0; };
  return !key.empty() && std::isdigit(static_cast<unsigned char>(key[0])) == 0 &&
         std::ranges::all_of(key, fits) && !Words{"in as is if or and not def del"}.Contains(key);
}

class Writer {
 public:
  Writer(DraftFiles& files, const Builder& builder, const std::map<Slot*, SlotChange>& changes)
      : files_(files),
        network_(files.network()),
        layers_(network_.layers()),
        builder_(builder),
        changes_(changes),
        is_torch_(network_.package() == "torch") {}

  Statements Run(const std::vector<Body*>& root_methods, const std::string& root_class) {
    FindLayersBuiltOnce();
    CountLayers();
    const ObjectId root = network_.root().object;
    Statements all;
    Statements rest = WriteAll();
    for (std::string loop; !(loop = LoopOverAClass()).empty(); rest = WriteAll())
      all.push_back(loop);
    for (const auto& [slot, change] : changes_) {
      if (!done_.contains(slot))
        throw EditError("the source does not show where the layer " + PathOf(*slot) + " is kept");
    }
    Extend(all, rest);
    if (!root_class.empty()) Extend(all, ChangeClass(root, root_methods, root_class, "self"));
    all.insert(all.begin(), shared_.begin(), shared_.end());
    if (!is_torch_ && assigns_) {
      all.insert(all.begin(), "names = " + Portable("parameter_names") + "(self)");
      all.push_back(Portable("restore_names") + "(self, names)");
    }
    Extend(all, Setups(root, "self"));
    return all;
  }

 private:
  std::string Portable(const std::string& name) {
    return files_.Copy(builder_.path, files_.portable, name);
  }

  void FindLayersBuiltOnce() {
    if (layers_.objects().IsLive()) {
      for (const PlacedLayer& each : PlacedLayers(network_, network_.root())) {
        if (layers_.Describe(each.slot->original).is_built_once) common_.insert(each.slot);
      }
      return;
    }
    ForEachOrigins(network_, files_.source(), [&](const Origins& origins) {
      for (const auto& [slot, candidates] : origins) {
        for (const ObjectId thing : candidates) {
          if (std::ranges::any_of(files_.source().SitesOf(thing), RunsAtImport))
            common_.insert(slot);
        }
      }
      return false;
    });
  }

  void CountLayers() {
    for (const PlacedLayer& each : PlacedLayers(network_, network_.root()))
      ++slot_counts_[each.slot->Occupant()];
    std::set<ObjectId> seen;
    for (ObjectIds pending{network_.root().object}; !pending.empty();) {
      const ObjectId layer = pending.back();
      pending.pop_back();
      if (!HasChildren(layers_.RoleOf(layer)) || !seen.insert(layer).second) continue;
      ++class_counts_[layers_.Describe(layer).name];
      for (const Slot* slot : layers_.InstanceOf(layer).slots) pending.push_back(slot->original);
    }
  }

  // A layer that goes in several places is built first, under a name.
  std::vector<Held> HeldBy(const Body& body) {
    std::vector<Held> held = files_.CarryHeld(builder_.path, body, true);
    for (Held& each : held) {
      if (!files_.shared_layers.contains(each.object)) continue;
      std::string& name = shared_names_[each.object];
      if (name.empty()) {
        name = "shared" + std::to_string(shared_names_.size());
        shared_.push_back(name + " = " + each.constructor);
      }
      each.constructor = name;
    }
    return held;
  }

  Statements WriteAll() {
    seen_ = {network_.root().object};
    forms_.clear();
    waiting_.clear();
    return Inside(network_.root().object, "self", 0);
  }

  // For the class with the most instances that all get the same statements. Empty if there is none.
  std::string LoopOverAClass() {
    const std::vector<Form>* best = nullptr;
    for (const auto& [name, forms] : forms_) {
      const auto is_alike = [&](const Form& each) {
        return each.statements == forms[0].statements;
      };
      if (forms.size() > 2 && forms.size() == class_counts_[name] && !forms[0].statements.empty() &&
          std::ranges::all_of(forms, is_alike) && (best == nullptr || forms.size() > best->size()))
        best = &forms;
    }
    if (best == nullptr) return {};
    const auto& [layer, statements] = best->front();
    looped_.insert(layers_.Describe(layer).name);
    const std::string test = ExactTest("layer", layer);
    const bool has_test = statements.size() == 1 && statements[0].starts_with(test + ":");
    return Under(is_torch_ ? "for layer in list(self.modules())"
                           : "for _, layer in list(self.cells_and_names())",
                 has_test ? statements : Statements{Under(test, statements)});
  }

  std::string ExactTest(const std::string& address, ObjectId layer) {
    return "if type(" + address + ") is " + files_.ReferToClassOf(builder_.path, layer);
  }

  std::string AddressOf(const Slot& slot, const std::string& owner, size_t index) {
    const Description& description = layers_.Describe(slot.owner->object);
    const std::string quoted = '"' + Replaced(Replaced(slot.key, "\\", "\\\\"), "\"", "\\\"") + '"';
    if (description.keyed) return owner + "[" + quoted + "]";
    if (description.container && !(is_torch_ && IsAttributeName(slot.key)))
      return owner + "[" + std::to_string(index) + "]";
    if (IsAttributeName(slot.key)) return owner + "." + slot.key;
    return owner + (is_torch_ ? "._modules[" : "._cells[") + quoted + "]";
  }

  Statements Inside(ObjectId layer, const std::string& address, int depth) {
    const Description& description = layers_.Describe(layer);
    const std::vector<Slot*>& slots = layers_.InstanceOf(layer).slots;
    const bool is_sequence = description.container && !description.keyed;
    std::vector<Child> children;
    for (Slot* slot : slots) {
      if (slot->key == "*") break;
      if (slot->original == kNoObject) continue;
      const std::string own = AddressOf(*slot, address, children.size());
      children.push_back({own, ForSlot(*slot, own, depth + (is_sequence ? 1 : 0))});
    }
    Statements all = is_sequence ? InLoop(address, "i" + std::to_string(depth), children)
                                 : Concatenated(children);
    size_t index = 0;
    for (Slot* slot : slots) {
      if (slot->key == "*") break;
      if (slot->original == kNoObject && slot->erased) continue;
      if (slot->original == kNoObject) Extend(all, Inserting(*slot, address, index, depth + 1));
      ++index;
    }
    for (const auto& [name, added] : layers_.InstanceOf(layer).added)
      Extend(all, ForNewLayer(added, std::string(address).append(".").append(name), depth));
    return all;
  }

  Statements ForLayer(ObjectId layer, const std::string& address, int depth, Slot* slot) {
    if (!HasChildren(layers_.RoleOf(layer)) || !seen_.insert(layer).second) {
      return {};
    }
    const Description& description = layers_.Describe(layer);
    if (new_depth_ == 0 && looped_.contains(description.name)) return {};
    Statements statements = Inside(layer, address, depth);
    const auto change = changes_.find(slot);
    if (change != changes_.end() && !change->second.methods.empty()) {
      const std::vector<Body*>& methods = change->second.methods;
      const std::string subclass = ProvideEditedSubclass(files_, builder_.path, layer, methods);
      Extend(statements, ChangeClass(layer, methods, subclass, address));
    }
    Extend(statements, Setups(layer, address));
    // Its fused path would skip the edits.
    if (!statements.empty() && IsInstanceOf(network_, layer, "torch.nn.TransformerEncoderLayer"))
      statements.push_back(address + ".activation_relu_or_gelu = 0");
    if (new_depth_ == 0 && !description.container) {
      Form form{layer};
      for (const std::string& each : statements)
        form.statements.push_back(Readdressed(each, address, "layer"));
      forms_[description.name].push_back(std::move(form));
    }
    return statements;
  }

  // A loop over a class runs before such a layer is there.
  Statements ForNewLayer(ObjectId layer, const std::string& address, int depth,
                         Slot* slot = nullptr) {
    ++new_depth_;
    Statements statements = ForLayer(layer, address, depth, slot);
    --new_depth_;
    return statements;
  }

  Statements ForSlot(Slot& slot, const std::string& address, int depth) {
    if (!slot.history.empty()) {
      if (layers_.IsHeldAside(slot)) {
        throw EditError("a list or a function also holds the layer `" + address +
                        "`, and would keep the old one");
      }
      return GoOn({&slot, address, 0}, depth);
    }
    Statements statements = ForLayer(slot.Occupant(), address, depth, &slot);
    if (common_.contains(&slot) && !statements.empty()) {
      throw EditError("the layer `" + address +
                      "` is built once, when its file is imported, so other networks hold it too");
    }
    Extend(statements, Wrapping(slot, address));
    return statements;
  }

  // A place in a slot's history.
  struct Turn {
    Slot* slot;
    std::string address;
    size_t index;
  };

  // An assignment to several slots waits until the last of them has come to it.
  Statements GoOn(const Turn& turn, int depth) {
    Slot& slot = *turn.slot;
    if (turn.index == slot.history.size()) {
      Statements statements = ForNewLayer(slot.Occupant(), turn.address, depth, &slot);
      Extend(statements, Wrapping(slot, turn.address));
      return statements;
    }
    const Assignment& assignment = *slot.history[turn.index];
    waiting_[&assignment].emplace(&slot, turn);
    if (waiting_[&assignment].size() < assignment.slots.size()) return {};
    const std::map<Slot*, Turn> turns = std::move(waiting_.extract(&assignment).mapped());
    std::string targets;
    std::string value = HeldBy(*assignment.maker)[0].constructor;
    for (size_t i = assignment.slots.size(); i-- > 0;) {
      const std::string& address = turns.at(assignment.slots[i]).address;
      targets.insert(0, address + (targets.empty() ? "" : ", "));
      value = Replaced(value, python::Hole(i), address);
    }
    assigns_ = true;
    Statements statements{targets + " = " + value};
    for (Slot* each : assignment.slots) {
      const Turn& other = turns.at(each);
      Extend(statements, GoOn({each, other.address, other.index + 1}, depth));
    }
    return statements;
  }

  Statements Inserting(Slot& slot, const std::string& container, size_t index, int depth) {
    if (!waiting_.empty() || slot.history[0]->slots.size() > 1)
      throw EditError("a layer is inserted among some that are converted together");
    const std::string layer = HeldBy(*slot.history[0]->maker)[0].constructor;
    assigns_ = true;
    Statements statements{Portable("insert_layer") + "(" + container + ", " +
                          std::to_string(index) + ", \"" + slot.key + "\", " + layer + ")"};
    Extend(statements, GoOn({&slot, AddressOf(slot, container, index), 1}, depth));
    return statements;
  }

  Statements Wrapping(const Slot& slot, const std::string& address) {
    done_.insert(&slot);
    if (slot.wrapper == nullptr || slot.erased) return {};
    const NodeId near = files_.At(builder_.path).tree->Last(builder_.definition);
    const std::string wrap = ProvideWrappingFunction(files_, builder_.path, near, *slot.wrapper);
    // The layer's other places are to keep it as it is.
    const bool is_shared = slot_counts_[slot.Occupant()] > 1 || common_.contains(&slot);
    assigns_ |= is_shared || !slot.wrapper->held.empty();
    if (!is_shared) return {wrap + "(" + address + ")"};
    if (layers_.Describe(slot.Occupant()).has_state || layers_.IsHeldAside(slot)) {
      throw EditError("the layer `" + address +
                      "` stands in several places, which a subclass would all change");
    }
    return {address + " = " + wrap + "(" +
            files_.Import(builder_.path, "copy.deepcopy", "deepcopy") + "(" + address + "))"};
  }

  Statements ChangeClass(ObjectId layer, const std::vector<Body*>& methods,
                         const std::string& subclass, const std::string& address) {
    Statements statements;
    for (const Body* method : methods) Extend(statements, Assignments(HeldBy(*method), address));
    assigns_ |= !statements.empty();
    const std::string change = address + ".__class__ = " + subclass;
    if (address == "self" && builder_.path == files_.new_module()) {
      statements.push_back(Under("if not isinstance(self, " + subclass + ")", {change}));
      return statements;
    }
    statements.push_back(change);
    // Other arguments may put another class there.
    return builder_.is_fixed ? statements
                             : Statements{Under(ExactTest(address, layer), statements)};
  }

  Statements Setups(ObjectId layer, const std::string& address) {
    Statements statements;
    for (const Body* setup : layers_.InstanceOf(layer).setups)
      statements.push_back(HeldBy(*setup)[0].constructor + "(" + address + ")");
    return statements;
  }

  // What one layer gets, as statements about `layer`.
  struct Form {
    ObjectId layer;
    Statements statements;
  };

  DraftFiles& files_;
  Network& network_;
  Layers& layers_;
  const Builder& builder_;
  const std::map<Slot*, SlotChange>& changes_;
  bool is_torch_;
  bool assigns_ = false;
  int new_depth_ = 0;
  std::set<const Slot*> common_;  // Their layers are not the network's alone.
  std::map<ObjectId, size_t> slot_counts_;
  std::map<std::string, size_t> class_counts_;
  std::set<std::string> looped_;  // The classes that have a loop of their own.
  std::map<ObjectId, std::string> shared_names_;
  Statements shared_;
  std::set<const Slot*> done_;
  std::set<ObjectId> seen_;
  std::map<std::string, std::vector<Form>> forms_;
  std::map<const Assignment*, std::map<Slot*, Turn>> waiting_;
};

}  // namespace

Statements ChangesAfterwards(DraftFiles& files, const Builder& builder,
                             const std::map<Slot*, SlotChange>& changes,
                             const std::vector<Body*>& root_methods,
                             const std::string& root_class) {
  return Writer(files, builder, changes).Run(root_methods, root_class);
}

}  // namespace irtool::network
