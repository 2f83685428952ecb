/* Compresses a document in gzip format, at a level that depends on its size, and expands it again. */
#include "driver.h"

#include <stdlib.h>
#include <zlib.h>

enum { GZIP_WINDOW = 16 + 12, MEMORY_LEVEL = 5 };

uint64_t process_line(const char *line, size_t size) {
  static Bytef packed[1 << 20], unpacked[1 << 20];
  z_stream in = {.next_in = (Bytef *)line, .avail_in = size, .next_out = packed, .avail_out = sizeof packed};
  if (deflateInit2(&in, 1 + (size % 7), Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK ||
      deflate(&in, Z_FINISH) != Z_STREAM_END || deflateEnd(&in) != Z_OK)
    abort();
  z_stream out = {
      .next_in = packed, .avail_in = in.total_out, .next_out = unpacked, .avail_out = sizeof unpacked};
  if (inflateInit2(&out, GZIP_WINDOW) != Z_OK || inflate(&out, Z_FINISH) != Z_STREAM_END ||
      inflateEnd(&out) != Z_OK)
    abort();
  return mix(in.total_out, out.adler);
}
