#!/usr/bin/env bash
# Whatever the profile, a program that leans on the language and the linker still works.
# shellcheck source=test/e2e/linking.bash
source "$(dirname "$0")/linking.bash"

cat >shared.h <<'EOF'
#include <coroutine>
#include <cstdio>
struct Failure { int code; };
struct Guard { int &steps; ~Guard() { steps++; } };
struct Shape { virtual int sides() const = 0; virtual ~Shape() = default; };
template <int N> struct Polygon : Shape { int sides() const override { return N; } };
inline int next_ticket() { static int tickets; return ++tickets; }
struct Counter {
  struct promise_type {
    int value;
    Counter get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int next) { value = next; return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<promise_type> handle;
};
Counter count_to(int limit);
Shape *make_shape(int sides);
int risky(int value, int &steps), other_ticket();
EOF
cat >library.cpp <<'EOF'
#include "shared.h"
Counter count_to(int limit) { for (int i = 1; i <= limit; i++) co_yield i; }
Shape *make_shape(int sides) { if (sides == 3) return new Polygon<3>; return new Polygon<4>; }
int risky(int value, int &steps) { Guard guard{steps}; if (value % 3 == 0) throw Failure{value}; return value; }
int other_ticket() { return next_ticket(); }
EOF
cat >tricks.c <<'EOF'
#include <setjmp.h>
#include <stdarg.h>
static int slow(int x) { return x + 100; }
void *choose(void) { return slow; }
int chosen(int) __attribute__((ifunc("choose")));
int original(int x) { return x * 5; }
int aliased(int) __attribute__((alias("original")));
__attribute__((weak)) int overridden(void) { return -1; }
int absent(void) __attribute__((weak));
int has_absent(void) { return absent ? absent() : 0; }
__asm__(".globl from_assembly\n.type from_assembly, @object\n.data\nfrom_assembly: .long 77\n.text");
int opaque(int x) { __asm__ volatile("" : "+r"(x)); return x; }
int twin_a(int x) { return opaque(x) * 7 + 1; }
int twin_b(int x) { return opaque(x) * 7 + 1; }
static _Thread_local int local = 9;
int started;
__attribute__((constructor)) static void start(void) { started = local; }
static jmp_buf back;
static void leave(int x) { longjmp(back, x); }
int jump(int x) { int got = setjmp(back); if (!got) leave(x); return got; }
int total(int count, ...) { va_list list; va_start(list, count); int sum = 0; while (count--) sum += va_arg(list, int); va_end(list); return sum; }
int interpret(const unsigned char *code) {
  static void *const steps[] = {&&stop, &&add, &&twice};
  int value = 0;
  goto *steps[*code++];
add: value++; goto *steps[*code++];
twice: value *= 2; goto *steps[*code++];
stop: return value;
}
int (*volatile const table[])(int) = {slow, original, twin_a};
EOF
cat >native.c <<'EOF'
int overridden(void) { return 11; }
int wrapped(int x) { return x; }
int original(int);
int calls_back(int x) { return original(x); }
EOF
cat >main.cpp <<'EOF'
#include "shared.h"
extern "C" {
int chosen(int), aliased(int), overridden(), has_absent(), twin_a(int), twin_b(int), jump(int), total(int, ...);
int interpret(const unsigned char *), wrapped(int), __real_wrapped(int), calls_back(int);
extern int from_assembly, started, (*volatile const table[])(int);
int __wrap_wrapped(int x) { return __real_wrapped(x) + 1000; }
int exported() { return 1; }
int hidden() { return 2; }
}
int main() {
  int steps = 0, caught = 0, yielded = 0, sides = 0, called = 0;
  for (int i = 0; i < 10; i++)
    try { risky(i, steps); } catch (Failure &failure) { caught += failure.code; }
  Counter counter = count_to(4);
  for (counter.handle(); !counter.handle.done(); counter.handle()) yielded += counter.handle.promise().value;
  counter.handle.destroy();
  for (int i = 0; i < 6; i++) { Shape *shape = make_shape(3 + i % 2); sides += shape->sides(); delete shape; called += table[i % 3](i); }
  next_ticket();
  std::printf("%d %d %d %d %d %d\n", steps, caught, yielded, sides, called, other_ticket());
  std::printf("%d %d %d %d %d %d\n", chosen(1), aliased(2), overridden(), has_absent(), from_assembly, started);
  std::printf("%d %d %d %d %d %d\n", twin_a(1) + twin_b(2), jump(4), total(3, 1, 2, 3),
              interpret((const unsigned char *)"\1\2\2\1"), wrapped(1), calls_back(3));
}
EOF
cat >expected.txt <<'EOF'
10 18 10 21 279 2
101 10 11 0 77 9
23 4 6 5 1001 15
EOF
echo 'V1 { global: exported; local: *; };' >versions.map
clang -O2 -c native.c
flags=(-O2 -g -gsplit-dwarf -fpseudo-probe-for-profiling -ffunction-sections -fPIC)
seed=0

for mode in thin full; do
  clang++ -std=c++20 "${flags[@]}" -flto=$mode -c main.cpp library.cpp
  clang "${flags[@]}" -flto=$mode -c tricks.c
  for linker in "${LINKERS[@]}"; do
    random_profile $((++seed)) main.o library.o tricks.o >random.prof
    icf=-Wl,--icf=safe
    [ "$linker" != bfd ] || icf=-Wl,-O1
    link "$linker" --driver-mode=g++ "${flags[@]}" -flto=$mode "$(option profile=random.prof)" main.o library.o \
      tricks.o native.o $icf -Wl,--gc-sections,--wrap=wrapped,--export-dynamic,--version-script=versions.map -o app
    reject link.log ' 100.0% lost'
    ./app | diff expected.txt - || fail "$linker, $mode LTO, seed $seed"
    nm -D --defined-only app >exports.txt
    expect exports.txt ' exported@@V1$'
    reject exports.txt hidden
  done
done
