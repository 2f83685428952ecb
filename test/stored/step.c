/* The program of the stored files beside it, and with NEW its next release. It makes no calls, so only the
 * old shapes can tell which of the branches is the new one. */
volatile int sink[4];
void step(int x) {
  if (x & 1)
    sink[0] = x * 7 + 3;
#ifdef NEW
  if (x < -9)
    sink[3] = x << 4 | 1;
#endif
  if (x & 2)
    sink[1] = x / 9 - 5;
  sink[2] = x;
}
