/* LMDB would take the machine's page size for the file's, and tapes fill only pages of 4 KiB. It
 * has no call to choose, but it obeys what the file says. */
#include "store/first_pages.h"

#include "base/file.h"

#include <errno.h>
#include <lmdb.h>
#include <sys/stat.h>
#include <unistd.h>

_Static_assert(MDB_VERSION_MAJOR == 0 && MDB_VERSION_MINOR == 9, "logs have LMDB 0.9's format");

#define PAGE_SIZE_IN_FILE 4096
#define LARGEST_PAGE 65536
#define SECTOR 512
#define META_FLAG 0x08
#define DATA_VERSION 1
#define NO_PAGE SIZE_MAX

typedef struct {
    uint32_t page_size; /* in the table of free pages */
    uint16_t flags, depth;
    size_t branch_pages, leaf_pages, overflow_pages, entries, root;
} table;

/* A page's header, and MDB_meta. The rest of the page is zero. */
typedef struct {
    size_t number;
    uint16_t padding, flags, lower, upper;
    uint32_t magic, version;
    size_t address, map_size;
    table free_pages, main;
    size_t last_page, commit;
} meta_page;

/* Earlier releases let LMDB write both pages in place, and a crash may have left any of their
 * sectors. */
static bool holds_no_commit(bl_slice file) {
    for (bl_slice sector; file.size > 0 && bl_take(&file, BL_MIN(file.size, SECTOR), &sector);) {
        meta_page page = {0};
        if (sector.size >= sizeof page)
            memcpy(&page, sector.data, sizeof page);
        for (size_t i = page.magic == BL_LMDB_MAGIC ? offsetof(meta_page, commit) : 0;
             i < sector.size; i++)
            if (sector.data[i] != 0)
                return false;
    }
    return true;
}

/* A link is left alone, since it may lead to a volume that is not mounted. */
static bool is_unfinished(const char *path, const struct stat *about) {
    bl_buf file = {0};
    bl_error ignored;
    bool unfinished = S_ISREG(about->st_mode) && about->st_size <= (off_t)2 * LARGEST_PAGE &&
                      bl_file_read(path, (size_t)2 * LARGEST_PAGE, &file, &ignored) == BL_OK &&
                      holds_no_commit(bl_buf_slice(&file));
    bl_buf_free(&file);
    return unfinished;
}

bl_status bl_first_pages_write(const char *path, bl_error *error) {
    struct stat about;
    bool present = lstat(path, &about) == 0;
    if (present ? !is_unfinished(path, &about) : errno != ENOENT)
        return BL_OK;
    if (present && unlink(path) != 0)
        return bl_fail_errno(error, "cannot remove %s", path);
    char pages[2][PAGE_SIZE_IN_FILE] = {0};
    for (size_t number = 0; number < BL_COUNT(pages); number++) {
        meta_page page = {
            .number = number,
            .flags = META_FLAG,
            .magic = BL_LMDB_MAGIC,
            .version = DATA_VERSION,
            .map_size = sizeof pages,
            .free_pages = {.page_size = PAGE_SIZE_IN_FILE,
                           .flags = MDB_INTEGERKEY,
                           .root = NO_PAGE},
            .main = {.root = NO_PAGE},
            .last_page = BL_COUNT(pages) - 1,
        };
        memcpy(pages[number], &page, sizeof page);
    }
    return bl_file_write(path, (bl_slice){(const char *)pages, sizeof pages}, BL_FILE_REPLACE, 0666,
                         error);
}
