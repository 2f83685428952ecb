#include "calc.h"

#include <math.h>
#include <stdio.h>

static double as_real(value number) {
  return number.is_real ? number.real : (double)number.integer;
}

static value on_reals(char operation, double left, double right) {
  switch (operation) {
  case '+':
    return (value){true, .real = left + right};
  case '-':
    return (value){true, .real = left - right};
  case '*':
    return (value){true, .real = left * right};
  case '/':
    return (value){true, .real = left / right};
  case '%':
    return (value){true, .real = fmod(left, right)};
  case '<':
    return (value){.integer = left < right};
  default:
    fail("unknown operation", (char[]){operation, 0});
  }
}

/* False when the result is no integer. */
static bool on_integers(char operation, long left, long right, long *result) {
  switch (operation) {
  case '+':
    return !__builtin_add_overflow(left, right, result);
  case '-':
    return !__builtin_sub_overflow(left, right, result);
  case '*':
    return !__builtin_mul_overflow(left, right, result);
  case '/':
    *result = right > 0 ? left / right : 0;
    return right > 0 && left % right == 0;
  case '%':
    *result = right > 0 ? left % right : 0;
    return right > 0;
  case '<':
    *result = left < right;
    return true;
  default:
    return false;
  }
}

value arithmetic(char operation, value left, value right) {
  long result = 0;
  if (!left.is_real && !right.is_real && on_integers(operation, left.integer, right.integer, &result))
    return (value){.integer = result};
  return on_reals(operation, as_real(left), as_real(right));
}

bool is_true(value condition) {
  return condition.is_real ? condition.real != 0 : condition.integer != 0;
}

void print(value shown) {
  printf("%.17g\n", as_real(shown));
}
