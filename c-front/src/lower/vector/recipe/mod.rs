//! Follows an intrinsic's recipe.
//!
//! A function's suffix names the lanes that it works on, which are otherwise those of the intrinsic's elements. Any
//! operation of the IR on vectors is a function too. A number stands for a scalar, or for a vector with it in each lane.
//! A vector of 32 bytes is two of 16 where the function has no such registers, and each gets the same treatment.

mod machine;
mod moves;

use ir::{Cond, FloatCond, Inst, Lanes, Mem, Op, Type, Value, VectorOp};

use crate::intrinsics::recipe::Step;
use crate::intrinsics::{Element, Instance, Kind, Shape};
use crate::lower::{Lowerer, Operand};
use crate::tree::ExprId;
use crate::types::{CHUNK_BYTES, Ty};

#[derive(Clone)]
enum Item {
    Number(i64),
    Text(String),
    /// A scalar, or the registers of one or several vectors.
    Values(Vec<Value>),
}

struct Follower<'l, 'a, 'b> {
    lowerer: &'l mut Lowerer<'a, 'b>,
    instance: &'l Instance,
    arguments: Vec<Item>,
    /// The latest come last.
    names: Vec<(&'l str, Item)>,
}

impl Lowerer<'_, '_> {
    pub(in crate::lower) fn machine_intrinsic(
        &mut self,
        number: u16,
        operands: &[ExprId],
        ty: Ty,
    ) -> Operand {
        let (instance, recipe) = &self.unit.intrinsics[usize::from(number)];
        let values: Vec<Operand> = operands.iter().map(|&operand| self.value(operand)).collect();
        let mut follower = Follower { lowerer: self, instance, arguments: Vec::new(), names: Vec::new() };
        follower.arguments = instance
            .parameters
            .iter()
            .zip(values)
            .map(|(&shape, value)| follower.argument(shape, value))
            .collect();
        let result = follower.follow(recipe);
        follower.result(result, ty)
    }
}

fn one(value: Value) -> Item {
    Item::Values(vec![value])
}

impl<'l> Follower<'l, '_, '_> {
    fn ty(&self, value: Value) -> Type {
        self.lowerer.builder.func.ty(value)
    }

    fn push(&mut self, inst: Inst) -> Value {
        self.lowerer.builder.push(inst)
    }

    /// The type of the registers of a vector of this size, and how many there are.
    fn registers_of(&self, bytes: u32) -> (Type, usize) {
        match bytes > CHUNK_BYTES {
            true if self.lowerer.function.has_wide_vectors => (Type::V256, 1),
            is_long => (Type::V128, 1 + usize::from(is_long)),
        }
    }

    fn argument(&mut self, shape: Shape, value: Operand) -> Item {
        match (shape, value) {
            (Shape::Vector(_, bytes, count), Operand::Memory(address)) => Item::Values(
                (0..count.max(1)).flat_map(|nth| self.load(address, nth * bytes, bytes)).collect(),
            ),
            (Shape::Constant(..), _) => {
                Item::Number((self.lowerer.builder.func.as_const(value.word()).unwrap_or(0) & 0xff) as i64)
            }
            (Shape::Scalar(Element { kind: Kind::Unsigned, bytes: ..8 }), _)
                if let Some(bits) = self.lowerer.builder.func.as_const(value.word()) =>
            {
                Item::Number(bits as i64)
            }
            _ => one(value.word()),
        }
    }

    fn result(&mut self, item: Item, ty: Ty) -> Operand {
        let class = self.lowerer.types.class(ty);
        match (self.instance.result, item) {
            (Shape::Scalar(_), item) => {
                let word = self.word(&item, self.lowerer.word_type(class));
                Operand::Word(self.lowerer.normalize(word, class))
            }
            (Shape::Vector(_, _, 0), Item::Values(values)) if values.len() == 1 => Operand::Word(values[0]),
            (Shape::Vector(_, bytes, count), Item::Values(values)) => {
                let (address, each) =
                    (self.lowerer.temporary_bytes(bytes * count.max(1), CHUNK_BYTES), bytes.min(CHUNK_BYTES));
                (0..).zip(values).for_each(|(nth, value)| self.store(address, nth * each, value, each));
                Operand::Memory(address)
            }
            _ => Operand::None,
        }
    }

    /// A scalar of this type. An integer is extended with zeros.
    fn word(&mut self, item: &Item, ty: Type) -> Value {
        match item {
            Item::Values(values) if ty.is_int() => self.lowerer.resize(values[0], false, ty),
            Item::Values(values) => values[0],
            _ => self.lowerer.builder.constant(ty, item.number() as u64),
        }
    }

    fn is_vector(&self, item: &Item) -> bool {
        matches!(item, Item::Values(values) if self.ty(values[0]).is_vector())
    }

    /// The registers of `item`, as a vector that has the same as `like`.
    fn vector_like(&mut self, item: &Item, like: &[Value], lanes: Lanes) -> Vec<Value> {
        match item {
            Item::Number(number) => {
                let ty = self.ty(like[0]);
                vec![self.lowerer.builder.func.wide_constant(ty, lanes.repeat(*number as u64)); like.len()]
            }
            _ => item.values().into(),
        }
    }

    /// The value of `step` while `name` stands for a number.
    fn with(&mut self, name: &'l str, number: u32, step: &'l Step) -> Item {
        let outer = self.names.len();
        self.names.push((name, Item::Number(number.into())));
        let item = self.follow(step);
        self.names.truncate(outer);
        item
    }

    fn follow(&mut self, step: &'l Step) -> Item {
        let (name, suffix, steps) = match step {
            Step::Number(number) => return Item::Number(*number),
            Step::Text(text) => return Item::Text(text.clone()),
            Step::Call { name, suffix, arguments } => (name.as_str(), suffix.as_str(), &arguments[..]),
        };
        let element =
            if suffix.starts_with(['i', 'f']) { Element::named(suffix) } else { self.instance.element };
        match (name, steps) {
            (_, []) => self.named(name),
            ("=", [Step::Call { name, .. }, value]) => {
                let value = self.follow(value);
                self.names.push((name, value.clone()));
                value
            }
            ("?", [condition, yes, no]) => match self.follow(condition) {
                Item::Number(number) => self.follow(if number != 0 { yes } else { no }),
                condition => {
                    let arms = [self.follow(yes), self.follow(no)];
                    self.select(condition.values()[0], arms)
                }
            },
            ("pick" | "cross" | "build" | "each", _) => self.indexed(name, element.lanes(), steps),
            _ => {
                let items: Vec<Item> = steps.iter().map(|step| self.follow(step)).collect();
                self.apply(name, suffix, element.lanes(), items)
            }
        }
    }

    fn named(&self, name: &str) -> Item {
        let (size, bytes) = (self.instance.element.bytes, self.instance.bytes);
        Item::Number(i64::from(match name.as_bytes() {
            _ if let Some((_, item)) = self.names.iter().rfind(|it| it.0 == name) => return item.clone(),
            &[letter @ b'a'..=b'f'] => return self.arguments[usize::from(letter - b'a')].clone(),
            // The lanes of the intrinsic's vectors, and those of sixteen bytes.
            b"n" => bytes / size,
            b"m" => CHUNK_BYTES / size,
            b"bits" => 8 * size,
            b"size" => bytes,
            // Whether each of its vectors is one register.
            b"is_whole" => (self.registers_of(bytes).1 == 1).into(),
            _ => unreachable!("no recipe has this name"),
        }))
    }

    fn select(&mut self, condition: Value, arms: [Item; 2]) -> Item {
        let like = arms
            .iter()
            .find_map(|it| if let Item::Values(values) = it { Some(self.ty(values[0])) } else { None });
        let [yes, no] = arms.map(|arm| match arm {
            Item::Values(values) => values,
            _ => vec![self.word(&arm, like.unwrap_or(Type::I32))],
        });
        Item::Values(
            yes.into_iter()
                .zip(no)
                .map(|(yes, no)| self.lowerer.builder.select(condition, yes, no))
                .collect(),
        )
    }

    fn apply(&mut self, name: &str, suffix: &str, lanes: Lanes, items: Vec<Item>) -> Item {
        let operators = [
            ("+", "add"),
            ("-", "sub"),
            ("*", "mul"),
            ("&", "and"),
            ("|", "or"),
            ("^", "xor"),
            ("<<", "shl"),
            (">>", "shr_u"),
        ];
        let operation = operators.into_iter().find(|it| it.0 == name).map_or(name, |it| it.1);
        match &items[..] {
            [_, last] if name == ";" => last.clone(),
            [Item::Number(a), Item::Number(b)] if let Some(number) = fold(name, *a, *b) => {
                Item::Number(number)
            }
            [Item::Text(_), ..] | [_, _, _, ..]
                if let Some(item) = self.instruction(name, suffix, lanes, &items) =>
            {
                item
            }
            _ if let Some(item) = self.movement(name, suffix, lanes, &items) => item,
            [first, ..] if self.is_vector(first) => self.on_vectors(vector_op(operation), lanes, &items),
            _ => self.on_scalars(operation, &items),
        }
    }

    fn on_vectors(&mut self, op: VectorOp, lanes: Lanes, items: &[Item]) -> Item {
        use VectorOp::*;
        let (like, own) = (
            items[0].values(),
            if matches!(op, And | Or | Xor | AndNot | Not | BitSelect) { Lanes::I8 } else { lanes },
        );
        let operand = |(nth, item): (usize, &Item)| match nth == 1 && op.is_shift() {
            true => vec![self.word(item, Type::I32); like.len()],
            false => self.vector_like(item, like, lanes),
        };
        let operands: Vec<Vec<Value>> = items.iter().enumerate().map(operand).collect();
        let each = |nth: usize| {
            let inst = Inst::vector(op, own, &operands.iter().map(|it| it[nth]).collect::<Vec<_>>());
            let ty = op.result_for(own, self.ty(like[nth]), false).expect("the recipe suits the operation");
            self.lowerer.builder.compute(Inst { ty, ..inst })
        };
        Item::Values((0..like.len()).map(each).collect())
    }

    /// Integers are unsigned.
    fn on_scalars(&mut self, name: &str, items: &[Item]) -> Item {
        let ty = items
            .iter()
            .find_map(|it| if let Item::Values(values) = it { Some(self.ty(values[0])) } else { None });
        let ty = ty.unwrap_or(Type::I32);
        let [a, b] = [&items[0], &items[items.len() - 1]].map(|item| self.word(item, ty));
        let (builder, signs) = (&mut self.lowerer.builder, ["==", "!=", "<", "<=", ">", ">="]);
        one(match signs.iter().position(|&sign| sign == name) {
            Some(at) if ty.is_int() => {
                builder.cmp([Cond::Eq, Cond::Ne, Cond::LtU, Cond::LeU, Cond::GtU, Cond::GeU][at], a, b)
            }
            Some(at) => builder.fcmp(
                [FloatCond::Eq, FloatCond::Ne, FloatCond::Lt, FloatCond::Le, FloatCond::Gt, FloatCond::Ge]
                    [at],
                a,
                b,
            ),
            None => {
                let op = *Op::ALL.iter().find(|op| op.name() == name).expect("the recipe names an operation");
                if items.len() == 1 { builder.unary(op, ty, a) } else { builder.binary(op, a, b) }
            }
        })
    }

    fn load(&mut self, address: Value, offset: u32, bytes: u32) -> Vec<Value> {
        if bytes < CHUNK_BYTES {
            let word = self.lowerer.builder.load(Type::F64, Mem::PLAIN, address, offset as i32);
            return vec![self.lowerer.chunk_of_word(word)];
        }
        let (ty, count) = self.registers_of(bytes);
        (0..count as u32)
            .map(|nth| {
                self.lowerer.builder.load(ty, Mem::PLAIN, address, (offset + nth * CHUNK_BYTES) as i32)
            })
            .collect()
    }

    fn store(&mut self, address: Value, offset: u32, register: Value, bytes: u32) {
        let value = if bytes < CHUNK_BYTES { self.lowerer.first_word(register, Type::F64) } else { register };
        self.lowerer.builder.store(Mem::PLAIN, address, offset as i32, value);
    }
}

impl Item {
    fn number(&self) -> i64 {
        if let Item::Number(number) = self { *number } else { unreachable!("the recipe needs a number here") }
    }

    fn values(&self) -> &[Value] {
        if let Item::Values(values) = self { values } else { unreachable!("the recipe needs a value here") }
    }
}

fn vector_op(name: &str) -> VectorOp {
    *VectorOp::ALL.iter().find(|op| op.name() == name).expect("the recipe names an operation")
}

fn fold(sign: &str, a: i64, b: i64) -> Option<i64> {
    Some(match sign {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        "%" => a % b,
        "&" => a & b,
        "|" => a | b,
        "^" => a ^ b,
        "<<" => a << b,
        ">>" => a >> b,
        "==" => (a == b).into(),
        "!=" => (a != b).into(),
        "<" => (a < b).into(),
        _ => return None,
    })
}
