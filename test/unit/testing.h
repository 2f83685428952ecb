/* What every unit test needs: cmocka, and an arena that lives as long as the test program. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "support/arena.h"

/* Defines a test that uses no cmocka state. */
#define TEST(name) static void name(void **)

pm_arena *test_arena(void);
