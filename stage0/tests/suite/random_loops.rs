//! Random C programs of counted loops over arrays, against gcc. They have what csmith's lack: `restrict`, copies
//! that overlap, and tests of a counter near its bounds.
//!
//! The cells lie in three planes. A restricted function gets a pointer into each, and any other three into the first.

use std::fmt::Write;

use crate::support::{Random, Scratch, asked_seeds, chosen};

const FUNCTIONS: usize = 12;
const PLANE: usize = 256;
const CELLS: [&str; 4] = ["unsigned char", "unsigned short", "unsigned", "unsigned long"];
const COUNTERS: [&str; 6] = ["int", "int", "unsigned", "long", "unsigned long", "unsigned char"];
const COMPARISONS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];

struct Generator {
    random: Random,
    /// Of the functions so far, and of the one being written, whether its pointers are restricted.
    restricted: Vec<bool>,
}

impl Generator {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.random.below(choices.len())]
    }

    fn program(seed: u64) -> String {
        let mut this = Generator { random: Random::new(seed), restricted: Vec::new() };
        let cell = this.pick(&CELLS);
        let mut text = format!("int printf(const char *, ...);\ntypedef {cell} cell;\n");
        let _ = writeln!(text, "static cell cells[3 * {PLANE}], g;\ncell h;");
        let mut calls = String::new();
        for nth in 0..FUNCTIONS {
            text += &this.function(nth);
            for _ in 0..3 {
                let pointers = this.pointers(nth, ["(cells + 64)"; 3], false);
                let _ = writeln!(calls, "show(f{nth}({pointers}, zero + {}));", this.random.below(61));
            }
        }
        text + "static void show(unsigned long sum) {
                for (unsigned i = 0; i < sizeof cells / sizeof *cells; i++) sum = sum * 31 + cells[i], cells[i] += i;
                printf(\"%lx\\n\", sum + g * 7ul + h);
            }
            int main(void) {\nvolatile int zero = 0;\n"
            + &calls
            + "}\n"
    }

    fn function(&mut self, nth: usize) -> String {
        self.restricted.push(self.random.below(2) == 0);
        let qualifier = if self.restricted[nth] { "restrict" } else { "" };
        let second = self.pick(&[qualifier, qualifier, ""]);
        let manner = self.pick(&["static", "static inline", "__attribute__((noinline))"]);
        let body: String = (0..=self.random.below(3)).map(|_| self.outer_statement()).collect();
        format!(
            "{manner} unsigned long f{nth}(cell *{qualifier} a, cell *{second} b, cell *c, int n) {{\n\
             unsigned long sum = 0;\n{body}return sum;\n}}\n"
        )
    }

    /// The pointer arguments of a call, from the caller's, which may be `apart` already.
    fn pointers(&mut self, callee: usize, own: [&str; 3], apart: bool) -> String {
        let step = if self.restricted[callee] && !apart { PLANE } else { 0 };
        let mut pointers =
            [0, 1, 2].map(|nth| format!("{} + {}", own[nth], nth * step + self.random.below(4)));
        pointers.rotate_left(self.random.below(3));
        pointers.join(", ")
    }

    fn call(&mut self) -> String {
        let own = self.restricted.len() - 1;
        let callee = self.random.below(own + 1);
        if callee == own || self.restricted[own] && !self.restricted[callee] {
            return String::new();
        }
        format!(
            "sum += f{callee}({}, n & 7);\n",
            self.pointers(callee, ["a", "b", "c"], self.restricted[own])
        )
    }

    fn outer_statement(&mut self) -> String {
        match self.random.below(8) {
            0 => self.call(),
            1 | 2 => self.statement("n"),
            3 => {
                let (head, to, from) = (self.loop_head(), self.cell("i"), self.cell("i"));
                format!("{head} {to} = {};\n", self.pick(&[&from, &from, "n"]))
            }
            _ => {
                let body: String = (0..=self.random.below(4)).map(|_| self.statement("i")).collect();
                let call = if self.random.below(6) == 0 { self.call() } else { String::new() };
                format!("{} {{\n{body}if (i < 2) {{ {call} }}\n}}\n", self.loop_head())
            }
        }
    }

    /// The counter stays within 0 to 64.
    fn loop_head(&mut self) -> String {
        let (ty, low, step) = (self.pick(&COUNTERS), self.random.below(4), 1 + self.random.below(5) / 3);
        let constant = self.random.below(61).to_string();
        let high = self.pick(&["n", "n", &constant]);
        match self.random.below(6) {
            0 => format!("for ({ty} i = 0; i != {high}; i++)"),
            1 => format!("for ({ty} i = {high}; i > {}; i -= {step})", low + 1),
            2 => format!("for ({ty} i = {high}; i-- > 0;)"),
            3 => format!("for ({ty} i = {low}; i <= {high}; i += {step})"),
            _ => format!("for ({ty} i = {low}; i < {high}; i += {step})"),
        }
    }

    fn cell(&mut self, counter: &str) -> String {
        let (pointer, offset) =
            (self.pick(&["a", "a", "b", "c"]), self.pick(&["", "", " + 1", " - 1", " + 9", " + 31"]));
        format!("{pointer}[(long){}{offset}]", self.pick(&[counter, counter, counter, "0", "n"]))
    }

    fn place(&mut self, counter: &str) -> String {
        if self.random.below(5) == 0 { self.pick(&["g", "h"]).into() } else { self.cell(counter) }
    }

    fn test(&mut self, counter: &str) -> String {
        let scaled = self.pick(&["", "", " * 2", " * -1", " * 0x4000000u"]);
        let shifted = self.pick(&["", "", " + 1", " - 1", " - 30", " + 0x7fffffe0u", " + 220"]);
        let constant = self.random.below(63).to_string();
        let (cast, comparison) = (self.pick(&COUNTERS), self.pick(&COMPARISONS));
        format!("({cast})({counter}{scaled}{shifted}) {comparison} {}", self.pick(&["n", "0", &constant]))
    }

    fn statement(&mut self, counter: &str) -> String {
        let (to, from) = (self.place(counter), self.place(counter));
        match self.random.below(8) {
            0 | 1 => format!("sum = sum * 3 + {from};\n"),
            2 | 3 => format!("{to} {} {from} + 1u;\n", self.pick(&["=", "+=", "^="])),
            4 => format!("if ({}) {to} = sum;\n", self.test(counter)),
            5 if counter == "i" => {
                format!("if ({}) {};\n", self.test(counter), self.pick(&["break", "continue"]))
            }
            _ => format!("sum = sum * 2 + ({});\n", self.test(counter)),
        }
    }
}

#[test]
fn random_programs_print_what_gccs_build_prints() {
    let scratch = Scratch::new();
    for seed in asked_seeds().map_or_else(|| chosen(0..20, 0..150), Vec::from_iter) {
        let text = Generator::program(seed);
        scratch.write("a.c", &text).gcc(&["-w", "-O0", "a.c", "-o", "reference"]).ok();
        let expected = scratch.run("./reference", &[]).ok();
        let through_llvm = (seed % 10 == 0).then_some("--backend=llvm");
        for option in ["-O2", "-O3"].into_iter().chain(through_llvm) {
            let printed = scratch.build_and_run(&["-w", "a.c", option]).ok();
            assert!(printed == expected, "seed {seed} differs with {option}:\n{text}");
        }
    }
}
