/* Checks, offline, any file that the log gives out. spec/verifying.md lists the checks in order. */
#ifndef BL_VERIFY_VERIFY_H
#define BL_VERIFY_VERIFY_H

#include "record/remark.h"
#include "record/report.h"
#include "tlog/trust.h"
#include "json/read.h"

typedef enum {
    BL_FORMAT_OTHER,
    BL_FORMAT_CITATION,
    BL_FORMAT_INCLUSION, /* a .tlog-proof */
    BL_FORMAT_CONSISTENCY,
    BL_FORMAT_EVIDENCE,
    BL_FORMAT_CHECKPOINT,
} bl_format;

/* What the file calls itself, of any version. Nothing beyond BL_DOCUMENT_MAX is one of these. */
bl_format bl_format_of(bl_slice file);

typedef struct {
    const bl_trust *trust;
    uint64_t expect_rank; /* if not 0, anything but a citation that proves this rank is a fault */
    bool with_log;        /* the caller goes on to compare the file with the log as it is now */
} bl_verify_options;

/* What a file proves. Pointers lead into the arena. Unless the file holds, all but `format` and
 * `facts` is zero. */
typedef struct {
    bl_format format;
    const cJSON *json;        /* the file itself, or NULL if it is not JSON */
    bl_checkpoint checkpoint; /* of a consistency proof, the newer one */
    bl_assurance assurance;
    bl_tree older; /* of a consistency proof */

    /* Of a citation or an inclusion proof. */
    bl_record subject;
    uint64_t index;

    /* Of the citation of a run. A Correction or a standing makes the state known. */
    bool state_known;
    bl_state state;
    uint64_t standing_size; /* at which the log asserts state and rank; 0 without a standing */
    uint64_t first_index;   /* of its digest, by the standing's word; BL_NO_INDEX without one */
    uint64_t rank, of;      /* 0 if it asserts none, or a Correction has overridden it */

    /* The file's object in the report, which says the same in JSON. The caller may add fields. */
    cJSON *facts;
} bl_verified;

/* Starts the report's section for the file `name`, and adds a line for each check and for what is
 * not checked. It stops at the first fault, which it also returns, as BL_NO. Evidence of a fork or
 * a rollback always ends in a fault. `report` may be NULL. */
BL_MUST_USE bl_status bl_verify(bl_arena *arena, bl_slice file, const char *name,
                                const bl_verify_options *options, bl_report *report,
                                bl_verified *verified, bl_error *error);

#endif
