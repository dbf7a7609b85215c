"""The sample under PyTorch's own launcher."""

import os
import re
import subprocess
import sys

import pytest
from support import devices
from support.program import PROJECT


@pytest.mark.parametrize("kind", devices.KINDS)
def test_an_edited_network_trains_on_each_rank(kind):
    devices.require("torch", kind)
    ranks = 2 if kind == "cpu" else min(devices.count("torch", kind), 2)
    launcher = [sys.executable, "-m", "torch.distributed.run", f"--nproc-per-node={ranks}"]
    loopback = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    printed = subprocess.run(
        [*launcher, *loopback, PROJECT / "samples/train_distributed.py", kind],
        env={**os.environ, "GLOO_SOCKET_IFNAME": "lo", "PYTHONDONTWRITEBYTECODE": "1"},
        stdout=subprocess.PIPE,
        text=True,
        timeout=300,
        check=True,
    ).stdout
    backend = {"cpu": "gloo", "gpu": "nccl", "ascend": "hccl"}[kind]
    first, last = re.search(rf"{ranks} ranks on {backend}: loss (\S+) to (\S+)", printed).groups()
    assert float(last) < float(first)
    assert "to 0.2500" not in printed
    assert "same weights on every rank: True" in printed
