"""Tell a student what is in their copy of the course, and open it."""

import os
from pathlib import Path

from gbteach.copies.folder import REPLACED, Action


def describe(report: list[tuple[Action, str]], folder: Path) -> str:
    """Count the notebooks that need no attention, and name the others."""
    groups = {kind: [line for action, line in report if action is kind] for kind in Action}
    counts = [f"{k.value}: {len(groups.pop(k))}." for k in (Action.COPIED, Action.CURRENT)]
    lines = [f"Your copy of the course is in {folder}", " ".join(counts)]
    for action, group in groups.items():
        if group:
            lines += [f"{action.value}:", *(f"  {line}" for line in group)]
    if groups[Action.UPDATED] or groups[Action.REMOVED]:
        lines.append(f"The earlier files, with their outputs, are in {folder / REPLACED}")
    return "\n".join(lines)


def launch(folder: Path, lesson: str, jupyter_options: list[str]) -> None:
    """Serve `folder` in JupyterLab, open on `lesson`, until the user stops it."""
    from jupyterlab.labapp import LabApp  # slow to import, and --no-launch does not need it

    os.chdir(folder)
    LabApp.launch_instance(
        argv=[
            f"--ServerApp.root_dir={folder}",
            f"--LabApp.default_url=/lab/tree/{lesson}",
            *jupyter_options,
        ]
    )
