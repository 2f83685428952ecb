/* Bitcode is a stream of bits that holds nested blocks of records. Each block states its length, so all but
 * two can be jumped over: the identification block, which names the writer, and the module block, whose
 * records have no length and must be decoded to reach the summary block among them. */
#include "bitcode/container.h"

#include <string.h>

#include "profmend/input.h"
#include "support/vector.h"

static const uint8_t magic[] = {'B', 'C', 0xc0, 0xde};
static const uint8_t wrapper_magic[] = {0xde, 0xc0, 0x17, 0x0b};

enum {
  BLOCK_MODULE = 8,
  BLOCK_IDENTIFICATION = 13,
  BLOCK_TYPES = 17,
  BLOCK_THIN = 20,
  BLOCK_STRINGS = 23,
  BLOCK_FULL = 24
};
enum { END_BLOCK, ENTER_BLOCK, DEFINE_ABBREVIATION, PLAIN_RECORD, FIRST_ABBREVIATION };
enum { LITERAL, FIXED, VARIABLE, ARRAY, CHARACTER, BLOB };
enum { ABBREVIATION_LIMIT = 64, OPERAND_LIMIT = 32, RECORD_PREFIX = 16, PRODUCER_RECORD = 1 };

typedef struct bits {
  pm_bytes bytes;
  uint64_t at;
  bool failed;
} bits;

typedef struct block {
  uint64_t id, width;
  pm_bytes body;
} block;

typedef struct operand {
  uint64_t encoding, value;
} operand;

typedef struct abbreviation {
  operand operands[OPERAND_LIMIT];
  uint64_t count;
} abbreviation;

/* The code of a record, then its first operands. */
typedef struct record {
  uint64_t values[RECORD_PREFIX];
  uint64_t count;
} record;

static uint64_t bits_left(const bits *in) {
  return in->failed ? 0 : in->bytes.size * 8 - in->at;
}

static uint64_t read_fixed(bits *in, uint64_t width) {
  in->failed |= width > 32 || width > bits_left(in);
  uint64_t value = 0;
  for (uint64_t i = 0; !in->failed && i < width; i++, in->at++)
    value |= (uint64_t)(in->bytes.data[in->at / 8] >> in->at % 8 & 1) << i;
  return value;
}

static uint64_t read_variable(bits *in, uint64_t width) {
  uint64_t value = 0;
  for (uint64_t shift = 0; width > 1 && shift < 64; shift += width - 1) {
    value |= read_fixed(in, width - 1) << shift;
    if (!read_fixed(in, 1))
      return value;
  }
  in->failed = true;
  return 0;
}

static void align(bits *in) {
  read_fixed(in, -in->at % 32);
}

static pm_bytes read_bytes(bits *in, uint64_t size) {
  in->failed |= size > bits_left(in) / 8;
  if (in->failed)
    return (pm_bytes){0};
  in->at += size * 8;
  return (pm_bytes){in->bytes.data + in->at / 8 - size, size};
}

static block read_block(bits *in) {
  block found = {.id = read_variable(in, 8)};
  found.width = read_variable(in, 4);
  align(in);
  found.body = read_bytes(in, 4 * read_fixed(in, 32));
  return found;
}

static void read_abbreviation(bits *in, abbreviation *out) {
  *out = (abbreviation){.count = read_variable(in, 5)};
  in->failed |= out->count > OPERAND_LIMIT;
  for (uint64_t i = 0; !in->failed && i < out->count; i++) {
    operand *each = &out->operands[i];
    each->encoding = read_fixed(in, 1) ? LITERAL : read_fixed(in, 3);
    if (each->encoding <= VARIABLE)
      each->value = read_variable(in, each->encoding == LITERAL ? 8 : 5);
  }
}

static void read_scalar(bits *in, operand format, record *out) {
  static const char characters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
  uint64_t value = format.value;
  if (format.encoding == FIXED)
    value = read_fixed(in, format.value);
  else if (format.encoding == VARIABLE)
    value = read_variable(in, format.value);
  else if (format.encoding == CHARACTER)
    value = (uint8_t)characters[read_fixed(in, 6)];
  else
    in->failed |= format.encoding != LITERAL;
  if (out->count < RECORD_PREFIX)
    out->values[out->count++] = value;
}

static void read_array(bits *in, operand format, record *out) {
  uint64_t length = read_variable(in, 6);
  for (; length && !in->failed; length--) {
    uint64_t start = in->at;
    read_scalar(in, format, out);
    if (in->at == start) /* Elements of no width are all alike. */
      return;
  }
}

static record read_record(bits *in, const abbreviation *format) {
  record found = {0};
  for (uint64_t i = 0; !in->failed && i < format->count; i++) {
    if (format->operands[i].encoding == ARRAY && i + 1 < format->count) {
      read_array(in, format->operands[++i], &found);
    } else if (format->operands[i].encoding == BLOB) {
      uint64_t size = read_variable(in, 6);
      align(in);
      read_bytes(in, size);
      align(in);
    } else {
      read_scalar(in, format->operands[i], &found);
    }
  }
  return found;
}

/* 22 for "LLVM22.1.8". */
static uint32_t major_version(const record *producer) {
  static const uint64_t prefix[] = {PRODUCER_RECORD, 'L', 'L', 'V', 'M'};
  uint32_t major = 0;
  if (!memcmp(producer->values, prefix, sizeof prefix))
    for (size_t i = PM_LENGTH(prefix); i < producer->count && producer->values[i] - '0' < 10; i++)
      major = major * 10 + (uint32_t)(producer->values[i] - '0');
  return major;
}

static bool inspect(block outer, pm_bitcode *bitcode, pm_bitcode_module *module) {
  static const abbreviation plain = {{{VARIABLE, 6}, {ARRAY, 0}, {VARIABLE, 6}}, 3};
  abbreviation defined[ABBREVIATION_LIMIT];
  uint64_t count = 0;
  bits in = {.bytes = outer.body};
  for (uint64_t id; (id = read_fixed(&in, outer.width)) != END_BLOCK;) {
    if (id == ENTER_BLOCK) {
      uint64_t inner = read_block(&in).id;
      module->has_types |= inner == BLOCK_TYPES;
      if (inner == BLOCK_THIN || inner == BLOCK_FULL)
        module->lto = inner == BLOCK_THIN ? PM_LTO_THIN : PM_LTO_FULL;
    } else if (id == DEFINE_ABBREVIATION && count < ABBREVIATION_LIMIT) {
      read_abbreviation(&in, &defined[count++]);
    } else if (id == PLAIN_RECORD || id - FIRST_ABBREVIATION < count) {
      record found = read_record(&in, id == PLAIN_RECORD ? &plain : &defined[id - FIRST_ABBREVIATION]);
      if (outer.id == BLOCK_IDENTIFICATION && found.values[0] == PRODUCER_RECORD)
        bitcode->llvm_major = major_version(&found);
    } else {
      return false;
    }
  }
  return !in.failed;
}

static bool starts_with(pm_bytes bytes, const uint8_t word[static 4]) {
  return bytes.size >= 4 && !memcmp(bytes.data, word, 4);
}

/* A wrapper header holds a version, then the offset and size of the bitcode. */
static pm_bytes unwrap(pm_bytes bytes) {
  bits in = {.bytes = bytes};
  read_bytes(&in, 8);
  uint64_t offset = read_fixed(&in, 32), size = read_fixed(&in, 32);
  in.at = 0;
  read_bytes(&in, offset);
  return read_bytes(&in, size);
}

bool pm_bitcode_split(pm_bytes bytes, pm_bitcode *bitcode, pm_error *error) {
  *bitcode = (pm_bitcode){0};
  if (starts_with(bytes, wrapper_magic))
    bytes = unwrap(bytes);
  if (!starts_with(bytes, magic))
    return pm_fail(error, "not LLVM bitcode");
  bits in = {.bytes = bytes, .at = 32};
  pm_bitcode_module next = {0};
  /* Like LLVM, ignore a tail too short for a block: some archivers pad their members. */
  while (bits_left(&in) > 64) {
    const uint8_t *start = bytes.data + in.at / 8;
    in.failed |= read_fixed(&in, 2) != ENTER_BLOCK;
    block found = read_block(&in);
    const uint8_t *end = bytes.data + in.at / 8;
    bool is_part = found.id == BLOCK_IDENTIFICATION || found.id == BLOCK_MODULE;
    if (in.failed || (is_part && !inspect(found, bitcode, &next)))
      return pm_fail(error, "bitcode is damaged or cut short in the block at byte %td", start - bytes.data);
    if (is_part && !next.blocks.data)
      next.blocks.data = start;
    if (found.id == BLOCK_MODULE) {
      if (bitcode->count == PM_BITCODE_MODULE_LIMIT)
        return pm_fail(error, "holds more than the limit of %d modules", PM_BITCODE_MODULE_LIMIT);
      next.blocks.size = (size_t)(end - next.blocks.data);
      bitcode->modules[bitcode->count++] = next;
      next = (pm_bitcode_module){0};
    }
    for (uint32_t i = 0; found.id == BLOCK_STRINGS && i < bitcode->count; i++)
      if (!bitcode->modules[i].strings.size)
        bitcode->modules[i].strings = (pm_bytes){start, (size_t)(end - start)};
  }
  return bitcode->count || pm_fail(error, "bitcode holds no module");
}

bool pm_bitcode_check_version(const pm_bitcode *bitcode, pm_error *error) {
  return bitcode->llvm_major <= PROFMEND_LLVM_MAJOR ||
         pm_fail(error,
                 "its bitcode is from LLVM %u, which is newer than this profmend's LLVM %d. Compile with "
                 "clang %d, or build profmend with -DPROFMEND_LLVM_CONFIG=llvm-config-%u",
                 bitcode->llvm_major, PROFMEND_LLVM_MAJOR, PROFMEND_LLVM_MAJOR, bitcode->llvm_major);
}

/* The writer's name comes first, so it is known even where the rest cannot be read. */
bool profmend_bitcode_check_version(profmend_bytes bitcode, profmend_error *error) {
  pm_bitcode split;
  pm_error ignored;
  pm_bitcode_split(bitcode, &split, &ignored);
  return pm_bitcode_check_version(&split, error);
}

void pm_bitcode_append(pm_buffer *file, const pm_bitcode_module *module) {
  if (!file->size)
    pm_buffer_append(file, magic, sizeof magic);
  pm_buffer_append(file, module->blocks.data, module->blocks.size);
  pm_buffer_append(file, module->strings.data, module->strings.size);
}
