//! The linker of bootlift: objects in, one statically linked image out.
//!
//! Nothing here knows a file format. [`link`] runs the phases in a row; each is linear in its input.
//! Only global symbols are looked up by name, and an object's bytes are copied once, into the image.

pub mod aarch64;
mod archive;
mod compiled;
mod error;
mod image;
mod layout;
mod live;
mod model;
mod relocate;
mod resolve;
mod synthetic;
mod thread_local;
mod veneer;

pub use archive::{Archive, Input, Member, load_members};
pub use error::Error;
pub use image::{Image, ImageSymbol};
pub use layout::{Access, Extent, Layout, Segment};
pub use model::{
    Binding, MAX_ALIGN, MAX_SIZE, Object, Piece, Place, Reloc, RelocKind, Section, Symbol, SymbolKind,
};

/// What the executable's format and the user ask of the image.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub target: ir::Target,
    /// The address of the image's first byte.
    pub base: u64,
    pub page_size: u64,
    /// The room to leave at the start for the format's headers.
    pub header_size: u64,
    pub entry: &'static str,
    /// An address at or below which the image must end.
    pub address_limit: Option<u64>,
    /// Whether the names of functions and variables are kept.
    pub symbols: bool,
}

/// Links `objects`, keeping only what the entry point, constructors and retained pieces reach.
pub fn link<'a>(mut objects: Vec<Object<'a>>, options: &Options) -> Result<Image<'a>, Error> {
    let foreign = objects.iter().filter(|object| object.target != options.target);
    let describe = |object: &Object<'_>| {
        format!("{}: an object for {}, but the target is {}", object.name, object.target, options.target)
    };
    Error::unless_empty(foreign.map(describe).collect())?;
    for object in &mut objects {
        thread_local::relax(object)?;
    }
    let mut program = resolve::resolve(objects)?;
    let tables = synthetic::provide(&mut program, options);
    let entry = program.entry(options.entry)?;
    let live = live::mark(&program, entry)?;
    let functions = synthetic::size_tables(&mut program, &tables, &live, options);
    let placement = layout::lay_out(&program, &live, options)?;
    let linked = image::Linked {
        program: &program,
        live: &live,
        placement: &placement,
        tables: &tables,
        target: options.target,
    };
    linked.image(entry, &functions, options)
}
