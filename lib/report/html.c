/* The page is page/page.html with the report inside it, compressed. Alignments are most of the data and few
 * are ever looked at, so they lie apart in chunks, which the page unpacks when a function is opened. */
#include <string.h>
#include <zlib.h>

#include "report/json.h"
#include "report/page_data.h"

static const char page[] = {
#embed "page.html" suffix(, 0)
};

static const char data_mark[] = "<!-- data -->";

/* Browsers need no padding. */
static void write_base64(pm_bytes bytes, pm_buffer *out) {
  static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  for (size_t bit = 0; bit < bytes.size * 8; bit += 6) {
    size_t index = bit / 8;
    unsigned pair = (unsigned)bytes.data[index] << 8 | (index + 1 < bytes.size ? bytes.data[index + 1] : 0);
    *pm_buffer_extend(out, 1) = (uint8_t)digits[pair >> (10 - bit % 8) & 63];
  }
}

/* Takes the value. */
static void write_packed(const char *id, json_t *value, pm_buffer *out) {
  pm_buffer json = {0};
  pm_json_write(value, 0, &json);
  uLongf size = compressBound(json.size);
  uint8_t *packed = pm_checked(malloc(size));
  pm_checked(compress(packed, &size, json.data, json.size) == Z_OK ? packed : NULL);
  pm_buffer_format(out, "<script type=\"text/plain\" id=\"%s\">", id);
  write_base64((pm_bytes){packed, size}, out);
  pm_buffer_text(out, "</script>\n");
  free(packed);
  pm_buffer_free(&json);
}

void pm_report_html(pm_report *report, pm_buffer *out) {
  const char *mark = strstr(page, data_mark);
  pm_buffer_append(out, page, (size_t)(mark - page));
  pm_page_data data = {.report = report};
  for (uint32_t first = 0; first < report->findings->functions.count; first += PM_FINDINGS_IN_CHUNK)
    write_packed(pm_arena_format(report->arena, "chunk-%u", first / PM_FINDINGS_IN_CHUNK),
                 pm_page_data_chunk(&data, first), out);
  write_packed("report", pm_page_data_finish(&data), out);
  pm_buffer_text(out, mark + strlen(data_mark));
}
