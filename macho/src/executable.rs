//! Writes a position-independent executable that imports from libSystem, and signs it.

use link::{Access, Dynamic, Error, Extent, Image, Layout, Loading, Object, Plan, Section, Segment, quoted};
use object::macho::{self, SectionFlags, SegmentFlags, VmProt};
use object::write::macho::{DylibCommand, SectionHeader, SegmentCommand};
use platform::Target;

use crate::alignment;
use crate::commands::{Commands, OsVersion, align_file, encoder, padded, section_header};
use crate::fixups::{self, Import, LIBSYSTEM_ORDINAL};
use crate::signature::{self, UUID_BYTES};
use crate::symbols::{Entry, IN_SECTION, SymbolTable};
use crate::thread_local::{BOOTSTRAP, add_descriptors};

/// `__PAGEZERO` lies below.
const BASE: u64 = 1 << 32;
/// Enough for every segment and section, and for the commands that Apple's tools may add later.
const HEADER_ROOM: u64 = 2048;
const DYLD: &[u8] = b"/usr/lib/dyld\0";
/// Where the name starts in the command that holds it.
const DYLD_NAME_OFFSET: u32 = 12;
const LIBSYSTEM: &[u8] = b"/usr/lib/libSystem.B.dylib";
/// A trie whose root has no value and no children.
const NO_EXPORTS: [u8; 8] = [0; 8];
const SIGNATURE_ALIGN: u64 = 16;

/// The bundled libc defines libSystem's names too, so it puts this before those that it imports.
const IMPORT_PREFIX: &[u8] = b"libSystem$";
/// What compiled code takes from libSystem by its plain name. So does any name with the ending of a variant.
const PLAIN_IMPORTS: [&[u8]; 3] = [BOOTSTRAP, b"__stack_chk_guard", b"__sigreturn"];
const VARIANT: &[u8] = b"$INODE64";

const PLAN: Plan = {
    use Section::{Dynamic, *};
    Plan {
        segments: &[
            (Access::Execute, &[Text, ReadOnly, Unwind]),
            (Access::Relocate, &[Got, Relocated, InitArray, FiniArray, Dynamic]),
            (Access::Write, &[Data, TlsDescriptors, TlsData, TlsZero, Zero]),
        ],
        pads_file: true,
    }
};

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub target: Target,
    /// Whether to list the program's own symbols.
    pub symbols: bool,
    pub min_os: OsVersion,
}

fn name_in_libsystem(name: &[u8]) -> Option<&[u8]> {
    let is_plain = PLAIN_IMPORTS.contains(&name) || name.ends_with(VARIANT);
    name.strip_prefix(IMPORT_PREFIX).or(is_plain.then_some(name))
}

/// Gives the bundled libc's imports their real names, so that any linker finds them.
pub fn use_libsystem_directly(object: &mut Object<'_>) {
    for symbol in object.symbols.iter_mut().filter(|symbol| !symbol.is_defined()) {
        symbol.name = symbol.name.strip_prefix(IMPORT_PREFIX).unwrap_or(symbol.name);
    }
}

/// Links `objects` into an executable whose `_start` dyld calls as it would call `main`.
pub fn write_executable(mut objects: Vec<Object<'_>>, options: &Options) -> Result<Vec<u8>, Error> {
    objects.iter_mut().for_each(add_descriptors);
    let page_size = alignment::page_size(options.target);
    let link_options = link::Options {
        target: options.target,
        base: BASE,
        page_size,
        plan: &PLAN,
        header_size: HEADER_ROOM,
        entry: Some("_start"),
        kept: &[],
        map: false,
        dynamic: Some(Dynamic {
            loading: Loading::Anywhere,
            binds_lazily: false,
            imports: &|name, _| name_in_libsystem(name).is_some(),
            exports: &|_| false,
            preemptible: &|_| false,
        }),
        address_limit: None,
        symbols: options.symbols,
        unwinding: crate::unwind::reader(&objects)?,
    };
    let marked = link::mark(objects, &link_options)?;
    marked.pieces().try_for_each(|(object, piece)| alignment::check(object, piece))?;
    let mut image = marked.finish(&link_options)?;
    image.layout.sections.retain(|(_, extent)| extent.size > 0);
    fixups::write_chains(&mut image.bytes, &image.fixups, page_size)
        .map_err(|(address, problem)| Error::new(format!("{} holds {problem}", owner(&image, address))))?;
    let file = std::mem::take(&mut image.bytes);
    Writer { image, options, page_size }.finish(file)
}

/// The variable in which `address` lies, for a message.
fn owner(image: &Image<'_>, address: u64) -> String {
    let found = image.symbols.iter().find(|named| address.wrapping_sub(named.address) < named.symbol.size);
    found.map_or("a variable".into(), |named| quoted(named.symbol.name))
}

struct Writer<'w> {
    image: Image<'w>,
    options: &'w Options,
    page_size: u64,
}

impl Writer<'_> {
    /// Appends `__LINKEDIT`, and writes the commands.
    fn finish(&self, mut file: Vec<u8>) -> Result<Vec<u8>, Error> {
        let (image, imports) = (&self.image, self.imports());
        let extents: Vec<Extent> = image.layout.segments.iter().map(|segment| segment.extent).collect();
        let fixups = fixups::table(&extents, &image.fixups, &imports, self.page_size).ok_or_else(|| {
            Error::new("the program's variables are too large for macOS to relocate".into())
        })?;
        let fixups_at = align_file(&mut file, self.page_size);
        file.extend_from_slice(&fixups);
        let exports_at = file.len() as u32;
        file.extend(NO_EXPORTS);
        let symbols = self.symbol_table(&imports).write(&mut file);
        let signature_at = align_file(&mut file, SIGNATURE_ALIGN);
        let signature_size = signature::size(signature_at);

        let mut commands = Commands::default();
        self.add_segments(&mut commands, fixups_at, signature_at + signature_size);
        let add_table = |commands: &mut Commands, kind, at, size: usize| {
            encoder().linkedit_data_command(commands.add(), kind, at, size as u32);
        };
        add_table(&mut commands, macho::LC_DYLD_CHAINED_FIXUPS, fixups_at, fixups.len());
        add_table(&mut commands, macho::LC_DYLD_EXPORTS_TRIE, exports_at, NO_EXPORTS.len());
        symbols.add_commands(&mut commands);
        commands.plain(macho::LC_UUID, &[&[0; UUID_BYTES]]);
        let uuid_at = commands.end() - UUID_BYTES;
        self.add_start(&mut commands);
        add_table(&mut commands, macho::LC_CODE_SIGNATURE, signature_at, signature_size as usize);
        commands.write(&mut file, self.options.target, macho::MH_EXECUTE, flags(&image.layout));
        signature::sign(&mut file, uuid_at, extents[0].file_size.next_multiple_of(self.page_size));
        Ok(file)
    }

    fn imports(&self) -> Vec<Import<'_>> {
        let imports = self.image.imports.iter();
        imports
            .map(|import| Import {
                name: name_in_libsystem(import.name).unwrap_or(import.name),
                is_weak: import.is_weak,
            })
            .collect()
    }

    /// Nothing is exported, so every definition is listed as local.
    fn symbol_table(&self, imports: &[Import<'_>]) -> SymbolTable {
        let mut table = SymbolTable::new();
        for named in &self.image.symbols {
            if let Some(index) =
                self.image.layout.sections.iter().position(|&(kind, _)| kind == named.section)
            {
                let entry = Entry {
                    kind: IN_SECTION,
                    section: index as u8 + 1,
                    description: 0,
                    value: named.address,
                };
                table.add(b"_", named.symbol.name, entry);
            }
        }
        for import in imports {
            let weakness = if import.is_weak { macho::N_WEAK_REF.0 } else { 0 };
            table.add(
                b"_",
                import.name,
                Entry::undefined(u16::from(LIBSYSTEM_ORDINAL) << u8::BITS | weakness),
            );
        }
        table
    }

    fn segment(&self, name: &str, extent: Extent, protection: VmProt) -> SegmentCommand {
        SegmentCommand {
            segname: padded(name),
            vmaddr: extent.address,
            vmsize: extent.size.next_multiple_of(self.page_size),
            fileoff: extent.offset,
            filesize: extent.file_size.next_multiple_of(self.page_size),
            maxprot: protection,
            initprot: protection,
            nsects: 0,
            flags: SegmentFlags(0),
        }
    }

    fn add_segments(&self, commands: &mut Commands, tables_at: u32, file_size: u32) {
        let (read, write) = (macho::VM_PROT_READ, macho::VM_PROT_WRITE);
        commands
            .segment(self.segment("__PAGEZERO", Extent { size: BASE, ..Extent::default() }, VmProt(0)), &[]);
        let mut address = BASE;
        for &Segment { access, extent } in &self.image.layout.segments {
            let segment = match access {
                Access::Read | Access::Execute => {
                    self.segment("__TEXT", extent, read | macho::VM_PROT_EXECUTE)
                }
                Access::Relocate => SegmentCommand {
                    flags: macho::SG_READ_ONLY,
                    ..self.segment("__DATA_CONST", extent, read | write)
                },
                Access::Write => self.segment("__DATA", extent, read | write),
            };
            let inside = self.image.layout.sections.iter().filter(|&&(kind, _)| PLAN.access(kind) == access);
            let sections: Vec<_> =
                inside.map(|&(kind, extent)| placed(kind, extent, segment.segname)).collect();
            address = segment.vmaddr + segment.vmsize;
            commands.segment(segment, &sections);
        }
        let size = u64::from(file_size - tables_at);
        let tables = Extent { address, size, offset: tables_at.into(), ..Extent::default() };
        commands.segment(SegmentCommand { filesize: size, ..self.segment("__LINKEDIT", tables, read) }, &[]);
    }

    /// The commands that say who starts the program, on what, and where.
    fn add_start(&self, commands: &mut Commands) {
        commands.plain(macho::LC_LOAD_DYLINKER, &[&DYLD_NAME_OFFSET.to_le_bytes(), DYLD]);
        commands.build_version(self.options.min_os);
        let default_stack = 0u64;
        commands
            .plain(macho::LC_MAIN, &[&(self.image.entry - BASE).to_le_bytes(), &default_stack.to_le_bytes()]);
        let version = macho::Version::new(1, 0, 0);
        let library = DylibCommand {
            cmd: macho::LC_LOAD_DYLIB,
            name: LIBSYSTEM,
            timestamp: 0,
            current_version: version,
            compatibility_version: version,
        };
        encoder().dylib_command(commands.add(), &library);
    }
}

fn placed(section: Section, extent: Extent, segname: [u8; 16]) -> SectionHeader {
    let offset = if section.is_zero() { 0 } else { extent.offset as u32 };
    let header = SectionHeader {
        segname,
        offset,
        ..section_header(section, extent.address, extent.size, extent.align)
    };
    // The runtime calls these itself, once it is ready, so dyld must not know them.
    match section {
        Section::InitArray => {
            SectionHeader { sectname: padded("__init_array"), flags: SectionFlags(0), ..header }
        }
        Section::FiniArray => {
            SectionHeader { sectname: padded("__fini_array"), flags: SectionFlags(0), ..header }
        }
        _ => header,
    }
}

fn flags(layout: &Layout) -> macho::FileFlags {
    let always = macho::MH_NOUNDEFS | macho::MH_DYLDLINK | macho::MH_TWOLEVEL | macho::MH_PIE;
    if layout.tls.is_some() { always | macho::MH_HAS_TLV_DESCRIPTORS } else { always }
}
