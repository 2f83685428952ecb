#!/usr/bin/env bash
# Functions are paired through every kind of rename, from the profile alone, with old shapes, and by MD5 names.
# shellcheck source=matching.bash
source "$(dirname "$0")/matching.bash"

cat >common.h <<'END'
#define KEEP __attribute__((noinline))
extern volatile int sink[8];
// The same code everywhere, so that only names and callers tell these functions apart.
#define BODY(x) if ((x) % 7 < 2) sink[0] = 1; else sink[1] += 2; sink[2] = 3
#if NEW
#define PICK(old, new) new
#else
#define PICK(old, new) old
#endif
END
cat >one.cc <<'END'
#include "common.h"
volatile int sink[8];
KEEP static void twin_static(int x) { BODY(x); }
void other_file(int x);

KEEP void PICK(parse_leaf, read_token)(int x) { BODY(x); }
KEEP void PICK(parse_item, read_entry)(int x) { if (x & 1) PICK(parse_leaf, read_token)(x); sink[3] = x; }
KEEP void new_signature(PICK(int, long) x) { BODY(x); }
namespace PICK(before, after) { struct PICK(Reader, Scanner) { KEEP static void moved_method(int x) { BODY(x); } }; }
namespace library { inline namespace PICK(v8, v9_1) {
PICK(, [[gnu::abi_tag("tag")]]) KEEP void versioned(int x) { BODY(x); }
} }
#if NEW
template <class T> struct Traits { using type = int; };
template <class T, bool Flag = false> KEEP void sibling(int x) { BODY(x); }
template <class T, typename Traits<T>::type Enabled = 0> KEEP void typed_parameter(int x) { BODY(x); }
#else
template <class T> KEEP void sibling(int x) { BODY(x); }
template <class T> KEEP void typed_parameter(int x) { BODY(x); }
#endif
KEEP void rust_function(int) asm(PICK("_ZN5crate13rust_function17h0123456789abcdefE", "_ZN5crate13rust_function17hfedcba9876543210E"));
void rust_function(int x) { BODY(x); }

KEEP void PICK(first_name, unlike)(int x) {
  for (int i = x & 3; i; i--)
    if (x & 4) sink[4] = 5; else if (x & 8) sink[5] *= 3; else sink[6] -= i;
}
void (*volatile only_indirect)(int) = PICK(first_name, unlike);

KEEP void lambdas(int x) {
#if NEW
  auto inserted = [](int x) KEEP { while (x--) sink[7] = x; };
  if (sink[7]) inserted(x);
#endif
  auto a = [](int x) KEEP { BODY(x); };
  auto b = [](int x) KEEP { if (x & 2) sink[4] = 1; sink[5] = 1; };
  if (x % 3) a(x);
  if (x % 5 == 0) b(x);
}

void (*volatile table[])(int) = {sibling<char>, sibling<long>, typed_parameter<int>, rust_function};
int main() {
  for (int i = 0; i < 3000; i++) {
    PICK(parse_item, read_entry)(i);
    new_signature(i * 3);
    if (i % 2) PICK(before::Reader, after::Scanner)::moved_method(i);
    if (i % 3) library::versioned(i);
    if (i % 4) twin_static(i);
    if (i % 9 == 0) other_file(i);
    table[i % 11 % 4](i);
    only_indirect(i);
    lambdas(i);
  }
}
END
cat >two.cc <<'END'
#include "common.h"
KEEP static void twin_static(int x) { BODY(x); }
KEEP void other_file(int x) { twin_static(x); sink[3] = 0; }
END
# The suffix of a static function's name comes from the path of its source.
build_version old "${CFLAGS[@]}" ../one.cc ../two.cc
build_version new "${CFLAGS[@]}" ../new/../one.cc ../new/../two.cc

functions=(read_token read_entry new_signature moved_method versioned sibling typed_parameter rust_function
  twin_static unlike lambdas main)
mend_and_compare -- "${functions[@]}"
mend_and_compare --binary old.shapes -- "${functions[@]}"
reject mended.prof 'parse_leaf|first_name|Reader|2v8'

llvm-profdata merge --sample --extbinary --use-md5 old/app.prof -o hashed.prof
mv hashed.prof old/app.prof
mend_and_compare --binary old.shapes -- "${functions[@]}"
mend_and_compare -- read_token read_entry new_signature
reject mended.prof '^[0-9]+:'
