# A recording has the true proportions of counts, apart for each calling context, with shapes beside it.
# shellcheck source=record.bash
source "$(dirname "$0")/record.bash"

cat >app.c <<'EOF'
#include <stdlib.h>
static volatile unsigned sink;
KEEP void rare(void) { sink++; }
KEEP void common(void) { sink--; }
KEEP void choose(int value) {
  if (value % 4 == 0)
    rare();
  else
    common();
  sink++;
}
KEEP void mixed(int value) { choose(value); sink++; }
KEEP void only_rare(int value) { choose(value * 4); sink++; }
KEEP int deep(int depth) { return depth ? deep(depth - 1) + (int)sink : 0; }
int main(int argc, char **argv) {
  for (int i = atoi(argv[1]); i--;) {
    mixed(i);
    only_rare(i);
    if (i % 1024 == 0)
      deep(300);
  }
}
EOF
build framed -fno-omit-frame-pointer app.c
record -o framed.prof --raw=raw.txt -- ./framed 10000000 2>log
expect log 'framed.prof: wrote [0-9]+ software samples; probe-based, context-sensitive, with shapes'
[ -s framed.prof.shapes ] || fail "no shapes"

in_context() {
  entries framed.prof "\[main:[0-9]+ @ ${1// /:[0-9]+ @ }\]"
}
calls=$(in_context mixed)
near "$(in_context 'mixed choose rare')" $((calls / 4)) 10
near "$(in_context 'mixed choose common')" $((calls * 3 / 4)) 10
near "$(in_context 'only_rare choose rare')" "$calls" 10
near "$(grep -Eo ' common:[0-9]+$' framed.prof | cut -d: -f2)" $((calls * 3 / 4)) 10
reject framed.prof 'only_rare:.* @ common'
expect framed.prof '^\[main:[0-9]+ @ deep:[0-9]+ @ deep\]'
reject framed.prof 'deep.*deep.*deep'

llvm-profgen --binary=framed --perfscript=raw.txt --format=text --output=again.prof 2>/dev/null
expect again.prof '^main:'

# The profile that profmend makes by itself is the one that llvm-profgen makes of the same samples.
record -o flat.prof --contexts=no --raw=raw.txt -- ./framed 3000000 2>log
llvm-profgen --binary=framed --perfscript=raw.txt --output=again.prof 2>/dev/null
profmend compare flat.prof again.prof >overlap.txt
expect overlap.txt '^overlap: +(100|99)\.'

# Without frame pointers, or without probes, the profile is an ordinary one.
build frameless app.c
record -o plain.prof -- ./frameless 3000000 2>log
expect plain.prof '^choose:'
expect plain.prof '!CFGChecksum'
clang -O1 -gline-tables-only -fdebug-info-for-profiling -static -include spin.h app.c -o lines
record -o plain.prof -- ./lines 3000000 2>log
expect log 'line-based, without shapes'
expect plain.prof '^ 2: [0-9]+ rare:[0-9]+'
[ ! -e plain.prof.shapes ] || fail "the shapes of another binary were left"

# Line tables alone describe only functions into which something was inlined.
clang -O1 -gline-tables-only -include spin.h app.c -o partial
record -o plain.prof -- ./partial 3000000 2>log
expect log 'warning: .*partial: [0-9]+% of the samples are left out.*-fdebug-info-for-profiling'

# A tail call leaves no frame, but its function stays in the context.
cat >tail.c <<'END'
static volatile unsigned sink;
KEEP void last(void) { sink++; }
KEEP void wrapper(void) { sink--; __attribute__((musttail)) return last(); }
int main(void) { for (int i = 0; i < 20000000; i++) wrapper(); }
END
build tail -fno-omit-frame-pointer tail.c
record -o tail.prof --contexts=yes -- ./tail 2>log
near "$(entries tail.prof '\[main:[0-9]+ @ wrapper:[0-9]+ @ last\]')" "$(entries tail.prof '\[main:[0-9]+ @ wrapper\]')" 5

# Of 8,192 stacks that each ran seldom, only some thousands make contexts. The samples of the rest are not lost.
{
  echo 'static volatile int sink; KEEP void level0(void) { sink++; }'
  for level in {1..13}; do echo "KEEP void level$level(void) { level$((level - 1))(); level$((level - 1))(); sink++; }"; done
  echo 'int main(void) { for (int i = 0; i < 2000; i++) level13(); }'
} >tree.c
build tree -fno-omit-frame-pointer tree.c
record -o tree.prof --contexts=yes --overhead=300 -- ./tree 2>log
(($(grep -c '^\[' tree.prof) < 3100)) || fail "too many contexts"
near "$(entries tree.prof '\[(.* @ )?level0\]')" $((2 * $(entries tree.prof '\[(.* @ )?level1\]'))) 10
