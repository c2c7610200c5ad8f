"""actions/checkout, imitated: the git commands that its source runs, in their order."""

from support.forge import REPOSITORY, basic

NO_TOKEN = {"persist-credentials": False}
# A key's file holds what the server lets it do. The last argument is the command for the server.
SSH = """#!/bin/sh
[ "$1" = -i ] && read -r rights <"$2" || {{ echo 'Permission denied (publickey).' >&2; exit 255; }}
for command; do :; done
case $rights:$command in
read:git-receive-pack*) echo 'ERROR: The key is marked as read only.' >&2; exit 1 ;;
esac
cd '{root}' && eval "exec $command"
"""


def install_ssh(site):
    """Gives a PATH whose `ssh` leads to the site's repositories, and nowhere else."""
    ssh = site.project.write(site.base / "bin/ssh", SSH.format(root=site.github.root), True)
    site.project.env["PATH"] = f"{ssh.parent}:{site.project.env['PATH']}"


class Checkout:
    def __init__(self, job, ref=None, fetch_depth="1", persist_credentials="true", path=".",
                 submodules="false", lfs="false", sparse_checkout=None, filter=None, ssh_key=None,
                 token=None):
        self.job, self.github, self.folder = job, job.site.github, job.workspace / path
        self.ref, self.persists = ref or job.event.sha, persist_credentials == "true"
        self.depth = [f"--depth={fetch_depth}"] if fetch_depth != "0" else []
        self.submodules, self.lfs, self.sparse = submodules, lfs == "true", sparse_checkout
        self.filter = filter or (sparse_checkout and "blob:none")
        self.origin = f"{self.github.url}/{REPOSITORY}"
        self.token = self.github.token_of(token) or job.token
        self.credentials = {f"http.{self.github.url}/.extraheader":
                            f"AUTHORIZATION: basic {basic(self.token)}"}
        self.rewrite = {f"url.{self.github.url}/.insteadOf": "git@127.0.0.1:"}
        if ssh_key:
            (job.temp / "key").write_text(f"{ssh_key}\n")
            self.origin, self.rewrite = f"git@127.0.0.1:{REPOSITORY}", {}
            self.credentials["core.sshCommand"] = '"ssh" -i "$RUNNER_TEMP/key"'

    def git(self, *arguments, **settings):
        """The credentials are in the configs while it works, and are then removed unless kept."""
        given = [word for name, value in {**self.credentials, **settings}.items()
                 for word in ("-c", f"{name}={value}")]
        self.job.site.project.git(*given, *arguments, cwd=self.folder, env={
            "RUNNER_TEMP": str(self.job.temp),
            **({} if self.lfs else {"GIT_LFS_SKIP_SMUDGE": "1"})})

    def run(self):
        self.folder.mkdir(exist_ok=True)
        self.git("init", "-q", "--template=")
        self.git("remote", "add", "origin", self.origin)
        if self.lfs:
            self.git("lfs", "install", "--local", "--skip-repo")
        # Straight from the folder where that makes no difference, to save time.
        source = ([f"--filter={self.filter}", "origin"] if self.filter
                  else [self.github.bare.as_uri()])
        self.git("fetch", "-q", "--no-tags", "--no-recurse-submodules", *self.depth, *source,
                 self.ref)
        if self.sparse:
            self.git("sparse-checkout", "set", *self.sparse.split())
        self.git("checkout", "-q", "--force", "FETCH_HEAD")
        nested = ["--recursive"] if self.submodules == "recursive" else []
        if self.submodules != "false":
            self.git("submodule", "-q", "update", "--init", "--force", *self.depth, *nested,
                     **self.rewrite)
        if self.persists:
            self.keep_credentials(nested)

    def keep_credentials(self, nested):
        """The token goes in a file of the job's, which each repository includes."""
        (header, value), *others = self.credentials.items()
        file = self.job.temp / "git-credentials.config"
        self.git("config", "--file", file, header, value)
        script = f'git config "includeIf.gitdir:$(git rev-parse --absolute-git-dir).path" {file}'
        script += "".join(f" && git config {name} '{value}'" for name, value in others)
        self.job.site.project.shell("sh", "-c", script, cwd=self.folder)
        if self.submodules != "false":
            script += "".join(f" && git config {name} {url}" for name, url in self.rewrite.items())
            self.git("submodule", "-q", "foreach", *nested, script)
