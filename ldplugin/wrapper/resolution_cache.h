/* Keeps lld's choices in profmend's cache, when the link has one. Trouble with the cache is a miss. */
#pragma once

#include "resolution.h"

bool pm_resolution_recall(const pm_line *line, const pm_linker *lld, pm_resolution *resolution);

/* Call after the stage has run, which makes the cache's folder. */
void pm_resolution_remember(const pm_line *line, const pm_linker *lld, const pm_resolution *resolution);
