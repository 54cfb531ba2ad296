//! What is counted in a function, and the keys by which its counts are found again.

use ir::{Block, Cfg, Func, Op, Value};

/// FNV-1a over words, which is the same on every host.
pub fn hash(words: impl Iterator<Item = u64>) -> u64 {
    words.fold(0xcbf2_9ce4_8422_2325, |hash, word| (hash ^ word).wrapping_mul(0x100_0000_01b3))
}

pub fn hash_name(name: &str) -> u64 {
    hash(name.bytes().map(u64::from))
}

pub struct Points {
    /// The blocks with a counter on each edge.
    pub forks: Vec<Block>,
    /// The calls whose targets are noted, in order within each block.
    pub indirect_calls: Vec<(Block, Value)>,
    /// That of the entry, and those of the edges.
    pub counters: usize,
    targets: Vec<Block>,
}

impl Points {
    pub fn of(func: &Func, cfg: &mut Cfg) -> Points {
        cfg.compute(func);
        let blocks = || cfg.order.iter().copied();
        let forks: Vec<_> = blocks().filter(|&block| func[block].edges.len > 1).collect();
        let is_indirect = |value: Value| {
            let call = func.call(value).filter(|call| func[value].op == Op::Call && !call.catches);
            call.is_some_and(|call| !func[call.callee].op.is_constant())
        };
        let values = blocks().flat_map(|block| func.body(block).iter().map(move |&value| (block, value)));
        Points {
            counters: 1 + forks.iter().map(|&block| func.out_edges(block).len()).sum::<usize>(),
            forks,
            indirect_calls: values.filter(|&(_, value)| is_indirect(value)).collect(),
            targets: blocks().flat_map(|block| func.out_edges(block)).map(|edge| edge.to).collect(),
        }
    }

    /// It covers the shape of the graph, so that a function that has changed finds no counts.
    pub fn key(&self, name: &str) -> u64 {
        hash(name.bytes().map(u64::from).chain(self.targets.iter().map(|block| block.0.into())))
    }
}
