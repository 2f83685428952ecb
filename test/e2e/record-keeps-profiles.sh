# No run is lost, and none that failed replaces a profile.
# shellcheck source=counting.bash
source "$(dirname "$0")/counting.bash"

cat >app.c <<'END'
#include <signal.h>
#include <stdlib.h>
KEEP void step(void) { sink++; }
int main(int argc, char **argv) {
  for (int i = atoi(argv[1]); i--;)
    step();
  int end = argc > 2 ? atoi(argv[2]) : 0;
  return end < 0 ? raise(-end) : end;
}
END
clang "${COUNT_CFLAGS[@]}" -c app.c
link_with lld count=yes app.o -o app

# ends_with STATUS ARGUMENT...
ends_with() {
  local status=0
  count "${@:2}" || status=$?
  ((status == $1)) || fail "status $status, not $1: $(cat record.log)"
}
ends_with 3 ./app 1 3
entered app.prof step 1
ends_with 0 ./app 10
ends_with 3 ./app 20 3
expect record.log 'warning: the command failed with status 3, so app.prof was left as it is.* app.prof.new$'
ends_with 137 ./app 30 -9
entered app.prof step 10
entered app.prof.new step 20
entered app.prof.new2 step 30
[ -s app.prof.new2.shapes ] || fail "a run that was put aside has no shapes"
ends_with 143 ./app 40 -15
entered app.prof step 40

# Runs that overlap all count, and the file keeps its format and its mode.
chmod 600 app.prof
runs=()
for _ in {1..8}; do
  profmend record -q --append -o app.prof ./app 100 &
  runs+=($!)
done
for run in "${runs[@]}"; do wait "$run"; done
entered app.prof step 840
[ "$(stat -c %a app.prof)" = 600 ] || fail "the mode changed"

printf 'main:10:1\n 1: 10\n' >lines.prof
refused 'lines.prof is line-based and this run is probe-based.* lines.prof.new$' \
  profmend record --append --format=text -o lines.prof ./app 5
entered lines.prof.new step 5
expect lines.prof '^main:10:1$'

# The options after the command are the command's.
# shellcheck disable=SC2016
profmend record --sampler=counters -o app.prof sh -c './app 1; echo "$0 $1"' -h --help >output 2>record.log
expect output '^-h --help$'
profmend record -o app.prof -h >output
expect output '^Usage: profmend record'
