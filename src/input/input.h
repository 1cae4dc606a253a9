/* From what importers have to records.
 *
 * A reader cuts a stream into documents, which is quick and done in order. Unpacking a document
 * into records is the costly part; it is pure, so any thread may do it. */
#ifndef BL_INPUT_INPUT_H
#define BL_INPUT_INPUT_H

#include "record/record.h"
#include "json/read.h"

/* Bytes from anywhere. `read` gives 0 bytes only at the end. */
typedef struct {
    const char *name;
    uint64_t size; /* 0 if unknown */
    bl_status (*read)(void *context, char *bytes, size_t room, size_t *got, bl_error *error);
    void (*close)(void *context);
    void *context;
} bl_source;

/* "-" is standard input. `path` must outlive the source. */
BL_MUST_USE bl_status bl_source_open_file(const char *path, bl_source *source, bl_error *error);
bl_source bl_source_open_bytes(const char *name, bl_slice bytes);
void bl_source_close(bl_source *source);

typedef BL_VECTOR(const char *) bl_paths;

/* Adds `path`, or for a folder the files below it, sorted, less hidden ones. */
BL_MUST_USE bl_status bl_paths_add(bl_arena *arena, bl_paths *paths, const char *path,
                                   bl_error *error);

typedef enum { BL_DOCUMENT_END, BL_DOCUMENT_JSON, BL_DOCUMENT_YAML, BL_DOCUMENT_PAGE } bl_syntax;

typedef struct {
    bl_syntax syntax;
    bl_place place;
    bl_slice text; /* not yet parsed */
    size_t weight; /* about how many bytes of the arena it holds */
    bool tolerant; /* see bl_reader_tolerate */
} bl_document;

typedef struct bl_reader bl_reader;

/* Tells compression and syntax by content. `limit` bounds the bytes after decompression, or is 0.
 * The source stays the caller's. */
bl_reader *bl_reader_new(const bl_source *source, uint64_t limit);

/* For auditors: makes valid manifests yield records even where a claim beside them is false. */
void bl_reader_tolerate(bl_reader *reader);

/* Puts the next document in the arena. BL_NO means that the rest of the stream cannot be read. Its
 * code is "too-large" past `limit`, and "damaged" if the documents before it are in doubt too. */
BL_MUST_USE bl_status bl_reader_next(bl_reader *reader, bl_arena *arena, bl_document *document,
                                     bl_error *error);

/* Before the first document: all of a stream's text, or more than BL_DOCUMENT_MAX bytes of it, good
 * until the next call. It is empty if the stream cannot be read that far. */
bl_slice bl_reader_peek(bl_reader *reader);

/* How many of the source's bytes have been taken. */
uint64_t bl_reader_position(const bl_reader *reader);
void bl_reader_free(bl_reader *reader);

/* What a page or an export row says of a record beyond its manifest. Texts are NULL if absent. */
typedef struct {
    bool page;
    bool contradicted;                /* only from a tolerant reader */
    const char *digest, *measurement; /* as a page prints them; both agree with the manifest */
    const char *comparison_key; /* or a serving run's cohort key; a page prints only a prefix */
    const char *row_id, *supersedes_id, *retracted_at, *retraction_reason;
} bl_claims;

/* Only the last record of a row or a page, its subject, has claims. */
typedef struct bl_item {
    struct bl_item *next;
    bl_record record;
    uint64_t line;
    bl_claims claims;
} bl_item;

/* The document's records in the order of appending, or NULL. A manifest, or a bundle as a whole,
 * that has a problem yields none. Claims that its manifests alone can contradict are checked
 * here, under the code "claim". */
bl_item *bl_document_unpack(bl_arena *arena, const bl_document *document, bl_problems *problems);

/* The refusal for an input that yielded neither a record nor a problem. */
void bl_input_refuse_empty(const char *name, bl_problems *problems);

typedef bl_status bl_item_visitor(void *context, const char *file, const bl_item *item,
                                  bl_error *error);

/* All of the above on one thread: visits each record in order. What is wrong with the input goes
 * to `problems`; only trouble, or the visitor's failure, is an error. */
BL_MUST_USE bl_status bl_reader_each(bl_reader *reader, bl_item_visitor *visit, void *context,
                                     bl_problems *problems, bl_error *error);

#endif
