# Each copy of a function from another module gets the weights of its own context.
source "$(dirname "$0")/stage.bash"

cat >callers.c <<'END'
void choose(int);
void leftist(int x) { choose(x); }
void rightist(int x) { choose(x); }
END
cat >choose.c <<'END'
void left(void), right(void);
void choose(int x) { if (x) left(); else right(); }
END
clang "${CFLAGS[@]}" -fvisibility=protected -c callers.c choose.c
with_checksums callers.o choose.o >a.prof <<'END'
leftist:4000:1000
 1: 1000
 2: choose:3000
  1: 1000
  2: 990
  4: 10
  6: 1000
  !CFGChecksum: @choose
 !CFGChecksum: @leftist
rightist:4000:1000
 1: 1000
 2: choose:3000
  1: 1000
  2: 20
  4: 980
  6: 1000
  !CFGChecksum: @choose
 !CFGChecksum: @rightist
choose:300:100
 1: 100
 2: 40
 4: 60
 6: 100
 !CFGChecksum: @choose
END
link_with lld profile=a.prof quiet=yes -shared -Wl,--save-temps=opt callers.o choose.o -o a.so
show callers.o*opt.bc leftist >leftist.ll
show callers.o*opt.bc rightist >rightist.ll
show choose.o*opt.bc choose >choose.ll
expect leftist.ll '"branch_weights", i32 10, i32 990'
expect rightist.ll '"branch_weights", i32 980, i32 20'
expect choose.ll '"branch_weights", i32 60, i32 40'
