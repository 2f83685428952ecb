#include "elf/symbols.h"

#include <string.h>

#include "elf/sections.h"

pm_symbols pm_elf_functions(pm_arena *arena, pm_bytes file) {
  pm_symbols symbols = {0};
  Elf *elf = pm_elf_open(file);
  GElf_Shdr header;
  Elf_Scn *table = elf ? pm_elf_find(elf, ".symtab", NULL, &header) : NULL;
  Elf_Data *data = table ? elf_getdata(table, NULL) : NULL;
  GElf_Sym symbol;
  for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
    const char *name =
        GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF && symbol.st_size
            ? elf_strptr(elf, header.sh_link, symbol.st_name)
            : NULL;
    if (name)
      PM_PUSH(arena, symbols,
              (pm_symbol){pm_guid(name, pm_symbol_canonical_length(name, strlen(name))), symbol.st_value,
                          symbol.st_size, name});
  }
  elf_end(elf);
  return symbols;
}

/* An alias has no shape of its own, so two shapes at one address are two functions. */
void pm_shapes_find_folds(pm_shapes *shapes, pm_bytes binary) {
  pm_arena *arena = pm_arena_new();
  pm_map by_guid = {0}, by_address = {0};
  PM_EACH (shape, shapes->list)
    if (!(*shape)->is_overridden && !(*shape)->is_only_inlined)
      *pm_map_slot(arena, &by_guid, (*shape)->name->guid) = *shape;
  pm_symbols symbols = pm_elf_functions(arena, binary);
  uint32_t fold_count = 0;
  PM_EACH (symbol, symbols) {
    pm_shape *shape = pm_map_get(&by_guid, symbol->guid), *first = pm_map_get(&by_address, symbol->address);
    if (shape && !first)
      *pm_map_slot(arena, &by_address, symbol->address) = shape;
    if (shape && first && first != shape)
      shape->fold = first->fold = first->fold ? first->fold : ++fold_count;
  }
  PM_EACH (each, shapes->binaries)
    each->knows_folds = symbols.count;
  pm_arena_free(arena);
}
