#include "record/mappings.h"

#include <sys/stat.h>

#include "support/hash.h"

uint64_t pm_code_file_version(const char *path) {
  struct stat status;
  return stat(path, &status)
             ? 0
             : pm_hash_add(pm_hash_bytes(&status.st_mtim, sizeof status.st_mtim), (uint64_t)status.st_size);
}

void pm_mappings_add(pm_code_modules *modules, pm_mappings *mappings, uint64_t start, uint64_t size,
                     uint64_t offset, const char *path) {
  if ((offset | size | (offset + size)) >> PM_CODE_OFFSET_BITS)
    return;
  pm_arena *arena = modules->arena;
  pm_code_module **slot = (pm_code_module **)pm_map_slot(arena, &modules->by_path, pm_hash_text(path));
  if (!*slot) {
    *slot = PM_NEW(arena, pm_code_module, 1);
    **slot = (pm_code_module){pm_arena_string(arena, path), modules->list.count + 1,
                              pm_code_file_version(path), offset, offset};
    PM_PUSH(arena, modules->list, *slot);
  }
  pm_code_module *module = *slot;
  module->offset = PM_MIN(module->offset, offset);
  module->limit = PM_MAX(module->limit, offset + size);
  PM_PUSH(arena, *mappings, (pm_mapping){start, start + size, pm_code_place_in(module, offset)});
}

pm_code_place pm_mappings_find(const pm_mappings *mappings, uint64_t address) {
  for (uint32_t i = mappings->count; i--;) {
    const pm_mapping *mapping = &mappings->items[i];
    if (address >= mapping->start && address < mapping->limit)
      return mapping->place + (address - mapping->start);
  }
  return 0;
}
