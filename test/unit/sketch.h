/* Programs for tests and fuzzers, sketched in the text format of profiles:
 *
 *   main:0:7          a definition, whose type is 7
 *    1: 5             a block of 5 instructions
 *    2: 1 foo:0       a direct call
 *    3: 1 *:7         an indirect call of type 7
 *    4: bar:0         an inlined body
 *     1: 3
 *    5: vtables V:0   a vtable that exists
 *    !Attributes: 1   it cannot be inlined
 *    !CFGChecksum: 9
 *
 * A callee with no definition is declared. Each site is led by the block before it, and blocks follow one
 * another in a line. */
#pragma once

#include "profile/profile.h"
#include "shape/program.h"

pm_program *test_program_from_sketch(const pm_profile *sketch);
