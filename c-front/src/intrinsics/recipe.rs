//! Parses a recipe, which is an expression with C's operators. `;` parts the steps of one that has several.
//!
//! `a` to `f` are the arguments, and `x = ...` names a value. The functions and the other names are explained where they
//! are followed, in `lower/vector/recipe`.

/// An operator is a call of its sign, and a name one without arguments.
#[derive(Clone, Debug)]
pub enum Step {
    Number(i64),
    Text(String),
    Call { name: String, suffix: String, arguments: Vec<Step> },
}

/// From the loosest to the tightest. Of two that start alike, the longer comes first.
const LEVELS: &[&[&str]] = &[
    &[";"],
    &["="],
    &["?"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<=", "<", ">=", ">"],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

struct Parser<'a>(&'a str);

fn call(name: &str, arguments: Vec<Step>) -> Step {
    let (name, suffix) = name.split_once('.').unwrap_or((name, ""));
    Step::Call { name: name.into(), suffix: suffix.into(), arguments }
}

pub fn parse(text: &str) -> Step {
    let mut parser = Parser(text);
    let step = parser.level(0);
    assert!(parser.0.trim().is_empty(), "the recipe `{text}` is malformed");
    step
}

impl<'a> Parser<'a> {
    fn eat(&mut self, sign: &str) -> bool {
        let is_doubled = |rest: &&str| matches!(sign, "<" | ">" | "=") && rest.starts_with(sign);
        self.0
            .trim_start()
            .strip_prefix(sign)
            .filter(|rest| !is_doubled(rest))
            .map(|rest| self.0 = rest)
            .is_some()
    }

    fn level(&mut self, level: usize) -> Step {
        let Some(signs) = LEVELS.get(level) else { return self.operand() };
        let mut left = self.level(level + 1);
        while let Some(sign) = signs.iter().find(|sign| self.eat(sign)) {
            let mut arguments = vec![left, self.level(if *sign == "?" { level } else { level + 1 })];
            if *sign == "?" && self.eat(":") {
                arguments.push(self.level(level));
            }
            left = call(sign, arguments);
        }
        left
    }

    fn operand(&mut self) -> Step {
        if self.eat("(") {
            let inner = self.level(0);
            self.eat(")");
            return inner;
        }
        if let Some((text, rest)) = self.0.trim_start().strip_prefix('"').and_then(|it| it.split_once('"')) {
            self.0 = rest;
            return Step::Text(text.into());
        }
        match () {
            () if self.eat("-") => return call("-", vec![Step::Number(0), self.operand()]),
            () if self.eat("~") => return call("^", vec![self.operand(), Step::Number(-1)]),
            () => {}
        }
        let start = self.0.trim_start();
        let word;
        (word, self.0) = start
            .split_at(start.find(|c: char| !c.is_alphanumeric() && !"_.".contains(c)).unwrap_or(start.len()));
        if let Ok(number) =
            word.strip_prefix("0x").map_or(word.parse(), |digits| i64::from_str_radix(digits, 16))
        {
            return Step::Number(number);
        }
        let (mut arguments, mut more) = (Vec::new(), self.eat("("));
        while more {
            arguments.push(self.level(0));
            more = self.eat(",") || !self.eat(")") && !self.0.is_empty();
        }
        call(word, arguments)
    }
}
