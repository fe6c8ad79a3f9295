"""Time gbcourse beside its peers, one thread each, and print the ratios as Markdown tables.

python benchmarks/run.py [SECTION ...] [--seed 0]
"""

import argparse

import fitting
import grading
import predicting
import sliders
from threadpoolctl import threadpool_limits

SECTIONS = {
    "exact": fitting.exact,
    "losses": fitting.losses,
    "binned": fitting.binned,
    "max-features": fitting.max_features,
    "validation": fitting.validation,
    "ranking": fitting.ranking,
    "scaling": fitting.scaling,
    "predict": predicting.predict,
    "warm-start": predicting.warm_start,
    "sliders": sliders.every_explorer,
    "grading": grading.grade_a_class,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; default: all")
    parser.add_argument("--seed", type=int, default=0, help="draws the simulated tables")
    args = parser.parse_args()
    if unknown := set(args.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(unknown)}. Choose from {', '.join(SECTIONS)}.")
    with threadpool_limits(1):
        for name in args.sections or SECTIONS:
            SECTIONS[name](args.seed)


if __name__ == "__main__":
    main()
