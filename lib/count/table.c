/* A table is its id and then its functions, each as three lists in the order of the structs' fields. Numbers
 * are ULEB128. A name is 0 for none, its position among the names from 1, and at its first use also its text.
 */
#include "count/table.h"

#include "profile/profile.h"

typedef struct writer {
  pm_arena *arena;
  pm_map positions; /* By GUID. */
  pm_buffer *out;
} writer;

static void write_name(writer *self, const pm_name *name) {
  const uint32_t *known = name ? pm_map_get(&self->positions, name->guid) : &(uint32_t){0};
  uint32_t position = known ? *known : self->positions.count + 1;
  pm_buffer_uleb(self->out, position);
  if (known)
    return;
  *pm_map_slot(self->arena, &self->positions, name->guid) =
      pm_arena_copy(self->arena, &position, sizeof position);
  pm_buffer_sized(self->out, (pm_bytes){(const uint8_t *)name->text, name->length});
}

static void write_function(writer *self, const pm_counted_function *function) {
  pm_buffer *out = self->out;
  pm_buffer_uleb(out, function->blocks.count);
  PM_EACH (block, function->blocks) {
    pm_buffer_uleb(out, block->from);
    pm_buffer_uleb(out, block->to);
    pm_buffer_uleb(out, block->has_counter);
  }
  pm_buffer_uleb(out, function->frames.count);
  PM_EACH (frame, function->frames) {
    pm_buffer_uleb(out, frame->parent);
    pm_buffer_uleb(out, frame->call_probe);
    write_name(self, frame->name);
    pm_buffer_uleb(out, frame->checksum);
  }
  pm_buffer_uleb(out, function->sites.count);
  PM_EACH (site, function->sites) {
    pm_buffer_uleb(out, site->block);
    pm_buffer_uleb(out, site->frame);
    pm_buffer_uleb(out, site->probe);
    write_name(self, site->callee);
    pm_buffer_uleb(out, site->is_indirect);
  }
}

void pm_counter_table_write(const pm_counter_table *table, pm_buffer *out) {
  writer self = {.arena = pm_arena_new(), .out = out};
  pm_buffer_u64(out, table->id);
  PM_EACH (function, table->functions)
    write_function(&self, function);
  pm_arena_free(self.arena);
}

typedef struct reader {
  pm_arena *arena;
  pm_names *names;
  pm_name_list known;
  pm_cursor in;
} reader;

static uint32_t read_below(reader *self, uint64_t limit) {
  uint64_t value = pm_cursor_uleb(&self->in);
  if (value < limit)
    return (uint32_t)value;
  pm_cursor_fail(&self->in);
  return 0;
}

static const pm_name *read_name(reader *self) {
  uint32_t position = read_below(self, (uint64_t)self->known.count + 2);
  if (position > self->known.count) {
    pm_bytes text = pm_cursor_sized(&self->in);
    PM_PUSH(self->arena, self->known,
            pm_names_intern(self->names, text.size ? (const char *)text.data : "", text.size));
  }
  return position ? self->known.items[position - 1] : NULL;
}

static void read_frames(reader *self, pm_counted_function *function) {
  enum { PROBE_LIMIT = 1 << 16 };
  uint32_t count = pm_cursor_count(&self->in), *depths = PM_NEW(self->arena, uint32_t, count);
  for (uint32_t i = 0; i < count; i++) {
    pm_counted_frame *frame = PM_INSERT(self->arena, function->frames, i);
    frame->parent = read_below(self, PM_MAX(i, 1));
    frame->call_probe = read_below(self, PROBE_LIMIT);
    frame->name = read_name(self);
    frame->checksum = pm_cursor_uleb(&self->in);
    depths[i] = depths[frame->parent] + 1;
    if (!frame->name || depths[i] >= PM_CONTEXT_DEPTH_LIMIT)
      pm_cursor_fail(&self->in);
  }
  if (!count)
    pm_cursor_fail(&self->in);
}

static void read_function(reader *self, pm_counted_function *function) {
  uint32_t blocks = pm_cursor_count(&self->in);
  for (uint32_t i = 0; i < blocks; i++) {
    pm_counted_block *block = PM_INSERT(self->arena, function->blocks, i);
    block->from = read_below(self, 2 * (uint64_t)blocks + 1);
    block->to = read_below(self, 2 * (uint64_t)blocks + 1);
    block->has_counter = pm_cursor_uleb(&self->in);
  }
  read_frames(self, function);
  for (uint32_t i = 0, count = pm_cursor_count(&self->in); i < count; i++) {
    pm_counted_site *site = PM_INSERT(self->arena, function->sites, i);
    site->block = read_below(self, blocks);
    site->frame = read_below(self, function->frames.count);
    site->probe = read_below(self, UINT32_MAX);
    site->callee = read_name(self);
    site->is_indirect = pm_cursor_uleb(&self->in);
  }
}

bool pm_counter_table_read(pm_arena *arena, pm_names *names, pm_bytes bytes, pm_counter_table *table) {
  reader self = {arena, names, .in = pm_cursor_over(bytes)};
  *table = (pm_counter_table){.id = pm_cursor_u64(&self.in)};
  while (self.in.left)
    read_function(&self, PM_INSERT(arena, table->functions, table->functions.count));
  return !self.in.failed;
}
