"""Noisy pictures of one square each, with a label for every pixel."""

import mindspore.dataset as ds
import mindspore.dataset.vision.c_transforms as vision
import numpy as np


class Squares:
    def __init__(self, count, size):
        self.count = count
        self.size = size

    def __len__(self):
        return self.count

    def __getitem__(self, index):
        random = np.random.RandomState(index)
        image = random.randint(0, 64, (self.size, self.size, 3)).astype(np.uint8)
        label = np.zeros(image.shape[:2], dtype=np.int)
        top, left = random.randint(0, self.size // 2, 2)
        side = self.size // 2
        # The square's colour tells its class.
        kind = 1 + index % 2
        image[top : top + side, left : left + side, kind] += 128
        label[top : top + side, left : left + side] = kind
        return image, label.astype(np.int32)


def make_dataset(count, size, batch, shuffle=True):
    dataset = ds.GeneratorDataset(Squares(count, size), ["image", "label"], shuffle=shuffle)
    steps = [vision.Normalize(mean=[64.0] * 3, std=[64.0] * 3), vision.HWC2CHW()]
    dataset = dataset.map(operations=steps, input_columns="image")
    return dataset.batch(batch, drop_remainder=True)
