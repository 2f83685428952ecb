#include "stage/objects.h"

pm_bitcode_file pm_bitcode_file_of(pm_arena *arena, const profmend_member *member) {
  pm_bytes bytes = profmend_object_bitcode(member->bytes);
  uint64_t within = bytes.size ? (uint64_t)(bytes.data - member->bytes.data) : 0;
  return (pm_bitcode_file){bytes, pm_arena_string(arena, member->path), .offset = member->offset + within};
}

bool pm_check_native(const profmend_member *member, pm_error *error) {
  return profmend_object_is_native(member->bytes) ||
         pm_fail(error, "%s: not an object file. Give what `clang -flto=thin -c` wrote", member->label);
}
