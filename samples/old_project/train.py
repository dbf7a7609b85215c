"""Trains a small segmentation network on random pictures. It was written for MindSpore 1.10.

irtool rewrite samples/old_project
"""

import argparse
import os

import mindspore as ms
import numpy as np
from mindspore import Tensor, context, nn
from mindspore.train.callback import Callback
from mindspore.train.model import Model
from src.data import make_dataset
from src.metrics import mean_overlap
from src.network import PixelLoss, Segmenter


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("--target", default="CPU", choices=["Ascend", "GPU", "CPU"])
    parser.add_argument("--epochs", type=int, default=2, help="passes over the data")
    parser.add_argument("--rate", type=float, default=0.05, help="the first learning rate")
    parser.add_argument("--output", default="", help="a folder for the checkpoint")
    return parser.parse_args()


class Progress(Callback):
    """Prints the mean loss of each epoch."""

    def __init__(self):
        super().__init__()
        self.losses = []

    def on_train_step_end(self, run_context):
        self.losses.append(run_context.original_args().net_outputs.asnumpy())

    def on_train_epoch_end(self, run_context):
        epoch = run_context.original_args().cur_epoch_num
        print(f"epoch {epoch}: loss {np.mean(self.losses):.4f}", flush=True)
        self.losses = []


def cosine_rates(first, steps):
    rates = []
    for step in range(steps):
        rates.append(first * (1 + np.cos(np.pi * step / steps)) / 2)
    return Tensor(np.array(rates).astype(np.float32))


def main(args):
    ms.set_seed(1)
    context.set_context(mode=context.PYNATIVE_MODE, device_target=args.target)
    if args.target == "Ascend":
        context.set_context(device_id=int(os.getenv("DEVICE_ID", "0")))
    elif args.target == "GPU":
        context.set_context(max_call_depth=2000)

    dataset = make_dataset(count=16, size=32, batch=4)
    network = Segmenter(classes=3, size=32)
    rates = cosine_rates(args.rate, args.epochs * dataset.get_dataset_size())
    optimizer = nn.Momentum(network.trainable_params(), learning_rate=rates, momentum=0.9)
    model = Model(network, loss_fn=PixelLoss(3), optimizer=optimizer)
    model.train(args.epochs, dataset, callbacks=[Progress()], dataset_sink_mode=False)

    network.set_train(False)
    scores = []
    for images, labels in dataset.create_tuple_iterator(num_epochs=1):
        guesses = network(images).argmax(axis=1)
        scores.append(mean_overlap(guesses.asnumpy(), labels.asnumpy(), classes=3))
    print(f"overlap {sum(scores) / len(scores):.3f}")
    if args.output:
        os.makedirs(args.output, exist_ok=True)
        ms.save_checkpoint(network, os.path.join(args.output, "segmenter.ckpt"))


if __name__ == "__main__":
    main(parse_arguments())
