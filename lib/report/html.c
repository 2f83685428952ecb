/* The page is page/page.html with the report inside it. Alignments are most of the data and few are ever
 * looked at, so they lie apart in compressed chunks, which the page unpacks when a function is opened. */
#include <string.h>
#include <zlib.h>

#include "report/json.h"

enum { FUNCTIONS_IN_CHUNK = 128 };

static const char page[] = {
#embed "page.html" suffix(, 0)
};

static const char data_mark[] = "<!-- data -->";

/* Only "<" can end a script element early, and in JSON it occurs only within strings. */
static void write_inert(pm_bytes json, pm_buffer *out) {
  for (const uint8_t *at = json.data, *end = at + json.size; at < end;) {
    const uint8_t *bracket = memchr(at, '<', (size_t)(end - at));
    pm_buffer_append(out, at, (size_t)((bracket ? bracket : end) - at));
    if (!bracket)
      return;
    pm_buffer_text(out, "\\u003c");
    at = bracket + 1;
  }
}

/* Browsers need no padding. */
static void write_base64(pm_bytes bytes, pm_buffer *out) {
  static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  for (size_t bit = 0; bit < bytes.size * 8; bit += 6) {
    size_t index = bit / 8;
    unsigned pair = (unsigned)bytes.data[index] << 8 | (index + 1 < bytes.size ? bytes.data[index + 1] : 0);
    *pm_buffer_extend(out, 1) = (uint8_t)digits[pair >> (10 - bit % 8) & 63];
  }
}

static void write_chunk(pm_report *report, uint32_t first, pm_buffer *out) {
  pm_buffer json = {0};
  for (uint32_t i = first; i < PM_MIN(first + FUNCTIONS_IN_CHUNK, report->findings->functions.count); i++) {
    pm_buffer_text(&json, i == first ? "[" : ",");
    pm_json_write_alignment(report, &report->findings->functions.items[i], &json);
  }
  pm_buffer_text(&json, "]");
  uLongf size = compressBound(json.size);
  uint8_t *packed = pm_checked(malloc(size));
  pm_checked(compress2(packed, &size, json.data, json.size, Z_BEST_SPEED) == Z_OK ? packed : NULL);
  pm_buffer_format(out, "<script type=\"text/plain\" id=\"chunk-%u\">", first / FUNCTIONS_IN_CHUNK);
  write_base64((pm_bytes){packed, size}, out);
  pm_buffer_text(out, "</script>\n");
  free(packed);
  pm_buffer_free(&json);
}

void pm_report_html(pm_report *report, pm_buffer *out) {
  const char *mark = strstr(page, data_mark);
  pm_buffer_append(out, page, (size_t)(mark - page));
  pm_buffer json = {0};
  pm_json_write_report(report, false, &json);
  pm_buffer_format(out, "<script type=\"application/json\" id=\"report\" data-chunk=\"%d\">",
                   FUNCTIONS_IN_CHUNK);
  write_inert(pm_buffer_bytes(&json), out);
  pm_buffer_text(out, "</script>\n");
  pm_buffer_free(&json);
  for (uint32_t first = 0; first < report->findings->functions.count; first += FUNCTIONS_IN_CHUNK)
    write_chunk(report, first, out);
  pm_buffer_text(out, mark + strlen(data_mark));
}
