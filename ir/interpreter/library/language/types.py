import _irtool

FunctionType = LambdaType = _function
BuiltinFunctionType = _builtin_function
GeneratorType = _generator
MethodType = _method
NoneType = _NoneType
MappingProxyType = dict


class ModuleType:
    def __init__(self, name, doc=None):
        self.__name__ = name


class SimpleNamespace:
    def __init__(self, **entries):
        vars(self).update(entries)


class CodeType:
    _unmodelled = "*"

    def __init__(self, function):
        parameters = _irtool.parameters(function)
        self._function, self.co_name = function, function.__name__
        self.co_argcount = len([name for name, kind, _ in parameters if kind < 2])
        named = [name for name, kind, _ in parameters if kind in (0, 1, 3)]
        self.co_varnames = (*named, *(name for name, kind, _ in parameters if kind in (2, 4)))
