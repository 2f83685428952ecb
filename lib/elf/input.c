/* Archives are read here and not by libelf, which knows no thin ones.
 *
 * After the magic, each member has a fixed header and then its bytes, padded to an even size. A thin archive
 * leaves out the bytes of all but its own tables, and its names are paths from the archive's folder. A name
 * is "f.o/", or "/12" for an offset into the table named "//", or in BSD's style "#1/20" for a name of that
 * length before the bytes. */
#include "profmend/input.h"

#include <ar.h>
#include <ctype.h>
#include <string.h>

#include "support/file.h"
#include "support/vector.h"

#define THIN_MAGIC "!<thin>\n"
#define BSD_NAME "#1/"
#define BSD_INDEX "__.SYMDEF"

typedef struct open_input {
  profmend_input public;
  pm_arena *arena;
  const char *path;
  bool is_thin;
  pm_bytes long_names;
  PM_VECTOR(pm_file) files;
  PM_VECTOR(profmend_member) members;
} open_input;

static bool starts_with(pm_bytes bytes, const char *prefix) {
  return bytes.size >= strlen(prefix) && !memcmp(bytes.data, prefix, strlen(prefix));
}

static uint64_t decimal(const char *field, size_t size) {
  uint64_t value = 0;
  for (size_t i = 0; i < size && isdigit((unsigned char)field[i]); i++)
    value = value * 10 + (uint64_t)(field[i] - '0');
  return value;
}

static bool open_file(open_input *input, const char *path, pm_bytes *bytes, pm_error *error) {
  pm_file file;
  if (!pm_file_open(&file, path, error))
    return false;
  PM_PUSH(input->arena, input->files, file);
  *bytes = file.bytes;
  return true;
}

/* Takes a BSD name off the front of `contents`. NULL when the name is out of bounds. */
static const char *read_name(open_input *input, const struct ar_hdr *header, pm_cursor *contents) {
  pm_bytes name = {(const uint8_t *)header->ar_name, sizeof header->ar_name};
  if (starts_with(name, BSD_NAME)) {
    name =
        pm_cursor_take(contents, decimal(header->ar_name + strlen(BSD_NAME), name.size - strlen(BSD_NAME)));
  } else if (starts_with(name, "/")) {
    pm_cursor table = pm_cursor_over(input->long_names);
    pm_cursor_take(&table, decimal(header->ar_name + 1, name.size - 1));
    const uint8_t *end = table.left ? memchr(table.at, '\n', table.left) : NULL;
    name = pm_cursor_take(&table, end ? (size_t)(end - table.at) : 0);
  } else {
    while (name.size && name.data[name.size - 1] == ' ')
      name.size--;
  }
  if (name.size && name.data[name.size - 1] == '/')
    name.size--;
  return name.size ? pm_arena_copy(input->arena, name.data, name.size) : NULL;
}

static bool open_thin_member(open_input *input, profmend_member *member, pm_error *error) {
  const char *slash = strrchr(input->path, '/');
  int folder_length = slash && *member->name != '/' ? (int)(slash + 1 - input->path) : 0;
  member->path = pm_arena_format(input->arena, "%.*s%s", folder_length, input->path, member->name);
  member->offset = 0;
  return open_file(input, member->path, &member->bytes, error) || pm_fail_within(error, "%s", input->path);
}

static bool read_members(open_input *input, pm_bytes archive, pm_error *error) {
  pm_cursor cursor = pm_cursor_over(archive);
  pm_cursor_take(&cursor, SARMAG);
  while (cursor.left) {
    size_t offset = archive.size - cursor.left;
    const struct ar_hdr *header = (const void *)pm_cursor_take(&cursor, sizeof *header).data;
    if (cursor.failed || memcmp(header->ar_fmag, ARFMAG, sizeof header->ar_fmag) != 0)
      return pm_fail(error, "%s: damaged archive: no member header at byte %zu", input->path, offset);
    bool is_table = header->ar_name[0] == '/' && !isdigit((unsigned char)header->ar_name[1]);
    uint64_t size = input->is_thin && !is_table ? 0 : decimal(header->ar_size, sizeof header->ar_size);
    pm_cursor contents = pm_cursor_over(pm_cursor_take(&cursor, size));
    pm_cursor_take(&cursor, PM_MIN(size % 2, cursor.left));
    const char *name = is_table ? "" : read_name(input, header, &contents);
    if (cursor.failed || !name)
      return pm_fail(error, "%s: damaged archive: the member at byte %zu is cut short", input->path, offset);
    pm_bytes bytes = {contents.at, contents.left};
    if (is_table && header->ar_name[1] == '/')
      input->long_names = bytes;
    if (is_table || !strncmp(name, BSD_INDEX, strlen(BSD_INDEX)))
      continue;
    profmend_member member = {.label = pm_arena_format(input->arena, "%s(%s)", input->path, name),
                              .name = name,
                              .path = input->path,
                              .header_offset = offset,
                              .offset = offset + sizeof *header + size - bytes.size,
                              .bytes = bytes};
    if (input->is_thin && !open_thin_member(input, &member, error))
      return false;
    PM_PUSH(input->arena, input->members, member);
  }
  return true;
}

static bool read_input(open_input *input, pm_error *error) {
  pm_bytes bytes;
  if (!open_file(input, input->path, &bytes, error))
    return false;
  input->is_thin = starts_with(bytes, THIN_MAGIC);
  input->public.is_archive = input->is_thin || starts_with(bytes, ARMAG);
  if (input->public.is_archive)
    return read_members(input, bytes, error);
  profmend_member whole = {.label = input->path, .name = input->path, .path = input->path, .bytes = bytes};
  PM_PUSH(input->arena, input->members, whole);
  return true;
}

profmend_input *profmend_input_open(const char *path, profmend_error *error) {
  pm_arena *arena = pm_arena_new();
  open_input *input = PM_NEW(arena, open_input, 1);
  input->arena = arena;
  input->path = pm_arena_string(arena, path);
  if (!read_input(input, error)) {
    profmend_input_close(&input->public);
    return NULL;
  }
  input->public.members = input->members.items;
  input->public.member_count = input->members.count;
  return &input->public;
}

void profmend_input_drop_pages(const profmend_input *input) {
  PM_EACH (file, ((const open_input *)input)->files)
    pm_file_drop_pages(file);
}

void profmend_input_close(profmend_input *input) {
  open_input *whole = (open_input *)input;
  if (!input)
    return;
  PM_EACH (file, whole->files)
    pm_file_close(file);
  pm_arena_free(whole->arena);
}
