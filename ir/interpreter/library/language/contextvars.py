class ContextVar:
    def __init__(self, name, **default):
        self._values = tuple(default.values())

    def get(self, *default):
        return (*self._values, *default)[0]

    def set(self, value):
        token, self._values = self._values, (value,)
        return token

    def reset(self, token):
        self._values = token
