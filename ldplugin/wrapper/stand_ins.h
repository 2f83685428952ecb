/* The files that lld reads in place of the user's, once their bitcode is rewritten. */
#pragma once

#include "profmend/input.h"
#include "resolution.h"
#include "scratch.h"
#include "support/map.h"

/* An object or archive with bitcode that lld chose. */
typedef struct pm_source {
  const char *path; /* As lld spells it. */
  profmend_input *input;
  size_t *modules;      /* For each member, its index in the stage plus one, or 0 when it was not chosen. */
  const char *stand_in; /* The path of the file that lld reads in its place, or NULL. */
} pm_source;

/* Set `arena` and zero the rest. */
typedef struct pm_stand_ins {
  pm_arena *arena;
  PM_VECTOR(pm_source *) sources;
  pm_map sources_by_path;
  pm_words replaced; /* The paths of the sources that have a stand-in. */
  pm_words folders;  /* Theirs, each with its slash. Those from folder N are in the scratch folder's N/. */
  pm_map written;    /* Keyed by the path in the scratch folder. */
} pm_stand_ins;

/* Opens the chosen bitcode and gives it to the stage. */
bool pm_stand_ins_gather(pm_stand_ins *stand_ins, const pm_resolution *resolution, profmend_link *link,
                         pm_error *error);

/* Writes the stand-ins, and adds the arguments that make lld read them. */
bool pm_stand_ins_write(pm_stand_ins *stand_ins, const profmend_link *link, const pm_scratch *scratch,
                        pm_words *arguments, pm_error *error);

/* Copies what lld wrote, with the user's paths in place of the stand-ins'. */
void pm_stand_ins_restore_names(const pm_stand_ins *stand_ins, const pm_scratch *scratch, pm_bytes text,
                                pm_buffer *out);

/* Copies the files that lld left beside the stand-ins, as under --save-temps, to beside the user's files. */
bool pm_stand_ins_restore_files(const pm_stand_ins *stand_ins, const pm_scratch *scratch, pm_error *error);

/* Only writing needs the inputs. May be called again. */
void pm_stand_ins_close_inputs(pm_stand_ins *stand_ins);
