/* Committing imports: order, duplicates and references, under the writers' lock.
 *
 * A transaction cannot take an entry back. When a record is refused after it, or others of its
 * import, went in, that is remembered and the transaction starts again. */
#include "base/map.h"
#include "log/staging.h"
#include "log/succession.h"

#define SMALL_IMPORT 12
#define RESOLVED_MAX 200000
#define FILTER_WORDS_MAX ((size_t)4 << 20)

/* A bit for each staged record. */
typedef struct {
    uint64_t *words;
} marks;

static marks marks_new(uint64_t count) {
    return (marks){bl_alloc(count / 64 + 1, sizeof(uint64_t))};
}

static bool marked(marks set, uint64_t number) {
    return set.words[number / 64] >> number % 64 & 1;
}

static void toggle(marks set, uint64_t number) {
    set.words[number / 64] ^= (uint64_t)1 << number % 64;
}

typedef struct {
    bl_import *const *imports;
    size_t count;
    bool dry_run;
    marks *rejected; /* for each import; all else is of one try */

    bl_txn *txn;
    uint64_t start, time;
    bl_map resolved; /* from a digest to its first index and, in the low byte, its kind */
    uint64_t *filter;
    size_t filter_words;
} commit;

/* One import's part in one try. */
typedef struct {
    commit *all;
    bl_import *import;
    marks rejected, pending; /* pending: neither appended, found nor refused yet */
    uint64_t number;         /* of the record in hand */
    uint64_t left;           /* how many are pending */
    bool final;              /* what a record needs will not come any more */
    bool unresolved;         /* an optional reference had to be left for the end */
    bool tainted;            /* something was appended that must not stay */
} part;

/* Whether this try may have appended `leaf`, which it now counts as appended. This Bloom filter
 * spares a large import the search of all that it has added itself. */
static bool seen_before(commit *all, const bl_hash *leaf) {
    uint64_t words[2], bits = 0;
    memcpy(words, leaf, sizeof words);
    for (unsigned shift = 0; shift < 24; shift += 6)
        bits |= (uint64_t)1 << (words[1] >> shift) % 64;
    uint64_t *word = &all->filter[words[0] % all->filter_words], before = *word;
    *word |= bits;
    return *word == before;
}

static bl_status resolve(commit *all, const bl_hash *digest, bl_target *target, bl_error *error) {
    const uint64_t *known = bl_map_get(&all->resolved, digest);
    if (known) {
        *target = (bl_target){true, (bl_kind)(*known & 0xff), *known >> 8};
        return BL_OK;
    }
    BL_TRY(bl_store_find_digest(all->txn, digest, (bl_range){0, BL_LATEST}, target, error));
    if (all->resolved.count == RESOLVED_MAX)
        bl_map_free(&all->resolved);
    if (target->found)
        bl_map_put(&all->resolved, digest, target->index << 8 | target->kind);
    return BL_OK;
}

/* Checks the references that a record cannot go in without, or else the others. */
static bl_status check_references(commit *all, const bl_staged *staged, bool needed,
                                  bl_error *error) {
    for (size_t i = 0; i < staged->reference_count; i++) {
        const bl_reference *reference = &staged->references[i];
        bl_target target;
        if (needed != (bl_role_required(reference->role) || reference->role == BL_ROLE_REPLACEMENT))
            continue;
        BL_TRY(resolve(all, &reference->digest, &target, error));
        BL_TRY(bl_reference_check(reference, &target, &staged->derived.digest,
                                  bl_store_size(all->txn), error));
    }
    return BL_OK;
}

static void reject(part *own, const bl_staged *staged, const bl_error *cause) {
    bl_import_result *result = &own->import->result;
    bl_refuse(&result->problems, cause->code, staged->place, "%s %s",
              bl_kind_name(staged->derived.kind), cause->message);
    result->rejected++;
    toggle(own->rejected, own->number);
}

static void acknowledge(part *own, const bl_derived *derived, uint64_t index, bool added) {
    bl_import_result *result = &own->import->result;
    result->added += added;
    result->added_by_kind[derived->kind] += added;
    result->duplicates += !added;
    if (own->import->options.receipts || own->import->count <= SMALL_IMPORT)
        *BL_PUSH(&result->receipts) =
            (bl_receipt){index, derived->digest, derived->leaf, derived->kind, added};
}

static bl_status find_duplicate(commit *all, const bl_staged *staged, bl_target *known,
                                bl_error *error) {
    *known = (bl_target){.found = staged->entry.size == 0, .index = staged->index};
    if (known->found)
        return BL_OK;
    bl_range since = {staged->index,
                      seen_before(all, &staged->derived.leaf) ? BL_LATEST : all->start};
    return bl_store_find_leaf(all->txn, &staged->derived.leaf, since, known, error);
}

/* BL_NO if the record cannot go in now. */
static bl_status append(part *own, const bl_staged *staged, bl_error *error) {
    commit *all = own->all;
    bl_target known;
    BL_TRY(find_duplicate(all, staged, &known, error));
    if (!known.found) {
        BL_TRY(check_references(all, staged, true, error));
        bl_view view = bl_view_of(all->txn);
        BL_TRY(bl_succession_check(&view, staged->references, staged->reference_count, error));
        if (own->import->options.strict && !own->unresolved) {
            bl_status status = check_references(all, staged, false, error);
            if (status == BL_TROUBLE)
                return status;
            own->unresolved = status == BL_NO;
        }
        known.index = bl_store_size(all->txn);
        BL_TRY(bl_store_append(all->txn, staged->entry, &staged->derived, error));
    }
    acknowledge(own, &staged->derived, known.index, !known.found);
    return BL_OK;
}

static bl_status offer(void *context, const bl_staged *staged, bl_error *error) {
    part *own = context;
    bool pending = marked(own->pending, own->number);
    bl_status status = pending ? append(own, staged, error) : BL_OK;
    if (status == BL_NO && own->final) {
        reject(own, staged, error);
    } else if (status == BL_OK && pending) {
        toggle(own->pending, own->number);
        own->left--;
    }
    own->number++;
    return status == BL_NO ? BL_OK : status;
}

/* Under `strict`, once everything that could resolve an optional reference is in. */
static bl_status insist(void *context, const bl_staged *staged, bl_error *error) {
    part *own = context;
    bool appended = !marked(own->rejected, own->number) && staged->entry.size > 0;
    bl_status status = appended ? check_references(own->all, staged, false, error) : BL_OK;
    if (status == BL_NO) {
        reject(own, staged, error);
        own->tainted = true;
    }
    own->number++;
    return status == BL_NO ? BL_OK : status;
}

static bl_status visit_all(part *own, bl_staged_visitor *visit, bl_error *error) {
    own->number = 0;
    return bl_import_each(own->import, visit, own, error);
}

/* References are at most three deep, so the rounds are few. */
static bl_status append_import(part *own, bl_error *error) {
    bl_import *import = own->import;
    bl_txn *txn = own->all->txn;
    bl_arrival arrival = {bl_store_size(txn), own->all->time, import->options.submitter};
    for (uint64_t number = 0; number < import->count; number++) {
        if (!marked(own->rejected, number)) {
            toggle(own->pending, number);
            own->left++;
        }
    }
    for (uint64_t before = UINT64_MAX; own->left > 0 && !own->final;) {
        own->final = own->left == before;
        before = own->left;
        BL_TRY(visit_all(own, offer, error));
    }
    if (own->unresolved)
        BL_TRY(visit_all(own, insist, error));
    own->tainted |= bl_import_refused(import) && import->result.added > 0;
    return import->result.added > 0 ? bl_arrival_put(txn, &arrival, error) : BL_OK;
}

static void forget_receipts(bl_import_result *result) {
    result->added = result->duplicates = result->receipts.count = 0;
    memset(result->added_by_kind, 0, sizeof result->added_by_kind);
}

static bl_status apply(void *context, bl_txn *txn, bool *unchanged, bool *again, bl_error *error) {
    commit *all = context;
    all->txn = txn;
    all->start = bl_store_size(txn);
    bl_map_free(&all->resolved);
    memset(all->filter, 0, all->filter_words * sizeof *all->filter);
    BL_TRY(bl_history_now(txn, &all->time, error));
    for (size_t i = 0; i < all->count && !*again; i++) {
        bl_import *import = all->imports[i];
        if (bl_import_refused(import))
            continue;
        part own = {all, import, all->rejected[i], marks_new(import->count)};
        forget_receipts(&import->result);
        bl_status status = append_import(&own, error);
        free(own.pending.words);
        BL_TRY(status);
        if (bl_import_refused(import))
            forget_receipts(&import->result);
        *again = own.tainted;
    }
    *unchanged = all->dry_run || bl_store_size(txn) == all->start;
    return BL_OK;
}

bl_status bl_import_commit(bl_import *const *imports, size_t count, bl_signer *signer, bool dry_run,
                           bl_outcome *outcome, bl_error *error) {
    commit all = {imports, count, dry_run, bl_alloc(count, sizeof(marks))};
    uint64_t records = 0;
    for (size_t i = 0; i < count; i++) {
        all.rejected[i] = marks_new(imports[i]->count);
        records += bl_import_refused(imports[i]) ? 0 : imports[i]->count;
    }
    all.filter_words = BL_MIN(records / 4 + 1, FILTER_WORDS_MAX);
    all.filter = bl_alloc(all.filter_words, sizeof *all.filter);
    bl_status status = bl_log_write(imports[0]->log, dry_run || records == 0 ? NULL : signer,
                                    &(bl_change){apply, &all}, outcome, error);
    for (size_t i = 0; i < count; i++) {
        if (status != BL_OK && !outcome->committed)
            forget_receipts(&imports[i]->result);
        free(all.rejected[i].words);
    }
    bl_map_free(&all.resolved);
    free(all.rejected);
    free(all.filter);
    return status;
}
