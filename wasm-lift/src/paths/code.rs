//! Chooses the few bodies that are worth lifting, by searching the code for bytes that they must contain.
//!
//! A match may be an accident, so whoever asks looks at the lifted body before believing it.

use ir::Decls;
use memchr::memmem;
use rustc_hash::FxHashSet;
use wasmparser::Operator;

use super::body::Body;
use crate::Wasm;

pub const I32_CONST: u8 = 0x41;
const CALL: u8 = 0x10;
const RETURN_CALL: u8 = 0x12;
const GLOBAL_GET: u8 = 0x23;
const I32_LOAD: u8 = 0x28;
/// The bit of a LEB128 byte that says that more follow.
const MORE: u8 = 0x80;

pub struct Code<'a> {
    pub wasm: &'a Wasm<'a>,
    pub decls: &'a Decls,
}

impl<'a> Code<'a> {
    pub fn bytes(&self, body: usize) -> &'a [u8] {
        self.wasm.sections.bodies[body].as_bytes()
    }

    pub fn has(&self, body: usize, needle: &[u8]) -> bool {
        memmem::find(self.bytes(body), needle).is_some()
    }

    pub fn has_data(&self, needle: &[u8]) -> bool {
        let finder = memmem::Finder::new(needle);
        self.wasm.sections.data.iter().any(|segment| finder.find(segment.contents).is_some())
    }

    /// An invalid body is left out, and reported when it is lifted for good.
    pub fn lift(&self, bodies: impl IntoIterator<Item = usize>) -> impl Iterator<Item = Body> {
        bodies.into_iter().filter_map(|body| Body::lift(self.wasm, self.decls, body))
    }

    /// The bodies that have one of `needles`, in order.
    pub fn containing(&self, needles: &[impl AsRef<[u8]>]) -> Vec<usize> {
        let finders: Vec<_> = needles.iter().map(memmem::Finder::new).collect();
        let has_one = |&body: &usize| finders.iter().any(|finder| finder.find(self.bytes(body)).is_some());
        (0..self.wasm.body_count()).filter(has_one).collect()
    }

    /// The bodies that may call `function`. Two bytes often match by accident, and decoding is quicker than lifting.
    pub fn calling(&self, function: usize) -> Vec<usize> {
        let index = function as u32;
        let is_call = |operator| match operator {
            Operator::Call { function_index } | Operator::ReturnCall { function_index } => {
                function_index == index
            }
            _ => false,
        };
        let mut bodies =
            self.containing(&[CALL, RETURN_CALL].map(|opcode| with_operand(opcode, index)).concat());
        bodies.retain(|&body| {
            let operators = self.wasm.sections.bodies[body].get_operators_reader();
            operators.into_iter().flatten().map_while(Result::ok).any(is_call)
        });
        bodies
    }

    /// The bodies that do call `function`.
    pub fn callers(&self, function: usize) -> impl Iterator<Item = Body> {
        let sym = self.wasm.functions[function].sym;
        self.lift(self.calling(function)).filter(move |body| body.calls_of(sym).next().is_some())
    }

    pub fn function(&self, body: &Body) -> usize {
        self.wasm.sections.imported_functions() + body.index
    }

    /// The bodies that may use `address`: as a constant, as an offset, or from a constant global.
    pub fn mentioning(&self, address: u32) -> Vec<usize> {
        let holds_it = |&global: &u32| self.constant_global(global) == Some(address);
        let globals = (0..self.wasm.globals.len() as u32).filter(holds_it).take(2);
        let reads = globals.flat_map(|global| with_operand(GLOBAL_GET, global));
        self.containing(&reads.chain(spellings(address)).collect::<Vec<_>>())
    }

    /// Like `mentioning`, for one body and any number of addresses.
    pub fn mentions_any(&self, body: usize, addresses: &FxHashSet<u32>) -> bool {
        let bytes = self.bytes(body);
        memchr::memchr3_iter(I32_CONST, I32_LOAD, GLOBAL_GET, bytes).any(|at| {
            let number = match bytes[at] {
                I32_CONST => read_number(&bytes[at + 1..]),
                // The offset follows the alignment.
                I32_LOAD => bytes.get(at + 2..).and_then(read_number),
                _ => read_number(&bytes[at + 1..]).and_then(|global| self.constant_global(global)),
            };
            number.is_some_and(|number| addresses.contains(&number))
        })
    }

    fn constant_global(&self, index: u32) -> Option<u32> {
        self.wasm.globals.get(index as usize)?.constant.map(|bits| bits as u32)
    }

    pub fn count_calls(&self, function: usize) -> usize {
        let sym = self.wasm.functions[function].sym;
        self.callers(function).map(|body| body.calls_of(sym).count()).sum()
    }

    /// Whether it is known at every call of `function` what its first argument is.
    pub fn has_constant_first_argument(&self, function: usize) -> bool {
        let sym = self.wasm.functions[function].sym;
        let is_known =
            |body: Body| body.calls_of(sym).all(|call| body.constant(body.arguments(call)[0]).is_some());
        !self.wasm.sections.referenced.contains(&(function as u32)) && self.callers(function).all(is_known)
    }
}

/// How `number` starts in LEB128: in its shortest form, and padded, as linkers leave it.
fn spellings(mut number: u32) -> [Vec<u8>; 2] {
    let mut bytes = Vec::new();
    while number >= MORE.into() {
        bytes.push(number as u8 | MORE);
        number >>= 7;
    }
    [0, MORE].map(|more| [&bytes[..], &[number as u8 | more]].concat())
}

fn with_operand(opcode: u8, operand: u32) -> [Vec<u8>; 2] {
    spellings(operand).map(|number| [&[opcode], &number[..]].concat())
}

fn read_number(bytes: &[u8]) -> Option<u32> {
    let length = bytes.iter().take(5).position(|byte| byte & MORE == 0)? + 1;
    Some(bytes[..length].iter().rev().fold(0, |number, byte| number << 7 | u32::from(byte & !MORE)))
}
