# Each binary of a product passes the gate on its own samples, and a module that cannot take its samples fails it.
# shellcheck source=weights.bash
source "$(dirname "$0")/weights.bash"

cat >library.c <<'END'
static __attribute__((noinline)) long mix(long x) { for (int i = 0; i < 9; i++) x = x % 3 ? x * 5 + 1 : x / 7; return x; }
long work(long x) { return mix(x) + 1; }
END
echo 'long idle(long x) { return x * 3; }' >idle.c
# program CONDITION
program() {
  cat <<END
void note(long), rare(long);
long work(long), idle(long);
int main(int count, char **words) {
  for (long i = 0; i < 3000000; i++) {
    long x = work(i);
    if ($1)
      rare(x);
    else
      note(x);
  }
  return count > 5 && idle(count);
}
END
}
program 'i % 50 == 0' >server.c
program '(i & 3) == 1' >client.c
gate=(profile=app.prof min-matched=95)
for kind in probes lines; do
  compile $kind -fPIC library.c idle.c server.c client.c leaf.c
  link_with lld -shared library.o -o libwork.so
  link_with lld -shared idle.o -o libidle.so
  for name in server client; do link_with lld $name.o leaf.o ./libwork.so ./libidle.so -o $name; done
  record -- sh -c './server && ./client'
  for linker in lld bfd; do
    link_with $linker "${gate[@]}" -shared library.o -o libwork.so 2>link.log
    expect link.log '^profmend: app.prof: samples 100.0% fresh.* lost in libwork.so \(not counting'
    link_with $linker "${gate[@]}" -shared idle.o -o libidle.so 2>link.log
    expect link.log 'all samples are in other binaries than libidle.so'
    reject link.log warning
  done
  relink lld min-matched=95 server.o leaf.o ./libwork.so ./libidle.so
  weighs server.o.4.opt.bc main 0 10
  relink lld min-matched=95 client.o leaf.o ./libwork.so ./libidle.so
  weighs client.o.4.opt.bc main 15 35

  # The profile alone still shows what only another binary's functions call.
  record ./server
  rm app.prof.shapes
  link_with lld "${gate[@]}" -shared library.o -o libwork.so
  link_with lld "${gate[@]}" server.o leaf.o ./libwork.so ./libidle.so -o server
done

compile probes library.c idle.c server.c leaf.c
link_with lld library.o idle.o server.o leaf.o -o server
record ./server
rm app.prof.shapes
for flags in "${LINE_CFLAGS[*]}" "${PROBE_CFLAGS[*]} -fno-lto" '-O2 -flto=thin'; do
  # shellcheck disable=SC2086
  clang $flags -c library.c
  for linker in lld bfd; do
    refused '^profmend: error: server: app.prof: .* under profmend-min-matched=95' \
      link_with $linker "${gate[@]}" library.o idle.o server.o leaf.o -o server
  done
  refused 'under profmend-min-matched=95' profmend report --profile=app.prof --min-matched=95 library.o idle.o server.o leaf.o
done

# The static functions of a native object were never the link's to optimise.
compile lines server.c leaf.c idle.c
compile lines -fno-lto library.c
link_with lld server.o leaf.o library.o idle.o -o server
record ./server
profmend convert --format=text app.prof -o app.txt
sed -E 's/ mix:[0-9]+$//' app.txt >app.prof
link_with lld "${gate[@]}" server.o leaf.o library.o idle.o -o new 2>link.log
expect link.log ' 0.0% lost in new \(not counting'
