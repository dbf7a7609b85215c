from _irtool import lose, parse_json

JSONDecodeError = ValueError


def _hooked(value, hook):
    if isinstance(value, dict):
        return hook({key: _hooked(item, hook) for key, item in value.items()})
    return [_hooked(item, hook) for item in value] if isinstance(value, list) else value


def loads(text, object_hook=None, **others):
    if others:
        return lose()
    return _hooked(parse_json(text), object_hook) if object_hook else parse_json(text)


def load(file, **options):
    return loads(file.read(), **options)
