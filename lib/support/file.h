/* Whole-file input and output. Errors name the path. */
#pragma once

#include "support/bytes.h"
#include "support/error.h"

/* The largest file that is read. */
#define PM_FILE_SIZE_LIMIT ((uint64_t)16 << 30)

typedef struct pm_file {
  pm_bytes bytes;
  bool is_mapped;
} pm_file;

/* Maps or reads a regular file, or reads a pipe to its end. Closing a zeroed or failed pm_file does nothing.
 */
bool pm_file_open(pm_file *file, const char *path, pm_error *error);
void pm_file_close(pm_file *file);

/* Takes a mapped file out of the resident memory. Its bytes stay valid, and come back when they are read. */
void pm_file_drop_pages(const pm_file *file);

/* Maps or reads a part of a regular file, which starts at a page boundary. On failure errno is set. */
bool pm_file_open_part(pm_file *file, int descriptor, uint64_t offset, size_t size);

/* Replaces the file whole or not at all, and keeps its mode. "-" is standard output; devices and pipes are
 * written in place. */
bool pm_file_write(const char *path, pm_bytes bytes, pm_error *error);

bool pm_file_is_regular(const char *path);

/* Whether two paths lead to one file that exists. */
bool pm_file_is_same(const char *first, const char *second);

/* Writes all the bytes to a descriptor, or returns false with errno set. */
bool pm_descriptor_write(int descriptor, pm_bytes bytes);

/* Reads exactly `size` bytes at an offset, or returns false with errno set. */
bool pm_descriptor_read_at(int descriptor, uint64_t offset, void *data, size_t size);
