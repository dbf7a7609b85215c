"""Loads `--weights` into a network, whole or not at all."""

from __future__ import annotations

import os
import re
from typing import Any

from .adapter import Adapter
from .channel import Failure
from .failures import explain

# What a MindSpore training run saves beside the weights.
_TRAINING_STATE = re.compile(
    r"(moments?\d?|accum|adam_[mv]|lamb_[mv]|vhat|mean_square|mean_grad|stat|ema)\..*"
    r"|global_step|learning_rate|momentum|beta\d_power|epoch_num|step_num|scale_sense|loss_scale"
)


def some_of(names: list[str]) -> str:
    more = f" and {len(names) - 3} more" if len(names) > 3 else ""
    return ", ".join(names[:3]) + more


def load_weights(adapter: Adapter, network: Any, path: str) -> None:
    if not os.path.isfile(path):
        raise Failure(f"cannot read the weights {path}: there is no such file")
    try:
        weights = adapter.read_checkpoint(path)
    except Exception as error:
        raise Failure(f"cannot read the weights {path}: {explain(error)}") from None
    if not isinstance(weights, dict):
        raise Failure(f"{path} holds a {type(weights).__name__}, not weights by name")

    state = adapter.state(network)
    if not state.keys() & weights.keys():
        # As DataParallel and torch.compile save them.
        weights = {re.sub(r"^(module\.|_orig_mod\.)+", "", str(k)): v for k, v in weights.items()}
    problems = [
        f"{key} is {list(getattr(weights[key], 'shape', ()))} in the file "
        f"and {list(tensor.shape)} in the model"
        for key, tensor in ({} if adapter.is_lazy(network) else state).items()
        if key in weights and getattr(weights[key], "shape", None) != tensor.shape
    ]
    if problems:
        raise Failure(f"the weights {path} do not fit the model: {some_of(problems)}")

    missing, unexpected = adapter.load(network, weights)
    loaded = {id(tensor) for key, tensor in state.items() if key not in missing}
    missing = [key for key in missing if id(state.get(key)) not in loaded]  # Unless it is tied.
    unexpected = [key for key in unexpected if not _TRAINING_STATE.fullmatch(key)]
    if missing:
        problems.append(f"the file lacks {some_of(missing)}")
    if unexpected:
        problems.append(f"the model lacks {some_of(unexpected)}")
    if problems:
        raise Failure(f"the weights {path} do not fit the model: {'; '.join(problems)}")
