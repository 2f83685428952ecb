/* Compiled by scripts/fuzz into seeds: it has inlining, a loop, a switch and an indirect call. */
static int twice(int value) {
  return value > 9 ? value : 2 * value;
}

int (*volatile hook)(int) = twice;

int main(int argc, char **argv) {
  int sum = 0;
  for (int i = 0; i < argc; i++)
    switch (*argv[i]) {
    case 'a':
      sum += twice(i);
      break;
    case 'b':
      sum += hook(i);
      break;
    default:
      sum--;
    }
  return sum;
}
