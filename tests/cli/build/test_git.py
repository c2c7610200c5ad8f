"""Repositories as users have them: what is checked out, and that theirs is left alone."""

import os
import shutil

import pytest

from support.suites import commit_size, commit_sizes, sized, sizes_in, untimed


def compare(project, *revisions, status=(0, 1), **options):
    return sizes_in(project.benchreg_json("compare", *revisions, status=status, **options))


def files_of_head(project, *revisions):
    """Each path in the head's folder, with its type, and the content of each plain file."""
    listing = "find . -name .git -prune -o -type f -printf '%P ' -exec cat {} ';' -printf '\\0'" \
              " -o -type l -printf '%P -> %l\\0'"
    config = project.config(
        untimed(f'test ! -e .is-head || {listing} > {project.outside}/listing', runs=1),
        file=project.outside / "list.yaml")
    project.write(".is-head", "")
    project.benchreg("compare", "-c", config, *revisions)
    return set((project.outside / "listing").read_text().split("\0")) - {"", ".is-head "}


@pytest.mark.slow
def test_any_name_for_a_commit_will_do(project):
    first, _ = commit_sizes(project, 100, 101)
    project.git("tag", "-a", "-m", "release", "v1", first)
    project.git("branch", "data", first)
    project.git("branch", "it's;$(odd)", first)
    for name in ("v1", "data", "it's;$(odd)", first[:8], ":/size 100", "@^"):
        assert compare(project, name, "HEAD") == (100, 101)


@pytest.mark.parametrize("name", ["HEAD:data", "HEAD^{tree}", "^HEAD", "HEAD~5", "0" * 40])
def test_what_is_no_commit_is_refused(project, name):
    commit_sizes(project, 1)
    assert name in project.benchreg("compare", name, "HEAD", status=2).err


def test_compare_outside_a_repository_says_so(project):
    project.config(untimed())
    assert "repository" in project.benchreg("compare", "HEAD~1", "HEAD", status=2).err


def test_three_dots_do_not_blame_a_branch_for_a_later_gain_on_main(project):
    fork, _ = commit_sizes(project, 100, 50)
    project.git("checkout", "-q", "-b", "topic", fork)
    project.commit({"README": ""})
    assert compare(project, "main", "topic", status=1) == (50, 100)
    assert compare(project, "main...topic", status=0) == (100, 100)
    assert compare(project, "main...", status=0) == (100, 100)


def test_a_second_push_is_still_held_against_the_base(project):
    commit_sizes(project, 100)
    project.git("checkout", "-q", "-b", "topic")
    for _ in range(2):
        commit_size(project, 120)
        assert compare(project, "main...HEAD", status=1) == (100, 120)


def test_unrelated_histories_have_no_merge_base(project):
    commit_sizes(project, 100)
    project.git("checkout", "-q", "--orphan", "other")
    project.commit(message="unrelated")
    assert "no common ancestor" in project.benchreg("compare", "main...other", status=2).err


def test_a_shallow_clone_can_run_and_is_told_how_to_compare(project):
    parent, _ = commit_sizes(project, 100, 101)
    project.clone("--depth", "1")
    assert project.benchreg_json("run").json["runs"][-1]["parents"] == [parent]
    refusal = project.benchreg("compare", "HEAD~1", "HEAD", status=2).err
    assert "shallow" in refusal and "git fetch --unshallow" in refusal
    project.git("fetch", "-q", "--unshallow")
    assert compare(project, "HEAD~1", "HEAD") == (100, 101)


def test_history_reaches_past_the_edge_of_a_shallow_clone(project):
    database = ("--db", project.outside / "history.db")
    commit_sizes(project, 100)
    project.benchreg("run", *database)
    commit_size(project, 150)
    project.clone("--depth", "1")
    assert sizes_in(project.benchreg_json("run", *database, status=1)) == (100, 150)


@pytest.mark.parametrize("options", [
    ["--depth", "2"], ["--filter=blob:none"], ["--separate-git-dir", "../store"],
    ["--config", "core.splitIndex=true"], ["--config", "status.showUntrackedFiles=no"],
    ["--config", "color.ui=always"]], ids=" ".join)
def test_kinds_of_clone(project, options):
    project.config(sized("deep/data"), build="git log --oneline && git diff --exit-code HEAD")
    for size in (1, 100, 101):
        project.commit({"deep/data": "x" * size})
    project.git("config", "uploadpack.allowFilter", "true")
    project.clone(*options)
    assert compare(project, "HEAD~1") == (100, 101)


def test_each_side_is_as_sparse_as_the_checkout(project):
    project.config(sized("listing"), build="git diff --exit-code HEAD && cat */data >listing")
    for size in (100, 101):
        project.commit({"kept/data": "x" * size, "other/data": "x" * 1000})
    project.git("sparse-checkout", "set", "--sparse-index", "kept")
    assert compare(project, "HEAD~1") == (100, 101)
    project.git("sparse-checkout", "disable")
    assert compare(project, "HEAD~1") == (1100, 1101)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("git-lfs"), reason="git-lfs is not installed")
def test_each_side_has_the_lfs_files_that_the_checkout_has(project):
    project.config(sized("both"), build="cat *.bin >both")
    project.commit({".gitattributes": "*.bin filter=lfs -text\n"})
    project.git("lfs", "install", "--local", "--skip-repo")
    for size in (1000, 1100):
        project.commit({"pulled.bin": "x" * size, "skipped.bin": "y" * 5000})
    pointer = project.git("show", "HEAD:skipped.bin") + "\n"
    project.write("skipped.bin", pointer)
    # As on a runner that pulls the files in one container, and runs the job in another.
    project.git("lfs", "uninstall", "--local", "--skip-repo")
    assert compare(project, "HEAD~1", "HEAD") == (1000 + len(pointer), 1100 + len(pointer))
    (project.outside / "git").symlink_to(shutil.which("git"))
    assert "install git-lfs" in project.benchreg("compare", "HEAD~1", "HEAD", status=2,
                                                 env={"PATH": str(project.outside)}).err


def test_a_linked_worktree_and_a_subfolder(project):
    commit_sizes(project, 100, 101)
    linked = project.outside / "linked tree"
    project.git("worktree", "add", "-q", "--detach", linked)
    (linked / "inner").mkdir()
    assert compare(project, "HEAD~1", "HEAD", cwd=linked / "inner") == (100, 101)
    assert (linked / ".benchreg/history.db").exists()


def test_a_sha256_repository(project):
    project.git("init", "-q", "--object-format=sha256")
    commit_sizes(project, 100, 101, build="git log")
    assert compare(project, "HEAD~1", "HEAD") == (100, 101)


def test_a_build_can_describe_its_revision(project):
    project.config(sized("version"), build="git describe --dirty > version")
    for tag in ("v1", "v1.0.1"):
        project.commit(message=tag)
        project.git("tag", "-a", "-m", tag, tag)
    assert compare(project, "v1", "v1.0.1") == (len("v1\n"), len("v1.0.1\n"))


def test_filters_apply_and_hooks_do_not(project):
    project.write(".gitattributes", "data filter=double\nbenchreg.yaml export-ignore\n")
    commit_sizes(project, 100, 101)
    project.git("config", "filter.double.smudge", "sed s/x/xx/g")
    for hook in ("post-checkout", "post-index-change", "reference-transaction"):
        project.write(f".git/hooks/{hook}", f"#!/bin/sh\ntouch {project.outside}/{hook}\n", True)
    assert compare(project, "HEAD~1", "HEAD") == (200, 202)
    assert not list(project.outside.iterdir())


def test_the_working_tree_is_the_head_when_none_is_named(project):
    (commit,) = commit_sizes(project, 100)
    project.write("data", "x" * 120)
    project.git("add", "data")
    project.write("data", "x" * 150)
    os.utime(project.path / "benchreg.yaml", (1, 1))  # tempts git to refresh the index
    before = project.state()
    outcome = project.benchreg_json("compare", "HEAD", status=1)
    assert sizes_in(outcome) == (100, 150)
    assert [(run["commit"], run["dirty"]) for run in outcome.json["runs"]] == [
        (commit, False), (commit, True)]
    assert project.state() == before
    assert len(project.checkouts()) == 1
    assert compare(project, "HEAD", "HEAD") == (100, 100)


def test_every_kind_of_change_reaches_the_copy_of_the_working_tree(project):
    project.commit({name: "old" for name in (
        "kept", "edited", "deleted", "renamed", "to-folder", "to-file/inner", "to-link",
        "to-linked-folder/inner")} | {".gitignore": "ignored"})
    project.git("mv", "renamed", "moved")
    for name in ("deleted", "to-folder", "to-link"):
        (project.path / name).unlink()
    for name in ("to-file", "to-linked-folder"):
        shutil.rmtree(project.path / name)
    (project.path / "to-link").symlink_to("nowhere")
    (project.path / "to-linked-folder").symlink_to("to-folder")
    new = ("edited", "to-folder/inner", "to-file", "-dash", 'é "q"\nline', "a/b/c")
    for name in (*new, "ignored"):
        project.write(name, "new")
    assert files_of_head(project, "HEAD") == {
        "kept old", "moved old", ".gitignore ignored", "to-link -> nowhere",
        "to-linked-folder -> to-folder", *(f"{name} new" for name in new)}


def test_a_link_out_of_the_checkout_is_never_written_through(project):
    precious = project.write(project.outside / "real/file", "mine")
    (project.path / "place").symlink_to(precious.parent)
    project.commit()
    (project.path / "place").unlink()
    project.write("place/file", "new")
    assert files_of_head(project, "HEAD") == {"place/file new"}
    assert precious.read_text() == "mine"


def test_run_from_a_git_hook_leaves_the_index_alone(project):
    commit_sizes(project, 100, 101, build="touch made && git add made")
    before = project.state()
    hook = {"GIT_DIR": str(project.path / ".git"), "GIT_WORK_TREE": str(project.path),
            "GIT_INDEX_FILE": str(project.path / ".git/index")}
    assert compare(project, "HEAD~1", "HEAD", env=hook) == (100, 101)
    assert project.state() == before


def commit_in(project, folder, size):
    project.write(folder / "data", "x" * size)
    project.git("add", "-A", cwd=folder)
    project.git("commit", "-q", "-m", "change", cwd=folder)


@pytest.fixture
def library(project):
    """Two commits pin `lib dir`, whose data has 100 bytes and then 101."""
    project.git("config", "--global", "protocol.file.allow", "always")
    library = project.outside / "library"
    project.git("init", "-q", library)
    commit_in(project, library, 100)
    project.config(sized("lib dir/data"))
    project.commit()
    project.git("submodule", "-q", "add", "../outside/library", "lib dir")
    project.commit()
    commit_in(project, library, 101)
    project.git("submodule", "-q", "update", "--remote")
    project.commit()
    return library


def test_each_side_gets_the_submodule_that_it_pins(project, library):
    shutil.rmtree(library)
    before = project.state()
    assert compare(project, "HEAD~1", "HEAD") == (100, 101)
    assert project.state() == before


def test_an_edit_in_a_submodule_is_part_of_the_working_tree(project, library):
    project.write("lib dir/data", "x" * 150)
    assert compare(project, "HEAD") == (101, 150)


def test_a_submodule_inside_a_submodule(project, library):
    project.git("submodule", "-q", "add", library, "inner", cwd=project.path / "lib dir")
    commit_in(project, project.path / "lib dir", 7)
    project.config(sized("lib dir/inner/data"))
    project.commit()
    assert compare(project, "HEAD", "HEAD") == (101, 101)


def clone_behind(project):
    """A clone that has the submodule, but only its first commit."""
    project.clone()
    project.git("init", "-q", "lib dir")
    library = project.outside / "library"
    project.git("pull", "-q", library, project.git("rev-parse", "HEAD~1", cwd=library),
                cwd=project.path / "lib dir")


@pytest.mark.slow
def test_a_submodule_that_was_never_fetched_is_left_out_until_it_is(project, library):
    project.config(sized("listing"), build="ls 'lib dir' >listing")
    project.commit()
    project.clone()
    outcome = project.benchreg_json("compare", "HEAD", "HEAD")
    assert sizes_in(outcome) == (0, 0) and "without the submodule lib dir" in outcome.err
    project.git("submodule", "-q", "update", "--init")
    assert compare(project, "HEAD", "HEAD") == (len("data\n"),) * 2


def test_a_build_can_fetch_a_submodule_itself(project, library):
    project.config(sized("lib dir/data"), build="git submodule update --init")
    project.commit()
    project.clone()
    assert compare(project, "HEAD", "HEAD") == (101, 101)


def test_a_commit_that_the_submodule_lacks_is_fetched_but_not_into_it(project, library):
    clone_behind(project)
    before = project.state()
    assert compare(project, "HEAD~1", "HEAD") == (100, 101)
    assert project.state() == before


def test_a_submodule_that_cannot_be_had_is_named(project, library):
    clone_behind(project)
    shutil.rmtree(library)
    assert "submodule lib dir" in project.benchreg("compare", "HEAD~1", "HEAD", status=2).err
    assert not project.checkouts()


def test_a_submodule_that_the_head_removed_needs_no_remote(project, library):
    shutil.rmtree(library)
    project.git("rm", "-q", "lib dir")
    project.commit({"lib dir/data": "x" * 102})
    assert compare(project, "HEAD~1", "HEAD") == (101, 102)


def test_a_removed_submodule_is_needed_even_if_no_file_names_it(project, library):
    project.config(sized("built"), build="cp */data built || cp data built")
    base = project.commit({"data": "x"})
    project.git("rm", "-q", "lib dir")
    project.commit({"data": "x" * 102})
    project.clone()
    moved = library.rename(library.with_name("moved"))
    outcome = project.benchreg_json("compare", "HEAD~1", "HEAD", status=None)
    assert "cannot get the submodule lib dir" in outcome.err
    assert outcome.json["runs"][0]["commit"] != base
    project.git("config", "--global", f"url.{moved}.insteadOf", library.as_uri())
    assert compare(project, "HEAD~1", "HEAD") == (101, 102)


def test_a_submodule_is_never_left_out_in_silence(project, library):
    project.commit({".gitmodules": "[submodule unfinished"})
    clone_behind(project)
    assert ".gitmodules" in project.benchreg("compare", "HEAD", "HEAD", status=2).err
    assert not project.checkouts()


def test_a_repository_that_was_added_by_accident_is_passed_over(project, library):
    project.git("rm", "-q", ".gitmodules")
    project.config(sized())
    commit_size(project, 100)
    project.clone()
    assert compare(project, "HEAD", "HEAD") == (100, 100)


@pytest.mark.parametrize("hash_of_repository, default", [("sha1", "sha256"), ("sha256", "sha1")])
def test_the_users_default_for_new_repositories_does_not_shape_a_checkout(
        project, hash_of_repository, default):
    project.git("init", "-q", f"--object-format={hash_of_repository}")
    commit_sizes(project, 100, 101, build="git log")
    assert compare(project, "HEAD~1", "HEAD", env={"GIT_DEFAULT_HASH": default}) == (100, 101)


@pytest.mark.parametrize("variable", ["GIT_GLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"])
def test_the_users_style_of_pathspec_does_not_stop_a_checkout(project, library, variable):
    clone_behind(project)
    assert compare(project, "HEAD~1", "HEAD", env={variable: "1"}) == (100, 101)


def test_global_hooks_do_not_run_when_a_submodule_is_cloned(project, library):
    clone_behind(project)
    for hook in ("post-checkout", "post-index-change", "reference-transaction"):
        project.write(f".git/all/{hook}", f"#!/bin/sh\ntouch {project.outside}/hooked\n", True)
    project.git("config", "--global", "core.hooksPath", project.path / ".git/all")
    assert compare(project, "HEAD~1", "HEAD") == (100, 101)
    assert not (project.outside / "hooked").exists()


@pytest.mark.parametrize("credentials", ["ci:s3cret", "s3cret"])
def test_a_submodule_that_cannot_be_had_shows_no_credentials_of_origin(
        project, library, receiver, credentials):
    clone_behind(project)
    server = receiver.origin.replace("//", f"//{credentials}@")
    project.git("remote", "set-url", "origin", f"{server}/team/project")
    receiver.replies += [(404, {})] * 10
    said = project.benchreg("compare", "HEAD~1", "HEAD", status=2).err
    assert "submodule lib dir" in said and "s3cret" not in said


def test_a_subject_in_another_encoding_is_read_as_that(project):
    commit_sizes(project, 100)
    message = project.outside / "message"
    message.write_bytes("café\n".encode("latin-1"))
    project.git("-c", "i18n.commitEncoding=latin1", "commit", "-q", "--allow-empty", "-F", message)
    assert project.benchreg_json("run").json["runs"][-1]["subject"] == "café"
