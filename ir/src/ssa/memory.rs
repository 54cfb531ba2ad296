//! Keeps variables in a stack slot, for a function in which placing parameters would take too long.
//!
//! A read becomes a load at the start of its block, and a block's last write a store at its end. That is linear
//! in accesses, and leaves the later stages nothing that is live across blocks.

use super::{Ssa, Var};
use crate::{Block, Cfg, Editor, Func, Inst, Mem, Op, Slot, Type, Value};

/// Where in its block a new instruction goes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Side {
    Start,
    End,
}

impl Ssa {
    /// Answers the reads of `first` and of every later variable.
    #[cold]
    pub(super) fn keep_in_memory(&mut self, func: &mut Editor, cfg: &Cfg, first: Var, pointer: Type) {
        let slot = func.add_slot(Slot::new(0, Type::V128.bytes()));
        let address = func.intern(Inst::slot_addr(pointer, slot, 0));
        let mut added = Vec::new();
        for var in (first.index()..self.variables.len()).map(Var::new).filter(|&var| self.is_read(var)) {
            let variable = self.variables[var.index()];
            let offset = func[slot].size.next_multiple_of(variable.ty.bytes());
            func.set_slot(slot, Slot { size: offset + variable.ty.bytes(), ..func[slot] });
            let store = |value| Inst::store(Mem::PLAIN, address, offset as i32, value);
            let zero = func.constant(variable.ty, 0);
            added.push((Block::ENTRY, Side::Start, func.add(store(zero))));
            for read in self.list(variable.reads) {
                func.set(read.value, Inst::load(variable.ty, Mem::PLAIN, address, offset as i32));
                added.push((read.block, Side::Start, read.value));
            }
            let mut writes: Vec<_> = self.list(variable.writes).collect();
            writes.sort_by_key(|write| write.block);
            writes.dedup_by_key(|write| write.block);
            added.extend(writes.iter().map(|write| (write.block, Side::End, func.add(store(write.value)))));
        }
        added.retain(|&(block, ..)| cfg.is_reachable(block));
        added.sort_by_key(|&(block, side, _)| (block, side));
        added.chunk_by(|a, b| a.0 == b.0).for_each(|group| insert(func, group));
    }
}

/// `added` are all for one block, and those for its start come first.
fn insert(func: &mut Editor, added: &[(Block, Side, Value)]) {
    let block = added[0].0;
    let (at_start, at_end) = added.split_at(added.partition_point(|it| it.1 == Side::Start));
    let (body, exit) = (func.begin_body(), start_of_exit(func, func.body(block)));
    at_start.iter().for_each(|it| func.list(it.2));
    func.list_from(block, 0..exit);
    at_end.iter().for_each(|it| func.list(it.2));
    func.list_from(block, exit..func.body(block).len());
    func.end_body(block, body);
}

/// The position of the terminator, or of the catching call that it asks about: an exception skips all behind that.
fn start_of_exit(func: &Func, body: &[Value]) -> usize {
    let call = match *body {
        [.., threw, _] if func[threw].op == Op::Threw => Some(func[threw].args[0]),
        _ => None,
    };
    call.and_then(|call| body.iter().rposition(|&value| value == call)).unwrap_or(body.len() - 1)
}
