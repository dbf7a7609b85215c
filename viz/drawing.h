// A graph in the format that was asked for.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/network/graph/graph.h"

namespace irtool::viz {

struct Drawing {
  std::string contents;
  std::vector<std::string> notes;  // For standard error.
};

// `format` is text, dot, json, svg, png, pdf or html. Without a depth, JSON has everything and the
// others what fits a page. Throws InputError.
Drawing Draw(const network::Graph& graph, const std::string& format, std::optional<int> depth);

// By the ending of a file's name. Throws UsageError.
std::string FormatOfFile(const std::string& path);

}  // namespace irtool::viz
