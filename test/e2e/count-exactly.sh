# A counting binary gives exact counts and call targets under every linker, and its profile reaches the next link.
# shellcheck source=counting.bash
source "$(dirname "$0")/counting.bash"

cat >work.c <<'END'
KEEP void rare(long x) { sink += x; }
KEEP void common(long x) { sink -= x; }
KEEP void never(long x) { sink *= x; }
static inline void choose(long x) {
  if (x % 10 == 0)
    rare(x);
  else
    common(x);
  sink++;
}
void (*volatile handlers[])(long) = {rare, common, common, common, never};
void work(long x) {
  choose(x);
  handlers[x % 4](x);
  sink++;
}
END
cat >main.c <<'END'
#include <stdio.h>
void work(long);
int main(void) {
  for (long i = 0; i < 1000; i++)
    work(i);
  puts("done");
}
END
clang "${COUNT_CFLAGS[@]}" -c work.c main.c
llvm-ar rc libwork.a work.o
for linker in "${LINKERS[@]}"; do
  # The profile that the build names does not exist yet.
  link_with "$linker" count=yes profile=app.prof min-matched=90 -Wl,--gc-sections main.o libwork.a -o app 2>link.log
  reject link.log .
  count ./app >output
  expect output '^done$'
  expect record.log '^profmend: app.prof: wrote exact counts; probe-based, with shapes$'
  reject record.log warning
  entered app.prof main 1
  entered app.prof work 1000
  entered app.prof rare 350
  entered app.prof common 1650
  reject app.prof never
  expect app.prof '^  [0-9]+: 100 rare:100$'
  expect app.prof '^ [0-9]+: 1000 common:750 rare:250$'
  [ ! -e first.prof ] || cmp first.prof app.prof
  [ ! -e first.shapes ] || cmp first.shapes app.prof.shapes
  cp app.prof.shapes first.shapes
  mv app.prof first.prof
done
[ ! -e profmend-counts ] || fail "a recorded run left its counts behind"

# On its own the binary adds each run to a folder, which needs no binary to be read.
llvm-strip app
./app >output
./app >output
PROFMEND_COUNTS=elsewhere ./app >output
PROFMEND_COUNTS=/proc/none ./app >output 2>log
expect output '^done$'
expect log '^profmend: warning: cannot keep counts: /proc/none/.*: No such file'
# shellcheck disable=SC2016
count --sampler=counters -- sh -c 'cd / && "$0" && "$0" && "$0"' "$PWD/app" >output
entered app.prof work 3000
rm app
count --from=profmend-counts
entered app.prof work 2000
count --from=elsewhere
cmp app.prof first.prof

link_with lld profile=app.prof main.o libwork.a -o app 2>link.log
expect link.log '100.0% fresh'

truncate -s -9 elsewhere/*.0
refused 'elsewhere/[0-9a-f]+.0: the counts are damaged or cut short' profmend record -o app.prof --from=elsewhere
truncate -s -9 elsewhere/*.tables
refused 'elsewhere/[0-9a-f]+.tables: the tables are damaged or cut short' profmend record -o app.prof --from=elsewhere
refused 'no counting binary ran' profmend record -o app.prof --sampler=counters ./app
cmp app.prof first.prof

clang "${LINE_CFLAGS[@]}" -c main.c
link_with lld count=yes main.o work.o -o app 2>link.log
expect link.log 'warning: main.o has no pseudo-probes, without which nothing is counted'
refused 'not for -r' link_with lld count=yes -r -nostdlib work.o -o part.o
