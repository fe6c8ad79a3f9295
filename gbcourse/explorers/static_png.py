"""The picture that is shown in place of an explorer wherever there is no kernel."""

from io import BytesIO
from textwrap import wrap

from matplotlib.font_manager import findfont
from PIL import Image, ImageDraw, ImageFont

from gbcourse.plots import style

NOTE = "A still picture. Run > Run All Cells brings the sliders to life."
FONT_SIZE, LINE_HEIGHT, MARGIN = 15, 22, 6  # in pixels


def static_png(frame: Image.Image, caption: str) -> bytes:
    """A PNG of the frame, with its caption above and the note below."""
    font = ImageFont.truetype(findfont("DejaVu Sans"), FONT_SIZE)
    lines = wrap(caption, int(frame.width / (0.56 * FONT_SIZE)))  # a letter's usual width
    top = MARGIN + LINE_HEIGHT * len(lines)
    page = Image.new("RGB", (frame.width, top + frame.height + LINE_HEIGHT + MARGIN), "white")
    page.paste(frame, (0, top))
    pen = ImageDraw.Draw(page)
    for index, line in enumerate(lines):
        pen.text((MARGIN, MARGIN + LINE_HEIGHT * index), line, style.INK, font)
    pen.text((MARGIN, top + frame.height + MARGIN), NOTE, style.DATA, font)
    png = BytesIO()
    page.save(png, "png")
    return png.getvalue()
