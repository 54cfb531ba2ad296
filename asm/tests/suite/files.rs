//! Each file in `files` must give the object that GNU as makes of it, as far as a linker or a debugger can tell.

use std::collections::BTreeSet;

use platform::Target;

use crate::gnu::{Gnu, ours};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/files");

/// The lines that a tool prints of an object, in any order, with their spaces made alike.
fn lines(
    gnu: &Gnu,
    tool: &str,
    arguments: &str,
    object: &str,
    keep: impl Fn(&str) -> Option<String>,
) -> BTreeSet<String> {
    let text = gnu.run(tool, &format!("{arguments} {object}"));
    text.lines().filter_map(|line| keep(&line.split_whitespace().collect::<Vec<_>>().join(" "))).collect()
}

/// The lines of each section behind its name. The tables for debuggers are compared by what they mean.
fn by_section(gnu: &Gnu, arguments: &str, object: &str) -> BTreeSet<String> {
    let text = gnu.run("objdump", &format!("{arguments} {object}"));
    let (mut section, mut all) = ("", BTreeSet::new());
    for line in text.lines().skip(3).filter(|line| !line.is_empty()) {
        if line.starts_with("Contents") || line.starts_with("RELOCATION") {
            section = line;
        } else if ![".eh_frame", ".debug_", ".group"].iter().any(|name| section.contains(name)) {
            // A linker treats these alike.
            let alike = [
                ("PLT32", "PC32"),
                ("REX_GOTPCRELX", "GOTPCREL"),
                ("GOTPCRELX", "GOTPCREL"),
                ("CONDBR19", "LD_PREL_LO19"),
                ("LDST8", "ADD"),
            ];
            let line = alike.iter().fold(line.to_owned(), |line, (old, new)| line.replace(old, new));
            all.insert(format!("{section} {}", line.split_whitespace().collect::<Vec<_>>().join(" ")));
        }
    }
    all
}

fn facts(gnu: &Gnu, object: &str) -> BTreeSet<String> {
    let section = |line: &str| {
        let words: Vec<&str> = line.split_once("] .")?.1.split(' ').collect();
        let is_compared = matches!(words[1], "PROGBITS" | "NOBITS" | "NOTE" | "INIT_ARRAY")
            && words[4] != "000000"
            && !words[0].starts_with("debug_");
        let size = if words[0] == "eh_frame" { "" } else { words[4] };
        is_compared.then(|| {
            format!(
                "{} {} {size} {} {}",
                words[0],
                words[1],
                words[5..words.len() - 3].join(" "),
                words[words.len() - 1]
            )
        })
    };
    let symbol = |line: &str| {
        (line.len() > 20
            && !line.contains(" d ")
            && !line.contains("_GLOBAL_OFFSET")
            && !line.contains("file format"))
        .then(|| line.into())
    };
    let rule = |line: &str| line.split_once(" ").filter(|it| it.0.len() == 16).map(|_| line.to_owned());
    let row = |line: &str| line.contains(" 0").then(|| line.into());
    [
        lines(gnu, "readelf", "-SW", object, section),
        lines(gnu, "objdump", "-t", object, |line| {
            symbol(line)
                .filter(|it: &String| !it.contains(" .L") && !it.contains(" df ") && !it.contains("l *ABS*"))
        }),
        lines(gnu, "readelf", "--debug-dump=frames-interp", object, rule),
        lines(gnu, "readelf", "--debug-dump=decodedline", object, row),
        by_section(gnu, "-s", object),
        by_section(gnu, "-r", object),
    ]
    .into_iter()
    .flatten()
    .collect()
}

#[test]
fn files_give_the_objects_of_gnu_as() {
    let mut names: Vec<String> =
        std::fs::read_dir(FOLDER).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.retain(|name| name.ends_with(".s"));
    assert!(names.len() >= 4);
    for name in names {
        let targets = Target::LINUX
            .into_iter()
            .filter(|it| name.starts_with(it.architecture()) || name.starts_with("any"));
        for gnu in targets.map(Gnu::new) {
            gnu.run("as", &format!("-I{FOLDER} {FOLDER}/{name} -o gnu.o"));
            let assembly = ours(gnu.target, &std::fs::read_to_string(format!("{FOLDER}/{name}")).unwrap());
            let assembly = assembly.unwrap_or_else(|message| panic!("{name}: {message}"));
            gnu.write("our.o", elf::write_object(&assembly.object().unwrap()).unwrap());
            let (expected, actual) = (facts(&gnu, "gnu.o"), facts(&gnu, "our.o"));
            let [missing, extra] =
                [expected.difference(&actual), actual.difference(&expected)].map(Vec::from_iter);
            assert!(
                missing.is_empty() && extra.is_empty(),
                "{name} for {}: missing {missing:#?}, extra {extra:#?}",
                gnu.target
            );
        }
    }
}

#[test]
fn a_file_from_windows_gives_the_same() {
    let text = std::fs::read_to_string(format!("{FOLDER}/any-macros.s")).unwrap();
    let saved = format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
    assert_eq!(ours(Target::X86_64Linux, &saved).unwrap(), ours(Target::X86_64Linux, &text).unwrap());
}

#[test]
fn apple_writes_an_arrangement_once() {
    let [apple, plain] = [
        "add.4s v0, v1, v2 %% ld1.8h {v3, v4}, [x0] ; a comment",
        "add v0.4s, v1.4s, v2.4s; ld1 {v3.8h, v4.8h}, [x0]",
    ];
    assert_eq!(
        ours(Target::Aarch64Macos, apple).unwrap().code(),
        ours(Target::Aarch64Linux, plain).unwrap().code()
    );
}
