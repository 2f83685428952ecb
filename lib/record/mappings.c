#include "record/mappings.h"

#include "support/file.h"
#include "support/hash.h"

/* A return address may lie just past the last instruction. */
uint64_t pm_place_address(const pm_code_segments *segments, pm_code_place place) {
  uint64_t offset = pm_code_place_offset(place);
  PM_EACH (segment, *segments)
    if (place && offset - segment->offset <= segment->size)
      return segment->address + (offset - segment->offset);
  return 0;
}

pm_code_module *pm_code_modules_get(pm_code_modules *modules, const char *path) {
  pm_arena *arena = modules->arena;
  pm_code_module **slot = (pm_code_module **)pm_map_slot(arena, &modules->by_path, pm_hash_text(path));
  if (!*slot) {
    *slot = PM_NEW(arena, pm_code_module, 1);
    **slot = (pm_code_module){pm_arena_string(arena, path), .number = modules->list.count + 1};
    PM_PUSH(arena, modules->list, *slot);
  }
  return *slot;
}

void pm_code_module_identify(pm_arena *arena, pm_code_module *module, const char *path) {
  pm_file file;
  pm_error ignored;
  if (module->identity || !pm_file_is_regular(path) || !pm_file_open(&file, path, &ignored))
    return;
  module->identity = pm_elf_identity(arena, file.bytes);
  pm_file_close(&file);
}

void pm_mappings_add(pm_arena *arena, pm_mappings *mappings, pm_code_module *module, uint64_t start,
                     uint64_t size, uint64_t offset) {
  if ((offset | size | (offset + size)) >> PM_CODE_OFFSET_BITS)
    return;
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
