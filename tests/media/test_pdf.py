import threading

import numpy as np
import pikepdf
import pypdfium2 as pdfium
import pytest
from PIL import Image
from scenes import clutter, save

import motifind
from motifind.execution.runner import running
from motifind.media import decoder, reading


def scanned(path, pages):
    images = [Image.fromarray(page) for page in pages[1:]]
    return save(pages[0], path, save_all=True, append_images=images, resolution=144, quality=95)


def test_scans_keep_their_pixels_and_are_measured_in_points(tmp_path):
    pages = [clutter(n) for n in range(3)]
    path = scanned(tmp_path / "a.pdf", pages)
    for number, (picture, pixels) in enumerate(decoder.read(path), 1):
        assert (picture.page, picture.width, picture.height) == (number, 240, 180)
        assert np.abs(pixels.astype(int) - pages[number - 1]).mean() < 4
        assert np.array_equal(decoder.pixels_of(picture, path), pixels)
    with pytest.raises(motifind.InputError, match="from 1 to 3"):
        decoder.read_at(path, page=4)


def test_a_figure_on_a_turned_page_keeps_its_resolution(tmp_path):
    with pdfium.PdfDocument.new() as document:
        page, figure = document.new_page(600, 800), pdfium.PdfImage.new(document)
        figure.load_jpeg(save(clutter(0), tmp_path / "a.jpg"), inline=True)
        figure.set_matrix(pdfium.PdfMatrix().scale(160, 120))
        page.insert_obj(figure)
        page.gen_content()
        page.set_rotation(90)
        document.save(tmp_path / "a.pdf")
    picture, pixels = decoder.read_at(tmp_path / "a.pdf")
    assert (picture.width, picture.height, pixels.shape) == (800, 600, (1800, 2400, 3))
    assert pixels[:480, :360].std() > 20 and pixels[482:].min() == 255


@pytest.mark.parametrize("xfa", [b"", b"/XFA 5 0 R"])
def test_a_signature_field_is_drawn_silently(tmp_path, caplog, xfa):
    (tmp_path / "a.pdf").write_bytes(
        b"%%PDF-1.7\n1 0 obj <</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[4 0 R]%s>>>> endobj\n"
        b"2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj\n"
        b"3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 200 100]/Annots[4 0 R]>> endobj\n"
        b"4 0 obj <</Type/Annot/Subtype/Widget/FT/Sig/T(a)/F 4/Rect[0 0 200 100]/AP<</N 5 0 R>>>> endobj\n"
        b"5 0 obj <</Subtype/Form/BBox[0 0 200 100]/Length 25>> stream\n1 0 0 rg 0 0 100 100 re f\nendstream endobj\n"
        b"trailer <</Root 1 0 R>>" % xfa
    )
    pixels = decoder.read_at(tmp_path / "a.pdf")[1]
    assert (pixels[50, 50].tolist(), pixels[50, -50].tolist()) == ([255, 0, 0], [255, 255, 255])
    assert not caplog.records


def test_an_encrypted_pdf_says_so(tmp_path):
    path, key = scanned(tmp_path / "a.pdf", [clutter(0)]), b"<" + b"ab" * 32 + b">"
    lock = b"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O %s /U %s >> /Root" % (key, key)
    path.write_bytes(path.read_bytes().replace(b"/Root", lock))
    with pytest.raises(motifind.InputError, match="encrypted"):
        decoder.read_at(path)


def test_threads_share_one_long_file_and_keep_its_order(tmp_path):
    path, together = scanned(tmp_path / "a.pdf", [clutter(0, (80, 60))] * 6), threading.Barrier(2, timeout=20)

    def task(source, picture, pixels):
        together.wait()
        return picture.page

    with running(2) as runner:
        assert list(reading.each_source(task, [path], runner, "Reading")) == [[1, 2, 3, 4, 5, 6]]


def test_a_long_file_can_be_cancelled_midway(tmp_path):
    path, seen = scanned(tmp_path / "a.pdf", [clutter(0, (80, 60))] * 6), []
    with pytest.raises(motifind.CancelledError), running(1, cancelled=lambda: len(seen) == 2) as runner:
        list(reading.each_source(lambda *page: seen.append(page), [path], runner, "Reading"))
    assert len(seen) == 2


@pytest.mark.parametrize("streams", [pikepdf.ObjectStreamMode.disable, pikepdf.ObjectStreamMode.generate])
def test_a_user_unit_gives_the_size_that_a_viewer_shows(tmp_path, streams):
    with pikepdf.new() as document:
        document.add_blank_page(page_size=(600, 800))
        document.add_blank_page(page_size=(48, 64)).obj.UserUnit = 12.5
        document.save(tmp_path / "a.pdf", object_stream_mode=streams)
    (plain, pixels), (scaled, _) = decoder.read(tmp_path / "a.pdf")
    assert (plain.width, plain.height) == (scaled.width, scaled.height) == (600, 800)
    assert decoder.pixels_of(scaled, tmp_path / "a.pdf").shape == pixels.shape
