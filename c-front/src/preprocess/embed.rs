//! `#embed` and `__has_embed`: a file's bytes as a list of numbers.

use super::Preprocessor;
use super::include::HeaderName;
use crate::token::{Flags, Kind, Token};

const MAX_EMBED_BYTES: usize = 1 << 25;

#[derive(Default)]
struct Parameters<'t> {
    limit: Option<usize>,
    prefix: &'t [Token],
    suffix: &'t [Token],
    if_empty: &'t [Token],
}

/// Splits `( inside ) rest`.
fn parenthesized(tokens: &[Token]) -> Option<(&[Token], &[Token])> {
    let mut depth = 0;
    let close = tokens.iter().position(|token| {
        depth += i32::from(token.kind == Kind::LParen) - i32::from(token.kind == Kind::RParen);
        depth <= 0
    })?;
    (close > 0).then(|| (&tokens[1..close], &tokens[close + 1..]))
}

impl Preprocessor<'_> {
    pub(super) fn embed(&mut self, directive: Token) {
        let Some((name, tokens)) = self.header_name_on_line() else { return };
        let parameters = match self.embed_parameters(&tokens) {
            Ok(parameters) => parameters,
            Err(token) => {
                let message = format!("unknown or malformed #embed parameter {}", self.names.describe(token));
                return self.diagnostics.error(token.loc, message);
            }
        };
        let Some(found) = self.require(&name, false) else { return };
        let length = self.sources.file(found.file).text.len().min(parameters.limit.unwrap_or(usize::MAX));
        if length > MAX_EMBED_BYTES {
            let message = format!("embedded file is larger than the limit of {MAX_EMBED_BYTES} bytes");
            return self.diagnostics.fatal(name.loc, message);
        }
        if !self.count_included(length, name.loc) {
            return;
        }
        let start = self.pending.len();
        if length == 0 {
            self.pending.extend(parameters.if_empty);
        } else {
            let numbers: Vec<Token> = (0..=u8::MAX)
                .map(|byte| self.make_token(Kind::Number, byte.to_string().as_bytes(), directive.loc))
                .collect();
            let comma = Token { kind: Kind::Comma, loc: directive.loc, ..Token::default() };
            let bytes = &self.sources.file(found.file).text[..length];
            self.pending.extend(parameters.prefix);
            self.pending.extend(bytes.iter().flat_map(|&byte| [comma, numbers[usize::from(byte)]]).skip(1));
            self.pending.extend(parameters.suffix);
        }
        if let Some(first) = self.pending.get_mut(start) {
            first.flags.set(Flags::SPACING, true);
        }
        self.pending[start..].reverse();
    }

    /// The values are those of `__STDC_EMBED_NOT_FOUND__`, `__STDC_EMBED_FOUND__` and `__STDC_EMBED_EMPTY__`.
    pub(super) fn has_embed(&mut self, name: &HeaderName, parameters: &[Token]) -> u32 {
        let (Ok(parameters), Some(found)) = (self.embed_parameters(parameters), self.find(name, false))
        else {
            return 0;
        };
        if parameters.limit == Some(0) || self.sources.file(found.file).text.is_empty() { 2 } else { 1 }
    }

    /// An error is the parameter that was not understood.
    fn embed_parameters<'t>(&mut self, mut tokens: &'t [Token]) -> Result<Parameters<'t>, Token> {
        let mut parameters = Parameters::default();
        while let [name, rest @ ..] = tokens {
            let (inside, rest) = parenthesized(rest).ok_or(*name)?;
            match String::from_utf8_lossy(self.names.spelling(*name)).trim_matches('_') {
                "prefix" => parameters.prefix = inside,
                "suffix" => parameters.suffix = inside,
                "if_empty" => parameters.if_empty = inside,
                "limit" => {
                    let limit = u64::try_from(self.condition(inside, name.loc)).map_err(|_| *name)?;
                    parameters.limit = Some(limit.min(u32::MAX.into()) as usize);
                }
                _ => return Err(*name),
            }
            tokens = rest;
        }
        Ok(parameters)
    }
}
