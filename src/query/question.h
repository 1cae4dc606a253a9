/* What people type when they ask a question. */
#ifndef BL_QUERY_QUESTION_H
#define BL_QUERY_QUESTION_H

#include "base/arena.h"

/* "RMSNorm B200" for "what is the fastest RMSNorm on a B200?". Gives `text` itself, which may be
 * NULL, if it has no word to drop or no other word. */
const char *bl_question_keywords(bl_arena *arena, const char *text);

#endif
