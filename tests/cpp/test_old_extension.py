"""The sample extension: broken before the rewrite, and right after it."""

import shutil

import pytest
from support import cpp, devices
from support.program import PROJECT


def build(device):
    from torch.utils.cpp_extension import load

    on_gpu = device == "cuda"
    return load(
        f"row_dots_{device}",
        ["ext/row_dots.cpp", *["ext/row_dots_cuda.cu"] * on_gpu],
        extra_cflags=["-Werror=deprecated-declarations", *["-DWITH_CUDA"] * on_gpu],
        extra_cuda_cflags=["-Werror=deprecated-declarations"],
        build_directory="ext",
    )


def check_numbers(extension, device):
    import torch

    torch.manual_seed(0)
    for dtype in (torch.float32, torch.float64):
        a, b = torch.randn(2, 70, 9, dtype=dtype, device=device)
        torch.testing.assert_close(extension.row_dots(a, b), (a * b).sum(1))
    with pytest.raises(RuntimeError, match="a and b must have one type"):
        extension.row_dots(a, b.float())


@pytest.mark.parametrize(("kind", "device"), [("cpu", "cpu"), ("gpu", "cuda")])
def test_the_rewrite_revives_it(kind, device):
    devices.require("torch", kind)
    shutil.copytree(PROJECT / "samples/old_extension", "ext")
    with pytest.raises(RuntimeError, match=r"TH/TH\.h"):
        build(device)
    report = cpp.rewrite("--cpp", "ext").json
    assert len(report["changed"]) == 3
    assert all(finding["applied"] for finding in report["findings"])
    assert cpp.rewrite("--cpp", "ext").json["findings"] == []
    check_numbers(build(device), device)
