/* Signed tree heads: c2sp.org/tlog-checkpoint and c2sp.org/tlog-cosignature. */
#ifndef BL_TLOG_CHECKPOINT_H
#define BL_TLOG_CHECKPOINT_H

#include "base/arena.h"
#include "tlog/key.h"
#include "tlog/merkle.h"

#define BL_NOTE_MAX ((size_t)1 << 20)

/* Every slice points into `note`. */
typedef struct {
    bl_slice note;       /* all of it */
    bl_slice text;       /* what is signed */
    bl_slice signatures; /* the lines after the blank one */
    bl_slice origin;
    bl_tree tree;
} bl_checkpoint;

/* Reads the form alone; nothing in it is trusted before bl_trust_check. BL_NO "checkpoint". */
BL_MUST_USE bl_status bl_checkpoint_parse(bl_slice note, bl_checkpoint *checkpoint,
                                          bl_error *error);

/* One of a note's signature lines, read and not verified. */
typedef struct {
    bl_slice whole, name; /* `whole` has its newline */
    uint64_t id;
    bl_slice body; /* what follows the id, in `scratch` */
} bl_signature_line;

bool bl_take_signature(bl_slice *cursor, bl_buf *scratch, bl_signature_line *line);

/* Undoes what editors and mail do to a file that ends in a note: a byte order mark, CRLF, and
 * blank lines or a lost newline at either end. */
bl_slice bl_note_restore(bl_arena *arena, bl_slice saved);

/* Adds the note for `tree`, signed by every key of the ring, whose name is the origin. */
BL_MUST_USE bl_status bl_checkpoint_sign(const bl_keyring *ring, const bl_tree *tree, bl_buf *note,
                                         bl_error *error);

/* Adds a cosignature line for every key of a witness's ring. */
BL_MUST_USE bl_status bl_checkpoint_cosign(const bl_keyring *ring, const bl_checkpoint *checkpoint,
                                           uint64_t time, bl_buf *lines, bl_error *error);

typedef struct {
    bool present;
    bl_slice line; /* with its newline */
    uint64_t time; /* of a cosignature */
} bl_signature;

/* Looks for the signature or cosignature of `key`. BL_NO "signature" if a line bears the key's
 * name and id and does not verify. A log key counts only for the origin that it names. */
BL_MUST_USE bl_status bl_checkpoint_signature(const bl_checkpoint *checkpoint, const bl_vkey *key,
                                              bl_signature *signature, bl_error *error);

#endif
