/* The linker's --dependency-file. */
#pragma once

#include "common/line.h"
#include "scratch.h"

/* Adds the paths to the file, if the line asks for one, and takes out the link's temporary files. */
bool pm_dependencies_amend(const pm_line *line, const pm_scratch *scratch, pm_words paths, pm_error *error);
