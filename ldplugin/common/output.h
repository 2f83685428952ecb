/* What profmend does about the files that the linker writes. */
#pragma once

#include "common/line.h"

#define PM_OBJCOPY "bin/llvm-objcopy"

/* Tells the stage which files the line reads and writes. */
void pm_line_note_files(const pm_line *line, profmend_link *link);

/* Fails when an output would replace an input or another output. Call it before the linker opens any. */
bool pm_line_check_files(const pm_line *line, profmend_link *link, pm_error *error);

/* Under -s, removes the probe sections, which name every function and which linkers leave in. */
bool pm_line_strip_probes(const pm_line *line, pm_error *error);

/* For a link that was cut short, or that failed after the linker had written its output. */
void pm_line_remove_output(const pm_line *line);
