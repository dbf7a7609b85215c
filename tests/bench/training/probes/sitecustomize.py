"""Starts a probe in each Python process of a training run. The probes run on Python 3.6 too."""

import importlib
import os

importlib.import_module(os.environ["PROBE"])
