# Counts follow callers that lose a guard, call both halves of a function, or call a new overload.
# shellcheck source=weights.bash
source "$(dirname "$0")/weights.bash"

cat >main.cc <<'END'
extern "C" { extern long sink; void note(long), rare(long); }
void never(long), seldom(long), looped(long), handle(long), finish(long), first(long), second(long);
void put(int), put(long);
volatile int flag, trips = 2;
__attribute__((noinline)) void guards(long i) {
  note(i);
#if !NEW
  if (flag)
#endif
    never(i);
#if !NEW
  if (i % 20000 == 0)
#endif
    seldom(i);
  note(1);
#if !NEW
  if (flag)
#endif
    for (int j = 0; j < trips; j++)
      looped(j);
}
int main() {
  for (long i = 0; i < 5000000; i++) {
    guards(i);
    handle(i);
#if NEW
    finish(i);
#endif
    first(i);
#if !NEW
    second(i);
#endif
    note(2);
#if NEW
    put(i);
#else
    put((int)i);
#endif
    if (flag)
      put(flag);
  }
}
END
cat >parts.cc <<'END'
extern "C" { extern long sink; void note(long), rare(long); }
#define KEEP __attribute__((noinline))
KEEP void never(long x) { sink += x * 3; }
KEEP void seldom(long x) { sink += x * 5; }
KEEP void looped(long x) { sink += x * 7; }
KEEP void handle(long x) {
  if (x % 10 == 0)
    note(x);
  for (int i = 0; i < (x & 3); i++)
    sink += i * sink;
#if NEW
} KEEP void finish(long x) {
#endif
  if (x % 50 == 0)
    rare(x);
  if (x % 31 == 0)
    note(sink / 5);
  sink ^= 77;
}
KEEP void first(long x) {
  if (x % 3 == 0)
    note(x + 9);
  sink -= 4;
#if !NEW
} KEEP void second(long x) {
#endif
  sink *= 3;
  note(7);
  if (x % 50 != 0)
    rare(x * 11);
  for (int i = 0; i < (x & 2); i++)
    sink <<= sink & 1;
  sink |= 64;
}
KEEP void put(int x) {
  if (x % 50 == 0)
    rare(x);
  sink += 2;
}
#if NEW
KEEP void put(long x) {
  if (x % 50 == 0)
    rare(x);
  sink += 2;
}
#endif
END
objects=(main.o parts.o leaf.o)
for kind in probes lines; do
  compile $kind leaf.c
  compile $kind -DNEW=0 main.cc parts.cc
  link_with lld "${objects[@]}" -o old
  record ./old
  llvm-nm -j --defined-only old >symbols.txt
  llvm-profdata merge --sample --extbinary --prof-sym-list=symbols.txt app.prof -o listed.prof
  mv listed.prof app.prof
  compile $kind -DNEW=1 main.cc parts.cc
  relink lld -Wl,-z,keep-text-section-prefix "${objects[@]}" emit=mended.txt emit-format=text
  llvm-objdump -tC new >sections.txt
  reject sections.txt 'unlikely.* (never|seldom|looped)\('
  expect sections.txt '\.text\.hot.* never\('
  weighs parts.o.4.opt.bc _Z6finishl 0 10
  weighs parts.o.4.opt.bc _Z5firstl 90 100
  weighs parts.o.4.opt.bc _Z3putl 0 10
  reject mended.txt '^_Z3puti:[1-9]'
done
