#include "query/ref.h"

#include "base/text.h"
#include "view/words.h"

#include <sodium.h>

#define HEX_DIGITS (2 * (size_t)BL_HASH_SIZE)
#define CANDIDATES_SHOWN 5
/* A shorter word, such as the external id "802", is a prefix only where it names nothing. */
#define SURE_BITS 16

/* All that a REF can mean. */
typedef struct {
    bool has_index;
    uint64_t index;
    bl_hash prefix;
    unsigned bits;         /* of the prefix; 0 for none */
    bl_slice name, number; /* `number` is "802" of "submission/802", as a run page prints that id */
} meaning;

/* The REF in a permalink, which may go on to a page or an API route under it. */
static bl_slice strip_permalink(const char *ref) {
    const char *route = strstr(ref, "/records/");
    if (!route)
        return bl_slice_trim(bl_str(ref));
    const char *segment = &route[strlen("/records/")];
    return (bl_slice){segment, strcspn(segment, "/?# \r\n")};
}

static bool cut_suffix(bl_slice *text, const char *suffix) {
    size_t kept = text->size - BL_MIN(text->size, strlen(suffix));
    bool present = bl_slice_is(bl_slice_part(*text, kept, SIZE_MAX), suffix);
    if (present)
        *text = bl_slice_part(*text, 0, kept);
    return present;
}

static unsigned parse_prefix(bl_slice digits, bl_hash *prefix) {
    char padded[HEX_DIGITS];
    if (digits.size > HEX_DIGITS)
        return 0;
    memset(padded, '0', sizeof padded);
    memcpy(padded, digits.data, digits.size);
    if (sodium_hex2bin(prefix->bytes, BL_HASH_SIZE, padded, sizeof padded, NULL, NULL, NULL) != 0)
        return 0;
    return 4 * (unsigned)digits.size;
}

static meaning parse(const char *ref) {
    meaning meant = {0};
    bl_slice text = strip_permalink(ref), rest = text;
    if (bl_take_literal(&rest, "@") && bl_decimal_parse(rest, &meant.index))
        return (meaning){.has_index = true, .index = meant.index};

    rest = text;
    bool labelled = bl_take_literal(&rest, "sha256:") || bl_take_literal(&rest, "sha256%3A") ||
                    bl_take_literal(&rest, "sha256%3a");
    bool elided = cut_suffix(&rest, "…") || cut_suffix(&rest, "...");
    meant.bits = parse_prefix(rest, &meant.prefix);
    /* Submitters choose names, so no name may shadow what is plainly a digest. */
    if (meant.bits && (labelled || elided || rest.size == HEX_DIGITS))
        return meant;
    meant.name = text;
    if (bl_take_literal(&text, "submission/"))
        meant.number = text;
    return meant;
}

static bool is_named(const bl_record *record, bl_slice name) {
    return name.size && ((record->name && bl_slice_is(name, record->name)) ||
                         (record->external_id && bl_slice_is(name, record->external_id)));
}

static bool has_prefix(const bl_hash *digest, const meaning *meant) {
    return meant->bits && strncmp(bl_digest_text(digest).text, bl_digest_text(&meant->prefix).text,
                                  strlen("sha256:") + meant->bits / 4) == 0;
}

bool bl_ref_is_exact(const char *ref) {
    meaning meant = parse(ref);
    return meant.has_index || meant.bits == 4 * HEX_DIGITS;
}

bool bl_ref_matches(const char *ref, const bl_record *record, uint64_t index) {
    meaning meant = parse(ref);
    if (meant.has_index)
        return meant.index == index;
    return has_prefix(&record->digest, &meant) || is_named(record, meant.name) ||
           is_named(record, meant.number);
}

/* Entries of distinct digests. One more than is shown tells that there are others. */
typedef struct {
    bl_view *view;
    bl_arena *arena;
    bool runs_only;
    bl_logged found[CANDIDATES_SHOWN + 1];
    size_t count;
} search;

static bool is_news(const search *state, const bl_summary *summary) {
    for (size_t i = 0; i < state->count; i++)
        if (bl_hash_equal(&state->found[i].record.digest, &summary->digest))
            return false;
    return !state->runs_only || bl_kind_is_run(summary->kind);
}

/* Adds the entries that bear `name`, or with `name` NULL the first entry of each digest. */
static bl_status add_entries(search *state, const bl_numbers *indexes, const bl_slice *name,
                             bl_error *error) {
    for (size_t i = 0; i < indexes->count && state->count < BL_COUNT(state->found); i++) {
        bl_target target = {.index = indexes->items[i]};
        bl_summary summary;
        BL_TRY(bl_store_summary(state->view->txn, target.index, &summary, error));
        if (!is_news(state, &summary))
            continue;
        if (!name)
            BL_TRY(bl_view_resolve(state->view, &summary.digest, &target, error));
        bl_logged *next = &state->found[state->count];
        next->index = target.index;
        BL_TRY(bl_view_record(state->view, state->arena, next->index, &next->record, error));
        state->count += !name || is_named(&next->record, *name);
    }
    return BL_OK;
}

static bl_status add_named(search *state, bl_slice name, bl_error *error) {
    if (!name.size)
        return BL_OK;
    bl_numbers indexes = {0};
    bl_hash key = bl_sha256(name);
    bl_status status = bl_store_candidates(state->view->txn, BL_BY_NAME, &key,
                                           bl_view_range(state->view), &indexes, error);
    if (status == BL_OK)
        status = add_entries(state, &indexes, &name, error);
    free(indexes.items);
    return status;
}

static bl_status add_prefixed(search *state, const meaning *meant, bl_error *error) {
    bl_numbers indexes = {0};
    bl_status status = BL_OK;
    /* Relabels share a digest, so any number of entries may yet make a single candidate. */
    size_t most = 0;
    while (status == BL_OK && indexes.count == most && state->count < BL_COUNT(state->found)) {
        most = 8 * (most + 1);
        indexes.count = 0;
        status = bl_store_find_prefix(state->view->txn, &meant->prefix, meant->bits,
                                      bl_view_range(state->view), most, &indexes, error);
        if (status == BL_OK)
            status = add_entries(state, &indexes, NULL, error);
    }
    free(indexes.items);
    return status;
}

static bl_status add_candidates(search *state, const meaning *meant, bl_error *error) {
    BL_TRY(add_named(state, meant->name, error));
    if (!state->count)
        BL_TRY(add_named(state, meant->number, error));
    if (meant->bits >= SURE_BITS || (meant->bits && !state->count))
        BL_TRY(add_prefixed(state, meant, error));
    return BL_OK;
}

static bl_status fail_ambiguous(const search *state, const char *ref, bl_error *error) {
    bl_buf list = {0};
    for (size_t i = 0; i < BL_MIN(state->count, CANDIDATES_SHOWN); i++) {
        const bl_logged *entry = &state->found[i];
        bl_buf_printf(&list, "\n  @%ju  %.19s…  %s  ", (uintmax_t)entry->index,
                      bl_digest_text(&entry->record.digest).text, bl_kind_name(entry->record.kind));
        const char *label = bl_label_text(bl_json_get(entry->record.manifest, "metadata"));
        bl_buf_add_visible(&list, bl_text_cut(bl_str(label), 80));
    }
    return bl_fail(error, BL_NO, "ambiguous",
                   "\"%.*s\" is ambiguous; give the digest or the @index of the one you mean:%s%s",
                   BL_SLICE_ARGS(bl_text_cut(bl_str(ref), 100)),
                   bl_arena_adopt(state->arena, &list).data,
                   state->count > CANDIDATES_SHOWN ? "\n  and more" : "");
}

static bl_status resolve(search *state, const char *ref, bl_logged *entry, bl_error *error) {
    meaning meant = parse(ref);
    *entry = (bl_logged){.index = meant.index};
    if (meant.has_index)
        return bl_view_record(state->view, state->arena, meant.index, &entry->record, error);
    BL_TRY(add_candidates(state, &meant, error));
    if (!state->count && state->runs_only) {
        state->runs_only = false;
        BL_TRY(add_candidates(state, &meant, error));
    }
    if (state->count > 1)
        return fail_ambiguous(state, ref, error);
    if (!state->count)
        return bl_fail(error, BL_NO, "not-found",
                       "no record matches \"%.*s\" in this log at size %s; give a digest or its "
                       "start, an @index, a name or an external id, or search with find",
                       BL_SLICE_ARGS(bl_text_cut(bl_str(ref), 200)),
                       bl_grouped(state->view->size).text);
    *entry = state->found[0];
    return BL_OK;
}

bl_status bl_ref_resolve(bl_view *view, bl_arena *arena, const char *ref, bl_logged *entry,
                         bl_error *error) {
    return resolve(&(search){view, arena, .runs_only = false}, ref, entry, error);
}

bl_status bl_ref_resolve_run(bl_view *view, bl_arena *arena, const char *ref, bl_logged *run,
                             bl_error *error) {
    BL_TRY(resolve(&(search){view, arena, .runs_only = true}, ref, run, error));
    if (!bl_kind_is_run(run->record.kind))
        return bl_fail(error, BL_NO, "not-a-run", "entry %ju is of the kind %s, not a run",
                       (uintmax_t)run->index, bl_kind_name(run->record.kind));
    return BL_OK;
}

const char *bl_permalink(bl_arena *arena, const bl_settings *settings, const bl_hash *digest) {
    bl_slice base = bl_str(settings->permalink_base ? settings->permalink_base : settings->origin);
    (void)cut_suffix(&base, "/");
    return bl_arena_printf(arena, "%s%.*s/records/%s", settings->permalink_base ? "" : "https://",
                           BL_SLICE_ARGS(base), bl_digest_text(digest).text);
}
