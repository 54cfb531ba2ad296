//! Layout: gives each live piece its address.
//!
//! The format's [`Plan`] gives the order of the sections and their segments. Each segment starts on a page of
//! its own. Where the format allows it, that is at the offset within the page at which the last one ended, so
//! that the file needs no padding.

use rustc_hash::FxHashMap;

use crate::erratum::{self, DETOUR_BYTES};
use crate::live::Live;
use crate::resolve::{Id, Program, Table};
use crate::veneer::Veneers;
use crate::{Error, MAX_SIZE, Options, Piece, Section};

/// Offsets in the file then fit in 31 bits on every host.
const MAX_FILE_SIZE: u64 = (1 << 31) - (1 << 28);
/// Zeroed variables from this size on go last, which keeps the others within reach of the code.
const LARGE_VARIABLE: u64 = 1 << 16;

/// A range of memory whose first `file_size` bytes come from the file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extent {
    pub address: u64,
    pub size: u64,
    pub offset: u64,
    pub file_size: u64,
    pub align: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Execute,
    /// Written by the loader, and constant from then on.
    Relocate,
    Write,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Segment {
    pub access: Access,
    pub extent: Extent,
}

/// How a format arranges an image.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    /// Every section, in the order of their addresses. The first segment also holds the headers.
    pub segments: &'static [(Access, &'static [Section])],
    /// Whether each segment starts on a page of the file too.
    pub pads_file: bool,
}

impl Layout {
    /// It is empty if the image has none.
    pub fn section(&self, wanted: Section) -> Extent {
        self.sections
            .iter()
            .find(|(section, _)| *section == wanted)
            .map_or(Extent::default(), |found| found.1)
    }
}

impl Plan {
    /// Each section with what may be done to it, in the order of their addresses.
    fn sections(&self) -> impl Iterator<Item = (Section, Access)> {
        self.segments.iter().flat_map(|&(access, sections)| sections.iter().map(move |&kind| (kind, access)))
    }

    pub fn access(&self, section: Section) -> Access {
        self.sections().find(|&(kind, _)| kind == section).expect("a plan places every section").1
    }
}

#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub segments: Vec<Segment>,
    pub sections: Vec<(Section, Extent)>,
    /// The template of each thread's thread-locals.
    pub tls: Option<Extent>,
}

pub(crate) struct Placement {
    pub layout: Layout,
    pub addresses: Table<u64>,
    /// The pieces that take room in the file, with their rising offsets.
    pub in_file: Vec<(Id, u64)>,
    pub file_size: u64,
    pub veneers: Veneers,
    /// The offsets of the instructions in each piece that move behind it and its island.
    pub detours: FxHashMap<Id, Vec<u64>>,
}

pub(crate) fn lay_out(program: &Program<'_>, live: &Live, options: &Options<'_>) -> Result<Placement, Error> {
    let mut order = [0; Section::Zero as usize + 1];
    for (position, (section, _)) in (0u8..).zip(options.plan.sections()) {
        order[section as usize] = position;
    }
    let own = program.objects.len() as u32 - 1;
    let mut pieces: Vec<(Id, &Piece<'_>)> = program.pieces().filter(|&(id, _)| live.pieces[id]).collect();
    pieces.sort_by_key(|&(id, piece)| {
        let is_large = piece.section == Section::Zero && piece.size >= LARGE_VARIABLE;
        (order[piece.section as usize], piece.rank, id.object != own, is_large)
    });
    let tls_pieces = pieces.iter().filter(|(_, piece)| piece.section.is_thread_local());
    let tls_align = tls_pieces.map(|(_, piece)| u64::from(piece.align)).max().unwrap_or(1);
    let mut cursor = Cursor::new(program, options, tls_align, Veneers::plan(program, &pieces));
    for section in pieces.chunk_by(|a, b| a.1.section == b.1.section) {
        cursor.place_section(program, section)?;
    }
    cursor.finish(options)
}

struct Cursor {
    plan: Plan,
    placement: Placement,
    segment: Segment,
    page_size: u64,
    tls_align: u64,
    /// Whether the code may run on a Cortex-A53.
    has_erratum: bool,
}

impl Cursor {
    fn new(program: &Program<'_>, options: &Options<'_>, tls_align: u64, veneers: Veneers) -> Cursor {
        let addresses = Table::for_pieces(&program.objects, 0);
        let placement = Placement {
            layout: Layout::default(),
            addresses,
            in_file: Vec::new(),
            file_size: 0,
            veneers,
            detours: FxHashMap::default(),
        };
        let (size, align) = (options.header_size, options.page_size);
        let headers = Extent { address: options.base, size, offset: 0, file_size: size, align };
        let segment = Segment { access: options.plan.segments[0].0, extent: headers };
        Cursor {
            plan: *options.plan,
            placement,
            segment,
            page_size: options.page_size,
            tls_align,
            has_erratum: options.target == platform::Target::Aarch64Linux,
        }
    }

    fn place_section(&mut self, program: &Program<'_>, pieces: &[(Id, &Piece<'_>)]) -> Result<(), Error> {
        let section = pieces[0].1.section;
        let mut align = pieces.iter().map(|(_, piece)| u64::from(piece.align)).max().unwrap_or(1);
        if section.is_thread_local() && self.placement.layout.tls.is_none() {
            align = self.tls_align;
        }
        let access = self.plan.access(section);
        if access != self.segment.access {
            // Zeros can be aligned within their segment, at no cost to the file.
            self.start_segment(access, if section.is_zero() { 1 } else { align });
        }
        let segment = self.segment.extent;
        let start = (segment.address + segment.size).next_multiple_of(align);
        let offset_of = |address: u64| segment.offset + (address - segment.address);
        let mut end = start;
        for &(id, piece) in pieces {
            let address = end.next_multiple_of(piece.align.into());
            end = self.placement.veneers.end_with_island(id, address + piece.size);
            if self.has_erratum && section == Section::Text {
                let relocs = program.objects[id.object as usize].relocs_of(piece);
                let sites =
                    erratum::sites(&piece.bytes, relocs.iter().map(|it| (it.offset, it.kind)), address);
                if !sites.is_empty() {
                    end = end.next_multiple_of(4) + DETOUR_BYTES * sites.len() as u64;
                    self.placement.detours.insert(id, sites);
                }
            }
            if end > MAX_SIZE {
                return Err(Error::new("the program does not fit in the address space".into()));
            }
            self.placement.addresses[id] = address;
            if !section.is_zero() {
                self.placement.in_file.push((id, offset_of(address)));
            }
        }
        let file_size = if section.is_zero() { 0 } else { end - start };
        self.record(
            section,
            Extent { address: start, size: end - start, offset: offset_of(start), file_size, align },
        );
        Ok(())
    }

    fn record(&mut self, section: Section, extent: Extent) {
        let end = extent.address + extent.size;
        if section.is_thread_local() {
            let tls = self.placement.layout.tls.get_or_insert(extent);
            tls.size = end - tls.address;
        }
        // Zeroed thread-locals exist only in each thread's copy, unless they lie with the other zeros.
        if section != Section::TlsZero || self.segment.access == Access::Write {
            let segment = &mut self.segment.extent;
            segment.size = end - segment.address;
            if !section.is_zero() {
                segment.file_size = segment.size;
            }
        }
        self.placement.layout.sections.push((section, extent));
    }

    fn start_segment(&mut self, access: Access, align: u64) {
        let (last, page) = (self.segment.extent, self.page_size);
        self.end_segment();
        let file_align = if self.plan.pads_file { page } else { align.min(page) };
        let offset = (last.offset + last.file_size).next_multiple_of(file_align);
        let address = (last.address + last.size).next_multiple_of(align.max(page)) + offset % page;
        self.segment =
            Segment { access, extent: Extent { address, offset, align: page, ..Extent::default() } };
    }

    fn end_segment(&mut self) {
        let extent = self.segment.extent;
        self.placement.file_size = extent.offset + extent.file_size;
        if extent.size > 0 {
            self.placement.layout.segments.push(self.segment);
        }
    }

    fn finish(mut self, options: &Options<'_>) -> Result<Placement, Error> {
        self.end_segment();
        if self.plan.pads_file && self.segment.access == Access::Execute {
            self.placement.file_size = self.placement.file_size.next_multiple_of(self.page_size);
        }
        let end = self.segment.extent.address + self.segment.extent.size;
        if let Some(limit) = options.address_limit.filter(|&limit| end > limit) {
            return Err(Error::new(format!(
                "the program's code and data end at {end:#x}, past {limit:#x}, where linear memory begins"
            )));
        }
        if self.placement.file_size > MAX_FILE_SIZE {
            let size = self.placement.file_size;
            return Err(Error::new(format!(
                "the executable would take {size} bytes; the limit is {MAX_FILE_SIZE}"
            )));
        }
        Ok(self.placement)
    }
}
