"""Carries weights, batches and random draws from the old stack's run to the others, and reports."""

import collections
import json
import os
import random
from pathlib import Path

import numpy as np

SIDE = os.environ["PROBE_SIDE"]
FOLDER = Path(os.environ["PROBE_TAPE"])
taken = collections.Counter()
outcome = {"steps": 0, "loss": None}


def is_running():
    """The tape ends at the first loss."""
    return outcome["loss"] is None


def same(kind, array):
    """The old run keeps the array. The others get its next one of that kind, or None."""
    taken[kind] += 1
    path = FOLDER / f"{kind}.{taken[kind]}.npy"
    if SIDE == "old":
        FOLDER.mkdir(exist_ok=True)
        np.save(str(path), array)
        return None
    return np.load(str(path)) if path.exists() else None


def reseed():
    random.seed(0)
    np.random.seed(0)


def report(**facts):
    outcome.update(facts)
    Path(os.environ["PROBE_OUTCOME"]).write_text(json.dumps(outcome))


def finish():
    report(finished=True)
    os._exit(0)
