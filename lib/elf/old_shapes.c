#include "elf/old_shapes.h"

#include "elf/probes.h"
#include "elf/sections.h"
#include "elf/symbols.h"
#include "shape/store.h"
#include "support/file.h"

static bool read_probe_sections(pm_arena *arena, pm_names *names, Elf *elf, pm_bytes file, pm_shapes *shapes,
                                pm_error *error) {
  pm_buffer descriptors = {0}, probes = {0};
  bool ok = pm_elf_read(elf, file, ".pseudo_probe_desc", &descriptors, error) &&
            pm_elf_read(elf, file, ".pseudo_probe", &probes, error);
  if (ok && (!descriptors.size || !probes.size))
    ok = pm_fail(error,
                 "has no shapes: neither " PM_SHAPES_SECTION " nor pseudo-probe sections. Give the binary "
                 "as profmend linked it, before it was stripped, or its debug file");
  ok = ok &&
       pm_probes_read(arena, names, pm_buffer_bytes(&descriptors), pm_buffer_bytes(&probes), shapes, error);
  pm_buffer_free(&descriptors);
  pm_buffer_free(&probes);
  return ok;
}

bool pm_old_shapes_read(pm_arena *arena, pm_names *names, pm_bytes file, pm_shapes *shapes, pm_error *error) {
  if (pm_shapes_detect(file))
    return pm_shapes_read(arena, names, file, shapes, error);
  Elf *elf = pm_elf_open(file);
  if (!elf)
    return pm_fail(error, "neither an ELF binary nor a file from `profmend shapes`");
  pm_buffer stored = {0};
  bool ok = pm_elf_read(elf, file, PM_SHAPES_SECTION, &stored, error) &&
            (stored.size ? pm_shapes_read(arena, names, pm_buffer_bytes(&stored), shapes, error)
                         : read_probe_sections(arena, names, elf, file, shapes, error));
  GElf_Ehdr header;
  if (ok && gelf_getehdr(elf, &header) && header.e_type != ET_REL)
    pm_shapes_find_folds(shapes, file);
  pm_buffer_free(&stored);
  elf_end(elf);
  return ok;
}

bool pm_old_shapes_load(pm_arena *arena, pm_names *names, const char *path, pm_shapes *shapes,
                        pm_error *error) {
  pm_file file;
  if (!pm_file_open(&file, path, error))
    return false;
  bool ok = pm_old_shapes_read(arena, names, file.bytes, shapes, error) || pm_fail_within(error, "%s", path);
  pm_file_close(&file);
  return ok;
}
