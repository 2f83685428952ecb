#include "names/demangle.h"
#include "names/suffixes.h"

#include <libiberty/demangle.h>
#include <setjmp.h>
#include <string.h>

/* The demangler's stack grows with the symbol, and its output can grow exponentially. */
enum { SYMBOL_LIMIT = 8 << 10, TEXT_LIMIT = 32 << 10, CLOSING_LIMIT = 4 };

typedef struct output {
  char text[TEXT_LIMIT + 1];
  size_t length;
  jmp_buf when_full;
} output;

static void append(const char *piece, size_t size, void *user) {
  output *out = user;
  size_t room = TEXT_LIMIT - out->length, taken = PM_MIN(size, room);
  memcpy(out->text + out->length, piece, taken);
  out->length += taken;
  if (taken < size)
    longjmp(out->when_full, 1); /* The callback demanglers own no heap memory. */
}

static bool demangle(const char *symbol, int options, output *out) {
  if (setjmp(out->when_full))
    return true;
  out->length = 0;
  if (rust_demangle_callback(symbol, 0, append, out))
    return true;
  out->length = 0;
  return cplus_demangle_v3_callback(symbol, options | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT, append, out);
}

/* Clang mangles a template parameter's own type ("Tn") and constraints ("Tk", "Q"), which libiberty cannot
 * read. They follow the function's name, so the symbol is closed off before them. */
static bool demangle_start(char *symbol, output *out, size_t *used) {
  for (char *cut = symbol; (cut = strpbrk(cut + 1, "TQ"));) {
    if ((*cut == 'T' && cut[1] != 'n' && cut[1] != 'k') || strnlen(cut, CLOSING_LIMIT + 1) <= CLOSING_LIMIT)
      continue;
    char saved[CLOSING_LIMIT + 1];
    memcpy(saved, cut, sizeof saved);
    memset(cut, 0, sizeof saved);
    *used = (size_t)(cut - symbol);
    for (int i = 0; i < CLOSING_LIMIT; i++) {
      cut[i] = 'E';
      if (demangle(symbol, 0, out))
        return true;
    }
    memcpy(cut, saved, sizeof saved);
  }
  return false;
}

pm_demangled pm_name_demangle(pm_arena *arena, const pm_name *name) {
  const char *spelling = pm_name_spelling(arena, name);
  size_t length = strcspn(spelling, "."), used = length;
  /* Rust's legacy scheme has dots inside a symbol, and puts suffixes after the closing E. */
  const char *rust_end = strstr(spelling, "..") ? strrchr(spelling, 'E') : NULL;
  if (rust_end)
    length = used = (size_t)(rust_end + 1 - spelling);
  char *symbol = pm_arena_copy(arena, spelling, length);
  pm_demangled result = {symbol, "", spelling + length};
  output out;
  if (*symbol == '_' && length <= SYMBOL_LIMIT &&
      (demangle(symbol, DMGL_PARAMS | DMGL_RET_DROP, &out) || demangle(symbol, 0, &out) ||
       demangle_start(symbol, &out, &used))) {
    result.text = pm_arena_copy(arena, out.text, out.length);
    result.unread = pm_arena_copy(arena, spelling + used, length - used);
  }
  if (!strncmp(result.suffix, PM_UNIQUE_SUFFIX, strlen(PM_UNIQUE_SUFFIX))) {
    result.suffix += strlen(PM_UNIQUE_SUFFIX);
    result.suffix += strspn(result.suffix, "0123456789");
  }
  return result;
}

const char *pm_name_display(pm_arena *arena, const pm_name *name) {
  pm_demangled demangled = pm_name_demangle(arena, name);
  return *demangled.suffix ? pm_arena_format(arena, "%s%s", demangled.text, demangled.suffix)
                           : demangled.text;
}
