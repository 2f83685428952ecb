# Counts do not depend on what the sampler finds easy to follow.
# shellcheck source=record.bash
source "$(dirname "$0")/record.bash"

cat >app.c <<'END'
#include <string.h>
#include <unistd.h>
static volatile int sink;
KEEP void ordinary(void) { sink++; }
KEEP void before_call(void) { sink++; }
KEEP void after_call(void) { sink++; }
KEEP void unsupported(void) { __asm__ volatile("pushfq; popfq"); }
int main(int argc, char **argv) {
  if (!strcmp(argv[1], "calls"))
    for (int round = 0; round < 20000; round++) {
      for (int i = 0; i < 1000; i++)
        before_call();
      getppid();
      for (int i = 0; i < 1000; i++)
        after_call();
    }
  if (!strcmp(argv[1], "many-calls"))
    for (int round = 0; round < 100000; round++) {
      for (int i = 0; i < 30; i++)
        before_call(), getppid();
      for (int i = 0; i < 3000; i++)
        ordinary();
    }
  if (!strcmp(argv[1], "unsupported"))
    for (int i = 0; i < 10000000; i++)
      unsupported(), ordinary();
}
END
build app -mno-red-zone app.c

record -o app.prof --overhead=300 -- ./app calls 2>log
near "$(entries app.prof before_call)" "$(entries app.prof after_call)" 35
record -o app.prof --overhead=300 -- ./app many-calls 2>log
near "$((100 * $(entries app.prof before_call)))" "$(entries app.prof ordinary)" 35

# Work between short sleeps counts like work in one stretch, on a busy machine too, with timers and without.
cat >server.c <<'END'
#include <unistd.h>
static volatile unsigned sink;
KEEP void in_batch(void) { sink++; }
KEEP void in_request(void) { sink--; }
int main(void) {
  for (int round = 0; round < 8; round++) {
    for (int i = 0; i < 30000000; i++)
      in_batch();
    for (int request = 0; request < 1000; request++, usleep(100))
      for (int i = 0; i < 30000; i++)
        in_request();
  }
}
END
build server server.c
build_refuse
timeout 60 sha1sum /dev/zero &
for around in env ./refuse; do
  "$around" profmend record --sampler=software --overhead=300 --format=text -o app.prof -- ./server 2>log
  near "$(entries app.prof in_batch)" "$(entries app.prof in_request)" 65
done
kill $! || true

# The warning follows the noise in the counts: one steady loop needs few samples, and many short phases need many.
echo 'int main(void) { spin(400); }' >steady.c
{
  for phase in {1..400}; do echo "KEEP void phase$phase(void) { spin(1); }"; done
  echo "int main(void) { $(printf 'phase%d(); ' {1..400}) }"
} >phases.c
build steady steady.c
build phases phases.c
record -o app.prof --overhead=300 -- ./steady 2>log
reject log 'misplaced'
record -o app.prof --overhead=50 -- ./phases 2>log
expect log 'warning: too few samples'

[ -e /sys/bus/event_source/devices/breakpoint ] || skip "this machine has no debug registers"
record -o app.prof --overhead=300 -- ./app unsupported 2>log
near "$(entries app.prof unsupported)" "$(entries app.prof ordinary)" 50
