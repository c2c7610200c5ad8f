"""CSV, as scripts write it and spreadsheets save it."""

import pytest

from support.importing import read, refusal

HEADER = "commit,benchmark,metric,value,unit\n"
CLEAN = HEADER + "c1,café,time,1234.5,ms\nc1,café,time,0.25,ms\nc2,café,time,7,ms\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")

SAVED = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.rstrip(),
    "bom": "\ufeff" + CLEAN,
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "semicolons": SEMICOLONS,
    "separator line": "sep=;\n" + SEMICOLONS,
    "grouped by points": SEMICOLONS.replace("1234,5", "1.234,5"),
    "grouped by spaces": SEMICOLONS.replace("1234,5", "1\u202f234,5"),
    "grouped by commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "scientific": SEMICOLONS.replace("1234,5", "1,2345E+03"),
    "title": '"Nightly, 5" disks\n,,,,\n\n' + CLEAN,
    "empty rows and columns": CLEAN.replace("\n", ",,\n,,,,,,\n\n"),
    "capitals and spaces": CLEAN.replace(HEADER, HEADER.title()).replace(",", " , "),
    "quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "other order": "".join(",".join(line.split(",")[::-1]) + "\n" for line in CLEAN.splitlines()),
    "other columns": CLEAN.replace("unit\n", "unit,run,mode\n").replace("ms\n", 'ms,1,"a\nb"\n'),
    "joined files": CLEAN.replace("c2", "\ufeff" + HEADER + "c2"),
    "comments": "# nightly\n" + CLEAN + "# the end\n",
    "comments with commas": CLEAN.replace("c2", "# on Tuesday, by Bob\nc2"),
    "a row commented out": CLEAN.replace(HEADER, HEADER + '# c0,café,time,"0,5",ms\n'),
    "units in the values": CLEAN.replace(",unit", "").replace(",ms", " ms"),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_people_save_it_gives_the_clean_result(project, way):
    imported = read(project, SAVED[way])
    assert imported.samples == {("café", "time"): [1.2345, 0.00025, 0.007]}
    assert imported.commits == ["c1", "c2"]
    assert imported.metric("café", "time")["unit"] == "s"


def test_a_name_that_starts_as_a_comment_does_is_kept(project):
    assert read(project, HEADER + "#12,b,time,1,s\n").commits == ["#12"]
    content = "metric,commit,benchmark,value,unit\n# one, two\n# of files,c,b,3\n"
    assert read(project, content).samples == {("b", "# of files"): [3]}


def test_another_encoding_is_named_as_the_cause_and_can_be_given(project):
    content = CLEAN.encode("cp1252")
    assert "--encoding windows-1252" in refusal(project, content)
    assert "café" in read(project, content, "--encoding", "windows-1252").benchmarks
    assert "no encoding 'klingon'" in refusal(project, content, "--encoding", "klingon")


@pytest.mark.parametrize("delimiter, values, flags, expected", [
    (",", ["1.234"], [], [1.234]),
    (",", ['"1,234"', "0.5"], [], [1234, 0.5]),
    (",", ['"1,234"', '"0,5"'], [], [1.234, 0.5]),
    (";", ["1.234", "2,5"], [], [1234, 2.5]),
    (";", ["1.234", "1.234.567"], [], [1234, 1234567]),
    (";", ["1.234", "0.125"], [], [1.234, 0.125]),
    (";", ["1.234"], ["--decimal", "comma"], [1234]),
    (";", ["1,234"], ["--decimal", "comma"], [1.234]),
    (";", ["1,234"], ["--decimal", "point"], [1234]),
    (";", ["1,5%", "2 %", "\u22123%"], [], [1.5, 2, -3]),
])
def test_the_whole_column_decides_the_decimal_mark(project, delimiter, values, flags, expected):
    rows = ["commit benchmark metric value".split(), *(["c", "b", "m", v] for v in values)]
    content = "".join(delimiter.join(row) + "\n" for row in rows)
    assert read(project, content, *flags).samples == {("b", "m"): expected}


@pytest.mark.parametrize("content, message", [
    (HEADER + 'c,b,m,"1,234",\n', "line 2: in '1,234' the mark may be"),
    (HEADER.replace(",", ";") + "c;b;m;1.234;\n", "--decimal point or --decimal comma"),
    (HEADER + 'c,b,m,1.5,\nc,b,m,"2,5",\n', "'.' is the decimal mark, as it is on line 2"),
    (HEADER + "c,b,m,1,5\n", "line 2: its cells do not line up"),
    (HEADER + "c,b,m,1,5,ms\n", "line 2: its cells do not line up"),
    (HEADER + "c,b,m,1,ms\r\n\r\nc,b\n", "line 4: it ends before its metric"),
    (HEADER + "c,b,m,fast,ms\n", "'fast' is not a number"),
    (HEADER + "c,b,m,0x10,ms\n", "'0x10' is not a number"),
    (HEADER + "c,b,m,2024-01-05,ms\n", "is not a number"),
    (HEADER + "c,b,m,1e999,ms\n", "is not a number"),
    (HEADER + "c,b,m,1e308,h\n", "too large"),
    (HEADER + "c,b,m,1 s,ms\n", "one unit and its row another"),
    (HEADER + 'c,b,m,1,ms\nc,"b,m,1,ms\nc,b,m,1,ms\n', "line 3: a quote is not closed"),
    (HEADER + ",b,m,1,ms\n", "the commit is empty"),
    (HEADER + "c,,m,1,ms\n", "a benchmark has no name"),
    (HEADER + "1.23E+59,b,m,1,ms\n", "a spreadsheet took for a number"),
    (HEADER + "c1,b,m,990,us\nc2,b,m,3,furlongs\n", "line 3: m of b is in 'furlongs' here"),
    (HEADER, "holds no results"),
    ("comit,benchmark,metric,value\nc,b,m,1\n", "no column 'commit'"),
    ("commit,benchmark,value\nc,b,1\n", "no column 'metric'"),
    ("commit,benchmark,metric,value,Value\n", "the column 'value' twice"),
    ("commit,benchmark,metric,value,status\nc,b,m,0,oom\n", "status should be ok, failed"),
    ("commit,benchmark,metric,value,better\nc,b,m,1,up\n", "lower or higher"),
    ("commit,benchmark,metric,value,better\nc,b,m,1,lower\nd,b,m,1,higher\n", "but lower earlier"),
])
def test_what_is_wrong_or_ambiguous_is_refused_by_its_line(project, content, message):
    assert message in refusal(project, content)


def test_a_missing_number_is_never_a_zero(project):
    gaps = ["", "NaN", "n/a", "#N/A", "#DIV/0!", "-", "inf"]
    imported = read(project, HEADER + "".join(f"c{i},b,m,{gap},\n" for i, gap in enumerate(gaps))
                    + "x,b,m,,ms\nx,b,m,0,ms\nx,b,m,NaN,ms\nx,b,m,2,ms\n")
    assert imported.samples == {("b", "m"): [None] * len(gaps) + [0, 0.002]}
    assert imported.runs[0]["benchmarks"][0]["metrics"]["m"]["status"] == "missing"
    assert "9 of its values are missing" in imported.err


def test_the_value_of_a_row_that_is_marked_as_bad_is_no_sample(project):
    imported = read(project, "commit,benchmark,metric,value,status\n"
                             "c,a,m,1,Passed\nc,b,m,0,ERROR\nc,c,m,0,skipped\nc,d,m,9,timeout\n")
    assert imported.samples == {("a", "m"): [1], ("c", "m"): [None]}
    assert [b["status"] for b in imported.benchmarks.values()] == ["ok", "failed", "ok", "timeout"]


@pytest.mark.parametrize("written, value, unit, better", [
    ("ns", 2e-9, "s", "lower"), ("µs", 2e-6, "s", "lower"), ("Minutes", 120, "s", "lower"),
    ("ns/iter", 2e-9, "s", "lower"), ("KiB", 2048, "bytes", "lower"),
    ("Megabytes", 2e6, "bytes", "lower"), ("MB/s", 2e6, "bytes/s", "higher"),
    ("ops/ms", 2000, "ops/s", "higher"), ("iter/sec", 2, "ops/s", "higher"),
    ("requests per second", 2, "requests/s", "higher"), ("ns/byte", 2e-9, "s/byte", "lower"),
    ("Mb/s", 2, "Mb/s", "higher"), ("fps", 2, "fps", "higher"), ("Percent", 2, "%", "lower"),
])
def test_units_are_normalised(project, written, value, unit, better):
    assert read(project, HEADER + f"c,b,m,2,{written}\n").facts("b", "m") == ([value], unit, better)


def test_a_change_of_time_unit_is_no_change_of_series(project):
    assert read(project, HEADER + "c1,b,m,990,us\nc2,b,m,1.01,ms\n").samples == {
        ("b", "m"): pytest.approx([0.00099, 0.00101])}


def test_directions_come_from_a_named_flag_the_file_a_bare_flag_and_the_name(project):
    content = ("commit,benchmark,metric,value,better\n"
               "c,b,said,1,higher\nc,b,score,1,\nc,b,cpu_time,1,\nc,b,odd,1,\n")

    def higher(*flags):
        imported = read(project, content, *flags)
        metrics = imported.benchmarks["b"]["metrics"]
        return ({name for name in metrics if metrics[name]["better"] == "higher"},
                "lower is assumed" in imported.err)

    assert higher() == ({"said", "score"}, True)
    assert higher("--better", "lower") == ({"said"}, False)
    assert higher("--better", "o*=higher", "--better", "said=lower") == ({"score", "odd"}, False)


def rows(benchmark, commits):
    return "".join(f"{commit},{benchmark},time,1,s\n" for commit in commits.split())


@pytest.mark.parametrize("first, second, expected", [
    ("9 10 2", "9 10 2", "9 10 2"),
    ("c1 c2 c4", "c1 c2 c3 c4 c5", "c1 c2 c3 c4 c5"),
    ("c3 c4", "c1 c2 c3", "c1 c2 c3 c4"),
    ("z y", "b a", "z y b a"),
    ("c1 c2 c1 c2", "c2", "c1 c2"),
])
def test_commits_keep_the_order_that_every_benchmark_has(project, first, second, expected):
    imported = read(project, HEADER + rows("a", first) + rows("b", second))
    assert imported.commits == expected.split()
    assert "different orders" not in imported.err


def test_benchmarks_that_disagree_on_the_order_are_reported(project):
    imported = read(project, HEADER + rows("a", "x y z") + rows("b", "z y x"))
    assert imported.commits == ["x", "y", "z"]
    assert "different orders" in imported.err


def test_machines_and_suites_make_runs_of_their_own(project):
    imported = read(project, "suite,machine,commit,benchmark,metric,value\n"
                             "s,pi,c,b,time,1\ns,,c,b,time,2\n,pi,c,b,time,3\n", "--machine", "m")
    assert [(run["suite"], run["machine"]["name"]) for run in imported.runs] == [
        ("s", "pi"), ("s", "m"), ("imported", "pi")]


@pytest.mark.parametrize("content, message", [
    (HEADER + f"c,{'b' * 4097},m,1,\n", "limit of 4096 bytes"),
    (HEADER + "".join(f"c,b,m{i},1,\n" for i in range(1001)), "limit of 1000 metrics"),
    (HEADER + 'c,"' + "x\n" * 600000, "limit of 1 MiB"),
    (HEADER + "c,b,m,1" + ",x" * 1024 + "\n", "limit of 1024 columns"),
], ids=["name", "metrics", "row", "columns"])
def test_limits(project, content, message):
    assert message in refusal(project, content)
