import _irtool


def import_module(name, package=None):
    relative = name.lstrip(".")
    if relative == name:
        return _irtool.import_module(name)
    package = package.rsplit(".", len(name) - len(relative) - 1)[0]
    return _irtool.import_module(package + "." + relative if relative else package)
