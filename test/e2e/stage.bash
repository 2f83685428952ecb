# Helpers for the tests of the stage: small programs, profiles written for them, and their metadata.
# shellcheck source=common.bash
source "$(dirname "${BASH_SOURCE[0]}")/common.bash"

CFLAGS=(-O2 -flto=thin -gline-tables-only -fpseudo-probe-for-profiling)
LINE_CFLAGS=(-O2 -flto=thin -gline-tables-only -fdebug-info-for-profiling)
export CFLAGS LINE_CFLAGS

# with_checksums OBJECT... <PROFILE: replaces each "!CFGChecksum: @NAME" by NAME's checksum in the objects.
with_checksums() {
  local object
  for object; do llvm-dis "$object" -o -; done >descriptors.ll
  awk 'FILENAME != "-" { if ($0 ~ /= !\{i64 -?[0-9]+, i64 [0-9]+, !"/) { split($0, f, /[ ,"]+/); sum[f[8]] = f[6] }
                         next }
       /!CFGChecksum: @/ { name = substr($2, 2); sub(/@.*/, sum[name]) } 1' descriptors.ll -
}

# guid NAME: as IR prints it.
guid() {
  echo $((16#$(printf %s "$1" | md5sum | cut -c1-16 | fold -w2 | tac | tr -d '\n')))
}

# show BITCODE [FUNCTION]: the verified IR, with each !prof spelled out where it is used.
show() {
  opt -passes=verify -S "$1" -o shown.ll
  awk -v only="${2:-}" '
    NR == FNR { if (/^![0-9]+ = !\{!"/) node[$1] = substr($0, length($1) + 4); next }
    /^define/ { inside = index($0, "@" only "(") }
    match($0, /!prof ![0-9]+/) { sub(/!prof ![0-9]+/, "!prof " node[substr($0, RSTART + 6, RLENGTH - 6)]) }
    only == "" || inside
    /^}/ { inside = 0 }' shown.ll shown.ll
}

# rewrite PROFILE NAME.o...: mends and applies, and leaves each result in NAME.new.
rewrite() {
  local profile=$1 object slices=()
  shift
  for object; do slices+=("--slice=${object%.o}.new.slice"); done
  profmend mend --profile "$profile" --quiet "${slices[@]}" "$@"
  for object; do profmend apply "$object" --profile "${object%.o}.new.slice" -o "${object%.o}.new"; done
}

# link_with LINKER [OPTION=VALUE...] [ARGUMENT...]: links through profmend. Words without a leading dash or a
# file's suffix are its options.
link_with() {
  local word arguments=()
  for word in "linker=$1" "${@:2}"; do
    if [[ $word == [a-z]*=* ]]; then arguments+=("-Wl,-plugin-opt=profmend-$word"); else arguments+=("$word"); fi
  done
  clang -O2 -flto=thin -fuse-ld=profmend "${arguments[@]}"
}

# write_two_modules: main.c and work.c, their objects, and app.prof, which is fresh for them.
write_two_modules() {
  cat >main.c <<'END'
int work(int), rare(int);
int (*volatile pointer)(int) = rare;
int main(int count, char **words) {
  int sum = work(count);
  if (count > 5)
    sum += rare(count);
  return pointer(sum) == 12345;
}
END
  cat >work.c <<'END'
volatile int sink;
__attribute__((noinline)) int rare(int x) { return sink = x; }
int work(int x) {
  if (x & 1)
    sink = rare(x);
  return sink;
}
END
  clang "${CFLAGS[@]}" -c main.c work.c
  with_checksums main.o work.o >app.prof <<'END'
main:8000:1000
 1: 1000
 2: work:4000
  1: 1000
  2: 900
  3: 900 rare:900
  4: 1000
  !CFGChecksum: @work
 3: 10
 4: 10 rare:10
 5: 1000
 6: 1000 rare:1000
 !CFGChecksum: @main
rare:1910:1910
 1: 1910
 !CFGChecksum: @rare
END
}

# copy_prefix FOLDER: a second installation, for tests that tamper with it.
copy_prefix() {
  mkdir -p "$1/lib"
  cp -a "$PROFMEND_PREFIX/bin" "$1"
  cp -a "$PROFMEND_PREFIX"/lib/{profmend,*profmend*.so*} "$1/lib"
}

# replace_worker FOLDER COMMANDS: makes that installation's worker a shell script.
replace_worker() {
  rm "$1/lib/profmend/profmend-worker"
  printf '#!/bin/sh\n%s\n' "$2" >"$1/lib/profmend/profmend-worker"
  chmod +x "$1/lib/profmend/profmend-worker"
}
