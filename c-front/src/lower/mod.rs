//! Turns a checked translation unit into an IR module.
//!
//! Lowering starts from the definitions that other files can see, and follows references, so a static or inline
//! function that nothing uses costs nothing here. Code that cannot be reached refers to nothing.

mod aliasing;
mod arithmetic;
mod asm;
mod atomic;
mod bit_field;
mod call;
mod expression;
mod forward;
mod half;
mod initialize;
mod intrinsic;
mod microsoft;
mod place;
mod processor;
mod quad;
mod source;
mod statement;
mod symbols;
mod vector;
mod volatile;
mod wide;

use ir::abi::Shape;
use ir::{Block, Builder, Decls, Module, Param, Signature, Sym, Type, Value, Var};
use rustc_hash::FxHashMap;

use crate::Options;
use crate::preprocess::Preprocessor;
use crate::source::Loc;
use crate::token::Name;
use crate::tree::{BlockId, Code, ExprId, GlobalId, Unit};
use crate::types::{Class, Ty, Types};

/// The value of an expression.
#[derive(Clone, Copy)]
enum Operand {
    None,
    /// An integer narrower than 32 bits is kept extended, as its type demands.
    Word(Value),
    /// The low and high halves of a 128-bit integer.
    Pair(Value, Value),
    /// The address of a value that no register holds.
    Memory(Value),
}

impl Operand {
    /// The one IR value of a word or an aggregate, or the low half of a pair.
    #[inline]
    fn word(self) -> Value {
        match self {
            Operand::Word(value) | Operand::Memory(value) | Operand::Pair(value, _) => value,
            Operand::None => unreachable!("the checker lets no void value be used"),
        }
    }
}

struct Lowerer<'l, 'a> {
    unit: &'l Unit,
    types: &'l Types,
    pp: &'l mut Preprocessor<'a>,
    options: &'l Options,
    module: Module,
    pointer: Type,
    /// Each global's symbol, once it is referenced.
    symbols: Vec<Sym>,
    /// The private copies of the functions that are defined only for inlining, by the types that they pass on.
    inline_copies: FxHashMap<(GlobalId, Vec<Ty>), Sym>,
    /// Those types, for the copies of a function that passes its variable arguments on.
    forwarded_types: FxHashMap<Sym, Vec<Ty>>,
    external: FxHashMap<Name, Sym>,
    strings: FxHashMap<(&'l [u8], u8), Sym>,
    /// By type, and by whether the call has wide vector registers.
    shapes: FxHashMap<(Ty, bool), Shape>,
    /// The definitions that are referenced but not yet lowered, with their symbols.
    pending: Vec<(GlobalId, Sym)>,
    builder: Builder,
    function: Function,
    /// Of that function.
    code: Code,
    signature: Signature,
    describer: source::Describer,
    /// Stacks, for calls inside calls and chains inside chains.
    arguments: Vec<Value>,
    params: Vec<Param>,
    spine: Vec<ExprId>,
}

/// The state of the function being lowered.
#[derive(Default)]
struct Function {
    id: GlobalId,
    has_wide_vectors: bool,
    first_local: usize,
    homes: Vec<Option<place::Home>>,
    first_label: usize,
    blocks: Vec<Block>,
    /// Where to write a result that is returned in memory.
    result_address: Option<Value>,
    /// The block that all computed gotos go through, and the variable that holds their target.
    dispatch: Option<(Block, Var)>,
    depth: u32,
    first_block: BlockId,
    /// Counts the outermost statements, from one. A temporary lasts for one of them.
    statement: u32,
    /// The variable arguments, in a copy that has them as parameters.
    forwarded: Option<Vec<(Operand, Ty)>>,
}

pub fn lower(unit: &Unit, types: &Types, pp: &mut Preprocessor, options: &Options) -> Module {
    let mut lowerer = Lowerer {
        unit,
        types,
        pp,
        options,
        module: Module { decls: Decls::new(types.target), ..Module::default() },
        pointer: types.target.pointer(),
        symbols: vec![Sym::NONE; unit.globals.len()],
        inline_copies: FxHashMap::default(),
        forwarded_types: FxHashMap::default(),
        external: FxHashMap::default(),
        strings: FxHashMap::default(),
        shapes: FxHashMap::default(),
        pending: Vec::new(),
        builder: Builder::default(),
        function: Function::default(),
        code: Code::default(),
        signature: Signature::default(),
        describer: source::Describer::default(),
        arguments: Vec::new(),
        params: Vec::new(),
        spine: Vec::new(),
    };
    if options.describes() {
        lowerer.describer.file(lowerer.pp.main_path(), &options.debug_prefixes);
    }
    lowerer.define_all();
    if options.describes() {
        lowerer.describe_unit();
    }
    lowerer.module.assembly = lowerer.unit.assembly.clone();
    ir::merge::bind_asm_symbols(&mut lowerer.module);
    lowerer.module
}

impl Lowerer<'_, '_> {
    #[inline]
    fn class(&self, expr: ExprId) -> Class {
        self.types.class(self.code[expr].ty)
    }

    /// The IR type of a word of this class, of each half of a pair, or of an aggregate's address.
    #[inline]
    fn word_type(&self, class: Class) -> Type {
        match class {
            Class::Integer(integer) | Class::BitInt(integer) if integer.bits <= 32 => Type::I32,
            Class::Integer(_) | Class::BitInt(_) => Type::I64,
            Class::Half => Type::I32,
            Class::Float(format) => format,
            Class::Vector(vector) if self.fits_register(vector) => self.register_type(vector),
            Class::Memory | Class::Vector(_) => self.pointer,
            Class::Void => Type::Void,
        }
    }

    /// Whether a value of this class is an [`Operand::Memory`].
    #[inline]
    fn is_in_memory(&self, class: Class) -> bool {
        match class {
            Class::Vector(vector) => !self.fits_register(vector),
            _ => class == Class::Memory,
        }
    }

    fn error(&mut self, loc: Loc, message: impl Into<String>) {
        self.pp.diagnostics.error(loc, message);
    }
}

#[inline]
fn is_pair(class: Class) -> bool {
    matches!(class, Class::Integer(integer) | Class::BitInt(integer) if integer.bits > 64)
}
