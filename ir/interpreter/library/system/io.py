class TextIOWrapper:
    _unmodelled = "*"

    def __init__(self, text, name):
        self._text, self.name = text, name

    def __enter__(self):
        return self

    def __exit__(self, *error): ...

    def __iter__(self):
        return iter(self.readlines())

    def close(self): ...

    def read(self):
        text, self._text = self._text, ""
        return text

    def readlines(self):
        *whole, last = self.read().split("\n")
        return [line + "\n" for line in whole] + ([last] if last else [])
