#include "calc.h"

enum { SLOTS = 64 };

static struct {
  const char *name;
  value content;
} slots[SLOTS];

static unsigned hash(const char *name) {
  unsigned sum = 0;
  while (*name)
    sum = (sum * 31) + (unsigned char)*name++;
  return sum;
}

static bool same(const char *a, const char *b) {
  while (*a && *a == *b) {
    a++;
    b++;
  }
  return *a == *b;
}

value *lookup(const char *name, bool may_create) {
  unsigned start = hash(name);
  for (unsigned step = 0; step < SLOTS; step++) {
    unsigned slot = (start + step) % SLOTS;
    if (!slots[slot].name) {
      if (!may_create)
        fail("no variable is called", name);
      slots[slot].name = name;
    }
    if (same(slots[slot].name, name))
      return &slots[slot].content;
  }
  fail("no room for", name);
}
