//! A module's linear memories, and how each is kept safe.
//!
//! The main memory is the one that WASI and `bootlift_memory` mean. With 32-bit addresses it is the IR's heap
//! region, where guard pages catch what is out of bounds. Any other has its accesses checked, and may move
//! when it grows.

use ir::{Builder, Decls, HeapBase, Linkage, Sym, SymbolKind, Target, Type, Value};
use rustc_hash::FxHashMap;
use wasmparser::{ExternalKind, MemoryType, TypeRef};

use crate::sections::Sections;
use crate::types::{PAGE_BITS, memory};
use crate::wasm::internal_data;
use crate::{Options, import_symbol};

/// Low enough that most offsets still fit in a displacement beside it, and high enough to leave
/// the executable a gigabyte.
const FIXED_HEAP_BASE: u32 = 0x4000_0000;

pub struct Memories {
    /// An array of `struct __wasm_memory`, one for each of `distinct`.
    pub records: Sym,
    /// The main memory comes first. One that is imported twice is here once.
    pub distinct: Vec<Definition>,
    by_index: Vec<Memory>,
}

pub struct Definition {
    pub ty: MemoryType,
    /// The limits that the host gives an import.
    pub import: Option<Sym>,
}

#[derive(Clone, Copy)]
pub struct Memory {
    /// Its place in `Memories::distinct`.
    slot: u32,
    pub is_guarded: bool,
    /// The type of its addresses and sizes.
    pub index_type: Type,
    /// It never has fewer bytes.
    pub least_size: u64,
}

impl Memory {
    pub fn is_main(self) -> bool {
        self.slot == 0
    }

    /// Where its record is in `Memories::records`.
    pub fn record_offset(self) -> u32 {
        self.slot * memory::RECORD_BYTES
    }
}

impl Memories {
    pub fn declare(sections: &Sections, options: &Options, decls: &mut Decls) -> Memories {
        let (mut distinct, slots) = distinct_memories(sections, decls);
        let is_main = |export: &&(_, wasmparser::Export)| {
            (export.1.kind, export.1.name) == (ExternalKind::Memory, "memory")
        };
        let main = sections.exports.iter().find(is_main).map_or(0, |export| slots[export.1.index as usize]);
        if main != 0 {
            distinct.swap(0, main);
        }
        let has_guard = !options.bounds_checks && distinct.first().is_some_and(|main| !main.ty.memory64);
        decls.heap = has_guard.then(|| heap_base(options, decls));
        let describe = |&slot: &usize| {
            let slot = if slot == main {
                0
            } else if slot == 0 {
                main
            } else {
                slot
            };
            let ty = distinct[slot].ty;
            Memory {
                slot: slot as u32,
                is_guarded: has_guard && slot == 0,
                index_type: if ty.memory64 { Type::I64 } else { Type::I32 },
                least_size: ty.initial.saturating_mul(1 << PAGE_BITS),
            }
        };
        let by_index = slots.iter().map(describe).collect();
        let records = internal_data(decls, "memories");
        decls.heap_size = (has_guard && !distinct[0].ty.shared).then_some((records, memory::SIZE));
        let main = distinct.first().filter(|_| has_guard);
        decls.least_heap_size = main.map_or(0, |main| main.ty.initial << PAGE_BITS);
        Memories { records, distinct, by_index }
    }

    #[inline]
    pub fn get(&self, index: u32) -> Memory {
        self.by_index[index as usize]
    }

    /// The address of a memory's record.
    pub fn record(&self, memory: Memory, builder: &mut Builder) -> Value {
        let records = builder.sym_addr(self.records);
        builder.binary_imm(ir::Op::Add, records, memory.record_offset().into())
    }
}

/// Also gives each index's place among them.
fn distinct_memories(sections: &Sections, decls: &mut Decls) -> (Vec<Definition>, Vec<usize>) {
    let (mut distinct, mut slots, mut by_name) = (Vec::new(), Vec::new(), FxHashMap::default());
    for (_, import) in &sections.imports {
        let TypeRef::Memory(ty) = import.ty else { continue };
        let slot = *by_name.entry((import.module, import.name)).or_insert_with(|| {
            let name = import_symbol(import.module, import.name);
            distinct.push(Definition {
                ty,
                import: Some(decls.declare(name, SymbolKind::Data, Linkage::Import)),
            });
            distinct.len() - 1
        });
        // The one memory must suit every import of it.
        let stated = &mut distinct[slot].ty;
        stated.initial = stated.initial.max(ty.initial);
        stated.maximum = stated.maximum.into_iter().chain(ty.maximum).min();
        slots.push(slot);
    }
    for &ty in &sections.memories[slots.len()..] {
        slots.push(distinct.len());
        distinct.push(Definition { ty, import: None });
    }
    (distinct, slots)
}

fn heap_base(options: &Options, decls: &mut Decls) -> HeapBase {
    // Only x86-64 can fold an address into every access.
    if options.position_independent || options.target != Target::X86_64Linux {
        return HeapBase::Variable(decls.declare("bootlift_memory", SymbolKind::Data, Linkage::Import));
    }
    HeapBase::Fixed(FIXED_HEAP_BASE)
}
