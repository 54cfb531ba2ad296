//! The structure of Mach-O files: the rules of the kernel and dyld, the signature, and what LLVM's tools and
//! linker make of them. `macos.rs` tests what the programs do.

use std::fs;

use ir::Target;
use object::LittleEndian as LE;
use object::macho::{self, MachHeader64, SegmentCommand64};
use object::read::macho::{LoadCommandData, MachHeader, Nlist, Segment};
use sha2::{Digest, Sha256};

use crate::support::{ROOT, Scratch, macho_loader, macos_scratches};

const BASE: u64 = 1 << 32;

/// Has every kind of section, and addresses on several pages.
const PROGRAM: &str = r#"
#include <stdio.h>
static int numbers[3] = {1, 2, 3}, zeros[50000];
int *const volatile fixed = &numbers[1], *table[9000] = {numbers, [2100] = zeros + 7, [8999] = numbers + 2};
_Thread_local int counter = 4, blank;
__attribute__((constructor)) static void first(void) { blank += 5; }
__attribute__((destructor)) static void last(void) { puts("end"); }
int main(int argc, char **argv) {
    table[argc] = &counter;
    printf("%d %d %d %d %d ", *fixed, *table[8998 + argc], *table[2099 + argc], *table[argc], blank);
}"#;
const OUTPUT: &str = "2 3 0 4 5 end\n";

fn built(scratch: &Scratch, options: &[&str]) -> Vec<u8> {
    assert_eq!(
        scratch.write("a.c", PROGRAM).build_and_run(&[options, &["-O0", "a.c"]].concat()).ok(),
        OUTPUT
    );
    scratch.read("program")
}

fn word(bytes: &[u8], at: usize) -> usize {
    u32::from_le_bytes(bytes[at..][..4].try_into().unwrap()) as usize
}

fn big_word(bytes: &[u8], at: usize) -> usize {
    (word(bytes, at) as u32).swap_bytes() as usize
}

struct File<'a> {
    bytes: &'a [u8],
    header: &'a MachHeader64<LE>,
    commands: Vec<LoadCommandData<'a, LE>>,
}

impl<'a> File<'a> {
    fn new(bytes: &'a [u8]) -> File<'a> {
        let header = MachHeader64::parse(bytes, 0).unwrap();
        let mut commands = header.load_commands(LE, bytes, 0).unwrap();
        File { bytes, header, commands: std::iter::from_fn(|| commands.next().unwrap()).collect() }
    }

    #[track_caller]
    fn only(&self, kind: macho::LoadCommandType) -> &'a [u8] {
        let found: Vec<_> = self.commands.iter().filter(|command| command.cmd() == kind).collect();
        assert_eq!(found.len(), 1, "commands of kind {kind:?}");
        found[0].raw_data()
    }

    /// The offset and size in a command that points into `__LINKEDIT`.
    fn table(&self, kind: macho::LoadCommandType) -> (usize, usize) {
        (word(self.only(kind), 8), word(self.only(kind), 12))
    }

    fn segments(&self) -> Vec<(&'a SegmentCommand64<LE>, &'a [u8])> {
        self.commands.iter().filter_map(|command| command.segment_64().unwrap()).collect()
    }

    fn check_segments(&self, page: u64) {
        let segments = self.segments();
        let describe = |(it, _): &(&'a SegmentCommand64<LE>, _)| {
            (str::from_utf8(it.name()).unwrap(), it.initprot(LE).0, it.maxprot(LE).0, it.flags(LE).0)
        };
        assert_eq!(
            segments.iter().map(describe).collect::<Vec<_>>(),
            [
                ("__PAGEZERO", 0, 0, 0),
                ("__TEXT", 5, 5, 0),
                ("__DATA_CONST", 3, 3, 0x10),
                ("__DATA", 3, 3, 0),
                ("__LINKEDIT", 1, 1, 0)
            ]
        );
        assert_eq!((segments[0].0.vmsize(LE), segments[0].0.filesize(LE)), (BASE, 0));
        let (mut address, mut offset) = (0, 0);
        for (segment, data) in segments {
            assert_eq!((segment.vmaddr(LE), segment.fileoff(LE)), (address, offset), "{:?}", segment.name());
            assert!(address % page == 0 && offset % page == 0 && segment.vmsize(LE) % page == 0);
            assert!(segment.filesize(LE) <= segment.vmsize(LE));
            let sections = segment.sections(LE, data).unwrap();
            assert!(sections.is_sorted_by_key(|section| (section.offset.get(LE) == 0, section.addr.get(LE))));
            (address, offset) = (address + segment.vmsize(LE), offset + segment.filesize(LE));
        }
        assert_eq!(offset, self.bytes.len() as u64);
    }

    fn check_commands(&self) {
        assert_eq!(self.header.filetype(LE), macho::MH_EXECUTE);
        assert_eq!(self.header.flags(LE).0, 0x20_0085 | macho::MH_HAS_TLV_DESCRIPTORS.0);
        assert!(self.commands.iter().all(|command| command.cmdsize() % 8 == 0));
        assert!(self.commands.iter().all(|command| command.dyld_info().unwrap().is_none()));
        let name = |command: &'a [u8]| command[word(command, 8)..].split(|&byte| byte == 0).next().unwrap();
        assert_eq!(name(self.only(macho::LC_LOAD_DYLINKER)), b"/usr/lib/dyld");
        assert_eq!(name(self.only(macho::LC_LOAD_DYLIB)), b"/usr/lib/libSystem.B.dylib");
        let version = self.only(macho::LC_BUILD_VERSION);
        assert_eq!([8, 12, 16].map(|at| word(version, at)), [1, 12 << 16, 12 << 16]);
        let (entry, text) = (word(self.only(macho::LC_MAIN), 8) as u64, self.segments()[1].0);
        assert!((self.header.sizeofcmds(LE).into()..text.filesize(LE)).contains(&entry));
        assert_eq!(self.only(macho::LC_MAIN)[12..], [0; 12]);
    }

    fn check_tables(&self) {
        let (symtab, groups) = (self.only(macho::LC_SYMTAB), self.only(macho::LC_DYSYMTAB));
        let [first, locals, after_locals, defined, after_defined, undefined] =
            [8, 12, 16, 20, 24, 28].map(|at| word(groups, at));
        assert_eq!([first, after_locals, after_defined], [0, locals, locals + defined]);
        assert_eq!(after_defined + undefined, word(symtab, 12));
        let command = self.commands.iter().find_map(|command| command.symtab().unwrap()).unwrap();
        for (index, symbol) in
            command.symbols::<MachHeader64<LE>, _>(LE, self.bytes).unwrap().iter().enumerate()
        {
            assert_eq!(
                (symbol.n_type().is_ext(), symbol.is_undefined()),
                (index >= locals, index >= after_defined)
            );
        }
        let fixups = self.table(macho::LC_DYLD_CHAINED_FIXUPS);
        let tables = [
            fixups,
            self.table(macho::LC_DYLD_EXPORTS_TRIE),
            (word(symtab, 8), 16 * word(symtab, 12)),
            (word(symtab, 16), word(symtab, 20)),
            self.table(macho::LC_CODE_SIGNATURE),
        ];
        let mut end = self.segments()[4].0.fileoff(LE) as usize;
        for (offset, size) in tables {
            assert!(offset >= end && offset % 8 == 0);
            end = offset + size;
        }
        assert_eq!(end, self.bytes.len());
        let fixups = &self.bytes[fixups.0..];
        assert_eq!([0, 16, 20, 24].map(|at| word(fixups, at)), [0, undefined, 1, 0]);
        let starts = &fixups[word(fixups, 4)..];
        let has_chains = [4, 8, 12, 16, 20].map(|at| word(starts, at) != 0);
        assert_eq!((word(starts, 0), has_chains), (5, [false, false, true, true, false]));
    }

    fn check_signature(&self) {
        let (offset, size) = self.table(macho::LC_CODE_SIGNATURE);
        let (signed, blob) = self.bytes.split_at(offset);
        assert_eq!((offset % 16, [0, 4, 8, 12].map(|at| big_word(blob, at))), (0, [0xfade_0cc0, size, 1, 0]));
        let directory = &blob[big_word(blob, 16)..];
        assert_eq!(
            [0, 4, 8, 12, 20, 24, 28, 32].map(|at| big_word(directory, at)),
            [0xfade_0c02, directory.len(), 0x20400, 0x20002, 88, 0, offset.div_ceil(4096), offset]
        );
        assert_eq!((&directory[36..40], &directory[40..72]), (&[32, 2, 0, 12][..], &[0; 32][..]));
        let text_size = self.segments()[1].0.filesize(LE) as usize;
        assert_eq!([72, 76, 80, 84].map(|at| big_word(directory, at)), [0, text_size, 0, 1]);
        let (names, hashes) = directory.split_at(big_word(directory, 16));
        assert!(names.len() > 89 && names.ends_with(&[0]));
        assert_eq!(hashes, signed.chunks(4096).flat_map(Sha256::digest).collect::<Vec<u8>>());
    }
}

#[test]
fn executables_keep_every_rule_of_the_loader() {
    for scratch in macos_scratches() {
        for options in [&[][..], &["-s"]] {
            let bytes = built(&scratch, options);
            let file = File::new(&bytes);
            file.check_segments(if scratch.target == Target::Aarch64Macos { 16 << 10 } else { 4 << 10 });
            file.check_commands();
            file.check_tables();
            file.check_signature();
            let dump = ["--macho", "--private-headers", "--chained-fixups", "--dyld-info", "program"];
            let ran = scratch.run("llvm-objdump-19", &dump);
            assert_eq!(ran.stderr, "");
            let text = ran.ok();
            assert!(
                text.lines().any(|line| line.contains(" bind ") && line.trim_end().ends_with(" _write")),
                "{text}"
            );
            assert!(text.lines().any(|line| line.contains("__data") && line.contains(" rebase ")));
            assert_eq!(
                scratch.run("llvm-nm-19", &["program"]).ok().contains(" t _main\n"),
                options.is_empty()
            );
        }
    }
}

#[test]
fn the_uuid_follows_the_contents_and_the_options_choose_the_format() {
    let scratch = Scratch::new();
    let build = |result: &str, options: &[&str]| {
        scratch
            .write("a.c", format!("int main(void) {{ return {result}; }}"))
            .build(&[options, &["a.c"]].concat());
        scratch.read("program")
    };
    let uuid = |bytes: &[u8]| File::new(bytes).only(macho::LC_UUID).to_vec();
    let first = build("1", &["--emit=macho"]);
    assert_eq!(first, build("1", &["--target=x86_64-apple-darwin", "-j1"]));
    assert_ne!(uuid(&first), uuid(&build("2", &["--emit=macho"])));
    let newer = build("1", &["--target=arm64-apple-macos", "--min-os", "14.2.1"]);
    assert_eq!(File::new(&newer).header.cputype(LE), macho::CPU_TYPE_ARM64);
    assert_eq!(word(File::new(&newer).only(macho::LC_BUILD_VERSION), 12), 0x0e_02_01);
    for (options, message) in [
        (["--target=aarch64-macos", "--emit=elf"], "'--emit=elf' does not suit the target aarch64-macos"),
        (["--target=x86_64-linux", "--emit=macho"], "'--emit=macho' does not suit"),
        (["--emit=macho", "--min-os=10.15"], "the oldest macOS that is supported is 11.0"),
        (["--emit=macho", "--min-os=new"], "expected a version"),
        (["--emit=elf", "--min-os=13"], "applies only to macOS"),
    ] {
        scratch.bootlift(&[&options[..], &["a.c"]].concat()).fails(2, &[message]);
    }
}

#[test]
fn what_cannot_be_linked_is_refused() {
    let scratch = Scratch::on(Target::Aarch64Macos);
    let packed = "struct __attribute__((packed)) { char c; void *p; } odd = {1, &odd};
                  int main(int c) { return ((char *)&odd)[c]; }";
    scratch
        .write("a.c", packed)
        .bootlift(&["a.c"])
        .fails(1, &["`odd` holds an address in a field that is not aligned"]);
    scratch.write("a.c", PROGRAM).bootlift(&["-O0", "-c", "a.c"]).ok();
    scratch.bootlift(&["--target=aarch64-linux", "a.o"]).fails(1, &["a.o: an object for aarch64-macos"]);
    let object = scratch.read("a.o");
    for length in [8, 100, object.len() / 2, object.len() - 20] {
        scratch.write("cut.o", &object[..length]).bootlift(&["cut.o"]).fails(1, &["cut.o: "]);
    }
}

/// Asks for `TLS` and `PAGE`, behind variables that leave odd offsets.
const ALIGNED: &str = r#"
_Thread_local char odd = 1, odd_zero;
_Thread_local _Alignas(TLS) char local[3] = {40};
_Thread_local _Alignas(16) char local_zero[3];
char small = 1, small_zero;
_Alignas(PAGE) char paged[3] = {2};
_Alignas(4096) char paged_zero[3];
static long off(const void *volatile address, long align) { return (long)address % align; }
int main(void) {
    if (off(local, TLS) || off(local_zero, 16) || off(paged, PAGE) || off(paged_zero, 4096)) return 1;
    return odd - small + odd_zero + small_zero + *local + *paged;
}"#;

#[test]
fn alignments_are_kept_or_refused() {
    for scratch in macos_scratches() {
        let page = if scratch.target == Target::Aarch64Macos { 16384 } else { 4096 };
        let ask = |tls: u32, page: u32| {
            scratch.write("a.c", format!("#define TLS {tls}\n#define PAGE {page}\n{ALIGNED}"));
            scratch.clang(&["-c", "a.c", "-o", "clangs.o"]).ok();
        };
        ask(16, page);
        scratch.bootlift(&["-c", "a.c"]).ok();
        for input in ["a.c", "a.o", "clangs.o"] {
            scratch.build_and_run(&[input]).fails(42, &[]);
        }
        let excesses =
            [(32, page, "thread-local `local`", 32, 16), (16, 2 * page, "variable `paged`", 2 * page, page)];
        for (tls, page, what, asked, kept) in excesses {
            ask(tls, page);
            let problem = format!("asks for an alignment of {asked} bytes, but macOS keeps only {kept}");
            for options in [&["a.c"][..], &["-s", "a.c"], &["-c", "a.c"]] {
                scratch.bootlift(options).fails(1, &[&format!("a.c: the {what} {problem}")]);
            }
            scratch.bootlift(&["clangs.o"]).fails(1, &["clangs.o: the ", &problem]);
        }
        scratch.write("unused.c", "_Thread_local _Alignas(64) int x = 1; int f(void) { return x; }");
        scratch.write("a.c", "int main(void) { return 42; }").clang(&["-c", "unused.c"]).ok();
        scratch.build_and_run(&["a.c", "unused.o"]).fails(42, &[]);
    }
}

const USER: &str = r#"
extern _Thread_local int counter;
extern const char *const words[];
extern int absent(void) __attribute__((weak));
int shared(int), tentative;
static char large[20 << 20];
int main(int argc, char **argv) {
    ((volatile char *)large)[19 << 20] = 30;
    counter += shared(argc) + large[(18 + argc) << 20];
    return counter + words[argc][1] - 'w' + tentative;
}"#;

const LIBRARY: &str = r#"
_Thread_local int counter = 7;
const char *const words[] = {"one", "two"};
static volatile double scale = 2.5;
__attribute__((weak, visibility("hidden"))) int shared(int n) {
    switch (n) { case 0: return 9; case 1: return scale * 2.0; case 2: return *words[0];
                 case 3: return scale; case 4: return counter; }
    return n;
}
int unused(void) { return 1; }"#;

#[test]
fn objects_and_archives_pass_between_our_tools_and_llvms() {
    for scratch in macos_scratches() {
        let runs = || scratch.run("./program", &[]).fails(42, &[]);
        scratch.write("user.c", USER).write("library.c", LIBRARY);
        let library = macho_loader(scratch.target).replace("/loader", "/libSystem.dylib");
        scratch.bootlift(&["--verify", "-c", "user.c", "library.c"]).ok();
        scratch
            .clang(&[
                "-fuse-ld=lld",
                "-nostdlib",
                "-Wl,-fixup_chains,-dead_strip",
                "user.o",
                "library.o",
                &library,
                "-o",
                "program",
            ])
            .ok();
        runs();
        for (name, flags) in [("libours.a", "rcs"), ("libbare.a", "rcS")] {
            scratch.run("llvm-ar-19", &["--format=darwin", flags, name, "library.o"]).ok();
            scratch.build(&["user.o", name]);
            runs();
        }
        for level in ["-O0", "-O2"] {
            scratch
                .clang(&[level, "-g", "-fcommon", "-fstack-protector-all", "-c", "user.c", "library.c"])
                .ok();
            scratch.build(&["user.o", "library.o"]);
            runs();
            assert!(!scratch.run("llvm-nm-19", &["program"]).ok().contains("_unused"));
        }
        scratch.write("a.c", PROGRAM).clang(&["-O2", "-c", "a.c"]).ok();
        assert_eq!(scratch.build_and_run(&["a.o"]).ok(), OUTPUT);
    }
}

/// The functions that the files of a folder of the system layer define for programs.
fn defined_in(folder: &str) -> Vec<String> {
    let paths =
        fs::read_dir(format!("{ROOT}/runtime/c/system/{folder}")).unwrap().map(|entry| entry.unwrap().path());
    let sources: String = paths
        .filter(|path| path.extension() == Some("c".as_ref()))
        .map(|path| fs::read_to_string(path).unwrap())
        .collect();
    let heads =
        sources.lines().filter(|line| line.starts_with(char::is_lowercase) && !line.starts_with("static"));
    let names = heads
        .filter(|line| line.ends_with(['{', ',']))
        .filter_map(|line| line.split_once('(')?.0.rsplit([' ', '*']).next());
    names.filter(|name| !name.is_empty() && !name.starts_with('_')).map(String::from).collect()
}

/// Whether Apple's list of libSystem's symbols has `name` in a group for `target`.
fn is_listed(list: &str, target: &str, name: &str) -> bool {
    list.split("- targets:").any(|group| {
        let mut words = group.split(|c: char| c.is_whitespace() || ",[]'".contains(c));
        group.split(']').next().unwrap().contains(target)
            && group.contains(name)
            && words.any(|word| word == name)
    })
}

#[test]
fn archives_are_written_as_llvm_writes_them() {
    const LONG_NAME: &str = "a name of more than sixteen bytes";
    for scratch in macos_scratches() {
        let (source, object) = (format!("{LONG_NAME}.c"), format!("{LONG_NAME}.o"));
        scratch.write("user.c", USER).write("library.c", LIBRARY).write(&source, "int spare = 1;");
        scratch.bootlift(&["-c", "user.c", "library.c", &source]).ok();
        scratch.bootlift(&[&object, "library.c", "-o", "libours.a"]).ok();
        assert_eq!(scratch.run("llvm-ar-19", &["t", "libours.a"]).ok(), format!("{object}\nlibrary.o\n"));

        scratch.run("llvm-ar-19", &["--format=darwin", "rcs", "libtheirs.a", &object, "library.o"]).ok();
        let [ours, theirs] =
            ["libours.a", "libtheirs.a"].map(|name| scratch.run("llvm-nm-19", &["-M", name]).ok());
        assert!(ours.contains(&format!("_spare in {object}\n")) && ours == theirs, "{ours}");

        scratch.build(&["user.o", "-L.", "-lours"]).run("./program", &[]).fails(42, &[]);
        let libsystem = macho_loader(scratch.target).replace("/loader", "/libSystem.dylib");
        let link = ["-fuse-ld=lld", "-nostdlib", "-Wl,-fixup_chains,-dead_strip", "-o", "program"];
        scratch.clang(&[&link[..], &["user.o", "libours.a", &libsystem]].concat()).ok();
        scratch.run("./program", &[]).fails(42, &[]);
    }
}

#[test]
fn libsystem_has_every_import() {
    let names = [defined_in("unix"), defined_in("macos")].concat();
    let declarations: String =
        names.iter().map(|name| format!("void f_{name}(void) __asm__(\"_{name}\");\n")).collect();
    let addresses: String = names.iter().map(|name| format!("f_{name}, ")).collect();
    for scratch in macos_scratches() {
        let main = format!("void *volatile all[] = {{{addresses}}};\nint main(int c) {{ return !all[c]; }}");
        scratch.write("all.c", declarations.clone() + &main).build_and_run(&["-O0", "all.c"]).ok();
        let imports = scratch.run("llvm-nm-19", &["--undefined-only", "program"]).ok();
        assert!(imports.lines().count() > 120, "{imports}");
        assert_libsystem_has(scratch.target, &imports);
    }
}

/// `names` has one on each line.
pub fn assert_libsystem_has(target: Target, names: &str) {
    let list = fs::read_to_string(format!("{ROOT}/target/macho-loader/apple/libSystem.tbd")).unwrap();
    // Apple builds its own libraries with pointer authentication, and plain arm64 programs use those.
    let target = if target == Target::Aarch64Macos { "arm64e-macos" } else { "x86_64-macos" };
    assert!(!is_listed(&list, target, "_ppoll"));
    for name in names.lines() {
        assert!(is_listed(&list, target, name), "libSystem has no {name}");
    }
}

#[test]
fn the_loader_refuses_the_stat_of_old_x86_64() {
    let scratch = Scratch::on(Target::X86_64Macos);
    let source = r#"int old(int, void *) __asm__("libSystem$fstat"); int main(void) { return old(0, 0); }"#;
    scratch.write("a.c", source).build_and_run(&["a.c"]).fails(125, &["there is no import _fstat\n"]);
}
