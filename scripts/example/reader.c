#include "calc.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char SPACE[] = " \n";

static void read_word(const char **text, node *into) {
  size_t length = strcspn(*text, "() \n");
  if (!length || length >= sizeof into->name)
    fail("expected a short word at", *text);
  memcpy(into->name, *text, length);
  *text += length;
}

static kind kind_of_form(const char *name) {
  static const char *const keywords[] = {
      [SET] = "set", [IF] = "if", [WHILE] = "while", [DO] = "do", [PRINT] = "print"};
  kind found = SET;
  while (found < ARITHMETIC && strcmp(keywords[found], name) != 0)
    found++;
  return found;
}

node *read_expression(const char **text) {
  node *expression = calloc(1, sizeof *expression);
  if (!expression)
    fail("out of memory at", *text);
  *text += strspn(*text, SPACE);
  bool is_form = **text == '(';
  *text += is_form;
  read_word(text, expression);
  if (!is_form) {
    expression->kind = isdigit((unsigned char)expression->name[0]) ? NUMBER : VARIABLE;
    expression->number.integer = strtol(expression->name, NULL, 10);
    return expression;
  }
  expression->kind = kind_of_form(expression->name);
  for (node **last = &expression->first; *(*text += strspn(*text, SPACE)) != ')'; last = &(*last)->next)
    *last = read_expression(text);
  ++*text;
  return expression;
}
