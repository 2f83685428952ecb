/* Counts how often each straight run of code ran in each calling context. */
#pragma once

#include "record/samples.h"
#include "sampler/machine.h"

typedef struct pm_tally pm_tally;

/* How a straight run of code began. */
typedef struct pm_run_start {
  struct pm_call_chain *context;
  pm_code_place source; /* Of the branch that led there; 0 for a return, which profiles do not count. */
  pm_code_place place;
} pm_run_start;

/* What one burst has seen so far. Its weight is known only at its end. A zeroed burst is empty. */
typedef struct pm_burst {
  pm_buffer runs; /* Pointers to counters, one for each time that a run was seen. */
  uint64_t instructions;
  double nanoseconds; /* Of processor time that it stands for. */
  size_t last_start;  /* Where the runs of the last trace begin, and how many instructions that had. */
  uint64_t last_instructions;
  pm_run_start open; /* The run in which the last trace ended, which a trace from `sequel` completes. */
  pm_code_place sequel;
} pm_burst;

pm_tally *pm_tally_new(pm_samples *samples);

/* Adds the machine's last trace to the burst. */
void pm_tally_trace(pm_tally *tally, pm_burst *burst, pm_machine *machine, const pm_trace *trace);

/* Notes how long the first so many instructions of the burst's last trace really took. */
void pm_tally_speed(pm_tally *tally, const pm_burst *burst, uint64_t instructions, double nanoseconds);

/* Counts the burst, and empties it. */
void pm_tally_burst(pm_tally *tally, pm_burst *burst);

void pm_tally_write(pm_tally *tally);
