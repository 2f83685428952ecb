# The hardware path, with a stand-in for perf that plays back samples in the form that `perf script` prints.
# shellcheck source=record.bash
source "$(dirname "$0")/record.bash"

cat >app.c <<'END'
volatile int sink;
KEEP void leaf(void) { sink++; }
KEEP void middle(void) { leaf(); sink++; }
int main(void) { middle(); return 7; }
END
build app -fPIE -pie -fno-omit-frame-pointer -fuse-ld=bfd app.c

# at FUNCTION REGEX [LINES_AFTER]: the address of an instruction, which with this linker is its offset too.
at() {
  llvm-objdump -d --no-show-raw-insn --disassemble-symbols="$1" app >code.txt
  grep -E -m1 -A"${3:-0}" "$2" code.txt | tail -n 1 | sed -E 's/^ *([0-9a-f]+):.*/0x\1/'
}
calls=("$(at main call)" "$(at middle push)" "$(at middle call)" "$(at leaf push)" "$(at leaf ret)" "$(at middle call 1)")
back_in_main=$(at main call 1)

# samples COUNT PID BASE FRAME_BASE: main calls middle, which calls leaf, which returns.
samples() {
  for ((n = 0; n < $1; n++)); do
    printf '%6d \n' "$2"
    printf '\t%16x (%s)\n' $(($4 + calls[5])) "$PWD/app" $(($4 + back_in_main)) "$PWD/app"
    for i in 4 2 0; do
      printf ' 0x%x(%s)/0x%x(%s)/P/-/-/0 ' $(($3 + calls[i])) "$PWD/app" $(($3 + calls[i + 1])) "$PWD/app"
    done
    printf '\n'
  done
}
mapping() {
  printf '%6d PERF_RECORD_MMAP2 %d/%d: [0x%x(0x1000) @ 0x1000 fe:00 11 0]: r-xp %s\n' "$1" "$1" "$1" $(($2 + 0x1000)) "$PWD/app"
}

mkdir bin
cat >bin/perf <<'END'
#!/bin/bash
[ "$1" = record ] || exec cat playback.txt
[ ! -e no-counters ] || { echo "The branches:uP event is not supported." >&2; exit 255; }
echo "$*" >arguments.txt
[[ $* =~ --control=fd:([0-9]+) ]] && control=${BASH_REMATCH[1]}
trap 'trap - INT; kill -INT $$' INT
read -r command <&"$control" && [ "$command" = enable ] && echo ack >&"$control"
while sleep 0.02; do :; done
END
chmod +x bin/perf
PATH=$PWD/bin:$PATH

# Two processes at different addresses and a fork. Frames are offsets or addresses, by the release of perf.
first=0x55aa00000000 second=0x563300000000
for are_addresses in 0 1; do
  {
    mapping 100 $first
    mapping 200 $second
    echo "   100 PERF_RECORD_FORK(101:101):(100:100)"
    samples 10 100 $first $((first * are_addresses))
    samples 20 200 $second $((second * are_addresses))
    samples 40 101 $first $((first * are_addresses))
  } >playback.txt
  status=0
  profmend record --sampler=hardware --format=text -o app.prof -- ./app 2>log || status=$?
  ((status == 7)) || fail "status $status: $(cat log)"
  expect arguments.txt '^record -b -g .*--pid=[0-9]+'
  expect log 'wrote 70 hardware samples; probe-based, context-sensitive, with shapes'
  (($(entries app.prof '\[main:[0-9]+ @ middle:[0-9]+ @ leaf\]') == 70)) || fail "$(cat app.prof)"
done

touch no-counters
refused 'event is not supported' profmend record --sampler=hardware -o app.prof -- touch ran
[ ! -e ran ] || fail "the program was run"
