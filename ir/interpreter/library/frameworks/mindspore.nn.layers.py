"""Written by scripts/generate_layers.py from mindspore 2.10.0."""

from _irtool import equip, unknown
from _layers import times
from mindspore.nn import Cell

OF_EVERY_LAYER = "IGNORE_LIST T_destination _add_attr _add_init_args _add_mixed_precision_flag _amp_level _apply _auto_prefix _backward_hook _backward_pre_hook _bprop_debug _buffers _call_custom_bprop _call_post_process _call_pre_process _cell_backward_hook _cell_backward_pre_hook _cell_tag _cells _check_construct_args _check_parameter_consistency _children_scope_recursive _compile_cache _compile_phase _compiled _complex_call _construct_sig _create_time _del_attr _dynamic_shape_inputs _exist_names _exist_objs _forward_hook _forward_hook_always_called _forward_hook_with_kwargs _forward_pre_hook _forward_pre_hook_with_kwargs _get_attr_from_cell _get_cell_parallel_mode _get_compile_args _get_name _get_prims_recursively _has_config_recompute _has_mutable_args_list _id _in_strategy _init_check _init_flag _is_check_and_refresh _is_recursion_hook _jit_backward_hook _jit_backward_pre_hook _jit_config_dict _jit_forward_hook _jit_forward_pre_hook _jit_graph_name _lazy_backward_hook _lazy_backward_pre_hook _lazy_construct_sig _lazy_forward_hook _lazy_forward_hook_always_called _lazy_forward_hook_with_kwargs _lazy_forward_pre_hook _lazy_forward_pre_hook_with_kwargs _lazy_load_state_dict_post_hooks _lazy_load_state_dict_pre_hooks _lazy_non_persistent_buffers_set _lazy_state_dict_hooks _lazy_state_dict_pre_hooks _lazy_user_parameters _load_from_state_dict _load_state_dict_post_hooks _load_state_dict_pre_hooks _mp_comm_recompute _named_members _no_auto_lazy_inline _non_persistent_buffers_set _out_strategy _parallel_optimizer_comm_recompute _parallel_parameter_merge_net_dict _parallel_parameter_name_list _param_prefix _parameter_layout_dict _params _params_list _phase _phase_cache _predict _primitives _recompute _recompute_cell _recompute_slice_activation _run_construct _run_forward_hook _run_forward_pre_hook _run_grad_construct _save_to_state_dict _saved_tensors_pack_hook _saved_tensors_unpack_hook _scope _self_check _set_attr_for_cell _set_attr_for_object _set_attr_for_param_or_param_tuple _set_attr_for_parameter_in_list_or_tuple _set_attr_for_params _set_jit_graph_name _set_recompute_scope _set_scope _shard_fn _state_dict_hooks _state_dict_pre_hooks _update_local_parameters_name _user_parameters add_flags add_flags_recursive apply arguments_key bprop_debug buffers cast_inputs cell_init_args cell_type cells cells_and_names check_names check_names_and_refresh_name cls_name compile compile_and_run compile_cache compile_phase compiled construct create_time enable_backward_hook exist_names exist_objs extend_repr generate_scope get_buffer get_extra_state get_flags get_func_graph_proto get_inputs get_mixed_precision_type get_parameters get_scope get_sub_cell global_cells grad_ops_label has_bprop init_parameters_data insert_child_to_cell insert_param_to_cell is_top_cell jit_config_dict load_state_dict mixed_precision_type name_cells named_buffers npu offload parallel_parameter_merge_net_dict parallel_parameter_name_list param_prefix parameter_layout_dict parameters_and_names parameters_broadcast_dict parameters_dict phase phase_cache pipeline_segment pipeline_stage recompute register_backward_hook register_backward_pre_hook register_buffer register_forward_hook register_forward_pre_hook register_load_state_dict_post_hook register_load_state_dict_pre_hook register_parameter_forward_hook register_saved_tensors_hooks register_state_dict_post_hook register_state_dict_pre_hook remove_redundant_parameters requires_grad run_construct set_boost set_broadcast_flag set_comm_fusion set_data_parallel set_extra_state set_grad set_inputs set_jit_config set_mixed_precision_type set_train shard state_dict to to_empty to_float total_instance_count trainable_params training untrainable_params update_cell_prefix update_cell_type update_parameters_name"
ACTIVATIONS = {
    "softmin": "Softmin",
    "softmax": "Softmax",
    "softmax2d": "Softmax2d",
    "logsoftmax": "LogSoftmax",
    "logsoftmaxExt": "LogSoftmaxExt",
    "relu": "ReLU",
    "relu6": "ReLU6",
    "rrelu": "RReLU",
    "silu": "SiLU",
    "tanh": "Tanh",
    "tanhshrink": "Tanhshrink",
    "hardtanh": "Hardtanh",
    "gelu": "GELU",
    "fast_gelu": "FastGelu",
    "elu": "ELU",
    "sigmoid": "Sigmoid",
    "softsign": "Softsign",
    "prelu": "PReLU",
    "preluExt": "PReLUExt",
    "leakyrelu": "LeakyReLU",
    "hswish": "HSwish",
    "hsigmoid": "HSigmoid",
    "logsigmoid": "LogSigmoid",
    "softshrink": "SoftShrink",
    "hshrink": "HShrink",
    "threshold": "Threshold",
    "mish": "Mish",
}


class AdaptiveAvgPool1d(Cell):
    _unmodelled = "dtype expand shape squeeze"

    def __init__(self, output_size=unknown(), *args, **kwargs):
        vars(self).update(output_size=output_size)


class AdaptiveAvgPool2d(Cell):
    _unmodelled = "adaptive_avgpool2d"

    def __init__(self, output_size=unknown(), *args, **kwargs):
        equip(self, "AdaptiveAvgPool2d", False)


class AdaptiveAvgPool3d(Cell):
    _unmodelled = "adaptive_avg_pool3d"

    def __init__(self, output_size=unknown(), *args, **kwargs):
        equip(self, "AdaptiveAvgPool3d", False)


class AdaptiveMaxPool1d(Cell):
    _unmodelled = "dtype expand shape squeeze"

    def __init__(self, output_size=unknown(), *args, **kwargs):
        vars(self).update(output_size=output_size)


class AdaptiveMaxPool2d(Cell):
    _unmodelled = ""

    def __init__(self, output_size=unknown(), return_indices=False, *args, **kwargs):
        vars(self).update(output_size=output_size, return_indices=return_indices)


class AdaptiveMaxPool3d(Cell):
    _unmodelled = "adaptive_max_pool3d"

    def __init__(self, output_size=unknown(), return_indices=False, *args, **kwargs):
        vars(self).update(output_size=unknown("mindspore"), return_indices=return_indices)


class AvgPool1dExt(Cell):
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


class AvgPool2dExt(Cell):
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


class AvgPool3dExt(Cell):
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


class BatchNorm3d(Cell):
    _unmodelled = "_check_input_dim bn2d reshape shape"

    def __init__(
        self,
        num_features=unknown(),
        eps=1e-05,
        momentum=0.9,
        affine=True,
        gamma_init="ones",
        beta_init="zeros",
        moving_mean_init="zeros",
        moving_var_init="ones",
        use_batch_statistics=None,
        dtype=None,
        *args,
        **kwargs,
    ):
        equip(self, "BatchNorm3d", True)


class BiDense(Cell):
    _unmodelled = "bias bias_add in_channels matmul"

    def __init__(
        self,
        in1_channels=unknown(),
        in2_channels=unknown(),
        out_channels=unknown(),
        weight_init=None,
        bias_init=None,
        has_bias=True,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            has_bias=has_bias,
            in1_channels=in1_channels,
            in2_channels=in2_channels,
            out_channels=out_channels,
            weight=unknown("mindspore"),
        )
        equip(self, "BiDense", True)


class CELU(Cell):
    _unmodelled = "celu"

    def __init__(self, alpha=1.0, *args, **kwargs):
        equip(self, "CELU", False)


class CentralCrop(Cell):
    _unmodelled = "*"

    def __init__(self, central_fraction=unknown(), *args, **kwargs):
        equip(self, "CentralCrop", True)


class ChannelShuffle(Cell):
    _unmodelled = "reshape shape transpose"

    def __init__(self, groups=unknown(), *args, **kwargs):
        vars(self).update(groups=groups)


class ClipByNorm(Cell):
    _unmodelled = "clip_by_norm"

    def __init__(self, axis=None, *args, **kwargs):
        equip(self, "ClipByNorm", False)


class Conv2dBnAct(Cell):
    _unmodelled = "activation batchnorm conv has_act"

    def __init__(
        self,
        in_channels=unknown(),
        out_channels=unknown(),
        kernel_size=unknown(),
        stride=1,
        pad_mode="same",
        padding=0,
        dilation=1,
        group=1,
        has_bias=False,
        weight_init="normal",
        bias_init="zeros",
        has_bn=False,
        momentum=0.997,
        eps=1e-05,
        activation=None,
        alpha=0.2,
        after_fake=True,
        *args,
        **kwargs,
    ):
        vars(self).update(after_fake=after_fake, has_bn=has_bn)
        equip(self, "Conv2dBnAct", True)


class Dense(Cell):
    _unmodelled = "_cell_init_args activation activation_flag bias_add matmul reshape shape_op"

    def __init__(
        self,
        in_channels=unknown(),
        out_channels=unknown(),
        weight_init=None,
        bias_init=None,
        has_bias=True,
        activation=None,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            bias=unknown("mindspore") if has_bias else None,
            has_bias=has_bias,
            in_channels=in_channels,
            out_channels=out_channels,
            weight=unknown("mindspore"),
        )
        equip(self, "Dense", True)


class DenseBnAct(Cell):
    _unmodelled = "activation batchnorm dense has_act"

    def __init__(
        self,
        in_channels=unknown(),
        out_channels=unknown(),
        weight_init="normal",
        bias_init="zeros",
        has_bias=True,
        has_bn=False,
        momentum=0.9,
        eps=1e-05,
        activation=None,
        alpha=0.2,
        after_fake=True,
        *args,
        **kwargs,
    ):
        vars(self).update(after_fake=after_fake, has_bn=has_bn)
        equip(self, "DenseBnAct", True)


class DenseThor(Cell):
    _unmodelled = "_process_ascend_dense_thor activation activation_flag bias_add cube_matmul getG is_ascend matmul mul reshape save_gradient shape split_dim thor transpose"

    def __init__(
        self,
        in_channels=unknown(),
        out_channels=unknown(),
        weight_init="normal",
        bias_init="zeros",
        has_bias=True,
        activation=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            bias=unknown("mindspore") if has_bias else None,
            has_bias=has_bias,
            in_channels=in_channels,
            matrix_a=unknown("mindspore"),
            matrix_g=unknown("mindspore"),
            out_channels=out_channels,
            weight=unknown("mindspore"),
        )
        equip(self, "DenseThor", True)


class DiGamma(Cell):
    _unmodelled = "abs cos dtype equal floor k_base_lanczos_coeff k_lanczos_coefficients k_lanczos_gamma lanczos_gamma_plus_one_half less log1p logicaland nan pi select shape sin"

    def __init__(self, *args, **kwargs):
        vars(self).update(log_lanczos_gamma_plus_one_half=unknown("mindspore"))


class Dropout(Cell):
    _unmodelled = "dropout"

    def __init__(self, keep_prob=0.5, p=None, dtype=None, *args, **kwargs):
        vars(self).update(keep_prob=keep_prob, p=p)
        equip(self, "Dropout", False)


class Dropout1d(Cell):
    _unmodelled = "prob"

    def __init__(self, p=0.5, *args, **kwargs):
        equip(self, "Dropout1d", False)


class Dropout2d(Cell):
    _unmodelled = "dropout2d keep_prob"

    def __init__(self, p=0.5, *args, **kwargs):
        equip(self, "Dropout2d", False)


class Dropout2dExt(Cell):
    _unmodelled = ""

    def __init__(self, p=0.5, inplace=False, *args, **kwargs):
        vars(self).update(generator_step=unknown("mindspore"), inplace=inplace, p=p)


class Dropout3d(Cell):
    _unmodelled = "dropout3d keep_prob"

    def __init__(self, p=0.5, *args, **kwargs):
        equip(self, "Dropout3d", False)


class DropoutExt(Cell):
    _unmodelled = ""

    def __init__(self, p=0.5, inplace=False, *args, **kwargs):
        vars(self).update(generator_step=unknown("mindspore"), inplace=inplace, p=p)


class ELU(Cell):
    _unmodelled = "elu"

    def __init__(self, alpha=1.0, *args, **kwargs):
        equip(self, "ELU", False)


class Embedding(Cell):
    _unmodelled = (
        "array_mul concat dtype expand gather get_shp one_hot reshape reshape_flat shp_flat"
    )

    def __init__(
        self,
        vocab_size=unknown(),
        embedding_size=unknown(),
        use_one_hot=False,
        embedding_table="normal",
        dtype=None,
        padding_idx=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            embedding_size=embedding_size,
            embedding_table=unknown("mindspore"),
            init_tensor=unknown("mindspore"),
            off_value=unknown("mindspore"),
            on_value=unknown("mindspore"),
            padding_idx=padding_idx,
            use_one_hot=use_one_hot,
            vocab_size=vocab_size,
        )
        equip(self, "Embedding", True)


class EmbeddingExt(Cell):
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
        equip(self, "EmbeddingExt", True)


class EmbeddingLookup(Cell):
    _unmodelled = "BATCH_SLICE FIELD_SLICE TABLE_COLUMN_SLICE TABLE_ROW_SLICE embeddinglookup forward_unique gather_revert gatherv2 max_norm reshape reshape_first shape unique"

    def __init__(
        self,
        vocab_size=unknown(),
        embedding_size=unknown(),
        param_init="normal",
        target="CPU",
        slice_mode="batch_slice",
        manual_shapes=None,
        max_norm=None,
        sparse=True,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            embedding_size=embedding_size,
            embedding_table=unknown("mindspore"),
            sparse=sparse,
            target=target,
            vocab_size=vocab_size,
        )
        equip(self, "EmbeddingLookup", True)


class EmbeddingLookupThor(Cell):
    _unmodelled = "BATCH_SLICE FIELD_SLICE TABLE_COLUMN_SLICE TABLE_ROW_SLICE cast cube_matmul dtype embeddinglookup forward_unique gather_revert gatherv2 getG max_norm mul one_hot reduce_sum reshape reshape_first save_gradient shape thor unique"

    def __init__(
        self,
        vocab_size=unknown(),
        embedding_size=unknown(),
        param_init="normal",
        target="CPU",
        slice_mode="batch_slice",
        manual_shapes=None,
        max_norm=None,
        sparse=True,
        *args,
        **kwargs,
    ):
        vars(self).update(
            embedding_size=embedding_size,
            embedding_table=unknown("mindspore"),
            matrix_a=unknown("mindspore"),
            matrix_g=unknown("mindspore"),
            off_value=unknown("mindspore"),
            on_value=unknown("mindspore"),
            sparse=sparse,
            target=target,
            vocab_size=vocab_size,
        )
        equip(self, "EmbeddingLookupThor", True)


class EmbeddingThor(Cell):
    _unmodelled = "array_mul cast cube_matmul dtype expand gather getG get_shp mul one_hot reduce_sum reshape reshape_flat save_gradient shp_flat thor"

    def __init__(
        self,
        vocab_size=unknown(),
        embedding_size=unknown(),
        use_one_hot=False,
        embedding_table="normal",
        dtype=None,
        padding_idx=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            embedding_size=embedding_size,
            embedding_table=unknown("mindspore"),
            init_tensor=unknown("mindspore"),
            matrix_a=unknown("mindspore"),
            matrix_g=unknown("mindspore"),
            off_value=unknown("mindspore"),
            on_value=unknown("mindspore"),
            padding_idx=padding_idx,
            use_one_hot=use_one_hot,
            vocab_size=vocab_size,
        )
        equip(self, "EmbeddingThor", True)


class FastGelu(Cell):
    _unmodelled = "fast_gelu"

    def __init__(self, *args, **kwargs):
        pass


class Flatten(Cell):
    _unmodelled = "check_axis_valid"

    def __init__(self, start_dim=1, end_dim=-1, *args, **kwargs):
        vars(self).update(end_dim=end_dim, start_dim=start_dim)


class FractionalMaxPool2d(Cell):
    _unmodelled = ""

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
        vars(self).update(
            _random_samples=_random_samples,
            kernel_size=kernel_size,
            output_ratio=output_ratio,
            output_size=output_size,
            return_indices=return_indices,
        )


class FractionalMaxPool3d(Cell):
    _unmodelled = ""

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
        vars(self).update(
            _random_samples=_random_samples,
            kernel_size=kernel_size,
            output_ratio=output_ratio,
            output_size=output_size,
            return_indices=return_indices,
        )


class GELU(Cell):
    _unmodelled = "approximate"

    def __init__(self, approximate=True, *args, **kwargs):
        equip(self, "GELU", False)


class GLU(Cell):
    _unmodelled = "dim sigmoid spilt"

    def __init__(self, axis=-1, *args, **kwargs):
        equip(self, "GLU", False)


class GroupNorm(Cell):
    _unmodelled = "_cal_output _channel_check _check_dtype"

    def __init__(
        self,
        num_groups=unknown(),
        num_channels=unknown(),
        eps=1e-05,
        affine=True,
        gamma_init="ones",
        beta_init="zeros",
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            affine=affine,
            beta=unknown("mindspore"),
            eps=eps,
            gamma=unknown("mindspore"),
            num_channels=num_channels,
            num_groups=num_groups,
        )
        equip(self, "GroupNorm", True)


class HShrink(Cell):
    _unmodelled = "hshrink"

    def __init__(self, lambd=0.5, *args, **kwargs):
        equip(self, "HShrink", False)


class HSigmoid(Cell):
    _unmodelled = "hsigmoid"

    def __init__(self, *args, **kwargs):
        pass


class HSwish(Cell):
    _unmodelled = "hswish"

    def __init__(self, *args, **kwargs):
        pass


class Hardtanh(Cell):
    _unmodelled = ""

    def __init__(self, min_val=-1.0, max_val=1.0, *args, **kwargs):
        vars(self).update(max_val=max_val, min_val=min_val)


class IGamma(Cell):
    _unmodelled = "cast dtype equal exp greater less lgamma log logicaland logicalnot logicalor neg select shape zeroslike"

    def __init__(self, *args, **kwargs):
        vars(self).update(log_maxfloat32=unknown("mindspore"))


class Identity(Cell):
    _unmodelled = ""

    def __init__(self, *args, **kwargs):
        pass


class ImageGradients(Cell):
    _unmodelled = ""

    def __init__(self, *args, **kwargs):
        pass


class L1Regularizer(Cell):
    _unmodelled = "abs reduce_sum"

    def __init__(self, scale=unknown(), *args, **kwargs):
        vars(self).update(scale=unknown("mindspore"))


class LBeta(Cell):
    _unmodelled = "const dtype less lgamma log log1p minimax_coeff select shape"

    def __init__(self, *args, **kwargs):
        vars(self).update(log_2pi=unknown("mindspore"))


class LGamma(Cell):
    _unmodelled = "abs dtype equal floor greater inf isfinite k_base_lanczos_coeff k_lanczos_coefficients k_lanczos_gamma lanczos_gamma_plus_one_half less lessequal log log1p one one_half ones_like pi select shape sin two"

    def __init__(self, *args, **kwargs):
        vars(self).update(
            log_2=unknown("mindspore"),
            log_lanczos_gamma_plus_one_half=unknown("mindspore"),
            log_pi=unknown("mindspore"),
            log_sqrt_two_pi=unknown("mindspore"),
        )


class LPPool1d(Cell):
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


class LPPool2d(Cell):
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


class LRN(Cell):
    _unmodelled = "lrn_op"

    def __init__(
        self,
        depth_radius=5,
        bias=1.0,
        alpha=1.0,
        beta=0.5,
        norm_region="ACROSS_CHANNELS",
        *args,
        **kwargs,
    ):
        equip(self, "LRN", False)


class LayerNorm(Cell):
    _unmodelled = "*"

    def __init__(
        self,
        normalized_shape=unknown(),
        begin_norm_axis=-1,
        begin_params_axis=-1,
        gamma_init="ones",
        beta_init="zeros",
        epsilon=1e-07,
        dtype=None,
        *args,
        **kwargs,
    ):
        equip(self, "LayerNorm", True)


class LayerNormExt(Cell):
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
        equip(self, "LayerNormExt", True)


class LeakyReLU(Cell):
    _unmodelled = ""

    def __init__(self, alpha=0.2, *args, **kwargs):
        vars(self).update(alpha=alpha)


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


class LogSigmoid(Cell):
    _unmodelled = "add exp log mul rec"

    def __init__(self, *args, **kwargs):
        pass


class LogSoftmax(Cell):
    _unmodelled = "log_softmax"

    def __init__(self, axis=-1, *args, **kwargs):
        equip(self, "LogSoftmax", False)


class LogSoftmaxExt(Cell):
    _unmodelled = "log_softmax"

    def __init__(self, dim=None, *args, **kwargs):
        vars(self).update(dim=dim)


class MSSSIM(Cell):
    _unmodelled = "avg_pool concat conv level multi_convs_list pow prod reduce_mean relu stack"

    def __init__(
        self,
        max_val=1.0,
        power_factors=(0.0448, 0.2856, 0.3001, 0.2363, 0.1333),
        filter_size=11,
        filter_sigma=1.5,
        k1=0.01,
        k2=0.03,
        *args,
        **kwargs,
    ):
        vars(self).update(
            filter_sigma=filter_sigma,
            filter_size=filter_size,
            k1=k1,
            k2=k2,
            max_val=max_val,
            weight_tensor=unknown("mindspore"),
        )
        equip(self, "MSSSIM", True)


class MatDet(Cell):
    _unmodelled = "cholesky det_triangle dtype square"

    def __init__(self, *args, **kwargs):
        pass


class MatInverse(Cell):
    _unmodelled = "choleskytrsm dtype matmul"

    def __init__(self, *args, **kwargs):
        pass


class MatMul(Cell):
    _unmodelled = "expand_op reduce_sum_op shape_op squeeze_left_op squeeze_right_op"

    def __init__(self, transpose_x1=False, transpose_x2=False, *args, **kwargs):
        vars(self).update(transpose_x1=transpose_x1, transpose_x2=transpose_x2)


class MatrixDiag(Cell):
    _unmodelled = "dtype matrix_diag"

    def __init__(self, *args, **kwargs):
        pass


class MatrixDiagPart(Cell):
    _unmodelled = "dtype matrix_diag_part"

    def __init__(self, *args, **kwargs):
        pass


class MatrixSetDiag(Cell):
    _unmodelled = "dtype matrix_set_diag"

    def __init__(self, *args, **kwargs):
        pass


class MaxPool2dExt(Cell):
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
        equip(self, "MaxPool2dExt", False)


class MaxUnpool1d(Cell):
    _unmodelled = "stride"

    def __init__(self, kernel_size=unknown(), stride=None, padding=0, *args, **kwargs):
        vars(self).update(kernel_size=kernel_size, padding=padding)
        equip(self, "MaxUnpool1d", False)


class MaxUnpool2d(Cell):
    _unmodelled = "stride"

    def __init__(self, kernel_size=unknown(), stride=None, padding=0, *args, **kwargs):
        vars(self).update(kernel_size=kernel_size, padding=padding)
        equip(self, "MaxUnpool2d", False)


class MaxUnpool3d(Cell):
    _unmodelled = "stride"

    def __init__(self, kernel_size=unknown(), stride=None, padding=0, *args, **kwargs):
        vars(self).update(kernel_size=kernel_size, padding=padding)
        equip(self, "MaxUnpool3d", False)


class Mish(Cell):
    _unmodelled = "mish"

    def __init__(self, *args, **kwargs):
        pass


class Moments(Cell):
    _unmodelled = "axis cast keep_dims reduce_mean square_diff squeeze"

    def __init__(self, axis=None, keep_dims=None, *args, **kwargs):
        equip(self, "Moments", False)


class MultiheadAttention(Cell):
    _unmodelled = "_qkv_same_embed_dim dtype head_dim in_proj_weight k_is_v k_proj_weight kdim out_proj q_is_k q_proj_weight v_proj_weight vdim"

    def __init__(
        self,
        embed_dim=unknown(),
        num_heads=unknown(),
        dropout=0.0,
        has_bias=True,
        add_bias_kv=False,
        add_zero_attn=False,
        kdim=None,
        vdim=None,
        batch_first=False,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            add_zero_attn=add_zero_attn,
            batch_first=batch_first,
            bias_k=unknown("mindspore") if has_bias and add_bias_kv else None,
            bias_v=unknown("mindspore") if has_bias and add_bias_kv else None,
            dropout=dropout,
            embed_dim=embed_dim,
            in_proj_bias=unknown("mindspore") if has_bias else None,
            num_heads=num_heads,
        )
        equip(self, "MultiheadAttention", True)


class Norm(Cell):
    _unmodelled = "reduce_sum sqrt squeeze"

    def __init__(self, axis=(), keep_dims=False, *args, **kwargs):
        vars(self).update(axis=axis, keep_dims=keep_dims)


class OneHot(Cell):
    _unmodelled = "dtype onehot"

    def __init__(self, axis=-1, depth=1, on_value=1.0, off_value=0.0, dtype=None, *args, **kwargs):
        vars(self).update(depth=depth, off_value=off_value, on_value=on_value)
        equip(self, "OneHot", False)


class PReLU(Cell):
    _unmodelled = "_cell_init_args prelu"

    def __init__(self, channel=1, w=0.25, *args, **kwargs):
        vars(self).update(w=unknown("mindspore"))
        equip(self, "PReLU", True)


class PReLUExt(Cell):
    _unmodelled = ""

    def __init__(self, num_parameters=1, init=0.25, dtype=None, *args, **kwargs):
        vars(self).update(weight=unknown("mindspore"))
        equip(self, "PReLUExt", True)


class PSNR(Cell):
    _unmodelled = ""

    def __init__(self, max_val=1.0, *args, **kwargs):
        vars(self).update(max_val=max_val)


class Pad(Cell):
    _unmodelled = "*"

    def __init__(self, paddings=unknown(), mode="CONSTANT", *args, **kwargs):
        equip(self, "Pad", True)


class PixelShuffle(Cell):
    _unmodelled = ""

    def __init__(self, upscale_factor=unknown(), *args, **kwargs):
        vars(self).update(upscale_factor=upscale_factor)


class PixelUnshuffle(Cell):
    _unmodelled = ""

    def __init__(self, downscale_factor=unknown(), *args, **kwargs):
        vars(self).update(downscale_factor=downscale_factor)


class RNNCellBase(Cell):
    _unmodelled = "reset_parameters"


class RReLU(Cell):
    _unmodelled = "sign"

    def __init__(self, lower=0.125, upper=0.3333333333333333, *args, **kwargs):
        vars(self).update(lower=unknown("mindspore"), upper=unknown("mindspore"))


class Range(Cell):
    _unmodelled = "ms_dtype"

    def __init__(self, start=unknown(), limit=None, delta=1, *args, **kwargs):
        vars(self).update(result_tensor=unknown("mindspore"))
        equip(self, "Range", False)


class ReLU(Cell):
    _unmodelled = "relu"

    def __init__(self, *args, **kwargs):
        pass


class ReLU6(Cell):
    _unmodelled = "relu6"

    def __init__(self, *args, **kwargs):
        pass


class ReduceLogSumExp(Cell):
    _unmodelled = "exp log max sum"

    def __init__(self, axis=unknown(), keep_dims=False, *args, **kwargs):
        vars(self).update(axis=axis)
        equip(self, "ReduceLogSumExp", False)


class Roll(Cell):
    _unmodelled = "axis gpu op_list shape_op shift"

    def __init__(self, shift=unknown(), axis=unknown(), *args, **kwargs):
        equip(self, "Roll", False)


class SSIM(Cell):
    _unmodelled = "concat conv reduce_mean"

    def __init__(
        self, max_val=1.0, filter_size=11, filter_sigma=1.5, k1=0.01, k2=0.03, *args, **kwargs
    ):
        vars(self).update(
            filter_sigma=filter_sigma, filter_size=filter_size, k1=k1, k2=k2, max_val=max_val
        )
        equip(self, "SSIM", True)


class SeLU(Cell):
    _unmodelled = "selu"

    def __init__(self, *args, **kwargs):
        pass


class SiLU(Cell):
    _unmodelled = ""

    def __init__(self, *args, **kwargs):
        pass


class Sigmoid(Cell):
    _unmodelled = "sigmoid"

    def __init__(self, *args, **kwargs):
        pass


class SoftShrink(Cell):
    _unmodelled = "softshrink"

    def __init__(self, lambd=0.5, *args, **kwargs):
        equip(self, "SoftShrink", False)


class Softmax(Cell):
    _unmodelled = "softmax"

    def __init__(self, axis=-1, *args, **kwargs):
        equip(self, "Softmax", False)


class Softmax2d(Cell):
    _unmodelled = "_check_input_dim shape softmax"

    def __init__(self, *args, **kwargs):
        pass


class Softmin(Cell):
    _unmodelled = ""

    def __init__(self, axis=-1, *args, **kwargs):
        vars(self).update(axis=axis)


class Softsign(Cell):
    _unmodelled = "softsign"

    def __init__(self, *args, **kwargs):
        pass


class Tanh(Cell):
    _unmodelled = "tanh"

    def __init__(self, *args, **kwargs):
        pass


class Tanhshrink(Cell):
    _unmodelled = ""

    def __init__(self, *args, **kwargs):
        pass


class Threshold(Cell):
    _unmodelled = ""

    def __init__(self, threshold=unknown(), value=unknown(), *args, **kwargs):
        vars(self).update(threshold=threshold, value=value)


class TimeDistributed(Cell):
    _unmodelled = "*"

    def __init__(
        self, layer=unknown(), time_axis=unknown(), reshape_with_axis=None, *args, **kwargs
    ):
        equip(self, "TimeDistributed", True)


class Transformer(Cell):
    _unmodelled = "decoder encoder"

    def __init__(
        self,
        d_model=512,
        nhead=8,
        num_encoder_layers=6,
        num_decoder_layers=6,
        dim_feedforward=2048,
        dropout=0.1,
        activation="relu",
        custom_encoder=None,
        custom_decoder=None,
        layer_norm_eps=1e-05,
        batch_first=False,
        norm_first=False,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(batch_first=batch_first, d_model=d_model, nhead=nhead)
        equip(self, "Transformer", True)


class TransformerDecoder(Cell):
    _unmodelled = "*"

    def __init__(self, decoder_layer=unknown(), num_layers=unknown(), norm=None, *args, **kwargs):
        equip(self, "TransformerDecoder", True)


class TransformerDecoderLayer(Cell):
    _unmodelled = "_ff_block _mha_block _sa_block activation activation1 dense1 dense2 dropout dropout1 dropout2 dropout3 dropout_num dtype layernorm_eps multihead_attn norm1 norm2 norm3 self_attn"

    def __init__(
        self,
        d_model=unknown(),
        nhead=unknown(),
        dim_feedforward=2048,
        dropout=0.1,
        activation="relu",
        layer_norm_eps=1e-05,
        batch_first=False,
        norm_first=False,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            batch_first=batch_first,
            d_model=d_model,
            dim_feedforward=dim_feedforward,
            nhead=nhead,
            norm_first=norm_first,
        )
        equip(self, "TransformerDecoderLayer", True)


class TransformerEncoder(Cell):
    _unmodelled = "*"

    def __init__(self, encoder_layer=unknown(), num_layers=unknown(), norm=None, *args, **kwargs):
        equip(self, "TransformerEncoder", True)


class TransformerEncoderLayer(Cell):
    _unmodelled = "_ff_block _sa_block activation activation1 dense1 dense2 dropout dropout1 dropout2 dropout_num dtype layernorm_eps norm1 norm2 self_attn"

    def __init__(
        self,
        d_model=unknown(),
        nhead=unknown(),
        dim_feedforward=2048,
        dropout=0.1,
        activation="relu",
        layer_norm_eps=1e-05,
        batch_first=False,
        norm_first=False,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            batch_first=batch_first,
            d_model=d_model,
            dim_feedforward=dim_feedforward,
            nhead=nhead,
            norm_first=norm_first,
        )
        equip(self, "TransformerEncoderLayer", True)


class Tril(Cell):
    _unmodelled = "cast dtype mul"

    def __init__(self, *args, **kwargs):
        pass


class Triu(Cell):
    _unmodelled = "cast dtype mul"

    def __init__(self, *args, **kwargs):
        pass


class Unflatten(Cell):
    _unmodelled = "*"

    def __init__(self, axis=unknown(), unflattened_size=unknown(), *args, **kwargs):
        equip(self, "Unflatten", True)


class Unfold(Cell):
    _unmodelled = "*"

    def __init__(
        self, ksizes=unknown(), strides=unknown(), rates=unknown(), padding="valid", *args, **kwargs
    ):
        equip(self, "Unfold", True)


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


class _BatchNorm(Cell):
    _unmodelled = "_check_input_dim"


class _ConstantPadNd(Cell):
    _unmodelled = ""


class _Conv(Cell):
    _unmodelled = ""


class _ConvThor(Cell):
    _unmodelled = (
        "_ConvThor__validate_dilation _ConvThor__validate_kernel_size _ConvThor__validate_stride"
    )


class _InstanceNorm(Cell):
    _unmodelled = "check_types_valid"


class _PoolNd(Cell):
    _unmodelled = ""


class _RNNBase(Cell):
    _unmodelled = "_stacked_bi_dynamic_rnn _stacked_dynamic_rnn"


class _ReflectionPadNd(Cell):
    _unmodelled = ""


class _ReplicationPadNd(Cell):
    _unmodelled = "_need_expend_dim"


class AvgPool1d(_PoolNd):
    _unmodelled = "avg_pool expand format is_expand_3d kernel_size pad_mode reduce_mean shape slice squeeze stride"

    def __init__(
        self,
        kernel_size=1,
        stride=1,
        pad_mode="valid",
        padding=0,
        ceil_mode=False,
        count_include_pad=True,
        *args,
        **kwargs,
    ):
        equip(self, "AvgPool1d", False)


class AvgPool2d(_PoolNd):
    _unmodelled = "ascend_910b_target avg_pool format is_expand pad_mode"

    def __init__(
        self,
        kernel_size=1,
        stride=1,
        pad_mode="valid",
        padding=0,
        ceil_mode=False,
        count_include_pad=True,
        divisor_override=None,
        data_format="NCHW",
        *args,
        **kwargs,
    ):
        vars(self).update(kernel_size=kernel_size, stride=stride)
        equip(self, "AvgPool2d", False)


class AvgPool3d(_PoolNd):
    _unmodelled = "avg_pool format pad_mode"

    def __init__(
        self,
        kernel_size=1,
        stride=1,
        pad_mode="valid",
        padding=0,
        ceil_mode=False,
        count_include_pad=True,
        divisor_override=None,
        *args,
        **kwargs,
    ):
        vars(self).update(kernel_size=kernel_size, stride=stride)
        equip(self, "AvgPool3d", False)


class BatchNorm1d(_BatchNorm):
    _unmodelled = "_cell_init_args _check_input_dim _target assign_sub_mean assign_sub_var bn_infer bn_train cast dtype format momentum mul_mean mul_var parallel_mode reduce_mean reshape shape sqrt square sub_mean sub_var"

    def __init__(
        self,
        num_features=unknown(),
        eps=1e-05,
        momentum=0.9,
        affine=True,
        gamma_init="ones",
        beta_init="zeros",
        moving_mean_init="zeros",
        moving_var_init="ones",
        use_batch_statistics=None,
        data_format="NCHW",
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            beta=unknown("mindspore"),
            beta_init=beta_init,
            eps=eps,
            gamma=unknown("mindspore"),
            gamma_init=gamma_init,
            moving_mean=unknown("mindspore"),
            moving_mean_init=moving_mean_init,
            moving_var_init=moving_var_init,
            moving_variance=unknown("mindspore"),
            num_features=num_features,
            use_batch_statistics=use_batch_statistics,
        )
        equip(self, "BatchNorm1d", True)


class BatchNorm2d(_BatchNorm):
    _unmodelled = "_cell_init_args _check_input_dim _target assign_sub_mean assign_sub_var bn_infer bn_train cast dtype format momentum mul_mean mul_var parallel_mode reduce_mean reshape shape sqrt square sub_mean sub_var"

    def __init__(
        self,
        num_features=unknown(),
        eps=1e-05,
        momentum=0.9,
        affine=True,
        gamma_init="ones",
        beta_init="zeros",
        moving_mean_init="zeros",
        moving_var_init="ones",
        use_batch_statistics=None,
        data_format="NCHW",
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            beta=unknown("mindspore"),
            beta_init=beta_init,
            eps=eps,
            gamma=unknown("mindspore"),
            gamma_init=gamma_init,
            moving_mean=unknown("mindspore"),
            moving_mean_init=moving_mean_init,
            moving_var_init=moving_var_init,
            moving_variance=unknown("mindspore"),
            num_features=num_features,
            use_batch_statistics=use_batch_statistics,
        )
        equip(self, "BatchNorm2d", True)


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


class Conv1d(_Conv):
    _unmodelled = "_cell_init_args bias_add bias_init conv2d data_format dilation expand_dims kernel_size shape squeeze stride weight_init"

    def __init__(
        self,
        in_channels=unknown(),
        out_channels=unknown(),
        kernel_size=unknown(),
        stride=1,
        pad_mode="same",
        padding=0,
        dilation=1,
        group=1,
        has_bias=False,
        weight_init=None,
        bias_init=None,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            bias=unknown("mindspore") if has_bias else None,
            group=group,
            has_bias=has_bias,
            in_channels=in_channels,
            out_channels=out_channels,
            pad_mode=pad_mode,
            padding=times(padding, 4),
            weight=unknown("mindspore"),
        )
        equip(self, "Conv1d", True)


class Conv1dTranspose(_Conv):
    _unmodelled = "bias_add bias_init conv2d_transpose data_format dilation expand_dims is_pad is_same is_valid kernel_size shape squeeze stride weight_init"

    def __init__(
        self,
        in_channels=unknown(),
        out_channels=unknown(),
        kernel_size=unknown(),
        stride=1,
        pad_mode="same",
        padding=0,
        dilation=1,
        group=1,
        has_bias=False,
        weight_init=None,
        bias_init=None,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            bias=unknown("mindspore") if has_bias else None,
            group=group,
            has_bias=has_bias,
            in_channels=in_channels,
            out_channels=out_channels,
            pad_mode=pad_mode,
            padding=times(padding, 4),
            weight=unknown("mindspore"),
        )
        equip(self, "Conv1dTranspose", True)


class Conv2d(_Conv):
    _unmodelled = "_cell_init_args _dilation bias_add bias_init conv2d weight_init"

    def __init__(
        self,
        in_channels=unknown(),
        out_channels=unknown(),
        kernel_size=unknown(),
        stride=1,
        pad_mode="same",
        padding=0,
        dilation=1,
        group=1,
        has_bias=False,
        weight_init=None,
        bias_init=None,
        data_format="NCHW",
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            bias=unknown("mindspore") if has_bias else None,
            data_format=data_format,
            dilation=times(dilation, 2),
            group=group,
            has_bias=has_bias,
            in_channels=in_channels,
            kernel_size=times(kernel_size, 2),
            out_channels=out_channels,
            pad_mode=pad_mode,
            padding=padding,
            stride=times(stride, 2),
            weight=unknown("mindspore"),
        )
        equip(self, "Conv2d", True)


class Conv2dThor(_ConvThor):
    _unmodelled = "_ConvThor__validate_dilation _ConvThor__validate_kernel_size _ConvThor__validate_stride _dilation _init_depthwise_conv2d _process_ascend_conv2d_thor bias_add cast conv2d getG hw img2col is_ascend matmul matrix_a_dim matrix_g_dim mul reduce_mean reshape save_gradient shape thor"

    def __init__(
        self,
        in_channels=unknown(),
        out_channels=unknown(),
        kernel_size=unknown(),
        stride=1,
        pad_mode="same",
        padding=0,
        dilation=1,
        group=1,
        has_bias=False,
        weight_init="normal",
        bias_init="zeros",
        *args,
        **kwargs,
    ):
        vars(self).update(
            a_normalizer=unknown("mindspore"),
            bias=unknown("mindspore") if has_bias else None,
            bias_init=bias_init,
            dilation=times(dilation, 2),
            g_normalizer=unknown("mindspore"),
            group=group,
            has_bias=has_bias,
            in_channels=in_channels,
            kernel_size=times(kernel_size, 2),
            matrix_a_cov=unknown("mindspore"),
            matrix_g_cov=unknown("mindspore"),
            out_channels=out_channels,
            pad_mode=pad_mode,
            padding=padding,
            stride=times(stride, 2),
            weight=unknown("mindspore"),
        )
        equip(self, "Conv2dThor", True)


class Conv2dTranspose(_Conv):
    _unmodelled = "bias_add bias_init conv2d_transpose data_format is_pad is_same is_valid padding_bottom padding_left padding_right padding_top shape weight_init"

    def __init__(
        self,
        in_channels=unknown(),
        out_channels=unknown(),
        kernel_size=unknown(),
        stride=1,
        pad_mode="same",
        padding=0,
        output_padding=0,
        dilation=1,
        group=1,
        has_bias=False,
        weight_init=None,
        bias_init=None,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            bias=unknown("mindspore") if has_bias else None,
            dilation=times(dilation, 2),
            group=group,
            has_bias=has_bias,
            in_channels=in_channels,
            kernel_size=times(kernel_size, 2),
            out_channels=out_channels,
            output_padding=output_padding,
            pad_mode=pad_mode,
            padding=padding,
            stride=times(stride, 2),
            weight=unknown("mindspore"),
        )
        equip(self, "Conv2dTranspose", True)


class Conv3d(_Conv):
    _unmodelled = (
        "_cell_init_args bias_add bias_init concat conv3d shape split_0 split_1 weight_init"
    )

    def __init__(
        self,
        in_channels=unknown(),
        out_channels=unknown(),
        kernel_size=unknown(),
        stride=1,
        pad_mode="same",
        padding=0,
        dilation=1,
        group=1,
        has_bias=False,
        weight_init=None,
        bias_init=None,
        data_format="NCDHW",
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            bias=unknown("mindspore") if has_bias else None,
            data_format=data_format,
            dilation=times(dilation, 3),
            group=group,
            has_bias=has_bias,
            in_channels=in_channels,
            kernel_size=times(kernel_size, 3),
            out_channels=out_channels,
            pad_mode=pad_mode,
            padding=padding,
            stride=times(stride, 3),
            weight=unknown("mindspore"),
        )
        equip(self, "Conv3d", True)


class Conv3dTranspose(_Conv):
    _unmodelled = "bias_add bias_init conv3d_transpose shape weight_init"

    def __init__(
        self,
        in_channels=unknown(),
        out_channels=unknown(),
        kernel_size=unknown(),
        stride=1,
        pad_mode="same",
        padding=0,
        dilation=1,
        group=1,
        output_padding=0,
        has_bias=False,
        weight_init=None,
        bias_init=None,
        data_format="NCDHW",
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            bias=unknown("mindspore") if has_bias else None,
            data_format=data_format,
            dilation=times(dilation, 3),
            group=group,
            has_bias=has_bias,
            in_channels=in_channels,
            kernel_size=times(kernel_size, 3),
            out_channels=out_channels,
            output_padding=times(output_padding, 3),
            pad_mode=pad_mode,
            padding=padding,
            stride=times(stride, 3),
            weight=unknown("mindspore"),
        )
        equip(self, "Conv3dTranspose", True)


class GRU(_RNNBase):
    _unmodelled = "*"

    def __init__(self, *args, **kwargs):
        equip(self, "GRU", True)


class GRUCell(RNNCellBase):
    _unmodelled = "reset_parameters"

    def __init__(
        self,
        input_size=unknown(),
        hidden_size=unknown(),
        has_bias=True,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            bias_hh=unknown("mindspore") if has_bias else None,
            bias_ih=unknown("mindspore") if has_bias else None,
            has_bias=has_bias,
            hidden_size=hidden_size,
            input_size=input_size,
            weight_hh=unknown("mindspore"),
            weight_ih=unknown("mindspore"),
        )
        equip(self, "GRUCell", True)


class InstanceNorm1d(_InstanceNorm):
    _unmodelled = "_cell_init_args _check_input_dim check_types_valid instance_bn shape"

    def __init__(
        self,
        num_features=unknown(),
        eps=1e-05,
        momentum=0.1,
        affine=True,
        gamma_init="ones",
        beta_init="zeros",
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            beta=unknown("mindspore"),
            eps=eps,
            gamma=unknown("mindspore"),
            momentum=momentum,
            moving_mean=unknown("mindspore"),
            moving_variance=unknown("mindspore"),
            num_features=num_features,
        )
        equip(self, "InstanceNorm1d", True)


class InstanceNorm2d(_InstanceNorm):
    _unmodelled = "_cell_init_args _check_input_dim check_types_valid instance_bn shape"

    def __init__(
        self,
        num_features=unknown(),
        eps=1e-05,
        momentum=0.1,
        affine=True,
        gamma_init="ones",
        beta_init="zeros",
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            beta=unknown("mindspore"),
            eps=eps,
            gamma=unknown("mindspore"),
            momentum=momentum,
            moving_mean=unknown("mindspore"),
            moving_variance=unknown("mindspore"),
            num_features=num_features,
        )
        equip(self, "InstanceNorm2d", True)


class InstanceNorm3d(_InstanceNorm):
    _unmodelled = "_cell_init_args _check_input_dim check_types_valid instance_bn shape"

    def __init__(
        self,
        num_features=unknown(),
        eps=1e-05,
        momentum=0.1,
        affine=True,
        gamma_init="ones",
        beta_init="zeros",
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            beta=unknown("mindspore"),
            eps=eps,
            gamma=unknown("mindspore"),
            momentum=momentum,
            moving_mean=unknown("mindspore"),
            moving_variance=unknown("mindspore"),
            num_features=num_features,
        )
        equip(self, "InstanceNorm3d", True)


class LSTM(_RNNBase):
    _unmodelled = "*"

    def __init__(self, *args, **kwargs):
        equip(self, "LSTM", True)


class LSTMCell(RNNCellBase):
    _unmodelled = "reset_parameters support_non_tensor_inputs"

    def __init__(
        self,
        input_size=unknown(),
        hidden_size=unknown(),
        has_bias=True,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            bias_hh=unknown("mindspore") if has_bias else None,
            bias_ih=unknown("mindspore") if has_bias else None,
            has_bias=has_bias,
            hidden_size=hidden_size,
            input_size=input_size,
            weight_hh=unknown("mindspore"),
            weight_ih=unknown("mindspore"),
        )
        equip(self, "LSTMCell", True)


class MaxPool1d(_PoolNd):
    _unmodelled = (
        "expand format kernel_size max_pool pad_mode reduce_mean shape squeeze stride use_pad"
    )

    def __init__(
        self,
        kernel_size=1,
        stride=1,
        pad_mode="valid",
        padding=0,
        dilation=1,
        return_indices=False,
        ceil_mode=False,
        *args,
        **kwargs,
    ):
        vars(self).update(return_indices=return_indices)
        equip(self, "MaxPool1d", False)


class MaxPool2d(_PoolNd):
    _unmodelled = "format max_pool pad_mode use_pad"

    def __init__(
        self,
        kernel_size=1,
        stride=1,
        pad_mode="valid",
        padding=0,
        dilation=1,
        return_indices=False,
        ceil_mode=False,
        data_format="NCHW",
        *args,
        **kwargs,
    ):
        vars(self).update(kernel_size=kernel_size, return_indices=return_indices, stride=stride)
        equip(self, "MaxPool2d", False)


class MaxPool3d(_PoolNd):
    _unmodelled = "format max_pool only_pad pad_mode"

    def __init__(
        self,
        kernel_size=1,
        stride=1,
        pad_mode="valid",
        padding=0,
        dilation=1,
        return_indices=False,
        ceil_mode=False,
        *args,
        **kwargs,
    ):
        vars(self).update(kernel_size=kernel_size, return_indices=return_indices, stride=stride)
        equip(self, "MaxPool3d", False)


class MultiFieldEmbeddingLookup(EmbeddingLookup):
    _unmodelled = "BATCH_SLICE FIELD_SLICE OPERATOR_MAX OPERATOR_MEAN OPERATOR_SUM TABLE_COLUMN_SLICE TABLE_ROW_SLICE abs add bias_add cast count_op div_no_nan embeddinglookup equal expand forward_unique gather_revert gatherv2 inf_add inf_mask_mul max_mask_mul max_no_equal max_norm merge_op mul negative_inf_value reshape reshape_first shape unique"

    def __init__(
        self,
        vocab_size=unknown(),
        embedding_size=unknown(),
        field_size=unknown(),
        param_init="normal",
        target="CPU",
        slice_mode="batch_slice",
        feature_num_list=None,
        max_norm=None,
        sparse=True,
        operator="SUM",
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            embedding_size=embedding_size,
            embedding_table=unknown("mindspore"),
            field_size=field_size,
            operator=operator,
            sparse=sparse,
            target=target,
            vocab_size=vocab_size,
        )
        equip(self, "MultiFieldEmbeddingLookup", True)


class RNN(_RNNBase):
    _unmodelled = "*"

    def __init__(self, *args, **kwargs):
        equip(self, "RNN", True)


class RNNCell(RNNCellBase):
    _unmodelled = "_non_linearity reset_parameters"

    def __init__(
        self,
        input_size=unknown(),
        hidden_size=unknown(),
        has_bias=True,
        nonlinearity="tanh",
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            bias_hh=unknown("mindspore") if has_bias else None,
            bias_ih=unknown("mindspore") if has_bias else None,
            has_bias=has_bias,
            hidden_size=hidden_size,
            input_size=input_size,
            nonlinearity=nonlinearity,
            weight_hh=unknown("mindspore"),
            weight_ih=unknown("mindspore"),
        )
        equip(self, "RNNCell", True)


class ReflectionPad1d(_ReflectionPadNd):
    _unmodelled = "name padding"

    def __init__(self, padding=unknown(), *args, **kwargs):
        equip(self, "ReflectionPad1d", False)


class ReflectionPad2d(_ReflectionPadNd):
    _unmodelled = "name padding"

    def __init__(self, padding=unknown(), *args, **kwargs):
        equip(self, "ReflectionPad2d", False)


class ReflectionPad3d(_ReflectionPadNd):
    _unmodelled = "name padding"

    def __init__(self, padding=unknown(), *args, **kwargs):
        equip(self, "ReflectionPad3d", False)


class ReplicationPad1d(_ReplicationPadNd):
    _unmodelled = "_need_expend_dim name padv3"

    def __init__(self, padding=unknown(), *args, **kwargs):
        vars(self).update(padding=times(padding, 2))


class ReplicationPad2d(_ReplicationPadNd):
    _unmodelled = "_need_expend_dim name padv3"

    def __init__(self, padding=unknown(), *args, **kwargs):
        vars(self).update(padding=times(padding, 4))


class ReplicationPad3d(_ReplicationPadNd):
    _unmodelled = "_need_expend_dim name padv3"

    def __init__(self, padding=unknown(), *args, **kwargs):
        vars(self).update(padding=times(padding, 6))


class SyncBatchNorm(_BatchNorm):
    _unmodelled = "_cell_init_args _check_input_dim _check_rank_ids _create_sync_groups _target assign_sub_mean assign_sub_var bn_infer bn_train cast dtype format group_name is_global momentum mul_mean mul_var parallel_mode rank_id rank_size reduce_mean reshape shape sqrt square sub_mean sub_var"

    def __init__(
        self,
        num_features=unknown(),
        eps=1e-05,
        momentum=0.9,
        affine=True,
        gamma_init="ones",
        beta_init="zeros",
        moving_mean_init="zeros",
        moving_var_init="ones",
        use_batch_statistics=None,
        process_groups=None,
        dtype=None,
        *args,
        **kwargs,
    ):
        vars(self).update(
            beta=unknown("mindspore"),
            beta_init=beta_init,
            eps=eps,
            gamma=unknown("mindspore"),
            gamma_init=gamma_init,
            moving_mean=unknown("mindspore"),
            moving_mean_init=moving_mean_init,
            moving_var_init=moving_var_init,
            moving_variance=unknown("mindspore"),
            num_features=num_features,
            process_groups=process_groups,
            use_batch_statistics=use_batch_statistics,
        )
        equip(self, "SyncBatchNorm", True)


class ZeroPad2d(_ConstantPadNd):
    _unmodelled = "value"

    def __init__(self, padding=unknown(), *args, **kwargs):
        vars(self).update(padding=times(padding, 4))
