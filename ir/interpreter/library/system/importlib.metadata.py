import _irtool


class PackageNotFoundError(ModuleNotFoundError): ...


def version(name):
    found = _irtool.version_of(name)
    # The frameworks need not be installed to follow a model.
    if found == "" and name not in ("torch", "mindspore"):
        raise PackageNotFoundError(name)
    return found or _irtool.unknown("str")
