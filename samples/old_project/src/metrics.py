"""Scores on NumPy arrays, whose calls have to keep their spelling."""

import numpy as np


def confusion(guesses, labels, classes):
    pairs = classes * labels.reshape(-1) + guesses.reshape(-1)
    counts = np.bincount(pairs, minlength=classes**2)
    return counts.reshape(classes, classes)


def mean_overlap(guesses, labels, classes):
    table = confusion(guesses, labels, classes).astype(np.float)
    both = np.diag(table)
    either = table.sum(axis=0) + table.sum(axis=1) - both
    return np.mean([part / whole for part, whole in zip(both, either) if whole > 0])
