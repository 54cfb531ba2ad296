//! The function that finishes instantiation once the memory exists: it sets the globals, makes the
//! tables, copies the active segments and calls the start function.

use ir::{Mem, Sym, Type, Value};

use super::{Instance, record};
use crate::helpers::Helper;
use crate::sections::{Initial, Mode};
use crate::types::{GLOBALS, PAGE_BITS};
use crate::wasm::internal_data;

/// Segments this close are joined, since copying the zeros between them beats starting another copy.
const MAX_GAP: u64 = 32;
const RUN_HEADER_BYTES: usize = 8;

/// Data segments packed for `__wasm_memory_load`: each run is an address, a length and the bytes.
#[derive(Default)]
struct Runs {
    bytes: Vec<u8>,
    count: u32,
    /// Where the last run's header is in `bytes`, and the address at which that run ends.
    last: Option<(usize, u64)>,
}

impl Runs {
    /// The memory is still zero from the address `untouched` on.
    fn add(&mut self, address: u64, contents: &[u8], untouched: u64) {
        let header = match self.last {
            Some((header, end)) if end >= untouched && (end..=end + MAX_GAP).contains(&address) => {
                self.bytes.resize(self.bytes.len() + (address - end) as usize, 0);
                header
            }
            _ => {
                self.count += 1;
                self.bytes.extend_from_slice(&address.to_le_bytes());
                self.bytes.len() - RUN_HEADER_BYTES
            }
        };
        self.bytes.extend_from_slice(contents);
        let length = (self.bytes.len() - header - RUN_HEADER_BYTES) as u32;
        self.bytes[header + 4..header + RUN_HEADER_BYTES].copy_from_slice(&length.to_le_bytes());
        self.last = Some((header, address + contents.len() as u64));
    }
}

impl Instance<'_> {
    pub(super) fn define_initialize(&mut self) -> Sym {
        let sym = self.start_function("initialize".to_owned(), self.adapter_sig);
        self.set_globals();
        self.create_tables();
        self.load_elements();
        self.load_data();
        if let Some(start) = self.wasm.sections.start {
            let function = self.wasm.functions[start as usize];
            let callee = self.builder.sym_addr(function.sym);
            self.builder.call(&self.module.decls, function.sig, callee, &[]);
        }
        self.builder.ret(&[]);
        self.finish_function();
        sym
    }

    fn call(&mut self, helper: Helper, args: &[Value]) {
        self.wasm.helpers.call(helper, args, &self.module.decls, &mut self.builder);
    }

    fn read_global(&mut self, index: u32) -> Value {
        let global = self.wasm.globals[index as usize];
        let address = self.builder.sym_addr(global.sym);
        self.builder.load(global.ty, GLOBALS, address, 0)
    }

    /// The arguments with which `table.init` or `memory.init` copies a whole segment.
    fn whole_segment(&mut self, offset: Initial, contents: Sym, length: usize) -> [Value; 5] {
        let to = match offset {
            Initial::Bits(bits) => self.builder.constant(Type::I32, bits),
            Initial::Global(index) => self.read_global(index),
            Initial::Vector(_) => unreachable!("an offset is an integer"),
        };
        let [from, length] = [0, length as u64].map(|bits| self.builder.constant(Type::I32, bits));
        [to, from, length, self.builder.sym_addr(contents), length]
    }

    fn set_globals(&mut self) {
        for (global, &(_, initial)) in self.wasm.globals.iter().zip(&self.wasm.sections.globals) {
            if let Some(Initial::Global(index)) = initial {
                let (value, address) = (self.read_global(index), self.builder.sym_addr(global.sym));
                self.builder.store(GLOBALS, address, 0, value);
            }
        }
    }

    fn create_tables(&mut self) {
        let mut funcrefs = None;
        for (table, ty) in self.wasm.tables.iter().zip(&self.wasm.sections.tables) {
            if table.constant.is_some() {
                continue;
            }
            let functions = if table.holds_functions {
                let sym = *funcrefs.get_or_insert_with(|| self.define_all_elements());
                self.builder.sym_addr(sym)
            } else {
                self.builder.constant(self.module.decls.target.pointer(), 0)
            };
            let limits = [ty.initial, ty.maximum.unwrap_or(u64::MAX)];
            let [size, maximum] = limits.map(|limit| self.builder.constant(Type::I64, limit));
            let table = self.builder.sym_addr(table.sym);
            self.call(Helper::TableCreate, &[table, size, maximum, functions]);
        }
    }

    /// Completes the passive segments first, since an active one may trap.
    fn load_elements(&mut self) {
        let wasm = self.wasm;
        for (segment, passive) in wasm.sections.elements.iter().zip(&wasm.elements) {
            if let Some(passive) = passive {
                self.complete_references(passive.contents, &segment.contents);
            }
        }
        for (nth, segment) in wasm.sections.elements.iter().enumerate() {
            let Mode::Active { index, offset } = segment.mode else { continue };
            let table = &wasm.tables[index as usize];
            if table.constant.is_none() {
                let sym = internal_data(&mut self.module.decls, format!("elem[{nth}]"));
                self.define_references(sym, &segment.contents);
                self.complete_references(sym, &segment.contents);
                let mut args = vec![self.builder.sym_addr(table.sym)];
                args.extend(self.whole_segment(offset, sym, segment.contents.len()));
                self.call(Helper::TableInit, &args);
            }
        }
    }

    fn complete_references(&mut self, sym: Sym, items: &[Initial]) {
        let offsets = (0..).step_by(self.module.decls.target.pointer().bytes() as usize);
        for (&item, offset) in items.iter().zip(offsets) {
            if let Initial::Global(index) = item {
                let (value, address) = (self.read_global(index), self.builder.sym_addr(sym));
                self.builder.store(Mem::PLAIN, address, offset, value);
            }
        }
    }

    /// A segment that surely fits joins the runs. Any other is copied alone, in its turn.
    fn load_data(&mut self) {
        let sections = &self.wasm.sections;
        let memory_size = sections.memory.map_or(0, |memory| memory.initial << PAGE_BITS);
        let (mut runs, mut untouched) = (Runs::default(), 0);
        for (nth, segment) in sections.data.iter().enumerate() {
            let Mode::Active { offset, .. } = segment.mode else { continue };
            let length = segment.contents.len();
            match offset {
                Initial::Bits(address) if address + length as u64 <= memory_size => {
                    runs.add(address, segment.contents, untouched);
                    untouched = untouched.max(address + length as u64);
                }
                _ => {
                    self.load_runs(std::mem::take(&mut runs));
                    untouched = u64::MAX;
                    let sym = internal_data(&mut self.module.decls, format!("data[{nth}]"));
                    self.module.data.push(record::bytes(sym, segment.contents.to_vec(), false));
                    let args = self.whole_segment(offset, sym, length);
                    self.call(Helper::MemoryInit, &args);
                }
            }
        }
        self.load_runs(runs);
    }

    fn load_runs(&mut self, runs: Runs) {
        if runs.count > 0 {
            let sym = internal_data(&mut self.module.decls, "data");
            self.module.data.push(record::bytes(sym, runs.bytes, false));
            let args = [self.builder.sym_addr(sym), self.builder.constant(Type::I32, runs.count.into())];
            self.call(Helper::MemoryLoad, &args);
        }
    }
}
