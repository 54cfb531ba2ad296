//! Runs compiled functions in this process, once iced-x86 has decoded them.

pub use bootlift_backend_x64::Backend;
use codegen::{Cpu, Options};
use iced_x86::Decoder;
use ir::Target;
use memmap2::MmapMut;

use crate::operations::Trial;

pub const TARGET: Target = Target::X86_64Linux;

pub fn variants(options: Options) -> Vec<Options> {
    let has_v3 = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi2");
    [options, Options { cpu: Cpu::V1, ..options }]
        .into_iter()
        .chain(has_v3.then_some(Options { cpu: Cpu::V3, ..options }))
        .collect()
}

/// The address of a function that does nothing.
pub fn empty_function() -> u64 {
    extern "C" fn nothing() {}
    nothing as *const () as u64
}

/// The result for each input of each trial.
pub fn run(trials: &[Trial]) -> Vec<u64> {
    let mut results = Vec::new();
    for Trial { code, inputs } in trials {
        let decoder = Decoder::new(64, &code.bytes[..code.text_size as usize], 0);
        assert!(decoder.into_iter().all(|inst| !inst.is_invalid()));
        let mut memory = MmapMut::map_anon(code.bytes.len()).unwrap();
        memory.copy_from_slice(&code.bytes);
        let memory = memory.make_exec().unwrap();
        // SAFETY: the mapping holds a function of this signature that needs no relocation.
        let function: extern "C" fn(&mut [u64; 2]) -> u64 = unsafe { std::mem::transmute(memory.as_ptr()) };
        results.extend(inputs.iter().copied().map(|mut input| function(&mut input)));
    }
    results
}
