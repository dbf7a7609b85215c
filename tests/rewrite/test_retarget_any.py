"""`--retarget any`: programs for CUDA alone then run on the CPU, and on a backend named `npu`."""

import os
import subprocess
import sys
from pathlib import Path

import irtool
import pytest
from support import upgrade_cases
from support.program import PROJECT, run

HEAD = "import torch\nfrom torch import nn\nx = torch.ones(2)\n"


def moved(text):
    result = irtool.rewrite(text, passes="retarget", retarget="any")
    assert all(each.applied for each in result.findings)
    assert irtool.rewrite(result.code, passes="retarget", retarget="any").findings == []
    return result.code


@pytest.mark.parametrize(
    "lines",
    [
        "y = nn.ReLU().cuda(0)(x.cuda(non_blocking=True)).cuda(device=1, non_blocking=True)",
        "y = x.to('cuda').to(torch.device('cuda:1')).to(torch.device('cuda', 0)).to(0)",
        "n = 1\ny = x.to(f'cuda:{n}').to('cuda:%d' % n).to('cuda:' + str(n))",
        "def place(t, device='cuda:0'):\n    return t.to(device)\ny = place(x)",
        "y = x.to('cuda' if torch.cuda.is_available() else 'cpu')",
        "assert torch.cuda.is_available(), 'no card'\ny = x.cuda()",
        "if not torch.cuda.is_available():\n    raise SystemExit\ny = x.cuda()",
        "y = x * 9 if torch.cuda.is_available() or x.is_cuda or x.device.type == 'cuda' else x",
        "Tensor = torch.cuda.FloatTensor\ny = Tensor([1, 1]).type('torch.cuda.FloatTensor')",
        "from torch import cuda\ncuda.set_device(0)\ncuda.synchronize()\n"
        "y = x / cuda.device_count()",
        "cards = torch.cuda.device_count()\ny = x * 9 if cards > 0 else x",
        "y = x.to(torch.device('cuda', torch.cuda.current_device())).cuda(x.get_device())",
        "y = x.to(f'cuda:{torch.cuda.current_device()}')",
        "torch.cuda.manual_seed(0)\ntorch.cuda.empty_cache()\ny = x.cuda()",
        "torch.save(x, 'x.pt')\ny = torch.load('x.pt', map_location=f'cuda:{0}')",
        "import json\ny = x.to(torch.device(json.loads('{\"on\": \"cuda:1\"}')['on']))",
        "def _device(): ...\ny = x.cuda()",
        "class Batch:\n    def cuda(self):\n        self.x = x.cuda()\n        return self\n"
        "def place(batch):\n    return batch.cuda()\ny = [place][0](eval('Batch')()) and x",
    ],
)
def test_it_runs_on_the_cpu(lines):
    result = upgrade_cases.result_of_program(moved(f"{HEAD}{lines}\nresult = y\n"))
    assert result == {"dtype": "float32", "values": [1, 1]}


def test_distributed_training_takes_the_backend_of_the_cpu():
    text = HEAD + (
        "torch.distributed.init_process_group('nccl', 'file://' + __import__('os').getcwd() + '/s',"
        " world_size=1, rank=0)\n"
        "net = nn.parallel.DistributedDataParallel(nn.Linear(2, 1).cuda(), device_ids=[0])\n"
        "net(x.cuda()).backward()\nprint(torch.distributed.get_backend())\n"
    )
    assert subprocess.check_output([sys.executable, "-c", moved(text)]).endswith(b"gloo\n")


def test_every_tensor_lands_on_the_npu():
    run("rewrite", PROJECT / "samples/train_on_cuda.py", "--retarget=any", "-o", "train.py")
    # An installed torch_npu is imported with torch.
    Path("train.py").write_text("import torch_npu\n" + Path("train.py").read_text())
    command = [sys.executable, Path(__file__).with_name("npu") / "run_script.py", "train.py"]
    printed = subprocess.check_output(command, text=True, env={**os.environ, "LOCAL_RANK": "0"})
    assert printed.splitlines() == ["cuda.log npu:0", "weights npu:0"]


@pytest.mark.parametrize(
    ("lines", "fix"),
    [
        ("name = torch.cuda.get_device_name(0)", None),
        ("is_on_card = isinstance(x, torch.cuda.FloatTensor)", "unsafe"),
        ("y = nn.utils.rnn.pack_sequence([x]).is_cuda", "unsafe"),
        ("torch.load(f, map_location=lambda storage, _: storage.cuda(0))", None),
        ("kind = 'cuda'\ntorch.save(x.to(kind), f'{kind}.pt')", "unsafe"),
        ("@torch.jit.script\ndef f(t):\n    return t.cuda()", "unsafe"),
    ],
)
def test_what_cannot_move_is_reported(lines, fix):
    result = irtool.rewrite(HEAD + lines + "\n", passes="retarget", retarget="any")
    assert [(each.level, each.fix) for each in result.findings] == [("breaks", fix)]


@pytest.mark.parametrize(
    "line",
    [
        "y = x.to('cuda' if torch.cuda.is_available() else 'mps')",
        "scaler = torch.amp.GradScaler('cuda')",
    ],
)
def test_a_choice_of_the_programs_own_and_mixed_precision_stay(line):
    assert moved(HEAD + line + "\n") == HEAD + line + "\n"


def test_a_network_may_take_the_name_of_its_module():
    Path("model.py").write_text("from torch import nn\nclass Net(nn.Linear): ...\n")
    Path("main.py").write_text("import model\nmodel = model.Net(1, 1)\nmodel.cuda()\n")
    run("rewrite", "-w", "main.py", "--retarget=any")
    subprocess.run([sys.executable, "main.py"], check=True)
