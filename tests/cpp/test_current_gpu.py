"""`type()` meant the current GPU, and `options()` means the tensor's own."""

from support import cpp

KEPT = {
    "at::zeros({2}, x.type());": "at::zeros({2}, x.options().device(x.device().type()));",
    "at::eye(2, p->type().options());": "at::eye(2, p->options().device(p->device().type()));",
    "x.type().tensor();": "x.new_empty({0}, x.options().device(x.device().type()));",
}
# The tensor cannot be named twice, or `to` would differ either way.
DOUBTED = {
    "at::zeros({2}, x.t().type());": "at::zeros({2}, x.t().options());",
    "x.toType(p->type());": "x.to(p->options());",
    "x.t().type().ones({4});": "x.t().new_ones({4});",
}


def unit(*groups):
    statements = "\n".join(statement for group in groups for statement in group)
    return cpp.ATEN + "void f(at::Tensor x, at::Tensor* p) {\n" + statements + "\n}\n"


def test_a_safe_fix_keeps_the_current_gpu():
    cpp.write({"a.cpp": unit(KEPT, DOUBTED)})
    findings = cpp.rewrite("a.cpp").json["findings"][len(KEPT) :]
    assert cpp.read("a.cpp") == unit(KEPT.values(), DOUBTED)
    assert [(each["fix"], "current GPU" in cpp.notes_of(each)) for each in findings] == [
        ("unsafe", True)
    ] * len(DOUBTED)

    # C++ has had `new_ones` only since 1.10.
    cpp.rewrite("a.cpp", "--unsafe", "--to", "torch=1.9")
    assert cpp.read("a.cpp") == unit(KEPT.values(), [*DOUBTED.values()][:-1], [*DOUBTED][-1:])
