#include "elf/sections.h"

#include <inttypes.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

enum { COMPRESSED_WITH_ZSTD = 2 }; /* ELFCOMPRESS_ZSTD, which libelf and elf.h lack before 2023. */

Elf *pm_elf_open(pm_bytes file) {
  if (file.size < SELFMAG || memcmp(file.data, ELFMAG, SELFMAG) != 0)
    return NULL;
  elf_version(EV_CURRENT);
  Elf *elf = elf_memory((char *)file.data, file.size);
  if (elf_kind(elf) == ELF_K_ELF)
    return elf;
  elf_end(elf);
  return NULL;
}

Elf_Scn *pm_elf_find(Elf *elf, const char *name, Elf_Scn *previous, GElf_Shdr *header) {
  size_t names;
  if (elf_getshdrstrndx(elf, &names))
    return NULL;
  for (Elf_Scn *section = elf_nextscn(elf, previous); section; section = elf_nextscn(elf, section)) {
    if (!gelf_getshdr(section, header) || header->sh_type == SHT_NOBITS || !header->sh_size)
      continue;
    const char *found = elf_strptr(elf, names, header->sh_name);
    if (found && !strcmp(found, name))
      return section;
  }
  return NULL;
}

pm_bytes pm_elf_stored(pm_bytes file, const GElf_Shdr *header) {
  pm_cursor cursor = pm_cursor_over(file);
  pm_cursor_take(&cursor, header->sh_offset);
  return pm_cursor_take(&cursor, header->sh_size);
}

static bool decompress(Elf *elf, Elf_Scn *section, pm_bytes stored, pm_buffer *out, pm_error *error) {
  GElf_Chdr header;
  size_t header_size = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
  if (!gelf_getchdr(section, &header) || stored.size < header_size)
    return pm_fail(error, "damaged compression header");
  if (header.ch_size > PM_SECTION_SIZE_LIMIT - out->size || out->size > PM_SECTION_SIZE_LIMIT)
    return pm_fail(error, "larger than the limit of %" PRIu64 " GiB", PM_SECTION_SIZE_LIMIT >> 30);
  const uint8_t *packed = stored.data + header_size;
  size_t packed_size = stored.size - header_size;
  uint8_t *plain = pm_buffer_extend(out, header.ch_size);
  uLongf size = header.ch_size;
  if (header.ch_type == COMPRESSED_WITH_ZSTD)
    size = ZSTD_decompress(plain, size, packed, packed_size);
  else if (header.ch_type != ELFCOMPRESS_ZLIB || uncompress(plain, &size, packed, packed_size) != Z_OK)
    return pm_fail(error, "cannot be decompressed");
  return size == header.ch_size || pm_fail(error, "cannot be decompressed");
}

bool pm_elf_read(Elf *elf, pm_bytes file, const char *name, pm_buffer *out, pm_error *error) {
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = pm_elf_find(elf, name, section, &header));) {
    pm_bytes stored = pm_elf_stored(file, &header);
    if (!stored.size)
      return pm_fail(error, "section %s: the file is cut short", name);
    if (!(header.sh_flags & SHF_COMPRESSED))
      pm_buffer_append(out, stored.data, stored.size);
    else if (!decompress(elf, section, stored, out, error))
      return pm_fail_within(error, "section %s", name);
  }
  return true;
}
