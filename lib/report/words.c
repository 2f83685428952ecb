#include "report/words.h"

#include <jansson.h>
#include <string.h>

#include "names/demangle.h"
#include "support/bytes.h"

static bool is_plain(unsigned char byte) {
  return byte >= ' ' && byte < 0x7f;
}

/* How many bytes of valid UTF-8 form a C1 control, a line separator, or a mark of writing direction. */
static size_t control_length(const unsigned char *at) {
  if (at[0] == 0xc2 && at[1] < 0xa0)
    return 2;
  bool is_control = at[0] == 0xe2 && ((at[1] == 0x80 && at[2] >= 0xa8 && at[2] <= 0xae) ||
                                      (at[1] == 0x81 && at[2] >= 0xa6 && at[2] <= 0xa9));
  return is_control ? 3 : 0;
}

const char *pm_printable(pm_arena *arena, const char *text) {
  const unsigned char *at = (const unsigned char *)text;
  while (is_plain(*at))
    at++;
  if (!*at)
    return text;
  json_t *valid = json_string(text);
  pm_buffer out = {0};
  size_t left_of_control = 0;
  for (at = (const unsigned char *)text; *at; at++) {
    if (valid && !left_of_control)
      left_of_control = control_length(at);
    if (is_plain(*at) || (*at > 0x7f && valid && !left_of_control))
      pm_buffer_append(&out, at, 1);
    else
      pm_buffer_format(&out, "\\x%02x", *at);
    left_of_control -= left_of_control > 0;
  }
  json_decref(valid);
  text = pm_arena_copy(arena, out.data, out.size);
  pm_buffer_free(&out);
  return text;
}

const char *pm_name_printable(pm_arena *arena, const pm_name *name) {
  return pm_printable(arena, pm_name_display(arena, name));
}

const char *pm_shortened(pm_arena *arena, const char *text, size_t limit) {
  if (strnlen(text, limit + 1) <= limit)
    return text;
  size_t length = limit - strlen("...");
  while ((text[length] & 0xc0) == 0x80)
    length--;
  return pm_arena_format(arena, "%.*s...", (int)length, text);
}

const char *pm_location_text(pm_arena *arena, pm_location location) {
  return location.discriminator ? pm_arena_format(arena, "%u.%u", location.offset, location.discriminator)
                                : pm_arena_format(arena, "%u", location.offset);
}

const char *pm_status_word(pm_status status) {
  static const char *const words[] = {
      [PM_FRESH] = "fresh", [PM_MENDED] = "mended", [PM_LOST] = "lost", [PM_OUTSIDE] = "outside"};
  return words[status];
}

const char *pm_site_kind_word(pm_site_kind kind) {
  static const char *const words[] = {[PM_SITE_BLOCK] = "block",
                                      [PM_SITE_DIRECT_CALL] = "call",
                                      [PM_SITE_INDIRECT_CALL] = "indirect call",
                                      [PM_SITE_UNKNOWN] = "unknown"};
  return words[kind];
}

double pm_percent(double part, double whole) {
  return whole > 0 ? 100 * part / whole : 0;
}

const char *pm_share_text(pm_arena *arena, double part, double whole) {
  unsigned tenths = whole ? (unsigned)(1000 * part / whole + 0.5) : 0;
  if (part > 0 && part < whole)
    tenths = PM_MIN(PM_MAX(tenths, 1), 999);
  return pm_arena_format(arena, "%u.%u%%", tenths / 10, tenths % 10);
}
