// The objects of a LibTorch network: those of its translation into Python.
#pragma once

#include "ir/cpp/translation.h"
#include "ir/network/graph/graph.h"
#include "ir/network/source/source_objects.h"

namespace irtool::network {

class CppObjects : public SourceObjects {
 public:
  // The arguments are those of `cpp::Translate`. Throws InputError.
  CppObjects(const cpp::Helper& helper, const std::string& path, const std::string& name,
             const std::map<std::string, std::string>& texts = {});

  const cpp::Translation& translation() const { return translation_; }
  // Makes a graph of these objects refer to the C++ files and lines.
  void PlaceInCpp(Graph& graph) const;

 private:
  CppObjects(const std::string& path, cpp::Translation translation);
  // A text that names a line of the translation, with the line of the C++ instead.
  std::string WithCppPlace(std::string text) const;

  cpp::Translation translation_;
};

}  // namespace irtool::network
