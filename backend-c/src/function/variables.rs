//! Gives each value a C variable. Values that are never live together share one, so frames stay small even if
//! the C compiler gives every variable a place of its own.
//!
//! The blocks are walked once, dominators first, and a value takes a variable that no live value has. It prefers
//! that of the block parameter which it flows to, so most edges copy nothing.

use std::fmt;

use ir::{Block, Cfg, Func, Type, Value};

use super::plan::Plan;
use crate::types::letter;

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variable {
    pub ty: Type,
    pub number: u32,
}

impl fmt::Display for Variable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "_{}{}", letter(self.ty), self.number)
    }
}

pub struct Variables {
    /// By value.
    pub numbers: Vec<u32>,
    /// By type.
    pub counts: [u32; Type::ALL.len()],
}

/// The variables of one type.
#[derive(Default)]
struct Bank {
    /// A bit for each variable that a live value has.
    busy: Vec<u64>,
    /// A bit for each that has claims.
    claimed: Vec<u64>,
    /// How many webs will want each variable again.
    claims: Vec<u32>,
}

fn set_bit(bits: &mut [u64], number: u32, on: bool) {
    let (word, bit) = (&mut bits[number as usize / 64], number % 64);
    *word = *word & !(1 << bit) | u64::from(on) << bit;
}

impl Bank {
    fn is_free(&self, number: u32) -> bool {
        number != NONE && self.busy[number as usize / 64] >> (number % 64) & 1 == 0
    }

    fn unwanted(&mut self) -> u32 {
        let words = self.busy.iter().zip(&self.claimed).map(|(busy, claimed)| busy | claimed);
        let gap = words.enumerate().find(|&(_, word)| word != u64::MAX);
        let number = gap.map_or(self.claims.len(), |(at, word)| at * 64 + word.trailing_ones() as usize);
        if number == self.claims.len() {
            self.claims.push(0);
            self.busy.resize(number / 64 + 1, 0);
            self.claimed.resize(number / 64 + 1, 0);
        }
        number as u32
    }

    fn change_claims(&mut self, number: u32, change: i32) {
        let claims = &mut self.claims[number as usize];
        *claims = claims.wrapping_add_signed(change);
        set_bit(&mut self.claimed, number, *claims > 0);
    }
}

/// Values that would like one variable, as a disjoint set.
#[derive(Clone, Copy)]
struct Web {
    parent: Value,
    /// How many members have no variable yet.
    waiting: u32,
    number: u32,
}

struct Allocator<'a> {
    func: &'a Func,
    cfg: &'a Cfg,
    plan: &'a Plan,
    may_share: bool,
    numbers: Vec<u32>,
    banks: [Bank; Type::ALL.len()],
    webs: Vec<Web>,
    /// The last block in which each value was found to be needed.
    needed_in: Vec<Block>,
    /// The statement of that block after which it is dead.
    last_use: Vec<Value>,
}

pub fn allocate(func: &Func, cfg: &Cfg, plan: &Plan, may_share: bool) -> Variables {
    let count = func.insts.len();
    let mut allocator = Allocator {
        func,
        cfg,
        plan,
        may_share,
        numbers: vec![NONE; count],
        banks: Default::default(),
        webs: (0..count).map(|at| Web { parent: Value::new(at), waiting: 1, number: NONE }).collect(),
        needed_in: vec![Block::NONE; count],
        last_use: vec![Value::NONE; count],
    };
    allocator.join_webs();
    let live_in = live_values(func, cfg, plan);
    for &block in &cfg.order {
        allocator.find_last_uses(block, &live_in);
        allocator.walk(block, &live_in[block.index()]);
    }
    Variables { numbers: allocator.numbers, counts: allocator.banks.map(|bank| bank.claims.len() as u32) }
}

/// The edges' arguments that are in variables, with their parameters.
fn flows<'a>(func: &'a Func, plan: &'a Plan, block: Block) -> impl Iterator<Item = (Value, Value)> + 'a {
    let moves = func.out_edges(block).iter().flat_map(|edge| plan.moves(func, edge));
    moves.filter(|&(_, arg)| !func[arg].op.is_constant())
}

/// For each block, the values from other blocks that are live at its start.
fn live_values(func: &Func, cfg: &Cfg, plan: &Plan) -> Vec<Vec<Value>> {
    let mut uses = Vec::new();
    for &block in &cfg.order {
        let mut note = |value: Value| uses.extend((plan[value].block != block).then_some((value, block)));
        plan.statements(func, block).for_each(|statement| plan.each_read(func, statement, &mut note));
        flows(func, plan, block).for_each(|(_, arg)| note(arg));
    }
    uses.sort_unstable();
    let (mut live_in, mut work) = (vec![Vec::new(); func.blocks.len()], Vec::new());
    for (value, block) in uses {
        work.push(block);
        while let Some(block) = work.pop() {
            if block != plan[value].block && live_in[block.index()].last() != Some(&value) {
                live_in[block.index()].push(value);
                work.extend(cfg.preds(block).iter().map(|pred| pred.block));
            }
        }
    }
    live_in
}

impl Allocator<'_> {
    fn web(&mut self, mut value: Value) -> usize {
        while self.webs[value.index()].parent != value {
            let grandparent = self.webs[self.webs[value.index()].parent.index()].parent;
            self.webs[value.index()].parent = grandparent;
            value = grandparent;
        }
        value.index()
    }

    /// An argument joins only the first of its parameters, which around a loop is the header's.
    fn join_webs(&mut self) {
        let (func, cfg, plan) = (self.func, self.cfg, self.plan);
        let mut has_joined = vec![false; func.insts.len()];
        for pred in cfg.order.iter().flat_map(|&block| cfg.preds(block)) {
            for (param, arg) in plan.moves(func, &func[pred.edge]) {
                if func[arg].op.is_constant() || std::mem::replace(&mut has_joined[arg.index()], true) {
                    continue;
                }
                let (kept, joined) = (self.web(param), self.web(arg));
                if kept != joined {
                    self.webs[joined].parent = Value::new(kept);
                    self.webs[kept].waiting += self.webs[joined].waiting;
                }
            }
        }
    }

    fn find_last_uses(&mut self, block: Block, live_in: &[Vec<Value>]) {
        let (func, plan) = (self.func, self.plan);
        let passing = func.out_edges(block).iter().flat_map(|edge| &live_in[edge.to.index()]).copied();
        for value in passing.chain(flows(func, plan, block).map(|(_, arg)| arg)) {
            self.needed_in[value.index()] = block;
        }
        for statement in plan.statements(func, block).rev() {
            plan.each_read(func, statement, &mut |value| {
                if std::mem::replace(&mut self.needed_in[value.index()], block) != block {
                    self.last_use[value.index()] = statement;
                }
            });
        }
    }

    fn walk(&mut self, block: Block, live_in: &[Value]) {
        let (func, plan) = (self.func, self.plan);
        if self.may_share {
            self.banks.iter_mut().for_each(|bank| bank.busy.fill(0));
        }
        live_in.iter().for_each(|&value| self.set_busy(value, true));
        self.assign_params(block);
        for statement in plan.statements(func, block) {
            plan.each_read(func, statement, &mut |value| {
                if self.last_use[value.index()] == statement {
                    self.set_busy(value, false);
                }
            });
            if func.ty(statement) != Type::Void {
                let wish = self.wish(statement);
                self.assign(statement, wish);
                self.set_busy(statement, self.needed_in[statement.index()] == block);
            }
        }
    }

    /// Those whose wishes can be met go first, so that no other takes their variables.
    fn assign_params(&mut self, block: Block) {
        let (func, params) = (self.func, self.func.params(block));
        for &param in params {
            if let Some(wish) = self.wish(param) {
                self.assign(param, Some(wish));
            }
        }
        for (nth, &param) in params.iter().enumerate() {
            if self.numbers[param.index()] == NONE {
                let args = self.cfg.preds(block).iter().map(|pred| func.args(&func[pred.edge])[nth]);
                let bank = &self.banks[func.ty(param) as usize];
                let inherited =
                    args.map(|arg| self.numbers[arg.index()]).find(|&number| bank.is_free(number));
                self.assign(param, inherited);
            }
        }
        params.iter().for_each(|&param| self.set_busy(param, self.needed_in[param.index()] == block));
    }

    fn wish(&mut self, value: Value) -> Option<u32> {
        let web = self.web(value);
        Some(self.webs[web].number).filter(|&number| self.banks[self.func.ty(value) as usize].is_free(number))
    }

    fn assign(&mut self, value: Value, number: Option<u32>) {
        let web = self.web(value);
        let (web, bank) = (&mut self.webs[web], &mut self.banks[self.func.ty(value) as usize]);
        let number = number.unwrap_or_else(|| bank.unwanted());
        if web.number == NONE {
            web.number = number;
            bank.change_claims(number, 1);
        }
        web.waiting -= 1;
        if web.waiting == 0 {
            bank.change_claims(web.number, -1);
        }
        self.numbers[value.index()] = number;
        self.set_busy(value, true);
    }

    fn set_busy(&mut self, value: Value, is_busy: bool) {
        let bank = &mut self.banks[self.func.ty(value) as usize];
        set_bit(&mut bank.busy, self.numbers[value.index()], is_busy || !self.may_share);
    }
}
