#include "names/demangle.h"

#include <libiberty/demangle.h>
#include <string.h>

const char *pm_name_display(pm_arena *arena, const pm_name *name) {
  char *symbol = pm_arena_string(arena, pm_name_spelling(arena, name)), *suffix = strstr(symbol, ".__uniq.");
  if (suffix) {
    const char *rest = suffix + strlen(".__uniq.");
    rest += strspn(rest, "0123456789");
    memmove(suffix, rest, strlen(rest) + 1);
  }
  char *demangled = cplus_demangle(symbol, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP);
  const char *display = demangled ? pm_arena_string(arena, demangled) : symbol;
  free(demangled);
  return display;
}
