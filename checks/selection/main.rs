//! Compiles the functions of each `*.ir` in this folder as they stand, and checks their listings.
//!
//! Blank lines part the functions, and the comments above one are about it alone:
//!
//! - `; MACHINE: text` must be in its listing for that machine, after the text of the line before.
//! - `; MACHINE-not: text` must be nowhere in that listing.
//!
//! A listing's runs of spaces count as one. What the code computes is tested by `../operations.rs`.

use codegen::listing::Decode;
use codegen::{Backend, Cpu, Machine, Options};
use ir::{Decls, Func, Target};

/// Each with its target, its processor, and whether the code is position-independent.
const MACHINES: [(&str, Target, Cpu, bool); 5] = [
    ("x86-64", Target::X86_64Linux, Cpu::Baseline, false),
    ("x86-64-pic", Target::X86_64Linux, Cpu::Baseline, true),
    ("x86-64-v3", Target::X86_64Linux, Cpu::V3, false),
    ("aarch64", Target::Aarch64Linux, Cpu::Baseline, false),
    ("aarch64-pic", Target::Aarch64Linux, Cpu::Baseline, true),
];

fn listing<M: Machine>(
    decls: &Decls,
    mut func: Func,
    options: Options,
    decode: Decode,
) -> Result<String, String> {
    let code = Backend::<M>::new(options).compile(decls, &mut func)?;
    let text = codegen::listing::function(decls, (func.sym, code), decode)?;
    // The first line is the function's name, which must satisfy no check.
    let lines = text.lines().skip(1).map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n");
    Ok(lines.collect::<String>().replace(&format!(".L{}.", decls[func.sym].name), ".L"))
}

fn check_function(paragraph: &str, decls: &Decls, func: &Func) -> Result<(), String> {
    let mut names: Vec<_> =
        file_tests::all_directives(paragraph).map(|(name, _)| name.trim_end_matches("-not")).collect();
    names.dedup();
    if names.is_empty() {
        return Err("nothing is expected".into());
    }
    names.into_iter().try_for_each(|name| {
        let machine = MACHINES.iter().find(|machine| machine.0 == name);
        let &(_, target, cpu, pic) = machine.ok_or(format!("no machine is called {name}"))?;
        let options = Options { optimize: true, verify: true, cpu, pic, ..Options::default() };
        let (mut decls, func) = (decls.clone(), func.clone());
        decls.target = target;
        let listing = match target {
            Target::X86_64Linux => listing::<backend_x64::X64>(&decls, func, options, backend_x64::decode),
            _ => listing::<backend_aarch64::Aarch64>(&decls, func, options, backend_aarch64::decode),
        };
        file_tests::check(paragraph, name, &listing?)
    })
}

fn check_file(text: &str) -> Result<(), String> {
    let module = ir::text::parse(text).map_err(|error| error.to_string())?;
    ir::verify_module(&module)?;
    let problems = module.funcs.iter().filter_map(|func| {
        let start = format!("func @{}(", module.decls[func.sym].name);
        let paragraph = text.split("\n\n").find(|paragraph| paragraph.contains(&start)).unwrap_or_default();
        Some(format!("{start}): {}", check_function(paragraph, &module.decls, func).err()?))
    });
    let problems: Vec<_> = problems.collect();
    if problems.is_empty() { Ok(()) } else { Err(problems.join("\n")) }
}

#[test]
fn listings_hold_what_is_expected() {
    file_tests::run([env!("CARGO_MANIFEST_DIR")], "ir", check_file);
}

#[test]
fn wrong_expectations_fail() {
    let body = "func @square(a: i32) -> i32 {\nentry:\n    b = mul a, a\n    return b\n}\n";
    let cases = [
        ("; x86-64: square", "`square` is missing"),
        ("; x86-64: ret\n; x86-64: imul", "`imul` is missing"),
        ("; x86-64: imul\n; aarch64-not: mul w0", "`mul w0` is in"),
        ("; x64: imul", "no machine is called x64"),
        ("; x86-64: imul\n", "nothing is expected"),
    ];
    for (comments, wanted) in cases {
        let problem = check_file(&format!("{comments}\n{body}")).unwrap_err();
        assert!(problem.contains(wanted), "{problem}");
    }
}
