#!/usr/bin/env bash
# Builds and installs the wheel, and runs every test against it.
# Usage: test.sh [--no-build] [PYTEST ARGUMENT...]
source "$(dirname "$0")/setup.sh"

if [ "${1:-}" = --no-build ]; then shift; else scripts/build.sh; fi

ctest --test-dir build/test --parallel "$(getconf _NPROCESSORS_ONLN)" --output-on-failure
pytest --quiet --numprocesses "$(getconf _NPROCESSORS_ONLN)" --maxprocesses 4 --dist loadfile "$@"
