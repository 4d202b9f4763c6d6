from tests.support.drawn_pages import evidence_of, image, landscape, photograph, prose, text, write


def page_with(path, picture, size):
    return evidence_of(write(path / "page.pdf", text(prose()), image(picture, (72, 400, *size))))


def bars(canvas):
    for at, height in enumerate((40, 90, 60, 110)):
        canvas.rect(40 + 50 * at, 20, 30, height, fill=1)
        canvas.drawString(42 + 50 * at, 6, str(2020 + at))
        canvas.drawString(5, 20 + 35 * at, str(10 * at))


def test_a_pictured_table_of_short_cells_is_unread(tmp_path):
    columns = [text([f"{7 * row + left}.5" for row in range(5)], 80, left) for left in (10, 90, 170)]
    evidence = page_with(tmp_path, photograph(*columns, size=(240, 100)), (240, 100))
    assert len(evidence.unread) >= 5


def test_a_pictured_formula_is_a_doubt(tmp_path):
    formula = photograph(text(["y = a(x + 2)"], 10, 5, "Times-Italic"), size=(80, 28), dpi=200)
    evidence = page_with(tmp_path, formula, (80, 28))
    assert evidence.all_doubts == ["a picture seems to hold a formula or a few words"]


def test_a_photo_a_logo_and_a_chart_are_no_doubt(tmp_path):
    logo = photograph(text(["ACME"], 8, 4, "Helvetica-Bold", 26), size=(90, 36))
    chart = photograph(bars, size=(260, 150))
    for number, (picture, size) in enumerate(
        [(landscape(), (150, 100)), (logo, (90, 36)), (chart, (260, 150))]
    ):
        (folder := tmp_path / str(number)).mkdir()
        assert not page_with(folder, picture, size).all_doubts


def test_the_words_in_a_covers_picture_are_unread_and_a_slides_logo_is_not(tmp_path):
    backdrop = image(photograph(text(["TIDES"], 700, 200, "Helvetica-Bold", 26)))
    cover = evidence_of(write(tmp_path / "cover.pdf", backdrop, text(["Annual report"], 300, size=30)))
    slide = evidence_of(write(tmp_path / "slide.pdf", backdrop, text(prose(count=5), 500)))
    assert ([line.text for line in cover.samples], slide.unread) == (["TIDES"], [])


def test_a_large_figure_with_a_caption_is_read_only_if_it_is_text(tmp_path):
    def alone(name, picture):
        figure = image(picture, (36, 180, 540, 540))
        return evidence_of(write(tmp_path / name, figure, text(["Figure 2: Tides"], 165)))

    chart = photograph(bars, text(["Mean height of the tide in each year"], 140, 20), size=(260, 260))
    assert not alone("chart.pdf", chart).all_doubts
    assert len(alone("text.pdf", photograph(text(prose(count=3), 500, 20), size=(540, 540))).unread) == 3
