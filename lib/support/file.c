#include "support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/arena.h"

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
  void *data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (data != MAP_FAILED)
    *file = (pm_file){{data, (size_t)status.st_size}, true};
  return data != MAP_FAILED;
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
  if (file->is_mapped)
    munmap((void *)file->bytes.data, file->bytes.size);
  else
    free((void *)file->bytes.data);
  *file = (pm_file){0};
}

bool pm_file_is_regular(const char *path) {
  struct stat status;
  return !stat(path, &status) && S_ISREG(status.st_mode);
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

static bool write_to(const char *path, int flags, pm_bytes bytes) {
  int descriptor = open(path, O_WRONLY | O_CLOEXEC | flags, 0666);
  if (descriptor < 0)
    return false;
  bool written = pm_descriptor_write(descriptor, bytes);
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
  if (write_to(temporary, O_CREAT | O_EXCL, bytes) && !rename(temporary, target))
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
    ok = write_to(path, 0, bytes);
  else
    ok = replace(arena, path, bytes);
  if (!ok)
    pm_fail(error, "%s: cannot write: %s", path, strerror(errno));
  pm_arena_free(arena);
  return ok;
}

bool pm_output_check(const char *output, const char *input, pm_error *error) {
  struct stat written, read;
  if (!output || stat(output, &written) || stat(input, &read) || !S_ISREG(written.st_mode) ||
      written.st_dev != read.st_dev || written.st_ino != read.st_ino)
    return true;
  return pm_fail(error, "%s: the output would replace the input; give it another name", output);
}
