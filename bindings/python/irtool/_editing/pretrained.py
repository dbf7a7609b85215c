"""Makes the folder of an edited transformers model load with its edits, or not at all."""

from __future__ import annotations

import importlib
import inspect
import json
import sys
from pathlib import Path
from typing import Any

from irtool._editing.live import original_class
from irtool._errors import EditError

_CONFIGURATION = '''

class {own}({base}):
    """Its file has no `model_type`, with which transformers would build the unedited model."""

    def to_diff_dict(self):
        return {{k: v for k, v in super().to_diff_dict().items() if k != "model_type"}}


{model}.config_class = {own}
'''
# transformers makes every parameter trainable when it loads one.
_FREEZING = """

def load_and_freeze(cls, *args, **kwargs):
    loaded = super({model}, cls).from_pretrained(*args, **kwargs)
    train_only_adapters(loaded[0] if isinstance(loaded, tuple) else loaded)
    return loaded


{model}.from_pretrained = classmethod(load_and_freeze)
"""


def is_one(network: Any) -> bool:
    library = sys.modules.get("transformers.modeling_utils")
    return library is not None and isinstance(network, library.PreTrainedModel)


def note_untied(network: Any, original: Any) -> None:
    """Else transformers would put the embeddings in the place of a new head's weight."""
    if _is_tied(original) and not _is_tied(network):
        network.config.tie_word_embeddings = False


def _is_tied(network: Any) -> bool:
    head = getattr(network.get_output_embeddings(), "weight", None)
    return head is not None and head is getattr(network.get_input_embeddings(), "weight", None)


def _auto_classes(model: str) -> list[str]:
    library = importlib.import_module("transformers.models.auto.modeling_auto")
    found = ["AutoModel"]
    for name, auto in vars(library).items():
        names = getattr(getattr(auto, "_model_mapping", None), "_model_mapping", {})
        if name.startswith("AutoModelFor") and any(
            model == each or (isinstance(each, tuple) and model in each) for each in names.values()
        ):
            found.append(name)
    return found


def with_configuration(
    network: Any, folder: Path, files: dict[Path, bytes], weights: str | None
) -> dict[Path, bytes]:
    """`files` has the module of subclasses, if there is an edit."""
    model, config = type(network).__name__, type(network.config)
    settings = json.loads(network.config.to_json_string())
    settings.update(architectures=[model], dtype=str(network.dtype).rpartition(".")[2])
    settings.update({"transformers_weights": weights} if weights else {})
    files = dict(files)
    for path, text in list(files.items()):
        own = f"Edited{config.__name__}"
        head, found, rest = text.decode().partition("\n\n\n")
        base = config.__name__
        head += f"\nfrom {config.__module__} import {base}"
        rest += _FREEZING.format(model=model) if "    train_only_adapters(self)\n" in rest else ""
        files[path] = (
            head + found + rest + _CONFIGURATION.format(own=own, base=base, model=model)
        ).encode()
        settings.pop("model_type", None)
        settings["auto_map"] = {
            "AutoConfig": f"{path.stem}.{own}",
            **dict.fromkeys(_auto_classes(model), f"{path.stem}.{model}"),
        }
    files[folder / "config.json"] = (json.dumps(settings, indent=2, sort_keys=True) + "\n").encode()
    if network.can_generate():
        files[folder / "generation_config.json"] = (
            network.generation_config.to_json_string().encode()
        )
    return files


def save_pretrained(network: Any, save_directory: Any, *args: Any, **options: Any) -> Any:
    """transformers' own, and then the module of subclasses."""
    inherited: Any = original_class(type(network))
    module = type(network)._irtool_class.module()
    if module.get("files") == {}:
        return inherited.save_pretrained(network, save_directory, *args, **options)
    given = inspect.signature(inherited.save_pretrained).bind(
        network, save_directory, *args, **options
    )
    if given.arguments.get("push_to_hub"):
        raise EditError(
            "save the edited model in a folder, and upload that: it has code of its own"
        )
    if "save_original_format" in given.signature.parameters:
        given.arguments["save_original_format"] = False
    result = inherited.save_pretrained(*given.args, **given.kwargs)
    folder = Path(save_directory)
    if given.arguments.get("is_main_process", True) and (folder / "config.json").exists():
        # A trainer's checkpoints must not fail, so it is loading that does.
        reason = f"this model had edits that source cannot say: {module.get('problem')}"
        files = module.get("files") or {
            "edited.py": f"raise RuntimeError({reason!r})\n\n\n".encode()
        }
        files = {folder / name: text for name, text in files.items()}
        for path, contents in with_configuration(network, folder, files, None).items():
            path.write_bytes(contents)
    return result
