#!/usr/bin/env bash
# Builds with Clang and the address and undefined-behaviour sanitizers, runs the C++ tests, and fuzzes.
# Usage: fuzz.sh [SECONDS [TARGET...]]. With no argument, each target has a short seeded round.
# `fuzz.sh --build-only` stops after the build for that round.
# Run scripts/test.sh first, for its tools.
source "$(dirname "$0")/setup.sh"

require_packages clang-19 libclang-rt-19-dev nlohmann-json3-dev
builds_only=false
if [ "${1:-}" = --build-only ]; then builds_only=true && shift; fi
if [ $# -eq 0 ]; then
  build=build/sanitized optimisation=-O0 limit=(-seed=1 -runs=1500)
else
  build=build/fuzz optimisation=-O1 limit=("-max_total_time=$1")
  shift
fi
[ $# -gt 0 ] || set -- edits parse rewrite patterns helper_json  # The slowest starts first.
cores="$(getconf _NPROCESSORS_ONLN)"

cmake -S . -B $build -G Ninja --log-level=warning -DCMAKE_CXX_COMPILER=clang++-19 \
  -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS="$optimisation -gline-tables-only -Werror" \
  -DIRTOOL_TESTS=ON -DIRTOOL_FUZZ=ON -DIRTOOL_CLANG=off
cmake --build $build --parallel "$cores" --target irtool_tests "${@/#/fuzz_}"
if $builds_only; then exit; fi
$build/tests/irtool_tests --gtest_brief=1

PYTHONPATH=tests python tests/fuzz/seeds.py $build/corpus
cd $build
printf '%s\n' "$@" | xargs -P "$cores" -I{} sh -c \
  'tests/fuzz/fuzz_{} corpus/{} -dict=corpus/words -max_len=4096 -timeout=25 -artifact_prefix={}- "$@" 2>{}.log &&
   echo "{}: $(tail -n 1 {}.log)" || { tail -n 60 {}.log; exit 1; }' - "${limit[@]}"
