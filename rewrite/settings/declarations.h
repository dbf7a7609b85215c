// The releases that a project's files say it runs on.
#pragma once

#include <string>
#include <string_view>

#include "rewrite/options.h"
#include "rewrite/settings/documents.h"

namespace irtool {

enum class DeclaringFile : uint8_t { kNone, kRequirements, kSetupScript, kDocument };
DeclaringFile KindOfFile(std::string_view name);

// False if the text cannot declare anything, so that it need not be parsed.
bool MayDeclare(const std::string& text);

// Each adds what the file declares, and what the files that it includes do.
void ReadRequirements(const std::string& path, Declarations& declared);
void ReadInstalls(const std::string& notebook, Declarations& declared);
void ReadSetupScript(const std::string& path, Declarations& declared);
void ReadDocument(const std::string& path, const Document& document, Declarations& declared);

}  // namespace irtool
