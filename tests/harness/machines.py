"""Machines unlike this one."""

from .programs import BUILD


def machine(**settings):
    """The environment for a program under tests/fault/platform.c: machine(page_size=65536)."""
    names = {f"PLATFORM_{name.upper()}": value for name, value in settings.items()}
    return {"LD_PRELOAD": BUILD / "tests/fault/platform.so", **names}
