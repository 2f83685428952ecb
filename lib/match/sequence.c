/* Alignment needs a function as a flat list. This merges the sites of its shape with the records of its
 * profile, in the order of their locations. A shape with probes 1, 2 and 5 and a count on probe 3 gives five
 * items, of which the fourth is absent. A helper that is expanded is listed after its call, as an inliner
 * would place it. */
#include "match/sequence.h"

#include "match/tuning.h"
#include "support/hash.h"

typedef struct builder {
  pm_matcher *matcher;
  pm_arena *arena;
  pm_sequence sequence;
  const pm_expansion *expansion;
  PM_VECTOR(pm_edge) edges;
  size_t allowance; /* The sites that expanding calls may still add. */
} builder;

static void fill_hole(builder *self, uint32_t frame, uint32_t from, pm_location to) {
  uint32_t limit = self->matcher->profile->kind.has_probes ? PROBE_HOLE_LIMIT : LINE_HOLE_LIMIT;
  uint32_t end = to.offset + (to.discriminator != 0);
  for (uint32_t offset = end - from > limit ? end - limit : from; from < end && offset < end; offset++) {
    pm_site site = {.location = {offset, 0}, .kind = PM_SITE_UNKNOWN, .leader = PM_NO_SITE};
    PM_PUSH(self->arena, self->sequence.items, (pm_item){.site = site, .frame = frame});
  }
}

static void describe_callee(builder *self, pm_item *item, bool is_old) {
  const pm_name *name = item->site.callee;
  item->callee = is_old ? pm_matcher_old(self->matcher, name) : pm_matcher_new(self->matcher, name);
  item->callee_key = (is_old ? pm_matcher_new_name(self->matcher, name) : name)->guid;
  /* A name that both programs have, unpaired, is a lambda that may have been renumbered. */
  if (is_old && pm_node_is_free(item->callee))
    item->callee_key = ~name->guid;
  if (item->callee && name->text)
    item->callee_base = pm_node_structure(self->matcher, item->callee)->keys[PM_KEY_BASE];
}

static pm_item make_item(builder *self, const pm_node *function, const pm_site *site,
                         const pm_record *record) {
  pm_item item = {.is_present = true, .has_count = record, .record = record};
  if (site) {
    item.site = *site;
    item.has_code = function->shape && function->shape->file;
  } else if (record) {
    item.site = (pm_site){.location = record->location, .kind = PM_SITE_UNKNOWN, .leader = PM_NO_SITE};
  }
  if (record && record->targets.count && !item.site.callee && item.site.kind != PM_SITE_INDIRECT_CALL) {
    item.is_guessed = true;
    item.site.kind = record->targets.count > 1 ? PM_SITE_INDIRECT_CALL : PM_SITE_DIRECT_CALL;
    item.site.callee = record->targets.count > 1 ? NULL : record->targets.items[0].name;
  }
  if (item.site.callee)
    describe_callee(self, &item, function->is_old);
  return item;
}

uint64_t pm_frame_key(const pm_inline_frames *frames, pm_inline_frame frame) {
  uint64_t key = pm_hash_add((uintptr_t)frame.function, pm_location_key(frame.site));
  return frame.parent ? pm_hash_add(key, pm_frame_key(frames, frames->items[frame.parent])) : key;
}

static pm_inline_frame frame_of(const pm_item *call) {
  return (pm_inline_frame){.function = call->callee, .parent = call->frame, .site = call->site.location};
}

static bool should_expand(const builder *self, const pm_item *call) {
  const pm_node *callee = call->callee;
  if (!callee)
    return false;
  uint32_t size = pm_node_size(callee);
  if (!size || size > self->allowance || callee->is_settled)
    return false;
  /* A function with a partner can have been written out by hand, but hardly with what it calls. */
  const pm_inline_frame *frames = self->sequence.frames.items;
  if (callee->pairs.count && (call->frame || size > self->expansion->loose_sites * 2 ||
                              pm_map_get(&self->expansion->other->calls, call->callee_key)))
    return false;
  if ((call->frame && frames[call->frame].function->pairs.count) ||
      pm_map_get(&self->expansion->rejected, pm_frame_key(&self->sequence.frames, frame_of(call))))
    return false;
  unsigned depth = 0;
  for (uint32_t frame = call->frame;; frame = frames[frame].parent) {
    if (frames[frame].function == callee || ++depth > PM_EXPANSION_DEPTH_LIMIT)
      return false;
    if (!frame)
      return !callee->is_old || (callee->samples && call->count > 0);
  }
}

static void list_frame(builder *self, pm_inline_frame frame, double scale);

static void add_item(builder *self, pm_item item) {
  item.is_expanded = should_expand(self, &item);
  PM_PUSH(self->arena, self->sequence.items, item);
  self->sequence.present_count++;
  if (item.callee && item.is_expanded) {
    self->allowance -= pm_node_size(item.callee);
    list_frame(self, frame_of(&item), item.callee->entries ? item.count / (double)item.callee->entries : 0);
  }
}

/* Turns the shape's indices into the sequence's. */
static void add_structure(builder *self, const pm_shape *shape, const uint32_t *places) {
  for (uint32_t i = 0; i < shape->sites.count; i++) {
    uint32_t leader = shape->sites.items[i].leader;
    self->sequence.items.items[places[i]].site.leader = leader == PM_NO_SITE ? leader : places[leader];
  }
  PM_EACH (edge, shape->edges)
    PM_PUSH(self->arena, self->edges, (pm_edge){places[edge->from], places[edge->to]});
}

/* Merges the sites of the shape with the records of the profile. */
static void list_frame(builder *self, pm_inline_frame frame, double scale) {
  static const pm_shape no_shape;
  static const pm_context no_counts;
  const pm_shape *shape = frame.function->shape ? frame.function->shape : &no_shape;
  const pm_records *records = &(frame.function->counts ? frame.function->counts : &no_counts)->records;
  uint32_t index = self->sequence.frames.count, *places = PM_NEW(self->arena, uint32_t, shape->sites.count);
  PM_PUSH(self->arena, self->sequence.frames, frame);

  uint32_t next_offset = self->matcher->profile->kind.has_probes;
  pm_site before = {0};
  for (uint32_t i = 0, j = 0; i < shape->sites.count || j < records->count;) {
    const pm_site *site = i < shape->sites.count ? &shape->sites.items[i] : NULL;
    const pm_record *record = j < records->count ? &records->items[j] : NULL;
    if (record && record->location.offset == frame.function->lineless_offset) {
      j++;
      continue;
    }
    int order = site && record
                    ? PM_COMPARE(pm_location_key(site->location), pm_location_key(record->location))
                : site ? -1
                       : 1;
    pm_item item = make_item(self, frame.function, order <= 0 ? site : NULL, order >= 0 ? record : NULL);
    item.frame = index;
    item.count = item.record ? (double)item.record->count * scale : 0;
    fill_hole(self, index, next_offset, item.site.location);
    next_offset = item.site.location.offset + 1;
    if (order <= 0) {
      item.line_step = (int32_t)((uint32_t)item.site.line - (uint32_t)before.line);
      item.column_step = item.site.column - before.column;
      before = item.site;
      places[i++] = self->sequence.items.count;
    }
    j += order >= 0;
    add_item(self, item);
  }
  add_structure(self, shape, places);
}

static void add_neighbour(pm_arena *arena, pm_neighbours *neighbours, uint32_t index, uint32_t total) {
  if (!neighbours->items)
    neighbours->items = PM_NEW(arena, uint32_t, total);
  neighbours->items[neighbours->count++] = index;
}

static void connect_items(builder *self) {
  pm_item *items = self->sequence.items.items;
  pm_edge *degrees = PM_NEW(self->arena, pm_edge, self->sequence.items.count);
  PM_EACH (edge, self->edges) {
    degrees[edge->from].from++;
    degrees[edge->to].to++;
  }
  PM_EACH (edge, self->edges) {
    add_neighbour(self->arena, &items[edge->from].successors, edge->to, degrees[edge->from].from);
    add_neighbour(self->arena, &items[edge->to].predecessors, edge->from, degrees[edge->to].to);
    items[edge->from].successor_steps += (uint32_t)pm_hash_add(0, edge->to - edge->from);
  }
}

static void weigh_callees(builder *self) {

  PM_EACH (item, self->sequence.items)
    if (item->callee_key) {
      void **slot = pm_map_slot(self->arena, &self->sequence.calls, item->callee_key);
      if (!*slot)
        *slot = PM_NEW(self->arena, uint32_t, 1);
      ++*(uint32_t *)*slot;
    }
  PM_EACH (item, self->sequence.items)
    if (item->callee_key) {
      uint32_t count = *(uint32_t *)pm_map_get(&self->sequence.calls, item->callee_key);
      item->callee_weight = count == 1 ? 3 : count <= 3 ? 2 : count <= 10;
    }
}

pm_sequence pm_sequence_make(pm_matcher *matcher, pm_node *function, const pm_expansion *expansion) {
  builder self = {.matcher = matcher, .arena = matcher->scratch, .expansion = expansion};
  if (expansion)
    self.allowance =
        EXPANSION_GROWTH * (size_t)PM_MAX(pm_node_size(function), expansion->other->present_count) +
        EXPANSION_ALLOWANCE;
  self.sequence.has_code = function->shape && function->shape->file;
  PM_RESERVE(self.arena, self.sequence.items, pm_node_size(function) + pm_node_size(function) / 4);
  list_frame(&self, (pm_inline_frame){.function = function}, 1);
  connect_items(&self);
  weigh_callees(&self);
  return self.sequence;
}
