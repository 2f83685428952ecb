/* Identical code folding keeps one copy of `hash_a` and `hash_b`, and a profile may show its samples under
 * one's name with the other's lines. Equal code has its sites in the same order, so each location is
 * translated by its rank. */
#include "match/folded.h"

#include "match/evidence.h"

/* The debug info of folded code may give one function's name with another's lines. Returns the member whose
 * lines the context has, and what turns the context's offsets into that member's. */
static const pm_shape *find_source(const pm_fold_reader *self, const pm_twin_set *set,
                                   const pm_context *context, uint32_t *shift) {
  const pm_twin *named = pm_map_get(&self->sets->by_name, context->name->guid);
  const pm_shape *first = named ? named->shape : set->members.items[0]->shape;
  *shift = pm_shape_line_shift(first, self->has_absolute_lines);
  if (self->kind.has_probes || pm_shape_explains(first, self->kind, context, *shift))
    return first;
  PM_EACH (member, set->members) {
    *shift = pm_shape_line_shift(first, self->has_absolute_lines) + first->line - (*member)->shape->line;
    if (pm_shape_explains((*member)->shape, self->kind, context, *shift))
      return (*member)->shape;
  }
  return NULL;
}

/* Functions with equal code have their sites in the same order. */
static void translate(const pm_fold_reader *self, const pm_shape *from, uint32_t shift, const pm_shape *to,
                      pm_location *location, const pm_name **callee) {
  pm_location base = pm_base_location(self->kind, *location);
  uint32_t bits = location->discriminator ^ base.discriminator;
  base.offset = (base.offset + shift) & 0xffff;
  uint32_t index = from->sites.count == to->sites.count ? pm_shape_find(from, base) : PM_NO_SITE;
  if (index != PM_NO_SITE)
    base = to->sites.items[index].location;
  else if (!self->kind.has_probes && base.offset == pm_shape_lineless_offset(from))
    base.offset = pm_shape_lineless_offset(to);
  *location = (pm_location){base.offset, base.discriminator | bits};
  if (callee && index != PM_NO_SITE && to->sites.items[index].callee &&
      from->sites.items[index].callee == *callee)
    *callee = pm_name_plain(to->sites.items[index].callee);
}

bool pm_folded_hand_over(const pm_fold_reader *self, pm_context *context, const pm_twin *owner) {
  uint32_t shift;
  const pm_shape *source = find_source(self, owner->set, context, &shift);
  if (source == owner->shape && !shift)
    return true;
  if (!source || (!self->kind.has_probes && source->sites.count != owner->shape->sites.count))
    return false;
  if (context->checksum == source->checksum)
    context->checksum = owner->shape->checksum;
  PM_EACH (record, context->records)
    translate(self, source, shift, owner->shape, &record->location, NULL);
  PM_EACH (child, context->children)
    translate(self, source, shift, owner->shape, &(*child)->site, &(*child)->name);
  return true;
}
