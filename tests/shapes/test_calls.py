"""`--shape` and `tree.summary` on whole networks."""

import json
import runpy
import shutil
import subprocess
from pathlib import Path

import irtool
import mindspore as ms
import pytest
import torch
from support.graphs import graph_of, layers, network
from support.program import PROJECT, run, write_files
from torch.utils.flop_counter import FlopCounterMode

RESNET = str(PROJECT / "samples/resnet.py")


def call(source, *shapes):
    write_files({"net.py": source})
    return graph_of("net.py:Net()", *(f"--shape={shape}" for shape in shapes))


def built():
    return runpy.run_path("net.py")["Net"]()


def hugging_face(kind, architecture, **settings):
    config = {"model_type": kind, "architectures": [architecture], **settings}
    write_files({"model/config.json": json.dumps(config)})
    return "model"


def test_sizes_with_names_keep_their_arithmetic():
    init = "self.conv = nn.Conv2d(3, 8, 3, 2, 1)\nself.fc = nn.Linear(8, 2)"
    forward = "y = self.conv(x)\nb, c, h, w = y.shape\nreturn y, self.fc(y.view(b, c, -1).mT)"
    fields = call(network(init, forward), "Bx3xHx32").fields
    assert [each["shape"] for each in fields["outputs"]] == [
        ["B", 8, "(H + 1) // 2", 16],
        ["B", "16 * ((H + 1) // 2)", 2],
    ]
    with FlopCounterMode(display=False) as counter:
        built()(torch.ones(3, 3, 9, 32))
    assert eval(fields["macs"], {"B": 3, "H": 9}) == counter.get_total_flops() // 2


def test_a_size_that_depends_on_data_is_a_fresh_name():
    fields = call(network(layers("a"), "return self.a(x[x[:, 0] > 0])"), "8x4").fields
    assert (fields["outputs"][0]["shape"], fields["macs"]) == (["n1", 4], "16 * n1")


def test_only_the_arm_that_runs_is_drawn():
    forward = """
        if x.dim() == 3 and mask is None and not self.training:
            return self.a(x)
        return self.b(x)"""
    source = network(layers("a", "b"), forward, inputs="x, mask=None")
    assert call(source, "Bx2x4").layers == ["a"]
    assert call(source, "2x4").layers == call(source, "1x2x4", "mask=2:bool").layers == ["b"]


def test_arms_that_differ_leave_the_numbers_unknown():
    forward = "return self.a(x) if x.sum() > 0 else x[:1]"
    fields = call(network(layers("a"), forward), "2x4").fields
    assert fields["macs"] is None
    assert fields["outputs"] in (None, [{"shape": [None, 4], "dtype": "float32"}])


def test_no_total_is_given_after_track_was_lost_in_the_constructor():
    source = network(layers("a") + "\nelsewhere.patch(self)", "return x", before="import elsewhere")
    fields = call(source, "2x4").fields
    assert (fields["parameters"], fields["macs"]) == (None, None)


def test_a_total_with_unknown_parts_says_so():
    init = layers("a") + "\nself.b = elsewhere.Layer(4)"
    source = network(init, "return self.b(self.a(x))", before="import elsewhere")
    fields = call(source, "2x4").fields
    assert (fields["parameters"], fields["macs"], fields["outputs"]) == (None, None, None)
    last = run("show", "net.py", "--shape=2x4").out.splitlines()[-1]
    assert "20 parameters and some that are not known, multiply-adds not known" in last


@pytest.mark.parametrize(
    "init",
    [
        "self.b.weight = self.a.weight",
        "self.b = self.a",
        "self.b.bias = None",
        "self.more = nn.ParameterList([torch.ones(3), nn.Parameter(torch.zeros(2, 2))])",
        "self.register_buffer('table', torch.ones(9))\nself.plain = [nn.Linear(2, 2)]",
        "self.b.weight.data = torch.ones(4, 9)",
        "del self.b._parameters['weight']\nself.b.weight = torch.ones(4, 4)",
        "self.b = nn.utils.parametrizations.weight_norm(self.b)",
    ],
)
def test_parameters_count_as_the_framework_counts_them(init):
    fields = call(network(layers("a", "b") + "\n" + init, "return self.a(x)"), "2x4").fields
    assert fields["parameters"] == sum(each.numel() for each in built().parameters())


def test_mindspore_puts_a_tensor_into_the_parameter_that_it_replaces():
    source = """
from mindspore import nn, ops

class Net(nn.Conv2d):
    def __init__(self):
        super().__init__(3, 4, 3, 2)
        self.weight = ops.ones(self.weight.shape)

    def construct(self, x):
        return self.conv2d(x, self.weight * 2)
"""
    fields, real = call(source, "1x3x7x8").fields, built()
    assert fields["parameters"] == sum(each.size for each in real.get_parameters())
    assert tuple(fields["outputs"][0]["shape"]) == real(ms.ops.ones((1, 3, 7, 8))).shape


def test_a_mask_cut_to_a_named_length():
    init = "self.register_buffer('mask', torch.ones(1, 16, 16))"
    forward = "n = x.size(1)\nreturn (x @ x.mT).masked_fill(self.mask[:, :n, :n] == 0, 0) @ x"
    fields = call(network(init, forward), "BxTx4").fields
    assert (fields["outputs"][0]["shape"], fields["macs"]) == (["B", "T", 4], "8 * B * T * T")


WIDER = """
    class Wider(nn.Linear):
        def train(self, mode=True):
            self.is_merged = not mode
            return super().train(mode)

        def forward(self, x):
            return x.repeat(1, 2) if self.is_merged and not self.training else x

    class Padded(nn.Conv1d):
        def _conv_forward(self, x, weight, bias):
            return super()._conv_forward(F.pad(x, (1, 1)), weight, bias)

    class Scaled(nn.Linear):
        def reset_parameters(self):
            self.scale = nn.Parameter(torch.ones(3))
    """


@pytest.mark.parametrize(
    ("init", "forward"),
    [
        ("self.a = Wider(4, 4)", "return self.a(x)"),
        ("self.a = Padded(2, 2, 3)", "return self.a(x)"),
        ("self.a = Scaled(4, 4)", "return self.a(x)"),
        ("self.a = nn.Embedding.from_pretrained(torch.ones(5, 4))", "return self.a(x.long())"),
        ("self.a = nn.utils.skip_init(nn.Linear, 4, 3)", "return self.a(x)"),
        ("self.a = [nn.ReLU()]", "return x.t() if self.a[0].training else x"),
        ("pass", "y = torch.empty(0)\ntorch.mm(x, x.t(), out=y)\nreturn y"),
        ("pass", "x.contiguous().t_()\nreturn x"),
        ("pass", "try:\n    return x.t().view(8)\nexcept RuntimeError:\n    return x"),
        ("pass", "with contextlib.suppress(RuntimeError):\n    x = x.view(3, 3)\nreturn x"),
        ("pass", "return x[[[0, 1], [1, 2]]]"),
        (
            "self.a = nn.Linear(4, 8)",
            "for _ in range(int(x.min() < 0)):\n    x = self.a(x)\nreturn x",
        ),
        (
            "self.a = nn.Sequential(*[nn.Linear(4, n) for n in list({16, 3, 8})[:1]])",
            "return self.a(x)",
        ),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_unusual_code_gets_the_right_number_or_none(init, forward):
    source = "import contextlib\n" + network(init, forward, before=WIDER)
    fields, real = call(source, "2x4").fields, built().eval()
    assert fields["errors"] == []
    assert fields["parameters"] in (None, sum(each.numel() for each in real.parameters()))
    shape = list(real(torch.ones(2, 4)).shape)
    found = (fields["outputs"] and fields["outputs"][0]["shape"]) or [None] * len(shape)
    assert [a or b for a, b in zip(found, shape)] == shape
    assert len(found) == len(shape)


def test_a_hook_may_change_a_shape():
    init = layers("a") + "\nself.a.register_forward_hook(lambda layer, args, y: y[:1])"
    assert call(network(init, "return self.a(x)"), "2x4").fields["outputs"][0]["shape"] == [1, 4]


def test_a_hook_that_is_removed_does_not_run():
    init = layers("a") + "\nself.a.register_forward_hook(lambda layer, args, y: y[:1]).remove()"
    graph = call(network(init, "return self.a(x)"), "2x4")
    assert (graph.fields["outputs"][0]["shape"], graph.wiring) == ([2, 4], {"x>a", "a>return"})


def test_an_autograd_function_gives_what_its_forward_does():
    before = """
        class Half(torch.autograd.Function):
            @staticmethod
            def forward(ctx, x):
                ctx.save_for_backward(x)
                return x[:, ::2]
        """
    fields = call(network("pass", "return Half.apply(x)", before=before), "2x4").fields
    assert fields["outputs"][0]["shape"] == [2, 2]


def test_a_llama_is_one_block_with_two_residuals():
    folder = hugging_face("llama", "LlamaForCausalLM")
    result = run("show", folder, "--shape", "input_ids=BxT:int64")
    rows = result.out.splitlines()
    assert result.err == ""
    assert sum("LlamaDecoderLayer" in row for row in rows) == 1
    assert "LlamaDecoderLayer ×32" in result.out
    assert sum(" + " in row[:60] for row in rows[:-1]) == 2
    assert "B×T×32000" in rows[-4]
    assert "6,738,415,616 parameters" in rows[-1]


def test_gpt2_has_the_numbers_of_a_real_run():
    import transformers

    folder = hugging_face("gpt2", "GPT2LMHeadModel", n_layer=2, n_embd=48, vocab_size=100)
    fields = graph_of(folder, "--shape", "input_ids=2x7:int64").fields
    config = transformers.AutoConfig.from_pretrained(folder, attn_implementation="eager")
    real = transformers.GPT2LMHeadModel(config).eval()
    with FlopCounterMode(display=False) as counter:
        logits = real(torch.ones(2, 7, dtype=torch.long)).logits
    assert fields["parameters"] == real.num_parameters()
    assert fields["macs"] == counter.get_total_flops() // 2
    assert fields["outputs"] == [{"shape": list(logits.shape), "dtype": "float32"}]
    assert not [node for node in fields["nodes"] if node["kind"] == "branch"]


@pytest.mark.parametrize(
    ("shapes", "complaint"),
    [
        (["1x3", "2x3"], "takes fewer arguments"),
        (["y=1x3"], "has no argument `y`"),
        (["1x3", "x=1x3"], "is given `x` twice"),
        (["1x-3"], "is not like"),
        (["1xx3"], "is not like"),
        (["1x3:real"], "needs one of the dtypes"),
        (["max_lenx3"], "write the names in capitals"),
    ],
)
def test_a_bad_shape_is_refused(shapes, complaint):
    result = run("show", RESNET, *(f"--shape={shape}" for shape in shapes))
    assert (result.status, result.out) == (2, "")
    assert complaint in result.err


@pytest.mark.parametrize("is_live", [False, True])
def test_summary(is_live):
    real = runpy.run_path(RESNET)["ResNet"]().eval()
    tree = irtool.SymbolTree.create(real) if is_live else irtool.SymbolTree.load(RESNET, "ResNet")
    summary = tree.summary((2, 3, 16, 16))
    with FlopCounterMode(display=False) as counter:
        assert summary.outputs == [tuple(real(torch.ones(2, 3, 16, 16)).shape)]
    assert summary.macs == counter.get_total_flops() // 2
    assert summary.parameters == sum(each.numel() for each in real.parameters())
    assert f"{summary.macs:,} multiply-adds" in repr(summary)
    assert summary._repr_html_().startswith("<pre>")
    assert tree.summary(x=("B", 3, "H", "W")).outputs == [("B", 10)]
    assert tree.at("stem").summary(torch.ones(1, 3, 8, 8)).outputs == [(1, 8, 6, 6)]


def test_summary_of_a_live_cell():
    net = ms.nn.SequentialCell(ms.nn.Conv2d(3, 4, 3, 2), ms.nn.BatchNorm2d(4), ms.nn.MaxPool2d(2))
    summary = irtool.SymbolTree.create(net).summary("1x3x9x9")
    assert summary.outputs == [net(ms.ops.ones((1, 3, 9, 9))).shape]


def test_summary_follows_an_edit():
    tree = irtool.SymbolTree.create(runpy.run_path(RESNET)["ResNet"]())
    head = tree.get_node("head")
    tree.replace(
        head,
        [irtool.Node.create_call_cell(torch.nn.Linear(8, 3), head.get_targets(), head.get_args())],
    )
    assert tree.summary((1, 3, 8, 8)).outputs == [(1, 3)]


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_no_arrow_crosses_a_title(monkeypatch):
    """A wrapper keeps what Graphviz is given last, and that is laid out again."""
    write_files({"bin/dot": f'#!/bin/sh\ntee last.dot | {shutil.which("dot")} "$@"\n'})
    Path("bin/dot").chmod(0o755)
    arguments = ["graph", hugging_face("llama", "LlamaModel"), "--shape=input_ids=BxT:int64"]
    plain = run(*arguments, "--format", "dot").out
    monkeypatch.setenv("PATH", str(Path("bin").absolute()), prepend=":")
    assert run(*arguments, "-o", "llama.svg").status == 0
    assert crossings(Path("last.dot").read_text()) == 0
    assert crossings(plain) > 0


def crossings(source):
    drawn = subprocess.run(
        ["dot", "-Tjson"], input=source.encode(), capture_output=True, check=True
    )
    graph = json.loads(drawn.stdout)
    words = [
        (*op["pt"], op["width"])
        for frame in graph["objects"]
        for op in frame["_ldraw_"]
        if frame["name"].startswith("cluster") and op["op"] == "T"
    ]
    points = [
        [sum(w * p[axis] for w, p in zip(weights, op["points"][i : i + 4])) for axis in (0, 1)]
        for edge in graph["edges"]
        for op in edge["_draw_"]
        if op["op"] == "b"
        for i in range(0, len(op["points"]) - 1, 3)
        for t in (step / 50 for step in range(51))
        for weights in [((1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t**3)]
    ]
    return sum(x < px < x + width and y < py < y + 9 for x, y, width in words for px, py in points)
