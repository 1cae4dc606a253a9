"""What the tests share.

programs   runs benchlog and other programs, in the foreground or the background
logs       a log on disk, driven through benchlog
fiction    builders of fictional manifests
reference  RFC 8785 and RFC 6962 in Python, sharing nothing with the code under test
"""

from .logs import Log
from .programs import (
    BENCHLOG,
    BUILD,
    EXAMPLES,
    ROOT,
    SANITIZE,
    VERIFY,
    Process,
    benchlog,
    benchlog_verify,
    free_port,
    run,
    wait_until,
)
