"""Loads `--weights` into a network, whole or not at all."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

from .._common.failures import Failure, explain
from .base import Framework
from .unpickling import Unread

# What a MindSpore training run saves beside the weights.
_TRAINING_STATE = re.compile(
    r"(moments?\d?|accum|adam_[mv]|lamb_[mv]|vhat|mean_square|mean_grad|stat|ema)\..*"
    r"|global_step|learning_rate|momentum|beta\d_power|epoch_num|step_num|scale_sense|loss_scale"
)
_HOLDERS = ("state_dict", "model_state_dict", "model")
_IN_A_FOLDER = (
    "*.safetensors.index.json",
    "*.safetensors",
    "*.bin.index.json",
    "pytorch_model.bin",
)


def some_of(names: list[str]) -> str:
    more = f" and {len(names) - 3} more" if len(names) > 3 else ""
    return ", ".join(names[:3]) + more


def _file_in(folder: Path) -> Path:
    for pattern in _IN_A_FOLDER:
        found = sorted(folder.glob(pattern))
        if len(found) > 1:
            raise Failure(f"name one of {some_of([path.name for path in found])}")
        if found:
            return found[0]
    raise Failure("the folder has no .safetensors file, and no index of shards")


def _read(framework: Framework, path: Path) -> Any:
    if path.is_dir():
        path = _file_in(path)
    if not path.is_file():
        raise Failure("there is no such file")
    if path.suffix != ".json":
        return framework.read_checkpoint(str(path))
    index = json.loads(path.read_bytes())
    if not isinstance(index, dict) or "weight_map" not in index:
        raise Failure("an index of shards has a `weight_map`")
    weights = {}
    for name in sorted(set(index["weight_map"].values())):
        if not path.with_name(name).is_file():
            raise Failure(f"the shard {name} is missing")
        shard = framework.read_checkpoint(str(path.with_name(name)))
        weights.update({k: v for k, v in shard.items() if index["weight_map"].get(k, name) == name})
    return weights


def _without_prefix(weights: dict[str, Any], keys: list[str]) -> dict[str, Any]:
    """Drops the path under which a wrapper held the model, such as `module.` or `model.`."""
    if not keys or weights.keys() & set(keys):
        return weights
    weights = {re.sub(r"^(module\.|_orig_mod\.)+", "", str(k)): v for k, v in weights.items()}
    prefixes = [key[: -len(keys[0])] for key in weights if key.endswith(f".{keys[0]}")]
    prefix = min(prefixes, key=len) if prefixes and not weights.keys() & set(keys) else ""
    return {key[len(prefix) :] if key.startswith(prefix) else key: v for key, v in weights.items()}


def load_weights(framework: Framework, network: Any, path: str) -> None:
    try:
        weights = _read(framework, Path(path))
    except Exception as error:
        raise Failure(f"cannot read the weights {path}: {explain(error)}") from None
    for key in _HOLDERS:
        if isinstance(weights, dict) and isinstance(weights.get(key), dict):
            weights = weights[key]
    if isinstance(weights.get("model") if isinstance(weights, dict) else weights, Unread):
        raise Failure(
            f"{path} holds a whole model. Weights are read from it, and nothing else is "
            "unpickled: save the model's `state_dict()`"
        )
    if not isinstance(weights, dict):
        raise Failure(f"{path} holds a {type(weights).__name__}, not weights by name")

    state = framework.state(network)
    weights = _without_prefix(weights, list(state))
    problems = [
        f"{key} is {list(getattr(weights[key], 'shape', ()))} in the file "
        f"and {list(tensor.shape)} in the model"
        for key, tensor in ({} if framework.has_lazy_parameters(network) else state).items()
        if key in weights and getattr(weights[key], "shape", None) != tensor.shape
    ]
    if problems:
        raise Failure(f"the weights {path} do not fit the model: {some_of(problems)}")

    missing, unexpected = framework.load(network, weights)
    loaded = {id(tensor) for key, tensor in state.items() if key not in missing}
    missing = [key for key in missing if id(state.get(key)) not in loaded]  # Unless it is tied.
    unexpected = [key for key in unexpected if not _TRAINING_STATE.fullmatch(key)]
    if missing:
        problems.append(f"the file lacks {some_of(missing)}")
    if unexpected:
        problems.append(f"the model lacks {some_of(unexpected)}")
    if problems:
        raise Failure(f"the weights {path} do not fit the model: {'; '.join(problems)}")
