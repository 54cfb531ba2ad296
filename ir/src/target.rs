//! The machines that bootlift compiles for, and how C's types are laid out on each.

use std::fmt;
use std::str::FromStr;

use target_lexicon::{Architecture, OperatingSystem, Triple};

use crate::Type;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Target {
    #[default]
    X86_64Linux,
}

impl Target {
    pub const ALL: [Target; 1] = [Target::X86_64Linux];

    /// Reads a short name such as `x86_64-linux`, or one of its usual long spellings.
    pub fn parse(name: &str) -> Option<Target> {
        let triple = Triple::from_str(name).ok()?;
        match (triple.architecture, triple.operating_system) {
            (Architecture::X86_64, OperatingSystem::Linux) => Some(Target::X86_64Linux),
            _ => None,
        }
    }

    /// The type of an address.
    pub fn pointer(self) -> Type {
        Type::I64
    }

    pub fn long_double(self) -> Type {
        Type::F80
    }

    /// Whether the processor keeps every order of memory accesses but that of a store before a load.
    pub fn orders_stores(self) -> bool {
        true
    }

    pub fn char_is_signed(self) -> bool {
        true
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("x86_64-linux")
    }
}
