#include "ir/frames.h"
