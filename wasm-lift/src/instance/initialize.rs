//! The function that finishes instantiation once the memory exists: it sets the globals, makes the
//! tables, copies the active segments and calls the start function.

use ir::{Linkage, Mem, Param, Signature, Sym, SymbolKind, Type, Value};

use super::{Instance, record};
use crate::Role;
use crate::constants::Initial;
use crate::helpers::Helper;
use crate::sections::Mode;
use crate::translate::{table_operand, widen};
use crate::types::{GLOBALS, element, function_reference};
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
        self.prepare_wasi();
        self.compute_constants();
        self.set_globals();
        self.create_tables();
        self.prepare_exceptions();
        self.load_elements();
        self.load_data();
        if let Some(start) = self.wasm.sections.start {
            let (callee, ty) = (self.code_of(start), self.wasm.functions[start as usize].ty);
            self.builder.call(&self.module.decls, self.wasm.types[ty as usize].1, callee, &[]);
        }
        self.name_working_folder();
        self.builder.ret(&[]);
        self.finish_function();
        sym
    }

    /// A body that is compiled on demand may lie beyond the reach of a call by name.
    fn code_of(&mut self, function: u32) -> Value {
        if !self.wasm.options.is_on_demand {
            return self.builder.sym_addr(self.code[function as usize].expect("it is referable"));
        }
        let funcrefs = self.builder.sym_addr(self.wasm.funcrefs);
        let offset = (function_reference(function) << element::SIZE_BITS) as i32 + element::ADDRESS;
        self.builder.load(self.module.decls.target.pointer(), Mem::PLAIN, funcrefs, offset)
    }

    fn call(&mut self, helper: Helper, args: &[Value]) {
        self.wasm.helpers.call(helper, args, &self.module.decls, &mut self.builder);
    }

    /// A command's `main` does this itself.
    fn prepare_wasi(&mut self) {
        if self.wasm.options.role == Role::Embedded && self.wasm.uses_wasi() {
            let decls = &mut self.module.decls;
            let sig = decls.intern_sig(&Signature::default());
            let callee =
                self.builder.sym_addr(decls.declare("__wasi_prepare", SymbolKind::Func, Linkage::Import));
            self.builder.call(decls, sig, callee, &[]);
        }
    }

    /// The name goes at the top of the module's stack, the only place that no allocator of its own hands out.
    fn name_working_folder(&mut self) {
        let Some(folder) = self.wasm.adapted_paths().and_then(|paths| paths.working_folder) else { return };
        let decls = &mut self.module.decls;
        let params = vec![Param::Value(Type::I32); 2];
        let sig = decls.intern_sig(&Signature { params, results: vec![Type::I32], ..Signature::default() });
        let callee = decls.declare("__wasi_name_folder", SymbolKind::Func, Linkage::Import);
        let callee = self.builder.sym_addr(callee);
        let stack_pointer = self.builder.sym_addr(self.wasm.globals[folder.stack_pointer as usize].sym);
        let top = self.builder.load(Type::I32, GLOBALS, stack_pointer, 0);
        let variable = self.builder.constant(Type::I32, folder.address.into());
        let lowered = self.builder.call(decls, sig, callee, &[variable, top]);
        self.builder.store(GLOBALS, stack_pointer, 0, lowered);
    }

    fn value_of(&mut self, initial: Initial, ty: Type) -> Value {
        match initial {
            Initial::Bits(bits) => self.builder.constant(ty, bits),
            Initial::Vector(bytes) => self.builder.func.wide_constant(ty, u128::from_le_bytes(bytes)),
            Initial::Global(index) => {
                let address = self.builder.sym_addr(self.wasm.globals[index as usize].sym);
                self.builder.load(ty, GLOBALS, address, 0)
            }
            Initial::Computed(index) => self.computed[index as usize],
        }
    }

    fn compute_constants(&mut self) {
        for computation in &self.wasm.sections.computations {
            let [a, b] = computation.operands.map(|operand| self.value_of(operand, computation.ty));
            self.computed.push(self.builder.binary(computation.op, a, b));
        }
    }

    /// The arguments with which `table.init` or `memory.init` copies a whole segment into `target`.
    fn whole_segment(&mut self, target: Value, to: Value, contents: Sym, length: usize) -> [Value; 6] {
        let [from, length] = [0, length as u64].map(|bits| self.builder.constant(Type::I32, bits));
        [target, to, from, length, self.builder.sym_addr(contents), length]
    }

    fn set_globals(&mut self) {
        for (global, &(_, initial)) in self.wasm.globals.iter().zip(&self.wasm.sections.globals) {
            if let Some(initial @ (Initial::Global(_) | Initial::Computed(_))) = initial {
                let (value, address) = (self.value_of(initial, global.ty), self.builder.sym_addr(global.sym));
                self.builder.store(GLOBALS, address, 0, value);
            }
        }
    }

    fn create_tables(&mut self) {
        let (wasm, pointer) = (self.wasm, self.module.decls.target.pointer());
        for ((table, ty), &fill) in
            wasm.tables.iter().zip(&wasm.sections.tables).zip(&wasm.sections.table_fills)
        {
            if table.constant.is_some() {
                continue;
            }
            let functions = match table.holds_functions {
                true => self.builder.sym_addr(wasm.funcrefs),
                false => self.builder.constant(pointer, 0),
            };
            let limits = [ty.initial, ty.maximum.unwrap_or(u64::MAX)];
            let [size, maximum] = limits.map(|limit| self.builder.constant(Type::I64, limit));
            let table = self.builder.sym_addr(table.sym);
            self.call(Helper::TableCreate, &[table, size, maximum, functions]);
            if fill != Initial::Bits(0) {
                let [start, count] = [0, ty.initial].map(|bits| self.builder.constant(Type::I32, bits));
                let value = self.value_of(fill, pointer);
                self.call(Helper::TableFill, &[table, start, value, count]);
            }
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
                let to = self.value_of(offset, wasm.table_index_type(index));
                let (to, table) = (table_operand(&mut self.builder, to), self.builder.sym_addr(table.sym));
                let args = self.whole_segment(table, to, sym, segment.contents.len());
                self.call(Helper::TableInit, &args);
            }
        }
    }

    fn complete_references(&mut self, sym: Sym, items: &[Initial]) {
        let pointer = self.module.decls.target.pointer();
        for (&item, offset) in items.iter().zip((0..).step_by(pointer.bytes() as usize)) {
            if let Initial::Global(_) = item {
                let (value, address) = (self.value_of(item, pointer), self.builder.sym_addr(sym));
                self.builder.store(Mem::PLAIN, address, offset, value);
            }
        }
    }

    /// A segment that surely fits the main memory joins the runs. Any other is copied alone, in its turn.
    fn load_data(&mut self) {
        let sections = &self.wasm.sections;
        let (mut runs, mut untouched) = (Runs::default(), 0);
        for (nth, segment) in sections.data.iter().enumerate() {
            let Mode::Active { index, offset } = segment.mode else { continue };
            let (memory, length) = (self.wasm.memories.get(index), segment.contents.len());
            let room = memory.least_size.min(u32::MAX.into());
            match offset {
                Initial::Bits(address)
                    if memory.is_main() && address.saturating_add(length as u64) <= room =>
                {
                    runs.add(address, segment.contents, untouched);
                    untouched = untouched.max(address + length as u64);
                }
                _ => {
                    self.load_runs(std::mem::take(&mut runs));
                    untouched = u64::MAX;
                    let sym = internal_data(&mut self.module.decls, format!("data[{nth}]"));
                    self.module.data.push(record::bytes(sym, segment.contents.to_vec(), false));
                    let to = self.value_of(offset, memory.index_type);
                    let to = widen(&mut self.builder, to);
                    let target = self.wasm.memories.record(memory, &mut self.builder);
                    let args = self.whole_segment(target, to, sym, length);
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
