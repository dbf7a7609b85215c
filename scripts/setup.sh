# Sourced by the other scripts. Enters the project's folder and its virtual environment.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

[ -x .venv/bin/pip ] || python3 -m venv .venv
export PATH="$PWD/.venv/bin:$PATH"

# Installs those of the named Debian packages that are missing.
require_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt-get here; going on as if these were installed: $*" >&2
    return
  fi
  local missing=() root=()
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  [ "$(id -u)" -eq 0 ] || root=(sudo)
  "${root[@]}" apt-get update -qq
  "${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y "${missing[@]}"
}

require_build_tools() {
  require_packages g++ git ccache libgtest-dev graphviz chromium neovim zsh \
    libclang-19-dev libclang-cpp19-dev llvm-19-dev
  # One build serves the wheel, the C++ tests and clang-tidy, so its tools have to outlive it.
  pip install --quiet scikit-build-core pybind11 nlohmann-json cmake ninja
}
