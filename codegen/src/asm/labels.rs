//! The labels of one statement.

use rustc_hash::FxHashMap;

/// By name, the numbers of the lines that define it, in order. Only a number can name several.
pub struct Labels<'a>(FxHashMap<&'a str, Vec<usize>>);

impl<'a> Labels<'a> {
    /// `lines` has, for each line, the label that it is.
    pub fn of(lines: impl Iterator<Item = Option<&'a str>>) -> Result<Labels<'a>, String> {
        let mut labels: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for (number, name) in lines.enumerate().filter_map(|(number, name)| Some((number, name?))) {
            let places = labels.entry(name).or_default();
            if !places.is_empty() && name.parse::<u32>().is_err() {
                return Err(format!("the label `{name}` is defined twice"));
            }
            places.push(number);
        }
        Ok(Labels(labels))
    }

    /// The line that line `from` calls `name`. `1f` and `1b` are the nearest label `1` after and before it.
    pub fn find(&self, name: &str, from: usize) -> Option<usize> {
        if !name.starts_with(|c: char| c.is_ascii_digit()) {
            return self.0.get(name).map(|places| places[0]);
        }
        let places = self.0.get(&name[..name.len() - 1])?;
        let (before, after) = places.split_at(places.partition_point(|&place| place < from));
        if name.ends_with('f') { after.first() } else { before.last() }.copied()
    }
}
