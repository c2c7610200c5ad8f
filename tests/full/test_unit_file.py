"""The lab's systemd unit."""

import re
import subprocess

from support import BENCHREG, ROOT

UNIT = ROOT / "ci/benchreg-watch.service"


def analyze(*arguments):
    return subprocess.run(["systemd-analyze", *arguments], text=True, capture_output=True)


def setting(name):
    return " ".join(re.findall(rf"^{name}=(.*)", UNIT.read_text(), re.M)).split()


def test_a_build_can_write_to_each_folder_that_its_environment_names():
    writable = {f"/var/lib/{setting('StateDirectory')[0]}",
                f"/var/cache/{setting('CacheDirectory')[0]}"}
    assert {each.partition("=")[2] for each in setting("Environment")} == writable


def test_every_version_of_vcgencmd_can_reach_the_firmware():
    assert {"/dev/vchiq", "/dev/vcio", "/dev/vcio_gencmd"} <= set(setting("DeviceAllow"))


def test_systemd_finds_no_fault_in_it(tmp_path):
    """verify looks for the program, which is not installed here."""
    copy = tmp_path / UNIT.name
    copy.write_text(UNIT.read_text().replace("/usr/local/bin/benchreg", str(BENCHREG)))
    done = analyze("verify", "--man=no", copy)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")


def test_systemd_rates_it_as_hardened():
    done = analyze("security", "--offline=true", UNIT)
    assert re.search(r"Overall exposure level for \S+ [\d.]+ (OK|SAFE)", done.stdout), done
