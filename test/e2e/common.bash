# Sourced by every end-to-end test: puts the build and its LLVM on PATH and enters a scratch folder.
# To run one test by hand: PROFMEND_PREFIX=$PWD/build bash test/e2e/NAME.sh
set -euo pipefail

SOURCE_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
LLVM_BINDIR=${LLVM_BINDIR:-$(llvm-config-22 --bindir)}
export SOURCE_ROOT LLVM_BINDIR PATH="$PROFMEND_PREFIX/bin:$LLVM_BINDIR:$PATH"

# mold has a malloc of its own, and crashes with AddressSanitizer's runtime in it.
PLUGIN_LINKERS=(gold bfd)
[[ ${PROFMEND_SANITIZE:-} == *address* ]] || PLUGIN_LINKERS+=(mold)
# shellcheck disable=SC2034
LINKERS=("${PLUGIN_LINKERS[@]}" lld)

SCRATCH=$(mktemp -d)
trap 'rm -rf "$SCRATCH"' EXIT
trap 'echo "failed at ${BASH_SOURCE[0]}:$LINENO: $BASH_COMMAND" >&2' ERR
cd "$SCRATCH"

fail() {
  echo "FAIL: $*" >&2
  exit 1
}

skip() {
  echo "SKIP: $*"
  exit 77
}

# expect FILE REGEX: the file has a line that matches.
expect() {
  grep -Eq -- "$2" "$1" || fail "$1 lacks /$2/:"$'\n'"$(head -n 60 "$1")"
}

# reject FILE REGEX: the file exists and has no line that matches.
reject() {
  [ -f "$1" ] || fail "$1 is missing"
  ! grep -E -- "$2" "$1" >&2 || fail "$1 has /$2/"
}

# refused REGEX COMMAND...: the command fails, and says something that matches.
refused() {
  local pattern=$1
  shift
  ! "$@" >refused.log 2>&1 || fail "should have failed: $*"
  expect refused.log "$pattern"
}
