// The places where a network must raise, as findings.
#pragma once

#include "ir/network/graph/graph.h"
#include "rewrite/finding.h"

namespace irtool::shapes {

// `source` is that of the fault's file.
Span SpanOf(const network::Fault& fault, const Source& source);
Finding FindingOf(const network::Fault& fault, const Source& source);

}  // namespace irtool::shapes
