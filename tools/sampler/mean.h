/* A moving mean, in which old values fade. */
#pragma once

static inline void pm_blend(double *mean, double value) {
  *mean += (value - *mean) / 16;
}
