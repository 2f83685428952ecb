/* Writes the text format, in llvm-profdata's order: hottest functions and targets first. */
#include <string.h>

#include "profile/formats.h"

/* A context that gets a header, and the way to it. */
typedef struct entry {
  const pm_context *context;
  const struct entry *caller;
  uint32_t depth;
} entry;

typedef struct writer {
  const pm_profile *profile;
  pm_buffer *out;
  pm_arena *scratch;
  PM_VECTOR(const entry *) entries;
  PM_VECTOR(pm_target) targets;
} writer;

static void write_number(pm_buffer *out, const char *prefix, uint64_t number) {
  char digits[20], *first = digits + sizeof digits;
  do
    *--first = (char)('0' + number % 10);
  while (number /= 10);
  pm_buffer_text(out, prefix);
  pm_buffer_append(out, first, (size_t)(digits + sizeof digits - first));
}

static void write_name(pm_buffer *out, const pm_name *name) {
  if (name->text)
    pm_buffer_append(out, name->text, name->length);
  else
    write_number(out, "", name->guid);
}

static void write_location(pm_buffer *out, const char *prefix, pm_location location) {
  write_number(out, prefix, location.offset);
  if (location.discriminator)
    write_number(out, ".", location.discriminator);
}

static void write_indent(pm_buffer *out, size_t indent) {
  memset(pm_buffer_extend(out, indent), ' ', indent);
}

static int compare_hottest_targets(const void *a, const void *b) {
  const pm_target *left = a, *right = b;
  return left->count != right->count ? PM_COMPARE(right->count, left->count)
                                     : pm_name_compare(left->name, right->name);
}

static void write_record(writer *self, const pm_record *record, bool is_vtables, size_t indent) {
  write_indent(self->out, indent);
  write_location(self->out, "", record->location);
  if (is_vtables)
    pm_buffer_text(self->out, ": vtables");
  else
    write_number(self->out, ": ", record->count);
  self->targets.count = 0;
  PM_EACH (target, record->targets)
    PM_PUSH(self->scratch, self->targets, *target);
  PM_SORT(self->targets, compare_hottest_targets);
  PM_EACH (target, self->targets) {
    pm_buffer_text(self->out, " ");
    write_name(self->out, target->name);
    write_number(self->out, ":", target->count);
  }
  pm_buffer_text(self->out, "\n");
}

static void write_metadata(pm_buffer *out, const char *label, uint64_t value, size_t indent) {
  write_indent(out, indent);
  write_number(out, label, value);
  pm_buffer_text(out, "\n");
}

static int compare_frames(const pm_context *a, const pm_context *b) {
  int by_site = PM_COMPARE(pm_location_key(a->site), pm_location_key(b->site));
  return by_site ? by_site : pm_name_compare(a->name, b->name);
}

static int compare_children(const void *a, const void *b) {
  return compare_frames(*(pm_context *const *)a, *(pm_context *const *)b);
}

static void write_body(writer *self, const pm_context *context, size_t indent) {
  pm_buffer *out = self->out;
  PM_EACH (record, context->records)
    write_record(self, record, false, indent);
  PM_EACH (record, context->vtables)
    if (record->targets.count)
      write_record(self, record, true, indent);
  if (!self->profile->kind.is_context_sensitive && context->children.count) {
    PM_VECTOR(pm_context *) children = {0};
    PM_EACH (child, context->children)
      PM_PUSH(self->scratch, children, *child);
    PM_SORT(children, compare_children);
    PM_EACH (child, children) {
      write_indent(out, indent);
      write_location(out, "", (*child)->site);
      pm_buffer_text(out, ": ");
      write_name(out, (*child)->name);
      write_number(out, ":", (*child)->total);
      pm_buffer_text(out, "\n");
      write_body(self, *child, indent + 1);
    }
  }
  /* In LLVM each line of metadata resets the attributes, so they come last. */
  if (context->is_flat && indent == 1)
    pm_buffer_text(out, " !Flat\n");
  if (self->profile->kind.has_probes)
    write_metadata(out, "!CFGChecksum: ", context->checksum, indent);
  if (context->attributes)
    write_metadata(out, "!Attributes: ", context->attributes, indent);
}

static void write_frames(pm_buffer *out, const entry *frame) {
  if (frame->caller) {
    write_frames(out, frame->caller);
    write_location(out, ":", frame->context->site);
    pm_buffer_text(out, " @ ");
  }
  write_name(out, frame->context->name);
}

static void list_entries(writer *self, const pm_context *context, const entry *caller) {
  entry *listed = PM_NEW(self->scratch, entry, 1);
  *listed = (entry){context, caller, caller ? caller->depth + 1 : 0};
  if (!context->is_path)
    PM_PUSH(self->scratch, self->entries, listed);
  if (self->profile->kind.is_context_sensitive)
    PM_EACH (child, context->children)
      list_entries(self, *child, listed);
}

static int compare_hottest_entries(const void *a, const void *b) {
  const entry *left = *(const entry *const *)a, *right = *(const entry *const *)b;
  int order = PM_COMPARE(right->context->total, left->context->total);
  if (!order)
    order = PM_COMPARE(left->depth, right->depth);
  for (; !order && left; left = left->caller, right = right->caller)
    order = compare_frames(left->context, right->context);
  return order;
}

void pm_text_write(const pm_profile *profile, pm_buffer *out) {
  writer self = {.profile = profile, .out = out, .scratch = pm_arena_new()};
  PM_EACH (root, profile->roots)
    list_entries(&self, *root, NULL);
  PM_SORT(self.entries, compare_hottest_entries);
  bool has_frames = profile->kind.is_context_sensitive;
  PM_EACH (each, self.entries) {
    const pm_context *context = (*each)->context;
    pm_buffer_text(out, has_frames ? "[" : "");
    write_frames(out, *each);
    write_number(out, has_frames ? "]:" : ":", context->total);
    write_number(out, ":", context->head);
    pm_buffer_text(out, "\n");
    write_body(&self, context, 1);
  }
  pm_arena_free(self.scratch);
}
