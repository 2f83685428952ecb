/* The files that lld reads in place of the user's, once their bitcode is rewritten. */
#pragma once

#include "profmend/input.h"
#include "resolution.h"
#include "scratch.h"
#include "support/map.h"

/* An object or archive with bitcode that lld chose. */
typedef struct pm_bitcode_input {
  const char *path; /* As lld spells it. */
  profmend_input *input;
  size_t *modules; /* For each member, its index in the stage plus one, or 0 when it was not chosen. */
  const char *replacement; /* The path of the file that lld reads in its place, or NULL. */
} pm_bitcode_input;

/* Set `arena` and zero the rest. */
typedef struct pm_replacements {
  pm_arena *arena;
  PM_VECTOR(pm_bitcode_input *) sources;
  pm_map sources_by_path;
  pm_words replaced; /* The paths of the sources that have a replacement. */
  pm_words folders;  /* Theirs, each with its slash. Those from folder N are in the scratch folder's N/. */
  pm_map written;    /* Keyed by the path in the scratch folder. */
} pm_replacements;

/* Opens the chosen bitcode and gives it to the stage. */
bool pm_replacements_gather(pm_replacements *replacements, const pm_resolution *resolution,
                            profmend_link *link, pm_error *error);

/* Writes the replacements, and adds the arguments that make lld read them. */
bool pm_replacements_write(pm_replacements *replacements, const profmend_link *link,
                           const pm_scratch *scratch, pm_words *arguments, pm_error *error);

/* Copies what lld wrote, with the user's paths in place of the replacements'. */
void pm_replacements_restore_names(const pm_replacements *replacements, const pm_scratch *scratch,
                                   pm_bytes text, pm_buffer *out);

/* Copies the files that lld left beside the replacements, as under --save-temps, to beside the user's files.
 */
bool pm_replacements_restore_files(const pm_replacements *replacements, const pm_scratch *scratch,
                                   pm_error *error);

/* Only writing needs the inputs. May be called again. */
void pm_replacements_close_inputs(pm_replacements *replacements);
