# The page works in a browser. report_page.py has the steps.
# shellcheck source=report.bash
source "$(dirname "$0")/report.bash"
command -v chromedriver >/dev/null || skip "chromium-driver is not installed"
write_stale_program

awk 'BEGIN { for (i = 1; i <= 5000; i++) printf "filler%d:1:0\n 9: 1 absent%d:1\n !CFGChecksum: 7\n", i, i }' >>app.prof
profmend report --profile=app.prof -o page.html app.o
reject page.html '<img|(src|href)="'
(($(stat -c %s page.html) < 150000)) || fail "5,000 small functions take $(stat -c %s page.html) bytes"

# Two releases. The second renames a source, deletes a function, and reaches one header by two paths.
mkdir -p src/lib
echo 'extern volatile int sink; static inline __attribute__((always_inline)) void bump(void) { sink++; }' >src/lib/shared.h
echo 'static __attribute__((noinline)) void other(void) { sink -= 3; }' >>src/lib/shared.h
cat >src/lib/old.c <<END
#include "shared.h"
#line 123456
static __attribute__((noinline)) void helper(void) { $(printf 'if (sink > %d) other(); ' {1..60}) }
void (*volatile hook)(void) = helper;
void work(void) { hook(); bump(); }
__attribute__((noinline)) void gone(void) { for (int i = 0; i < 9; i++) sink = sink % 3 ? sink * 7 : 1; }
END
printf '#include "../src/lib/shared.h"\nvolatile int sink; void work(void), gone(void);
int main(void) { for (int i = 0; i < 1000; i++) work(), gone(), other(); }\n' >src/main.c
flags=(-O1 -flto=thin -gline-tables-only -fpseudo-probe-for-profiling)
clang "${flags[@]}" -fuse-ld=profmend -Wl,-plugin-opt=profmend-count src/main.c src/lib/old.c -o counting
profmend record -q -o moved.prof -- ./counting
sed '/gone/d' src/lib/old.c >src/lib/new.c
sed -i 's/ gone(),//' src/main.c
clang "${flags[@]}" -c src/main.c src/lib/new.c
profmend report --profile=moved.prof -o moved.html main.o new.o
profmend report --profile=moved.prof main.o new.o >moved.txt
expect moved.txt '^Same name, new symbol'
reject moved.txt '^Renamed'

timeout 300 /usr/bin/python3 "$SOURCE_ROOT/test/e2e/report_page.py"
