"""Written by scripts/generate_layers.py from mindspore 2.10.0."""

from _irtool import unknown
from _layers import times
from mindspore.nn import Cell


class AdaptiveAvgPool3d(Cell):
    _unmodelled = ""

    def __init__(self, output_size=unknown(), *args, **kwargs):
        vars(self).update(output_size=output_size)


class BCELoss(Cell):
    _unmodelled = "bce_loss"

    def __init__(self, weight=None, reduction="mean", *args, **kwargs):
        pass


class BCEWithLogitsLoss(Cell):
    _unmodelled = "bce_with_logits"

    def __init__(self, weight=None, reduction="mean", pos_weight=None, *args, **kwargs):
        vars(self).update(pos_weight=pos_weight, weight=weight)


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
        pass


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
        pass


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
