/* How calls end. Part of the public header, so it includes nothing. */
#ifndef BL_BASE_STATUS_H
#define BL_BASE_STATUS_H

#define BL_MUST_USE __attribute__((warn_unused_result))

/* How a call ended. The values are also the programs' exit codes. */
typedef enum {
    BL_OK = 0,
    BL_NO = 1,      /* refused input, a failed check, not found */
    BL_USAGE = 2,   /* the call itself is wrong */
    BL_TROUBLE = 3, /* could not tell: I/O, network, no key */
} bl_status;

/* Filled by every call that does not return BL_OK. */
typedef struct {
    bl_status status;
    char code[32];      /* stable, for programs: "not-found" */
    char message[1024]; /* for people: the place, the cause and the way out */
} bl_error;

#endif
