/* Asking a server about one record, so that a citer need not copy a whole log. */
#ifndef BL_REMOTE_FETCH_PROOF_H
#define BL_REMOTE_FETCH_PROOF_H

#include "remote/remote.h"

/* Each answer is checked: it holds under the remote's trust, its subject is the record that `ref`
 * means, and its head is the log's latest. `*result` is NULL where only the whole log can tell: for
 * a name or a prefix, which may be ambiguous, and where the site has no API or says that it has no
 * answer. BL_NO "wrong-answer", or as bl_verify and bl_remote_confirm fail. */

/* The result of bl_cite_check, accessed at `now`. */
BL_MUST_USE bl_status bl_fetch_citation(bl_remote *remote, bl_arena *arena, const char *ref,
                                        uint64_t now, cJSON **result, bl_error *error);

/* The result of bl_query_prove, and the record's credit as far as query/credit.h can tell it
 * without an implementation. */
BL_MUST_USE bl_status bl_fetch_proof(bl_remote *remote, bl_arena *arena, const char *ref,
                                     cJSON **result, cJSON **credit, bl_error *error);

#endif
