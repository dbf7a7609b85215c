"""Its other functions are in ../builtins/numbers.cc."""

pi = 3.141592653589793
e = 2.718281828459045
inf = float("inf")
nan = float("nan")


def pow(base, exponent):
    return float(base) ** exponent


def prod(items, start=1):
    for item in items:
        start = start * item
    return start


def gcd(a=0, b=0, *more):
    while b:
        a, b = b, a % b
    return gcd(a, *more) if more else abs(a)


def lcm(a, b):
    return abs(a * b) // gcd(a, b)


def isqrt(value):
    return int(value**0.5)


def fabs(value):
    return float(abs(value))


def isinf(value):
    return abs(value) == inf


def isnan(value):
    return value != value


def isclose(a, b, *, rel_tol=1e-9, abs_tol=0.0):
    return abs(a - b) <= max(rel_tol * max(abs(a), abs(b)), abs_tol)
