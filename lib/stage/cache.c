/* An entry is its value followed by a hash of the value and the key, and arrives by rename. So there are no
 * locks: two writers of one entry write the same bytes, a killed one leaves a temporary file for pruning,
 * and whatever else happens to a file fails the hash. A file's modification time is its last use. */
#include "stage/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "stage/worker.h"
#include "support/file.h"
#include "support/folder.h"
#include "support/hash.h"
#include "support/install.h"
#include "support/vector.h"

enum { PRUNE_INTERVAL = 10 * 60, LIFETIME = 7 * 24 * 60 * 60 };

static pm_key add_file_identity(pm_key key, const char *path) {
  struct stat status;
  if (stat(path, &status))
    return key;
  key = pm_key_add_number(key, (uint64_t)status.st_size);
  return pm_key_join(key, (pm_key){(uint64_t)status.st_mtim.tv_sec, (uint64_t)status.st_mtim.tv_nsec});
}

void pm_cache_open(pm_cache *cache, const char *folder) {
  pm_arena *arena = pm_arena_new();
  pm_key tools = pm_key_add_text((pm_key){0}, PROFMEND_VERSION);
  tools = add_file_identity(tools, pm_own_path(arena));
  tools = add_file_identity(tools, pm_worker_path(arena));
  tools = add_file_identity(tools, pm_llvm_path(arena, "lib/" PROFMEND_LLVM_SONAME));
  *cache = (pm_cache){folder, tools, PTHREAD_MUTEX_INITIALIZER, .arena = arena};
  pm_folder_make_parents(arena, pm_arena_format(arena, "%s/", folder));
}

/* Returns the entry's path. */
static const char *claim_entry(pm_cache *cache, pm_key key) {
  pm_key digest = pm_key_join(cache->tools, key);
  pthread_mutex_lock(&cache->lock);
  const char *path =
      pm_arena_format(cache->arena, "%s/profmend-" PM_KEY_FORMAT, cache->folder, PM_KEY_PARTS(digest));
  *pm_map_slot(cache->arena, &cache->own, pm_hash_text(basename(path))) = cache;
  pthread_mutex_unlock(&cache->lock);
  return path;
}

bool pm_cache_get(pm_cache *cache, pm_key key, pm_cache_entry *entry) {
  *entry = (pm_cache_entry){0};
  int descriptor = cache->folder ? open(claim_entry(cache, key), O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
  if (descriptor < 0)
    return false;
  struct stat status;
  bool found = !fstat(descriptor, &status) && status.st_size >= (off_t)sizeof(pm_key) &&
               (uint64_t)status.st_size <= PM_FILE_SIZE_LIMIT &&
               pm_file_open_part(&entry->file, descriptor, 0, (size_t)status.st_size);
  if (found) {
    entry->value = (pm_bytes){entry->file.bytes.data, entry->file.bytes.size - sizeof(pm_key)};
    pm_key seal = pm_key_join(key, pm_key_of(entry->value));
    found = !memcmp(entry->value.data + entry->value.size, &seal, sizeof seal);
  }
  if (!found) {
    pm_file_close(&entry->file);
    entry->value = (pm_bytes){0};
  } else if (time(NULL) - status.st_mtime > PRUNE_INTERVAL) {
    futimens(descriptor, NULL);
  }
  close(descriptor);
  return found;
}

static bool has_failed(pm_cache *cache) {
  pthread_mutex_lock(&cache->lock);
  bool failed = *cache->failure.message;
  pthread_mutex_unlock(&cache->lock);
  return failed;
}

void pm_cache_put(pm_cache *cache, pm_key key, pm_bytes value) {
  if (!cache->folder || has_failed(cache))
    return;
  pm_buffer entry = {0};
  pm_key seal = pm_key_join(key, pm_key_of(value));
  pm_buffer_append(&entry, value.data, value.size);
  pm_buffer_append(&entry, &seal, sizeof seal);
  pm_error error;
  bool is_written = pm_file_write(claim_entry(cache, key), pm_buffer_bytes(&entry), &error);
  pm_buffer_free(&entry);
  pthread_mutex_lock(&cache->lock);
  cache->has_grown |= is_written;
  if (!is_written)
    cache->failure = error;
  pthread_mutex_unlock(&cache->lock);
}

typedef struct entry {
  const char *name;
  uint64_t size;
  struct timespec used;
} entry;

static int compare_newest_first(const void *a, const void *b) {
  struct timespec left = ((const entry *)a)->used, right = ((const entry *)b)->used;
  return left.tv_sec != right.tv_sec ? PM_COMPARE(right.tv_sec, left.tv_sec)
                                     : PM_COMPARE(right.tv_nsec, left.tv_nsec);
}

/* Finished or not. */
static bool is_entry(const char *name) {
  static const char prefix[] = "profmend-";
  enum { DIGITS = 32 };
  return !strncmp(name, prefix, strlen(prefix)) &&
         strspn(name + strlen(prefix), "0123456789abcdef") >= DIGITS;
}

static bool is_due(const pm_cache *cache) {
  const char *stamp = pm_arena_format(cache->arena, "%s/profmend.pruned", cache->folder);
  struct stat status;
  pm_error ignored;
  return (stat(stamp, &status) || labs(time(NULL) - status.st_mtime) > PRUNE_INTERVAL) &&
         pm_file_write(stamp, (pm_bytes){0}, &ignored);
}

static void prune(pm_cache *cache, uint64_t size_limit) {
  DIR *folder = cache->has_grown && is_due(cache) ? opendir(cache->folder) : NULL;
  int descriptor = folder ? dirfd(folder) : -1;
  if (descriptor < 0)
    return;
  PM_VECTOR(entry) entries = {0};
  struct stat status;
  uint64_t size = 0;
  for (const struct dirent *each; (each = readdir(folder));) {
    if (!is_entry(each->d_name) || fstatat(descriptor, each->d_name, &status, AT_SYMLINK_NOFOLLOW))
      continue;
    if (pm_map_get(&cache->own, pm_hash_text(each->d_name)))
      size += (uint64_t)status.st_size;
    else
      PM_PUSH(cache->arena, entries,
              (entry){pm_arena_string(cache->arena, each->d_name), (uint64_t)status.st_size, status.st_mtim});
  }
  PM_SORT(entries, compare_newest_first);
  PM_EACH (each, entries) {
    size += each->size;
    if (size > size_limit || time(NULL) - each->used.tv_sec > LIFETIME)
      unlinkat(descriptor, each->name, 0);
  }
  closedir(folder);
}

void pm_cache_close(pm_cache *cache, uint64_t size_limit) {
  prune(cache, size_limit);
  pm_arena_free(cache->arena);
}
