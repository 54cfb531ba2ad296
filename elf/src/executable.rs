//! Writes a static executable at a fixed address, which needs no interpreter and no relocation.
//!
//! The headers and symbols of dynamic files are made with the same functions.

use link::{Access, Binding, Error, Extent, Image, ImageSymbol, Layout, Object, Plan, Section, Unwinding};
use object::write::elf::{FileHeader, FileHeaderLayout, ProgramHeader, Sym};
use object::{LittleEndian, elf};
use platform::Target;

use crate::machine::Machine;
use crate::tables::{Tables, encoder, section_header, section_name, symbol_entry, write_file_header};
use crate::{Flags, unwind};

pub(crate) const BASE: u64 = 0x40_0000;
/// Three loads, the thread-locals and the stack. The unwind index and the notes come on top.
const MAX_PROGRAM_HEADERS: u64 = 5;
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

/// Links `objects` into an executable that starts at `_start`.
pub fn write_executable(mut objects: Vec<Object<'_>>, options: &Options<'_>) -> Result<Vec<u8>, Error> {
    let (Options { target, flags, .. }, encoder) = (*options, encoder(options.target));
    flags.apply(&mut objects);
    crate::init::add_to_tables(&mut objects)?;
    let mut link_options = link::Options {
        target,
        base: BASE,
        page_size: Machine::of(target).page_size,
        header_size: 0,
        plan: &flags.plan(PLAN),
        entry: Some("_start"),
        dynamic: None,
        address_limit: options.address_limit,
        symbols: options.symbols,
        unwinding: unwinding(&objects, options),
    };
    let marked = link::mark(objects, &link_options)?;
    let has_index = link_options.unwinding != Unwinding::Nobody;
    let header_count = MAX_PROGRAM_HEADERS + u64::from(has_index) + note_count(&marked);
    let index_at = encoder.file_header_size() + header_count * encoder.program_header_size();
    link_options.header_size =
        index_at + if has_index { unwind::index_size(marked.described_count()) } else { 0 };

    let mut image = marked.finish(&link_options)?;
    let mut file = std::mem::take(&mut image.bytes);
    let index = has_index.then(|| write_index(&mut file, &image.layout, index_at));
    let mut layout = FileHeaderLayout::default();
    if options.symbols {
        let mut tables = Tables::new(target);
        let header = || section_header(Section::ReadOnly);
        index.iter().for_each(|&extent| tables.add_loaded_section(".eh_frame_hdr", header(), extent));
        let sections = add_image_sections(&mut tables, &image.layout, &PLAN, 0);
        add_image_symbols(&mut tables, &mut file, &image, &sections);
        layout = tables.finish(&mut file);
    }
    let mut segments = program_headers(&image.layout);
    segments.extend(index.map(|extent| program_header(elf::PT_GNU_EH_FRAME, elf::PF_R, extent)));
    let header = FileHeader { e_type: elf::ET_EXEC, e_entry: image.entry, ..FileHeader::default() };
    write_headers(&mut file, target, header, layout, &segments);
    flags.build_id.iter().for_each(|id| id.fill(&mut file, image.layout.section(Section::BuildId)));
    Ok(file)
}

fn unwinding(objects: &[Object<'_>], options: &Options<'_>) -> Unwinding {
    let mut pieces = objects.iter().flat_map(|object| &object.pieces);
    let keeps_debug = options.symbols && !options.flags.strips_debug;
    let has_debugger = keeps_debug && (options.debug || pieces.any(|piece| piece.section == Section::Debug));
    Unwinding::of(objects, has_debugger || options.flags.unwind_tables)
}

fn write_index(file: &mut [u8], layout: &Layout, offset: u64) -> Extent {
    let index = unwind::index(file, layout.section(Section::Unwind), BASE + offset);
    file[offset as usize..][..index.len()].copy_from_slice(&index);
    let size = index.len() as u64;
    Extent { address: BASE + offset, size, offset, file_size: size, align: 4 }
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

pub(crate) fn program_headers(layout: &Layout) -> Vec<ProgramHeader> {
    let loads = layout.segments.iter().map(|segment| {
        let flags = match segment.access {
            Access::Read => elf::PF_R,
            Access::Execute => elf::PF_R | elf::PF_X,
            Access::Relocate | Access::Write => elf::PF_R | elf::PF_W,
        };
        program_header(elf::PT_LOAD, flags, segment.extent)
    });
    let tls = layout.tls.map(|extent| program_header(elf::PT_TLS, elf::PF_R, extent));
    let stack = Extent { align: STACK_ALIGN, ..Extent::default() };
    let notes = layout.sections.iter().filter(|(section, _)| section.is_note());
    let notes = notes.map(|&(_, extent)| program_header(elf::PT_NOTE, elf::PF_R, extent));
    loads
        .chain(tls)
        .chain(notes)
        .chain([program_header(elf::PT_GNU_STACK, elf::PF_R | elf::PF_W, stack)])
        .collect()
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
) {
    tables.add_debug_sections(file, &image.debug);
    let locals = image.symbols.iter().filter(|named| named.symbol.binding == Binding::Local);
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
