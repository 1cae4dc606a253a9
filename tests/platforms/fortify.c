/* Debian's static libsodium and libcrypto were built against glibc, and call its checked forms of
 * these functions. With them, those archives link with musl. */
#include <stddef.h>
#include <string.h>
#include <unistd.h>

// NOLINTBEGIN
void *__memcpy_chk(void *to, const void *from, size_t size, size_t room);
void *__memset_chk(void *to, int byte, size_t size, size_t room);
void __explicit_bzero_chk(void *to, size_t size, size_t room);

void *__memcpy_chk(void *to, const void *from, size_t size, size_t room) {
    return size <= room ? memcpy(to, from, size) : (_exit(99), NULL);
}

void *__memset_chk(void *to, int byte, size_t size, size_t room) {
    return size <= room ? memset(to, byte, size) : (_exit(99), NULL);
}

void __explicit_bzero_chk(void *to, size_t size, size_t room) {
    (void)__memset_chk(to, 0, size, room);
}
// NOLINTEND
