#!/usr/bin/env bash
# Inside a function, counts follow blocks and calls through each kind of edit, for probes and for lines.
# shellcheck source=matching.bash
source "$(dirname "$0")/matching.bash"

cat >app.c <<'END'
#define KEEP __attribute__((noinline))
volatile int sink[8], failed;
KEEP void foo(int x) { sink[0] = x; }
KEEP void bar(int x) { sink[1] = x; }
void (*volatile hook)(int) = foo;
//+ #define GUARD if (failed) __builtin_trap()

KEEP void shifted(int x) {
//+   GUARD;
  if (x % 3 == 0)
    foo(x);
//-   if (failed)
//-     sink[2] = 0;
  if (x % 10 == 0)
    bar(x);
  sink[3] = 1;
}

KEEP void same_checksum(int x) {
//-   if (x % 4 == 0)
//-     foo(x);
//-   else
//-     bar(x);
//+   if (x % 4 != 0)
//+     bar(x);
//+   else
//+     foo(x);
  sink[3] = 1;
}

KEEP void many_calls(int x) {
  if (x % 2 == 0)
    foo(x);
  sink[2] = 1;
//+   if (failed)
//+     bar(x);
  if (x % 5 == 0)
    foo(x);
  sink[3] += 2;
  if (x % 11 == 0)
    foo(x);
  sink[4] ^= 3;
}

KEEP void indirect(int x) {
//+   GUARD;
  if (x % 6 == 0)
    hook(x);
  sink[2] = 1;
}

KEEP void no_calls(int x) {
//+   GUARD;
  for (int i = x & 3; i; i--) {
    if (x & 4)
      sink[4] = i;
    else
      sink[5] += 3;
    sink[6] ^= 1;
  }
  sink[2] = 1;
}

KEEP void inverted(int x) {
//-   if (x % 8 == 0)
//-     sink[4] = sink[3] * 7;
//-   else
//-     sink[5] |= x >> 2, sink[6] = 1;
//+   if (x % 8 != 0)
//+     sink[5] |= x >> 2, sink[6] = 1;
//+   else
//+     sink[4] = sink[3] * 7;
  sink[2] = 1;
}

KEEP void cases(int x) {
  switch (x & x >> 3 & 7) {
//+   case 5: sink[5] *= 3; sink[0] = 5; break;
//+   case 3: sink[3] -= x; sink[1] = 3; break;
  case 0: sink[0] += 1; sink[2] = 0; break;
  case 1: sink[1] ^= 2; sink[3] = 1; break;
//-   case 3: sink[3] -= x; sink[1] = 3; break;
  case 4: sink[4] |= 8; sink[5] = 4; break;
//-   case 5: sink[5] *= 3; sink[0] = 5; break;
  }
  sink[7] = 1;
}

KEEP void threaded(const char *code) {
  static void *const labels[] = {&&stop, &&add, &&flip, &&call,
//+     &&added,
  };
  goto *labels[*code++];
//+ added: sink[6] = sink[5] / 3; goto *labels[*code++];
add: sink[2] += 5; goto *labels[*code++];
flip: sink[3] ^= 6; goto *labels[*code++];
call: bar(1); goto *labels[*code++];
stop: sink[7] = 1;
}

//+ KEEP void added_leaf(int x) { sink[7] = x; }
KEEP void grows(int x) {
  if (x % 3)
//+     added_leaf(x),
    foo(x);
  sink[2] = 1;
}

const char *volatile program = "\1\1\2\1\3\1\2\1";
int main(void) {
  for (int i = 0; i < 3000; i++) {
    shifted(i), same_checksum(i), many_calls(i), indirect(i), no_calls(i);
    inverted(i), cases(i), threaded(program), grows(i);
  }
}
END
sed -e '\|^//+|d' -e 's|^//- ||' app.c >old.c
sed -e '\|^//-|d' -e 's|^//+ ||' app.c >new.c

# Without the old code, blocks that hold no call and trade places cannot be told apart.
by_calls=(shifted same_checksum many_calls indirect)
by_code=(no_calls inverted cases threaded)

build_version old "${CFLAGS[@]}" ../old.c
build_version new "${CFLAGS[@]}" ../new.c
mend_and_compare -- "${by_calls[@]}" no_calls grows added_leaf
mend_and_compare --binary old.shapes -- "${by_calls[@]}" "${by_code[@]}" grows added_leaf

build_version old "${LINE_CFLAGS[@]}" ../old.c
build_version new "${LINE_CFLAGS[@]}" ../new.c
mend_and_compare -- "${by_calls[@]}"
mend_and_compare --binary old.shapes -- "${by_calls[@]}" "${by_code[@]}"
