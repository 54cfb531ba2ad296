//! The calling convention, against gcc's, and clang's for macOS. Seeded signatures of scalars, structs, unions and variable arguments
//! are called from our objects into theirs and back. Each side checks every scalar that it receives.

use std::fmt::Write;

use crate::support::{LEVELS, Ran, Random, Scratch, asked_seeds, chosen, macos_scratches, scratches};

const RECORDS: usize = 60;
const FUNCTIONS: usize = 120;

/// The narrow types come first, and cannot be variable arguments.
const SCALARS: [&str; 13] = [
    "_Bool",
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "float",
    "int",
    "unsigned",
    "long",
    "double",
    "void *",
    "long double",
    "__int128",
];
const NARROW_SCALARS: usize = 6;

/// The lanes and sizes of the vectors that are named `v0` and so on.
const VECTORS: [(&str, usize); 11] = [
    ("short", 8),
    ("float", 8),
    ("long", 8),
    ("int", 16),
    ("signed char", 1),
    ("signed char", 2),
    ("short", 4),
    ("double", 8),
    ("float", 32),
    ("long", 32),
    ("int", 64),
];
/// gcc and clang pass only the first of them alike.
const VECTORS_OF_CLANG: usize = 4;
const NUMBERS: [&str; 9] = [
    "_Complex float",
    "_Complex double",
    "_Complex long double",
    "_Complex int",
    "_Complex char",
    "_Float16",
    "_Float128",
    "_Complex _Float16",
    "_Complex _Float128",
];
const NUMBERS_OF_MACOS: usize = 5;
/// The seeds from this one on also use the types that extend C's.
const FIRST_EXTENDED_SEED: u64 = 1000;

#[derive(Clone)]
struct CType {
    name: String,
    /// The scalars to set and check: the path to each, and its type.
    leaves: Vec<(String, &'static str)>,
}

impl CType {
    fn scalar(name: &'static str) -> CType {
        CType { name: name.to_owned(), leaves: vec![(String::new(), name)] }
    }
}

struct Generator {
    target: ir::Target,
    is_extended: bool,
    random: Random,
    records: Vec<CType>,
    header: String,
    caller: String,
    callee: String,
}

impl Generator {
    fn vector(&mut self) -> CType {
        let is_for_gcc = self.target.system() == ir::System::Linux;
        let number = self.random.below(if is_for_gcc { VECTORS.len() } else { VECTORS_OF_CLANG });
        let name = format!("v{number}");
        let leaves = ["[0]".to_owned(), format!("[LAST({name})]")].map(|path| (path, VECTORS[number].0));
        let count = if matches!(VECTORS[number], (_, 1) | ("long" | "double", 8)) { 1 } else { 2 };
        CType { name, leaves: leaves[..count].to_vec() }
    }

    fn scalar(&mut self, from: usize) -> CType {
        if self.is_extended {
            let numbers = &NUMBERS
                [..if self.target.system() == ir::System::Linux { NUMBERS.len() } else { NUMBERS_OF_MACOS }];
            match self.random.below(3) {
                0 => return self.vector(),
                1 => return CType::scalar(numbers[self.random.below(numbers.len())]),
                _ => {}
            }
        }
        // Floats are the ones that make classification interesting.
        let name = if self.random.below(4) == 0 && from == 0 {
            "float"
        } else {
            SCALARS[from + self.random.below(SCALARS.len() - from)]
        };
        CType::scalar(name)
    }

    fn any_type(&mut self, records_in_ten: usize, is_variable: bool) -> CType {
        // gcc 12 crashes on `va_arg` of a union with a wide vector.
        let may_be_record = !(self.records.is_empty() || is_variable && self.is_extended);
        if self.random.below(10) < records_in_ten && may_be_record {
            return self.records[self.random.below(self.records.len())].clone();
        }
        self.scalar(if is_variable { NARROW_SCALARS } else { 0 })
    }

    /// A member's declaration, and its leaves. With `only`, they all have that type.
    fn member(&mut self, name: &str, only: Option<&'static str>) -> (String, Vec<(String, &'static str)>) {
        if only.is_none() && self.random.below(8) == 0 {
            return (
                format!("int {name} : {};", 8 + self.random.below(24)),
                vec![(format!(".{name}"), "signed char")],
            );
        }
        let mut ty = only.map_or_else(|| self.any_type(2, false), CType::scalar);
        if ty.leaves.len() > 4 {
            ty = self.scalar(0);
        }
        let length = (self.random.below(5) == 0).then(|| 1 + self.random.below(3));
        // gcc 12 loses the end of such an array, even between two of its own functions.
        let length = length.filter(|_| ty.name != "_Complex _Float16");
        let indices = length
            .map_or(vec![String::new()], |length| (0..length).map(|index| format!("[{index}]")).collect());
        let leaves = indices
            .iter()
            .flat_map(|index| ty.leaves.iter().map(move |(path, ty)| (format!(".{name}{index}{path}"), *ty)));
        (
            format!("{} {name}{};", ty.name, length.map_or(String::new(), |length| format!("[{length}]"))),
            leaves.collect(),
        )
    }

    fn record(&mut self, number: usize) {
        let keyword = if self.random.below(5) == 0 { "union" } else { "struct" };
        let count = [0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4][self.random.below(12)];
        // AArch64 passes up to four floats of one type in registers.
        let only = ["float", "double", "long double"].get(self.random.below(12)).copied();
        let (members, mut leaves): (Vec<_>, Vec<_>) =
            (0..count).map(|index| self.member(&format!("m{index}"), only)).unzip();
        if keyword == "union" && count > 0 {
            leaves = vec![leaves.swap_remove(self.random.below(count))];
        }
        // As a variable argument, clang 19 reads such a record elsewhere than it passes it.
        let is_floats = leaves.iter().flatten().all(|(_, ty)| ty.ends_with("double") || *ty == "float");
        let may_align = self.target != ir::Target::Aarch64Macos || !is_floats;
        let attribute = match self.random.below(12) {
            0 => "__attribute__((packed))",
            1 if may_align => "__attribute__((aligned(16)))",
            _ => "",
        };
        let name = format!("{keyword} r{number}");
        writeln!(self.header, "{name} {{ {} }} {attribute};", members.join(" ")).unwrap();
        self.records.push(CType { name, leaves: leaves.concat() });
    }

    /// Statements that give the variable fresh values, and statements that check for them.
    fn values(&mut self, variable: &str, ty: &CType) -> (String, String) {
        let (mut set, mut check) = (String::new(), String::new());
        for (path, ty) in &ty.leaves {
            let number = self.random.below(1 << 30) as i64 - (1 << 29);
            let value = match *ty {
                "float" | "double" | "long double" => format!("({ty})({number} / 7.0L)"),
                "_Float16" | "_Float128" => format!("({ty})({number} % 9999 / 7.0L)"),
                _ if ty.starts_with("_Complex") => {
                    format!("({ty})({number} % 99 / 4.0 + {number} % 97 * 1.0i)")
                }
                "__int128" => format!("(__int128){number} * 0x123456789abcdef1"),
                _ => format!("({ty})({number} * 0x10001001l)"),
            };
            write!(set, "{variable}{path} = {value}; ").unwrap();
            write!(check, "CHECK({variable}{path} == {value}); ").unwrap();
        }
        (set, check)
    }

    fn function(&mut self, number: usize) {
        let named = 1 + self.random.below(10);
        let variable = if self.random.below(3) == 0 { self.random.below(12) } else { 0 };
        let (mut parameters, mut arguments, mut setup, mut body) =
            (Vec::new(), Vec::new(), String::new(), String::new());
        for index in 0..named + variable {
            let (name, ty) = (format!("a{index}"), self.any_type(5, index >= named));
            let (set, check) = self.values(&name, &ty);
            writeln!(setup, "    {} {name}; {set}", ty.name).unwrap();
            if index == named {
                writeln!(body, "    va_list list; va_start(list, a{});", named - 1).unwrap();
            }
            if index < named {
                parameters.push(format!("{} {name}", ty.name));
            } else {
                writeln!(body, "    {0} {name} = va_arg(list, {0});", ty.name).unwrap();
            }
            writeln!(body, "    {check}").unwrap();
            arguments.push(name);
        }
        parameters.extend((variable > 0).then(|| "...".to_owned()));
        let result = self.any_type(7, false);
        let ((set, check), result) = (self.values("result", &result), result.name);
        let prototype = format!("{result} f{number}({})", parameters.join(", "));
        writeln!(self.header, "{prototype};").unwrap();
        writeln!(self.callee, "{prototype} {{\n{body}    {result} result; {set}\n    return result;\n}}")
            .unwrap();
        let call = format!("{result} result = f{number}({});", arguments.join(", "));
        writeln!(self.caller, "static void call{number}(void) {{\n{setup}    {call}\n    {check}\n}}")
            .unwrap();
    }
}

/// Gives the number of checks that the program makes.
pub fn write_sources(seed: u64, scratch: &Scratch) -> usize {
    let mut generator = Generator {
        target: scratch.target,
        is_extended: seed >= FIRST_EXTENDED_SEED,
        random: Random::new(seed),
        records: Vec::new(),
        header: "#include <stdarg.h>\nint printf(const char *, ...);\nextern int checks;\n\
                 #define CHECK(holds) (checks++, (holds) || printf(\"%s: not %s\\n\", __func__, #holds))\n"
            .to_owned(),
        caller: "#include \"abi.h\"\nint checks;\n".to_owned(),
        callee: "#include \"abi.h\"\n".to_owned(),
    };
    if scratch.target == ir::Target::X86_64Macos {
        // clang 19 departs from the ABI when such a value finds only one register. gcc checks that case.
        generator.header += "#define __int128 unsigned long\n";
    }
    if generator.is_extended {
        generator.header += "#define LAST(type) (sizeof(type) / sizeof((type){0}[0]) - 1)\n";
        for (number, (lane, bytes)) in VECTORS.iter().enumerate() {
            writeln!(generator.header, "typedef {lane} v{number} __attribute__((vector_size({bytes})));")
                .unwrap();
        }
    }
    (0..RECORDS).for_each(|number| generator.record(number));
    (0..FUNCTIONS).for_each(|number| generator.function(number));
    let calls: String = (0..FUNCTIONS).map(|number| format!("call{number}(); ")).collect();
    writeln!(generator.caller, "int main(void) {{ {calls}printf(\"%d checks\", checks); }}").unwrap();
    let checks = [&generator.caller, &generator.callee].map(|text| text.matches("CHECK(").count());
    scratch
        .write("abi.h", generator.header)
        .write("caller.c", generator.caller)
        .write("callee.c", generator.callee);
    checks.iter().sum()
}

/// `compile` makes the other compiler's objects, and `link` a program of one of those and `ours.o`.
fn check_calls(
    seed: u64,
    scratch: &Scratch,
    compile: impl Fn(&[&str]) -> Ran,
    link: impl Fn(&[&str]) -> Ran,
) {
    let checks = write_sources(seed, scratch);
    compile(&["-w", "-Wno-psabi", "-c", "caller.c", "callee.c"]).ok();
    for (ours, theirs) in [("caller.c", "callee.o"), ("callee.c", "caller.o")] {
        for level in LEVELS {
            scratch.bootlift(&[level, "--verify", "-w", "-c", ours, "-o", "ours.o"]).ok();
            link(&["ours.o", theirs, "-o", "program"]).ok();
            assert_eq!(
                scratch.run("./program", &[]).ok(),
                format!("{checks} checks"),
                "seed {seed}, our {ours} at {level}"
            );
        }
    }
}

#[test]
fn calls_cross_between_our_objects_and_gccs() {
    // Seed 12 has floats beside an array of empty structs, which AArch64 still passes as floats. Seed 15
    // has a union with a `long double`, whose class on x86-64 depends on the order of its members.
    for seed in
        asked_seeds().map_or_else(|| chosen([12, 15, 1000], (1..=20).chain(1000..1010)), Vec::from_iter)
    {
        for scratch in scratches() {
            check_calls(seed, &scratch, |words| scratch.gcc(words), |words| scratch.gcc(words));
        }
    }
}

/// qemu has AVX2 whatever the host has.
#[test]
fn wide_vectors_cross_in_their_registers() {
    let scratch = Scratch::new();
    for seed in asked_seeds().map_or_else(|| chosen([1001], 1001..1010), Vec::from_iter) {
        let checks = write_sources(seed, &scratch);
        scratch.gcc(&["-w", "-Wno-psabi", "-march=x86-64-v3", "-c", "caller.c", "callee.c"]).ok();
        for (ours, theirs) in [("caller.c", "callee.o"), ("callee.c", "caller.o")] {
            for level in LEVELS {
                scratch.build(&[level, "-w", "-march=x86-64-v3", ours, theirs]);
                let printed = scratch.run("qemu-x86_64", &["-cpu", "max", "./program"]).ok();
                assert_eq!(printed, format!("{checks} checks"), "seed {seed}, our {ours} at {level}");
            }
        }
    }
}

#[test]
fn calls_cross_between_our_objects_and_clangs_for_macos() {
    for seed in asked_seeds().map_or_else(|| chosen([12, 1000], (9..=16).chain(1000..1004)), Vec::from_iter) {
        for scratch in macos_scratches() {
            check_calls(seed, &scratch, |words| scratch.clang(words), |words| scratch.bootlift(words));
        }
    }
}
