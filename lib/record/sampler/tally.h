/* Counts how often each straight run of code ran in each calling context. */
#pragma once

#include "record/sampler/machine.h"
#include "record/scripts.h"

typedef struct pm_tally pm_tally;

/* What one burst has seen so far. Its weight is known only at its end. A zeroed burst is empty. */
typedef struct pm_burst {
  pm_buffer runs; /* Pointers to counters, one for each time that a run was seen. */
  uint64_t instructions;
} pm_burst;

pm_tally *pm_tally_new(pm_scripts *scripts);

/* Adds the machine's last trace to the burst. */
void pm_tally_trace(pm_tally *tally, pm_burst *burst, pm_machine *machine, const pm_trace *trace);

/* Counts the burst as a fair sample of that many instructions, and empties it. */
void pm_tally_burst(pm_tally *tally, pm_burst *burst, double instructions);

void pm_tally_write(pm_tally *tally);
