/* What LMDB needs of the machine: a local file system, and process IDs that differ. */
#ifndef BL_STORE_MACHINE_H
#define BL_STORE_MACHINE_H

#include <stdbool.h>

/* The name of the network file system that `path` lies on, or NULL. */
const char *bl_network_file_system(const char *path);

/* LMDB tells readers apart by process ID, which two containers may share. Opening a store then
 * fails with BL_TROUBLE "pid-taken", unless `renew` returns true in a process with another ID. For
 * a program that has no other thread while it opens one. */
void bl_on_pid_taken(bool (*renew)(void));

/* For the store's own files. */
bool bl_renew_pid(void);

#endif
