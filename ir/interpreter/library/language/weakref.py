WeakKeyDictionary = WeakValueDictionary = dict
WeakSet = set


def ref(value, callback=None):
    return lambda: value


def proxy(value, callback=None):
    return value
