/* Feeds the engine: copies pages from the program as it asks for them, and decodes its code. */
#include "sampler/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "sampler/engine.h"
#include "sampler/stub.h"
#include "sampler/thread.h"
#include "support/file.h"
#include "support/hash.h"

/* A run that touches more pages ends there. */
enum { PAGE_LIMIT = PM_ENGINE_PAGES, DIRECTION_FLAG = 1 << 10 };

typedef struct address_range {
  uint64_t start, limit;
} address_range;

struct pm_machine {
  pm_engine engine; /* First, so that its callbacks can find the rest. */
  pm_code_modules *modules;
  pm_stubs stubs;
  pm_map blocks, block_ends; /* By place. */
  /* The kernel's clock data, which the vDSO reads. No process can read another's, but all have the same. */
  address_range own_clock;

  pid_t thread;
  int memory;                       /* Its /proc/PID/mem, or -1. */
  PM_VECTOR(address_range) devices; /* Mappings that must not be read. */
  pm_mappings mappings;
  address_range clock;
  pm_arena *scratch;
  pm_map copies; /* By page number. */
  size_t page_count;
};

static sigjmp_buf fault_exit;
static volatile sig_atomic_t is_running;

/* The program may be about to divide by zero, and a copy torn by another thread may make it seem so. */
static void on_fault(int number) {
  if (is_running)
    siglongjmp(fault_exit, 1);
  signal(number, SIG_DFL);
}

/* Unlike process_vm_readv, this does not wait for a page that the program's own userfaultfd thread must fill.
 */
static bool read_memory(const pm_machine *machine, uint64_t address, void *to, size_t size) {
  PM_EACH (device, machine->devices)
    if (address < device->limit && address + size > device->start)
      return false;
  return pm_descriptor_read_at(machine->memory, address, to, size);
}

static void *find_page(pm_engine *engine, uint64_t number) {
  pm_machine *machine = (pm_machine *)engine;
  uint8_t *copy = pm_map_get(&machine->copies, number);
  if (copy || machine->page_count == PAGE_LIMIT)
    return copy;
  copy = machine->engine.copies[machine->page_count];
  uint64_t address = number * PM_PAGE_BYTES,
           own = machine->own_clock.start + (address - machine->clock.start);
  if (address >= machine->clock.start && address < machine->clock.limit && own < machine->own_clock.limit)
    memcpy(copy, pm_as_pointer(own), PM_PAGE_BYTES);
  else if (!read_memory(machine, address, copy, PM_PAGE_BYTES))
    return NULL;
  machine->page_count++;
  return *pm_map_slot(machine->scratch, &machine->copies, number) = copy;
}

static void *find_block(pm_engine *engine, uint64_t address) {
  pm_machine *machine = (pm_machine *)engine;
  pm_code_place place = pm_machine_place(machine, address);
  pm_block *block = pm_map_get(&machine->blocks, place);
  if (block || !place)
    return block;
  uint8_t code[PM_BLOCK_BYTES];
  size_t size = sizeof code;
  if (!read_memory(machine, address, code, size)) {
    size = PM_PAGE_BYTES - address % PM_PAGE_BYTES;
    if (size > sizeof code || !read_memory(machine, address, code, size))
      return NULL;
  }
  pm_arena *arena = machine->modules->arena;
  block = pm_block_decode(arena, &machine->stubs, place, (pm_bytes){code, size});
  void **end = pm_map_slot(arena, &machine->block_ends, place + block->last);
  if (!*end)
    *end = PM_NEW(arena, uint32_t, 1);
  block->last_run = *end;
  return *pm_map_slot(arena, &machine->blocks, place) = block;
}

/* Reading a device's registers can change its state. */
static bool is_device(const char *path) {
  static const char *const patterns[] = {"/dev/*", "/sys/*", "/proc/*", "anon_inode:*"};
  static const char *const memory[] = {"/dev/zero*", "/dev/shm/*", "/dev/hugepages/*"};
  bool found = false;
  for (size_t i = 0; i < PM_LENGTH(patterns); i++)
    found |= !fnmatch(patterns[i], path, 0);
  for (size_t i = 0; i < PM_LENGTH(memory); i++)
    found = found && fnmatch(memory[i], path, 0);
  return found;
}

/* The file is read as the process sees it, which may be in a container. An executable that was replaced since
 * it started can still be read through its process. */
static pm_code_module *find_module(const pm_machine *machine, char *path) {
  static const char deleted[] = " (deleted)";
  pm_arena *arena = machine->modules->arena;
  const char *source = pm_arena_format(machine->scratch, "/proc/%d/root%s", machine->thread, path);
  size_t length = strlen(path);
  if (length > strlen(deleted) && !strcmp(path + length - strlen(deleted), deleted)) {
    char *target = PM_NEW(machine->scratch, char, length + 2);
    const char *link = pm_arena_format(machine->scratch, "/proc/%d/exe", machine->thread);
    if (readlink(link, target, length + 1) > 0 && !strcmp(target, path)) {
      source = link;
      path[length - strlen(deleted)] = 0;
    }
  }
  pm_code_module *module = pm_code_modules_get(machine->modules, path);
  pm_code_module_identify(arena, module, source);
  return module;
}

/* A line is "START-LIMIT rwxp OFFSET DEVICE INODE   PATH". Code that no file backs may change at any time,
 * and is left out. */
static void add_mapping(pm_machine *machine, char *line) {
  char *at;
  uint64_t start = strtoull(line, &at, 16), limit = strtoull(at + 1, &at, 16);
  bool is_code = !strncmp(at, " r-x", strlen(" r-x")) || !strncmp(at, " rwx", strlen(" rwx"));
  uint64_t offset = strtoull(at + strlen(" rwxp "), &at, 16);
  int skipped = 0;
  (void)sscanf(at, "%*s %*s %n", &skipped);
  at += skipped;
  char *path = strsep(&at, "\n");
  if (!strncmp(path, "[vvar", strlen("[vvar")))
    machine->clock = (address_range){machine->clock.start ? machine->clock.start : start, limit};
  else if (is_device(path))
    PM_PUSH(machine->modules->arena, machine->devices, (address_range){start, limit});
  else if (is_code && (!strncmp(path, "/", 1) || !strcmp(path, "[vdso]")))
    pm_mappings_add(machine->modules->arena, &machine->mappings, find_module(machine, path), start,
                    limit - start, offset);
}

static void read_mappings(pm_machine *machine) {
  machine->mappings.count = machine->devices.count = 0;
  machine->clock = (address_range){0};
  FILE *file = fopen(pm_arena_format(machine->scratch, "/proc/%d/maps", machine->thread), "re");
  char *line = NULL;
  for (size_t capacity = 0; file && getline(&line, &capacity, file) > 0;)
    add_mapping(machine, line);
  free(line);
  if (file)
    fclose(file);
  machine->engine.layout =
      pm_hash_bytes(machine->mappings.items, machine->mappings.count * sizeof(pm_mapping));
}

pm_machine *pm_machine_new(pm_code_modules *modules, pm_error *error) {
  pm_stubs stubs;
  if (!pm_stubs_open(&stubs)) {
    pm_fail(error, "sampling in software needs executable memory: %s", strerror(errno));
    return NULL;
  }
  pm_machine *machine = pm_checked(aligned_alloc(alignof(pm_machine), sizeof *machine));
  memset(machine, 0, sizeof *machine);
  machine->engine.find_page = find_page;
  machine->engine.find_block = find_block;
  machine->engine.trace.transfers = pm_checked(calloc(PM_TRACE_INSTRUCTION_LIMIT + 1, sizeof(pm_transfer)));
  machine->modules = modules;
  machine->stubs = stubs;
  machine->scratch = pm_arena_new();
  machine->engine.copies =
      pm_checked(aligned_alloc(PM_PAGE_BYTES, PAGE_LIMIT * sizeof *machine->engine.copies));
  machine->thread = getpid();
  machine->memory = -1;
  read_mappings(machine);
  machine->own_clock = machine->clock;

  static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
  for (size_t i = 0; i < PM_LENGTH(faults); i++)
    sigaction(faults[i], &(struct sigaction){.sa_handler = on_fault, .sa_flags = SA_NODEFER}, NULL);
  return machine;
}

void pm_machine_free(pm_machine *machine) {
  if (!machine)
    return;
  if (machine->memory >= 0)
    close(machine->memory);
  pm_stubs_close(&machine->stubs);
  pm_arena_free(machine->scratch);
  free(machine->engine.copies);
  free(machine->engine.trace.transfers);
  free(machine);
}

static pm_registers registers_from(const struct user_regs_struct *r) {
  enum { OVERFLOW_BIT = 11 };
  return (pm_registers){.values = {r->rax, r->rcx, r->rdx, r->rbx, r->rsp, r->rbp, r->rsi, r->rdi, r->r8,
                                   r->r9, r->r10, r->r11, r->r12, r->r13, r->r14, r->r15,
                                   [PM_BLOCK_ADDRESS] = r->rip, [PM_FS_BASE] = r->fs_base,
                                   [PM_GS_BASE] = r->gs_base},
                        .flags = (uint16_t)(r->eflags << 8 | (r->eflags >> OVERFLOW_BIT & 1))};
}

const pm_trace *pm_machine_run(pm_machine *machine, pid_t thread, const struct user_regs_struct *registers,
                               const pm_vector_state *vectors, uint64_t instructions) {
  pm_engine *engine = &machine->engine;
  engine->trace = (pm_trace){.transfers = engine->trace.transfers, .end = PM_TRACE_STUCK};
  if (registers->eflags & DIRECTION_FLAG || registers->cs != PM_CODE_SEGMENT_64)
    return &engine->trace;
  engine->registers = registers_from(registers);
  engine->program_vectors = *vectors;
  memset(engine->pages, 0, sizeof engine->pages);
  memset(engine->touched, 0, sizeof engine->touched);
  engine->run++;
  pm_arena_reset(machine->scratch);
  machine->copies = (pm_map){0};
  machine->page_count = 0;
  machine->thread = thread;
  if (machine->memory >= 0)
    close(machine->memory);
  machine->memory = open(pm_arena_format(machine->scratch, "/proc/%d/mem", thread), O_RDONLY | O_CLOEXEC);
  read_mappings(machine);

  if (!sigsetjmp(fault_exit, false)) {
    is_running = true;
    pm_engine_run(engine, PM_MIN(instructions, PM_TRACE_INSTRUCTION_LIMIT));
  }
  is_running = false;
  return &machine->engine.trace;
}

bool pm_machine_read(pm_machine *machine, uint64_t address, uint64_t *value) {
  if (address % sizeof *value)
    return false;
  const uint8_t *copy = pm_map_get(&machine->copies, address / PM_PAGE_BYTES);
  if (!copy)
    return read_memory(machine, address, value, sizeof *value);
  memcpy(value, copy + address % PM_PAGE_BYTES, sizeof *value);
  return true;
}

pm_code_place pm_machine_place(const pm_machine *machine, uint64_t address) {
  return pm_mappings_find(&machine->mappings, address);
}
