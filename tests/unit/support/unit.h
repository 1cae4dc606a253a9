/* cmocka, and what every unit test needs. */
#ifndef TESTS_UNIT_H
#define TESTS_UNIT_H

#include "base/arena.h"

#include <setjmp.h>

#include <cmocka.h>

/* Fail with the error's message, or unless the call fails in just this way. */
#define assert_ok(call, error) unit_expect(call, error, BL_OK, NULL, __FILE__, __LINE__)
#define assert_fails(call, error, status, code)                                                    \
    unit_expect(call, error, status, code, __FILE__, __LINE__)
void unit_expect(bl_status got, const bl_error *error, bl_status wanted, const char *code,
                 const char *file, int line);

/* A file of the reference data, such as "jcs/numbers.tsv". Skips the test without that data, so
 * call it before allocating anything. */
bl_slice unit_data(bl_arena *arena, const char *name);

/* A new, empty folder under TMPDIR. */
const char *unit_folder(bl_arena *arena);

/* The next number of the sequence that `*seed` stands for, and one below `bound`. */
uint64_t unit_random(uint64_t *seed);
size_t unit_below(uint64_t *seed, size_t bound);

#endif
