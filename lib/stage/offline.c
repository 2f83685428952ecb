#include "profmend/offline.h"

#include "backend/slice.h"
#include "elf/old_shapes.h"
#include "profile/io.h"
#include "shape/store.h"
#include "stage/worker.h"
#include "support/outputs.h"

/* Runs a job on an object's bitcode and writes the result. For native code it writes `otherwise`, or a copy
 * when that is empty. */
static bool transform(const char *object, pm_job job, pm_bytes otherwise, const char *output,
                      pm_error *error) {
  pm_file file;
  if (!pm_outputs_check(PM_PATHS(output), PM_PATHS(object), error) || !pm_file_open(&file, object, error))
    return false;
  pm_arena *arena = pm_arena_new();
  profmend_member member = {.label = object, .path = object, .bytes = file.bytes};
  job.bitcode = pm_bitcode_file_of(arena, &member);
  pm_worker worker = {0};
  pm_file result = {0};
  bool ok = job.bitcode.bytes.size
                ? (pm_worker_run(&worker, &job, &result, error) || pm_fail_within(error, "%s", object)) &&
                      pm_file_write(output, result.bytes, error)
                : pm_check_native(&member, error) &&
                      pm_file_write(output, otherwise.size ? otherwise : file.bytes, error);
  pm_worker_stop(&worker);
  pm_file_close(&result);
  pm_arena_free(arena);
  pm_file_close(&file);
  return ok;
}

bool profmend_scan(const char *object, const char *output, profmend_error *error) {
  pm_buffer empty = {0};
  pm_scan_write(&(pm_scan){0}, &empty);
  bool ok = transform(object, (pm_job){.kind = PM_JOB_SCAN}, pm_buffer_bytes(&empty), output, error);
  pm_buffer_free(&empty);
  return ok;
}

/* The caller closes `file`. */
static pm_profile *read_slice(pm_names *names, const char *path, pm_file *file, pm_error *error) {
  if (!pm_file_open(file, path, error))
    return NULL;
  pm_profile *slice = pm_profile_parse(names->arena, names, file->bytes, error);
  if (slice && pm_is_slice(slice))
    return slice;
  if (slice)
    pm_fail(error, "a whole profile, not a slice. Make slices with `profmend mend --slice`");
  pm_fail_within(error, "%s", path);
  return NULL;
}

bool profmend_apply(const char *object, const char *slice, bool is_flow_sensitive, const char *output,
                    profmend_error *error) {
  pm_names names = {.arena = pm_arena_new()};
  pm_file file = {0};
  bool ok = !slice || (pm_outputs_check(PM_PATHS(output), PM_PATHS(slice), error) &&
                       read_slice(&names, slice, &file, error));
  pm_rewriting rewriting =
      pm_rewriting_new(pm_key_of(file.bytes), is_flow_sensitive ? PM_FS_COUNTED : PM_FS_NONE, false);
  ok = ok && transform(object, (pm_job){PM_JOB_APPLY, .slice = file.bytes, .rewriting = rewriting},
                       (pm_bytes){0}, output, error);
  pm_file_close(&file);
  pm_arena_free(names.arena);
  return ok;
}

bool profmend_join_slices(const char *const *slices, size_t count, const char *output,
                          profmend_error *error) {
  pm_names names = {.arena = pm_arena_new()};
  pm_profile *joined = NULL;
  bool ok =
      (count || pm_fail(error, "%s: no slices to join", output)) &&
      pm_outputs_check(PM_PATHS(output), (pm_paths){(const char **)slices, (uint32_t)count, 0}, error) &&
      pm_outputs_check_for_code(PM_PATHS(output), error);
  for (size_t i = 0; ok && i < count; i++) {
    pm_file file = {0};
    pm_profile *slice = read_slice(&names, slices[i], &file, error);
    pm_file_close(&file);
    ok = slice;
    if (ok)
      joined = pm_slice_join(joined, slice);
  }
  pm_buffer bytes = {0};
  if (ok)
    pm_profile_write(joined, PM_FORMAT_EXTBINARY, &bytes);
  ok = ok && pm_file_write(output, pm_buffer_bytes(&bytes), error);
  pm_buffer_free(&bytes);
  pm_arena_free(names.arena);
  return ok;
}

bool profmend_extract_shapes(const char *binary, const char *output, profmend_error *error) {
  pm_names names = {.arena = pm_arena_new()};
  pm_shapes shapes = {0};
  pm_buffer bytes = {0};
  bool ok = pm_outputs_check(PM_PATHS(output), PM_PATHS(binary), error) &&
            pm_old_shapes_load(names.arena, &names, binary, &shapes, error);
  /* Without folded functions, the file is the same as one made from the binary's objects. */
  bool has_folds = false;
  PM_EACH (shape, shapes.list)
    has_folds |= (*shape)->fold;
  PM_EACH (each, shapes.binaries)
    each->knows_folds &= has_folds || *each->name;
  if (ok)
    pm_shapes_write(&shapes, &bytes);
  ok = ok && pm_file_write(output, pm_buffer_bytes(&bytes), error);
  pm_buffer_free(&bytes);
  pm_arena_free(names.arena);
  return ok;
}
