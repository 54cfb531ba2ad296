//! Writes a static executable at a fixed address, which needs no interpreter and no relocation.

use ir::Target;
use link::{Access, Binding, DebugSection, Error, Extent, Image, ImageSymbol, Layout, Object, Plan, Section};
use object::elf;
use object::write::elf::{FileHeader, FileHeaderLayout, ProgramHeader, SectionHeader, Sym};

use crate::machine::Machine;
use crate::tables::{Tables, encoder, section_header, section_name, symbol_entry, write_file_header};

const BASE: u64 = 0x40_0000;
/// Three loads, the thread-locals and the stack.
const MAX_PROGRAM_HEADERS: u64 = 5;
const STACK_ALIGN: u64 = 16;

/// Nothing is relocated at run time, so tables of addresses are constants too.
const PLAN: Plan = {
    use Section::*;
    Plan {
        segments: &[
            (Access::Read, &[ReadOnly, Relocated, InitArray, FiniArray, Got, TlsData, TlsZero]),
            (Access::Execute, &[Text]),
            (Access::Write, &[Data, TlsDescriptors, Zero]),
        ],
        pads_file: false,
    }
};

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub target: Target,
    /// Whether to write the symbol table and the section headers.
    pub symbols: bool,
    /// Where a lifted module's linear memory begins, if there is one.
    pub address_limit: Option<u64>,
}

/// Links `objects` into an executable that starts at `_start`.
pub fn write_executable(objects: Vec<Object<'_>>, options: &Options) -> Result<Vec<u8>, Error> {
    let (target, encoder) = (options.target, encoder(options.target));
    let link_options = link::Options {
        target,
        base: BASE,
        page_size: Machine::of(target).page_size,
        header_size: encoder.file_header_size() + MAX_PROGRAM_HEADERS * encoder.program_header_size(),
        plan: &PLAN,
        entry: Some("_start"),
        dynamic: None,
        address_limit: options.address_limit,
        symbols: options.symbols,
    };
    let Image { mut bytes, entry, layout, symbols, debug, .. } = link::link(objects, &link_options)?;
    let tables = match options.symbols {
        true => append_tables(&mut bytes, target, &layout, &symbols, &debug),
        false => FileHeaderLayout::default(),
    };
    let (headers, e_phoff) = (program_headers(&layout), encoder.file_header_size());
    let tables = FileHeaderLayout { e_phoff, segment_num: headers.len() as u32, ..tables };
    let header = FileHeader { e_type: elf::ET_EXEC, e_entry: entry, ..FileHeader::default() };
    write_file_header(&mut bytes, target, header, &tables);
    let mut room = &mut bytes[e_phoff as usize..];
    headers.iter().for_each(|header| encoder.program_header(&mut room, header));
    Ok(bytes)
}

fn program_headers(layout: &Layout) -> Vec<ProgramHeader> {
    let header = |p_type, p_flags, extent: Extent| ProgramHeader {
        p_type,
        p_flags,
        p_offset: extent.offset,
        p_vaddr: extent.address,
        p_paddr: extent.address,
        p_filesz: extent.file_size,
        p_memsz: extent.size,
        p_align: extent.align,
    };
    let loads = layout.segments.iter().map(|segment| {
        let flags = match segment.access {
            Access::Read => elf::PF_R,
            Access::Execute => elf::PF_R | elf::PF_X,
            Access::Relocate | Access::Write => elf::PF_R | elf::PF_W,
        };
        header(elf::PT_LOAD, flags, segment.extent)
    });
    let tls = layout.tls.map(|extent| header(elf::PT_TLS, elf::PF_R, extent));
    let stack = Extent { align: STACK_ALIGN, ..Extent::default() };
    loads.chain(tls).chain([header(elf::PT_GNU_STACK, elf::PF_R | elf::PF_W, stack)]).collect()
}

fn append_tables(
    file: &mut Vec<u8>,
    target: Target,
    layout: &Layout,
    symbols: &[ImageSymbol<'_>],
    debug: &[DebugSection<'_>],
) -> FileHeaderLayout {
    let mut tables = Tables::new(target);
    let sections: Vec<_> = layout.sections.iter().filter(|(_, extent)| extent.size > 0).collect();
    for &&(section, extent) in &sections {
        let sh_name = tables.add_string(&[section_name(section).as_bytes()]);
        let mut header = SectionHeader {
            sh_name,
            sh_addr: extent.address,
            sh_offset: extent.offset,
            sh_size: extent.size,
            sh_addralign: extent.align,
            ..section_header(section)
        };
        if PLAN.access(section) == Access::Read {
            header.sh_flags.0 &= !elf::SHF_WRITE.0;
        }
        tables.sections.push(header);
    }
    tables.add_debug_sections(file, debug);
    let locals = symbols.iter().filter(|named| named.symbol.binding == Binding::Local);
    let globals = symbols.iter().filter(|named| named.symbol.binding != Binding::Local);
    let entries = locals.chain(globals).map(|named| {
        let index = sections.iter().position(|(section, _)| *section == named.section);
        let origin = layout.tls.filter(|_| named.section.is_thread_local()).map_or(0, |tls| tls.address);
        let entry = Sym {
            section: index.map(|index| index as u32 + 1),
            st_shndx: elf::SHN_ABS,
            st_value: named.address.wrapping_sub(origin),
            ..symbol_entry(&named.symbol)
        };
        (named.symbol.name, entry)
    });
    tables.finish(file, entries)
}
