#include "record/probe_map.h"

#include "elf/sections.h"
#include "support/hash.h"

static int compare_addresses(const void *a, const void *b) {
  const pm_symbol *left = a, *right = b;
  return left->address != right->address ? PM_COMPARE(left->address, right->address)
                                         : strcmp(left->name, right->name);
}

pm_probe_map pm_probe_map_open(pm_arena *arena, pm_bytes file) {
  pm_probe_map map = {.arena = arena};
  pm_symbols symbols = pm_elf_functions(arena, file);
  PM_SORT(symbols, compare_addresses);
  PM_RESERVE(arena, map.functions, symbols.count);
  PM_EACH (symbol, symbols)
    PM_PUSH(arena, map.functions, (pm_mapped_function){.symbol = *symbol});
  return map;
}

/* Of several symbols at one address, the last stands for all. */
pm_mapped_function *pm_probe_map_find(const pm_probe_map *map, uint64_t address) {
  uint32_t low = 0, high = map->functions.count;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (map->functions.items[middle].symbol.address <= address)
      low = middle + 1;
    else
      high = middle;
  }
  pm_mapped_function *found = low ? &map->functions.items[low - 1] : NULL;
  return found && address - found->symbol.address < found->symbol.size ? found : NULL;
}

uint32_t pm_mapped_function_first_at(const pm_mapped_function *function, uint64_t address) {
  uint32_t low = 0, high = function->probes.count;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (function->probes.items[middle].address < address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* The symbols of one name, by address, and how many nodes have come for them. */
typedef struct namesakes {
  PM_VECTOR(const pm_symbol *) symbols;
  pm_map turns; /* By the GUID of the nodes. */
} namesakes;

typedef struct filler {
  pm_probe_visitor visitor;
  pm_probe_map *map;
  pm_map descriptors, symbols;  /* By GUID. */
  uint64_t outermost;           /* The GUID of the function that is being read. */
  bool is_placed;               /* `function` is known, which takes its first probe. */
  pm_mapped_function *function; /* NULL unless it is wanted. */
  pm_mapped_body unwanted;
} filler;

static void *enter(pm_probe_visitor *visitor, void *caller, uint64_t call, uint64_t guid) {
  filler *self = (filler *)visitor;
  if (!caller) {
    self->outermost = guid;
    self->is_placed = false;
  }
  if (self->is_placed && !self->function)
    return &self->unwanted;
  const pm_mapped_body *outer = caller;
  pm_mapped_body body = {pm_map_get(&self->descriptors, guid), outer, (uint32_t)call,
                         .depth = outer ? outer->depth + 1 : 1};
  if (outer && !outer->descriptor)
    body.descriptor = NULL;
  return pm_arena_copy(self->map->arena, &body, sizeof body);
}

/* The section names a function's symbol only by its hash. Static functions of one name come in the order of
 * their code. */
static pm_mapped_function *place(filler *self, uint64_t symbol) {
  namesakes *all = pm_map_get(&self->symbols, symbol);
  if (!all)
    return NULL;
  uint32_t turn = 0;
  if (all->symbols.count > 1) {
    uint32_t **turns = (uint32_t **)pm_map_slot(self->map->arena, &all->turns, self->outermost);
    *turns = *turns ? *turns : PM_NEW(self->map->arena, uint32_t, 1);
    turn = (**turns)++ % all->symbols.count;
  }
  const pm_symbol *own = all->symbols.items[turn];
  pm_mapped_function *function = pm_probe_map_find(self->map, own->address);
  /* Some linkers keep the probes of every function that they folded, but the samples must count once. */
  if (!function || !function->is_wanted || (function->owner && function->owner != own))
    return NULL;
  function->owner = own;
  return function;
}

static void visit(pm_probe_visitor *visitor, void *owner, const pm_stored_probe *probe) {
  enum { LARGEST_ID = 0xffff };
  filler *self = (filler *)visitor;
  if (!self->is_placed)
    self->function = place(self, probe->symbol);
  self->is_placed = true;
  pm_mapped_body *body = owner;
  if (!self->function || !body->descriptor || probe->id > LARGEST_ID)
    return;
  pm_location location = {(uint32_t)probe->id, (uint32_t)probe->discriminator};
  PM_PUSH(self->map->arena, body->locations, location);
  PM_PUSH(self->map->arena, self->function->probes,
          (pm_mapped_probe){self->function->symbol.address + probe->offset, body, location,
                            probe->kind != PM_SITE_BLOCK});
}

static void index_symbols(filler *self) {
  pm_arena *arena = self->map->arena;
  PM_EACH (function, self->map->functions) {
    const pm_symbol *symbol = &function->symbol;
    namesakes **all =
        (namesakes **)pm_map_slot(arena, &self->symbols, pm_guid(symbol->name, strlen(symbol->name)));
    *all = *all ? *all : PM_NEW(arena, namesakes, 1);
    PM_PUSH(arena, (*all)->symbols, symbol);
  }
}

/* Ties are broken by what the probes are, as qsort is not stable. */
static int compare_probes(const void *a, const void *b) {
  const pm_mapped_probe *left = a, *right = b;
  return left->address != right->address
             ? PM_COMPARE(left->address, right->address)
             : PM_COMPARE(left->body->descriptor->name->guid, right->body->descriptor->name->guid);
}

static bool fill(pm_probe_map *map, pm_names *names, pm_bytes descriptors, pm_bytes probes, pm_error *error) {
  filler self = {{enter, visit}, .map = map};
  pm_probe_descriptors described = {0};
  if (!pm_probe_descriptors_read(map->arena, names, descriptors, &described, error))
    return false;
  PM_EACH (descriptor, described) {
    void **slot = pm_map_slot(map->arena, &self.descriptors, descriptor->name->guid);
    *slot = *slot ? *slot : descriptor;
  }
  index_symbols(&self);
  if (!pm_probe_section_walk(probes, &self.visitor, error))
    return false;
  PM_EACH (function, map->functions)
    PM_SORT(function->probes, compare_probes);
  return true;
}

bool pm_probe_map_fill(pm_probe_map *map, pm_names *names, pm_bytes file, pm_error *error) {
  Elf *elf = pm_elf_open(file);
  pm_buffer descriptors = {0}, probes = {0};
  bool ok = pm_elf_read(elf, file, ".pseudo_probe_desc", &descriptors, error) &&
            pm_elf_read(elf, file, ".pseudo_probe", &probes, error) &&
            fill(map, names, pm_buffer_bytes(&descriptors), pm_buffer_bytes(&probes), error);
  pm_buffer_free(&descriptors);
  pm_buffer_free(&probes);
  elf_end(elf);
  return ok;
}
