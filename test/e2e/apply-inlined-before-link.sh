# The compiler inlined a function that the profiled binary called. The inlined branch still gets its weights.
source "$(dirname "$0")/stage.bash"

cat >a.c <<'END'
void left(void), right(void);
void bar(int x) {
  if (x)
    left();
  else
    right();
}
void foo(int x) { bar(x); }
END
clang "${CFLAGS[@]}" -c a.c
with_checksums a.o >a.prof <<'END'
foo:2000:1000
 1: 1000
 2: 1000 bar:1000
 !CFGChecksum: @foo
bar:4000:1000
 1: 1000
 2: 990
 3: 990 left:990
 4: 10
 5: 10 right:10
 6: 1000
 !CFGChecksum: @bar
END
rewrite a.prof a.o
show a.new foo >foo.ll
reject foo.ll 'call .*@bar'
expect foo.ll 'br i1 .*"branch_weights", i32 10, i32 990'
expect foo.ll 'call void @left.*"branch_weights", i32 990'
