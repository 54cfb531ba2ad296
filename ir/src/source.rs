//! What a debugger needs to know of the source: lines, scopes, variables and their types.
//!
//! None of it affects the code. Passes may lose an instruction's line or a variable's slot, and need not
//! care. Files, types and functions are numbered within their [`Unit`], so joining modules renumbers little.

use crate::{SlotId, Sym, Value};

/// One translation unit. Its first file is the main one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Unit {
    pub files: Vec<String>,
    pub types: Vec<Type>,
    pub functions: Vec<Declaration>,
    pub globals: Vec<Global>,
}

/// An index into [`Unit::types`], or none for `void`.
pub type TypeRef = Option<u32>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Basic {
        name: String,
        encoding: Encoding,
        size: u64,
    },
    Pointer(TypeRef),
    Const(TypeRef),
    Volatile(TypeRef),
    Typedef(String, TypeRef),
    Array {
        element: TypeRef,
        count: Option<u64>,
        is_vector: bool,
    },
    /// A struct or union, which has no size while it is incomplete.
    Record {
        name: String,
        is_union: bool,
        size: Option<u64>,
        members: Vec<Member>,
    },
    Enumeration {
        name: String,
        size: u64,
        underlying: TypeRef,
        values: Vec<(String, i128)>,
    },
    Function {
        result: TypeRef,
        parameters: Vec<TypeRef>,
        is_variadic: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Boolean,
    SignedChar,
    UnsignedChar,
    Signed,
    Unsigned,
    Float,
    Complex,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    pub name: String,
    pub ty: TypeRef,
    pub bit_offset: u64,
    /// The width of a bit-field.
    pub bits: Option<u8>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Declaration {
    pub name: String,
    pub ty: TypeRef,
    pub line: Line,
    /// Whether other units can see it.
    pub is_external: bool,
}

/// A variable of static storage.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Global {
    pub declaration: Declaration,
    pub sym: Sym,
    /// The function that it is local to, in the scope that its line names.
    pub function: Option<u32>,
}

/// Where a statement starts. Line 0 is nowhere, and column 0 is a function's prologue.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Line {
    /// In [`Body::scopes`]. Its unit is the one that numbers the file.
    pub scope: u32,
    pub file: u32,
    pub line: u32,
    pub column: u32,
}

/// A function's body, a block, or the body of an inlined function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scope {
    /// Where it opens, or the call that was inlined. A scope comes after the one that it lies in.
    pub opening: Line,
    /// In [`Decls::units`](crate::Decls).
    pub unit: u32,
    /// None for a block, and for a function without a source that only holds inlined code.
    pub function: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    pub declaration: Declaration,
    pub is_parameter: bool,
    /// None if it is not in memory.
    pub slot: Option<SlotId>,
    /// The slot holds the variable's address.
    pub is_indirect: bool,
}

/// The source of one function. The first scope is the function's own.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Body {
    /// By value. Those beyond its end have no line.
    pub lines: Vec<Line>,
    pub scopes: Vec<Scope>,
    /// Only its own: inlining drops a callee's.
    pub variables: Vec<Variable>,
}

impl Body {
    pub fn line(&self, value: Value) -> Option<Line> {
        self.lines.get(value.index()).copied().filter(|line| line.line != 0)
    }

    pub fn set_line(&mut self, value: Value, line: Line) {
        self.lines.resize(self.lines.len().max(value.index() + 1), Line::default());
        self.lines[value.index()] = line;
    }

    /// Adds the scopes of `callee`, inlined at `call`, and gives what their numbers grew by.
    pub fn inline(&mut self, callee: &Body, call: Line) -> u32 {
        if self.scopes.is_empty() {
            self.scopes.push(Scope { unit: callee.scopes[0].unit, ..Scope::default() });
        }
        let first = self.scopes.len();
        let shifted = |line: Line| Line { scope: line.scope + first as u32, ..line };
        self.scopes
            .extend(callee.scopes.iter().map(|&scope| Scope { opening: shifted(scope.opening), ..scope }));
        self.scopes[first].opening = call;
        first as u32
    }
}
