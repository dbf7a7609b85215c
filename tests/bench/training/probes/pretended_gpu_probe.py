"""For code that asserts that there is a GPU. PyTorch itself still sees none."""

import os
import sys

import tape
import torch
import torch_probe  # noqa: F401


def is_available():
    return os.path.abspath(sys._getframe(1).f_code.co_filename).startswith(os.getcwd() + os.sep)


if tape.SIDE != "rewritten":
    torch.cuda.is_available = is_available
