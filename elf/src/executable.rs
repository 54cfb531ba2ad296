//! Writes a static executable at a fixed address, which needs no interpreter and no relocation.
//!
//! The headers and symbols of dynamic files are made with the same functions.

use link::{
    Access, Binding, Error, Extent, Image, ImageSymbol, Layout, Object, Plan, Section, SymbolKind, Unwinding,
};
use object::write::elf::{FileHeader, FileHeaderLayout, ProgramHeader, Sym};
use object::{LittleEndian, elf};
use platform::Target;

use crate::indirect::{self, Caller};
use crate::tables::{Tables, encoder, section_header, section_name, symbol_entry, write_file_header};
use crate::{Flags, map, unwind, versions};

pub(crate) const ENTRY: &str = "_start";
/// Three loads, the thread-locals and the stack. The unwind index and the notes come on top.
const MAX_PROGRAM_HEADERS: u64 = 5;
/// A load for what is relocated, and the header that has it protected.
const RELOCATION_HEADERS: u64 = 2;
const NOTES: [Section; 3] = [Section::Properties, Section::BuildId, Section::Note];
const STACK_ALIGN: u64 = 16;

/// Nothing is relocated at run time, so tables of addresses are constants too.
const PLAN: Plan = {
    use Section::*;
    Plan {
        segments: &[
            (
                Access::Read,
                &[BuildId, Note, ReadOnly, Unwind, Relocated, InitArray, FiniArray, Got, TlsData, TlsZero],
            ),
            (Access::Execute, &[Text]),
            (Access::Write, &[Data, TlsDescriptors, Zero]),
        ],
        pads_file: false,
    }
};

/// For a file that the loader, or its own libc, completes when it starts.
pub(crate) const RELOCATED_PLAN: Plan = {
    use Section::*;
    Plan {
        segments: &[
            (Access::Read, &[Properties, BuildId, Note, ReadOnly, Unwind]),
            (Access::Execute, &[Text]),
            (Access::Relocate, &[TlsData, TlsZero, Relocated, InitArray, FiniArray, Dynamic, Got]),
            (Access::Write, &[Data, TlsDescriptors, Zero]),
        ],
        pads_file: false,
    }
};

/// A finished executable or shared library.
#[derive(Debug)]
pub struct Linked {
    pub bytes: Vec<u8>,
    /// Empty unless the flags want it.
    pub map: String,
}

#[derive(Clone, Copy, Debug)]
pub struct Options<'o> {
    pub target: Target,
    /// Whether to write the symbol table and the section headers.
    pub symbols: bool,
    /// Where a lifted module's linear memory begins, if there is one.
    pub address_limit: Option<u64>,
    /// Whether it is built for a debugger, which an object may say too.
    pub debug: bool,
    pub flags: &'o Flags,
}

/// Links `objects` into an executable that starts at `_start`, or where the flags say.
pub fn write_executable<'a>(mut objects: Vec<Object<'a>>, options: &Options<'a>) -> Result<Linked, Error> {
    let (Options { target, flags, .. }, encoder) = (*options, encoder(options.target));
    prepare(&mut objects, flags)?;
    let stack = stack_header(flags, &objects);
    let plan = flags.plan(if flags.relocates_itself { RELOCATED_PLAN } else { PLAN });
    let mut link_options = link::Options {
        target,
        base: flags.base(target)?,
        page_size: flags.page_size(target),
        header_size: 0,
        plan: &plan,
        entry: Some(flags.entry.as_deref().unwrap_or(ENTRY)),
        kept: &flags.kept,
        map: platform::IS_WHOLE && flags.wants_map,
        dynamic: None,
        address_limit: options.address_limit,
        symbols: options.symbols,
        unwinding: unwinding(&objects, options),
    };
    let marked = link::mark(objects, &link_options)?;
    let has_index = link_options.unwinding != Unwinding::Nobody;
    let header_count = MAX_PROGRAM_HEADERS
        + u64::from(has_index)
        + note_count(&marked)
        + RELOCATION_HEADERS * u64::from(flags.relocates_itself);
    let index_at = encoder.file_header_size() + header_count * encoder.program_header_size();
    link_options.header_size =
        index_at + if has_index { unwind::index_size(marked.described_count()) } else { 0 };

    let mut image = marked.finish(&link_options)?;
    let mut file = std::mem::take(&mut image.bytes);
    let index = has_index.then(|| write_index(&mut file, &image.layout, link_options.base, index_at));
    let mut layout = FileHeaderLayout::default();
    if options.symbols {
        let mut tables = Tables::new(target);
        let header = || section_header(Section::ReadOnly);
        index.iter().for_each(|&extent| tables.add_loaded_section(".eh_frame_hdr", header(), extent));
        let sections = add_image_sections(&mut tables, &image.layout, &plan, 0);
        add_image_symbols(&mut tables, &mut file, &image, &sections, flags);
        layout = tables.finish(&mut file);
    }
    let protection = protect(&mut image.layout, flags);
    let mut segments = program_headers(&image.layout, stack);
    segments.extend(protection);
    segments.extend(index.map(|extent| program_header(elf::PT_GNU_EH_FRAME, elf::PF_R, extent)));
    let header = FileHeader { e_type: elf::ET_EXEC, e_entry: image.entry, ..FileHeader::default() };
    write_headers(&mut file, target, header, layout, &segments);
    flags.build_id.iter().for_each(|id| id.fill(&mut file, image.layout.section(Section::BuildId)));
    Ok(Linked { bytes: file, map: map::text(&image) })
}

/// Rewrites what is special to ELF into plain pieces and symbols.
fn prepare<'a>(objects: &mut [Object<'a>], flags: &'a Flags) -> Result<(), Error> {
    flags.apply(objects)?;
    versions::settle(objects);
    if flags.allows_undefined {
        let references =
            objects.iter_mut().flat_map(|object| &mut object.symbols).filter(|it| !it.is_defined());
        references.filter(|it| it.binding == Binding::Global).for_each(|it| it.binding = Binding::Weak);
    }
    if objects.iter().flat_map(|object| &object.symbols).any(|symbol| symbol.kind == SymbolKind::Indirect) {
        let caller = Caller::without_loader(objects);
        objects.iter_mut().for_each(|object| indirect::make_plain(object, caller));
    }
    crate::init::add_to_tables(objects, &flags.hooks, is_referred_to);
    Ok(())
}

/// A static glibc calls `_init` and `_fini` by name.
pub(crate) fn is_referred_to(objects: &[Object<'_>], name: &str) -> bool {
    objects
        .iter()
        .flat_map(Object::globals)
        .any(|symbol| symbol.name == name.as_bytes() && !symbol.is_defined())
}

fn unwinding(objects: &[Object<'_>], options: &Options<'_>) -> Unwinding {
    let mut pieces = objects.iter().flat_map(|object| &object.pieces);
    let keeps_debug = options.symbols && !options.flags.strips_debug;
    let has_debugger = keeps_debug && (options.debug || pieces.any(|piece| piece.is_debug_information()));
    Unwinding::of(objects, has_debugger || options.flags.unwind_tables)
}

fn write_index(file: &mut [u8], layout: &Layout, base: u64, offset: u64) -> Extent {
    let index = unwind::index(file, layout.section(Section::Unwind), base + offset);
    file[offset as usize..][..index.len()].copy_from_slice(&index);
    let size = index.len() as u64;
    Extent { address: base + offset, size, offset, file_size: size, align: 4 }
}

/// How many program headers the notes take.
pub(crate) fn note_count(marked: &link::Marked<'_>) -> u64 {
    NOTES.iter().filter(|&&section| marked.piece_count(section) > 0).count() as u64
}

/// Fills the room at the start of an image.
pub(crate) fn write_headers(
    file: &mut [u8],
    target: Target,
    header: FileHeader,
    layout: FileHeaderLayout,
    segments: &[ProgramHeader],
) {
    let e_phoff = encoder(target).file_header_size();
    write_file_header(
        file,
        target,
        header,
        &FileHeaderLayout { e_phoff, segment_num: segments.len() as u32, ..layout },
    );
    let mut room = &mut file[e_phoff as usize..];
    segments.iter().for_each(|header| encoder(target).program_header(&mut room, header));
}

pub(crate) fn program_header(
    p_type: elf::ProgramType,
    p_flags: elf::ProgramFlags,
    extent: Extent,
) -> ProgramHeader {
    ProgramHeader {
        p_type,
        p_flags,
        p_offset: extent.offset,
        p_vaddr: extent.address,
        p_paddr: extent.address,
        p_filesz: extent.file_size,
        p_memsz: extent.size,
        p_align: extent.align,
    }
}

pub(crate) fn stack_header(flags: &Flags, objects: &[Object<'_>]) -> ProgramHeader {
    let access = elf::PF_R | elf::PF_W;
    let access = if flags.has_executable_stack(objects) { access | elf::PF_X } else { access };
    program_header(
        elf::PT_GNU_STACK,
        access,
        Extent { align: STACK_ALIGN, size: flags.stack_size, ..Extent::default() },
    )
}

/// The header that makes the relocated segment read-only. Only whole pages can be, so it takes the rest of its last.
pub(crate) fn protect(layout: &mut Layout, flags: &Flags) -> Option<ProgramHeader> {
    let extent = &mut layout.segments.iter_mut().find(|segment| segment.access == Access::Relocate)?.extent;
    extent.size = (extent.address + extent.size).next_multiple_of(extent.align) - extent.address;
    (!flags.stays_writable)
        .then(|| program_header(elf::PT_GNU_RELRO, elf::PF_R, Extent { align: 1, ..*extent }))
}

pub(crate) fn program_headers(layout: &Layout, stack: ProgramHeader) -> Vec<ProgramHeader> {
    let loads = layout.segments.iter().map(|segment| {
        let flags = match segment.access {
            Access::Read => elf::PF_R,
            Access::Execute => elf::PF_R | elf::PF_X,
            Access::Relocate | Access::Write => elf::PF_R | elf::PF_W,
        };
        program_header(elf::PT_LOAD, flags, segment.extent)
    });
    let tls = layout.tls.map(|extent| program_header(elf::PT_TLS, elf::PF_R, extent));
    let notes = layout.sections.iter().filter(|(section, _)| section.is_note());
    let notes = notes.map(|&(_, extent)| program_header(elf::PT_NOTE, elf::PF_R, extent));
    loads.chain(tls).chain(notes).chain([stack]).collect()
}

/// Returns the index of each section. `strings` is that of the section with the loader's strings.
pub(crate) fn add_image_sections(
    tables: &mut Tables,
    layout: &Layout,
    plan: &Plan,
    strings: u32,
) -> Vec<(Section, u32)> {
    let mut indices = Vec::new();
    for &(section, extent) in layout.sections.iter().filter(|(_, extent)| extent.size > 0) {
        let mut header = section_header(section);
        if plan.access(section) == Access::Read {
            header.sh_flags.0 &= !elf::SHF_WRITE.0;
        }
        if section == Section::Dynamic {
            (header.sh_link, header.sh_entsize) = (strings, size_of::<elf::Dyn64<LittleEndian>>() as u64);
        }
        indices.push((section, tables.next_section()));
        tables.add_loaded_section(section_name(section), header, extent);
    }
    indices
}

/// Appends the debug information and the symbols.
pub(crate) fn add_image_symbols(
    tables: &mut Tables,
    file: &mut Vec<u8>,
    image: &Image<'_>,
    sections: &[(Section, u32)],
    flags: &Flags,
) {
    tables.add_debug_sections(file, &image.debug, flags.compression);
    let locals =
        image.symbols.iter().filter(|named| named.symbol.binding == Binding::Local && !flags.strips_locals);
    let globals = image.symbols.iter().filter(|named| named.symbol.binding != Binding::Local);
    let entry = |named| placed_entry(named, &image.layout, sections);
    tables.add_symbols(file, locals.chain(globals).map(|named| (named.symbol.name, entry(named))));
}

pub(crate) fn placed_entry(named: &ImageSymbol<'_>, layout: &Layout, sections: &[(Section, u32)]) -> Sym {
    let origin = layout.tls.filter(|_| named.section.is_thread_local()).map_or(0, |tls| tls.address);
    Sym {
        section: sections.iter().find(|(section, _)| *section == named.section).map(|&(_, index)| index),
        st_shndx: elf::SHN_ABS,
        st_value: named.address.wrapping_sub(origin),
        ..symbol_entry(&named.symbol)
    }
}
