/* lld's --reproduce. */
#pragma once

#include "replacements.h"

/* The tarball that the line or the environment asks for, or NULL. */
const char *pm_reproducer_path(const pm_line *line);

/* Rewrites the tarball that lld wrote, so that stock lld replays this link from it. */
bool pm_reproducer_amend(const char *tarball, const pm_replacements *replacements, const pm_scratch *scratch,
                         pm_error *error);
