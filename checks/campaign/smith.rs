//! For each line of stdin, which is a seed, prints the text of one module from wasm-smith.
//!
//! Each seed turns off some features and kinds of instruction, so that the rest come close together. Nothing here
//! makes a module terminate or be deterministic: `liven.py` does that.

use std::error::Error;
use std::io::{self, Write};

use arbitrary::Unstructured;
use fastrand::Rng;
use wasm_smith::{Config, InstructionKind, InstructionKinds, Module};

/// More than any module uses up.
const ENTROPY_BYTES: usize = 1 << 15;
/// Small and stated limits make growth fail at the same point in every engine.
const MEMORY_BYTES: u64 = 4 << 16;
const TABLE_ELEMENTS: u64 = 40;

fn instruction_kinds(random: &mut Rng) -> InstructionKinds {
    use InstructionKind::{Control, Memory, Numeric, Parametric, Reference, Table, Variable, Vector};
    let mut kinds = vec![Numeric, Vector, Variable, Parametric];
    kinds.extend([Control, Memory, Reference, Table].into_iter().filter(|_| random.u8(..4) != 0));
    InstructionKinds::new(&kinds)
}

fn config(random: &mut Rng) -> Config {
    Config {
        allowed_instructions: instruction_kinds(random),
        allow_floats: random.u8(..4) != 0,
        allow_start_export: false,
        simd_enabled: random.u8(..3) != 0,
        exceptions_enabled: random.bool(),
        memory64_enabled: random.bool(),
        tail_call_enabled: random.bool(),
        threads_enabled: random.u8(..3) == 0,
        compact_imports_enabled: false,
        gc_enabled: false,
        wide_arithmetic_enabled: false,
        max_imports: 0,
        max_exports: 0,
        min_types: 3,
        max_types: 6,
        min_funcs: 3,
        max_funcs: 5,
        max_instructions: random.usize(30..250),
        min_globals: 2,
        max_globals: 8,
        min_memories: random.u32(1..3),
        max_memories: 3,
        max_memory32_bytes: MEMORY_BYTES,
        max_memory64_bytes: MEMORY_BYTES.into(),
        memory_max_size_required: true,
        max_tables: 3,
        max_table_elements: TABLE_ELEMENTS,
        table_max_size_required: true,
        max_data_segments: 4,
        max_element_segments: 4,
        max_elements: 8,
        max_tags: 3,
        const_expr_fuel: 8,
        ..Config::default()
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut output = io::stdout().lock();
    let mut entropy = vec![0; ENTROPY_BYTES];
    for line in io::stdin().lines() {
        let mut random = Rng::with_seed(line?.parse()?);
        random.fill(&mut entropy);
        let module = Module::new(config(&mut random), &mut Unstructured::new(&entropy))?;
        output.write_all(wasmprinter::print_bytes(module.to_bytes())?.as_bytes())?;
        output.flush()?;
    }
    Ok(())
}
