#!/usr/bin/env bash
# A link that cannot do what was asked fails with the cause, and leaves nothing behind.
# shellcheck source=test/e2e/linking.bash
source "$(dirname "$0")/linking.bash"

build_program -gdwarf-4 # gold cannot report an undefined symbol in DWARF 5.
sed '3s/9900/many/' left.prof >damaged.prof
head -c 2000 work.o >truncated.o

# stops REGEX LINKER ARGUMENT...
stops() {
  refused "$1" link "${@:2}" -o app
  [ ! -e app ] || fail "$2 left an output"
  no_temporary_files
}

for linker in "${LINKERS[@]}"; do
  objects=(main.o work.o native.o)
  stops 'missing.prof: cannot read: No such file' "$linker" "$(option profile=missing.prof)" "${objects[@]}"
  stops 'damaged.prof: line 3' "$linker" "$(option profile=damaged.prof)" "${objects[@]}"
  stops 'unknown option profmend-profil\b' "$linker" "$(option profil=left.prof)" "${objects[@]}"
  stops 'missing.prof: cannot read' "$linker" "$(option profile=missing.prof)" -shared native.o
  stops 'truncated.o' "$linker" "$(option profile=left.prof)" main.o truncated.o native.o
  stops 'undefined.*left' "$linker" "$(option profile=left.prof)" main.o work.o
  stops 'thinlto-index-only.*profmend scan' "$linker" "$(option profile=left.prof)" \
    -Wl,-plugin-opt=thinlto-index-only "${objects[@]}"
  stops '/dev/full: cannot write: No space' "$linker" "$(option profile=left.prof)" "$(option emit=/dev/full)" \
    "${objects[@]}"
  stops 'left.prof.* (input|replace)' "$linker" "$(option profile=left.prof)" "$(option emit=left.prof)" "${objects[@]}"
done
stops 'is a pipe' lld main.o work.o native.o -Xlinker --version-script -Xlinker <(echo '{ local: *; };')
stops 'duplicate symbol: work' lld main.o work.o old.o native.o
stops 'remap-inputs cannot be used' lld "$(option profile=left.prof)" -Wl,--remap-inputs=old.o=work.o main.o old.o native.o

# Without a profile, the index step of a distributed build goes through.
link lld -Wl,-plugin-opt=thinlto-index-only main.o work.o native.o -o app
[ -s work.o.thinlto.bc ] || fail "no index was written"

# Only a profmend built for an older LLVM can meet newer bitcode.
if command -v clang-22 >/dev/null && (($(llvm-config --version | cut -d. -f1) < 22)); then
  clang-22 -O2 -flto=thin "${PROBES[@]}" -c main.c -o newer.o
  for linker in "${LINKERS[@]}"; do
    stops 'newer than .*LLVM' "$linker" "$(option profile=left.prof)" newer.o work.o native.o
  done
fi
