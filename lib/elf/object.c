/* The object that carries shapes must leave the rest of a link as it was, and an object that says nothing
 * does not: linkers make the stack executable unless every object has a .note.GNU-stack, and keep a feature
 * such as IBT or BTI only when every object claims it. Having no code, this one can claim them all. On
 * AArch64 all objects must also name the same pointer authentication ABI, which is taken from the model. */
#include "profmend/input.h"

#include <errno.h>
#include <string.h>

#include "elf/identity.h"
#include "elf/old_shapes.h"
#include "elf/sections.h"

#define PROPERTY_SECTION ".note.gnu.property"

profmend_bytes profmend_object_bitcode(profmend_bytes object) {
  static const char plain[4] = {'B', 'C', '\xc0', '\xde'}, wrapped[4] = {'\xde', '\xc0', '\x17', '\x0b'};
  if (object.size >= sizeof plain &&
      (!memcmp(object.data, plain, sizeof plain) || !memcmp(object.data, wrapped, sizeof wrapped)))
    return object;
  Elf *elf = pm_elf_open(object);
  GElf_Shdr header;
  bool is_fat = elf && pm_elf_find(elf, ".llvm.lto", NULL, &header);
  elf_end(elf);
  return is_fat ? pm_elf_stored(object, &header) : (pm_bytes){0};
}

bool profmend_object_has_probes(profmend_bytes object) {
  return pm_elf_has_section(object, ".pseudo_probe_desc") || pm_elf_has_section(object, ".pseudo_probe");
}

bool profmend_object_is_native(profmend_bytes object) {
  Elf *elf = pm_elf_open(object);
  GElf_Ehdr header;
  bool is_native = elf && gelf_getehdr(elf, &header) && header.e_type == ET_REL;
  elf_end(elf);
  return is_native;
}

/* Section names, in the order in which the sections are added. */
static const char section_names[] = "\0" PM_SHAPES_SECTION "\0.note.GNU-stack\0.shstrtab\0" PROPERTY_SECTION;

typedef struct writer {
  Elf *elf;
  size_t next_name;
} writer;

static bool add_section(writer *out, GElf_Shdr header, Elf_Type type, const void *contents, size_t size) {
  Elf_Scn *section = elf_newscn(out->elf);
  Elf_Data *data = elf_newdata(section);
  if (!data)
    return false;
  *data = (Elf_Data){.d_buf = (void *)contents,
                     .d_type = type,
                     .d_size = size,
                     .d_version = EV_CURRENT,
                     .d_align = header.sh_addralign ? header.sh_addralign : 1};
  header.sh_name = (GElf_Word)out->next_name;
  out->next_name += strlen(section_names + out->next_name) + 1;
  return gelf_update_shdr(section, &header);
}

typedef struct feature_note {
  uint32_t name_size, size, type;
  uint32_t name; /* Four letters, as a word that libelf will put in the file's byte order. */
  uint32_t property, property_size, features, padding;
  uint32_t pauth[6]; /* The model's property, if it has one: type, size, platform and version. */
} feature_note;

static bool copy_pauth_property(Elf *model, pm_bytes model_bytes, bool is_little_endian, feature_note *note) {
  static const uint8_t starts[2][8] = {{0xc0, 0, 0, 1, 0, 0, 0, 16}, {1, 0, 0, 0xc0, 16, 0, 0, 0}};
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = pm_elf_find(model, PROPERTY_SECTION, section, &header));) {
    pm_bytes claims = pm_elf_stored(model_bytes, &header);
    for (size_t at = 0; at + sizeof note->pauth <= claims.size; at += sizeof *starts) {
      if (memcmp(claims.data + at, starts[is_little_endian], sizeof *starts) != 0)
        continue;
      Elf_Data words = {note->pauth, ELF_T_WORD, EV_CURRENT, sizeof note->pauth, 0, 0};
      memcpy(note->pauth, claims.data + at, sizeof note->pauth);
      return gelf_xlatetom(model, &words, &words, is_little_endian ? ELFDATA2LSB : ELFDATA2MSB);
    }
  }
  return false;
}

/* On a machine whose features are not known here, the model's own claims are the next best thing. */
static bool add_properties(writer *out, Elf *model, pm_bytes model_bytes, const GElf_Ehdr *header,
                           feature_note *note) {
  uint32_t alignment = header->e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
  GElf_Shdr section = {.sh_type = SHT_NOTE, .sh_flags = SHF_ALLOC, .sh_addralign = alignment};
  bool is_x86 = header->e_machine == EM_X86_64 || header->e_machine == EM_386;
  if (!is_x86 && header->e_machine != EM_AARCH64) {
    GElf_Shdr found;
    if (!pm_elf_find(model, PROPERTY_SECTION, NULL, &found))
      return true;
    pm_bytes claims = pm_elf_stored(model_bytes, &found);
    return add_section(out, section, ELF_T_BYTE, claims.data, claims.size);
  }
  *note =
      (feature_note){.name_size = sizeof ELF_NOTE_GNU,
                     .size = 2 * sizeof(uint32_t) + alignment,
                     .type = NT_GNU_PROPERTY_TYPE_0,
                     .name = header->e_ident[EI_DATA] == ELFDATA2LSB ? 0x00554e47 : 0x474e5500,
                     .property = is_x86 ? GNU_PROPERTY_X86_FEATURE_1_AND : GNU_PROPERTY_AARCH64_FEATURE_1_AND,
                     .property_size = sizeof note->features,
                     .features = UINT32_MAX};
  if (!is_x86 && alignment == 8 &&
      copy_pauth_property(model, model_bytes, header->e_ident[EI_DATA] == ELFDATA2LSB, note))
    note->size += sizeof note->pauth;
  return add_section(out, section, ELF_T_WORD, note, offsetof(feature_note, property) + note->size);
}

static bool write_object(writer *out, Elf *model, pm_bytes model_bytes, pm_bytes shapes, bool is_for_gnu_ld) {
  GElf_Ehdr like;
  if (!gelf_getehdr(model, &like) || !gelf_newehdr(out->elf, gelf_getclass(model)))
    return false;
  GElf_Ehdr header = {.e_type = ET_REL,
                      .e_machine = like.e_machine,
                      .e_version = EV_CURRENT,
                      .e_flags = like.e_flags,
                      .e_shstrndx = 3};
  memcpy(header.e_ident, like.e_ident, sizeof header.e_ident);
  /* Under --gc-sections GNU ld drops the debug sections of an object without code, unless they are marked,
   * and it reads the mark only in a GNU object. Other linkers would carry both into the output. */
  if (is_for_gnu_ld && header.e_ident[EI_OSABI] == ELFOSABI_NONE)
    header.e_ident[EI_OSABI] = ELFOSABI_GNU;
  GElf_Shdr carrier = {.sh_type = SHT_PROGBITS, .sh_flags = is_for_gnu_ld ? SHF_GNU_RETAIN : 0};
  feature_note note;
  return gelf_update_ehdr(out->elf, &header) &&
         add_section(out, carrier, ELF_T_BYTE, shapes.data, shapes.size) &&
         add_section(out, (GElf_Shdr){.sh_type = SHT_PROGBITS}, ELF_T_BYTE, "", 0) &&
         add_section(out, (GElf_Shdr){.sh_type = SHT_STRTAB}, ELF_T_BYTE, section_names,
                     sizeof section_names) &&
         add_properties(out, model, model_bytes, &header, &note) && elf_update(out->elf, ELF_C_WRITE) >= 0;
}

bool profmend_object_write_shapes(int descriptor, profmend_bytes model, profmend_bytes shapes,
                                  bool is_for_gnu_ld, profmend_error *error) {
  Elf *like = pm_elf_open(model);
  if (!like)
    return pm_fail(error, "cannot store shapes: the link is not for an ELF machine");
  writer out = {elf_begin(descriptor, ELF_C_WRITE, NULL), 1};
  errno = 0;
  bool ok = (out.elf && write_object(&out, like, model, shapes, is_for_gnu_ld)) ||
            pm_fail(error, "cannot store shapes: %s", errno ? strerror(errno) : elf_errmsg(-1));
  elf_end(out.elf);
  elf_end(like);
  return ok;
}
