//! Both sides of a call: arguments and parameters, results and returns. [`ir::abi`] decides how each travels.

use ir::abi::{self, MAX_PIECES, Padding, Passing, Pieces, Registers, Shape};
use ir::{Arch, EXCLUSIVE, InlineAsm, Inst, Op, POINTER, Param, SigId, Sym, Type, Value};
use rustc_hash::FxHashMap;

use super::intrinsic::STACK_ALIGNMENT;
use super::place::{Home, Location};
use super::{Lowerer, Operand, is_pair};
use crate::source::Loc;
use crate::tree::{Body, Definition, ExprId, ExprKind, Flags, GlobalId, GuardId, LocalId};
use crate::types::{Class, Length, Prototype, Ty};

/// The IR values that carry one argument or result.
type Words = [Option<Value>; MAX_PIECES];

/// How one argument or result travels.
#[derive(Clone, Copy)]
pub(super) enum Route {
    Word(Type),
    /// A value in a register of one kind, which travels as the first bytes of another.
    Recast(Type),
    Pieces(Pieces),
    Memory,
    Reference,
}

/// Whether a value of the class is one scalar of the IR, for which no rule of the ABI is needed.
#[inline]
fn is_plain_word(class: Class) -> bool {
    matches!(class, Class::Integer(_) | Class::BitInt(_) | Class::Float(_)) && !is_pair(class)
}

impl Lowerer<'_, '_> {
    pub(super) fn route_for(&self, passing: Passing, class: Class) -> Route {
        match passing {
            Passing::Pieces([Some(piece), None, ..]) if !self.is_in_memory(class) => {
                match piece.ty == self.word_type(class) {
                    true => Route::Word(piece.ty),
                    false => Route::Recast(piece.ty),
                }
            }
            Passing::Pieces(pieces) => Route::Pieces(pieces),
            Passing::Memory => Route::Memory,
            Passing::Reference => Route::Reference,
        }
    }

    /// The value of type `to` that starts with the same bytes as `word`.
    fn recast(&mut self, word: Value, to: Type) -> Value {
        match (self.builder.func.ty(word), to) {
            (Type::V128, _) => self.first_word(word, to),
            (_, Type::V128) => self.chunk_of_word(word),
            _ => self.builder.unary(Op::Bitcast, to, word),
        }
    }

    /// A call that `is_wide` has vector registers of 32 bytes.
    pub(super) fn shape(&mut self, ty: Ty, is_wide: bool) -> Shape {
        let ty = self.types.plain(ty);
        if let Some(&shape) = self.shapes.get(&(ty, is_wide)) {
            return shape;
        }
        let types = self.types;
        let own_align = if types.record(ty).is_none() { types.align(ty) } else { 1 };
        let member_align = types.fields(ty).map(|id| types.field(id).align).max().unwrap_or(own_align);
        let blank = Shape::new(types.target, self.size(ty, Loc::NONE), types.align(ty), member_align);
        let blank = if is_wide { blank.with_wide_vectors() } else { blank };
        let shape = if blank.depends_on_contents() { self.classify(ty, blank) } else { blank };
        self.shapes.insert((ty, is_wide), shape);
        shape
    }

    /// Classifies each part, by type and offset, after those inside it. Types may nest without limit.
    fn classify(&self, whole: Ty, blank: Shape) -> Shape {
        let (mut work, mut done) = (vec![(whole, 0)], FxHashMap::default());
        while let Some(&part) = work.last() {
            let waiting = work.len();
            if !done.contains_key(&part) {
                let shape = self.classify_part(part, blank, |inner| {
                    done.get(&inner).copied().unwrap_or_else(|| {
                        work.push(inner);
                        blank
                    })
                });
                if work.len() > waiting {
                    continue;
                }
                done.insert(part, shape);
            }
            work.pop();
        }
        done[&(whole, 0)]
    }

    /// Members are merged in the order of their declaration, which matters beside a `long double`.
    fn classify_part(
        &self,
        (ty, offset): (Ty, u32),
        mut shape: Shape,
        mut inner: impl FnMut((Ty, u32)) -> Shape,
    ) -> Shape {
        let types = self.types;
        let size = types.size(ty).unwrap_or(0).min(shape.size.into()) as u32;
        match types.array(ty) {
            // An array of empty structs has no bytes, but counts as its element does.
            Some((element, Length::Fixed(count @ 1..))) => {
                let count = count.min(size.max(1).into()) as u32;
                (0..count)
                    .for_each(|index| shape.add_part(&inner((element, offset + index * (size / count)))));
            }
            Some((_, length)) => shape.add_empty_array(length == Length::Unknown),
            None if let Some(vector) = types.vector(ty) => {
                shape.add_vector(offset, size, vector.lanes.scalar())
            }
            None if let Some(parts) = types.complex_parts(ty) => {
                for part in parts.map(|id| types.field(id)) {
                    shape.add_part(&inner((part.ty, offset + part.offset as u32)));
                }
            }
            None if types.class(ty) == Class::Half => shape.add_scalar(offset, size, Type::F32),
            // There a wide `_BitInt` is a struct of words.
            None if matches!(types.class(ty), Class::BitInt(_)) && types.target.arch() == Arch::X86_64 => {
                (0..size).step_by(8).for_each(|word| shape.add_scalar(offset + word, size.min(8), Type::I64))
            }
            None if types.class(ty) != Class::Memory => {
                shape.add_scalar(offset, size, self.word_type(types.class(ty)))
            }
            None => {}
        }
        for field in types.fields(ty).map(|id| types.field(id)) {
            let offset = offset + field.offset as u32;
            match field.bits {
                Some(bits) if bits.width == 0 => {}
                Some(bits) => shape.add_bits(
                    offset + u32::from(bits.start / 8),
                    (bits.start % 8 + bits.width).div_ceil(8).into(),
                    field
                        .name
                        .and(types.size(field.ty))
                        .map(|size| (size as u32, self.word_type(types.class(field.ty)))),
                ),
                None => shape.add_part(&inner((field.ty, offset))),
            }
        }
        shape
    }

    #[inline]
    fn result_route(&mut self, prototype: Prototype, is_wide: bool) -> Route {
        let ty = prototype.result;
        match self.types.class(ty) {
            _ if prototype.is_microsoft => self.microsoft_result(ty),
            Class::Void => Route::Pieces([None; MAX_PIECES]),
            class if is_plain_word(class) => Route::Word(self.word_type(class)),
            _ if self.types.class(self.types.real_type(ty)) == Class::Float(Type::F80) => {
                Route::Pieces(abi::COMPLEX_X87)
            }
            class => {
                let passing = self.shape(ty, is_wide).as_result();
                self.route_for(passing, class)
            }
        }
    }

    /// Starts a list of parameters, with the hidden one if the result needs it.
    #[inline]
    fn first_registers(&mut self, result: Route, are_wide: bool) -> Registers {
        let mut registers = Registers { are_wide, ..Registers::default() };
        if let Route::Memory = result {
            let param = abi::result_address(self.types.target);
            if let Param::Value(ty) = param {
                registers.scalar(ty);
            }
            self.params.push(param);
        }
        registers
    }

    fn returns_result_address(&self) -> bool {
        abi::result_address(self.types.target) != Param::ResultAddress
    }

    /// Routes the next argument, and pushes its IR parameters, behind those of its padding.
    #[inline]
    fn route(&mut self, ty: Ty, registers: &mut Registers) -> (Padding, Route) {
        let class = self.types.class(ty);
        if is_plain_word(class) {
            if registers.packs(self.types.target, || self.size(ty, Loc::NONE)) {
                let size = self.size(ty, Loc::NONE);
                self.params.push(Param::Copied { size, align: size });
                return (Padding::default(), Route::Memory);
            }
            let ty = self.word_type(class);
            registers.scalar(ty);
            self.params.push(Param::Value(ty));
            return (Padding::default(), Route::Word(ty));
        }
        let shape = self.shape(ty, registers.are_wide && !registers.are_variable);
        let (padding, passing) = registers.aggregate(&shape);
        self.params.extend((0..padding.count).map(|_| Param::Value(padding.ty)));
        match passing {
            Passing::Pieces(pieces) => {
                self.params.extend(pieces.iter().flatten().map(|piece| Param::Value(piece.ty)))
            }
            Passing::Memory => self.params.push(Param::Copied { size: shape.size, align: shape.align }),
            Passing::Reference => self.params.push(Param::Value(self.pointer)),
        }
        (padding, self.route_for(passing, class))
    }

    /// Takes the parameters from `first` on off their stack.
    fn finish_signature(&mut self, first: usize, result: Route, variadic: Option<usize>) -> SigId {
        let address = self.returns_result_address().then_some(self.pointer);
        let signature = &mut self.signature;
        signature.params.clear();
        signature.params.extend(self.params.drain(first..));
        signature.variadic = variadic.map(|named| named as u32);
        signature.results.clear();
        match result {
            Route::Word(ty) | Route::Recast(ty) => signature.results.push(ty),
            Route::Pieces(pieces) => signature.results.extend(pieces.iter().flatten().map(|piece| piece.ty)),
            Route::Memory | Route::Reference => signature.results.extend(address),
        }
        self.module.decls.intern_sig(signature)
    }

    /// Pushes the IR values that carry `value`.
    #[inline]
    fn send(&mut self, value: Operand, ty: Ty, route: Route) {
        match (route, value) {
            (Route::Word(_), _) => self.arguments.push(value.word()),
            (Route::Recast(carrier), _) => {
                let word = self.recast(value.word(), carrier);
                self.arguments.push(word);
            }
            (Route::Memory, _) if !self.is_read_as_volatile(ty) => {
                let address = self.in_memory(value, ty);
                self.arguments.push(address);
            }
            (Route::Memory | Route::Reference, _) => {
                let copy = self.temporary(ty);
                match value {
                    Operand::Memory(source) if self.is_read_as_volatile(ty) => {
                        self.write_volatile(Location::at(copy), source, ty)
                    }
                    _ => self.store_to(Location::at(copy), ty, value),
                }
                self.arguments.push(copy);
            }
            (Route::Pieces(_), Operand::Pair(low, high)) => self.arguments.extend([low, high]),
            (Route::Pieces(pieces), _) => {
                for piece in pieces.into_iter().flatten() {
                    let word =
                        self.load_bytes(Location::at(value.word()).plus(piece.offset), piece.bytes, piece.ty);
                    self.arguments.push(word);
                }
            }
        }
    }

    fn store_pieces(&mut self, address: Value, pieces: Pieces, words: impl Iterator<Item = Value>) {
        for (piece, word) in pieces.into_iter().flatten().zip(words) {
            self.store_bytes(Location::at(address).plus(piece.offset), piece.bytes, word);
        }
    }

    /// Whether every call of the function is one of ours, which extends narrow integers. The ABI promises less.
    pub(super) fn is_private(&self, id: GlobalId) -> bool {
        let global = &self.unit[id];
        global.flags.has(Flags::INTERNAL)
            && !global.flags.has(Flags::ADDRESS_TAKEN | Flags::KEEP | Flags::NAKED)
            && matches!(global.definition, Definition::Function(_))
    }

    pub(super) fn own_prototype(&self) -> Prototype {
        self.types.prototype(self.unit[self.function.id].ty).expect("a function has a function type")
    }

    pub(super) fn own_result_route(&mut self) -> Route {
        self.result_route(self.own_prototype(), self.function.has_wide_vectors)
    }

    /// Starts the builder on the function.
    pub(super) fn enter(&mut self, sym: Sym, body: &Body, forwarded: Option<&[Ty]>) {
        let prototype = self.own_prototype();
        self.check_own_vectors(body);
        let result = self.own_result_route();
        let mut registers = self.first_registers(result, self.function.has_wide_vectors);
        for &ty in body.parameters.iter().map(|(_, ty)| ty).chain(forwarded.unwrap_or_default()) {
            self.route(ty, &mut registers);
        }
        if prototype.is_microsoft {
            self.params = vec![Param::Value(self.pointer)];
        }
        let is_variadic = prototype.variadic && forwarded.is_none() && !prototype.is_microsoft;
        let sig = self.finish_signature(0, result, is_variadic.then_some(self.params.len()));
        self.builder.start(&self.module.decls, sym, sig);
    }

    pub(super) fn receive_parameters(&mut self, body: &Body, forwarded: Option<&[Ty]>) {
        if self.own_prototype().is_microsoft {
            return self.receive_microsoft_words(body);
        }
        let result = self.own_result_route();
        let mut registers = self.first_registers(result, self.function.has_wide_vectors);
        self.function.result_address = matches!(result, Route::Memory).then(|| self.builder.param(0));
        self.function.result_address.inspect(|&address| self.builder.mark(address, POINTER));
        let scope = self.open_alias_scope(body);
        for &(local, ty) in &body.parameters {
            let first = self.params.len();
            let (padding, route) = self.route(ty, &mut registers);
            self.receive(local, ty, route, first + padding.count as usize, scope);
        }
        let mut receive_forwarded = |&ty: &Ty| {
            let first = self.params.len();
            let (padding, route) = self.route(ty, &mut registers);
            (self.received(ty, route, first + padding.count as usize), ty)
        };
        let forwarded = forwarded.map(|types| types.iter().map(&mut receive_forwarded).collect());
        self.function.forwarded = forwarded;
        self.params.clear();
    }

    /// The value in the IR parameters from `first` on.
    fn received(&mut self, ty: Ty, route: Route, first: usize) -> Operand {
        let class = self.types.class(ty);
        if matches!(route, Route::Word(_)) && self.types.is_pointer(ty) {
            self.builder.mark(self.builder.param(first), POINTER);
        }
        match route {
            Route::Word(_) if self.is_private(self.function.id) => Operand::Word(self.builder.param(first)),
            Route::Word(_) => Operand::Word(self.normalize(self.builder.param(first), class)),
            Route::Recast(_) => Operand::Word(self.recast(self.builder.param(first), self.word_type(class))),
            Route::Pieces(_) if is_pair(class) => {
                self.foreign_pair(self.builder.param(first), self.builder.param(first + 1), class)
            }
            Route::Pieces(pieces) => {
                let address = self.temporary(ty);
                self.receive_pieces(address, pieces, first);
                Operand::Memory(address)
            }
            Route::Memory | Route::Reference => self.load_from(Location::at(self.builder.param(first)), ty),
        }
    }

    /// Another compiler may leave any bits above those of a `_BitInt`.
    fn foreign_pair(&mut self, low: Value, high: Value, class: Class) -> Operand {
        match class {
            Class::BitInt(integer) => self.cut_to(integer, Operand::Pair(low, high)),
            _ => Operand::Pair(low, high),
        }
    }

    fn receive_pieces(&mut self, address: Value, pieces: Pieces, first: usize) {
        let words: Words = std::array::from_fn(|nth| {
            (first + nth < self.params.len()).then(|| self.builder.param(first + nth))
        });
        self.store_pieces(address, pieces, words.into_iter().flatten());
    }

    /// Moves the IR parameters from `first` on into `local`, which was passed as `ty`.
    fn receive(&mut self, local: LocalId, ty: Ty, route: Route, first: usize, scope: Option<Value>) {
        let (class, own) = (self.types.class(ty), self.unit[local].ty.unqualified());
        match route {
            Route::Reference => self.builder.mark(self.builder.param(first), POINTER),
            Route::Word(_) if scope.is_some() && self.is_restricted(local) => {
                self.builder.mark(self.builder.param(first), POINTER | EXCLUSIVE)
            }
            _ => {}
        }
        let value = match route {
            Route::Pieces(pieces) if !is_pair(class) => {
                let Home::Fixed(address) = self.home(local) else {
                    unreachable!("an aggregate is in memory")
                };
                return self.receive_pieces(address, pieces, first);
            }
            Route::Memory
                if self.is_in_memory(class) && self.types.align(own) <= self.shape(ty, false).align =>
            {
                return self.set_home(local, Home::Fixed(self.builder.param(first)));
            }
            Route::Reference if self.types.align(own) <= self.types.align(self.types.plain(ty)) => {
                return self.set_home(local, Home::Fixed(self.builder.param(first)));
            }
            _ => self.received(ty, route, first),
        };
        let value = self.convert(value, class, self.types.class(own));
        let (value, place) = (self.enter_alias_scope(value, local, scope), self.local(local));
        self.store(place, own, value);
    }

    /// Without a value, a function returns zeros, which is what `main` must do.
    pub(super) fn return_value(&mut self, value: ExprId, from: GuardId) {
        let (ty, first) = (self.own_prototype().result, self.arguments.len());
        let route = self.own_result_route();
        if let Some(address) = self.function.result_address {
            if value != ExprId::NONE {
                self.value_into(value, Location::at(address));
            }
            if self.returns_result_address() {
                self.arguments.push(address);
            }
        } else if value == ExprId::NONE {
            for &ty in &self.module.decls[self.builder.func.sig].results {
                self.arguments.push(self.builder.constant(ty, 0));
            }
        } else {
            let value = self.value(value);
            self.send(value, ty, route);
        }
        self.leave(from, GuardId::NONE, false);
        self.builder.ret(&self.arguments[first..]);
        self.arguments.truncate(first);
    }

    /// Evaluates `expr` into memory that holds no object yet, so a call may build its result there.
    pub(super) fn value_into(&mut self, expr: ExprId, location: Location) {
        let ty = self.code[expr].ty;
        if let ExprKind::Call(callee, arguments) = self.code[expr].kind
            && self.is_in_memory(self.types.class(ty))
        {
            let address = self.address(location);
            self.call(callee, self.operands(arguments), ty, Some(address));
        } else {
            let value = self.value(expr);
            self.store_to(location, ty, value);
        }
    }

    /// An aggregate result is written to `destination`, or else to a temporary.
    #[inline(never)]
    pub(super) fn call(
        &mut self,
        callee: ExprId,
        arguments: &[ExprId],
        ty: Ty,
        destination: Option<Value>,
    ) -> Operand {
        let (callee_type, class) = (self.code[callee].ty, self.types.class(ty));
        let direct = match self.code[callee].kind {
            ExprKind::Global(id) if self.types.is_function(callee_type) => Some(id),
            _ => None,
        };
        let prototype = self.types.prototype(self.types.pointee(callee_type).unwrap_or(callee_type));
        let prototype = prototype.expect("only functions are called");
        self.check_passed_vectors(callee, direct, arguments, ty);
        // A function that is defined here is called as it expects, even by one that has more registers.
        let is_defined = direct.is_some_and(|id| matches!(self.unit[id].definition, Definition::Function(_)));
        let is_wide = self.function.has_wide_vectors
            && direct.is_none_or(|id| !is_defined || self.has_wide_vectors(id));
        let (first_argument, first_param, result) =
            (self.arguments.len(), self.params.len(), self.result_route(prototype, is_wide));
        let destination = (self.is_in_memory(class) || matches!(result, Route::Memory))
            .then(|| destination.unwrap_or_else(|| self.temporary(ty)));
        let mut registers = self.first_registers(result, is_wide);
        self.arguments.extend(destination.filter(|_| matches!(result, Route::Memory)));
        let mut named = self.params.len() - first_param;
        let forwarder = direct.filter(|&id| {
            self.unit[id].flags.has(Flags::FORWARDS) && !self.calls_own_definition_elsewhere(id)
        });
        let ((written, forwarded), mut passed_on) = (self.split_forwarded(arguments), Vec::new());
        let factors =
            direct.filter(|_| self.unit.measures_objects).map_or([None; 2], |id| self.unit[id].allocation);
        let mut allocated = None;
        for index in 0..written.len() + forwarded.len() {
            let (value, ty) = match written.get(index) {
                Some(&argument) => (self.value(argument), self.code[argument].ty),
                None => forwarded[index - written.len()],
            };
            let is_variable = !prototype.unspecified && index >= self.types.parameters(prototype).len();
            registers.are_variable = is_variable && forwarder.is_none();
            passed_on.extend((is_variable && forwarder.is_some()).then(|| ty.unqualified()));
            if factors.iter().flatten().any(|&nth| usize::from(nth) == index) {
                allocated = self.times(allocated, value, ty);
            }
            if prototype.is_microsoft {
                self.send_microsoft_word(value, ty);
                continue;
            }
            let (padding, route) = self.route(ty, &mut registers);
            for _ in 0..padding.count {
                self.arguments.push(self.builder.constant(padding.ty, 0));
            }
            self.send(value, ty, route);
            if !registers.are_variable {
                named = self.params.len() - first_param;
            }
        }
        if prototype.is_microsoft {
            self.arrange_microsoft_words(first_argument, first_param);
        }
        let target = match direct {
            Some(id) => {
                self.check_objection(id, self.code[callee].loc);
                let sym = if forwarder.is_some() {
                    self.forwarding_copy(id, passed_on)
                } else {
                    self.callee_symbol(id)
                };
                self.builder.sym_addr(sym)
            }
            None => self.word(callee),
        };
        // A function without a prototype may turn out to be variadic.
        let is_unknown = prototype.unspecified && !is_defined;
        let variadic = match self.types.target.arch() {
            Arch::Wasm32 if is_unknown => {
                direct.and_then(|id| self.named_in_library(id)).filter(|&it| it <= named)
            }
            _ if forwarder.is_some() || prototype.is_microsoft => None,
            _ => (prototype.variadic || is_unknown).then_some(named),
        };
        let sig = self.finish_signature(first_param, result, variadic);
        let flags = direct.map_or(Flags::NONE, |id| self.unit[id].flags);
        if flags.has(Flags::COLD | Flags::NO_RETURN) {
            self.builder.set_cold();
        }
        let unaligned_stack = self.align_stack_for(sig);
        let words = self.emit_call(sig, target, first_argument);
        if let Some(word) = words[0].filter(|_| self.types.is_pointer(ty)) {
            self.builder.mark(word, POINTER);
        }
        if let Some(stack) = unaligned_stack {
            self.builder.push(Inst::unary(Op::StackRestore, Type::Void, stack));
        }
        let value = match (result, destination, words) {
            (Route::Pieces(pieces), Some(address), _) => {
                self.store_pieces(address, pieces, words.into_iter().flatten());
                Operand::Memory(address)
            }
            (_, Some(address), _) if self.is_in_memory(class) => Operand::Memory(address),
            (_, Some(address), _) => self.load_from(Location::at(address), ty),
            (Route::Recast(_), _, [Some(word), ..]) => {
                Operand::Word(self.recast(word, self.word_type(class)))
            }
            (_, _, [Some(word), None, ..])
                if let Some(size) = allocated.filter(|_| self.types.is_pointer(ty)) =>
            {
                Operand::Word(self.builder.push(Inst::binary(Op::Bounded, self.pointer, word, size)))
            }
            (_, _, [Some(word), None, ..]) if !direct.is_some_and(|id| self.is_private(id)) => {
                Operand::Word(self.normalize(word, class))
            }
            (_, _, [Some(low), Some(high), ..]) => self.foreign_pair(low, high, class),
            _ => from_words(words),
        };
        if flags.has(Flags::NO_RETURN) {
            self.builder.unreachable();
        }
        value
    }

    /// One more factor of the size that a call allocates.
    fn times(&mut self, product: Option<Value>, factor: Operand, ty: Ty) -> Option<Value> {
        let factor = self.resize(factor.word(), self.types.integer(ty)?.signed, self.pointer);
        Some(product.map_or(factor, |product| self.builder.binary(Op::Mul, product, factor)))
    }

    /// A call of a function with the attribute `error` is an error unless the optimizer removes it.
    fn check_objection(&mut self, id: GlobalId, loc: Loc) {
        let Some(objection) = self.unit[id].objection else { return };
        let (name, reason) =
            (self.pp.names.text(self.unit[id].name.unwrap_or_default()), self.pp.names.text(objection));
        let reason = reason.replace(|c: char| !c.is_alphanumeric() && !" '()*+,-.<=>_".contains(c), " ");
        let template = format!(".error \"'{name}' must not be called, because {reason}\"");
        let asm = InlineAsm { template, location: self.pp.sources.describe(loc), ..InlineAsm::default() };
        self.builder.asm(asm, Type::Void, &[]);
    }

    /// How many parameters are named, if this is a variadic function of ISO C. On wasm no call suits both kinds
    /// of function, so any other without a prototype is taken to have only named ones.
    fn named_in_library(&self, id: GlobalId) -> Option<usize> {
        match &*self.pp.names.text(self.unit[id].name?) {
            "printf" | "scanf" => Some(1),
            "fprintf" | "sprintf" | "fscanf" | "sscanf" => Some(2),
            "snprintf" => Some(3),
            _ => None,
        }
    }

    /// Lowers the stack if an argument needs more alignment than it has, and gives where it was.
    #[inline]
    fn align_stack_for(&mut self, sig: SigId) -> Option<Value> {
        let aligns = self.module.decls[sig].params.iter().filter_map(|param| match *param {
            Param::Copied { align, .. } => Some(align),
            _ => None,
        });
        let align = aligns.max().filter(|&align| align > STACK_ALIGNMENT)?;
        let stack = self.builder.push(Inst::nullary(Op::StackSave, self.pointer));
        let excess = self.builder.binary_imm(Op::And, stack, i64::from(align - 1));
        self.alloca(excess, STACK_ALIGNMENT);
        Some(stack)
    }

    /// Calls with the arguments from `first` on, and gives the results.
    fn emit_call(&mut self, sig: SigId, target: Value, first: usize) -> Words {
        let call = self.builder.call(&self.module.decls, sig, target, &self.arguments[first..]);
        self.arguments.truncate(first);
        let results = &self.module.decls[sig].results;
        std::array::from_fn(|nth| {
            results
                .get(nth)
                .map(|&ty| if nth == 0 { call } else { self.builder.result(call, nth as u32, ty) })
        })
    }

    /// Calls a routine of the support library. Two results make a pair.
    pub(super) fn call_support(&mut self, name: &str, arguments: &[Value], results: &[Type]) -> Operand {
        let params = arguments.iter().map(|&argument| Param::Value(self.builder.func.ty(argument))).collect();
        let sig = self.module.decls.intern_sig(&ir::Signature {
            params,
            results: results.to_vec(),
            ..ir::Signature::default()
        });
        let (sym, first) = (self.support_symbol(name), self.arguments.len());
        let target = self.builder.sym_addr(sym);
        self.arguments.extend_from_slice(arguments);
        from_words(self.emit_call(sig, target, first))
    }
}

fn from_words(words: Words) -> Operand {
    match words {
        [Some(low), Some(high), ..] => Operand::Pair(low, high),
        [Some(word), None, ..] => Operand::Word(word),
        [None, ..] => Operand::None,
    }
}
