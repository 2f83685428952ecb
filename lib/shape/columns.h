/* The encoding that stored shapes and scans share. Values of one sort go into one column, which compresses
 * far better than whole records do, and each name is spelled once. docs/formats.md lists the columns. */
#pragma once

#include "shape/shape.h"
#include "support/bytes.h"

typedef enum pm_column {
  PM_COLUMN_NAMES,
  PM_COLUMN_COUNTS,
  PM_COLUMN_CHECKSUMS,
  PM_COLUMN_REFERENCES,
  PM_COLUMN_LOCATIONS,
  PM_COLUMN_FLAGS,
  PM_COLUMN_LINES,
  PM_COLUMN_COLUMNS,
  PM_COLUMN_FINGERPRINTS,
  PM_COLUMN_EDGES,
  PM_COLUMN_COUNT,
} pm_column;

enum { PM_SHAPES_VERSION = 2 };

/* Set `arena`, and zero the rest. */
typedef struct pm_column_writer {
  pm_arena *arena;
  pm_buffer columns[PM_COLUMN_COUNT];
  pm_map name_numbers;
  bool is_for_binary; /* File names lose their folders, and overridden definitions their code. */
} pm_column_writer;

void pm_column_write_name(pm_column_writer *writer, const pm_name *name);

/* Writes those of the shapes that are of one binary. */
void pm_column_write_shapes(pm_column_writer *writer, const pm_shapes *shapes, uint32_t binary);

/* Appends the columns to `out`, each after its size, and frees them. */
void pm_column_writer_finish(pm_column_writer *writer, pm_buffer *out);

typedef struct pm_column_reader {
  pm_arena *arena;
  pm_names *names;
  pm_cursor columns[PM_COLUMN_COUNT];
  pm_name_list known;
  unsigned version;
  size_t budget; /* The items that the input could still hold. */
} pm_column_reader;

pm_column_reader pm_column_reader_open(pm_arena *arena, pm_names *names, pm_bytes bytes, unsigned version);

/* After damage these give harmless values, and pm_column_reader_finish returns false. */
uint32_t pm_column_read_count(pm_column_reader *reader);
const pm_name *pm_column_read_name(pm_column_reader *reader);
void pm_column_read_shapes(pm_column_reader *reader, pm_shapes *shapes);
void pm_column_reader_fail(pm_column_reader *reader);
bool pm_column_reader_finish(const pm_column_reader *reader);
