//! The flags that start with `-m`, which say what the processor has.

use ir::{Arch, Target};

use super::parser::{Applied, Parser, listed, set};
use crate::host::Host;
use crate::options::{Cpu, Options};

const HARMLESS: &str = "\
    64 tune=* sse sse2 sse3 ssse3 sse4 sse4.1 sse4.2 popcnt fpmath=sse red-zone cmodel=small no-avx512* \
    no-avx256-* no-avxvnni* no-avxifma no-avxneconvert no-avx10* omit-leaf-frame-pointer no-omit-leaf-frame-pointer \
    abi=lp64 little-endian cpu=* outline-atomics no-outline-atomics branch-protection=none asm=att";

/// What the flags have said, which means something only once the target is known.
#[derive(Default)]
pub struct Machine {
    pub cpu: Option<String>,
    wants_simd128: bool,
}

pub fn flag(parser: &mut Parser, flag: &str) -> Applied {
    match flag {
        "simd128" | "no-simd128" => set(&mut parser.machine.wants_simd128, flag == "simd128"),
        "no-avx" | "no-avx2" => set(&mut parser.command.options.forbids_avx, true),
        _ if listed(HARMLESS, flag) => Ok(()),
        _ => Err("not supported".into()),
    }
}

impl Machine {
    pub fn settle(&self, options: &mut Options, host: &dyn Host) -> Result<(), String> {
        options.cpu = self.cpu.as_ref().map_or(Ok(Cpu::Baseline), |name| cpu(options.target, name, host))?;
        if options.forbids_avx {
            options.cpu = Cpu::Baseline;
        }
        if self.wants_simd128 {
            if options.target.arch() != Arch::Wasm32 {
                return Err(format!("'-msimd128' does not apply to {}", options.target));
            }
            options.cpu = Cpu::Simd128;
        }
        Ok(())
    }
}

fn cpu(target: Target, name: &str, host: &dyn Host) -> Result<Cpu, String> {
    let refuse = |choices| Err(format!("'-march={name}' is not supported; use {choices} or native"));
    match target.arch() {
        Arch::X86_64 => match if name == "native" { host.cpu() } else { name } {
            "x86-64-v2" => Ok(Cpu::Baseline),
            "x86-64-v3" | "x86-64-v4" => Ok(Cpu::V3),
            _ => refuse("x86-64-v2, x86-64-v3"),
        },
        Arch::Aarch64 if matches!(name, "armv8-a" | "native") => Ok(Cpu::Baseline),
        Arch::Aarch64 => refuse("armv8-a"),
        Arch::Wasm32 => Err(format!("'-march={name}' does not apply to {target}")),
    }
}
