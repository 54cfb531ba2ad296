//! Reads a profile, whose format `docs/profiles.md` gives and `runtime/c/support/profile.c` writes.
//!
//! A file is any number of parts of either version. The counts under one key add up.

use rustc_hash::{FxHashMap, FxHashSet};

use super::points::{Points, hash, hash_name};

const VERSION_1: u64 = u64::from_le_bytes(*b"blprof\0\x01");
const VERSION_2: u64 = u64::from_le_bytes(*b"blprof\0\x02");
/// For an indirect call: its runs, and then eight times a target and its runs.
pub const SITE_WORDS: usize = 17;
/// Version 1 numbers the internal functions that have one name. Counts are looked for under this many numbers.
const MAX_NAMESAKES: usize = 16;
const MAX_STEM: usize = 120;

/// Both lists are empty for a function that never ran.
#[derive(Clone, Default)]
pub struct Counts {
    /// In the order of [`Points`].
    pub counters: Vec<u64>,
    pub sites: Vec<Site>,
}

#[derive(Clone, Default)]
pub struct Site {
    pub runs: u64,
    /// By the key of each function that it is known to have called.
    pub targets: FxHashMap<u64, u64>,
}

#[derive(Default)]
pub struct Profile {
    functions: FxHashMap<u64, Counts>,
    names: FxHashSet<u64>,
    of_version_1: FxHashMap<u64, Counts>,
    total: u64,
}

impl Counts {
    fn add(&mut self, counters: &[u64], sites: &[[u64; SITE_WORDS]]) {
        let add = |sum: &mut u64, count: u64| *sum = sum.saturating_add(count);
        self.counters.resize(self.counters.len().max(counters.len()), 0);
        self.counters.iter_mut().zip(counters).for_each(|(sum, &count)| add(sum, count));
        self.sites.resize_with(self.sites.len().max(sites.len()), Site::default);
        for (site, [runs, targets @ ..]) in self.sites.iter_mut().zip(sites) {
            add(&mut site.runs, *runs);
            for &[key, runs] in targets.as_chunks().0 {
                add(site.targets.entry(key).or_default(), runs);
            }
        }
    }
}

fn take<'a>(words: &mut &'a [u64], count: u64) -> Option<&'a [u64]> {
    words.split_off(..usize::try_from(count).ok()?)
}

impl Profile {
    /// The error completes a sentence about the file.
    pub fn parse(bytes: &[u8]) -> Result<Profile, &'static str> {
        const DAMAGED: &str = "is damaged or cut short; remove it and train again";
        if !bytes.starts_with(&VERSION_1.to_le_bytes()[..7]) {
            return Err("is not a profile that a program built with --profile wrote");
        }
        let (words, []) = bytes.as_chunks() else { return Err(DAMAGED) };
        let words: Vec<_> = words.iter().map(|&word| u64::from_le_bytes(word)).collect();
        let (mut profile, mut rest) = (Profile::default(), &words[..]);
        while let Some(&version) = rest.split_off_first() {
            match version {
                VERSION_1 => profile.read_version_1(&mut rest),
                VERSION_2 => profile.read_version_2(&mut rest),
                _ if version << 8 == VERSION_1 << 8 => {
                    return Err("was written by a later release of bootlift");
                }
                _ => None,
            }
            .ok_or(DAMAGED)?;
        }
        let all = profile.functions.values().chain(profile.of_version_1.values());
        profile.total = all.flat_map(|counts| &counts.counters).fold(0, |sum, &it| sum.saturating_add(it));
        Ok(profile)
    }

    fn read_version_1(&mut self, rest: &mut &[u64]) -> Option<()> {
        while !matches!(rest, [] | [VERSION_1 | VERSION_2, ..]) {
            let &[key, length] = take(rest, 2)? else { return None };
            self.of_version_1.entry(key).or_default().add(take(rest, length)?, &[]);
        }
        Some(())
    }

    fn read_version_2(&mut self, rest: &mut &[u64]) -> Option<()> {
        let &[length, checksum] = take(rest, 2)? else { return None };
        let part = &mut take(rest, length).filter(|part| hash(part.iter().copied()) == checksum)?;
        while !part.is_empty() {
            let &[name, key, counters, sites] = take(part, 4)? else { return None };
            let (counters, sites) =
                (take(part, counters)?, take(part, sites.checked_mul(SITE_WORDS as u64)?)?);
            self.names.insert(name);
            self.functions.entry(key).or_default().add(counters, sites.as_chunks().0);
        }
        Some(())
    }

    /// The sum of all counters, which is a measure of the time that training took.
    pub fn total(&self) -> u64 {
        self.total
    }

    /// Version 1 counted in a function that arrives optimized only after the optimizer had seen it.
    pub fn is_of_version_1(&self) -> bool {
        self.functions.is_empty()
    }

    pub(super) fn knows_name(&self, name: &str) -> bool {
        self.names.contains(&hash_name(name))
    }

    pub(super) fn counts(&self, name: &str, points: &Points) -> Option<Counts> {
        let counts = self.functions.get(&points.key(name)).cloned();
        let counts = counts.or_else(|| self.counts_of_version_1(name, points));
        counts.filter(|counts| [0, points.counters].contains(&counts.counters.len()))
    }

    /// Its names are those that LLVM was given.
    fn counts_of_version_1(&self, name: &str, points: &Points) -> Option<Counts> {
        if self.of_version_1.is_empty() {
            return None;
        }
        let plain = |c: char| if c.is_ascii_alphanumeric() { c } else { '_' };
        let mut stem: String = name.chars().take(MAX_STEM).map(plain).collect();
        if !stem.starts_with(|c: char| !c.is_ascii_digit()) {
            stem.insert(0, '_');
        }
        let names = (1..=MAX_NAMESAKES).map(|number| format!("@{stem}.{number}")).chain([format!("@{name}")]);
        let mut found = names.filter_map(|name| self.of_version_1.get(&points.key(&name)));
        let mut sum = found.next()?.clone();
        found.for_each(|more| sum.add(&more.counters, &[]));
        Some(sum)
    }
}
