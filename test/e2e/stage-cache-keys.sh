# LLVM's ThinLTO cache does not see the profile. A module's key must still follow all that its backend reads, and
# nothing else.
source "$(dirname "$0")/stage.bash"

cat >caller.c <<'END'
void choose(int);
void caller(int x) { choose(x); }
int neighbour(void) { return 2; }
END
cat >choose.c <<'END'
void left(void), right(void), after(void);
void choose(int x) { if (x) left(); else right(); after(); }
END
echo 'int apart(void) { return 1; }' >apart.c
# This module imports from the caller's, but nothing that inlines choose. It only declares the caller.
echo 'void caller(int), (*hook)(int) = caller; int neighbour(void); int importer(void) { return neighbour(); }' >importer.c
clang "${CFLAGS[@]}" -fvisibility=protected -c caller.c choose.c apart.c importer.c
# profile LEFT RIGHT. Only the backend applies these two counts, and swapping them leaves the summary alone.
profile() {
  with_checksums caller.o choose.o apart.o <<END
caller:4000:1000
 1: 1000
 2: choose:3000
  1: 1000
  2: $1
  3: $1 left:$((5000 + $1))
  4: $2
  5: $2 right:$((5000 + $2))
  6: 1000
  !CFGChecksum: @choose
 !CFGChecksum: @caller
apart:500:500
 1: 500
 !CFGChecksum: @apart
END
}
profile 990 10 >left.prof
profile 10 990 >right.prof

for linker in lld gold; do
  cache=-Wl,-plugin-opt=cache-dir=$linker.cache
  [ $linker = gold ] || cache=-Wl,--thinlto-cache-dir=$linker.cache
  for side in left right; do
    link_with $linker profile=$side.prof quiet=yes -shared caller.o choose.o apart.o importer.o -o a.so
    mv a.so $side.so
    link_with $linker profile=$side.prof quiet=yes -shared caller.o choose.o apart.o importer.o -o a.so "$cache"
    cmp $side.so a.so
  done
  ! cmp -s left.so right.so || fail "the two profiles should give different code"
  entries=$(find $linker.cache -name 'llvmcache-*' | wc -l)
  [ "$entries" = 6 ] || fail "$linker: $entries backends ran; apart.o and importer.o should have been reused"
done
