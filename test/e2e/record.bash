# Helpers for the tests of `profmend record`.
# shellcheck source=common.bash
source "$(dirname "${BASH_SOURCE[0]}")/common.bash"

[ "$(uname -m)" = x86_64 ] || skip "sampling in software needs x86-64"

# build OUTPUT ARGUMENT...: compiles for profiling. Sources may call spin(MILLISECONDS), a function of their own.
build() {
  cat >spin.h <<'END'
#include <time.h>
#define KEEP __attribute__((noinline))
static inline __attribute__((always_inline)) void spin(double milliseconds) {
  struct timespec start, now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
  do {
    for (volatile int i = 0; i < 50000; i++)
      ;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  } while ((now.tv_sec - start.tv_sec) * 1e3 + (now.tv_nsec - start.tv_nsec) / 1e6 < milliseconds);
}
END
  clang -O1 -gline-tables-only -fdebug-info-for-profiling -fpseudo-probe-for-profiling \
    -D_GNU_SOURCE -include spin.h -o "$@"
}

# build_refuse: makes ./refuse, which runs a command as on a system that allows no perf events.
build_refuse() {
  cat >refuse.c <<'END'
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(int argc, char **argv) {
  struct sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_perf_event_open, 0, 1),
                                BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EACCES), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules}) ||
         execvp(argv[1], argv + 1);
}
END
  clang refuse.c -o refuse
}

record() {
  profmend record --sampler=software --format=text "$@"
}

# entries PROFILE HEADER: the count of the first probe in the functions or contexts whose header starts so.
entries() {
  { grep -E -A1 "^$2:[0-9]+:[0-9]+$" "$1" || true; } | awk '$1 == "1:" { sum += $2 } END { print sum + 0 }'
}

# near A B PERCENT: they differ by less than that.
near() {
  (($1 * 100 > $2 * (100 - $3) && $1 * (100 - $3) < $2 * 100)) || fail "$1 is not within $3% of $2"
}

# await FILE: waits until it exists.
await() {
  for _ in {1..600}; do
    [ ! -e "$1" ] || return 0
    sleep 0.05
  done
  fail "$1 did not appear"
}
