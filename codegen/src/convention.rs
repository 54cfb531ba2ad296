//! Where a calling convention puts arguments and results.

use ir::{Param, Signature, Target, Type};

use crate::Reg;

/// Float arguments and results take the float registers from the first on.
pub struct Convention {
    pub int_args: &'static [Reg],
    pub float_args: u8,
    pub int_results: [Reg; 2],
    /// Where there is none, the address for a result is an argument like any other.
    pub result_address: Option<Reg>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    Reg(Reg),
    /// This many bytes into the arguments on the stack.
    Stack(u32),
}

/// The places that a call's arguments have taken so far.
#[derive(Clone, Copy)]
pub struct Arguments {
    pub ints: u8,
    pub floats: u8,
    pub stack_bytes: u32,
    /// Under Apple's arm64 convention, how many named arguments are still to come. They take only their own
    /// size on the stack, and those behind them get no register.
    packed: Option<usize>,
}

impl Arguments {
    /// Before the first argument of a call by `sig`.
    #[inline]
    pub fn start(target: Target, sig: &Signature) -> Arguments {
        let named = || sig.variadic.map_or(sig.params.len(), |named| named as usize);
        Arguments { ints: 0, floats: 0, stack_bytes: 0, packed: (target == Target::Aarch64Macos).then(named) }
    }
}

impl Convention {
    pub fn arguments(&self, target: Target, sig: &Signature) -> Arguments {
        let mut arguments = Arguments::start(target, sig);
        for &param in &sig.params {
            self.place(&mut arguments, param);
        }
        arguments
    }

    /// Hands out the place of the next argument.
    #[inline]
    pub fn place(&self, taken: &mut Arguments, param: Param) -> Location {
        let (slot, may_take_register) = match &mut taken.packed {
            None => (8, true),
            Some(0) => (8, false),
            Some(named) => {
                *named -= 1;
                (1, true)
            }
        };
        let (size, align) = match param {
            Param::Value(ty) if !may_take_register => (ty.bytes(), ty.bytes()),
            Param::Value(ty) if ty.is_int() && usize::from(taken.ints) < self.int_args.len() => {
                taken.ints += 1;
                return Location::Reg(self.int_args[usize::from(taken.ints) - 1]);
            }
            Param::Value(ty) if !ty.is_int() && ty != Type::F80 && taken.floats < self.float_args => {
                taken.floats += 1;
                return Location::Reg(Reg::float(taken.floats - 1));
            }
            Param::Value(ty) => (ty.bytes(), ty.bytes()),
            Param::Copied { size, align } => (size, align),
            Param::ResultAddress => {
                let as_argument = || self.place(taken, Param::Value(Type::I64));
                return self.result_address.map_or_else(as_argument, Location::Reg);
            }
        };
        let offset = taken.stack_bytes.next_multiple_of(align.max(slot));
        taken.stack_bytes = offset.saturating_add(size.next_multiple_of(align.clamp(slot, 8))).min(1 << 30);
        Location::Stack(offset)
    }

    /// The register of result number `index`.
    pub fn result(&self, results: &[Type], index: usize) -> Reg {
        let is_int = results[index].is_int();
        let earlier = results[..index].iter().filter(|ty| ty.is_int() == is_int).count();
        if is_int { self.int_results[earlier] } else { Reg::float(earlier as u8) }
    }
}
