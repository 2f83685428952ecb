/* Demangles a symbol, whatever its language, with and without its parameters. */
#include "driver.h"

#include <demangle.h>
#include <stdlib.h>
#include <string.h>

uint64_t process_line(const char *line, size_t size) {
  char *name = cplus_demangle(line, DMGL_AUTO | DMGL_ANSI | (size % 4 ? DMGL_PARAMS : 0));
  uint64_t length = name ? strlen(name) : 0;
  free(name);
  return length;
}
