#!/usr/bin/env bash
# Runs the formatters in check mode, and the linters. Run scripts/test.sh first, for its build.
source "$(dirname "$0")/setup.sh"

require_packages clang-format-19 clang-tidy-19
pip install --quiet ruff==0.17.8 mypy==2.5.0

sources() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

ruff format --check
ruff check
mypy
# pybind11's classes have a metaclass that a stub cannot name. Their members are still checked.
python -m mypy.stubtest --ignore-positional-only irtool._core \
  --allowlist <(echo 'irtool\._core\.([A-Z]\w+|(Session|Command|FunctionText)\.__init__)')
sources '*.cc' '*.h' '*.cpp' '*.cu' '*.cuh' | xargs -0 clang-format-19 --dry-run --Werror
# The build's own units, which are mostly whole folders. The slowest are last in the list.
python -c 'import json, sys; print(*(unit["file"] for unit in json.load(sys.stdin)[::-1]), sep="\0", end="")' \
  <build/test/compile_commands.json | xargs -0 -n 1 -P "$(getconf _NPROCESSORS_ONLN)" \
  clang-tidy-19 -p build/test --config-file .clang-tidy --extra-arg=-Qunused-arguments --quiet 2> >(grep -v 'warnings generated' >&2)
echo "The linters found nothing."
