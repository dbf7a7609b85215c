from _irtool import is_known, unknown
from _irtool import search as _search


class Match:
    _unmodelled = "*"

    def __init__(self, string, spans):
        self.string, self._spans = string, spans

    def __bool__(self):
        return True

    def __getitem__(self, index):
        span = self._spans[index]
        return span and self.string[span[0] : span[1]]

    def group(self, *indices):
        return (
            tuple(self[i] for i in indices)
            if len(indices) > 1
            else self[indices[0] if indices else 0]
        )

    def groups(self, default=None):
        return tuple(self[i] if self._spans[i] else default for i in range(1, len(self._spans)))

    def span(self, index=0):
        return self._spans[index]

    def start(self, index=0):
        return self._spans[index][0]

    def end(self, index=0):
        return self._spans[index][1]


class Pattern:
    _unmodelled = "*"

    def __init__(self, pattern, flags=0):
        self.pattern, self.flags = pattern, flags

    def _find(self, string, start, mode):
        spans = (
            _search(self.pattern, string, start, mode)
            if is_known(self.flags) and not self.flags
            else unknown()
        )
        return Match(string, spans) if is_known(spans) and spans else spans

    def _all(self, string, most=0):
        """None if they are not known."""
        found, at = [], 0
        while not is_known(string) or (at <= len(string) and (not most or len(found) < most)):
            match = self._find(string, at, "search")
            if not is_known(match):
                return None
            if match is None:
                break
            found.append(match)
            at = max(match.end(), match.start() + 1)
        return found

    def search(self, string, pos=0):
        return self._find(string, pos, "search")

    def match(self, string, pos=0):
        return self._find(string, pos, "match")

    def fullmatch(self, string):
        return self._find(string, 0, "fullmatch")

    def finditer(self, string):
        found = self._all(string)
        return unknown() if found is None else iter(found)

    def findall(self, string):
        found = self._all(string)
        if found is None:
            return unknown()
        rows = [match.groups("") or (match[0],) for match in found]
        return [row[0] if len(row) == 1 else row for row in rows]

    def _cut(self, string, most, between):
        found, parts, at = self._all(string, most), [], 0
        if found is None:
            return unknown()
        for match in found:
            parts += [string[at : match.start()], *between(match)]
            at = match.end()
        return [*parts, string[at:]]

    def split(self, string, maxsplit=0):
        return self._cut(string, maxsplit, Match.groups)

    def sub(self, repl, string, count=0):
        if not callable(repl) and "\\" in repl:
            return unknown("str")
        return "".join(self._cut(string, count, lambda m: [repl(m) if callable(repl) else repl]))


def compile(pattern, flags=0):
    return pattern if is_known(pattern) and type(pattern) is Pattern else Pattern(pattern, flags)


# fmt: off
def search(pattern, string, flags=0): return compile(pattern, flags).search(string)
def match(pattern, string, flags=0): return compile(pattern, flags).match(string)
def fullmatch(pattern, string, flags=0): return compile(pattern, flags).fullmatch(string)
def finditer(pattern, string, flags=0): return compile(pattern, flags).finditer(string)
def findall(pattern, string, flags=0): return compile(pattern, flags).findall(string)
# fmt: on


def split(pattern, string, maxsplit=0, flags=0):
    return compile(pattern, flags).split(string, maxsplit)


def sub(pattern, repl, string, count=0, flags=0):
    return compile(pattern, flags).sub(repl, string, count)
