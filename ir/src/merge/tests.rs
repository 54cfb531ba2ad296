use super::{Program, Provider};
use crate::binary::{Library, encode_library, encode_unit};
use crate::text::{parse, print_module};
use crate::{Module, Sym, Symbol, verify_module};

fn module(name: &str, text: &str) -> Module {
    Module { name: name.into(), ..parse(text).unwrap() }
}

/// A function that calls each of `callees` and returns `result`.
fn func(name: &str, flags: &str, callees: &[&str], result: u32) -> String {
    let calls: String = callees.iter().map(|callee| format!("    call @{callee}()\n")).collect();
    format!("func @{name}() -> i32 {flags} {{\nb0:\n{calls}    return {result}\n}}\n")
}

fn imports(flags: &str, names: &[&str]) -> String {
    names.iter().map(|name| format!("declare func @{name} {flags}\n")).collect()
}

fn library(units: &[String]) -> Result<Vec<u8>, Vec<String>> {
    let encode = |(number, text): (usize, &String)| {
        (format!("{number}.c"), encode_unit(module("", text), &[]).unwrap())
    };
    encode_library(&units.iter().enumerate().map(encode).collect::<Vec<_>>())
}

/// Joins `modules`, completes `main` from `units`, and checks the result.
fn join(modules: &[String], units: &[String]) -> Module {
    let mut program = Program::new(module("first", &modules[0]));
    modules[1..].iter().for_each(|text| program.add(module("other", text)));
    let bytes = library(units).unwrap();
    let is_replaceable = |symbol: &Symbol| symbol.name == "malloc";
    let provider =
        Provider::new("library", Library::Encoded(&bytes), is_replaceable, &|name| name == "foreign");
    let roots = vec![program.require("main")];
    program.keep_reachable(roots, Some(provider));
    let (module, _) = program.finish().unwrap();
    verify_module(&module).unwrap();
    module
}

/// The results of the functions that a run of `main` would enter, with 0 for one that is undefined.
fn trace(module: &Module) -> Vec<u64> {
    fn enter(module: &Module, sym: Sym, results: &mut Vec<u64>) {
        if let Some(&(_, target)) = module.aliases.iter().find(|(alias, _)| *alias == sym) {
            return enter(module, target, results);
        }
        let Some(func) = module.funcs.iter().find(|func| func.sym == sym) else { return results.push(0) };
        let (&end, calls) = func.body(crate::Block::ENTRY).split_last().unwrap();
        results.extend(func.as_const(func.operands(end)[0]));
        calls.iter().for_each(|&call| enter(module, func[func.operands(call)[0]].sym(), results));
    }
    let mut results = Vec::new();
    let main = module.decls.symbols.iter().position(|symbol| symbol.name == "main").unwrap();
    enter(module, Sym::new(main), &mut results);
    results
}

#[test]
fn names_resolve_as_in_a_linker() {
    let first = imports("import", &["g"])
        + &func("own", "internal", &[], 2)
        + &func("strong", "weak", &[], 3)
        + &func("weak", "weak", &[], 4)
        + &imports("internal", &["old"])
        + "alias @old = @strong\n"
        + &func("main", "", &["own", "strong", "weak", "old", "g"], 1);
    let second = func("own", "internal", &[], 5)
        + &func("strong", "", &[], 6)
        + &func("weak", "weak", &[], 7)
        + &func("dead", "", &[], 9)
        + &func("g", "", &["own", "weak"], 8);
    let module = join(&[first, second], &[]);
    assert_eq!(trace(&module), [1, 2, 6, 4, 3, 8, 5, 4]);
    assert_eq!(module.funcs.len(), 7);
}

#[test]
fn duplicates_name_their_files() {
    let text = func("f", "", &[], 1) + &func("g", "", &[], 1);
    let mut program = Program::new(module("a.c", &text));
    program.add(module("b.c", &text));
    let expected =
        ["duplicate symbol `f`, defined in a.c and b.c", "duplicate symbol `g`, defined in a.c and b.c"];
    assert_eq!(program.finish().unwrap_err(), expected);
    assert_eq!(
        library(&[text.clone(), text]).unwrap_err()[0],
        "duplicate symbol `f`, defined in 0.c and 1.c"
    );
}

#[test]
fn a_library_gives_only_what_is_reached() {
    let main = imports("import", &["puts", "foreign"]) + &func("main", "", &["puts", "foreign"], 1);
    let stdio = imports("import", &["write"])
        + &imports("weak_import", &["flush"])
        + &func("helper", "internal", &["write", "flush"], 3)
        + &func("puts", "", &["helper"], 2)
        + &func("unused", "", &[], 9);
    let system = func("write", "", &[], 4) + &func("flush", "", &[], 9) + &func("foreign", "", &[], 9);
    let module = join(&[main], &[stdio, system]);
    assert_eq!(trace(&module), [1, 2, 3, 4, 0, 0]);
    assert_eq!(module.funcs.len(), 4);
}

#[test]
fn a_library_keeps_its_own_definitions_unless_they_are_replaceable() {
    let main = imports("import", &["puts", "other_name"])
        + &func("write", "", &[], 2)
        + &func("malloc", "", &[], 3)
        + &func("main", "", &["write", "puts", "other_name"], 1);
    let stdio = imports("import", &["write", "malloc"]) + &func("puts", "", &["write", "malloc"], 4);
    let system = func("write", "", &[], 5)
        + &func("malloc", "", &[], 6)
        + &imports("weak", &["other_name"])
        + "alias @other_name = @malloc\n";
    assert_eq!(trace(&join(&[main], &[stdio, system])), [1, 2, 4, 5, 3, 6]);
}

#[test]
fn assembly_reaches_the_symbols_that_it_names() {
    let main = r#"func @main() {
        b0:
            asm "1: call one; jmp 1b\0a\09call *%%rax\0alea two+8(%%rip), %%rax" () () "a.c:1:1" ()
            return
        }
        "#;
    let unit = func("one", "", &[], 1) + &func("two", "", &[], 2);
    let module = join(&[main.into()], &[unit]);
    let names: Vec<_> = module.funcs[0].asms[0].symbols.iter().map(|&sym| &module.decls[sym].name).collect();
    assert_eq!(names, ["one", "two"]);
    assert_eq!(module.funcs.len(), 3);
}

#[test]
fn every_construct_survives_a_library() {
    let whole =
        Module { constructors: Vec::new(), ..module("", include_str!("../../tests/text/everything.ir")) };
    let bytes = encode_library(&[(String::new(), encode_unit(whole.clone(), &[]).unwrap())]).unwrap();
    let mut program = Program::new(Module::default());
    let roots = vec![program.require("other")];
    program.keep_reachable(roots, Some(Provider::new("", Library::Encoded(&bytes), |_| true, &|_| false)));
    let (mut taken, _) = program.finish().unwrap();
    (taken.decls.heap, taken.decls.heap_size) = (whole.decls.heap, whole.decls.heap_size);
    let lines = |module| {
        let mut lines: Vec<String> = print_module(module).lines().map(String::from).collect();
        lines.sort();
        lines
    };
    assert_eq!(lines(&taken), lines(&whole));
}
