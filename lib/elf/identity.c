#include "elf/identity.h"

#include <inttypes.h>

#include "elf/sections.h"
#include "support/hash.h"

const char *pm_elf_build_id(pm_arena *arena, pm_bytes file) {
  Elf *elf = pm_elf_open(file);
  GElf_Shdr header;
  Elf_Scn *section = elf ? pm_elf_find(elf, ".note.gnu.build-id", NULL, &header) : NULL;
  Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
  GElf_Nhdr note;
  size_t name, start;
  pm_buffer text = {0};
  if (data && gelf_getnote(data, 0, &note, &name, &start))
    for (size_t i = 0; i < note.n_descsz; i++)
      pm_buffer_format(&text, "%02x", ((const uint8_t *)data->d_buf)[start + i]);
  elf_end(elf);
  const char *id = pm_arena_copy(arena, text.data, text.size);
  pm_buffer_free(&text);
  return id;
}

const char *pm_elf_identity(pm_arena *arena, pm_bytes file) {
  const char *id = pm_elf_build_id(arena, file);
  Elf *elf = *id ? NULL : pm_elf_open(file);
  if (!elf)
    return id;
  uint64_t hash = 0;
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
    if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR) {
      pm_bytes code = pm_elf_stored(file, &header);
      hash = pm_hash_add(hash, pm_hash_bytes(code.data, code.size));
    }
  elf_end(elf);
  return pm_arena_format(arena, "none, and the code's hash is %016" PRIx64, hash);
}

pm_code_segments pm_elf_code_segments(pm_arena *arena, pm_bytes file) {
  pm_code_segments segments = {0};
  Elf *elf = pm_elf_open(file);
  GElf_Phdr header;
  for (int i = 0; elf && gelf_getphdr(elf, i, &header); i++)
    if (header.p_type == PT_LOAD && header.p_flags & PF_X)
      PM_PUSH(arena, segments, (pm_code_segment){header.p_offset, header.p_filesz, header.p_vaddr});
  elf_end(elf);
  return segments;
}

bool pm_elf_has_section(pm_bytes file, const char *name) {
  Elf *elf = pm_elf_open(file);
  GElf_Shdr header;
  bool has_section = elf && pm_elf_find(elf, name, NULL, &header);
  elf_end(elf);
  return has_section;
}
