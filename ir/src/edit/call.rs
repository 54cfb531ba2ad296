//! Gives an indirect call a direct twin, for when it calls the function that was guessed.

use super::Editor;
use crate::{Block, Cond, Inst, Op, Sym, Type, Value};

impl Editor {
    /// Puts before the call at `position`, which does not catch and whose results have these types, a test whether it
    /// calls `guess`. Gives the block of the test, and that for when it fails, which starts with the indirect call.
    pub fn guess_callee(
        &mut self,
        block: Block,
        position: usize,
        guess: Sym,
        results: &[Type],
    ) -> [Block; 2] {
        let call = self.body(block)[position];
        let callee = self.operands(call)[0];
        let address = self.intern(Inst::sym_addr(self.ty(callee), guess, 0));
        let twins = [(); 2].map(|()| self.add_copy(call, |operand| operand));
        self.set_operand(twins[0], 0, address);
        let rest = self.continuation(block, position, results);
        let sides = twins.map(|twin| self.call_and_go_on(twin, results, rest));
        let (test, body) = (self.add_block(), self.begin_body());
        let is_right = self.add_for(twins[0], Inst::cmp(Cond::Eq, callee, address));
        self.list(is_right);
        let edges = sides.map(|side| self.new_edge(side, &[]));
        self.end_with_branch(test, body, is_right, edges);
        let edge = self.new_edge(test, &[]);
        self.end_at(block, position, Inst::nullary(Op::Jump, Type::Void), Some(&[edge]));
        [test, sides[1]]
    }

    /// A block that makes an unlisted call, and passes its results to `rest`.
    fn call_and_go_on(&mut self, call: Value, results: &[Type], rest: Block) -> Block {
        let (block, body) = (self.add_block(), self.begin_body());
        self.list(call);
        let result = |(nth, &ty)| match nth {
            0 => call,
            _ => self.emit(Inst::new(Op::Result, ty, 0, [call.0, nth, 0])),
        };
        let values: Vec<Value> = (0..).zip(results).map(result).collect();
        let edge = self.new_edge(rest, &values);
        self.end_with_jump(block, body, edge);
        block
    }
}
