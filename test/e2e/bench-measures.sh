#!/usr/bin/env bash
# The benchmark's measures give what can be worked out on paper, and its guards fire.
# shellcheck source=test/e2e/common.bash
source "$(dirname "$0")/common.bash"
command -v valgrind >/dev/null || skip "valgrind is not installed"
export PYTHONPATH=$SOURCE_ROOT/scripts PYTHONDONTWRITEBYTECODE=1

cat >program.c <<'END'
#include <stdlib.h>
volatile int sink;
__attribute__((noinline)) void low(void) { sink = 1; }
__attribute__((noinline)) void high(void) { sink = 2; }
int main(int argc, char **argv) {
  for (int i = atoi(argv[1]); i > 0; i--) {
    if (i % 100 < PERCENT) low();
    else high();
  }
}
END
cat >pairs.py <<'END'
from pathlib import Path
from benchmark.program import Pair, Program
PAIRS = [Pair("shift", "90", "50", lambda lab, percent: Program(
    Path.cwd(), ("program.c",), (f"-DPERCENT={percent}", "-fno-unroll-loops"), ("100000",), ("1000000",)))]
END
bench() {
  python3 -m benchmark --prefix "$PROFMEND_PREFIX" --llvm-config "$LLVM_BINDIR/llvm-config" --work work \
    --pairs-file pairs.py --kinds probes "$@"
}

# The loop's edge, the branch and the callees' entries carry a third of the flow each. In the last two, 40% moved.
printf 'before\n<!-- table flow-probes -->\nold\n<!-- end -->\nafter\n' >page.md
bench quality --builds fresh,off,alone --measures flow,calls,instructions --update page.md >tables
expect page.md '^\| shift +\| 0\.000 \| 0\.267 \| 0\.267 \|$'
expect page.md '^after$'
reject page.md '^old$'
expect tables '^\| shift +\| 0\.000 \| 0\.400 \| 0\.400 \|$'
expect tables '^\| shift +\| [12][0-9] M +\|'

find work -type f | sort >first
bench quality --builds fresh,off,alone --measures flow,calls,instructions | cmp - tables
find work -type f | sort | cmp - first

refused "no pair is called 'drift'; there are: shift" bench quality --pairs drift

clang -O2 -flto=full -fuse-ld=lld -DPERCENT=1 program.c -o merged
refused 'linked with full LTO' python3 -c '
from pathlib import Path
from benchmark import build, lab
build.require_thin(lab.Lab(Path("work"), Path(), llvm_config="llvm-config"), Path("merged"))'
