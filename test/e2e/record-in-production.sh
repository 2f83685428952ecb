# A running process can be recorded and left running, and the profile of a stripped binary made elsewhere.
# shellcheck source=record.bash
source "$(dirname "$0")/record.bash"

cat >server.c <<'END'
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>
KEEP void *serve(void *unused) {
  for (int round = 0; round < 10000 && access("stop", F_OK); round++)
    spin(5);
  return unused;
}
int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, serve, NULL);
  fclose(fopen("ready", "w"));
  pthread_join(thread, NULL);
  return 7;
}
END
mkdir built host debug
linked=(-flto=thin -fuse-ld=profmend '-Wl,-plugin-opt=profmend-linker=lld')
build built/server "${linked[@]}" -Wl,--build-id server.c
llvm-objcopy --only-keep-debug built/server debug/server.debug
llvm-objcopy --strip-all -R .pseudo_probe -R .pseudo_probe_desc --add-gnu-debuglink=debug/server.debug built/server host/server

host/server &
server=$!
await ready
if ! profmend record --sampler=software --capture=run --pid=$server --duration=1 2>log; then
  touch stop
  expect log 'cannot trace'
  skip "this user may not attach to a process"
fi
expect /proc/$server/status '^TracerPid:\s0$'
touch stop
status=0
wait $server || status=$?
((status == 7)) || fail "the server ended with status $status"
refused "cannot attach to process $server" record -o app.prof --pid=$server

# has_profile OPTION...
has_profile() {
  rm -f app.prof*
  record -o app.prof --from=run --contexts=no "$@" 2>log
  expect log 'probe-based, with shapes'
  expect app.prof '^serve:[1-9]'
}
refused 'no sample fell in a binary with line tables.*--binary' record -o app.prof --from=run
has_profile --debug-dir=debug
has_profile --binary=debug/server.debug
id=$(llvm-readelf -n built/server | sed -n 's/.*Build ID: //p')
mkdir -p "by-id/.build-id/${id:0:2}"
mv debug/server.debug "by-id/.build-id/${id:0:2}/${id:2}.debug"
has_profile --debug-dir=by-id
rm host/server
refused 'host/server is not on this machine.*--binary' record -o app.prof --from=run
cp built/server renamed
has_profile --binary=renamed

# Another build is refused, with a build id or without one.
sed -i 's/spin(5)/spin(4), spin(1)/' server.c
build server "${linked[@]}" -Wl,--build-id server.c
refused "server is not the build that ran.*$id" record -o app.prof --from=run --binary=server
echo 'int main(void) { spin(TIME); }' >plain.c
build host/plain -Wl,--build-id=none -DTIME=60 plain.c
build built/plain -Wl,--build-id=none '-DTIME=30), spin(30' plain.c
refused 'built/plain is not the build that ran' record -o app.prof --binary=built/plain host/plain

# Code may lie in several segments.
echo 'void far(void) {}' >far.c
echo 'void far(void); KEEP void near(void) { spin(60); } int main(void) { far(); near(); }' >near.c
clang -O2 -mcmodel=large -c far.c
build segments -fuse-ld=lld near.c far.o
record -o app.prof --contexts=no ./segments 2>log
expect app.prof '^near:[1-9]'
