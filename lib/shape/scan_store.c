#include <string.h>

#include "shape/columns.h"
#include "shape/store.h"

#define MAGIC_WORDS "profmend scan "
static const char magic[] = MAGIC_WORDS PROFMEND_VERSION;
enum { DEPTH_LIMIT = 256 };

static void write_location(pm_column_writer *writer, pm_location location) {
  pm_buffer_uleb(&writer->columns[PM_COLUMN_LOCATIONS], location.offset);
  pm_buffer_uleb(&writer->columns[PM_COLUMN_LOCATIONS], location.discriminator);
}

static void write_number(pm_column_writer *writer, uint64_t number) {
  pm_buffer_uleb(&writer->columns[PM_COLUMN_COUNTS], number);
}

static void write_body(pm_column_writer *writer, const pm_body *body) {
  pm_column_write_name(writer, body->name);
  write_location(writer, body->site);
  write_number(writer, body->size);
  write_number(writer, body->costs.count);
  PM_EACH (cost, body->costs) {
    write_location(writer, cost->location);
    write_number(writer, cost->size);
    write_number(writer, cost->call_type);
  }
  write_number(writer, body->children.count);
  PM_EACH (child, body->children)
    write_body(writer, *child);
}

static void write_names(pm_column_writer *writer, const pm_name_list *names) {
  write_number(writer, names->count);
  PM_EACH (name, *names)
    pm_column_write_name(writer, *name);
}

void pm_scan_write(const pm_scan *scan, pm_buffer *out) {
  pm_column_writer writer = {.arena = pm_arena_new()};
  pm_column_write_shapes(&writer, &scan->shapes, 0);
  pm_column_write_name(&writer, scan->source ? scan->source : &(pm_name){0});
  write_number(&writer, scan->has_line_tables | scan->has_fs_discriminators << 1 | scan->has_profile << 2);
  write_number(&writer, scan->definitions.count);
  PM_EACH (definition, scan->definitions) {
    pm_column_write_name(&writer, definition->symbol);
    write_number(&writer, definition->type);
    write_number(&writer, definition->is_local | definition->is_copy << 1 | definition->can_inline << 2 |
                              definition->is_weak << 3 | definition->has_unnamed_address << 4);
    pm_buffer_u64(&writer.columns[PM_COLUMN_CHECKSUMS], definition->code);
    write_body(&writer, definition->body);
  }
  write_names(&writer, &scan->declarations);
  write_names(&writer, &scan->vtables);
  pm_buffer_append(out, magic, sizeof magic);
  pm_column_writer_finish(&writer, out);
  pm_arena_free(writer.arena);
}

static uint32_t read_number(pm_column_reader *reader) {
  return (uint32_t)pm_cursor_uleb(&reader->columns[PM_COLUMN_COUNTS]);
}

static pm_location read_location(pm_column_reader *reader) {
  uint32_t offset = (uint32_t)pm_cursor_uleb(&reader->columns[PM_COLUMN_LOCATIONS]);
  return (pm_location){offset, (uint32_t)pm_cursor_uleb(&reader->columns[PM_COLUMN_LOCATIONS])};
}

/* Sizes a vector for a count that is read from the input. */
#define READ_VECTOR(reader, vector)                                   \
  ((vector).count = (vector).capacity = pm_column_read_count(reader), \
   (vector).items = pm_arena_alloc((reader)->arena, (vector).count, sizeof *(vector).items))

static pm_body *read_body(pm_column_reader *reader, unsigned depth) {
  if (depth > DEPTH_LIMIT)
    pm_column_reader_fail(reader);
  pm_body *body = PM_NEW(reader->arena, pm_body, 1);
  body->name = pm_column_read_name(reader);
  body->site = read_location(reader);
  body->size = read_number(reader);
  READ_VECTOR(reader, body->costs);
  PM_EACH (cost, body->costs) {
    cost->location = read_location(reader);
    cost->size = read_number(reader);
    cost->call_type = read_number(reader);
  }
  READ_VECTOR(reader, body->children);
  PM_EACH (child, body->children)
    *child = read_body(reader, depth + 1);
  return body;
}

static void read_names(pm_column_reader *reader, pm_name_list *names) {
  READ_VECTOR(reader, *names);
  PM_EACH (name, *names)
    *name = pm_column_read_name(reader);
}

bool pm_scan_detect(pm_bytes bytes) {
  return bytes.size >= sizeof MAGIC_WORDS && !memcmp(bytes.data, MAGIC_WORDS, strlen(MAGIC_WORDS));
}

pm_scan *pm_scan_read(pm_arena *arena, pm_names *names, pm_bytes bytes, pm_error *error) {
  if (bytes.size < sizeof magic || memcmp(bytes.data, magic, sizeof magic) != 0) {
    pm_fail(error, "not a scan from profmend " PROFMEND_VERSION "; run `profmend scan` again");
    return NULL;
  }
  pm_column_reader reader = pm_column_reader_open(
      arena, names, (pm_bytes){bytes.data + sizeof magic, bytes.size - sizeof magic}, PM_SHAPES_VERSION);
  pm_scan *scan = PM_NEW(arena, pm_scan, 1);
  pm_column_read_shapes(&reader, &scan->shapes);
  scan->source = pm_column_read_name(&reader);
  uint32_t flags = read_number(&reader);
  scan->has_line_tables = flags & 1;
  scan->has_fs_discriminators = flags & 2;
  scan->has_profile = flags & 4;
  READ_VECTOR(&reader, scan->definitions);
  PM_EACH (definition, scan->definitions) {
    definition->symbol = pm_column_read_name(&reader);
    definition->type = read_number(&reader);
    flags = read_number(&reader);
    definition->is_local = flags & 1;
    definition->is_copy = flags & 2;
    definition->can_inline = flags & 4;
    definition->is_weak = flags & 8;
    definition->has_unnamed_address = flags & 16;
    definition->code = pm_cursor_u64(&reader.columns[PM_COLUMN_CHECKSUMS]);
    definition->body = read_body(&reader, 0);
  }
  read_names(&reader, &scan->declarations);
  read_names(&reader, &scan->vtables);
  if (pm_column_reader_finish(&reader))
    return scan;
  pm_fail(error, "the scan is damaged");
  return NULL;
}
