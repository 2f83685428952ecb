#include "elf/debug_file.h"

#include <string.h>
#include <zlib.h>

#include "elf/identity.h"
#include "elf/sections.h"
#include "support/folder.h"

#define SYSTEM_FOLDER "/usr/lib/debug"

typedef struct search {
  pm_arena *arena;
  const char *build_id;
  const char *link; /* The file name in .gnu_debuglink, or "". */
  uint32_t checksum;
  pm_file *found;
} search;

/* The section holds a name, padding, and the CRC-32 of the debug file. */
static void read_link(search *self, pm_bytes binary) {
  Elf *elf = pm_elf_open(binary);
  GElf_Shdr header;
  pm_bytes link = elf && pm_elf_find(elf, ".gnu_debuglink", NULL, &header) ? pm_elf_stored(binary, &header)
                                                                           : (pm_bytes){0};
  elf_end(elf);
  if (link.size <= sizeof self->checksum)
    return;
  self->link = basename(pm_arena_copy(self->arena, link.data, link.size - sizeof self->checksum));
  memcpy(&self->checksum, link.data + link.size - sizeof self->checksum, sizeof self->checksum);
}

static bool try_file(const search *self, const char *path) {
  pm_error ignored;
  if (!pm_file_is_regular(path) || !pm_file_open(self->found, path, &ignored))
    return false;
  pm_bytes bytes = self->found->bytes;
  bool belongs = pm_elf_has_section(bytes, ".debug_line") &&
                 (*self->build_id ? !strcmp(pm_elf_build_id(self->arena, bytes), self->build_id)
                                  : crc32_z(0, bytes.data, bytes.size) == self->checksum);
  if (!belongs)
    pm_file_close(self->found);
  return belongs;
}

static bool try_folder(const search *self, const char *folder) {
  const char *id = self->build_id;
  return (*id &&
          try_file(self, pm_arena_format(self->arena, "%s/.build-id/%.2s/%s.debug", folder, id, id + 2))) ||
         (*self->link && try_file(self, pm_arena_format(self->arena, "%s/%s", folder, self->link)));
}

bool pm_debug_file_find(pm_arena *arena, const char *path, pm_bytes binary, const char *folder,
                        pm_file *found) {
  search self = {arena, pm_elf_build_id(arena, binary), "", .found = found};
  read_link(&self, binary);
  const char *beside = pm_folder_of(arena, path);
  return (folder && try_folder(&self, folder)) || try_folder(&self, beside) ||
         try_folder(&self, pm_arena_format(arena, "%s/.debug", beside)) || try_folder(&self, SYSTEM_FOLDER) ||
         try_folder(&self, pm_arena_format(arena, SYSTEM_FOLDER "/%s", beside));
}

/* Returns the offset of what is appended next. */
static size_t align_end(pm_buffer *out) {
  static const uint8_t zeros[sizeof(uint64_t)];
  pm_buffer_append(out, zeros, -out->size % sizeof zeros);
  return out->size;
}

static bool is_native(Elf *elf, GElf_Ehdr *header) {
  return elf && gelf_getehdr(elf, header) && header->e_ident[EI_CLASS] == ELFCLASS64 &&
         header->e_ident[EI_DATA] == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? ELFDATA2LSB : ELFDATA2MSB);
}

/* The result is the stripped file, then the debug file, then the debug file's section headers. A section that
 * is empty in the debug file points into the stripped one. */
static bool join(Elf *code, Elf *symbols, pm_bytes stripped, pm_bytes debug, pm_buffer *out) {
  GElf_Ehdr header, debug_header;
  size_t names;
  if (!is_native(code, &header) || !is_native(symbols, &debug_header) || elf_getshdrstrndx(symbols, &names))
    return false;
  pm_buffer_append(out, stripped.data, stripped.size);
  size_t debug_start = align_end(out);
  pm_buffer_append(out, debug.data, debug.size);
  header.e_shoff = align_end(out);
  header.e_shnum = debug_header.e_shnum;
  header.e_shstrndx = debug_header.e_shstrndx;
  memcpy(out->data, &header, sizeof header);
  GElf_Shdr section, filled;
  for (size_t i = 0; gelf_getshdr(elf_getscn(symbols, i), &section); i++) {
    const char *name = elf_strptr(symbols, names, section.sh_name);
    if (section.sh_type == SHT_NOBITS && name && pm_elf_find(code, name, NULL, &filled)) {
      section.sh_type = filled.sh_type;
      section.sh_offset = filled.sh_offset;
    } else if (i) {
      section.sh_offset += debug_start;
    }
    pm_buffer_append(out, &section, sizeof section);
  }
  return true;
}

bool pm_debug_file_join(pm_bytes stripped, pm_bytes debug, pm_buffer *out) {
  Elf *code = pm_elf_open(stripped), *symbols = pm_elf_open(debug);
  bool ok = join(code, symbols, stripped, debug, out);
  elf_end(code);
  elf_end(symbols);
  return ok;
}
