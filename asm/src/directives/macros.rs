//! Macros and repeats, which work on text.

use rustc_hash::FxHashMap;

use super::Handled;
use super::conditionals::statement_word;
use crate::assembler::Assembler;
use crate::expression::Expr;
use crate::scan::{Parsed, Scanner, is_name_byte, shown};
use crate::source::string_length;
use crate::symbols::Meaning;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Parameter {
    name: Vec<u8>,
    default: Vec<u8>,
    is_required: bool,
    /// It takes all the arguments that are left.
    is_rest: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Macro {
    parameters: Vec<Parameter>,
    body: Vec<u8>,
}

/// What one text leaves to those that follow it in a C file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Definitions {
    macros: Macros,
    constants: Vec<(Vec<u8>, i64)>,
}

impl Definitions {
    pub fn of_constants(constants: impl Iterator<Item = (Vec<u8>, i64)>) -> Definitions {
        Definitions { constants: constants.collect(), ..Definitions::default() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Macros {
    all: Vec<Macro>,
    /// By its name in lower case.
    by_name: FxHashMap<Vec<u8>, usize>,
    calls: u64,
    /// `.altmacro`: parameters need no backslash, and an argument behind `%` is worked out.
    is_alternative: bool,
}

impl Macros {
    pub fn find(&self, name: &[u8]) -> Option<usize> {
        if self.by_name.is_empty() { None } else { self.by_name.get(&name.to_ascii_lowercase()).copied() }
    }

    /// `body`, with each parameter's value in its place.
    fn substitute(&self, mut body: &[u8], values: &[(&[u8], &[u8])], out: &mut Vec<u8>) {
        let value_of = |name: &[u8]| values.iter().find(|it| it.0 == name).map(|it| it.1);
        let name_length = |text: &[u8]| text.iter().take_while(|&&byte| is_name_byte(byte)).count();
        while let [first, rest @ ..] = body {
            let (start, length) =
                if *first == b'\\' { (1, name_length(rest)) } else { (0, name_length(body)) };
            let value = value_of(&body[start..start + length]).filter(|_| start == 1 || self.is_alternative);
            let used = match (body, value) {
                (_, Some(value)) => {
                    out.extend(value);
                    start
                        + length
                        + usize::from(self.is_alternative && body[start + length..].starts_with(b"&"))
                }
                ([b'\\', b'(', b')', ..], _) => 3,
                ([b'\\', b'@', ..], _) => {
                    out.extend(self.calls.to_string().as_bytes());
                    2
                }
                _ => {
                    let length = (start + length).max(1);
                    out.extend(&body[..length]);
                    length
                }
            };
            body = &body[used..];
        }
    }
}

/// The length of the argument that `text` starts with. It ends at a comma, or at a space that is not beside an operator.
fn argument_length(text: &[u8]) -> usize {
    let (mut at, mut parentheses, mut brackets) = (0, 0u32, 0u32);
    while let Some(&byte) = text.get(at) {
        match byte {
            b'"' => at += string_length(&text[at..]) - 1,
            b'(' => parentheses += 1,
            b')' => parentheses = parentheses.saturating_sub(1),
            b'[' | b'{' => brackets += 1,
            b']' | b'}' => brackets = brackets.saturating_sub(1),
            b',' if parentheses == 0 => break,
            _ if byte.is_ascii_whitespace() && parentheses + brackets == 0 => {
                let rest = text[at..].trim_ascii_start();
                let follows_operator = at > 0 && b"+-*/|&^<>=!~".contains(&text[at - 1]);
                if !follows_operator
                    && !matches!(
                        rest,
                        [b'+' | b'/' | b'|' | b'&' | b'^' | b'<' | b'>' | b'=', ..]
                            | [b'-' | b'*' | b'%', b' ', ..]
                    )
                {
                    break;
                }
                at = text.len() - rest.len() - 1;
            }
            _ => {}
        }
        at += 1;
    }
    at
}

impl Assembler<'_> {
    pub fn adopt(&mut self, definitions: &Definitions) {
        self.macros = definitions.macros.clone();
        for (name, number) in &definitions.constants {
            let id = self.symbols.named(name);
            self.symbols[id].meaning = Meaning::Equal(Expr::number(*number));
        }
    }

    pub fn definitions(&mut self) -> Definitions {
        let named = self.symbols.ids().filter(|&id| !self.symbols[id].name.is_empty());
        let constants =
            named.filter_map(|id| Some((self.symbols[id].name.to_vec(), self.known(Expr::symbol(id))?)));
        Definitions { constants: constants.collect(), macros: std::mem::take(&mut self.macros) }
    }

    pub(super) fn macro_directive(&mut self, name: &str, text: &mut Scanner) -> Handled {
        Some(match name {
            "macro" => self.define_macro(text),
            "purgem" => {
                text.symbol_name().map(|name| _ = self.macros.by_name.remove(&name.to_ascii_lowercase()))
            }
            "exitm" => {
                let open = self.source.leave_macro().ok_or_else(|| "`.exitm` is not in a macro".into());
                open.map(|open| self.conditionals.truncate(open))
            }
            "altmacro" | "noaltmacro" => {
                self.macros.is_alternative = name == "altmacro";
                Ok(())
            }
            "rept" | "rep" => {
                let count = self.number(text);
                self.repeated_body().and_then(|body| self.source.repeat(body, count?.max(0) as u64))
            }
            "irp" | "irpc" => self.repeat_with(name == "irpc", text),
            "endm" | "endmacro" | "endr" => Err(format!("`.{name}` ends nothing")),
            _ => return None,
        })
    }

    /// The statements up to the one of `closers` that matches.
    fn body(&mut self, openers: &[&str], closers: &[&str]) -> Parsed<Vec<u8>> {
        let (mut body, mut statement, mut depth, start) = (Vec::new(), Vec::new(), 1, self.source.location);
        while self.source.next_statement(&mut statement) {
            let mut text = Scanner::new(&statement);
            let word = statement_word(&mut text);
            let is_among = |names: &[&str]| names.iter().any(|name| name.as_bytes() == &*word);
            depth += i32::from(is_among(openers)) - i32::from(is_among(closers));
            if depth == 0 {
                // Labels before the last directive belong to the body.
                body.extend(
                    &statement[..statement.iter().rposition(|&byte| byte == b':').map_or(0, |at| at + 1)],
                );
                return Ok(body);
            }
            if !statement.trim_ascii().is_empty() {
                body.extend(statement.trim_ascii());
                body.push(b'\n');
            }
        }
        self.source.location = start;
        Err(format!("`{}` is missing", closers[0]))
    }

    fn repeated_body(&mut self) -> Parsed<Vec<u8>> {
        self.body(&[".rept", ".rep", ".irp", ".irpc"], &[".endr"])
    }

    fn define_macro(&mut self, text: &mut Scanner) -> Parsed {
        let (name, mut parameters) = (text.symbol_name()?.to_ascii_lowercase(), Vec::new());
        text.eat(b',');
        while !text.is_done() {
            let mut parameter = Parameter { name: text.symbol_name()?.into(), ..Parameter::default() };
            if text.eat(b':') {
                (parameter.is_required, parameter.is_rest) = (text.eat_word("req"), text.eat_word("vararg"));
            }
            if text.eat(b'=') {
                parameter.default = self.argument(text)?;
            }
            text.eat(b',');
            parameters.push(parameter);
        }
        let body = self.body(&[".macro"], &[".endm", ".endmacro"])?;
        self.macros.all.push(Macro { parameters, body });
        match self.macros.by_name.insert(name.clone(), self.macros.all.len() - 1) {
            Some(_) => Err(format!("the macro {} is defined twice", shown(&name))),
            None => Ok(()),
        }
    }

    /// Leaves the comma behind it.
    fn argument(&mut self, text: &mut Scanner) -> Parsed<Vec<u8>> {
        if self.macros.is_alternative && text.eat(b'%') {
            return Ok(self.number(text)?.to_string().into());
        }
        if self.macros.is_alternative && text.eat(b'<') {
            let inner = text.take_while(|byte| byte != b'>');
            return text.expect(b'>').map(|()| inner.into());
        }
        text.peek();
        Ok(match text.advance(argument_length(text.rest)) {
            whole @ [b'"', inner @ .., b'"'] if string_length(whole) == whole.len() => inner.into(),
            other => other.into(),
        })
    }

    /// The parameter that an argument such as `name=value` is for.
    fn keyword_of(&self, number: usize, text: &mut Scanner) -> Option<usize> {
        let mut ahead = *text;
        let name = ahead.name();
        (ahead.eat(b'=') && !ahead.rest.starts_with(b"=")).then_some(())?;
        self.macros.all[number].parameters.iter().position(|it| it.name == name).inspect(|_| *text = ahead)
    }

    pub fn call_macro(&mut self, number: usize, mut text: Scanner) -> Parsed {
        let (mut arguments, mut next) = (vec![Vec::new(); self.macros.all[number].parameters.len()], 0..);
        while !text.is_done() {
            let nth = self
                .keyword_of(number, &mut text)
                .or_else(|| next.next())
                .filter(|&nth| nth < arguments.len());
            let nth = nth.ok_or_else(|| format!("the macro has no parameter for {}", shown(text.rest)))?;
            let is_rest = self.macros.all[number].parameters[nth].is_rest;
            arguments[nth] = if is_rest { text.take_rest().into() } else { self.argument(&mut text)? };
            text.eat(b',');
        }
        let (Macro { parameters, body }, mut values) = (&self.macros.all[number], Vec::new());
        for (parameter, argument) in parameters.iter().zip(&arguments) {
            if parameter.is_required && argument.is_empty() {
                return Err(format!("the macro needs a value for {}", shown(&parameter.name)));
            }
            values.push((
                &parameter.name[..],
                &if argument.is_empty() { &parameter.default } else { argument }[..],
            ));
        }
        self.source.check_room(most_expanded(body, &values))?;
        let mut expansion = Vec::with_capacity(body.len());
        self.macros.substitute(body, &values, &mut expansion);
        self.macros.calls += 1;
        self.source.expand_macro(expansion, self.conditionals.len())
    }

    fn repeat_with(&mut self, by_character: bool, text: &mut Scanner) -> Parsed {
        let (name, mut values) = (text.symbol_name()?, Vec::new());
        text.eat(b',');
        while !text.is_done() {
            values.push(self.argument(text)?);
            text.eat(b',');
        }
        if by_character {
            values = values.concat().into_iter().map(|byte| vec![byte]).collect();
        }
        values.resize(values.len().max(1), Vec::new());
        let (body, mut expansion) = (self.repeated_body()?, Vec::new());
        for value in &values {
            let values = [(&*name, &value[..])];
            self.source.check_room(expansion.len() as u64 + most_expanded(&body, &values))?;
            self.macros.substitute(&body, &values, &mut expansion);
            expansion.push(b'\n');
        }
        self.source.repeat(expansion, 1)
    }
}

/// A bound on the size of an expansion, so that it can be refused before it is made.
fn most_expanded(body: &[u8], values: &[(&[u8], &[u8])]) -> u64 {
    let longest = values.iter().map(|it| it.1.len() as u64).max().unwrap_or(0);
    body.len() as u64 / 2 * (longest + 2)
}
