//! Cuts a text into its items, at the places where the parser has ended a declaration.

use std::ops::Range;

use super::{Declaration, Entity, Findings};
use crate::preprocess::lexer;
use crate::token::{Flags, Keyword, Kind, Names};

/// Which names a word is among.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// Functions, variables, typedefs, enumerators and macros.
    Ordinary,
    Tag,
    /// It is a member, or no name at all.
    Other,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Include<'a> {
    Quoted(&'a str),
    Bracketed(&'a str),
}

/// A declaration, a directive, or a whole `#if` with all its groups, under the comment that is right above it.
#[derive(Default)]
pub struct Item<'a> {
    /// Together they are the text.
    pub words: Vec<(&'a str, Role)>,
    pub declarations: Vec<Declaration>,
    pub include: Option<Include<'a>>,
}

struct Word {
    kind: Kind,
    range: Range<usize>,
    starts_line: bool,
}

/// The tokens as they are written, with no directive obeyed.
fn words(text: &str, names: &mut Names) -> Vec<Word> {
    let (mut words, mut position) = (Vec::new(), 0);
    loop {
        let (start, flags) = lexer::skip_blank(text.as_bytes(), position, true);
        if start == text.len() {
            return words;
        }
        let lexeme = lexer::token(text.as_bytes(), start, names);
        let keyword = lexeme.name.keyword().filter(|_| lexeme.kind == Kind::Ident);
        let starts_line = position == 0 || flags.has(Flags::LINE_START);
        position = lexeme.end;
        words.push(Word {
            kind: keyword.map_or(lexeme.kind, Kind::Keyword),
            range: start..position,
            starts_line,
        });
    }
}

struct Cutter<'a, 'f> {
    text: &'a str,
    findings: &'f Findings,
    items: Vec<Item<'a>>,
    item: Item<'a>,
    item_start: usize,
    /// How much of the text has been taken.
    position: usize,
    previous: Kind,
    conditionals: usize,
    /// Where the unfinished declaration starts, and within how many conditionals.
    open: Option<(usize, usize)>,
    parentheses: isize,
    /// The declaration's last token has come, perhaps from a macro whose arguments go on.
    is_ending: bool,
}

/// Fails with the offset of a declaration whose end is not known.
pub fn cut<'a>(text: &'a str, findings: &Findings) -> Result<Vec<Item<'a>>, usize> {
    let mut cutter = Cutter {
        text,
        findings,
        items: Vec::new(),
        item: Item::default(),
        item_start: 0,
        position: 0,
        previous: Kind::Eof,
        conditionals: 0,
        open: None,
        parentheses: 0,
        is_ending: false,
    };
    let words = words(text, &mut Names::default());
    let mut lines = words.chunk_by(|_, next| !next.starts_line).peekable();
    while let Some(line) = lines.next() {
        if line[0].kind == Kind::Hash {
            cutter.directive(line)?;
            continue;
        }
        for (index, word) in line.iter().enumerate() {
            let next = line.get(index + 1).or(lines.peek().map(|line| &line[0]));
            cutter.code(word, next.is_some_and(|next| next.kind == Kind::LParen));
        }
    }
    cutter.open.map_or(Ok(cutter.items), |(start, _)| Err(start))
}

impl<'a> Cutter<'a, '_> {
    fn spelling(&self, word: Option<&Word>) -> &'a str {
        word.map_or("", |word| &self.text[word.range.clone()])
    }

    fn role(&self, word: &Word) -> Role {
        match self.previous {
            _ if !matches!(word.kind, Kind::Ident | Kind::Keyword(_)) => Role::Other,
            _ if self.findings.members.contains(&word.range.start) => Role::Other,
            Kind::Dot | Kind::Arrow => Role::Other,
            Kind::Keyword(Keyword::Struct | Keyword::Union | Keyword::Enum) => Role::Tag,
            _ => Role::Ordinary,
        }
    }

    /// Adds the word to the item, with what lies before it.
    fn take(&mut self, word: &Word, role: Role) {
        if self.item.words.is_empty() {
            self.position = self.start_of_comment(word.range.start);
            self.item_start = self.position;
        }
        let before = &self.text[self.position..word.range.start];
        self.item.words.extend([(before, Role::Other), (self.spelling(Some(word)), role)]);
        (self.position, self.previous) = (word.range.end, word.kind);
    }

    /// Where the comments start that no empty line parts from the word at `end`.
    fn start_of_comment(&self, end: usize) -> usize {
        let (text, mut start) = (self.text.as_bytes(), self.position);
        let (mut position, mut keeps_line) = (start, false);
        while position < end {
            if text[position] == b'\n' && !std::mem::take(&mut keeps_line) {
                start = position + 1;
            }
            let comment = lexer::comment_end(text, position).filter(|_| text[position] == b'/');
            // One that shares a line with the item before is not about this one.
            keeps_line |= comment.is_some() && (start > self.position || start == 0);
            position = comment.unwrap_or(position + 1);
        }
        start
    }

    fn finish_item(&mut self) {
        if self.open.is_none() && self.conditionals == 0 {
            let first = (self.item_start, Declaration { name: String::new(), entity: Entity::Macro });
            let found = self.findings.declarations.range(first..).take_while(|it| it.0 < self.position);
            self.item.declarations.extend(found.map(|(_, declaration)| declaration.clone()));
            self.items.push(std::mem::take(&mut self.item));
        }
    }

    fn code(&mut self, word: &Word, precedes_parenthesis: bool) {
        self.open.get_or_insert((word.range.start, self.conditionals));
        self.take(word, self.role(word));
        self.parentheses += isize::from(word.kind == Kind::LParen) - isize::from(word.kind == Kind::RParen);
        self.is_ending |= self.findings.ends.contains(&word.range.start);
        if self.is_ending && self.parentheses == 0 && !(word.kind == Kind::Ident && precedes_parenthesis) {
            (self.open, self.is_ending) = (None, false);
            self.finish_item();
        }
    }

    fn directive(&mut self, line: &[Word]) -> Result<(), usize> {
        let name = self.spelling(line.get(1));
        for (index, word) in line.iter().enumerate() {
            self.take(word, if index < 2 || name == "include" { Role::Other } else { self.role(word) });
        }
        match (name, self.open) {
            ("if" | "ifdef" | "ifndef", _) => self.conditionals += 1,
            ("elif" | "elifdef" | "elifndef" | "else" | "endif", Some((start, depth)))
                if depth == self.conditionals =>
            {
                return Err(start);
            }
            ("endif", _) => self.conditionals = self.conditionals.saturating_sub(1),
            ("define" | "undef", None) => {
                let name = self.spelling(line.get(2)).to_owned();
                self.item.declarations.push(Declaration { name, entity: Entity::Macro });
            }
            ("include", None) if self.conditionals == 0 && line.len() > 2 => {
                let header = &self.text[line[2].range.start..self.position];
                let name = header.trim_matches(['"', '<', '>']);
                let is_quoted = line[2].kind == Kind::String;
                self.item.include =
                    Some(if is_quoted { Include::Quoted(name) } else { Include::Bracketed(name) });
            }
            _ => {}
        }
        self.finish_item();
        Ok(())
    }
}
