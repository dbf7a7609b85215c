"""Written by scripts/generate_layers.py from mindspore 2.10.0."""

from _irtool import equip, unknown
from _layers import times
from mindspore.nn import Cell


class AdaptiveAvgPool3d(Cell):
    _unmodelled = ""

    def __init__(self, output_size=unknown(), *args, **kwargs):
        vars(self).update(output_size=output_size)


class BCELoss(Cell):
    _unmodelled = "bce_loss"

    def __init__(self, weight=None, reduction="mean", *args, **kwargs):
        equip(self, "BCELoss", False)


class BCEWithLogitsLoss(Cell):
    _unmodelled = "bce_with_logits"

    def __init__(self, weight=None, reduction="mean", pos_weight=None, *args, **kwargs):
        vars(self).update(pos_weight=pos_weight, weight=weight)
        equip(self, "BCEWithLogitsLoss", False)


class ConstantPadNd_(Cell):
    _unmodelled = ""


class CosineEmbeddingLoss(Cell):
    _unmodelled = ""

    def __init__(self, margin=0.0, reduction="mean", *args, **kwargs):
        vars(self).update(margin=margin, reduction=reduction)


class CrossEntropyLoss(Cell):
    _unmodelled = ""

    def __init__(
        self, weight=None, ignore_index=-100, reduction="mean", label_smoothing=0.0, *args, **kwargs
    ):
        vars(self).update(
            ignore_index=ignore_index,
            label_smoothing=label_smoothing,
            reduction=reduction,
            weight=weight,
        )


class ELU(Cell):
    _unmodelled = ""

    def __init__(self, alpha=1.0, inplace=False, *args, **kwargs):
        vars(self).update(alpha=alpha, inplace=inplace)


class Flatten(Cell):
    _unmodelled = ""

    def __init__(self, start_dim=1, end_dim=-1, *args, **kwargs):
        vars(self).update(end_dim=end_dim, start_dim=start_dim)


class GELU(Cell):
    _unmodelled = ""

    def __init__(self, approximate="none", *args, **kwargs):
        vars(self).update(approximate=approximate)


class GLU(Cell):
    _unmodelled = ""

    def __init__(self, dim=-1, *args, **kwargs):
        vars(self).update(dim=dim)


class GroupNorm(Cell):
    _unmodelled = "_cal_output"

    def __init__(
        self,
        num_groups=unknown(),
        num_channels=unknown(),
        eps=1e-05,
        affine=True,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            affine=affine,
            bias=unknown("mindspore"),
            eps=eps,
            num_channels=num_channels,
            num_groups=num_groups,
            weight=unknown("mindspore"),
        )
        equip(self, "GroupNorm", True)


class Hardtanh(Cell):
    _unmodelled = ""

    def __init__(self, min_val=-1.0, max_val=1.0, inplace=False, *args, **kwargs):
        vars(self).update(inplace=inplace, max_val=max_val, min_val=min_val)


class KLDivLoss(Cell):
    _unmodelled = ""

    def __init__(self, reduction="mean", log_target=False, *args, **kwargs):
        vars(self).update(log_target=log_target, reduction=reduction)


class LogSigmoid(Cell):
    _unmodelled = ""

    def __init__(self, *args, **kwargs):
        pass


class MSELoss(Cell):
    _unmodelled = "mse_loss"

    def __init__(self, reduction="mean", *args, **kwargs):
        vars(self).update(reduction=reduction)


class MaxUnpool2d(Cell):
    _unmodelled = ""

    def __init__(self, kernel_size=unknown(), stride=None, padding=0, *args, **kwargs):
        vars(self).update(kernel_size=kernel_size, padding=padding, stride=stride)


class Mish(Cell):
    _unmodelled = ""

    def __init__(self, auto_prefix=True, flags=None, *args, **kwargs):
        equip(self, "Mish", False)


class NLLLoss(Cell):
    _unmodelled = ""

    def __init__(self, weight=None, ignore_index=-100, reduction="mean", *args, **kwargs):
        vars(self).update(ignore_index=ignore_index, reduction=reduction, weight=weight)


class PixelShuffle(Cell):
    _unmodelled = ""

    def __init__(self, upscale_factor=unknown(), *args, **kwargs):
        vars(self).update(upscale_factor=upscale_factor)


class ReLU6(Cell):
    _unmodelled = ""

    def __init__(self, inplace=False, *args, **kwargs):
        vars(self).update(inplace=inplace)


class ReflectionPadNd_(Cell):
    _unmodelled = ""


class ReplicationPadNd_(Cell):
    _unmodelled = ""


class SELU(Cell):
    _unmodelled = ""

    def __init__(self, auto_prefix=True, flags=None, *args, **kwargs):
        equip(self, "SELU", False)


class SiLU(Cell):
    _unmodelled = ""

    def __init__(self, inplace=False, *args, **kwargs):
        vars(self).update(inplace=inplace)


class Sigmoid(Cell):
    _unmodelled = ""

    def __init__(self, *args, **kwargs):
        pass


class SmoothL1Loss(Cell):
    _unmodelled = "smooth_l1_loss"

    def __init__(self, reduction="mean", beta=1.0, *args, **kwargs):
        vars(self).update(beta=beta, reduction=reduction)


class Tanh(Cell):
    _unmodelled = ""

    def __init__(self, *args, **kwargs):
        pass


class Threshold(Cell):
    _unmodelled = ""

    def __init__(self, threshold=unknown(), value=unknown(), inplace=False, *args, **kwargs):
        vars(self).update(inplace=inplace, threshold=threshold, value=value)


class UpsamplingBilinear2d(Cell):
    _unmodelled = ""

    def __init__(self, size=None, scale_factor=None, *args, **kwargs):
        vars(self).update(scale_factor=scale_factor, size=size)


class UpsamplingNearest2d(Cell):
    _unmodelled = ""

    def __init__(self, size=None, scale_factor=None, *args, **kwargs):
        vars(self).update(scale_factor=scale_factor, size=size)


class _AdaptiveAvgPoolNd(Cell):
    _unmodelled = ""


class _AdaptiveMaxPoolNd(Cell):
    _unmodelled = ""


class _Conv(Cell):
    _unmodelled = "_calc_reversed_padding _check_channels _check_padding _check_padding_mode _check_positive_sequence _create_bias _get_weight_shape"


class _NormBase(Cell):
    _unmodelled = "_check_input_dim reset_parameters reset_running_stats"


class AdaptiveAvgPool1d(_AdaptiveAvgPoolNd):
    _unmodelled = ""

    def __init__(self, output_size=unknown(), *args, **kwargs):
        vars(self).update(output_size=output_size)


class AdaptiveAvgPool2d(_AdaptiveAvgPoolNd):
    _unmodelled = ""

    def __init__(self, output_size=unknown(), *args, **kwargs):
        vars(self).update(output_size=output_size)


class AdaptiveMaxPool1d(_AdaptiveMaxPoolNd):
    _unmodelled = ""

    def __init__(self, output_size=unknown(), return_indices=False, *args, **kwargs):
        vars(self).update(output_size=output_size, return_indices=return_indices)


class AdaptiveMaxPool2d(Cell):
    _unmodelled = ""

    def __init__(self, output_size=unknown(), return_indices=False, *args, **kwargs):
        vars(self).update(output_size=output_size, return_indices=return_indices)


class AvgPool1d(Cell):
    _unmodelled = ""

    def __init__(
        self,
        kernel_size=unknown(),
        stride=None,
        padding=0,
        ceil_mode=False,
        count_include_pad=True,
        *args,
        **kwargs,
    ):
        vars(self).update(
            ceil_mode=ceil_mode,
            count_include_pad=count_include_pad,
            kernel_size=kernel_size,
            padding=padding,
            stride=stride,
        )


class AvgPool2d(Cell):
    _unmodelled = ""

    def __init__(
        self,
        kernel_size=unknown(),
        stride=None,
        padding=0,
        ceil_mode=False,
        count_include_pad=True,
        divisor_override=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            ceil_mode=ceil_mode,
            count_include_pad=count_include_pad,
            divisor_override=divisor_override,
            kernel_size=kernel_size,
            padding=padding,
            stride=stride,
        )


class AvgPool3d(Cell):
    _unmodelled = ""

    def __init__(
        self,
        kernel_size=unknown(),
        stride=None,
        padding=0,
        ceil_mode=False,
        count_include_pad=True,
        divisor_override=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            ceil_mode=ceil_mode,
            count_include_pad=count_include_pad,
            divisor_override=divisor_override,
            kernel_size=kernel_size,
            padding=padding,
            stride=stride,
        )


class ConstantPad1d(ConstantPadNd_):
    _unmodelled = ""

    def __init__(self, padding=unknown(), value=unknown(), *args, **kwargs):
        vars(self).update(padding=times(padding, 2), value=value)


class ConstantPad2d(ConstantPadNd_):
    _unmodelled = ""

    def __init__(self, padding=unknown(), value=unknown(), *args, **kwargs):
        vars(self).update(padding=times(padding, 4), value=value)


class ConstantPad3d(ConstantPadNd_):
    _unmodelled = ""

    def __init__(self, padding=unknown(), value=unknown(), *args, **kwargs):
        vars(self).update(padding=times(padding, 6), value=value)


class Conv1d(_Conv):
    _unmodelled = "_calc_reversed_padding _cell_init_args _check_channels _check_padding _check_padding_mode _check_positive_sequence _create_bias _get_weight_shape _reversed_padding conv1d output_padding transposed"

    def __init__(
        self,
        in_channels=unknown(),
        out_channels=unknown(),
        kernel_size=unknown(),
        stride=1,
        padding=0,
        dilation=1,
        groups=1,
        bias=True,
        padding_mode="zeros",
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            bias=unknown("mindspore") if bias else None,
            dilation=times(dilation, 1),
            groups=groups,
            in_channels=in_channels,
            kernel_size=times(kernel_size, 1),
            out_channels=out_channels,
            padding=times(padding, 1),
            padding_mode=padding_mode,
            stride=times(stride, 1),
            weight=unknown("mindspore"),
        )
        equip(self, "Conv1d", True)


class Conv2d(_Conv):
    _unmodelled = "_calc_reversed_padding _cell_init_args _check_channels _check_padding _check_padding_mode _check_positive_sequence _create_bias _get_weight_shape _reversed_padding conv2d output_padding transposed"

    def __init__(
        self,
        in_channels=unknown(),
        out_channels=unknown(),
        kernel_size=unknown(),
        stride=1,
        padding=0,
        dilation=1,
        groups=1,
        bias=True,
        padding_mode="zeros",
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            bias=unknown("mindspore") if bias else None,
            dilation=times(dilation, 2),
            groups=groups,
            in_channels=in_channels,
            kernel_size=times(kernel_size, 2),
            out_channels=out_channels,
            padding=times(padding, 2),
            padding_mode=padding_mode,
            stride=times(stride, 2),
            weight=unknown("mindspore"),
        )
        equip(self, "Conv2d", True)


class Conv3d(_Conv):
    _unmodelled = "_calc_reversed_padding _cell_init_args _check_channels _check_padding _check_padding_mode _check_positive_sequence _create_bias _get_weight_shape _reversed_padding conv3d output_padding transposed"

    def __init__(
        self,
        in_channels=unknown(),
        out_channels=unknown(),
        kernel_size=unknown(),
        stride=1,
        padding=0,
        dilation=1,
        groups=1,
        bias=True,
        padding_mode="zeros",
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            bias=unknown("mindspore") if bias else None,
            dilation=times(dilation, 3),
            groups=groups,
            in_channels=in_channels,
            kernel_size=times(kernel_size, 3),
            out_channels=out_channels,
            padding=times(padding, 3),
            padding_mode=padding_mode,
            stride=times(stride, 3),
            weight=unknown("mindspore"),
        )
        equip(self, "Conv3d", True)


class Dropout(Cell):
    _unmodelled = ""

    def __init__(self, p=0.5, inplace=False, *args, **kwargs):
        vars(self).update(generator_step=unknown("mindspore"), inplace=inplace, p=p)


class Dropout2d(Cell):
    _unmodelled = ""

    def __init__(self, p=0.5, inplace=False, *args, **kwargs):
        vars(self).update(generator_step=unknown("mindspore"), inplace=inplace, p=p)


class Embedding(Cell):
    _unmodelled = "_zero_weight_by_index dtype"

    def __init__(
        self,
        num_embeddings=unknown(),
        embedding_dim=unknown(),
        padding_idx=None,
        max_norm=None,
        norm_type=2.0,
        scale_grad_by_freq=False,
        sparse=False,
        _weight=None,
        _freeze=False,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            embedding_dim=embedding_dim,
            max_norm=max_norm,
            norm_type=norm_type,
            num_embeddings=num_embeddings,
            padding_idx=padding_idx,
            scale_grad_by_freq=scale_grad_by_freq,
            sparse=sparse,
            weight=unknown("mindspore"),
        )
        equip(self, "Embedding", True)


class Fold(Cell):
    _unmodelled = ""

    def __init__(
        self,
        output_size=unknown(),
        kernel_size=unknown(),
        dilation=1,
        padding=0,
        stride=1,
        *args,
        **kwargs,
    ):
        vars(self).update(
            dilation=dilation,
            kernel_size=kernel_size,
            output_size=output_size,
            padding=padding,
            stride=stride,
        )


class Hardshrink(Cell):
    _unmodelled = "hshrink"

    def __init__(self, lambd=0.5, *args, **kwargs):
        equip(self, "Hardshrink", False)


class Hardsigmoid(Cell):
    _unmodelled = "hsigmoid"

    def __init__(self, *args, **kwargs):
        pass


class Hardswish(Cell):
    _unmodelled = "hswish"

    def __init__(self, *args, **kwargs):
        pass


class Identity(Cell):
    _unmodelled = ""

    def __init__(self, *args, **kwargs):
        pass


class LayerNorm(Cell):
    _unmodelled = ""

    def __init__(
        self,
        normalized_shape=unknown(),
        eps=1e-05,
        elementwise_affine=True,
        bias=True,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            bias=unknown("mindspore") if elementwise_affine and bias else None,
            elementwise_affine=elementwise_affine,
            eps=eps,
            normalized_shape=times(normalized_shape, 1),
            weight=unknown("mindspore") if elementwise_affine else None,
        )
        equip(self, "LayerNorm", True)


class Linear(Cell):
    _unmodelled = "_cell_init_args dense has_bias"

    def __init__(
        self,
        in_features=unknown(),
        out_features=unknown(),
        bias=True,
        weight_init=None,
        bias_init=None,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            bias=unknown("mindspore") if bias else None,
            in_features=in_features,
            out_features=out_features,
            weight=unknown("mindspore"),
        )
        equip(self, "Linear", True)


class LogSoftmax(Cell):
    _unmodelled = "log_softmax"

    def __init__(self, dim=None, *args, **kwargs):
        vars(self).update(dim=dim)


class MaxPool2d(Cell):
    _unmodelled = "stride"

    def __init__(
        self,
        kernel_size=1,
        stride=None,
        padding=0,
        dilation=1,
        return_indices=False,
        ceil_mode=False,
        *args,
        **kwargs,
    ):
        vars(self).update(
            ceil_mode=ceil_mode,
            dilation=dilation,
            kernel_size=kernel_size,
            padding=padding,
            return_indices=return_indices,
        )
        equip(self, "MaxPool2d", False)


class PReLU(Cell):
    _unmodelled = ""

    def __init__(self, num_parameters=1, init=0.25, dtype=None, *args, **kwargs):
        vars(self).update(weight=unknown("mindspore"))
        equip(self, "PReLU", True)


class ReLU(Cell):
    _unmodelled = "relu"

    def __init__(self, *args, **kwargs):
        pass


class ReflectionPad1d(ReflectionPadNd_):
    _unmodelled = ""

    def __init__(self, padding=unknown(), *args, **kwargs):
        vars(self).update(padding=times(padding, 2))


class ReflectionPad2d(ReflectionPadNd_):
    _unmodelled = ""

    def __init__(self, padding=unknown(), *args, **kwargs):
        vars(self).update(padding=times(padding, 4))


class ReflectionPad3d(ReflectionPadNd_):
    _unmodelled = ""

    def __init__(self, padding=unknown(), *args, **kwargs):
        vars(self).update(padding=times(padding, 6))


class ReplicationPad1d(ReplicationPadNd_):
    _unmodelled = ""

    def __init__(self, padding=unknown(), *args, **kwargs):
        vars(self).update(padding=times(padding, 2))


class ReplicationPad2d(ReplicationPadNd_):
    _unmodelled = ""

    def __init__(self, padding=unknown(), *args, **kwargs):
        vars(self).update(padding=times(padding, 4))


class ReplicationPad3d(ReplicationPadNd_):
    _unmodelled = ""

    def __init__(self, padding=unknown(), *args, **kwargs):
        vars(self).update(padding=times(padding, 6))


class Softmax(Cell):
    _unmodelled = ""

    def __init__(self, dim=None, *args, **kwargs):
        vars(self).update(dim=dim)


class Softshrink(Cell):
    _unmodelled = "softshrink"

    def __init__(self, lambd=0.5, *args, **kwargs):
        equip(self, "Softshrink", False)


class Unfold(Cell):
    _unmodelled = ""

    def __init__(self, kernel_size=unknown(), dilation=1, padding=0, stride=1, *args, **kwargs):
        vars(self).update(
            dilation=dilation, kernel_size=kernel_size, padding=padding, stride=stride
        )


class Upsample(Cell):
    _unmodelled = ""

    def __init__(
        self,
        size=None,
        scale_factor=None,
        mode="nearest",
        align_corners=None,
        recompute_scale_factor=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            align_corners=align_corners,
            mode=mode,
            recompute_scale_factor=recompute_scale_factor,
            scale_factor=scale_factor,
            size=size,
        )


class ZeroPadNd_(ConstantPadNd_):
    _unmodelled = ""


class _BatchNorm(_NormBase):
    _unmodelled = "_check_input_dim reset_parameters reset_running_stats"


class _ConvTranspose(_Conv):
    _unmodelled = "_calc_reversed_padding _check_channels _check_output_size _check_padding _check_padding_mode _check_positive_sequence _create_bias _get_weight_shape _output_padding"


class BatchNorm1d(_BatchNorm):
    _unmodelled = "_check_input_dim dtype reset_parameters reset_running_stats shape"

    def __init__(
        self,
        num_features=unknown(),
        eps=1e-05,
        momentum=0.1,
        affine=True,
        track_running_stats=True,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            affine=affine,
            bias=unknown("mindspore") if affine else None,
            eps=eps,
            momentum=momentum,
            num_batches_tracked=unknown("mindspore") if track_running_stats else None,
            num_features=num_features,
            running_mean=unknown("mindspore") if track_running_stats else None,
            running_var=unknown("mindspore") if track_running_stats else None,
            track_running_stats=track_running_stats,
            weight=unknown("mindspore") if affine else None,
        )
        equip(self, "BatchNorm1d", True)


class BatchNorm2d(_BatchNorm):
    _unmodelled = "_check_input_dim dtype reset_parameters reset_running_stats shape"

    def __init__(
        self,
        num_features=unknown(),
        eps=1e-05,
        momentum=0.1,
        affine=True,
        track_running_stats=True,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            affine=affine,
            bias=unknown("mindspore") if affine else None,
            eps=eps,
            momentum=momentum,
            num_batches_tracked=unknown("mindspore") if track_running_stats else None,
            num_features=num_features,
            running_mean=unknown("mindspore") if track_running_stats else None,
            running_var=unknown("mindspore") if track_running_stats else None,
            track_running_stats=track_running_stats,
            weight=unknown("mindspore") if affine else None,
        )
        equip(self, "BatchNorm2d", True)


class BatchNorm3d(_BatchNorm):
    _unmodelled = "_check_input_dim dtype reset_parameters reset_running_stats shape"

    def __init__(
        self,
        num_features=unknown(),
        eps=1e-05,
        momentum=0.1,
        affine=True,
        track_running_stats=True,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            affine=affine,
            bias=unknown("mindspore") if affine else None,
            eps=eps,
            momentum=momentum,
            num_batches_tracked=unknown("mindspore") if track_running_stats else None,
            num_features=num_features,
            running_mean=unknown("mindspore") if track_running_stats else None,
            running_var=unknown("mindspore") if track_running_stats else None,
            track_running_stats=track_running_stats,
            weight=unknown("mindspore") if affine else None,
        )
        equip(self, "BatchNorm3d", True)


class ConvTranspose2d(_ConvTranspose):
    _unmodelled = "_calc_reversed_padding _check_channels _check_output_size _check_padding _check_padding_mode _check_positive_sequence _create_bias _get_weight_shape _output_padding _reversed_padding transposed"

    def __init__(
        self,
        in_channels=unknown(),
        out_channels=unknown(),
        kernel_size=unknown(),
        stride=1,
        padding=0,
        output_padding=0,
        groups=1,
        bias=True,
        dilation=1,
        padding_mode="zeros",
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            bias=unknown("mindspore") if bias else None,
            dilation=times(dilation, 2),
            groups=groups,
            in_channels=in_channels,
            kernel_size=times(kernel_size, 2),
            out_channels=out_channels,
            output_padding=times(output_padding, 2),
            padding=times(padding, 2),
            padding_mode=padding_mode,
            stride=times(stride, 2),
            weight=unknown("mindspore"),
        )
        equip(self, "ConvTranspose2d", True)


class SyncBatchNorm(_BatchNorm):
    _unmodelled = "_check_input_dim _check_non_zero_input_channels dtype process_group reset_parameters reset_running_stats shape sync_batch_norm world_size"

    def __init__(
        self,
        num_features=unknown(),
        eps=1e-05,
        momentum=0.1,
        affine=True,
        track_running_stats=True,
        process_group=None,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            affine=affine,
            bias=unknown("mindspore") if affine else None,
            eps=eps,
            momentum=momentum,
            num_batches_tracked=unknown("mindspore") if track_running_stats else None,
            num_features=num_features,
            running_mean=unknown("mindspore") if track_running_stats else None,
            running_var=unknown("mindspore") if track_running_stats else None,
            track_running_stats=track_running_stats,
            weight=unknown("mindspore") if affine else None,
        )
        equip(self, "SyncBatchNorm", True)


class ZeroPad1d(ZeroPadNd_):
    _unmodelled = "value"

    def __init__(self, padding=unknown(), *args, **kwargs):
        vars(self).update(padding=times(padding, 2))


class ZeroPad2d(ZeroPadNd_):
    _unmodelled = "value"

    def __init__(self, padding=unknown(), *args, **kwargs):
        vars(self).update(padding=times(padding, 4))


class ZeroPad3d(ZeroPadNd_):
    _unmodelled = "value"

    def __init__(self, padding=unknown(), *args, **kwargs):
        vars(self).update(padding=times(padding, 6))
