# Sourced by the tests that link: a small program in two versions, and profiles of the old one.
# shellcheck source=test/e2e/common.bash
source "$(dirname "${BASH_SOURCE[0]}")/common.bash"

PROBES=(-gline-tables-only -fdebug-info-for-profiling -fpseudo-probe-for-profiling)

# Links leave their temporary files here, if they leave any.
export TMPDIR=$SCRATCH/tmp
mkdir "$TMPDIR"

# link LINKER ARGUMENT...: links through profmend. What it says goes to link.log, and is shown on failure.
link() {
  clang -O2 -flto=thin -fuse-ld=profmend -Wl,-plugin-opt=profmend-linker="$1" "${@:2}" 2>link.log ||
    { cat link.log >&2 && return 1; }
}

stock_link() {
  clang -O2 -flto=thin -fuse-ld="$1" "${@:2}"
}

# option NAME=VALUE: the clang argument for a profmend option.
option() {
  echo "-Wl,-plugin-opt=profmend-$1"
}

# cache_option LINKER FOLDER: the clang argument for a ThinLTO cache.
cache_option() {
  if [ "$1" = lld ]; then echo "-Wl,--thinlto-cache-dir=$2"; else echo "-Wl,-plugin-opt=cache-dir=$2"; fi
}

no_temporary_files() {
  [ -z "$(ls -A "$TMPDIR")" ] || fail "left behind: $(ls -AR "$TMPDIR")"
}

# checksum OBJECT FUNCTION: from the function's probe descriptor.
checksum() {
  llvm-dis "$1" -o - | sed -En "s/.*, i64 ([0-9]+), !\"$2\"}/\1/p"
}

# The new work() has a guard in front, which shifts every probe and line after it.
write_sources() {
  cat >main.c <<'EOF'
#include <stdio.h>
int work(int);
int main(void) {
  int sum = 0;
  for (int i = 0; i < 1000; i++)
    sum += work(i);
  printf("%d\n", sum);
}
EOF
  cat >work.c <<'EOF'
int guard(int), left(int), right(int);
__attribute__((noinline)) int work(int i) {
#ifndef OLD
  if (i < 0)
    return guard(i) + 3;
#endif
  if (i % 100 == 0)
    return left(i) + 1;
  return right(i) * 2;
}
EOF
  cat >native.c <<'EOF'
int guard(int i) { return -i; }
int left(int i) { return i / 100; }
int right(int i) { return i & 1; }
EOF
}

# write_profile FILE LEFT RIGHT: how often the old work() took each way. Needs old.o.
write_profile() {
  cat >"$1" <<EOF
work:$((4 * ($2 + $3))):$(($2 + $3))
 1: $(($2 + $3))
 2: $2
 3: $2 left:$2
 4: $3
 5: $3 right:$3
 6: $(($2 + $3))
 !CFGChecksum: $(checksum old.o work)
EOF
}

# build_program [FLAG...]: main.o, work.o and old.o as bitcode, native.o, left.prof and right.prof.
# shellcheck disable=SC2120
build_program() {
  write_sources
  clang -O2 -flto=thin "${PROBES[@]}" "$@" -c main.c work.c
  clang -O2 -flto=thin "${PROBES[@]}" "$@" -DOLD -c work.c -o old.o
  clang -O2 "$@" -fno-lto -c native.c
  write_profile left.prof 9900 100
  write_profile right.prof 100 9900
}

runs_right() {
  [ "$("./$1")" = 1055 ] || fail "$1 computes the wrong result"
}

# favours BINARY left|right: that call is on the straight path through work(), before the other.
favours() {
  llvm-objdump -d --disassemble-symbols=work "$1" >work.s
  [ "$(grep -Eo -m1 '<(left|right)' work.s)" = "<$2" ] || fail "$1 does not favour $2():"$'\n'"$(cat work.s)"
}

# mends LINKER ARGUMENT...: each of the two stale profiles steers the code of work() its own way.
mends() {
  local side
  for side in left right; do
    link "$@" "$(option profile=$side.prof)" -o app
    expect link.log '100.0% mended'
    favours app $side
  done
}

# same_code A B: the allocated sections, the build id aside, and the segments are the same.
same_code() {
  local binary dumps
  for binary; do
    mapfile -t dumps < <(readelf -SW "$binary" | sed -En 's/^ *\[ *[0-9]+\] //p' |
      awk '$7 ~ /A/ && $1 != ".note.gnu.build-id" { print "--hex-dump=" $1 }')
    ((${#dumps[@]})) || fail "$binary has no allocated sections"
    readelf -lW "${dumps[@]}" "$binary" >"$binary.loaded" 2>&1
  done
  diff "$1.loaded" "$2.loaded" >&2 || fail "$1 and $2 differ in what is loaded"
}

# random_profile SEED OBJECT...: random counts on the objects' real probes, so that it is believed. Indirect calls
# go to any function, whatever its type, and some have it inlined. Some small functions have stale checksums.
random_profile() {
  local object guid rest
  for object in "${@:2}"; do
    llvm-modextract -n 0 "$object" -o first-module.bc
    llvm-dis first-module.bc -o - | sed -En 's/^![0-9]+ = !\{i64 (-?[0-9]+), i64 ([0-9]+), !"([^"]+)"\}$/\1 name \2 \3/p'
    opt -passes='lto<O1>' first-module.bc | llc -O1 |
      sed -En 's/^\s*\.pseudoprobe\s+([0-9]+) ([0-9]+) ([0-9]).*/\1 probe \2 \3/p'
  done | while read -r guid rest; do echo "g$((guid)) $rest"; done | sort -u |
    awk -v seed="$1" '
      function count() { return int(10 ^ (rand() * 7)) }
      function body(self, indent,   id, callee) {
        for (id = 1; id <= last[self]; id++) {
          if (!((self, id) in type))
            continue
          callee = guids[1 + int(rand() * functions)]
          print indent id ": " count() (type[self, id] == 1 ? " " name[callee] ":" count() : "")
          if (type[self, id] == 1 && length(indent) < 3 && rand() < 0.5) {
            callee = guids[1 + int(rand() * functions)]
            print indent id ": " name[callee] ":" count()
            body(callee, indent " ")
          }
        }
        print indent "!CFGChecksum: " (last[self] < 8 && length(name[self]) % 3 == 0 ? 1 : sum[self])
      }
      BEGIN { srand(seed) }
      $2 == "name" { name[$1] = $4; sum[$1] = $3; guids[++functions] = $1 }
      $2 == "probe" { type[$1, $3] = $4; if ($3 > last[$1]) last[$1] = $3 }
      END { for (i = 1; i <= functions; i++) { print name[guids[i]] ":" count() ":" count(); body(guids[i], " ") } }'
}
