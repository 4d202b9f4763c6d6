"""PDFs of our own making."""

import random
import textwrap

import pypdfium2 as pdfium
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

WORDS = """harbour lantern orchard granite meadow compass thistle furnace ledger willow anchor basket
cellar drizzle engine feather garden hammer island jacket kettle ladder marble needle otter pepper quarry
river saddle timber valley wagon yellow bridge candle desert evening forest glacier heron carries follows
measures repairs gathers crosses shelters warms quiet narrow early distant heavy bright the of and with
under near before every""".split()  # noqa: SIM905


def paragraphs(seed, count=4):
    """Distinct, repeatable prose for each seed."""
    chance = random.Random(seed)

    def sentence():
        return " ".join(chance.choices(WORDS, k=chance.randint(8, 14))).capitalize() + "."

    return [" ".join(sentence() for _ in range(4)) for _ in range(count)]


def page_text(seed):
    return "\n\n".join(paragraphs(seed))


def write_pdf(path, seeds, password=None, figure=False):
    """A born-digital page of `paragraphs(seed)` for each seed; a seed of None gives a blank page.

    With `figure`, each has a red picture of 200 by 100 points under its first paragraph.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    canvas = Canvas(str(path), pagesize=(612, 792), invariant=True, encrypt=password)
    for seed in seeds:
        canvas.setFont("Helvetica", 11)
        top = 690
        for paragraph in paragraphs(seed) if seed is not None else []:
            for line in textwrap.wrap(paragraph, 85):
                canvas.drawString(72, top, line)
                top -= 14
            top -= 12
            if figure and paragraph == paragraphs(seed)[0]:
                canvas.drawInlineImage(Image.new("RGB", (40, 20), "red"), 200, top - 100, 200, 100)
                top -= 130
        canvas.showPage()
    canvas.save()
    return path


def write_scan(path, seeds, dpi=150):
    """The same pages as pictures, with no text layer. The suffix picks PDF, TIFF, PNG or JPEG."""
    with pdfium.PdfDocument(write_pdf(path, seeds).read_bytes()) as document:
        first, *rest = (page.render(dpi / 72, grayscale=True).to_pil() for page in document)
    first.save(path, save_all=bool(rest), append_images=rest, dpi=(dpi, dpi))
    return path
