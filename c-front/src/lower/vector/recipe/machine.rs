//! The functions of recipes that give an instruction which the IR has no operation for.
//!
//! Its text is a template as [`ir::machine`] describes it. Each `#` in it is the last argument, if that is a number.
//! The result is like the first operand. A suffix makes it a scalar, `16` bytes, or a `whole` vector of the intrinsic's.

use ir::{AsmOperand, AsmPlace, Lanes, Type, Value, VectorOp};

use super::{Follower, Item, one};

impl Follower<'_, '_, '_> {
    pub(super) fn instruction(
        &mut self,
        name: &str,
        suffix: &str,
        lanes: Lanes,
        items: &[Item],
    ) -> Option<Item> {
        let (text, operands) = match (name, items) {
            ("lookup", [start, indices, tables @ ..]) => return Some(self.lookup(start, indices, tables)),
            (_, [Item::Text(text), operands @ ..]) => (text, operands),
            _ => return None,
        };
        let (operands, number) = match operands {
            [operands @ .., Item::Number(number)] => (operands, Some(*number)),
            _ => (operands, None),
        };
        let immediate = if number.is_some() { "#, " } else { "" };
        let text = match name {
            // SSE's of one and two operands, with their forms for AVX.
            "x1" => format!("v{text} {immediate}%1, %0 / {text} {immediate}%1, %0"),
            "x2" => format!("v{text} {immediate}%2, %1, %0 / +{text} {immediate}%2, %0"),
            // NEON's whose operands are all arranged alike. The result of the second starts as the first operand.
            "same" | "onto" => self.arranged(text, name == "onto", operands.len(), number.is_some()),
            "gather" => return Some(self.gather(text, operands, number?)),
            "asm" | "effect" => text.clone(),
            _ => return None,
        };
        let mark = if self.instance.arch == ir::Arch::X86_64 { "$" } else { "" };
        let text = text.replace('#', &format!("{mark}{}", number.unwrap_or(0)));
        let ty = match suffix {
            "" => None,
            "16" => Some(Type::V128),
            "whole" => Some(self.registers_of(self.instance.bytes).0),
            _ => Some(lanes.scalar()),
        };
        let each = |nth: usize| {
            let values: Vec<Value> =
                operands.iter().map(|it| it.values()[nth.min(it.values().len() - 1)]).collect();
            match name {
                "effect" => self.effect(&text, ty.unwrap_or(Type::Void), &values),
                // It may depend on the rounding mode.
                _ if self.lowerer.builder.func.attributes.strict_float => {
                    self.effect(&text, ty.unwrap_or(self.ty(values[0])), &values)
                }
                _ => self.lowerer.builder.machine(&text, ty.unwrap_or(self.ty(values[0])), &values),
            }
        };
        Some(Item::Values((0..operands[0].values().len()).map(each).collect()))
    }

    fn arranged(&self, name: &str, is_tied: bool, count: usize, has_number: bool) -> String {
        let size = self.instance.element.bytes;
        let (lanes, letter) = (self.instance.bytes / size, ["b", "h", "s", "d"][size.ilog2() as usize]);
        // A vector of one lane is a scalar to the assembler, which lacks some of these. Two lanes do no harm.
        let operands = (0..=count)
            .filter(|&nth| nth != 1 || !is_tied)
            .map(|nth| format!("%{nth}.{}{letter}", lanes.max(2)));
        let operands: Vec<String> = operands.chain(has_number.then(|| "#".into())).collect();
        format!("{}{name} {}", if is_tied { "+" } else { "" }, operands.join(", "))
    }

    /// One that may touch memory. The registers that it clobbers follow a `!`.
    fn effect(&mut self, text: &str, ty: Type, values: &[Value]) -> Value {
        let (text, clobbers) = text.split_once(" ! ").unwrap_or((text, ""));
        let types: Vec<Type> = values.iter().map(|&value| self.ty(value)).collect();
        let mut asm = ir::machine::statement(text, ty, &types, self.lowerer.function.has_wide_vectors);
        asm.clobbers = clobbers.split_whitespace().map(String::from).collect();
        self.lowerer.builder.asm(asm, ty, values)
    }

    /// The instruction clears its mask, which is therefore a second result.
    fn gather(&mut self, ending: &str, operands: &[Item], scale: i64) -> Item {
        let values: Vec<Value> = operands.iter().map(|it| it.values()[0]).collect();
        let name = format!("v{}gather{ending}", if ending.contains('p') { "" } else { "p" });
        let types: Vec<Type> = values.iter().map(|&value| self.ty(value)).collect();
        let mut asm =
            ir::machine::statement(&format!("+{name} %4, (%2,%3,{scale}), %0"), types[0], &types, true);
        asm.operands[4] = AsmOperand { place: AsmPlace::Register, writes: true, ..asm.operands[4].clone() };
        one(self.lowerer.builder.asm(asm, types[0], &values))
    }

    /// The bytes that `indices` number among all the tables, or else those of `start`.
    fn lookup(&mut self, start: &Item, indices: &Item, tables: &[Item]) -> Item {
        let step = |result: Value, (table, nth): (&Item, i64)| {
            let own = self.on_vectors(VectorOp::Sub, Lanes::I8, &[indices.clone(), Item::Number(16 * nth)]);
            self.lowerer.builder.machine(
                "+tbx %0.16b, {%2.16b}, %3.16b",
                Type::V128,
                &[result, table.values()[0], own.values()[0]],
            )
        };
        one(tables.iter().zip(0..).fold(start.values()[0], step))
    }
}
