#include "match/listing.h"

#include "match/tuning.h"
#include "support/hash.h"

typedef struct lister {
  pm_matcher *matcher;
  pm_arena *arena;
  pm_listing listing;
  const pm_opening *opening;
  PM_VECTOR(pm_edge) edges;
  size_t allowance; /* The sites that opening calls may still add. */
} lister;

static void fill_hole(lister *self, uint32_t part, uint32_t from, pm_location to) {
  uint32_t limit = self->matcher->profile->kind.has_probes ? PROBE_HOLE_LIMIT : LINE_HOLE_LIMIT;
  uint32_t end = to.offset + (to.discriminator != 0);
  for (uint32_t offset = end - from > limit ? end - limit : from; from < end && offset < end; offset++) {
    pm_site site = {.location = {offset, 0}, .kind = PM_SITE_UNKNOWN, .leader = PM_NO_SITE};
    PM_PUSH(self->arena, self->listing.items, (pm_item){.site = site, .part = part});
  }
}

static void describe_callee(lister *self, pm_item *item, bool is_old) {
  const pm_name *name = item->site.callee;
  item->callee = is_old ? pm_matcher_old(self->matcher, name) : pm_matcher_new(self->matcher, name);
  item->callee_key = (is_old ? pm_matcher_new_name(self->matcher, name) : name)->guid;
  /* A name that both programs have, unpaired, is a lambda that may have been renumbered. */
  if (is_old && pm_subject_is_free(item->callee))
    item->callee_key = ~name->guid;
  if (item->callee && name->text)
    item->callee_base = pm_subject_structure(self->matcher, item->callee)->keys[PM_KEY_BASE];
}

static pm_item make_item(lister *self, const pm_subject *function, const pm_site *site,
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

uint64_t pm_part_key(const pm_parts *parts, pm_part part) {
  uint64_t key = pm_hash_add((uintptr_t)part.function, pm_location_key(part.site));
  return part.parent ? pm_hash_add(key, pm_part_key(parts, parts->items[part.parent])) : key;
}

static pm_part part_of(const pm_item *call) {
  return (pm_part){.function = call->callee, .parent = call->part, .site = call->site.location};
}

static bool should_open(const lister *self, const pm_item *call) {
  const pm_subject *callee = call->callee;
  if (!callee)
    return false;
  uint32_t size = pm_subject_size(callee);
  if (!size || size > self->allowance || callee->is_settled)
    return false;
  /* A function with a partner can have been written out by hand, but hardly with what it calls. */
  const pm_part *parts = self->listing.parts.items;
  if (callee->pairs.count && (call->part || size > self->opening->loose_sites * 2 ||
                              pm_map_get(&self->opening->other->calls, call->callee_key)))
    return false;
  if ((call->part && parts[call->part].function->pairs.count) ||
      pm_map_get(&self->opening->closed, pm_part_key(&self->listing.parts, part_of(call))))
    return false;
  unsigned depth = 0;
  for (uint32_t part = call->part;; part = parts[part].parent) {
    if (parts[part].function == callee || ++depth > PM_OPENING_DEPTH_LIMIT)
      return false;
    if (!part)
      return !callee->is_old || (callee->samples && call->count > 0);
  }
}

static void list_part(lister *self, pm_part part, double scale);

static void add_item(lister *self, pm_item item) {
  item.is_opened = should_open(self, &item);
  PM_PUSH(self->arena, self->listing.items, item);
  self->listing.present_count++;
  if (item.callee && item.is_opened) {
    self->allowance -= pm_subject_size(item.callee);
    list_part(self, part_of(&item), item.callee->entries ? item.count / (double)item.callee->entries : 0);
  }
}

/* Turns the shape's indices into the listing's. */
static void add_structure(lister *self, const pm_shape *shape, const uint32_t *places) {
  for (uint32_t i = 0; i < shape->sites.count; i++) {
    uint32_t leader = shape->sites.items[i].leader;
    self->listing.items.items[places[i]].site.leader = leader == PM_NO_SITE ? leader : places[leader];
  }
  PM_EACH (edge, shape->edges)
    PM_PUSH(self->arena, self->edges, (pm_edge){places[edge->from], places[edge->to]});
}

/* Merges the sites of the shape with the records of the profile. */
static void list_part(lister *self, pm_part part, double scale) {
  static const pm_shape no_shape;
  static const pm_context no_counts;
  const pm_shape *shape = part.function->shape ? part.function->shape : &no_shape;
  const pm_records *records = &(part.function->counts ? part.function->counts : &no_counts)->records;
  uint32_t index = self->listing.parts.count, *places = PM_NEW(self->arena, uint32_t, shape->sites.count);
  PM_PUSH(self->arena, self->listing.parts, part);

  uint32_t next_offset = self->matcher->profile->kind.has_probes;
  pm_site before = {0};
  for (uint32_t i = 0, j = 0; i < shape->sites.count || j < records->count;) {
    const pm_site *site = i < shape->sites.count ? &shape->sites.items[i] : NULL;
    const pm_record *record = j < records->count ? &records->items[j] : NULL;
    if (record && record->location.offset == part.function->lineless_offset) {
      j++;
      continue;
    }
    int order = site && record
                    ? PM_COMPARE(pm_location_key(site->location), pm_location_key(record->location))
                : site ? -1
                       : 1;
    pm_item item = make_item(self, part.function, order <= 0 ? site : NULL, order >= 0 ? record : NULL);
    item.part = index;
    item.count = item.record ? (double)item.record->count * scale : 0;
    fill_hole(self, index, next_offset, item.site.location);
    next_offset = item.site.location.offset + 1;
    if (order <= 0) {
      item.line_step = (int32_t)((uint32_t)item.site.line - (uint32_t)before.line);
      item.column_step = item.site.column - before.column;
      before = item.site;
      places[i++] = self->listing.items.count;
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

static void connect_items(lister *self) {
  pm_item *items = self->listing.items.items;
  pm_edge *degrees = PM_NEW(self->arena, pm_edge, self->listing.items.count);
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

static void weigh_callees(lister *self) {

  PM_EACH (item, self->listing.items)
    if (item->callee_key) {
      void **slot = pm_map_slot(self->arena, &self->listing.calls, item->callee_key);
      if (!*slot)
        *slot = PM_NEW(self->arena, uint32_t, 1);
      ++*(uint32_t *)*slot;
    }
  PM_EACH (item, self->listing.items)
    if (item->callee_key) {
      uint32_t count = *(uint32_t *)pm_map_get(&self->listing.calls, item->callee_key);
      item->callee_weight = count == 1 ? 3 : count <= 3 ? 2 : count <= 10;
    }
}

pm_listing pm_listing_make(pm_matcher *matcher, pm_subject *function, const pm_opening *opening) {
  lister self = {.matcher = matcher, .arena = matcher->scratch, .opening = opening};
  if (opening)
    self.allowance =
        EXPANSION_GROWTH * (size_t)PM_MAX(pm_subject_size(function), opening->other->present_count) +
        EXPANSION_ALLOWANCE;
  self.listing.has_code = function->shape && function->shape->file;
  PM_RESERVE(self.arena, self.listing.items, pm_subject_size(function) + pm_subject_size(function) / 4);
  list_part(&self, (pm_part){.function = function}, 1);
  connect_items(&self);
  weigh_callees(&self);
  return self.listing;
}
