"""Importing this loads the booster's machine code, which must happen before confinement.

Numba keeps that code as pickles, so no submission may be able to write where it is kept.
"""

import gbcourse.estimators  # noqa: F401
from gbcourse._numerics.warm_up import compile_booster

compile_booster()
