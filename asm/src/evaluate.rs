//! Works out what an expression comes to, as far as the places of labels are known.

use crate::assembler::Assembler;
use crate::expression::{Expr, Modifier, Operator};
use crate::scan::Parsed;
use crate::sections::Position;
use crate::symbols::{Meaning, SymbolId};

/// How many symbols one value may be worked out from. That also ends a circle of definitions.
const MAX_STEPS: u32 = 1000;

/// `plus - minus + number`. Each symbol is a label, or is defined by no expression.
#[derive(Clone, Copy, Default)]
pub struct Value {
    pub plus: Option<SymbolId>,
    pub minus: Option<SymbolId>,
    pub number: i64,
}

impl Value {
    pub fn constant(self) -> Option<i64> {
        (self.plus.is_none() && self.minus.is_none()).then_some(self.number)
    }

    fn negated(self) -> Value {
        Value { plus: self.minus, minus: self.plus, number: self.number.wrapping_neg() }
    }
}

impl Assembler<'_> {
    /// The number that `expr` is already known to be.
    pub fn known(&self, expr: Expr) -> Option<i64> {
        expr.constant()
            .or_else(|| self.evaluate(expr).ok()?.constant().filter(|_| expr.modifier == Modifier::None))
    }

    pub fn evaluate(&self, expr: Expr) -> Parsed<Value> {
        self.value(expr, &mut { MAX_STEPS })
    }

    pub fn position_of(&self, symbol: SymbolId) -> Option<Position> {
        if let Meaning::Label(position) = self.symbols[symbol].meaning { Some(position) } else { None }
    }

    fn value(&self, expr: Expr, steps: &mut u32) -> Parsed<Value> {
        let Some(symbol) = expr.symbol else { return Ok(Value { number: expr.number, ..Value::default() }) };
        *steps = steps.checked_sub(1).ok_or_else(|| {
            format!(
                "a value depends on itself, or on more than the limit of {MAX_STEPS} that are not yet known"
            )
        })?;
        let value = match self.symbols[symbol].meaning {
            Meaning::Equal(inner) => self.value(inner, steps)?,
            Meaning::Operation(operator, a, b) => {
                self.operate(operator, self.value(a, steps)?, self.value(b, steps)?)?
            }
            _ => Value { plus: Some(symbol), ..Value::default() },
        };
        Ok(Value { number: value.number.wrapping_add(expr.number), ..value })
    }

    fn operate(&self, operator: Operator, a: Value, b: Value) -> Parsed<Value> {
        let number = match (operator, a.constant().zip(b.constant())) {
            (_, Some((a, b))) => Some(operator.apply(a, b)?),
            (Operator::Add, _) if let Some(sum) = self.sum(a, b) => return Ok(sum),
            (Operator::Subtract, _) if let Some(difference) = self.sum(a, b.negated()) => {
                return Ok(difference);
            }
            (Operator::Compare(_), _) => {
                let difference = self.sum(a, b.negated()).and_then(Value::constant);
                difference.map(|difference| operator.apply(difference, 0)).transpose()?
            }
            _ => None,
        };
        let number =
            number.ok_or("an address may only have a number added, or another address subtracted")?;
        Ok(Value { number, ..Value::default() })
    }

    fn sum(&self, a: Value, b: Value) -> Option<Value> {
        let (mut plus, mut minus, mut number) =
            ([a.plus, b.plus], [a.minus, b.minus], a.number.wrapping_add(b.number));
        for added in &mut plus {
            for subtracted in &mut minus {
                if let Some(distance) = added.zip(*subtracted).and_then(|(to, from)| self.distance(from, to))
                {
                    (*added, *subtracted, number) = (None, None, number.wrapping_add(distance));
                }
            }
        }
        let single = |[a, b]: [Option<SymbolId>; 2]| (a.is_none() || b.is_none()).then(|| a.or(b));
        Some(Value { plus: single(plus)?, minus: single(minus)?, number })
    }

    fn distance(&self, from: SymbolId, to: SymbolId) -> Option<i64> {
        if from == to {
            Some(0)
        } else {
            self.sections.distance(self.position_of(from)?, self.position_of(to)?)
        }
    }
}
