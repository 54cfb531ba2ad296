//! `asm goto`, flag outputs and x87 operands, as instructions around the template.
//!
//! What is left for a back end is a statement with operands in general registers, vector registers and memory.

use ir::{Arch, Type};

use super::WrittenOperand;

/// The first of the numbered labels that jumps out of the statement go to, and the one behind them.
const FIRST_EXIT: usize = 77_001;
const END: usize = 77_000;

/// A template, in which operands go by their numbers.
pub struct Wrapped {
    pub arch: Arch,
    pub text: String,
}

impl Wrapped {
    /// Puts what `new` gives, if anything, in place of each operand. It gets the modifier and the number.
    fn replace(&mut self, new: impl Fn(&str, usize) -> Option<String>) {
        let (old, mut rest) = (std::mem::take(&mut self.text), 0);
        while let Some(start) = old[rest..].find('%').map(|at| rest + at) {
            let after = &old[start + 1..];
            let digits = after.strip_prefix(|c: char| c.is_ascii_alphabetic()).unwrap_or(after);
            let tail =
                after.strip_prefix('%').unwrap_or(digits.trim_start_matches(|c: char| c.is_ascii_digit()));
            let number = digits[..digits.len() - tail.len()].parse().ok();
            let (end, modifier) = (old.len() - tail.len(), &after[..after.len() - digits.len()]);
            self.text += &old[rest..start];
            self.text +=
                &number.and_then(|number| new(modifier, number)).unwrap_or_else(|| old[start..end].into());
            rest = end;
        }
        self.text += &old[rest..];
    }

    /// Has the output `selector` say which of `count` labels the statement has jumped to, counted from 1. The template
    /// numbers them from `first`.
    pub fn exits(&mut self, first: usize, count: usize, selector: usize) {
        self.replace(|modifier, number| {
            number
                .checked_sub(first)
                .filter(|&nth| modifier == "l" && nth < count)
                .map(|nth| format!("{}f", FIRST_EXIT + nth))
        });
        for nth in 0..=count {
            let (set, jump) = match self.arch {
                Arch::X86_64 => (format!("movl ${nth}, %k{selector}"), "jmp"),
                _ => (format!("mov %w{selector}, #{nth}"), "b"),
            };
            self.text += &format!("\n{set}\n");
            self.text += &if nth < count {
                format!("{jump} {END}f\n{}:", FIRST_EXIT + nth)
            } else {
                format!("{END}:")
            };
        }
    }

    /// Turns each output such as `=@ccz` into a register that is set behind the statement.
    pub fn flags(&mut self, operands: &mut [WrittenOperand]) {
        for (number, operand) in operands.iter_mut().enumerate() {
            let Some(condition) = operand.constraint.strip_prefix("=@cc") else { continue };
            self.text += &match self.arch {
                Arch::X86_64 => format!("\nset{condition} %b{number}\nmovzbl %b{number}, %k{number}"),
                _ => format!("\ncset %w{number}, {condition}"),
            };
            operand.constraint = "=r".into();
        }
    }

    /// Moves operands of the x87 to memory, from which they are loaded before the statement, and to which they are
    /// stored behind it. The stack holds nothing else. `format_of` gives an operand's type, if that is a float.
    pub fn x87(
        &mut self,
        operands: &mut [WrittenOperand],
        clobbers: &[String],
        format_of: impl Fn(&WrittenOperand) -> Option<Type>,
    ) -> Result<(), &'static str> {
        let places: Vec<Option<StackPlace>> = operands
            .iter()
            .map(|it| StackPlace::of(it, operands).filter(|_| format_of(it).is_some()))
            .collect();
        let on_stack = |keep: fn(&StackPlace) -> bool| {
            let mut found: Vec<(usize, StackPlace)> =
                places.iter().enumerate().filter_map(|(nth, it)| Some((nth, it.filter(keep)?))).collect();
            found.sort_by_key(|it| it.1.depth.unwrap_or(usize::MAX));
            found
        };
        let (inputs, outputs) = (on_stack(|it| it.reads), on_stack(|it| it.writes));
        let is_in_order = |list: &[(usize, StackPlace)], may_float: bool| {
            list.iter().enumerate().all(|(at, it)| it.1.depth.map_or(may_float, |depth| depth == at))
        };
        if !is_in_order(&inputs, true) || !is_in_order(&outputs, false) {
            return Err("the x87 operands of this 'asm' must lie on top of its stack, as 't' and 'u' say");
        }
        let depth_of =
            |number| [&outputs, &inputs].iter().find_map(|list| list.iter().position(|it| it.0 == number));
        self.replace(|_, number| depth_of(number).map(|depth| format!("%%st({depth})")));
        let suffix = |number: usize| match format_of(&operands[number]) {
            Some(Type::F32) => 's',
            Some(Type::F64) => 'l',
            _ => 't',
        };
        let loads: String =
            inputs.iter().rev().map(|&(number, _)| format!("fld{} %{number}\n", suffix(number))).collect();
        self.text.insert_str(0, &loads);
        outputs.iter().for_each(|&(number, _)| self.text += &format!("\nfstp{} %{number}", suffix(number)));
        // The statement itself pops an input that is clobbered, or that an output takes the place of.
        let is_clobbered = |depth| {
            clobbers.iter().any(|it| {
                [format!("st({depth})"), "st".repeat(usize::from(depth == 0))].contains(&it.replace('%', ""))
            })
        };
        let left = inputs
            .iter()
            .enumerate()
            .filter(|(depth, (_, place))| !place.is_replaced && !is_clobbered(*depth));
        self.text += &"\nfstp %%st(0)".repeat(left.count());
        for (number, place) in inputs.into_iter().chain(outputs) {
            operands[number].constraint = if place.writes { "=m" } else { "m" }.into();
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
struct StackPlace {
    /// From the top, unless any will do.
    depth: Option<usize>,
    reads: bool,
    writes: bool,
    is_replaced: bool,
}

impl StackPlace {
    fn of(operand: &WrittenOperand, all: &[WrittenOperand]) -> Option<StackPlace> {
        let tied = operand.constraint.parse::<usize>().ok().and_then(|number| all.get(number));
        let depth = match tied.unwrap_or(operand).constraint.trim_start_matches(['=', '+', '&']) {
            "t" => Some(0),
            "u" => Some(1),
            "f" => None,
            _ => return None,
        };
        let has = |mark| operand.constraint.contains(mark);
        Some(StackPlace {
            depth,
            reads: !has('='),
            writes: has('=') || has('+'),
            is_replaced: tied.is_some() || has('+'),
        })
    }
}
