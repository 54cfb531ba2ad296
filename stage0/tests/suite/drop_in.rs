//! bootlift as the `cc` of other people's builds. `scripts/projects` fetches them, and each must pass its own tests.

use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command};
use std::sync::Mutex;
use std::time::Duration;

use crate::support::{ROOT, Scratch, assert_holds, chosen, is_full_run};

const BOOTLIFT: &str = env!("CARGO_BIN_EXE_bootlift");
/// Stand-ins that fail, to show that no other compiler or assembler does the work.
const OTHER_COMPILERS: [&str; 4] = ["cc", "gcc", "clang", "as"];

static FETCHING: Mutex<()> = Mutex::new(());

fn project(name: &str) -> String {
    let _alone = FETCHING.lock();
    assert!(
        Command::new(format!("{ROOT}/scripts/projects")).args(["--fetch", name]).status().unwrap().success()
    );
    format!("{ROOT}/target/projects/{name}")
}

/// Runs shell commands that must succeed, with bootlift as `CC`, and gives their output.
#[track_caller]
fn shell(scratch: &Scratch, commands: &str) -> String {
    let script =
        format!("export CC=\"$0 --libc=system\" PATH=\"$PWD/tools:$PATH\"; unset CFLAGS LDFLAGS; {commands}");
    scratch.run("sh", &["-ec", &script, BOOTLIFT]).ok()
}

fn without_other_compilers() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("tools/keep", "");
    for name in OTHER_COMPILERS {
        std::os::unix::fs::symlink("/bin/false", scratch.path("tools").join(name)).unwrap();
    }
    scratch
}

#[test]
fn probes_are_answered() {
    let scratch = Scratch::new();
    let answer = |option: &str| scratch.bootlift(&["--libc=system", option]).ok();
    for option in [
        "-dumpmachine",
        "-print-multiarch",
        "-print-multi-directory",
        "-print-prog-name=ld",
        "-print-file-name=none",
    ] {
        assert_eq!(answer(option), scratch.gcc(&[option]).ok(), "{option}");
    }
    let real = |path: String| std::fs::canonicalize(path.trim_end()).unwrap();
    assert_eq!(real(answer("-print-file-name=crt1.o")), real(scratch.gcc(&["-print-file-name=crt1.o"]).ok()));
    assert_holds(&answer("-print-search-dirs"), &["\nlibraries: =/usr/lib/x86_64-linux-gnu:"]);
    assert_eq!(answer("-v"), answer("--version"));
    let macros = shell(&scratch, "echo '#include <stdio.h>' | $CC -dM -E -");
    assert_holds(&macros, &["#define __GLIBC__ 2\n", "#define __GNUC__ 8\n", "#define __bootlift__ 1\n"]);
}

#[test]
fn cmake_learns_where_the_systems_libraries_are() {
    let scratch = without_other_compilers();
    let list = "cmake_minimum_required(VERSION 3.16)\nproject(p C)\nfind_package(ZLIB REQUIRED)\n\
                add_library(sum SHARED sum.c)\nset_target_properties(sum PROPERTIES SOVERSION 1)\n\
                target_link_libraries(sum ZLIB::ZLIB)\nadd_executable(p p.c)\ntarget_link_libraries(p sum)\n\
                install(TARGETS p sum)\nmessage(STATUS \"${CMAKE_SIZEOF_VOID_P} ${CMAKE_LIBRARY_ARCHITECTURE}\")\n";
    scratch.write("CMakeLists.txt", list);
    scratch
        .write("sum.c", "#include <zlib.h>\nlong sum(void) { return crc32(0, (Bytef *)\"123456789\", 9); }");
    scratch
        .write("p.c", "#include <stdio.h>\nlong sum(void);\nint main(void) { printf(\"%lx\\n\", sum()); }");
    let configured =
        shell(&scratch, "cmake -B build -DCMAKE_INSTALL_PREFIX=$PWD/usr -DCMAKE_INSTALL_RPATH=$PWD/usr/lib");
    assert_holds(&configured, &["identification is GNU", "ABI info - done", "-- 8 x86_64-linux-gnu"]);
    // Installing edits the search path in the executable, and has binutils strip both files.
    let printed = shell(&scratch, "make -j2 -C build install/strip >&2; build/p; rm -r build; usr/bin/p");
    assert_eq!(printed, "cbf43926\ncbf43926\n");
}

#[test]
fn an_autoconf_project_passes_its_tests() {
    let (scratch, source) = (without_other_compilers(), project("libyaml"));
    // A sample builds each file once, for the shared library, and leaves the examples out.
    let (options, goal) = if is_full_run() { ("", "") } else { ("--disable-static", "noinst_PROGRAMS=") };
    let log = shell(&scratch, &format!("{source}/configure {options}; make -j2 check {goal}"));
    assert_holds(&log, &["whether to build shared libraries... yes", "# PASS:  2\n", "# FAIL:  0\n"]);
    assert_holds(&shell(&scratch, "readelf -d tests/.libs/test-reader"), &["[libyaml-0.so.2]"]);
}

#[test]
#[ignore = "only in a full run"]
fn a_cmake_project_passes_its_tests() {
    let (scratch, source) = (without_other_compilers(), project("jansson"));
    let options = "-DCMAKE_BUILD_TYPE=Release -DJANSSON_BUILD_SHARED_LIBS=ON -DJANSSON_BUILD_DOCS=OFF";
    let log = shell(&scratch, &format!("cmake {source} {options}; make -j2; ctest --output-on-failure"));
    assert_holds(&log, &["100% tests passed, 0 tests failed out of 213"]);
}

#[test]
#[ignore = "only in a full run"]
fn a_crate_that_uses_cc_passes_its_tests() {
    let (scratch, source) = (Scratch::new(), project("lz4"));
    let vendored =
        "--config 'source.crates-io.replace-with=\"here\"' --config 'source.here.directory=\"vendor\"'";
    let test = format!("CARGO_TARGET_DIR=target cargo {vendored} test --offline --locked --lib");
    assert_holds(
        &shell(&scratch, &format!("cp -R {source}/. .; {test}")),
        &["test result: ok. 19 passed; 0 failed"],
    );
    // gcc and clang sign their objects.
    let sections = shell(&scratch, "readelf -SW target/debug/build/lz4-sys-*/out/liblz4.a");
    assert!(sections.contains(".text.LZ4_compress_default") && !sections.contains(".comment"));
}

/// With bootlift as every tool.
#[test]
fn the_quickest_projects_pass_their_tests() {
    let _alone = FETCHING.lock();
    let names = chosen(["tree", "rust-linker"], ["tree", "rust-linker", "tinycc", "xz", "libyaml"]);
    let (setting, script) = (format!("BOOTLIFT={BOOTLIFT}"), format!("{ROOT}/scripts/projects"));
    let table = Scratch::new().run("env", &[&[&*setting, &script], &names[..]].concat()).ok();
    assert_eq!(table.matches("| passes |").count(), names.len(), "{table}");
}

/// A small project, and a `make -j` of it with `launcher` before the compiler.
fn make_through(scratch: &Scratch, launcher: &str) {
    scratch.write("a.c", "#include <ctype.h>\n#include <stdarg.h>\nint up(int c) { return toupper(c); }");
    scratch.write("b.c", "#include <stdio.h>\nint up(int);\nint main(void) { putchar(up('x')); }");
    scratch.write("Makefile", "CFLAGS = -O2 -Wall -MMD\nprogram: a.o b.o\n\t$(CC) $^ -o $@\n");
    assert_eq!(shell(scratch, &format!("rm -f *.o *.d; {launcher} make -sj2 >&2; ./program")), "X");
    assert_eq!(scratch.read("a.d"), b"a.o: a.c\n");
}

#[test]
fn ccache_reuses_our_objects() {
    let scratch = without_other_compilers();
    let settings = "export CCACHE_DIR=$PWD/cache CCACHE_SLOPPINESS=include_file_ctime,include_file_mtime;";
    for _ in 0..2 {
        make_through(&scratch, &format!("{settings} CC=\"ccache $CC\""));
    }
    let statistics = shell(&scratch, &format!("{settings} ccache --print-stats"));
    assert_holds(&statistics, &["\ncache_miss\t2\n", "\ndirect_cache_hit\t2\n"]);
}

/// A distccd on the loopback interface, which ends with this value.
struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        // Unlike `Child::kill`, this signal lets it end its own children.
        let _ = Command::new("sh").args(["-c", &format!("kill {}", self.0.id())]).status();
        let _ = self.0.wait();
    }
}

#[test]
fn distcc_compiles_on_a_server() {
    // Started by root, the server becomes another user, who must reach the compiler.
    let scratch = without_other_compilers();
    std::fs::set_permissions(scratch.path(""), PermissionsExt::from_mode(0o755)).unwrap();
    let compiler = scratch.path("tools/bootlift").display().to_string();
    scratch.write("allowed", format!("{compiler}\n")).run("cp", &[BOOTLIFT, &compiler]).ok();
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let mut command = Command::new("distccd");
    command.args(
        "--daemon --no-detach --listen 127.0.0.1 --allow 127.0.0.1 --jobs 2 --log-stderr --log-level info"
            .split(' '),
    );
    command.args(["--port", &port.to_string()]).env("DISTCC_CMDLIST", scratch.path("allowed"));
    let server = Server(command.stderr(std::fs::File::create(scratch.path("log")).unwrap()).spawn().unwrap());
    let is_up = (0..600).any(|_| {
        std::thread::sleep(Duration::from_millis(50));
        TcpStream::connect(("127.0.0.1", port)).is_ok()
    });
    assert!(is_up, "{}", String::from_utf8_lossy(&scratch.read("log")));

    let settings = format!("DISTCC_DIR=$PWD DISTCC_HOSTS=127.0.0.1:{port}/2 DISTCC_FALLBACK=0");
    make_through(&scratch, &format!("{settings} CC='distcc {compiler} --libc=system'"));
    drop(server);
    assert_holds(&String::from_utf8_lossy(&scratch.read("log")), &["bootlift a.c", "bootlift b.c"]);
}

#[test]
fn a_header_may_silence_a_warning() {
    let source = r#"__attribute__((deprecated)) int old(void);
        _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wdeprecated-declarations\"")
        int quiet(void) { return old(); }
        #pragma GCC diagnostic pop
        int loud(void) { return old(); }
    "#;
    let scratch = Scratch::new();
    let arguments = ["-Werror", "-c", "a.c"];
    for ran in [scratch.write("a.c", source).gcc(&arguments), scratch.bootlift(&arguments)] {
        ran.fails(1, &["a.c:5:"]);
        assert!(!ran.stderr.contains("a.c:3:"), "{}", ran.stderr);
    }
}
