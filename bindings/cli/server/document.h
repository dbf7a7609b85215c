// A file that is open in the editor, with the last answers about it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bindings/cli/server/connection.h"
#include "rewrite/finding.h"
#include "viz/hints.h"

namespace irtool::server {

// The protocol counts lines from 0, and columns in UTF-16 units.
class Document {
 public:
  Document(std::string uri, std::string text);

  const std::string& uri() const { return uri_; }
  // Absolute, without links. Empty for text that has no file.
  const std::string& path() const { return path_; }
  const Source& source() const { return source_; }

  // One of `contentChanges`. The answers move along with the text that they are about.
  void Apply(const Json& change);
  // Those of a check that was cut short count only where the text is new. Elsewhere the last stay.
  void SetFindings(std::vector<Finding> found, bool is_whole);
  bool has_been_checked() const { return has_been_checked_; }

  uint32_t OffsetOf(const Json& position) const;
  Span SpanOf(const Json& range) const;
  Json PositionOf(uint32_t offset) const;
  Json RangeOf(Span span) const;
  // Those that make `text` of it, by whole lines.
  Json EditsTo(const std::string& text) const;

  Json version;
  bool parses = false;
  std::vector<Finding> findings;
  std::vector<Finding> shape_findings;
  viz::Hints hints;

 private:
  void SetText(std::string text);

  std::string uri_;
  std::string path_;
  Source source_;
  bool has_been_checked_ = false;
  std::optional<Span> edited_;  // Around all the changes since the last whole check.
  bool has_bom_ = false;        // The editor counts it, and `source_` lacks it.
};

inline bool Touch(Span one, Span other) { return one.begin <= other.end && other.begin <= one.end; }

std::string UriOf(const std::string& path);

}  // namespace irtool::server
