//! The C spelling of the IR's types and signatures.
//!
//! Integers, addresses among them, are unsigned, so that arithmetic wraps. A front end has already split the
//! aggregates that travel in registers, so a signature's scalars get the registers that the ABI gives the whole.

use ir::{Arch, Param, Signature, Target, Type};

use crate::piece::Piece;

const WORD: u32 = 8;

pub fn c_type(ty: Type) -> &'static str {
    match ty {
        Type::Void => "void",
        Type::I32 => "bl_u32",
        Type::I64 => "bl_u64",
        Type::F32 => "float",
        Type::F64 => "double",
        Type::F80 | Type::F128 => "long double",
        Type::V128 => "bl_v128",
        Type::V256 => unreachable!("C output has no such registers"),
    }
}

/// The letter that the names of a type's variables start with.
pub fn letter(ty: Type) -> char {
    char::from(b"_ilfdxvq"[ty as usize])
}

/// One signature in C.
#[derive(PartialEq, Eq)]
pub struct Prototype {
    pub result: String,
    /// The types of all the arguments, of which the first `named` are declared.
    pub params: Vec<String>,
    pub named: usize,
    pub is_variadic: bool,
}

impl Prototype {
    /// Adds the definitions of the structures that it names to `types`.
    pub fn new(sig: &Signature, target: Target, types: &mut Vec<Piece>) -> Prototype {
        let (mut integers, mut floats) = if target.arch() == Arch::X86_64 { (6_u32, 8_u32) } else { (8, 8) };
        let mut params = Vec::new();
        for &param in &sig.params {
            params.push(match param {
                Param::Copied { size, align } => {
                    let element = element_for_stack(target, size, align, integers, floats);
                    copied(size, align, element, types)
                }
                _ => c_type(param.ty(target)).to_owned(),
            });
            match param {
                Param::Value(Type::I32 | Type::I64) => integers = integers.saturating_sub(1),
                Param::Value(Type::F32 | Type::F64 | Type::F128) => floats = floats.saturating_sub(1),
                _ => {}
            }
        }
        // Before C23, `...` cannot stand alone.
        let named = sig.variadic.map_or(params.len(), |named| params.len().min(named.max(1) as usize));
        let is_variadic = sig.variadic.is_some() && named > 0;
        Prototype { result: result(&sig.results, types), params, named, is_variadic }
    }

    /// Whether a call by `self` may name a function that is defined by `other`.
    pub fn agrees_with(&self, other: &Prototype) -> bool {
        (&self.result, self.is_variadic) == (&other.result, other.is_variadic)
            && self.params[..self.named] == other.params[..other.named]
    }

    /// `declare` gives a parameter's declaration from its number and type.
    pub fn declaration(&self, name: &str, declare: impl Fn(usize, &str) -> String) -> String {
        let params = self.params[..self.named].iter().enumerate().map(|(nth, ty)| declare(nth, ty));
        let list = params.chain(self.is_variadic.then(|| "...".into())).collect::<Vec<_>>().join(",");
        format!("{} {name}({})", self.result, if list.is_empty() { "void" } else { &list })
    }

    pub fn abstract_declaration(&self, name: &str) -> String {
        self.declaration(name, |_, ty| ty.to_owned())
    }
}

fn result(results: &[Type], types: &mut Vec<Piece>) -> String {
    if results.len() < 2 {
        return c_type(results.first().copied().unwrap_or(Type::Void)).to_owned();
    }
    let name = format!("bl_results_{}", String::from_iter(results.iter().map(|&ty| letter(ty))));
    let members = results.iter().enumerate().map(|(nth, &ty)| format!("{} r{nth};", c_type(ty)));
    types.push(Piece::new(&name, format!("typedef struct{{{}}}{name};\n", String::from_iter(members))));
    name
}

/// What to make an array of so that the C compiler puts it on the stack too, given the registers that are left.
/// If there is nothing, it takes a type that the ABI never passes in registers.
fn element_for_stack(target: Target, size: u32, align: u32, integers: u32, floats: u32) -> Option<Type> {
    let (words, is_large) = (size.div_ceil(WORD), size > 2 * WORD);
    match target.arch() {
        Arch::X86_64 if is_large || integers < words => Some(Type::I64),
        Arch::X86_64 => (floats < words).then_some(Type::F64),
        _ if integers == 0 && !is_large => Some(Type::I64),
        _ => Some(if align == 2 * WORD { Type::F128 } else { Type::F64 }),
    }
}

/// A structure to pass by value, and the function `NAME_from` that reads one at an address.
fn copied(size: u32, align: u32, element: Option<Type>, types: &mut Vec<Piece>) -> String {
    let name = format!("bl_copy_{size}_{align}_{}", letter(element.unwrap_or(Type::Void)));
    let definition = match element {
        Some(ty) => {
            let (align, count) = (align.max(ty.bytes()), size.div_ceil(ty.bytes()).max(1));
            format!("typedef struct{{_Alignas({align}) {} part[{count}];}}{name};\n", c_type(ty))
        }
        // Without the doubles gcc copies only the number's ten bytes, and with them tcc uses registers.
        None if align == 2 * WORD => {
            format!("typedef union{{long double x87;\n#ifndef __TINYC__\ndouble sse[2];\n#endif\n}}{name};\n")
        }
        None => {
            let rest = size.max(1).next_multiple_of(WORD) - 3;
            let members = format!("bl_u8 first;bl_u16 odd;bl_u8 rest[{rest}];");
            format!("#pragma pack(push,1)\ntypedef struct{{{members}}}{name};\n#pragma pack(pop)\n")
        }
    };
    let body = format!("{name} copy;memcpy(&copy,(void*)address,{size});return copy;");
    let reader = format!("static {name} {name}_from(bl_u64 address){{{body}}}\n");
    types.extend([Piece::new(&name, definition), Piece::new(format!("{name}_from"), reader)]);
    name
}
