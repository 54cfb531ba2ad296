//! The extensions of the instruction sets, as flags, macros and the attribute `target` name them, and the processors that
//! have them.
//!
//! They say which intrinsics a function may call. Of all of them, only SSE4.2 and AVX2 change the code that is generated.

use crate::{Arch, Cpu, Target};

/// Where `cpuid` tells of an extension.
#[derive(Clone, Copy)]
pub struct Probe {
    pub leaf: u32,
    /// `eax` to `edx`, from 0.
    pub register: u8,
    pub bit: u8,
}

pub struct Extension {
    arch: Arch,
    pub name: &'static str,
    /// Empty if there are no intrinsics for it, so that programs take another way.
    pub macros: &'static str,
    implies: &'static str,
    pub probe: Probe,
}

const fn x86(
    name: &'static str,
    macros: &'static str,
    implies: &'static str,
    (leaf, register, bit): (u32, u8, u8),
) -> Extension {
    Extension { arch: Arch::X86_64, name, macros, implies, probe: Probe { leaf, register, bit } }
}

const fn arm(name: &'static str, macros: &'static str, implies: &'static str) -> Extension {
    Extension { arch: Arch::Aarch64, ..x86(name, macros, implies, (0, 0, 0)) }
}

const AMD: u32 = 0x8000_0001;

/// Each stands behind those that it implies.
#[rustfmt::skip]
const ALL: &[Extension] = &[
    x86("cmov", "", "", (1, 3, 15)),
    x86("mmx", "", "", (1, 3, 23)),
    x86("fxsr", "__FXSR__", "", (1, 3, 24)),
    x86("sse", "__SSE__ __SSE_MATH__", "", (1, 3, 25)),
    x86("sse2", "__SSE2__ __SSE2_MATH__", "sse", (1, 3, 26)),
    x86("sse3", "__SSE3__", "sse2", (1, 2, 0)),
    x86("ssse3", "__SSSE3__", "sse3", (1, 2, 9)),
    x86("sse4.1", "__SSE4_1__", "ssse3", (1, 2, 19)),
    x86("popcnt", "__POPCNT__", "", (1, 2, 23)),
    x86("crc32", "__CRC32__", "", (1, 2, 20)),
    x86("sse4.2", "__SSE4_2__", "sse4.1 popcnt crc32", (1, 2, 20)),
    x86("cx16", "", "", (1, 2, 13)),
    x86("sahf", "", "", (AMD, 2, 0)),
    x86("xsave", "__XSAVE__", "", (1, 2, 26)),
    x86("avx", "__AVX__", "sse4.2 xsave", (1, 2, 28)),
    x86("avx2", "__AVX2__", "avx", (7, 1, 5)),
    x86("fma", "__FMA__", "avx", (1, 2, 12)),
    x86("f16c", "__F16C__", "avx", (1, 2, 29)),
    x86("bmi", "__BMI__", "", (7, 1, 3)),
    x86("bmi2", "__BMI2__", "", (7, 1, 8)),
    x86("lzcnt", "__LZCNT__", "", (AMD, 2, 5)),
    x86("abm", "", "lzcnt popcnt", (AMD, 2, 5)),
    x86("movbe", "__MOVBE__", "", (1, 2, 22)),
    x86("adx", "__ADX__", "", (7, 1, 19)),
    x86("aes", "__AES__", "sse2", (1, 2, 25)),
    x86("pclmul", "__PCLMUL__", "sse2", (1, 2, 1)),
    x86("sha", "__SHA__", "sse2", (7, 1, 29)),
    x86("rdrnd", "__RDRND__", "", (1, 2, 30)),
    x86("rdseed", "__RDSEED__", "", (7, 1, 18)),
    x86("prfchw", "__PRFCHW__", "", (AMD, 2, 8)),
    x86("vaes", "__VAES__", "avx2 aes", (7, 2, 9)),
    x86("vpclmulqdq", "__VPCLMULQDQ__", "avx2 pclmul", (7, 2, 10)),
    x86("gfni", "__GFNI__", "sse2", (7, 2, 8)),
    x86("sse4a", "", "sse3", (AMD, 2, 6)),
    x86("fma4", "", "avx", (AMD, 2, 16)),
    x86("xop", "", "fma4", (AMD, 2, 11)),
    x86("avx512f", "", "avx2 fma f16c", (7, 1, 16)),
    x86("avx512dq", "", "avx512f", (7, 1, 17)),
    x86("avx512ifma", "", "avx512f", (7, 1, 21)),
    x86("avx512pf", "", "avx512f", (7, 1, 26)),
    x86("avx512er", "", "avx512f", (7, 1, 27)),
    x86("avx512cd", "", "avx512f", (7, 1, 28)),
    x86("avx512bw", "", "avx512f", (7, 1, 30)),
    x86("avx512vl", "", "avx512f", (7, 1, 31)),
    x86("avx512vbmi", "", "avx512bw", (7, 2, 1)),
    x86("avx512vbmi2", "", "avx512bw", (7, 2, 6)),
    x86("avx512vnni", "", "avx512f", (7, 2, 11)),
    x86("avx512bitalg", "", "avx512bw", (7, 2, 12)),
    x86("avx512vpopcntdq", "", "avx512f", (7, 2, 14)),
    arm("simd", "__ARM_NEON __ARM_FEATURE_FMA", ""),
    arm("crc", "__ARM_FEATURE_CRC32", ""),
    arm("aes", "__ARM_FEATURE_AES", "simd"),
    arm("sha2", "__ARM_FEATURE_SHA2", "simd"),
    arm("crypto", "__ARM_FEATURE_CRYPTO", "aes sha2"),
    arm("sha3", "__ARM_FEATURE_SHA3 __ARM_FEATURE_SHA512", "sha2"),
    arm("dotprod", "__ARM_FEATURE_DOTPROD", "simd"),
    arm("rdma", "__ARM_FEATURE_QRDMX", "simd"),
    arm("i8mm", "__ARM_FEATURE_MATMUL_INT8", "simd"),
    arm("lse", "__ARM_FEATURE_ATOMICS", ""),
    Extension { arch: Arch::Wasm32, ..arm("simd128", "__wasm_simd128__", "") },
];

/// Names of processors, the one that they add to, and what they add.
#[rustfmt::skip]
const PROCESSORS: &[(Arch, &str, &str, &str)] = &[
    (Arch::X86_64, "x86-64 k8 opteron athlon64 athlon-fx", "", "cmov mmx fxsr sse2"),
    (Arch::X86_64, "nocona k8-sse3 opteron-sse3 athlon64-sse3", "x86-64", "sse3"),
    (Arch::X86_64, "amdfam10 barcelona", "nocona", "abm"),
    (Arch::X86_64, "core2 btver1", "x86-64", "ssse3 cx16 sahf"),
    (Arch::X86_64, "atom bonnell", "core2", "movbe"),
    (Arch::X86_64, "x86-64-v2 nehalem corei7", "core2", "sse4.2"),
    (Arch::X86_64, "westmere", "x86-64-v2", "pclmul"),
    (Arch::X86_64, "silvermont slm", "westmere", "movbe rdrnd"),
    (Arch::X86_64, "goldmont goldmont-plus tremont", "westmere", "aes sha rdrnd rdseed xsave movbe"),
    (Arch::X86_64, "sandybridge corei7-avx bdver1", "westmere", "avx"),
    (Arch::X86_64, "btver2", "sandybridge", "aes f16c bmi lzcnt movbe"),
    (Arch::X86_64, "ivybridge core-avx-i", "sandybridge", "f16c rdrnd"),
    (Arch::X86_64, "bdver2 bdver3", "sandybridge", "aes f16c fma bmi lzcnt"),
    (Arch::X86_64, "x86-64-v3", "x86-64-v2", "avx2 fma f16c bmi bmi2 lzcnt movbe"),
    (Arch::X86_64, "x86-64-v4", "x86-64-v3", "avx512bw avx512cd avx512dq avx512vl"),
    (Arch::X86_64, "haswell core-avx2 bdver4", "x86-64-v3", "pclmul rdrnd"),
    (Arch::X86_64, "broadwell", "haswell", "adx rdseed prfchw"),
    (Arch::X86_64, "skylake skylake-avx512 cascadelake cooperlake knl knm", "broadwell", "aes"),
    (Arch::X86_64, "cannonlake znver1 znver2", "skylake", "sha"),
    (Arch::X86_64, "znver3", "znver1", "vaes vpclmulqdq"),
    (Arch::X86_64, "icelake-client icelake-server tigerlake rocketlake alderlake raptorlake meteorlake arrowlake \
        sapphirerapids emeraldrapids graniterapids sierraforest znver4 znver5", "znver3", "gfni"),
    (Arch::Aarch64, "armv8-a generic", "", "simd"),
    (Arch::Aarch64, "cortex-a35 cortex-a53 cortex-a57 cortex-a72 cortex-a73", "armv8-a", "crc"),
    (Arch::Aarch64, "armv8.1-a armv8.2-a armv8.3-a", "armv8-a", "crc lse rdma"),
    (Arch::Aarch64, "armv8.4-a armv8.5-a armv9-a cortex-a55 cortex-a75 cortex-a76 cortex-a77 cortex-a78 cortex-x1 \
        neoverse-n1", "armv8.1-a", "dotprod"),
    (Arch::Aarch64, "armv8.6-a armv8.7-a armv8.8-a armv9.1-a armv9.2-a neoverse-v1 neoverse-v2 neoverse-n2", "armv8.4-a", "i8mm"),
    (Arch::Aarch64, "apple-m1 apple-m2 apple-m3", "armv8.4-a", "crypto sha3"),
];

/// A set of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extensions(pub u64);

impl std::ops::BitOr for Extensions {
    type Output = Extensions;

    fn bitor(self, other: Extensions) -> Extensions {
        Extensions(self.0 | other.0)
    }
}

impl Extension {
    pub fn named(arch: Arch, name: &str) -> Option<&'static Extension> {
        ALL.iter().find(|it| (it.arch, it.name) == (arch, name))
    }
}

impl Extensions {
    const SSE42: u64 = 1 << 10;
    const AVX: u64 = 1 << 14;
    const AVX2: u64 = 1 << 15;
    /// In those of a function: it has no more than it names itself, whatever the file's flags allow.
    const ALONE: u64 = 1 << 63;

    /// One, with all that it implies.
    pub fn named(arch: Arch, name: &str) -> Option<Extensions> {
        let name = if name == "sse4" { "sse4.2" } else { name };
        let at = ALL.iter().position(|it| (it.arch, it.name) == (arch, name))?;
        Some(Extensions(1 << at) | Extensions::listed(arch, ALL[at].implies))
    }

    fn listed(arch: Arch, names: &str) -> Extensions {
        names
            .split_whitespace()
            .filter_map(|name| Extensions::named(arch, name))
            .fold(Extensions(0), |all, it| all | it)
    }

    pub fn of_processor(arch: Arch, name: &str) -> Option<Extensions> {
        let &(_, _, base, added) =
            PROCESSORS.iter().find(|it| it.0 == arch && it.1.split_whitespace().any(|it| it == name))?;
        Some(Extensions::of_processor(arch, base).unwrap_or_default() | Extensions::listed(arch, added))
    }

    /// What code for a target and a level may always use.
    pub fn of_level(target: Target, cpu: Cpu) -> Extensions {
        let name = match (target, cpu) {
            (_, Cpu::Simd128) => return Extensions::listed(Arch::Wasm32, "simd128"),
            (Target::Aarch64Macos, _) => "apple-m1",
            (Target::Aarch64Linux, _) => "armv8-a",
            (_, Cpu::V1) => "x86-64",
            (_, Cpu::V3) => "x86-64-v3",
            _ => "x86-64-v2",
        };
        Extensions::of_processor(target.arch(), name).unwrap_or_default()
    }

    /// Without the one of this name, and all that imply it.
    pub fn without(self, arch: Arch, name: &str) -> Extensions {
        let implies = |it: &Extension| Extensions::named(arch, it.name).is_some_and(|it| it.has(arch, name));
        Extensions(
            ALL.iter().zip(0..).filter(|(it, _)| implies(it)).fold(self.0, |all, (_, at)| all & !(1 << at)),
        )
    }

    pub fn contains(self, others: Extensions) -> bool {
        self | others == self
    }

    pub fn has(self, arch: Arch, name: &str) -> bool {
        Extensions::named(arch, name).is_some_and(|it| self.contains(it))
    }

    #[inline]
    pub fn has_avx(self) -> bool {
        self.0 & Extensions::AVX != 0
    }

    /// What a function may use that asks for `own`, in a file that may use these.
    #[inline]
    pub fn for_function(self, own: Extensions) -> Extensions {
        if own.0 & Extensions::ALONE != 0 { Extensions(own.0 & !Extensions::ALONE) } else { self | own }
    }

    pub fn iter(self) -> impl Iterator<Item = &'static Extension> {
        ALL.iter().zip(0..).filter(move |(_, at)| self.0 >> at & 1 != 0).map(|it| it.0)
    }

    /// The level of a function that has these, in a program of the level `cpu`. Every processor with AVX2 has the rest
    /// of `x86-64-v3`.
    #[inline]
    pub fn raise(self, cpu: Cpu) -> Cpu {
        match cpu {
            _ if self.0 & Extensions::AVX2 != 0 => Cpu::V3,
            Cpu::V1 if self.0 & Extensions::SSE42 != 0 => Cpu::Baseline,
            _ => cpu,
        }
    }

    /// Adds what the attribute or the pragma `target` allows, such as `avx2,fma` or `arch=armv8-a+crc`. Words that only
    /// tune, or that name what is never used, change nothing. Gives a word that forbids what any function may use.
    pub fn add_target(&mut self, arch: Arch, words: &str) -> Result<(), String> {
        for word in words.split([',', '+', '"', '(', ')', ' ']) {
            if matches!(
                word,
                "general-regs-only" | "nofp" | "nosimd" | "no-80387" | "no-popcnt" | "strict-align"
            ) || word.starts_with("no-ss")
            {
                return Err(format!("the target '{word}' is not supported"));
            }
            let processor = word
                .strip_prefix("arch=")
                .or(word.strip_prefix("cpu="))
                .and_then(|it| Extensions::of_processor(arch, it));
            if processor.is_some() || ["no-avx", "no-avx2", "no-bmi", "no-bmi2", "no-lzcnt"].contains(&word) {
                self.0 |= Extensions::ALONE;
            }
            *self = *self | processor.or(Extensions::named(arch, word)).unwrap_or_default();
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tables_name_what_exists() {
        assert!(
            ALL.len() < 64
                && ALL[Extensions::AVX.ilog2() as usize].name == "avx"
                && ALL[Extensions::AVX2.ilog2() as usize].name == "avx2"
        );
        assert_eq!(ALL[Extensions::SSE42.ilog2() as usize].name, "sse4.2");
        let lists =
            ALL.iter().map(|it| (it.arch, it.implies)).chain(PROCESSORS.iter().map(|it| (it.0, it.3)));
        for (arch, list) in lists {
            list.split_whitespace()
                .for_each(|name| assert!(Extension::named(arch, name).is_some(), "{name}"));
        }
        assert!(
            PROCESSORS.iter().all(|it| it.2.is_empty() || Extensions::of_processor(it.0, it.2).is_some())
        );
    }
}
