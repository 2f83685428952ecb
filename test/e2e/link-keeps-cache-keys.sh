#!/usr/bin/env bash
# An edit to one module leaves the other's ThinLTO cache entry in use, and a new profile does not.
# shellcheck source=test/e2e/linking.bash
source "$(dirname "$0")/linking.bash"

build_program
# main() is in the profile too, so that its backend has something to read.
printf 'main:3000:1\n 1: 1\n 2: 1000\n !CFGChecksum: %s\n' "$(checksum main.o main)" | tee -a left.prof >>right.prof
sed 's/return guard(i) + 3;/return guard(i) + guard(i + 1);/' work.c >edited.c
clang -O2 -flto=thin "${PROBES[@]}" -c edited.c

entries() {
  find "$1" -name 'llvmcache-*' | wc -l
}

# relink LINKER NEW_ENTRIES ARGUMENT...: also checks that the cache changes nothing.
relink() {
  local before
  before=$(entries "$1")
  link "$1" "$(cache_option "$1" "$1")" "${@:3}" -o cached
  [ $(($(entries "$1") - before)) = "$2" ] || fail "$1 ${*:3}: $before cache entries became $(entries "$1")"
  link "$1" "${@:3}" -o uncached
  cmp cached uncached
}

for linker in "${LINKERS[@]}"; do
  mkdir "$linker"
  relink "$linker" 2 "$(option profile=left.prof)" "$(option emit=before.prof)" main.o work.o native.o
  relink "$linker" 0 "$(option profile=left.prof)" main.o work.o native.o
  favours cached left
  relink "$linker" 1 "$(option profile=left.prof)" "$(option emit=after.prof)" main.o edited.o native.o
  ! cmp -s before.prof after.prof || fail "the edit should have changed the mended profile"
  link "$linker" "$(cache_option "$linker" "$linker")" "$(option profile=right.prof)" main.o work.o native.o -o cached
  favours cached right
  [ -n "$(ls "$linker/profmend")" ] || fail "profmend's own cache is empty"
done

# A script in front of the linker cannot pass the preloaded library on. Its children do not inherit it, and
# LLVM gets an ordinary file in place of standard input.
mkdir scripts
for linker in gold lld; do
  cat >scripts/ld.$linker <<EOF
#!/usr/bin/env bash
printenv LD_PRELOAD >>preloads.txt
exec $(command -v ld.$linker) "\$@"
EOF
  chmod +x scripts/ld.$linker
  link "$PWD/scripts/ld.$linker" "$(cache_option $linker fresh)" "$(option profile=left.prof)" \
    main.o work.o native.o -o cached <right.prof
  link $linker "$(option profile=left.prof)" main.o work.o native.o -o uncached
  cmp cached uncached
done
reject preloads.txt /proc/self/fd
