#!/usr/bin/env bash
# Installs what the tests need, builds and installs the wheel, and runs every test against it.
# Arguments go to pytest.
source "$(dirname "$0")/setup.sh"

require_packages g++ git ccache libgtest-dev graphviz chromium \
  libclang-19-dev libclang-cpp19-dev llvm-19-dev
# One build serves the wheel, the C++ tests and clang-tidy, so its tools have to outlive it.
pip install --quiet scikit-build-core pybind11 nlohmann-json cmake ninja
pip install --quiet --no-build-isolation '.[test]' \
  --config-settings build-dir=build/test --config-settings cmake.define.IRTOOL_TESTS=ON \
  --config-settings cmake.define.IRTOOL_CLANG=on --config-settings cmake.define.IRTOOL_PROFILE=ON

ctest --test-dir build/test --parallel "$(getconf _NPROCESSORS_ONLN)" --output-on-failure
pytest --quiet --numprocesses "$(getconf _NPROCESSORS_ONLN)" --maxprocesses 4 --dist loadfile "$@"
