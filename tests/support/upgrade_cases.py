"""The examples of the upgrade rules and the written cases, and how one is run.

The old frameworks import this too, so it needs only Python 3.6 and no irtool.
"""

import importlib.util
import sys
import textwrap
from pathlib import Path

from support import cases

IMPORTS = {
    "mindspore": "import numpy as np\nimport mindspore as ms\n"
    "from mindspore import Tensor, nn, ops\n",
    "torch": "import torch\nimport torch.nn.functional as F\nfrom torch import Tensor, nn\n",
    "numpy": "import numpy as np\nfrom numpy import array as Tensor\n",
}


def source(framework, body):
    head = IMPORTS[framework] + "def example(x: Tensor, m: Tensor, image):\n    y = None\n"
    return head + textwrap.indent(body, "    ") + "    return y\n"


def written_cases():
    for name, fields, body, parts in cases.read("upgrades"):
        yield (
            name,
            fields["framework"],
            fields["fix"],
            fields.get("from", ""),
            body,
            parts.get("meant", ""),
        )


def release_cases():
    """The package, its first release, the `--from` and the source of each."""
    for package, fields, body, _ in cases.read("releases"):
        framework = "torch" if package == "torchvision" else package
        for line in filter(None, body.splitlines()):
            yield package, fields["first"], fields.get("from", ""), source(framework, line + "\n")


def plain(value):
    if isinstance(value, (tuple, list)):
        return [plain(each) for each in value]
    if hasattr(value, "asnumpy"):
        value = value.asnumpy()
    if hasattr(value, "detach"):
        value = value.detach().numpy()
    return (
        {"dtype": str(value.dtype), "values": value.tolist()} if hasattr(value, "dtype") else value
    )


def assert_alike(new, old):
    import numpy as np

    if isinstance(old, dict):
        assert (new["dtype"], np.shape(new["values"])) == (old["dtype"], np.shape(old["values"]))
        new, old = new["values"], old["values"]
    if isinstance(old, list):
        assert len(new) == len(old)
        for pair in zip(new, old):
            assert_alike(*pair)
    elif isinstance(old, float):
        np.testing.assert_allclose(new, old, 1e-4, 1e-5)
    else:
        assert new == old


def result_of_program(text):
    names = {}
    exec(text, names)
    return plain(names["result"])


def arrays():
    """The values of `x`, `m` and `image`."""
    import numpy as np

    x = np.sin(np.arange(24, dtype=np.float32)).reshape(1, 2, 3, 4)
    m = np.array([[2, -1, 0.5], [0.25, 3, -2]], np.float32)
    return x, m, (np.arange(108) * 7 % 256).astype(np.uint8).reshape(6, 6, 3)


def result_of(framework, text, path):
    """From a file, since graph mode reads the source."""
    Path(path).write_text(text, encoding="utf-8")
    spec = importlib.util.spec_from_file_location(Path(path).stem, path)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    x, m, image = arrays()
    tensor = module.torch.tensor if framework == "torch" else module.Tensor
    return plain(module.example(tensor(x), tensor(m), image))
