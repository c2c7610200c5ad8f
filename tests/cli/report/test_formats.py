"""What earlier versions stored opens whole. The files in tests/histories are never rewritten."""

import json
import sqlite3
from contextlib import closing

import pytest

from support import ROOT
from support.documents import exported

HISTORIES = ROOT / "tests/histories"


def restore(version, path):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript((HISTORIES / f"format-{version}.sql").read_text())
    return path


def assert_holds(new, old):
    """All that an older benchreg printed. Fields may have been added."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert_holds(new[key], value)
    elif isinstance(old, list):
        assert len(new) == len(old)
        for pair in zip(new, old):
            assert_holds(*pair)
    else:
        assert new == old


def layout(path):
    """Every table's columns, indexes and foreign keys."""
    with closing(sqlite3.connect(path)) as connection:
        return [sorted(connection.execute(f"SELECT m.name, p.* FROM sqlite_master m, {pragma} p"),
                       key=repr)
                for pragma in ("pragma_table_xinfo(m.name)", "pragma_index_xinfo(m.name)",
                               "pragma_foreign_key_list(m.name)")]


def test_a_migrated_database_is_like_a_new_one(project):
    database = restore(4, project.path / "old.db")
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript("DELETE FROM watch_findings")  # which a merge leaves out
    project.benchreg("merge", "--db", "new.db", restore(4, project.path / "again.db"))
    for command in ("export", "changes"):
        migrated, merged = (project.benchreg_json(command, "--db", name).out
                            for name in (database, "new.db"))
        assert migrated == merged and '"size"' in migrated
    assert layout(database) == layout(project.path / "new.db")
    with closing(sqlite3.connect(database)) as connection:
        assert connection.execute("PRAGMA user_version").fetchone()[0] > 4
        assert connection.execute("PRAGMA foreign_key_check").fetchall() == []
        assert ("config",) in connection.execute("SELECT name FROM settings")


def test_a_document_is_its_databases_runs(project):
    project.benchreg("merge", HISTORIES / "format-4.json")
    old = json.loads((HISTORIES / "format-4.json").read_text())["runs"]
    assert_holds(exported(project), old)
    tally = project.benchreg_json("merge", restore(4, project.path / "old.db")).json
    assert tally["added"] == 0 and tally["completed"] + tally["known"] == len(old)


@pytest.mark.parametrize("version", [1, 3])
def test_a_format_that_was_never_released_is_refused(project, version):
    database = restore(4, project.path / "old.db")
    with closing(sqlite3.connect(database)) as connection:
        connection.execute(f"PRAGMA user_version = {version}")
    before = database.read_bytes()
    for words in (("history", "--db", database), ("merge", database),
                  ("merge", "--db", database, HISTORIES / "format-4.json")):
        assert f"format {version}, from before" in project.benchreg(*words, status=2).err
    assert database.read_bytes() == before


def test_an_input_database_is_never_written_to(project):
    old = restore(4, project.outside / "old.db")
    project.benchreg("merge", "--db", project.outside / "current.db", old)
    before = {path: (path.read_bytes(), path.stat().st_mtime_ns)
              for path in project.outside.iterdir()}
    project.benchreg("merge", *before)
    assert before == {path: (path.read_bytes(), path.stat().st_mtime_ns)
                      for path in project.outside.iterdir()}


def test_a_read_only_format_4_database_can_be_read(guest):
    database = restore(4, guest.path / "old.db")
    database.chmod(0o444)
    before = database.read_bytes()
    assert guest.benchreg_json("changes", "--db", database).json["changes"]
    assert database.read_bytes() == before


def test_a_migration_that_fails_leaves_format_4(project):
    database = restore(4, project.path / "old.db")
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("ALTER TABLE points ADD COLUMN series")
    before = database.read_bytes()
    assert "series" in project.benchreg("history", "--db", database, status=2).err
    assert database.read_bytes() == before


def test_the_format_that_is_written_has_fixtures(project):
    project.benchreg("merge", HISTORIES / "format-4.json")
    ((version,),) = project.sql("PRAGMA user_version")
    assert {path.suffix for path in HISTORIES.glob(f"format-{version}.*")} == {".sql", ".json"}


@pytest.mark.parametrize("version", [4, 5])
def test_a_database_and_its_document_open_whole(project, version):
    old = json.loads((HISTORIES / f"format-{version}.json").read_text())
    database = restore(version, project.path / "old.db")
    project.benchreg("merge", "--db", "new.db", HISTORIES / f"format-{version}.json")
    assert old["runs"] and (old["acceptances"] if version == 4 else old["runs"][0]["toolchain"])
    for name in (database, "new.db"):
        assert_holds(project.benchreg_json("export", "--db", name).json, old)


def test_a_format_4_database_keeps_what_is_not_exported(project):
    database = restore(4, project.path / "old.db")
    (watcher,) = project.benchreg_json("watch", "--status", "--db", database).json["watchers"]
    assert (watcher["machine"], watcher["undelivered"]) == ("box", 1)
    assert [(step["subject"], step["change"]) for step in watcher["steps"]] == [("Grow é", 0.5)]
