"""The weights of MindSpore's own layers, and what a call of each computes. See _torch_layers.py.

A call is written with PyTorch's functions, whose rules serve any tensor.
"""

from _irtool import parameter, rule, unknown
from _layers import times
from _torch_layers import Calls as TorchCalls
from _torch_layers import Weights as TorchWeights
from _torch_layers import attend, hold, recur, recurrent_weights
from mindspore import nn, ops
from torch.nn import functional as F


def setting(self, name):
    """A layer keeps many of its arguments only inside a primitive."""
    given = vars(self).get("_given")
    return getattr(self, name) if given is None else given[name]


def _is_channels_first(self):
    given = vars(self).get("_given")
    if given is None:
        return getattr(self, "format", "NC").startswith("NC")
    return given.get("data_format", "NC").startswith("NC")


def _convolution(count, is_transposed=False):
    def weigh(self, given):
        made, taken = given["out_channels"], given["in_channels"]
        first, second = (taken, made) if is_transposed else (made, taken)
        kernel = times(given["kernel_size"], count) if count > 1 else (1, given["kernel_size"])
        vars(self).update(
            weight=parameter(self, first, second // given["group"], *kernel),
            bias=parameter(self, made) if given["has_bias"] else None,
        )
        # Only a subclass calls the primitives itself.
        if count == 2 and not is_transposed and type(self) is not nn.Conv2d:
            names = "pad_mode padding stride dilation group data_format".split()
            self.conv2d = ops.Conv2D(made, kernel, 1, *[given[name] for name in names])
            self.bias_add = ops.BiasAdd()

    return weigh


def _vectors(names, width):
    def weigh(self, given):
        for name in names.split():
            vars(self)[name] = parameter(self, *times(given[width], 1))

    return weigh


def _recurrent(gates):
    def weigh(self, given):
        names = "input_size hidden_size num_layers has_bias batch_first dropout bidirectional"
        usual = dict(num_layers=1, has_bias=True, batch_first=False, bidirectional=False)
        vars(self).update({**usual, **dict(zip(names.split(), given["args"])), **given["kwargs"]})
        suffixes = ["", "_reverse"] if self.bidirectional else [""]
        for i in range(self.num_layers):
            for suffix in suffixes:
                taken = len(suffixes) * self.hidden_size if i else self.input_size
                recurrent_weights(
                    self, gates, taken, self.hidden_size, self.has_bias, f"_l{i}{suffix}"
                )

    return weigh


def _none(self, given): ...


class Weights:
    Conv1d, Conv2d, Conv3d = map(_convolution, (1, 2, 3))
    Conv1dTranspose, Conv2dTranspose = _convolution(1, True), _convolution(2, True)
    Conv3dTranspose = _convolution(3, True)
    BatchNorm1d = _vectors("moving_mean moving_variance gamma beta", "num_features")
    BatchNorm2d = SyncBatchNorm = InstanceNorm1d = InstanceNorm2d = InstanceNorm3d = BatchNorm1d
    PReLU = _vectors("w", "channel")
    GroupNorm = _vectors("gamma beta", "num_channels")
    RNN, GRU, LSTM = _recurrent(1), _recurrent(3), _recurrent(4)
    Pad = Unfold = Unflatten = Roll = _none
    Linear = TorchWeights.Linear

    def LayerNorm(self, given):
        _vectors("gamma beta", "normalized_shape")(self, given)
        if type(self) is not nn.LayerNorm:
            self.layer_norm = ops.LayerNorm(given["begin_norm_axis"], given["begin_params_axis"])

    def BatchNorm3d(self, given):
        self.bn2d = nn.BatchNorm2d(given["num_features"])

    def Dense(self, given):
        made = self.out_channels
        vars(self).update(
            weight=parameter(self, made, self.in_channels),
            bias=parameter(self, made) if self.has_bias else None,
        )
        activation = given["activation"]
        activation = nn.get_activation(activation) if type(activation) is str else activation
        hold(self, "activation", activation)

    def Embedding(self, given):
        vars(self)["embedding_table"] = parameter(self, self.vocab_size, self.embedding_size)

    def MultiheadAttention(self, given):
        TorchWeights.MultiheadAttention(self, {**given, "bias": given["has_bias"]})


def _padding(self):
    mode = setting(self, "pad_mode").lower()
    return setting(self, "padding") if mode == "pad" else mode


def _weight(self, count):
    weight = self.weight
    return weight[:, :, 0] if count == 1 and weight.ndim == 4 else weight


def _convolve(count, function):
    def call(self, x):
        assert _is_channels_first(self)
        stride, dilation = setting(self, "stride"), setting(self, "dilation")
        x = rule("expect", x, [count + 2])
        return function(x, _weight(self, count), None, stride, _padding(self), dilation, self.group)

    return call


def _deconvolve(count, function):
    def call(self, x):
        weight, padding = _weight(self, count), _padding(self)
        stride, dilation = (times(setting(self, name), count) for name in ("stride", "dilation"))
        y = function(x, weight, None, stride, 0, 0, self.group, dilation)
        lengths = []
        for i in range(count):
            whole, stretched = y.shape[2 + i], x.shape[2 + i] * stride[i]
            if padding == "same" or padding == "valid":
                lengths.append(stretched if padding == "same" else max(whole, stretched))
            else:
                lengths.append(whole - sum(times(padding, 2 * count)[2 * i : 2 * i + 2]))
            if count > 1:
                lengths[i] += times(setting(self, "output_padding"), count)[i]
        return y.new_zeros((*y.shape[:2], *lengths))

    return call


def _normalise(*ranks):
    def call(self, x):
        assert _is_channels_first(self)
        return rule("expect", x, ranks, self.num_features, 1, self.gamma)

    return call


def _pool(function, has_dilation):
    def call(self, x):
        assert _is_channels_first(self)
        kernel, stride, padding = (
            setting(self, "kernel_size"),
            setting(self, "stride"),
            _padding(self),
        )
        if type(padding) is str:
            return function(x, kernel, stride, padding)
        more = [setting(self, "dilation")] if has_dilation else []
        more += [setting(self, "ceil_mode")] + ([self.return_indices] if has_dilation else [])
        return function(x, kernel, stride, padding, *more)

    return call


def _adapt(function):
    return lambda self, x: function(x, setting(self, "output_size"))


def _same(self, x):
    return x.clone()


class Calls:
    Conv1d, Conv2d, Conv3d = map(_convolve, (1, 2, 3), (F.conv1d, F.conv2d, F.conv3d))
    Conv1dTranspose = _deconvolve(1, F.conv_transpose1d)
    Conv2dTranspose = _deconvolve(2, F.conv_transpose2d)
    BatchNorm1d, BatchNorm2d = _normalise(2, 3), _normalise(4)
    MaxPool1d, MaxPool2d = _pool(F.max_pool1d, True), _pool(F.max_pool2d, True)
    AvgPool1d, AvgPool2d = _pool(F.avg_pool1d, False), _pool(F.avg_pool2d, False)
    MaxPool3d, AvgPool3d = _pool(F.max_pool3d, True), _pool(F.avg_pool3d, False)
    AdaptiveAvgPool1d = AdaptiveMaxPool1d = _adapt(F.adaptive_avg_pool1d)
    AdaptiveAvgPool2d, AdaptiveAvgPool3d = map(
        _adapt, (F.adaptive_avg_pool2d, F.adaptive_avg_pool3d)
    )
    BatchNorm3d = SyncBatchNorm = InstanceNorm1d = InstanceNorm2d = InstanceNorm3d = LRN = _same
    PReLU = Softmax = LogSoftmax = Roll = Tril = Triu = ChannelShuffle = _same
    Identity, Linear, Flatten = TorchCalls.Identity, TorchCalls.Linear, TorchCalls.Flatten
    Upsample = TorchCalls.Upsample
    PixelShuffle, PixelUnshuffle = TorchCalls.PixelShuffle, TorchCalls.PixelUnshuffle

    # fmt: off
    def Embedding(self, ids): return F.embedding(ids, self.embedding_table)
    def GroupNorm(self, x): return F.group_norm(x, self.num_groups, self.gamma)
    def GRU(self, x, hx=None, seq_length=None): return recur(self, x.astype(unknown()), False)
    def LSTM(self, x, hx=None, seq_length=None): return recur(self, x.astype(unknown()), True)
    def ZeroPad2d(self, x): return ops.pad(x, times(self.padding, 4))
    # fmt: on
    RNN, ConstantPad2d, ReflectionPad2d, ReplicationPad2d = GRU, ZeroPad2d, ZeroPad2d, ZeroPad2d

    def Dense(self, x):
        y = F.linear(x, self.weight)
        return y if self.activation is None else self.activation(y)

    def LayerNorm(self, x):
        first = setting(self, "begin_params_axis")
        if first != -len(self.gamma.shape):
            return x.clone()
        return F.layer_norm(x, self.gamma.shape)

    def Pad(self, x):
        return F.pad(x, [side for pair in setting(self, "paddings")[::-1] for side in pair])

    def Unfold(self, x):
        kernel, stride, rate = (setting(self, name)[1:3] for name in ("ksizes", "strides", "rates"))
        y = F.max_pool2d(x, kernel, stride, setting(self, "padding").lower(), rate)
        return y.new_zeros((y.shape[0], y.shape[1] * kernel[0] * kernel[1], *y.shape[2:]))

    def MultiheadAttention(
        self, query, key, value, key_padding_mask=None, need_weights=True, attn_mask=None,
        average_attn_weights=True,
    ):  # fmt: skip
        results = attend(self, query, key, value, need_weights, average_attn_weights)
        return results if need_weights else results[:1]
