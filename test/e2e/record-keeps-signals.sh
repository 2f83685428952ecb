# The program keeps its handlers, masks, streams and environment, and its status is passed on.
# shellcheck source=record.bash
source "$(dirname "$0")/record.bash"

cat >app.c <<'END'
#include <assert.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>
static volatile sig_atomic_t seen[NSIG];
static void count(int signal) { seen[signal]++; }

/* Always reaches new memory, so that its speed is timed with debug registers. */
static void sweep(void) {
  static volatile char memory[8 << 20];
  for (int round = 0; round < 20; round++)
    for (unsigned i = 0; i < sizeof memory; i++)
      memory[i]++;
}

int main(int argc, char **argv) {
  signal(SIGPROF, count), signal(SIGTRAP, count), signal(SIGINT, count);
  if (!strcmp(argv[1], "handlers")) {
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 2000}, {0, 2000}}, NULL);
    sweep();
    sigset_t all, after;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    sweep();
    sigemptyset(&all);
    sigprocmask(SIG_SETMASK, &all, &after);
    assert(sigismember(&after, SIGTRAP) && seen[SIGPROF] && !seen[SIGTRAP]);
    __builtin_debugtrap();
    assert(seen[SIGTRAP] == 1);
    return 2;
  }
  spin(150);
  if (!strcmp(argv[1], "crash"))
    abort();
  if (!strcmp(argv[1], "daemon") && fork())
    return 0;
  if (!strcmp(argv[1], "daemon"))
    sweep();
  fprintf(fopen("pid.new", "w"), "%d", getpid()), fflush(NULL), rename("pid.new", "pid");
  while (!seen[SIGINT] && strcmp(argv[1], "daemon"))
    usleep(1000);
  usleep(100000);
  return 40 + seen[SIGINT];
}
END
build app app.c
ulimit -c 0

# ends_with STATUS COMMAND...: and leaves a profile.
ends_with() {
  local status=0
  "${@:2}" 2>log || status=$?
  ((status == $1)) || fail "status $status, not $1, from ${*:2}: $(cat log)"
  expect app.prof '^main:[1-9]'
  reject log 'error|--help'
  rm -f app.prof pid
}
ends_with 2 record --contexts=no -o app.prof -- ./app handlers
ends_with 134 record --contexts=no -o app.prof -- ./app crash

# Ctrl-C goes to the process group, and a supervisor's signal to the recorder. Each arrives once.
set -m
profmend record --sampler=software --format=text --contexts=no -o app.prof -- ./app wait &
await pid
kill -STOP "$(cat pid)"
kill -CONT "$(cat pid)"
kill -INT -- -$!
ends_with 41 wait $!
profmend record --sampler=software --format=text --contexts=no -o app.prof -- ./app wait &
await pid
kill -INT $!
ends_with 41 wait $!
profmend record --sampler=software --format=text --contexts=no -o app.prof -- ./app wait &
await pid
kill -TERM $!
ends_with 143 wait $!
set +m

# A child that outlives the program is let go unharmed.
record -o app.prof -- ./app daemon 2>log
await pid

# Of the signals, those from 32 on are the C library's own.
surroundings='cat; ls /proc/self/fd; grep -E "^Sig(Blk|Ign)" /proc/self/status | cut -c 18-; env | grep -v ^_= | sort; ./app crash; true'
echo input | env sh -c "$surroundings" >native.txt 2>log
echo input | record -o app.prof -- sh -c "$surroundings" >recorded.txt 2>log
diff native.txt recorded.txt
