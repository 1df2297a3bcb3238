/* These declarations are in cpus.h. */
#include "strategies/cpus.h"
