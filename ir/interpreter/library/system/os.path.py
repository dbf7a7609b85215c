import _irtool

sep = "/"


def join(path, *parts):
    path = str(path)
    for part in map(str, parts):
        if part.startswith("/") or not path:
            path = part
        else:
            path += part if path.endswith("/") else "/" + part
    return path


def split(path):
    head, slash, tail = str(path).rpartition("/")
    return head.rstrip("/") or slash, tail


def splitext(path):
    path = str(path)
    at = path.rfind(".")
    return (path[:at], path[at:]) if at > path.rfind("/") + 1 else (path, "")


def expanduser(path):
    return _irtool.unknown("str") if str(path).startswith("~") else str(path)


# fmt: off
def dirname(path): return split(path)[0]
def basename(path): return split(path)[1]
def realpath(path): return _irtool.real_path(str(path) or ".")
def isabs(path): return str(path).startswith("/")
def exists(path): return _irtool.kind_of_path(str(path)) != ""
def isfile(path): return _irtool.kind_of_path(str(path)) == "file"
def isdir(path): return _irtool.kind_of_path(str(path)) == "folder"
# fmt: on


# These name the same file as Python's do.
abspath = normpath = realpath


def relpath(path, start="."):
    return realpath(path)
