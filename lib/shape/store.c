#include "shape/store.h"

#include <inttypes.h>
#include <string.h>
#include <zstd.h>

#include "shape/columns.h"

/* The bytes after the name catch line-ending conversion in a file that was checked in as text. */
static const char magic[] = "profmend shapes\0\r\n";
enum { MAGIC_SIZE = sizeof magic - 1, NAME_SIZE = 15, COMPRESSION_LEVEL = 6 };
#define UNPACKED_SIZE_LIMIT ((uint64_t)2 << 30)

bool pm_shapes_detect(pm_bytes bytes) {
  return bytes.size >= NAME_SIZE && !memcmp(bytes.data, magic, NAME_SIZE);
}

static void write_binary(const pm_shapes *shapes, uint32_t binary, pm_buffer *out) {
  pm_column_writer writer = {.arena = pm_arena_new(), .is_for_binary = true};
  pm_column_write_shapes(&writer, shapes, binary);
  pm_buffer plain = {0}, packed = {0};
  pm_column_writer_finish(&writer, &plain);

  ZSTD_CCtx *context = pm_checked(ZSTD_createCCtx());
  ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
  ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
  size_t bound = ZSTD_compressBound(plain.size);
  size_t size = ZSTD_compress2(context, pm_buffer_extend(&packed, bound), bound, plain.data, plain.size);
  pm_checked(ZSTD_isError(size) ? NULL : context); /* With room for the worst case, only memory can lack. */
  pm_buffer_append(out, magic, MAGIC_SIZE);
  pm_buffer_uleb(out, PM_SHAPES_VERSION);
  pm_buffer_sized(out, (pm_bytes){packed.data, size});

  ZSTD_freeCCtx(context);
  pm_buffer_free(&packed);
  pm_buffer_free(&plain);
  pm_arena_free(writer.arena);
}

void pm_shapes_write(const pm_shapes *shapes, pm_buffer *out) {
  for (uint32_t binary = 0; binary < PM_MAX(shapes->binaries.count, 1); binary++)
    write_binary(shapes, binary, out);
}

/* Parts without a name, as a linker leaves them when it joins sections, are of one binary. */
static void add_part(pm_arena *arena, pm_shapes *shapes, const pm_shapes *part) {
  pm_binary binary = part->binaries.items[0];
  uint32_t count = shapes->binaries.count;
  if (count && !*shapes->binaries.items[count - 1].name && !*binary.name)
    shapes->binaries.items[count - 1].has_identities &= binary.has_identities;
  else
    PM_PUSH(arena, shapes->binaries, binary);
  PM_EACH (shape, part->list) {
    (*shape)->binary = shapes->binaries.count - 1;
    PM_PUSH(arena, shapes->list, *shape);
  }
}

static bool read_packed(pm_arena *arena, pm_names *names, pm_bytes packed, unsigned version,
                        pm_shapes *shapes, pm_error *error) {
  uint64_t size = ZSTD_getFrameContentSize(packed.data, packed.size);
  if (size == ZSTD_CONTENTSIZE_ERROR || size == ZSTD_CONTENTSIZE_UNKNOWN)
    return pm_fail(error, "the shapes are damaged or cut short");
  if (size > UNPACKED_SIZE_LIMIT)
    return pm_fail(error, "the shapes unpack to more than the limit of %" PRIu64 " GiB",
                   UNPACKED_SIZE_LIMIT >> 30);
  uint8_t *plain = pm_checked(malloc(size + 1));
  bool ok = ZSTD_decompress(plain, size, packed.data, packed.size) == size;
  pm_shapes read = {0};
  if (ok) {
    pm_column_reader reader = pm_column_reader_open(arena, names, (pm_bytes){plain, size}, version);
    pm_column_read_shapes(&reader, &read);
    ok = pm_column_reader_finish(&reader);
  }
  free(plain);
  if (!ok)
    return pm_fail(error, "the shapes are damaged");
  /* A binary with both kinds is profiled by its probes. */
  if (!shapes->list.count || read.has_probes > shapes->has_probes)
    *shapes = (pm_shapes){.has_probes = read.has_probes};
  if (read.has_probes == shapes->has_probes)
    add_part(arena, shapes, &read);
  return true;
}

bool pm_shapes_read(pm_arena *arena, pm_names *names, pm_bytes bytes, pm_shapes *shapes, pm_error *error) {
  pm_cursor cursor = pm_cursor_over(bytes);
  do {
    pm_bytes start = pm_cursor_take(&cursor, MAGIC_SIZE);
    if (!pm_shapes_detect(start))
      return pm_fail(error, "the shapes are damaged: no header at offset %zu",
                     bytes.size - cursor.left - start.size);
    if (memcmp(start.data, magic, MAGIC_SIZE) != 0)
      return pm_fail(error, "the shapes were altered by line-ending conversion; store the file as binary");
    uint64_t version = pm_cursor_uleb(&cursor);
    if (version > PM_SHAPES_VERSION)
      return pm_fail(error,
                     "the shapes have format %" PRIu64 ", and this profmend reads up to %d; upgrade profmend",
                     version, PM_SHAPES_VERSION);
    if (!read_packed(arena, names, pm_cursor_sized(&cursor), (unsigned)version, shapes, error))
      return false;
  } while (cursor.left);
  return true;
}
