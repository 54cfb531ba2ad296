//! Recognizes the variable in which wasi-libc keeps the name of the working folder, and `chdir`'s change of it.
//!
//! It starts as a pointer to `/`. A program may have others like it, so only its uses tell which it is.

use ir::{Block, Op, Type, Value, Width};

use super::asyncify::global_read;
use super::body::{Body, REACH, Sum};
use super::code::{Code, I32_CONST};
use super::image::Image;
use super::search::Searches;
use super::{Change, Doubt, Patch};
use crate::wasm::Global;

pub const FOLDED: Doubt = "link-time optimization may have fixed its working folder at `/`";
const UNCLEAR: Doubt = "it keeps its working folder in a way that is not recognized";

const ENOMEM: u8 = 48;
const ERANGE: u8 = 68;
const GLOBAL_SET: u8 = 0x24;
const I32_STORE: u8 = 0x36;
/// `FOLDER_NAME_BYTES` of `runtime/c/wasi/working_folder.c`.
const NAME_BYTES: u32 = 4096;
/// How many uses are weighed, each at the price of a pass over the code.
const MAX_CANDIDATES: usize = 8;
/// Bodies below this size are asked first about the stack pointer, since they are quick to lift.
const SMALL_BODY_BYTES: usize = 1024;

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

/// The global that the first function to make a frame lowers by a multiple of 16.
fn stack_pointer(code: &Code) -> Option<u32> {
    let may_make_frame =
        |&body: &usize| code.bytes(body).len() < SMALL_BODY_BYTES && code.has(body, &[GLOBAL_SET]);
    let (small, large): (Vec<_>, Vec<_>) = (0..code.wasm.body_count()).partition(may_make_frame);
    let sym = code.lift(small.into_iter().chain(large)).find_map(|body| {
        body.values().filter(|&value| body.func[value].op == Op::Store).find_map(|store| {
            let [address, value] = *body.func.operands(store).first_chunk()?;
            let Sum { terms, constant } = body.sum(value);
            let sym = global_read(&body.func, *terms.first()?)?;
            let is_same = body.func[address].op == Op::SymAddr && body.func[address].sym() == sym;
            (is_same && terms.len() == 1 && (constant as i32) < 0 && constant % 16 == 0).then_some(sym)
        })
    })?;
    let is_pointer = |global: &Global| global.sym == sym && global.ty == Type::I32;
    code.wasm.globals.iter().position(is_pointer).map(|index| index as u32)
}

/// The variable to which relative paths are joined on their way to a search, if they are.
pub fn joined_to_paths(code: &Code, searches: &Searches) -> Result<Option<WorkingFolder>, Doubt> {
    let image = Image::new(&code.wasm.sections);
    let mut addresses = Vec::new();
    let mut is_suspect = false;
    for (body, searches) in &searches.copies {
        let function = code.function(body);
        let sym = code.wasm.functions[function].sym;
        let may_join = |&body: &usize| [b'/', ENOMEM].iter().all(|&byte| code.has(body, &[I32_CONST, byte]));
        let mut callers: Vec<_> = code.lift(code.calling(function).into_iter().filter(may_join)).collect();
        callers.retain(|caller| caller.calls_of(sym).next().is_some());
        is_suspect |= callers.iter().chain([body]).any(|body| looks_like_joining(body, &image));
        for path in searches.iter().filter_map(|search| search.path.as_ref()) {
            let (&[path], 0) = (&path.terms[..], path.constant) else { continue };
            addresses.extend(joined_in(body, &image, path)?);
            let Some((Block::ENTRY, nth)) = body.parameter(path) else { continue };
            for caller in &callers {
                for &path in caller.calls_of(sym).filter_map(|call| caller.arguments(call).get(nth)) {
                    addresses.extend(joined_in(caller, &image, path)?);
                }
            }
        }
    }
    if is_suspect && addresses.is_empty() { Err(UNCLEAR) } else { sole_variable(code, addresses) }
}

/// A looser test than `joined_in`, so that a join in a form that it misses is refused, and not overlooked. It asks
/// only for `ENOMEM`, and a test for a final slash that depends on a variable that points to `/`.
fn looks_like_joining(body: &Body, image: &Image) -> bool {
    let holds_root =
        |value| body.variable_read(value).is_some_and(|address| image.is_root(image.word(address)));
    let is_last_byte = |address: &Sum| {
        address.constant == u32::MAX
            && address.terms.iter().flat_map(|&term| body.inputs(term)).any(holds_root)
    };
    body.slash_tests().iter().any(is_last_byte)
        && body.cfg.order.iter().any(|&it| sets_error(body, it, ENOMEM))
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
    if sources.len() < 2 || !sources.iter().any(|&given| body.tests_for_slash_at(&body.sum(given).plus(1))) {
        return Ok(Vec::new());
    }
    let last_bytes =
        body.slash_tests().iter().filter(|address| address.constant == u32::MAX && address.terms.len() > 1);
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
        && body.func.ty(size) == Type::I32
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
