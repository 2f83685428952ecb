/* A dry link costs about half as much as a link whose backends are all cached. Its result holds while the
 * command line is the same and no file has changed that lld read, or would have read had it been there.
 *
 * An entry is named after the command line. It holds a stamp, the paths to watch and the resolution. The
 * stamp hashes the rest of the entry and the status of those paths, so damage looks like change. */
#include "resolution_cache.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "profmend/input.h"
#include "support/file.h"
#include "support/hash.h"
#include "support/map.h"

static const char *entry_path(const pm_line *line, const pm_linker *lld, const char *cache) {
  struct stat folder = {0};
  stat(".", &folder);
  uint64_t key =
      pm_hash_add(pm_hash_add(pm_hash_text(PROFMEND_VERSION), folder.st_ino), pm_hash_text(lld->path));
  PM_EACH (argument, line->arguments)
    key = pm_hash_add(key, pm_hash_text(*argument));
  return pm_arena_format(line->arena, "%s/lld-%016" PRIx64, cache, key);
}

static uint64_t nanoseconds(struct timespec time) {
  return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static uint64_t make_stamp(pm_bytes body, pm_words watched, uint64_t *last_change) {
  uint64_t stamp = pm_hash_bytes(body.data, body.size);
  *last_change = 0;
  PM_EACH (path, watched) {
    struct stat status;
    if (stat(*path, &status))
      status = (struct stat){0};
    uint64_t changed = nanoseconds(status.st_ctim);
    const uint64_t facts[] = {stamp, status.st_ino, (uint64_t)status.st_size, nanoseconds(status.st_mtim),
                              changed};
    stamp = pm_hash_bytes(facts, sizeof facts);
    *last_change = PM_MAX(*last_change, changed);
  }
  return stamp;
}

static void write_words(pm_buffer *out, pm_words words) {
  pm_buffer_uleb(out, words.count);
  PM_EACH (word, words)
    pm_buffer_append(out, *word, strlen(*word) + 1);
}

static pm_words read_words(pm_arena *arena, pm_cursor *in) {
  pm_words words = {0};
  for (uint32_t left = pm_cursor_count(in); left; left--)
    PM_PUSH(arena, words, pm_cursor_string(in));
  return words;
}

bool pm_resolution_recall(const pm_line *line, const pm_linker *lld, pm_resolution *resolution) {
  const char *cache = pm_request_cache(&line->request);
  const char *path = cache ? entry_path(line, lld, cache) : NULL;
  pm_file file;
  pm_error ignored;
  if (!path || !pm_file_open(&file, path, &ignored))
    return false;
  pm_cursor in = {pm_arena_copy(line->arena, file.bytes.data, file.bytes.size), file.bytes.size, false};
  pm_file_close(&file);
  uint64_t stamp = pm_cursor_u64(&in), last_change;
  pm_bytes body = {in.at, in.left};
  pm_words watched = read_words(line->arena, &in);
  if (in.failed || make_stamp(body, watched, &last_change) != stamp)
    return false;
  *resolution = (pm_resolution){.files = read_words(line->arena, &in)};
  while (in.left) {
    pm_chosen module = {.name = pm_cursor_string(&in)};
    module.discarded = read_words(line->arena, &in);
    PM_PUSH(line->arena, resolution->modules, module);
  }
  utimensat(AT_FDCWD, path, NULL, 0); /* The cache is pruned by last use. */
  return !in.failed;
}

typedef struct watch_list {
  pm_arena *arena;
  pm_words paths;
  pm_map known;
} watch_list;

static void watch(watch_list *list, const char *path) {
  void **slot = pm_map_slot(list->arena, &list->known, pm_hash_text(path));
  if (!*slot)
    PM_PUSH(list->arena, list->paths, pm_arena_string(list->arena, path));
  *slot = list;
}

/* A library that was searched for could turn up in another folder, or as its static or shared twin. */
static void watch_rivals(watch_list *list, const pm_line *line, const char *path) {
  const char *name = basename(path), *suffix = strrchr(name, '.');
  PM_EACH (folder, line->library_folders) {
    watch(list, pm_arena_format(list->arena, "%s/%s", *folder, name));
    if (suffix && (!strcmp(suffix, ".a") || !strcmp(suffix, ".so")))
      watch(list, pm_arena_format(list->arena, "%s/%.*s%s", *folder, (int)(suffix - name), name,
                                  strcmp(suffix, ".a") ? ".a" : ".so"));
  }
}

static bool watch_members(watch_list *list, const char *path) {
  pm_error ignored;
  profmend_input *input = profmend_input_open(path, &ignored);
  for (size_t i = 0; input && i < input->member_count; i++)
    watch(list, input->members[i].path);
  profmend_input_close(input);
  return input;
}

static bool list_watched(watch_list *list, const pm_line *line, const pm_linker *lld, pm_words files) {
  pm_map arguments = {0};
  PM_EACH (argument, line->arguments)
    *pm_map_slot(list->arena, &arguments, pm_hash_text(*argument)) = list;
  watch(list, lld->path);
  PM_EACH (path, files) {
    watch(list, *path);
    if (!watch_members(list, *path))
      return false;
    if (!pm_map_get(&arguments, pm_hash_text(*path)))
      watch_rivals(list, line, *path);
  }
  return true;
}

void pm_resolution_remember(const pm_line *line, const pm_linker *lld, const pm_resolution *resolution) {
  const char *cache = pm_request_cache(&line->request);
  watch_list list = {.arena = line->arena};
  if (!cache || !resolution->files.count || !list_watched(&list, line, lld, resolution->files))
    return;
  pm_buffer body = {0}, entry = {0};
  write_words(&body, list.paths);
  write_words(&body, resolution->files);
  PM_EACH (module, resolution->modules) {
    pm_buffer_append(&body, module->name, strlen(module->name) + 1);
    write_words(&body, module->discarded);
  }
  uint64_t last_change;
  pm_buffer_u64(&entry, make_stamp(pm_buffer_bytes(&body), list.paths, &last_change));
  pm_buffer_append(&entry, body.data, body.size);
  pm_error ignored;
  /* A file that changed once lld had started may not be the one that lld saw. */
  if (last_change < nanoseconds(resolution->asked))
    pm_file_write(entry_path(line, lld, cache), pm_buffer_bytes(&entry), &ignored);
  pm_buffer_free(&body);
  pm_buffer_free(&entry);
}
