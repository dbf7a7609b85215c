#include "rewrite/report/diff.h"

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "ir/support/byte_masks.h"
#include "ir/tree/symbol.h"

namespace irtool {
namespace {

using std::ptrdiff_t;

constexpr size_t kContext = 3;

struct Side {
  explicit Side(std::string_view text) {
    lines.reserve(text.size() / 32);
    const char* line = text.data();
    ForEachWhere(
        text, [](auto c) { return c == '\n'; },
        [&](size_t at) { lines.emplace_back(std::exchange(line, &text[at] + 1), &text[at] + 1); });
    if (line != text.data() + text.size()) lines.emplace_back(line, text.data() + text.size());
    changed.assign(lines.size(), 1);
  }

  explicit Side(const std::vector<std::string>& items)
      : lines(items.begin(), items.end()), changed(items.size(), 1) {}

  bool ChangedAt(size_t line) const { return line < lines.size() && changed[line] != 0; }

  std::vector<std::string_view> lines;
  std::vector<uint8_t> changed;
};

// Myers's algorithm in linear space, over the lines that both sides have. Leaving the others out
// first makes it linear in time too for nearly every rewrite.
class Matcher {
 public:
  Matcher(Side& before, Side& after) : before_(before), after_(after) {
    // An edit is small, so most lines are alike at the two ends, and need no number.
    size_t first = 0;
    size_t a_end = before.lines.size();
    size_t b_end = after.lines.size();
    for (; first < std::min(a_end, b_end) && before.lines[first] == after.lines[first]; ++first)
      Keep({{}, first}, {{}, first});
    while (first < std::min(a_end, b_end) && before.lines[a_end - 1] == after.lines[b_end - 1])
      Keep({{}, --a_end}, {{}, --b_end});

    SymbolTable ids;
    a_.reserve(a_end - first);
    b_.reserve(b_end - first);
    for (size_t i = first; i < a_end; ++i) a_.push_back({ids.InternLasting(before.lines[i]), i});
    std::vector<bool> shared(ids.size());
    for (size_t i = first; i < b_end; ++i) {
      const Symbol id = ids.Find(after.lines[i]);
      if (id == Symbol::kNone) continue;
      shared[static_cast<size_t>(id)] = true;
      b_.push_back({id, i});
    }
    std::erase_if(a_, [&](const Line& line) { return !shared[static_cast<size_t>(line.id)]; });
  }

  void Run() { Match(a_.data(), std::ssize(a_), b_.data(), std::ssize(b_)); }

 private:
  struct Line {
    Symbol id;
    size_t number;
  };

  void Keep(const Line& a, const Line& b) {
    before_.changed[a.number] = after_.changed[b.number] = 0;
  }

  // Each level halves the number of edits, so the recursion is shallow.
  void Match(const Line* a, ptrdiff_t n, const Line* b, ptrdiff_t m) {
    for (; n > 0 && m > 0 && a->id == b->id; --n, --m) Keep(*a++, *b++);
    for (; n > 0 && m > 0 && a[n - 1].id == b[m - 1].id; --n, --m) Keep(a[n - 1], b[m - 1]);
    if (n == 0 || m == 0) return;
    const auto [x, y] = Middle(a, n, b, m);
    Match(a, x, b, y);
    Match(a + x, n - x, b + y, m - y);
  }

  // A point on a shortest edit path, found by searching from both ends until the two meet.
  static std::pair<ptrdiff_t, ptrdiff_t> Middle(const Line* a, ptrdiff_t n, const Line* b,
                                                ptrdiff_t m) {
    // For each end and diagonal, how many lines of `a` are behind the search; -1 if not reached.
    const ptrdiff_t width = n + m + 3;
    std::vector<ptrdiff_t> reach(static_cast<size_t>(2 * width), -1);
    for (ptrdiff_t edits = 0;; ++edits) {
      for (const bool forward : {true, false}) {
        ptrdiff_t* own = reach.data() + (forward ? 0 : width) + m + 1;
        const ptrdiff_t* other = reach.data() + (forward ? width : 0) + m + 1;
        for (ptrdiff_t k = -edits; k <= edits; k += 2) {
          if (k < -m || k > n) continue;
          ptrdiff_t x = edits == 0 ? 0 : own[k];
          if (own[k - 1] >= 0 && own[k - 1] < n) x = std::max(x, own[k - 1] + 1);
          if (own[k + 1] >= 0 && own[k + 1] - k <= m) x = std::max(x, own[k + 1]);
          if (x < 0) continue;
          while (x < n && x - k < m &&
                 (forward ? a[x].id == b[x - k].id : a[n - 1 - x].id == b[m - 1 - x + k].id))
            ++x;
          own[k] = x;
          if (other[n - m - k] >= 0 && x + other[n - m - k] >= n) {
            return forward ? std::pair(x, x - k) : std::pair(n - x, m - x + k);
          }
        }
      }
    }
  }

  Side& before_;
  Side& after_;
  std::vector<Line> a_;
  std::vector<Line> b_;
};

std::string Header(std::string_view prefix, std::string_view path) {
  std::string name(prefix);
  bool quoted = false;
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= ' ' && c != '"' && c != '\\') {
      name += c;
      continue;
    }
    quoted = true;
    name += '\\';
    for (const int shift : {6, 3, 0}) name += static_cast<char>('0' + ((byte >> shift) & 7));
  }
  if (quoted) return '"' + name + "\"\n";
  return name + (path.find(' ') == std::string_view::npos ? "\n" : "\t\n");
}

std::string Range(size_t begin, size_t end) {
  return std::to_string(begin == end ? begin : begin + 1) + "," + std::to_string(end - begin);
}

void AddLine(std::string& hunk, char mark, std::string_view line) {
  hunk.append(1, mark).append(line);
  if (!line.ends_with('\n')) hunk += "\n\\ No newline at end of file\n";
}

}  // namespace

std::vector<std::pair<size_t, size_t>> CommonItems(const std::vector<std::string>& before,
                                                   const std::vector<std::string>& after) {
  Side a(before);
  Side b(after);
  Matcher(a, b).Run();
  std::vector<std::pair<size_t, size_t>> pairs;
  for (size_t i = 0, j = 0; i < before.size(); ++i) {
    if (a.ChangedAt(i)) continue;
    while (b.ChangedAt(j)) ++j;
    pairs.emplace_back(i, j++);
  }
  return pairs;
}

std::string UnifiedDiff(std::string_view path, std::string_view before, std::string_view after) {
  if (before == after) return {};
  Side a(before);
  Side b(after);
  Matcher(a, b).Run();

  std::string diff =
      "--- " + (before.empty() ? "/dev/null\n" : Header("a/", path)) + "+++ " + Header("b/", path);
  size_t i = 0;
  size_t j = 0;
  const auto equal_run = [&] {
    size_t run = 0;
    while (i + run < a.lines.size() && !a.ChangedAt(i + run) && !b.ChangedAt(j + run)) ++run;
    return run;
  };
  const auto ends_after = [&](size_t run) {
    return i + run == a.lines.size() && j + run == b.lines.size();
  };
  for (size_t run = equal_run(); !ends_after(run); run = equal_run()) {
    const size_t skipped = run - std::min(run, kContext);
    const size_t first_i = i += skipped;
    const size_t first_j = j += skipped;
    std::string hunk;
    const auto add_context = [&](size_t count) {
      for (; count > 0; --count, ++j) AddLine(hunk, ' ', a.lines[i++]);
    };
    for (run -= skipped; run <= 2 * kContext && !ends_after(run); run = equal_run()) {
      add_context(run);
      while (a.ChangedAt(i)) AddLine(hunk, '-', a.lines[i++]);
      while (b.ChangedAt(j)) AddLine(hunk, '+', b.lines[j++]);
    }
    add_context(std::min(run, kContext));
    diff.append("@@ -")
        .append(Range(first_i, i))
        .append(" +")
        .append(Range(first_j, j))
        .append(" @@\n")
        .append(hunk);
  }
  return diff;
}

}  // namespace irtool
