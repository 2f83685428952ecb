#include "shape/columns.h"

#include <string.h>

#include "support/hash.h"

/* A site's flags: its kind, which fields follow, and how its leader is given. */
enum {
  KIND_MASK = 3,
  HAS_CALLEE = 4,
  HAS_FINGERPRINT = 8,
  HAS_DISCRIMINATOR = 16,
  LEADER_SELF = 32,
  LEADER_AS_BEFORE = 64,
  LEADER_GIVEN = LEADER_SELF | LEADER_AS_BEFORE,
};

/* A function's flags, and a binary's. */
enum {
  HAS_LABEL = 1,
  HAS_OTHER_CALLS = 2,
  IS_OVERRIDDEN = 4,
  IS_ONLY_INLINED = 8,
  IS_FOLDED = 16,
  IS_MINIMAL = 32
};
enum { HAS_PROBES = 1, HAS_IDENTITIES = 2, KNOWS_FOLDS = 4 };

/* A reference is 0 for a text's first use, else how many new texts back it was first used. */
static void write_text(pm_column_writer *writer, const char *text, size_t length) {
  void **slot = pm_map_slot(writer->arena, &writer->name_numbers, pm_hash_bytes(text, length));
  const uint32_t *number = *slot;
  pm_buffer_uleb(&writer->columns[PM_COLUMN_REFERENCES], number ? writer->name_numbers.count - *number : 0);
  if (!number) {
    uint32_t next = writer->name_numbers.count - 1;
    *slot = pm_arena_copy(writer->arena, &next, sizeof next);
    pm_buffer_sized(&writer->columns[PM_COLUMN_NAMES], (pm_bytes){(const uint8_t *)text, length});
  }
}

void pm_column_write_name(pm_column_writer *writer, const pm_name *name) {
  if (!name->plain) {
    write_text(writer, name->text ? name->text : "", name->length);
    return;
  }
  pm_buffer text = {0};
  pm_buffer_append(&text, name->text, name->length);
  pm_buffer_append(&text, "", 1);
  pm_buffer_u64(&text, name->scope);
  write_text(writer, (const char *)text.data, text.size);
  pm_buffer_free(&text);
}

static unsigned site_flags(const pm_site *site, uint32_t index, const pm_site *before) {
  unsigned flags = site->kind | (site->callee ? HAS_CALLEE : 0) | (site->fingerprint ? HAS_FINGERPRINT : 0) |
                   (site->location.discriminator ? HAS_DISCRIMINATOR : 0);
  if (site->leader == PM_NO_SITE)
    return flags;
  if (site->leader == index)
    return flags | LEADER_SELF;
  return flags | (site->leader == before->leader ? LEADER_AS_BEFORE : LEADER_GIVEN);
}

static void write_sites(pm_column_writer *writer, const pm_shape *shape) {
  pm_buffer *columns = writer->columns;
  pm_buffer_uleb(&columns[PM_COLUMN_COUNTS], shape->sites.count);
  pm_site before = {.leader = PM_NO_SITE};
  for (uint32_t i = 0; i < shape->sites.count; i++) {
    const pm_site *site = &shape->sites.items[i];
    unsigned flags = site_flags(site, i, &before);
    pm_buffer_uleb(&columns[PM_COLUMN_FLAGS], flags);
    pm_buffer_uleb(&columns[PM_COLUMN_LOCATIONS], site->location.offset - before.location.offset);
    if (flags & HAS_DISCRIMINATOR)
      pm_buffer_uleb(&columns[PM_COLUMN_LOCATIONS], site->location.discriminator);
    pm_buffer_sleb(&columns[PM_COLUMN_LINES], (int64_t)site->line - before.line);
    pm_buffer_uleb(&columns[PM_COLUMN_COLUMNS], site->column);
    if (site->callee)
      pm_column_write_name(writer, site->callee);
    if (site->fingerprint)
      pm_buffer_uleb(&columns[PM_COLUMN_FINGERPRINTS], site->fingerprint);
    if ((flags & LEADER_GIVEN) == LEADER_GIVEN)
      pm_buffer_sleb(&columns[PM_COLUMN_EDGES], (int64_t)site->leader - i);
    before = *site;
  }
}

static void write_identity(pm_column_writer *writer, const pm_shape *shape) {
  pm_buffer *columns = writer->columns;
  pm_buffer_uleb(&columns[PM_COLUMN_FLAGS],
                 (shape->label ? HAS_LABEL : 0) | (shape->other_calls.count ? HAS_OTHER_CALLS : 0) |
                     (shape->is_overridden ? IS_OVERRIDDEN : 0) |
                     (shape->is_only_inlined ? IS_ONLY_INLINED : 0) | (shape->fold ? IS_FOLDED : 0) |
                     (shape->is_minimal ? IS_MINIMAL : 0));
  if (shape->label)
    pm_column_write_name(writer, shape->label);
  if (shape->fold)
    pm_buffer_uleb(&columns[PM_COLUMN_COUNTS], shape->fold);
  if (shape->other_calls.count)
    pm_buffer_uleb(&columns[PM_COLUMN_COUNTS], shape->other_calls.count);
  uint32_t before = 0;
  PM_EACH (call, shape->other_calls) {
    uint32_t site = pm_shape_find(shape, call->location);
    pm_buffer_uleb(&columns[PM_COLUMN_EDGES], site - before);
    pm_column_write_name(writer, call->callee);
    before = site;
  }
}

static void write_shape(pm_column_writer *writer, const pm_shape *shape, bool has_probes) {
  pm_buffer *columns = writer->columns;
  pm_column_write_name(writer, shape->name);
  const char *file = writer->is_for_binary || !shape->file ? pm_shape_file_name(shape) : shape->file->text;
  write_text(writer, file, strlen(file));
  pm_buffer_uleb(&columns[PM_COLUMN_COUNTS], shape->line);
  if (has_probes)
    pm_buffer_u64(&columns[PM_COLUMN_CHECKSUMS], shape->checksum);
  write_sites(writer, shape);
  pm_buffer_uleb(&columns[PM_COLUMN_COUNTS], shape->edges.count);
  uint32_t from = 0;
  PM_EACH (edge, shape->edges) {
    pm_buffer_uleb(&columns[PM_COLUMN_EDGES], edge->from - from);
    pm_buffer_sleb(&columns[PM_COLUMN_EDGES], (int64_t)edge->to - edge->from);
    from = edge->from;
  }
  write_identity(writer, shape);
}

void pm_column_write_shapes(pm_column_writer *writer, const pm_shapes *shapes, uint32_t binary) {
  pm_binary own = binary < shapes->binaries.count ? shapes->binaries.items[binary] : (pm_binary){.name = ""};
  pm_buffer_uleb(&writer->columns[PM_COLUMN_FLAGS], (shapes->has_probes ? HAS_PROBES : 0) |
                                                        (own.has_identities ? HAS_IDENTITIES : 0) |
                                                        (own.knows_folds ? KNOWS_FOLDS : 0));
  write_text(writer, own.name, strlen(own.name));
  uint32_t count = 0;
  PM_EACH (shape, shapes->list)
    count += (*shape)->binary == binary;
  pm_buffer_uleb(&writer->columns[PM_COLUMN_COUNTS], count);
  PM_EACH (each, shapes->list) {
    const pm_shape *shape = *each;
    pm_shape bare = {.name = shape->name, .checksum = shape->checksum, .is_overridden = true};
    if (shape->binary == binary)
      write_shape(writer, shape->is_overridden && writer->is_for_binary ? &bare : shape, shapes->has_probes);
  }
}

void pm_column_writer_finish(pm_column_writer *writer, pm_buffer *out) {
  for (int i = 0; i < PM_COLUMN_COUNT; i++) {
    pm_buffer_sized(out, pm_buffer_bytes(&writer->columns[i]));
    pm_buffer_free(&writer->columns[i]);
  }
}

pm_column_reader pm_column_reader_open(pm_arena *arena, pm_names *names, pm_bytes bytes, unsigned version) {
  pm_column_reader reader = {.arena = arena, .names = names, .version = version, .budget = bytes.size};
  pm_cursor cursor = pm_cursor_over(bytes);
  for (int i = 0; i < PM_COLUMN_COUNT; i++)
    reader.columns[i] = pm_cursor_over(pm_cursor_sized(&cursor));
  if (cursor.failed || cursor.left)
    pm_column_reader_fail(&reader);
  return reader;
}

void pm_column_reader_fail(pm_column_reader *reader) {
  for (int i = 0; i < PM_COLUMN_COUNT; i++)
    pm_cursor_fail(&reader->columns[i]);
}

bool pm_column_reader_finish(const pm_column_reader *reader) {
  for (int i = 0; i < PM_COLUMN_COUNT; i++)
    if (reader->columns[i].failed || reader->columns[i].left)
      return false;
  return true;
}

uint32_t pm_column_read_count(pm_column_reader *reader) {
  uint64_t count = pm_cursor_uleb(&reader->columns[PM_COLUMN_COUNTS]);
  if (count > reader->budget || count >= UINT32_MAX) {
    pm_column_reader_fail(reader);
    return 0;
  }
  reader->budget -= count;
  return (uint32_t)count;
}

const pm_name *pm_column_read_name(pm_column_reader *reader) {
  uint64_t back = pm_cursor_uleb(&reader->columns[PM_COLUMN_REFERENCES]);
  if (back && back <= reader->known.count)
    return reader->known.items[reader->known.count - back];
  if (back)
    pm_column_reader_fail(reader);
  pm_bytes text = pm_cursor_sized(&reader->columns[PM_COLUMN_NAMES]);
  const char *start = text.size ? (const char *)text.data : "";
  size_t length = strnlen(start, text.size);
  const pm_name *name = pm_names_intern(reader->names, start, length);
  if (text.size == length + 1 + sizeof name->scope) {
    pm_cursor scope = pm_cursor_over((pm_bytes){text.data + length + 1, sizeof name->scope});
    name = pm_names_intern_scoped(reader->names, name, pm_cursor_u64(&scope));
  } else if (text.size != length) {
    pm_column_reader_fail(reader);
  }
  PM_PUSH(reader->arena, reader->known, name);
  return name;
}

static uint32_t read_site_index(pm_column_reader *reader, const pm_shape *shape, uint64_t base,
                                uint64_t step) {
  if (base + step < shape->sites.count)
    return (uint32_t)(base + step);
  pm_column_reader_fail(reader);
  return 0;
}

static void read_sites(pm_column_reader *reader, pm_shape *shape) {
  pm_cursor *columns = reader->columns;
  shape->sites.count = shape->sites.capacity = pm_column_read_count(reader);
  shape->sites.items = PM_NEW(reader->arena, pm_site, shape->sites.count);
  pm_site before = {.leader = PM_NO_SITE};
  for (uint32_t i = 0; i < shape->sites.count; i++) {
    pm_site *site = &shape->sites.items[i];
    uint64_t flags = pm_cursor_uleb(&columns[PM_COLUMN_FLAGS]);
    site->kind = flags & KIND_MASK;
    site->location.offset = before.location.offset + (uint32_t)pm_cursor_uleb(&columns[PM_COLUMN_LOCATIONS]);
    if (flags & HAS_DISCRIMINATOR)
      site->location.discriminator = (uint32_t)pm_cursor_uleb(&columns[PM_COLUMN_LOCATIONS]);
    site->line = (int32_t)((uint32_t)before.line + (uint32_t)pm_cursor_sleb(&columns[PM_COLUMN_LINES]));
    site->column = (uint16_t)pm_cursor_uleb(&columns[PM_COLUMN_COLUMNS]);
    site->callee = flags & HAS_CALLEE ? pm_column_read_name(reader) : NULL;
    site->fingerprint =
        flags & HAS_FINGERPRINT ? (uint32_t)pm_cursor_uleb(&columns[PM_COLUMN_FINGERPRINTS]) : 0;
    site->leader = flags & LEADER_SELF ? i : flags & LEADER_AS_BEFORE ? before.leader : PM_NO_SITE;
    if ((flags & LEADER_GIVEN) == LEADER_GIVEN)
      site->leader = read_site_index(reader, shape, i, (uint64_t)pm_cursor_sleb(&columns[PM_COLUMN_EDGES]));
    if (i && pm_location_key(site->location) <= pm_location_key(before.location))
      pm_column_reader_fail(reader);
    before = *site;
  }
}

static void read_identity(pm_column_reader *reader, pm_shape *shape) {
  pm_cursor *columns = reader->columns;
  uint64_t flags = pm_cursor_uleb(&columns[PM_COLUMN_FLAGS]);
  shape->is_overridden = flags & IS_OVERRIDDEN;
  shape->is_only_inlined = flags & IS_ONLY_INLINED;
  shape->is_minimal = flags & IS_MINIMAL;
  shape->label = flags & HAS_LABEL ? pm_column_read_name(reader) : NULL;
  shape->fold = flags & IS_FOLDED ? (uint32_t)pm_cursor_uleb(&columns[PM_COLUMN_COUNTS]) : 0;
  uint32_t site = 0;
  for (uint32_t left = flags & HAS_OTHER_CALLS ? pm_column_read_count(reader) : 0; left; left--) {
    uint32_t next = read_site_index(reader, shape, site, pm_cursor_uleb(&columns[PM_COLUMN_EDGES]));
    const pm_name *callee = pm_column_read_name(reader);
    if (next < site)
      pm_column_reader_fail(reader);
    if (columns[PM_COLUMN_EDGES].failed)
      return;
    site = next;
    PM_PUSH(reader->arena, shape->other_calls, (pm_other_call){shape->sites.items[site].location, callee});
  }
}

static pm_shape *read_shape(pm_column_reader *reader, bool has_probes) {
  pm_cursor *columns = reader->columns;
  pm_shape *shape = PM_NEW(reader->arena, pm_shape, 1);
  shape->name = pm_column_read_name(reader);
  const pm_name *file = pm_column_read_name(reader);
  shape->file = file->length ? file : NULL;
  shape->line = (uint32_t)pm_cursor_uleb(&columns[PM_COLUMN_COUNTS]);
  shape->checksum = has_probes ? pm_cursor_u64(&columns[PM_COLUMN_CHECKSUMS]) : 0;
  read_sites(reader, shape);
  shape->edges.count = shape->edges.capacity = pm_column_read_count(reader);
  shape->edges.items = PM_NEW(reader->arena, pm_edge, shape->edges.count);
  uint32_t from = 0;
  PM_EACH (edge, shape->edges) {
    edge->from = from = read_site_index(reader, shape, from, pm_cursor_uleb(&columns[PM_COLUMN_EDGES]));
    edge->to = read_site_index(reader, shape, from, (uint64_t)pm_cursor_sleb(&columns[PM_COLUMN_EDGES]));
  }
  if (reader->version > 1)
    read_identity(reader, shape);
  return shape;
}

void pm_column_read_shapes(pm_column_reader *reader, pm_shapes *shapes) {
  uint64_t flags = pm_cursor_uleb(&reader->columns[PM_COLUMN_FLAGS]);
  shapes->has_probes = flags & HAS_PROBES;
  const char *name = reader->version > 1 ? pm_column_read_name(reader)->text : "";
  PM_PUSH(reader->arena, shapes->binaries, (pm_binary){name, flags & HAS_IDENTITIES, flags & KNOWS_FOLDS});
  for (uint32_t left = pm_column_read_count(reader); left && !reader->columns[PM_COLUMN_COUNTS].failed;
       left--) {
    pm_shape *shape = read_shape(reader, shapes->has_probes);
    PM_PUSH(reader->arena, shapes->list, shape);
  }
}
