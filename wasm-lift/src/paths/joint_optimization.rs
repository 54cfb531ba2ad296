//! Tells whether `getcwd` may have dissolved into its caller.
//!
//! When wasi-libc itself goes through link-time optimization and nothing calls `chdir`, the working folder is a
//! constant. All that is left of `getcwd` then is a store or a duplicate of `/`, which a program could as well have meant.

use ir::{Op, Sym, Value, Width};

use super::asyncify::global_read;
use super::body::Body;
use super::code::{Code, I32_CONST};
use super::image::Image;
use super::search::{Search, Searches};

const I32_STORE16: u8 = 0x3b;
/// Each costs a pass over the code.
const MAX_CALLEES: usize = 4;

pub fn may_have_folded_getcwd(code: &Code, searches: &Searches) -> bool {
    let is_joint = searches.registrars.iter().any(has_absorbed_strdup)
        || searches
            .copies
            .iter()
            .any(|(body, searches)| searches.iter().any(|it| keeps_name_to_itself(body, it)));
    is_joint
        && (code.lift(code.containing(&[[I32_CONST, b'/', I32_STORE16]])).any(|body| writes_root(&body))
            || searches.registrars.iter().flat_map(callees).any(|strdup| duplicates_root(code, strdup)))
}

/// The functions whose results a registrar may put into the table, one of which is `strdup` unless it is inlined.
fn callees(body: &Body) -> Vec<Sym> {
    let stores = body.values().filter(|&value| body.accessed(value, Op::Store, Width::Full).is_some());
    let calls =
        stores.map(|store| body.func.operands(store)[1]).filter(|&it| body.sole_argument(it).is_some());
    let targets = calls.map(|call| body.func[body.func.operands(call)[0]]);
    targets.filter(|target| target.op == Op::SymAddr).map(|target| target.sym()).take(MAX_CALLEES).collect()
}

fn duplicates_root(code: &Code, strdup: Sym) -> bool {
    let image = Image::new(&code.wasm.sections);
    let function = code.wasm.functions.iter().position(|function| function.sym == strdup);
    code.lift(function.into_iter().flat_map(|function| code.calling(function))).any(|body| {
        body.calls_of(strdup)
            .any(|call| body.constant(body.arguments(call)[0]).is_some_and(|it| image.is_root(it)))
    })
}

/// The search reports the folder's name to a variable two calls up, which nobody reads. `wasm-opt` may inline both
/// calls, but it keeps the store, and a frame for each.
fn keeps_name_to_itself(body: &Body, search: &Search) -> bool {
    let [first, last] = search.between.map(|block| body.cfg.rank(block) as usize);
    let values = body.cfg.order[first..last].iter().flat_map(|&block| body.func.body(block));
    let mut places = values.filter_map(|&value| body.accessed(value, Op::Store, Width::Full));
    let is_global = |value: Value| global_read(&body.func, value).is_some();
    let is_one_frame = body.values().filter(|&value| is_global(value)).count() == 1;
    places.all(|place| place.terms.iter().all(|&term| is_one_frame && is_global(term)))
}

/// Both `strdup` and its caller test the new block for null. `wasm-opt` inlines the one into the other too, but
/// only a compiler that sees them together leaves a single test.
fn has_absorbed_strdup(body: &Body) -> bool {
    let is_length_and_one = |size| {
        let size = body.sum(size);
        size.constant == 1 && matches!(size.terms[..], [length] if body.sole_argument(length).is_some())
    };
    let block = body.values().find(|&value| body.sole_argument(value).is_some_and(is_length_and_one));
    block.is_some_and(|block| {
        let conditions = body.cfg.order.iter().filter_map(|&it| body.condition(it));
        conditions.filter(|&condition| tests_for_null(body, condition, block)).count() == 1
    })
}

/// `memcpy` returns its first argument, which compilers make use of.
fn tests_for_null(body: &Body, condition: Value, block: Value) -> bool {
    let tested =
        if body.func[condition].op == Op::Cmp { body.func.operands(condition)[0] } else { condition };
    let is_filled =
        |value: Value| body.func[value].op == Op::Call && body.arguments(value).first() == Some(&block);
    body.sources(tested).into_iter().any(|source| source == block || is_filled(source))
}

/// Whether it stores the string `/`, other than at the end of another.
fn writes_root(body: &Body) -> bool {
    body.values().any(|store| {
        body.accessed(store, Op::Store, Width::U16).is_some_and(|address| address.terms.len() < 2)
            && body.constant(body.func.operands(store)[1]) == Some(b'/'.into())
    })
}
