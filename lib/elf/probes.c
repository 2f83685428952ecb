/* Numbers are ULEB128 unless marked u64.
 *
 *   .pseudo_probe_desc   repeated: u64 GUID, u64 checksum, length, name
 *   .pseudo_probe        repeated NODE
 *   NODE                 u64 GUID, probe count, child count, PROBEs, then for each child: call id, NODE
 *   PROBE                id, flag byte, address (signed delta or u64), perhaps a discriminator
 *
 * A child is a body inlined at the call with that id. Every node of a function adds to its one shape. */
#include "elf/probes.h"

#include "shape/builder.h"

enum {
  TYPE_MASK = 0x0f,
  TYPE_BLOCK = 0,
  TYPE_INDIRECT_CALL = 1,
  IS_SENTINEL = 0x20, /* No probe: it names the symbol of a split function. */
  HAS_DISCRIMINATOR = 0x40,
  ADDRESS_IS_DELTA = 0x80,
};

typedef struct function {
  const pm_name *name;
  uint64_t checksum;
  pm_draft draft;
} function;

typedef struct reader {
  pm_arena *arena;
  pm_names *names;
  pm_cursor cursor;
  pm_map functions_by_guid;
  PM_VECTOR(function *) functions;
} reader;

static void read_descriptors(reader *in) {
  while (in->cursor.left) {
    uint64_t guid = pm_cursor_u64(&in->cursor), checksum = pm_cursor_u64(&in->cursor);
    pm_bytes name = pm_cursor_sized(&in->cursor);
    if (!name.size || pm_map_get(&in->functions_by_guid, guid))
      continue;
    function *added = PM_NEW(in->arena, function, 1);
    bool is_its_name = pm_guid((const char *)name.data, name.size) == guid;
    added->name = is_its_name ? pm_names_intern(in->names, (const char *)name.data, name.size)
                              : pm_names_intern_guid(in->names, guid);
    added->checksum = checksum;
    *pm_map_slot(in->arena, &in->functions_by_guid, guid) = added;
    PM_PUSH(in->arena, in->functions, added);
  }
}

static void add_site(reader *in, function *owner, uint64_t id, pm_site_kind kind, const pm_name *callee) {
  if (!owner || id > UINT32_MAX)
    return;
  pm_draft_site *site = pm_draft_add(in->arena, &owner->draft, (pm_location){(uint32_t)id, 0});
  if (kind != PM_SITE_BLOCK)
    pm_draft_site_call(site, kind, callee);
}

static void read_probe(reader *in, function *owner) {
  uint64_t id = pm_cursor_uleb(&in->cursor);
  pm_bytes byte = pm_cursor_take(&in->cursor, 1);
  unsigned flags = byte.size ? *byte.data : IS_SENTINEL, type = flags & TYPE_MASK;
  if (flags & ADDRESS_IS_DELTA)
    pm_cursor_sleb(&in->cursor);
  else
    pm_cursor_u64(&in->cursor);
  if (flags & HAS_DISCRIMINATOR)
    pm_cursor_uleb(&in->cursor);
  pm_site_kind call = type == TYPE_INDIRECT_CALL ? PM_SITE_INDIRECT_CALL : PM_SITE_DIRECT_CALL;
  if (!(flags & IS_SENTINEL))
    add_site(in, owner, id, type == TYPE_BLOCK ? PM_SITE_BLOCK : call, NULL);
}

static bool read_node(reader *in, function *caller, uint64_t call, unsigned depth, pm_error *error) {
  if (depth > PM_PROBE_DEPTH_LIMIT)
    return pm_fail(error, "section .pseudo_probe: inlining deeper than the limit of %d",
                   PM_PROBE_DEPTH_LIMIT);
  uint64_t guid = pm_cursor_u64(&in->cursor);
  function *owner = pm_map_get(&in->functions_by_guid, guid);
  if (caller)
    add_site(in, caller, call, PM_SITE_DIRECT_CALL, pm_names_intern_guid(in->names, guid));
  uint32_t probes = pm_cursor_count(&in->cursor), children = pm_cursor_count(&in->cursor);
  for (; probes && !in->cursor.failed; probes--)
    read_probe(in, owner);
  for (; children && !in->cursor.failed; children--)
    if (!read_node(in, owner, pm_cursor_uleb(&in->cursor), depth + 1, error))
      return false;
  return !in->cursor.failed || pm_fail(error, "section .pseudo_probe is damaged");
}

bool pm_probes_read(pm_arena *arena, pm_names *names, pm_bytes descriptors, pm_bytes probes,
                    pm_shapes *shapes, pm_error *error) {
  reader in = {.arena = arena, .names = names, .cursor = pm_cursor_over(descriptors)};
  read_descriptors(&in);
  if (in.cursor.failed)
    return pm_fail(error, "section .pseudo_probe_desc is damaged");
  for (in.cursor = pm_cursor_over(probes); in.cursor.left;)
    if (!read_node(&in, NULL, 0, 0, error))
      return false;
  shapes->has_probes = true;
  PM_PUSH(arena, shapes->binaries, (pm_binary){.name = ""});
  PM_EACH (each, in.functions) {
    if (!(*each)->draft.sites.count)
      continue;
    pm_shape *shape = pm_draft_finish(arena, &(*each)->draft, (*each)->name);
    shape->checksum = (*each)->checksum;
    PM_PUSH(arena, shapes->list, shape);
  }
  return true;
}
