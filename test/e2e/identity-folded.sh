# Functions that --icf folded get their own counts or none, and a call is not promoted to the wrong one.
# shellcheck source=weights.bash
source "$(dirname "$0")/weights.bash"

for name in one two three; do
  cat <<END
void note(long), rare(long);
__attribute__((noinline)) void $name(long x) {
  if (x % 50 == 0)
    rare(x);
  else
    note(x);
  note(1);
}
END
done >ops.c
cat >main.c <<'END'
void one(long), two(long), three(long);
#ifdef TABLE
void (*volatile table[])(long) = {one, two, three};
#endif
int main(int count, char **words) {
  for (long i = 0; i < 15000000; i++) {
#ifdef TABLE
    table[2](i);
#else
    if (count > 5)
      one(i);
    if (count > 1)
      two(i * 50);
    three(i);
#endif
  }
}
END
objects=(-ffunction-sections ops.o main.o leaf.o)
for kind in probes lines; do
  for linker in lld gold; do
    optimised=ops.o.4.opt.bc
    compile $kind -ffunction-sections ops.c main.c leaf.c
    link_with $linker -Wl,--icf=safe "${objects[@]}" -o old
    [ "$(llvm-nm old | awk '$3 ~ /^(one|two|three)$/ { print $1 }' | uniq | wc -l)" = 1 ] || fail "nothing was folded"
    record ./old
    for shapes in with without; do
      [ $shapes = with ] || rm app.prof.shapes
      relink $linker -Wl,--icf=safe "${objects[@]}"
      loses_under 3
      weighs $optimised three 0 10
      is_neutral $optimised one
    done

    record ./old both
    relink $linker -Wl,--icf=safe "${objects[@]}"
    if [ $kind = probes ]; then
      loses_under 3
      weighs $optimised three 0 10
      weighs $optimised two 90 100
    else
      reject link.log 'not those of the binary'
      is_neutral $optimised three
    fi

    compile $kind -DTABLE main.c
    link_with $linker -Wl,--icf=all "${objects[@]}" -o old
    record ./old
    for shapes in with without; do
      [ $shapes = with ] || rm app.prof.shapes
      relink $linker -Wl,--icf=all "${objects[@]}"
      llvm-dis main.o.4.opt.bc -o main.ll
      reject main.ll 'icmp eq ptr .*@(one|two)'
    done
  done
done

# A call from another binary, here from qsort, is not taken for one of a function that was folded away.
cat >main.c <<'END'
#include <stdlib.h>
void one(long), two(long), three(long);
static int compare(const void *a, const void *b) { return *(const char *)a - *(const char *)b; }
int main(int count, char **words) {
  for (char text[] = "the quick brown fox"; count < 100000; count++)
    qsort(text, sizeof text, 1, compare);
  one(1), two(2), three(3);
}
END
compile lines -ffunction-sections ops.c main.c leaf.c
link_with lld -Wl,--icf=all "${objects[@]}" -o old
record --format=text ./old
expect app.prof '^compare:[1-9]'
reject app.prof ' compare:'
