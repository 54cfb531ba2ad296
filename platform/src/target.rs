//! The machines that bootlift compiles for, and how C's types are laid out on each.

use std::fmt;
use std::str::FromStr;

use target_lexicon::{Aarch64Architecture, Architecture, Environment, OperatingSystem, Triple};

use crate::{SEED, Type};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Target {
    #[default]
    X86_64Linux,
    Aarch64Linux,
    X86_64Macos,
    Aarch64Macos,
    Wasm32Wasi,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arch {
    X86_64,
    Aarch64,
    Wasm32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    Linux,
    Macos,
    Wasi,
}

impl Arch {
    /// The first part of a triple.
    pub fn name(self) -> &'static str {
        match self {
            Arch::X86_64 => "x86_64",
            Arch::Aarch64 => "aarch64",
            Arch::Wasm32 => "wasm32",
        }
    }
}

impl System {
    /// The last part of a triple.
    pub fn name(self) -> &'static str {
        match self {
            System::Linux => "linux",
            System::Macos => "macos",
            System::Wasi => "wasip1",
        }
    }
}

impl Target {
    pub const ALL: [Target; 5] = [
        Target::X86_64Linux,
        Target::Aarch64Linux,
        Target::X86_64Macos,
        Target::Aarch64Macos,
        Target::Wasm32Wasi,
    ];
    pub const LINUX: [Target; 2] = [Target::X86_64Linux, Target::Aarch64Linux];
    pub const MACOS: [Target; 2] = [Target::X86_64Macos, Target::Aarch64Macos];

    /// Reads a short name such as `x86_64-linux`, or one of its usual long spellings.
    pub fn parse(name: &str) -> Option<Target> {
        let triple =
            Triple::from_str(&name.replace("-macosx", "-darwin").replace("-macos", "-darwin")).ok()?;
        // These have 32-bit pointers on a 64-bit processor.
        if matches!(triple.environment, Environment::Gnux32 | Environment::GnuIlp32) {
            return None;
        }
        let arch = match triple.architecture {
            Architecture::X86_64 => Arch::X86_64,
            Architecture::Aarch64(Aarch64Architecture::Aarch64) => Arch::Aarch64,
            Architecture::Wasm32 => Arch::Wasm32,
            _ => return None,
        };
        let system = match triple.operating_system {
            OperatingSystem::Linux => System::Linux,
            OperatingSystem::Darwin(_) => System::Macos,
            OperatingSystem::Wasi | OperatingSystem::WasiP1 => System::Wasi,
            _ => return None,
        };
        Target::of(arch, system)
    }

    pub fn of(arch: Arch, system: System) -> Option<Target> {
        Target::ALL.into_iter().find(|target| target.parts() == (arch, system))
    }

    #[inline(always)]
    pub fn parts(self) -> (Arch, System) {
        match self {
            Target::X86_64Linux => (Arch::X86_64, System::Linux),
            Target::Aarch64Linux => (Arch::Aarch64, System::Linux),
            Target::X86_64Macos => (Arch::X86_64, System::Macos),
            Target::Aarch64Macos => (Arch::Aarch64, System::Macos),
            Target::Wasm32Wasi => (Arch::Wasm32, System::Wasi),
        }
    }

    /// The target of a compile. A seed refuses all but one, and so holds no code for the others.
    #[inline(always)]
    pub fn settled(self) -> Target {
        match SEED {
            Some(only) => only,
            None => self,
        }
    }

    #[inline(always)]
    pub fn arch(self) -> Arch {
        self.settled().parts().0
    }

    #[inline(always)]
    pub fn system(self) -> System {
        self.settled().parts().1
    }

    /// The processor's name, as the first part of a triple.
    pub fn architecture(self) -> &'static str {
        self.arch().name()
    }

    /// The type of an address, and of `long`.
    #[inline]
    pub fn pointer(self) -> Type {
        if self == Target::Wasm32Wasi { Type::I32 } else { Type::I64 }
    }

    /// The name in C of a symbol as assembly spells it, which on macOS is with an underscore in front.
    pub fn c_name(self, label: &str) -> &str {
        label.strip_prefix('_').filter(|_| self.system() == System::Macos).unwrap_or(label)
    }

    pub fn long_double(self) -> Type {
        match self {
            Target::X86_64Linux | Target::X86_64Macos => Type::F80,
            Target::Aarch64Linux | Target::Wasm32Wasi => Type::F128,
            Target::Aarch64Macos => Type::F64,
        }
    }

    /// Whether the processor keeps every order of memory accesses but that of a store before a load.
    pub fn orders_stores(self) -> bool {
        self.arch() != Arch::Aarch64
    }

    pub fn char_is_signed(self) -> bool {
        self != Target::Aarch64Linux
    }

    pub fn wchar_is_signed(self) -> bool {
        self != Target::Aarch64Linux
    }

    /// Whether the type of a bit-field without a name counts towards the alignment of its record.
    pub fn unnamed_bit_fields_align(self) -> bool {
        self == Target::Aarch64Linux
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (arch, system) = self.parts();
        write!(f, "{}-{}", arch.name(), system.name())
    }
}

#[cfg(test)]
mod tests {
    use super::Target;

    #[test]
    fn narrow_pointers_are_refused() {
        assert_eq!(Target::parse("x86_64-linux-gnu"), Some(Target::X86_64Linux));
        assert_eq!(Target::parse("x86_64-linux-gnux32"), None);
        assert_eq!(Target::parse("aarch64-linux-gnu_ilp32"), None);
    }
}
