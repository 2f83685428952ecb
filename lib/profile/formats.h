/* What the readers and writers behind io.h share. docs/profiles.md lays out the formats. */
#pragma once

#include "profile/io.h"

/* The readers fill an empty profile, and may leave it unsorted. */
bool pm_text_read(pm_profile *profile, pm_bytes bytes, pm_error *error);
bool pm_binary_read(pm_profile *profile, pm_bytes bytes, pm_error *error);

void pm_text_write(const pm_profile *profile, pm_buffer *out);
void pm_binary_write(const pm_profile *profile, bool compresses, pm_buffer *out);

/* "SPROF42", followed by a byte for the format. */
#define PM_BINARY_MAGIC UINT64_C(0x5350524f46343200)
enum { PM_BINARY_EXTENDED = 0x04, PM_BINARY_RAW = 0xff, PM_BINARY_VERSION = 103 };

enum { PM_OFFSET_LIMIT = 0xffff };

typedef enum pm_section_type {
  PM_SECTION_SUMMARY = 1,
  PM_SECTION_NAMES = 2,
  PM_SECTION_SYMBOLS = 3,
  PM_SECTION_OFFSETS = 4,
  PM_SECTION_METADATA = 5,
  PM_SECTION_CONTEXTS = 6,
  PM_SECTION_PROFILES = 32,
} pm_section_type;

/* A section's flags: the low half is common to all types, and the high half is the type's own. */
enum { PM_SECTION_COMPRESSED = 1, PM_SECTION_FLAT = 2 };
enum {
  PM_SUMMARY_PARTIAL = 1,
  PM_SUMMARY_CONTEXT_SENSITIVE = 2,
  PM_SUMMARY_FLOW_SENSITIVE = 4,
  PM_SUMMARY_PREINLINED = 16,
  PM_SUMMARY_VTABLES = 32,
};
enum { PM_NAMES_MD5 = 1, PM_NAMES_FIXED_WIDTH = 2, PM_NAMES_UNIQUE = 4 };
enum { PM_OFFSETS_ORDERED = 1 };
enum { PM_METADATA_CHECKSUMS = 1, PM_METADATA_ATTRIBUTES = 2 };

/* Orders names by text, and those without one last, by GUID. */
int pm_name_compare(const pm_name *a, const pm_name *b);
