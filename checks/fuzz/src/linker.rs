//! The linker: objects of each format, archives, shared libraries and scripts, through to the output.
//!
//! The first object decides the target. The low two bits of the options choose the kind of an ELF output.

use elf::{DynamicOptions, SharedLibraries, Symbolic, VersionScript};
use ir::{System, Target};
use link::{Archive, Error, Input, Loading, Object, Piece, Place};

use crate::{has_bit, unpack};

const NAME: &str = "input";
/// A size or an alignment between these makes a file that is allowed, but takes seconds to write.
const SLOW: std::ops::Range<u64> = 1 << 17..1 << 31;

#[derive(Default)]
struct Inputs<'a> {
    objects: Vec<Object<'a>>,
    archives: Vec<Archive<'a>>,
    libraries: Vec<&'a [u8]>,
    versions: VersionScript,
}

pub fn linker(input: &[u8]) {
    let (choice, files) = unpack(input);
    _ = link_files(choice, &files);
}

fn link_files(choice: u8, files: &[&[u8]]) -> Result<(), Error> {
    let loading = [None, Some(Loading::Anywhere), Some(Loading::Fixed), Some(Loading::Library)];
    let (loading, symbols) = (loading[usize::from(choice & 3)], !has_bit(choice, 2));
    if files.first().is_some_and(|file| backend_wasm::is_object(file)) {
        return link_wasm(files, symbols);
    }
    let mut inputs = Inputs::default();
    files.iter().try_for_each(|file| inputs.add(file))?;
    link::load_members(&mut inputs.objects, &inputs.archives, [])?;
    let Some(target) = inputs.objects.first().map(|object| object.target) else { return Ok(()) };
    if inputs.objects.iter().any(is_slow) {
        return Ok(());
    }
    match (target.system(), loading) {
        (System::Wasi, _) => unreachable!("no native object is for wasm"),
        (System::Macos, _) => {
            let options = macho::Options { target, symbols, min_os: macho::OsVersion::default() };
            macho::write_executable(inputs.objects, &options).map(drop)
        }
        (System::Linux, None) => elf::write_executable(
            inputs.objects,
            &elf::Options {
                target,
                symbols,
                address_limit: None,
                debug: symbols,
                flags: &elf::Flags::default(),
            },
        )
        .map(drop),
        (System::Linux, Some(loading)) => inputs.link_dynamically(target, loading, symbols, choice),
    }
}

fn is_slow(object: &Object<'_>) -> bool {
    let is_in_file = |piece: &Piece<'_>| !piece.section.is_zero() || piece.named_section.is_some();
    let sizes = object.pieces.iter().filter(|piece| is_in_file(piece)).map(|piece| piece.size);
    let common = object.symbols.iter().filter_map(|symbol| match symbol.place {
        Place::Common { align } => Some(align),
        _ => None,
    });
    let alignments = object.pieces.iter().map(|piece| piece.align).chain(common);
    sizes.chain(alignments.map(u64::from)).any(|bytes| SLOW.contains(&bytes))
}

fn link_wasm(files: &[&[u8]], names: bool) -> Result<(), Error> {
    let (mut objects, mut archives) = (Vec::new(), Vec::new());
    for &file in files {
        if elf::is_archive(file) {
            archives.push(elf::read_archive(NAME, file, backend_wasm::Object::read)?.indexed(|_| true)?);
        } else {
            objects.push(backend_wasm::Object::read(NAME.into(), file)?);
        }
    }
    link::load_members(&mut objects, &archives, [])?;
    let options = backend_wasm::LinkOptions { stack_size: backend_wasm::DEFAULT_STACK_SIZE, names };
    backend_wasm::link(objects, options).map(drop)
}

impl<'a> Inputs<'a> {
    fn add(&mut self, file: &'a [u8]) -> Result<(), Error> {
        if elf::is_shared_library(file) {
            self.libraries.push(file);
        } else if elf::is_linkable(file) {
            match elf::read(NAME.into(), file)? {
                Input::Object(object) => self.objects.push(object),
                Input::Archive(archive) => self.archives.push(macho::adopt_archive(archive)?),
            }
        } else if macho::is_macho(file) {
            self.objects.push(macho::read_object(NAME.into(), file)?);
        } else {
            let text = String::from_utf8_lossy(file);
            if elf::read_script(NAME, &text).is_err() {
                self.versions.read(NAME, &text)?;
            }
        }
        Ok(())
    }

    fn link_dynamically(
        self,
        target: Target,
        loading: Loading,
        symbols: bool,
        choice: u8,
    ) -> Result<(), Error> {
        let mut libraries = SharedLibraries::default();
        for library in self.libraries {
            libraries.add(NAME, library, NAME, has_bit(choice, 3), target)?;
        }
        let options = DynamicOptions {
            target,
            loading,
            symbols,
            libraries: &libraries,
            versions: &self.versions,
            interpreter: None,
            soname: Some("output"),
            run_paths: &[],
            inherits_run_paths: false,
            exports_all: has_bit(choice, 4),
            symbolic: if has_bit(choice, 5) { Symbolic::Functions } else { Symbolic::None },
            no_undefined: has_bit(choice, 6),
            stays_loaded: false,
            flags: &elf::Flags { binds_lazily: has_bit(choice, 7), ..elf::Flags::default() },
        };
        let output = elf::write_dynamic(self.objects, &options)?.bytes;
        if loading == Loading::Library {
            let read_back = SharedLibraries::default().add("output", &output, "output", false, target);
            read_back.expect("a library that we wrote can be linked");
        }
        Ok(())
    }
}
