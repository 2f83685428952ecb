/* --remap-inputs makes lld open one path in place of another, however it came by it: the command line, a
 * library search or a linker script. It does not reach into archives, so these are replaced whole.
 *
 * A replacement keeps its file's name, which --exclude-libs and linker scripts match against. Only its folder
 * differs, so the user's paths come back into diagnostics and maps by swapping that prefix. */
#include "replacements.h"

#include <ar.h>
#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

#include "support/file.h"
#include "support/hash.h"

static pm_bitcode_input *open_source(pm_replacements *replacements, const char *path, pm_error *error) {
  pm_bitcode_input *source = pm_map_get(&replacements->sources_by_path, pm_hash_text(path));
  if (source)
    return source;
  profmend_input *input = profmend_input_open(path, error);
  if (!input)
    return NULL;
  source = PM_NEW(replacements->arena, pm_bitcode_input, 1);
  *source = (pm_bitcode_input){path, input, PM_NEW(replacements->arena, size_t, input->member_count), NULL};
  *pm_map_slot(replacements->arena, &replacements->sources_by_path, pm_hash_text(path)) = source;
  PM_PUSH(replacements->arena, replacements->sources, source);
  return source;
}

/* Splits "lib.a(f.o at 104)". Parentheses may be in any part, so the files that lld read decide. */
static const char *find_file(const pm_map *files, const char *name, uint64_t *header_offset) {
  *header_offset = 0;
  const char *path = pm_map_get(files, pm_hash_text(name)), *space = strrchr(name, ' ');
  if (path || !space)
    return path;
  *header_offset = strtoull(space + 1, NULL, 10);
  for (const char *open = strchr(name, '('); open && !path; open = strchr(open + 1, '('))
    path = pm_map_get(files, pm_hash_bytes(name, (size_t)(open - name)));
  return path;
}

static int compare_header_offset(const void *offset, const void *member) {
  return PM_COMPARE(*(const uint64_t *)offset, ((const profmend_member *)member)->header_offset);
}

bool pm_replacements_gather(pm_replacements *replacements, const pm_resolution *resolution,
                            profmend_link *link, pm_error *error) {
  pm_map files = {0};
  PM_EACH (path, resolution->files)
    *pm_map_slot(replacements->arena, &files, pm_hash_text(*path)) = (void *)*path;
  PM_EACH (chosen, resolution->modules) {
    uint64_t offset;
    const char *path = find_file(&files, chosen->name, &offset);
    if (!path)
      return pm_fail(error, "%s: lld chose this bitcode, but did not say which file holds it", chosen->name);
    pm_bitcode_input *source = open_source(replacements, path, error);
    if (!source)
      return false;
    const profmend_member *members = source->input->members;
    const profmend_member *member =
        bsearch(&offset, members, source->input->member_count, sizeof *members, compare_header_offset);
    if (!member)
      return pm_fail(error, "%s: changed during the link", path);
    size_t module = profmend_link_add(link, member);
    source->modules[member - members] = module + 1;
    PM_EACH (symbol, chosen->discarded)
      profmend_link_discard(link, module, *symbol);
  }
  return true;
}

static pm_bytes rewritten(const pm_bitcode_input *source, size_t member, const profmend_link *link) {
  return source->modules[member] ? profmend_link_bitcode(link, source->modules[member] - 1) : (pm_bytes){0};
}

/* lld needs no index. Bitcode that it did not choose is left out, but it may yet want native members. */
static void make_archive(const pm_bitcode_input *source, const profmend_link *link, pm_buffer *out) {
  pm_buffer_text(out, ARMAG);
  for (size_t i = 0; i < source->input->member_count; i++) {
    const profmend_member *member = &source->input->members[i];
    if (!source->modules[i] && profmend_object_bitcode(member->bytes).data == member->bytes.data)
      continue;
    pm_bytes bytes = rewritten(source, i, link).size ? rewritten(source, i, link) : member->bytes;
    /* The name goes before the bytes, as in BSD, padded so that they are aligned. */
    size_t length = strlen(member->name), start = out->size + sizeof(struct ar_hdr);
    size_t padded = (start + length + 7) / 8 * 8 - start;
    pm_buffer_format(out, "#1/%-13zu%-12d%-6d%-6d%-8d%-10zu" ARFMAG, padded, 0, 0, 0, 644,
                     padded + bytes.size);
    memcpy(memset(pm_buffer_extend(out, padded), 0, padded), member->name, length);
    pm_buffer_append(out, bytes.data, bytes.size);
    pm_buffer_append(out, "\n", out->size % 2);
  }
}

/* lld takes a pattern as a glob once it has one of *?[ in it. It splits the argument at each equals sign, so
 * that is spelled as the class that leaves out every other byte. */
static const char *pattern_for(pm_arena *arena, const char *path) {
  if (!path[strcspn(path, "*?[=")])
    return path;
  static const char equals[] = "[!\x01-<>-\xff]";
  char *pattern = PM_NEW(arena, char, sizeof equals *strlen(path)), *next = pattern;
  for (; *path; path++) {
    if (strchr("*?[]{}\\", *path))
      *next++ = '\\';
    next = *path == '=' ? stpcpy(next, equals) : mempcpy(next, path, 1);
  }
  return pattern;
}

/* The replacement's path in the scratch folder, or NULL. */
static const char *make_place(pm_replacements *replacements, pm_map *folders, const pm_scratch *scratch,
                              const char *path, pm_error *error) {
  pm_arena *arena = replacements->arena;
  const char *name = basename(path), *folder = pm_arena_copy(arena, path, (size_t)(name - path));
  void **number = pm_map_slot(arena, folders, pm_hash_text(folder));
  if (!*number) {
    *number = pm_arena_format(arena, "%u", replacements->folders.count);
    PM_PUSH(arena, replacements->folders, folder);
    if (mkdirat(scratch->descriptor, *number, 0777)) {
      pm_fail(error, "%s: cannot write: %s", scratch->path, strerror(errno));
      return NULL;
    }
  }
  char *place = pm_arena_format(arena, "%s/%s", (const char *)*number, name);
  *pm_map_slot(arena, &replacements->written, pm_hash_text(place)) = place;
  return place;
}

/* The path that a remapping may name for a place. It cannot hold an equals sign, so such a file is reached
 * through a linker script. */
static const char *reach(pm_replacements *replacements, const pm_scratch *scratch, const char *place,
                         pm_error *error) {
  const char *path = pm_scratch_path(scratch, place);
  if (!strchr(path, '='))
    return path;
  const char *name = pm_arena_format(replacements->arena, "script-%u", replacements->replaced.count);
  const char *text = pm_arena_format(replacements->arena, "INPUT(\"%s\")\n", path);
  if (strchr(path, '"'))
    pm_fail(error, "%s: lld cannot be handed a file with both = and \" in its name; rename it",
            basename(place));
  else if (pm_scratch_write(scratch, name, (pm_bytes){(const uint8_t *)text, strlen(text)}, error))
    return pm_scratch_local_path(scratch, name);
  return NULL;
}

static bool is_changed(const pm_bitcode_input *source, const profmend_link *link) {
  for (size_t i = 0; i < source->input->member_count; i++)
    if (rewritten(source, i, link).size)
      return true;
  return false;
}

bool pm_replacements_write(pm_replacements *replacements, const profmend_link *link,
                           const pm_scratch *scratch, pm_words *arguments, pm_error *error) {
  pm_arena *arena = replacements->arena;
  pm_map folders = {0};
  PM_EACH (each, replacements->sources) {
    pm_bitcode_input *source = *each;
    if (!is_changed(source, link))
      continue;
    pm_buffer archive = {0};
    if (source->input->is_archive)
      make_archive(source, link, &archive);
    const char *place = make_place(replacements, &folders, scratch, source->path, error);
    bool ok = place &&
              pm_scratch_write(scratch, place,
                               archive.size ? pm_buffer_bytes(&archive) : rewritten(source, 0, link), error);
    pm_buffer_free(&archive);
    const char *target = ok ? reach(replacements, scratch, place, error) : NULL;
    if (!target)
      return false;
    source->replacement = pm_scratch_path(scratch, place);
    PM_PUSH(arena, replacements->replaced, source->path);
    PM_PUSH(arena, *arguments,
            pm_arena_format(arena, "--remap-inputs=%s=%s", pattern_for(arena, source->path), target));
  }
  return true;
}

void pm_replacements_restore_names(const pm_replacements *replacements, const pm_scratch *scratch,
                                   pm_bytes text, pm_buffer *out) {
  const char *prefix = pm_scratch_path(scratch, "");
  pm_cursor in = pm_cursor_over(text);
  for (const uint8_t *found; in.left && (found = memmem(in.at, in.left, prefix, strlen(prefix)));) {
    pm_bytes before = pm_cursor_take(&in, (size_t)(found - in.at));
    pm_buffer_append(out, before.data, before.size);
    pm_cursor_take(&in, strlen(prefix));
    size_t digits = 0, number = 0;
    while (digits < in.left && in.at[digits] >= '0' && in.at[digits] <= '9')
      number = number * 10 + (size_t)(in.at[digits++] - '0');
    if (digits && number < replacements->folders.count) {
      pm_buffer_text(out, replacements->folders.items[number]);
      pm_cursor_take(&in, digits + 1);
    }
  }
  pm_buffer_append(out, in.at, in.left);
}

static bool copy_file(const char *from, const char *to, pm_error *error) {
  pm_file file;
  bool ok = pm_file_open(&file, from, error) && pm_file_write(to, file.bytes, error);
  pm_file_close(&file);
  return ok;
}

bool pm_replacements_restore_files(const pm_replacements *replacements, const pm_scratch *scratch,
                                   pm_error *error) {
  pm_arena *arena = replacements->arena;
  bool ok = true;
  for (uint32_t number = 0; ok && number < replacements->folders.count; number++) {
    DIR *folder = opendir(pm_arena_format(arena, "%s/%u", scratch->alias, number));
    if (!folder)
      continue;
    for (const struct dirent *entry; ok && (entry = readdir(folder));) {
      const char *place = pm_arena_format(arena, "%u/%s", number, entry->d_name);
      if (!pm_map_get(&replacements->written, pm_hash_text(place)) &&
          pm_file_is_regular(pm_scratch_path(scratch, place)))
        ok = copy_file(pm_scratch_path(scratch, place),
                       pm_arena_format(arena, "%s%s", replacements->folders.items[number], entry->d_name),
                       error);
    }
    closedir(folder);
  }
  return ok;
}

void pm_replacements_close_inputs(pm_replacements *replacements) {
  PM_EACH (source, replacements->sources) {
    profmend_input_close((*source)->input);
    (*source)->input = NULL;
  }
}
