# The definition that the linker chose gets the counts, and is the one in the stored shapes.
# shellcheck source=weights.bash
source "$(dirname "$0")/weights.bash"

body='  if (x % 50 == 0)
    rare(x);
  else
    note(x);
  for (int i = 0; i < (x & 3); i++)
    note(i);
}'
printf 'void note(long), rare(long);\n__attribute__((weak)) void kern(long x) {\n%s\n' "$body" >weak.c
printf 'void note(long), rare(long);\n__attribute__((noinline)) void kern(long x) {\n  if (x < 0) return;\n%s\n' \
  "$body" >strong.c
echo 'void kern(long); int main(void) { for (long i = 0; i < 15000000; i++) kern(i); }' >main.c
objects=(weak.o strong.o main.o leaf.o)
for kind in probes lines; do
  compile $kind weak.c strong.c main.c leaf.c
  link_with lld "${objects[@]}" -o old
  record ./old
  profmend explain kern --profile=app.prof "${objects[@]}" >explained.txt
  expect explained.txt '^old: kern \(strong.c'
  expect explained.txt '^new: kern \(strong.c'
  for shapes in with without; do
    [ $shapes = with ] || rm app.prof.shapes
    relink lld "${objects[@]}"
    expect link.log '100.0% fresh'
    weighs strong.o.4.opt.bc kern 1 10
  done
done

# A native definition leaves the weak one dead, and nothing to take the samples.
compile probes weak.c strong.c main.c leaf.c
link_with lld "${objects[@]}" -o old
record ./old
clang -O2 -c strong.c -o native.o
for linker in lld gold; do
  refused 'under profmend-min-matched' link_with $linker profile=app.prof min-matched=80 weak.o native.o main.o leaf.o -o new
done
