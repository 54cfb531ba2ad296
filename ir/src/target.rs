//! The machines that bootlift compiles for, and how C's types are laid out on each.

use std::fmt;
use std::str::FromStr;

use target_lexicon::{Aarch64Architecture, Architecture, OperatingSystem, Triple};

use crate::Type;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Target {
    #[default]
    X86_64Linux,
    Aarch64Linux,
}

impl Target {
    pub const ALL: [Target; 2] = [Target::X86_64Linux, Target::Aarch64Linux];

    /// Reads a short name such as `x86_64-linux`, or one of its usual long spellings.
    pub fn parse(name: &str) -> Option<Target> {
        let triple = Triple::from_str(name).ok()?;
        match (triple.architecture, triple.operating_system) {
            (Architecture::X86_64, OperatingSystem::Linux) => Some(Target::X86_64Linux),
            (Architecture::Aarch64(Aarch64Architecture::Aarch64), OperatingSystem::Linux) => {
                Some(Target::Aarch64Linux)
            }
            _ => None,
        }
    }

    /// The processor's name, as the first part of a triple.
    pub fn architecture(self) -> &'static str {
        match self {
            Target::X86_64Linux => "x86_64",
            Target::Aarch64Linux => "aarch64",
        }
    }

    /// The type of an address.
    pub fn pointer(self) -> Type {
        Type::I64
    }

    pub fn long_double(self) -> Type {
        match self {
            Target::X86_64Linux => Type::F80,
            Target::Aarch64Linux => Type::F128,
        }
    }

    /// Whether the processor keeps every order of memory accesses but that of a store before a load.
    pub fn orders_stores(self) -> bool {
        self == Target::X86_64Linux
    }

    pub fn char_is_signed(self) -> bool {
        self == Target::X86_64Linux
    }

    pub fn wchar_is_signed(self) -> bool {
        self == Target::X86_64Linux
    }

    /// Whether the type of a bit-field without a name counts towards the alignment of its record.
    pub fn unnamed_bit_fields_align(self) -> bool {
        self == Target::Aarch64Linux
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-linux", self.architecture())
    }
}
