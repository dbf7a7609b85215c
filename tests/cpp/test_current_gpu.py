"""`type()` meant the current GPU, and what replaces it means the tensor's own."""

from support import cpp

PLACING = {
    "at::zeros({2}, x.type());": "at::zeros({2}, x.options());",
    "at::ones({2}, x.type().options());": "at::ones({2}, x.options());",
    "at::eye(2, x.type().toScalarType(at::kInt));": "at::eye(2, x.options().dtype(at::kInt));",
    "x.type().tensor({5});": "x.new_empty({5});",
    "x.toType(y.type());": "x.to(y.options());",
    "x.type().ones({4});": "x.new_ones({4});",
}


def unit(statements):
    return cpp.ATEN + "void f(at::Tensor x, at::Tensor y) {\n" + "\n".join(statements) + "\n}\n"


def test_a_fix_that_places_a_tensor_is_unsafe():
    cpp.write({"a.cpp": unit(PLACING)})
    findings = cpp.rewrite("a.cpp").json["findings"]
    assert cpp.read("a.cpp") == unit(PLACING)
    assert [(each["fix"], "current GPU" in cpp.notes_of(each)) for each in findings] == [
        ("unsafe", True)
    ] * len(PLACING)

    # C++ has had `new_ones` only since 1.10.
    cpp.rewrite("a.cpp", "--unsafe", "--to", "torch=1.9")
    assert cpp.read("a.cpp") == unit([*[*PLACING.values()][:-1], [*PLACING][-1]])
