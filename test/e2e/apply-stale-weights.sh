# What a stale profile left at compile time is replaced. The programmer's hints stay where there are no samples.
source "$(dirname "$0")/stage.bash"

cat >a.c <<'END'
void left(void), right(void);
#define CHOOSE(name, test) void name(int x) { if (test) left(); else right(); }
CHOOSE(plain, x)
CHOOSE(forgotten, x)
CHOOSE(sampled_hint, __builtin_expect(x, 1))
CHOOSE(unsampled_hint, __builtin_expect(x, 1))
END
# choice NAME LEFT RIGHT
choice() {
  printf '%s:%d:%d\n 1: %d\n 2: %d\n 4: %d\n 6: %d\n !CFGChecksum: @%s\n' \
    "$1" $((3 * ($2 + $3))) $(($2 + $3)) $(($2 + $3)) "$2" "$3" $(($2 + $3)) "$1"
}
clang "${CFLAGS[@]}" -c a.c -o bare.o
{ choice plain 7000 70 && choice forgotten 7000 70; } | with_checksums bare.o >old.prof
{ choice plain 10 990 && choice sampled_hint 10 990; } | with_checksums bare.o >new.prof
clang "${CFLAGS[@]}" -fprofile-sample-use=old.prof -c a.c -o stale.o
show stale.o plain >before.ll
expect before.ll 'i32 70, i32 7000'

for name in bare stale; do
  rewrite new.prof $name.o
  for function in plain forgotten sampled_hint unsampled_hint; do show $name.new $function >$function.ll; done
  expect plain.ll 'br i1 .*"branch_weights", i32 990, i32 10\}'
  expect sampled_hint.ll 'br i1 .*"branch_weights", i32 990, i32 10\}'
  expect unsampled_hint.ll 'br i1 .*i32 1, i32 2000\}'
  expect forgotten.ll '"function_entry_count", i64 -1'
  reject forgotten.ll branch_weights
  reject shown.ll 'i(32|64) 7000\b'
done

# A profile of which nothing is left still clears the compiler's weights.
printf 'elsewhere:100:10\n 1: 10\n !CFGChecksum: 12345\n' >other.prof
link_with lld profile=other.prof -shared -Wl,--save-temps=preopt stale.o -o a.so 2>/dev/null
show stale.o*preopt.bc >linked.ll
reject linked.ll 'i(32|64) 7000\b'

# Counts that say nothing of a branch leave its hint, although they flow through it.
echo 'void left(void), right(void); void check(int x) { if (__builtin_expect(x, 0)) left(); right(); }' >check.c
clang "${CFLAGS[@]}" -c check.c
printf 'check:2000:1000\n 1: 1000\n 4: 1000\n !CFGChecksum: @check\n' | with_checksums check.o >check.prof
rewrite check.prof check.o
show check.new check >check.ll
expect check.ll 'br i1 .*i32 2000, i32 1\}'
