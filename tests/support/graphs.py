"""Small models to draw, and what their graphs say."""

import json
import textwrap

from support.program import run

HEAD = "import torch\nfrom torch import nn\nfrom torch.nn import functional as F\n"


def network(init, forward, settings="", inputs="x", before=""):
    """The source of a PyTorch class `Net`."""

    def body(text):
        return textwrap.indent(textwrap.dedent(text).strip(), " " * 8)

    return (
        f"{HEAD}{textwrap.dedent(before)}\nclass Net(nn.Module):\n"
        f"    def __init__(self, {settings}):\n        super().__init__()\n{body(init)}\n"
        f"    def forward(self, {inputs}):\n{body(forward)}\n"
    )


def layers(*names):
    return "\n".join(f"self.{name} = nn.Linear(4, 4)" for name in names)


class Graph:
    def __init__(self, text):
        self.fields = json.loads(text)
        self.nodes = self.fields["nodes"]
        names = [node["attribute"] or node["op"].rpartition(".")[2] for node in self.nodes]
        self.named = dict(zip(names, self.nodes))
        self.edges = {(names[e["from"]], names[e["to"]]): e for e in self.fields["edges"]}
        self.layers = [node["attribute"] for node in self.nodes if node["kind"] == "module"]
        self.wiring = {f"{a}>{b}" for a, b in self.edges}


def graph_of(*arguments, **options):
    result = run("graph", *arguments, "--format", "json", **options)
    assert result.status == 0, result.err
    return Graph(result.raw)
