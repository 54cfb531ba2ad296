//! Reads a loop's blocks as one run of nodes, in which branches have become masks and choices.

use ir::{Block, EdgeId, Feature, Func, Op, Type, Value};

use super::Site;
use super::streams::Memory;
use crate::vector::cost;
use crate::vector::node::{Access, Id, Kind, Nodes};

/// All that a turn stores at one place.
pub struct Stored {
    pub access: Access,
    pub value: Id,
    /// Where it does so, unless that is in every turn.
    pub mask: Option<Id>,
}

pub struct Body {
    pub stores: Vec<Stored>,
    /// Where a turn traps, or leaves the loop by a rare way.
    pub escape: Option<Id>,
    /// For each block, a bit for each that a turn may go on to from there, and for itself.
    pub reach: Vec<u64>,
    /// That of one scalar turn.
    pub cost: u32,
}

struct Reader<'a, 'b> {
    nodes: &'a mut Nodes<'b>,
    site: Site<'a>,
    memory: &'a Memory,
    /// By block, where it runs unless that is in every turn.
    masks: Vec<Option<Id>>,
    /// By store in `body`, the blocks that have it.
    writers: Vec<u64>,
    body: Body,
}

/// The position of a block within the loop, unless an edge to it starts the next turn or leaves.
fn place(site: Site, block: Block) -> Option<usize> {
    site.natural.blocks.iter().position(|&it| it == block).filter(|&at| at > 0)
}

fn successors<'a>(func: &'a Func, site: Site<'a>, at: usize) -> impl Iterator<Item = usize> + 'a {
    func.out_edges(site.natural.blocks[at]).iter().filter_map(move |edge| place(site, edge.to))
}

pub(super) fn read(nodes: &mut Nodes, site: Site, memory: &Memory) -> Option<Body> {
    let blocks = &site.natural.blocks;
    let mut reach = vec![0; blocks.len()];
    for at in (0..blocks.len()).rev() {
        reach[at] = successors(nodes.func, site, at).fold(1 << at, |bits, next| bits | reach[next]);
    }
    (nodes.streams, nodes.accesses) = (memory.streams.clone(), memory.accesses.clone());
    let body = Body { stores: Vec::new(), escape: None, reach, cost: 0 };
    let mut reader = Reader { nodes, site, memory, masks: Vec::new(), writers: Vec::new(), body };
    reader.find_safe_accesses();
    reader.name_params();
    (0..blocks.len()).try_for_each(|at| reader.read_block(at))?;
    reader.settle_stores()?;
    let Reader { nodes, body, .. } = reader;
    let latch = nodes.func[site.natural.latches[0].edge];
    let args = nodes.func.args(&latch).to_vec();
    nodes.nexts = args.into_iter().map(|arg| nodes.of(arg)).collect();
    Some(body)
}

impl Reader<'_, '_> {
    /// Whether every turn passes one of these blocks.
    fn cover(&self, blocks: u64) -> bool {
        let (mut open, count) = (1 & !blocks, self.site.natural.blocks.len());
        for at in 0..count {
            if open >> at & 1 != 0 {
                open |= successors(self.nodes.func, self.site, at).fold(0, |bits, next| bits | 1 << next)
                    & !blocks;
            }
        }
        open >> (count - 1) == 0
    }

    fn find_safe_accesses(&mut self) {
        let placed = || self.memory.accesses.iter().zip(&self.memory.places);
        for (number, own) in self.memory.accesses.iter().enumerate().filter(|it| !it.1.is_safe) {
            let is_same =
                |it: &&Access| (it.stream, it.offset) == (own.stream, own.offset) && it.bytes >= own.bytes;
            let blocks = placed().filter(|it| is_same(&it.0)).fold(0, |bits, (_, place)| bits | 1 << place);
            self.nodes.accesses[number].is_safe = self.cover(blocks);
        }
    }

    fn name_params(&mut self) {
        for (nth, param) in (0..).zip(self.nodes.func.params(self.site.natural.header()).to_vec()) {
            let (ty, is_counter) = (self.nodes.func.ty(param), self.site.evolution.counter(param).is_some());
            let id = match is_counter {
                true => self.nodes.listing(Kind::Counter(nth), ty, &[], &[0]),
                false if matches!(ty, Type::F80 | Type::F128 | Type::V256) => Id::UNKNOWN,
                false => self.nodes.make(Kind::Carried(nth), ty, &[]),
            };
            self.nodes.name(param, id);
        }
    }

    fn read_block(&mut self, at: usize) -> Option<()> {
        let block = self.site.natural.blocks[at];
        let mask = self.mask_of(at);
        self.masks.push(mask);
        for nth in (0..self.nodes.func.params(block).len()).filter(|_| at > 0) {
            let chosen = self.chosen(at, nth);
            self.nodes.name(self.nodes.func.params(block)[nth], chosen);
        }
        let mut cost = 0;
        for position in 0..self.nodes.func.body(block).len() {
            let value = self.nodes.func.body(block)[position];
            let does_work = self.read_instruction(at, value)?;
            cost += if does_work { cost::of_scalar(&self.nodes.func[value]) } else { 0 };
        }
        self.body.cost += if mask.is_some() { cost.div_ceil(2) } else { cost };
        Some(())
    }

    /// Says whether it does more than count.
    fn read_instruction(&mut self, at: usize, value: Value) -> Option<bool> {
        let (inst, mask) = (self.nodes.func[value], self.masks[at]);
        let access = || self.memory.accesses.iter().position(|it| it.value == value);
        let id = match inst.op {
            Op::Jump => return Some(false),
            Op::Branch => return self.read_exits(at).map(|()| true),
            Op::TrapIf => {
                let condition = self.nodes.of(inst.args[0]);
                let traps = self.nodes.mask_of(condition);
                self.escape_where(mask, traps);
                return Some(true);
            }
            Op::Store => {
                self.store(at, access()?, inst.args[1]);
                return Some(true);
            }
            Op::Load => self.load(access()?, mask),
            Op::FDiv | Op::Sqrt if let Some(mask) = mask => self.guarded(&inst, mask),
            _ => self.nodes.read(&inst),
        };
        self.nodes.name(value, id);
        Some(self.nodes[id].has_data)
    }

    /// A program that traps on float exceptions guards these, so the lanes that are not meant get a one.
    fn guarded(&mut self, inst: &ir::Inst, mask: Id) -> Id {
        let unguarded = self.nodes.read(inst);
        let mut operands: Vec<Id> = self.nodes[unguarded].operands().collect();
        let one = if inst.ty == Type::F32 { 1f32.to_bits().into() } else { 1f64.to_bits() };
        let (Some(last), false) = (operands.last_mut(), self.nodes.func.attributes.exact) else {
            return unguarded;
        };
        let one = self.nodes.constant(inst.ty, one.into());
        *last = self.nodes.select(inst.ty, mask, *last, one);
        self.nodes.make(self.nodes[unguarded].kind, inst.ty, &operands)
    }

    fn can_mask(&self, access: &Access) -> bool {
        self.nodes.has(Feature::WideVectors) && matches!(access.bytes, 4 | 8)
    }

    fn load(&mut self, number: usize, mask: Option<Id>) -> Id {
        match self.nodes.accesses[number] {
            access if access.is_safe => self.nodes.load(number, None),
            access if self.can_mask(&access) && mask.is_some() => self.nodes.load(number, mask),
            _ => Id::UNKNOWN,
        }
    }

    fn store(&mut self, at: usize, number: usize, stored: Value) {
        let (access, mask, value) = (self.nodes.accesses[number], self.masks[at], self.nodes.of(stored));
        let is_same = |it: &Stored| {
            (it.access.stream, it.access.offset, it.access.bytes)
                == (access.stream, access.offset, access.bytes)
        };
        let Some(earlier) = self.body.stores.iter().position(is_same) else {
            self.body.stores.push(Stored { access, value, mask });
            return self.writers.push(1 << at);
        };
        let old = &self.body.stores[earlier];
        let (old_value, old_mask) = (old.value, old.mask);
        let value = mask.map_or(value, |mask| self.either(mask, value, old_value, access.bytes));
        let mask = mask.zip(old_mask).map(|(a, b)| self.nodes.make(Kind::Or, Type::I32, &[a, b]));
        self.body.stores[earlier] = Stored { access, value, mask };
        self.writers[earlier] |= 1 << at;
    }

    /// A choice between two values that are stored in the same bytes.
    fn either(&mut self, mask: Id, yes: Id, no: Id, bytes: u32) -> Id {
        let integer = if bytes == 8 { Type::I64 } else { Type::I32 };
        match [yes, no].map(|it| self.nodes[it].ty) {
            [Type::V128, _] => Id::UNKNOWN,
            [first, second] if first == second => self.nodes.select(first, mask, yes, no),
            _ => {
                let [yes, no] = [yes, no].map(|it| match self.nodes[it].ty.is_int() {
                    true => it,
                    false => self.nodes.make(Kind::Convert(Op::Bitcast), integer, &[it]),
                });
                self.nodes.select(Type::I64, mask, yes, no)
            }
        }
    }

    /// No other thread sees the heap, so there a store that some turns leave out may put back what was there.
    fn settle_stores(&mut self) -> Option<()> {
        for number in 0..self.body.stores.len() {
            let Stored { access, mut value, mut mask } = self.body.stores[number];
            mask = mask.filter(|_| !self.cover(self.writers[number]));
            if self.nodes.streams[access.stream].mem.is_heap()
                && let Some(mask) = mask.take()
            {
                let old =
                    self.load(self.nodes.accesses.iter().position(|it| it.value == access.value)?, None);
                value = self.either(mask, value, old, access.bytes);
            }
            mask.is_none_or(|_| self.can_mask(&access)).then_some(())?;
            self.body.stores[number] =
                Stored { access, value: self.nodes.for_store(value, access.bytes), mask };
        }
        Some(())
    }

    fn both(&mut self, mask: Option<Id>, other: Id) -> Id {
        mask.map_or(other, |mask| self.nodes.make(Kind::And, Type::I32, &[mask, other]))
    }

    fn escape_where(&mut self, mask: Option<Id>, condition: Id) {
        let here = self.both(mask, condition);
        self.body.escape =
            Some(self.body.escape.map_or(here, |it| self.nodes.make(Kind::Or, Type::I32, &[it, here])));
    }

    /// Where the branch that ends `block` takes `edge`.
    fn taken(&mut self, block: Block, edge: EdgeId) -> Id {
        let condition = self.nodes.of(self.nodes.func.exit(block).args[0]);
        let holds = self.nodes.mask_of(condition);
        if edge == self.nodes.func.edge(block, 0) { holds } else { self.nodes.not(holds) }
    }

    fn read_exits(&mut self, at: usize) -> Option<()> {
        let block = self.site.natural.blocks[at];
        for edge in self.nodes.func.edge_ids(block).filter(|&edge| edge != self.memory.count.exit) {
            let (func, to) = (&self.nodes.func, self.nodes.func[edge].to);
            if !self.site.natural.contains(to) {
                (func[to].cold || matches!(func.exit(to).op, Op::Trap | Op::Unreachable)).then_some(())?;
                let leaves = self.taken(block, edge);
                self.escape_where(self.masks[at], leaves);
            }
        }
        Some(())
    }

    fn mask_of(&mut self, at: usize) -> Option<Id> {
        let Site { graph, natural, .. } = self.site;
        let block = natural.blocks[at];
        if natural.always_passes(graph, block) {
            return None;
        }
        let mut all = None;
        for pred in graph.cfg.preds(block) {
            let from = place(self.site, pred.block).unwrap_or(0);
            let way = match successors(self.nodes.func, self.site, from).count() {
                2 => {
                    let taken = self.taken(pred.block, pred.edge);
                    self.both(self.masks[from], taken)
                }
                _ => self.masks[from]?,
            };
            all = Some(all.map_or(way, |all| self.nodes.make(Kind::Or, Type::I32, &[all, way])));
        }
        all
    }

    /// A block's parameter, as choices that nest as the branches above it do.
    fn chosen(&mut self, at: usize, nth: usize) -> Id {
        let Site { graph, natural, .. } = self.site;
        let target = natural.blocks[at];
        let (top, ty) = (
            place(self.site, graph.cfg.idom(target)).unwrap_or(0),
            self.nodes.func.ty(self.nodes.func.params(target)[nth]),
        );
        let mut from: Vec<Option<Id>> = vec![None; natural.blocks.len()];
        for above in (top..at).rev().filter(|&it| self.body.reach[it] >> at & 1 != 0).collect::<Vec<_>>() {
            let block = natural.blocks[above];
            let arms: Vec<Id> = (self.nodes.func.edge_ids(block))
                .filter_map(|edge| match self.nodes.func[edge] {
                    edge if edge.to == target => Some(self.nodes.of(self.nodes.func.args(&edge)[nth])),
                    edge => from[place(self.site, edge.to)?],
                })
                .collect();
            from[above] = match arms[..] {
                [yes, no] if ty != Type::V128 && self.nodes[yes].is_known && self.nodes[no].is_known => {
                    let mask = self.taken(block, self.nodes.func.edge(block, 0));
                    Some(self.nodes.select(ty, mask, yes, no))
                }
                [only] => Some(only),
                _ => Some(Id::UNKNOWN),
            };
        }
        from[top].unwrap_or(Id::UNKNOWN)
    }
}
