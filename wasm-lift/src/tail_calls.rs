//! Finds out, before any body is lifted, whether a tail call goes from or to a function with more parameters
//! than registers. The module then needs the [area for arguments](crate::arguments).
//!
//! Decoding every body twice would be slow, so a byte search picks the few that might have such a call, and only
//! those are decoded.

use ir::Target;
use wasmparser::{BinaryReader, FunctionBody, Operator, ValType};

use crate::sections::Sections;
use crate::types::FunctionType;

const RETURN_CALL: u8 = 0x12;
const RETURN_CALL_INDIRECT: u8 = 0x13;
const RETURN_CALL_REF: u8 = 0x15;
const REF_FUNC: u8 = 0xd2;

struct Search<'a> {
    sections: &'a Sections<'a>,
    /// Each with whether it fits the registers.
    types: Vec<(FunctionType, bool)>,
    imported: usize,
    /// What a body must have to make a `return_call_ref` of something other than null.
    sign_of_reference: u8,
}

pub fn need_argument_area(sections: &Sections, target: Target) -> bool {
    let lower = |ty| FunctionType::new(0, ty, None, target);
    let types = sections.types.iter().map(lower).map(|ty| (ty.fits_registers(target), ty));
    let types: Vec<_> = types.map(|(fits, ty)| (ty, fits)).collect();
    if types.iter().all(|&(_, fits)| fits) {
        return false;
    }
    // The byte of `return_call_ref` is common in operands, and that of `ref.func` is rare.
    let sign_of_reference = if passes_typed_references(sections) { RETURN_CALL_REF } else { REF_FUNC };
    let search = Search { sections, types, imported: sections.imported_functions(), sign_of_reference };
    let mut bodies = sections.bodies.iter().zip(&sections.functions[search.imported..]);
    bodies.any(|(body, &own)| search.may_have_one(body.as_bytes(), own) && search.has_one(body, own))
}

/// Whether a body can get a reference of a function's own type from anywhere but its own `ref.func`.
fn passes_typed_references(sections: &Sections) -> bool {
    let signatures = sections.types.iter().flat_map(|ty| ty.params().iter().chain(ty.results())).copied();
    let globals = sections.globals.iter().map(|(global, _)| global.content_type);
    let tables = sections.tables.iter().map(|table| ValType::Ref(table.element_type));
    let mut references = signatures.chain(globals).chain(tables).filter_map(|ty| ty.as_reference_type());
    references.any(|reference| reference.is_concrete_type_ref())
}

impl Search<'_> {
    /// Whether a tail call between the types is valid and needs the area.
    fn needs_area(&self, own: u32, callee: u32) -> bool {
        let (own, own_fits) = &self.types[own as usize];
        let callee = self.types.get(callee as usize);
        callee.is_some_and(|(callee, fits)| !(*fits && *own_fits) && callee.results == own.results)
    }

    /// The type of a function, unless it is an import, which is called in the ordinary way.
    fn lifted_type(&self, function: u32) -> Option<u32> {
        self.sections.functions.get(function as usize).copied().filter(|_| function as usize >= self.imported)
    }

    fn may_have_one(&self, code: &[u8], own: u32) -> bool {
        memchr::memchr3_iter(RETURN_CALL, RETURN_CALL_INDIRECT, self.sign_of_reference, code)
            .any(|at| self.supposed_callee(&code[at..]).is_some_and(|callee| self.needs_area(own, callee)))
    }

    /// The type that the instruction names, if the code does start with an instruction.
    fn supposed_callee(&self, code: &[u8]) -> Option<u32> {
        let mut operands = BinaryReader::new(&code[1..], 0);
        let index = operands.read_var_u32().ok()?;
        match code[0] {
            RETURN_CALL => self.lifted_type(index),
            RETURN_CALL_INDIRECT => {
                self.sections.tables.get(operands.read_var_u32().ok()? as usize).map(|_| index)
            }
            REF_FUNC => self.sections.functions.get(index as usize).copied(),
            _ => Some(index),
        }
    }

    /// What does not decode is left for the lifter to refuse.
    fn has_one(&self, body: &FunctionBody, own: u32) -> bool {
        let operators = body.get_operators_reader().into_iter().flatten().map_while(Result::ok);
        let mut callees = operators.filter_map(|operator| match operator {
            Operator::ReturnCall { function_index } => self.lifted_type(function_index),
            Operator::ReturnCallIndirect { type_index, .. } | Operator::ReturnCallRef { type_index } => {
                Some(type_index)
            }
            _ => None,
        });
        callees.any(|callee| self.needs_area(own, callee))
    }
}
