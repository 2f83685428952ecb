/* Reads ExtBinary and raw binary profiles.
 *
 * Raw binary is a summary, a name table and the functions, end to end. ExtBinary puts the same three, and
 * more, in sections that a table lists in the order they must be read. Functions name everything by an index
 * into the name table or, when context-sensitive, into the table of contexts. The section of offsets serves
 * only those who load a few functions, and is skipped.
 *
 * A failed cursor reads as zeros, so loops end by themselves and each section is checked once. */
#include <inttypes.h>
#include <string.h>
#include <zlib.h>

#include "profile/formats.h"
#include "profile/unsorted.h"
#include "support/count.h"

enum { SECTION_LIMIT = 64, ZLIB_BEST_RATIO = 1032 };

typedef struct keyed_context {
  pm_context *context;
  uint32_t depth;
} keyed_context;

typedef struct reader {
  pm_profile *profile;
  pm_arena *scratch;
  pm_cursor in;
  const char *cause; /* Why `in` failed, unless it just ran out. */
  pm_name_list names;
  PM_VECTOR(keyed_context) contexts;
  pm_map frames;
  bool has_vtables, is_sorted;
  uint64_t unpacked_size;
} reader;

static void reject(reader *self, const char *cause) {
  if (!self->in.failed)
    self->cause = cause;
  pm_cursor_fail(&self->in);
}

static void reject_too_deep(reader *self) {
  reject(self,
         pm_arena_format(self->scratch, "contexts nest deeper than the limit of %d", PM_CONTEXT_DEPTH_LIMIT));
}

/* The number of items that follow, each of at least `size` bytes. */
static uint32_t read_count(reader *self, size_t size) {
  uint32_t count = pm_cursor_count(&self->in);
  if (count * size <= self->in.left)
    return count;
  pm_cursor_fail(&self->in);
  return 0;
}

static const pm_name *read_name(reader *self) {
  static const pm_name missing;
  uint64_t index = pm_cursor_uleb(&self->in);
  if (index < self->names.count)
    return self->names.items[index];
  reject(self, "a name's index is outside the name table");
  return &missing;
}

static const pm_name *read_string(reader *self) {
  const char *text = pm_cursor_string(&self->in);
  size_t length = strcspn(text, "\n");
  if (text[length])
    reject(self, "a name holds a line break");
  return pm_names_intern(self->profile->names, text, length);
}

static pm_location read_location(reader *self) {
  uint64_t offset = pm_cursor_uleb(&self->in), discriminator = pm_cursor_uleb(&self->in);
  if (offset > PM_OFFSET_LIMIT || discriminator > UINT32_MAX)
    reject(self, "a location is out of range");
  return (pm_location){(uint32_t)offset, (uint32_t)discriminator};
}

static void read_summary(reader *self, uint32_t flags) {
  pm_profile *profile = self->profile;
  if (profile->summary.cutoffs.count || profile->roots.count)
    reject(self, "the summary must come first, and once");
  profile->kind.is_partial = flags & PM_SUMMARY_PARTIAL;
  profile->kind.is_context_sensitive = flags & PM_SUMMARY_CONTEXT_SENSITIVE;
  profile->kind.is_flow_sensitive = flags & PM_SUMMARY_FLOW_SENSITIVE;
  profile->kind.is_preinlined = flags & PM_SUMMARY_PREINLINED;
  self->has_vtables = flags & PM_SUMMARY_VTABLES;

  pm_summary *summary = &profile->summary;
  summary->total = pm_cursor_uleb(&self->in);
  summary->max_count = pm_cursor_uleb(&self->in);
  summary->max_function_count = pm_cursor_uleb(&self->in);
  summary->count_count = pm_cursor_uleb(&self->in);
  summary->function_count = pm_cursor_uleb(&self->in);
  uint64_t previous = 0;
  for (uint32_t left = read_count(self, 3); left && !self->in.failed; left--) {
    pm_cutoff cutoff = {.cutoff = pm_cursor_uleb(&self->in)};
    cutoff.min_count = pm_cursor_uleb(&self->in);
    cutoff.count_count = pm_cursor_uleb(&self->in);
    if (cutoff.cutoff <= previous || cutoff.cutoff > 1000000)
      reject(self, "the summary's cutoffs do not rise from 0 to 1000000");
    previous = cutoff.cutoff;
    PM_PUSH(profile->arena, summary->cutoffs, cutoff);
  }
}

static void read_names(reader *self, uint32_t flags) {
  pm_profile *profile = self->profile;
  profile->kind.has_md5_names |= (flags & (PM_NAMES_MD5 | PM_NAMES_FIXED_WIDTH)) != 0;
  profile->kind.has_unique_names |= (flags & PM_NAMES_UNIQUE) != 0;
  self->names.count = 0;
  for (uint32_t left = read_count(self, 1); left && !self->in.failed; left--) {
    const pm_name *name;
    if (flags & PM_NAMES_FIXED_WIDTH)
      name = pm_names_intern_guid(profile->names, pm_cursor_u64(&self->in));
    else if (flags & PM_NAMES_MD5)
      name = pm_names_intern_guid(profile->names, pm_cursor_uleb(&self->in));
    else
      name = read_string(self);
    PM_PUSH(self->scratch, self->names, name);
  }
}

static void read_contexts(reader *self) {
  uint32_t left = read_count(self, 4);
  if (left && (!self->profile->kind.is_context_sensitive || self->contexts.count))
    reject(self, "a table of contexts is out of place");
  for (; left && !self->in.failed; left--) {
    keyed_context keyed = {.depth = read_count(self, 3)};
    if (!keyed.depth)
      reject(self, "a context has no frames");
    if (keyed.depth > PM_CONTEXT_DEPTH_LIMIT)
      reject_too_deep(self);
    pm_location site = {0};
    for (uint32_t i = 0; i < keyed.depth && !self->in.failed; i++) {
      keyed.context = pm_profile_follow(self->profile, self->scratch, &self->frames, keyed.context, site,
                                        read_name(self));
      site = read_location(self);
    }
    PM_PUSH(self->scratch, self->contexts, keyed);
  }
}

/* Reads the index that names a function's entry. The result has no context if that is absent or bad. */
static keyed_context read_key(reader *self, bool creates) {
  if (!self->profile->kind.is_context_sensitive) {
    const pm_name *name = read_name(self);
    return (keyed_context){
        creates ? pm_profile_add(self->profile, name) : pm_profile_find(self->profile, name), 1};
  }
  uint64_t index = pm_cursor_uleb(&self->in);
  if (index < self->contexts.count)
    return self->contexts.items[index];
  reject(self, "a context's index is outside the table of contexts");
  return (keyed_context){0};
}

static void read_records(reader *self, pm_records *records, bool has_counts) {
  pm_arena *arena = self->profile->arena;
  uint32_t left = read_count(self, has_counts ? 4 : 3);
  PM_RESERVE(arena, *records, (size_t)records->count + left);
  for (; left && !self->in.failed; left--) {
    pm_record *record = &records->items[records->count++];
    record->location = read_location(self);
    record->count = has_counts ? pm_cursor_uleb(&self->in) : 0;
    uint32_t target_count = read_count(self, 2);
    PM_RESERVE(arena, record->targets, target_count);
    record->targets.count = target_count;
    PM_EACH (target, record->targets) {
      target->name = read_name(self);
      target->count = pm_cursor_uleb(&self->in);
    }
  }
}

/* The number of inlined calls that follow, in a context at this depth. */
static uint32_t read_child_count(reader *self, uint32_t depth) {
  uint32_t count = read_count(self, 4);
  if (count && depth >= PM_CONTEXT_DEPTH_LIMIT)
    reject_too_deep(self);
  return count;
}

static void read_body(reader *self, pm_context *context, uint32_t depth) {
  context->total = pm_count_add(context->total, pm_cursor_uleb(&self->in));
  read_records(self, &context->records, true);
  for (uint32_t left = read_child_count(self, depth); left && !self->in.failed; left--) {
    pm_location site = read_location(self);
    read_body(self, pm_context_append(self->profile->arena, context, site, read_name(self)), depth + 1);
  }
  if (self->has_vtables)
    read_records(self, &context->vtables, false);
}

static void read_profiles(reader *self, bool is_flat) {
  if (self->is_sorted)
    reject(self, "functions follow their metadata");
  while (self->in.left) {
    uint64_t head = pm_cursor_uleb(&self->in);
    keyed_context keyed = read_key(self, true);
    if (!keyed.context)
      return;
    keyed.context->head = pm_count_add(keyed.context->head, head);
    keyed.context->is_flat = is_flat;
    keyed.context->is_path = false;
    read_body(self, keyed.context, keyed.depth);
  }
}

/* `context` is NULL for metadata of what the profile does not hold. */
static void read_metadata(reader *self, pm_context *context, uint32_t flags, uint32_t depth) {
  uint64_t checksum = flags & PM_METADATA_CHECKSUMS ? pm_cursor_uleb(&self->in) : 0;
  uint64_t attributes = flags & PM_METADATA_ATTRIBUTES ? pm_cursor_uleb(&self->in) : 0;
  if (context && !context->is_path) {
    context->checksum = checksum;
    context->attributes = (uint32_t)attributes;
  }
  if (self->profile->kind.is_context_sensitive)
    return;
  for (uint32_t left = read_child_count(self, depth); left && !self->in.failed; left--) {
    pm_location site = read_location(self);
    const pm_name *name = read_name(self);
    read_metadata(self, context ? pm_context_find(context, site, name) : NULL, flags, depth + 1);
  }
}

static void read_all_metadata(reader *self, uint32_t flags) {
  pm_profile *profile = self->profile;
  profile->kind.has_probes |= (flags & PM_METADATA_CHECKSUMS) != 0;
  if (self->in.left && !self->is_sorted && !profile->kind.is_context_sensitive) {
    PM_EACH (root, profile->roots)
      pm_context_sort(profile->arena, *root);
    self->is_sorted = true;
  }
  while (self->in.left)
    read_metadata(self, read_key(self, false).context, flags, 1);
}

static void read_section(reader *self, uint64_t type, uint64_t flags) {
  uint32_t own_flags = (uint32_t)(flags >> 32);
  switch (type) {
  case PM_SECTION_SUMMARY:
    read_summary(self, own_flags);
    break;
  case PM_SECTION_NAMES:
    read_names(self, own_flags);
    break;
  case PM_SECTION_CONTEXTS:
    read_contexts(self);
    break;
  case PM_SECTION_PROFILES:
    read_profiles(self, flags & PM_SECTION_FLAT);
    break;
  case PM_SECTION_METADATA:
    read_all_metadata(self, own_flags);
    break;
  case PM_SECTION_SYMBOLS:
    while (self->in.left)
      PM_PUSH(self->profile->arena, self->profile->symbols, read_string(self));
    break;
  default:
    return;
  }
  if (self->in.left)
    reject(self, "bytes are left over at the end of the section");
}

/* A flag may change how a section is laid out, or what its counts mean. Sections of unknown types are
 * skipped, as LLVM skips them. */
static uint64_t unknown_flags(uint64_t type, uint64_t flags) {
  static const uint32_t known[] = {
      [PM_SECTION_SUMMARY] = PM_SUMMARY_PARTIAL | PM_SUMMARY_CONTEXT_SENSITIVE | PM_SUMMARY_FLOW_SENSITIVE |
                             PM_SUMMARY_PREINLINED | PM_SUMMARY_VTABLES,
      [PM_SECTION_NAMES] = PM_NAMES_MD5 | PM_NAMES_FIXED_WIDTH | PM_NAMES_UNIQUE,
      [PM_SECTION_OFFSETS] = PM_OFFSETS_ORDERED,
      [PM_SECTION_METADATA] = PM_METADATA_CHECKSUMS | PM_METADATA_ATTRIBUTES,
      [PM_SECTION_PROFILES] = 0,
  };
  bool is_known = type == PM_SECTION_PROFILES || (type >= PM_SECTION_SUMMARY && type <= PM_SECTION_CONTEXTS);
  return is_known ? flags & ~((uint64_t)known[type] << 32 | PM_SECTION_COMPRESSED | PM_SECTION_FLAT) : 0;
}

/* Points the cursor at what its section unpacks to, which the caller frees. */
static uint8_t *unpack(reader *self) {
  uLongf size = pm_cursor_uleb(&self->in);
  pm_bytes packed = pm_cursor_sized(&self->in);
  self->unpacked_size = pm_count_add(self->unpacked_size, size);
  if (self->unpacked_size > PM_PROFILE_UNPACKED_LIMIT)
    reject(self,
           pm_arena_format(self->scratch, "the sections unpack to more than the limit of %" PRIu64 " GiB",
                           PM_PROFILE_UNPACKED_LIMIT >> 30));
  if (size / ZLIB_BEST_RATIO > packed.size)
    reject(self, "the compressed data is too short for its stated size");
  if (self->in.failed)
    return NULL;
  uint8_t *data = pm_checked(malloc(size + 1));
  uLongf got = size;
  if (uncompress(data, &got, packed.data, packed.size) != Z_OK || got != size) {
    reject(self, "the compressed data is damaged");
    free(data);
    return NULL;
  }
  self->in = pm_cursor_over((pm_bytes){data, size});
  return data;
}

/* Reports a failed cursor, at its offset from `start`. */
static bool check(const reader *self, const uint8_t *start, pm_error *error) {
  return !self->in.failed || pm_fail(error, "offset %td: %s", self->in.at - start,
                                     self->cause ? self->cause : "the data ends early: truncated or damaged");
}

static bool read_sections(reader *self, pm_bytes file, pm_error *error) {
  uint64_t count = pm_cursor_u64(&self->in);
  if (count > SECTION_LIMIT)
    reject(self, pm_arena_format(self->scratch, "more sections than the limit of %d", SECTION_LIMIT));
  pm_cursor table = pm_cursor_over(pm_cursor_take(&self->in, count * 4 * sizeof(uint64_t)));
  bool ok = check(self, file.data, error);
  while (ok && table.left) {
    uint64_t type = pm_cursor_u64(&table), flags = pm_cursor_u64(&table);
    uint64_t offset = pm_cursor_u64(&table), size = pm_cursor_u64(&table);
    if (offset > file.size || size > file.size - offset)
      return pm_fail(error,
                     "offset %" PRIu64 ": a section of %" PRIu64 " bytes runs past the end of the file "
                     "at %zu: truncated or damaged",
                     offset, size, file.size);
    if (unknown_flags(type, flags))
      return pm_fail(
          error,
          "offset %" PRIu64 ": a section of type %" PRIu64 " has the unknown flags 0x%" PRIx64
          "; convert the profile with `llvm-profdata merge --sample --text` of the LLVM that wrote it",
          offset, type, unknown_flags(type, flags));
    self->in = pm_cursor_over((pm_bytes){file.data + offset, size});
    uint8_t *unpacked = size && flags & PM_SECTION_COMPRESSED ? unpack(self) : NULL;
    /* An empty section of metadata still says, by its flags, whether locations are probes. */
    if (self->in.left || type == PM_SECTION_METADATA)
      read_section(self, type, flags);
    ok = check(self, unpacked ? unpacked : file.data, error);
    if (!ok && unpacked)
      pm_fail_within(error, "in the compressed section at offset %" PRIu64, offset);
    free(unpacked);
  }
  return ok;
}

static bool read_file(reader *self, pm_bytes file, pm_error *error) {
  uint64_t format = pm_cursor_uleb(&self->in) - PM_BINARY_MAGIC, version = pm_cursor_uleb(&self->in);
  if (!check(self, file.data, error))
    return false;
  if ((format != PM_BINARY_EXTENDED && format != PM_BINARY_RAW) || version != PM_BINARY_VERSION)
    return pm_fail(error,
                   "binary format %" PRIu64 ", version %" PRIu64 " is not supported; convert it with "
                   "`llvm-profdata merge --sample --text` of the LLVM that wrote it",
                   format, version);
  if (format == PM_BINARY_EXTENDED)
    return read_sections(self, file, error);
  read_summary(self, 0);
  read_names(self, 0);
  read_profiles(self, false);
  return check(self, file.data, error);
}

bool pm_binary_read(pm_profile *profile, pm_bytes bytes, pm_error *error) {
  reader self = {.profile = profile, .scratch = pm_arena_new(), .in = pm_cursor_over(bytes)};
  bool ok = read_file(&self, bytes, error);
  pm_arena_free(self.scratch);
  return ok;
}
