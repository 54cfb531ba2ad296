//! Recognizes the code with which wasi-libc finds the preopened folder for a path, wherever it was inlined:
//!
//! ```text
//! while (*path == '/') path++;            // since late 2020
//! for (i = count; i > 0; i--) ...         // the longest name that starts the path has `length` bytes
//! rest = path + length;
//! while (*rest == '/') rest++;
//! ```
//!
//! `count` is a static variable that some function increases. No copy of the search is missed, since each reads it.

use ir::{Block, Op, Value};
use memchr::memmem;
use rustc_hash::FxHashMap;

use super::body::{Body, REACH, Sum};
use super::code::{Code, I32_CONST};
use super::image::Image;
use super::{Change, Doubt, Patch, UNKNOWN_RESOLVER};

const SNAPSHOT: Doubt = "it is a snapshot that already knows its folders";

/// `i32.const 47`, and `i32.const -47`.
const SLASHES: [[u8; 2]; 2] = [[I32_CONST, b'/'], [I32_CONST, 0x80 - b'/']];
/// `loop`, and `loop (result i32)`.
const LOOP_STARTS: [[u8; 2]; 2] = [[0x03, 0x40], [0x03, 0x7f]];
/// How far into its loop the test for a slash may be.
const LOOP_BYTES: usize = 64;
/// How many variables are tried as the count, each at the price of a pass over the code.
const MAX_COUNTS: usize = 8;
/// Each costs a pass as well. No compiler makes nearly as many.
const MAX_COPIES: usize = 64;

/// A loop that does nothing but step over slashes.
struct Skip {
    /// The block that ends with the test.
    test: Block,
    slash_holds: bool,
    /// The parameter that each round increases.
    counter: Value,
    /// The address of the first byte that is tested, and of the present one.
    start: Sum,
    position: Sum,
}

impl Skip {
    fn at(body: &Body, test: Block) -> Option<Skip> {
        let byte = body.tests_for_slash(body.condition(test)?)?;
        let again = body.func.out_edges(test)[usize::from(!byte.holds_if_equal)].to;
        let round: Vec<_> = body.straight_from(again).collect();
        let acts = |&value: &Value| matches!(body.func[value].op, Op::Call | Op::Store);
        if round.last() != Some(&test) || round.iter().any(|&block| body.func.body(block).iter().any(acts)) {
            return None;
        }
        let is_counter =
            |&term: &Value| body.parameter(term).is_some_and(|(block, _)| round.contains(&block));
        let counter = byte.address.terms.iter().copied().find(is_counter)?;
        let (steps, entries): (Vec<_>, Vec<_>) = body.incoming(counter).partition(|it| round.contains(&it.0));
        let (&[(_, step)], &[(_, first)]) = (&steps[..], &entries[..]) else { return None };
        (body.sum(step) == Sum { terms: vec![counter], constant: 1 }).then(|| Skip {
            test,
            slash_holds: byte.holds_if_equal,
            counter,
            start: byte.address.substitute(counter, &body.sum(first)),
            position: byte.address,
        })
    }

    /// Whether `next` starts some number of bytes behind the place where this loop stops.
    fn leads_to(&self, body: &Body, next: &Skip) -> bool {
        next.start.constant == self.position.constant
            && next.start.terms.len() == self.position.terms.len() + 1
            && self.position.terms.iter().all(|term| next.start.terms.contains(term))
            && body.cfg.dominates(self.test, next.test)
    }

    fn switch_off(&self, body: &Body) -> Patch {
        body.patch(body.func.terminator(self.test), Change::Replace((!self.slash_holds).into()))
    }
}

pub struct Search {
    /// The path as it was given, unless this wasi-libc is too old to strip it.
    pub path: Option<Sum>,
    /// The blocks with the tests of the two loops.
    pub between: [Block; 2],
    patches: Vec<Patch>,
    /// The addresses of the static variables that are read on the way to the last loop.
    reads: Vec<u32>,
}

fn searches_in(body: &Body) -> Vec<Search> {
    let skips: Vec<_> = body.cfg.order.iter().filter_map(|&block| Skip::at(body, block)).collect();
    let by_counter: FxHashMap<_, _> = skips.iter().map(|skip| (skip.counter, skip)).collect();
    let search_ending = |last: &Skip| {
        let mut earlier = last.start.terms.iter().filter_map(|term| by_counter.get(term));
        match earlier.find(|first| first.leads_to(body, last)) {
            Some(first) => Some(Search {
                path: Some(first.start.clone()),
                between: [first.test, last.test],
                patches: vec![first.switch_off(body), last.switch_off(body)],
                reads: reads_between(body, Some(first.test), last.test),
            }),
            None => old_search(body, last),
        }
    };
    skips.iter().filter_map(search_ending).collect()
}

/// The old search has no first loop. Instead it asks, for each folder, whether the path starts with `./`.
fn old_search(body: &Body, last: &Skip) -> Option<Search> {
    let is_path = |&term: &Value| body.tests_for_slash_at(&body.sum(term).plus(1));
    (last.start.constant == 0 && last.start.terms.len() == 2 && last.start.terms.iter().any(is_path)).then(
        || {
            let reads = reads_between(body, None, last.test);
            Search { path: None, between: [Block::ENTRY, last.test], patches: Vec::new(), reads }
        },
    )
}

fn reads_between(body: &Body, first: Option<Block>, last: Block) -> Vec<u32> {
    let blocks = body.dominators(last).take_while(|&block| Some(block) != first);
    let values = blocks.flat_map(|block| body.func.body(block).iter().rev().take(REACH));
    values.filter_map(|&value| body.variable_read(value)).collect()
}

fn may_have_two_skips(code: &Code, body: usize) -> bool {
    let bytes = code.bytes(body);
    let is_in_loop = |&at: &usize| {
        bytes[at.saturating_sub(LOOP_BYTES)..at]
            .windows(2)
            .any(|pair| LOOP_STARTS.iter().any(|it| it == pair))
    };
    SLASHES.iter().flat_map(|slash| memmem::find_iter(bytes, slash)).filter(is_in_loop).nth(1).is_some()
}

fn increases(body: &Body, address: u32) -> bool {
    let is_old_value =
        |term| body.sources(term).into_iter().any(|it| body.variable_read(it) == Some(address));
    body.stores_to(address)
        .map(|(_, value)| body.sum(value))
        .any(|sum| sum.constant == 1 && matches!(sum.terms[..], [term] if is_old_value(term)))
}

/// Every copy of the search in a module.
pub struct Searches {
    pub copies: Vec<(Body, Vec<Search>)>,
    /// The functions that add a folder to the table.
    pub registrars: Vec<Body>,
}

impl Searches {
    pub fn find(code: &Code) -> Result<Option<Searches>, Doubt> {
        let candidates = code.containing(&SLASHES).into_iter().filter(|&body| may_have_two_skips(code, body));
        let mut copies: Vec<_> = code.lift(candidates).map(|body| (searches_in(&body), body)).collect();
        copies.retain(|copy| !copy.0.is_empty());
        let strips = copies.iter().flat_map(|copy| &copy.0).any(|search| search.path.is_some());
        copies.iter_mut().for_each(|copy| copy.0.retain(|search| search.path.is_some() == strips));

        let mut counts: Vec<_> =
            copies.iter().flat_map(|it| &it.0).flat_map(|it| &it.reads).copied().collect();
        counts.sort_unstable();
        counts.dedup();
        if counts.len() > MAX_COUNTS || copies.iter().flat_map(|copy| &copy.0).count() > MAX_COPIES {
            return Err(UNKNOWN_RESOLVER);
        }
        let users =
            counts.into_iter().map(|count| (count, code.lift(code.mentioning(count)).collect::<Vec<_>>()));
        let mut tables = users.filter(|(count, users)| users.iter().any(|body| increases(body, *count)));
        let Some((count, users)) = tables.next() else { return Ok(None) };

        copies.iter_mut().for_each(|copy| copy.0.retain(|search| search.reads.contains(&count)));
        let copies = copies.into_iter().filter(|copy| !copy.0.is_empty()).map(|it| (it.1, it.0)).collect();
        let (registrars, others): (Vec<_>, _) = users.into_iter().partition(|body| increases(body, count));
        let searches = Searches { copies, registrars };
        if Image::new(&code.wasm.sections).word(count) != 0 {
            return Err(SNAPSHOT);
        }
        match tables.next().is_none() && others.iter().all(|body| searches.account_for(body, count)) {
            true => Ok(Some(searches)),
            false => Err(UNKNOWN_RESOLVER),
        }
    }

    /// Whether `body` cannot hold a search that was missed. Others read the count to empty or check the table.
    fn account_for(&self, body: &Body, count: u32) -> bool {
        let searches = self.copies.iter().filter(|copy| copy.0.index == body.index).flat_map(|copy| &copy.1);
        let known = searches.flat_map(|search| &search.reads).filter(|&&read| read == count).count();
        let reads = body.values().filter(|&value| body.variable_read(value) == Some(count)).count();
        reads <= known || body.stores_to(count).next().is_some() || body.slash_tests().is_empty()
    }

    /// Whether the table gets only the folders that `name_calls` tell of, and none of the program's own making.
    pub fn know_only_preopens(&self, code: &Code, name_calls: &[usize]) -> bool {
        let wrappers = name_calls.iter().flat_map(|&call| code.callers(call));
        let wrappers =
            wrappers.filter(|body| body.cfg.order.iter().all(|&block| body.condition(block).is_none()));
        let readers: Vec<_> =
            wrappers.map(|body| code.function(&body)).chain(name_calls.iter().copied()).collect();
        let reads_names = |body: &Body| {
            readers.iter().any(|&it| body.calls_of(code.wasm.functions[it].sym).next().is_some())
        };
        self.registrars
            .iter()
            .all(|body| reads_names(body) || code.callers(code.function(body)).all(|it| reads_names(&it)))
    }

    pub fn strip_slashes(&self) -> bool {
        self.copies.iter().flat_map(|copy| &copy.1).any(|search| search.path.is_some())
    }

    /// Makes every search hand on the path as it was given.
    pub fn keep_slashes(&self) -> Vec<Patch> {
        let mut patches: Vec<_> =
            self.copies.iter().flat_map(|it| &it.1).flat_map(|it| it.patches.clone()).collect();
        patches.sort_unstable();
        patches.dedup();
        patches
    }
}
