//! How far a block's loads and stores may move. A search looks at a bounded number of the others.

use ir::{Block, Func, Kind, Op, Value};
use rustc_hash::FxHashMap;

use crate::analysis::alias::{Aliasing, Place};
use crate::facts::Facts;

const MAX_SEARCHED: usize = 128;

pub struct Order<'a> {
    pub block: Block,
    facts: &'a Facts,
    aliasing: &'a Aliasing,
    positions: FxHashMap<Value, u32>,
    /// The accesses and the other effects, in order.
    effects: Vec<Effect>,
}

struct Effect {
    value: Value,
    position: u32,
    /// The position that a store may be put off to.
    latest: u32,
    /// None unless it is a plain access.
    place: Option<Place>,
}

impl<'a> Order<'a> {
    pub fn new(func: &Func, facts: &'a Facts, aliasing: &'a Aliasing, block: Block) -> Order<'a> {
        let numbered = || func.body(block).iter().copied().zip(0..);
        let effect = |(value, position): (Value, u32)| {
            let is_plain =
                func.access(&func[value]).is_some_and(|it| !it.mem.is_volatile() && !it.mem.is_heap());
            Effect {
                value,
                position,
                latest: position,
                place: is_plain.then(|| aliasing.accessed(func, facts, &func[value])),
            }
        };
        let effects = numbered()
            .filter(|it| {
                matches!(func[it.0].op.kind(), Kind::Read | Kind::Effect) && func[it.0].op != Op::Prefetch
            })
            .map(effect)
            .collect();
        Order { block, facts, aliasing, positions: numbered().collect(), effects }
    }

    pub fn has(&self, value: Value) -> bool {
        self.positions.contains_key(&value)
    }

    pub fn position(&self, value: Value) -> Option<u32> {
        self.positions.get(&value).copied()
    }

    /// The position of the last of these.
    pub fn end_of(&self, values: &[Value]) -> u32 {
        values.iter().filter_map(|&it| self.position(it)).max().unwrap_or(0)
    }

    fn index(&self, access: Value) -> usize {
        self.effects.partition_point(|it| it.position < self.positions[&access])
    }

    /// Whether the stores can all wait for the last of them. If so, loads stay clear of that place from now on.
    pub fn gather_stores(&mut self, func: &Func, stores: &[Value]) -> bool {
        let end = self.end_of(stores);
        let can_wait = |&store: &Value| {
            let own = self.aliasing.accessed(func, self.facts, &func[store]);
            let passed = self.effects[self.index(store) + 1..].iter().take_while(|it| it.position < end);
            passed.enumerate().all(|(count, it)| {
                // A store may give memory a new type, so types do not keep two stores apart.
                let place = it
                    .place
                    .map(|place| if func[it.value].op == Op::Store { place.untyped() } else { place });
                count < MAX_SEARCHED && place.is_some_and(|place| !self.aliasing.may_overlap(&own, &place))
            })
        };
        let can = stores.iter().all(can_wait);
        for &store in stores.iter().filter(|_| can) {
            let index = self.index(store);
            self.effects[index].latest = end;
        }
        can
    }

    /// The first position at which a load may be done, and its own.
    pub fn window(&self, func: &Func, load: Value) -> (u32, u32) {
        let (index, own) = (self.index(load), self.aliasing.accessed(func, self.facts, &func[load]));
        // A store further up than these is not put off as far as the nearer half of them.
        let (searched, furthest) = (
            &self.effects[index.saturating_sub(2 * MAX_SEARCHED + 2)..index],
            index.saturating_sub(MAX_SEARCHED),
        );
        let is_in_the_way = |it: &&Effect| {
            it.place
                .is_none_or(|place| func[it.value].op == Op::Store && self.aliasing.may_overlap(&own, &place))
        };
        let first = searched
            .iter()
            .filter(is_in_the_way)
            .map(|it| it.latest + 1)
            .fold(self.effects[furthest].position, u32::max);
        (first, self.effects[index].position)
    }
}
