/* An archive, and the bitcode in its members. */
#include <sys/mman.h>
#include <unistd.h>

#include "fuzzing.h"
#include "profmend/input.h"
#include "support/file.h"

static void fuzz(pm_arena *arena, pm_names *, pm_bytes input) {
  /* A thin archive would name other files to read. */
  if (memmem(input.data, input.size, "!<thin>", strlen("!<thin>")))
    return;
  int file = memfd_create("archive", MFD_CLOEXEC);
  REQUIRE(file >= 0 && pm_descriptor_write(file, input));
  pm_error error = {{0}};
  profmend_input *archive = profmend_input_open(pm_arena_format(arena, "/proc/self/fd/%d", file), &error);
  close(file);
  REQUIRE(archive || *error.message);
  for (size_t i = 0; archive && i < archive->member_count; i++) {
    const profmend_member *member = &archive->members[i];
    REQUIRE(member->offset <= input.size && member->bytes.size <= input.size - member->offset);
    REQUIRE(profmend_object_bitcode(member->bytes).size <= member->bytes.size);
  }
  profmend_input_close(archive);
}
