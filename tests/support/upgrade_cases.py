"""The examples of the upgrade rules and the cases in upgrade_cases.txt, and how one is run.

The old frameworks import this too, so it needs only Python 3.6 and no irtool.
"""

import importlib.util
import re
import sys
import textwrap
from pathlib import Path

CASES = Path(__file__).parent.parent / "rewrite" / "upgrade_cases.txt"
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
    """Each is `== NAME FRAMEWORK FIX [--from]`, its body, and perhaps `-- ` and what it meant."""
    text = CASES.read_text(encoding="utf-8")
    for head, rest in re.findall(r"^== (.*)\n((?:(?!== ).*\n)*)", text, re.MULTILINE):
        name, framework, fix, *release = head.split()
        body, _, meant = rest.partition("-- ")
        yield name, framework, fix, "".join(release), body, meant


def release_cases():
    """The package, its first release, the `--from` and the source of each of release_cases.txt."""
    text = CASES.with_name("release_cases.txt").read_text(encoding="utf-8")
    for head, lines in re.findall(r"^== (.*)\n((?:(?!== ).*\n)*)", text, re.MULTILINE):
        package, first, *release = head.split()
        framework = "torch" if package == "torchvision" else package
        for line in filter(None, lines.splitlines()):
            yield package, first, "".join(release), source(framework, line + "\n")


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
