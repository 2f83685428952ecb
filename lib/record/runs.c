/* A software sample is one straight run of code with its exact stack, so its probes are those between two
 * addresses. llvm-profgen would first disassemble the whole binary, which on a large one takes longer than
 * the recording.
 *
 * A tail call leaves no frame. Where a frame's call never led to the next function directly, the tail calls
 * that the samples show are searched for the way between them.
 *
 * In a large program most contexts were seen only a few times, and would make the profile several times
 * larger. Their samples go to the function's base profile. */
#include "record/runs.h"

#include <string.h>

#include "elf/identity.h"
#include "profile/edit.h"
#include "record/probe_map.h"
#include "support/count.h"
#include "support/file.h"
#include "support/hash.h"

enum { LONGEST_INSTRUCTION = 15, TAIL_CALL_LIMIT = 4, DEPTH_LIMIT = PM_CONTEXT_DEPTH_LIMIT / 2 };

/* How many stacks make contexts. They are ranked by their most frequent run, which favours the small, often
 * called functions that get inlined. */
enum { KEPT_STACKS = 3000 };

/* A call or a tail call that was seen. */
typedef struct transfer {
  uint64_t source;
  const pm_mapped_function *target;
} transfer;

typedef PM_VECTOR(transfer) transfers;

typedef struct builder {
  pm_arena *scratch;
  pm_profile *profile;
  pm_code_segments segments;
  pm_probe_map map;
  pm_map seen;       /* The transfers, by source and target. */
  pm_map calls;      /* Lists of them, by return address. */
  pm_map tail_calls; /* Lists of them, by the address of the function that makes them. */
  pm_map filled;     /* The pairs of a context and a body that have their zeros. */
  pm_map stacks;     /* The count of each one's most frequent run, by stack_key. */
  PM_VECTOR(uint64_t *) stack_counts;
  uint64_t cold_count; /* A stack needs more than this to make a context. */
} builder;

/* The place in the profile where a call has led; zeroed at the outermost function. */
typedef struct position {
  pm_context *caller;
  pm_location site;
  uint32_t depth;
} position;

/* A sample in addresses. Each is 0 where it is unknown or in another binary. */
typedef struct run {
  uint64_t first, last;                   /* Of its instructions. */
  uint64_t source;                        /* Of the branch that led to it. */
  uint64_t frames[PM_SAMPLE_DEPTH_LIMIT]; /* Return addresses, innermost first. */
  size_t depth;
  pm_mapped_function *function;
  bool is_entry, was_called; /* It starts its function; by a call and not a jump. */
} run;

static bool read_run(const builder *self, const pm_branch_sample *sample, run *out) {
  if (sample->length != 2)
    return false;
  out->first = pm_place_address(&self->segments, sample->branches[1].to);
  out->last = pm_place_address(&self->segments, sample->branches[0].from);
  out->source = pm_place_address(&self->segments, sample->branches[1].from);
  out->depth = sample->depth - 1;
  for (size_t i = 0; i < out->depth; i++)
    out->frames[i] = pm_place_address(&self->segments, sample->stack[i + 1]);
  out->function = pm_probe_map_find(&self->map, out->first);
  out->is_entry = out->function && out->source && out->first == out->function->symbol.address;
  out->was_called = out->depth && out->frames[0] - out->source <= LONGEST_INSTRUCTION;
  return out->function;
}

static void add_transfer(builder *self, pm_map *lists, uint64_t key, transfer added) {
  void **seen =
      pm_map_slot(self->scratch, &self->seen, pm_hash_add(added.source, added.target->symbol.address));
  if (*seen)
    return;
  *seen = self;
  transfers **list = (transfers **)pm_map_slot(self->scratch, lists, key);
  *list = *list ? *list : PM_NEW(self->scratch, transfers, 1);
  PM_PUSH(self->scratch, **list, added);
}

static pm_mapped_function *want(const builder *self, uint64_t address) {
  pm_mapped_function *function = pm_probe_map_find(&self->map, address);
  if (function)
    function->is_wanted = true;
  return function;
}

static uint64_t stack_key(const uint64_t *frames, size_t depth, const pm_mapped_function *leaf) {
  return pm_hash_add(pm_hash_bytes(frames, depth * sizeof *frames), (uintptr_t)leaf);
}

static void count_stack(builder *self, const run *seen, uint64_t count) {
  uint64_t **peak = (uint64_t **)pm_map_slot(self->scratch, &self->stacks,
                                             stack_key(seen->frames, seen->depth, seen->function));
  if (!*peak) {
    *peak = PM_NEW(self->scratch, uint64_t, 1);
    PM_PUSH(self->scratch, self->stack_counts, *peak);
  }
  **peak = PM_MAX(**peak, count);
}

static int compare_hot_first(const void *a, const void *b) {
  return PM_COMPARE(**(uint64_t *const *)b, **(uint64_t *const *)a);
}

static uint64_t find_cold_count(builder *self) {
  PM_SORT(self->stack_counts, compare_hot_first);
  return self->stack_counts.count > KEPT_STACKS ? *self->stack_counts.items[KEPT_STACKS] : 0;
}

/* The first pass learns which functions need their probes read, who calls whom, and which stacks are hot. */
static void survey(void *user, const pm_branch_sample *sample) {
  builder *self = user;
  run seen;
  if (!read_run(self, sample, &seen))
    return;
  seen.function->is_wanted = true;
  count_stack(self, &seen, sample->count);
  for (size_t i = 0; i < seen.depth; i++)
    want(self, seen.frames[i] - 1);
  const pm_mapped_function *caller = seen.is_entry ? want(self, seen.source) : NULL;
  if (caller && seen.was_called)
    add_transfer(self, &self->calls, seen.frames[0], (transfer){seen.source, seen.function});
  else if (caller && caller != seen.function)
    add_transfer(self, &self->tail_calls, caller->symbol.address, (transfer){seen.source, seen.function});
}

/* The last call probe from `earliest` up to before `limit`, or NULL. */
static const pm_mapped_probe *find_call(const builder *self, uint64_t earliest, uint64_t limit) {
  const pm_mapped_function *function = pm_probe_map_find(&self->map, limit - 1);
  for (uint32_t i = function ? pm_mapped_function_first_at(function, limit) : 0;
       i && function->probes.items[i - 1].address >= earliest; i--)
    if (function->probes.items[i - 1].is_call)
      return &function->probes.items[i - 1];
  return NULL;
}

static pm_context *enter(const builder *self, position at, const pm_mapped_body *body) {
  if (body->caller)
    at = (position){enter(self, at, body->caller), .site = {body->call, 0}};
  const pm_name *name = body->descriptor->name;
  pm_context *context = at.caller ? pm_context_add(self->profile->arena, at.caller, at.site, name)
                                  : pm_profile_add(self->profile, name);
  bool has_contexts = self->profile->kind.is_context_sensitive;
  if (!context->checksum)
    context->is_path = has_contexts;
  context->checksum = body->descriptor->checksum;
  if (has_contexts && body->caller)
    context->attributes = PM_WAS_INLINED;
  return context;
}

/* A context that would grow too deep, or that passes through code without probes, starts afresh. */
static position pass_call(const builder *self, position at, const pm_mapped_probe *call) {
  if (!call || at.depth + call->body->depth > DEPTH_LIMIT)
    return (position){0};
  return (position){enter(self, at, call->body), {call->location.offset, 0}, at.depth + call->body->depth};
}

/* Finds a way through at most `left` tail calls, and leaves their addresses in `way`, which ends in 0. */
static bool find_way(const builder *self, const transfers *options, const pm_mapped_function *goal,
                     unsigned left, uint64_t *way) {
  for (uint32_t i = 0; options && i < options->count; i++) {
    const transfer *step = &options->items[i];
    way[0] = step->source;
    way[1] = 0;
    if (left ? find_way(self, pm_map_get(&self->tail_calls, step->target->symbol.address), goal, left - 1,
                        way + 1)
             : step->target == goal)
      return true;
  }
  return false;
}

/* Passes the call that returns to `frame`, and the tail calls from there to `callee`. */
static position pass_frame(const builder *self, position at, uint64_t frame,
                           const pm_mapped_function *callee) {
  at = pass_call(self, at, frame ? find_call(self, frame - LONGEST_INSTRUCTION, frame) : NULL);
  const transfers *calls = pm_map_get(&self->calls, frame);
  uint64_t way[TAIL_CALL_LIMIT + 2];
  for (unsigned length = 0; calls && length <= TAIL_CALL_LIMIT; length++) {
    if (!find_way(self, calls, callee, length, way))
      continue;
    for (const uint64_t *source = way + 1; *source; source++)
      at = pass_call(self, at, find_call(self, *source, *source + 1));
    break;
  }
  return at;
}

static position pass_stack(const builder *self, const uint64_t *frames, size_t depth,
                           const pm_mapped_function *leaf) {
  position at = {0};
  const uint64_t *count = pm_map_get(&self->stacks, stack_key(frames, depth, leaf));
  bool is_kept = self->profile->kind.is_context_sensitive && count && *count > self->cold_count;
  while (is_kept && depth--)
    at = pass_frame(self, at, frames[depth],
                    depth ? pm_probe_map_find(&self->map, frames[depth - 1] - 1) : leaf);
  return at;
}

/* A probe without a record would be unknown, but those of a body that ran are known to be zero. */
static pm_context *open_body(builder *self, position at, const pm_mapped_body *body) {
  pm_context *context = enter(self, at, body);
  void **slot = pm_map_slot(self->scratch, &self->filled, pm_hash_add((uintptr_t)context, (uintptr_t)body));
  if (!*slot) {
    context->is_path = false;
    PM_RESERVE(self->profile->arena, context->records, body->locations.count);
    PM_EACH (location, body->locations)
      pm_records_add(self->profile->arena, &context->records, *location);
  }
  *slot = context;
  return context;
}

static pm_record *add_count(const builder *self, pm_context *context, pm_location location, uint64_t count) {
  pm_record *record = pm_records_add(self->profile->arena, &context->records, location);
  record->count = pm_count_add(record->count, count);
  context->total = pm_count_add(context->total, count);
  return record;
}

static void add_target(const builder *self, pm_record *record, const pm_name *callee, uint64_t count) {
  pm_target *target = pm_record_add(self->profile->arena, record, callee);
  target->count = pm_count_add(target->count, count);
}

/* In a context-sensitive profile, an inlined body also shows in its caller as a call. */
static void count_probe(builder *self, position at, const pm_mapped_probe *probe, uint64_t count) {
  const pm_mapped_body *body = probe->body;
  pm_context *context = open_body(self, at, body);
  add_count(self, context, probe->location, count);
  bool has_contexts = self->profile->kind.is_context_sensitive;
  if (probe->is_call || probe->location.offset != 1)
    return;
  if (has_contexts || !body->caller)
    context->head = pm_count_add(context->head, count);
  if (has_contexts && body->caller)
    add_target(self, add_count(self, open_body(self, at, body->caller), context->site, count), context->name,
               count);
}

static void count_call(builder *self, const run *callee, uint64_t count) {
  const pm_mapped_probe *call = find_call(self, callee->source, callee->source + 1);
  if (!call || call->body->depth > DEPTH_LIMIT)
    return;
  position at = pass_stack(self, callee->frames + callee->was_called, callee->depth - callee->was_called,
                           pm_probe_map_find(&self->map, callee->source));
  const char *symbol = (callee->function->owner ? callee->function->owner : &callee->function->symbol)->name;
  add_target(
      self, add_count(self, open_body(self, at, call->body), call->location, 0),
      pm_names_intern(self->profile->names, symbol, pm_symbol_canonical_length(symbol, strlen(symbol))),
      count);
}

static void count_run(void *user, const pm_branch_sample *sample) {
  builder *self = user;
  run seen;
  if (!read_run(self, sample, &seen))
    return;
  if (seen.is_entry)
    count_call(self, &seen, sample->count);
  const pm_mapped_function *function = seen.function;
  uint32_t first = pm_mapped_function_first_at(function, seen.first),
           limit = pm_mapped_function_first_at(function, seen.last + 1);
  position at = first < limit ? pass_stack(self, seen.frames, seen.depth, function) : (position){0};
  for (uint32_t i = first; i < limit; i++)
    if (function->probes.items[i].body->depth <= DEPTH_LIMIT)
      count_probe(self, at, &function->probes.items[i], sample->count);
}

/* A call's count covers its targets, and a nested total its children. */
static void finish(pm_profile_kind kind, pm_context *context) {
  PM_EACH (record, context->records) {
    uint64_t calls = 0;
    PM_EACH (target, record->targets)
      calls = pm_count_add(calls, target->count);
    context->total = pm_count_add(context->total, pm_count_subtract(calls, record->count));
    record->count = PM_MAX(record->count, calls);
  }
  PM_EACH (child, context->children) {
    finish(kind, *child);
    if (!kind.is_context_sensitive)
      context->total = pm_count_add(context->total, (*child)->total);
  }
}

static bool has_fs_discriminators(const pm_probe_map *map) {
  PM_EACH (function, map->functions)
    PM_EACH (probe, function->probes)
      if (probe->location.discriminator)
        return true;
  return false;
}

pm_profile *pm_runs_make_profile(pm_recording *recording, const pm_binary_file *binary, bool has_contexts,
                                 pm_error *error) {
  pm_file file;
  if (!pm_file_open(&file, binary->path, error))
    return NULL;
  pm_profile_kind kind = {.has_probes = true, .is_context_sensitive = has_contexts};
  builder self = {pm_arena_new(), .profile = pm_profile_new(recording->arena, &recording->names, kind)};
  self.segments = pm_elf_code_segments(self.scratch, file.bytes);
  self.map = pm_probe_map_open(self.scratch, file.bytes);
  bool ok = pm_samples_read(&recording->samples, binary->sampled, survey, &self, error) &&
            (pm_probe_map_fill(&self.map, &recording->names, file.bytes, error) ||
             pm_fail_within(error, "%s", binary->name));
  self.cold_count = find_cold_count(&self);
  ok = ok && pm_samples_read(&recording->samples, binary->sampled, count_run, &self, error);
  self.profile->kind.is_flow_sensitive = has_fs_discriminators(&self.map);
  PM_EACH (root, self.profile->roots)
    finish(kind, *root);
  pm_arena_free(self.scratch);
  pm_file_close(&file);
  return ok ? self.profile : NULL;
}
