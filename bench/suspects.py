"""A program of twenty functions that cost the same, in four languages; one can be made dearer."""

from dataclasses import dataclass
from pathlib import Path

FUNCTIONS = 20
PASSES = 5


@dataclass(frozen=True)
class Language:
    """In the templates, @I is a function's number, @K its multiplier and @N its steps."""

    suffix: str
    compiler: tuple[str, ...]
    prelude: str
    function: str
    call: str
    main: str
    demangled: str

    def name_of(self, index: int) -> str:
        return self.demangled.replace("@I", str(index))

    def source(self, steps: int, guilty: int = -1, factor: float = 2) -> str:
        """With a factor of 2, the guilty function adds a twentieth to the whole."""
        def each(template: str) -> str:
            return "".join(template.replace("@I", str(index)).replace("@K", str(1001 + 2 * index))
                           .replace("@N", str(round(steps * factor) if index == guilty else steps))
                           + "\n"
                           for index in range(FUNCTIONS))

        main = self.main.replace("@PASSES", str(PASSES)).replace("@CALLS", each(self.call))
        return f"{self.prelude}\n{each(self.function)}{main}\n"

    def build(self, folder: Path, name: str, source: str) -> list[str]:
        """Saves the source, and gives the command that builds `name` from it in that folder."""
        (folder / f"{name}{self.suffix}").write_text(source)
        return [word.replace("@OUT", name) for word in self.compiler] + [f"{name}{self.suffix}"]


C_FUNCTION = """__attribute__((noinline)) unsigned long step@I(unsigned long x) {
    for (long i = 0; i < @N; i++)
        x = x * @K + (x >> 7);
    return x;
}"""
C_MAIN = """int main(int argc, char **argv) {
    unsigned long x = argc;
    for (int pass = 0; pass < @PASSES; pass++) {
@CALLS    }
    return x == 42;
}"""

LANGUAGES = {
    "C": Language(".c", ("cc", "-O2", "-g", "-o", "@OUT"), "", C_FUNCTION, "x = step@I(x);", C_MAIN,
                  "step@I"),
    "C++": Language(".cpp", ("c++", "-O2", "-o", "@OUT"), "",
                    f"namespace work {{ template <int> {C_FUNCTION} }}",
                    "x = work::step@I<3>(x);", C_MAIN, "work::step@I<3>"),
    "Rust": Language(
        ".rs", ("rustc", "-O", "--crate-name", "work", "-Cmetadata=@OUT", "-o", "@OUT"), "",
        """#[inline(never)] fn step@I(mut x: u64) -> u64 {
            for _ in 0..@N { x = x.wrapping_mul(@K).wrapping_add(x >> 7); }
            x
        }""", "x = step@I(x);",
        """fn main() {
            let mut x = std::env::args().count() as u64;
            for _ in 0..@PASSES { @CALLS }
            std::process::exit((x == 42) as i32);
        }""", "work::step@I"),
    "D": Language(
        ".d", ("ldmd2", "-O", "-release", "-of=@OUT"), "module work;",
        """pragma(inline, false) ulong step@I(ulong x) {
            foreach (i; 0 .. @N) x = x * @K + (x >> 7);
            return x;
        }""", "x = step@I(x);",
        """int main(string[] args) {
            ulong x = args.length;
            foreach (pass; 0 .. @PASSES) { @CALLS }
            return x == 42;
        }""", "work.step@I(ulong)"),
}
