#include "record/scripts.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "support/file.h"

static const uint64_t load_address = 0x10000000, elsewhere = 1;

pm_script *pm_scripts_get(pm_scripts *scripts, uint32_t module) {
  pm_script **slot = (pm_script **)pm_map_slot(scripts->arena, &scripts->by_module, module);
  if (!*slot) {
    *slot = PM_NEW(scripts->arena, pm_script, 1);
    (*slot)->binary = scripts->modules->list.items[module - 1]->path;
    (*slot)->version = scripts->modules->list.items[module - 1]->version;
    PM_PUSH(scripts->arena, scripts->list, *slot);
  }
  return *slot;
}

static bool start_file(pm_scripts *scripts, pm_script *script, const pm_code_module *module) {
  script->path = pm_arena_format(scripts->arena, "%s/%" PRIu32 ".script", scripts->folder, module->number);
  script->file = fopen(script->path, "we");
  if (!script->file) {
    scripts->failure = errno;
    return false;
  }
  fprintf(script->file,
          "PERF_RECORD_MMAP2 1/1: [0x%" PRIx64 "(0x%" PRIx64 ") @ 0x%" PRIx64 " 00:00 0 0]: r-xp %s\n",
          load_address + module->offset, module->limit - module->offset, module->offset, module->path);
  return true;
}

static uint64_t address_of(pm_code_place place, uint32_t module) {
  return pm_code_place_module(place) == module ? load_address + pm_code_place_offset(place) : elsewhere;
}

void pm_scripts_add(pm_scripts *scripts, uint32_t module, const pm_branch_sample *sample) {
  pm_script *script = pm_scripts_get(scripts, module);
  if (scripts->failure ||
      (!script->file && !start_file(scripts, script, scripts->modules->list.items[module - 1])))
    return;
  fprintf(script->file, "%" PRIu64 "\n", sample->count);
  for (size_t i = 0; i < sample->depth; i++)
    fprintf(script->file, "\t%" PRIx64 "\n", address_of(sample->stack[i], module));
  for (size_t i = 0; i < sample->length; i++)
    fprintf(script->file, " 0x%" PRIx64 "/0x%" PRIx64, address_of(sample->branches[i].from, module),
            address_of(sample->branches[i].to, module));
  fputc('\n', script->file);
}

static const char *index_path(const pm_scripts *scripts) {
  return pm_arena_format(scripts->arena, "%s/index", scripts->folder);
}

static void write_string(pm_buffer *out, const char *text) {
  pm_buffer_append(out, text, strlen(text) + 1);
}

bool pm_scripts_finish(pm_scripts *scripts, pm_error *error) {
  pm_buffer index = {0};
  pm_buffer_uleb(&index, (uint64_t)scripts->status);
  pm_buffer_uleb(&index, scripts->is_from_hardware);
  PM_EACH (module, scripts->modules->list) {
    pm_script *script = pm_scripts_get(scripts, (*module)->number);
    bool has_failed = script->file && ferror(script->file);
    if (script->file && (fclose(script->file) || has_failed))
      scripts->failure = errno;
    write_string(&index, script->binary);
    write_string(&index, script->file ? script->path : "");
    script->file = NULL;
    pm_buffer_u64(&index, script->version);
    pm_buffer_uleb(&index, script->samples);
    pm_buffer_uleb(&index, script->framed);
    pm_buffer_uleb(&index, script->frameless);
  }
  bool ok = scripts->failure
                ? pm_fail(error, "%s: cannot write samples: %s", scripts->folder, strerror(scripts->failure))
                : pm_file_write(index_path(scripts), pm_buffer_bytes(&index), error);
  pm_buffer_free(&index);
  return ok;
}

bool pm_scripts_load(pm_scripts *scripts, pm_error *error) {
  pm_file file;
  if (!pm_file_open(&file, index_path(scripts), error))
    return false;
  pm_cursor cursor = pm_cursor_over(file.bytes);
  scripts->status = (int)pm_cursor_uleb(&cursor);
  scripts->is_from_hardware = pm_cursor_uleb(&cursor);
  while (cursor.left) {
    pm_script *script = PM_NEW(scripts->arena, pm_script, 1);
    script->binary = pm_arena_string(scripts->arena, pm_cursor_string(&cursor));
    script->path = pm_arena_string(scripts->arena, pm_cursor_string(&cursor));
    script->version = pm_cursor_u64(&cursor);
    script->samples = pm_cursor_uleb(&cursor);
    script->framed = pm_cursor_uleb(&cursor);
    script->frameless = pm_cursor_uleb(&cursor);
    PM_PUSH(scripts->arena, scripts->list, script);
  }
  pm_file_close(&file);
  return !cursor.failed || pm_fail(error, "%s: damaged", index_path(scripts));
}
