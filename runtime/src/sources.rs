//! A seed's runtime: the C sources, which pack to half the size of their IR. Each is compiled when it is first needed,
//! to the very unit that the build script makes of it.

use std::io;
use std::sync::{LazyLock, OnceLock};

use c_front::preprocess::Files;
use c_front::source::Text;
use ir::binary::Library;

use crate::{compile, table};

struct Source {
    path: &'static str,
    /// The names whose definitions the library takes from it, each between two spaces.
    names: &'static str,
    text: &'static str,
    unit: OnceLock<Vec<u8>>,
}

static SOURCES: LazyLock<Vec<Source>> = LazyLock::new(|| {
    let rows = table::decode(include_str!(concat!(env!("OUT_DIR"), "/sources.txt")));
    rows.map(|[path, names, text]| Source { path, names, text, unit: OnceLock::new() }).collect()
});

pub fn library() -> Library<'static> {
    Library::OnDemand { home, unit }
}

fn home(name: &str) -> Option<u32> {
    let word = format!(" {name} ");
    SOURCES.iter().position(|source| source.names.contains(&word)).map(|nth| nth as u32)
}

fn unit(nth: u32) -> &'static [u8] {
    let (source, target) = (&SOURCES[nth as usize], ir::Target::default().settled());
    let compile = || compile::unit(target, &Held, source.path).expect("the build script has compiled it");
    source.unit.get_or_init(compile)
}

/// The files under the paths that they have in this crate's folder.
struct Held;

impl Files for Held {
    fn read(&self, path: &str) -> io::Result<Text> {
        let bytes = match path.strip_prefix(compile::HEADERS) {
            Some(name) => crate::header(name.trim_start_matches('/')),
            None => SOURCES.iter().find(|source| source.path == path).map(|source| source.text.as_bytes()),
        };
        Ok(bytes.ok_or(io::ErrorKind::NotFound)?.into())
    }
}
