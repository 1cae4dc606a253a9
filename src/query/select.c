#include "query/select.h"

#include "query/credit.h"
#include "query/group.h"
#include "query/ref.h"
#include "query/words.h"
#include "record/signature.h"
#include "store/derive.h"
#include "store/facts.h"
#include "store/find.h"

#include <strings.h>

#define WORDS_AT_ONCE 8 /* each takes half a byte for every entry */

typedef struct {
    bl_search *search;
    bl_arena arena;
    bl_bits *selected;
    /* Of the condition at hand: the records that pass it on to those that name them. Each value is
     * the index from which the record's authors may be credited. */
    bl_map sharers[BL_LINK_COUNT];
} selection;

static bl_status share(selection *all, uint64_t index, uint64_t credit, bl_error *error) {
    bl_summary summary;
    /* Anyone can relabel a record, so only its first entry speaks for it. */
    if (bl_bits_has(all->search->relabelled, index))
        return BL_OK;
    BL_TRY(bl_store_summary(all->search->snapshot->txn, index, &summary, error));
    bl_link link = bl_link_to(summary.kind);
    if (link != BL_LINK_COUNT)
        bl_key_put(&all->sharers[link], bl_link_key(&summary.digest), credit);
    return BL_OK;
}

static bl_status inherit_from_parents(selection *all, bl_bits *passed, bl_error *error) {
    bl_search *search = all->search;
    BL_BITS_EACH (index, search->children, search->size) {
        const bl_links *links = NULL;
        BL_TRY(bl_search_index_links(search->index, index, &links, error));
        const uint64_t *credit = bl_key_get(&all->sharers[BL_LINK_PARENT], links->parent);
        if (credit)
            bl_bits_add(passed, index);
        /* A run's operation is its workload's. */
        if (credit && links->kind != BL_KIND_IMPLEMENTATION)
            BL_TRY(share(all, index, *credit, error));
    }
    return BL_OK;
}

static bl_status inherit_to_runs(selection *all, bl_link link, bl_bits *passed, bl_error *error) {
    bl_search *search = all->search;
    BL_BITS_EACH (index, search->runs, search->size) {
        const bl_links *links = NULL;
        BL_TRY(bl_search_index_links(search->index, index, &links, error));
        const uint64_t *credit = bl_key_get(&all->sharers[link], links->to[link]);
        if (credit && (link != BL_LINK_IMPLEMENTATION || bl_credits_kernel(*credit, index)))
            bl_bits_add(passed, index);
    }
    return BL_OK;
}

/* Ends a condition, which the entries in `passed` meet by themselves. */
static bl_status require(selection *all, bl_bits *passed, bl_error *error) {
    const bl_search *search = all->search;
    if (all->sharers[BL_LINK_PARENT].count > 0)
        BL_TRY(inherit_from_parents(all, passed, error));
    for (bl_link link = 0; link < BL_LINK_PARENT; link++)
        if (all->sharers[link].count > 0)
            BL_TRY(inherit_to_runs(all, link, passed, error));
    for (size_t i = 0; i < search->remarks.count; i++)
        if (bl_bits_has(passed, search->remarks.items[i].target))
            bl_bits_add(passed, search->remarks.items[i].index);
    for (size_t i = 0; i < bl_bits_words(search->size); i++)
        all->selected[i] &= passed[i];
    for (bl_link link = 0; link < BL_LINK_COUNT; link++)
        bl_map_free(&all->sharers[link]);
    return BL_OK;
}

static bool looks_like_digest(bl_slice word) {
    return bl_take_literal(&word, "sha256:") ||
           (word.size >= 8 && strspn(word.data, "0123456789abcdef") == word.size);
}

static bl_status share_operation(selection *all, bl_word *word, bl_error *error) {
    bl_hash digest;
    bl_logged entry;
    if (bl_digest_parse(word->text, &digest))
        bl_key_put(&all->sharers[BL_LINK_PARENT], bl_link_key(&digest), 0);
    bl_status status =
        bl_ref_resolve(all->search->snapshot, &all->arena, word->text.data, &entry, error);
    if (status == BL_OK && entry.record.kind == BL_KIND_OPERATION) {
        bl_bits_add(word->hits.own, entry.index);
        bl_bits_add(word->hits.shared, entry.index);
    }
    return status == BL_NO ? BL_OK : status;
}

static bl_status require_word(selection *all, bl_word *word, bl_error *error) {
    if (word->operation && looks_like_digest(word->text))
        BL_TRY(share_operation(all, word, error));
    BL_BITS_EACH (index, word->hits.shared, all->search->size)
        BL_TRY(share(all, index, index, error));
    return require(all, word->hits.own, error);
}

static bl_status require_words(selection *all, const bl_filter *filter, bl_error *error) {
    uint64_t size = all->search->size;
    bl_words words = {0};
    bl_words_of(&all->arena, filter, &words);
    bl_status status = BL_OK;
    for (size_t done = 0;
         status == BL_OK && done < words.count && bl_bits_next(all->selected, 0, size) < size;) {
        size_t end = BL_MIN(done + WORDS_AT_ONCE, words.count);
        status = bl_words_find(all->search, &words.items[done], end - done, error);
        for (; done < end; done++) {
            if (status == BL_OK)
                status = require_word(all, &words.items[done], error);
            bl_hits_free(&words.items[done].hits);
        }
    }
    free(words.items);
    return status;
}

static bool fits(bl_kind kind, bl_link link) {
    return (kind == BL_KIND_SERVING_STACK ? BL_LINK_IMPLEMENTATION : bl_link_to(kind)) == link;
}

/* A name is often a run's too, which a REF would prefer. Leaves `part` alone if none has it. */
static bl_status find_named(selection *all, const char *name, bl_link link, const bl_numbers *named,
                            bl_summary *part, bl_error *error) {
    for (size_t i = 0; i < named->count; i++) {
        bl_summary summary;
        bl_record record;
        BL_TRY(bl_store_summary(all->search->snapshot->txn, named->items[i], &summary, error));
        if (!fits(summary.kind, link) || bl_hash_equal(&summary.digest, &part->digest))
            continue;
        BL_TRY(bl_snapshot_record(all->search->snapshot, &all->arena, named->items[i], &record,
                                  error));
        if (strcmp(record.name, name) != 0)
            continue;
        if (part->kind != BL_KIND_UNKNOWN)
            return bl_fail(error, BL_NO, BL_E_AMBIGUOUS,
                           "several records are named \"%.100s\"; give the digest of one", name);
        *part = summary;
    }
    return BL_OK;
}

static bl_status find_part(selection *all, const char *ref, bl_link link, bl_summary *part,
                           bl_error *error) {
    bl_snapshot *snapshot = all->search->snapshot;
    bl_target target;
    if (bl_digest_parse(bl_str(ref), &part->digest)) {
        BL_TRY(bl_snapshot_resolve(snapshot, &part->digest, &target, error));
        part->kind = target.found ? target.kind : BL_KIND_UNKNOWN;
        return BL_OK;
    }
    bl_hash key = bl_sha256(bl_str(ref));
    bl_numbers named = {0};
    bl_status status = bl_store_candidates(snapshot->txn, BL_BY_NAME, &key,
                                           bl_snapshot_range(snapshot), &named, error);
    if (status == BL_OK)
        status = find_named(all, ref, link, &named, part, error);
    free(named.items);
    if (status != BL_OK || part->kind != BL_KIND_UNKNOWN)
        return status;
    bl_logged entry;
    BL_TRY(bl_ref_resolve(snapshot, &all->arena, ref, &entry, error));
    *part = (bl_summary){.digest = entry.record.digest, .kind = entry.record.kind};
    if (!fits(part->kind, link))
        return bl_fail(error, BL_NO, BL_E_NOT_FOUND,
                       "\"%.100s\" is a %s, which this filter does not take", ref,
                       bl_kind_name(part->kind));
    return BL_OK;
}

static bl_status share_part(selection *all, const char *ref, bl_link link, bl_error *error) {
    bl_summary part = {0};
    BL_TRY(find_part(all, ref, link, &part, error));
    bool stack = link == BL_LINK_IMPLEMENTATION && part.kind == BL_KIND_SERVING_STACK;
    bl_key_put(&all->sharers[stack ? BL_LINK_PARENT : link], bl_link_key(&part.digest), 0);
    return BL_OK;
}

static bl_status mark_group(selection *all, const char *ref, bl_bits *passed, bl_error *error) {
    bl_search *search = all->search;
    bl_hash group;
    bl_target target = {.found = true};
    if (bl_digest_parse(bl_str(ref), &group))
        BL_TRY(bl_snapshot_resolve(search->snapshot, &group, &target, error));
    if (target.found) {
        bl_logged run;
        BL_TRY(bl_ref_resolve_run(search->snapshot, &all->arena, ref, &run, error));
        group = run.record.group;
    }
    BL_BITS_EACH (index, search->runs, search->size) {
        const bl_links *links = NULL;
        BL_TRY(bl_search_index_links(search->index, index, &links, error));
        if (links->group == bl_link_key(&group))
            bl_bits_add(passed, index);
    }
    return BL_OK;
}

static bl_status mark_signed(selection *all, uint64_t index, bl_bits *passed, bl_error *error) {
    bl_snapshot *snapshot = all->search->snapshot;
    bl_record signature, run;
    bl_hash leaf;
    bl_target target = {0};
    BL_TRY(bl_snapshot_record(snapshot, &all->arena, index, &signature, error));
    if (bl_signature_leaf(&signature, &leaf))
        BL_TRY(
            bl_store_find_leaf(snapshot->txn, &leaf, bl_snapshot_range(snapshot), &target, error));
    if (!target.found || !bl_bits_has(all->search->runs, target.index) ||
        bl_bits_has(all->search->relabelled, target.index))
        return BL_OK;
    BL_TRY(bl_snapshot_record(snapshot, &all->arena, target.index, &run, error));
    bl_ssh_key key;
    bl_error flaw;
    if (bl_signature_check(&signature, index, &run, target.index, target.index, &key, &flaw) ==
        BL_OK)
        bl_bits_add(passed, target.index);
    return BL_OK;
}

static bl_status mark_signer(selection *all, const char *fingerprint, bl_bits *passed,
                             bl_error *error) {
    uint64_t key = 0;
    (void)bl_signer_key(fingerprint, &key);
    for (uint64_t index = 0; index < all->search->size; index++) {
        const bl_links *links = NULL;
        BL_TRY(bl_search_index_links(all->search->index, index, &links, error));
        if (links->kind == BL_KIND_SIGNATURE && links->signer == key) {
            bl_arena_reset(&all->arena);
            BL_TRY(mark_signed(all, index, passed, error));
        }
    }
    return BL_OK;
}

static bl_status mark_entry(selection *all, const char *ref, bl_bits *passed, bl_error *error) {
    (void)error;
    uint64_t index = 0;
    if (bl_decimal_parse(bl_str(ref), &index) && index < all->search->size)
        bl_bits_add(passed, index);
    return BL_OK;
}

/* The digits of a text such as "index 19,765" or "@19765", else NULL. */
static const char *index_named(bl_arena *arena, const char *text) {
    bl_slice rest = bl_slice_trim(bl_str(text ? text : ""));
    if (strncasecmp(rest.data, "index ", 6) == 0)
        rest = bl_slice_trim(bl_slice_part(rest, 6, SIZE_MAX));
    else if (!bl_take_literal(&rest, "@"))
        return NULL;
    bl_buf digits = {0};
    if (rest.size == 0 || strspn(rest.data, "0123456789,.") != rest.size)
        return NULL;
    for (size_t i = 0; i < rest.size; i++)
        if (rest.data[i] >= '0')
            bl_buf_add_byte(&digits, rest.data[i]);
    return bl_arena_adopt(arena, &digits).data;
}

static bl_status require_names(selection *all, const bl_filter *filter, const char *index,
                               bl_error *error) {
    const struct {
        const char *value;
        bl_status (*mark)(selection *all, const char *value, bl_bits *passed, bl_error *error);
        bl_link link; /* by which runs name the record, if there is nothing to `mark` */
    } conditions[] = {
        {index, mark_entry},
        {filter->workload, NULL, BL_LINK_WORKLOAD},
        {filter->implementation, NULL, BL_LINK_IMPLEMENTATION},
        {filter->environment, NULL, BL_LINK_SETTING},
        {filter->model, NULL, BL_LINK_SETTING},
        {filter->group, mark_group},
        {filter->signer, mark_signer},
    };
    bl_status status = BL_OK;
    for (size_t i = 0; status == BL_OK && i < BL_COUNT(conditions); i++) {
        if (!conditions[i].value)
            continue;
        bl_bits *passed = bl_bits_new(all->search->size);
        status = conditions[i].mark
                     ? conditions[i].mark(all, conditions[i].value, passed, error)
                     : share_part(all, conditions[i].value, conditions[i].link, error);
        if (status == BL_OK)
            status = require(all, passed, error);
        free(passed);
    }
    return status;
}

/* Kinds, states and dates. */
static bl_status require_links(selection *all, const bl_filter *filter, bl_error *error) {
    bl_search *search = all->search;
    bool dated = filter->since || filter->until;
    uint32_t since = filter->since ? bl_day_number(filter->since, 0) : 0;
    uint32_t until = filter->until ? bl_day_number(filter->until, 99) : UINT32_MAX;
    BL_BITS_EACH (index, all->selected, search->size) {
        const bl_links *links = NULL;
        BL_TRY(bl_search_index_links(search->index, index, &links, error));
        bool run = bl_kind_is_run(links->kind);
        if ((filter->kinds && !(filter->kinds >> links->kind & 1)) ||
            (filter->states && !(run && filter->states >> search->states[index] & 1)) ||
            (dated && (links->day == 0 || links->day < since || links->day > until)) ||
            (filter->best_rank && (links->kind != BL_KIND_RUN || !links->ranked)))
            bl_bits_remove(all->selected, index);
    }
    return BL_OK;
}

/* Marks the runs of one group that have the filter's ranks, and all of them as `judged`. */
static bl_status mark_ranks(bl_search *search, const bl_filter *filter, uint64_t run,
                            bl_bits *judged, bl_bits *passed, bl_error *error) {
    bl_summary summary;
    bl_facts facts;
    bl_group group = {0};
    BL_TRY(bl_store_facts(search->snapshot->txn, run, &summary, &facts, NULL, error));
    bl_status status =
        bl_group_rank(search->snapshot, BL_POLICY_LATEST, &facts.run.group, &group, error);
    for (size_t i = 0; status == BL_OK && i < group.runs.count; i++) {
        const bl_group_member *member = &group.runs.items[i];
        bl_bits_add(judged, member->index);
        if (member->rank >= filter->best_rank && member->rank <= filter->worst_rank)
            bl_bits_add(passed, member->index);
    }
    bl_group_free(&group);
    return status;
}

/* A rank belongs to a run's first entry. */
static bl_status require_ranks(selection *all, const bl_filter *filter, bl_error *error) {
    bl_search *search = all->search;
    bl_bits *judged = bl_bits_new(search->size), *passed = bl_bits_new(search->size);
    bl_status status = BL_OK;
    BL_BITS_EACH (index, all->selected, search->size) {
        if (status == BL_OK && !bl_bits_has(judged, index) &&
            !bl_bits_has(search->relabelled, index))
            status = mark_ranks(search, filter, index, judged, passed, error);
        if (!bl_bits_has(passed, index))
            bl_bits_remove(all->selected, index);
    }
    free(judged);
    free(passed);
    return status;
}

static bl_status require_all(selection *all, bl_filter filter, bl_error *error) {
    const char *index = index_named(&all->arena, filter.text);
    if (index)
        filter.text = NULL;
    BL_TRY(require_names(all, &filter, index, error));
    BL_TRY(require_words(all, &filter, error));
    BL_TRY(require_links(all, &filter, error));
    return filter.best_rank ? require_ranks(all, &filter, error) : BL_OK;
}

bl_status bl_search_select(bl_search *search, const bl_filter *filter, bl_bits **selected,
                           bl_error *error) {
    selection all = {.search = search, .selected = bl_bits_new(search->size)};
    memset(all.selected, 0xff, bl_bits_words(search->size) * sizeof *all.selected);
    bl_status status = require_all(&all, *filter, error);
    for (bl_link link = 0; link < BL_LINK_COUNT; link++)
        bl_map_free(&all.sharers[link]);
    bl_arena_free(&all.arena);
    *selected = all.selected;
    return status;
}
