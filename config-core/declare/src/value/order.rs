//! One stable sort for every type. The standard one is 3 to 8 kB of code for each type and closure that it is used with.

use std::cmp::Ordering;

pub trait Order<T> {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }

    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }
}

impl<T> Order<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let mut targets = sorted_places(self.len(), &|a, b| compare(&self[a], &self[b]));
        for index in 0..targets.len() {
            // Each swap takes one item to its place.
            while targets[index] != index {
                let target = targets[index];
                self.swap(index, target);
                targets.swap(index, target);
            }
        }
    }
}

/// Where each of `count` items belongs. It is empty if they are in order.
#[inline(never)]
fn sorted_places(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    if (1..count).all(|index| compare(index - 1, index).is_le()) {
        return Vec::new();
    }
    let (mut indices, mut places): (Vec<_>, _) = ((0..count).collect(), vec![0; count]);
    indices.sort_by(|a, b| compare(*a, *b));
    indices.into_iter().enumerate().for_each(|(place, index)| places[index] = place);
    places
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_the_standard_sort() {
        for count in 0..40 {
            let mut ours: Vec<_> = (0..count).map(|index| (index * 7919 % 11, index)).collect();
            let mut standard = ours.clone();
            ours.order_by_key(|(key, _)| *key);
            standard.sort_by_key(|(key, _)| *key);
            assert_eq!(ours, standard);
        }
    }
}
