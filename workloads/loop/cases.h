/* This header has moved. */
#include "workloads/user_loop.h"
