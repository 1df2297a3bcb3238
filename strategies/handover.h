/* Tells ThreadSanitizer of a hand-over that happens inside a library which it cannot see into. In
 * any other build these are empty. */
#ifndef STRATEGIES_HANDOVER_H
#define STRATEGIES_HANDOVER_H

#if defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define UNDER_THREAD_SANITIZER
#endif
#elif defined(__SANITIZE_THREAD__)
#define UNDER_THREAD_SANITIZER
#endif

#ifdef UNDER_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#define handover_give(token) __tsan_release(token)
#define handover_take(token) __tsan_acquire(token)
#else
#define handover_give(token) ((void)(token))
#define handover_take(token) ((void)(token))
#endif

#endif
