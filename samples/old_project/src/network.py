"""An encoder with attention, and a head that labels each pixel."""

import mindspore.common.dtype as mstype
from mindspore import Tensor, nn
from mindspore.ops import operations as P


def conv_block(inputs, outputs, stride=1):
    conv = nn.Conv2d(inputs, outputs, kernel_size=3, stride=stride, pad_mode="same")
    return nn.SequentialCell([conv, nn.BatchNorm2d(outputs), nn.ReLU()])


class Residual(nn.Cell):
    def __init__(self, inputs, outputs, stride):
        super().__init__()
        self.first = conv_block(inputs, outputs, stride)
        self.second = conv_block(outputs, outputs)
        self.shortcut = None
        if stride != 1 or inputs != outputs:
            self.shortcut = nn.Conv2d(inputs, outputs, 1, stride=stride)
        self.add = P.Add()

    def construct(self, x):
        out = self.second(self.first(x))
        if self.shortcut is not None:
            x = self.shortcut(x)
        return self.add(out, x)


class Attention(nn.Cell):
    """Mixes the pixels of a feature map."""

    def __init__(self, width):
        super().__init__()
        self.query = nn.Dense(width, width)
        self.key = nn.Dense(width, width)
        self.softmax = nn.Softmax(axis=-1)
        self.matmul = P.BatchMatMul()
        self.dropout = nn.Dropout(keep_prob=0.9)
        self.scale = width**-0.5

    def construct(self, x):
        batch, width, rows, columns = x.shape
        tokens = x.reshape(batch, width, rows * columns).transpose(0, 2, 1)
        scores = self.matmul(self.query(tokens), self.key(tokens).transpose(0, 2, 1))
        weights = self.dropout(self.softmax(scores * self.scale))
        mixed = self.matmul(weights, tokens)
        return x + mixed.transpose(0, 2, 1).reshape(batch, width, rows, columns)


class Segmenter(nn.Cell):
    def __init__(self, classes, size, widths=(8, 16)):
        super().__init__()
        stages = []
        inputs = 3
        for width in widths:
            stages.append(Residual(inputs, width, stride=2))
            inputs = width
        self.stages = nn.CellList(stages)
        self.attention = Attention(inputs)
        self.head = nn.Conv2d(inputs, classes, 1, has_bias=True)
        self.enlarge = P.ResizeBilinear((size, size), align_corners=True)

    def construct(self, x):
        for stage in self.stages:
            x = stage(x)
        x = self.attention(x)
        return self.enlarge(self.head(x))


class PixelLoss(nn.Cell):
    def __init__(self, classes):
        super().__init__()
        self.classes = classes
        self.one_hot = P.OneHot(axis=1)
        self.log_softmax = nn.LogSoftmax(axis=1)
        self.on = Tensor(1.0, mstype.float32)
        self.off = Tensor(0.0, mstype.float32)

    def construct(self, logits, labels):
        wanted = self.one_hot(labels, self.classes, self.on, self.off)
        losses = -(wanted * self.log_softmax(logits)).sum(axis=1)
        return losses.mean()
