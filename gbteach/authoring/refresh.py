"""Run a lesson and store its outputs, ready to commit."""

import os
import re
import subprocess
from pathlib import Path

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from gbteach.authoring.handout import as_bytes, read_source
from gbteach.authoring.widget_views import drop_widget_views
from gbteach.course import ONE_THREAD, CourseError, authors_folder
from gbteach.files import find_name, lessons

CELL_TIMEOUT_SECONDS = 180

# No version numbers: the file must not change with the machine that ran it.
METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"file_extension": ".py", "name": "python", "pygments_lexer": "ipython3"},
}
_TRACES_OF_A_SESSION = ("execution", "ExecuteTime", "collapsed", "scrolled", "trusted")


def find_lesson(name: str) -> Path:
    """Return the lesson meant by a path, a name (`02_learning_rate`) or a number (`2`)."""
    if Path(name).is_file():
        return Path(name)
    folder = authors_folder()
    return folder / find_name(name, [lesson.name for lesson in lessons(folder)])


def refresh(lesson: Path) -> bool:
    """Run `lesson` in a new kernel, store its outputs, and say whether the file changed.

    Raises `CourseError`, and leaves the file as it was, if a cell fails.
    """
    before = lesson.read_bytes()
    notebook = read_source(lesson)
    _run(notebook, lesson)
    _tidy(notebook)
    after = as_bytes(notebook)
    if lesson.read_bytes() != before:
        raise CourseError(f"{lesson.name} was edited while it ran, so its outputs were not stored")
    if after != before:
        lesson.write_bytes(after)
    return after != before


def _run(notebook: NotebookNode, lesson: Path) -> None:
    # With no kernel folders to search, "python3" can only mean the Python that is running now.
    kernel = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(
        notebook,
        km=kernel,
        timeout=CELL_TIMEOUT_SECONDS,
        record_timing=False,
        store_widget_state=False,
        force_raise_errors=True,
    )
    try:
        client.execute(
            cwd=str(lesson.parent),
            env=os.environ | ONE_THREAD,
            stderr=subprocess.DEVNULL,  # the kernel's own log; what a cell writes is still stored
            cleanup_kc=True,
        )
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        without_colours = re.sub(r"\x1b\[[\d;]*m", "", str(error))
        raise CourseError(f"{lesson.name} failed and is unchanged.\n{without_colours}") from error


def _tidy(notebook: NotebookNode) -> None:
    notebook.metadata.pop("widgets", None)
    notebook.metadata.update(METADATA)
    drop_widget_views(notebook)
    for cell in notebook.cells:
        for key in _TRACES_OF_A_SESSION:
            cell.metadata.pop(key, None)
        if cell.cell_type == "code":
            cell.outputs = _join_streams(cell.outputs)


def _join_streams(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Join printed text that arrived in pieces: where it is cut depends on timing."""
    joined: list[NotebookNode] = []
    for output in outputs:
        if joined and output.output_type == "stream" and joined[-1].get("name") == output.name:
            joined[-1].text += output.text
        else:
            joined.append(output)
    return joined
