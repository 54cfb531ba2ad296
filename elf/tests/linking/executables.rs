//! Programs that link.

use bootlift_elf::{Options, write_object};
use link::{Binding, Object, Piece, Place, Reloc, RelocKind, Section, Symbol, SymbolKind};
use platform::Target;

use crate::support::{Folder, with_symbols};

fn stripped() -> Options<'static> {
    Options { symbols: false, ..with_symbols() }
}

#[test]
fn every_aarch64_code_model_runs_as_gccs_link_does() {
    check_models(
        Target::Aarch64Linux,
        &[
            &["-O0", "-fno-pie", "-g"],
            &["-O2", "-fPIE", "-ffunction-sections", "-fdata-sections"],
            &["-O2", "-fPIC"],
            &["-O2", "-fpic", "-fno-plt"],
            &["-O2", "-fPIC", "-mtls-dialect=trad"],
            &["-O2", "-fPIC", "-mcmodel=tiny"],
            &["-O2", "-fno-pie", "-mtls-size=12"],
            &["-O2", "-fno-pie", "-mcmodel=large", "-mtls-size=48"],
        ],
    );
}

#[test]
fn every_x86_64_code_model_runs_as_gccs_link_does() {
    check_models(
        Target::X86_64Linux,
        &[
            &["-O0", "-fno-pie", "-g"],
            &["-O2", "-fPIE", "-ffunction-sections", "-fdata-sections"],
            &["-O2", "-fPIC"],
            &["-O2", "-fPIC", "-fno-plt"],
            &["-O2", "-fPIC", "-mtls-dialect=gnu2"],
            &["-O2", "-fPIC", "-Wa,-mrelax-relocations=no"],
            &["-O2", "-fPIE", "-mcmodel=large"],
        ],
    );
}

fn check_models(target: Target, models: &[&[&str]]) {
    let folder = Folder::on(target);
    for flags in models {
        folder.compile_program("features", flags);
        folder.compile_program("other", flags);
        folder.gcc(&["-static", "features.o", "other.o", "-o", "reference"]);
        let expected = folder.run(&folder.read("reference"));
        assert!(expected.0.contains("ok") && !expected.0.contains("FAILED"), "{}", expected.0);
        assert_eq!(
            folder.run(&folder.link(&["features.o", "other.o"], &with_symbols()).unwrap()),
            expected,
            "{flags:?}"
        );
    }
}

#[test]
fn binutils_find_a_sound_static_executable() {
    let folder = Folder::new();
    folder.compile_program("features", &[]);
    folder.compile_program("other", &[]);
    let executable = folder.link(&["features.o", "other.o"], &with_symbols()).unwrap();
    folder.write("linked", &executable);
    let report = folder.tool("readelf", &["--all", "--wide", "--enable-checks", "linked"]);
    let segments: Vec<String> = (report.lines().skip_while(|line| *line != "Program Headers:").skip(2))
        .take_while(|line| !line.is_empty())
        .map(|line| {
            line.split_whitespace().filter(|word| !word.starts_with('0')).collect::<Vec<_>>().join(" ")
        })
        .collect();
    assert_eq!(segments, ["LOAD R", "LOAD R E", "LOAD RW", "TLS R", "GNU_STACK RW"]);
    let symbols = folder.tool("nm", &["linked"]);
    for symbol in [" T main\n", " t init_300\n", " D variable\n", " B common\n", " W both_weak\n"] {
        assert!(symbols.contains(symbol), "{symbol} in {symbols}");
    }
    folder.tool("strip", &["linked"]);
    assert_eq!(folder.run(&folder.read("linked")), folder.run(&executable));
}

#[test]
fn dead_code_takes_no_room_and_needs_nothing() {
    let folder = Folder::new();
    let text = "int puts(const char *), missing(void); char big[50000] = {1};
        int dead(void) { return missing() + big[1]; } int main(void) { puts(\"hello\"); }";
    folder.compile("hello", text);
    let executable = folder.link(&["hello.o"], &stripped()).unwrap();
    assert!(executable.len() < 2048, "{} bytes", executable.len());
    assert_eq!(folder.run(&executable), ("hello\n".into(), Some(0)));
}

#[test]
fn archives_give_what_is_needed_in_any_order() {
    let folder = Folder::new();
    let main = "int a(void); __attribute__((weak)) int weak(void); int main(void) { return weak ? 0 : a(); }";
    folder.compile("main", main);
    folder.compile("a", "int b(void); int a(void) { return b() + 1; }");
    folder.compile("b", "int c(void); int b(void) { return c() + 10; }");
    folder.compile("c", "int c(void) { return 100; }");
    folder.compile("late", "int c(void) { return 200; }");
    folder.compile("unused", "int weak(void) { return 0; } int main(void) { return 0; }");
    folder.tool("ar", &["rcs", "one.a", "c.o", "a.o", "unused.o"]);
    folder.tool("ar", &["rcS", "without-index.a", "b.o", "late.o"]);
    let executable = folder.link(&["one.a", "without-index.a", "main.o"], &with_symbols()).unwrap();
    assert_eq!(folder.run(&executable).1, Some(111));
}

#[test]
fn the_function_table_names_addresses() {
    let folder = Folder::new();
    folder.compile_program("function_table", &[]);
    let output = |options| folder.run(&folder.link(&["function_table.o"], &options).unwrap()).0;
    assert_eq!(output(with_symbols()), "main\nprint_function_at\nputs\n");
    assert_eq!(output(stripped()), "\n\n\n");
}

/// A chain of functions that each add one to what the next returns. The first is `main`.
fn chain(names: &[String]) -> Object<'_> {
    // call next; inc %eax; ret
    const STEP: &[u8] = &[0xe8, 0, 0, 0, 0, 0xff, 0xc0, 0xc3];
    // xor %eax, %eax; ret
    const LAST: &[u8] = &[0x31, 0xc0, 0xc3];
    let mut object = Object::default();
    for (index, name) in (0..).zip(names) {
        let is_last = index as usize + 1 == names.len();
        let code = if is_last { LAST } else { STEP };
        if !is_last {
            object.relocs.push(Reloc { offset: 1, symbol: index + 1, kind: RelocKind::Call32, addend: -4 });
        }
        let relocs = index..object.relocs.len() as u32;
        let piece = object
            .add_piece(Piece { relocs, ..Piece::new(Section::Text, code.into(), code.len() as u64, 16) });
        let binding = if index % 2 == 0 { Binding::Global } else { Binding::Local };
        let place = Place::Piece { piece, offset: 0 };
        object.symbols.push(Symbol::new(name.as_bytes(), SymbolKind::Function, binding, place));
    }
    object
}

#[test]
fn an_object_may_have_more_sections_than_16_bits_count() {
    let folder = Folder::new();
    let mut names: Vec<String> = (0..66_000).map(|index| format!("f{index}")).collect();
    names[0] = "main".into();
    folder.write("chain.o", &write_object(&chain(&names)).unwrap());
    let expected = Some((names.len() as i32 - 1) % 256);
    assert_eq!(folder.run(&folder.link(&["chain.o"], &with_symbols()).unwrap()).1, expected);
    folder.tool("gcc", &["chain.o", "-o", "reference"]);
    assert_eq!(folder.run(&folder.read("reference")).1, expected);
}
