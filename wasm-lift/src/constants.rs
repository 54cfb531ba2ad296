//! Constant expressions. What does not depend on an imported global is worked out now.

use ir::{Op, Type};
use wasmparser::{ConstExpr, Operator, Result};

use crate::sections::Sections;

/// The value of a constant expression.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Initial {
    Bits(u64),
    Vector([u8; 16]),
    /// That of an imported global, which is known only when the program runs.
    Global(u32),
    /// The result of this one of `Sections::computations`.
    Computed(u32),
}

/// Integer arithmetic that is left for the start of the program. It uses only earlier computations.
pub struct Computation {
    pub op: Op,
    pub ty: Type,
    pub operands: [Initial; 2],
}

impl Sections<'_> {
    pub(crate) fn evaluate(&mut self, expression: &ConstExpr) -> Result<Initial> {
        // The top of the stack is kept apart, so that the usual single operator allocates nothing.
        let (mut reader, mut below, mut top) = (expression.get_operators_reader(), Vec::new(), None);
        loop {
            let (operator, offset) = reader.read_with_offset()?;
            let value = match operator {
                Operator::End => return Ok(top.expect("the expression is valid")),
                Operator::I32Const { value } => Initial::Bits(u64::from(value as u32)),
                Operator::I64Const { value } => Initial::Bits(value as u64),
                Operator::F32Const { value } => Initial::Bits(value.bits().into()),
                Operator::F64Const { value } => Initial::Bits(value.bits()),
                Operator::V128Const { value } => Initial::Vector(*value.bytes()),
                Operator::RefNull { .. } => Initial::Bits(0),
                Operator::RefFunc { function_index } => self.refer_to(function_index),
                Operator::GlobalGet { global_index } => {
                    self.globals[global_index as usize].1.unwrap_or(Initial::Global(global_index))
                }
                other => {
                    let Some((op, ty)) = arithmetic(&other) else {
                        self.first_gc_use.get_or_insert(offset);
                        return Ok(Initial::Bits(0));
                    };
                    let operands = [below.pop(), top.take()].map(|it| it.expect("the expression is valid"));
                    self.compute(Computation { op, ty, operands })
                }
            };
            below.extend(top.replace(value));
        }
    }

    fn compute(&mut self, computation: Computation) -> Initial {
        let [Initial::Bits(a), Initial::Bits(b)] = computation.operands else {
            self.computations.push(computation);
            return Initial::Computed(self.computations.len() as u32 - 1);
        };
        let bits = match computation.op {
            Op::Add => a.wrapping_add(b),
            Op::Sub => a.wrapping_sub(b),
            _ => a.wrapping_mul(b),
        };
        Initial::Bits(bits & u64::MAX >> (64 - computation.ty.bits()))
    }
}

/// All other constant operators belong to garbage collection.
fn arithmetic(operator: &Operator) -> Option<(Op, Type)> {
    Some(match operator {
        Operator::I32Add => (Op::Add, Type::I32),
        Operator::I32Sub => (Op::Sub, Type::I32),
        Operator::I32Mul => (Op::Mul, Type::I32),
        Operator::I64Add => (Op::Add, Type::I64),
        Operator::I64Sub => (Op::Sub, Type::I64),
        Operator::I64Mul => (Op::Mul, Type::I64),
        _ => return None,
    })
}
