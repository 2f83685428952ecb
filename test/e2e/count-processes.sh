# Counts stay exact across threads, processes and libraries, and however a call or a process ends.
# shellcheck source=counting.bash
source "$(dirname "$0")/counting.bash"

echo 'void in_library(void) { sink++; }' >library.c
echo 'void in_plugin(void) { sink++; }' >plugin.c
cat >app.c <<'END'
#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>
#define COUNTED(name) KEEP void name(void) { sink++; }
#define REPEAT(times) for (long i = 0; i < times; i++)
COUNTED(in_thread) COUNTED(in_child) COUNTED(after_exec) COUNTED(before_jump) COUNTED(after_jump)
void in_library(void);
static jmp_buf escape;
KEEP void *run_thread(void *unused) { REPEAT(200000) in_thread(); return unused; }
KEEP void may_jump(long i) { if (i % 4 == 0) longjmp(escape, 1); }
KEEP void jump_around(long i) { before_jump(); may_jump(i); if (sink != -1) after_jump(); }
__attribute__((target_clones("default", "sse4.2"))) void resolved_early(void) { sink++; }
int main(int argc, char **argv) {
  if (argc > 1)
    return after_exec(), 0;
  pthread_t threads[4];
  REPEAT(5) {
    REPEAT(4) pthread_create(&threads[i], NULL, run_thread, NULL);
    REPEAT(4) pthread_join(threads[i], NULL);
  }
  for (int end = 0; end < 4; end++)
    if (!fork()) {
      REPEAT(200000) in_child();
      if (end == 0) _exit(0);
      if (end == 1) raise(SIGKILL);
      if (end == 2) raise(SIGSEGV);
      execl(argv[0], argv[0], "again", NULL);
    }
  REPEAT(200000) in_child();
  while (wait(NULL) > 0)
    ;
  for (volatile long i = 0; i < 100; i++)
    if (!setjmp(escape))
      jump_around(i);
  REPEAT(7) in_library();
  REPEAT(30) {
    void *plugin = dlopen("./plugin.so", RTLD_NOW);
    ((void (*)(void))dlsym(plugin, "in_plugin"))();
    dlclose(plugin);
  }
  resolved_early();
}
END
[ "$(uname -m)" = x86_64 ] || sed -i 's/__attribute__((target_clones.*)))//' app.c
ulimit -c 0
clang "${COUNT_CFLAGS[@]}" -fPIC -fno-unique-internal-linkage-names -c library.c plugin.c app.c
for linker in lld bfd; do
  link_with $linker count=yes -shared library.o -o library.so
  link_with $linker count=yes -shared plugin.o -o plugin.so
  link_with $linker count=yes app.o ./library.so -o app
  rm -rf profmend-counts
  ./app
  count --from=profmend-counts
  entered app.prof in_thread 4000000
  entered app.prof in_child 1000000
  entered app.prof after_exec 1
  entered app.prof before_jump 100
  entered app.prof after_jump 75
  expect app.prof '^ [0-9]+: 75 after_jump:75$'
  entered app.prof in_library 7
  entered app.prof in_plugin 30
  (($(find profmend-counts -type f | wc -l) < 20)) || fail "files are not used again: $(ls profmend-counts)"
done

cat >throw.cc <<'END'
struct guard { ~guard() { sink++; } };
extern "C" KEEP void thrower(int i) { if (i % 5 == 0) throw i; }
extern "C" KEEP void after_throw() { sink++; }
extern "C" KEEP void caught() { sink++; }
extern "C" KEEP void middle(int i) { guard held; thrower(i); if (sink != -1) after_throw(); }
int main() {
  for (int i = 0; i < 100; i++)
    try { middle(i); } catch (int) { caught(); }
}
END
for lto in thin full; do
  clang "${COUNT_CFLAGS[@]}" -flto=$lto -c throw.cc
  link_with lld count=yes -static throw.o -lstdc++ -o throw
  count ./throw
  expect app.prof '^ [0-9]+: 80 after_throw:80$'
  entered app.prof caught 20
done

[ "$(uname -m)" = x86_64 ] || exit 0
cat >arm.c <<'END'
#include <pthread.h>
KEEP void target(void) { sink++; }
void (*volatile pointer)(void) = target;
void *run(void *unused) { for (int i = 0; i < 500; i++) pointer(); return unused; }
int main(void) { pthread_t thread; pthread_create(&thread, 0, run, 0); run(0); pthread_join(thread, 0); }
END
arm=(--target=aarch64-linux-gnu -mbranch-protection=standard)
clang "${COUNT_CFLAGS[@]}" "${arm[@]}" -c arm.c
link_with lld count=yes "${arm[@]}" -static arm.o -o arm
count --sampler=counters qemu-aarch64 ./arm
entered app.prof target 1000
expect app.prof ' target:500$'
