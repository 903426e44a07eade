"""Opens, edits and recalculates workbooks in ways that share no code with xlgen's own checks."""

import io
import re
import subprocess
import tempfile
import zipfile
from collections import UserDict
from html import escape
from pathlib import Path

import ironcalc
import numpy as np
import office
import openpyxl
from openpyxl.utils import get_column_letter as letter
from openpyxl.utils import range_boundaries
from programs import need
from python_calamine import CalamineWorkbook, CellError

ROOT = Path(__file__).parents[2]
ALL_SHEETS = "lesson,sgd,batch,fit,concepts,exercise,surface,derivation"
EXAMPLES = ("article", "or", "xor", "study-hours", "penguins")
STORED_VALUE = re.compile(r'( t="str")?>(<f[^>]*/>|<f[^>]*>[^<]*</f>)<v>[^<]*</v>')
HOURS = [0.5, 0.75, 1, 1.25, 1.5, 1.75, 1.75, 2, 2.25, 2.5]
HOURS += [2.75, 3, 3.25, 3.5, 4, 4.25, 4.5, 4.75, 5, 5.5]
PASSED = [0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 1, 1, 1, 1, 1]


def random_data(seed, rows, inputs):
    generator = np.random.default_rng(seed)
    x = generator.normal(size=(rows, inputs))
    t = generator.logistic(size=rows) < x @ generator.normal(size=inputs) / inputs**0.5
    return x * generator.uniform(0.1, 50, inputs) + generator.uniform(-20, 20, inputs), t * 1.0


def parts(path):
    with zipfile.ZipFile(path) as package:
        return {name: package.read(name).decode() for name in package.namelist()}


def rewrite(path, change, target=None):
    """Pass each part's XML through `change(name, text)`."""
    changed = {name: change(name, text) for name, text in parts(path).items()}
    with zipfile.ZipFile(target or path, "w") as package:
        for name, text in changed.items():
            package.writestr(name, text)
    return target or path


def names(path, indexed=True):
    """Each defined name's sheet and (left, top, right, bottom). With `indexed`, also those of the
    blocks that a plain workbook only lists in its index."""
    book = zipfile.Path(path, "xl/workbook.xml").read_text("utf-8")
    found = re.findall(r'name="(\w+)"[^>]*>\'?([^<!\']+)\'?!([^<]+)</definedName>', book)
    if indexed and (home := next((s for name, s, _ in found if name == "block_index"), None)):
        entry = r"IF\(ROWS\((?:'?([^<!']+)'?!)?([$A-Z\d:]+)\)&gt;0,(?:\"|&quot;)(\w+)"
        listed = re.findall(entry, "".join(parts(path).values()))
        found += [(name, sheet or home, cells) for sheet, cells, name in listed]
    return {name: (sheet, range_boundaries(cells)) for name, sheet, cells in found}


def _typed_in_place(path, cells):
    """Changes cells in the XML, and says if that did it. It is far quicker than openpyxl."""
    found = parts(path)
    titles = re.findall(r'<sheet name="([^"]+)"', found["xl/workbook.xml"])
    for (sheet, row, column), typed in cells.items():
        part, at = f"xl/worksheets/sheet{titles.index(sheet) + 1}.xml", f"{letter(column)}{row}"
        old = re.search(rf'(<c r="{at}"(?: s="\d+")?)(?:[^>]*/>|.*?</c>)', found[part], re.DOTALL)
        # Other cells depend on the first cell of a shared formula or of an array.
        if not old or " ref=" in old[0] or isinstance(typed, bool) or str(typed)[:1] in ("", "#"):
            return False
        text = f' t="inlineStr"><is><t xml:space="preserve">{escape(str(typed))}</t></is></c>'
        new = "/>" if typed is None else text if isinstance(typed, str) else f"><v>{typed}</v></c>"
        if str(typed).startswith("="):
            new = f"><f>{escape(typed[1:], False)}</f><v/></c>"
        found[part] = found[part][: old.end(1)] + new + found[part][old.end() :]
    # Like openpyxl, it keeps no formula's stored value.
    return rewrite(path, lambda name, _: STORED_VALUE.sub(r">\2<v/>", found[name]))


def edit(path, tidy=True, **values):
    """Type into named cells, as a user's script would. A dict picks cells by (row, column).
    With no values, or not `tidy`, it is always openpyxl that saves the file."""
    cells, where = {}, names(path)
    for name, value in values.items():
        sheet, (left, top, _, _) = where[name]
        for (row, column), typed in (value if isinstance(value, dict) else {(0, 0): value}).items():
            cells[sheet, top + row, left + column] = typed
    if cells and tidy and _typed_in_place(path, cells):
        return path
    book = openpyxl.load_workbook(path)
    for (sheet, row, column), typed in cells.items():
        book[sheet].cell(row, column).value = typed
    book.save(path)
    # ironcalc would read openpyxl's form of an empty cell as 0.
    return rewrite(path, lambda _, xml: xml.replace(' t="n" />', "/>")) if tidy else path


def overwrite(path, target, name, typed, row=0, column=0):
    """A copy in which one cell holds a formula, a number or nothing. All else stays as it was."""
    sheet, (left, top, _, _) = names(path)[name]
    titles = re.findall(r'<sheet name="([^"]+)"', parts(path)["xl/workbook.xml"])
    at = f"{letter(left + column)}{top + row}"

    def changed(cell):
        # The rest of a shared formula's cells would lose it.
        assert 't="shared" ref' not in cell[0], "choose a later row"
        array = re.search(r' t="array" ref="[^"]+"', cell[0])
        if str(typed).startswith("="):
            return f'<c r="{at}"><f{array[0] if array else ""}>{escape(typed[1:], False)}</f></c>'
        return "" if typed is None else f'<c r="{at}"><v>{typed}</v></c>'

    own, cell = (
        f"sheet{titles.index(sheet) + 1}.xml",
        re.compile(rf'<c r="{at}"(?:[^>]*/>|.*?</c>)', re.DOTALL),
    )
    return rewrite(
        path, lambda part, xml: cell.sub(changed, xml) if part.endswith(own) else xml, Path(target)
    )


class Sheets(UserDict):
    """Each sheet's cells by its title. A sheet is read when it is first asked for."""

    def __init__(self, titles, read):
        self.data, self._read = dict.fromkeys(titles), read

    def __getitem__(self, title):
        if self.data[title] is None:
            self.data[title] = self._read(title)
        return self.data[title]


class Cells:
    """A workbook's values, by sheet or by name."""

    def __init__(self, sheets, where):
        self.sheets, self.names = sheets, where

    def __getitem__(self, name):
        sheet, (left, top, right, bottom) = self.names[name]
        cells = [
            [self.sheets[sheet].get((row, column), "") for column in range(left, right + 1)]
            for row in range(top, bottom + 1)
        ]
        return np.array(cells, dtype=object).squeeze().tolist()

    def errors(self):
        return [
            (title, position, value)
            for title, sheet in self.sheets.items()
            for position, value in sheet.items()
            if isinstance(value, str) and re.fullmatch(r"#[A-Z/0]+[!?]?", value)
        ]

    def text(self):
        return "\n".join(
            v for sheet in self.sheets.values() for v in sheet.values() if isinstance(v, str)
        )


def stored(path, where=None):
    book = CalamineWorkbook.from_filelike(io.BytesIO(Path(path).read_bytes()))

    def read(title):
        sheet = book.get_sheet_by_name(title, load_merged_cells=False)
        rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        return {
            (row, column): cell.value if isinstance(cell, CellError) else cell
            for row, cells in enumerate(rows, 1)
            for column, cell in enumerate(cells, 1)
            if cell != ""
        }

    return Cells(Sheets(book.sheet_names, read), where or names(path))


def loaded(path):
    """In ironcalc, which is slow over names and whole columns: both are written out as cells."""
    places = names(path)
    where = {
        name: f"'{sheet}'!${letter(left)}${top or 1}"
        + f":${letter(right)}${min(bottom or 20_000, 20_000)}"
        * ((left, top) != (right, bottom) or not top)
        for name, (sheet, (left, top, right, bottom)) in places.items()
    }
    token = re.compile(r"\"[^\"]*\"|'[^']*'|&\w+;|\b[a-z]\w*")

    # ironcalc cannot make a range of two INDEX results.
    by_position = re.compile(r"INDEX\((\w+),\w+\+1,1\):INDEX\(\1,\w+\+(\d+),1\)")
    to_the_foot = re.compile(r"INDEX\((\w+),\w+\+(\d+),1\):INDEX\(\1,ROWS\(\1\),1\)")

    def address(found):
        (sheet, (left, *_)), top = places[found[1]], places["data_corner"][1][1]
        return f"'{sheet}'!${letter(left)}${top + 1}:${letter(left)}${top + int(found[2])}"

    def rest(found):
        (sheet, (left, *_)), top = places[found[1]], places["data_corner"][1][1] + int(found[2])
        return f"'{sheet}'!${letter(left)}${top}:${letter(left)}${top + 99}"

    def written_out(formula):
        plain = to_the_foot.sub(rest, by_position.sub(address, formula[2]))
        return formula[1] + token.sub(lambda word: where.get(word[0], word[0]), plain)

    with tempfile.TemporaryDirectory() as folder:
        formulas = re.compile(r"(<f(?: [^>]*[^/])?>)([^<]+)")
        unused = re.compile(r"<(definedNames|conditionalFormatting)\b.*</\1>")
        copy = rewrite(
            path,
            # It also leaves this escape for an underscore as it is.
            lambda _, xml: formulas.sub(written_out, unused.sub("", xml)).replace("_x005F_", "_"),
            f"{folder}/book.xlsx",
        )
        return ironcalc.load_from_xlsx(copy, "en", "UTC")


def recalculated(path):
    model = loaded(path)
    model.evaluate()
    titles = [sheet["name"] for sheet in model.get_worksheets_properties()]
    places = model.get_all_cells()

    def read(title):
        own = titles.index(title)
        values = ((at[1:], model.get_cell_value(*at)) for at in places if at[0] == own)
        return {at: value for at, value in values if value not in (None, "")}

    return Cells(Sheets(titles, read), names(path))


def resave(program, paths, folder):
    """Have a program recalculate and save each workbook. Returns the copies."""
    need(program)
    folder.mkdir(exist_ok=True)
    for path in paths:
        if program == "libreoffice":
            office.running().recalculate(path.resolve(), folder.resolve() / path.name)
        else:
            command = ["ssconvert", "--recalc", path, folder / path.name]
            subprocess.run(command, check=True, capture_output=True)
    return [folder / path.name for path in paths]


def recalculate_all(program, paths, folder):
    """Recalculate copies from which every formula's stored value has been struck."""
    folder.mkdir()
    bare = [
        rewrite(path, lambda _, xml: STORED_VALUE.sub(r">\2<v/>", xml), folder / path.name)
        for path in paths
    ]
    if program == "ironcalc":
        return [recalculated(path) for path in bare]
    copies = resave(program, bare, folder / "out")
    return [stored(copy, names(path)) for copy, path in zip(copies, paths, strict=True)]


# Workings in which programs may differ widely, and rightly: Newton's path where it drifts or is
# done but for rounding, and inverses that are nearly singular. `verify` checks them step by step.
UNSETTLED = re.compile(r"newton_|terms_|imperfect_|null_|xlgen_manifest|reference_\w+_allowed")


def differences(left, right, tolerance=1e-8, ignored=()):
    """Cells in which two workbooks disagree, except in names that start as `ignored`."""
    loose = [
        place
        for name, place in left.names.items()
        if UNSETTLED.match(name) or name.startswith(ignored)
    ]

    def is_loose(title, row, column):
        return any(
            sheet == title and first <= column <= last and top <= row <= bottom
            for sheet, (first, top, last, bottom) in loose
        )

    found = []
    for title, sheet in left.sheets.items():
        for row, column in sorted({at for at, _ in sheet.items() ^ right.sheets[title].items()}):
            a, b = sheet.get((row, column)), right.sheets[title].get((row, column))
            if isinstance(a, str) and a.strip() == str(b).strip():
                continue
            numbers = isinstance(a, int | float) and isinstance(b, int | float)
            is_apart = not numbers or abs(a - b) > tolerance * (1 + abs(a))
            if is_apart and not is_loose(title, row, column):
                found.append((title, row, column, a, b))
    return found
