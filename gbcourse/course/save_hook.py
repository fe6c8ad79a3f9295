"""Save an explorer as its picture, so that a reopened notebook shows no widget error.

An explorer's output holds a live widget view and a PNG. The view dies with its kernel, and
JupyterLab would then show "model not found" in place of the PNG. This module is a Jupyter Server
extension, switched on by the file in `jupyter-config/` that is installed with the package. Jupyter
reads such files in order, so its name must sort before that of the one which switches it off.
"""

from typing import Any

from gbteach.authoring.widget_views import drop_widget_views


def uses_gbcourse(notebook: dict[str, Any]) -> bool:
    """Say whether any code cell names this package."""
    return any(
        cell["cell_type"] == "code" and "gbcourse" in "".join(cell["source"])
        for cell in notebook.get("cells", [])
    )


def before_save(model: dict[str, Any], **_: Any) -> None:
    """Edit the copy on its way to disk; the sliders on screen stay live."""
    # The server saves every notebook of its user, and the others are not ours to change.
    if model["type"] == "notebook" and uses_gbcourse(model["content"]):
        drop_widget_views(model["content"])


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    # Registering adds to the user's own `pre_save_hook`; setting that option would replace it.
    server.contents_manager.register_pre_save_hook(before_save)
