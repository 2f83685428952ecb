#include "support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/arena.h"

/* A process may have 65,530 mappings by default, and the linker that we run in needs its share. Files beyond
 * this many are read instead. */
enum { MAPPING_LIMIT = 4096 };
static atomic_int mapping_count;

static bool read_stream(pm_file *file, int descriptor) {
  enum { STEP = 64 << 10 };
  pm_buffer buffer = {0};
  ssize_t got;
  do {
    got = TEMP_FAILURE_RETRY(read(descriptor, pm_buffer_extend(&buffer, STEP), STEP));
    buffer.size -= STEP - (got < 0 ? 0 : (size_t)got);
  } while (got > 0 && buffer.size <= PM_FILE_SIZE_LIMIT);
  file->bytes = pm_buffer_bytes(&buffer);
  if (got > 0)
    errno = EFBIG;
  return got == 0;
}

bool pm_descriptor_read_at(int descriptor, uint64_t offset, void *data, size_t size) {
  for (size_t done = 0; done < size;) {
    ssize_t got =
        TEMP_FAILURE_RETRY(pread(descriptor, (char *)data + done, size - done, (off_t)(offset + done)));
    if (got == 0)
      errno = ENODATA;
    if (got <= 0)
      return false;
    done += (size_t)got;
  }
  return true;
}

bool pm_file_open_part(pm_file *file, int descriptor, uint64_t offset, size_t size) {
  *file = (pm_file){0};
  if (mapping_count >= MAPPING_LIMIT || !size) {
    void *copy = pm_checked(malloc(size + 1));
    file->bytes = (pm_bytes){copy, size};
    return pm_descriptor_read_at(descriptor, offset, copy, size);
  }
  void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, (off_t)offset);
  if (data == MAP_FAILED)
    return false;
  *file = (pm_file){{data, size}, true};
  mapping_count++;
  return true;
}

static bool read_descriptor(pm_file *file, int descriptor) {
  struct stat status;
  if (fstat(descriptor, &status))
    return false;
  if (!S_ISREG(status.st_mode) || !status.st_size)
    return read_stream(file, descriptor);
  if ((uint64_t)status.st_size > PM_FILE_SIZE_LIMIT) {
    errno = EFBIG;
    return false;
  }
  return pm_file_open_part(file, descriptor, 0, (size_t)status.st_size);
}

bool pm_file_open(pm_file *file, const char *path, pm_error *error) {
  *file = (pm_file){0};
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  bool ok = descriptor >= 0 && read_descriptor(file, descriptor);
  if (!ok) {
    if (errno == EFBIG)
      pm_fail(error, "%s: larger than the limit of %" PRIu64 " GiB", path, PM_FILE_SIZE_LIMIT >> 30);
    else
      pm_fail(error, "%s: cannot read: %s", path, strerror(errno));
    pm_file_close(file);
  }
  if (descriptor >= 0)
    close(descriptor);
  return ok;
}

void pm_file_close(pm_file *file) {
  mapping_count -= file->is_mapped;
  if (file->is_mapped)
    munmap((void *)file->bytes.data, file->bytes.size);
  else
    free((void *)file->bytes.data);
  *file = (pm_file){0};
}

void pm_file_drop_pages(const pm_file *file) {
  if (file->is_mapped)
    madvise((void *)file->bytes.data, file->bytes.size, MADV_DONTNEED);
}

bool pm_file_is_regular(const char *path) {
  struct stat status;
  return !stat(path, &status) && S_ISREG(status.st_mode);
}

bool pm_file_is_same(const char *first, const char *second) {
  struct stat a, b;
  return !stat(first, &a) && !stat(second, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool pm_descriptor_write(int descriptor, pm_bytes bytes) {
  for (size_t done = 0; done < bytes.size;) {
    ssize_t written = TEMP_FAILURE_RETRY(write(descriptor, bytes.data + done, bytes.size - done));
    if (written < 0)
      return false;
    done += (size_t)written;
  }
  return true;
}

/* A new file takes the mode of `replaced`, unless that is NULL, and its owner where we may give it away. */
static bool write_to(const char *path, int flags, const struct stat *replaced, pm_bytes bytes) {
  int descriptor = open(path, O_WRONLY | O_CLOEXEC | flags, replaced ? 0600 : 0666);
  if (descriptor < 0)
    return false;
  bool written = pm_descriptor_write(descriptor, bytes);
  if (written && replaced) {
    bool has_group = !fchown(descriptor, replaced->st_uid, replaced->st_gid) ||
                     !fchown(descriptor, (uid_t)-1, replaced->st_gid);
    /* What the old group could do is not for another group, beyond what everyone could. */
    mode_t mode = replaced->st_mode & ALLPERMS;
    fchmod(descriptor, has_group ? mode : (mode & ~(mode_t)S_IRWXG) | (mode & S_IRWXO) << 3);
  }
  return !close(descriptor) && written;
}

/* Writes beside the file, or beside what it links to, and renames. */
static bool replace(pm_arena *arena, const char *path, pm_bytes bytes) {
  char *resolved = realpath(path, NULL);
  const char *target = pm_arena_string(arena, resolved ? resolved : path);
  free(resolved);
  uint64_t nonce;
  if (getentropy(&nonce, sizeof nonce))
    return false;
  const char *temporary = pm_arena_format(arena, "%s.%016" PRIx64 ".tmp", target, nonce);
  struct stat replaced;
  if (write_to(temporary, O_CREAT | O_EXCL, stat(target, &replaced) ? NULL : &replaced, bytes) &&
      !rename(temporary, target))
    return true;
  int cause = errno;
  unlink(temporary);
  errno = cause;
  return false;
}

bool pm_file_write(const char *path, pm_bytes bytes, pm_error *error) {
  pm_arena *arena = pm_arena_new();
  struct stat status;
  bool ok;
  if (!strcmp(path, "-"))
    ok = pm_descriptor_write(STDOUT_FILENO, bytes);
  else if (!stat(path, &status) && !S_ISREG(status.st_mode))
    ok = write_to(path, 0, NULL, bytes);
  else
    ok = replace(arena, path, bytes);
  if (!ok)
    pm_fail(error, "%s: cannot write: %s", path, strerror(errno));
  pm_arena_free(arena);
  return ok;
}
