#include "store/machine.h"

#include "base/error.h"

#include <stdint.h>
#include <sys/vfs.h>

static bool (*renew_pid)(void);

const char *bl_network_file_system(const char *path) {
    static const struct {
        uint32_t type;
        const char *name;
    } shared[] = {
        {0x00006969, "NFS"},    {0x0BD00BD0, "Lustre"}, {0x47504653, "GPFS"},
        {0x19830326, "BeeGFS"}, {0x00C36400, "CephFS"}, {0xFF534D42, "SMB"},
        {0xFE534D42, "SMB"},    {0xAAD7AAEA, "PanFS"},  {0x18031977, "WekaFS"},
        {0x5346414F, "AFS"},    {0x01021997, "9P"},     {0x01161970, "GFS2"},
        {0x7461636F, "OCFS2"},
    };
    struct statfs about;
    if (statfs(path, &about) != 0)
        return NULL;
    for (size_t i = 0; i < BL_COUNT(shared); i++)
        if ((uint32_t)about.f_type == shared[i].type)
            return shared[i].name;
    return NULL;
}

void bl_on_pid_taken(bool (*renew)(void)) {
    renew_pid = renew;
}

bool bl_renew_pid(void) {
    return renew_pid && renew_pid();
}
