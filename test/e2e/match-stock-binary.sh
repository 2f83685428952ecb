#!/usr/bin/env bash
# A binary that was linked without profmend still tells, by its probe sections, what its functions were called
# and which probes were calls.
# shellcheck source=matching.bash
source "$(dirname "$0")/matching.bash"

cat >app.c <<'END'
volatile int sink[4], failed;
__attribute__((noinline)) void leaf(int x) { sink[0] = x; }
__attribute__((noinline)) void
#if NEW
#define step step_once
#endif
step(int x) {
#if NEW
  if (failed) __builtin_trap();
#endif
  if (x % 3 == 0) leaf(x);
  if (x % 7 == 0) sink[1] = 1; else sink[2] += 2;
  sink[3] = 1;
}
void (*volatile pointer)(int) = step;
int main(void) { for (int i = 0; i < 3000; i++) pointer(i); }
END
build_version old "${CFLAGS[@]}" ../app.c
build_version new "${CFLAGS[@]}" ../app.c
llvm-profdata merge --sample --extbinary --use-md5 old/app.prof -o hashed.prof
mv hashed.prof old/app.prof
mend_and_compare --binary old/app --report=report.json -- step_once leaf main
expect report.json '"old_shapes": ?"used"'
expect report.json '"symbol": ?"step"'
