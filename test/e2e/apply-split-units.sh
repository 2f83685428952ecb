# Both halves of a split LTO unit come back with the new summary, and CFI still stops a bad call.
source "$(dirname "$0")/stage.bash"

cat >a.cc <<'END'
struct Good { virtual int run(); };
struct Other { virtual int run(); };
int Good::run() { return 0; }
int Other::run() { return 0; }
static int right_type(int) { return 0; }
static int wrong_type(float *) { return 0; }
Good good;
Other other;
Good *volatile objects[] = {&good, (Good *)&other};
int (*volatile functions[])(int) = {right_type, (int (*)(int))wrong_type};
int main(int count, char **) { return objects[count == 2]->run() + functions[count == 3](0); }
END
cfi=(-fsanitize=cfi -fvisibility=hidden -fno-sanitize-ignorelist -fno-rtti)
clang "${CFLAGS[@]}" "${cfi[@]}" -c a.cc
printf 'main:7777:7777\n 1: 7777\n !CFGChecksum: @main\n' | with_checksums <(llvm-modextract -n 0 a.o -o -) >old.prof
sed s/7777/1000/g old.prof >new.prof
clang "${CFLAGS[@]}" "${cfi[@]}" -fprofile-sample-use=old.prof -c a.cc

rewrite new.prof a.o
cmp <(llvm-nm a.o) <(llvm-nm a.new)
for half in 0 1; do
  llvm-modextract -n $half a.new -o half.bc
  show half.bc >half.ll
  expect half.ll '"TotalCount", i64 1000'
done
for linker in lld gold; do
  link_with $linker profile=new.prof quiet=yes "${cfi[@]}" a.o -o app
  ./app
  for bad in virtual 'indirect call'; do
    # shellcheck disable=SC2086
    status=$(./app $bad 2>/dev/null || echo $?)
    [ "$status" = 132 ] || fail "$linker: the bad $bad was not trapped"
  done
done
