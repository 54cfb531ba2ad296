//! The expressions of `#if`, computed in 64 bits by precedence climbing.

use super::Preprocessor;
use super::define::Macros;
use crate::literal::{self, Encoding, Number};
use crate::source::Loc;
use crate::token::{Keyword, Kind, Token};

const MAX_EXPRESSION_NESTING: u32 = 1024;

#[derive(Clone, Copy)]
struct Value {
    bits: u64,
    unsigned: bool,
}

impl Value {
    fn truth(holds: bool) -> Value {
        Value { bits: holds.into(), unsigned: false }
    }
}

type Evaluated = Result<Value, (Loc, String)>;

const COMMA: u8 = 1;
const CONDITIONAL: u8 = 2;
const UNARY: u8 = 13;

fn precedence(operator: Kind) -> u8 {
    match operator {
        Kind::Comma => COMMA,
        Kind::Question => CONDITIONAL,
        Kind::PipePipe => 3,
        Kind::AmpAmp => 4,
        Kind::Pipe => 5,
        Kind::Caret => 6,
        Kind::Amp => 7,
        Kind::EqEq | Kind::BangEq => 8,
        Kind::Less | Kind::Greater | Kind::LessEq | Kind::GreaterEq => 9,
        Kind::Shl | Kind::Shr => 10,
        Kind::Plus | Kind::Minus => 11,
        Kind::Star | Kind::Slash | Kind::Percent => 12,
        _ => 0,
    }
}

impl Preprocessor<'_> {
    /// The value of the expression in `tokens`, which end at `end`; zero after an error.
    pub(super) fn condition(&mut self, tokens: &[Token], end: Loc) -> i64 {
        let value = self.with_input(tokens, end, |preprocessor| {
            let next = preprocessor.next_expanded();
            let mut evaluator = Evaluator { preprocessor, next, nesting: 0 };
            let value = evaluator.expression(COMMA, true)?;
            evaluator.expect(Kind::Eof, "an operator").map(|()| value)
        });
        value
            .map_err(|(loc, message)| self.diagnostics.error(loc, message))
            .map_or(0, |value| value.bits as i64)
    }
}

struct Evaluator<'p, 'a> {
    preprocessor: &'p mut Preprocessor<'a>,
    next: Token,
    nesting: u32,
}

impl Evaluator<'_, '_> {
    fn advance(&mut self) -> Token {
        let pp = &mut *self.preprocessor;
        let next = pp.plain_pending(Macros::is_defined).unwrap_or_else(|| pp.next_expanded());
        std::mem::replace(&mut self.next, next)
    }

    #[cold]
    fn unexpected(&self, token: Token, wanted: &str) -> (Loc, String) {
        let found = match token.kind {
            Kind::Eof => "the end of the line".to_string(),
            _ => self.preprocessor.names.describe(token),
        };
        (token.loc, format!("expected {wanted} in the condition, found {found}"))
    }

    fn expect(&mut self, kind: Kind, wanted: &str) -> Result<(), (Loc, String)> {
        let token = self.advance();
        if token.kind == kind { Ok(()) } else { Err(self.unexpected(token, wanted)) }
    }

    /// Reads operators that bind at least as tightly as `lowest`. Unless `live`, the value is not used.
    fn expression(&mut self, lowest: u8, live: bool) -> Evaluated {
        if self.nesting == MAX_EXPRESSION_NESTING {
            return Err((
                self.next.loc,
                format!("condition nests deeper than the limit of {MAX_EXPRESSION_NESTING}"),
            ));
        }
        self.nesting += 1;
        let mut left = self.operand(live)?;
        while precedence(self.next.kind) >= lowest {
            let operator = self.advance();
            let holds = left.bits != 0;
            let tighter = precedence(operator.kind) + 1;
            left = match operator.kind {
                Kind::Question => {
                    let then = self.expression(COMMA, live && holds)?;
                    self.expect(Kind::Colon, "':'")?;
                    let other = self.expression(CONDITIONAL, live && !holds)?;
                    Value {
                        bits: if holds { then.bits } else { other.bits },
                        unsigned: then.unsigned || other.unsigned,
                    }
                }
                Kind::AmpAmp => Value::truth(self.expression(tighter, live && holds)?.bits != 0 && holds),
                Kind::PipePipe => Value::truth(self.expression(tighter, live && !holds)?.bits != 0 || holds),
                kind => {
                    let right = self.expression(tighter, live)?;
                    if live && right.bits == 0 && matches!(kind, Kind::Slash | Kind::Percent) {
                        return Err((operator.loc, "division by zero in the condition".into()));
                    }
                    binary(kind, left, right)
                }
            };
        }
        self.nesting -= 1;
        Ok(left)
    }

    fn operand(&mut self, live: bool) -> Evaluated {
        if self.next.kind == Kind::Ident && self.next.name == self.preprocessor.macros.defined {
            return self.defined();
        }
        let token = self.advance();
        let spelling = self.preprocessor.names.bytes(token.name);
        let options = self.preprocessor.options;
        match token.kind {
            Kind::Number => {
                match literal::number(spelling, options.target).map_err(|message| (token.loc, message))? {
                    Number::Integer(integer) => Ok(Value {
                        bits: integer.value,
                        unsigned: integer.unsigned || integer.value > i64::MAX as u64,
                    }),
                    _ => Err((token.loc, "floating constant in the condition".into())),
                }
            }
            Kind::Char => {
                let (value, encoding) =
                    literal::character(spelling, options.target, options.char_is_signed())
                        .map_err(|message| (token.loc, message))?;
                Ok(Value {
                    bits: value as u64,
                    unsigned: match encoding {
                        Encoding::Plain => false,
                        Encoding::Wide => !options.target.wchar_is_signed(),
                        _ => true,
                    },
                })
            }
            Kind::Ident => {
                let keyword = token.name.keyword().filter(|_| options.standard.year >= 2023);
                let is_undefined = !matches!(keyword, Some(Keyword::True | Keyword::False));
                if live && is_undefined && self.preprocessor.wants("undef") {
                    let message = format!(
                        "{} is not defined, and counts as 0",
                        self.preprocessor.names.describe(token)
                    );
                    self.preprocessor.lint(token.loc, "undef", message);
                }
                Ok(Value::truth(keyword == Some(Keyword::True)))
            }
            Kind::LParen => {
                let value = self.expression(COMMA, live)?;
                self.expect(Kind::RParen, "')'").map(|()| value)
            }
            Kind::Plus => self.expression(UNARY, live),
            Kind::Minus => {
                self.expression(UNARY, live).map(|value| Value { bits: value.bits.wrapping_neg(), ..value })
            }
            Kind::Tilde => self.expression(UNARY, live).map(|value| Value { bits: !value.bits, ..value }),
            Kind::Bang => self.expression(UNARY, live).map(|value| Value::truth(value.bits == 0)),
            _ => Err(self.unexpected(token, "a value")),
        }
    }

    fn defined(&mut self) -> Evaluated {
        let mut name = self.preprocessor.next_raw();
        let parenthesized = name.kind == Kind::LParen;
        if parenthesized {
            name = self.preprocessor.next_raw();
        }
        if name.kind != Kind::Ident {
            return Err(self.unexpected(name, "the name of a macro"));
        }
        self.advance();
        if parenthesized {
            self.expect(Kind::RParen, "')'")?;
        }
        Ok(Value::truth(self.preprocessor.macros.is_defined(name.name)))
    }
}

fn binary(operator: Kind, left: Value, right: Value) -> Value {
    let unsigned = left.unsigned || right.unsigned;
    let widen = |bits: u64, unsigned: bool| if unsigned { i128::from(bits) } else { i128::from(bits as i64) };
    let (a, b) = (widen(left.bits, unsigned), widen(right.bits, unsigned));
    let result = match operator {
        Kind::Shl | Kind::Shr => {
            // A negative count shifts the other way, as in gcc.
            let (value, count) = (widen(left.bits, left.unsigned), widen(right.bits, right.unsigned));
            let distance = count.abs().min(64);
            let shifted =
                if (operator == Kind::Shl) == (count >= 0) { value << distance } else { value >> distance };
            return Value { bits: shifted as u64, ..left };
        }
        Kind::EqEq => return Value::truth(a == b),
        Kind::BangEq => return Value::truth(a != b),
        Kind::Less => return Value::truth(a < b),
        Kind::Greater => return Value::truth(a > b),
        Kind::LessEq => return Value::truth(a <= b),
        Kind::GreaterEq => return Value::truth(a >= b),
        Kind::Pipe => a | b,
        Kind::Caret => a ^ b,
        Kind::Amp => a & b,
        Kind::Plus => a + b,
        Kind::Minus => a - b,
        Kind::Star => a.wrapping_mul(b),
        Kind::Slash => a.checked_div(b).unwrap_or(0),
        Kind::Percent => a.checked_rem(b).unwrap_or(0),
        _ => return right,
    };
    Value { bits: result as u64, unsigned }
}
