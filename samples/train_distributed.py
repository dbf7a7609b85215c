"""Trains an edited network with DistributedDataParallel, on whichever devices there are.

torchrun --standalone --nproc-per-node 2 samples/train_distributed.py [cpu|gpu|ascend]
"""

import importlib.util
import os
import sys

import torch
import torch.distributed.nn  # If PyTorch imports it later, its defaults keep the group alive.
from irtool import SymbolTree
from resnet import ResNet
from torch import distributed, nn

BACKENDS = {"cpu": ("cpu", "gloo"), "gpu": ("cuda", "nccl"), "ascend": ("npu", "hccl")}


def best_kind():
    if (
        importlib.util.find_spec("torch_npu")
        and importlib.import_module("torch_npu").npu.is_available()
    ):
        return "ascend"
    return "gpu" if torch.cuda.is_available() else "cpu"


found = best_kind()  # It also imports torch_npu, which registers `npu` and `hccl`.
device_type, backend = BACKENDS[sys.argv[1] if sys.argv[1:] else found]
device = torch.device("cpu")
if device_type != "cpu":
    device = torch.device(device_type, int(os.environ["LOCAL_RANK"]))
    torch.get_device_module(device).set_device(device)
distributed.init_process_group(backend)
rank = distributed.get_rank()
torch.manual_seed(rank)  # Each rank has its own data.

tree = SymbolTree.create(ResNet())
tree.at("layers.1").wrap("bn2", "nn.PReLU()")  # A new parameter, which must be kept in step too.
network = nn.parallel.DistributedDataParallel(tree.get_network().to(device))

images, labels = torch.randn(8, 3, 8, 8).to(device), torch.randint(10, (8,)).to(device)
optimizer = torch.optim.SGD(network.parameters(), lr=0.1)
losses = []
for _ in range(20):
    loss = nn.functional.cross_entropy(network(images), labels)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    losses.append(loss.item())

own = nn.utils.parameters_to_vector(network.parameters()).detach()
everyone = [torch.empty_like(own) for _ in range(distributed.get_world_size())]
distributed.all_gather(everyone, own)
if rank == 0:
    print(f"{len(everyone)} ranks on {backend}: loss {losses[0]:.2f} to {losses[-1]:.2f}")
    print(f"the new slope went from 0.25 to {network.module.layers[1].prelu.weight.item():.4f}")
    print("same weights on every rank:", all(torch.equal(own, each) for each in everyone))

# A group that is still held keeps its threads, and they can abort the process as it exits.
del network
distributed.destroy_process_group()
