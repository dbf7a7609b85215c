"""The weights of PyTorch's own layers, and what a call of each computes.

`Weights.X` gets a new layer and its constructor's arguments. `Calls.X` reads only attributes that
the real layer has, since it serves live ones too.
"""

import torch
from _irtool import buffer, is_known, parameter, rule, unknown
from _layers import times
from torch import nn
from torch.nn import functional as F


def hold(self, name, value):
    """A plain value that is assigned would be drawn as one that the user has changed."""
    if hasattr(type(value), "_layer_kind") is True:
        setattr(self, name, value)
    else:
        vars(self)[name] = value


def _affine(self, shape, has_weight, has_bias):
    vars(self).update(
        weight=parameter(self, *shape) if has_weight else None,
        bias=parameter(self, *shape) if has_weight and has_bias else None,
    )


def _convolution(self, given):
    each = self.in_channels // self.groups
    _weighted(self, (self.out_channels, each, *self.kernel_size), self.out_channels, given["bias"])


def _transposed(self, given):
    each = self.out_channels // self.groups
    _weighted(self, (self.in_channels, each, *self.kernel_size), self.out_channels, given["bias"])


def _weighted(self, shape, width, has_bias):
    vars(self).update(
        weight=parameter(self, *shape), bias=parameter(self, width) if has_bias else None
    )


def _batch_norm(self, given):
    _affine(self, [self.num_features], self.affine, given.get("bias", True))
    if self.track_running_stats:
        width = self.num_features
        vars(self).update(running_mean=buffer(self, width), running_var=buffer(self, width))


def _reduction(self, given):
    """Two older arguments win over `reduction`."""
    if given["size_average"] is not None or given["reduce"] is not None:
        usual = "sum" if given["size_average"] is False else "mean"
        vars(self)["reduction"] = "none" if given["reduce"] is False else usual


def _pool(self, given):
    vars(self)["stride"] = given["kernel_size"] if given["stride"] is None else given["stride"]


def recurrent_weights(self, gates, taken, hidden, has_bias, suffix, projected=0):
    shapes = {
        "weight_ih": (gates * hidden, taken),
        "weight_hh": (gates * hidden, projected or hidden),
    }
    if has_bias:
        shapes.update(bias_ih=(gates * hidden,), bias_hh=(gates * hidden,))
    if projected:
        shapes["weight_hr"] = (projected, hidden)
    for name, shape in shapes.items():
        vars(self)[name + suffix] = parameter(self, *shape)


def _recurrent(gates):
    def weigh(self, given):
        names = "input_size hidden_size num_layers bias batch_first dropout bidirectional proj_size"
        names = names.replace("bias", "nonlinearity bias" if gates == 1 else "bias").split()
        usual = dict(num_layers=1, bias=True, batch_first=False, bidirectional=False, proj_size=0)
        vars(self).update({**usual, **dict(zip(names, given["args"])), **given["kwargs"]})
        suffixes = ["", "_reverse"] if self.bidirectional else [""]
        made = len(suffixes) * (self.proj_size or self.hidden_size)
        for i in range(self.num_layers):
            for suffix in suffixes:
                taken = made if i else self.input_size
                recurrent_weights(
                    self,
                    gates,
                    taken,
                    self.hidden_size,
                    self.bias,
                    f"_l{i}{suffix}",
                    self.proj_size,
                )

    return weigh


def _cell(gates):
    return lambda self, given: recurrent_weights(
        self, gates, given["input_size"], given["hidden_size"], given["bias"], ""
    )


def _transformer_layer(attentions):
    def weigh(self, given):
        width, inner, bias = given["d_model"], given["dim_feedforward"], given["bias"]
        for name in attentions:
            attention = nn.MultiheadAttention(
                width, given["nhead"], bias=bias, batch_first=given["batch_first"]
            )
            setattr(self, name, attention)
        self.linear1, self.linear2 = nn.Linear(width, inner, bias), nn.Linear(inner, width, bias)
        activation = given["activation"]
        is_given = is_known(activation) and callable(activation)
        hold(self, "activation", activation if is_given else F.relu)
        for i in range(len(attentions) + 1):
            setattr(self, f"norm{i + 1}", nn.LayerNorm(width, bias=bias))

    return weigh


def _stack(self, given):
    import copy

    layer = given.get("encoder_layer") or given["decoder_layer"]
    self.layers = nn.ModuleList([copy.deepcopy(layer) for _ in range(given["num_layers"])])
    hold(self, "norm", given["norm"])


class Weights:
    Conv1d = Conv2d = Conv3d = _convolution
    ConvTranspose1d = ConvTranspose2d = ConvTranspose3d = _transposed
    BatchNorm1d = BatchNorm2d = BatchNorm3d = SyncBatchNorm = _batch_norm
    InstanceNorm1d = InstanceNorm2d = InstanceNorm3d = _batch_norm
    MaxPool1d = MaxPool2d = MaxPool3d = AvgPool1d = AvgPool2d = AvgPool3d = _pool
    RNN, GRU, LSTM = _recurrent(1), _recurrent(3), _recurrent(4)
    RNNCell, GRUCell, LSTMCell = _cell(1), _cell(3), _cell(4)
    TransformerEncoderLayer = _transformer_layer(["self_attn"])
    TransformerDecoderLayer = _transformer_layer(["self_attn", "multihead_attn"])
    TransformerEncoder = TransformerDecoder = _stack
    CrossEntropyLoss = NLLLoss = MSELoss = L1Loss = SmoothL1Loss = _reduction
    BCELoss = BCEWithLogitsLoss = _reduction

    def Linear(self, given):
        _weighted(self, (self.out_features, self.in_features), self.out_features, given["bias"])

    def Bilinear(self, given):
        shape = (self.out_features, self.in1_features, self.in2_features)
        _weighted(self, shape, self.out_features, given["bias"])

    def Embedding(self, given):
        vars(self)["weight"] = parameter(self, self.num_embeddings, self.embedding_dim)

    EmbeddingBag = Embedding

    def PReLU(self, given):
        vars(self)["weight"] = parameter(self, given["num_parameters"])

    def LayerNorm(self, given):
        _affine(self, self.normalized_shape, self.elementwise_affine, given.get("bias", False))

    RMSNorm = LayerNorm

    def GroupNorm(self, given):
        _affine(self, [self.num_channels], self.affine, given.get("bias", True))

    def Upsample(self, given):
        vars(self).update(size=given["size"], scale_factor=given["scale_factor"])

    UpsamplingNearest2d = UpsamplingBilinear2d = Upsample

    def Unflatten(self, given):
        vars(self).update(dim=given["dim"], unflattened_size=given["unflattened_size"])

    def MultiheadAttention(self, given):
        width = given["embed_dim"]
        own = dict.fromkeys(["in_proj_weight", "in_proj_bias", "bias_k", "bias_v"])
        own.update(embed_dim=width, num_heads=given["num_heads"], batch_first=given["batch_first"])
        own.update(kdim=given["kdim"] or width, vdim=given["vdim"] or width)
        if own["kdim"] == own["vdim"] == width:
            own["in_proj_weight"] = parameter(self, 3 * width, width)
        else:
            for name, taken in zip("qkv", (width, own["kdim"], own["vdim"])):
                own[name + "_proj_weight"] = parameter(self, width, taken)
        if given["bias"]:
            own["in_proj_bias"] = parameter(self, 3 * width)
        if given["add_bias_kv"]:
            own.update(bias_k=parameter(self, 1, 1, width), bias_v=parameter(self, 1, 1, width))
        vars(self).update(own)
        self.out_proj = nn.Linear(width, width, given["bias"])

    def Transformer(self, given):
        names = ("d_model", "nhead", "dim_feedforward", "batch_first", "bias")
        settings = {name: given[name] for name in names}
        for name, cls in (("encoder", "TransformerEncoder"), ("decoder", "TransformerDecoder")):
            layer = getattr(nn, cls + "Layer")(**settings)
            norm = nn.LayerNorm(given["d_model"], bias=given["bias"])
            usual = getattr(nn, cls)(layer, given[f"num_{name}_layers"], norm)
            setattr(self, name, given["custom_" + name] or usual)


def _convolve(function):
    def call(self, input):
        given = vars(self).get("_given")
        # Any other mode pads by what the constructor was given.
        padding = self.padding if self.padding_mode == "zeros" or not given else given["padding"]
        return function(input, self.weight, None, self.stride, padding, self.dilation, self.groups)

    return call


def _deconvolve(function):
    return lambda self, input: function(
        input,
        self.weight,
        None,
        self.stride,
        self.padding,
        self.output_padding,
        self.groups,
        self.dilation,
    )


def _normalise(*ranks):
    def call(self, input):
        is_sized = self.affine or self.track_running_stats
        rule("expect", input, ranks)
        if len(ranks) > 1 or not is_sized:
            return F.batch_norm(input, self.running_mean, None, self.weight)
        return rule("expect", input, ranks, self.num_features, 1, self.weight)

    return call


def _max_pool(function):
    return lambda self, input: function(
        input,
        self.kernel_size,
        self.stride,
        self.padding,
        self.dilation,
        self.ceil_mode,
        self.return_indices,
    )


def _average_pool(function):
    return lambda self, input: function(
        input, self.kernel_size, self.stride, self.padding, self.ceil_mode
    )


def _adapt(function):
    return lambda self, input: function(
        input, self.output_size, getattr(self, "return_indices", False)
    )


def _pad(count):
    return lambda self, input: F.pad(input, times(self.padding, 2 * count))


def _same(self, input):
    return input.clone()


def _loss(function):
    return lambda self, input, target: function(input, target, reduction=self.reduction)


def recur(self, input, has_cell, projected=0):
    """Counts each step's products at once."""
    width, x = projected or self.hidden_size, input
    suffixes = ["", "_reverse"] if self.bidirectional else [""]
    for i in range(self.num_layers):
        for suffix in suffixes:
            gates = F.linear(x, getattr(self, f"weight_ih_l{i}{suffix}"))
            F.linear(gates[..., :width], getattr(self, f"weight_hh_l{i}{suffix}"))
            if width != self.hidden_size:
                F.linear(gates[..., : self.hidden_size], getattr(self, f"weight_hr_l{i}{suffix}"))
        x = x.new_zeros((*x.shape[:-1], width * len(suffixes)))
    batch = () if x.ndim == 2 else (x.shape[0 if self.batch_first else 1],)
    states = [
        x.new_zeros((self.num_layers * len(suffixes), *batch, n)) for n in (width, self.hidden_size)
    ]
    return x, tuple(states) if has_cell else states[0]


def step(self, input, hx=None):
    state = F.linear(input, self.weight_ih)[..., : self.hidden_size]
    F.linear(state, self.weight_hh)
    return state


def attend(self, query, key, value, need_weights=True, average_attn_weights=True):
    width, heads = self.embed_dim, self.num_heads
    parts = []
    for name, x in zip("qkv", (query, key, value)):
        whole = self.in_proj_weight
        x = F.linear(x, getattr(self, name + "_proj_weight") if whole is None else whole[:width])
        x = x if self.batch_first or x.ndim == 2 else x.swapaxes(0, 1)
        parts.append(x.reshape((*x.shape[:-1], heads, width // heads)).swapaxes(-2, -3))
    if self.bias_k is not None or self.add_zero_attn:
        raise NotImplementedError("the keys get longer")
    scores = parts[0] @ parts[1].swapaxes(-1, -2)
    result = self.out_proj(
        (scores @ parts[2]).swapaxes(-2, -3).reshape((*scores.shape[:-3], scores.shape[-2], width))
    )
    result = result if self.batch_first or result.ndim == 2 else result.swapaxes(0, 1)
    weights = scores[..., 0, :, :] if average_attn_weights else scores
    return result, weights if need_weights else None


def _through_layers(self, x, *args, **options):
    for layer in self.layers:
        x = layer(x, *args, **options)
    return x


class Calls:
    Conv1d, Conv2d, Conv3d = _convolve(F.conv1d), _convolve(F.conv2d), _convolve(F.conv3d)
    ConvTranspose1d = _deconvolve(F.conv_transpose1d)
    ConvTranspose2d = _deconvolve(F.conv_transpose2d)
    ConvTranspose3d = _deconvolve(F.conv_transpose3d)
    BatchNorm1d, BatchNorm2d, BatchNorm3d = _normalise(2, 3), _normalise(4), _normalise(5)
    SyncBatchNorm = _normalise(2, 3, 4, 5)
    MaxPool1d, MaxPool2d, MaxPool3d = map(_max_pool, (F.max_pool1d, F.max_pool2d, F.max_pool3d))
    AvgPool1d, AvgPool2d, AvgPool3d = map(_average_pool, (F.avg_pool1d, F.avg_pool2d, F.avg_pool3d))
    AdaptiveAvgPool1d = AdaptiveMaxPool1d = _adapt(F.adaptive_avg_pool1d)
    AdaptiveAvgPool2d = AdaptiveMaxPool2d = _adapt(F.adaptive_avg_pool2d)
    AdaptiveAvgPool3d = AdaptiveMaxPool3d = _adapt(F.adaptive_avg_pool3d)
    ZeroPad1d = ConstantPad1d = ReflectionPad1d = ReplicationPad1d = CircularPad1d = _pad(1)
    ZeroPad2d = ConstantPad2d = ReflectionPad2d = ReplicationPad2d = CircularPad2d = _pad(2)
    ZeroPad3d = ConstantPad3d = ReflectionPad3d = ReplicationPad3d = CircularPad3d = _pad(3)
    InstanceNorm1d = InstanceNorm2d = InstanceNorm3d = LocalResponseNorm = ChannelShuffle = _same
    PReLU = Softmax = LogSoftmax = Softmin = Softmax2d = Threshold = Tanhshrink = _same
    CrossEntropyLoss = NLLLoss = _loss(F.cross_entropy)
    MSELoss = L1Loss = SmoothL1Loss = HuberLoss = BCELoss = BCEWithLogitsLoss = _loss(F.mse_loss)
    QuantStub = DeQuantStub = _same
    RNNCell = GRUCell = step
    TransformerEncoder = TransformerDecoder = _through_layers

    # fmt: off
    def Identity(self, input): return input
    def DataParallel(self, *args, **options): return self.module(*args, **options)
    def Linear(self, input): return F.linear(input, self.weight)
    def Embedding(self, input): return F.embedding(input, self.weight)
    def LayerNorm(self, input): return F.layer_norm(input, self.normalized_shape)
    def GroupNorm(self, input): return F.group_norm(input, self.num_groups, self.weight)
    def GLU(self, input): return F.glu(input, self.dim)
    def Flatten(self, input): return torch.flatten(input, self.start_dim, self.end_dim)
    def Unflatten(self, input): return torch.unflatten(input, self.dim, self.unflattened_size)
    def Upsample(self, input): return F.interpolate(input, self.size, self.scale_factor)
    def PixelShuffle(self, input): return F.pixel_shuffle(input, self.upscale_factor)
    def PixelUnshuffle(self, input): return F.pixel_unshuffle(input, self.downscale_factor)
    def Fold(self, input): return F.fold(input, self.output_size, self.kernel_size)
    def CosineSimilarity(self, x1, x2): return F.cosine_similarity(x1, x2, self.dim)
    def GRU(self, input, hx=None): return recur(self, input, False)
    def LSTM(self, input, hx=None): return recur(self, input, True, self.proj_size)
    def LSTMCell(self, input, hx=None): return (step(self, input),) * 2
    # fmt: on
    RMSNorm, UpsamplingNearest2d, UpsamplingBilinear2d, RNN = LayerNorm, Upsample, Upsample, GRU

    def Unfold(self, input):
        return F.unfold(input, self.kernel_size, self.dilation, self.padding, self.stride)

    def MultiheadAttention(
        self, query, key, value, key_padding_mask=None, need_weights=True, attn_mask=None,
        average_attn_weights=True, is_causal=False,
    ):  # fmt: skip
        return attend(self, query, key, value, need_weights, average_attn_weights)

    def TransformerEncoderLayer(self, src, *args, **options):
        x = self.norm1(self.self_attn(src, src, src)[0])
        return self.norm2(self.linear2(self.activation(self.linear1(x))))

    def TransformerDecoderLayer(self, tgt, memory, *args, **options):
        x = self.multihead_attn(self.self_attn(tgt, tgt, tgt)[0], memory, memory)[0]
        return self.norm3(self.linear2(self.activation(self.linear1(self.norm2(self.norm1(x))))))

    def Transformer(self, src, tgt, *args, **options):
        return self.decoder(tgt, self.encoder(src))
