/* A sample is its count and its end, then its stack and its branches, each after their number. A place is its
 * offset plus one, or 0 where it is in another binary. All are ULEB128. */
#include "record/samples.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "support/file.h"

/* The index starts with this, and its zero byte. */
static const char magic[] = "profmend samples 1";

enum { ERROR_UNITS = 1000000 };

pm_sampled_binary *pm_samples_of(pm_samples *samples, uint32_t module) {
  pm_sampled_binary **slot = (pm_sampled_binary **)pm_map_slot(samples->arena, &samples->by_module, module);
  if (!*slot) {
    *slot = PM_NEW(samples->arena, pm_sampled_binary, 1);
    PM_PUSH(samples->arena, samples->list, *slot);
  }
  return *slot;
}

static const char *file_path(const pm_samples *samples, const pm_sampled_binary *binary) {
  return pm_arena_format(samples->arena, "%s/%" PRIu32 ".samples", samples->folder, binary->number);
}

static void write_place(pm_buffer *out, pm_code_place place, uint32_t module) {
  pm_buffer_uleb(out, pm_code_place_module(place) == module ? pm_code_place_offset(place) + 1 : 0);
}

void pm_samples_add(pm_samples *samples, uint32_t module, const pm_branch_sample *sample) {
  pm_sampled_binary *binary = pm_samples_of(samples, module);
  if (!samples->failure && !binary->file) {
    binary->number = module;
    binary->file = fopen(file_path(samples, binary), "we");
    samples->failure = binary->file ? 0 : errno;
  }
  if (samples->failure)
    return;
  pm_buffer out = {0};
  pm_buffer_uleb(&out, sample->count);
  pm_buffer_uleb(&out, sample->end);
  pm_buffer_uleb(&out, sample->depth);
  for (size_t i = 0; i < sample->depth; i++)
    write_place(&out, sample->stack[i], module);
  pm_buffer_uleb(&out, sample->length);
  for (size_t i = 0; i < sample->length; i++) {
    write_place(&out, sample->branches[i].from, module);
    write_place(&out, sample->branches[i].to, module);
  }
  fwrite(out.data, 1, out.size, binary->file);
  pm_buffer_free(&out);
}

static const char *index_path(pm_arena *arena, const char *folder) {
  return pm_arena_format(arena, "%s/index", folder);
}

static void write_string(pm_buffer *out, const char *text) {
  pm_buffer_append(out, text, strlen(text) + 1);
}

bool pm_samples_finish(pm_samples *samples, pm_error *error) {
  pm_buffer index = {0};
  write_string(&index, magic);
  pm_buffer_uleb(&index, (uint64_t)samples->status);
  pm_buffer_uleb(&index, (uint64_t)(samples->error * ERROR_UNITS));
  pm_buffer_uleb(&index, samples->was_stopped);
  pm_buffer_uleb(&index, samples->is_from_hardware);
  PM_EACH (module, samples->modules->list) {
    pm_sampled_binary *binary = pm_samples_of(samples, (*module)->number);
    bool has_failed = binary->file && ferror(binary->file);
    if (binary->file && (fclose(binary->file) || has_failed))
      samples->failure = errno;
    binary->file = NULL;
    write_string(&index, (*module)->path);
    write_string(&index, (*module)->identity ? (*module)->identity : "");
    const uint64_t numbers[] = {binary->number, binary->count, binary->framed, binary->frameless};
    for (size_t i = 0; i < PM_LENGTH(numbers); i++)
      pm_buffer_uleb(&index, numbers[i]);
  }
  bool ok = samples->failure
                ? pm_fail(error, "%s: cannot write samples: %s", samples->folder, strerror(samples->failure))
                : pm_file_write(index_path(samples->arena, samples->folder), pm_buffer_bytes(&index), error);
  pm_buffer_free(&index);
  return ok;
}

bool pm_samples_exist(pm_arena *arena, const char *folder) {
  return pm_file_is_regular(index_path(arena, folder));
}

bool pm_samples_load(pm_samples *samples, pm_error *error) {
  const char *path = index_path(samples->arena, samples->folder);
  pm_file file;
  if (!pm_file_open(&file, path, error))
    return false;
  pm_cursor cursor = pm_cursor_over(file.bytes);
  if (strcmp(pm_cursor_string(&cursor), magic) != 0)
    pm_cursor_fail(&cursor);
  samples->status = (int)pm_cursor_uleb(&cursor);
  samples->error = (double)pm_cursor_uleb(&cursor) / ERROR_UNITS;
  samples->was_stopped = pm_cursor_uleb(&cursor);
  samples->is_from_hardware = pm_cursor_uleb(&cursor);
  while (cursor.left) {
    pm_sampled_binary *binary = PM_NEW(samples->arena, pm_sampled_binary, 1);
    binary->path = pm_arena_string(samples->arena, pm_cursor_string(&cursor));
    binary->identity = pm_arena_string(samples->arena, pm_cursor_string(&cursor));
    binary->number = (uint32_t)pm_cursor_uleb(&cursor);
    binary->count = pm_cursor_uleb(&cursor);
    binary->framed = pm_cursor_uleb(&cursor);
    binary->frameless = pm_cursor_uleb(&cursor);
    PM_PUSH(samples->arena, samples->list, binary);
  }
  pm_file_close(&file);
  return !cursor.failed || pm_fail(error, "%s: damaged, or not from this release of profmend", path);
}

static pm_code_place read_place(pm_cursor *in) {
  uint64_t stored = pm_cursor_uleb(in);
  return stored ? pm_code_place_in(&(pm_code_module){.number = 1}, pm_code_place_offset(stored - 1)) : 0;
}

static size_t read_length(pm_cursor *in, size_t limit) {
  uint64_t length = pm_cursor_uleb(in);
  if (!length || length > limit)
    pm_cursor_fail(in);
  return in->failed ? 0 : length;
}

bool pm_samples_read(const pm_samples *samples, const pm_sampled_binary *binary,
                     void take(void *user, const pm_branch_sample *sample), void *user, pm_error *error) {
  const char *path = file_path(samples, binary);
  pm_file file;
  if (!pm_file_open(&file, path, error))
    return false;
  pm_cursor in = pm_cursor_over(file.bytes);
  pm_code_place stack[PM_SAMPLE_DEPTH_LIMIT];
  pm_code_branch branches[PM_SAMPLE_BRANCH_LIMIT];
  while (in.left) {
    pm_branch_sample sample = {pm_cursor_uleb(&in), stack, .branches = branches};
    sample.end = (pm_run_end)(pm_cursor_uleb(&in) % (PM_RUN_RETURNS + 1));
    sample.depth = read_length(&in, PM_LENGTH(stack));
    for (size_t i = 0; i < sample.depth; i++)
      stack[i] = read_place(&in);
    sample.length = read_length(&in, PM_LENGTH(branches));
    for (size_t i = 0; i < sample.length; i++) {
      branches[i].from = read_place(&in);
      branches[i].to = read_place(&in);
    }
    if (!in.failed)
      take(user, &sample);
  }
  pm_file_close(&file);
  return !in.failed || pm_fail(error, "%s: damaged or cut short", path);
}
