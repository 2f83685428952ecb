#include "calc.h"

static value operand(const node *expression) {
  if (expression->kind == NUMBER)
    return expression->number;
  if (expression->kind == VARIABLE)
    return *lookup(expression->name, false);
  return evaluate(expression);
}

static value sequence(const node *first) {
  value last = {0};
  for (const node *step = first; step; step = step->next)
    last = operand(step);
  return last;
}

static value fold(const node *form) {
  value result = operand(form->first);
  for (const node *next = form->first->next; next; next = next->next)
    result = arithmetic(form->name[0], result, operand(next));
  return result;
}

value evaluate(const node *expression) {
  const node *first = expression->first;
  switch (expression->kind) {
  case SET:
    return *lookup(first->name, true) = operand(first->next);
  case IF:
    return operand(is_true(operand(first)) ? first->next : first->next->next);
  case WHILE:
    while (is_true(operand(first)))
      sequence(first->next);
    return (value){0};
  case DO:
    return sequence(first);
  case PRINT:
    print(operand(first));
    return (value){0};
  case ARITHMETIC:
    return fold(expression);
  default:
    return operand(expression);
  }
}
