/* The declarations between SUDOKU_API_BEGIN and SUDOKU_API_END are public. They have C linkage in
 * C++, and they are all that the shared library exports. */
#ifndef SUDOKU_API_H
#define SUDOKU_API_H

/* clang-format off */
#ifdef __cplusplus
#define SUDOKU_API_BEGIN _Pragma("GCC visibility push(default)") extern "C" {
#define SUDOKU_API_END } _Pragma("GCC visibility pop")
#else
#define SUDOKU_API_BEGIN _Pragma("GCC visibility push(default)")
#define SUDOKU_API_END _Pragma("GCC visibility pop")
#endif
/* clang-format on */

#endif
