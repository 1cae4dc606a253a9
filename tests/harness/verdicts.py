"""Every case that the verifiers must agree on, and what each must say of it."""

import functools

import pytest

from . import forged_ranks, forged_signatures, forged_tables, forgeries

SCHEMA_FINDINGS = ("invalid", "unknown-field", "unknown-kind")


@functools.cache
def cases():
    groups = (*forged_ranks.GROUPS, *forged_signatures.GROUPS, *forged_tables.GROUPS)
    return [*forgeries.cases(), *(each for group in groups for each in group())]


def named(name):
    return next(case for case in cases() if case.name == name)


def check_facts(case, signers, table, text):
    """`signers` and `table` are as in the JSON report, and `text` is all that the verifier said."""
    members = "fingerprint", "name", "index", "witnessed"
    assert tuple(tuple(signer[name] for name in members) for signer in signers or ()) == case.signers
    members = "baseline", "rows", "unpaired", "speedup", "worst", "losses"
    figures = table and tuple(table[name] for name in members)
    assert figures == (case.table and pytest.approx(case.table, rel=1e-12))
    assert case.both_say in text
    assert not case.neither_says or case.neither_says not in text
