#!/usr/bin/env bash
# Installs what the tests need, and builds and installs the wheel.
source "$(dirname "$0")/setup.sh"

require_build_tools
pip install --quiet --no-build-isolation '.[test]' \
  --config-settings build-dir=build/test --config-settings cmake.define.IRTOOL_TESTS=ON \
  --config-settings cmake.define.IRTOOL_CLANG=on --config-settings cmake.define.IRTOOL_PROFILE="${IRTOOL_PROFILE:-ON}"
