"""Gives the defaults, as for a command line with nothing on it."""

from types import SimpleNamespace

from _irtool import lose, unknown

SUPPRESS = "==SUPPRESS=="


class Namespace(SimpleNamespace):
    def __contains__(self, name):
        return name in vars(self)


class ArgumentParser:
    _unmodelled = "*"

    def __init__(self, *args, parents=(), **options):
        self._defaults, self._overrides, self._types = {}, {}, {}
        for parent in parents:
            self._defaults.update(vars(parent.parse_args()))

    def add_argument(self, *flags, action=None, type=None, **options):
        longest = next((flag for flag in flags if flag.startswith("--")), flags[0])
        name = options.get("dest") or longest.lstrip("-").replace("-", "_")
        is_positional = not longest.startswith("-") and options.get("nargs") not in ("?", "*")
        if action in ("help", "version") or options.get("default") == SUPPRESS:
            return
        usual = action == "store_false" if action in ("store_true", "store_false") else None
        if is_positional or options.get("required"):
            options["default"] = unknown("lost")
        elif "default" in options:
            self._overrides.pop(name, None)
        self._defaults.setdefault(name, options.get("default", usual))
        self._types.setdefault(name, type)

    def add_argument_group(self, *args, **options):
        return self

    add_mutually_exclusive_group = add_argument_group

    def add_subparsers(self, **options):
        return lose(self._defaults)

    def set_defaults(self, **values):
        self._overrides.update(values)

    def get_default(self, name):
        return {**self._defaults, **self._overrides}.get(name)

    def parse_known_args(self, args=None, namespace=None):
        namespace = Namespace() if namespace is None else namespace
        for name, value in {**self._defaults, **self._overrides}.items():
            if not hasattr(namespace, name):
                convert = self._types.get(name) if isinstance(value, str) else None
                setattr(namespace, name, value if convert is None else convert(value))
        if args:
            lose(namespace)
        return namespace, []

    def parse_args(self, args=None, namespace=None):
        return self.parse_known_args(args, namespace)[0]
