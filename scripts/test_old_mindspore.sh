#!/usr/bin/env bash
# Compares models across MindSpore 2.0 and 2.10, and runs the fixes on 2.0. Run scripts/test.sh first.
# The argument is a Python that MindSpore 2.0 supports; by default, python3.9.
source "$(dirname "$0")/setup.sh"

"${1:-python3.9}" -m venv build/old-mindspore
build/old-mindspore/bin/pip install --quiet mindspore==2.0.0 numpy==1.23.5 'pillow<10'
IRTOOL_OLD_PYTHON="$PWD/build/old-mindspore/bin/python" pytest --quiet tests/runtime -k mindspore_2_0
python tests/bench/compare_on_old_releases.py build/old-mindspore/bin/python
