// What the server says of a document, in the protocol's form.
#pragma once

#include "bindings/cli/server/workspace.h"

namespace irtool::server {

inline constexpr std::string_view kFixAll = "source.fixAll.irtool";

Json Diagnostics(const Document& document);
// The others take a request's `params`.
Json CodeActions(Workspace& workspace, const Document& document, const Json& request);
Json InlayHints(const Document& document, const Json& request);
Json Hover(const Document& document, const Json& request);

}  // namespace irtool::server
