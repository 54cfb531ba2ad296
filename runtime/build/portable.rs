//! Takes apart the sources that C output holds, so that it can print only the pieces that a program reaches.
//!
//! The sources are joined as if they were one file. Every name gets a prefix, and one that belongs to a single file
//! also gets that file's name, so that none meets another or one of the host's. Where two files define a
//! function, the later one wins. `src/portable.rs` reads the tables that this writes.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use c_front::survey::{Declaration, Entity, Include, Item, Role, Survey};
use ir::Target;

use crate::{HEADERS, PORTABLE, Result, SOURCES, files_under, included_name, survey, table};

const PRELUDE: &str = "portable/prelude.h";
/// What a function is called if it stands in for one of the host's.
const STAND_IN: &str = "bl_libc_";
/// A name that has one of these is left as it is.
const PREFIXES: [&str; 4] = ["bl_", "BL_", "bootlift_", "BOOTLIFT_"];

/// Only the compiler of the output decides an `#if`, so the sources are read as each of these would see them.
/// Between them they must take every group that declares more than macros.
const COMPILERS: [(Target, &[&str]); 4] = [
    (Target::X86_64Linux, &[]),
    (Target::X86_64Linux, &["__TINYC__"]),
    (Target::X86_64Linux, &["__clang__", "__OPTIMIZE__"]),
    (Target::Aarch64Macos, &[]),
];

type Renames<'a> = BTreeMap<(&'a str, Role), String>;

struct File<'a> {
    /// As `#include` spells it.
    name: &'a str,
    items: Vec<Item<'a>>,
}

pub fn write(out: &Path) -> Result<()> {
    let paths = paths()?;
    let mut survey = Survey::default();
    for (target, macros) in COMPILERS {
        for path in paths.iter().filter(|path| path.ends_with(".c")) {
            survey::survey(&mut survey, target, macros, Some(PRELUDE), path)?;
        }
    }
    let texts = paths.iter().map(fs::read_to_string).collect::<std::io::Result<Vec<_>>>()?;
    let mut files = Vec::new();
    for (path, text) in paths.iter().zip(&texts) {
        files.push(File { name: included_name(path), items: survey.items(path, text)? });
    }
    let mut joiner = Joiner { files: &files, shared: shared_names(&files), ..Joiner::default() };
    for file in files.iter().filter(|file| file.is_source()) {
        joiner.add(file)?;
    }
    joiner.write(out)
}

fn paths() -> Result<Vec<String>> {
    let mut paths = vec![format!("{HEADERS}/bootlift.h"), format!("{SOURCES}/system/system.h")];
    for folder in [&format!("{SOURCES}/wasm"), &format!("{SOURCES}/wasi"), PORTABLE] {
        // Inner folders are for one machine.
        let is_wanted = |path: &String| !path[folder.len() + 1..].contains('/') && path != PRELUDE;
        paths.extend(files_under(folder)?.into_iter().filter(is_wanted));
    }
    Ok(paths)
}

fn key(declaration: &Declaration) -> (&str, Role) {
    let is_tag = matches!(declaration.entity, Entity::Tag { .. });
    (&declaration.name, if is_tag { Role::Tag } else { Role::Ordinary })
}

/// What the sources only declare is the host's, unless its name is reserved: then the module supplies it.
fn needs_prefix(Declaration { name, entity }: &Declaration) -> bool {
    let is_ours = match *entity {
        Entity::Tag { is_definition }
        | Entity::Variable { is_definition, .. }
        | Entity::Function { is_definition, .. } => is_definition || name.starts_with("__"),
        Entity::Macro | Entity::Typedef | Entity::Enumerator => true,
    };
    is_ours && !PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

impl File<'_> {
    fn is_source(&self) -> bool {
        self.name.ends_with(".c")
    }

    fn is_private(&self, declaration: &Declaration) -> bool {
        self.is_source()
            && match declaration.entity {
                Entity::Variable { is_static, .. } | Entity::Function { is_static, .. } => is_static,
                Entity::Tag { is_definition } => is_definition,
                Entity::Macro | Entity::Typedef | Entity::Enumerator => true,
            }
    }

    /// The names to be changed that are private to the file, or else those that are not.
    fn renamed(&self, is_private: bool) -> impl Iterator<Item = (&str, Role)> {
        let all = self.items.iter().flat_map(|item| &item.declarations);
        all.filter(move |it| needs_prefix(it) && self.is_private(it) == is_private).map(key)
    }

    fn private_names(&self) -> Renames<'_> {
        let stem = self.name.trim_end_matches(".c").replace(['/', '-'], "_");
        self.renamed(true).map(|key| (key, format!("bl_{stem}_{}", key.0))).collect()
    }
}

fn shared_names<'a>(files: &'a [File]) -> Renames<'a> {
    let prefixed = |(name, role): (&str, Role)| match role {
        Role::Tag => format!("bl_{}", name.trim_start_matches('_')),
        _ if name.starts_with("__") => format!("bl{name}"),
        _ => format!("bl_{name}"),
    };
    let names = files.iter().flat_map(|file| file.renamed(false)).map(|key| (key, prefixed(key)));
    names.chain([(("_Thread_local", Role::Ordinary), "BL_THREAD_LOCAL".into())]).collect()
}

struct Piece {
    names: Vec<String>,
    /// The files and headers that it needs. The other names that it uses are found in its text.
    needs: Vec<String>,
    text: String,
}

#[derive(Default)]
struct Joiner<'a> {
    files: &'a [File<'a>],
    shared: Renames<'a>,
    added: Vec<&'a str>,
    pieces: Vec<Piece>,
    host_headers: Vec<String>,
    /// By its name in the sources, a definition's new name and a letter for each parameter.
    definitions: BTreeMap<&'a str, (String, String)>,
    /// The piece that defines each name with linkage.
    homes: BTreeMap<&'a str, usize>,
    /// The piece that declares each `extern` variable.
    externs: BTreeMap<&'a str, usize>,
}

impl<'a> Joiner<'a> {
    /// Adds the file behind the headers that it includes. An empty piece of its name needs those.
    fn add(&mut self, file: &'a File<'a>) -> Result<()> {
        self.added.push(file.name);
        let mut needs = Vec::new();
        for include in file.items.iter().filter_map(|item| item.include.as_ref()) {
            let (Include::Quoted(name) | Include::Bracketed(name)) = *include;
            match (self.files.iter().find(|file| file.name == name), include) {
                (Some(own), _) if !self.added.contains(&own.name) => self.add(own)?,
                (Some(_), _) => {}
                (None, Include::Bracketed(_)) => self.host_headers.push(name.to_owned()),
                // What else the runtime includes of its own serves only code that the output never reaches.
                (None, Include::Quoted(_)) => continue,
            }
            needs.push(if self.added.contains(&name) { format!("/{name}") } else { name.to_owned() });
        }
        self.pieces.push(Piece { names: vec![format!("/{}", file.name)], needs, text: String::new() });
        let private = file.private_names();
        let mut items = file.items.iter().filter(|item| !item.declarations.is_empty());
        items.try_for_each(|item| self.add_item(file, item, &private))
    }

    fn add_item(&mut self, file: &'a File<'a>, item: &'a Item<'a>, private: &Renames<'a>) -> Result<()> {
        let rename = |key: &(&'a str, Role)| -> &str {
            private.get(key).or_else(|| self.shared.get(key)).map_or(key.0, String::as_str)
        };
        let text = item.words.iter().map(rename).chain(["\n"]).collect();
        let mut names: Vec<String> = item.declarations.iter().map(|it| rename(&key(it)).to_owned()).collect();
        for (declaration, name) in item.declarations.iter().zip(&names) {
            let is_spelled =
                |file: &File| file.items.iter().any(|item| item.words.contains(&key(declaration)));
            if *name != declaration.name && !is_spelled(file) && !self.files.iter().any(is_spelled) {
                return Err(format!(
                    "{}: '{}' is made by ## and lacks a prefix",
                    file.name, declaration.name
                )
                .into());
            }
            self.note_symbol(file, declaration, name);
        }
        names.dedup();
        self.pieces.push(Piece { names, needs: vec![format!("/{}", file.name)], text });
        Ok(())
    }

    /// Notes what generated code may use of the next piece, which calls it `new_name`.
    fn note_symbol(&mut self, file: &File, Declaration { name, entity }: &'a Declaration, new_name: &str) {
        let parameters = match entity {
            Entity::Function { pointers, .. } => {
                pointers.iter().map(|&is| if is { 'p' } else { '-' }).collect()
            }
            _ => String::new(),
        };
        let (piece, definition) = (self.pieces.len(), (new_name.to_owned(), parameters));
        match (name.strip_prefix(STAND_IN), entity) {
            (Some(replaced), _) => _ = self.definitions.insert(replaced, definition),
            (None, Entity::Variable { is_definition: false, .. }) => _ = self.externs.insert(name, piece),
            (
                None,
                Entity::Variable { is_static: false, .. }
                | Entity::Function { is_static: false, is_definition: true, .. },
            ) if file.is_source() => {
                self.definitions.insert(name, definition);
                if let Some(earlier) = self.homes.insert(name, piece).filter(|&home| home != piece) {
                    self.pieces[earlier].names.retain(|other| other != new_name);
                }
            }
            _ => {}
        }
    }

    fn write(mut self, out: &Path) -> Result<()> {
        self.host_headers.sort();
        self.host_headers.dedup();
        // A piece that has lost all its names is never printed, but keeps its number.
        let text = |piece: &Piece| if piece.names.is_empty() { String::new() } else { piece.text.clone() };
        let pieces =
            self.pieces.iter().map(|piece| [piece.names.join(" "), piece.needs.join(" "), text(piece)]);
        let definitions =
            self.definitions.into_iter().map(|(name, (new, parameters))| [name.into(), new, parameters]);
        let externs = self.externs.into_iter().map(|(name, piece)| [name.into(), piece.to_string()]);
        fs::write(out.join("pieces.txt"), table::encode(pieces))?;
        fs::write(out.join("definitions.txt"), table::encode(definitions))?;
        fs::write(out.join("externs.txt"), table::encode(externs))?;
        Ok(fs::write(out.join("host_headers.txt"), self.host_headers.join(" "))?)
    }
}
