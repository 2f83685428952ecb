# Rotating a loop copies its test to the block before it. That block does not become as hot as the loop.
source "$(dirname "$0")/stage.bash"

cat >a.c <<'END'
void start(void), step(int), finish(void);
void loop(int *limit) {
  start();
  int i = 0;
  while (*limit * 3 > i) {
    step(i);
    i++;
  }
  finish();
}
END
clang "${LINE_CFLAGS[@]}" -c a.c
cat >a.prof <<'END'
loop:30200:100
 1: 100 start:100
 3: 10000
 3.1: 10000
 4: 10000 step:10000
 5: 10000
 7: 100 finish:100
END
rewrite a.prof a.o
show a.new loop >loop.ll
read -r again leave <<<"$(sed -n 's/.*br i1 .*"branch_weights", i32 \([0-9]*\), i32 \([0-9]*\).*!llvm.loop.*/\1 \2/p' loop.ll)"
((again > 9500 && leave < 110)) || fail "the loop's weights are $again and $leave"
