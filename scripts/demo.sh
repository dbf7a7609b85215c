#!/usr/bin/env bash
# Installs irtool into .venv and rewrites a sample. Needs only Python and a C++20 compiler.
source "$(dirname "$0")/setup.sh"

echo "Building irtool; the first time takes about two minutes." >&2
pip install --quiet .
irtool rewrite samples/model.py
