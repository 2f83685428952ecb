# A recording has the true proportions of counts, apart for each calling context, with shapes beside it.
source "$(dirname "$0")/common.bash"
[ "$(uname -m)" = x86_64 ] || skip "sampling in software needs x86-64"

cat >app.c <<'EOF'
#include <stdlib.h>
#define KEEP __attribute__((noinline))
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
flags=(-O1 -gline-tables-only -fpseudo-probe-for-profiling)
clang "${flags[@]}" -fno-omit-frame-pointer app.c -o framed
profmend record --sampler=software --format=text -o framed.prof --raw=raw.txt -- ./framed 10000000 2>log
expect log 'framed.prof: wrote [0-9]+ software samples; probe-based, context-sensitive, with shapes'
expect log 'warning: too few samples'
[ -s framed.prof.shapes ] || fail "no shapes"

# entries CONTEXT: the count of the entry probe of the context that matches.
entries() {
  grep -E -A1 "^\[$1\]" framed.prof | awk '$1 == "1:" { sum += $2 } END { print sum + 0 }'
}
# near A B: they differ by under 3%.
near() {
  (($1 > 0 && $1 * 100 > $2 * 97 && $1 * 97 < $2 * 100)) || fail "$1 is not near $2: $(cat framed.prof)"
}
calls=$(entries 'main:[0-9]+ @ mixed')
near "$(entries 'main:[0-9]+ @ mixed:[0-9]+ @ choose:[0-9]+ @ rare')" $((calls / 4))
near "$(entries 'main:[0-9]+ @ mixed:[0-9]+ @ choose:[0-9]+ @ common')" $((calls * 3 / 4))
near "$(entries 'main:[0-9]+ @ only_rare:[0-9]+ @ choose:[0-9]+ @ rare')" "$calls"
near "$(grep -Eo ' common:[0-9]+$' framed.prof | cut -d: -f2)" $((calls * 3 / 4))
reject framed.prof 'only_rare:.* @ common'
expect framed.prof '^\[main:[0-9]+ @ deep:[0-9]+ @ deep\]'
reject framed.prof 'deep.*deep.*deep'

llvm-profgen --binary=framed --perfscript=raw.txt --format=text --output=again.prof 2>/dev/null
expect again.prof '^main:'

# Without frame pointers, or without probes, the profile is an ordinary one.
clang "${flags[@]}" app.c -o frameless
profmend record --sampler=software --format=text -o plain.prof -- ./frameless 3000000 2>log
expect plain.prof '^choose:'
expect plain.prof '!CFGChecksum'
clang -O1 -gline-tables-only -fdebug-info-for-profiling -static app.c -o lines
profmend record --sampler=software --format=text -o plain.prof -- ./lines 3000000 2>log
expect log 'line-based, without shapes'
expect plain.prof '^ 2: [0-9]+ rare:[0-9]+'
[ ! -e plain.prof.shapes ] || fail "the shapes of another binary were left"
