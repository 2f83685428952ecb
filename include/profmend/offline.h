/* The stages one at a time, outside a linker. Each result depends on the named files alone, so each call can
 * be an action of a distributed build. */
#ifndef PROFMEND_OFFLINE_H
#define PROFMEND_OFFLINE_H

#include "profmend/link.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Adds a module for an object or a scan, or one for each member of an archive. */
bool profmend_link_add_file(profmend_link *link, const char *path, profmend_error *error);
size_t profmend_link_module_count(const profmend_link *link);

/* Like profmend_link_run, but rewrites no bitcode and makes no shapes. */
bool profmend_link_mend(profmend_link *link, profmend_error *error);

/* After profmend_link_mend, what profmend_link_shapes gives after a run. */
profmend_bytes profmend_link_make_shapes(profmend_link *link);

/* Makes profmend_link_run keep the slices, for backends that run elsewhere. */
void profmend_link_keep_slices(profmend_link *link);

/* After such a run or profmend_link_mend, a module's slice of the mended profile. It lives until the next
 * call. */
profmend_bytes profmend_link_slice(profmend_link *link, size_t module);

/* Writes the scan of an object. That of a native object is empty. */
bool profmend_scan(const char *object, const char *output, profmend_error *error);

/* Writes an object's bitcode as rewritten from its slice. A native object is copied. `slice` may be NULL in a
 * flow-sensitive build that has no profile yet. */
bool profmend_apply(const char *object, const char *slice, bool is_flow_sensitive, const char *output,
                    profmend_error *error);

/* Writes the profile for one ThinLTO backend, from the slices of its module and of those it imports from. */
bool profmend_join_slices(const char *const *slices, size_t count, const char *output, profmend_error *error);

/* Writes the shapes of a binary or its debug file as a file of their own. */
bool profmend_extract_shapes(const char *binary, const char *output, profmend_error *error);

#ifdef __cplusplus
}
#endif

#endif
