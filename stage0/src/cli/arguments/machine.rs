//! The flags that start with `-m`, which say what the processor has. They mean something only once the target is known.

use ir::{Arch, Extension, Extensions};

use super::parser::{Applied, Parser, listed};
use crate::host::Host;
use crate::options::{Cpu, Options};

const HARMLESS: &str = "\
    64 tune=* fpmath=sse red-zone cmodel=small no-avx512* no-avx256-* no-avxvnni* no-avxifma no-avxneconvert no-avx10* \
    omit-leaf-frame-pointer no-omit-leaf-frame-pointer abi=lp64 little-endian outline-atomics no-outline-atomics \
    branch-protection=none asm=att vzeroupper prefer-vector-width=*";
/// Without intrinsics, so that a configure script must find them missing.
const LACKING: &str = "avx512* xop fma4 sse4a";

pub fn flag(parser: &mut Parser, flag: &str) -> Applied {
    let name = flag.strip_prefix("no-").unwrap_or(flag);
    let is_known =
        [Arch::X86_64, Arch::Wasm32].into_iter().any(|arch| Extensions::named(arch, name).is_some());
    match flag.strip_prefix("cpu=") {
        _ if listed(HARMLESS, flag) => {}
        Some(processor) => parser.tuned_processor = Some(processor.into()),
        None if is_known && !listed(LACKING, flag) => parser.extension_flags.push(flag.into()),
        None => return Err("not supported".into()),
    }
    Ok(())
}

pub fn settle(parser: &mut Parser, host: &dyn Host) -> Applied {
    let options = &mut parser.command.options;
    let (target, arch) = (options.target, options.target.arch());
    if let Some(name) = &parser.processor {
        choose_processor(options, name, host)?;
    } else if let Some(name) = parser.tuned_processor.as_ref().filter(|_| arch == Arch::Aarch64) {
        // Code for any processor suits one that the table lacks.
        _ = choose_processor(options, name, host);
    }
    let mut all = options.dialect.extensions | Extensions::of_level(target, options.cpu);
    for flag in &parser.extension_flags {
        match (flag.strip_prefix("no-"), Extensions::named(arch, flag)) {
            (Some("sse" | "sse2"), _) => {
                return Err(format!("'-m{flag}' is not supported: all code for {target} may use that"));
            }
            (Some(name), _) => all = all.without(arch, name),
            (None, Some(named)) => all = all | named,
            (None, None) => return Err(format!("'-m{flag}' does not apply to {target}")),
        }
    }
    let is_ban =
        |flag: &&String| listed("no-bmi no-bmi2 no-lzcnt", flag) && !all.has(arch, &flag["no-".len()..]);
    if let Some(flag) = parser.extension_flags.iter().find(is_ban).filter(|_| all.has(arch, "avx2")) {
        return Err(format!("'-m{flag}' is not supported with AVX2, whose code may use that too"));
    }
    let is_narrowed = !all.contains(Extensions::of_level(target, options.cpu));
    options.forbids_avx = parser.extension_flags.iter().any(|flag| listed("no-avx no-avx2", flag));
    options.cpu = match () {
        () if all.has(Arch::Wasm32, "simd128") => Cpu::Simd128,
        () if arch == Arch::X86_64 && !all.has(arch, "sse4.2") => Cpu::V1,
        () if is_narrowed && options.cpu == Cpu::V3 => Cpu::Baseline,
        () => options.cpu,
    };
    options.dialect.extensions = all;
    Ok(())
}

/// Only a level is a promise about the whole program. A processor's name may be meant for a file whose callers ask first.
fn choose_processor(options: &mut Options, words: &str, host: &dyn Host) -> Applied {
    let (arch, mut parts) = (options.target.arch(), words.split('+'));
    let name = match (parts.next().unwrap_or_default(), arch) {
        (_, Arch::Wasm32) => return Err(format!("'-march={words}' does not apply to {}", options.target)),
        ("native", Arch::X86_64) => host.cpu(),
        ("native", Arch::Aarch64) => "armv8-a",
        (name, _) => name,
    };
    let levels = if arch == Arch::X86_64 { "x86-64-v2, x86-64-v3" } else { "armv8-a" };
    let mut all = Extensions::of_processor(arch, name)
        .ok_or(format!("'-march={words}' is not supported; name a processor, or use {levels} or native"))?;
    for part in parts {
        all = match part.strip_prefix("no") {
            Some("simd" | "fp") => return Err(format!("'-march={words}' is not supported")),
            Some(name) if Extension::named(arch, name).is_some() => all.without(arch, name),
            _ => all | Extensions::named(arch, part).unwrap_or_default(),
        };
    }
    options.cpu = if listed("x86-64-v3 x86-64-v4", name) { Cpu::V3 } else { Cpu::Baseline };
    if arch == Arch::X86_64 && !all.has(arch, "sse4.2") {
        options.cpu = Cpu::V1;
    }
    options.dialect.extensions = all;
    Ok(())
}
