"""Twenty functions with a table each, in C and in Rust; one of the forty can be made larger."""

from dataclasses import dataclass

from bench.suspects import FUNCTIONS

KINDS = ("table", "function")
ENTRIES, STATEMENTS, GROWTH = 64, 4, 50


@dataclass(frozen=True)
class Program:
    """In the templates, @I is a function's number, @N its table's length and @K a multiplier."""

    file: str
    build: str  # makes `work`, with debug information, which grows with the code
    function: str
    statement: str
    call: str
    main: str
    names: dict[str, str]

    def name_of(self, kind: str, index: int) -> str:
        return self.names[kind].replace("@I", str(index))

    def source(self, kind: str = "", guilty: int = -1) -> str:
        def function(index: int) -> str:
            entries = ENTRIES * (GROWTH if (kind, index) == ("table", guilty) else 1)
            statements = STATEMENTS * (GROWTH if (kind, index) == ("function", guilty) else 1)
            body = "".join(self.statement.replace("@K", str(1001 + 2 * number))
                           for number in range(statements))
            return (self.function.replace("@BODY", body).replace("@I", str(index))
                    .replace("@N", str(entries))
                    .replace("@VALUES", ", ".join(str(index + n * n) for n in range(entries))))

        calls = "".join(self.call.replace("@I", str(index)) for index in range(FUNCTIONS))
        return "".join(map(function, range(FUNCTIONS))) + self.main.replace("@CALLS", calls)


PROGRAMS = {
    # GCC numbers a function's static variables, as in table3.16.
    "C": Program("work.c", "cc -O2 -g -o work work.c", """
        __attribute__((noinline)) static unsigned step@I(unsigned x) {
            static const unsigned table@I[@N] = {@VALUES};
            @BODY
            return x + table@I[x % 61];
        }""", "x = x * @K + (x >> 7);\n", "x = step@I(x);\n",
                 "\nint main(int count, char **words) { unsigned x = count; @CALLS return x; }\n",
                 {"table": "table@I", "function": "step@I"}),
    # As with a new version of a crate, each commit has other hashes in its names.
    "Rust": Program("work.rs", 'rustc -O -g -Cmetadata="$(cksum < work.rs)" work.rs', """
        static TABLE@I: [u32; @N] = [@VALUES];
        #[inline(never)] fn step@I(mut x: u32) -> u32 {
            @BODY
            x.wrapping_add(TABLE@I[x as usize % 61])
        }""", "x = x.wrapping_mul(@K).wrapping_add(x >> 7);\n", "x = step@I(x);\n",
                    "\nfn main() { let mut x = std::env::args().count() as u32; @CALLS"
                    "std::process::exit(x as i32); }\n",
                    {"table": "work::TABLE@I", "function": "work::step@I"}),
}
