"""A training step as it is often written for CUDA. Try `irtool rewrite --retarget ascend` on it."""

import argparse
import os

import torch
from torch import nn


class Trainer:
    def __init__(self, kind, index):
        self.device = torch.device(f"{kind}:{index}" if torch.cuda.is_available() else "cpu")
        self.model = nn.Sequential(nn.Linear(4, 8), nn.LayerNorm(8), nn.Linear(8, 2))
        self.model.to(self.device)

    def step(self, batch):
        noise = torch.randn(batch.shape, device=self.device)
        if self.device.type == "cuda":
            batch = batch.cuda(non_blocking=True)
        with torch.autocast(self.device.type, enabled=batch.is_cuda):
            return self.model(batch + noise).square().mean()


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--device", default="cuda", help="cuda or cpu")
    options = parser.parse_args()
    rank = int(os.environ.get("LOCAL_RANK", "0"))
    torch.cuda.set_device(rank)

    trainer = Trainer(options.device, rank)
    loss = trainer.step(torch.ones(3, 4))
    total = torch.zeros(()).to(rank) + loss
    return {"cuda.log": total, "weights": list(trainer.model.parameters())}


if __name__ == "__main__":
    print(main())
