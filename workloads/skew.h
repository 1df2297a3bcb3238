/* This header has moved. */
#include "workloads/empty.h"
