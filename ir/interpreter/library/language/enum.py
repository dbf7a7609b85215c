from _irtool import is_known, unknown


class auto: ...


class EnumMeta(type):
    def __new__(metaclass, name, bases, members, **keywords):
        def is_member(key, value):
            is_code = is_known(value) and hasattr(type(value), "__get__")
            return not key.startswith("_") and not is_code

        values = {key: value for key, value in members.items() if is_member(key, value)}
        rest = {key: value for key, value in members.items() if key not in values}
        cls = type.__new__(metaclass, name, bases, {**rest, "_member_map_": {}}, **keywords)
        for key, value in values.items():
            if is_known(value) and type(value) is auto:
                value = cls._next_value(key, [each._value_ for each in cls])
            is_plain = is_known(value) and isinstance(value, (int, str))
            same = [each for each in cls if each._value_ == value] if is_plain else []
            member = same[0] if same else cls._new_member(key, value)
            cls._member_map_[key] = member
            setattr(cls, key, member)
        return cls

    def __call__(cls, value, names=None):
        if names is not None:
            names = names.replace(",", " ").split() if isinstance(names, str) else names
            pairs = (
                names
                if isinstance(names, dict)
                else [(n, auto()) if type(n) is str else n for n in names]
            )
            return type(cls)(value, (cls,), dict(pairs))
        for member in cls:
            if member is value or member._value_ == value:
                return member
        found = cls._missing_(value)
        if found is None:
            raise ValueError("it is no member of " + cls.__name__)
        return found

    def __getitem__(cls, name):
        return cls._member_map_[name]

    def __iter__(cls):
        return (member for key, member in cls._member_map_.items() if member._name_ == key)

    def __len__(cls):
        return len(list(cls))

    def __bool__(cls):
        return True

    def __contains__(cls, member):
        return any(member is each for each in cls)

    @property
    def __members__(cls):
        return cls._member_map_


EnumType = EnumMeta


class Enum(metaclass=EnumMeta):
    @classmethod
    def _next_value(cls, name, earlier):
        return earlier[-1] + 1 if earlier else 1

    @classmethod
    def _new_member(cls, name, value):
        arguments = value if type(value) is tuple else (value,)
        member = cls.__new__(cls, *arguments)
        vars(member).setdefault("_value_", value)
        member._name_ = name
        member.__init__(*arguments)
        return member

    @classmethod
    def _missing_(cls, value): ...

    @property
    def name(self):
        return self._name_

    @property
    def value(self):
        return self._value_

    def __str__(self):
        return type(self).__name__ + "." + self._name_

    def __copy__(self):
        return self

    def __deepcopy__(self, memo):
        return self


class IntEnum(int, Enum):
    def __str__(self):
        return unknown("str")  # Python's releases differ.


class StrEnum(str, Enum):
    @classmethod
    def _next_value(cls, name, earlier):
        return name.lower()

    def __str__(self):
        return self._value_


def unique(cls):
    return cls
