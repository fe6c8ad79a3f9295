"""The course as files: finding the notebooks, delivering them, and storing their outputs."""

# The order of a threaded sum depends on the number of cores, and with it the last digits.
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)


class CourseError(Exception):
    """A command cannot go on, for a reason that its user can put right."""
