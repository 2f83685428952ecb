/* The options that the user gives LLVM's backends, as far as they bear on the stage. */
#pragma once

#include "preinline/fit.h"
#include "support/bytes.h"

/* Each is spelled "-name" or "-name=value". */
typedef PM_VECTOR(const char *) pm_llvm_options;

/* Keeps the option if it changes how a profile is read or applied, and returns whether it does. */
bool pm_llvm_options_add(pm_arena *arena, pm_llvm_options *options, const char *option);

/* The last setting of a switch, or `otherwise`. */
bool pm_llvm_options_switch(const pm_llvm_options *options, const char *name, bool otherwise);

/* The backends' thresholds and inlining for this profile. */
pm_fit_options pm_llvm_options_for_fitting(const pm_llvm_options *options, const pm_profile *profile);

/* Appends the options for LLVM's loader in the worker, each with a zero byte after it. */
void pm_llvm_options_write(const pm_llvm_options *options, pm_buffer *out);
