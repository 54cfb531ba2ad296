//! `--embed`: folders inside a lifted executable.

use std::fs;
use std::os::unix::fs::symlink;

use ir::Target;

use crate::support::{HOST, Route, Scratch, TESTS, Way};
use crate::wasi::{PROBE, build_module, check};

fn write_tree(scratch: &Scratch) {
    scratch.write("tree/digits", "0123456789").write("tree/empty", "").write("tree/sub/é f", "inner");
    scratch
        .write("tree/sub.txt", "beside")
        .write("tree/large", (0..100_000).map(|n| (n % 251) as u8).collect::<Vec<_>>());
    for nth in 0..300 {
        scratch.write(&format!("tree/many/a rather long name, number {nth}"), nth.to_string());
    }
    fs::create_dir(scratch.path("tree/hollow")).unwrap();
    symlink("sub", scratch.path("tree/linked")).unwrap();
}

/// A program sees an embedded tree as the same C, built by gcc, sees the real one.
pub fn check_tree(way: Way) {
    let (scratch, source) = (Scratch::on(way), format!("{TESTS}/wasi/walk.wasi.c"));
    write_tree(&scratch);
    let real = scratch.run("sh", &["-c", r#"gcc "$0" -o native && ./native tree"#, &source]).ok();
    assert!(real.contains("tree/linked/é f: 5 bytes"), "{real}");
    scratch.write("walk.wasm", build_module(&source)).build(&["walk.wasm", "--embed", "tree"]);
    fs::remove_dir_all(scratch.path("tree")).unwrap();
    assert_eq!(scratch.run("./program", &["tree"]).ok(), real, "{way:?}");
}

#[test]
fn an_embedded_tree_reads_as_the_real_one() {
    Target::LINUX.into_iter().for_each(|target| check_tree(target.into()));
}

#[test]
fn embedded_files_are_read_only_beside_other_grants() {
    let scratch = Scratch::on(HOST);
    write_tree(&scratch);
    scratch.write("probe.wasm", &*PROBE).write("box/real", "on disk").write("other/one", "1");
    let embed = ["probe.wasm", "--embed", "tree/::/share", "--embed=other::/more"];
    scratch.build(&[&embed[..], &["--dir", "box::."]].concat());
    check(
        &scratch,
        "./program",
        "preopens => [/][/share][/more]
         read real => on disk
         read /more/one => 1
         read /share/./sub//../digits => 0123456789
         read /share/../more/one => PERM
         read /share/digits/ => NOTDIR
         read /share/digit => NOENT
         read /share/sub => ISDIR
         stat /share => directory
         lstat /share/linked/ => directory
         stat /share/sub.txt => 6 bytes
         readlink /share/linked => INVAL
         write /share/digits x => ROFS
         write /share/new x => ROFS
         write /share/none/new x => NOENT
         open /share/digits rw => ROFS
         open /share/sub w => ISDIR
         mkdir /share/new => ROFS
         mkdir /share/none/new => NOENT
         mkdir /share/sub => EXIST
         rmdir /share/hollow => ROFS
         unlink /share/digits => ROFS
         touch /share/digits => ROFS
         symlink digits /share/new => ROFS
         rename real /share/new => ROFS
         rename /share/digits new => ROFS
         link /share/digits new => ROFS
         open /share/digits r => 6
         fd-status 6 => type 4 flags 0 r-
         fd-skip 6 4 => 4
         fd-read-at 6 1 => 123456789
         fd-read 6 => 456789
         fd-skip 6 -11 => INVAL
         fd-skip 6 5 => 15
         fd-read 6 => ok
         fd-write 6 x => BADF
         fd-truncate 6 0 => BADF
         stat 6:x => NOTDIR
         fd-close 6 => ok
         open /share/many r => 6
         fd-status 6 => type 3 flags 0 --
         fd-skip 6 0 => BADF
         stat 6:.. => PERM",
    );
    scratch.build(&embed);
    check(&scratch, "./program", "read box/real => on disk\n write new x => ok\n read /more/one => 1");
    scratch.build(&["probe.wasm", "--sandbox", "--embed", "other::/"]);
    check(&scratch, "./program", "preopens => [/]\n read one => 1\n read box/real => NOENT");
}

const IDLE: &str = r#"(func (export "_start"))"#;

#[test]
fn only_names_and_contents_reach_the_executable() {
    let scratch = Scratch::new();
    scratch.write("m.wat", IDLE).write("a/1", "x").write("a/2/3", "y").write("b/2/3", "y").write("b/1", "x");
    scratch.run("sh", &["-c", "touch -t 200001010000 b/1 && chmod 700 b/1"]).ok();
    let [first, second] =
        ["a::/data", "b::/data"].map(|folder| scratch.build(&["m.wat", "--embed", folder]).read("program"));
    assert!(first == second);
}

#[test]
fn what_cannot_be_embedded_is_named() {
    let scratch = Scratch::new();
    scratch
        .write("m.wat", IDLE)
        .write("m.c", "int main(void) {}")
        .write("looped/a/file", "")
        .write("piped/file", "");
    symlink("..", scratch.path("looped/a/up")).unwrap();
    scratch.run("mkfifo", &["piped/pipe"]).ok();
    let refusal = |folder, texts: &[&str]| scratch.bootlift(&["m.wat", "--embed", folder]).fails(1, texts);
    refusal("missing", &["cannot embed 'missing': No such file"]);
    refusal("m.c", &["cannot embed 'm.c': Not a directory"]);
    refusal("piped", &["cannot embed 'piped/pipe'"]);
    refusal("looped", &["cannot embed 'looped/a/up'", "leads back"]);
    scratch.bootlift(&["m.wat", "--embed", "a::/x", "--embed", "b::/x"]).fails(2, &["already"]);
    scratch.bootlift(&["m.c", "--embed", "piped"]).fails(1, &["only to a wasm input"]);
}

#[test]
fn c_output_holds_the_files_too() {
    check_tree(Way { target: HOST, route: Route::C(&["gcc"]) });
}

#[test]
fn llvm_output_holds_the_files_too() {
    check_tree(Way { target: HOST, route: Route::Llvm });
}
