//! No path leads out of a granted folder.
//!
//! The tests drive `tests/wasi/probe.wasi.c` in their own scratch folder, where `box` is granted and `outside`
//! must not be reached. Every absolute path and link points into that scratch folder.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::LazyLock;

use ir::Target;

use crate::support::{HOST, Route, Scratch, TESTS, Way, is_full_run};
use crate::wasi::{PROBE, check, launchers, lift_for, top};

/// Every path call, with `@` for each of its paths, with and without following links.
const CALLS: &str = "visit @ -; visit @ f; visit @ d; visit @ fd; visit @ cw; visit @ fcw; visit @ fcxw;
    visit @ tw; visit @ ftw; stat @; lstat @; readlink @; touch @; ltouch @; mkdir @; rmdir @; unlink @;
    symlink file @; link @ :new; link-followed @ :new; link :spare @; link-followed :spare @; rename @ :new;
    rename :spare @; rename :spare-folder @";

const ENDINGS: [&str; 3] = ["", "/", "/."];

/// The symbolic links in `box`, and their texts.
const LINKS: [(&str, &str); 17] = [
    ("up", ".."),
    ("relative", "../outside"),
    ("absolute", "TOP/outside"),
    ("chain", "inner/../relative/"),
    ("to-secret", "../outside/secret"),
    ("dangling-out", "../outside/absent"),
    ("absolute-in", "TOP/box/file"),
    ("loop", "loop"),
    ("ping", "pong"),
    ("pong", "ping/"),
    ("inner/back", ".."),
    ("to-file", "file"),
    ("to-empty", "empty"),
    ("to-link", "inner/back/to-file"),
    ("dangling", "absent"),
    ("slashed", "file/"),
    ("dotted", "empty/."),
];

/// One call on one path.
#[derive(Clone)]
struct Case {
    call: &'static str,
    path: String,
}

impl Case {
    fn command(&self) -> String {
        self.call.replace('@', &self.path)
    }
}

/// Every call on each of the paths, with every ending.
fn cases(paths: impl IntoIterator<Item = String>) -> Vec<Case> {
    let paths = paths.into_iter().flat_map(|path| ENDINGS.map(|ending| format!("{path}{ending}")));
    let on = |path: String| CALLS.split(';').map(move |call| Case { call: call.trim(), path: path.clone() });
    paths.flat_map(on).collect()
}

fn refusals<'a>(cases: impl IntoIterator<Item = &'a Case>) -> String {
    cases.into_iter().map(|case| format!("{} => PERM\n", case.command())).collect()
}

/// A scratch folder with `box`, `outside`, and the probe built to be started in `box`.
struct Site {
    scratch: Scratch,
    /// The words before the program's own: one entry for each way that it has of resolving paths.
    launchers: Vec<String>,
}

impl Site {
    fn new(way: impl Into<Way>) -> Site {
        let way = way.into();
        let scratch = lift_for(way, &PROBE, &["--dir", "."]);
        // macOS and C output always walk, and the filter is for the host's system calls.
        let launchers = if way == HOST.into() { launchers(&scratch).to_vec() } else { vec![String::new()] };
        Site::around(scratch, launchers)
    }

    fn around(scratch: Scratch, launchers: Vec<String>) -> Site {
        scratch.write("outside/secret", "the secret");
        fs::create_dir(scratch.path("outside/empty")).unwrap();
        fs::create_dir(scratch.path("box")).unwrap();
        symlink("secret", scratch.path("outside/link")).unwrap();
        // An old access time moves at the first read, even under `relatime`.
        scratch.run("touch", &["-ah", "-d@1000", "outside/secret", "outside/link"]).ok();
        Site { scratch, launchers }
    }

    /// Puts `box` in its first state. The folder itself stays, since a probe may have it open.
    fn fill_box(&self) {
        let inside = self.scratch.path("box");
        for entry in fs::read_dir(&inside).unwrap() {
            let path = entry.unwrap().path();
            fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)).unwrap();
        }
        for folder in ["inner", "empty", "spare-folder"] {
            fs::create_dir(inside.join(folder)).unwrap();
        }
        self.scratch.write("box/file", "inside").write("box/spare", "spare");
        let top = top(&self.scratch);
        for (link, text) in LINKS {
            symlink(text.replace("TOP", &top), inside.join(link)).unwrap();
        }
    }

    /// Does `work` for each launcher on a fresh `box`, and asserts that nothing else was read or changed.
    fn guarding(&self, work: impl Fn(&str)) {
        // `find` itself reads the folders, so only the others' access times count.
        let find = r"find . -path ./box -prune -o -printf '%p %s %n %T@ %C@\n' ! -type d \
                     -path './outside/*' -printf '%A@\n'";
        let survey = || self.scratch.run("sh", &["-c", find]).ok();
        let (before, program) = (survey(), self.scratch.command_for("./program").join(" "));
        for launcher in &self.launchers {
            self.fill_box();
            // The low limit shows a descriptor that is leaked on the way to a refusal.
            work(&format!("cd box && ulimit -n 20 && exec {launcher} {program}"));
            assert_eq!(survey(), before, "{launcher}");
        }
    }

    fn check(&self, transcript: &str) {
        self.guarding(|command| check(&self.scratch, command, transcript));
    }

    /// For each case on a fresh `box`, the probe's answer and then what has changed there.
    fn outcomes<'a>(&self, command: &str, cases: impl IntoIterator<Item = &'a Case>) -> Vec<String> {
        let inside = self.scratch.path("box");
        let (mut probe, first) = (Probe::start(&self.scratch, command), describe_tree(&inside));
        let outcome = |case: &Case| {
            let answer = probe.ask(&case.command());
            let is_error = answer.bytes().all(|byte| byte.is_ascii_uppercase());
            // What a failed call has changed shows with the next one that succeeds.
            if is_error {
                return answer;
            }
            let now = describe_tree(&inside);
            let gone = first.iter().filter(|entry| !now.contains(entry)).map(|entry| format!(" -{entry}"));
            let come = now.iter().filter(|entry| !first.contains(entry)).map(|entry| format!(" +{entry}"));
            if now != first {
                self.fill_box();
            }
            answer + &gone.chain(come).collect::<String>()
        };
        cases.into_iter().map(outcome).collect()
    }
}

/// The name and type of all that is in a folder, the size of each file, and whether the probe has touched it.
fn describe_tree(top: &Path) -> Vec<String> {
    let (mut entries, mut pending) = (Vec::new(), vec![top.to_owned()]);
    while let Some(path) = pending.pop() {
        let status = path.symlink_metadata().unwrap();
        let size = if status.is_file() { status.len() } else { 0 };
        let name = path.strip_prefix(top).unwrap().display();
        entries.push(format!("{name}({:o} {size} {})", status.mode() >> 12, status.mtime() == 1));
        if status.is_dir() {
            pending.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
        }
    }
    entries.sort();
    entries
}

/// A running probe, between whose commands a test can look at the files or change them.
struct Probe {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Probe {
    fn start(scratch: &Scratch, command: &str) -> Probe {
        let mut shell = Command::new("sh");
        shell.args(["-c", command]).current_dir(scratch.path(""));
        let mut child = shell.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Probe { answers: BufReader::new(child.stdout.take().unwrap()), child }
    }

    fn ask(&mut self, command: &str) -> String {
        self.child.stdin.as_ref().unwrap().write_all(format!("{command}\n").as_bytes()).unwrap();
        let mut line = String::new();
        self.answers.read_line(&mut line).unwrap();
        line.trim_end().split_once(" => ").unwrap_or_else(|| panic!("no answer to {command}")).1.into()
    }
}

impl Drop for Probe {
    fn drop(&mut self) {
        // Waiting closes the probe's input, which ends it.
        self.child.wait().unwrap();
    }
}

/// The guest makes three more links to `outside`. The second points inside until it is moved.
const MAKE_LINKS: &str = "
    symlink ../outside made => ok
    symlink ../outside inner/moved => ok
    rename inner/moved moved => ok
    link absolute twin => ok
    symlink TOP/outside new => PERM
";

/// Each of these names `outside` from within `box`.
const WAYS_OUT: &str =
    "../outside TOP/outside inner/../../outside ./inner//.././../outside up/outside relative
    absolute chain inner/back/../outside made moved twin";

/// The answer must not tell these apart, which would reveal what is there.
const BEYOND: &str = "secret absent empty link secret/x absent/x . .. ../box/file";

fn check_ways_out(site: &Site, stride: usize) {
    let beyond = |way| BEYOND.split(' ').map(move |name| format!(":{way}/{name}"));
    let above = [":..", ":inner/../..", ":up/.", ":TOP"].map(String::from);
    let cases = cases(WAYS_OUT.split_whitespace().flat_map(beyond).chain(above));
    site.check(&format!("{MAKE_LINKS}{}", refusals(cases.iter().step_by(stride))));
}

/// The calls on paths that end in `box`, or at a link there, and what they do under wasmtime.
static AT_THE_EDGE: LazyLock<Vec<(Case, String)>> = LazyLock::new(|| {
    let plain =
        ". inner/.. file empty inner absent absent/x file/x loop/x dangling/x to-empty/x to-empty/../file";
    let cases = cases(plain.split(' ').chain(LINKS.map(|link| link.0)).map(|name| format!(":{name}")));
    let site = Site::around(Scratch::on(Target::Wasm32Wasi), Vec::new());
    let wasmtime = site.scratch.write("program", &*PROBE).command_for("./program").join(" ");
    site.fill_box();
    let outcomes = site.outcomes(&format!("cd box && exec {wasmtime}"), &cases);
    cases.into_iter().zip(outcomes).collect()
});

fn under_wasmtime(call: &str, path: &str) -> &'static str {
    &AT_THE_EDGE.iter().find(|(case, _)| case.call == call && case.path == path).unwrap().1
}

/// wasmtime's outcome, but for the differences that `docs/wasi.md` lists.
fn expected(Case { call, path }: &Case, wasmtime: &'static str) -> &'static str {
    let is_link = |path: &str| LINKS.iter().any(|link| link.0 == &path[1..]);
    match (*call, path.strip_suffix('/')) {
        ("visit @ d", _) if is_link(path) => "NOTDIR",
        ("unlink @" | "symlink file @" | "link :spare @", Some(name)) if is_link(name) => "NOTDIR",
        ("symlink file @" | "link :spare @", Some(":file" | ":to-empty/../file")) => "EXIST",
        ("link-followed :spare @", _) => {
            let case = Case { call: "link :spare @", path: path.clone() };
            expected(&case, under_wasmtime(case.call, path))
        }
        ("link-followed @ :new", _) => match under_wasmtime("stat @", path) {
            "6 bytes" => under_wasmtime("link @ :new", ":file"),
            "directory" => "PERM",
            error => error,
        },
        _ => wasmtime,
    }
}

fn check_edge(site: &Site, stride: usize) {
    let sample = || AT_THE_EDGE.iter().step_by(stride);
    site.guarding(|command| {
        let outcomes = site.outcomes(command, sample().map(|row| &row.0));
        for ((case, wasmtime), outcome) in sample().zip(outcomes) {
            assert_eq!(outcome, expected(case, wasmtime), "{}, from {command}", case.command());
        }
    });
}

/// An open folder is a root of its own, wherever it is moved.
fn check_open_folders(site: &Site) {
    let above =
        refusals(&cases(["4:..", "4:../file", "4:back/file", "4:../../outside/secret"].map(Into::into)));
    site.check(&format!(
        "fd-parent 3 => itself
         rename inner empty/inner => ok
         open empty/inner r => 4
         {above}
         rename empty/inner lifted => ok
         {above}
         fd-parent 4 => itself
         write 4:new text => ok
         read lifted/new => text
         unlink 4:new => ok
         unlink 4:back => ok
         rmdir lifted => ok
         symlink ../outside lifted => ok
         stat 4:secret => NOENT
         stat 4:.. => PERM
         fd-renumber 4 3 => ok
         stat :../file => PERM"
    ));
}

#[test]
fn no_path_leads_out() {
    let site = Site::new(HOST);
    check_ways_out(&site, 1);
    check_open_folders(&site);
}

#[test]
fn paths_inside_do_as_under_wasmtime() {
    check_edge(&Site::new(HOST), 1);
}

#[test]
fn every_output_has_the_sandbox() {
    // It shares no factor with the number of calls or of endings, so the sample has all of each.
    let stride = if is_full_run() { 1 } else { 7 };
    let c_output = Way { target: HOST, route: Route::C(&["gcc"]) };
    let others = [Target::Aarch64Linux, Target::X86_64Macos, Target::Aarch64Macos].map(Way::from);
    for way in others.into_iter().chain([c_output]) {
        println!("for {way:?}");
        let site = Site::new(way);
        check_ways_out(&site, stride);
        check_edge(&site, stride);
        check_open_folders(&site);
    }
}

#[test]
fn a_folder_that_the_host_moves_out_opens_nothing_more() {
    let site = Site::new(HOST);
    for launcher in &site.launchers {
        site.fill_box();
        let mut probe = Probe::start(&site.scratch, &format!("cd box && exec {launcher} ../program"));
        assert_eq!(probe.ask("open inner r"), "4");
        fs::rename(site.scratch.path("box/inner"), site.scratch.path("outside/inner")).unwrap();
        for case in cases(["4:../secret", "4:back/secret"].map(Into::into)) {
            assert_eq!(probe.ask(&case.command()), "PERM", "{}", case.command());
        }
        fs::remove_dir_all(site.scratch.path("outside/inner")).unwrap();
    }
}

#[test]
fn long_chains_and_paths_are_refused() {
    let chain: String = (1..=41).map(|nth| format!("symlink {} {nth} => ok\n", nth - 1)).collect();
    let (dots, name) = ("./".repeat(2040), "n".repeat(256));
    Site::new(HOST).check(&format!(
        "rename file 0 => ok
         {chain}
         read 40 => inside
         stat 40 => 6 bytes
         read 41 => LOOP
         stat 41 => LOOP
         read :{dots}spare => spare
         read :{dots}../outside => PERM
         read :{dots}../outside/secret => NAMETOOLONG
         symlink {dots}.. long => ok
         read long/outside => PERM
         mkdir {name} => NAMETOOLONG
         read : => NOENT"
    ));
}

#[test]
fn in_the_sandbox_no_path_leads_out_of_an_embedded_folder() {
    let site = Site::around(Scratch::new(), vec![String::new()]);
    site.scratch.write("module.wasm", &*PROBE).write("tree/inner/file", "").write("other/secret", "");
    let paths =
        "4:.. 4:../other/secret 4:../outside/secret 4:inner/../../absent 4:TOP/outside/secret 6:../inner";
    let refusals = refusals(&cases(paths.split(' ').map(Into::into)));
    site.scratch.build(&["module.wasm", "--dir", ".", "--embed", "tree", "--embed", "other"]);
    site.check(&format!("open 4:inner r => 6\n fd-parent 4 => itself\n {refusals}"));
}

#[test]
fn a_standard_stream_gives_no_more_than_its_bytes() {
    let site = Site::new(HOST);
    let mut transcript = String::from("fd-truncate 2 0 => BADF\n fd-touch 2 => BADF\n");
    site.guarding(|command| check(&site.scratch, &format!("{command} 2>> ../outside/secret"), &transcript));
    // A folder as a stream is no grant, under any number.
    transcript = String::from("fd-parent 2 => BADF\n open empty r => 4\n fd-renumber 2 4 => ok\n");
    transcript
        .extend(cases(["4:secret".into()]).iter().map(|case| format!("{} => NOTDIR\n", case.command())));
    site.guarding(|command| check(&site.scratch, &format!("{command} 2< ../outside"), &transcript));
}

#[test]
fn a_full_stack_leaves_the_hosts_heap_and_descriptors_whole() {
    let [host, module] = ["c", "wat"].map(|kind| format!("{TESTS}/wasi/full_stack.{kind}"));
    let scratch = Scratch::new();
    scratch.write("a/b/file", "").build(&[&host, &module, "--dir", "."]);
    for launcher in launchers(&scratch) {
        assert_eq!(scratch.run("sh", &["-c", &format!("{launcher} ./program")]).ok(), "");
    }
}
