#include "ir/network/referents.h"

#include <algorithm>

namespace irtool::network {

Referents Referents::Of(const ObjectIds& objects) {
  Referents all;
  for (const ObjectId object : objects) all.referents.push_back({object});
  return all;
}

void Referents::Join(const Referents& other) {
  for (const Referent& referent : other.referents) {
    if (std::ranges::find(referents, referent) == referents.end()) referents.push_back(referent);
  }
  if (parts.empty()) {
    parts = other.parts;
    positional = other.positional;
  } else if (positional == other.positional && parts.size() == other.parts.size()) {
    for (size_t i = 0; i < parts.size(); ++i) parts[i].Join(other.parts[i]);
  } else if (!other.parts.empty()) {
    Referents item;
    for (const Referents& part : parts) item.Join(part);
    for (const Referents& part : other.parts) item.Join(part);
    parts = {item};
    positional = false;
  }
}

std::vector<Referent> Referents::All() const {
  Referents all{referents};
  for (const Referents& part : parts) all.Join({part.All()});
  return all.referents;
}

}  // namespace irtool::network
