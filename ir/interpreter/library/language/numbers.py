from abc import ABC


class Number(ABC):
    _registered = (int, float)


class Integral(Number):
    _registered = (int,)


Real = Complex = Number
