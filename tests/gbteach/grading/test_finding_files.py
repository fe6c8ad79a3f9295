"""Which files get a row."""

import io
import sys
import zipfile

import pytest
from handed_in import hand_in, zipped

from gbteach.course import CourseError
from gbteach.grading import limits
from gbteach.grading.batch import read_class
from gbteach.grading.finding import find_files

LMS_DOWNLOAD = {
    "Ada Byron_17_assignsubmission_file_/hw (1).ipynb": b"ada",
    "Ada Byron_17_assignsubmission_file_/.ipynb_checkpoints/hw-checkpoint.ipynb": b"old",
    "__MACOSX/._hw.ipynb": b"litter",
    "._hw.ipynb": b"litter",
    ".DS_Store": b"litter",
    "Thumbs.db": b"litter",
    "李雷.ZIP": zipped({"work/again.zip": zipped({"hw.ipynb": b"li", ".DS_Store": b""})}),
    "essay.docx": zipped({"word/document.xml": b""}),
}


def statuses(source):
    return {name: getattr(content, "status", "read") for name, content in find_files(source)}


@pytest.mark.parametrize("as_zip", [False, True])
def test_a_folder_and_its_zip_give_the_same_files_without_litter(tmp_path, as_zip):
    hand_in(tmp_path, {"class.zip": zipped(LMS_DOWNLOAD)} if as_zip else LMS_DOWNLOAD)
    assert dict(find_files(tmp_path / "class.zip" if as_zip else tmp_path)) == {
        "Ada Byron_17_assignsubmission_file_/hw (1).ipynb": b"ada",
        "李雷.ZIP/work/again.zip/hw.ipynb": b"li",
        "essay.docx": LMS_DOWNLOAD["essay.docx"],
    }


def test_a_single_notebook_can_be_the_input(tmp_path):
    hand_in(tmp_path, {"late.ipynb": b"late"})
    assert dict(find_files(tmp_path / "late.ipynb")) == {"late.ipynb": b"late"}


def test_backslashes_in_a_zip_are_folders(tmp_path):
    files = {"ada\\hw.ipynb": b"a", "ada\\.ipynb_checkpoints\\hw.ipynb": b"old"}
    hand_in(tmp_path, {"class.zip": zipped(files)})
    assert list(statuses(tmp_path / "class.zip")) == ["ada/hw.ipynb"]


def test_two_members_of_one_name_get_a_row_each(tmp_path):
    with pytest.warns(UserWarning), zipfile.ZipFile(tmp_path / "class.zip", "w") as archive:
        archive.writestr("hw.ipynb", "first")
        archive.writestr("hw.ipynb", "second")
    assert [row.file for row in read_class(tmp_path / "class.zip")] == ["hw.ipynb", "hw.ipynb (2)"]


def test_a_damaged_or_empty_zip_gets_a_row_and_the_rest_is_read(tmp_path):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("bad.ipynb", "the original")
        archive.writestr("good.ipynb", "fine")
        archive.writestr("rare.ipynb", "fine", zipfile.ZIP_BZIP2)
    files = {
        "cut.zip": zipped({"hw.ipynb": b"text"})[:40],
        "empty.zip": zipped({}),
        "flipped.zip": buffer.getvalue().replace(b"original", b"0riginal"),
    }
    assert statuses(hand_in(tmp_path, files)) == {
        "cut.zip": "unreadable",
        "empty.zip": "not a homework",
        "flipped.zip/bad.ipynb": "unreadable",
        "flipped.zip/good.ipynb": "read",
        "flipped.zip/rare.ipynb": "unreadable",
    }


def test_what_is_past_a_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 1_000)
    monkeypatch.setattr(limits, "INNER_ARCHIVE_BYTES", 100_000)
    deep = b"text"
    for name in ["hw.ipynb"] + ["z.zip"] * limits.ARCHIVE_DEPTH:
        deep = zipped({name: deep})
    files = {
        "at the limit.ipynb": bytes(1_000),
        "big.ipynb": bytes(1_001),
        "bomb.zip": zipped({"zeros": bytes(100_001)}),
        "crowd.zip": zipped(dict.fromkeys(map(str, range(501)), b"")),
        "z.zip": deep,
    }
    found = statuses(hand_in(tmp_path, files))
    assert found.pop("at the limit.ipynb") == "read"
    assert list(found.values()) == ["too large"] * 4


def test_zips_inside_a_students_zip_share_its_limit(tmp_path):
    crowd = zipped(dict.fromkeys(map(str, range(300)), b""))
    hand_in(tmp_path, {"hw.zip": zipped({"a.zip": crowd, "b.zip": crowd})})
    found = statuses(tmp_path)
    assert len(found) == 301
    assert found["hw.zip/b.zip"] == "too large"


@pytest.mark.skipif(sys.platform == "win32", reason="making a link needs special rights")
def test_a_link_is_not_followed(tmp_path):
    hand_in(tmp_path, {"solution.ipynb": b"secret", "class/ada.ipynb": b"ada"})
    (tmp_path / "class/bob.ipynb").symlink_to(tmp_path / "solution.ipynb")
    (tmp_path / "class/loop").symlink_to(tmp_path / "class")
    assert statuses(tmp_path / "class") == {
        "ada.ipynb": "read",
        "bob.ipynb": "unreadable",
        "loop": "unreadable",
    }


@pytest.mark.parametrize(
    ("name", "message"),
    [("nowhere", "no folder or file"), ("cut.zip", "damaged"), ("litter", "no files")],
)
def test_an_unusable_input_is_named(tmp_path, name, message):
    hand_in(tmp_path, {"cut.zip": b"PK", "litter/.DS_Store": b""})
    with pytest.raises(CourseError, match=message):
        read_class(tmp_path / name)


@pytest.mark.parametrize(
    "stored", ["José".encode(), "Jose\N{COMBINING ACUTE ACCENT}".encode(), "José".encode("cp437")]
)
def test_a_name_that_a_zip_does_not_flag_as_utf8_keeps_its_accent(tmp_path, stored):
    stand_in = "#" * len(stored)
    content = zipped({f"{stand_in}/hw.ipynb": b"text"}).replace(stand_in.encode(), stored)
    hand_in(tmp_path, {"class.zip": content})
    assert list(statuses(tmp_path / "class.zip")) == ["José/hw.ipynb"]
