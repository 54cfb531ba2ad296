//! Orders a set of moves that are meant to happen at once.
//!
//! A move is made when nothing still reads its destination. What is then left is cycles, each of
//! which is broken through an idle register or the scratch one. Sorts once, so any number of moves will do.

use crate::{Move, Place, RegSet, Registers};

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Node {
    step: Move,
    /// The `key` of its destination.
    to: u64,
    /// The move that overwrites this one's source.
    overwriter: u32,
    /// How many moves have yet to read this one's destination.
    readers: u32,
    is_done: bool,
}

/// Numbers are compared without a branch, and places are not.
#[inline]
fn key(place: Place) -> u64 {
    match place {
        Place::Reg(reg) => reg.0.into(),
        Place::Slot(offset) => 1 << 32 | u64::from(offset),
        Place::Constant => u64::MAX,
    }
}

#[derive(Default)]
pub(super) struct Sequencer {
    nodes: Vec<Node>,
}

impl Sequencer {
    /// No two moves may have one destination.
    #[inline]
    pub fn add(&mut self, step: Move) {
        if step.to != step.from {
            self.nodes.push(Node { step, to: key(step.to), overwriter: NONE, readers: 0, is_done: false });
        }
    }

    /// `busy` are the registers that matter afterward.
    #[inline]
    pub fn emit(&mut self, registers: &Registers, busy: RegSet, mut emit: impl FnMut(Move)) {
        match self.nodes[..] {
            [] => {}
            [only] => emit(only.step),
            _ => self.emit_several(registers, busy, &mut emit),
        }
        self.nodes.clear();
    }

    fn emit_several(&mut self, registers: &Registers, busy: RegSet, emit: &mut impl FnMut(Move)) {
        self.nodes.sort_unstable_by_key(|node| node.to);
        for at in 0..self.nodes.len() {
            let from = key(self.nodes[at].step.from);
            if let Ok(overwriter) = self.nodes.binary_search_by_key(&from, |node| node.to) {
                self.nodes[at].overwriter = overwriter as u32;
                self.nodes[overwriter].readers += 1;
            }
        }
        for at in 0..self.nodes.len() {
            self.emit_chain(at as u32, emit);
        }
        for at in 0..self.nodes.len() {
            let Node { step, overwriter, is_done, .. } = self.nodes[at];
            if !is_done {
                let is_integer = matches!(step.from, Place::Reg(reg) if !reg.is_float());
                let idle = (registers.usable & RegSet::INTEGERS) - registers.preserved - busy;
                let parked = Place::Reg(idle.first().filter(|_| is_integer).unwrap_or(registers.scratch));
                emit(Move { to: parked, ..step });
                (self.nodes[at].step.from, self.nodes[at].overwriter) = (parked, NONE);
                self.nodes[overwriter as usize].readers -= 1;
                self.emit_chain(overwriter, emit);
            }
        }
    }

    /// Makes the move `at` if it is free to go, then the one that this frees, and so on.
    fn emit_chain(&mut self, mut at: u32, emit: &mut impl FnMut(Move)) {
        while let Some(node) =
            self.nodes.get_mut(at as usize).filter(|node| !node.is_done && node.readers == 0)
        {
            node.is_done = true;
            emit(node.step);
            at = node.overwriter;
            if let Some(next) = self.nodes.get_mut(at as usize) {
                next.readers -= 1;
            }
        }
    }
}
