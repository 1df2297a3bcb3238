# shellcheck shell=bash
# Sets the environment of every test. It removes the caller's variables that would change what the
# commands do.
unset "${!HWLOC_@}" "${!GOMP_@}" "${!KMP_@}" NO_COLOR OMP_NUM_THREADS OMP_PROC_BIND OMP_PLACES \
    OMP_THREAD_LIMIT OMP_DYNAMIC OMP_CANCELLATION OMP_WAIT_POLICY
export LC_ALL=C

# Sanitizers exit with 66 here, because their usual status, 1, also means that a grid is invalid.
# intercept_tls_get_addr is off because GCC 12's LeakSanitizer otherwise crashes on the
# thread-local data of a library that was loaded with dlopen.
export ASAN_OPTIONS="exitcode=66:verify_asan_link_order=0:intercept_tls_get_addr=0:${ASAN_OPTIONS:-}"
export LSAN_OPTIONS="suppressions='$PWD/tests/leaks.supp':print_suppressions=0:${LSAN_OPTIONS:-}"
export UBSAN_OPTIONS="exitcode=66:halt_on_error=1:print_stacktrace=1:${UBSAN_OPTIONS:-}"
# ThreadSanitizer must ignore the OpenMP runtime, whose synchronisation it cannot see. By default it
# would also sleep for a second at each exit.
export TSAN_OPTIONS="halt_on_error=1:ignore_noninstrumented_modules=1:atexit_sleep_ms=0:\
${TSAN_OPTIONS:-}"
