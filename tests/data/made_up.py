"""Three posts, and the means to save them in any shape. A picture's bytes are its own name, so a mix-up shows."""

import io
import json
import zipfile

import openpyxl

TEXTS = ["What a lovely day by the sea", "The bus was late, and I froze", "The office opens at nine"]
MOODS = ["positive", "negative", "neutral"]


def as_file(content):
    if isinstance(content, list | dict):
        content = json.dumps(content)
    return content if isinstance(content, bytes) else content.encode()


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_file(content))
    return folder


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, as_file(content))
    return buffer.getvalue()


def pictures(*names):
    return {name: name for name in names}


def json_lines(records):
    return "\n".join(map(json.dumps, records))


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def column(dataset, name):
    return dataset.frame[name].astype(object).where(dataset.frame[name].notna(), None).tolist()


def shown(dataset):
    """Which picture each post shows."""
    return [post.image and post.image.read().decode() for post in dataset.posts()]


def said(dataset):
    return " ".join(dataset.notes)
