/* The file has a line for each of: the format, the origin, the size, each hash of the edge, and
 * the SHA-256 of the lines before. */
#include "log/signer_state.h"

#include "base/file.h"
#include "base/text.h"
#include "log/log.h"
#include "log/settings.h"
#include "store/scan.h"

#include <inttypes.h>

#define FORMAT_NAME "benchlog-signer-state/v"
#define FORMAT_VERSION 1
#define FILE_MAX 65536
#define RECOVER "if this is the newest copy of the log, run `benchlog recover`"

static size_t hash_count(const bl_edge *edge) {
    return (size_t)__builtin_popcountll(edge->size);
}

static void format_state(bl_buf *text, const char *origin, const bl_edge *edge) {
    bl_buf_printf(text, FORMAT_NAME "%d\n%s\n%" PRIu64 "\n", FORMAT_VERSION, origin, edge->size);
    for (size_t i = 0; i < hash_count(edge); i++)
        bl_buf_printf(text, "%s\n", bl_hash_base64(&edge->hashes[i]).text);
    bl_hash checksum = bl_sha256(bl_buf_slice(text));
    bl_buf_printf(text, "%s\n", bl_digest_text(&checksum).text);
}

static bool take_number(bl_slice *cursor, uint64_t *number) {
    bl_slice line;
    return bl_take_until(cursor, '\n', &line) && bl_decimal_parse(line, number);
}

static bl_status parse_state(bl_slice text, const char *path, const char *origin, bl_edge *edge,
                             bl_error *error) {
    bl_slice rest = text, line;
    uint64_t version = 0;
    *edge = (bl_edge){0};
    bool sound = bl_take_literal(&rest, FORMAT_NAME) && take_number(&rest, &version);
    if (sound && version > FORMAT_VERSION)
        return bl_fail(error, BL_TROUBLE, BL_E_NEWER_FORMAT,
                       "%s: has format %" PRIu64 " and this version reads %d; upgrade benchlog",
                       path, version, FORMAT_VERSION);
    sound = sound && bl_take_until(&rest, '\n', &line) && take_number(&rest, &edge->size);
    for (size_t i = 0; sound && i < hash_count(edge); i++)
        sound = bl_take_until(&rest, '\n', &line) && bl_hash_parse_base64(line, &edge->hashes[i]);
    bl_buf again = {0};
    format_state(&again, origin, edge);
    sound = sound && bl_slice_equal(bl_buf_slice(&again), text);
    bl_buf_free(&again);
    if (!sound)
        return bl_fail(error, BL_TROUBLE, BL_E_BAD_STATE,
                       "%s: the signer's state is damaged or not that of %s; " RECOVER, path,
                       origin);
    return BL_OK;
}

bl_status bl_signer_state_read(const char *stem, const char *origin, bl_edge *edge,
                               bl_error *error) {
    bl_arena arena = {0};
    bl_buf text = {0};
    const char *path = bl_signer_state_path(&arena, stem);
    bl_status status = bl_file_read(path, FILE_MAX, &text, error);
    if (status != BL_OK && bl_error_is(error, BL_E_NO_FILE))
        status = bl_fail(error, BL_TROUBLE, BL_E_NO_STATE,
                         "%s: the signer's state is missing, and without it nothing is signed; "
                         "put it back, or " RECOVER,
                         path);
    else if (status != BL_TROUBLE)
        status = parse_state(bl_buf_slice(&text), path, origin, edge, error);
    bl_arena_free(&arena);
    bl_buf_free(&text);
    return status;
}

bl_status bl_signer_state_write(const char *stem, const char *origin, const bl_edge *edge,
                                bl_error *error) {
    bl_arena arena = {0};
    bl_buf text = {0};
    const char *path = bl_signer_state_path(&arena, stem);
    format_state(&text, origin, edge);
    bl_status status = bl_file_write(path, bl_buf_slice(&text), BL_FILE_REPLACE, 0600, error);
    bl_arena_free(&arena);
    bl_buf_free(&text);
    return status;
}

bl_status bl_signer_state_lock(const char *stem, int *lock, bl_error *error) {
    bl_buf path = {0};
    bl_buf_printf(&path, "%s.lock", stem);
    bl_status status = bl_file_lock(path.data, lock, error);
    bl_buf_free(&path);
    if (status != BL_OK)
        return bl_fail(error, status, error->code,
                       "%s; the signer needs a folder that it can write, which --state of "
                       "`benchlog init` or `benchlog config` names",
                       error->message);
    return BL_OK;
}

static bl_status compare_with_store(const bl_edge *edge, bl_txn *txn, bool *same, bl_error *error) {
    bl_edge stored;
    BL_TRY(bl_edge_read(bl_store_tree(txn), edge->size, &stored, error));
    *same = memcmp(stored.hashes, edge->hashes, hash_count(edge) * sizeof(bl_hash)) == 0;
    return BL_OK;
}

bl_status bl_signer_state_check(const bl_edge *edge, bl_txn *txn, bl_error *error) {
    if (edge->size > bl_store_size(txn))
        return bl_fail(error, BL_NO, BL_E_ROLLBACK,
                       "the key has signed %s entries but the log holds %s, so it is an old copy; "
                       "put back the newest one, or import the missing entries again in their "
                       "order with --no-sign",
                       bl_grouped(edge->size).text, bl_grouped(bl_store_size(txn)).text);
    bool same = false;
    BL_TRY(compare_with_store(edge, txn, &same, error));
    if (!same)
        return bl_fail(error, BL_NO, BL_E_FORK,
                       "the log's tree at size %s is not the one that the key signed: it is "
                       "damaged, or a copy that went its own way; run `benchlog audit`",
                       bl_grouped(edge->size).text);
    return BL_OK;
}

typedef struct {
    bl_txn *txn;
    bl_edge *edge;
} advance;

/* A full span is a whole subtree, whose root any thread can hash. */
static bl_status hash_span(void *context, const bl_span *span, bl_error *error) {
    (void)context, (void)error;
    if (span->count == BL_SPAN_SIZE)
        *(bl_hash *)span->scratch = bl_root_of(span->leaves, span->count);
    return BL_OK;
}

static bl_status advance_span(void *context, const bl_span *span, bl_error *error) {
    const advance *state = context;
    bl_hash stored[BL_SPAN_SIZE];
    BL_TRY(bl_store_hashes(state->txn, 0, span->first, span->count, stored, error));
    for (size_t i = 0; i < span->count; i++) {
        if (!bl_hash_equal(&stored[i], &span->leaves[i]))
            return bl_fail(error, BL_TROUBLE, BL_E_DAMAGED,
                           "entry %" PRIu64
                           " does not hash to its stored leaf; run `benchlog audit`",
                           span->first + i);
        if (span->count < BL_SPAN_SIZE)
            bl_edge_add(state->edge, 0, &span->leaves[i]);
    }
    if (span->count == BL_SPAN_SIZE)
        bl_edge_add(state->edge, (unsigned)__builtin_ctz(BL_SPAN_SIZE), span->scratch);
    return BL_OK;
}

bl_status bl_signer_state_advance(bl_edge *edge, bl_txn *txn, bl_error *error) {
    static const bl_scanner scanner = {
        .scratch_size = sizeof(bl_hash), .work = hash_span, .finish = advance_span};
    bool same = false;
    BL_TRY(
        bl_store_scan(txn, edge->size, bl_store_size(txn), &scanner, &(advance){txn, edge}, error));
    BL_TRY(compare_with_store(edge, txn, &same, error));
    if (!same)
        return bl_fail(error, BL_TROUBLE, BL_E_DAMAGED,
                       "the stored tree is not the tree of the entries; run `benchlog audit`");
    return BL_OK;
}

bl_status bl_signer_state_check_file(const char *key_path, bl_txn *txn, uint64_t *size,
                                     bl_error *error) {
    bl_arena arena = {0};
    bl_settings settings;
    bl_edge edge = {0};
    bl_status status = bl_settings_get(txn, &arena, &settings, error);
    if (status == BL_OK)
        status = bl_signer_state_read(bl_state_stem(&arena, &settings, key_path), settings.origin,
                                      &edge, error);
    bl_arena_free(&arena);
    *size = edge.size;
    return status == BL_OK ? bl_signer_state_check(&edge, txn, error) : status;
}
