//! GNU templates: `%0` and its modifiers, `%%`, `%=`, and the `{AT&T|Intel}` alternatives.

/// What goes into a template.
pub struct Template<'a> {
    /// How many there are.
    pub operands: usize,
    /// The text of an operand, unless the modifier does not suit it.
    pub print: &'a dyn Fn(usize, Option<char>) -> Option<String>,
    /// The value of `%=`.
    pub unique: u32,
    /// Whether the machine has several dialects. If not, braces are plain text.
    pub has_alternatives: bool,
}

impl Template<'_> {
    pub fn substitute(&self, template: &str) -> Result<String, String> {
        let mut text = String::with_capacity(2 * template.len());
        let mut rest = template;
        let mut in_alternatives = false;
        let specials: &[char] = if self.has_alternatives { &['%', '{', '|', '}'] } else { &['%'] };
        while let Some(at) = rest.find(specials) {
            let special = rest.as_bytes()[at];
            text.push_str(&rest[..at]);
            rest = &rest[at + 1..];
            match special {
                b'%' => rest = self.substitute_escape(&mut text, rest)?,
                b'{' => in_alternatives = true,
                b'|' if in_alternatives => rest = &rest[rest.find('}').ok_or("`{` without `}`")?..],
                b'}' if in_alternatives => in_alternatives = false,
                _ => text.push(special.into()),
            }
        }
        text.push_str(rest);
        Ok(text)
    }

    /// Replaces what follows a `%`, and returns the rest.
    fn substitute_escape<'a>(&self, text: &mut String, escape: &'a str) -> Result<&'a str, String> {
        let first = escape.chars().next().ok_or("`%` at the end of the template")?;
        if matches!(first, '%' | '{' | '|' | '}' | '=') {
            text.push_str(&if first == '=' { self.unique.to_string() } else { first.into() });
            return Ok(&escape[1..]);
        }
        let modifier = Some(first).filter(char::is_ascii_alphabetic);
        let digits = &escape[usize::from(modifier.is_some())..];
        let rest = digits.trim_start_matches(|c: char| c.is_ascii_digit());
        let written = &escape[..escape.len() - rest.len()];
        let number =
            digits[..digits.len() - rest.len()].parse::<usize>().ok().filter(|&it| it < self.operands);
        let number = number.ok_or_else(|| format!("`%{written}` names no operand"))?;
        let printed = (self.print)(number, modifier);
        text.push_str(
            &printed.ok_or_else(|| format!("the modifier of `%{written}` does not suit its operand"))?,
        );
        Ok(rest)
    }
}
