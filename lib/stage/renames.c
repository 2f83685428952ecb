#include "stage/renames.h"

#include <string.h>

#include "report/words.h"

static const char blanks[] = " \t\r\v\f";

static void list_once(pm_name_lookup *lookup, pm_map *seen, const pm_name *name) {
  void **slot = pm_map_slot(lookup->arena, seen, name->guid);
  if (!*slot)
    PM_PUSH(lookup->arena, lookup->names, name);
  *slot = lookup;
}

static void list_functions(pm_name_lookup *lookup, pm_map *seen, const pm_context *context) {
  list_once(lookup, seen, context->name);
  PM_EACH (record, context->records)
    PM_EACH (target, record->targets)
      list_once(lookup, seen, target->name);
  PM_EACH (child, context->children)
    list_functions(lookup, seen, *child);
}

pm_rename_reader pm_rename_reader_new(pm_arena *arena, const pm_profile *profile, const pm_program *program) {
  pm_rename_reader reader = {arena, {.arena = arena}, .new = {.arena = arena}};
  pm_map seen = {0};
  PM_EACH (root, profile->roots)
    list_functions(&reader.old, &seen, *root);
  PM_EACH (function, program->functions)
    PM_PUSH(arena, reader.new.names, (*function)->name);
  return reader;
}

static char *trim(char *text) {
  text += strspn(text, blanks);
  for (size_t end = strlen(text); end && strchr(blanks, text[end - 1]); end--)
    text[end - 1] = 0;
  return text;
}

/* The # of a lambda's name has no blank before it. */
static char *without_comment(char *line) {
  for (char *mark = line; (mark = strchr(mark, '#')); mark++)
    if (mark == line || strchr(blanks, mark[-1]))
      *mark-- = 0;
  return trim(line);
}

static size_t count_words(const char *line) {
  size_t count = 0;
  for (; *line; count++) {
    line += strcspn(line, blanks);
    line += strspn(line, blanks);
  }
  return count;
}

/* The arrow between two names, which is not that of operator->. */
static char *find_arrow(char *line) {
  const size_t length = strlen("operator");
  for (char *arrow = line; (arrow = strstr(arrow, "->")); arrow++)
    if ((size_t)(arrow - line) < length || strncmp(arrow - length, "operator", length) != 0)
      return arrow;
  return NULL;
}

static bool is_remapping_rule(char *line) {
  static const char *const kinds[] = {"name", "type", "encoding"};
  size_t length = strcspn(line, blanks);
  for (size_t i = 0; i < PM_LENGTH(kinds); i++)
    if (length == strlen(kinds[i]) && !strncmp(line, kinds[i], length))
      return count_words(line) == 3 && !find_arrow(line);
  return false;
}

/* Leaves `name` NULL, with a warning, when there is no such function. */
static bool resolve(pm_rename_reader *reader, pm_name_lookup *side, const char *typed, const char *where,
                    const pm_name **name, pm_error *error) {
  pm_arena *arena = reader->arena;
  const char *holder = side == &reader->old ? "profile" : "program";
  pm_name_list found = pm_name_lookup_find(side, typed);
  if (found.count > 1)
    return pm_fail(error, "%s: '%s' names %u functions of the %s. Give one's symbol, such as %s or %s", where,
                   pm_printable(arena, typed), found.count, holder, pm_printable(arena, found.items[0]->text),
                   pm_printable(arena, found.items[1]->text));
  *name = found.count ? found.items[0] : NULL;
  if (!*name)
    PM_PUSH(arena, reader->warnings,
            pm_arena_format(arena, "%s: the %s has no function '%s', so the line has no effect", where,
                            holder, pm_printable(arena, typed)));
  return true;
}

static bool read_pair(pm_rename_reader *reader, char *line, const char *where, pm_error *error) {
  const char *shown = pm_arena_string(reader->arena, pm_printable(reader->arena, line));
  char *arrow = find_arrow(line), *gap = arrow ? arrow : line + strcspn(line, blanks), *new = gap;
  if (arrow || count_words(line) == 2) {
    new = trim(gap + (arrow ? strlen("->") : 1));
    *gap = 0;
    line = trim(line);
  }
  if (new == gap || !*line || !*new || find_arrow(new))
    return pm_fail(error, "%s: expected 'OLD -> NEW', 'OLD -> -', or a remapping rule, but found '%.200s'",
                   where, shown);
  pm_rename rename = {0};
  bool forbids = !strcmp(new, "-");
  if (!resolve(reader, &reader->old, line, where, &rename.old_name, error) ||
      (rename.old_name && !forbids && !resolve(reader, &reader->new, new, where, &rename.new_name, error)))
    return false;
  if (rename.old_name && (rename.new_name || forbids))
    PM_PUSH(reader->arena, reader->renames, rename);
  return true;
}

bool pm_rename_reader_add(pm_rename_reader *reader, const char *path, pm_bytes text, pm_error *error) {
  if (text.size && memchr(text.data, 0, text.size))
    return pm_fail(error, "%s: holds zero bytes, as UTF-16 does. Save it as UTF-8 text", path);
  static const char byte_order_mark[] = "\xef\xbb\xbf";
  pm_buffer rules = {0};
  bool ok = true, has_rules = false;
  char *next = pm_arena_copy(reader->arena, text.data, text.size);
  for (size_t number = 1; ok && *next; number++) {
    char *line = next, *end = line + strcspn(line, "\r\n");
    next = end + (end[0] == '\r' && end[1] == '\n' ? 2 : *end != 0);
    *end = 0;
    while (!strncmp(line, byte_order_mark, strlen(byte_order_mark)))
      line += strlen(byte_order_mark);
    line = without_comment(line);
    if (is_remapping_rule(line)) {
      has_rules = true;
      for (; *line; line++)
        pm_buffer_append(&rules, strchr(blanks, *line) ? " " : line, 1);
    } else if (*line) {
      ok = read_pair(reader, line, pm_arena_format(reader->arena, "%s:%zu", path, number), error);
    }
    pm_buffer_text(&rules, "\n");
  }
  ok = ok && (!has_rules || pm_rename_reader_remap(reader, path, pm_buffer_bytes(&rules), error));
  pm_buffer_free(&rules);
  return ok;
}
