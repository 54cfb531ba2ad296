//! Lowers a sparse `switch` to a balanced tree of comparisons over jump tables and single tests.

use crate::{Block, Builder, Cond, Hint, Op, Value};

/// Fewer cases than this are quicker to test one by one.
const MIN_TABLE_CASES: usize = 4;
/// A table may have this many entries for each case in it.
const MAX_ENTRIES_PER_CASE: u64 = 10;
const MAX_TESTS_IN_A_ROW: usize = 3;

/// The values from `low` to `high`, both included, as the zero-extended bits of the tested type.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub low: u64,
    pub high: u64,
    pub to: Block,
}

impl Builder {
    /// Ends the open block with a jump to the case that holds `value`. Cases must not overlap. A
    /// signed range across zero, whose `low` is above its `high` as bits, wraps around.
    pub fn switch(&mut self, value: Value, cases: &[Case], default: Block) {
        let greatest = u64::MAX >> (64 - self.func.ty(value).bits());
        let cases = sorted_and_joined(cases, greatest);
        let mut clusters = Vec::new();
        let mut rest = &cases[..];
        while !rest.is_empty() {
            let (cluster, after) = rest.split_at(dense_prefix(rest));
            clusters.push(cluster);
            rest = after;
        }
        self.search(value, &clusters, default);
    }

    /// Recurses only as deep as the logarithm of the number of cases.
    fn search(&mut self, value: Value, clusters: &[&[Case]], default: Block) {
        if clusters.len() > MAX_TESTS_IN_A_ROW {
            let (below, above) = clusters.split_at(clusters.len() / 2);
            let upper = self.new_block();
            let is_above = self.cmp_imm(Cond::GeU, value, above[0][0].low as i64);
            self.branch_away(is_above, true, upper, Hint::None);
            self.search(value, below, default);
            self.switch_to(upper);
            return self.search(value, above, default);
        }
        for (nth, cluster) in clusters.iter().enumerate() {
            match cluster {
                [case] => self.test_case(value, case),
                _ if nth + 1 == clusters.len() => self.table(value, cluster, default, default),
                _ => {
                    let next = self.new_block();
                    self.table(value, cluster, default, next);
                    self.switch_to(next);
                }
            }
        }
        self.jump(default);
    }

    fn test_case(&mut self, value: Value, case: &Case) {
        let matches = if case.low == case.high {
            self.cmp_imm(Cond::Eq, value, case.low as i64)
        } else {
            let index = self.binary_imm(Op::Add, value, case.low.wrapping_neg() as i64);
            self.cmp_imm(Cond::LeU, index, (case.high - case.low) as i64)
        };
        self.branch_away(matches, true, case.to, Hint::None);
    }

    fn table(&mut self, value: Value, cases: &[Case], default: Block, outside: Block) {
        // A few more entries are cheaper than a subtraction.
        let base = if cases[0].low <= 8 { 0 } else { cases[0].low };
        let mut targets = vec![outside; (cases[0].low - base) as usize];
        for case in cases {
            targets.resize((case.low - base) as usize, default);
            targets.resize((case.high - base) as usize + 1, case.to);
        }
        let index = self.binary_imm(Op::Add, value, base.wrapping_neg() as i64);
        self.jump_table(index, &targets, outside);
    }
}

fn sorted_and_joined(cases: &[Case], greatest: u64) -> Vec<Case> {
    let mut sorted = Vec::with_capacity(cases.len());
    for &case in cases {
        if case.low <= case.high {
            sorted.push(case);
        } else {
            sorted.extend([Case { high: greatest, ..case }, Case { low: 0, ..case }]);
        }
    }
    sorted.sort_unstable_by_key(|case| case.low);
    sorted.dedup_by(|next, last| {
        let joins = next.to == last.to && next.low == last.high + 1;
        if joins {
            last.high = next.high;
        }
        joins
    });
    sorted
}

/// How many leading cases make a table, or 1 if they make none.
fn dense_prefix(cases: &[Case]) -> usize {
    let is_dense = |count: usize| {
        cases[count - 1].high - cases[0].low < MAX_ENTRIES_PER_CASE * count.max(MIN_TABLE_CASES) as u64
    };
    let count = if is_dense(cases.len()) {
        cases.len()
    } else {
        (1..cases.len()).take_while(|&count| is_dense(count)).count()
    };
    if count < MIN_TABLE_CASES { 1 } else { count }
}
