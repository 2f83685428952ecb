# Sourced by the tests that run the manual's own examples.
# shellcheck source=test/e2e/linking.bash
source "$(dirname "${BASH_SOURCE[0]}")/linking.bash"

# The two sources that the pages speak of. The program runs long enough to be profiled.
write_example() {
  write_sources
  sed -i 's/^int \(guard\|left\|right\)(int i)/__attribute__((noinline)) &/' native.c
  cat native.c >>work.c
  cat >main.c <<'EOF'
#include <stdio.h>
int work(int);
int main(int argc, char **argv) {
  int sum = 0;
  for (int round = argc > 1 ? 1 : 100000; round; round--) {
    sum = 0;
    for (int i = 0; i < 1000; i++)
      sum += work(i);
  }
  printf("%d\n", sum);
}
EOF
}

# example_runs BINARY
example_runs() {
  [ "$("$1" once)" = 1055 ] || fail "$1 computes the wrong result"
}

# Profiles of the example's old version, as build_program makes them.
write_example_profiles() {
  clang -O2 -flto=thin "${PROBES[@]}" -DOLD -c work.c -o old.o
  write_profile left.prof 9900 100
  write_profile right.prof 100 9900
}

# blocks PAGE FIRST_LINE: the page's code blocks from such a line on, with this build in place of /usr/local.
blocks() {
  local fence='```'
  sed -n "\|^$2\$|,/^$fence\$/ { /^$fence/d; s|/usr/local/lib/|$PROFMEND_PREFIX/lib/|; p }" "$SOURCE_ROOT/docs/$1" | grep '' ||
    fail "docs/$1 has no block that starts with $2"
}

# write_from_page PAGE FILE
write_from_page() {
  blocks "$1" "# $2" >"$2"
}

# run_page PAGE: runs its shell blocks, into page.log.
run_page() {
  blocks "$1" '```sh' >page.sh
  if grep -q 'profmend record' page.sh && [ "$(uname -m)" != x86_64 ]; then
    skip "recording without branch hardware needs x86-64"
  fi
  bash -e page.sh >page.log 2>&1 || fail "docs/$1:"$'\n'"$(tail -n 40 page.log)"
}
