//! The linker of bootlift: objects in, one image out.
//!
//! Nothing here knows a file format or a code generator. [`link`] runs the phases in a row; each is linear in its input.
//! Only global symbols are looked up by name, and an object's bytes are copied once, into the image.

pub mod aarch64;
mod allowance;
mod combine;
mod concatenate;
mod debug;
mod dynamic;
pub mod erratum;
mod frame_table;
mod image;
mod layout;
mod lazy;
mod live;
mod map;
mod model;
mod relocate;
mod resolve;
mod shortcut;
mod synthetic;
mod thread_local;
mod unwind;
mod veneer;

pub use allowance::Allowance;
pub use combine::combine;
pub use concatenate::concatenate;
pub use debug::DebugSection;
pub use dynamic::{Dynamic, Fixup, FixupValue, Import, Loading};
pub use frame_table::entry_rules;
pub use image::{Image, ImageSymbol};
pub use layout::{Access, Extent, Layout, Plan, Segment};
pub use map::Mapped;
pub use model::{
    ALL_CHECKS, Declaration, MAX_ALIGN, MAX_SIZE, Object, Piece, Place, Reloc, RelocKind, Section, Symbol,
    SymbolKind, TlsWord,
};
pub use symbols::{Binding, Claim, Error, Id, Linkable, Member, Reader, Resolution, quoted, resolve};
pub use symbols::{load_members, load_members_with};
pub use unwind::{Unwinding, described_functions};

/// These hold native objects, unless they say otherwise.
pub type Input<'a, O = Object<'a>> = symbols::Input<'a, O>;
pub type Archive<'a, O = Object<'a>> = symbols::Archive<'a, O>;

/// What the executable's format and the user ask of the image.
#[derive(Clone, Copy)]
pub struct Options<'o> {
    pub target: platform::Target,
    /// The address of the image's first byte.
    pub base: u64,
    pub page_size: u64,
    pub plan: &'o Plan,
    /// The room to leave at the start for the format's headers.
    pub header_size: u64,
    /// A shared library has none.
    pub entry: Option<&'o str>,
    /// The names whose definitions stay, if there are any.
    pub kept: &'o [String],
    /// Without this the image stands alone, at `base`.
    pub dynamic: Option<Dynamic<'o>>,
    /// An address at or below which the image must end.
    pub address_limit: Option<u64>,
    /// Whether the names of functions and variables are kept.
    pub symbols: bool,
    pub unwinding: Unwinding,
    /// Whether the image lists its pieces.
    pub map: bool,
}

/// Links `objects`, keeping only what the entry point, exports, constructors and retained pieces reach.
pub fn link<'a>(objects: Vec<Object<'a>>, options: &Options<'_>) -> Result<Image<'a>, Error> {
    mark(objects, options)?.finish(options)
}

/// A link half done: it is known what the image holds, but not where. A format may now size its headers.
pub struct Marked<'a> {
    program: resolve::Program<'a>,
    tables: synthetic::Tables,
    entry: Option<resolve::Id>,
    live: live::Live,
}

pub fn mark<'a>(mut objects: Vec<Object<'a>>, options: &Options<'_>) -> Result<Marked<'a>, Error> {
    let foreign = objects.iter().filter(|object| object.target != options.target);
    let describe = |object: &Object<'_>| {
        format!("{}: an object for {}, but the target is {}", object.name, object.target, options.target)
    };
    Error::unless_empty(foreign.map(describe).collect())?;
    for object in &mut objects {
        thread_local::relax(object)?;
        if options.unwinding != Unwinding::Nobody {
            unwind::split(object, options.unwinding)?;
        }
    }
    let mut program = resolve::resolve(objects)?;
    let tables = synthetic::provide(&mut program, options);
    let entry = options.entry.map(|name| program.entry(name)).transpose()?;
    let live = live::mark(&program, entry, options)?;
    Ok(Marked { program, tables, entry, live })
}

impl<'a> Marked<'a> {
    /// As the image will list them.
    pub fn imports(&self) -> Vec<Import<'a>> {
        self.live.imports(&self.program)
    }

    /// As the image will list them.
    pub fn exports(&self) -> Vec<Symbol<'a>> {
        self.live.exports.iter().map(|&id| *self.program.symbol(id)).collect()
    }

    /// The image will have no more fixups than this.
    pub fn fixup_count(&self) -> usize {
        self.live.got.list.len() + self.live.loaded_words
    }

    /// How many it has beside those, for calls that are bound lazily.
    pub fn lazy_count(&self) -> usize {
        self.live.lazy.list.len()
    }

    /// How many of the other fixups call a resolver.
    pub fn resolved_count(&self) -> usize {
        self.live.resolved_words
    }

    /// The image's unwind table will describe no more functions than this.
    pub fn described_count(&self) -> usize {
        self.piece_count(Section::Unwind) + synthetic::DESCRIBED_PIECES
    }

    /// How many bytes at the start of the constructors are those of `.preinit_array`.
    pub fn early_constructor_bytes(&self) -> u64 {
        let is_early =
            |piece: &Piece<'_>| piece.section == Section::InitArray && piece.rank == Piece::EARLY_RANK;
        self.program
            .pieces()
            .filter(|&(id, piece)| is_early(piece) && self.live.pieces[id])
            .map(|it| it.1.size)
            .sum()
    }

    /// Each piece that the image will hold, as its object and its number there.
    pub fn pieces(&self) -> impl Iterator<Item = (&Object<'a>, u32)> {
        let live = self.program.pieces().filter(|&(id, _)| self.live.pieces[id]);
        live.map(|(id, _)| (&self.program.objects[id.object as usize], id.index))
    }

    pub fn piece_count(&self, section: Section) -> usize {
        self.program.pieces().filter(|&(id, piece)| piece.section == section && self.live.pieces[id]).count()
    }

    pub fn finish(self, options: &Options<'_>) -> Result<Image<'a>, Error> {
        let Marked { mut program, tables, entry, live } = self;
        let functions = synthetic::size_tables(&mut program, &tables, &live, options);
        let mut placement = layout::lay_out(&program, &live, options)?;
        placement.addresses[tables.start] = options.base;
        let linked = image::Linked {
            program: &program,
            live: &live,
            placement: &placement,
            tables: &tables,
            target: options.target,
        };
        linked.image(entry, &functions, options)
    }
}
