/* A trace gives contexts nearly for free: a call opens a frame, and a frame is over once the stack pointer
 * has passed its return address, be that by a return, a longjmp or an exception. Of the frames that were open
 * at the start, those that the trace returns to show themselves, and only the rest need frame pointers.
 *
 * Each distinct run, with the branch that led to it, becomes one sample with a count, so the work of making a
 * profile follows the size of the program and not the length of the recording. */
#include "sampler/tally.h"

#include <math.h>

/* The frames that are looked for, and the innermost ones that are written. */
enum { WALK_LIMIT = 128, WRITTEN_DEPTH = 24 };

/* One count stands for this many executions, which keeps hours of them within LLVM's 32-bit weights. */
static const double executions_per_count = 64;

/* Instructions per nanosecond, for a recording in which nothing could be timed. */
static const double usual_speed = 6;

/* Timings overstate differences in speed: they are noisy, and start with cold caches, which cost slow code
 * most. A ratio to the mean speed is therefore raised to this power. With only `few_timings`, the power
 * is half as large. */
static const double trust_in_timings = 0.7, few_timings = 20;

/* A context below this share of all runs keeps only its innermost call. */
static const double cold_share = 1e-4;

/* A chain of calls within one module. The root has no parent. */
typedef struct pm_call_chain {
  struct pm_call_chain *parent;
  pm_code_place return_place;
  double count; /* With those of its descendants. */
} context;

/* A mean of instructions per nanosecond. */
typedef struct speed {
  double sum, count;
} speed;

typedef struct run {
  pm_run_start start;
  const pm_block *end;
  double count; /* Until speeds are applied, as if at one instruction per nanosecond. */
  double odd;   /* The part of that from every second burst. */
  speed speed;
} run;

typedef struct frame {
  uint64_t slot; /* Where its return address is. */
  pm_code_place return_place;
  context *context;
} frame;

struct pm_tally {
  pm_arena *arena;
  pm_samples *samples;
  context root;
  uint64_t burst_count, timing_count;
  pm_map contexts, runs_by_key;
  PM_VECTOR(run *) runs;
  PM_VECTOR(frame) frames; /* Outermost first. */
};

pm_tally *pm_tally_new(pm_samples *samples) {
  pm_tally *tally = PM_NEW(samples->arena, pm_tally, 1);
  tally->arena = samples->arena;
  tally->samples = samples;
  return tally;
}

static uint64_t mix(uint64_t hash, uint64_t value) {
  hash = (hash ^ hash >> 29) * 0xbf58476d1ce4e5b9U;
  return hash + value;
}

static bool same_module(pm_code_place a, pm_code_place b) {
  return pm_code_place_module(a) == pm_code_place_module(b);
}

/* Recursion comes back to the context that the same call opened before, so that contexts stay finite. */
static context *enter(pm_tally *tally, context *parent, pm_code_place return_place) {
  if (!same_module(parent->return_place, return_place))
    parent = &tally->root;
  context **slot =
      (context **)pm_map_slot(tally->arena, &tally->contexts, mix((uintptr_t)parent, return_place));
  if (*slot)
    return *slot;
  for (context *outer = parent; outer; outer = outer->parent)
    if (outer->return_place == return_place)
      return *slot = outer;
  *slot = PM_NEW(tally->arena, context, 1);
  **slot = (context){.parent = parent, .return_place = return_place};
  return *slot;
}

static run *find_run(pm_tally *tally, pm_run_start start, const pm_block *end) {
  uint64_t key = mix(mix(mix((uintptr_t)start.context, start.source), start.place), (uintptr_t)end);
  run **slot = (run **)pm_map_slot(tally->arena, &tally->runs_by_key, key);
  if (!*slot) {
    *slot = pm_arena_copy(tally->arena, &(run){.start = start, .end = end}, sizeof(run));
    PM_PUSH(tally->arena, tally->runs, *slot);
  }
  return *slot;
}

/* Lists the frames that were open at the start, innermost first. */
static void find_open_frames(pm_tally *tally, pm_machine *machine, const pm_trace *trace) {
  const pm_transfer *base = trace->transfers; /* A moment when the outermost function has set up its frame. */
  uint64_t top = base->stack;
  for (const pm_transfer *transfer = base + 1; transfer < trace->transfers + trace->count; transfer++) {
    if (transfer->from->exit == PM_RETURN && transfer->stack > top) {
      PM_PUSH(tally->arena, tally->frames, (frame){transfer->stack - 8, transfer->to->place, NULL});
      base = transfer;
    } else if (transfer->from->exit == PM_CALL && !base->from) {
      base = transfer;
    }
    top = PM_MAX(top, transfer->stack);
  }
  uint64_t floor = base->stack, pointer = base->frame, address;
  for (int i = 0; i < WALK_LIMIT && pointer >= floor && pm_machine_read(machine, pointer + 8, &address);
       i++) {
    pm_code_place place = pm_machine_place(machine, address);
    if (!place)
      break;
    PM_PUSH(tally->arena, tally->frames, (frame){pointer + 8, place, NULL});
    floor = pointer + 16;
    if (!pm_machine_read(machine, pointer, &pointer))
      break;
  }
}

static void open_frames(pm_tally *tally, pm_machine *machine, const pm_trace *trace) {
  tally->frames.count = 0;
  find_open_frames(tally, machine, trace);
  PM_PUSH(tally->arena, tally->frames, (frame){UINT64_MAX, 0, &tally->root});
  frame *frames = tally->frames.items;
  for (uint32_t low = 0, high = tally->frames.count - 1; low < high; low++, high--) {
    frame outer = frames[high];
    frames[high] = frames[low];
    frames[low] = outer;
  }
  for (uint32_t i = 1; i < tally->frames.count; i++)
    frames[i].context = enter(tally, frames[i - 1].context, frames[i].return_place);
}

/* With frame pointers, a caller's points just below its return address. */
static void weigh_frame_pointer(pm_tally *tally, const frame *caller, const pm_transfer *call) {
  pm_sampled_binary *binary = pm_samples_of(tally->samples, pm_code_place_module(call->from->place));
  if (call->frame + 8 == caller->slot)
    binary->framed++;
  else
    binary->frameless++;
}

static context *follow(pm_tally *tally, const pm_transfer *transfer) {
  bool is_call = transfer->from->exit == PM_CALL;
  const frame *top = &tally->frames.items[tally->frames.count - 1];
  for (; top->slot < transfer->stack + is_call && tally->frames.count > 1; top--)
    tally->frames.count--;
  if (!is_call)
    return top->context;
  weigh_frame_pointer(tally, top, transfer);
  pm_code_place return_place = transfer->from->place + transfer->from->size;
  context *callee = enter(tally, top->context, return_place);
  PM_PUSH(tally->arena, tally->frames, (frame){transfer->stack, return_place, callee});
  return callee;
}

void pm_tally_trace(pm_tally *tally, pm_burst *burst, pm_machine *machine, const pm_trace *trace) {
  burst->instructions += trace->instructions;
  burst->last_instructions = trace->instructions;
  burst->last_start = burst->runs.size / sizeof(run *);
  if (!trace->count || !trace->transfers->to)
    return;
  pm_run_start open = trace->transfers->to->place == burst->sequel ? burst->open : (pm_run_start){0};
  if (trace->count > 1)
    open_frames(tally, machine, trace);
  run **seen = (run **)pm_buffer_extend(&burst->runs, trace->count * sizeof *seen);
  for (const pm_transfer *branch = trace->transfers + 1; branch < trace->transfers + trace->count; branch++) {
    const pm_block *from = branch->from;
    if (open.context)
      *seen++ = find_run(tally, open, from);
    open = (pm_run_start){follow(tally, branch), from->exit == PM_RETURN ? 0 : from->place + from->last,
                          branch->to->place};
  }
  burst->runs.size = (size_t)((uint8_t *)seen - burst->runs.data);
  burst->open = open;
  burst->sequel = pm_machine_place(machine, trace->sequel);
}

void pm_tally_speed(pm_tally *tally, const pm_burst *burst, uint64_t instructions, double nanoseconds) {
  tally->timing_count++;
  size_t count =
      (burst->runs.size / sizeof(run *) - burst->last_start) * instructions / burst->last_instructions;
  double measured = (double)instructions / nanoseconds;
  for (size_t i = 0; i < count; i++) {
    run *seen = ((run **)burst->runs.data)[burst->last_start + i];
    seen->speed.sum += measured;
    seen->speed.count++;
  }
}

void pm_tally_burst(pm_tally *tally, pm_burst *burst) {
  run **seen = (run **)burst->runs.data;
  size_t count = burst->runs.size / sizeof *seen;
  if (count) {
    double weight = burst->nanoseconds / (double)burst->instructions / executions_per_count;
    bool is_odd = tally->burst_count++ % 2;
    for (size_t i = 0; i < count; i++) {
      seen[i]->count += weight;
      seen[i]->odd += is_odd * weight;
    }
    pm_samples_of(tally->samples, pm_code_place_module(seen[count / 2]->start.place))->count++;
  }
  burst->runs.size = burst->instructions = burst->sequel = 0;
}

/* The even and the odd bursts are two recordings of half the size. The share of their counts that does not
 * overlap is about twice that between the whole recording and the truth. */
static double estimate_error(pm_tally *tally) {
  double even = 0, odd = 0;
  PM_EACH (entry, tally->runs) {
    even += (*entry)->count - (*entry)->odd;
    odd += (*entry)->odd;
  }
  if (even <= 0 || odd <= 0)
    return 1;
  pm_map by_start = {0};
  double *gaps = PM_NEW(tally->arena, double, tally->runs.count), distance = 0;
  for (uint32_t i = 0; i < tally->runs.count; i++) {
    const run *counted = tally->runs.items[i];
    double **gap = (double **)pm_map_slot(tally->arena, &by_start, counted->start.place);
    *gap = *gap ? *gap : &gaps[i];
    **gap += (counted->count - counted->odd) / even - counted->odd / odd;
  }
  for (uint32_t i = 0; i < tally->runs.count; i++)
    distance += fabs(gaps[i]) / 2;
  return distance / 2;
}

static speed add_speeds(speed a, speed b) {
  return (speed){a.sum + b.sum, a.count + b.count};
}

/* Code that was never timed is taken to run at the mean speed. */
static void apply_speeds(pm_tally *tally) {
  pm_map by_start = {0};
  speed overall = {usual_speed, 1};
  double timings = (double)tally->timing_count, trust = trust_in_timings * timings / (timings + few_timings);
  PM_EACH (entry, tally->runs) {
    speed **slot = (speed **)pm_map_slot(tally->arena, &by_start, (*entry)->start.place);
    if (!*slot)
      *slot = PM_NEW(tally->arena, speed, 1);
    **slot = add_speeds(**slot, (*entry)->speed);
    overall = add_speeds(overall, (*entry)->speed);
  }
  PM_EACH (entry, tally->runs) {
    const speed *own = pm_map_get(&by_start, (*entry)->start.place);
    double mean = overall.sum / overall.count, ratio = own->count > 0 ? own->sum / own->count / mean : 1;
    (*entry)->count *= mean * pow(ratio, trust);
  }
}

static void fold_cold_contexts(pm_tally *tally) {
  PM_EACH (entry, tally->runs) {
    tally->root.count += (*entry)->count;
    for (context *outer = (*entry)->start.context; outer != &tally->root; outer = outer->parent)
      outer->count += (*entry)->count;
  }
  for (uint32_t i = 0, count = tally->runs.count; i < count; i++) {
    run *cold = tally->runs.items[i];
    pm_run_start folded = cold->start;
    if (!folded.context->parent || folded.context->count >= tally->root.count * cold_share)
      continue;
    folded.context = enter(tally, &tally->root, folded.context->return_place);
    double moved = cold->count;
    cold->count = 0;
    find_run(tally, folded, cold->end)->count += moved;
  }
}

static void write_run(pm_tally *tally, const run *counted) {
  const pm_block *end = counted->end;
  pm_code_place stack[WRITTEN_DEPTH] = {counted->start.place};
  size_t depth = 1;
  for (const context *outer = counted->start.context;
       depth < WRITTEN_DEPTH && same_module(outer->return_place, counted->start.place); outer = outer->parent)
    stack[depth++] = outer->return_place;
  pm_code_branch branches[] = {{end->place + end->last, end->place + end->size},
                               {counted->start.source, counted->start.place}};
  pm_run_end kind = end->exit == PM_CALL     ? PM_RUN_CALLS
                    : end->exit == PM_RETURN ? PM_RUN_RETURNS
                                             : PM_RUN_JUMPS;
  uint64_t count = PM_MAX(1, (uint64_t)(counted->count + 0.5));
  pm_samples_add(tally->samples, pm_code_place_module(counted->start.place),
                 &(pm_branch_sample){count, stack, depth, branches, PM_LENGTH(branches), kind});
}

void pm_tally_write(pm_tally *tally) {
  tally->samples->error = estimate_error(tally);
  apply_speeds(tally);
  fold_cold_contexts(tally);
  PM_EACH (entry, tally->runs)
    if ((*entry)->count > 0)
      write_run(tally, *entry);
}
