"""Input past a stated limit is refused in little time and memory, and input below one is done."""

import resource
from pathlib import Path

import pytest
from support.program import FIXED, NETWORK, run

CELL = (
    "from mindspore import Tensor, nn\nclass Net(nn.Cell):\n    def construct(self, x: Tensor):\n"
)
CALL = "x.sum(axis=1)"


def confined(*arguments):
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))

    return run(*arguments, preexec_fn=limit_memory, timeout=60)


def nested_ifs(depth):
    lines = [" " * (8 + level) + "if x:\n" for level in range(depth)]
    return CELL + "".join(lines) + " " * (8 + depth) + CALL + "\n"


PAST = {
    "limit of 32 MiB": "#" * (32 << 20) + "\n",
    "200 nested brackets": "(" * 1_000_000,
    "too many levels of indentation": nested_ifs(100),
    "nested": "-" * 1_000_000 + "x",
}
BELOW = {
    "size": NETWORK + "# padding\n" * 3_300_000,
    "brackets": f"{CELL}        return {'(' * 199}{CALL}{')' * 199}\n",
    "indentation": nested_ifs(97),
    "signs": f"{CELL}        return ({'-' * 2900}x).sum(axis=1)\n",
    "chain": f"{CELL}        return x{'.abs()' * 50_000}.sum(axis=1)\n",
    "findings": CELL + f"        x = {CALL}\n" * 20_000,
}


@pytest.mark.parametrize("cause", PAST)
def test_past_a_limit(cause):
    Path("huge.py").write_text(PAST[cause])
    Path("net.py").write_text(NETWORK)
    result = confined("rewrite", "-w", ".")
    assert (result.status, cause in result.err, len(result.err) < 1000) == (2, True, True)
    assert Path("net.py").read_text() == FIXED


@pytest.mark.parametrize("shape", BELOW)
def test_below_the_limits(shape):
    Path("net.py").write_text(BELOW[shape])
    assert confined("rewrite", "-w", "net.py").status == 0
    assert Path("net.py").read_text() == BELOW[shape].replace("axis=", "dim=")


def test_endless_input_is_refused():
    result = confined("check", "/dev/zero")
    assert (result.status, "limit of 32 MiB" in result.err) == (2, True)


def test_a_network_of_a_billion_layers_is_cut_short():
    Path("net.py").write_text(
        "from torch import nn\n"
        "def tower(depth):\n"
        "    return nn.Sequential(*[tower(depth - 1) for _ in range(10)]) if depth else nn.ReLU()\n"
    )
    result = confined("graph", "net.py:tower(9)")
    assert (result.status, "unresolved" in result.out) == (0, True)
