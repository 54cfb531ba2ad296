//! Keeps the arguments of lifted functions off the stack, where a tail call would have no room for them.
//!
//! In a module that needs it, those that find no register go through one static area, which the callee reads
//! before it does anything else. [`crate::tail_calls`] finds out whether a module needs it.

use ir::{Arch, Builder, Data, Decls, Mem, Sym, Target, Type, Value};

use crate::Wasm;
use crate::types::{FunctionType, RESULT_REGISTERS, VALUE_BYTES};

const FLOAT_REGISTERS: usize = 8;

impl FunctionType {
    /// Whether each parameter finds a register. The address for results in memory always has one.
    fn registers(&self, target: Target) -> impl Iterator<Item = bool> {
        let integers = if target.arch() == Arch::Aarch64 { 8 } else { 6 };
        let mut left = [FLOAT_REGISTERS, integers - usize::from(self.results.len() > RESULT_REGISTERS)];
        self.params.iter().map(move |ty| {
            let left = &mut left[usize::from(ty.is_int())];
            left.checked_sub(1).map(|rest| *left = rest).is_some()
        })
    }

    pub fn fits_registers(&self, target: Target) -> bool {
        self.registers(target).all(|has_register| has_register)
    }

    /// Whether a lifted function of this type has arguments on the stack.
    pub fn uses_stack(&self, target: Target) -> bool {
        self.argument_area.is_none() && !self.fits_registers(target)
    }

    /// Each parameter's type and, if it goes through the area, its place there.
    pub fn places(&self, target: Target) -> impl Iterator<Item = (Type, Option<(Sym, i32)>)> {
        let offsets = (0..).step_by(VALUE_BYTES as usize);
        self.params.iter().zip(self.registers(target)).zip(offsets).map(|((&ty, has_register), offset)| {
            (ty, self.argument_area.filter(|_| !has_register).map(|area| (area, offset)))
        })
    }

    /// Takes the arguments that go through the area out of those from `base` on.
    pub fn pass_through_area(
        &self,
        stack: &mut Vec<Value>,
        base: usize,
        decls: &Decls,
        builder: &mut Builder,
    ) {
        if self.argument_area.is_none() {
            return;
        }
        for (value, (_, place)) in stack.split_off(base).into_iter().zip(self.places(decls.target)) {
            match place {
                Some((area, offset)) => {
                    let area = builder.sym_addr(area);
                    builder.store(Mem::PLAIN, area, offset, value);
                }
                None => stack.push(value),
            }
        }
    }

    /// Pushes the parameters of the lifted function that `builder` has just started.
    pub fn receive(&self, stack: &mut Vec<Value>, decls: &Decls, builder: &mut Builder) {
        let mut received = 0;
        for (ty, place) in self.places(decls.target) {
            stack.push(match place {
                Some((area, offset)) => {
                    let area = builder.sym_addr(area);
                    builder.load(ty, Mem::PLAIN, area, offset)
                }
                None => builder.param(received),
            });
            received += usize::from(place.is_none());
        }
    }
}

impl Wasm<'_> {
    pub(crate) fn define_argument_area(&self) -> Option<Data> {
        let most = self.types.iter().map(|ty| ty.0.params.len()).max()?;
        let size = most as u64 * u64::from(VALUE_BYTES);
        Some(Data { sym: self.argument_area?, size, align: VALUE_BYTES, writable: true, ..Data::default() })
    }
}
