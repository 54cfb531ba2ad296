//! The C that the output may take in: the runtime's own sources, joined as if they were one file.
//!
//! Every name gets a prefix, and one that belongs to a single file also gets that file's name, so that none
//! meets another or one of the host's. Where two files define a function, the later one wins.

mod split;

use rustc_hash::FxHashMap;
use split::{Item, Role, split};

use crate::piece::Piece;
use crate::tokens::{is_prefixed, prefixed_names};

/// A path as `#include` spells it, and the file's contents.
pub type Source = (&'static str, &'static [u8]);

type Renames<'a> = FxHashMap<(&'a str, Role), String>;

/// What a library function is called if it stands in for one of the host's.
const STAND_IN: &str = "bl_libc_";
const PRELUDE: &str = "prelude.h";
/// The bundled headers that say nothing of where the host declares a function.
const NOT_THE_HOSTS: [&str; 2] = ["bootlift.h", "tgmath.h"];

/// A function or variable that generated code may use.
#[derive(Clone)]
pub(crate) struct Definition {
    pub name: String,
    /// Whether each parameter is a pointer.
    pub pointers: Vec<bool>,
}

pub struct Library {
    /// What every output starts with.
    pub(crate) prelude: String,
    pub(crate) pieces: Vec<Piece>,
    /// The host's headers that the pieces use.
    pub(crate) includes: Vec<String>,
    /// By their names in the sources, as are the next.
    definitions: FxHashMap<String, Definition>,
    /// The pieces that declare an `extern` variable.
    pub(crate) externs: FxHashMap<String, usize>,
}

struct File<'a> {
    path: &'a str,
    items: Vec<Item<'a>>,
}

fn text_of(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).expect("the runtime's sources are UTF-8")
}

impl Library {
    /// Takes each of the `sources` that ends in `.c`, in order, behind the headers among them that it includes.
    pub fn new(sources: &[Source]) -> Library {
        let vectors = crate::vector::helpers();
        let mut files: Vec<_> =
            sources.iter().map(|&(path, bytes)| File { path, items: split(text_of(bytes)) }).collect();
        files.push(File { path: "vectors.c", items: split(&vectors) });
        let prelude =
            sources.iter().find(|source| source.0 == PRELUDE).map_or("", |source| text_of(source.1));
        let mut joiner = Joiner {
            library: Library {
                prelude: prelude.to_owned(),
                pieces: Vec::new(),
                includes: Vec::new(),
                definitions: FxHashMap::default(),
                externs: FxHashMap::default(),
            },
            files: &files,
            shared: shared_names(&files),
            headers: FxHashMap::default(),
            homes: FxHashMap::default(),
        };
        for file in files.iter().filter(|file| file.path.ends_with(".c")) {
            joiner.add(file);
        }
        joiner.library
    }

    /// Whether the library has the function or variable that the runtime or the libc calls `name`.
    pub fn defines(&self, name: &str) -> bool {
        self.definitions.contains_key(name)
    }

    pub(crate) fn definition(&self, name: &str) -> Option<&Definition> {
        self.definitions.get(name)
    }
}

fn is_private(file: &File, item: &Item, role: Role) -> bool {
    file.path.ends_with(".c") && (item.is_static || item.is_compile_time || role == Role::Tag)
}

/// The new names of all that is not private to one file. What else has linkage is the host's.
fn shared_names<'a>(files: &[File<'a>]) -> Renames<'a> {
    let mut names = Renames::default();
    names.insert(("_Thread_local", Role::Ordinary), "BL_THREAD_LOCAL".into());
    for (file, item) in files.iter().flat_map(|file| file.items.iter().map(move |item| (file, item))) {
        for &(name, role) in item.declared.iter().filter(|it| !is_private(file, item, it.1)) {
            let renamed = match role {
                _ if is_prefixed(name) || file.path == PRELUDE => continue,
                Role::Tag => format!("bl_{}", name.trim_start_matches('_')),
                _ if name.starts_with("__") => format!("bl{name}"),
                _ if file.path.ends_with(".h") || !item.is_declaration => format!("bl_{name}"),
                _ => continue,
            };
            names.insert((name, role), renamed);
        }
    }
    names
}

fn private_names<'a>(file: &File<'a>) -> Renames<'a> {
    let stem = file.path.trim_end_matches(".c").replace(['/', '-'], "_");
    let declared = file.items.iter().flat_map(|item| {
        item.declared.iter().filter(move |&&(name, role)| is_private(file, item, role) && !is_prefixed(name))
    });
    declared.map(|&key| (key, format!("bl_{stem}_{}", key.0))).collect()
}

struct Joiner<'a> {
    library: Library,
    files: &'a [File<'a>],
    shared: Renames<'a>,
    /// For each file that has been added, the host's headers that it sees.
    headers: FxHashMap<&'a str, Vec<String>>,
    /// The piece that defines each name with linkage.
    homes: FxHashMap<&'a str, usize>,
}

impl<'a> Joiner<'a> {
    fn add(&mut self, file: &'a File<'a>) {
        let mut headers = Vec::new();
        self.headers.insert(file.path, Vec::new());
        for path in file.items.iter().filter_map(|item| item.included.as_ref()) {
            match self.files.iter().find(|file| file.path == path) {
                Some(own) => {
                    if !self.headers.contains_key(own.path) {
                        self.add(own);
                    }
                    headers.extend_from_slice(&self.headers[own.path]);
                }
                // What else the runtime includes of its own serves only code that the output never reaches.
                None if ["system/", "wasm/"].iter().any(|folder| path.starts_with(folder)) => {}
                None => headers.push(path.clone()),
            }
        }
        let private = private_names(file);
        for item in file.items.iter().filter(|item| !item.declared.is_empty()) {
            self.add_item(file, item, &private, &headers);
        }
        self.library.includes.extend_from_slice(&headers);
        self.headers.insert(file.path, headers);
    }

    fn add_item(&mut self, file: &File, item: &'a Item<'a>, private: &Renames<'a>, headers: &[String]) {
        let rename = |key: &(&'a str, Role)| -> &str {
            private.get(key).or_else(|| self.shared.get(key)).map_or(key.0, String::as_str)
        };
        let text: String = item.tokens.iter().map(rename).chain(["\n"]).collect();
        let names: Vec<String> = item.declared.iter().map(|key| rename(key).to_owned()).collect();
        let (index, library) = (self.library.pieces.len(), &mut self.library);
        for (&(source_name, role), name) in item.declared.iter().zip(&names) {
            let definition = || Definition { name: name.clone(), pointers: item.pointers.clone() };
            if let Some(replaced) = source_name.strip_prefix(STAND_IN) {
                library.definitions.insert(replaced.to_owned(), definition());
            } else if item.is_declaration && item.pointers.is_empty() {
                library.externs.insert(source_name.to_owned(), index);
            } else if file.path.ends_with(".c") && !item.is_declaration && !is_private(file, item, role) {
                library.definitions.insert(source_name.to_owned(), definition());
                if let Some(earlier) = self.homes.insert(source_name, index).filter(|&home| home != index) {
                    library.pieces[earlier].names.retain(|other| other != name);
                }
            }
        }
        let uses = [&prefixed_names(&text), headers].concat();
        library.pieces.push(Piece { text, names, uses });
    }
}

/// Tells which of the host's headers declares a name, by where the bundled ones do.
#[derive(Default)]
pub struct HostNames(FxHashMap<String, &'static str>);

impl HostNames {
    pub fn new(bundled_headers: &[Source]) -> HostNames {
        /// What `math.h` appends to the names that its macro declares.
        const SUFFIXES: [&str; 6] = ["", "f", "l", "_r", "f_r", "l_r"];
        let mut names = FxHashMap::default();
        let is_public = |path: &str| !path.starts_with("bits/") && !NOT_THE_HOSTS.contains(&path);
        for &(path, bytes) in bundled_headers.iter().filter(|header| is_public(header.0)) {
            for item in split(text_of(bytes)) {
                let declared =
                    item.declared.iter().filter(|it| it.1 == Role::Ordinary).map(|it| it.0.to_owned());
                let stems = item.tokens.windows(2).filter(|pair| pair[1].0 == "##" && path == "math.h");
                let pasted = stems.flat_map(|pair| SUFFIXES.map(|suffix| format!("{}{suffix}", pair[0].0)));
                // Of two headers the later wins, which prefers `unistd.h` to `getopt.h`.
                names.extend(
                    declared.chain(pasted).filter(|name| !name.starts_with("__")).map(|name| (name, path)),
                );
            }
        }
        HostNames(names)
    }

    pub fn header_of(&self, name: &str) -> Option<&'static str> {
        self.0.get(name).copied()
    }
}
