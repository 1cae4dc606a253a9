#include "verify/state.h"

#include "base/text.h"
#include "record/facts.h"
#include "record/rank.h"
#include "verify/members.h"
#include "verify/readable.h"
#include "json/write.h"

typedef struct {
    bl_proven standings, row;
    bool understood;     /* the row's index and state */
    bool readable;       /* its rank too */
    bl_group_member run; /* as the row has it */
} standing;

static bl_status contradiction(bl_error *error, const char *cause) {
    return bl_fail(error, BL_NO, BL_E_STANDING, "%s", cause);
}

static bool read_state(const cJSON *row, bl_state *state) {
    const char *name = bl_json_text(row, "state");
    for (*state = BL_STATE_ACTIVE; name && *state <= BL_STATE_RETRACTED; ++*state)
        if (strcmp(name, bl_state_name(*state)) == 0)
            return true;
    return false;
}

/* The log's word is taken for index, state, rank and of. All else in a row follows from those and
 * the run, so the row is built again and compared. */
static bl_status check_row(bl_check *check, standing *s, uint64_t count, bl_error *error) {
    const cJSON *row = s->row.value;
    uint64_t rank = 0, of = 0;
    bl_record run = check->proven.subject;
    s->readable = bl_run_readable(&run);
    if (s->readable && run.kind == BL_KIND_RUN)
        run.group = bl_run_group(check->arena, &run);
    if (s->readable)
        s->run = bl_group_member_of(&run, 0);
    s->run.index = UINT64_MAX;
    (void)bl_json_as_uint(bl_json_get(row, "index"), &s->run.index);
    if (s->run.index > check->proven.index || s->run.index >= s->standings.index)
        return contradiction(error, "the row's index cannot be that of the run's first entry");
    if (!read_state(row, &s->run.state))
        return contradiction(error, "the row's state is not active, superseded or retracted");
    if (!s->readable)
        return BL_OK;
    if (!bl_unranked_reason(&s->run)) {
        (void)bl_json_as_uint(bl_json_get(row, "rank"), &rank);
        (void)bl_json_as_uint(bl_json_get(row, "of"), &of);
        if (rank == 0 || rank > of || of > count)
            return contradiction(error,
                                 "the run should have a rank, and the row has no possible one");
    }
    s->run.rank = (uint32_t)rank;
    s->run.of = (uint32_t)of;
    bl_hash given = bl_json_hash(row), due = bl_json_hash(bl_standings_row(check->arena, &s->run));
    if (!bl_hash_equal(&given, &due))
        return contradiction(error, "the log signed a row that the run's manifest contradicts");
    return BL_OK;
}

static bl_status check_rows(bl_check *check, standing *s, const bl_record *standings,
                            bl_error *error) {
    const bl_record *subject = &check->proven.subject;
    uint64_t size = 0;
    bl_tree rows = {0};
    bl_hash digest = {0};
    if (!bl_standings_read(standings, &size, &rows))
        return contradiction(error, "the Standings entry lacks its size, count or root");
    if (size != s->standings.index || rows.size > size)
        return contradiction(error, "a Standings entry's size must be its own index, and its count "
                                    "no more than that");
    bl_buf row = {0};
    bl_json_write_canonical(&row, s->row.value);
    bl_hash leaf = bl_leaf_hash(bl_arena_adopt(check->arena, &row));
    if (bl_inclusion_check(&s->row.proof, &rows, s->row.index, &leaf, error) != BL_OK)
        return contradiction(error, "the row is not one of those that the Standings entry signs");
    (void)bl_json_as_digest(bl_json_get(s->row.value, "digest"), &digest);
    if (!bl_hash_equal(&digest, &subject->digest))
        return contradiction(error, "the row is another run's");
    s->understood = true;
    return check_row(check, s, rows.size, error);
}

static bl_status check_standing(bl_check *check, const cJSON *object, standing *s,
                                bl_error *error) {
    const bl_member members[] = {
        {"index", BL_MEMBER_WHOLE, &s->standings.index},
        {"manifest", BL_MEMBER_OBJECT, (void *)&s->standings.value},
        {"proof", BL_MEMBER_PROOF, &s->standings.proof},
        {"row", BL_MEMBER_OBJECT, (void *)&s->row.value},
        {"rowIndex", BL_MEMBER_WHOLE, &s->row.index},
        {"rowProof", BL_MEMBER_PROOF, &s->row.proof},
        {0},
    };
    bl_record standings;
    BL_TRY(bl_members_read(object, "the standing", members, error));
    BL_TRY(bl_check_manifest(check, &s->standings, &standings, error));
    const char *policy = bl_json_text(standings.manifest, "spec.policy");
    if (standings.kind != BL_KIND_STANDINGS || !policy)
        return contradiction(error, "the standing's entry is not a Standings entry");
    if (strcmp(policy, BL_POLICY) == 0)
        return check_rows(check, s, &standings, error);
    bl_check_say(check, BL_UNCHECKED, "standing",
                 "its policy is \"%s\", and this version knows only " BL_POLICY, policy);
    return BL_OK;
}

/* The state that the Corrections below `size` give, and the one that settles it. */
static bl_state state_at(const bl_logged_correction *corrections, size_t count, uint64_t size,
                         const bl_logged_correction **cause) {
    bl_state state = BL_STATE_ACTIVE;
    for (size_t i = 0; i < count; i++) {
        bl_state after = bl_state_after(state, corrections[i].record);
        if (corrections[i].index < size && after != state) {
            state = after;
            *cause = &corrections[i];
        }
    }
    return state;
}

static void say_state(bl_check *check, const bl_logged_correction *cause) {
    const bl_verified *proven = &check->proven;
    const char *state = bl_state_name(proven->state);
    const char *reason = cause ? bl_json_text(cause->record->manifest, "spec.reason") : NULL;
    const bl_hash *by = cause ? bl_record_reference(cause->record, BL_ROLE_REPLACEMENT) : NULL;
    if (cause)
        bl_check_say(check, BL_CHECKED, "state", "%s, by the Correction at index %s", state,
                     bl_grouped(cause->index).text);
    else if (proven->state_known)
        bl_check_say(check, BL_CHECKED, "state", "the log asserts that the run was %s at size %s",
                     state, bl_grouped(proven->standing_size).text);
    else if (!check->options->with_log)
        bl_check_say(check, BL_UNCHECKED, "state",
                     "unknown: this file cannot show a rank or rule out a retraction");
    if (proven->state != BL_STATE_ACTIVE)
        bl_check_say(check, BL_FINDING, state, "this run was %s%s%s%s%s", state, by ? " by " : "",
                     by ? bl_digest_text(by).text : "", reason ? ": " : "", reason ? reason : "");
}

static void say_first(bl_check *check) {
    const bl_verified *proven = &check->proven;
    if (proven->first_index < proven->index)
        bl_check_say(check, BL_FINDING, "relabel",
                     "the run was first logged at index %s, under other metadata; this entry's "
                     "title and authors are not the run's own",
                     bl_grouped(proven->first_index).text);
    else if (proven->first_index == BL_NO_INDEX && !check->options->with_log)
        bl_check_say(check, BL_UNCHECKED, "relabel",
                     "whose run this is: it may have been logged earlier, under another title "
                     "and other authors");
}

static void accept_row(bl_check *check, const bl_group_member *run) {
    bl_verified *proven = &check->proven;
    uint64_t later = proven->checkpoint.tree.size - proven->standing_size - 1;
    const char *when = bl_arena_printf(check->arena, "at size %s; %s later entr%s unchecked",
                                       bl_grouped(proven->standing_size).text,
                                       bl_grouped(later).text, later == 1 ? "y" : "ies");
    proven->rank = run->rank;
    proven->of = run->of;
    if (run->rank == 0) {
        bl_check_say(check, BL_CHECKED, "standing", "the log asserts no rank (%s) %s",
                     bl_unranked_reason(run), when);
        return;
    }
    bl_check_say(check, BL_CHECKED, "standing", "the log asserts rank %s of %s %s",
                 bl_grouped(run->rank).text, bl_grouped(run->of).text, when);
    bl_check_say(check, BL_UNCHECKED, "rank",
                 "that the log ranked honestly; `benchlog audit` recomputes its Standings");
}

bl_status bl_check_state(bl_check *check, const bl_logged_correction *corrections, size_t count,
                         const cJSON *object, bl_error *error) {
    bl_verified *proven = &check->proven;
    const bl_logged_correction *cause = NULL;
    standing s = {0};
    if (!bl_kind_is_run(proven->subject.kind) && object)
        return contradiction(error, "only a run has a standing");
    if (!bl_kind_is_run(proven->subject.kind))
        return BL_OK;
    if (object)
        BL_TRY(check_standing(check, object, &s, error));
    if (s.understood && state_at(corrections, count, s.standings.index, &cause) > s.run.state)
        return contradiction(error, "the log signed a row that hides an earlier Correction");

    bl_check_set_entry(check, proven->index, &proven->subject.digest);
    bl_state corrected = state_at(corrections, count, UINT64_MAX, &cause);
    proven->state = BL_MAX(corrected, s.run.state);
    proven->state_known = s.understood || cause;
    proven->standing_size = s.understood ? s.standings.index : 0;
    say_state(check, corrected == proven->state ? cause : NULL);
    proven->first_index = s.understood ? s.run.index : BL_NO_INDEX;
    say_first(check);
    if (!s.understood)
        return BL_OK;
    if (corrected > s.run.state)
        bl_check_say(check, BL_UNCHECKED, "standing",
                     "the row of size %s is out of date: the later Correction overrides it",
                     bl_grouped(proven->standing_size).text);
    else if (!s.readable)
        bl_check_say(check, BL_UNCHECKED, "standing",
                     "its rank: this version cannot read the run's measurement");
    else
        accept_row(check, &s.run);
    return BL_OK;
}
