#include "verify/table_claim.h"

#include "verify/members.h"
#include "json/write.h"

#include <math.h>

typedef struct {
    bl_check *check;
    bl_proven_table *table;
    bool positions;              /* whether the policy gives them */
    const bl_table_run **sorted; /* by group, and within one from the best */
    bl_map places;               /* in `sorted`, by digest */
    bl_map starts;               /* of each group in `sorted` */
    bl_map claimed;              /* groups */
} claiming;

static bl_status refuse(bl_error *error, const char *cause) {
    return bl_fail(error, BL_NO, BL_E_TABLE, "%s", cause);
}

static void set_entry(const claiming *claim, const bl_table_run *run) {
    bl_check_set_entry(claim->check, run->entry->index, &run->entry->record.digest);
}

static const bl_hash *implementation_of(const bl_table_run *run) {
    return bl_record_reference(&run->entry->record, BL_ROLE_IMPLEMENTATION);
}

static bool is_better(double value, double other, bool descending) {
    return descending ? value > other : value < other;
}

/* Under a policy without positions, the rank stands in, and the value orders a tie. */
static int compare_runs(const void *first, const void *second) {
    const bl_group_member *a = &(*(const bl_table_run *const *)first)->row;
    const bl_group_member *b = &(*(const bl_table_run *const *)second)->row;
    int order = memcmp(&a->group, &b->group, sizeof a->group);
    if (order == 0)
        order = (a->position > b->position) - (a->position < b->position);
    if (order == 0)
        order = (a->rank > b->rank) - (a->rank < b->rank);
    return order != 0 ? order : (a->value > b->value) - (a->value < b->value);
}

static bl_status check_neighbours(const claiming *claim, const bl_group_member *before,
                                  const bl_group_member *after, bl_error *error) {
    if (after->of != before->of)
        return refuse(error, "the log signed rows that give one group two sizes");
    if (claim->positions && after->position == before->position)
        return refuse(error, "the log signed rows that give two runs one position");
    if (is_better(after->value, before->value, after->descending))
        return refuse(error, "the log signed rows that place a better value behind a worse one");
    return BL_OK;
}

static bl_status check_groups(claiming *claim, bl_error *error) {
    size_t count = claim->table->run_count;
    for (size_t i = 0; i < count; i++)
        claim->sorted[i] = &claim->table->runs[i];
    qsort((void *)claim->sorted, count, sizeof(const bl_table_run *), compare_runs);
    for (size_t i = 0; i < count; i++) {
        const bl_table_run *run = claim->sorted[i];
        set_entry(claim, run);
        if (!implementation_of(run))
            return refuse(error, "this run names no implementation");
        bl_map_put(&claim->places, &run->entry->record.digest, i);
        if (*bl_map_put(&claim->starts, &run->row.group, i) != i)
            BL_TRY(check_neighbours(claim, &claim->sorted[i - 1]->row, &run->row, error));
    }
    return BL_OK;
}

/* Walks the group from position 1 to the first run of another implementation, or to its end. */
static bl_status check_best_other(const claiming *claim, const bl_table_row *row, bl_error *error) {
    const bl_group_member *own = &row->run->row;
    const bl_table_run *other = NULL;
    size_t start = *bl_map_get(&claim->starts, &own->group);
    for (size_t passed = 0; passed < own->of && !other; passed++) {
        const bl_table_run *next =
            start + passed < claim->table->run_count ? claim->sorted[start + passed] : NULL;
        if (!next || !bl_hash_equal(&next->row.group, &own->group) ||
            next->row.position != passed + 1)
            return bl_fail(error, BL_NO, BL_E_TABLE,
                           "the table lacks the run at position %zu of this run's group, which "
                           "may be the best of another implementation",
                           passed + 1);
        other = bl_hash_equal(implementation_of(next), implementation_of(row->run)) ? NULL : next;
    }
    if (other != row->baseline)
        return refuse(error, "this run's baseline is not the best-placed run of another "
                             "implementation");
    return BL_OK;
}

static bl_status check_pair(bl_table_row *row, bl_error *error) {
    const bl_table_run *run = row->run, *baseline = row->baseline;
    if (run == baseline)
        return refuse(error, "this run is its own baseline");
    if (!bl_hash_equal(&run->row.group, &baseline->row.group))
        return refuse(error, "this run and its baseline are not of one group");
    row->speedup = run->descending ? run->value / baseline->value : baseline->value / run->value;
    row->loses = is_better(baseline->value, run->value, run->descending);
    /* Between two negative values, the ratio would say the reverse of the truth. */
    if (run->value < 0 || row->speedup <= 0 || !isfinite(row->speedup))
        return refuse(error, "this run and its baseline give no finite, positive speed-up");
    return BL_OK;
}

static bl_status find_run(const claiming *claim, const bl_hash *digest, const bl_table_run **run,
                          bl_error *error) {
    const uint64_t *place = bl_map_get(&claim->places, digest);
    if (!place)
        return bl_fail(error, BL_NO, BL_E_TABLE,
                       "the claim names the run %s, which the table does not hold",
                       bl_digest_text(digest).text);
    *run = claim->sorted[*place];
    return BL_OK;
}

static bl_status check_row(claiming *claim, const cJSON *object, bl_table_row *row,
                           bl_error *error) {
    bl_baseline rule = claim->table->baseline;
    bl_hash run = {0}, baseline = {0};
    const bl_member members[] = {
        {.key = "run", .type = BL_MEMBER_DIGEST, .into = &run},
        {.key = "baseline", .type = BL_MEMBER_DIGEST, .into = &baseline, .optional = true},
        {0},
    };
    claim->check->about = BL_ABOUT_NOTHING;
    BL_TRY(bl_members_read(object, "a row of the claim", members, error));
    BL_TRY(find_run(claim, &run, &row->run, error));
    set_entry(claim, row->run);
    if ((*bl_map_put(&claim->claimed, &row->run->row.group, 0))++ > 0)
        return refuse(error, "the claim has two rows for this run's group");
    if (bl_json_get(object, "baseline")) {
        BL_TRY(find_run(claim, &baseline, &row->baseline, error));
        BL_TRY(check_pair(row, error));
    }
    if (rule == BL_BASELINE_BEST_OTHER)
        return check_best_other(claim, row, error);
    if ((rule == BL_BASELINE_NAMED) != (row->baseline != NULL))
        return refuse(error, "under \"named\" every row has a baseline, and under \"none\" no row");
    return BL_OK;
}

static void sum_up(bl_proven_table *table) {
    double logarithms = 0;
    size_t pairs = 0;
    for (size_t i = 0; i < table->row_count; i++) {
        const bl_table_row *row = &table->rows[i];
        if (row->baseline) {
            logarithms += log(row->speedup);
            table->worst = pairs++ ? BL_MIN(table->worst, row->speedup) : row->speedup;
            table->losses += row->loses;
        }
    }
    table->unpaired = table->row_count - pairs;
    table->speedup = pairs ? exp(logarithms / (double)pairs) : 0;
}

static bl_status check_rows(claiming *claim, const cJSON *list, bl_error *error) {
    bl_proven_table *table = claim->table;
    /* Each row takes a group, so the one after that many fails. */
    bl_table_row *rows = bl_arena_alloc(claim->check->arena, table->run_count + 1, sizeof *rows);
    table->rows = rows;
    BL_TRY(check_groups(claim, error));
    for (const cJSON *object = list->child; object; object = object->next)
        BL_TRY(check_row(claim, object, &rows[table->row_count++], error));
    claim->check->about = BL_ABOUT_NOTHING;
    if (claim->claimed.count != claim->starts.count)
        return refuse(error, "the table holds runs of a group that its claim has no row for");
    sum_up(table);
    return BL_OK;
}

static bool read_baseline(bl_slice name, bl_baseline *baseline) {
    for (*baseline = BL_BASELINE_NONE; *baseline <= BL_BASELINE_BEST_OTHER; ++*baseline)
        if (bl_slice_is(name, bl_baseline_name(*baseline)))
            return true;
    return false;
}

bl_status bl_check_claim(bl_check *check, const cJSON *claim, const bl_proven_standings *standings,
                         bl_proven_table *table, bl_error *error) {
    bl_slice baseline = {0};
    bl_hash named = {0};
    const cJSON *rows = NULL;
    const bl_member members[] = {
        {.key = "baseline", .type = BL_MEMBER_TEXT, .into = &baseline},
        {.key = "standings", .type = BL_MEMBER_DIGEST, .into = &named},
        {.key = "rows", .type = BL_MEMBER_LIST, .into = (void *)&rows},
        {0},
    };
    claiming state = {
        .check = check, .table = table, .positions = bl_policy_by_index(standings->spec.policy)};
    check->about = BL_ABOUT_NOTHING;
    BL_TRY(bl_members_read(claim, "the claim", members, error));
    if (!read_baseline(baseline, &table->baseline))
        return refuse(error, "the claim's baseline is not none, named or best-other");
    if (!bl_hash_equal(&named, &standings->digest))
        return refuse(error, "the claim names another Standings entry than the table holds");
    if (table->baseline == BL_BASELINE_BEST_OTHER && !state.positions)
        return refuse(error, "\"best-other\" needs the positions of ranking-v2");
    table->digest = bl_json_hash(claim);
    state.sorted = (const bl_table_run **)bl_arena_alloc(check->arena, table->run_count,
                                                         sizeof(const bl_table_run *));
    bl_status status = check_rows(&state, rows, error);
    bl_map_free(&state.places);
    bl_map_free(&state.starts);
    bl_map_free(&state.claimed);
    return status;
}
