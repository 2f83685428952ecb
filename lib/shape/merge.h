#pragma once

#include "shape/shape.h"

/* Joins what several copies of a function show of it, into a shape that shares no memory with them. The
 * copy with the most sites, and of those the first, is taken whole: the others were simplified further, and
 * add only sites that it lacks. No copies give an empty shape. */
pm_shape *pm_shape_merge(pm_arena *arena, const pm_shape_list *copies);
