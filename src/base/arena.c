#include "base/arena.h"

/* Under AddressSanitizer each allocation gets a chunk of its own, so that overruns show. */
#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define CHUNK_SIZE 0
#endif
#endif
#if !defined(CHUNK_SIZE) && defined(__SANITIZE_ADDRESS__)
#define CHUNK_SIZE 0
#endif
#ifndef CHUNK_SIZE
#define CHUNK_SIZE 60000
#endif

struct bl_arena_chunk {
    struct bl_arena_chunk *previous;
    size_t size;
    char bytes[];
};

static void use_chunk(bl_arena *arena, struct bl_arena_chunk *chunk) {
    *arena = (bl_arena){.chunk = chunk, .next = chunk->bytes, .left = chunk->size};
}

void bl_arena_grow(bl_arena *arena, size_t size) {
    size_t room = size > CHUNK_SIZE ? size : CHUNK_SIZE;
    struct bl_arena_chunk *chunk = bl_allocated(malloc(sizeof *chunk + room));
    chunk->previous = arena->chunk;
    chunk->size = room;
    use_chunk(arena, chunk);
}

void *bl_arena_alloc(bl_arena *arena, size_t count, size_t size) {
    size_t total = 0;
    if (__builtin_mul_overflow(count, size, &total) || total > PTRDIFF_MAX)
        bl_out_of_memory();
    return memset(bl_arena_reserve(arena, total), 0, total);
}

char *bl_arena_copy(bl_arena *arena, bl_slice bytes) {
    char *copy = bl_arena_reserve(arena, bytes.size + 1);
    if (bytes.size)
        memcpy(copy, bytes.data, bytes.size);
    copy[bytes.size] = '\0';
    return copy;
}

char *bl_arena_printf(bl_arena *arena, const char *format, ...) {
    bl_buf text = {0};
    BL_BUF_FORMAT(&text, format);
    char *copy = bl_arena_copy(arena, bl_buf_slice(&text));
    bl_buf_free(&text);
    return copy;
}

bl_slice bl_arena_adopt(bl_arena *arena, bl_buf *buf) {
    bl_slice copy = {bl_arena_copy(arena, bl_buf_slice(buf)), buf->size};
    bl_buf_free(buf);
    return copy;
}

void bl_arena_reset(bl_arena *arena) {
    struct bl_arena_chunk *kept = arena->chunk;
    if (!kept || kept->size != CHUNK_SIZE) {
        bl_arena_free(arena);
        return;
    }
    arena->chunk = kept->previous;
    bl_arena_free(arena);
    kept->previous = NULL;
    use_chunk(arena, kept);
}

void bl_arena_free(bl_arena *arena) {
    while (arena->chunk) {
        struct bl_arena_chunk *previous = arena->chunk->previous;
        free(arena->chunk);
        arena->chunk = previous;
    }
    *arena = (bl_arena){0};
}
