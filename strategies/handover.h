/* Tells ThreadSanitizer that one thread passes data to another inside a library that was built
 * without the sanitizer, where it would otherwise report a race. What a thread did before
 * handover_give(token) happens before what another does after handover_take(token). The token is
 * any address. In other builds the macros do nothing. */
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
