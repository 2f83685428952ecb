/* Reads the text format.
 *
 *   main:184019:0                  a function: name, total and head samples
 *    4.2: 534                      a location and its count
 *    9: 2064 bar:1471 foo:631      the same, with call targets
 *    9: vtables _ZTV1A:1471
 *    10: helper:1000               an inlined call and its total; what is indented further is its body
 *     1: 1000
 *    !CFGChecksum: 563022570642068
 *   [main:2 @ foo]:120:10          a function in one calling context
 *
 * Names may hold colons and spaces, so headers are split from the right, and a target ends at the first
 * word that closes with a colon and a number. A name that is a number is a GUID, as LLVM prints those. */
#include <ctype.h>
#include <stdckdint.h>
#include <string.h>

#include "profile/formats.h"
#include "profile/unsorted.h"
#include "support/count.h"

typedef struct span {
  const char *start, *end;
} span;

/* A context whose body is being read. Its records gather here, so that it gets exactly the room it needs. */
typedef struct level {
  pm_context *context;
  size_t indent;
  pm_records records;
} level;

typedef struct reader {
  pm_profile *profile;
  pm_arena *scratch;
  pm_error *error;
  pm_map frames;
  pm_record line; /* Gathers the targets of one line. */
  level *levels;
  uint32_t open_count;
  uint32_t frame_count; /* Of the last header. */
} reader;

static size_t length_of(span text) {
  return (size_t)(text.end - text.start);
}

static bool is_blank(char c) {
  return c == ' ' || c == '\t';
}

static bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

static void skip_blanks(span *text) {
  while (text->start < text->end && is_blank(*text->start))
    text->start++;
}

static inline bool take(span *text, const char *prefix) {
  size_t length = strlen(prefix);
  if (length_of(*text) < length || memcmp(text->start, prefix, length) != 0)
    return false;
  text->start += length;
  return true;
}

/* Fails, taking nothing, when there is no digit or the number passes 64 bits. */
static inline bool take_number(span *text, uint64_t *number) {
  const char *at = text->start;
  uint64_t value = 0;
  for (; at < text->end && is_digit(*at); at++)
    if (ckd_mul(&value, value, 10) || ckd_add(&value, value, *at - '0'))
      return false;
  if (at == text->start)
    return false;
  text->start = at;
  *number = value;
  return true;
}

static bool is_number(span text, uint64_t *number) {
  return take_number(&text, number) && !length_of(text);
}

/* Takes ":NUMBER" off the end, if that leaves a name. */
static bool take_last_number(span *text, uint64_t *number) {
  const char *digits = text->end;
  while (digits > text->start && is_digit(digits[-1]))
    digits--;
  if (digits - text->start < 2 || digits[-1] != ':' || !is_number((span){digits, text->end}, number))
    return false;
  text->end = digits - 1;
  return true;
}

static bool take_location(reader *self, span *text, pm_location *location) {
  uint64_t offset, discriminator = 0;
  if (!take_number(text, &offset) || (take(text, ".") && !take_number(text, &discriminator)))
    return pm_fail(self->error, "expected a location such as 4 or 4.2");
  if (offset > PM_OFFSET_LIMIT || discriminator > UINT32_MAX)
    return pm_fail(self->error, "the location is past the limit of %d.%u", PM_OFFSET_LIMIT, UINT32_MAX);
  *location = (pm_location){(uint32_t)offset, (uint32_t)discriminator};
  return true;
}

static const pm_name *intern(reader *self, span text) {
  uint64_t guid;
  if (!is_number(text, &guid))
    return pm_names_intern(self->profile->names, text.start, length_of(text));
  self->profile->kind.has_md5_names = true;
  return pm_names_intern_guid(self->profile->names, guid);
}

static void open_level(reader *self, pm_context *context, size_t indent) {
  level *opened = &self->levels[self->open_count++];
  opened->context = context;
  opened->indent = indent;
  opened->records.count = 0;
}

/* Closes the contexts that a line with this indent is not inside. */
static void close_levels(reader *self, size_t indent) {
  while (self->open_count && self->levels[self->open_count - 1].indent >= indent) {
    level *closed = &self->levels[--self->open_count];
    pm_records_append(self->profile->arena, &closed->context->records, &closed->records);
  }
}

static bool fail_too_deep(reader *self) {
  return pm_fail(self->error, "contexts nest deeper than the limit of %d", PM_CONTEXT_DEPTH_LIMIT);
}

/* Follows "main:2 @ mid:3.1 @ leaf". */
static bool read_frames(reader *self, span text, pm_context **context) {
  pm_location site = {0};
  for (self->frame_count = 1; self->frame_count <= PM_CONTEXT_DEPTH_LIMIT; self->frame_count++) {
    const char *separator = memmem(text.start, length_of(text), " @ ", 3);
    span name = {text.start,
                 separator ? memrchr(text.start, ':', (size_t)(separator - text.start)) : text.end};
    if (!name.end || !length_of(name))
      return pm_fail(self->error, "expected a context such as [main:2 @ foo]");
    *context =
        pm_profile_follow(self->profile, self->scratch, &self->frames, *context, site, intern(self, name));
    if (!separator)
      return true;
    text.start = name.end + 1;
    if (!take_location(self, &text, &site))
      return false;
    if (!take(&text, " @ "))
      return pm_fail(self->error, "expected ' @ ' after the call site");
  }
  return fail_too_deep(self);
}

static bool read_header(reader *self, span text) {
  pm_profile *profile = self->profile;
  uint64_t total, head;
  if (!take_last_number(&text, &head) || !take_last_number(&text, &total))
    return pm_fail(self->error, "expected NAME:TOTAL:HEAD with 64-bit counts, or an indented line");
  bool has_frames = take(&text, "[");
  if (profile->roots.count && has_frames != profile->kind.is_context_sensitive)
    return pm_fail(self->error, "a profile cannot mix [contexts] with plain functions");
  profile->kind.is_context_sensitive = has_frames;
  pm_context *context = NULL;
  self->frame_count = 1;
  if (!has_frames)
    context = pm_profile_add(profile, intern(self, text));
  else if (!length_of(text) || *--text.end != ']')
    return pm_fail(self->error, "the context lacks its closing ']'");
  else if (!read_frames(self, text, &context) || !context)
    return false;
  context->is_path = false;
  context->total = pm_count_add(context->total, total);
  context->head = pm_count_add(context->head, head);
  open_level(self, context, 0);
  return true;
}

static bool read_metadata(reader *self, span text, pm_context *context) {
  if (take(&text, "Flat") && !length_of(text)) {
    context->is_flat = true;
    return self->open_count == 1 || pm_fail(self->error, "!Flat cannot mark an inlined call");
  }
  bool is_checksum = take(&text, "CFGChecksum:");
  if (!is_checksum && !take(&text, "Attributes:"))
    return pm_fail(self->error, "expected !CFGChecksum:, !Attributes: or !Flat");
  uint64_t value;
  skip_blanks(&text);
  if (!is_number(text, &value) || (!is_checksum && value > UINT32_MAX))
    return pm_fail(self->error, "expected a decimal number of at most %d bits", is_checksum ? 64 : 32);
  if (is_checksum) {
    context->checksum = value;
    self->profile->kind.has_probes = true;
  } else {
    context->attributes = (uint32_t)value;
    self->profile->kind.is_preinlined |= (value & PM_SHOULD_BE_INLINED) != 0;
  }
  return true;
}

static bool read_targets(reader *self, span text, pm_record *record) {
  self->line.targets.count = 0;
  for (skip_blanks(&text); length_of(text); skip_blanks(&text)) {
    span name = {text.start, text.start};
    uint64_t count;
    do {
      if (!length_of(text))
        return pm_fail(self->error, "expected targets as NAME:COUNT with 64-bit counts");
      skip_blanks(&text);
      while (text.start < text.end && !is_blank(*text.start))
        text.start++;
      name.end = text.start;
    } while (!take_last_number(&name, &count));
    PM_PUSH(self->scratch, self->line.targets, (pm_target){intern(self, name), count});
  }
  PM_RESERVE(self->profile->arena, record->targets, self->line.targets.count);
  PM_EACH (target, self->line.targets)
    record->targets.items[record->targets.count++] = *target;
  return true;
}

static bool read_body_line(reader *self, span text, size_t indent) {
  if (!self->open_count)
    return pm_fail(self->error, "an indented line comes before any function");
  pm_arena *arena = self->profile->arena;
  level *owner = &self->levels[self->open_count - 1];
  if (take(&text, "!"))
    return read_metadata(self, text, owner->context);

  pm_record record = {0};
  if (!take_location(self, &text, &record.location))
    return false;
  if (!take(&text, ":"))
    return pm_fail(self->error, "expected ':' after the location");
  skip_blanks(&text);

  span rest = text;
  if (take_number(&rest, &record.count) && (!length_of(rest) || is_blank(*rest.start))) {
    if (!read_targets(self, rest, &record))
      return false;
    PM_PUSH(self->scratch, owner->records, record);
    return true;
  }
  if (take(&text, "vtables ")) {
    if (!read_targets(self, text, &record))
      return false;
    PM_PUSH(arena, owner->context->vtables, record);
    return true;
  }

  uint64_t total, guid;
  if (!take_last_number(&text, &total) || (strchr("0123456789+-", *text.start) && !is_number(text, &guid)))
    return pm_fail(self->error,
                   "expected a whole count of at most 64 bits, or NAME:TOTAL for an inlined call");
  if (self->frame_count + self->open_count > PM_CONTEXT_DEPTH_LIMIT)
    return fail_too_deep(self);
  pm_context *child = pm_context_append(arena, owner->context, record.location, intern(self, text));
  child->total = total;
  open_level(self, child, indent);
  return true;
}

static bool read_line(reader *self, span line) {
  while (length_of(line) && (is_blank(line.end[-1]) || line.end[-1] == '\r'))
    line.end--;
  /* Files that were joined have a byte order mark in the middle too. */
  while (take(&line, "\xef\xbb\xbf"))
    continue;
  span text = line;
  skip_blanks(&text);
  if (!length_of(text) || *text.start == '#')
    return true;
  size_t indent = (size_t)(text.start - line.start);
  close_levels(self, indent);
  return indent ? read_body_line(self, text, indent) : read_header(self, text);
}

static bool fail_at(pm_error *error, size_t number, span line) {
  char shown[64] = {0};
  size_t length = PM_MIN(length_of(line), sizeof shown - 1);
  for (size_t i = 0; i < length && line.start[i] != '\r'; i++)
    shown[i] = isprint((unsigned char)line.start[i]) ? line.start[i] : (char)'?';
  return pm_fail_within(error, "line %zu: '%s%s'", number, shown, length < length_of(line) ? "..." : "");
}

static bool read_lines(reader *self, span text) {
  /* Where no line ends in a line feed, carriage returns end them. */
  char ending = memchr(text.start, '\n', length_of(text)) ? '\n' : '\r';
  const char *zero = memchr(text.start, 0, length_of(text));
  for (size_t number = 1; length_of(text); number++) {
    const char *end = memchr(text.start, ending, length_of(text));
    span line = {text.start, end ? end : text.end};
    text.start = end ? end + 1 : text.end;
    bool is_read = zero && zero < line.end
                       ? pm_fail(self->error, "a zero byte: damaged, or not a sample profile")
                       : read_line(self, line);
    if (!is_read)
      return fail_at(self->error, number, line);
  }
  close_levels(self, 0);
  return true;
}

bool pm_text_read(pm_profile *profile, pm_bytes bytes, pm_error *error) {
  reader self = {.profile = profile, .scratch = pm_arena_new(), .error = error};
  self.levels = PM_NEW(self.scratch, level, PM_CONTEXT_DEPTH_LIMIT);
  const char *text = (const char *)bytes.data;
  bool ok = !bytes.size || read_lines(&self, (span){text, text + bytes.size});
  pm_arena_free(self.scratch);
  if (ok && !profile->roots.count)
    return pm_fail(error, "the profile is empty; record it again, on a run long enough to be sampled");
  return ok;
}
