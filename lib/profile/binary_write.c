/* Writes ExtBinary, with LLVM's sections in LLVM's order.
 *
 * What LLVM 19 does not know, vtable records, is written only when the profile has some. Entries come in
 * pre-order, which LLVM needs to load the contexts below one function. Those marked flat get sections of
 * their own, which ThinLTO backends skip. */
#include <string.h>
#include <zlib.h>

#include "names/suffixes.h"
#include "profile/formats.h"

enum { SECTION_ROW_SIZE = 4 * sizeof(uint64_t) };

typedef struct writer {
  const pm_profile *profile;
  pm_buffer *out;
  pm_arena *scratch;
  bool compresses;
  bool has_vtables, has_attributes, has_flat;
  size_t file_start, table_start, section_start;
  PM_VECTOR(const pm_context *) roots;
  PM_VECTOR(const pm_context *) entries; /* The contexts that have a record of their own. */
  pm_name_list names;
  pm_map places; /* By GUID: where in `names` the name is, once that is sorted. */
} writer;

static void list_name(writer *self, const pm_name *name) {
  void **place = pm_map_slot(self->scratch, &self->places, name->guid);
  if (!*place) {
    *place = self;
    PM_PUSH(self->scratch, self->names, name);
  }
}

static void list_targets(writer *self, const pm_records *records) {
  PM_EACH (record, *records)
    PM_EACH (target, record->targets)
      list_name(self, target->name);
}

static void list_context(writer *self, const pm_context *context, bool is_entry) {
  if (is_entry && !context->is_path) {
    PM_PUSH(self->scratch, self->entries, context);
    self->has_flat |= context->is_flat;
  }
  self->has_vtables |= context->vtables.count != 0;
  self->has_attributes |= context->attributes != 0;
  list_name(self, context->name);
  list_targets(self, &context->records);
  list_targets(self, &context->vtables);
  PM_EACH (child, context->children)
    list_context(self, *child, self->profile->kind.is_context_sensitive);
}

static int compare_texts(const void *a, const void *b) {
  return pm_name_compare(*(const pm_name *const *)a, *(const pm_name *const *)b);
}

static int compare_guids(const void *a, const void *b) {
  return PM_COMPARE((*(const pm_name *const *)a)->guid, (*(const pm_name *const *)b)->guid);
}

static int compare_roots(const void *a, const void *b) {
  return compare_guids(&(*(const pm_context *const *)a)->name, &(*(const pm_context *const *)b)->name);
}

static void compress_section(writer *self) {
  pm_buffer *out = self->out;
  size_t size = out->size - self->section_start;
  uLongf packed_size = compressBound(size);
  uint8_t *packed = pm_checked(malloc(packed_size));
  if (compress(packed, &packed_size, out->data + self->section_start, size) != Z_OK)
    pm_checked(NULL);
  out->size = self->section_start;
  pm_buffer_uleb(out, size);
  pm_buffer_sized(out, (pm_bytes){packed, packed_size});
  free(packed);
}

/* Fills in one row of the section table for what was written since the last call. */
static void end_section(writer *self, size_t row, pm_section_type type, uint32_t own_flags, bool is_flat) {
  pm_buffer *out = self->out;
  uint64_t flags = (uint64_t)own_flags << 32 | (is_flat ? PM_SECTION_FLAT : 0);
  if (self->compresses && out->size > self->section_start) {
    compress_section(self);
    flags |= PM_SECTION_COMPRESSED;
  }
  size_t end = out->size;
  out->size = self->table_start + row * SECTION_ROW_SIZE;
  pm_buffer_u64(out, type);
  pm_buffer_u64(out, flags);
  pm_buffer_u64(out, self->section_start - self->file_start);
  pm_buffer_u64(out, end - self->section_start);
  out->size = self->section_start = end;
}

static uint32_t write_summary(writer *self) {
  const pm_summary *summary = &self->profile->summary;
  const uint64_t fields[] = {summary->total,       summary->max_count,      summary->max_function_count,
                             summary->count_count, summary->function_count, summary->cutoffs.count};
  for (size_t i = 0; i < PM_LENGTH(fields); i++)
    pm_buffer_uleb(self->out, fields[i]);
  PM_EACH (cutoff, summary->cutoffs) {
    pm_buffer_uleb(self->out, cutoff->cutoff);
    pm_buffer_uleb(self->out, cutoff->min_count);
    pm_buffer_uleb(self->out, cutoff->count_count);
  }
  pm_profile_kind kind = self->profile->kind;
  return (kind.is_partial ? PM_SUMMARY_PARTIAL : 0) |
         (kind.is_context_sensitive ? PM_SUMMARY_CONTEXT_SENSITIVE : 0) |
         (kind.is_flow_sensitive ? PM_SUMMARY_FLOW_SENSITIVE : 0) |
         (kind.is_preinlined ? PM_SUMMARY_PREINLINED : 0) | (self->has_vtables ? PM_SUMMARY_VTABLES : 0);
}

static uint32_t write_names(writer *self) {
  bool uses_md5 = self->profile->kind.has_md5_names, has_unique = self->profile->kind.has_unique_names;
  PM_EACH (name, self->names) {
    uses_md5 |= !(*name)->text;
    has_unique = has_unique || ((*name)->text && strstr((*name)->text, PM_UNIQUE_SUFFIX));
  }
  PM_SORT(self->names, uses_md5 ? compare_guids : compare_texts);
  pm_buffer_uleb(self->out, self->names.count);
  for (uint32_t key = 0; key < self->names.count; key++) {
    const pm_name *name = self->names.items[key];
    *pm_map_slot(self->scratch, &self->places, name->guid) = (void *)&self->names.items[key];
    if (uses_md5)
      pm_buffer_u64(self->out, pm_name_plain(name)->guid);
    else
      pm_buffer_append(self->out, name->text, name->length + 1);
  }
  return (uses_md5 ? PM_NAMES_MD5 | PM_NAMES_FIXED_WIDTH : 0) | (has_unique ? PM_NAMES_UNIQUE : 0);
}

static uint32_t name_key(const writer *self, const pm_name *name) {
  return (uint32_t)((const pm_name **)pm_map_get(&self->places, name->guid) - self->names.items);
}

static void write_name(writer *self, const pm_name *name) {
  pm_buffer_uleb(self->out, name_key(self, name));
}

static void write_location(writer *self, pm_location location) {
  pm_buffer_uleb(self->out, location.offset);
  pm_buffer_uleb(self->out, location.discriminator);
}

/* Writes the frames of path[depth] and of each context below it. */
static void write_frames(writer *self, const pm_context **path, uint32_t depth) {
  if (!path[depth]->is_path) {
    pm_buffer_uleb(self->out, depth + 1);
    for (uint32_t i = 0; i <= depth; i++) {
      write_name(self, path[i]->name);
      write_location(self, i < depth ? path[i + 1]->site : (pm_location){0});
    }
  }
  PM_EACH (child, path[depth]->children) {
    path[depth + 1] = *child;
    write_frames(self, path, depth + 1);
  }
}

static void write_contexts(writer *self) {
  bool has_frames = self->profile->kind.is_context_sensitive;
  pm_buffer_uleb(self->out, has_frames ? self->entries.count : 0);
  const pm_context **path = PM_NEW(self->scratch, const pm_context *, PM_CONTEXT_DEPTH_LIMIT);
  for (uint32_t i = 0; has_frames && i < self->roots.count; i++) {
    path[0] = self->roots.items[i];
    write_frames(self, path, 0);
  }
}

static uint32_t entry_key(const writer *self, uint32_t index) {
  return self->profile->kind.is_context_sensitive ? index : name_key(self, self->entries.items[index]->name);
}

static void write_records(writer *self, const pm_records *records, bool has_counts) {
  pm_buffer_uleb(self->out, records->count);
  PM_EACH (record, *records) {
    write_location(self, record->location);
    if (has_counts)
      pm_buffer_uleb(self->out, record->count);
    pm_buffer_uleb(self->out, record->targets.count);
    PM_EACH (target, record->targets) {
      write_name(self, target->name);
      pm_buffer_uleb(self->out, target->count);
    }
  }
}

static void write_children(writer *self, const pm_context *context,
                           void write(writer *, const pm_context *)) {
  pm_buffer_uleb(self->out, context->children.count);
  PM_EACH (child, context->children) {
    write_location(self, (*child)->site);
    write_name(self, (*child)->name);
    write(self, *child);
  }
}

static void write_body(writer *self, const pm_context *context) {
  pm_buffer_uleb(self->out, context->total);
  write_records(self, &context->records, true);
  if (self->profile->kind.is_context_sensitive)
    pm_buffer_uleb(self->out, 0);
  else
    write_children(self, context, write_body);
  if (self->has_vtables)
    write_records(self, &context->vtables, false);
}

/* Fills two rows. The offsets are read first, but can only be written second. */
static void write_profiles(writer *self, size_t row, bool is_flat) {
  pm_buffer offsets = {0};
  uint32_t count = 0;
  for (uint32_t i = 0; i < self->entries.count; i++) {
    const pm_context *context = self->entries.items[i];
    if (context->is_flat != is_flat)
      continue;
    count++;
    pm_buffer_uleb(&offsets, entry_key(self, i));
    pm_buffer_uleb(&offsets, self->out->size - self->section_start);
    pm_buffer_uleb(self->out, context->head);
    pm_buffer_uleb(self->out, entry_key(self, i));
    write_body(self, context);
  }
  end_section(self, row + 1, PM_SECTION_PROFILES, 0, is_flat);
  pm_buffer_uleb(self->out, count);
  pm_buffer_append(self->out, offsets.data, offsets.size);
  pm_buffer_free(&offsets);
  end_section(self, row, PM_SECTION_OFFSETS,
              self->profile->kind.is_context_sensitive ? PM_OFFSETS_ORDERED : 0, is_flat);
}

static void write_symbols(writer *self) {
  pm_name_list symbols = {0};
  PM_EACH (symbol, self->profile->symbols)
    if ((*symbol)->text)
      PM_PUSH(self->scratch, symbols, *symbol);
  PM_SORT(symbols, compare_texts);
  PM_EACH (symbol, symbols)
    if (symbol == symbols.items || symbol[-1] != *symbol)
      pm_buffer_append(self->out, (*symbol)->text, (*symbol)->length + 1);
}

static void write_metadata(writer *self, const pm_context *context) {
  if (self->profile->kind.has_probes)
    pm_buffer_uleb(self->out, context->checksum);
  if (self->has_attributes)
    pm_buffer_uleb(self->out, context->attributes);
  if (!self->profile->kind.is_context_sensitive)
    write_children(self, context, write_metadata);
}

static uint32_t write_all_metadata(writer *self) {
  uint32_t flags = (self->profile->kind.has_probes ? PM_METADATA_CHECKSUMS : 0) |
                   (self->has_attributes ? PM_METADATA_ATTRIBUTES : 0);
  for (uint32_t i = 0; flags && i < self->entries.count; i++) {
    pm_buffer_uleb(self->out, entry_key(self, i));
    write_metadata(self, self->entries.items[i]);
  }
  return flags;
}

static void write_file(writer *self) {
  pm_buffer *out = self->out;
  size_t row = 0, row_count = self->has_flat ? 9 : 7;
  pm_buffer_uleb(out, PM_BINARY_MAGIC | PM_BINARY_EXTENDED);
  pm_buffer_uleb(out, PM_BINARY_VERSION);
  pm_buffer_u64(out, row_count);
  self->table_start = out->size;
  pm_buffer_extend(out, row_count * SECTION_ROW_SIZE);
  self->section_start = out->size;

  end_section(self, row++, PM_SECTION_SUMMARY, write_summary(self), false);
  end_section(self, row++, PM_SECTION_NAMES, write_names(self), false);
  write_contexts(self);
  end_section(self, row++, PM_SECTION_CONTEXTS, 0, false);
  for (int is_flat = 0; is_flat <= self->has_flat; is_flat++, row += 2)
    write_profiles(self, row, is_flat);
  write_symbols(self);
  end_section(self, row++, PM_SECTION_SYMBOLS, 0, false);
  end_section(self, row, PM_SECTION_METADATA, write_all_metadata(self), false);
}

void pm_binary_write(const pm_profile *profile, bool compresses, pm_buffer *out) {
  writer self = {.profile = profile,
                 .out = out,
                 .scratch = pm_arena_new(),
                 .compresses = compresses,
                 .has_attributes = profile->kind.is_context_sensitive || profile->kind.is_preinlined,
                 .file_start = out->size};
  PM_EACH (root, profile->roots)
    PM_PUSH(self.scratch, self.roots, *root);
  PM_SORT(self.roots, compare_roots);
  pm_map_reserve(self.scratch, &self.places, self.roots.count);
  PM_EACH (root, self.roots)
    list_context(&self, *root, true);
  write_file(&self);
  pm_arena_free(self.scratch);
}
