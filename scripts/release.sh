#!/usr/bin/env bash
# Builds a source archive and a manylinux wheel into dist/, for this Python, and checks both.
# `release.sh aarch64` cross-builds the wheel, and runs the C++ tests under QEMU.
source "$(dirname "$0")/setup.sh"

arch=${1:-$(uname -m)}

# The cross compiler's own C library cannot convert encodings, so the tests run on Debian's.
unpack_arm_libraries() (
  mkdir -p "$1/lists/partial" && cd "$1"
  apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State::Lists="$PWD/lists"
       -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache= -o Dir::State::status=/dev/null)
  "${apt[@]}" update
  "${apt[@]}" download libc6 libstdc++6 libgcc-s1
  for package in *.deb; do dpkg-deb --extract "$package" .; done
  [ -e lib ] || ln -s usr/lib lib
)

require_packages g++
pip install --quiet scikit-build-core pybind11 nlohmann-json cmake ninja build auditwheel patchelf twine

# irtool-clang would bring all of LLVM into the wheel.
settings=(-Cbuild-dir="build/release-$arch" -Ccmake.define.IRTOOL_CLANG=off)
if [ "$arch" = "$(uname -m)" ]; then
  settings+=(-Ccmake.define.IRTOOL_PROFILE="${IRTOOL_PROFILE:-ON}")
else
  require_packages "g++-$arch-linux-gnu" qemu-user googletest
  settings+=(-Ccmake.define.CMAKE_TOOLCHAIN_FILE="$PWD/cmake/$arch.cmake" -Ccmake.define.IRTOOL_TESTS=ON)
  export QEMU_LD_PREFIX=$PWD/build/arm-libraries
  [ -e "$QEMU_LD_PREFIX/lib" ] || unpack_arm_libraries "$QEMU_LD_PREFIX"
  # The two architectures agree in all that an extension takes from Python's headers.
  suffix=$(python -c 'import sysconfig; print(sysconfig.get_config_var("EXT_SUFFIX"))')
  cross=("_PYTHON_HOST_PLATFORM=linux-$arch" "SETUPTOOLS_EXT_SUFFIX=${suffix/$(uname -m)/$arch}")
fi

plain=$(mktemp -d)
trap 'rm -r "$plain"' EXIT
python -m build --no-isolation --sdist --outdir dist
env "${cross[@]}" python -m build --no-isolation --wheel --outdir "$plain" "${settings[@]}"
[ -z "${cross:-}" ] || ctest --test-dir "build/release-$arch" --exclude-regex Oracle --output-on-failure
auditwheel repair --wheel-dir dist "$plain"/*.whl
twine check --strict dist/*
