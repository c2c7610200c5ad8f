"""The man page and the completions, in the programs that read them."""

import os
import pty
import subprocess

import pytest


def test_the_man_page_has_no_warning_and_all_of_the_help(project):
    project.benchreg("generate", "man", "-o", "benchreg.1")
    done = subprocess.run(["groff", "-man", "-ww", "-Tascii", "-P-cbou", "benchreg.1"],
                          cwd=project.path, capture_output=True, text=True, check=True)
    assert done.stderr == ""
    for line in project.benchreg("compare", "--help").out.splitlines():
        if line.startswith("  benchreg"):
            assert line.strip() in done.stdout
        elif line.startswith("  --"):
            assert line.split()[0] in done.stdout


CASES = [("benchreg backf", "backfill"), ("benchreg compare --stor", "--stored"),
         ("benchreg run --mode tan", "tandem")]


@pytest.mark.parametrize("line, word", CASES)
def test_fish_completes(project, line, word):
    project.benchreg("generate", "fish", "-o", "benchreg.fish")
    offered = project.shell("fish", "--no-config", "-c",
                            f"source benchreg.fish; complete --do-complete '{line}'")
    assert offered.split("\t")[0].split() == [word]


@pytest.mark.parametrize("line, word", CASES)
def test_zsh_completes(project, line, word):
    project.benchreg("generate", "zsh", "-o", "_benchreg")
    project.write(".zshrc", """
        fpath=($PWD $fpath); autoload -U compinit; compinit -u
        benchreg() { echo $@ > typed; exit }
        zle-line-init() { echo ready }; zle -N zle-line-init
    """)
    ours, theirs = pty.openpty()
    with subprocess.Popen(["zsh", "-i", "--no-globalrcs"], stdin=theirs, stdout=theirs,
                          stderr=theirs, cwd=project.path, start_new_session=True,
                          env={**project.env, "ZDOTDIR": project.path, "TERM": "xterm"}) as shell:
        os.close(theirs)
        shown = b""
        while b"ready" not in shown:
            shown += os.read(ours, 4096)
        os.write(ours, f"{line}\t\n".encode())
        shell.wait(120)
    os.close(ours)
    assert (project.path / "typed").read_text().split()[-1] == word
