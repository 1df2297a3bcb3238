/* Includes cmocka for a unit test, after the standard headers that it needs. */
#ifndef TESTS_UNIT_H
#define TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* cmocka 2 deprecates assert_in_range, and cmocka 1 lacks what replaces it. */
#ifdef assert_int_in_range
#undef assert_in_range
#define assert_in_range assert_int_in_range
#endif

/* Defines a test that needs no fixture. */
#define TEST(name) static void name(__attribute__((unused)) void **state)

#endif
