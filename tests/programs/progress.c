/* Reports progress twice, far enough apart for a bar to be drawn. */
#include "cli/output.h"

#include <unistd.h>

int main(void) {
    cli_progress(0, 2, "none");
    usleep(110000);
    cli_progress(1, 2, "half\033");
    cli_note("done");
    return 0;
}
