//! The registers and addresses that inline assembly may ask for.

use asm::x86::Named;
use codegen::{Reg, RegSet, Role, SelectAsm};
use ir::{InlineAsm, Value};

use super::Selector;
use crate::X64;
use crate::abi::{RBP, RSP, USABLE};
use crate::inst::Amode;

impl<'a> SelectAsm<'a, X64> for Selector<'a> {
    const USABLE: RegSet = USABLE;
    const FRAME: RegSet = RegSet::of(&[RBP, RSP]);

    fn register_named(name: &str) -> Option<Reg> {
        match Named::of(name)? {
            Named::General(number) => Some(Reg(number)),
            Named::Vector(number) => Some(Reg::float(number)),
            Named::Other => None,
        }
    }

    fn clobbered(&mut self, asm: &InlineAsm) -> Result<RegSet, String> {
        let is_register =
            |name: &&String| !matches!(name.as_str(), "memory" | "cc" | "flags" | "fpsr" | "dirflag");
        let names =
            asm.clobbers.iter().filter(is_register).filter(|name| Named::of(name) != Some(Named::Other));
        names.map(|name| Self::named(name)).try_fold(RegSet::EMPTY, |set, reg| Ok(set | RegSet::only(reg?)))
    }

    fn asm_address(&mut self, address: Value) -> Amode {
        self.address(Role::LateUse, address, 0)
    }
}
