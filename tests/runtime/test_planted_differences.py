"""`irtool.verify` on pairs of networks that differ in one known way, or in none."""

import importlib
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import irtool
import numpy as np
import pytest
from support import importing, spelling

X = np.random.default_rng(0).standard_normal((6, 4)).astype(np.float32)
BODY = "return self.b(self.relu(self.a(x)))"
BATCH_NORM = "self.bn = nn.BatchNorm1d(4, momentum={})"
BUFFER = "self.register_buffer('{}', ops.ones(4) * {})"
STOP = {"torch": "{}.detach()", "mindspore": "ops.stop_gradient({})"}


def case(check, old, new, old_init="", new_init=None, training=(False, True)):
    return check, (old, old_init), (new, old_init if new_init is None else new_init), training


PLANTED = {
    "another activation": case("outputs", BODY, BODY.replace("relu", "tanh")),
    "swapped layers": case("outputs", BODY, "return self.a(self.relu(self.b(x)))"),
    "a small offset": case("outputs", BODY, BODY + " + 1e-4"),
    "tiny outputs": case("outputs", BODY + " * 1e-12", BODY + " * 1.01e-12"),
    "one element": case("outputs", "return x * 2", "return ops.where(x == x.max(), x, x * 2)"),
    "a shape": case("outputs", BODY + "[:1]", BODY + "[0]"),
    "a dtype": case("outputs", BODY, BODY + ".double()"),
    "integers": case("outputs", "return x.argmax(1)", "return x.argmin(1)"),
    "one more output": case("outputs", "return x, x", "return x, x, x"),
    "a tuple for a tensor": case("outputs", "return x", "return (x,)"),
    "a list for a tuple": case("outputs", "return x, x", "return [x, x]"),
    "a key of the result": case("outputs", "return {'y': x}", "return {'z': x}"),
    "a plain value": case("outputs", "return x, 1", "return x, 2"),
    "NaN on one side": case("outputs", "return x.abs().sqrt()", "return x.sqrt()"),
    "an error": case("outputs", BODY, "return self.a(x[:, :3])"),
    "a changed default": case(
        "outputs",
        "return self.f(x)",
        "return self.f(x)",
        "self.f = nn.LeakyReLU()",
        "self.f = nn.LeakyReLU(0.05)",
    ),
    "train mode only": case(
        "outputs", "return x * 1", "return x * (2 if self.training else 1)", training=(True,)
    ),
    "eval mode only": case(
        "outputs", "return x * 1", "return x * (1 if self.training else 2)", training=(False,)
    ),
    "the dropout rate": case(
        "outputs",
        "return self.drop(x)",
        "return self.drop(x)",
        "self.drop = nn.Dropout(p=0.2)",
        "self.drop = nn.Dropout(p=0.8)",
        training=(True,),
    ),
    "the input's gradient only": case(
        "input gradients", "return self.a(x)", "return self.a(STOP(x))"
    ),
    "a parameter's gradient only": case(
        "parameter gradients", "return x + self.a.bias", "return x + STOP(self.a.bias)"
    ),
    "a hook": case(
        "input gradients",
        "return x * 2",
        "y = x * 2\ny.register_hook(lambda g: g * 10)\nreturn y * 1",
    ),
    "a frozen parameter": case(
        "parameter gradients", BODY, BODY, "", "self.a.bias.requires_grad = False"
    ),
    "a renamed key": case(
        "state keys",
        "return self.c(x)",
        "return self.d(x)",
        "self.c = nn.Dense(4, 2)",
        "self.d = nn.Dense(4, 2)",
        (False,),
    ),
    "an unused parameter": case("state keys", BODY, BODY, "", "self.c = nn.Dense(1, 1)", (False,)),
    "the momentum": case(
        "buffers",
        "return self.bn(x)",
        "return self.bn(x)",
        BATCH_NORM.format(0.1),
        BATCH_NORM.format(0.9),
        (True,),
    ),
    "a constant buffer": case(
        "initial values",
        "return x * self.k",
        "return x * self.k",
        BUFFER.format("k", 2),
        BUFFER.format("k", 3),
        (False,),
    ),
    "one mask for two": case(
        "outputs",
        "return self.drop(self.a(x)) + self.drop(self.b(x))",
        "return self.drop(self.a(x) + self.b(x))",
        "self.drop = nn.Dropout(p=0.5)",
        training=(True,),
    ),
    "a function's dropout rate": case(
        "outputs",
        "return DROP(x, 0.1, self.training)",
        "return DROP(x, 0.9, self.training)",
        training=(True,),
    ),
    "beside a huge mask": case(
        "outputs", "return x.masked_fill(x < 0, -1e9)", "return (x + 1).masked_fill(x < 0, -1e9)"
    ),
    "a plain attribute": case(
        "buffers", "self.aux = x * 1\nreturn x", "self.aux = x * 2\nreturn x"
    ),
    "a constant parameter": case(
        "initial values",
        "return self.f(x)",
        "return self.f(x)",
        "self.f = nn.PReLU(4, 0.25)",
        "self.f = nn.PReLU(4, 0.1)",
        (False,),
    ),
    "the second call only": case(
        "second call",
        "return x * 1",
        "self.seen.append(1)\nreturn x * len(self.seen)",
        "self.seen = [0]; self.seen.pop()",
    ),
    "an overwritten input": case(
        "inputs after the call", "y = x * 1\ny[0] = 0\nreturn y", "x[0] = 0\nreturn x * 1"
    ),
}

HARMLESS = {
    "nothing": (BODY, BODY, ""),
    "another order of sums": (
        "return (self.a(x) + self.b(x)) + x / 3",
        "return self.a(x) + (self.b(x) + x * (1 / 3))",
        "",
    ),
    "dropout": (
        "return self.drop(self.a(x))",
        "y = self.a(x)\nreturn self.drop(y)",
        "self.drop = nn.Dropout(p=0.5)",
    ),
    "dropout as a function": (
        "return self.drop(x)",
        "return DROP(x, 0.5, self.training)",
        "self.drop = nn.Dropout(p=0.5)",
    ),
    "noise": ("return self.a(x) + ops.randn_like(x)", "return ops.randn_like(x) + self.a(x)", ""),
    # The bias has no gradient but for rounding, which differs.
    "a bias before BatchNorm": (
        "return self.bn(self.a(x))",
        "return self.bn(self.a(x) / 3 * 3)",
        BATCH_NORM.format(0.1),
    ),
    "a mask of infinities": ("return x.masked_fill(x < 0, float('-inf'))",) * 2 + ("",),
    "a nested result": ("return {'y': (self.a(x), None), 'n': 3}",) * 2 + ("",),
}


@pytest.fixture
def build(on_cpu, tmp_path):
    def network(body, init=""):
        stop = STOP[on_cpu.framework].format("v")
        text = spelling.source(spelling.network_text(body, init), on_cpu.framework)
        drop = "nn.functional.dropout" if on_cpu.framework == "torch" else "ops.dropout"
        text += f"\n\nDROP = {drop}\n\n\ndef STOP(v):\n    return {stop}\n"
        return importing.load(text, tmp_path).Net()

    return network


@pytest.fixture
def x(on_cpu):
    return importlib.import_module(on_cpu.framework).Tensor(X.copy())


def differing(report, name):
    return tuple(c.training for c in report.checks if (c.name, c.status) == (name, "differs"))


@pytest.mark.parametrize("kind", PLANTED)
def test_planted_difference_is_found(build, x, kind):
    check, old, new, training = PLANTED[kind]
    report = irtool.verify(build(*old), build(*new), x, mode="eager")
    assert not report
    assert differing(report, check) == training, report
    assert check == "outputs" or not differing(report, "outputs"), report


@pytest.mark.parametrize("kind", HARMLESS)
def test_no_false_alarm(build, x, kind):
    old, new, init = HARMLESS[kind]
    report = irtool.verify(build(old, init), build(new, init), x)
    assert report, report
    skipped = {(check.name, check.mode) for check in report.checks if check.status != "equal"}
    # Graph mode draws these from generators of its own.
    is_random = kind in ("noise", "dropout as a function")
    assert {mode for _, mode in skipped} <= ({"graph"} if is_random else set()), report


def test_nan_on_both_sides_proves_nothing(build, x):
    report = irtool.verify(build("return x.sqrt()"), build("return x.sqrt()"), x, mode="eager")
    assert not report
    assert {c.status for c in report.checks if c.name == "outputs"} == {"skipped"}
    assert "NaN on both sides" in str(report)


def test_zeros_on_both_sides_prove_nothing(build, x):
    old, new = (build(f"return self.{layer}(x) * 0") for layer in ("relu", "tanh"))
    report = irtool.verify(old, new, x, mode="eager")
    assert not report
    assert "every value is zero" in str(report)


def test_every_part_of_a_result_is_compared(build, x):
    init = "self.box = type('Box', (), {'__slots__': ('items',)})"
    body = "box = self.box()\nbox.items = __import__('collections').deque([x * {}])\nreturn x, box"
    old, new = (build(body.format(k), init) for k in (2, 3))
    assert differing(irtool.verify(old, new, x, mode="eager"), "outputs")
    hidden = build("return __import__('types').SimpleNamespace(x=x, rest=iter([x]))")
    assert not irtool.verify(hidden, hidden, x, mode="eager")


def test_a_difference_far_into_a_large_tensor_is_found(build, x):
    body = "y = x.reshape(-1).tile((30000,))\ny[-1] = {}\nreturn y"
    report = irtool.verify(build(body.format(1)), build(body.format(2)), x, mode="eager")
    assert "in 1 of 720000 values, as 1 in OLD and 2 in NEW" in message_of(report, "outputs")


def test_threads_that_build_and_verify_at_once(build, x):
    layers = "self.drop = nn.Dropout(p=0.5)"
    classes = [type(build("return self.drop(self.b(self.drop(self.a(x))))", layers)) for _ in "ab"]

    def check(_):
        return irtool.verify(*(cls() for cls in classes), x, mode="eager")

    with ThreadPoolExecutor(4) as pool:
        reports = list(pool.map(check, range(8)))
    assert {check.status for report in reports for check in report.checks} == {"equal"}


def test_what_old_cannot_do_is_skipped(build, x):
    body = "assert not self.training\nreturn self.a(x)"
    report = irtool.verify(build(body), build(body), x, mode="eager")
    assert {(c.training, c.status) for c in report.checks} == {(False, "equal"), (True, "skipped")}
    assert "could not be compared" in str(report)


def test_numbers_that_no_seed_repeats_prove_nothing(build, x):
    body = "import os\nreturn x * int.from_bytes(os.urandom(4), 'big')"
    report = irtool.verify(build(body), build(body), x, mode="eager")
    assert not report
    assert "differs" not in {check.status for check in report.checks}


def test_a_changed_container_of_inputs_is_found(build, x):
    old, new = build("return x[0] * 2"), build("return x.pop() * 2")
    assert differing(irtool.verify(old, new, [x], mode="eager"), "inputs after the call")


def test_helper_objects_are_left_as_they_were(build, x):
    init = (
        "import types; self.cache = types.SimpleNamespace(calls=0); self.hidden = [nn.Dense(4, 4)]"
    )
    network = build("self.cache.calls += 1\nself.hidden[0].seen = 1\nreturn x * 1", init)
    assert irtool.verify(network, network, x, mode="eager")
    assert (network.cache.calls, hasattr(network.hidden[0], "seen")) == (0, False)


def test_tolerances_can_be_given(build, x):
    old, new = build(BODY), build(BODY + " + 1e-4")
    assert irtool.verify(old, new, x, mode="eager", atol=1e-3)
    assert not irtool.verify(old, new, x, mode="eager", atol=1e-5, rtol=0)


def place(network, text):
    path = Path(f"{type(network).__module__}.py")
    return f"{path}:{path.read_text().partition(text)[0].count(chr(10)) + 1}"


def message_of(report, name):
    return next(c.message for c in report.checks if (c.name, c.status) == (name, "differs"))


def test_the_first_layer_that_parts_is_named(build, x):
    body = "y = self.a(x)\ny = self.f(y)\nreturn self.b(y)"
    old, new = (build(body, f"self.f = nn.LeakyReLU({slope})") for slope in (0.1, 0.2))
    message = message_of(irtool.verify(old, new, x, mode="eager"), "outputs")
    assert f"in `f` (LeakyReLU, {place(new, 'self.f(y)')})" in message


def test_a_change_between_layers_is_named_by_its_line(build, x):
    old, new = (build(f"y = self.a(x)\ny = y * {k}\nreturn self.b(y)") for k in (2, 3))
    message = message_of(irtool.verify(old, new, x, mode="eager"), "outputs")
    assert "after `a`" in message
    assert "before `b`" in message
    assert f"changed line {place(new, 'y * 3')}" in message


def test_changed_lines_that_never_ran_are_listed(build, x):
    old, new = (build(f"if x.ndim > 2:\n    x = x * {k}\nreturn x + 1  # {k}") for k in (2, 3))
    report = irtool.verify(old, new, x, mode="eager")
    assert [f"{each.path}:{each.line}" for each in report.unreached] == [place(new, "x * 3")]


def state_of(network, framework):
    if framework == "torch":
        return {key: tensor.tolist() for key, tensor in network.state_dict().items()}
    return {key: tensor.asnumpy().tolist() for key, tensor in network.parameters_and_names()}


def test_both_networks_are_left_as_they_were(on_cpu, build, x):
    init = BATCH_NORM.format(0.5) + "; self.seen = [0]; self.drop = nn.Dropout(p=0.5)"
    networks = [
        build("self.seen.append(1)\nx[0] = 1\nreturn self.drop(self.bn(self.a(x)))", init)
        for _ in range(2)
    ]

    def everything():
        states = [
            (state_of(n, on_cpu.framework), n.training, n.bn.training, n.seen[:]) for n in networks
        ]
        return states, x.tolist(), random.getstate(), np.random.get_state()[1].tolist()

    before = everything()
    assert irtool.verify(*networks, x, mode="eager")
    assert everything() == before
    assert all(getattr(network.a.weight, "grad", None) is None for network in networks)


def test_an_edited_network_is_compared_with_its_original(build, x):
    network = build(BODY)
    tree = irtool.SymbolTree.create(network)
    assert irtool.verify(network, tree.get_network(), x)
    tree.bypass("relu")
    report = irtool.verify(network, tree.get_network(), x, mode="eager")
    assert "`relu`" in message_of(report, "outputs")


def test_nested_and_named_inputs(on_cpu, x, tmp_path):
    text = """
    class Net(nn.Cell):
        def construct(self, pair, scale=1):
            return (pair[0] * {}) * scale
    """
    old, new = (
        importing.load(spelling.source(text.format(second), on_cpu.framework), tmp_path).Net()
        for second in ("pair[1]", "pair[1].abs()")
    )
    assert irtool.verify(old, old, [x, x + 1], keywords={"scale": 2})
    assert not irtool.verify(old, new, [x, x], keywords={"scale": 2}, mode="eager")


def test_misuse_raises_typed_errors(build, x):
    network = build(BODY)
    for arguments, options, kind, words in [
        ((network, "net", x), {}, TypeError, "must be a Cell or a Module"),
        ((network, network, x), {"mode": "fast"}, ValueError, "eager"),
        ((network, network, x), {"rtol": -1}, ValueError, "rtol"),
        ((network, network), {}, RuntimeError, "missing a required argument"),
        (
            (network, network, x[:, :3]),
            {"mode": "eager"},
            RuntimeError,
            place(network, "return self.b"),
        ),
    ]:
        with pytest.raises(kind, match=words) as raised:
            irtool.verify(*arguments, **options)
        assert isinstance(raised.value, irtool.Error)
