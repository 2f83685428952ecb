#include "profmend/offline.h"

#include "elf/old_shapes.h"
#include "elf/symbols.h"
#include "profile/io.h"
#include "shape/store.h"
#include "stage/stage.h"

static bool refuse_unknown(const char *path, pm_error *error) {
  return pm_fail(error, "%s: not an object file. Give what `clang -flto=thin -c` wrote", path);
}

bool profmend_link_add_file(profmend_link *link, const char *path, profmend_error *error) {
  profmend_input *input = profmend_input_open(path, error);
  if (!input)
    return false;
  PM_PUSH(link->arena, link->opened, input);
  profmend_link_note_input(link, path);
  for (const profmend_member *member = input->members; member < input->members + input->member_count;
       member++) {
    pm_bytes bitcode = profmend_object_bitcode(member->bytes);
    size_t index = profmend_link_add(link, member->label, bitcode);
    if (strcmp(member->path, path) != 0)
      profmend_link_note_input(link, member->path);
    if (pm_scan_detect(member->bytes))
      link->modules.items[index].stored_scan = member->bytes;
    else if (!bitcode.size && !input->is_archive && !profmend_object_is_native(member->bytes))
      return refuse_unknown(path, error);
    pm_symbols symbols = bitcode.size ? (pm_symbols){0} : pm_elf_functions(link->arena, member->bytes);
    PM_EACH (symbol, symbols)
      *pm_map_slot(link->arena, &link->matching.native, symbol->guid) = link;
  }
  return true;
}

/* Runs a job on an object's bitcode and writes the result. For native code it writes `otherwise`, or a copy
 * when that is empty. */
static bool transform(const char *object, pm_job job, pm_bytes otherwise, const char *output,
                      pm_error *error) {
  pm_file file;
  if (!pm_outputs_check(PM_PATHS(output), PM_PATHS(object), error) || !pm_file_open(&file, object, error))
    return false;
  pm_pool pool = {.arena = pm_arena_new()};
  job.bitcode = profmend_object_bitcode(file.bytes);
  job.result = otherwise.size ? otherwise : file.bytes;
  if (job.bitcode.size)
    pm_pool_run(&pool, &(pm_batch){{&(pm_job *){&job}, 1, 1}, .results = pool.arena});
  pm_pool_stop(&pool);
  bool ok = job.bitcode.size || profmend_object_is_native(file.bytes) || refuse_unknown(object, error);
  ok = ok && (!job.failure || pm_fail(error, "%s: %s", object, job.failure));
  ok = ok && pm_file_write(output, job.result, error);
  pm_arena_free(pool.arena);
  pm_file_close(&file);
  return ok;
}

bool profmend_scan(const char *object, const char *output, profmend_error *error) {
  pm_buffer empty = {0};
  pm_scan_write(&(pm_scan){0}, &empty);
  bool ok = transform(object, (pm_job){.request.kind = PM_JOB_SCAN}, pm_buffer_bytes(&empty), output, error);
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
  pm_request request =
      pm_apply_request(pm_key_of(file.bytes), is_flow_sensitive ? PM_FS_COUNTED : PM_FS_NONE, false);
  ok = ok &&
       transform(object, (pm_job){.request = request, .slice = file.bytes}, (pm_bytes){0}, output, error);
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
