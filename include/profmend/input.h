/* A linker's input files: the bitcode in them, and the native object that adds shapes to a link. */
#ifndef PROFMEND_INPUT_H
#define PROFMEND_INPUT_H

#include "profmend/base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct profmend_member {
  const char *label;      /* For messages: "lib.a(f.o)", or the path of a file that is no archive. */
  const char *name;       /* As the archive spells it. */
  const char *path;       /* The file that holds the bytes: its own, for a thin archive's member. */
  uint64_t header_offset; /* In the archive. */
  uint64_t offset;        /* Of the bytes, in `path`. */
  profmend_bytes bytes;
} profmend_member;

/* An archive, a thin archive, or any other file as its own single member. */
typedef struct profmend_input {
  bool is_archive;
  const profmend_member *members; /* In file order, without the archive's own tables. */
  size_t member_count;
} profmend_input;

/* The members and their bytes live until the input is closed. Closing NULL does nothing. */
profmend_input *profmend_input_open(const char *path, profmend_error *error);
void profmend_input_close(profmend_input *input);

/* Lowers the resident memory of an input that has been read. Its bytes stay valid. */
void profmend_input_drop_pages(const profmend_input *input);

/* The bitcode in an object: all of it, or a fat LTO object's .llvm.lto section. Empty when it has none. */
profmend_bytes profmend_object_bitcode(profmend_bytes object);

/* Fails, naming the cure, when bitcode is from a later LLVM than profmend's. */
bool profmend_bitcode_check_version(profmend_bytes bitcode, profmend_error *error);

/* Whether the bytes are an ELF file with pseudo-probe sections. */
bool profmend_object_has_probes(profmend_bytes object);

/* Whether the bytes are a relocatable ELF object. */
bool profmend_object_is_native(profmend_bytes object);

/* Writes to the start of an empty file a native object that holds `shapes` in .debug.profmend and changes
 * nothing else in a link. It is for the machine of `model`, a native object of the same link. */
bool profmend_object_write_shapes(int descriptor, profmend_bytes model, profmend_bytes shapes,
                                  bool is_for_gnu_ld, profmend_error *error);

#ifdef __cplusplus
}
#endif

#endif
