"""Cases that repeat one another run weekly. A sample of them runs on every change."""

import pytest


def weekly_unless(is_in_sample, *values, id):
    return pytest.param(*values, id=id, marks=[] if is_in_sample else pytest.mark.weekly)


def mostly_weekly(cases, every):
    """Only every so many of these cases, each a tuple of values, are in the sample."""
    return [weekly_unless(n % every == 0, *case, id=None) for n, case in enumerate(cases)]
