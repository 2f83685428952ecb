#!/usr/bin/env bash
# -s leaves no function names, and so does the command that the manual gives.
# shellcheck source=test/e2e/linking.bash
source "$(dirname "$0")/linking.bash"

build_program
echo 'static int secret(int x) { return x * 3; } int triple(int x) { return secret(x); }' >secret.c
clang -O2 -flto=thin "${PROBES[@]}" -c secret.c
clang -O2 "${PROBES[@]}" -Dtriple=other -c secret.c -o secret-native.o
objects=(main.o work.o native.o secret.o secret-native.o)

is_bare() {
  runs_right app
  strings -a app >strings.txt
  reject strings.txt 'secret|pseudo_probe|profmend'
}

for linker in "${LINKERS[@]}"; do
  link "$linker" -s "${objects[@]}" -o app
  is_bare
  link "$linker" -Wl,--strip-all "$(option profile=left.prof)" "${objects[@]}" -o app
  is_bare
done
if [ -z "${PROFMEND_SANITIZE:-}" ]; then
  for linker in "${PLUGIN_LINKERS[@]}"; do
    clang -fuse-ld="$linker" -Wl,-plugin,"$PROFMEND_PREFIX/lib/profmend-LLVMgold.so" -s "${objects[@]}" -o app
    is_bare
  done
fi

link lld "${objects[@]}" -o app
grep -q secret app || fail "the test's program names no function"
eval "$(grep '^llvm-strip ' "$SOURCE_ROOT/docs/linking.md")"
is_bare
