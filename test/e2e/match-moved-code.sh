#!/usr/bin/env bash
# Counts follow code that moves between functions, and no sample is used twice.
# shellcheck source=matching.bash
source "$(dirname "$0")/matching.bash"

cat >app.c <<'END'
#define KEEP __attribute__((noinline))
volatile int sink[8];
KEEP void a(int x) { sink[0] = x; }
KEEP void b(int x) { sink[1] = x; }
KEEP void c(int x) { sink[2] = x; }
#define PART(x) if (x % 5 == 0) { a(x); sink[3] = 7; } else if (x % 5 == 1) { b(x); sink[4] += 9; } sink[5] ^= 1
#define REST(x) if (x & 8) { c(x); sink[6] = 2; } sink[7] |= 4

#if NEW
KEEP void extracted_helper(int x) { PART(x); }
KEEP void extracted_from(int x) { if (x & 1) extracted_helper(x); REST(x); }
KEEP void inlined_into(int x) { if (x % 3) { PART(x); } REST(x); }
KEEP void wrapped_body(int x) { PART(x); REST(x); }
KEEP void wrapped(int x) { wrapped_body(x); sink[0] = 0; }
KEEP void unwrapped(int x) { REST(x); PART(x); }
KEEP void split_front(int x) { PART(x); }
KEEP void split_back(int x) { REST(x); }
KEEP void split_user(int x) { split_front(x); split_back(x); sink[0] = 0; }
KEEP void merged(int x) { PART(x); REST(x); }
KEEP void merged_user(int x) { if (x & 1) merged(x); sink[0] = 0; if (x & 2) merged(x); sink[1] = 0; }
#else
KEEP void extracted_from(int x) { if (x & 1) { PART(x); } REST(x); }
KEEP void gone_helper(int x) { PART(x); }
KEEP void inlined_into(int x) { if (x % 3) gone_helper(x); REST(x); }
KEEP void wrapped(int x) { PART(x); REST(x); }
KEEP void unwrapped_body(int x) { REST(x); PART(x); }
KEEP void unwrapped(int x) { unwrapped_body(x); sink[0] = 0; }
KEEP void whole(int x) { PART(x); REST(x); }
KEEP void split_user(int x) { whole(x); sink[0] = 0; }
KEEP void first_copy(int x) { PART(x); REST(x); }
KEEP void second_copy(int x) { PART(x); REST(x); }
KEEP void merged_user(int x) { if (x & 1) first_copy(x); sink[0] = 0; if (x & 2) second_copy(x); sink[1] = 0; }
#endif

int main(void) {
  for (int i = 0; i < 3000; i++) {
    extracted_from(i);
    inlined_into(i);
    wrapped(i);
    unwrapped(i);
    split_user(i);
    merged_user(i);
  }
}
END
build_version old "${CFLAGS[@]}" ../app.c
build_version new "${CFLAGS[@]}" ../app.c
mend_and_compare -- extracted inlined_into wrapped split merged a b c
mend_and_compare --binary old.shapes -- extracted inlined_into wrapped split merged a b c
