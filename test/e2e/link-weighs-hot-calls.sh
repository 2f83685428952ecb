# A large callee is inlined where the call is very hot, and not where it is barely hot.
# shellcheck source=stage.bash
source "$(dirname "$0")/stage.bash"

{
  echo 'volatile int sink; void bulky(void) {'
  seq 300 | sed 's/.*/  sink = &;/'
  echo '}'
} >bulky.c
echo 'void bulky(void); void barely(void) { bulky(); } void very(void) { bulky(); }' >callers.c
clang "${CFLAGS[@]}" -fvisibility=protected -c bulky.c callers.c
with_checksums bulky.o callers.o >app.prof <<'END'
barely:4000:2000
 1: 2000
 2: 2000 bulky:2000
 !CFGChecksum: @barely
very:2000000:1000000
 1: 1000000
 2: 1000000 bulky:1000000
 !CFGChecksum: @very
bulky:1002000:1002000
 1: 1002000
 !CFGChecksum: @bulky
END
for linker in lld gold; do
  link_with $linker profile=app.prof quiet=yes -shared -Wl,-plugin-opt=save-temps,-plugin-opt=-profile-summary-hot-count=1000 \
    callers.o bulky.o -o app.so
  show callers.o.4.opt.bc barely >barely.ll
  show callers.o.4.opt.bc very >very.ll
  expect barely.ll 'call void @bulky'
  expect very.ll 'store volatile i32 300'
done

# Code that never runs is not free: a callee that is mostly cold stays out of line at a call that is barely hot.
{
  echo 'volatile int sink, never; void mostly_cold(void) { if (never) {'
  seq 3000 | sed 's/.*/  sink = &;/'
  echo '} } void caller(void) { mostly_cold(); }'
} >cold.c
clang "${CFLAGS[@]}" -fvisibility=protected -c cold.c
with_checksums cold.o >cold.prof <<'END'
caller:4000:2000
 1: 2000
 2: 2000 mostly_cold:2000
 !CFGChecksum: @caller
mostly_cold:4000:2000
 1: 2000
 2: 0
 3: 2000
 !CFGChecksum: @mostly_cold
END
link_with lld profile=cold.prof quiet=yes -shared -Wl,--save-temps,-mllvm,-profile-summary-hot-count=1000 \
  -Wl,-mllvm,-profile-summary-cold-count=10 cold.o -o cold.so
show cold.o.4.opt.bc caller >caller.ll
expect caller.ll 'call void @mostly_cold'
