//! Profile-guided builds, with counters of our own: they need no library, and suit any target and any LLVM.
//!
//! A training program holds one array of 64-bit words, and appends it to a file when it ends. The array is
//! `MAGIC`, and then for each function a key, a length, and that many counts: its calls, and the runs of
//! each edge that leaves a branch or a switch. The key covers the function's name and the shape of its
//! graph, so counts are never applied to a function that has changed.

use std::fmt::Write;

use ir::{Block, Decls, Func, Linkage};
use rustc_hash::FxHashMap;

use crate::Profiling;
use crate::writer::{I64, Operand, Writer, commas};

const MAGIC: u64 = u64::from_le_bytes(*b"blprof\0\x01");
const COUNTERS: &str = "@.profile.counters";
const WRITER: &str = "@.profile.write";
/// In the runtime.
const APPEND: &str = "__append_profile";
/// It ends the program without running destructors.
const WASI_EXIT: &str = "__wasi_proc_exit";
/// The shares of all counts, in millionths, for which LLVM wants to know the least count among them.
const CUTOFFS: [u32; 12] =
    [10000, 100000, 300000, 500000, 700000, 800000, 900000, 950000, 990000, 999000, 999900, 999999];

/// The counts of any number of runs, added up.
#[derive(Default)]
pub struct Profile {
    functions: FxHashMap<u64, Vec<u64>>,
}

impl Profile {
    pub fn parse(bytes: &[u8]) -> Option<Profile> {
        let (words, []) = bytes.as_chunks() else { return None };
        let words: Vec<_> = words.iter().map(|&word| u64::from_le_bytes(word)).collect();
        let (mut profile, mut rest) = (Profile::default(), words.strip_prefix(&[MAGIC])?);
        while let Some((&key, tail)) = rest.split_first() {
            rest = tail;
            if key != MAGIC {
                let (&length, tail) = tail.split_first()?;
                let counts;
                (counts, rest) = tail.split_at_checked(length.try_into().ok()?)?;
                let sums = profile.functions.entry(key).or_insert_with(|| vec![0; counts.len()]);
                sums.iter_mut().zip(counts).for_each(|(sum, &count)| *sum = sum.saturating_add(count));
            }
        }
        Some(profile)
    }
}

/// Whether each edge out of `block` has a counter.
pub fn is_counted(func: &Func, block: Block) -> bool {
    func.out_edges(block).len() > 1
}

/// FNV-1a, which is the same on every host.
fn key(name: &str, func: &Func, blocks: &[Block]) -> u64 {
    let edges = blocks.iter().flat_map(|&block| func.out_edges(block));
    let words = name.bytes().map(u64::from).chain(edges.map(|edge| edge.to.0.into()));
    words.fold(0xcbf2_9ce4_8422_2325, |hash, word| (hash ^ word).wrapping_mul(0x100_0000_01b3))
}

pub struct Profiler<'a> {
    mode: Profiling<'a>,
    /// The key and the number of counters of each function so far.
    records: Vec<(u64, usize)>,
    /// In the array.
    next_counter: usize,
    /// Those of the present function that are still to come.
    counts: &'a [u64],
    /// The counts of each function that has any.
    applied: Vec<&'a [u64]>,
}

impl<'a> Profiler<'a> {
    pub fn new(mode: Profiling<'a>) -> Profiler<'a> {
        Profiler { mode, records: Vec::new(), next_counter: 1, counts: &[], applied: Vec::new() }
    }

    pub fn is_counting(&self) -> bool {
        matches!(self.mode, Profiling::Count)
    }

    pub fn matched(&self) -> usize {
        self.applied.len()
    }

    /// Starts a function that LLVM knows as `global`, and gives the metadata for its header.
    pub fn enter(
        &mut self,
        global: &str,
        name: &str,
        func: &Func,
        blocks: &[Block],
        out: &mut Writer,
    ) -> String {
        self.counts = &[];
        if matches!(self.mode, Profiling::None) || func.attributes.naked {
            return String::new();
        }
        let counted = blocks.iter().filter(|&&block| is_counted(func, block));
        let length = 1 + counted.map(|&block| func.out_edges(block).len()).sum::<usize>();
        let key = key(global, func, blocks);
        let Profiling::Use(profile) = self.mode else {
            self.records.push((key, length));
            self.next_counter += 2;
            self.count(out);
            if name == WASI_EXIT {
                out.effect(format_args!("call void {WRITER}()"));
            }
            return String::new();
        };
        let Some(counts) = profile.functions.get(&key).filter(|counts| counts.len() == length) else {
            return String::new();
        };
        self.applied.push(counts);
        self.counts = &counts[1..];
        format!(" !prof !{{!\"function_entry_count\", i64 {}}}", counts[0])
    }

    /// Increments the next counter, in a training build.
    pub fn count(&mut self, out: &mut Writer) {
        if self.is_counting() {
            let counter = format!("ptr getelementptr (i64, ptr {COUNTERS}, i64 {})", self.next_counter);
            self.next_counter += 1;
            let old = out.value(I64, format_args!("load i64, {counter}"));
            let new = out.binary("add", &old, &Operand::int(I64, 1));
            out.effect(format_args!("store {new}, {counter}"));
        }
    }

    /// The counts of the next block's edges, if it ran in training.
    pub fn edge_counts(&mut self, edges: usize) -> Option<&'a [u64]> {
        self.counts.split_off(..edges).filter(|counts| counts.iter().any(|&count| count > 0))
    }

    /// Defines the counters, and gives the name of the function that writes them.
    pub fn finish(&self, decls: &Decls, text: &mut String) -> Option<&'static str> {
        if !self.is_counting() {
            return None;
        }
        let ty = |length: usize| format!("{{ i64, i64, [{length} x i64] }}");
        let types = commas(["i64".into()].into_iter().chain(self.records.iter().map(|record| ty(record.1))));
        let record = |&(key, length): &(u64, usize)| {
            format!("{} {{ i64 {}, i64 {length}, [{length} x i64] zeroinitializer }}", ty(length), key as i64)
        };
        let values = commas([format!("i64 {MAGIC}")].into_iter().chain(self.records.iter().map(record)));
        let _ = writeln!(text, "{COUNTERS} = internal global {{ {types} }} {{ {values} }}, align 8");
        let _ = writeln!(text, "define internal void {WRITER}() nounwind {{");
        let _ = writeln!(text, "  call void @{APPEND}(ptr {COUNTERS}, i64 {})", 8 * self.next_counter);
        let _ = writeln!(text, "  ret void\n}}");
        let is_append = |symbol: &ir::Symbol| symbol.name == APPEND && symbol.linkage == Linkage::Export;
        if !decls.symbols.iter().any(is_append) {
            let _ = writeln!(text, "declare void @{APPEND}(ptr, i64)");
        }
        Some(WRITER)
    }

    /// The module flag from which LLVM learns which counts are hot.
    pub fn summary(&self) -> Option<String> {
        let mut counts: Vec<u64> = self.applied.concat();
        counts.sort_unstable_by(|a, b| b.cmp(a));
        let most = *counts.first()?;
        let total: u128 = counts.iter().map(|&count| u128::from(count)).sum();
        let (mut taken, mut sum) = (0, 0);
        let rows = CUTOFFS.map(|cutoff| {
            while taken == 0 || sum * 1_000_000 < total * u128::from(cutoff) {
                sum += u128::from(counts[taken]);
                taken += 1;
            }
            format!("!{{i32 {cutoff}, i64 {}, i32 {taken}}}", counts[taken - 1])
        });
        let figures = [
            ("TotalCount", u64::try_from(total).unwrap_or(u64::MAX)),
            ("MaxCount", most),
            ("MaxInternalCount", most),
            ("MaxFunctionCount", self.applied.iter().map(|counts| counts[0]).max()?),
            ("NumCounts", counts.len() as u64),
            ("NumFunctions", self.applied.len() as u64),
        ];
        let figures = commas(figures.map(|(name, figure)| format!("!{{!\"{name}\", i64 {figure}}}")));
        let details = format!("!{{!\"DetailedSummary\", !{{{}}}}}", commas(rows));
        let format = "!{!\"ProfileFormat\", !\"InstrProf\"}";
        Some(format!("!{{i32 1, !\"ProfileSummary\", !{{{format}, {figures}, {details}}}}}"))
    }
}
