/* JSON numbers, read and written the same in every locale. */
#ifndef BL_JSON_NUMBER_H
#define BL_JSON_NUMBER_H

#include "base/bytes.h"

/* RFC 8259, 6. Refuses a number that is too large for a double. */
bool bl_take_number(bl_slice *cursor, double *number);

/* RFC 8785, 3.2.2.3: the shortest text that reads back as the finite `number`. */
void bl_buf_add_number(bl_buf *buf, double number);

#endif
