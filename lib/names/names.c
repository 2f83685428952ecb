#include "names/names.h"

#include <ctype.h>
#include <inttypes.h>
#include <md5.h>

#include "support/bytes.h"
#include "support/hash.h"

uint64_t pm_guid(const char *text, size_t length) {
  MD5_CTX context;
  uint8_t digest[MD5_DIGEST_LENGTH];
  MD5Init(&context);
  MD5Update(&context, (const uint8_t *)text, length);
  MD5Final(digest, &context);
  pm_cursor cursor = pm_cursor_over((pm_bytes){digest, sizeof digest});
  return pm_cursor_u64(&cursor);
}

static pm_name *intern_guid(pm_names *names, uint64_t guid) {
  void **slot = pm_map_slot(names->arena, &names->by_guid, guid);
  if (!*slot) {
    pm_name *name = *slot = PM_NEW(names->arena, pm_name, 1);
    *name = (pm_name){.guid = guid, .index = names->count++};
  }
  return *slot;
}

const pm_name *pm_names_intern_guid(pm_names *names, uint64_t guid) {
  return intern_guid(names, guid);
}

const pm_name *pm_names_intern(pm_names *names, const char *text, size_t length) {
  void **slot = pm_map_slot(names->arena, &names->by_text, pm_hash_bytes(text, length));
  pm_name *name = *slot;
  if (name && name->length == length && !memcmp(name->text, text, length))
    return name;
  *slot = name = intern_guid(names, pm_guid(text, length));
  if (!name->text) {
    name->text = pm_arena_copy(names->arena, text, length);
    name->length = (uint32_t)length;
  }
  return name;
}

const pm_name *pm_names_intern_scoped(pm_names *names, const pm_name *plain, uint64_t scope) {
  pm_name *name = intern_guid(names, pm_hash_add(plain->guid, scope));
  *name = (pm_name){name->guid, plain->text, plain->length, name->index, plain, scope};
  return name;
}

const char *pm_name_spelling(pm_arena *arena, const pm_name *name) {
  return name->text ? name->text : pm_arena_format(arena, "%" PRIu64, pm_name_plain(name)->guid);
}

static size_t without_numbered_suffix(const char *symbol, size_t length, const char *suffix) {
  size_t digits = length, size = strlen(suffix);
  while (digits && isdigit((unsigned char)symbol[digits - 1]))
    digits--;
  return digits > size && !memcmp(symbol + digits - size, suffix, size) ? digits - size : length;
}

size_t pm_symbol_canonical_length(const char *symbol, size_t length) {
  return without_numbered_suffix(symbol, without_numbered_suffix(symbol, length, ".llvm."), ".part.");
}
