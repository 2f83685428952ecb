/* The demo's program: an interpreter for a small language of parenthesised expressions. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct value {
  bool is_real;
  union {
    long integer;
    double real;
  };
} value;

typedef enum kind { NUMBER, VARIABLE, SET, IF, WHILE, DO, PRINT, ARITHMETIC } kind;

typedef struct node {
  kind kind;
  char name[16];
  value number;
  struct node *first, *next;
} node;

_Noreturn void fail(const char *message, const char *subject);

node *read_expression(const char **text);

value *lookup(const char *name, bool may_create);

value arithmetic(char operation, value left, value right);
bool is_true(value condition);
void print(value shown);

value evaluate(const node *expression);
