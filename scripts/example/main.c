#include "calc.h"

#include <stdio.h>
#include <stdlib.h>

void fail(const char *message, const char *subject) {
  fprintf(stderr, "calc: %s %s\n", message, subject);
  exit(1);
}

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) {
    const char *text = argv[i];
    evaluate(read_expression(&text));
  }
  return 0;
}
