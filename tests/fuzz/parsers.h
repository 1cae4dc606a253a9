/* One function for each family of parsers. Each aborts if a property of theirs fails. */
#ifndef TESTS_FUZZ_PARSERS_H
#define TESTS_FUZZ_PARSERS_H

#include "base/arena.h"

#include <stdio.h>

typedef void fuzz_parser(bl_arena *arena, bl_slice input);

fuzz_parser fuzz_json, fuzz_yaml, fuzz_reader, fuzz_manifest;
fuzz_parser fuzz_note, fuzz_tile, fuzz_verify, fuzz_request, fuzz_secret;

#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0                                                                         \
                 : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), abort()))

#endif
