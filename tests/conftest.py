import pytest

pytest.register_assert_rewrite("support")

from support.project import Project  # noqa: E402


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def pytest_unconfigure(config):
    """Ends with the totals, in the form that ci/bootstrap adds up."""
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not hasattr(config, "workerinput"):
        passed, failed, errors = (len(reporter.stats.get(kind, []))
                                  for kind in ("passed", "failed", "error"))
        print(f"{passed} passed, {failed + errors} failed")
