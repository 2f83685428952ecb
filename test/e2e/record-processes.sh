# Threads, forks, programs that a script starts and shared libraries all reach one profile.
# shellcheck source=record.bash
source "$(dirname "$0")/record.bash"

echo 'void in_library(void) { spin(60); }' >library.c
echo 'void in_plugin(void) { spin(60); }' >plugin.c
cat >app.c <<'END'
#include <dlfcn.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>
void in_library(void);
KEEP void *in_thread(void *unused) { spin(60); return unused; }
KEEP void in_child(void) { spin(60); }
KEEP void after_exec(void) { spin(60); }
void *replace(void *program) { execl(program, program, "again", NULL); _exit(1); }
int main(int argc, char **argv) {
  if (argc > 1)
    return after_exec(), 0;
  pthread_t thread;
  if (!fork())
    in_child(), _exit(0);
  pthread_create(&thread, NULL, in_thread, NULL);
  in_library();
  pthread_join(thread, NULL);
  wait(NULL);
  ((void (*)(void))dlsym(dlopen("./plugin.so", RTLD_NOW), "in_plugin"))();
  pthread_create(&thread, NULL, replace, argv[0]);
  pause();
}
END
mkdir "a földer"
build "a földer/library.so" -shared -fPIC -fuse-ld=lld library.c
build plugin.so -shared -fPIC plugin.c
build app -fPIE -pie app.c "$PWD/a földer/library.so"

record -o all.prof -- sh -c './app; true' 2>log
for function in in_thread in_child in_library in_plugin after_exec; do
  expect all.prof "^$function:[1-9]"
done
expect log 'with shapes'

# One binary can be picked, and a stripped one read from its copy.
mkdir debug
cp plugin.so debug
llvm-strip plugin.so
record -o one.prof --binary=debug/plugin.so -- ./app 2>log
expect one.prof '^in_plugin:[1-9]'
reject one.prof in_thread
