"""PDF pages through PDFium, each rendered finely enough for the scans and figures on it."""

import contextlib
import logging
import math
import threading
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
import pypdfium2 as pdfium

from motifind.arrays import Array
from motifind.errors import InputError
from motifind.media import limits, pdf_units
from motifind.media.failures import parsing
from motifind.media.images import Sizing
from motifind.media.pages import is_page
from motifind.media.sizes import MAX_REDUCTION, SLACK, page_size, working_size
from motifind.results import Picture

PRINT_ZOOM = 300 / 72  # pixels for a point: text and drawings count as a scan of this resolution
PAGE_PIXELS = 9_000_000  # A4 at 300 dpi: more keeps the detail of small, dense figures, and takes longer
LEAST_FIGURE = 0.005  # of the page's area: an icon does not decide the resolution

_pdfium = threading.Lock()  # PDFium is not thread-safe, even across documents


def read(stream: BinaryIO, name: str, sizing: Sizing) -> Iterator[tuple[Picture, Array]]:
    """Every page. The document is opened anew for each, since PDFium keeps all that it has parsed until it closes."""
    with _opened(stream) as document:
        count = len(document)
    for page in range(1, count + 1):
        yield read_page(stream, name, page, sizing)


def read_page(stream: BinaryIO, name: str, number: int, sizing: Sizing) -> tuple[Picture, Array]:
    """One page as a viewer shows it, turned and cropped. The picture's size is in points."""
    with _opened(stream) as document:
        limits.check_page(number, len(document))
        page, unit = document[number - 1], pdf_units.unit_of(stream, name, number)
        pixels = _rendered(page, zoom := _zoom(page, unit, sizing))
        if sizing is working_size and is_page(pixels) and (finer := _zoom(page, unit, page_size)) > SLACK * zoom:
            pixels = _rendered(page, finer)
        width, height = page.get_size()
    return Picture(name, round(width * unit, 2), round(height * unit, 2), page=number), pixels


def _rendered(page: pdfium.PdfPage, zoom: float) -> Array:
    with contextlib.closing(page.render(scale=zoom, rev_byteorder=True)) as bitmap:
        return np.array(bitmap.to_numpy())


@contextlib.contextmanager
def _opened(stream: BinaryIO) -> Iterator[pdfium.PdfDocument]:
    with _pdfium, parsing(pdfium.PdfiumError):
        try:
            document = pdfium.PdfDocument(stream)
        except pdfium.PdfiumError as error:
            if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
                raise InputError("The PDF is encrypted; save a copy without the password.") from None
            raise InputError("The PDF is damaged, or has no pages.") from None
        with contextlib.closing(document):  # closes its pages too
            _show_forms(document)
            limits.check_pages(len(document))
            yield document


def _show_forms(document: pdfium.PdfDocument) -> None:
    """Signatures and filled fields are drawn only after this, which must come before any other use of the document."""
    log = logging.getLogger(pdfium.PdfDocument.__module__)  # advises another build for XFA forms, at each opening
    before, log.disabled = log.disabled, True
    try:
        document.init_forms()
    finally:
        log.disabled = before


def _zoom(page: pdfium.PdfPage, unit: float, sizing: Sizing) -> float:
    """Pixels for a `unit` of points, so that each figure gets as many as it would in a file of its own."""
    width, height = page.get_size()

    def zoom_of(full_zoom: float) -> float:
        wanted = sizing(max(width * full_zoom, 1), max(height * full_zoom, 1))
        return float(max(wanted) / max(width, height))

    most = math.sqrt(PAGE_PIXELS / (width * height))
    zooms, drawn = [], False
    for item in page.get_objects():
        if not isinstance(item, pdfium.PdfImage):
            drawn |= item.type != pdfium.raw.FPDF_PAGEOBJ_FORM
            continue
        size, area = item.get_px_size(), _area(item)
        limits.check_pixels(size[0], size[1], holder="A picture in it")
        if min(size) > 1 and area >= LEAST_FIGURE * width * height:
            pixels = math.prod(sizing(*size))
            zooms.append(min(math.sqrt(pixels / area), max(most, math.sqrt(pixels / (width * height)))))
    if drawn or not zooms or pdfium.raw.FPDFPage_GetAnnotCount(page):
        zooms.append(min(zoom_of(PRINT_ZOOM * unit), most))
    # `sizing` also bounds the whole page. PDFium's sizes are rounded up, so stay a hair below.
    return min(max(zooms), zoom_of(MAX_REDUCTION * max(zooms))) * (1 - 1e-6)


def _area(item: pdfium.PdfObject | None) -> float:
    """What a picture covers, in square points: the unit square under its own matrix and those of the forms round it."""
    if item is None:
        return 1.0
    a, b, c, d, _, _ = item.get_matrix().get()
    return float(abs(a * d - b * c)) * _area(item.container)
