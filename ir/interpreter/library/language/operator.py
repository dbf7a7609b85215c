# fmt: off
def add(a, b): return a + b
def sub(a, b): return a - b
def mul(a, b): return a * b
def matmul(a, b): return a @ b
def truediv(a, b): return a / b
def floordiv(a, b): return a // b
def mod(a, b): return a % b
def pow(a, b): return a ** b
def and_(a, b): return a & b
def or_(a, b): return a | b
def xor(a, b): return a ^ b
def lshift(a, b): return a << b
def rshift(a, b): return a >> b
def eq(a, b): return a == b
def ne(a, b): return a != b
def lt(a, b): return a < b
def le(a, b): return a <= b
def gt(a, b): return a > b
def ge(a, b): return a >= b
def is_(a, b): return a is b
def neg(a): return -a
def not_(a): return not a
def getitem(a, b): return a[b]
def contains(a, b): return b in a
# fmt: on


concat = add
index = int


def itemgetter(*keys):
    return lambda owner: owner[keys[0]] if len(keys) == 1 else tuple(owner[key] for key in keys)


def attrgetter(*paths):
    def get(owner, path):
        for name in path.split("."):
            owner = getattr(owner, name)
        return owner

    if len(paths) == 1:
        return lambda owner: get(owner, paths[0])
    return lambda owner: tuple(get(owner, path) for path in paths)


def methodcaller(name, *args, **kwargs):
    return lambda owner: getattr(owner, name)(*args, **kwargs)
