"""`--retarget ascend` by torch_npu's release. bench/check_npu_names.py reads each release."""

import irtool
import pytest


def retarget(lines, release=None):
    limit = {"torch": release} if release else {}
    source = f"import os, torch\n{lines}\n"
    return irtool.rewrite(source, passes="retarget", retarget="ascend", to_versions=limit)


@pytest.mark.parametrize(
    ("lines", "lacks", "has", "if_unknown"),
    [
        ("torch.cuda.BoolTensor(2)", "2.0", "2.1", "safe"),
        ("torch.cuda.mem_get_info()", "2.1", "2.2", "safe"),
        ("torch.cuda.is_bf16_supported()", "2.1", "2.2", "safe"),
        ("torch.cuda.is_bf16_supported(including_emulation=False)", "2.10", "2.11", "unsafe"),
        ("torch.cuda.is_current_stream_capturing()", "2.4", "2.5", "unsafe"),
        ("torch.cuda.ipc_collect()", "2.6", "2.7", "unsafe"),
        ("torch.cuda.get_per_process_memory_fraction(0)", "2.9", "2.10", "unsafe"),
        ("torch.cuda.memory_snapshot(pool)", "2.12", "2.13", "unsafe"),
        ("torch.cuda.ExternalStream(address)", "2.12", "2.13", "unsafe"),
        ("from torch.cuda import ExternalStream", "2.12", "2.13", "unsafe"),
        ("os.environ['TORCH_NCCL_DESYNC_DEBUG'] = '1'", "2.1", "2.2", "safe"),
        (
            "os.environ['PYTORCH_CUDA_ALLOC_CONF'] = 'expandable_segments:True'",
            "2.1",
            "2.2",
            "safe",
        ),
    ],
)
def test_a_name_moves_only_to_a_release_that_has_it(lines, lacks, has, if_unknown):
    for release, fix in (lacks, None), (has, "safe"), (None, if_unknown):
        assert [finding.fix for finding in retarget(lines, release).findings] == [fix]


def test_an_import_does_not_take_a_late_name_along():
    lines = "from torch.cuda import ipc_collect as collect\ncollect()"
    assert lines in retarget(lines).code
    assert "from torch_npu.npu import ipc_collect as collect" in retarget(lines, "2.7").code


@pytest.mark.parametrize(
    ("name", "release", "prefix"),
    [
        ("BLOCKING_WAIT", None, ""),
        ("BLOCKING_WAIT", "2.10", ""),
        ("BLOCKING_WAIT", "2.11", "TORCH_"),
        ("ASYNC_ERROR_HANDLING", None, ""),
        ("ASYNC_ERROR_HANDLING", "2.12", ""),
        ("ASYNC_ERROR_HANDLING", "2.13", "TORCH_"),
        ("DESYNC_DEBUG", "2.6", ""),
        ("DESYNC_DEBUG", "2.14", "TORCH_"),
    ],
)
def test_a_variable_gets_the_name_that_the_release_reads(name, release, prefix):
    result = retarget(f"os.environ['TORCH_NCCL_{name}'] = '1'", release)
    assert result.code.endswith(f"os.environ['{prefix}HCCL_{name}'] = '1'\n")
