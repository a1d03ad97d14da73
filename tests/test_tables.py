"""One table, saved in the ways that people save it."""

import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

import gbs_dist
from gbs_dist import InputError, Reading
from gbs_dist.sources.source import source_of

TESTS = ["hums", "hot", "lit, dimly", "smells"]
NAMES = ["fuse", "relay", "cable", "moteur grillé", "switch", "fan"]
CELLS = [[1, 0, 0, 1], [0, 1, 0, 0], [0, 0, 0, 0], [1, 1, 0, 1], [1, 0, 1, 0], [0, 1, 1, 1]]


def rows(yes="1", no="0"):
    body = [
        [name, *(yes if cell else no for cell in row)]
        for name, row in zip(NAMES, CELLS, strict=True)
    ]
    return [["fault", *TESTS], *body]


def text(table, **dialect):
    csv.writer(out := io.StringIO(), **{"lineterminator": "\n"} | dialect).writerows(table)
    return out.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(content, encoding="utf-8", **options):
        (tmp_path / "table.csv").write_bytes(
            content if isinstance(content, bytes) else content.encode(encoding)
        )
        return source_of(tmp_path / "table.csv", Reading(**options)).build()

    return read


def is_the_table(problem):
    assert problem.table.astype(int).tolist() == CELLS
    assert ([names[0] for names in problem.names], list(problem.test_names)) == (NAMES, TESTS)
    return True


SAVED = {
    "plain": text(rows()),
    "semicolons": text(rows(), delimiter=";"),
    "tabs": text(rows(), delimiter="\t"),
    "pipes": text(rows(), delimiter="|"),
    "spaces": text(rows(), delimiter=" "),
    "all quoted": text(rows(), quoting=csv.QUOTE_ALL),
    "CRLF": text(rows(), lineterminator="\r\n"),
    "CR": text(rows(), lineterminator="\r"),
    "no last newline": text(rows()).strip(),
    "title": "Pump faults\n\n" + text(rows()),
    "title with separators": "Pump faults,,,,\n,,,,\n" + text(rows()),
    "empty rows": text([*rows()[:3], [""] * 5, [], *rows()[3:], [""] * 5]),
    "trailing separators": text([[*row, ""] for row in rows()]),
    "empty first column": text([["", *row] for row in rows()]),
    "stray spaces": text([[f" {cell} " for cell in row] for row in rows()]),
    "names last": text([[*row[1:], row[0]] for row in rows()]),
    "row numbers": text([[at or "", *row] for at, row in enumerate(rows())]),
    "pandas index": text([[at - 1 if at else "", *row] for at, row in enumerate(rows())]),
    "decimal commas": text(rows("1,0", "0,0"), delimiter=";"),
} | {
    f"{yes}/{no}": text(rows(yes, no))
    for yes, no in [
        ("TRUE", "false"),
        ("Yes", "NO"),
        ("y", "n"),
        ("T", "F"),
        ("+", "-"),
        ("+", "\N{MINUS SIGN}"),
        ("X", ""),
        ("✓", ""),
        ("1", ""),
        ("1.0", "0.0"),
        ("+1", "-1"),
    ]
}


@pytest.mark.parametrize("way", SAVED)
def test_as_saved(read, way):
    assert is_the_table(read(SAVED[way]))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le"])
def test_encodings(read, encoding):
    assert is_the_table(read(text(rows()), encoding))


def test_a_legacy_encoding_changes_no_cell(read):
    assert read(text(rows()), "cp1252").table.astype(int).tolist() == CELLS


def test_transposed(read):
    assert is_the_table(read(text(zip(*rows(), strict=True)), transpose=True))


@pytest.mark.parametrize("separator", [",", " ", "\t", "   ", ""])
@pytest.mark.parametrize("header", [None, "0123", "abcd", "tfxy"])
def test_without_names(read, separator, header):
    lines = [header] * bool(header and separator) + [map(str, row) for row in CELLS]
    problem = read("\n".join(separator.join(line) for line in lines))
    assert problem.table.astype(int).tolist() == CELLS


def test_without_a_header(read):
    marks = rows("x", "")[1:]
    assert read(text(rows()[1:])).table.astype(int).tolist() == CELLS
    assert read(text(marks[2:] + marks[:2])).table.astype(int).tolist() == CELLS[2:] + CELLS[:2]


def test_workbook_array_and_data_frame(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Pump faults"], [], *rows(1, 0)]:
        book.active.append(row)
    book.save(tmp_path / "table.xlsx")
    book.create_sheet("notes").append(["call Bob"])
    book.save(tmp_path / "two.xlsx")
    with pytest.raises(InputError, match="sheet='Sheet'"):
        gbs_dist.analyze(tmp_path / "two.xlsx")
    assert is_the_table(source_of(tmp_path / "two.xlsx", Reading(sheet="Sheet")).build())
    np.save(tmp_path / "table.npy", np.asfortranarray(CELLS, float))
    frame = pd.DataFrame(np.array(CELLS, bool), NAMES, TESTS)
    for source in (tmp_path / "table.xlsx", frame, frame.reset_index()):
        assert is_the_table(source_of(source, Reading()).build())
    for source in (tmp_path / "table.npy", CELLS, 2 * np.array(CELLS) - 1, pd.DataFrame(CELLS)):
        assert source_of(source, Reading()).build().table.astype(int).tolist() == CELLS


@pytest.mark.parametrize("stray", ["u", "yse", "", "2"])
@pytest.mark.parametrize("line", [2, 5])
def test_a_stray_value_stops_and_names_the_cell_and_the_option(read, stray, line):
    table = rows()
    table[line - 1][1] = stray
    with pytest.raises(InputError, match=rf"hums \(line {line}\).* Use "):
        read(text(table))
    assert is_the_table(read(text(table), map={stray: "yes"}))


def test_a_stray_in_the_first_row_does_not_make_it_a_header(read):
    with pytest.raises(InputError, match=r"column 2 \(line 1\)"):
        read("1,u,0\n0,1,1\n1,1,0\n0,0,1\n")


def test_a_blank_beside_ones_is_missing_where_other_columns_have_zeros(read):
    with pytest.raises(InputError, match=r"b \(line 3\): a blank"):
        read("name,a,b\nx,1,1\ny,0,\nz,1,\n")


def test_categories_and_the_notes_that_tell_of_them(read):
    extra = [["size", "side", "cost"], *zip("SMLSML", "llrrlr", "121233", strict=True)]
    problem = read(
        text([[*row, *more] for row, more in zip(rows(), extra, strict=True)]), ignore=["COST"]
    )
    assert problem.test_names[4:] == ("size=L", "size=M", "size=S", "side=l")
    assert problem.table[1, 4:].tolist() == [False, True, False, True]
    assert problem.notes == (
        "cost: ignored",
        "size: a yes/no question for each of L, M, S",
        "side: one question, whether it is l",
        "fault: the names of the hypotheses",
    )


def test_a_second_column_of_labels_is_not_guessed(read):
    content = text([[*row, f"note {at}"] for at, row in enumerate(rows())])
    with pytest.raises(InputError, match="note 0: nearly every row has its own value"):
        read(content)
    assert is_the_table(read(content, ignore=["6"]))
    assert read(content, categorical=["note 0"]).tests == 10
    assert read(content, name="note 0", ignore=["fault"]).name(0) == "note 1"


def test_equal_rows_merge_and_repeated_names_are_told_apart(read, cli, tmp_path):
    problem = read("name,a,a\nfrog,1,0\ntoad,1,0\nfrog,0,1\nnewt,0,0\n")
    assert (problem.names, problem.test_names) == (
        (("frog", "toad"), ("frog #2",), ("newt",)),
        ("a", "a #2"),
    )
    assert "count as one: frog = toad" in cli("analyze", tmp_path / "table.csv")[1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("\n , \n", "empty"),
        ("name,a,b\n", "no rows"),
        ("name\np\nq\nr\n", "no column of answers"),
        ("a,b,c\n1,0,1\n1,0\n0,1,1\n", "line 3: it has 2 cells, where most lines have 3"),
        ("a,b\n1,0\n1,0,1\n0,1\n", "line 3: it has 3 cells"),
        ("a,b\nx,\n,\n,x\n", "line 3: it is empty, and may be a hypothesis"),
        (bytes(range(256)) * 4, "binary"),
    ],
)
def test_files_that_hold_no_table(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_bad_arrays(tmp_path):
    np.save(tmp_path / "pickle.npy", np.array([[{}]], object), allow_pickle=True)
    (tmp_path / "text.npy").write_text("1,0")
    (tmp_path / "text.xlsx").write_text("1,0")
    for source, message in [
        (tmp_path / "pickle.npy", "cannot read"),
        (tmp_path / "text.npy", "cannot read"),
        (tmp_path / "text.xlsx", "cannot read"),
        ([[0, 1], [2, 0]], "row 2, column 1 holds 2"),
        ([[0, 1], [-1, 0]], "holds -1"),
        ([[1, 1], [np.nan, 1]], "holds nan"),
        ([[0, 1], [1]], "differ in length"),
        ([0, 1], "two dimensions"),
        (np.zeros((0, 3)), "no hypotheses"),
    ]:
        with pytest.raises(InputError, match=message):
            gbs_dist.analyze(source)


@pytest.mark.parametrize("seed", range(4))
def test_mangled_files_never_crash_the_reader(read, seed):
    generator, outcomes = np.random.default_rng(seed), set()
    for _ in range(150):
        content = bytearray(generator.choice(list(SAVED.values())).encode())
        for _ in range(generator.integers(1, 6)):
            at = generator.integers(len(content) + 1)
            content[at : at + generator.choice([0, 1, 3, 60])] = generator.choice(
                ['"', ",", "\n", "", "\0", "é", "1", " "]
            ).encode()
        try:
            outcomes.add(read(bytes(content), transpose=generator.random() < 0.2).n > 0)
        except InputError:
            outcomes.add(False)
    assert outcomes == {True, False}


@pytest.mark.parametrize(
    ("content", "options", "cells"),
    [
        ("name,a,b,c/p,x,-,-/q,x,x,-/r,-,x,-", {"map": {"-": "no"}}, ["100", "110", "010"]),
        ("name,a,b/p,x,1/q,,/r,x,0", {"map": {"": "no"}}, ["11", "00", "10"]),
        ("fuse,x,x,/relay,,,x/cable,,,", {}, ["110", "001", "000"]),
        ("fuse,,,/relay,x,x,/cable,,,x", {}, ["000", "110", "001"]),
        ("name,0,1/a,1,0/b,0,1/c,1,1", {}, ["10", "01", "11"]),
        ("part,T,F/a,true,false/b,false,true/c,true,true", {}, ["10", "01", "11"]),
        ("t,p,q,r,/a,x,,x,/b,,x,x,/c,x,x,,", {"transpose": True}, ["101", "011", "110"]),
        (
            "fault,a,b/fuse,0,0/fuse,1,0/motor,1,1/motor,0,1",
            {"name": "fault"},
            ["00", "10", "11", "01"],
        ),
        ("name,a,b/p,present,/q,,present", {}, ["10", "01"]),
        ("sex,a/F,1/M,0/M,1", {"categorical": "all"}, ["11", "00", "01"]),
    ],
)
def test_small_tables_that_invite_a_misreading(read, content, options, cells):
    table = read(content.replace("/", "\n"), **options).table
    assert ["".join(map(str, row)) for row in table.astype(int).tolist()] == cells


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("a,b,c/1,,/1,1,/1,1,1/,,", {}, "line 5: it is empty"),
        ("a,b/1,/,1/1,1/,", {"map": {"": "no"}}, "line 5: it is empty"),
        ("name,a,b/p,no,1/q,yse,0/r,no,1/s,yse,1", {}, "'yse' is not clearly"),
        ("name,a,b/p,x,-/q,x,x/r,-,x", {}, "map={'-': 'no'}"),
        (
            "name,a,hue/p,1,red/q,0,?/r,?,red/s,1,blue/t,0,blue",
            {"map": {"?": "no"}},
            "hue .* 'red' is not",
        ),
        ("a,b/1,0/?,1/,1", {}, r"a \(line 4\): a blank"),
        ("legs,a/0,1/2,1/4,1/6,0/8,0", {}, "Use name='legs' or ignore"),
        ("name,a,b/p,*,-/q,-,*/r,*,*", {}, "'.' may be a mark or an open cell"),
        ("fault,hums,notes/fuse,no,call Bob/relay,no,/motor,yes,", {}, "ignore=.'notes'"),
        ("a,1/0,1/1,0", {}, "header=True or header=False"),
        ("fault,a,b/fuse,0,0/fuse,1,0/motor,1,1/motor,0,1", {}, "may be the diagnosis"),
        ("sex,a/F,1/M,0/M,1", {}, "no column names the rows"),
        ("a,b,class/0,0,1/0,1,1/1,0,0", {}, "may be the diagnosis"),
        ("name,gene/p,T/q,t/r,T", {}, "'t' may be a slip for 'T'"),
        ("name,finish/p,gloss/q,glos/r,gloss/s,matt/t,matt", {}, "'glos' may be a slip"),
        ("name,a,b/p,1,0/q,0,1/r,0,0/Total,1,1", {}, "row of totals"),
        ("name,a,b/,V,mA/p,1,0/q,0,1/r,0,0", {}, "row of totals, units"),
        ("a,b/0,1/1,u/u,0/0,1", {}, "'u' is not clearly"),
    ],
)
def test_small_tables_that_are_ambiguous(read, content, options, message):
    with pytest.raises(InputError, match=message):
        read(content.replace("/", "\n"), **options)


def test_a_data_frames_labels_are_never_tests():
    pets = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1]}, ["cat", "cat", "dog", "dog"])
    assert source_of(pets, Reading()).build().tests == 2
    turned = source_of(pd.DataFrame([[1, 1], [1, 1], [0, 0]]), Reading(transpose=True)).build()
    assert turned.table.tolist() == [[True, True, False]]
    with pytest.raises(InputError, match="has no values"):
        source_of(pd.DataFrame([[1, 0], [np.nan, np.nan], [0, 1]]), Reading())
