"""Cases that repeat one another run weekly. A sample of them runs on every change."""

import pytest


def weekly_unless(is_in_sample, *values, id):
    return pytest.param(*values, id=id, marks=[] if is_in_sample else pytest.mark.weekly)
