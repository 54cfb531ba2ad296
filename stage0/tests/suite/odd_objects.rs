//! Linker inputs that are rare, or that no compiler writes. `scripts/fuzz` looks for more of them.

use ir::Target;
use object::read::elf::{ElfFile64, FileHeader};
use object::{LittleEndian as LE, Object, ObjectSection};

use crate::support::{Scratch, scratches};

const SYSTEM: &str = "--libc=system";

fn assembled(target: Target, text: &str) -> Scratch {
    let scratch = Scratch::on(target);
    let triple = target.to_string().replace("-macos", "-apple-macos12");
    scratch.write("a.s", text).run("clang-19", &[&format!("--target={triple}"), "-c", "a.s"]).ok();
    scratch
}

#[test]
fn variables_keep_alignments_above_a_page_wherever_the_image_is_loaded() {
    let library = "_Alignas(1 << 19) char theirs[3]; char *find(void) { return theirs; }";
    let main = "_Alignas(1 << 20) char ours[3] = {1}; char *find(void), *volatile seen = ours;
                int main(void) { return (long)seen % (1 << 20) || (long)find() % (1 << 19); }";
    let scratch = Scratch::new();
    scratch.write("library.c", library).bootlift(&["library.c", "-o", "libx.so"]).ok();
    scratch.write("main.c", main).build(&[SYSTEM, "main.c", "./libx.so"]);
    // Each run has other addresses.
    (0..3).for_each(|_| _ = scratch.run("./program", &[]).ok());
}

#[test]
fn a_label_at_the_end_of_the_image_is_not_read_unasked() {
    let main = "extern long edge[];
                __attribute__((noinline)) long sum(const int *wanted, int count) {
                    long total = 7;
                    for (int i = 0; i < count; i++) if (wanted[i]) total += edge[0] * total + 1;
                    return total;
                }
                int main(int count) { int wanted[3] = {count - 1}; return sum(wanted, count + 2); }";
    let scratch = assembled(Target::X86_64Linux, ".globl edge\n.bss\n.p2align 16\n.zero 65536\nedge:\n");
    scratch.write("main.c", main).build(&["-O2", "main.c", "a.o"]).run("./program", &[]).fails(7, &[]);
}

#[test]
fn a_library_uses_its_own_protected_definitions() {
    let library = "#pragma GCC visibility push(protected)
                   int variable = 3; int function(void) { return variable; }
                   int both(void) { return function() + variable; }";
    let main =
        "int both(void), variable = 50; int function(void) { return 90; } int main(void) { return both(); }";
    let scratch = Scratch::new();
    scratch.write("library.c", library).run("clang-19", &["-fPIC", "-c", "library.c"]).ok();
    scratch.bootlift(&["library.o", "-o", "libx.so"]).ok();
    scratch.write("main.c", main).build(&[SYSTEM, "main.c", "./libx.so"]).run("./program", &[]).fails(6, &[]);
}

#[test]
fn thread_locals_and_ordinary_variables_do_not_mix_across_libraries() {
    for scratch in scratches() {
        scratch
            .write("library.c", "_Thread_local int x; int y;")
            .bootlift(&["library.c", "-o", "libx.so"])
            .ok();
        scratch.write("a.c", "extern int x; extern _Thread_local int y; int main(void) { return x + y; }");
        let expected = [
            "ordinary use of the thread-local symbol `x` of libx.so, referenced from a.c",
            "thread-local use of the ordinary symbol `y` of libx.so, referenced from a.c",
        ];
        scratch.bootlift(&[SYSTEM, "a.c", "libx.so"]).fails(1, &expected);
    }
}

#[test]
fn an_object_that_needs_an_executable_stack_gets_one_and_a_warning() {
    let nested = "int call(int (*f)(void)) { return f(); }
                  int main(int count) { int inner(void) { return count; } return call(inner); }";
    let scratch = Scratch::new();
    scratch.write("a.c", nested).gcc(&["-c", "a.c"]).ok();
    scratch.bootlift(&["a.o"]).fails(0, &["warning: a.o makes the stack executable"]);
    assert_eq!(scratch.run("./a.out", &["second"]).status, 2);
}

#[test]
fn the_entry_point_must_be_code() {
    for (target, text) in [
        (Target::X86_64Linux, ".section .debug_info\n.globl _start\n_start: ret"),
        (Target::X86_64Macos, ".globl __start\n__start = 5"),
    ] {
        let ran = assembled(target, text).bootlift(&["-nostdlib", "a.o"]);
        ran.fails(1, &["a.o: the entry point `_start` is not code"]);
    }
}

#[test]
fn debug_information_is_never_exported() {
    let scratch = assembled(Target::X86_64Linux, ".globl f, g\nf: ret\n.section .debug_info\ng: .byte 0");
    scratch.bootlift(&["a.o", "-o", "libx.so"]).ok();
    assert_eq!(scratch.run("nm", &["-Dj", "--defined-only", "libx.so"]).ok(), "f\n");
}

#[test]
fn sections_may_not_share_bytes_without_bound() {
    let mut text = String::from(".section .large,\"a\"\n.fill 100000\n");
    text.extend((0..200).map(|number| format!(".section .small{number},\"a\"\n.byte 0\n")));
    let scratch = assembled(Target::X86_64Linux, &text);
    let mut bytes = scratch.read("a.o");
    let file = ElfFile64::<LE>::parse(&*bytes).unwrap();
    let header_size = usize::from(file.elf_header().e_shentsize(LE));
    let large = file.section_by_name(".large").unwrap().index().0;
    let large = file.elf_header().e_shoff(LE) as usize + large * header_size;
    for nth in 1..=200 {
        bytes.copy_within(large..large + header_size, large + nth * header_size);
    }
    scratch.write("a.o", bytes).bootlift(&["a.o"]).fails(1, &["a.o: ", "the limit of 64 times its size"]);
}
