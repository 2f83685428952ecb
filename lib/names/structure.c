/* Reads a demangled name token by token, tracking whether a token is inside template arguments or
 * parameters, and feeds it to the keys that keep such tokens. */
#include "names/structure.h"

#include <ctype.h>

#include "names/demangle.h"
#include "support/hash.h"

typedef struct token {
  const char *text;
  size_t length;
} token;

static bool is_word_character(char c) {
  return isalnum((unsigned char)c) || c == '_' || c == '$' || (unsigned char)c >= 0x80;
}

static bool starts_with(const char *text, const char *start) {
  return !strncmp(text, start, strlen(start));
}

/* An operator's symbol is part of its name, whatever brackets it holds. */
static size_t operator_length(const char *text) {
  if (starts_with(text, "()") || starts_with(text, "[]"))
    return 2;
  return strspn(text, "<>=!+-*/%&|^~,");
}

static token next_token(const char *text) {
  text += strspn(text, " ");
  size_t length = *text == '~';
  while (is_word_character(text[length]))
    length++;
  if (length == strlen("operator") && starts_with(text, "operator"))
    length += operator_length(text + length);
  if (!length && *text)
    length = starts_with(text, "::") || starts_with(text, "->") ? 2 : 1;
  return (token){text, length};
}

/* Such as v8, __1, __cxx11, abi_v3_11 and lts_2024, but not utf8 or sha256. */
static bool is_version(token word) {
  size_t length = word.length;
  while (length && isdigit((unsigned char)word.text[length - 1]))
    length--;
  if (length == word.length)
    return false;
  length -= length && tolower((unsigned char)word.text[length - 1]) == 'v';
  return !length || word.text[length - 1] == '_' || starts_with(word.text, "__");
}

/* How much text from this token on says nothing about which function is meant. */
static size_t noise_length(token word, pm_name_structure *structure) {
  static const char anonymous[] = "(anonymous namespace)::";
  const char *after = word.text + word.length;
  if (starts_with(word.text, anonymous))
    return sizeof anonymous - 1;
  if (starts_with(word.text, "[abi:"))
    return strcspn(word.text, "]") + (strchr(word.text, ']') != NULL);
  /* Clang calls a local lambda $_N; others end in #N. */
  if (starts_with(word.text, "$_") || *word.text == '#') {
    structure->is_numbered = true;
    return word.length + strspn(after, "0123456789");
  }
  return starts_with(after, "::") && is_version(word) ? word.length + 2 : 0;
}

static int compare_grams(const void *a, const void *b) {
  return PM_COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

static pm_name_grams as_set(pm_arena *arena, pm_name_grams grams) {
  PM_SORT(grams, compare_grams);
  uint32_t count = 0;
  PM_EACH (gram, grams)
    if (!count || *gram != grams.items[count - 1])
      grams.items[count++] = *gram;
  return (pm_name_grams){pm_arena_copy(arena, grams.items, count * sizeof(uint32_t)), count, count};
}

static void add_trigrams(pm_arena *arena, pm_name_grams *grams, const char *text, size_t length) {
  for (size_t i = 0; i + 3 <= length; i++)
    PM_PUSH(arena, *grams, (uint32_t)pm_hash_bytes(text + i, 3));
}

static void set_base(pm_arena *arena, pm_arena *scratch, pm_name_structure *structure, token base) {
  char *stem = pm_arena_alloc(scratch, base.length + 1, 1);
  size_t length = 0;
  for (size_t i = 0; i < base.length; i++)
    if (base.text[i] != '_' && !isdigit((unsigned char)base.text[i]))
      stem[length++] = (char)tolower((unsigned char)base.text[i]);
  structure->has_serial = base.length && isdigit((unsigned char)base.text[base.length - 1]);
  structure->keys[PM_KEY_BASE] = pm_hash_bytes(base.text, base.length);
  structure->keys[PM_KEY_STEM] = pm_hash_bytes(stem, length);
  pm_name_grams letters = {0};
  add_trigrams(scratch, &letters, stem, length);
  structure->letters = as_set(arena, letters);
}

static void add_to_keys(uint64_t *keys, uint64_t hash, bool in_template, bool in_parameters) {
  keys[PM_KEY_WHOLE] = pm_hash_add(keys[PM_KEY_WHOLE], hash);
  if (!in_parameters)
    keys[PM_KEY_WITHOUT_PARAMETERS] = pm_hash_add(keys[PM_KEY_WITHOUT_PARAMETERS], hash);
  if (!in_template)
    keys[PM_KEY_WITHOUT_TEMPLATES] = pm_hash_add(keys[PM_KEY_WITHOUT_TEMPLATES], hash);
  if (!in_template && !in_parameters)
    keys[PM_KEY_PATH] = pm_hash_add(keys[PM_KEY_PATH], hash);
}

/* A coroutine's `.resume` is not its `.destroy`, nor `.avx2.0` the `.avx512f.1`. But the last number of such
 * a suffix, as of `.omp_outlined.3`, only counts up through the module. */
static void add_suffix(pm_name_structure *structure, const char *suffix) {
  size_t length = strlen(suffix), digits = length;
  while (digits && isdigit((unsigned char)suffix[digits - 1]))
    digits--;
  if (digits && suffix[digits - 1] == '.')
    length = digits - 1;
  while (length && suffix[length - 1] == '.')
    length--;
  structure->is_numbered |= strstr(suffix, ".omp") != NULL;
  if (length && !starts_with(suffix, ".llvm."))
    add_to_keys(structure->keys, pm_hash_bytes(suffix, length), false, false);
}

const pm_name_structure *pm_name_analyse(pm_arena *arena, pm_arena *scratch, const pm_name *name) {
  static const char vtable[] = "vtable for ";
  pm_name_structure *structure = PM_NEW(arena, pm_name_structure, 1);
  pm_demangled demangled = pm_name_demangle(scratch, name);
  bool is_vtable = starts_with(demangled.text, vtable);
  token word = {demangled.text, is_vtable ? sizeof vtable - 1 : 0}, base = word;
  pm_name_grams grams = {0}, words = {0};
  unsigned angles = 0, parentheses = 0;
  bool in_parameters = false; /* Until the next scope, so as to take in `const`. */
  uint64_t previous = 0;

  while ((word = next_token(word.text + word.length)).length) {
    size_t noise = noise_length(word, structure);
    if (noise) {
      word.length = noise;
      continue;
    }
    char first = *word.text;
    if (first == ':' && !angles && !parentheses) {
      in_parameters = false;
      structure->scope = structure->keys[PM_KEY_WITHOUT_PARAMETERS];
    }
    in_parameters |= first == '(' && !angles;
    angles += first == '<';
    parentheses += first == '(' && !angles;
    uint64_t hash = pm_hash_bytes(word.text, word.length);
    add_to_keys(structure->keys, hash, angles, in_parameters);
    if (!angles && !in_parameters && (is_word_character(first) || first == '~'))
      base = word;
    parentheses -= first == ')' && !angles && parentheses;
    angles -= first == '>' && angles;
    PM_PUSH(scratch, grams, (uint32_t)pm_hash_add(previous, hash));
    PM_PUSH(scratch, words, (uint32_t)hash);
    previous = hash;
  }
  if (is_vtable)
    structure->scope = structure->keys[PM_KEY_WITHOUT_PARAMETERS];
  set_base(arena, scratch, structure, base);
  add_trigrams(scratch, &grams, demangled.unread, strlen(demangled.unread));
  structure->tokens = as_set(arena, grams);
  structure->words = (pm_name_grams){pm_arena_copy(arena, words.items, words.count * sizeof(uint32_t)),
                                     words.count, words.count};
  add_suffix(structure, demangled.suffix);
  return structure;
}

double pm_name_grams_overlap(const pm_name_grams *a, const pm_name_grams *b) {
  uint32_t shared = 0;
  for (uint32_t i = 0, j = 0; i < a->count && j < b->count;) {
    uint32_t x = a->items[i], y = b->items[j];
    shared += x == y;
    i += x <= y;
    j += y <= x;
  }
  return shared ? 2.0 * shared / (a->count + b->count) : 0;
}
