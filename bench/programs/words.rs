// Counts and sorts the words that the regex crate finds. The bench fills in the marked places.
use std::collections::BTreeMap;

// FRONT

#[inline(never)]
fn count<'a>(pattern: &regex::Regex, text: &'a str) -> BTreeMap<&'a str, usize> {
    let mut counts = BTreeMap::new();
    for word in pattern.find_iter(text) {
        *counts.entry(word.as_str()).or_insert(0) += 1;
    }
    counts
}

// MIDDLE

#[inline(never)]
fn rank(counts: BTreeMap<&str, usize>) -> usize {
    let mut ranked: Vec<_> = counts.into_iter().map(|(word, n)| (n, word)).collect();
    ranked.sort_unstable_by(|a, b| b.cmp(a));
    ranked[0].0
}

fn main() {
    let given: Vec<usize> = std::env::args().skip(1).map(|a| a.parse().unwrap()).collect();
    if given.len() > 2 {
        spare();
    }
    let units = if given.len() == 2 { given[0] * given[1] } else { UNITS * BATCHES };
    let text: String = (1..600u32).map(|i| format!("w{:x} and ", i * i % 509)).collect();
    let pattern = regex::Regex::new("[a-z][0-9a-f]+").unwrap();
    let sum: usize = (0..units).map(|_| rank(count(&pattern, &text))).sum();
    assert!(sum >= units);
}
