# The versions of target_clones, OpenMP regions and the parts of a coroutine each get their counts.
# shellcheck source=weights.bash
source "$(dirname "$0")/weights.bash"

grep -q sse4_2 /proc/cpuinfo || skip "the processor lacks SSE4.2"
cat >clones.c <<'END'
void note(long), rare(long);
__attribute__((target_clones(EXTRA "sse4.2", "default"))) void kern(long x) {
  if (x % 50 == 0)
    rare(x);
  else
    note(x);
  note(1);
}
int main(void) {
  for (long i = 0; i < 15000000; i++)
    kern(i);
}
END

# region TRIPS CONDITION
region() {
  printf '#pragma omp parallel for\n  for (long x = 0; x < %s; x++) {\n    if (%s)\n      rare(x);\n    else\n      note(x);\n    note(1);\n  }\n' "$@"
}
regions() {
  echo 'void note(long), rare(long); volatile long trips = 15000000;'
  echo 'int main(void) { long n = trips;'
  [ "$1" = old ] || region 'n / 1000' 'x % 2 == 0'
  region n 'x % 50 == 0'
  region n '(x & 3) == 1'
  echo '}'
}
# The two calls of the OpenMP runtime that a static loop makes do nothing with one thread.
cat >runtime.c <<'END'
void __kmpc_fork_call(void *place, int count, void (*region)(int *, int *, void *), void *shared) {
  int thread = 0;
  region(&thread, &thread, shared);
}
void __kmpc_for_static_init_8(void) {}
void __kmpc_for_static_fini(void) {}
END
clang -O2 -c runtime.c

cat >coroutine.cc <<'END'
#include <coroutine>
extern "C" void note(long), rare(long);
struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<> handle;
};
__attribute__((noinline)) Task count(long n) {
  for (long i = 0; i < n; i++) {
    if (i % 50 == 0)
      rare(i);
    else
      note(i);
    co_await std::suspend_always{};
  }
}
int main() {
  for (Task task = count(15000000); !task.handle.done();)
    task.handle.resume();
}
END

for kind in probes lines; do
  compile $kind -DEXTRA= clones.c leaf.c
  link_with lld clones.o leaf.o -o old
  record ./old
  # A new version renumbers the others.
  for extra in '' '"sse3",'; do
    compile $kind -DEXTRA="$extra" clones.c
    relink lld clones.o leaf.o
    loses_under 2
    weighs clones.o.4.opt.bc 'kern\.sse4\.2\.\d' 0 10
    is_neutral clones.o.4.opt.bc 'kern\.default\.\d'
  done

  regions old >regions.c
  compile $kind -fopenmp regions.c
  link_with lld regions.o runtime.o leaf.o -o old
  record ./old
  regions new >regions.c
  compile $kind -fopenmp regions.c
  relink lld regions.o runtime.o leaf.o
  loses_under 2
  is_neutral regions.o.4.opt.bc 'main\.omp_outlined'
  weighs regions.o.4.opt.bc 'main\.omp_outlined\.1' 0 10
  weighs regions.o.4.opt.bc 'main\.omp_outlined\.2' 15 35

  # Under full LTO a coroutine is split before the link.
  for lto in thin full; do
    compile $kind -std=c++20 -fno-exceptions -flto=$lto coroutine.cc
    link_with lld coroutine.o leaf.o -lstdc++ -o old
    record ./old
    relink lld coroutine.o leaf.o -lstdc++
    loses_under 5
    weighs "$([ $lto = thin ] && echo coroutine.o.4.opt.bc || echo new.0.4.opt.bc)" '_Z5countl\.resume' 0 10
  done
done
