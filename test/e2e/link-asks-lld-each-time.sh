#!/usr/bin/env bash
# With a cache, lld still links the library that its search finds today.
# shellcheck source=test/e2e/linking.bash
source "$(dirname "$0")/linking.bash"

build_program
echo 'int which(void); int main(void) { return which(); }' >ask.c
echo 'int which(void) { return 0; }' >late.c
echo 'int helper(void); int which(void) { return helper(); }' >early.c
echo 'int helper(void) { return 1; }' >helper.c
echo 'int helper(void) { return 2; }' >fallback.c
clang -O2 -flto=thin "${PROBES[@]}" -c ask.c late.c early.c helper.c fallback.c
llvm-ar rc libutil.a work.o helper.o
llvm-ar rc libfallback.a fallback.o
echo 'SEARCH_DIR(first) SEARCH_DIR(second) INPUT(-lw)' >search.ld
echo 'INPUT(libw.a)' >input.ld

# finds NEW_LIBRARY ARGUMENT...: the library appears after a first link, and the second one takes it.
finds() {
  local expected status
  rm -rf cache first second libw.a
  mkdir first second
  llvm-ar rc second/libw.a late.o
  for expected in 0 1; do
    link lld "$(cache_option lld cache)" "$(option profile=right.prof)" -Wl,-u,work ask.o native.o "${@:2}" \
      libutil.a libfallback.a -o app
    status=0
    ./app || status=$?
    [ $status = $expected ] || fail "with ${*:2}, the program returns $status and not $expected"
    llvm-ar rc "$1" early.o
  done
}

finds first/libw.a search.ld
finds libw.a -Lsecond input.ld
finds first/libw.a -Wl,--sysroot=.,-L=/first,-L=/second -lw
finds first/libw.a -Lfirst -Lsecond -lw second/libw.a
