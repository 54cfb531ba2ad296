//! Entries of the host's cache. Each starts with a hash of the rest, so one that a crash has torn is merely a miss.

use sha2::{Digest, Sha256};

use crate::host::Host;

pub fn keep(host: &dyn Host, key: &[u8], contents: &[u8]) {
    host.cache(key, &[&Sha256::digest(contents)[..], contents].concat());
}

pub fn recall(host: &dyn Host, key: &[u8]) -> Option<Vec<u8>> {
    let mut entry = host.cached(key)?;
    let (hash, contents) = entry.split_at_checked(Sha256::output_size())?;
    let is_whole = Sha256::digest(contents)[..] == *hash;
    entry.drain(..Sha256::output_size());
    is_whole.then_some(entry)
}
