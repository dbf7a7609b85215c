class ABCMeta(type):
    def register(cls, subclass):
        cls._registered = (*vars(cls).get("_registered", ()), subclass)
        return subclass

    def __subclasscheck__(cls, subclass):
        own = vars(cls)
        if issubclass(subclass, own.get("_registered", ())):
            return True
        return "_needs" in own and all(hasattr(subclass, name) for name in own["_needs"])


class ABC(metaclass=ABCMeta): ...


def abstractmethod(function):
    return function


abstractproperty = property
abstractclassmethod = classmethod
abstractstaticmethod = staticmethod
