#include "import/warnings.h"

#include "base/clock.h"
#include "record/rank.h"

void bl_warnings_add(bl_problems *warnings, const bl_record *record, const bl_derived *derived,
                     bl_place place) {
    if (!bl_kind_is_run(record->kind))
        return;
    const bl_score *score = &derived->facts.run;
    bl_group_member member = bl_group_member_from(BL_POLICY_LATEST, score, &record->digest, 0);
    const char *reason = member.kernel ? bl_unranked_reason(&member) : NULL;
    if (reason)
        bl_problems_add_at(warnings, bl_unranked_code(&member), place, "%s will have no rank: %s",
                           record->name, reason);
    if ((score->flags & BL_SCORE_INTERVAL) && score->low > score->high)
        bl_problems_add_at(warnings, "reversed-interval", place,
                           "%s has a reversed confidence95, from %.0f down to %.0f ns, which "
                           "counts for nothing; give the low end first",
                           record->name, score->low, score->high);
    if (score->observed_seconds > 0 && bl_time_is_ahead((uint64_t)score->observed_seconds))
        bl_problems_add_at(warnings, "future", place,
                           "%s was observed at %s, which is in the future; check the date and "
                           "its time zone",
                           record->name, bl_json_text(record->spec, "observedAt"));
}
