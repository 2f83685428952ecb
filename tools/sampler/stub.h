#pragma once

#include <Zydis/Zydis.h>

#include "sampler/code.h"

/* Fails, with errno set, where the system allows no memory that is both writable and executable. */
bool pm_stubs_open(pm_stubs *stubs);
void pm_stubs_close(pm_stubs *stubs);

/* NULL when running the instruction could touch anything but its registers and its one memory operand. */
pm_stub *pm_stub_make(pm_stubs *stubs, const ZydisDecodedInstruction *instruction,
                      const ZydisDecodedOperand *operands);

/* The number of the 64-bit general register that holds `name`, or -1. */
int pm_register_number(ZydisRegister name);
