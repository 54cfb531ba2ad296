//! Constant expressions, with the GNU assembler's precedence, and at most one name added in.

/// The deepest nesting of brackets and signs.
const MAX_DEPTH: u32 = 64;

/// From the loosest to the tightest.
const LEVELS: [&[&str]; 3] = [&["+", "-"], &["|", "&", "^"], &["*", "/", "<<", ">>"]];

/// A number, plus the address of a label or a symbol if there is a name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Value<'a> {
    pub number: i64,
    pub name: Option<&'a str>,
}

impl Value<'_> {
    pub fn constant(self) -> Option<i64> {
        self.name.is_none().then_some(self.number)
    }
}

pub fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '.' | '$')
}

/// Names the limit, of which `evaluate` could only say that the value is invalid.
pub(super) fn check_nesting(text: &str) -> Result<(), String> {
    let mut depth = 0_u32;
    for byte in text.bytes() {
        depth = match byte {
            b'(' if depth == MAX_DEPTH => {
                return Err(format!("brackets nest deeper than the limit of {MAX_DEPTH}"));
            }
            b'(' => depth + 1,
            b')' => depth.saturating_sub(1),
            b'\n' | b';' => 0,
            _ => depth,
        };
    }
    Ok(())
}

pub fn evaluate(text: &str) -> Option<Value<'_>> {
    let mut parser = Parser { rest: text };
    let value = parser.binary(0, 0)?;
    parser.rest.trim().is_empty().then_some(value)
}

struct Parser<'a> {
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn accept(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn binary(&mut self, level: usize, depth: u32) -> Option<Value<'a>> {
        let Some(operators) = LEVELS.get(level) else { return self.unary(depth) };
        let mut left = self.binary(level + 1, depth)?;
        while let Some(operator) = operators.iter().find(|operator| self.accept(operator)) {
            left = apply(operator, left, self.binary(level + 1, depth)?)?;
        }
        Some(left)
    }

    fn unary(&mut self, depth: u32) -> Option<Value<'a>> {
        if depth > MAX_DEPTH {
            return None;
        }
        if self.accept("(") {
            return self.binary(0, depth + 1).filter(|_| self.accept(")"));
        }
        for (sign, operator, number) in [("+", "+", 0), ("-", "-", 0), ("~", "^", -1)] {
            if self.accept(sign) {
                return apply(operator, Value { number, name: None }, self.unary(depth + 1)?);
            }
        }
        let start = self.rest.trim_start();
        self.rest = start.trim_start_matches(is_name_character);
        let word = &start[..start.len() - self.rest.len()];
        // The linker decides whether a call needs a stub.
        self.accept("@PLT");
        let is_numbered_label = word.strip_suffix(['f', 'b']).is_some_and(|it| it.parse::<u32>().is_ok());
        if is_numbered_label || !word.chars().next()?.is_ascii_digit() {
            return Some(Value { number: 0, name: Some(word) });
        }
        let (digits, radix) = match word.as_bytes() {
            [b'0', b'x' | b'X', ..] => (&word[2..], 16),
            [b'0', b'b' | b'B', ..] => (&word[2..], 2),
            [b'0', ..] => (word, 8),
            _ => (word, 10),
        };
        Some(Value { number: u64::from_str_radix(digits, radix).ok()? as i64, name: None })
    }
}

fn apply<'a>(operator: &str, left: Value<'a>, right: Value<'a>) -> Option<Value<'a>> {
    let name = match (operator, left.name, right.name) {
        (_, None, None) => None,
        ("+" | "-", name, None) | ("+", None, name) => name,
        _ => return None,
    };
    let (a, b) = (left.number, right.number);
    let number = match operator {
        "+" => a.wrapping_add(b),
        "-" => a.wrapping_sub(b),
        "|" => a | b,
        "&" => a & b,
        "^" => a ^ b,
        "*" => a.wrapping_mul(b),
        "/" => a.checked_div(b)?,
        "<<" => a.checked_shl(b.try_into().ok()?)?,
        _ => (a as u64).checked_shr(b.try_into().ok()?)? as i64,
    };
    Some(Value { number, name })
}
