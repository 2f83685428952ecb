# Static functions of one name each get their own counts or none, and no call is promoted to either.
# shellcheck source=weights.bash
source "$(dirname "$0")/weights.bash"

mkdir a b
# twin NAME CONDITION
twin() {
  cat <<END
void note(long), rare(long);
static __attribute__((noinline)) void step(long x) {
  if ($2)
    rare(x);
  else
    note(x);
  note(1);
}
void run_$1(long x) { step(x); note(2); }
void (*volatile pointer_$1)(long) = step;
END
}
twin a 'x % 50 == 0' >a/util.c
twin b 'x % 50 != 0' >b/util.c
cat >main.c <<'END'
void run_a(long), run_b(long);
extern void (*volatile pointer_b)(long);
int main(int count, char **words) {
  for (long i = 0; i < 15000000; i++) {
    if (*words[1] == 'a') run_a(i);
    if (*words[1] == 'p') pointer_b(i); else run_b(i);
  }
}
END
objects=(a.o b.o main.o leaf.o)
step='(?:_ZL4)?step[l.0-9_uniqvm]*'
for kind in probes lines; do
  # From two folders the files have one name, and so one unique suffix.
  (cd a && compile $kind util.c -o ../a.o)
  (cd b && compile $kind util.c -o ../b.o)
  compile $kind main.c leaf.c
  link_with lld "${objects[@]}" -o old

  record ./old b
  for shapes in with without; do
    [ $shapes = with ] || rm app.prof.shapes
    relink lld -Wl,-plugin-opt=-import-instr-limit=0 "${objects[@]}"
    loses_under 2
    weighs b.o.4.opt.bc "$step" 90 100
    is_neutral a.o.4.opt.bc "$step"
  done

  record ./old a
  relink lld -Wl,-plugin-opt=-import-instr-limit=0 "${objects[@]}"
  if [ $kind = probes ]; then
    loses_under 2
    weighs a.o.4.opt.bc "$step" 0 10
    weighs b.o.4.opt.bc "$step" 90 100
  else
    expect link.log 'several functions had one name.*such as step'
    is_neutral a.o.4.opt.bc "$step"
    is_neutral b.o.4.opt.bc "$step"
  fi

  record ./old p
  relink lld "${objects[@]}" emit=mended.txt emit-format=text
  is_neutral a.o.4.opt.bc "$step"
  llvm-dis main.o.4.opt.bc -o main.ll
  reject main.ll 'icmp eq ptr .*step'
  reject mended.txt step
done
