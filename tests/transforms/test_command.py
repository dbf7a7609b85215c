"""`irtool transform`, and that the transforms keep to the public API."""

import ast
import os
import runpy
import shutil

import pytest
import safetensors.torch
import torch
from support.program import PROJECT, run


@pytest.fixture(autouse=True)
def _model():
    shutil.copy(PROJECT / "samples/resnet.py", "resnet.py")


def test_it_verifies_and_writes():
    network = runpy.run_path("resnet.py")["ResNet"]()
    network(torch.randn(8, 3, 16, 16))
    torch.save(network.state_dict(), "old.pt")
    names, given = (
        "fold-batch-norm,quantise-weights",
        ("--weights", "old.pt", "--input", "2x3x16x16"),
    )
    done = run("transform", names, "resnet.py", "-o", "new folder", *given)
    assert (done.status, done.out) == (0, ""), done.err
    assert "The two are equal" in done.err and "fold_batch_norm changed" in done.err
    new, x = runpy.run_path("new folder/resnet.py")["ResNet"]().eval(), torch.randn(2, 3, 16, 16)
    new.load_state_dict(safetensors.torch.load_file("new folder/weights.safetensors"))
    torch.testing.assert_close(new(x), network.eval()(x), atol=0.02, rtol=0)


def test_a_result_that_differs_is_not_written():
    done = run(
        "transform",
        "quantise-weights",
        "resnet.py",
        "-o",
        "out",
        "--input",
        "2x3x8x8",
        "--atol",
        "1e-9",
    )
    assert done.status == 1 and "Nothing was written" in done.err
    assert not os.path.exists("out")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["fold", "resnet.py"], "choose fold-batch-norm, "),
        (["resnet.py"], "give the transforms and a model"),
        (["merge-lora", "resnet.py", "--rank", "4"], "--rank is not for merge-lora"),
    ],
)
def test_bad_arguments(words, message):
    done = run("transform", *words)
    assert done.status == 2 and message in done.err


def test_the_transforms_use_only_the_public_api():
    for path in (PROJECT / "bindings/python/irtool/transforms").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom):
                assert not node.module.startswith("irtool._") or node.module == "irtool._errors"
            if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in (
                "tree",
                "function",
            ):
                assert not node.attr.startswith("_")
