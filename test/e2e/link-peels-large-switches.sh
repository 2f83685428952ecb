# A large switch reaches SimplifyCFG without weights, and its hot cases keep theirs.
# shellcheck source=stage.bash
source "$(dirname "$0")/stage.bash"

# dispatch NAME CASES: the cases meet in a phi, and case 9 goes there directly.
dispatch() {
  echo "__attribute__((noinline)) unsigned $1(unsigned x) { unsigned y = sink; switch (x) { case 9: break;"
  seq 10 $(($2 + 8)) | sed 's/.*/  case &: y = other(y + &) ^ &; break;/'
  echo '  default: y = other(0); } return y * y; }'
}
{
  echo 'extern volatile unsigned sink; unsigned other(unsigned);'
  dispatch large 513 && dispatch small 512
} >work.c
cat >main.c <<'END'
#include <stdio.h>
volatile unsigned sink = 3;
unsigned large(unsigned), small(unsigned);
__attribute__((noinline)) unsigned other(unsigned x) { return x + sink; }
int main(void) {
  unsigned sum = 0;
  for (unsigned i = 0; i < 600; i++)
    sum = sum * 31 + large(i) + large(9) + large(77) + large(77) + small(i);
  printf("%u\n", sum);
}
END
clang "${CFLAGS[@]}" -c main.c work.c
link_with lld -Wl,-plugin-opt=profmend-count main.o work.o -o counting
profmend record -q -o app.prof ./counting >expected

for linker in lld gold; do
  link_with $linker profile=app.prof -Wl,-plugin-opt=save-temps main.o work.o -o app 2>link.log
  ./app | diff expected -
  show work.o.4.opt.bc large >large.ll
  grep -A2 'switch i32' large.ll | head -3 >first.ll
  expect first.ll 'i32 9, label'
  expect first.ll 'i32 77, label'
  expect large.ll '\].* !prof !\{!"branch_weights", i32 598, i32 601, i32 1201\}'
  reject large.ll 'branch_weights"(, i32 [0-9]+){4}'
  show work.o.4.opt.bc small >small.ll
  expect small.ll 'branch_weights"(, i32 [0-9]+){513}'
done
