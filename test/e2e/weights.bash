# Helpers for the tests that record a program, link it again, and read the weights that its branches got.
# shellcheck source=stage.bash
source "$(dirname "${BASH_SOURCE[0]}")/stage.bash"

[ "$(uname -m)" = x86_64 ] || skip "sampling in software needs x86-64"

PROBE_CFLAGS=("${LINE_CFLAGS[@]}" -fpseudo-probe-for-profiling)
export PROBE_CFLAGS

cat >leaf.c <<'END'
long sink;
__attribute__((noinline)) void note(long x) { sink += x; }
__attribute__((noinline)) void rare(long x) { sink -= x; }
END

# compile probes|lines ARGUMENT...
compile() {
  if [ "$1" = probes ]; then clang -w "${PROBE_CFLAGS[@]}" -c "${@:2}"; else clang -w "${LINE_CFLAGS[@]}" -c "${@:2}"; fi
}

# record [OPTION...] COMMAND...: writes app.prof and its shapes. A busy machine may need a second run.
record() {
  local _
  for _ in 1 2 3; do
    profmend record -q --sampler=software --overhead=1000 -o app.prof "$@" >/dev/null 2>record.log && return
  done
  fail "$(cat record.log)"
}

# relink LINKER ARGUMENT...: links `new` with app.prof, and keeps LLVM's files and the messages.
relink() {
  rm -f ./*.opt.bc
  link_with "$1" profile=app.prof -Wl,-plugin-opt=save-temps "${@:2}" -o new 2>link.log || fail "$(cat link.log)"
}

# weight BITCODE FUNCTION: the percentage of the first branch with a call of rare() that goes to that call, after
# the backend's optimisation; or "none". FUNCTION is a regular expression for the symbol.
weight() {
  llvm-dis "$1" -o - | python3 -c '
import re, sys
text = sys.stdin.read()
nodes = dict(re.findall(r"^!(\d+) = (.*)", text, re.M))
body = re.search(r"^define [^\n]*@\"?(?:" + sys.argv[1] + r")\"?\([^\n]*\n(.*?)^\}", text, re.M | re.S)[1]
block = re.findall(r"^([\w.]+):", body[:re.search(r"call [^\n]*@\w*rare", body).start()], re.M)[-1]
branch = re.search(r"br i1 [^,]+, label %([\w.]+), label %([\w.]+)(.*)".replace("br i1", r"br i1(?=.*label %" + block + r"\b)"), body)
node = re.search(r"!prof !(\d+)", branch[3])
weights = [int(each) % 2**32 for each in re.findall(r"i32 (-?\d+)", nodes[node[1]])] if node else []
print(round(100 * weights[branch[2] == block] / sum(weights)) if sum(weights) else "none")' "$2"
}

# weighs BITCODE FUNCTION LEAST MOST
weighs() {
  local found
  found=$(weight "$1" "$2")
  [[ $found != none && $found -ge $3 && $found -le $4 ]] ||
    fail "$2 in $1 takes the branch $found% of the time, not $3% to $4%. $(cat link.log)"
}

# is_neutral BITCODE FUNCTION: the branch has no weights, or the even ones of flow inference.
is_neutral() {
  [ "$(weight "$1" "$2")" = none ] || weighs "$1" "$2" 45 55
}

# loses_under PERCENT: by the summary line in link.log.
loses_under() {
  local lost
  lost=$(sed -En 's/.* ([0-9]+)\.[0-9]% lost.*/\1/p' link.log)
  [[ -n $lost && $lost -lt $1 ]] || fail "$(cat link.log)"
  reject link.log warning
}
