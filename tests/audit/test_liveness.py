"""`verify` proves every formula live, and passes sound files however they were saved."""

import re

import numpy as np
import pytest
from books import edit, overwrite, parts, rewrite, stored
from openpyxl.worksheet.cell_range import CellRange
from programs import need

import xlgen
from xlgen.audit import trial
from xlgen.audit.comparison import Audit
from xlgen.audit.edits import trial_edits
from xlgen.audit.engines import IronCalc
from xlgen.results import Witness
from xlgen.saved.cells import NamedCells
from xlgen.saved.package import Package
from xlgen.xlsx.resolve import names_used


def audited(path):
    package = Package(path)
    return Audit(NamedCells(package, IronCalc(package).recalculate()), needs_formulas=True)


def literal(value):
    return '"' + value.replace('"', '""') + '"' if isinstance(value, str) else repr(float(value))


@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("fit_coef", 1),
        ("fit_title", 0),
        ("feature_on", 0),
    ],
)
def test_a_formula_that_only_seems_to_follow_its_inputs(every_sheet, name, row):
    now = np.ravel(np.array(stored(every_sheet)[name], dtype=object))[row]
    # It refers to an input, so only a trial of other values can tell.
    path = overwrite(every_sheet, "book.xlsx", name, f"=IF(eta<0,0,{literal(now)})", row)
    bad = xlgen.verify(path).first_mismatch
    assert (bad.name, bad.kind) == (name, "not_live")


def test_a_frozen_cell_is_found_in_every_block_and_every_formula_is_checked(every_sheet):
    sound = audited(every_sheet)
    cells, frozen = stored(every_sheet), {}
    for block in (finding.block for finding in sound.findings):
        # The last cell of a shared formula, and the first of an array.
        area = sound.cells.package.names.get(block.name, block.area)
        k = 0 if block.array_rows else area.height - 1
        if any(names_used(block.template(k, 0))):
            value = cells.sheets[area.sheet].get((area.row + k, area.column), "")
            frozen[area.sheet, area.cell(k, 0).address()] = block.name, literal(value)
    titles = list(cells.sheets)

    def freeze(part, xml):
        def one(cell):
            own = frozen.get((titles[int(re.findall(r"\d+", part)[0]) - 1], cell[2]))
            array = re.search(r' t="array" ref="[^"]+"', cell[3])
            text = own and own[1].replace("&", "&amp;").replace("<", "&lt;")
            return f"{cell[1]}<f{array[0] if array else ''}>{text}</f>" if own else cell[0]

        formula = r'(<c r="(\w+)"[^>]*>)(<f[^>]*/>|<f[^>]*>[^<]*</f>)'
        return re.sub(formula, one, xml) if part.startswith("xl/worksheets/sheet") else xml

    spoilt = audited(rewrite(every_sheet, freeze, every_sheet.with_name("frozen.xlsx")))
    caught = {each.block.name for each in spoilt.findings if each.kinds["not_live"].any()}
    assert caught == {name for name, _ in frozen.values()}
    assert len(caught) > 300

    # Counted from the file alone, so that no block can be passed over.
    text = "".join(xml for name, xml in parts(every_sheet).items() if "worksheets/sheet" in name)
    arrays = re.findall(r't="array" ref="([A-Z]+\d+:[A-Z]+\d+)"', text)
    members = sum(area_size(cells) - 1 for cells in arrays)
    assert (sound.checked, sound.wrong) == (len(re.findall("<f[ >]", text)) + members, 0)


def area_size(cells):
    return np.prod(list(CellRange(cells).size.values()))


def test_the_trials_reach_every_yellow_cell_and_every_data_column(build):
    audit = audited(build("penguins", sheets="fit,lesson,batch,concepts,exercise", steps=9))
    edits = dict(edit for edits in trial_edits(audit, apart=True) for edit in edits)
    changed = [
        cell for cell, value in edits.items() if audit.cells.values.read(cell)[0, 0] != value
    ]
    entries = [b for page in audit.book.pages.values() for b in page.sheet.blocks if b.rule]
    assert len(entries) > 30
    for block in entries:
        assert any(block.area.overlaps(cell) for cell in changed), block.name


@pytest.mark.parametrize(("share", "passes"), [(3e-12, True), (3e-9, False)])
def test_the_tolerance(build, share, passes):
    path = build(steps=9, sheets="sgd")
    changed = overwrite(path, "book.xlsx", "final_b", f"=INDEX(sgd_b,9)+{share}")
    assert xlgen.verify(changed).ok == passes


def test_a_result_that_no_sheet_holds_is_an_error(monkeypatch):
    result = Witness.result
    monkeypatch.setattr(
        Witness,
        "result",
        lambda self, name, *rest: (
            name == "sgd_z" and result(self, "sgd_zz", *rest),
            result(self, name, *rest),
        )[1],
    )
    with pytest.raises(ValueError, match="sgd_zz"):
        xlgen.build(steps=3)


def test_a_trial_in_a_process_of_its_own_finds_the_same(build, monkeypatch):
    path = overwrite(
        build(steps=9, sheets="sgd"), "book.xlsx", "final_b", "=INDEX(sgd_b,9)*eta/0.1"
    )
    alone = xlgen.verify(path).first_mismatch
    monkeypatch.setattr(trial, "_BYTES_WORTH_A_PROCESS", range(10**9))
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    monkeypatch.delattr(trial, "_first_fault")
    assert xlgen.verify(path).first_mismatch == alone
    assert (alone.name, alone.kind) == ("final_b", "not_live")


def test_a_crash_of_that_process_is_reported(build, monkeypatch):
    monkeypatch.setattr(trial, "_BYTES_WORTH_A_PROCESS", range(10**9))
    monkeypatch.setattr(trial, "__name__", "xlgen.no_such_module")
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    with pytest.raises(xlgen.XlgenError, match=r"stopped with status 1\. .*no_such_module"):
        xlgen.verify(build(steps=3, sheets="sgd"))


def test_a_workbook_too_large_for_a_trial_says_so(build, run, monkeypatch):
    monkeypatch.setattr("xlgen.commands.verify.CELLS_TRIED", 100)
    path = build(steps=9, sheets="sgd")
    assert not xlgen.verify(path).inputs_varied
    assert "not tried on other inputs" in run("verify", path)[1]


def test_text_typed_in_japanese_excel_carries_its_reading(build):
    path = edit(build(steps=9, lang="ja", sheets="sgd"), sample_order="順番")
    reading = '<rPh sb="0" eb="2"><t>ジュンバン</t></rPh><phoneticPr fontId="1"/>'
    rewrite(path, lambda _, xml: re.sub("(<t[^>]*>順番</t>)", rf"\1{reading}", xml))
    assert "ジュンバン" in "".join(parts(path).values())
    assert xlgen.verify(path).first_mismatch is None


def test_a_what_if_table_of_the_users_own(build):
    table = '<f t="dataTable" ref="B900:B901" dt2D="0" dtr="0" r1="C5"/>'
    rows = f'<row r="900"><c r="B900">{table}<v>1</v></c></row></sheetData>'
    path = rewrite(
        build(steps=9, sheets="sgd"),
        lambda name, xml: xml.replace("</sheetData>", rows) if "sheet1" in name else xml,
    )
    assert xlgen.verify(path).first_mismatch is None


def test_strict_open_xml_is_checked_by_libreoffice(build, run):
    def strict(_, xml):
        for old, new in (
            ("officeDocument/2006", "officeDocument"),
            ("spreadsheetml/2006", "spreadsheetml"),
        ):
            xml = xml.replace(f"schemas.openxmlformats.org/{old}", f"purl.oclc.org/ooxml/{new}")
        return xml

    path = rewrite(overwrite(build(steps=9, sheets="sgd"), "book.xlsx", "final_b", "=eta"), strict)
    status, _, err = run("verify", path)
    assert (status, "--engine libreoffice" in err, "damaged" in err) == (2, True, False)
    need("libreoffice")
    assert xlgen.verify(path, engine="libreoffice").first_mismatch.name == "final_b"


@pytest.mark.parametrize("unit", [1e-17, 1e30])
def test_data_in_extreme_units(build, unit):
    x, t = np.arange(12.0) % 5 * unit, np.arange(12) % 3 == 0
    assert (
        xlgen.verify(
            build((np.c_[x, x[::-1] ** 2 / unit], t), steps=9, batch_steps=3)
        ).first_mismatch
        is None
    )


def test_progress_is_reported(build):
    calls = []
    xlgen.verify(build(steps=3, sheets="sgd"), progress=lambda *call: calls.append(call))
    assert calls == sorted(calls) and len(calls) > 2
    assert calls[-1][0] == calls[-1][1]
