//! A function's vectors, which anyone may read but only this crate may change.

use std::ops::{Deref, Range};

#[derive(Clone, Debug)]
pub struct Pool<T>(pub(crate) Vec<T>);

impl<T> Default for Pool<T> {
    fn default() -> Pool<T> {
        Pool(Vec::new())
    }
}

impl<T> Deref for Pool<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<'a, T> IntoIterator for &'a Pool<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

impl<T> Pool<T> {
    #[inline]
    pub(crate) fn push(&mut self, item: T) {
        self.0.push(item);
    }

    #[inline]
    pub(crate) fn extend(&mut self, items: impl IntoIterator<Item = T>) {
        self.0.extend(items);
    }

    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }
}

impl<T: Clone> Pool<T> {
    pub(crate) fn load(&mut self, other: &Pool<T>) {
        self.0.clear();
        self.0.extend_from_slice(other);
    }
}

impl<T: Copy> Pool<T> {
    #[inline]
    pub(crate) fn extend_from_slice(&mut self, items: &[T]) {
        self.0.extend_from_slice(items);
    }

    #[inline]
    pub(crate) fn extend_from_within(&mut self, range: Range<usize>) {
        self.0.extend_from_within(range);
    }
}
