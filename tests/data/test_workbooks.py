import io

import pytest
import xlsxwriter

from core import DubioError
from tests.data.made_up import MOODS, TEXTS, column, said, workbook, zipped


def as_excel_saves(*rows):
    """A tuple is a formula with its result."""
    with xlsxwriter.Workbook(buffer := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate(rows):
            for place, cell in enumerate(cells):
                if isinstance(cell, tuple):
                    sheet.write_formula(row, place, cell[0], None, cell[1])
                else:
                    sheet.write(row, place, cell)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (('=IF(C2="", "", "so good")', ""), ""),
        (("='My sheet'!A1", 0), "0"),
        (("=A1 & Posts[Long name]", "joined"), "joined"),
        (("=VLOOKUP(A2, D:E, 2, FALSE)", "#N/A"), ""),
        (("=NOSUCH(A2)", "#NAME?"), ""),
        (("=1/0", "#DIV/0!"), ""),
        ("#N/A", ""),
        (("=-great day & night", "#NAME?"), "=-great day & night"),
        ("=) best day", "=) best day"),
        ("=D so happy about my PS5", "=D so happy about my PS5"),
        ("line\rbreak _x000D_", "line\rbreak _x000D_"),
    ],
)
def test_a_cell_is_read_as_the_sheet_shows_it(read, cell, text):
    dataset = read(as_excel_saves(["id", "text"], [1, cell]), "a.xlsx")
    assert column(dataset, "text") == [text]
    assert ("spreadsheet's error" in said(dataset)) == ("#" in str(cell) and not text)


@pytest.mark.parametrize("save", [as_excel_saves, lambda *rows: workbook(rows)])
def test_a_name_that_looks_like_an_escape(read, save):
    assert column(read(save(["image"], ["pic_x1080_a.jpg"]), "a.xlsx"), "image") == ["pic_x1080_a.jpg"]


def test_a_number_too_long_for_a_cell_is_a_rounded_id(read):
    dataset = read(as_excel_saves([], ["", "id", "text"], ["", 1234567890123456789, "a"]), "a.xlsx")
    assert column(dataset, "id") == ["1"] and "row 3 of a.xlsx" in said(dataset)


def test_a_cover_sheet_is_passed_over_though_no_header_is_known(read):
    cover, posts = [["Our study"], ["Made in May"]], [["Beitrag", "Urteil"], *zip(TEXTS, MOODS, strict=True)]
    dataset = read(workbook(cover, posts), "a.xlsx")
    assert (column(dataset, "text"), column(dataset, "label")) == (TEXTS, MOODS) and "'Sheet2'" in said(dataset)
    with pytest.raises(DubioError, match=r"'Sheet2', 'Sheet3'.*--sheet"):
        read(workbook(cover, posts, posts), "a.xlsx")


def test_an_open_document_sheet(read):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(f"<table:table-row>{cell.format(text)}</table:table-row>" for text in ["text", *TEXTS])
    padding = '<table:table-row table:number-rows-repeated="1048000"><table:table-cell/></table:table-row>'
    sheet = f'<table:table table:name="A">{rows}{padding}</table:table>'
    files = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f"<office:spreadsheet>{sheet}</office:spreadsheet>",
    }
    assert column(read(zipped(files), "a.ods"), "text") == TEXTS


def test_a_cell_in_the_far_corner_is_refused_before_memory_is_taken(read):
    with xlsxwriter.Workbook(buffer := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "text")
        sheet.write("XFD1048576", "stray")
    with pytest.raises(DubioError, match="limit"):
        read(buffer.getvalue(), "a.xlsx")
