/* The stored forms of shapes and scans. docs/formats.md describes them. */
#pragma once

#include "shape/scan.h"
#include "support/bytes.h"
#include "support/error.h"

/* Whether the bytes start as stored shapes do. */
bool pm_shapes_detect(pm_bytes bytes);

/* Compressed and versioned: the contents of .debug.profmend and of a file from `profmend shapes`. */
void pm_shapes_write(const pm_shapes *shapes, pm_buffer *out);

/* Adds to `shapes`. Reads several in a row, as a linker leaves them when it joins sections. */
bool pm_shapes_read(pm_arena *arena, pm_names *names, pm_bytes bytes, pm_shapes *shapes, pm_error *error);

/* For caches and build actions: only the release that wrote a scan reads it. */
bool pm_scan_detect(pm_bytes bytes);
void pm_scan_write(const pm_scan *scan, pm_buffer *out);
pm_scan *pm_scan_read(pm_arena *arena, pm_names *names, pm_bytes bytes, pm_error *error);

/* Where the shapes of a profile are kept. */
static inline const char *pm_shapes_path(pm_arena *arena, const char *profile) {
  return pm_arena_format(arena, "%s.shapes", profile);
}
