//! Recognizes the variable in which wasi-libc keeps the name of the working folder, and `chdir`'s change of it.
//!
//! It starts as a pointer to `/`. A program may have others like it, so only its uses tell which it is.

use ir::{Block, Op, Value, Width};
use wasmparser::Operator;

use super::body::{Body, REACH};
use super::code::{Code, I32_CONST};
use super::image::Image;
use super::search::Searches;
use super::{Change, Doubt, Patch};

pub const FOLDED: Doubt = "link-time optimization may have fixed its working folder at `/`";
const UNCLEAR: Doubt = "it keeps its working folder in a way that is not recognized";

const ENOMEM: u8 = 48;
const ERANGE: u8 = 68;
const I32_STORE: u8 = 0x36;
/// `FOLDER_NAME_BYTES` of `runtime/c/wasi/working_folder.c`.
const NAME_BYTES: u32 = 4096;
/// How many uses are weighed, each at the price of a pass over the code.
const MAX_CANDIDATES: usize = 8;
/// How many operators into a function its frame is made, if it has one.
const PROLOGUE_OPERATORS: usize = 4;

#[derive(Clone, Copy)]
pub struct WorkingFolder {
    /// Of the variable.
    pub address: u32,
    /// The global that points into the module's own stack, at whose top the first name is put.
    pub stack_pointer: u32,
}

/// The variable, if `addresses` agree on one.
fn sole_variable(code: &Code, mut addresses: Vec<u32>) -> Result<Option<WorkingFolder>, Doubt> {
    addresses.dedup();
    match addresses[..] {
        [] => Ok(None),
        [address] => Ok(Some(WorkingFolder { address, stack_pointer: stack_pointer(code).ok_or(UNCLEAR)? })),
        _ => Err(UNCLEAR),
    }
}

/// The global from which the first function that has a frame takes it.
fn stack_pointer(code: &Code) -> Option<u32> {
    code.wasm.sections.bodies.iter().find_map(|body| {
        let operators = body.get_operators_reader().ok()?.into_iter().map_while(Result::ok);
        let prologue: Vec<_> = operators.take(PROLOGUE_OPERATORS).collect();
        let [
            Operator::GlobalGet { global_index },
            Operator::I32Const { value },
            step,
            Operator::LocalTee { .. },
        ] = &prologue[..]
        else {
            return None;
        };
        let goes_down = matches!((step, value.signum()), (Operator::I32Sub, 1) | (Operator::I32Add, -1));
        let (ty, _) = code.wasm.sections.globals.get(*global_index as usize)?;
        let is_pointer = ty.mutable && ty.content_type == wasmparser::ValType::I32;
        (goes_down && value % 16 == 0 && is_pointer).then_some(*global_index)
    })
}

/// The variable to which relative paths are joined on their way to a search, if they are.
pub fn joined_to_paths(code: &Code, searches: &Searches) -> Result<Option<WorkingFolder>, Doubt> {
    let image = Image::new(&code.wasm.sections);
    let mut addresses = Vec::new();
    for (body, searches) in &searches.copies {
        for path in searches.iter().filter_map(|search| search.path.as_ref()) {
            let (&[path], 0) = (&path.terms[..], path.constant) else { continue };
            addresses.extend(joined_in(body, &image, path)?);
            let Some((Block::ENTRY, nth)) = body.parameter(path) else { continue };
            let function = code.wasm.sections.imported_functions() + body.index;
            let callers = code.calling(function).into_iter().filter(|&it| code.has(it, &[I32_CONST, b'/']));
            for caller in code.lift(callers) {
                for call in caller.calls_of(code.wasm.functions[function].sym) {
                    let path = caller.arguments(call).get(nth).ok_or(UNCLEAR)?;
                    addresses.extend(joined_in(&caller, &image, *path)?);
                }
            }
        }
    }
    sole_variable(code, addresses)
}

/// The variable, if `path` comes out of this:
///
/// ```text
/// if (given[0] == '/') return given;
/// if (given[0] == '.' && given[1] == '/') given += 2;
/// needs_slash = variable[strlen(variable) - 1] != '/';
/// ... return buffer;
/// ```
fn joined_in(body: &Body, image: &Image, path: Value) -> Result<Vec<u32>, Doubt> {
    let sources = body.sources(path);
    if sources.len() < 2 {
        return Ok(Vec::new());
    }
    let tests = body.slash_tests();
    if !sources.iter().any(|&given| tests.contains(&body.sum(given).plus(1))) {
        return Ok(Vec::new());
    }
    let last_bytes = tests.iter().filter(|address| address.constant == u32::MAX && address.terms.len() > 1);
    let variables =
        last_bytes.flat_map(|address| &address.terms).filter_map(|&term| body.variable_read(term));
    let variables: Vec<_> = variables.filter(|&address| image.is_root(image.word(address))).collect();
    let has_static_buffer = sources.iter().any(|&source| body.variable_read(source).is_some());
    let has_constant_root = sources.iter().any(|&it| body.constant(it).is_some_and(|it| image.is_root(it)));
    match (variables.is_empty() && has_static_buffer, has_constant_root) {
        (true, true) => Err(FOLDED),
        (true, false) => Err(UNCLEAR),
        (false, _) => Ok(variables),
    }
}

/// `chdir` only appends to the name. So it is made to allocate room for any, and the runtime writes the true one.
pub fn patch_chdir(code: &Code, address: u32) -> Result<Vec<Patch>, Doubt> {
    let mut patches = Vec::new();
    for body in code.lift(code.mentioning(address)) {
        for (store, name) in body.stores_to(address) {
            let allocation = body.plain(name);
            if body.func[allocation].op != Op::Call || !takes_size_last(&body, allocation) {
                return Err(UNCLEAR);
            }
            patches.extend([
                body.patch(allocation, Change::Add(NAME_BYTES)),
                body.patch(store, Change::SettleFolder),
            ]);
        }
    }
    patches.sort_unstable();
    patches.dedup();
    Ok(patches)
}

/// Whether this is a direct call, all of whose arguments but the last are constant, as an alignment would be.
fn takes_size_last(body: &Body, call: Value) -> bool {
    let Some((&size, others)) = body.arguments(call).split_last() else { return false };
    body.func[body.func.operands(call)[0]].op == Op::SymAddr
        && body.func.ty(size) == ir::Type::I32
        && body.constant(size).is_none()
        && others.iter().all(|&other| body.constant(other).is_some())
}

/// The variable that `getcwd` copies, in a module that never changes it.
pub fn of_getcwd(code: &Code) -> Result<Option<WorkingFolder>, Doubt> {
    let candidates = Image::new(&code.wasm.sections).pointers_to_root();
    if candidates.is_empty() {
        return Ok(None);
    }
    let failing = code.containing(&[[I32_CONST, ERANGE | 0x80, 0], [I32_CONST, ENOMEM, I32_STORE]]);
    let mut copied = Vec::new();
    for body in code.lift(failing.into_iter().filter(|&body| code.mentions_any(body, &candidates))) {
        let failures = body.cfg.order.iter().flat_map(|&block| failed_copies(&body, block));
        copied.extend(failures.filter(|(address, _)| candidates.contains(address)));
    }
    copied.sort_unstable();
    copied.dedup();
    if copied.len() > MAX_CANDIDATES {
        return Err(UNCLEAR);
    }
    let mut addresses = Vec::new();
    for (address, error) in copied {
        let changes =
            code.lift(code.mentioning(address)).any(|body| body.stores_to(address).next().is_some());
        match (changes, error) {
            (false, _) => addresses.push(address),
            (true, ERANGE) => return Err(UNCLEAR),
            // Any program may duplicate a setting of its own.
            (true, _) => {}
        }
    }
    sole_variable(code, addresses)
}

/// Each variable whose string `block` finds too long for a buffer or fails to duplicate, and the error for that.
fn failed_copies(body: &Body, block: Block) -> Vec<(u32, u8)> {
    let Some(condition) = body.condition(block) else { return Vec::new() };
    let raises = |&error: &u8| body.func.out_edges(block).iter().any(|edge| sets_error(body, edge.to, error));
    let copies = |error| variables_behind(body, condition).into_iter().map(move |address| (address, error));
    [ENOMEM, ERANGE].into_iter().filter(raises).flat_map(copies).collect()
}

fn variables_behind(body: &Body, condition: Value) -> Vec<u32> {
    body.inputs(condition).into_iter().filter_map(|value| body.variable_read(value)).collect()
}

fn sets_error(body: &Body, block: Block, error: u8) -> bool {
    let stores = body.straight_from(block).flat_map(|block| body.func.body(block)).take(REACH);
    stores.filter(|&&value| body.accessed(value, Op::Store, Width::Full).is_some()).any(|&store| {
        body.sources(body.func.operands(store)[1])
            .into_iter()
            .any(|it| body.constant(it) == Some(error.into()))
    })
}
