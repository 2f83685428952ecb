/* Modules that are split from a bitcode file and joined again are the same modules. */
#include "bitcode/container.h"
#include "fuzzing.h"

static void fuzz(pm_arena *, pm_names *, pm_bytes input) {
  pm_error error = {{0}};
  pm_bitcode bitcode, again;
  if (!pm_bitcode_split(input, &bitcode, &error)) {
    REQUIRE(*error.message);
    return;
  }
  pm_buffer joined = {0};
  for (uint32_t i = 0; i < bitcode.count; i++)
    pm_bitcode_append(&joined, &bitcode.modules[i]);
  /* Padding, because a tail of a few bytes is ignored even if it is an empty block. */
  pm_buffer_u64(&joined, 0);
  REQUIRE(pm_bitcode_split(pm_buffer_bytes(&joined), &again, &error));
  REQUIRE(again.count == bitcode.count);
  for (uint32_t i = 0; i < bitcode.count; i++)
    REQUIRE(again.modules[i].lto == bitcode.modules[i].lto &&
            again.modules[i].blocks.size == bitcode.modules[i].blocks.size);
  pm_buffer_free(&joined);
}
