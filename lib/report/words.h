/* What all forms of report say in the same way. */
#pragma once

#include "match/findings.h"

/* Names and paths come from files. This spells as \xNN what is not UTF-8, or could steer a terminal or
 * reorder the text around it. */
const char *pm_printable(pm_arena *arena, const char *text);

/* Demangled and printable. */
const char *pm_name_printable(pm_arena *arena, const pm_name *name);

/* At most `limit` bytes of printable text, ending in "..." if it was cut. */
const char *pm_shortened(pm_arena *arena, const char *text, size_t limit);

/* "12" or "12.3", as in a text profile. */
const char *pm_location_text(pm_arena *arena, pm_location location);

const char *pm_status_word(pm_status status);
const char *pm_site_kind_word(pm_site_kind kind);

/* 0 when `whole` is. */
double pm_percent(double part, double whole);

/* A percentage with one decimal, whatever the host's locale. Only all and nothing show as 100 and 0. */
const char *pm_share_text(pm_arena *arena, double part, double whole);
