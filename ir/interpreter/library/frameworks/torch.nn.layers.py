"""Written by scripts/generate_layers.py from torch 2.13.0."""

from _irtool import equip, unknown
from _layers import times
from torch.nn import Module

OF_EVERY_LAYER = "T_destination _apply _backward_hooks _backward_pre_hooks _buffers _call_impl _compiled_call_impl _forward_hooks _forward_hooks_always_called _forward_hooks_with_kwargs _forward_pre_hooks _forward_pre_hooks_with_kwargs _get_backward_hooks _get_backward_pre_hooks _get_name _is_full_backward_hook _load_from_state_dict _load_state_dict_post_hooks _load_state_dict_pre_hooks _maybe_warn_non_full_backward_hook _modules _named_members _non_persistent_buffers_set _parameters _register_load_state_dict_pre_hook _register_state_dict_hook _replicate_for_data_parallel _save_to_state_dict _slow_forward _state_dict_hooks _state_dict_pre_hooks _version _wrapped_call_impl add_module apply bfloat16 buffers call_super_init children compile cpu cuda double dump_patches eval extra_repr float forward get_buffer get_extra_state get_parameter get_submodule half ipu load_state_dict modules mtia named_buffers named_children named_modules named_parameters npu parameters register_backward_hook register_buffer register_forward_hook register_forward_pre_hook register_full_backward_hook register_full_backward_pre_hook register_load_state_dict_post_hook register_load_state_dict_pre_hook register_module register_parameter register_state_dict_post_hook register_state_dict_pre_hook requires_grad_ set_extra_state set_submodule share_memory state_dict to to_empty train training type xpu zero_grad"


class AdaptiveLogSoftmaxWithLoss(Module):
    _unmodelled = "*"

    def __init__(
        self,
        in_features=unknown(),
        n_classes=unknown(),
        cutoffs=unknown(),
        div_value=4.0,
        head_bias=False,
        device=None,
        dtype=None,
        *args,
        **kwargs,
    ):
        equip(self, "AdaptiveLogSoftmaxWithLoss", True)


class Bilinear(Module):
    _unmodelled = "reset_parameters"

    def __init__(
        self,
        in1_features=unknown(),
        in2_features=unknown(),
        out_features=unknown(),
        bias=True,
        device=None,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            bias=unknown("torch") if bias else None,
            in1_features=in1_features,
            in2_features=in2_features,
            out_features=out_features,
            weight=unknown("torch"),
        )
        equip(self, "Bilinear", True)


class CELU(Module):
    _unmodelled = ""

    def __init__(self, alpha=1.0, inplace=False, *args, **kwargs):
        vars(self).update(alpha=alpha, inplace=inplace)


class ChannelShuffle(Module):
    _unmodelled = ""

    def __init__(self, groups=unknown(), *args, **kwargs):
        vars(self).update(groups=groups)


class CosineSimilarity(Module):
    _unmodelled = ""

    def __init__(self, dim=1, eps=1e-08, *args, **kwargs):
        vars(self).update(dim=dim, eps=eps)


class CrossMapLRN2d(Module):
    _unmodelled = ""

    def __init__(self, size=unknown(), alpha=0.0001, beta=0.75, k=1, *args, **kwargs):
        vars(self).update(alpha=alpha, beta=beta, k=k, size=size)


class ELU(Module):
    _unmodelled = ""

    def __init__(self, alpha=1.0, inplace=False, *args, **kwargs):
        vars(self).update(alpha=alpha, inplace=inplace)


class Embedding(Module):
    _unmodelled = "_fill_padding_idx_with_zero from_pretrained reset_parameters"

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
        device=None,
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
            weight=unknown("torch"),
        )
        equip(self, "Embedding", True)


class EmbeddingBag(Module):
    _unmodelled = "_fill_padding_idx_with_zero from_pretrained reset_parameters"

    def __init__(
        self,
        num_embeddings=unknown(),
        embedding_dim=unknown(),
        max_norm=None,
        norm_type=2.0,
        scale_grad_by_freq=False,
        mode="mean",
        sparse=False,
        _weight=None,
        include_last_offset=False,
        padding_idx=None,
        device=None,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            embedding_dim=embedding_dim,
            include_last_offset=include_last_offset,
            max_norm=max_norm,
            mode=mode,
            norm_type=norm_type,
            num_embeddings=num_embeddings,
            padding_idx=padding_idx,
            scale_grad_by_freq=scale_grad_by_freq,
            sparse=sparse,
            weight=unknown("torch"),
        )
        equip(self, "EmbeddingBag", True)


class Flatten(Module):
    _unmodelled = ""

    def __init__(self, start_dim=1, end_dim=-1, *args, **kwargs):
        vars(self).update(end_dim=end_dim, start_dim=start_dim)


class Fold(Module):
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


class FractionalMaxPool2d(Module):
    _unmodelled = "*"

    def __init__(
        self,
        kernel_size=unknown(),
        output_size=None,
        output_ratio=None,
        return_indices=False,
        _random_samples=None,
        *args,
        **kwargs,
    ):
        equip(self, "FractionalMaxPool2d", True)


class FractionalMaxPool3d(Module):
    _unmodelled = "*"

    def __init__(
        self,
        kernel_size=unknown(),
        output_size=None,
        output_ratio=None,
        return_indices=False,
        _random_samples=None,
        *args,
        **kwargs,
    ):
        equip(self, "FractionalMaxPool3d", True)


class GELU(Module):
    _unmodelled = ""

    def __init__(self, approximate="none", *args, **kwargs):
        vars(self).update(approximate=approximate)


class GLU(Module):
    _unmodelled = ""

    def __init__(self, dim=-1, *args, **kwargs):
        vars(self).update(dim=dim)


class GroupNorm(Module):
    _unmodelled = "reset_parameters"

    def __init__(
        self,
        num_groups=unknown(),
        num_channels=unknown(),
        eps=1e-05,
        affine=True,
        device=None,
        dtype=None,
        bias=True,
        *args,
        **kwargs,
    ):
        vars(self).update(
            affine=affine,
            bias=unknown("torch") if affine and bias else None,
            eps=eps,
            num_channels=num_channels,
            num_groups=num_groups,
            weight=unknown("torch") if affine else None,
        )
        equip(self, "GroupNorm", True)


class Hardshrink(Module):
    _unmodelled = ""

    def __init__(self, lambd=0.5, *args, **kwargs):
        vars(self).update(lambd=lambd)


class Hardsigmoid(Module):
    _unmodelled = ""

    def __init__(self, inplace=False, *args, **kwargs):
        vars(self).update(inplace=inplace)


class Hardswish(Module):
    _unmodelled = ""

    def __init__(self, inplace=False, *args, **kwargs):
        vars(self).update(inplace=inplace)


class Hardtanh(Module):
    _unmodelled = "max_val min_val"

    def __init__(
        self,
        min_val=-1.0,
        max_val=1.0,
        inplace=False,
        min_value=None,
        max_value=None,
        *args,
        **kwargs,
    ):
        vars(self).update(inplace=inplace)
        equip(self, "Hardtanh", False)


class Identity(Module):
    _unmodelled = ""

    def __init__(self, *args, **kwargs):
        pass


class LayerNorm(Module):
    _unmodelled = "reset_parameters"

    def __init__(
        self,
        normalized_shape=unknown(),
        eps=1e-05,
        elementwise_affine=True,
        bias=True,
        device=None,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            bias=unknown("torch") if elementwise_affine and bias else None,
            elementwise_affine=elementwise_affine,
            eps=eps,
            normalized_shape=times(normalized_shape, 1),
            weight=unknown("torch") if elementwise_affine else None,
        )
        equip(self, "LayerNorm", True)


class LeakyReLU(Module):
    _unmodelled = ""

    def __init__(self, negative_slope=0.01, inplace=False, *args, **kwargs):
        vars(self).update(inplace=inplace, negative_slope=negative_slope)


class Linear(Module):
    _unmodelled = "reset_parameters"

    def __init__(
        self,
        in_features=unknown(),
        out_features=unknown(),
        bias=True,
        device=None,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            bias=unknown("torch") if bias else None,
            in_features=in_features,
            out_features=out_features,
            weight=unknown("torch"),
        )
        equip(self, "Linear", True)


class LocalResponseNorm(Module):
    _unmodelled = ""

    def __init__(self, size=unknown(), alpha=0.0001, beta=0.75, k=1.0, *args, **kwargs):
        vars(self).update(alpha=alpha, beta=beta, k=k, size=size)


class LogSigmoid(Module):
    _unmodelled = ""

    def __init__(self, *args, **kwargs):
        pass


class LogSoftmax(Module):
    _unmodelled = ""

    def __init__(self, dim=None, *args, **kwargs):
        vars(self).update(dim=dim)


class Mish(Module):
    _unmodelled = ""

    def __init__(self, inplace=False, *args, **kwargs):
        vars(self).update(inplace=inplace)


class MultiheadAttention(Module):
    _unmodelled = "_qkv_same_embed_dim _reset_parameters head_dim in_proj_weight k_proj_weight kdim merge_masks out_proj q_proj_weight v_proj_weight vdim"

    def __init__(
        self,
        embed_dim=unknown(),
        num_heads=unknown(),
        dropout=0.0,
        bias=True,
        add_bias_kv=False,
        add_zero_attn=False,
        kdim=None,
        vdim=None,
        batch_first=False,
        device=None,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            add_zero_attn=add_zero_attn,
            batch_first=batch_first,
            bias_k=unknown("torch") if bias and add_bias_kv else None,
            bias_v=unknown("torch") if bias and add_bias_kv else None,
            dropout=dropout,
            embed_dim=embed_dim,
            in_proj_bias=unknown("torch") if bias else None,
            num_heads=num_heads,
        )
        equip(self, "MultiheadAttention", True)


class PReLU(Module):
    _unmodelled = "reset_parameters"

    def __init__(self, num_parameters=1, init=0.25, device=None, dtype=None, *args, **kwargs):
        vars(self).update(init=init, num_parameters=num_parameters, weight=unknown("torch"))
        equip(self, "PReLU", True)


class PairwiseDistance(Module):
    _unmodelled = "norm"

    def __init__(self, p=2.0, eps=1e-06, keepdim=False, *args, **kwargs):
        vars(self).update(eps=eps, keepdim=keepdim)
        equip(self, "PairwiseDistance", False)


class PixelShuffle(Module):
    _unmodelled = ""

    def __init__(self, upscale_factor=unknown(), *args, **kwargs):
        vars(self).update(upscale_factor=upscale_factor)


class PixelUnshuffle(Module):
    _unmodelled = ""

    def __init__(self, downscale_factor=unknown(), *args, **kwargs):
        vars(self).update(downscale_factor=downscale_factor)


class RMSNorm(Module):
    _unmodelled = "reset_parameters"

    def __init__(
        self,
        normalized_shape=unknown(),
        eps=None,
        elementwise_affine=True,
        device=None,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            elementwise_affine=elementwise_affine,
            eps=eps,
            normalized_shape=times(normalized_shape, 1),
            weight=unknown("torch") if elementwise_affine else None,
        )
        equip(self, "RMSNorm", True)


class RNNBase(Module):
    _unmodelled = "*"

    def __init__(
        self,
        mode=unknown(),
        input_size=unknown(),
        hidden_size=unknown(),
        num_layers=1,
        bias=True,
        batch_first=False,
        dropout=0.0,
        bidirectional=False,
        proj_size=0,
        device=None,
        dtype=None,
        *args,
        **kwargs,
    ):
        equip(self, "RNNBase", True)


class RNNCellBase(Module):
    _unmodelled = "reset_parameters"

    def __init__(
        self,
        input_size=unknown(),
        hidden_size=unknown(),
        bias=unknown(),
        num_chunks=unknown(),
        device=None,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            bias=bias,
            bias_hh=unknown("torch"),
            bias_ih=unknown("torch"),
            hidden_size=hidden_size,
            input_size=input_size,
            weight_hh=unknown("torch"),
            weight_ih=unknown("torch"),
        )
        equip(self, "RNNCellBase", True)


class RReLU(Module):
    _unmodelled = ""

    def __init__(self, lower=0.125, upper=0.3333333333333333, inplace=False, *args, **kwargs):
        vars(self).update(inplace=inplace, lower=lower, upper=upper)


class ReLU(Module):
    _unmodelled = ""

    def __init__(self, inplace=False, *args, **kwargs):
        vars(self).update(inplace=inplace)


class SELU(Module):
    _unmodelled = ""

    def __init__(self, inplace=False, *args, **kwargs):
        vars(self).update(inplace=inplace)


class SiLU(Module):
    _unmodelled = ""

    def __init__(self, inplace=False, *args, **kwargs):
        vars(self).update(inplace=inplace)


class Sigmoid(Module):
    _unmodelled = ""

    def __init__(self, *args, **kwargs):
        pass


class Softmax(Module):
    _unmodelled = ""

    def __init__(self, dim=None, *args, **kwargs):
        vars(self).update(dim=dim)


class Softmax2d(Module):
    _unmodelled = ""

    def __init__(self, *args, **kwargs):
        pass


class Softmin(Module):
    _unmodelled = ""

    def __init__(self, dim=None, *args, **kwargs):
        vars(self).update(dim=dim)


class Softplus(Module):
    _unmodelled = ""

    def __init__(self, beta=1.0, threshold=20.0, *args, **kwargs):
        vars(self).update(beta=beta, threshold=threshold)


class Softshrink(Module):
    _unmodelled = ""

    def __init__(self, lambd=0.5, *args, **kwargs):
        vars(self).update(lambd=lambd)


class Softsign(Module):
    _unmodelled = ""

    def __init__(self, *args, **kwargs):
        pass


class Tanh(Module):
    _unmodelled = ""

    def __init__(self, *args, **kwargs):
        pass


class Tanhshrink(Module):
    _unmodelled = ""

    def __init__(self, *args, **kwargs):
        pass


class Threshold(Module):
    _unmodelled = ""

    def __init__(self, threshold=unknown(), value=unknown(), inplace=False, *args, **kwargs):
        vars(self).update(inplace=inplace, threshold=threshold, value=value)


class Transformer(Module):
    _unmodelled = "_reset_parameters decoder encoder generate_square_subsequent_mask"

    def __init__(
        self,
        d_model=512,
        nhead=8,
        num_encoder_layers=6,
        num_decoder_layers=6,
        dim_feedforward=2048,
        dropout=0.1,
        activation=unknown(),
        custom_encoder=None,
        custom_decoder=None,
        layer_norm_eps=1e-05,
        batch_first=False,
        norm_first=False,
        bias=True,
        device=None,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(batch_first=batch_first, d_model=d_model, nhead=nhead)
        equip(self, "Transformer", True)


class TransformerDecoder(Module):
    _unmodelled = "*"

    def __init__(self, decoder_layer=unknown(), num_layers=unknown(), norm=None, *args, **kwargs):
        equip(self, "TransformerDecoder", True)


class TransformerDecoderLayer(Module):
    _unmodelled = "_ff_block _mha_block _sa_block activation dropout dropout1 dropout2 dropout3 linear1 linear2 multihead_attn norm1 norm2 norm3 self_attn"

    def __init__(
        self,
        d_model=unknown(),
        nhead=unknown(),
        dim_feedforward=2048,
        dropout=0.1,
        activation=unknown(),
        layer_norm_eps=1e-05,
        batch_first=False,
        norm_first=False,
        bias=True,
        device=None,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(norm_first=norm_first)
        equip(self, "TransformerDecoderLayer", True)


class TransformerEncoder(Module):
    _unmodelled = "*"

    def __init__(
        self,
        encoder_layer=unknown(),
        num_layers=unknown(),
        norm=None,
        enable_nested_tensor=True,
        mask_check=True,
        *args,
        **kwargs,
    ):
        equip(self, "TransformerEncoder", True)


class TransformerEncoderLayer(Module):
    _unmodelled = "_ff_block _sa_block activation activation_relu_or_gelu dropout dropout1 dropout2 linear1 linear2 norm1 norm2 self_attn"

    def __init__(
        self,
        d_model=unknown(),
        nhead=unknown(),
        dim_feedforward=2048,
        dropout=0.1,
        activation=unknown(),
        layer_norm_eps=1e-05,
        batch_first=False,
        norm_first=False,
        bias=True,
        device=None,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(norm_first=norm_first)
        equip(self, "TransformerEncoderLayer", True)


class Unflatten(Module):
    _unmodelled = "*"

    def __init__(self, dim=unknown(), unflattened_size=unknown(), *args, **kwargs):
        equip(self, "Unflatten", True)


class Unfold(Module):
    _unmodelled = ""

    def __init__(self, kernel_size=unknown(), dilation=1, padding=0, stride=1, *args, **kwargs):
        vars(self).update(
            dilation=dilation, kernel_size=kernel_size, padding=padding, stride=stride
        )


class Upsample(Module):
    _unmodelled = "name"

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


class _AdaptiveAvgPoolNd(Module):
    _unmodelled = ""


class _AdaptiveMaxPoolNd(Module):
    _unmodelled = ""


class _AvgPoolNd(Module):
    _unmodelled = ""


class _CircularPadNd(Module):
    _unmodelled = "_check_input_dim"


class _ConstantPadNd(Module):
    _unmodelled = ""


class _ConvNd(Module):
    _unmodelled = "_conv_forward reset_parameters"


class _DropoutNd(Module):
    _unmodelled = ""


class _LPPoolNd(Module):
    _unmodelled = ""


class _Loss(Module):
    _unmodelled = ""


class _MaxPoolNd(Module):
    _unmodelled = ""


class _MaxUnpoolNd(Module):
    _unmodelled = ""


class _NormBase(Module):
    _unmodelled = "_check_input_dim reset_parameters reset_running_stats"


class _ReflectionPadNd(Module):
    _unmodelled = ""


class _ReplicationPadNd(Module):
    _unmodelled = ""


class AdaptiveAvgPool1d(_AdaptiveAvgPoolNd):
    _unmodelled = ""

    def __init__(self, output_size=unknown(), *args, **kwargs):
        vars(self).update(output_size=output_size)


class AdaptiveAvgPool2d(_AdaptiveAvgPoolNd):
    _unmodelled = ""

    def __init__(self, output_size=unknown(), *args, **kwargs):
        vars(self).update(output_size=output_size)


class AdaptiveAvgPool3d(_AdaptiveAvgPoolNd):
    _unmodelled = ""

    def __init__(self, output_size=unknown(), *args, **kwargs):
        vars(self).update(output_size=output_size)


class AdaptiveMaxPool1d(_AdaptiveMaxPoolNd):
    _unmodelled = ""

    def __init__(self, output_size=unknown(), return_indices=False, *args, **kwargs):
        vars(self).update(output_size=output_size, return_indices=return_indices)


class AdaptiveMaxPool2d(_AdaptiveMaxPoolNd):
    _unmodelled = ""

    def __init__(self, output_size=unknown(), return_indices=False, *args, **kwargs):
        vars(self).update(output_size=output_size, return_indices=return_indices)


class AdaptiveMaxPool3d(_AdaptiveMaxPoolNd):
    _unmodelled = ""

    def __init__(self, output_size=unknown(), return_indices=False, *args, **kwargs):
        vars(self).update(output_size=output_size, return_indices=return_indices)


class AlphaDropout(_DropoutNd):
    _unmodelled = ""

    def __init__(self, p=0.5, inplace=False, *args, **kwargs):
        vars(self).update(inplace=inplace, p=p)


class AvgPool1d(_AvgPoolNd):
    _unmodelled = "stride"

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
            kernel_size=times(kernel_size, 1),
            padding=times(padding, 1),
        )
        equip(self, "AvgPool1d", False)


class AvgPool2d(_AvgPoolNd):
    _unmodelled = "stride"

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
        )
        equip(self, "AvgPool2d", False)


class AvgPool3d(_AvgPoolNd):
    _unmodelled = "stride"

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
        )
        equip(self, "AvgPool3d", False)


class BCEWithLogitsLoss(_Loss):
    _unmodelled = ""

    def __init__(
        self,
        weight=None,
        size_average=None,
        reduce=None,
        reduction="mean",
        pos_weight=None,
        *args,
        **kwargs,
    ):
        vars(self).update(pos_weight=pos_weight, reduction=reduction, weight=weight)
        equip(self, "BCEWithLogitsLoss", False)


class CTCLoss(_Loss):
    _unmodelled = ""

    def __init__(self, blank=0, reduction="mean", zero_infinity=False, *args, **kwargs):
        vars(self).update(blank=blank, reduction=reduction, zero_infinity=zero_infinity)


class CircularPad1d(_CircularPadNd):
    _unmodelled = "_check_input_dim"

    def __init__(self, padding=unknown(), *args, **kwargs):
        vars(self).update(padding=times(padding, 2))


class CircularPad2d(_CircularPadNd):
    _unmodelled = "_check_input_dim"

    def __init__(self, padding=unknown(), *args, **kwargs):
        vars(self).update(padding=times(padding, 4))


class CircularPad3d(_CircularPadNd):
    _unmodelled = "_check_input_dim"

    def __init__(self, padding=unknown(), *args, **kwargs):
        vars(self).update(padding=times(padding, 6))


class ConstantPad1d(_ConstantPadNd):
    _unmodelled = ""

    def __init__(self, padding=unknown(), value=unknown(), *args, **kwargs):
        vars(self).update(padding=times(padding, 2), value=value)


class ConstantPad2d(_ConstantPadNd):
    _unmodelled = ""

    def __init__(self, padding=unknown(), value=unknown(), *args, **kwargs):
        vars(self).update(padding=times(padding, 4), value=value)


class ConstantPad3d(_ConstantPadNd):
    _unmodelled = ""

    def __init__(self, padding=unknown(), value=unknown(), *args, **kwargs):
        vars(self).update(padding=times(padding, 6), value=value)


class Conv1d(_ConvNd):
    _unmodelled = (
        "_conv_forward _reversed_padding_repeated_twice output_padding reset_parameters transposed"
    )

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
        device=None,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            bias=unknown("torch") if bias else None,
            dilation=times(dilation, 1),
            groups=groups,
            in_channels=in_channels,
            kernel_size=times(kernel_size, 1),
            out_channels=out_channels,
            padding=times(padding, 1),
            padding_mode=padding_mode,
            stride=times(stride, 1),
            weight=unknown("torch"),
        )
        equip(self, "Conv1d", True)


class Conv2d(_ConvNd):
    _unmodelled = (
        "_conv_forward _reversed_padding_repeated_twice output_padding reset_parameters transposed"
    )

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
        device=None,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            bias=unknown("torch") if bias else None,
            dilation=times(dilation, 2),
            groups=groups,
            in_channels=in_channels,
            kernel_size=times(kernel_size, 2),
            out_channels=out_channels,
            padding=times(padding, 2),
            padding_mode=padding_mode,
            stride=times(stride, 2),
            weight=unknown("torch"),
        )
        equip(self, "Conv2d", True)


class Conv3d(_ConvNd):
    _unmodelled = (
        "_conv_forward _reversed_padding_repeated_twice output_padding reset_parameters transposed"
    )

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
        device=None,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            bias=unknown("torch") if bias else None,
            dilation=times(dilation, 3),
            groups=groups,
            in_channels=in_channels,
            kernel_size=times(kernel_size, 3),
            out_channels=out_channels,
            padding=times(padding, 3),
            padding_mode=padding_mode,
            stride=times(stride, 3),
            weight=unknown("torch"),
        )
        equip(self, "Conv3d", True)


class CosineEmbeddingLoss(_Loss):
    _unmodelled = ""

    def __init__(
        self, margin=0.0, size_average=None, reduce=None, reduction="mean", *args, **kwargs
    ):
        vars(self).update(margin=margin, reduction=reduction)
        equip(self, "CosineEmbeddingLoss", False)


class Dropout(_DropoutNd):
    _unmodelled = ""

    def __init__(self, p=0.5, inplace=False, *args, **kwargs):
        vars(self).update(inplace=inplace, p=p)


class Dropout1d(_DropoutNd):
    _unmodelled = ""

    def __init__(self, p=0.5, inplace=False, *args, **kwargs):
        vars(self).update(inplace=inplace, p=p)


class Dropout2d(_DropoutNd):
    _unmodelled = ""

    def __init__(self, p=0.5, inplace=False, *args, **kwargs):
        vars(self).update(inplace=inplace, p=p)


class Dropout3d(_DropoutNd):
    _unmodelled = ""

    def __init__(self, p=0.5, inplace=False, *args, **kwargs):
        vars(self).update(inplace=inplace, p=p)


class FeatureAlphaDropout(_DropoutNd):
    _unmodelled = ""

    def __init__(self, p=0.5, inplace=False, *args, **kwargs):
        vars(self).update(inplace=inplace, p=p)


class GRU(RNNBase):
    _unmodelled = "*"

    def __init__(self, *args, **kwargs):
        equip(self, "GRU", True)


class GRUCell(RNNCellBase):
    _unmodelled = "reset_parameters"

    def __init__(
        self,
        input_size=unknown(),
        hidden_size=unknown(),
        bias=True,
        device=None,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            bias=bias,
            bias_hh=unknown("torch") if bias else None,
            bias_ih=unknown("torch") if bias else None,
            hidden_size=hidden_size,
            input_size=input_size,
            weight_hh=unknown("torch"),
            weight_ih=unknown("torch"),
        )
        equip(self, "GRUCell", True)


class GaussianNLLLoss(_Loss):
    _unmodelled = ""

    def __init__(self, full=False, eps=1e-06, reduction="mean", *args, **kwargs):
        vars(self).update(eps=eps, full=full, reduction=reduction)


class HingeEmbeddingLoss(_Loss):
    _unmodelled = ""

    def __init__(
        self, margin=1.0, size_average=None, reduce=None, reduction="mean", *args, **kwargs
    ):
        vars(self).update(margin=margin, reduction=reduction)
        equip(self, "HingeEmbeddingLoss", False)


class HuberLoss(_Loss):
    _unmodelled = ""

    def __init__(self, reduction="mean", delta=1.0, *args, **kwargs):
        vars(self).update(delta=delta, reduction=reduction)


class KLDivLoss(_Loss):
    _unmodelled = ""

    def __init__(
        self, size_average=None, reduce=None, reduction="mean", log_target=False, *args, **kwargs
    ):
        vars(self).update(log_target=log_target, reduction=reduction)
        equip(self, "KLDivLoss", False)


class L1Loss(_Loss):
    _unmodelled = ""

    def __init__(self, size_average=None, reduce=None, reduction="mean", *args, **kwargs):
        vars(self).update(reduction=reduction)
        equip(self, "L1Loss", False)


class LPPool1d(_LPPoolNd):
    _unmodelled = ""

    def __init__(
        self,
        norm_type=unknown(),
        kernel_size=unknown(),
        stride=None,
        ceil_mode=False,
        *args,
        **kwargs,
    ):
        vars(self).update(
            ceil_mode=ceil_mode, kernel_size=kernel_size, norm_type=norm_type, stride=stride
        )


class LPPool2d(_LPPoolNd):
    _unmodelled = ""

    def __init__(
        self,
        norm_type=unknown(),
        kernel_size=unknown(),
        stride=None,
        ceil_mode=False,
        *args,
        **kwargs,
    ):
        vars(self).update(
            ceil_mode=ceil_mode, kernel_size=kernel_size, norm_type=norm_type, stride=stride
        )


class LPPool3d(_LPPoolNd):
    _unmodelled = ""

    def __init__(
        self,
        norm_type=unknown(),
        kernel_size=unknown(),
        stride=None,
        ceil_mode=False,
        *args,
        **kwargs,
    ):
        vars(self).update(
            ceil_mode=ceil_mode, kernel_size=kernel_size, norm_type=norm_type, stride=stride
        )


class LSTM(RNNBase):
    _unmodelled = "*"

    def __init__(self, *args, **kwargs):
        equip(self, "LSTM", True)


class LSTMCell(RNNCellBase):
    _unmodelled = "reset_parameters"

    def __init__(
        self,
        input_size=unknown(),
        hidden_size=unknown(),
        bias=True,
        device=None,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            bias=bias,
            bias_hh=unknown("torch") if bias else None,
            bias_ih=unknown("torch") if bias else None,
            hidden_size=hidden_size,
            input_size=input_size,
            weight_hh=unknown("torch"),
            weight_ih=unknown("torch"),
        )
        equip(self, "LSTMCell", True)


class MSELoss(_Loss):
    _unmodelled = ""

    def __init__(self, size_average=None, reduce=None, reduction="mean", *args, **kwargs):
        vars(self).update(reduction=reduction)
        equip(self, "MSELoss", False)


class MarginRankingLoss(_Loss):
    _unmodelled = ""

    def __init__(
        self, margin=0.0, size_average=None, reduce=None, reduction="mean", *args, **kwargs
    ):
        vars(self).update(margin=margin, reduction=reduction)
        equip(self, "MarginRankingLoss", False)


class MaxPool1d(_MaxPoolNd):
    _unmodelled = "stride"

    def __init__(
        self,
        kernel_size=unknown(),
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
        equip(self, "MaxPool1d", False)


class MaxPool2d(_MaxPoolNd):
    _unmodelled = "stride"

    def __init__(
        self,
        kernel_size=unknown(),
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


class MaxPool3d(_MaxPoolNd):
    _unmodelled = "stride"

    def __init__(
        self,
        kernel_size=unknown(),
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
        equip(self, "MaxPool3d", False)


class MaxUnpool1d(_MaxUnpoolNd):
    _unmodelled = "stride"

    def __init__(self, kernel_size=unknown(), stride=None, padding=0, *args, **kwargs):
        vars(self).update(kernel_size=times(kernel_size, 1), padding=times(padding, 1))
        equip(self, "MaxUnpool1d", False)


class MaxUnpool2d(_MaxUnpoolNd):
    _unmodelled = "stride"

    def __init__(self, kernel_size=unknown(), stride=None, padding=0, *args, **kwargs):
        vars(self).update(kernel_size=times(kernel_size, 2), padding=times(padding, 2))
        equip(self, "MaxUnpool2d", False)


class MaxUnpool3d(_MaxUnpoolNd):
    _unmodelled = "stride"

    def __init__(self, kernel_size=unknown(), stride=None, padding=0, *args, **kwargs):
        vars(self).update(kernel_size=times(kernel_size, 3), padding=times(padding, 3))
        equip(self, "MaxUnpool3d", False)


class MultiLabelMarginLoss(_Loss):
    _unmodelled = ""

    def __init__(self, size_average=None, reduce=None, reduction="mean", *args, **kwargs):
        vars(self).update(reduction=reduction)
        equip(self, "MultiLabelMarginLoss", False)


class PoissonNLLLoss(_Loss):
    _unmodelled = ""

    def __init__(
        self,
        log_input=True,
        full=False,
        size_average=None,
        eps=1e-08,
        reduce=None,
        reduction="mean",
        *args,
        **kwargs,
    ):
        vars(self).update(eps=eps, full=full, log_input=log_input, reduction=reduction)
        equip(self, "PoissonNLLLoss", False)


class RNN(RNNBase):
    _unmodelled = "*"

    def __init__(self, *args, **kwargs):
        equip(self, "RNN", True)


class RNNCell(RNNCellBase):
    _unmodelled = "reset_parameters"

    def __init__(
        self,
        input_size=unknown(),
        hidden_size=unknown(),
        bias=True,
        nonlinearity="tanh",
        device=None,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            bias=bias,
            bias_hh=unknown("torch") if bias else None,
            bias_ih=unknown("torch") if bias else None,
            hidden_size=hidden_size,
            input_size=input_size,
            nonlinearity=nonlinearity,
            weight_hh=unknown("torch"),
            weight_ih=unknown("torch"),
        )
        equip(self, "RNNCell", True)


class ReLU6(Hardtanh):
    _unmodelled = "max_val min_val"

    def __init__(self, inplace=False, *args, **kwargs):
        vars(self).update(inplace=inplace)


class ReflectionPad1d(_ReflectionPadNd):
    _unmodelled = ""

    def __init__(self, padding=unknown(), *args, **kwargs):
        vars(self).update(padding=times(padding, 2))


class ReflectionPad2d(_ReflectionPadNd):
    _unmodelled = ""

    def __init__(self, padding=unknown(), *args, **kwargs):
        vars(self).update(padding=times(padding, 4))


class ReflectionPad3d(_ReflectionPadNd):
    _unmodelled = ""

    def __init__(self, padding=unknown(), *args, **kwargs):
        vars(self).update(padding=times(padding, 6))


class ReplicationPad1d(_ReplicationPadNd):
    _unmodelled = ""

    def __init__(self, padding=unknown(), *args, **kwargs):
        vars(self).update(padding=times(padding, 2))


class ReplicationPad2d(_ReplicationPadNd):
    _unmodelled = ""

    def __init__(self, padding=unknown(), *args, **kwargs):
        vars(self).update(padding=times(padding, 4))


class ReplicationPad3d(_ReplicationPadNd):
    _unmodelled = ""

    def __init__(self, padding=unknown(), *args, **kwargs):
        vars(self).update(padding=times(padding, 6))


class SmoothL1Loss(_Loss):
    _unmodelled = ""

    def __init__(self, size_average=None, reduce=None, reduction="mean", beta=1.0, *args, **kwargs):
        vars(self).update(beta=beta, reduction=reduction)
        equip(self, "SmoothL1Loss", False)


class SoftMarginLoss(_Loss):
    _unmodelled = ""

    def __init__(self, size_average=None, reduce=None, reduction="mean", *args, **kwargs):
        vars(self).update(reduction=reduction)
        equip(self, "SoftMarginLoss", False)


class TripletMarginLoss(_Loss):
    _unmodelled = ""

    def __init__(
        self,
        margin=1.0,
        p=2.0,
        eps=1e-06,
        swap=False,
        size_average=None,
        reduce=None,
        reduction="mean",
        *args,
        **kwargs,
    ):
        vars(self).update(eps=eps, margin=margin, p=p, reduction=reduction, swap=swap)
        equip(self, "TripletMarginLoss", False)


class TripletMarginWithDistanceLoss(_Loss):
    _unmodelled = "distance_function"

    def __init__(
        self, distance_function=None, margin=1.0, swap=False, reduction="mean", *args, **kwargs
    ):
        vars(self).update(margin=margin, reduction=reduction, swap=swap)
        equip(self, "TripletMarginWithDistanceLoss", False)


class UpsamplingBilinear2d(Upsample):
    _unmodelled = "align_corners mode name recompute_scale_factor"

    def __init__(self, size=None, scale_factor=None, *args, **kwargs):
        vars(self).update(scale_factor=scale_factor, size=size)


class UpsamplingNearest2d(Upsample):
    _unmodelled = "align_corners mode name recompute_scale_factor"

    def __init__(self, size=None, scale_factor=None, *args, **kwargs):
        vars(self).update(scale_factor=scale_factor, size=size)


class _BatchNorm(_NormBase):
    _unmodelled = "_check_input_dim reset_parameters reset_running_stats"


class _ConvTransposeNd(_ConvNd):
    _unmodelled = "_conv_forward _output_padding reset_parameters"


class _InstanceNorm(_NormBase):
    _unmodelled = "_apply_instance_norm _check_input_dim _get_no_batch_dim _handle_no_batch_input reset_parameters reset_running_stats"


class _WeightedLoss(_Loss):
    _unmodelled = ""


class BCELoss(_WeightedLoss):
    _unmodelled = ""

    def __init__(
        self, weight=None, size_average=None, reduce=None, reduction="mean", *args, **kwargs
    ):
        vars(self).update(reduction=reduction, weight=weight)
        equip(self, "BCELoss", False)


class BatchNorm1d(_BatchNorm):
    _unmodelled = "_check_input_dim reset_parameters reset_running_stats"

    def __init__(
        self,
        num_features=unknown(),
        eps=1e-05,
        momentum=0.1,
        affine=True,
        track_running_stats=True,
        device=None,
        dtype=None,
        bias=True,
        *args,
        **kwargs,
    ):
        vars(self).update(
            affine=affine,
            bias=unknown("torch") if affine and bias else None,
            eps=eps,
            momentum=momentum,
            num_batches_tracked=unknown("torch") if track_running_stats else None,
            num_features=num_features,
            running_mean=unknown("torch") if track_running_stats else None,
            running_var=unknown("torch") if track_running_stats else None,
            track_running_stats=track_running_stats,
            weight=unknown("torch") if affine else None,
        )
        equip(self, "BatchNorm1d", True)


class BatchNorm2d(_BatchNorm):
    _unmodelled = "_check_input_dim reset_parameters reset_running_stats"

    def __init__(
        self,
        num_features=unknown(),
        eps=1e-05,
        momentum=0.1,
        affine=True,
        track_running_stats=True,
        device=None,
        dtype=None,
        bias=True,
        *args,
        **kwargs,
    ):
        vars(self).update(
            affine=affine,
            bias=unknown("torch") if affine and bias else None,
            eps=eps,
            momentum=momentum,
            num_batches_tracked=unknown("torch") if track_running_stats else None,
            num_features=num_features,
            running_mean=unknown("torch") if track_running_stats else None,
            running_var=unknown("torch") if track_running_stats else None,
            track_running_stats=track_running_stats,
            weight=unknown("torch") if affine else None,
        )
        equip(self, "BatchNorm2d", True)


class BatchNorm3d(_BatchNorm):
    _unmodelled = "_check_input_dim reset_parameters reset_running_stats"

    def __init__(
        self,
        num_features=unknown(),
        eps=1e-05,
        momentum=0.1,
        affine=True,
        track_running_stats=True,
        device=None,
        dtype=None,
        bias=True,
        *args,
        **kwargs,
    ):
        vars(self).update(
            affine=affine,
            bias=unknown("torch") if affine and bias else None,
            eps=eps,
            momentum=momentum,
            num_batches_tracked=unknown("torch") if track_running_stats else None,
            num_features=num_features,
            running_mean=unknown("torch") if track_running_stats else None,
            running_var=unknown("torch") if track_running_stats else None,
            track_running_stats=track_running_stats,
            weight=unknown("torch") if affine else None,
        )
        equip(self, "BatchNorm3d", True)


class ConvTranspose1d(_ConvTransposeNd):
    _unmodelled = (
        "_conv_forward _output_padding _reversed_padding_repeated_twice reset_parameters transposed"
    )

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
        device=None,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            bias=unknown("torch") if bias else None,
            dilation=times(dilation, 1),
            groups=groups,
            in_channels=in_channels,
            kernel_size=times(kernel_size, 1),
            out_channels=out_channels,
            output_padding=times(output_padding, 1),
            padding=times(padding, 1),
            padding_mode=padding_mode,
            stride=times(stride, 1),
            weight=unknown("torch"),
        )
        equip(self, "ConvTranspose1d", True)


class ConvTranspose2d(_ConvTransposeNd):
    _unmodelled = (
        "_conv_forward _output_padding _reversed_padding_repeated_twice reset_parameters transposed"
    )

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
        device=None,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            bias=unknown("torch") if bias else None,
            dilation=times(dilation, 2),
            groups=groups,
            in_channels=in_channels,
            kernel_size=times(kernel_size, 2),
            out_channels=out_channels,
            output_padding=times(output_padding, 2),
            padding=times(padding, 2),
            padding_mode=padding_mode,
            stride=times(stride, 2),
            weight=unknown("torch"),
        )
        equip(self, "ConvTranspose2d", True)


class ConvTranspose3d(_ConvTransposeNd):
    _unmodelled = (
        "_conv_forward _output_padding _reversed_padding_repeated_twice reset_parameters transposed"
    )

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
        device=None,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            bias=unknown("torch") if bias else None,
            dilation=times(dilation, 3),
            groups=groups,
            in_channels=in_channels,
            kernel_size=times(kernel_size, 3),
            out_channels=out_channels,
            output_padding=times(output_padding, 3),
            padding=times(padding, 3),
            padding_mode=padding_mode,
            stride=times(stride, 3),
            weight=unknown("torch"),
        )
        equip(self, "ConvTranspose3d", True)


class CrossEntropyLoss(_WeightedLoss):
    _unmodelled = ""

    def __init__(
        self,
        weight=None,
        size_average=None,
        ignore_index=-100,
        reduce=None,
        reduction="mean",
        label_smoothing=0.0,
        *args,
        **kwargs,
    ):
        vars(self).update(
            ignore_index=ignore_index,
            label_smoothing=label_smoothing,
            reduction=reduction,
            weight=weight,
        )
        equip(self, "CrossEntropyLoss", False)


class InstanceNorm1d(_InstanceNorm):
    _unmodelled = "_apply_instance_norm _check_input_dim _get_no_batch_dim _handle_no_batch_input reset_parameters reset_running_stats"

    def __init__(
        self,
        num_features=unknown(),
        eps=1e-05,
        momentum=0.1,
        affine=False,
        track_running_stats=False,
        device=None,
        dtype=None,
        bias=True,
        *args,
        **kwargs,
    ):
        vars(self).update(
            affine=affine,
            bias=unknown("torch") if affine and bias else None,
            eps=eps,
            momentum=momentum,
            num_batches_tracked=unknown("torch") if track_running_stats and bias else None,
            num_features=num_features,
            running_mean=unknown("torch") if track_running_stats and bias else None,
            running_var=unknown("torch") if track_running_stats and bias else None,
            track_running_stats=track_running_stats,
            weight=unknown("torch") if affine and bias else None,
        )
        equip(self, "InstanceNorm1d", True)


class InstanceNorm2d(_InstanceNorm):
    _unmodelled = "_apply_instance_norm _check_input_dim _get_no_batch_dim _handle_no_batch_input reset_parameters reset_running_stats"

    def __init__(
        self,
        num_features=unknown(),
        eps=1e-05,
        momentum=0.1,
        affine=False,
        track_running_stats=False,
        device=None,
        dtype=None,
        bias=True,
        *args,
        **kwargs,
    ):
        vars(self).update(
            affine=affine,
            bias=unknown("torch") if affine and bias else None,
            eps=eps,
            momentum=momentum,
            num_batches_tracked=unknown("torch") if track_running_stats and bias else None,
            num_features=num_features,
            running_mean=unknown("torch") if track_running_stats and bias else None,
            running_var=unknown("torch") if track_running_stats and bias else None,
            track_running_stats=track_running_stats,
            weight=unknown("torch") if affine and bias else None,
        )
        equip(self, "InstanceNorm2d", True)


class InstanceNorm3d(_InstanceNorm):
    _unmodelled = "_apply_instance_norm _check_input_dim _get_no_batch_dim _handle_no_batch_input reset_parameters reset_running_stats"

    def __init__(
        self,
        num_features=unknown(),
        eps=1e-05,
        momentum=0.1,
        affine=False,
        track_running_stats=False,
        device=None,
        dtype=None,
        bias=True,
        *args,
        **kwargs,
    ):
        vars(self).update(
            affine=affine,
            bias=unknown("torch") if affine and bias else None,
            eps=eps,
            momentum=momentum,
            num_batches_tracked=unknown("torch") if track_running_stats and bias else None,
            num_features=num_features,
            running_mean=unknown("torch") if track_running_stats and bias else None,
            running_var=unknown("torch") if track_running_stats and bias else None,
            track_running_stats=track_running_stats,
            weight=unknown("torch") if affine and bias else None,
        )
        equip(self, "InstanceNorm3d", True)


class LazyLinear(Linear):
    _unmodelled = "*"

    def __init__(self, out_features=unknown(), bias=True, device=None, dtype=None, *args, **kwargs):
        vars(self).update(
            bias=unknown("torch") if bias else None,
            out_features=out_features,
            weight=unknown("torch"),
        )
        equip(self, "LazyLinear", True)


class LinearCrossEntropyLoss(_WeightedLoss):
    _unmodelled = "linear"

    def __init__(
        self,
        in_features=unknown(),
        num_classes=unknown(),
        out_features=(),
        bias=False,
        device=None,
        dtype=None,
        reduction="mean",
        weight=None,
        ignore_index=None,
        label_smoothing=0.0,
        options=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            ignore_index=ignore_index,
            label_smoothing=label_smoothing,
            num_classes=num_classes,
            options=options,
            out_features=out_features,
            reduction=reduction,
            weight=weight,
        )
        equip(self, "LinearCrossEntropyLoss", True)


class MultiLabelSoftMarginLoss(_WeightedLoss):
    _unmodelled = ""

    def __init__(
        self, weight=None, size_average=None, reduce=None, reduction="mean", *args, **kwargs
    ):
        vars(self).update(reduction=reduction, weight=weight)
        equip(self, "MultiLabelSoftMarginLoss", False)


class MultiMarginLoss(_WeightedLoss):
    _unmodelled = ""

    def __init__(
        self,
        p=1,
        margin=1.0,
        weight=None,
        size_average=None,
        reduce=None,
        reduction="mean",
        *args,
        **kwargs,
    ):
        vars(self).update(margin=margin, p=p, reduction=reduction, weight=weight)
        equip(self, "MultiMarginLoss", False)


class NLLLoss(_WeightedLoss):
    _unmodelled = ""

    def __init__(
        self,
        weight=None,
        size_average=None,
        ignore_index=-100,
        reduce=None,
        reduction="mean",
        *args,
        **kwargs,
    ):
        vars(self).update(ignore_index=ignore_index, reduction=reduction, weight=weight)
        equip(self, "NLLLoss", False)


class SyncBatchNorm(_BatchNorm):
    _unmodelled = "_check_input_dim _check_non_zero_input_channels convert_sync_batchnorm reset_parameters reset_running_stats"

    def __init__(
        self,
        num_features=unknown(),
        eps=1e-05,
        momentum=0.1,
        affine=True,
        track_running_stats=True,
        process_group=None,
        device=None,
        dtype=None,
        bias=True,
        *args,
        **kwargs,
    ):
        vars(self).update(
            affine=affine,
            bias=unknown("torch") if affine and bias else None,
            eps=eps,
            momentum=momentum,
            num_batches_tracked=unknown("torch") if track_running_stats else None,
            num_features=num_features,
            process_group=process_group,
            running_mean=unknown("torch") if track_running_stats else None,
            running_var=unknown("torch") if track_running_stats else None,
            track_running_stats=track_running_stats,
            weight=unknown("torch") if affine else None,
        )
        equip(self, "SyncBatchNorm", True)


class ZeroPad1d(ConstantPad1d):
    _unmodelled = "value"

    def __init__(self, padding=unknown(), *args, **kwargs):
        vars(self).update(padding=times(padding, 2))


class ZeroPad2d(ConstantPad2d):
    _unmodelled = "value"

    def __init__(self, padding=unknown(), *args, **kwargs):
        vars(self).update(padding=times(padding, 4))


class ZeroPad3d(ConstantPad3d):
    _unmodelled = "value"

    def __init__(self, padding=unknown(), *args, **kwargs):
        vars(self).update(padding=times(padding, 6))


class _LazyNormBase(_NormBase):
    _unmodelled = "*"


class NLLLoss2d(NLLLoss):
    _unmodelled = ""

    def __init__(
        self,
        weight=None,
        size_average=None,
        ignore_index=-100,
        reduce=None,
        reduction="mean",
        *args,
        **kwargs,
    ):
        vars(self).update(ignore_index=ignore_index, reduction=reduction, weight=weight)
        equip(self, "NLLLoss2d", False)


class LazyBatchNorm1d(_LazyNormBase, _BatchNorm):
    _unmodelled = "*"

    def __init__(
        self,
        eps=1e-05,
        momentum=0.1,
        affine=True,
        track_running_stats=True,
        device=None,
        dtype=None,
        bias=True,
        *args,
        **kwargs,
    ):
        vars(self).update(
            affine=affine,
            bias=unknown("torch") if affine and bias else None,
            eps=eps,
            momentum=momentum,
            num_batches_tracked=unknown("torch") if track_running_stats else None,
            running_mean=unknown("torch") if track_running_stats else None,
            running_var=unknown("torch") if track_running_stats else None,
            track_running_stats=track_running_stats,
            weight=unknown("torch") if affine else None,
        )
        equip(self, "LazyBatchNorm1d", True)


class LazyBatchNorm2d(_LazyNormBase, _BatchNorm):
    _unmodelled = "*"

    def __init__(
        self,
        eps=1e-05,
        momentum=0.1,
        affine=True,
        track_running_stats=True,
        device=None,
        dtype=None,
        bias=True,
        *args,
        **kwargs,
    ):
        vars(self).update(
            affine=affine,
            bias=unknown("torch") if affine and bias else None,
            eps=eps,
            momentum=momentum,
            num_batches_tracked=unknown("torch") if track_running_stats else None,
            running_mean=unknown("torch") if track_running_stats else None,
            running_var=unknown("torch") if track_running_stats else None,
            track_running_stats=track_running_stats,
            weight=unknown("torch") if affine else None,
        )
        equip(self, "LazyBatchNorm2d", True)


class LazyBatchNorm3d(_LazyNormBase, _BatchNorm):
    _unmodelled = "*"

    def __init__(
        self,
        eps=1e-05,
        momentum=0.1,
        affine=True,
        track_running_stats=True,
        device=None,
        dtype=None,
        bias=True,
        *args,
        **kwargs,
    ):
        vars(self).update(
            affine=affine,
            bias=unknown("torch") if affine and bias else None,
            eps=eps,
            momentum=momentum,
            num_batches_tracked=unknown("torch") if track_running_stats else None,
            running_mean=unknown("torch") if track_running_stats else None,
            running_var=unknown("torch") if track_running_stats else None,
            track_running_stats=track_running_stats,
            weight=unknown("torch") if affine else None,
        )
        equip(self, "LazyBatchNorm3d", True)


class LazyConv1d(Conv1d):
    _unmodelled = "*"

    def __init__(
        self,
        out_channels=unknown(),
        kernel_size=unknown(),
        stride=1,
        padding=0,
        dilation=1,
        groups=1,
        bias=True,
        padding_mode="zeros",
        device=None,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            bias=unknown("torch") if bias else None,
            dilation=times(dilation, 1),
            groups=groups,
            kernel_size=times(kernel_size, 1),
            out_channels=out_channels,
            padding=times(padding, 1),
            padding_mode=padding_mode,
            stride=times(stride, 1),
            weight=unknown("torch"),
        )
        equip(self, "LazyConv1d", True)


class LazyConv2d(Conv2d):
    _unmodelled = "*"

    def __init__(
        self,
        out_channels=unknown(),
        kernel_size=unknown(),
        stride=1,
        padding=0,
        dilation=1,
        groups=1,
        bias=True,
        padding_mode="zeros",
        device=None,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            bias=unknown("torch") if bias else None,
            dilation=times(dilation, 2),
            groups=groups,
            kernel_size=times(kernel_size, 2),
            out_channels=out_channels,
            padding=times(padding, 2),
            padding_mode=padding_mode,
            stride=times(stride, 2),
            weight=unknown("torch"),
        )
        equip(self, "LazyConv2d", True)


class LazyConv3d(Conv3d):
    _unmodelled = "*"

    def __init__(
        self,
        out_channels=unknown(),
        kernel_size=unknown(),
        stride=1,
        padding=0,
        dilation=1,
        groups=1,
        bias=True,
        padding_mode="zeros",
        device=None,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            bias=unknown("torch") if bias else None,
            dilation=times(dilation, 3),
            groups=groups,
            kernel_size=times(kernel_size, 3),
            out_channels=out_channels,
            padding=times(padding, 3),
            padding_mode=padding_mode,
            stride=times(stride, 3),
            weight=unknown("torch"),
        )
        equip(self, "LazyConv3d", True)


class LazyInstanceNorm1d(_LazyNormBase, _InstanceNorm):
    _unmodelled = "*"

    def __init__(
        self,
        eps=1e-05,
        momentum=0.1,
        affine=True,
        track_running_stats=True,
        device=None,
        dtype=None,
        bias=True,
        *args,
        **kwargs,
    ):
        vars(self).update(
            affine=affine,
            bias=unknown("torch") if affine and bias else None,
            eps=eps,
            momentum=momentum,
            num_batches_tracked=unknown("torch") if track_running_stats else None,
            running_mean=unknown("torch") if track_running_stats else None,
            running_var=unknown("torch") if track_running_stats else None,
            track_running_stats=track_running_stats,
            weight=unknown("torch") if affine else None,
        )
        equip(self, "LazyInstanceNorm1d", True)


class LazyInstanceNorm2d(_LazyNormBase, _InstanceNorm):
    _unmodelled = "*"

    def __init__(
        self,
        eps=1e-05,
        momentum=0.1,
        affine=True,
        track_running_stats=True,
        device=None,
        dtype=None,
        bias=True,
        *args,
        **kwargs,
    ):
        vars(self).update(
            affine=affine,
            bias=unknown("torch") if affine and bias else None,
            eps=eps,
            momentum=momentum,
            num_batches_tracked=unknown("torch") if track_running_stats else None,
            running_mean=unknown("torch") if track_running_stats else None,
            running_var=unknown("torch") if track_running_stats else None,
            track_running_stats=track_running_stats,
            weight=unknown("torch") if affine else None,
        )
        equip(self, "LazyInstanceNorm2d", True)


class LazyInstanceNorm3d(_LazyNormBase, _InstanceNorm):
    _unmodelled = "*"

    def __init__(
        self,
        eps=1e-05,
        momentum=0.1,
        affine=True,
        track_running_stats=True,
        device=None,
        dtype=None,
        bias=True,
        *args,
        **kwargs,
    ):
        vars(self).update(
            affine=affine,
            bias=unknown("torch") if affine and bias else None,
            eps=eps,
            momentum=momentum,
            num_batches_tracked=unknown("torch") if track_running_stats else None,
            running_mean=unknown("torch") if track_running_stats else None,
            running_var=unknown("torch") if track_running_stats else None,
            track_running_stats=track_running_stats,
            weight=unknown("torch") if affine else None,
        )
        equip(self, "LazyInstanceNorm3d", True)


class LazyConvTranspose1d(ConvTranspose1d):
    _unmodelled = "*"

    def __init__(
        self,
        out_channels=unknown(),
        kernel_size=unknown(),
        stride=1,
        padding=0,
        output_padding=0,
        groups=1,
        bias=True,
        dilation=1,
        padding_mode="zeros",
        device=None,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            bias=unknown("torch") if bias else None,
            dilation=times(dilation, 1),
            groups=groups,
            kernel_size=times(kernel_size, 1),
            out_channels=out_channels,
            output_padding=times(output_padding, 1),
            padding=times(padding, 1),
            padding_mode=padding_mode,
            stride=times(stride, 1),
            weight=unknown("torch"),
        )
        equip(self, "LazyConvTranspose1d", True)


class LazyConvTranspose2d(ConvTranspose2d):
    _unmodelled = "*"

    def __init__(
        self,
        out_channels=unknown(),
        kernel_size=unknown(),
        stride=1,
        padding=0,
        output_padding=0,
        groups=1,
        bias=True,
        dilation=1,
        padding_mode="zeros",
        device=None,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            bias=unknown("torch") if bias else None,
            dilation=times(dilation, 2),
            groups=groups,
            kernel_size=times(kernel_size, 2),
            out_channels=out_channels,
            output_padding=times(output_padding, 2),
            padding=times(padding, 2),
            padding_mode=padding_mode,
            stride=times(stride, 2),
            weight=unknown("torch"),
        )
        equip(self, "LazyConvTranspose2d", True)


class LazyConvTranspose3d(ConvTranspose3d):
    _unmodelled = "*"

    def __init__(
        self,
        out_channels=unknown(),
        kernel_size=unknown(),
        stride=1,
        padding=0,
        output_padding=0,
        groups=1,
        bias=True,
        dilation=1,
        padding_mode="zeros",
        device=None,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            bias=unknown("torch") if bias else None,
            dilation=times(dilation, 3),
            groups=groups,
            kernel_size=times(kernel_size, 3),
            out_channels=out_channels,
            output_padding=times(output_padding, 3),
            padding=times(padding, 3),
            padding_mode=padding_mode,
            stride=times(stride, 3),
            weight=unknown("torch"),
        )
        equip(self, "LazyConvTranspose3d", True)
