/* The linker sees optimised code, where one block mixes the instructions of several source functions:
 *
 *     probe main:1    load (main)    probe foo:1 @ main:2    add (foo @ main:2)    store (main)
 *
 * Each instruction's debug location names its frame. We walk the control flow depth first and keep, for every
 * frame, the block of that frame that we are in: its leader. Above, the load and the store both belong to
 * main:1, the add to foo:1, and foo's probe shows that main:2 calls foo. When a frame's leader changes, that
 * is an edge of its source function. With lines instead of probes, a frame's first line in an IR block leads.
 */
#include "ir/flatten.h"

#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>

#include "ir/fingerprint.h"
#include "shape/builder.h"
#include "support/hash.h"

typedef struct step {
  LLVMValueRef instruction;
  pm_place place;
  pm_draft_site *site; /* NULL unless the instruction is one. */
  bool leads;
} step;

typedef struct block {
  LLVMBasicBlockRef ref;
  PM_VECTOR(step) steps;
  PM_VECTOR(uint32_t) entries; /* The steps that are the first leaders of their frames here. */
  bool is_visited, has_case;
} block;

typedef struct frame_state {
  pm_draft draft;
  pm_draft_site *call;   /* In the parent; NULL for a call that has no probe. */
  pm_draft_site *leader; /* At the point that the walk has reached. */
  const block *last_led; /* The last block found to hold one of its leaders. */
  bool is_entered;
  uint32_t size;
} frame_state;

typedef struct saved_leader {
  frame_state *frame;
  pm_draft_site *leader;
} saved_leader;

typedef struct flattener {
  pm_arena *arena;
  pm_frames *frames;
  PM_VECTOR(frame_state *) states; /* By frame index. */
  PM_VECTOR(saved_leader) undo;
  pm_map blocks;
  pm_flattened result;
} flattener;

static void set_position(pm_draft_site *site, const pm_frame *frame, LLVMMetadataRef debug_location) {
  uint32_t line = debug_location && frame->subprogram ? LLVMDILocationGetLine(debug_location) : 0;
  if (line)
    pm_draft_site_position(site, (int32_t)(line - LLVMDISubprogramGetLine(frame->subprogram)),
                           LLVMDILocationGetColumn(debug_location));
}

static void add_call(flattener *self, pm_draft *draft, pm_draft_site *site, pm_site_kind kind,
                     const pm_name *callee) {
  pm_draft_site_call(site, kind, callee);
  if (callee && !self->frames->has_probes)
    PM_PUSH(self->arena, draft->calls, (pm_other_call){site->site.location, callee});
}

/* Gives each new frame its state, and its caller a call site. */
static void adopt_frames(flattener *self) {
  while (self->states.count < self->frames->list.count) {
    const pm_frame *frame = self->frames->list.items[self->states.count];
    frame_state *state = PM_NEW(self->arena, frame_state, 1);
    if (frame->site_kind != PM_SITE_UNKNOWN) {
      pm_draft *caller = &self->states.items[frame->parent->index]->draft;
      state->call = pm_draft_add(self->arena, caller, frame->site);
      add_call(self, caller, state->call, frame->site_kind, frame->name);
      set_position(state->call, frame->parent, frame->call_location);
    }
    PM_PUSH(self->arena, self->states, state);
  }
}

/* A probe that lost its debug location, or was compiled without one, still shows that its block exists. */
static bool add_stray_probe(flattener *self, const step *probe) {
  uint64_t guid = LLVMConstIntGetZExtValue(LLVMGetOperand(probe->instruction, 0));
  if (guid == probe->place.frame->name->guid)
    return false;
  self->result.has_stray_probes = true;
  pm_draft draft = {0};
  pm_draft_add(self->arena, &draft, probe->place.location);
  PM_PUSH(self->arena, self->result.shapes,
          pm_draft_finish(self->arena, &draft, pm_names_intern_guid(self->frames->names, guid)));
  return true;
}

static void add_site(flattener *self, block *here, step *current) {
  const pm_place *place = &current->place;
  frame_state *frame = self->states.items[place->frame->index];
  bool is_probe = self->frames->has_probes && place->kind == PM_SITE_BLOCK;
  if (is_probe && add_stray_probe(self, current))
    return;
  current->site = pm_draft_add(self->arena, &frame->draft, place->location);
  set_position(current->site, place->frame, place->debug_location);
  if (place->kind != PM_SITE_BLOCK) {
    add_call(self, &frame->draft, current->site, place->kind,
             pm_callee_name(self->frames->names, current->instruction));
    if (!LLVMIsAConstant(LLVMGetCalledValue(current->instruction)))
      current->site->call_type = pm_function_type_hash(LLVMGetCalledFunctionType(current->instruction));
  }
  current->leads = self->frames->has_probes ? is_probe : frame->last_led != here;
  if (current->leads && frame->last_led != here) {
    frame->last_led = here;
    PM_PUSH(self->arena, here->entries, here->steps.count);
  }
}

static bool has_attribute(LLVMValueRef call, const char *name) {
  return LLVMGetCallSiteEnumAttribute(call, LLVMAttributeFunctionIndex,
                                      LLVMGetEnumAttributeKindForName(name, strlen(name)));
}

static bool prevents_inlining(LLVMValueRef instruction, const pm_place *place) {
  if (LLVMIsAIndirectBrInst(instruction))
    return true;
  if (!LLVMIsACallInst(instruction))
    return false;
  size_t length;
  const char *callee = LLVMGetValueName2(LLVMGetCalledValue(instruction), &length);
  return (length && !strncmp(callee, "llvm.va_start", strlen("llvm.va_start"))) ||
         (place->kind != PM_SITE_BLOCK && has_attribute(instruction, "returns_twice"));
}

static void read_block(flattener *self, LLVMBasicBlockRef ref) {
  block *here = PM_NEW(self->arena, block, 1);
  here->ref = ref;
  *pm_map_slot(self->arena, &self->blocks, (uintptr_t)ref) = here;
  for (LLVMValueRef each = LLVMGetFirstInstruction(ref); each; each = LLVMGetNextInstruction(each)) {
    step current = {.instruction = each, .place = pm_frames_place(self->frames, each)};
    adopt_frames(self);
    if (current.place.is_site)
      add_site(self, here, &current);
    self->result.code = pm_code_hash_add(self->result.code, each);
    if (prevents_inlining(each, &current.place))
      self->result.can_inline = false;
    PM_PUSH(self->arena, here->steps, current);
  }
}

static void add_edge(flattener *self, frame_state *frame, pm_draft_site *to) {
  /* Reaching the entry probe again is another call, not a jump. */
  bool is_entry = self->frames->has_probes && to->site.location.offset == 1;
  if (frame->leader && !is_entry)
    PM_PUSH(self->arena, frame->draft.edges, (pm_draft_edge){frame->leader, to});
}

/* The first site of an inlined body to run shows which block of each caller holds the call. */
static void enter_frame(flattener *self, const pm_frame *frame) {
  for (; frame->parent && !self->states.items[frame->index]->is_entered; frame = frame->parent) {
    frame_state *state = self->states.items[frame->index];
    state->is_entered = true;
    if (state->call && !state->call->leader)
      state->call->leader = self->states.items[frame->parent->index]->leader;
  }
}

static void take_step(flattener *self, const step *current) {
  frame_state *frame = self->states.items[current->place.frame ? current->place.frame->index : 0];
  if (current->leads) {
    PM_PUSH(self->arena, self->undo, (saved_leader){frame, frame->leader});
    frame->leader = current->site;
  }
  if (current->site && current->place.frame) {
    enter_frame(self, current->place.frame);
    if (!current->site->leader)
      current->site->leader = frame->leader;
  }
  uint32_t fingerprint = pm_instruction_fingerprint(current->instruction);
  bool is_marker = !fingerprint && LLVMIsAIntrinsicInst(current->instruction);
  if (is_marker || LLVMIsAPHINode(current->instruction))
    return;
  /* Each case is a comparison or an entry in a table. */
  uint32_t size = LLVMIsASwitchInst(current->instruction) ? LLVMGetNumSuccessors(current->instruction) : 1;
  frame->size += size;
  pm_draft_site *owner = current->site ? current->site : frame->leader;
  if (owner && current->place.frame) {
    owner->size += size;
    owner->site.fingerprint |= fingerprint;
  }
}

static block *successor_of(flattener *self, const block *from, unsigned index) {
  LLVMValueRef terminator = LLVMGetBasicBlockTerminator(from->ref);
  if (!terminator || index >= LLVMGetNumSuccessors(terminator))
    return NULL;
  return pm_map_get(&self->blocks, (uintptr_t)LLVMGetSuccessor(terminator, index));
}

static void follow_edge(flattener *self, const block *from, unsigned index, block *to) {
  const step *jump = &from->steps.items[from->steps.count - 1];
  PM_EACH (entry, to->entries) {
    const step *first = &to->steps.items[*entry];
    add_edge(self, self->states.items[first->place.frame->index], first->site);
    if (index && !to->has_case && first->place.frame == jump->place.frame &&
        LLVMIsASwitchInst(jump->instruction)) {
      first->site->site.fingerprint |= pm_case_fingerprint(jump->instruction, index);
      to->has_case = true;
    }
  }
}

static void visit(flattener *self, block *here) {
  here->is_visited = true;
  for (uint32_t i = 0, next_entry = 0; i < here->steps.count; i++) {
    const step *current = &here->steps.items[i];
    if (next_entry < here->entries.count && here->entries.items[next_entry] == i)
      next_entry++; /* follow_edge has seen to it. */
    else if (current->leads)
      add_edge(self, self->states.items[current->place.frame->index], current->site);
    take_step(self, current);
  }
}

static void walk(flattener *self, block *entry) {
  typedef struct pending {
    block *block;
    uint32_t next_successor, undo_count;
  } pending;
  PM_VECTOR(pending) stack = {0};
  PM_PUSH(self->arena, stack, (pending){entry, 0, 0});
  visit(self, entry);
  while (stack.count) {
    pending *top = &stack.items[stack.count - 1];
    block *next = successor_of(self, top->block, top->next_successor);
    if (!next) {
      while (self->undo.count > top->undo_count) {
        saved_leader saved = self->undo.items[--self->undo.count];
        saved.frame->leader = saved.leader;
      }
      stack.count--;
      continue;
    }
    follow_edge(self, top->block, top->next_successor++, next);
    if (!next->is_visited) {
      PM_PUSH(self->arena, stack, (pending){next, 0, self->undo.count});
      visit(self, next);
    }
  }
}

static void add_shape(flattener *self, const pm_frame *frame, pm_draft *draft) {
  pm_shape *shape = pm_draft_finish(self->arena, draft, frame->name);
  LLVMMetadataRef file = frame->subprogram ? LLVMDIScopeGetFile(frame->subprogram) : NULL;
  if (file) {
    unsigned length;
    const char *path = LLVMDIFileGetFilename(file, &length);
    shape->file = length ? pm_names_intern(self->frames->names, path, length) : NULL;
    shape->line = LLVMDISubprogramGetLine(frame->subprogram);
  }
  const pm_name *label =
      self->frames->has_minimal_debug_info ? pm_frame_short_name(self->frames, frame) : NULL;
  shape->is_minimal = self->frames->has_minimal_debug_info;
  shape->label = label != frame->name ? label : NULL;
  PM_PUSH(self->arena, self->result.shapes, shape);
}

static void finish(flattener *self, pm_arena *arena) {
  pm_body *bodies = PM_NEW(arena, pm_body, self->states.count);
  for (uint32_t i = 0; i < self->states.count; i++)
    if (self->states.items[i]->draft.sites.count)
      add_shape(self, self->frames->list.items[i], &self->states.items[i]->draft);
  for (uint32_t i = self->states.count; i--;) {
    const pm_frame *frame = self->frames->list.items[i];
    frame_state *state = self->states.items[i];
    pm_body *body = &bodies[i];
    body->name = frame->name;
    body->site = frame->site;
    body->size += state->size;
    pm_body_sort_children(body);
    PM_EACH (site, state->draft.sites)
      if ((*site)->size)
        PM_PUSH(arena, body->costs, (pm_cost){(*site)->site.location, (*site)->size, (*site)->call_type});
    if (frame->parent) {
      bodies[frame->parent->index].size += body->size;
      PM_PUSH(arena, bodies[frame->parent->index].children, body);
    }
  }
  self->result.body = bodies;
}

pm_flattened pm_function_flatten(pm_arena *arena, pm_frames *frames, LLVMValueRef function) {
  flattener self = {.arena = frames->arena, .frames = frames, .result.can_inline = true};
  pm_frames_enter(frames, function);
  PM_PUSH(self.arena, self.states, PM_NEW(self.arena, frame_state, 1));
  for (LLVMBasicBlockRef ref = LLVMGetFirstBasicBlock(function); ref; ref = LLVMGetNextBasicBlock(ref))
    read_block(&self, ref);
  walk(&self, pm_map_get(&self.blocks, (uintptr_t)LLVMGetEntryBasicBlock(function)));
  finish(&self, arena);
  return self.result;
}
