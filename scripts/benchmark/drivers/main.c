/* usage: program INPUT ROUNDS. Feeds each line of the input to the driver, and prints a checksum. */
#include "driver.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  FILE *input = argc == 3 ? fopen(argv[1], "r") : NULL;
  if (!input) {
    fputs("usage: program INPUT ROUNDS\n", stderr);
    return 2;
  }
  char *line = NULL;
  size_t capacity = 0;
  uint64_t checksum = 0;
  for (long rounds = strtol(argv[2], NULL, 10); rounds > 0 && fseek(input, 0, SEEK_SET) == 0; rounds--) {
    for (ssize_t size; (size = getline(&line, &capacity, input)) > 0;) {
      line[size - 1] = '\0';
      checksum = mix(checksum, process_line(line, (size_t)size - 1));
    }
  }
  printf("%016" PRIx64 "\n", checksum);
  free(line);
  return fclose(input);
}
