#!/usr/bin/env bash
# Sanitizers and control-flow integrity still catch what they should.
# shellcheck source=test/e2e/linking.bash
source "$(dirname "$0")/linking.bash"

cat >main.cpp <<'EOF'
struct Base { virtual int get(); };
struct Other { virtual int get(); };
Base *base();
Other *other();
int call(int (*)(int)), twice(int), overflow(int);
long wrong_type(long, long);
int main(int argc, char **argv) {
  switch (*argv[1]) {
  case 'v': return reinterpret_cast<Base *>(other())->get();
  case 'i': return call(reinterpret_cast<int (*)(int)>(wrong_type));
  case 'o': return overflow(argc + 2);
  }
  return base()->get() + call(twice);
}
EOF
cat >parts.cpp <<'EOF'
struct Base { virtual int get(); };
struct Other { virtual int get(); };
struct Derived : Base { int get() override { return 0; } };
int Base::get() { return 1; }
int Other::get() { return 0; }
Base *volatile the_base = new Derived;
Other *volatile the_other = new Other;
Base *base() { return the_base; }
Other *other() { return the_other; }
int twice(int x) { return 2 * x; }
long wrong_type(long, long) { return 0; }
int call(int (*function)(int)) { int (*volatile hidden)(int) = function; return hidden(0); }
int overflow(int index) { int *volatile four = new int[4](); return *(volatile int *)&four[index] & 0; }
EOF

# build LINKER FLAG...: with a profile that is wrong about the indirect calls, among much else.
build() {
  link "$1" --driver-mode=g++ "${@:2}" "$(option profile=random.prof)" main.o parts.o -o app
  reject link.log ' 100.0% lost'
  ./app fine
}

compile() {
  clang++ -O2 "${PROBES[@]}" "$@" -c main.cpp parts.cpp
  random_profile 1 main.o parts.o >random.prof
}

traps() {
  local status=0
  (./app "$1" || exit $?) 2>/dev/null || status=$?
  ((status > 128)) || fail "the check of '$1' did not fire: status $status"
}

for mode in thin full; do
  cfi=("-flto=$mode" -fvisibility=hidden -fsanitize=cfi -fwhole-program-vtables)
  compile "${cfi[@]}"
  for linker in "${LINKERS[@]}"; do
    build "$linker" "${cfi[@]}"
    traps virtual
    traps indirect
  done
done

sanitizers=(-flto=thin "-fsanitize=address,undefined" -fno-sanitize-recover=all)
compile "${sanitizers[@]}"
for linker in "${LINKERS[@]}"; do
  build "$linker" "${sanitizers[@]}"
  refused 'heap-buffer-overflow' ./app overflow
  refused 'through pointer to incorrect function type' ./app indirect
done
