# Sourced by the scripts beside it: installs Debian packages that are missing, and builds profmend.
#   PROFMEND_LLVM    LLVM's major version (22)
#   PROFMEND_BUILD   the build folder (build/ in the checkout)
set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
LLVM=${PROFMEND_LLVM:-22}
BUILD=${PROFMEND_BUILD:-$ROOT/build}

# What it takes, beside GCC 16 and CMake 4.4, to build profmend and to link with it. clang links with the startup
# files and the C++ library of Debian's GCC.
BUILD_PACKAGES=(
  gcc g++ ninja-build pkg-config help2man patchelf binutils binutils-dev
  libelf-dev libiberty-dev libjansson-dev libmd-dev libxxhash-dev libzstd-dev zlib1g-dev
  libcmocka-dev libzydis-dev libmimalloc2.0
  "llvm-$LLVM-dev" "llvm-$LLVM-linker-tools" "clang-$LLVM" "lld-$LLVM"
)

# install_packages PACKAGE...: asks for root only when one is missing.
install_packages() {
  local package missing=() as_root=()
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so nothing is installed. The equivalents of these are needed: $*" >&2
    return
  fi
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get -qq -o DPkg::Lock::Timeout=300 update >&2 ||
    echo "Some package lists could not be updated; trying with those at hand." >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq -o DPkg::Lock::Timeout=300 install -y --no-install-recommends "${missing[@]}" >&2
}

# build_profmend [CMAKE_OPTION...]: builds in $BUILD, then puts profmend and its LLVM first on PATH.
# shellcheck disable=SC2120
build_profmend() {
  local generator=(-G Ninja)
  install_packages "${BUILD_PACKAGES[@]}"
  [ ! -f "$BUILD/CMakeCache.txt" ] || generator=()
  cmake -S "$ROOT" -B "$BUILD" "${generator[@]}" --log-level=WARNING \
    -DPROFMEND_LLVM_CONFIG="$(command -v "llvm-config-$LLVM")" "$@" >&2
  cmake --build "$BUILD" --parallel "$(nproc)" >&2
  PATH="$BUILD/bin:$("llvm-config-$LLVM" --bindir):$PATH"
}
