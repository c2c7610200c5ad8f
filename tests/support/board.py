"""A Raspberry Pi made of files, and a vcgencmd that answers from them."""

VCGENCMD = """#!/bin/sh
cd "$(dirname "$0")"
case $1 in
get_throttled) echo "throttled=$(cat flags)";;
measure_temp) echo "temp=$(cat celsius)'C"; [ ! -e cooling ] || sh cooling;;
measure_clock) echo "frequency(48)=1500345728";;
esac
"""
CPU = "sys/devices/system/cpu"


class Board:
    def __init__(self, project, model="Raspberry Pi 4 Model B Rev 1.4"):
        self.root = project.outside / "board"
        self.put("sys/firmware/devicetree/base/model", model + "\0")
        self.put("proc/sys/kernel/random/boot_id", "one\n")
        self.put("sys/class/thermal/thermal_zone0/temp", "45000\n")
        self.put(f"{CPU}/cpufreq/boost", "1\n")
        for policy, governor in enumerate(("ondemand", "powersave")):
            self.put(f"{CPU}/cpufreq/policy{policy}/scaling_governor", governor + "\n")
            self.put(f"{CPU}/cpufreq/policy{policy}/scaling_max_freq", "1500000\n")
        self.put("bin/flags", "0x0")
        self.put("bin/celsius", "45.0")
        self.put("bin/vcgencmd", VCGENCMD).chmod(0o755)
        project.env["BENCHREG_SYSTEM_ROOT"] = str(self.root)
        project.env["PATH"] = f"{self.root}/bin:{project.env['PATH']}"

    def put(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
        return path

    def setting(self, name, value):
        """A shell command that changes one of the files."""
        return f"echo {value} > {self.root / name}"

    @property
    def knobs(self):
        folder = self.root / CPU / "cpufreq"
        return [*sorted(folder.glob("policy*/scaling_governor")), folder / "boost"]

    @property
    def speed(self):
        return [knob.read_text().strip() for knob in self.knobs]
