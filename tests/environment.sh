# shellcheck shell=bash
# The environment of every test: nothing of the caller's that changes what the commands do.
unset "${!HWLOC_@}" "${!GOMP_@}" "${!KMP_@}" NO_COLOR OMP_NUM_THREADS OMP_PROC_BIND OMP_PLACES \
    OMP_THREAD_LIMIT OMP_DYNAMIC OMP_CANCELLATION OMP_WAIT_POLICY
export LC_ALL=C

# A sanitizer's usual status, 1, would pass for "a grid is invalid". GCC 12's LeakSanitizer crashes on
# the thread-local data of a library that was loaded late, unless it leaves that alone.
export ASAN_OPTIONS="exitcode=66:verify_asan_link_order=0:intercept_tls_get_addr=0:${ASAN_OPTIONS:-}"
export LSAN_OPTIONS="suppressions='$PWD/tests/leaks.supp':print_suppressions=0:${LSAN_OPTIONS:-}"
export UBSAN_OPTIONS="exitcode=66:halt_on_error=1:print_stacktrace=1:${UBSAN_OPTIONS:-}"
# ThreadSanitizer cannot see into the OpenMP runtime, and would sleep for a second at each exit.
export TSAN_OPTIONS="halt_on_error=1:ignore_noninstrumented_modules=1:atexit_sleep_ms=0:\
${TSAN_OPTIONS:-}"
