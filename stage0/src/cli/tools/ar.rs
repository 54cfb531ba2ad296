//! `ar` and `ranlib`: make, change, list and unpack archives. An archive always has an index, and never dates or owners.

use std::fmt::Write;

use c_front::diagnostic::printable;
use rustc_hash::FxHashMap;

use super::switches::{Line, Switch};
use crate::cli::output::{self, File};
use crate::driver::load::archive::{Contents, Member, member_path};
use crate::driver::messages::say;
use crate::host::{self, Host};
use crate::options::{file_name, folder};

/// Build systems look for the letters in brackets.
pub const USAGE: &str =
    "ar [-]{dmpqrstx}[abcisSuv][D][P][T] [MEMBER] ARCHIVE [FILE...]\n       @FILE reads arguments from FILE";
pub const SWITCHES: &[Switch] = &[
    ("r", "replace", "", "add files, in place of the members of their names"),
    ("q", "append", "", "add files at the end"),
    ("d", "delete", "", "remove members"),
    ("m", "move", "", "move members to the end"),
    ("t", "list", "", "list members"),
    ("p", "print", "", "print members"),
    ("x", "extract", "", "write members to files"),
    ("s", "index", "", "write the index, as every change does"),
    ("a", "after", "", "put them behind MEMBER"),
    ("bi", "before", "", "put them before MEMBER"),
    ("c", "create", "", "say nothing of making the archive"),
    ("T", "thin", "", "record the files' paths, and not their contents"),
    ("P", "full-paths", "", "keep the files' folders in their names"),
    ("v", "verbose", "", "say what is done"),
    ("", "output", "DIR", "where to write members"),
    ("", "plugin", "FILE", ""),
    // Without dates no member is newer than a file, and a linker can use an index that was not asked for.
    ("uoDUS", "no-effect", "", ""),
];
pub const RANLIB_USAGE: &str = "ranlib ARCHIVE...";
pub const RANLIB_SWITCHES: &[Switch] =
    &[("tDU", "no-effect", "", ""), ("", "plugin", "FILE", ""), ("v", "version", "", "")];

const OPERATIONS: [&str; 7] = ["replace", "append", "delete", "move", "list", "print", "extract"];

/// The first word that is no long option holds letters, with or without a dash.
pub fn with_dash(mut arguments: Vec<String>) -> Vec<String> {
    let mut at = 0;
    while let Some(word) = arguments.get(at).filter(|word| word.starts_with("--")) {
        at += if matches!(word.as_str(), "--plugin" | "--output") { 2 } else { 1 };
    }
    if let Some(letters) = arguments.get_mut(at).filter(|word| !word.starts_with('-')) {
        letters.insert(0, '-');
    }
    arguments
}

pub fn ranlib(path: &str, host: &dyn Host) -> Result<(), String> {
    save(path, &load(path, host)?, host)
}

fn load(path: &str, host: &dyn Host) -> Result<Contents, String> {
    Contents::read(path, &host.read(path).map_err(|error| host::cannot_read(path, &error))?, host)
}

fn save(path: &str, contents: &Contents, host: &dyn Host) -> Result<(), String> {
    let model = host.info(path).map(|_| path);
    output::write(host, &[File { model, ..File::plain(path, &contents.write()?) }])
}

pub struct Archiver<'a> {
    line: &'a Line,
    operation: &'static str,
    /// The member beside which others are put.
    anchor: Option<&'a str>,
    path: &'a str,
    files: &'a [String],
    host: &'a dyn Host,
}

impl<'a> Archiver<'a> {
    pub fn new(line: &'a Line, host: &'a dyn Host) -> Result<Archiver<'a>, String> {
        let operation = match Vec::from_iter(OPERATIONS.into_iter().filter(|name| line.has(name)))[..] {
            [] if line.has("index") => "index",
            [operation] => operation,
            _ => return Err("expected one of the operations d, m, p, q, r, s, t and x".into()),
        };
        let mut operands = &line.operands[..];
        let anchor = (line.has("after") || line.has("before")).then(|| operands.split_off_first()).flatten();
        let path = operands.split_off_first().ok_or("no archive is named")?;
        Ok(Archiver { line, operation, anchor: anchor.map(String::as_str), path, files: operands, host })
    }

    pub fn run(&self) -> Result<(), String> {
        let mut contents = self.open()?;
        let mut log = String::new();
        match self.operation {
            "list" | "print" | "extract" => return self.show(&contents),
            "replace" | "append" => self.add(&mut contents, &mut log)?,
            "delete" => _ = self.take(&mut contents, 'd', &mut log)?,
            "move" => {
                let taken = self.take(&mut contents, 'm', &mut log)?;
                self.insert(&mut contents, taken)?;
            }
            _ => {}
        }
        save(self.path, &contents, self.host)?;
        output::print(self.host, if self.line.has("verbose") { log.as_bytes() } else { b"" })
    }

    fn open(&self) -> Result<Contents, String> {
        let (adds, wants_thin) = (matches!(self.operation, "replace" | "append"), self.line.has("thin"));
        if adds && self.host.info(self.path).is_none() {
            if !self.line.has("create") {
                say(self.host, &format!("ar: creating {}\n", printable(self.path)));
            }
            return Ok(Contents { members: Vec::new(), is_thin: wants_thin });
        }
        let mut contents = load(self.path, self.host)?;
        contents.is_thin |= adds && wants_thin && contents.members.is_empty();
        if adds && wants_thin && !contents.is_thin {
            return Err(format!("{}: the archive holds its members, and cannot become thin", self.path));
        }
        Ok(contents)
    }

    /// The name that `file` has as a member.
    fn name_of(&self, file: &str, contents: &Contents) -> Result<String, String> {
        match () {
            () if file.contains('\n') || file_name(file).is_empty() => {
                Err(format!("{file:?} cannot be a member's name"))
            }
            () if contents.is_thin => self.path_from_archive(file),
            () if self.line.has("full-paths") => Ok(file.into()),
            () => Ok(file_name(file).into()),
        }
    }

    /// The first spelling that leads from the archive's folder to the file, whatever links lie between.
    fn path_from_archive(&self, file: &str) -> Result<String, String> {
        let (from, to) = (parts(folder(self.path)), parts(file));
        let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
        let relative = "../".repeat(from.len() - shared) + &to[shared..].join("/");
        let absolute = self.host.variable("PWD").map(|here| format!("{here}/{file}"));
        let spellings =
            [file.starts_with('/').then(|| file.into()), Some(relative), absolute].into_iter().flatten();
        let mut right =
            spellings.filter(|name| self.host.info(&member_path(self.path, name)) == self.host.info(file));
        right
            .next()
            .ok_or_else(|| format!("no path leads from '{}' to '{file}'; give an absolute one", self.path))
    }

    /// A thin archive takes another archive's place by naming the same files.
    fn members_of(&self, file: &str, contents: &Contents) -> Result<Vec<Member>, String> {
        let bytes = self.host.read(file).map_err(|error| host::cannot_read(file, &error))?;
        if !contents.is_thin || !elf::is_archive(&bytes) {
            return Ok(vec![Member { name: self.name_of(file, contents)?, bytes }]);
        }
        let inner = Contents::read(file, &bytes, self.host)?;
        if !inner.is_thin && !inner.members.is_empty() {
            return Err(format!("{file}: a thin archive cannot name the members of one that is not"));
        }
        let rename =
            |it: Member| Ok(Member { name: self.name_of(&member_path(file, &it.name), contents)?, ..it });
        inner.members.into_iter().map(rename).collect()
    }

    /// Each older member is replaced once, so that two files of one name both get in.
    fn add(&self, contents: &mut Contents, log: &mut String) -> Result<(), String> {
        let mut places = if self.operation == "replace" { places(contents) } else { FxHashMap::default() };
        let mut added = Vec::new();
        for file in self.files {
            for member in self.members_of(file, contents)? {
                let place = places.get_mut(&member.name).and_then(Vec::pop);
                let _ = writeln!(log, "{} - {}", if place.is_some() { 'r' } else { 'a' }, printable(file));
                match place {
                    Some(place) => contents.members[place] = member,
                    None => added.push(member),
                }
            }
        }
        self.insert(contents, added)
    }

    fn insert(&self, contents: &mut Contents, members: Vec<Member>) -> Result<(), String> {
        let at = match self.anchor {
            Some(anchor) => self.find(contents, &[anchor.into()])?[0] + usize::from(self.line.has("after")),
            None => contents.members.len(),
        };
        contents.members.splice(at..at, members);
        Ok(())
    }

    /// The place of each file's member. Deleting what is not there is no error.
    fn find(&self, contents: &Contents, files: &[String]) -> Result<Vec<usize>, String> {
        let (mut places, mut found) = (places(contents), Vec::new());
        for file in files {
            match places.get_mut(&self.name_of(file, contents)?).and_then(Vec::pop) {
                None if self.operation != "delete" => {
                    return Err(format!("{}: there is no member '{file}'", self.path));
                }
                place => found.extend(place),
            }
        }
        Ok(found)
    }

    fn take(&self, contents: &mut Contents, letter: char, log: &mut String) -> Result<Vec<Member>, String> {
        let found = self.find(contents, self.files)?;
        let mut all: Vec<_> = contents.members.drain(..).map(Some).collect();
        let taken: Vec<_> = found.into_iter().filter_map(|place| all[place].take()).collect();
        contents.members.extend(all.into_iter().flatten());
        taken.iter().for_each(|member| _ = writeln!(log, "{letter} - {}", printable(&member.name)));
        Ok(taken)
    }

    fn show(&self, contents: &Contents) -> Result<(), String> {
        let all = || (0..contents.members.len()).collect();
        let chosen = if self.files.is_empty() { all() } else { self.find(contents, self.files)? };
        let (mut text, is_verbose) = (Vec::new(), self.line.has("verbose"));
        for Member { name, bytes } in chosen.into_iter().map(|place| &contents.members[place]) {
            let shown = if contents.is_thin { member_path(self.path, name) } else { name.clone() };
            let shown = printable(&shown);
            match self.operation {
                "print" => text.extend_from_slice(bytes),
                "list" if is_verbose => text
                    .extend(format!("rw-r--r-- 0/0 {:6} Jan  1 00:00 1970 {shown}\n", bytes.len()).bytes()),
                "list" => text.extend(format!("{shown}\n").bytes()),
                _ if contents.is_thin => {
                    return Err(format!("{}: a thin archive holds nothing to extract", self.path));
                }
                _ => {
                    // A name with folders must not lead out of this one.
                    let path = format!("{}/{}", self.line.last("output").unwrap_or("."), file_name(name));
                    output::write(self.host, &[File::plain(&path, bytes)])?;
                    text.extend(if is_verbose { format!("x - {shown}\n") } else { String::new() }.bytes());
                }
            }
        }
        output::print(self.host, &text)
    }
}

/// Where the members of each name are, the first one last.
fn places(contents: &Contents) -> FxHashMap<String, Vec<usize>> {
    let mut places = FxHashMap::<_, Vec<_>>::default();
    for (place, member) in contents.members.iter().enumerate().rev() {
        places.entry(member.name.clone()).or_default().push(place);
    }
    places
}

/// The names along a path, as if it had no symbolic links.
fn parts(path: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if parts.pop_if(|last| part == ".." && *last != "..").is_none() {
            parts.push(part);
        }
    }
    parts
}
