"""Tables that invite a misreading: each gives its right result, or a stop whose command works."""

import shlex
import tomllib

import numpy as np
import openpyxl
import pytest
from support import ROOT

import gbs_dist
from gbs_dist import InputError, Reading
from gbs_dist.sources.source import source_of
from gbs_dist.sources.tables import sheet, text, workbooks

CASES = ROOT / "tests/data/cases"
STOPS = {
    "blank_category.csv": "a blank may be a value or a gap",
    "cost_row.csv": "a row of costs ('cost', '5', '20', '3'). Use --cost cost",
    "error_cell.csv": "'#DIV/0!' is an error value",
    "error_cell.xlsx": "'#REF!' is an error value",
    "genotype.csv": "'Aa' may be a slip for 'AA'",
    "long_form.csv": "--long unit,probe",
    "near_spelling.csv": "'matt.' may be a slip",
    "rate_column.csv": "may be weights. Use --weight rate",
    "repeated_diagnosis.csv": "may be the diagnosis. Use --label Diagnosis",
    "stray_quote.csv": "may be a slip for 'red'",
    "transposed_note.csv --transpose": "--skip remark",
    "uncomputed_formula.xlsx": "a formula with no stored value",
    "units.csv": "'MW' may be a slip for 'mW'",
    "weight_column.csv": "may be weights. Use --weight weight",
}


def suggested(error):
    program, *arguments = shlex.split(error.splitlines()[-1])
    assert program == "gbs-dist"
    return arguments


@pytest.mark.parametrize("case", STOPS)
def test_a_stop_names_its_cause_and_ends_with_a_command_that_works(cli, case):
    name, *options = case.split()
    status, out, error = cli("analyze", CASES / name, *options)
    assert (status, out) == (2, "") and STOPS[case] in error
    assert cli(*suggested(error))[0] == 0


@pytest.mark.parametrize(
    ("name", "options", "n", "tests", "depth"),
    [
        ("accent_forms.csv", {}, 4, 2, 2),
        ("coded_states.csv", {}, 6, 9, 3),
        ("coins3.csv", {}, 6, 9, 3),
        ("few_rows.csv", {}, 5, 8, 3),
        ("genotype.csv", {"exact": "genotype"}, 6, 4, 3),
        ("long_form.csv", {"long": "unit,probe"}, 4, 3, 2),
        ("merged_cells.xlsx", {}, 5, 3, 3),
        ("near_spelling.csv", {"map": {"matt.": "matt"}}, 4, 2, 2),
        ("title_with_comma.csv", {}, 4, 3, 2),
        ("transposed_note.csv", {"transpose": True, "skip": "remark"}, 3, 3, 2),
        ("units.csv", {"exact": "unit"}, 6, 4, 3),
        ("wxyz.csv", {}, 3, 3, 2),
    ],
)
def test_right_results(name, options, n, tests, depth):
    result = gbs_dist.analyze(CASES / name, "worst_max", reading=Reading(**options))
    assert (result.n, result.document["tests"], result["worst_max"]) == (n, tests, depth)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("context.cxt", "The formats are"),
        ("matrix.nex", "The formats are"),
        ("sign_lists.csv", "That layout is not read"),
    ],
)
def test_what_is_not_read_says_so(cli, name, cause):
    status, _, error = cli("analyze", CASES / name)
    assert status == 2 and cause in error and "gbs-dist" not in error


MANY_DOUBTS = """Pumps, rev. 2
fault,rate,hums,-hot,finish,it's noted
fuse,0.2,no,no,matt,one
relay,0.2,yes,yse,matt.,two
motor,0.1,yes,yes,gloss,three
cable,0.1,no,no,gloss,four
seal,0.4,no,yes,matt,five
Total,1,2,3,,
seen in May
"""


def test_one_message_covers_the_file_for_a_command_a_job_and_a_call(cli, tmp_path):
    (path := tmp_path / "my table.csv").write_text(MANY_DOUBTS)
    error = cli("tree", path)[2]
    for place in ("line 9:", "line 8:", "rate:", "-hot (line 4)", "finish (line 4)", "noted:"):
        assert place in error
    assert cli(*suggested(error))[0] == 0
    with pytest.raises(InputError) as stop:
        gbs_dist.run({"grid": [{"table": str(path)}]}, tmp_path / "out")
    keys = tomllib.loads(str(stop.value).partition("reads it:")[2])
    assert [one.rows for one in gbs_dist.plan({"grid": [{"table": str(path), **keys}]})] == [5]
    with pytest.raises(InputError) as stop:
        gbs_dist.analyze(path)
    call = eval(f"dict({str(stop.value).splitlines()[-1]})")
    assert gbs_dist.analyze(path, **call).n == 5


@pytest.mark.parametrize("seed", range(72))
def test_any_suggested_command_works(cli, tmp_path, seed):
    generator = np.random.default_rng(seed)
    kinds = ["0 1", "yes no yes no u", "+ - V", "a b A", "1 2 3", "0.5 0.25", "x  ", "red blue ?"]
    kinds += ["a b c a/b", "a b a;d", "1,5 2 0", "red blue pink  ", "0 1 *"][: seed // 12]
    columns = [generator.choice(kind.split(" "), 9) for kind in generator.choice(kinds, 5)]
    columns[:0] = [[f"f{at}" for at in range(9)]] * (seed % 2)
    header = generator.choice(["p", "q", "class", "a b", "-r", "weight", "7"], len(columns))
    costs = [["cost", *"12345"]] * (seed % 6 == 1)
    lines = ["\t".join(line) for line in (header, *zip(*columns, strict=True), *costs)]
    (tmp_path / "t.csv").write_text("\n".join(lines))
    status, _, error = cli("analyze", tmp_path / "t.csv", "--measure", "worst_max")
    assert status == 0 or cli(*suggested(error))[0] == 0


def test_a_merged_title_stays_a_title_and_a_formula_past_the_last_value_is_seen(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Pumps"], ["fault", "a", "b"], ["fuse", "x"], ["fan", None, "x"], ["belt"]]:
        book.active.append(row)
    book.active.merge_cells("A1:C1")
    book.save(tmp_path / "t.xlsx")
    assert source_of(tmp_path / "t.xlsx", Reading()).build().test_names == ("a", "b")
    book.active["D3"] = "=B3"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match="no stored value"):
        source_of(tmp_path / "t.xlsx", Reading())


def test_more_values_than_a_byte_holds_change_no_cell(tmp_path, monkeypatch):
    monkeypatch.setattr(sheet, "_BLOCK_CELLS", 700)
    values = np.random.default_rng(0).integers(150, size=(900, 3)) + 1000 * np.arange(3)
    lines = [f"h{at},{a},{b},{c}" for at, (a, b, c) in enumerate(values)]
    (tmp_path / "t.csv").write_text("\n".join(["name,a,b,c", *lines]))
    problem = source_of(tmp_path / "t.csv", Reading()).build()
    for names, row in zip(problem.names, problem.table, strict=True):
        held = [int(problem.test_names[test][2:]) for test in np.flatnonzero(row)]
        assert held == values[int(names[0][1:])].tolist()


def test_files_past_the_limits_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "MAX_CELLS", 100)
    monkeypatch.setattr(workbooks, "MAX_WORKBOOK_BYTES", 100)
    (tmp_path / "t.csv").write_text("0,1,1\n" * 60)
    for path in (tmp_path / "t.csv", CASES / "merged_cells.xlsx"):
        with pytest.raises(InputError, match="limit"):
            source_of(path, Reading())
