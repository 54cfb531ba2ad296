//! Puts compiled bodies into an [`Image`], and patches what refers to them.
//!
//! A *site* is a call, or a word of a constant table, that leads to a body's stub. Once the body is installed its
//! sites are due, and when they are patched the code is the same as in an executable. That is done in batches, since
//! each page costs two changes of protection. A table that the program may change keeps the stub, which is patched to
//! be one jump.

use std::io;

use codegen::Reloc;
use link::{RelocKind, erratum};
use rustc_hash::FxHashMap;

use super::image::Image;
use super::layout::{
    BOOKS, BOOKS_BYTES, BOOKS_END, CODE, CODE_BYTES, CODE_END, FUNCTION_ENTRY, WORD, address_of, stub,
};
use super::stubs::{BRANCH, STUB_FIELD, far_jump};
use crate::driver::on_demand::{Bodies, FUNCTION_TABLE_WORD, Function, Referent};
use crate::host::guest::PerfMap;

/// Sites this close are patched under one change of protection.
const MAX_GAP: usize = 256 << 10;
const POINTER: (RelocKind, i32) = (RelocKind::Abs64, 0);
const FAR_JUMP_ALIGN: usize = 16;

pub struct Installer<'a> {
    bodies: &'a Bodies<'a>,
    /// Each with the address that it is to get.
    due: Vec<(usize, usize)>,
    /// By the address that they lead to.
    far_jumps: FxHashMap<usize, usize>,
    perf_map: Option<PerfMap>,
}

/// Takes room behind the address that is kept at `end`.
fn reserve(image: &mut Image, end: usize, limit: usize, size: usize, align: usize) -> io::Result<usize> {
    let start = image.get(end).next_multiple_of(align);
    if start + size > limit {
        return Err(io::Error::other(
            "it has more code than can be compiled on demand; give --compile=first",
        ));
    }
    image.set(end, start + size);
    Ok(start)
}

fn reserve_code(image: &mut Image, size: usize, align: usize) -> io::Result<usize> {
    reserve(image, CODE_END, CODE + CODE_BYTES, size, align)
}

fn reserve_words(image: &mut Image, size: usize) -> io::Result<usize> {
    reserve(image, BOOKS_END, BOOKS + BOOKS_BYTES, size, WORD)
}

/// A body's sites are a list, in which each has its address and the next one.
fn add_site(image: &mut Image, body: usize, site: usize) -> io::Result<()> {
    let (first, node) = (image.layout().first_site_of(body), reserve_words(image, 2 * WORD)?);
    image.set(node, site);
    image.set(node + WORD, image.get(first));
    image.set(first, node);
    Ok(())
}

/// For an image with no body compiled yet.
pub fn add_sites_of_tables(image: &mut Image, bodies: &Bodies) -> io::Result<()> {
    let mut pointers = bodies.constant_pointers();
    pointers.try_for_each(|(word, offset, body)| add_site(image, body, image.listed(word) + offset as usize))
}

impl<'a> Installer<'a> {
    pub fn new(bodies: &'a Bodies<'a>, perf_map: Option<PerfMap>) -> Installer<'a> {
        Installer { bodies, due: Vec::new(), far_jumps: FxHashMap::default(), perf_map }
    }

    pub fn install(&mut self, image: &mut Image, body: usize, function: Function) -> io::Result<()> {
        let Function { mut code, name } = function;
        let start = reserve_code(image, code.bytes.len(), code.align as usize)?;
        let fields = code.relocs.iter().map(|reloc| (reloc.offset, reloc.kind));
        let hazards = if cfg!(target_arch = "aarch64") {
            erratum::sites(&code.bytes, fields, start as u64)
        } else {
            Vec::new()
        };
        reserve_code(image, hazards.len() * erratum::DETOUR_BYTES as usize, WORD)?;
        image.set(address_of(body), start);
        for reloc in &code.relocs {
            let offset = reloc.offset as usize;
            self.relocate(image, reloc, &mut code.bytes[offset..], start + offset)?;
        }
        for at in hazards {
            erratum::append_detour(&mut code.bytes, at as usize, start as u64 + at).expect("it is close by");
        }
        image.memory.write(start, &code.bytes)?;
        add_to_function_table(image, start, code.text_size as usize, &name)?;
        if let Some(map) = &mut self.perf_map {
            map.add(start, code.text_size as usize, &name);
        }

        self.due.push((stub(body) + STUB_FIELD, start));
        let mut node = image.get(image.layout().first_site_of(body));
        while node != 0 {
            self.due.push((image.get(node), start));
            node = image.get(node + WORD);
        }
        Ok(())
    }

    fn relocate(&mut self, image: &mut Image, reloc: &Reloc, field: &mut [u8], at: usize) -> io::Result<()> {
        let target = match self.bodies.referent(reloc.sym) {
            Referent::Word(word) if reloc.kind.is_branch() => self.within_reach(image, image.listed(word))?,
            Referent::Word(word) => image.listed(word),
            Referent::Body(body) => match image.get(address_of(body)) {
                0 if reloc.kind.is_branch() => add_site(image, body, at).map(|()| stub(body))?,
                0 => stub(body),
                address => address,
            },
        };
        fill(field, (reloc.kind, reloc.addend), at, target);
        Ok(())
    }

    fn within_reach(&mut self, image: &mut Image, target: usize) -> io::Result<usize> {
        if let Some(&known) = self.far_jumps.get(&target) {
            return Ok(known);
        }
        let Some(jump) = far_jump(target) else { return Ok(target) };
        let start = reserve_code(image, jump.len(), FAR_JUMP_ALIGN)?;
        image.memory.write(start, &jump)?;
        self.far_jumps.insert(target, start);
        Ok(start)
    }

    pub fn patch(&mut self, image: &mut Image) -> io::Result<()> {
        let mut due = std::mem::take(&mut self.due);
        due.sort_unstable();
        let region = |site| image.memory.region_at(site).address;
        let runs = due.chunk_by(|a, b| b.0 - a.0 <= MAX_GAP && region(a.0) == region(b.0));
        for run in runs.collect::<Vec<_>>() {
            let (first, last) = (run[0].0, run[run.len() - 1].0);
            let kind = if first < CODE { POINTER } else { BRANCH };
            image.memory.change(first..last + kind.0.width() as usize, |bytes| {
                run.iter().for_each(|&(site, target)| fill(&mut bytes[site - first..], kind, site, target));
            })?;
        }
        Ok(())
    }
}

fn fill(field: &mut [u8], (kind, addend): (RelocKind, i32), at: usize, target: usize) {
    let fits = target != 0 && kind.fill(field, at as u64, (target as u64).wrapping_add_signed(addend.into()));
    assert!(fits, "the layout keeps {target:#x} within the reach of {at:#x}");
}

/// Bodies are installed at rising addresses, so the table stays sorted.
fn add_to_function_table(image: &mut Image, start: usize, size: usize, name: &str) -> io::Result<()> {
    let (layout, origin) = (image.layout(), image.listed(FUNCTION_TABLE_WORD));
    let text = reserve_words(image, name.len() + 1)?;
    image.put(text, name.as_bytes());
    let count = image.get(layout.function_table());
    for (nth, value) in [start - origin, size, text - origin].into_iter().enumerate() {
        image.set(layout.function_entry(count) + WORD * nth, value);
    }
    image.set(layout.function_table(), count + 1);
    Ok(())
}

/// Names the runtime's functions too, since they belong to no file either.
pub fn start_perf_map(image: &Image) -> io::Result<PerfMap> {
    let (mut map, table) = (PerfMap::create()?, image.listed(FUNCTION_TABLE_WORD));
    let region = image.memory.region_at(table);
    for entry in (0..image.get(table)).map(|nth| table + WORD + FUNCTION_ENTRY * nth) {
        let [start, size, name] = [0, 1, 2].map(|nth| image.get(entry + WORD * nth));
        let name = image.memory.bytes(table + name..region.address + region.size);
        let name = std::ffi::CStr::from_bytes_until_nul(name).unwrap_or_default().to_string_lossy();
        map.add(table.wrapping_add_signed(start as i32 as isize), size, &name);
    }
    Ok(map)
}
