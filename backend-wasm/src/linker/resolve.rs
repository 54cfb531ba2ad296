//! Joins objects, and finds the definition that each symbol stands for and the function that a call of it enters.

use symbols::{Binding, Claim, Error, Linkable};
use wasm_encoder::{Encode, Instruction};

use super::ENTRY;
use crate::object::{Function, Hole, Meaning, Object, Target, address_list};

pub struct Program<'a> {
    pub whole: Object<'a>,
    /// Each file's name, and the end of its symbols.
    files: Vec<(String, usize)>,
    /// For each symbol, the one whose address it has, and the one that a call of it goes to.
    pub definitions: Vec<u32>,
    pub callees: Vec<u32>,
    pub entry: u32,
    /// The type of the tag that `longjmp` throws.
    pub jump_type: u32,
}

impl<'a> Linkable<'a> for Program<'a> {
    fn symbol_count(&self) -> usize {
        self.whole.symbol_count()
    }

    fn claim(&self, symbol: u32) -> Option<(&'a [u8], Claim)> {
        self.whole.claim(symbol)
    }

    fn file_of(&self, symbol: u32) -> &str {
        let file = self.files.get(self.files.partition_point(|&(_, end)| end <= symbol as usize));
        self.whole.symbols[symbol as usize]
            .source
            .or(file.map(|(name, _)| name.as_str()))
            .unwrap_or("the linker")
    }
}

impl<'a> Program<'a> {
    pub fn new(objects: Vec<Object<'a>>) -> Result<Program<'a>, Error> {
        let mut whole = Object::default();
        let (ty, jump_type) = (whole.types.procedure(0), whole.types.procedure(1));
        let entry = whole.add_symbol(ENTRY, Binding::Global, Meaning::MissingFunction { ty, import: None });
        let files = vec![("the module's exports".into(), 1)];
        let mut program =
            Program { whole, files, definitions: Vec::new(), callees: Vec::new(), entry, jump_type };
        objects.into_iter().for_each(|object| program.add(object));
        program.list_hooks();
        program.resolve()?;
        for symbol in 0..program.definitions.len() as u32 {
            let callee = program.callee(symbol);
            program.callees.push(callee);
        }
        // The adapters that this has added stand for themselves.
        let added = program.definitions.len() as u32..program.whole.symbols.len() as u32;
        program.definitions.extend(added.clone());
        program.callees.extend(added);
        Ok(program)
    }

    fn add(&mut self, mut object: Object<'a>) {
        let whole = &mut self.whole;
        let types: Vec<_> = object.types.all.into_iter().map(|ty| whole.types.intern(ty)).collect();
        let first_symbol = whole.symbols.len() as u32;
        for symbol in &mut object.symbols {
            match &mut symbol.meaning {
                Meaning::Function(function) => *function += whole.functions.len() as u32,
                Meaning::MissingFunction { ty, .. } => *ty = types[*ty as usize],
                Meaning::Data { segment, .. } => *segment += whole.segments.len() as u32,
                Meaning::MissingData => {}
            }
        }
        object.functions.iter_mut().for_each(|function| function.ty = types[function.ty as usize]);
        let in_code = object.functions.iter_mut().flat_map(|function| &mut function.holes);
        for Hole { target, .. } in in_code.chain(object.segments.iter_mut().flat_map(|it| &mut it.holes)) {
            match target {
                Target::Callee(symbol) | Target::Address(symbol, _) => *symbol += first_symbol,
                Target::Type(ty) => *ty = types[*ty as usize],
                Target::StackPointer | Target::JumpTag | Target::Table => {}
            }
        }
        let moved = |(priority, symbol): (u32, u32)| (priority, symbol + first_symbol);
        whole.constructors.extend(object.constructors.into_iter().map(moved));
        whole.destructors.extend(object.destructors.into_iter().map(moved));
        whole.symbols.append(&mut object.symbols);
        whole.functions.append(&mut object.functions);
        whole.segments.append(&mut object.segments);
        whole.uses.append(&mut object.uses);
        self.files.push((object.name, whole.symbols.len()));
    }

    /// Defines the arrays that the runtime calls through. A constructor is given the arguments of `main`.
    fn list_hooks(&mut self) {
        let whole = &mut self.whole;
        let lists = [
            (std::mem::take(&mut whole.constructors), 3, ["__init_array_start", "__init_array_end"]),
            (std::mem::take(&mut whole.destructors), 0, ["__fini_array_start", "__fini_array_end"]),
        ];
        for (mut hooks, arguments, names) in lists {
            hooks.sort_by_key(|&(priority, _)| priority);
            let ty = whole.types.procedure(arguments);
            let list = address_list(hooks.into_iter().map(|(_, symbol)| whole.callable_as(symbol, ty)));
            let (segment, ends) = (whole.segments.len() as u32, [0, list.size]);
            whole.add_segment(list);
            for (name, offset) in names.into_iter().zip(ends) {
                whole.add_symbol(name, Binding::Weak, Meaning::Data { segment, offset, size: 0 });
            }
        }
    }

    fn resolve(&mut self) -> Result<(), Error> {
        let holders = symbols::resolve(std::slice::from_ref(self))?.holders;
        let definition = |symbol| self.claim(symbol).map_or(symbol, |(name, _)| holders[name].index);
        self.definitions = (0..self.symbol_count() as u32).map(definition).collect();
        Ok(())
    }

    /// Whether neither an object nor the host supplies the symbol.
    pub fn is_missing(&self, symbol: u32) -> bool {
        let meaning = self.whole.symbols[self.definitions[symbol as usize] as usize].meaning;
        matches!(meaning, Meaning::MissingData | Meaning::MissingFunction { import: None, .. })
    }

    /// What a call of `symbol` must go to, for the type that it has. That of a null function traps.
    fn callee(&mut self, symbol: u32) -> u32 {
        let (definition, own) = (self.definitions[symbol as usize], self.whole.symbols[symbol as usize]);
        match (self.whole.type_of(symbol), self.is_missing(symbol)) {
            (Some(ty), false) => self.whole.callable_as(definition, ty),
            (Some(ty), true) if own.binding == Binding::Weak => {
                let mut bytes = vec![0];
                [Instruction::Unreachable, Instruction::End].iter().for_each(|it| it.encode(&mut bytes));
                let trap = self.whole.add_function(Function {
                    ty,
                    align_bits: 0,
                    bytes: bytes.into(),
                    holes: Vec::new(),
                });
                self.whole.add_symbol(own.name, Binding::Local, trap)
            }
            _ => symbol,
        }
    }
}
