# The backends' profile holds only the functions that take part in its inlining. The others keep what apply gave them.
source "$(dirname "$0")/stage.bash"

cat >app.c <<'END'
void left(void), right(void), small(int);
static inline __attribute__((always_inline)) void folded(int x) { if (x) left(); else right(); }
void finished(int x) { folded(x); }
void host(int x) { small(x); }
END
echo 'int sink; void small(int x) { sink = x; }' >small.c
clang "${CFLAGS[@]}" -fno-unique-internal-linkage-names -fvisibility=protected -c app.c small.c
with_checksums app.o small.o >a.prof <<'END'
finished:4000:1000
 1: 1000
 2: folded:3000
  1: 1000
  2: 990
  4: 10
  6: 1000
  !CFGChecksum: @folded
 !CFGChecksum: @finished
host:2000:1000
 1: 1000
 2: small:1000
  1: 1000
  !CFGChecksum: @small
 !CFGChecksum: @host
small:100:100
 1: 100
 !CFGChecksum: @small
END
rewrite a.prof app.o small.o
echo small.new >imports
profmend slice app.new --imports=imports -o backend.prof
llvm-profdata merge --sample --text backend.prof -o backend.txt
expect backend.txt '^host:'
expect backend.txt '^small:'
reject backend.txt '^finished:'

link_with lld profile=a.prof quiet=yes -shared -Wl,--save-temps=opt app.o small.o -o a.so
show app.o*opt.bc finished >finished.ll
expect finished.ll '"function_entry_count", i64 100[01]'
expect finished.ll '"branch_weights", i32 10, i32 990'
