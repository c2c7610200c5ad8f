"""Each side runs its own revision, or the comparison is refused."""

import shutil
import socket
import sys
import time

import pytest

from support.exact import needs
from support.isolation import (COST, UNTRACED, assert_doubled, assert_refused, compare, on_path,
                               script, two_commits)
from support.suites import caveats_in

INSTALL = "all:\n\tcp prog.sh prog\ninstall: all\n\tinstall prog $(PREFIX)/bin/tool\n"


@pytest.mark.slow
@pytest.mark.parametrize("how", [{}, {"warmup": 0}, UNTRACED], ids=["traced", "cold", "untraced"])
@pytest.mark.parametrize("command", [
    "prog", "{checkout}/prog", "sh {checkout}/prog.sh", "cd {checkout} && ./prog",
    "$WORKSPACE/prog", "~/project/prog", "linked",
    "sh < {checkout}/prog.sh && $PROGRAM >&2"])
def test_what_leads_into_the_checkout_leads_to_the_sides_own_tree(project, command, how):
    two_commits(project, command.format(checkout=project.path), build="cp prog.sh prog",
                warmup=how.get("warmup", 1))
    project.shell("cp", "prog.sh", "prog")
    (project.outside / "linked").symlink_to(project.path / "prog")
    env = {**on_path(project, f"{project.path}:{project.outside}"), "WORKSPACE": str(project.path),
           "PROGRAM": str(project.path / "prog")}
    before = project.state()
    outcome = assert_doubled(project, env=env, wrapper=how.get("wrapper", ()))
    assert ("not-traced" in caveats_in(outcome, "b")) == bool(how)
    assert project.state() == before


def test_a_path_to_what_the_user_has_not_built_is_the_sides_own_too(project):
    two_commits(project, f"{project.path}/prog", build="cp prog.sh prog")
    assert "not found" not in assert_doubled(project).err


def test_a_checkout_that_is_reached_through_a_link(project):
    alias = project.outside / "alias"
    alias.symlink_to(project.path)
    two_commits(project, f"{alias}/prog.sh")
    assert_doubled(project, env={"PWD": str(alias)})


def test_the_folder_the_input_and_a_measured_file_are_the_sides_own(project):
    two_commits(project, "sh", cwd=str(project.path), stdin=str(project.path / "prog.sh"),
                content=lambda cost: script(cost) + "#" * cost,
                metrics={**COST["metrics"], "size": {"file_size": str(project.path / "prog.sh")}})
    assert assert_doubled(project).comparison("size")["delta"] == pytest.approx(100)


@pytest.mark.slow
@pytest.mark.parametrize("command", ["{checkout}/prog.sh && cat {checkout}/data/big/a",
                                     "cat $WORKSPACE/data/big/a && $WORKSPACE/prog.sh",
                                     "$WORKSPACE/prog && cat $WORKSPACE/data/big/a",
                                     "./prog.sh && cat $WORKSPACE/data/big/a"])
def test_ignored_data_in_the_checkout_stays_shared(project, command):
    two_commits(project, command.format(checkout=project.path), build="cp prog.sh prog")
    project.write("data/big/a", "shared")
    for _ in ("built", "cached"):
        assert_doubled(project, env={"WORKSPACE": str(project.path)})
    assert (project.path / "data/big/a").read_text() == "shared"


def test_a_tool_that_is_kept_in_the_checkout_stays_shared(project):
    two_commits(project, "data-tool ./prog", build="data-tool cp prog.sh prog")
    project.write("data/bin/data-tool", '#!/bin/sh\nexec "$@"\n', executable=True)
    assert_doubled(project, env=on_path(project, project.path / "data/bin"))


def test_git_is_not_asked_about_each_file_of_a_tool_in_the_checkout(project):
    two_commits(project, f"cat {project.path}/data/*.py && ./prog", build="cp prog.sh prog")
    for number in range(200):
        project.write(f"data/{number}.py", "")
    log = project.outside / "calls"
    git = project.outside / "git"
    git.write_text(f'#!/bin/sh\necho "$*" >> {log}\nexec {shutil.which("git")} "$@"\n')
    git.chmod(0o755)
    assert_doubled(project, env=on_path(project, project.outside))
    assert 0 < log.read_text().count("ls-files") < 100


def test_a_cache_inside_the_checkout_is_no_part_of_it(project):
    two_commits(project, f"{project.path}/prog", build="cp prog.sh prog")
    assert_doubled(project, env={"BENCHREG_CACHE": str(project.path / "out")})


@pytest.mark.parametrize("build", ["cp {checkout}/prog.sh prog", "cp prog.sh {checkout}/prog",
                                   "cd $WORKSPACE && cp prog.sh prog"])
def test_a_build_that_names_the_checkout_keeps_to_its_own_tree(project, build):
    two_commits(project, "./prog", build=build.format(checkout=project.path))
    project.write("prog", "the user's own", executable=True)
    before = project.state()
    assert_doubled(project, env={"WORKSPACE": str(project.path)})
    assert project.state() == before


@pytest.mark.slow
@needs("cc")
def test_a_library_that_the_program_finds_in_the_checkout(project):
    build = ["cc -shared -fPIC -o libcost.so cost.c",
             ["sh", "link.sh"]]
    two_commits(project, "./prog", "cost.c", lambda cost: f"int cost(void) {{ return {cost}; }}",
                {"main.c": '#include <stdio.h>\nint cost(void);\n'
                           'int main(void) { printf("cost: %d\\n", cost()); }',
                 "link.sh": f"cc -o prog main.c -L. -lcost -Wl,-rpath,{project.path}"}, build=build)
    project.shell("sh", "-c", build[0])
    assert_doubled(project)


@pytest.mark.parametrize("step", ["command", "build"])
def test_a_script_that_names_the_checkout_is_refused(project, step):
    wrapper = {"wrapper.sh": f"cp {project.path}/prog.sh prog && ./prog"}
    keys = {"build": "sh wrapper.sh"} if step == "build" else {}
    two_commits(project, "./prog" if keys else "sh wrapper.sh", files=wrapper, **keys)
    assert_refused(project, project.path / "prog.sh")


def test_the_users_own_build_is_refused_beside_a_build_that_makes_other_files(project):
    two_commits(project, "sh job.sh", files={"job.sh": f"{project.path}/prog"}, build="touch other")
    project.shell("cp", "prog.sh", "prog")
    assert_refused(project, project.path / "prog")


def test_a_build_is_not_blamed_for_what_another_program_reads_meanwhile(project):
    asked, done = project.outside / "asked", project.outside / "done"
    two_commits(project, "./prog", build=f"touch {asked}; until [ -e {done} ]; do sleep 0.01; done;"
                                         f" rm {done}; cp prog.sh prog")
    process = project.start("compare", "HEAD~1", "HEAD")
    while process.poll() is None:
        if asked.exists():
            asked.unlink()
            (project.path / "prog.sh").read_text()
            done.touch()
        time.sleep(0.01)
    project.finish(process, status=1)


def test_the_users_own_build_is_refused_where_the_config_has_none(project):
    two_commits(project, f"{project.path}/prog")
    project.shell("cp", "prog.sh", "prog")
    assert_refused(project, project.path / "prog")


@pytest.mark.parametrize("how", [{}, UNTRACED], ids=["traced", "untraced"])
def test_a_copy_that_was_installed_by_hand_is_refused(project, how):
    two_commits(project, "prog.sh")
    project.shell("cp", "prog.sh", project.outside)
    assert_refused(project, project.outside / "prog.sh", env=on_path(project, project.outside),
                   **how)


def test_a_copy_of_an_installed_tool_in_the_working_tree_alone_hides_nothing(project):
    two_commits(project, "tool")
    project.write(project.outside / "tool", script(7), executable=True)
    project.shell("cp", project.outside / "tool", "tool")
    project.benchreg("compare", "HEAD", env=on_path(project, project.outside))


def test_an_installed_tool_can_be_measured(project):
    two_commits(project, "prog.sh")
    (project.outside / "prog.sh").write_text(script(7))
    (project.outside / "prog.sh").chmod(0o755)
    assert compare(project, env=on_path(project, project.outside)).comparison("cost")["head"] == 7


@pytest.mark.parametrize("how", [{}, UNTRACED], ids=["traced", "untraced"])
def test_an_installation_prefix_is_each_sides_own(project, how):
    two_commits(project, "tool", files={"Makefile": INSTALL}, build="make install")
    env = {**on_path(project, project.outside / "bin"), "PREFIX": str(project.outside)}
    (project.outside / "bin").mkdir()
    project.shell("make", "install", env=env)
    for _ in ("built", "cached"):
        assert_doubled(project, env=env, **how)
    assert (project.outside / "bin/tool").read_text() == script(200)


def test_a_build_that_needs_what_the_prefix_holds_is_refused_and_a_broken_one_fails(project):
    two_commits(project, "$PREFIX/bin/tool", files={"Makefile": INSTALL},
                build='cat "$PREFIX/needed" && make install')
    env = {"PREFIX": str(project.outside)}
    (project.outside / "bin").mkdir()
    assert compare(project, env=env, status=3).json["verdict"] == "failed"
    (project.outside / "needed").touch()
    assert_refused(project, project.outside / "bin/tool", env=env)


@pytest.mark.parametrize("variable", ["PREFIX", "BUILD_DIR", "GOBIN"])
def test_an_output_folder_is_moved_once_a_build_writes_there(project, variable):
    two_commits(project, f"${variable}/tool", build=f'cp prog.sh "${variable}/tool"')
    assert_doubled(project, env={variable: str(project.outside)})
    assert not list(project.outside.iterdir())


@pytest.mark.parametrize("how", [{}, UNTRACED], ids=["traced", "untraced"])
def test_an_install_in_a_fixed_place_is_refused_and_the_users_stays(project, how):
    two_commits(project, "tool", build="make install",
                files={"Makefile": f"PREFIX = {project.outside}\n"
                                   + INSTALL.replace("install prog", "install -D prog")})
    project.shell("make", "install")
    outcome = assert_refused(project, "make install" if how else project.outside / "bin/tool",
                             env=on_path(project, project.outside / "bin"), **how)
    assert (project.outside / "bin/tool").read_text() == script(200)
    advice = 'make install PREFIX="$PWD/out"'
    assert f"`build: {advice}`" in outcome.err
    project.config({"name": "b", "command": "out/bin/tool"}, build=advice, **COST)
    assert_doubled(project, **how)


def test_confirming_builds_no_old_revision_over_the_users(project):
    tool = project.outside / "tool"
    project.config({"name": "b", "command": str(tool)}, build=f"cp prog.sh {tool}", **COST)
    project.write("prog.sh", script(100), executable=True)
    project.commit()
    project.benchreg("run")
    project.write("prog.sh", script(200), executable=True)
    project.commit()
    outcome = project.benchreg("run", status=(1, 2))
    assert tool.read_text() == script(200) and str(tool) in outcome.err + outcome.out


@pytest.mark.parametrize("step", ["build", "setup"])
@pytest.mark.parametrize("deploy, command", [
    ("cp prog.sh {place}", "{place}"),
    ("cat prog.sh > {place}", "sh {place}"),
    ("ln -sf $PWD/prog.sh {place}", "{place}"),
    ("[ -e {place} ] || ln -s $PWD/prog.sh {place}", "{place}"),
    ("./prog.sh > {place}.new && mv {place}.new {place}", "cat {place}")])
def test_deploying_to_a_fixed_place_is_refused(project, step, deploy, command):
    place = project.outside / "deployed"
    two_commits(project, command.format(place=place), **{step: deploy.format(place=place)})
    outcome = project.benchreg("compare", "HEAD~1", "HEAD", status=2)
    assert str(place) in outcome.err or "prog.sh" in outcome.err


def test_prepare_replaces_no_installed_program(project):
    tool = project.outside / "tool"
    two_commits(project, str(tool), prepare=f"cp prog.sh {tool}")
    project.shell("cp", "prog.sh", tool)
    assert_refused(project, tool)
    assert tool.read_text() == script(200)


@pytest.mark.parametrize("step", ["build", "setup"])
@pytest.mark.parametrize("retried", [False, True])
@pytest.mark.parametrize("content", ["the user's", "cost: 100\n", "cost: 200\n"])
def test_a_refused_comparison_puts_back_what_it_replaced(project, step, retried, content):
    table = project.outside / "table"
    table.write_text(content)
    two_commits(project, f"cat {table}" + retried * f" && {project.path}/prog.sh >&2",
                **{step: f"./prog.sh > {table}"})
    assert_refused(project, table)
    assert table.read_text() == content


@pytest.mark.slow
@pytest.mark.parametrize("step", ["build", "setup"])
@pytest.mark.parametrize("shared", [
    "[ -e {place} ] || seq 1000 > {place}", "seq 1000 > {place}", "cp same.txt {place}",
    "./prog.sh >> {place}", "./prog.sh > {place}.log; touch {place}",
    "mkdir -p ~/.cache/tool && cp prog.sh ~/.cache/tool/entry && touch {place}"])
def test_shared_data_logs_and_caches_stay_allowed(project, step, shared):
    place = project.outside / "same.txt"
    two_commits(project, f"cat {place} >&2 && ./prog.sh",
                files={"same.txt": "same"} if "same.txt" in shared else {},
                **{step: shared.format(place=place)})
    for _ in ("first", "again"):
        assert_doubled(project)


@pytest.mark.slow
@pytest.mark.parametrize("parent", [".cache", ".hidden", "go", "with space"])
def test_where_the_checkout_lies_makes_no_difference(project, parent):
    folder = project.path.parent / parent
    folder.mkdir()
    project.path = project.path.rename(folder / "project")
    two_commits(project, f"'{project.path}/prog'", build=f"cp prog.sh '{project.path}/prog'")
    project.shell("cp", "prog.sh", "prog")
    assert_doubled(project, env={"GOPATH": str(project.path.parent.with_name("go"))})
    assert (project.path / "prog").read_text() == script(200)


@pytest.mark.parametrize("folder", [".cache/mine", ".tool/bin", ".bin", "tools"])
def test_a_program_built_into_the_home_folder_is_refused_and_the_users_stays(project, folder):
    build = f"mkdir -p ~/{folder} && cp prog.sh ~/{folder}/tool"
    two_commits(project, f"~/{folder}/tool", build=build)
    project.shell("sh", "-c", build)
    assert_refused(project, f"{folder}/tool")
    assert project.shell("sh", "-c", f"~/{folder}/tool") == "cost: 200"


@pytest.mark.slow
@pytest.mark.parametrize("build", ["cp -n prog.sh {0}", "[ -e {0} ] || cat prog.sh > {0}",
                                   "(set -C; cat prog.sh > {0}) || true"])
def test_a_build_that_keeps_another_revisions_output_is_refused(project, build):
    place = project.outside / "tool"
    two_commits(project, f"sh {place}", build=build.format(place))
    for flags in ((), (), ("--rebuild",)):
        assert str(place) in project.benchreg("compare", "HEAD~1", "HEAD", *flags, status=2).err


@pytest.mark.slow
def test_the_users_copy_of_a_program_whose_folder_was_moved_is_refused(project):
    build = 'cp prog.sh "${GOBIN:-$HOME/go/bin}/tool"'
    two_commits(project, "~/go/bin/tool", build=build)
    project.shell("sh", "-c", f"mkdir -p ~/go/bin && {build} && echo '# mine' >> ~/go/bin/tool")
    for _ in ("built", "cached"):
        assert "`command: tool`" in assert_refused(project, "go/bin/tool").err
    project.config({"name": "b", "command": "tool"}, build=build, **COST)
    assert_doubled(project)


CMAKE = {"CMakeLists.txt": "cmake_minimum_required(VERSION 3.16)\nproject(p NONE)\n"
                           "configure_file(prog.sh prog COPYONLY)\n"}


@pytest.mark.slow
@needs("cmake")
@pytest.mark.parametrize("build, by_user", [("cmake -B", False), ("cmake -B", True),
                                            ("cmake --build", True)])
def test_a_fixed_build_folder_is_refused(project, build, by_user):
    folder = project.outside / "build"
    two_commits(project, f"{folder}/prog", files=CMAKE, build=f"{build} {folder}")
    if by_user:
        project.shell("cmake", "-B", folder)
    advice = "cmake -B build && cmake --build build"
    assert advice in assert_refused(project, folder).err
    project.config({"name": "b", "command": "build/prog"}, build=advice, **COST)
    assert_doubled(project)


def test_a_build_folder_beside_the_tree_is_the_sides_own(project):
    two_commits(project, "../build/prog", build="mkdir ../build && cp prog.sh ../build/prog")
    for _ in ("built", "cached"):
        assert_doubled(project)


@pytest.mark.parametrize("step", ["build", "setup", "prepare"])
def test_each_side_may_unpack_the_same_tool_again(project, step):
    project.write("data/kit/bin/run", '#!/bin/sh\nexec "$@"\n', executable=True)
    project.write("data/kit/share/table", "1")
    (project.path / "data/kit/bin/alias").symlink_to("run")
    kit = project.outside / "kit"
    project.shell("tar", "-cf", f"{kit}.tar", "-C", "data", "kit")
    two_commits(project, f"{kit}/bin/alias ./prog.sh",
                **{step: f"rm -rf {kit} && tar -xf {kit}.tar -C {project.outside}"})
    assert_doubled(project)


@pytest.mark.parametrize("step", ["build", "setup", "prepare"])
def test_installed_files_that_a_step_changes_or_removes_are_put_back(project, step):
    share = project.outside / "share"
    share.mkdir()
    for name in ("changed", "removed"):
        (share / name).write_text(name)
    (share / "link").symlink_to("changed")
    two_commits(project, "./prog.sh", **{
        step: f"./prog.sh > {share}/changed; rm {share}/removed; ln -sf $PWD/prog.sh {share}/link"})
    assert_refused(project, share / "changed")
    assert [(share / name).read_text() for name in ("changed", "removed", "link")] == [
        "changed", "removed", "changed"]


SERVER = """
    import http.server, sys
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"cost: %d")
    server = http.server.HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler)
    print(server.server_port, flush=True)
    server.serve_forever()
"""
GET = (f"{sys.executable} -c \"import http.client, sys;"
       " c = http.client.HTTPConnection(sys.argv[1]);"
       " c.request('GET', '/'); print(c.getresponse().read())\" 127.0.0.1:")


def serve(port, file="server.py"):
    return (f'{sys.executable} {file} {port} >"$TMPDIR/port" 2>&1 & '
            'until [ -s "$TMPDIR/port" ]; do sleep 0.05; done')


@pytest.fixture
def port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.mark.parametrize("how", [{}, UNTRACED], ids=["traced", "untraced"])
def test_a_server_on_a_fixed_port_is_refused(project, port, how):
    two_commits(project, f"{GET}{port}", "server.py", SERVER.__mod__, setup=serve(port))
    assert "`service`" in assert_refused(project, f"port {port}", **how).err


@pytest.mark.slow
def test_a_server_on_a_port_of_its_own_is_each_sides(project):
    two_commits(project, f'{GET}$(cat "$TMPDIR/port")', "server.py", SERVER.__mod__,
                setup=serve(0, project.path / "server.py"))
    assert_doubled(project)


@pytest.mark.slow
def test_a_server_that_is_the_same_for_both_may_be_shared(project, port):
    two_commits(project, f"{GET}{port} >&2 && ./prog.sh", files={"server.py": SERVER % 1},
                setup=serve(port))
    assert_doubled(project)


def test_a_change_names_the_data_that_differs_and_inputs_pin_it(project):
    project.write("work/gone", "")
    two_commits(project, "cat work/* same.txt", "work/a b.txt", "cost: {}\n".format,
                {"same.txt": "", "unread.txt": "1"})
    (project.path / "work/a b.txt").chmod(0o644)
    project.git("rm", "-q", "work/gone")
    project.write("unread.txt", "2")
    project.git("commit", "-qa", "--amend", "--no-edit")
    (caveat,) = [c for c in assert_doubled(project).benchmark()["caveats"] if "data-differs" in c]
    assert "work/a b.txt, work/gone;" in caveat

    project.config({"name": "b", "command": "cat work/* && [ ! -e work/gone ]"}, inputs=["work"],
                   **COST)
    outcome = compare(project)
    assert outcome.comparison("cost")["base"] == 200 and "inputs" not in outcome.err


def test_data_that_differs_is_no_news_beside_no_change(project):
    two_commits(project, "cat note.txt && echo cost: 1", "note.txt", str)
    assert "data-differs" not in caveats_in(compare(project), "b")


def test_a_revision_that_is_measured_alone_runs_its_own_too(project):
    two_commits(project, f"{project.path}/prog.sh")
    project.benchreg("backfill", "HEAD")
    assert sorted(row[0] for row in project.sql("SELECT samples FROM metrics WHERE name = 'cost'")
                  ) == ["[100,100]", "[200,200]"]
