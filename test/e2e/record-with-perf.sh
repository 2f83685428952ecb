# The hardware path, on perf.data that is made from a single-stepped program and read by the real `perf script`.
# shellcheck source=record.bash
source "$(dirname "$0")/record.bash"

cat >app.c <<'END'
volatile int sink;
KEEP void leaf(void) { sink++; }
KEEP void calling(void) { for (int i = 0; i < 1000; i++) leaf(), sink++; }
KEEP void looping(void) { for (int i = 0; i < 1000; i++) if (sink < 0) leaf(); }
int main(int argc, char **argv) {
  if (argc > 1) __builtin_debugtrap();
  calling();
  looping();
  if (argc > 1) __builtin_debugtrap();
  return 7;
}
END
cat >step.c <<'END'
#include <signal.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>
/* Prints each step between the program's two traps, as offsets in its file. */
int main(int argc, char **argv) {
  pid_t child = fork();
  if (!child)
    ptrace(PTRACE_TRACEME, 0, 0, 0), execv(argv[1], argv);
  wait(NULL), ptrace(PTRACE_CONT, child, 0, 0), wait(NULL);
  struct user_regs_struct r;
  ptrace(PTRACE_GETREGS, child, 0, &r);
  unsigned long base = (r.rip & -4096UL) - 0x1000;
  while ((ptrace(PTRACE_PEEKTEXT, child, r.rip, 0) & 0xff) != 0xcc) {
    printf("%llx", r.rip - base);
    for (unsigned long frame = r.rbp, back; (back = ptrace(PTRACE_PEEKDATA, child, frame + 8, 0) - base) < 0x2000;
         frame = ptrace(PTRACE_PEEKDATA, child, frame, 0))
      printf(" %lx", back);
    puts("");
    ptrace(PTRACE_SINGLESTEP, child, 0, 0), wait(NULL), ptrace(PTRACE_GETREGS, child, 0, &r);
  }
  kill(child, SIGKILL);
}
END
app='a 0x1/0x2/app'
mkdir -p "${app%/*}"
build "$app" -fPIE -pie -fno-omit-frame-pointer -fuse-ld=bfd app.c
clang step.c -o step
./step "$app" >trace
for mode in stacks plain empty skid; do
  python3 "$SOURCE_ROOT/test/e2e/perf_data.py" trace "$app" $mode.data $mode
done

# most PROFILE FUNCTION: the largest count in the function's own profile.
most() {
  awk -v header="$2:" '/^[^ ]/ { is_own = index($0, header) == 1 } is_own && /^ [0-9]/ && $2 > most { most = $2 } END { print most + 0 }' "$1"
}

# Two loops of equal trips get equal counts, with stacks in the file or without. A sample has 16 branches, but only
# the 15 runs of code between them.
for input in '--from=plain.data' '--from=stacks.data --contexts=no'; do
  # shellcheck disable=SC2086
  profmend record --format=text -o flat.prof $input 2>log
  expect log 'wrote [0-9]+ hardware samples; probe-based, with shapes'
  near "$(most flat.prof calling)" "$(most flat.prof looping)" 10
  near "$(most flat.prof leaf)" "$(most flat.prof looping)" 10
done

# A stack of a later moment invents no context.
for mode in stacks skid; do
  profmend record --format=text --contexts=yes -o contexts.prof --from=$mode.data 2>log
  expect contexts.prof '^\[main:[0-9]+ @ looping\]'
  [ $mode = skid ] || expect contexts.prof '^\[main:[0-9]+ @ calling:[0-9]+ @ leaf\]'
  reject contexts.prof 'main:[0-9]+ @ leaf|calling.*calling|leaf:[0-9]+ @'
done
refused 'empty.data: its samples have empty branch stacks' profmend record -o app.prof --from=empty.data

# No test machine need have branch hardware, so `perf record` alone is replaced, by one for AMD's event.
mkdir bin
cat >bin/perf <<END
#!/bin/bash
[ "\$1" = record ] || exec $(command -v perf) "\$@"
END
cat >>bin/perf <<'END'
[[ ! -e no-counters && $* == *ex_ret_brn_tkn* ]] || { echo "The event is not supported." >&2; exit 255; }
echo "$*" >arguments.txt
[[ $* =~ --output=(.*) ]] && cp stacks.data "${BASH_REMATCH[1]}"
[[ $* =~ --control=fd:([0-9]+) ]] && control=${BASH_REMATCH[1]}
trap 'trap - INT; kill -INT $$' INT
read -r command <&"$control" && [ "$command" = enable ] && echo ack >&"$control"
while sleep 0.02; do :; done
END
chmod +x bin/perf
PATH=$PWD/bin:$PATH
status=0
profmend record --sampler=hardware --format=text -o app.prof -- "./$app" 2>log || status=$?
((status == 7)) || fail "status $status: $(cat log)"
expect arguments.txt '^record -b --call-graph=fp .*--pid=[0-9]+'
expect log 'hardware samples; probe-based, context-sensitive, with shapes'

touch no-counters
refused 'event is not supported' profmend record --sampler=hardware -o app.prof -- touch ran
[ ! -e ran ] || fail "the program was run"
