#include "rewrite/cpp/file.h"

#include "ir/cpp/helper.h"

namespace irtool::cpp {

File::File(std::string real_path)
    : path(std::move(real_path)),
      source(ReadCppFile(path)),
      tokens(source.text()),
      is_compiled(tokens.size()) {}

std::string File::Draft() const {
  std::string text;
  uint32_t copied = 0;
  for (const Replacement& edit : edits) {
    text.append(source.text(), copied, edit.span.begin - copied).append(edit.text);
    copied = edit.span.end;
  }
  return text.append(source.text(), copied);
}

size_t File::TokenAt(uint32_t draft_offset) const {
  uint32_t offset = draft_offset - MarkSize();
  for (const Replacement& edit : edits) {
    if (offset < edit.span.begin) break;
    const auto written = static_cast<uint32_t>(edit.text.size());
    if (offset < edit.span.begin + written) return kNoToken;
    offset += edit.span.end - edit.span.begin - written;
  }
  return tokens.At(offset);
}

}  // namespace irtool::cpp
