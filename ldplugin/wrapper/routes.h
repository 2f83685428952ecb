/* The two ways to put the stage into a link. Each sets the linker's exit status, or fails. */
#pragma once

#include "linker.h"

/* gold, GNU ld and mold load profmend's plugin in place of LLVM's. */
bool pm_link_with_plugin(const pm_line *line, const pm_linker *linker, profmend_link *link, int *status,
                         pm_error *error);

/* lld loads no plugins, so the stage runs here, before it. */
bool pm_link_with_lld(const pm_line *line, const pm_linker *linker, profmend_link *link, int *status,
                      pm_error *error);
