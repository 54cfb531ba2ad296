//! The promises of `docs/compatibility.md`. The lists here and in `tests/compatibility/` are copies of what has
//! been released, and so only ever grow: a failure means that users' scripts, sources or objects would break.

mod rust_api;

use std::fmt::Write;

use bootlift::host::Native;
use bootlift::options::Command;
use ir::Target;

use crate::support::{Scratch, TESTS, assert_holds, words};

/// Each line is a command without its input.
const OPTIONS: &str = "\
    -o a --output a -x c -x cpp-output -x wasm -x none -O0 -O1 -O2 -O3 -Os -j 1 --jobs 1 -g -s --bounds-checks
    --from-wasm m --prefix p -c
    -S
    -E -P -dM
    -fsyntax-only
    --emit=elf --target=x86_64-linux -march=x86-64-v2 -march=x86-64-v3 -march=native
    --target=aarch64-linux -march=armv8-a
    --emit=macho --target=x86_64-macos --min-os 11
    --target=aarch64-macos -mmacos-version-min=12 -mmacosx-version-min=13
    --emit=wasm --target=wasm32-wasip1 --wasm-exceptions=standard --wasm-exceptions=legacy --wasm-stack=65536
    --emit=obj --emit=header --emit=asm --emit=c --emit=llvm --emit=wat --emit=wasmstack --emit=wasmssa --emit=ir
    -fwrapv -fno-strict-overflow -fno-strict-aliasing -fsigned-char -funsigned-char -ffreestanding -fno-builtin
    -fcommon -fgnu89-inline -fvisibility=hidden -ftls-model=initial-exec -fPIC -fstack-protector
    --backend=native --backend=llvm --profile --opt-remarks
    --use-profile p --emit-opt-ir
    --sandbox --no-sandbox --dir a --dir a::b --embed c --embed c::d --env A --env A=b
    -iquote a -I a -isystem a -idirafter a -nostdinc -include a -D A -D A=1 -U A
    -std=c89 -std=c99 -std=c11 -std=c17 -std=c23 -std=gnu89 -std=gnu99 -std=gnu11 -std=gnu17 -std=gnu23
    -w -Wall -Werror -Werror=a -Wno-error=a -Wno-a --color=auto --color=always --color=never
    -MD -MMD -M -MM -MF a -MT a -MQ a -MP
    -L a -l a --libc=bundled -static -nostdlib
    --libc=system --sysroot a -pie -no-pie -rdynamic -nostartfiles -nodefaultlibs -Xlinker --export-dynamic
    -shared -Wl,-soname,a,-rpath,a,--disable-new-dtags,--version-script,a,-Bsymbolic,-Bsymbolic-functions
    -shared -Wl,--no-undefined,-z,defs,-z,nodelete,--dynamic-linker,a
    --libc=system -Wl,--push-state,--as-needed,-Bstatic,--whole-archive,--pop-state
    --time --verify --dump-after=dce --opt-limit 1 --registers 6 -v
    -h --help -V --version -dumpmachine -dumpversion --man --completions bash --completions fish --completions zsh
    -print-search-dirs -print-sysroot -print-multiarch -print-multi-directory -print-multi-os-directory
    -print-file-name=a -print-prog-name=a
    run --no-cache";

#[test]
fn released_options_are_accepted() {
    for line in OPTIONS.lines() {
        let arguments = words(line).into_iter().chain(["main.c"]).map(String::from).collect();
        assert_eq!(Command::parse(arguments, &Native).err(), None, "{line}");
    }
}

/// In the order of their numbers.
const STATUSES: &str = "OK TRAP_UNREACHABLE TRAP_MEMORY_BOUNDS TRAP_TABLE_BOUNDS TRAP_NULL_ELEMENT \
    TRAP_SIGNATURE_MISMATCH TRAP_DIVIDE_BY_ZERO TRAP_INTEGER_OVERFLOW TRAP_INVALID_CONVERSION \
    TRAP_STACK_EXHAUSTED TRAP_HOST ERROR_IMPORT_LIMITS ERROR_RESERVE_MEMORY ERROR_OUT_OF_MEMORY \
    ERROR_NOT_INSTANTIATED ERROR_NOT_A_FUNCTION TRAP_NULL_REFERENCE TRAP_UNALIGNED_ATOMIC TRAP_UNSHARED_WAIT \
    TRAP_UNCAUGHT_EXCEPTION EXITED ERROR_MISSING_IMPORT ERROR_GRANTS ERROR_BUSY";

fn fixture(name: &str) -> String {
    format!("{TESTS}/compatibility/{name}")
}

/// Compiles a fixture's assertions, and behind them those of the statuses' numbers.
fn check_header(scratch: &Scratch, assertions: &str, prefix: &str) {
    let mut source = format!("#include \"{}\"\n", fixture(assertions));
    for (number, name) in words(STATUSES).into_iter().enumerate() {
        writeln!(source, "static_assert({prefix}_{name} == {number});").unwrap();
    }
    scratch.write("check.c", source).bootlift(&words("-fsyntax-only -Werror -I. check.c")).ok();
}

#[test]
fn the_embedding_interface_keeps_its_types_and_numbers() {
    check_header(&Scratch::new(), "embedding.c", "BOOTLIFT");
}

#[test]
fn a_generated_header_keeps_its_names_types_and_numbers() {
    let scratch = Scratch::new();
    scratch.bootlift(&[&fixture("library.wat"), "-o", "library.h"]).ok();
    check_header(&scratch, "library.c", "LIBRARY");
}

const TARGETS: [Target; 5] = [
    Target::X86_64Linux,
    Target::Aarch64Linux,
    Target::X86_64Macos,
    Target::Aarch64Macos,
    Target::Wasm32Wasi,
];

/// The types for which an object makes room, but whose insides the libc chooses, and their sizes on `TARGETS`.
const SIZES: &[(&str, [usize; 5])] = &[
    ("fenv_t", [8, 8, 8, 8, 4]),
    ("fpos_t", [8; 5]),
    ("jmp_buf", [200, 312, 72, 184, 48]),
    ("mbstate_t", [8; 5]),
    ("posix_spawn_file_actions_t", [80, 80, 80, 80, 40]),
    ("posix_spawnattr_t", [336, 336, 88, 88, 64]),
    ("pthread_attr_t", [56, 64, 56, 64, 28]),
    ("pthread_barrier_t", [32, 32, 32, 32, 24]),
    ("pthread_barrierattr_t", [4, 8, 4, 8, 4]),
    ("pthread_cond_t", [48, 48, 48, 48, 28]),
    ("pthread_condattr_t", [4, 8, 4, 8, 4]),
    ("pthread_mutex_t", [40, 48, 40, 48, 24]),
    ("pthread_mutexattr_t", [4, 8, 4, 8, 4]),
    ("pthread_once_t", [4; 5]),
    ("pthread_rwlock_t", [56, 56, 56, 56, 28]),
    ("pthread_rwlockattr_t", [8, 8, 8, 8, 4]),
    ("pthread_t", [8, 8, 8, 8, 4]),
    ("sem_t", [32, 32, 32, 32, 16]),
    ("sigset_t", [128, 128, 4, 4, 8]),
    ("struct sigaction", [152, 152, 16, 16, 24]),
    ("struct tm", [56, 56, 56, 56, 44]),
];

#[test]
fn the_libcs_own_types_keep_their_sizes() {
    for (nth, target) in TARGETS.into_iter().enumerate() {
        let headers = words("fenv pthread semaphore setjmp signal spawn stdio time wchar");
        let includes = headers.iter().map(|name| format!("#include <{name}.h>\n"));
        let checks =
            SIZES.iter().map(|(ty, sizes)| format!("static_assert(sizeof({ty}) == {});\n", sizes[nth]));
        let source: String = includes.chain(checks).collect();
        Scratch::on(target).write("sizes.c", source).bootlift(&["-fsyntax-only", "sizes.c"]).ok();
    }
}

/// What objects call though their source does not name it: through the headers' macros, or for an operator.
fn private_routines(target: Target) -> Vec<&'static str> {
    let everywhere = "assert_fail cleanup_pop cleanup_push errno_location multibyte_max \
        atomic_compare_exchange atomic_exchange atomic_load atomic_store divti3 modti3 udivti3 umodti3 \
        fixdfti fixsfti fixunsdfti fixunssfti floattidf floattisf floatuntidf floatuntisf";
    let jump = if target == Target::Wasm32Wasi { "with_signal_mask" } else { "sigsetjmp" };
    let long_double = match target {
        Target::X86_64Linux | Target::X86_64Macos => "fixxfti fixunsxfti floattixf floatuntixf",
        Target::Aarch64Macos => "",
        Target::Aarch64Linux | Target::Wasm32Wasi => {
            "addtf3 subtf3 multf3 divtf3 eqtf2 netf2 lttf2 letf2 gttf2 getf2 unordtf2 extendsftf2 extenddftf2 \
             trunctfsf2 trunctfdf2 fixtfdi fixunstfdi fixtfti fixunstfti floatditf floatunditf floattitf floatuntitf"
        }
    };
    [everywhere, jump, long_double].map(words).concat()
}

#[test]
fn the_runtime_keeps_the_private_routines_that_objects_call() {
    for target in TARGETS {
        let underscore = if Target::MACOS.contains(&target) { "_" } else { "" };
        let names = private_routines(target);
        let declare = |name| format!("void old_{name}(void) __asm__(\"{underscore}__{name}\");\n");
        let declarations: String = names.iter().map(declare).collect();
        let all = names.join(", old_");
        let main = format!("void *volatile all[] = {{old_{all}}}; int main(void) {{ return !all[0]; }}");
        let scratch = Scratch::on(target);
        scratch.write("old.c", declarations + &main).bootlift(&["-c", "old.c"]).ok();
        scratch.build(&["-O0", "old.o"]);
    }
}

#[test]
fn a_profile_of_version_1_is_read() {
    // The key of an `f` without branches, and its one count.
    let record = [652_003_831_313_650_459, 1, 21].map(u64::to_le_bytes);
    let run = [b"blprof\0\x01", record.as_flattened()].concat();
    let scratch = Scratch::new();
    scratch.write("old.profile", run.repeat(2)).write("f.c", "void f(void) {}");
    let printed = scratch.bootlift(&["--use-profile=old.profile", "--emit=llvm", "-c", "f.c"]).ok();
    assert_holds(&printed, &["\"function_entry_count\", i64 42}"]);
}

#[test]
fn a_released_profile_guides_our_own_back_end() {
    let (scratch, folder) = (Scratch::new(), format!("{TESTS}/compatibility"));
    let option = format!("--use-profile={folder}/trained.profile");
    let cases = [
        ("c", ["calls 1000 {", "weight 11", "weight 991"], 10),
        ("wat", ["calls 1 {", "weight 11", "weight 631"], 0),
    ];
    for (extension, counts, status) in cases {
        let source = format!("{folder}/trained.{extension}");
        assert_holds(&scratch.bootlift(&[&option, "--emit=ir", &source]).ok(), &counts);
        assert_eq!(scratch.build_and_run(&[&option, &source]).status, status);
    }

    // A new run adds to the same file.
    let source = format!("{folder}/trained.c");
    scratch.write("bootlift.profile", std::fs::read(format!("{folder}/trained.profile")).unwrap());
    scratch.build_and_run(&["--profile", &source]);
    assert_holds(
        &scratch.bootlift(&["--use-profile=bootlift.profile", "--emit=ir", &source]).ok(),
        &["weight 991"],
    );
}
