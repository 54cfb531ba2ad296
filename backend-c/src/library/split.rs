//! Splits C source into its top-level items, and finds what each one declares.
//!
//! This is no parser. It knows the plain style in which the runtime is written, and takes a conditional group
//! as one item, since only the compiler of the output can decide the condition.

use crate::tokens::{Kind, Token, tokens};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// A function, variable, type, enumerator or macro.
    Ordinary,
    Tag,
    /// A member, or no name at all.
    Other,
}

#[derive(Default)]
pub struct Item<'a> {
    pub tokens: Vec<(&'a str, Role)>,
    pub declared: Vec<(&'a str, Role)>,
    pub is_static: bool,
    /// It declares a type, an enumerator or a macro, which have no linkage.
    pub is_compile_time: bool,
    /// It is an `extern` variable or a function without a body.
    pub is_declaration: bool,
    /// For a function, whether each parameter is a pointer.
    pub pointers: Vec<bool>,
    /// What an `#include` names, without its brackets or quotes.
    pub included: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Group {
    Parentheses,
    Brackets,
    Members,
    Enumerators,
    Body,
    Braces,
}

#[derive(Default)]
struct Splitter<'a> {
    items: Vec<Item<'a>>,
    item: Item<'a>,
    open: Vec<Group>,
    conditionals: usize,
    /// The tokens of the directive that is being read.
    directive: Option<Vec<&'a str>>,
    /// The last two tokens outside directives, the latest first. They are empty between declarations.
    before: [&'a str; 2],
    in_initializer: bool,
}

pub fn split(text: &str) -> Vec<Item<'_>> {
    let tokens: Vec<Token> = tokens(text).collect();
    let is_significant = |token: &&Token| matches!(token.kind, Kind::Name | Kind::Other);
    let mut splitter = Splitter::default();
    for (at, token) in tokens.iter().enumerate() {
        if is_significant(&token) {
            let mut rest = tokens[at + 1..].iter().filter(is_significant).map(|token| token.text);
            splitter.read(*token, [(); 2].map(|()| rest.next().unwrap_or_default()));
        } else {
            splitter.skip(*token);
        }
    }
    splitter.items
}

fn introduces_tag(word: &str) -> bool {
    matches!(word, "struct" | "union" | "enum")
}

impl<'a> Splitter<'a> {
    fn finish_item(&mut self) {
        if self.conditionals == 0 {
            self.items.push(std::mem::take(&mut self.item));
        }
    }

    fn finish_declaration(&mut self) {
        (self.before, self.in_initializer) = Default::default();
        self.finish_item();
    }

    /// A comment stays with the item below it, unless an empty line is between them.
    fn skip(&mut self, token: Token<'a>) {
        let is_outside = self.before[0].is_empty();
        if token.kind == Kind::Newline {
            if let Some(words) = self.directive.take() {
                if words.first() == Some(&"include") && self.conditionals == 0 {
                    self.item.included = Some(words[1..].concat().replace(['<', '>', '"'], ""));
                }
                if is_outside && self.conditionals == 0 {
                    return self.finish_item();
                }
            } else if is_outside
                && self.conditionals == 0
                && self.item.tokens.last().is_none_or(|last| last.0 == "\n")
            {
                return self.item.tokens.clear();
            }
        }
        self.item.tokens.push((token.text, Role::Other));
    }

    fn read(&mut self, token: Token<'a>, after: [&str; 2]) {
        if self.directive.is_some() {
            return self.read_in_directive(token);
        }
        let role = if token.kind == Kind::Name { self.name(token.text, after) } else { Role::Other };
        self.item.tokens.push((token.text, role));
        if token.text == "#" {
            self.directive = Some(Vec::new());
        } else if self.punctuation(token.text) {
            self.finish_declaration();
        } else {
            self.before = [token.text, self.before[0]];
        }
    }

    fn read_in_directive(&mut self, token: Token<'a>) {
        let words = self.directive.get_or_insert_default();
        let role = match (&words[..], token.kind) {
            ([], _) | ([.., "." | "->"], _) | (_, Kind::Other) => Role::Other,
            ([.., last], _) if introduces_tag(last) => Role::Tag,
            _ => Role::Ordinary,
        };
        match (&words[..], token.text) {
            ([], "if" | "ifdef" | "ifndef") => self.conditionals += 1,
            ([], "endif") => self.conditionals -= 1,
            (["define"], name) if self.open.is_empty() => {
                self.item.declared.push((name, role));
                self.item.is_compile_time = true;
            }
            _ => {}
        }
        words.push(token.text);
        self.item.tokens.push((token.text, role));
    }

    /// Notes what a name declares.
    fn name(&mut self, name: &'a str, after: [&str; 2]) -> Role {
        let role = match self.before[0] {
            "." | "->" => return Role::Other,
            word if introduces_tag(word) => Role::Tag,
            _ => Role::Ordinary,
        };
        let is_reserved = matches!(name.as_bytes(), [b'_', b'A'..=b'Z', ..]) || name.ends_with("__");
        let is_keyword = is_reserved && name != "_Exit";
        let is_declarator = matches!(after[0], "(" | "[" | "=" | ";" | "," | ":") && after != ["(", "*"];
        let is_code_pointer = self.before == ["*", "("] && after == [")", "("];
        let declares = match (role, &self.open[..]) {
            _ if is_keyword => false,
            (Role::Ordinary, [.., Group::Members]) if is_declarator => return Role::Other,
            (Role::Ordinary, [.., Group::Members, Group::Parentheses]) if is_code_pointer => {
                return Role::Other;
            }
            (_, [Group::Body, ..]) => false,
            (Role::Tag, _) => after[0] == "{",
            (_, [.., Group::Enumerators]) => matches!(self.before[0], "{" | ","),
            (_, []) => is_declarator && !self.in_initializer,
            (_, [Group::Parentheses]) => is_code_pointer && !self.in_initializer,
            _ => false,
        };
        if declares {
            self.item.declared.push((name, role));
            self.item.is_compile_time |= self.open.last() == Some(&Group::Enumerators);
        }
        if self.open.is_empty() {
            self.item.is_static |= name == "static";
            self.item.is_compile_time |= name == "typedef";
            self.item.is_declaration |= name == "extern";
        }
        role
    }

    /// Says whether the token ends a declaration.
    fn punctuation(&mut self, text: &str) -> bool {
        let (is_top, in_parameters) = (self.open.is_empty(), self.open == [Group::Parentheses]);
        match text {
            "(" if is_top => self.item.pointers = vec![false],
            "," if in_parameters => self.item.pointers.push(false),
            "*" | "[" if self.open.first() == Some(&Group::Parentheses) => {
                self.item.pointers.last_mut().into_iter().for_each(|is_pointer| *is_pointer = true);
            }
            "=" | "," if is_top => self.in_initializer = text == "=",
            ";" if is_top => self.item.is_declaration |= self.before[0] == ")" && !self.in_initializer,
            _ => {}
        }
        match text {
            "(" => self.open.push(Group::Parentheses),
            "[" => self.open.push(Group::Brackets),
            "{" => self.open.push(self.braces()),
            ")" | "]" | "}" => return self.open.pop() == Some(Group::Body),
            _ => {}
        }
        text == ";" && is_top
    }

    fn braces(&self) -> Group {
        match self.before {
            [")", _] if self.open.is_empty() && !self.in_initializer => Group::Body,
            [")", _] => Group::Braces,
            ["enum", _] | [_, "enum"] => Group::Enumerators,
            ["struct" | "union", _] | [_, "struct" | "union"] => Group::Members,
            _ => Group::Braces,
        }
    }
}
