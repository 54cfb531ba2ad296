//! Tells LLVM which of a profile's counts are hot. The counts themselves are in the IR, as weights and calls.

use ir::{Block, Func, Module};

use crate::pointers::Pointers;
use crate::writer::commas;

/// The shares of all counts, in millionths, for which LLVM wants to know the least count among them.
const CUTOFFS: [u32; 12] =
    [10000, 100000, 300000, 500000, 700000, 800000, 900000, 950000, 990000, 999000, 999900, 999999];

/// LLVM calls the counts within this share hot.
const HOT_CUTOFF: u32 = 990000;

fn counts_of(func: &Func, blocks: &[Block]) -> impl Iterator<Item = u64> {
    let is_counted = |block: &&Block| func.has_run() && func.is_weighted(**block) && !func[**block].cold;
    let edges = blocks.iter().filter(is_counted).flat_map(|&block| func.out_edges(block));
    func.attributes.calls.into_iter().chain(edges.map(|edge| edge.count().into()))
}

pub struct Summary {
    /// The module's.
    pub flag: String,
    pub least_hot: u64,
}

/// None unless a function has counts.
pub fn summary(module: &Module, pointers: &[Pointers]) -> Option<Summary> {
    let calls = || module.funcs.iter().filter_map(|func| func.attributes.calls);
    let most_calls = calls().max()?;
    let funcs = module.funcs.iter().zip(pointers);
    let mut counts: Vec<u64> = funcs.flat_map(|(func, it)| counts_of(func, &it.blocks)).collect();
    counts.sort_unstable_by(|a, b| b.cmp(a));
    let total: u128 = counts.iter().map(|&count| u128::from(count)).sum();
    let (mut taken, mut sum, mut least_hot) = (0, 0, 0);
    let rows = CUTOFFS.map(|cutoff| {
        while taken == 0 || sum * 1_000_000 < total * u128::from(cutoff) {
            sum += u128::from(counts[taken]);
            taken += 1;
        }
        if cutoff == HOT_CUTOFF {
            least_hot = counts[taken - 1];
        }
        format!("!{{i32 {cutoff}, i64 {}, i32 {taken}}}", counts[taken - 1])
    });
    let figures = [
        ("TotalCount", u64::try_from(total).unwrap_or(u64::MAX)),
        ("MaxCount", counts[0]),
        ("MaxInternalCount", counts[0]),
        ("MaxFunctionCount", most_calls),
        ("NumCounts", counts.len() as u64),
        ("NumFunctions", calls().count() as u64),
    ];
    let figures = commas(figures.map(|(name, figure)| format!("!{{!\"{name}\", i64 {figure}}}")));
    let details = format!("!{{!\"DetailedSummary\", !{{{}}}}}", commas(rows));
    let format = "!{!\"ProfileFormat\", !\"InstrProf\"}";
    let flag = format!("!{{i32 1, !\"ProfileSummary\", !{{{format}, {figures}, {details}}}}}");
    Some(Summary { flag, least_hot })
}
