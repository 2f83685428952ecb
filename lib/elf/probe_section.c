/* Numbers are ULEB128 unless marked u64.
 *
 *   .pseudo_probe_desc   repeated: u64 GUID, u64 checksum, length, name
 *   .pseudo_probe        repeated NODE
 *   NODE                 u64 GUID, probe count, child count, PROBEs, then for each child: call id, NODE
 *   PROBE                id, flag byte, address (signed delta or u64), perhaps a discriminator
 *
 * A child is a body inlined at the call with that id. A delta is from the probe before it in the section, and
 * for the first of a function from the start of its symbol. */
#include "elf/probe_section.h"

enum {
  TYPE_MASK = 0x0f,
  TYPE_BLOCK = 0,
  TYPE_INDIRECT_CALL = 1,
  IS_SENTINEL = 0x20, /* No probe: it names the symbol, where that is not the function's own. */
  HAS_DISCRIMINATOR = 0x40,
  ADDRESS_IS_DELTA = 0x80,
};

bool pm_probe_descriptors_read(pm_arena *arena, pm_names *names, pm_bytes section,
                               pm_probe_descriptors *descriptors, pm_error *error) {
  pm_cursor in = pm_cursor_over(section);
  while (in.left) {
    uint64_t guid = pm_cursor_u64(&in), checksum = pm_cursor_u64(&in);
    pm_bytes text = pm_cursor_sized(&in);
    if (!text.size)
      continue;
    const pm_name *name = pm_names_intern(names, (const char *)text.data, text.size);
    PM_PUSH(arena, *descriptors,
            (pm_probe_descriptor){name->guid == guid ? name : pm_names_intern_guid(names, guid), checksum});
  }
  return !in.failed || pm_fail(error, "section .pseudo_probe_desc is damaged");
}

typedef struct reader {
  pm_cursor in;
  pm_probe_visitor *visitor;
  pm_stored_probe last;
} reader;

static void read_probe(reader *self, void *body) {
  pm_stored_probe *probe = &self->last;
  probe->id = pm_cursor_uleb(&self->in);
  pm_bytes byte = pm_cursor_take(&self->in, 1);
  unsigned flags = byte.size ? *byte.data : IS_SENTINEL, type = flags & TYPE_MASK;
  if (flags & ADDRESS_IS_DELTA) {
    probe->offset += (uint64_t)pm_cursor_sleb(&self->in);
  } else {
    probe->symbol = pm_cursor_u64(&self->in);
    probe->offset = 0;
  }
  probe->discriminator = flags & HAS_DISCRIMINATOR ? pm_cursor_uleb(&self->in) : 0;
  probe->kind = type == TYPE_BLOCK           ? PM_SITE_BLOCK
                : type == TYPE_INDIRECT_CALL ? PM_SITE_INDIRECT_CALL
                                             : PM_SITE_DIRECT_CALL;
  if (!(flags & IS_SENTINEL))
    self->visitor->visit(self->visitor, body, probe);
}

static bool read_node(reader *self, void *caller, uint64_t call, unsigned depth, pm_error *error) {
  if (depth > PM_PROBE_DEPTH_LIMIT)
    return pm_fail(error, "section .pseudo_probe: inlining deeper than the limit of %d",
                   PM_PROBE_DEPTH_LIMIT);
  uint64_t guid = pm_cursor_u64(&self->in);
  if (!caller)
    self->last = (pm_stored_probe){.symbol = guid};
  void *body = self->visitor->enter(self->visitor, caller, call, guid);
  uint32_t probes = pm_cursor_count(&self->in), children = pm_cursor_count(&self->in);
  for (; probes && !self->in.failed; probes--)
    read_probe(self, body);
  for (; children && !self->in.failed; children--)
    if (!read_node(self, body, pm_cursor_uleb(&self->in), depth + 1, error))
      return false;
  return !self->in.failed || pm_fail(error, "section .pseudo_probe is damaged");
}

bool pm_probe_section_walk(pm_bytes section, pm_probe_visitor *visitor, pm_error *error) {
  reader self = {pm_cursor_over(section), visitor, {0}};
  while (self.in.left)
    if (!read_node(&self, NULL, 0, 0, error))
      return false;
  return true;
}
