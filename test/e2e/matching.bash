# Helpers for the tests of the matcher. Each test has two versions of a program that behave alike, takes an
# exact profile of both, and expects the old one, mended, to say what the new one says.
# shellcheck source=stage.bash
source "$(dirname "${BASH_SOURCE[0]}")/stage.bash"

profiles() {
  PYTHONPATH=$SOURCE_ROOT/scripts PYTHONDONTWRITEBYTECODE=1 python3 "$SOURCE_ROOT/test/e2e/profiles.py" "$@"
}

# build_version old|new FLAG... SOURCE...: compiles in a folder of that name, with NEW defined as 0 or 1, and
# leaves the objects, the binary `app` and its exact profile `app.prof` there.
build_version() {
  local version=$1
  shift
  mkdir -p "$version"
  (
    cd "$version"
    # Without this flag llvm-profgen 19 skips functions that have nothing inlined.
    clang -fdebug-info-for-profiling -DNEW="$([ "$version" = new ] && echo 1 || echo 0)" -w -c "$@"
    clang++ -O2 -flto=thin -fuse-ld=lld -no-pie ./*.o -o app
    profiles take app app.prof
  )
  profmend shapes "$version"/*.o -o "$version.shapes"
}

# mend_and_compare [OPTION...] -- FUNCTION...: the functions whose demangled names contain these words have
# the counts and call targets of the new profile.
mend_and_compare() {
  local options=()
  while [ "$1" != -- ]; do options+=("$1") && shift; done
  shift
  profmend mend --profile old/app.prof "${options[@]}" --format=text -o mended.prof new/*.o 2>mend.log
  profiles compare mended.prof new/app.prof "$@" || fail "with options '${options[*]}': $(cat mend.log)"
}
