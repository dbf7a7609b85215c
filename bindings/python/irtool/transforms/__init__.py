"""Edits with a purpose. Each takes a `SymbolTree` of a live network, and uses only its public API.

Each returns a `Result`, never writes into the original's tensors, and is all undone if it raises.
"""

from irtool.transforms._attention.fusing import fuse_attention
from irtool.transforms._checkpointing import checkpoint_activations
from irtool.transforms._folding import fold_batch_norm
from irtool.transforms._lora import add_lora, merge_lora
from irtool.transforms._quantising import quantise_weights
from irtool.transforms._result import Result

__all__ = [
    "Result",
    "add_lora",
    "checkpoint_activations",
    "fold_batch_norm",
    "fuse_attention",
    "merge_lora",
    "quantise_weights",
]
