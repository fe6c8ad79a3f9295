"""Serve the marking screen on this computer only, at a secret address."""

import asyncio
import contextlib
import json
import secrets
import sys
import tempfile
import threading
import webbrowser
from pathlib import Path
from typing import Any

from tornado import httpserver, netutil, web

from gbteach.course import CourseError, assignments
from gbteach.gradebook.marking_file import DECIDED, editing
from gbteach.gradebook.own_assignments import COPIES
from gbteach.gradebook.platform_state import Platform
from gbteach.gradebook.reports import current_gradebook, write_reports
from gbteach.grading.store import STATE_FOLDER, Store
from gbteach.marking.screen import screen

PAUSE_SECONDS = 2  # the reports follow the marks once the instructor has paused for this long


class Session:
    def __init__(self, out: Path, solutions: Path) -> None:
        self.out, self.solutions = out, solutions
        self._timer = threading.Timer(PAUSE_SECONDS, self._report_or_complain)
        self._reporting = threading.Lock()
        self.guide_versions: dict[str, int] = {}  # those that the screen shows
        self._checks = {path: path.read_bytes() for path in (out / COPIES).glob("*/checks.py")}

    def require_same_release(self) -> None:
        if not self.guide_versions.items() <= Platform.load(self.out).guide_versions.items():
            raise CourseError("The marking guide has changed. Start gbcourse mark again.")
        if any(path.read_bytes() != loaded for path, loaded in self._checks.items()):
            raise CourseError("The exercises have changed. Start gbcourse mark again.")

    def report(self) -> str:
        self._timer.cancel()
        with self._reporting:
            self.require_same_release()
            return write_reports(Store(self.out, None), self.solutions)

    def report_soon(self) -> None:
        self._timer.cancel()
        self._timer = threading.Timer(PAUSE_SECONDS, self._report_or_complain)
        self._timer.start()

    def _report_or_complain(self) -> None:
        try:
            self.report()
        except CourseError as error:
            print(error, file=sys.stderr)


class Screen(web.RequestHandler):
    def initialize(self, session: Session) -> None:
        self.session = session

    def prepare(self) -> None:
        self.session.require_same_release()

    def get(self) -> None:
        store, platform = Store(self.session.out, None), Platform.load(self.session.out)
        book, nonce = current_gradebook(store, platform), secrets.token_urlsafe()
        known = [name for name in book.homeworks if name in assignments()]
        if not known:
            raise CourseError(f"{store.out} has no homework to mark.")
        homework = self.get_argument("homework", platform.homework)
        self.set_header("Cache-Control", "no-store")
        self.set_header(
            "Content-Security-Policy",
            f"default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; "
            "img-src data:; connect-src 'self'; base-uri 'none'; frame-ancestors 'none'",
        )
        homework = homework if homework in known else known[-1]
        self.write(screen(book, homework, known, self.session.solutions, nonce))

    def patch(self) -> None:
        """Take cells as [old, new]. A row that was changed elsewhere is sent back instead."""
        newer = {}
        with editing(self.session.out) as marking:
            for attempt, cells in json.loads(self.request.body).items():
                entry = marking.entry_for(attempt)
                if all(_is_among(entry[title], pair) for title, pair in cells.items()):
                    entry.update({title: cells[title][1] for title in DECIDED if title in cells})
                else:
                    newer[attempt] = {title: entry[title] for title in DECIDED}
        self.session.report_soon()
        self.write({"newer": newer, "files": sum(bool(e["file"]) for e in marking.entries)})

    def post(self) -> None:
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.write(self.session.report().encode(errors="backslashreplace"))

    def log_exception(self, kind: Any, error: Any, traceback: Any) -> None:
        if not isinstance(error, CourseError | OSError):
            super().log_exception(kind, error, traceback)

    def write_error(self, status_code: int, **details: Any) -> None:
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.write(str(details["exc_info"][1]))


def _is_among(cell: str, values: list[str]) -> bool:
    return cell.replace(",", ".") in (value.replace(",", ".") for value in values)  # 1,5 is 1.5


def mark(out: Path, solutions: Path, open_browser: bool) -> None:
    session = Session(out, solutions)
    session.report()
    session.guide_versions = Platform.load(out).guide_versions
    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(_serve(session, open_browser))
    print(f"\n{session.report()}")


async def _serve(session: Session, open_browser: bool) -> None:
    secret, sockets = secrets.token_hex(24), netutil.bind_sockets(0, "127.0.0.1")
    routes: Any = [(f"/{secret}/", Screen, {"session": session})]
    httpserver.HTTPServer(web.Application(routes, log_function=id)).add_sockets(sockets)
    address = f"http://127.0.0.1:{sockets[0].getsockname()[1]}/{secret}/"
    print(f"Marking at {address}\nEvery step is saved. Press Ctrl-C here to finish.", flush=True)
    # Other users can read a browser's command line, so it is given a private file that redirects.
    with tempfile.TemporaryDirectory(dir=session.out / STATE_FOLDER) as private:
        page = Path(private, "mark.html").resolve()
        page.write_text(f'<meta http-equiv="refresh" content="0; url={address}">', encoding="utf-8")
        if open_browser:
            threading.Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()
        await asyncio.Event().wait()
