# The copies that unrolling made of a probe share its count, each by how often it ran.
source "$(dirname "$0")/stage.bash"

cat >a.c <<'END'
int step(int);
void even(void) {
  for (int i = 0; i < 4; i++)
    step(i);
}
void uneven(void) {
  for (int i = 0; i < 3; i++)
    if (step(i))
      return;
}
END
clang "${CFLAGS[@]}" -c a.c
with_checksums a.o >a.prof <<'END'
even:20000:1000
 1: 1000
 2: 5000
 3: 1000
 4: 4000
 5: 4000 step:4000
 6: 4000
 7: 1000
 !CFGChecksum: @even
uneven:5000:1000
 1: 1000
 2: 1110
 4: 1110
 5: 1110 step:1110
 7: 110
 8: 110
 9: 1000
 10: 1000
 !CFGChecksum: @uneven
END
rewrite a.prof a.o

# weights FUNCTION: those of its calls, in order.
weights() {
  show a.new "$1" | sed -n 's/.*@step.*"branch_weights", i32 \([0-9]*\).*/\1/p' | xargs
}
[ "$(weights even)" = '1000 1000 1000 1000' ] || fail "even: $(weights even)"
read -r first second third <<<"$(weights uneven)"
((first >= 995 && first <= 1000 && second + third >= 105 && second + third <= 112 && third <= second)) ||
  fail "uneven: $first $second $third"

# The backend's loader reads the factors, and comes to the same.
link_with lld profile=a.prof quiet=yes -shared -Wl,-mllvm,-print-after=sample-profile a.o -o a.so 2>loaded.ll
expect loaded.ll '"function_entry_count", i64 1000\}'
reject loaded.ll '"branch_weights", i32 [45]000'
