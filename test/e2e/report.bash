# Helpers for the tests of reports.
# shellcheck source=stage.bash
source "$(dirname "${BASH_SOURCE[0]}")/stage.bash"

# write_stale_program: app.o and app.prof, in which main is fresh with 20% of the samples, parse(int) has
# become parse(long) with 50%, and 30% lie in a function that is gone, whose name is meant to do harm.
write_stale_program() {
  cat >'a<b>&.cc' <<'END'
volatile int sink;
__attribute__((noinline)) void emit() { sink = 1; }
__attribute__((noinline)) void flush() { sink = 2; }
namespace text {
__attribute__((noinline)) void parse(long size) {
  emit();
  flush();
  sink = size;
}
}
int main(int count, char **) {
  text::parse(count);
}
END
  clang++ "${CFLAGS[@]}" -c 'a<b>&.cc' -o app.o
  {
    with_checksums app.o <<'END'
main:200:100
 1: 100
 2: 100 _ZN4text5parseEi:100
 !CFGChecksum: @main
_ZN4text5parseEi:500:100
 1: 100
 5: 200 _Z4emitv:200
 6: 200 _Z5flushv:200
 !CFGChecksum: 12345
END
    printf '</script><img/src=x/onerror=document.title=1>"\033[31m\377:300:1\n 1: 1\n 77: 299 absent:299\n !CFGChecksum: 9\n'
  } >app.prof
}
