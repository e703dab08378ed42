//! A critical pair of a grammar, as a report shows it.

use super::content::{Fold, LARGEST_HEAP, MOST_STEPS, Pair, Path};
use super::figure::{self, Figure};
use super::flow::Flow;
use super::text::{place, shown};
use crate::{CriticalPair, Error, Grammar, Joinability, Step};

impl Pair {
    pub fn new(
        grammar: &Grammar,
        flow: &Flow,
        number: usize,
        pair: CriticalPair,
    ) -> Result<Self, Error> {
        let (joint, label, found) = (pair.heap(), pair.joinability(), pair.paths()?);
        let explanation = match label {
            Joinability::Strong if found.is_some() => {
                "Both paths end in the same heap, but for the names of nodes that are not pinned."
            }
            Joinability::Strong => "The paths meet again, but it takes a long search to show how.",
            Joinability::Weak => {
                "The paths end in different heaps. They would meet if pinned nodes could be renamed."
            }
            Joinability::NotJoinable => {
                "The paths end in different heaps, and no other order of folds makes them meet."
            }
            Joinability::Undecided => {
                "A limit was reached before it was known whether they can meet."
            }
        };
        let is_found = found.is_some();
        let paths = found.map_or_else(|| Ok(pair.first_steps()?.map(|step| vec![step])), Ok)?;
        let steps = paths.each_ref().map(|path| &path[..path.len().min(MOST_STEPS)]);
        let mut frames = 1..;
        let mut fold = |step: &Step| {
            let [matched, replacement, result] =
                [step.matched(), step.replacement(), step.result()]
                    .map(|heap| shown(&grammar.write_heap(heap)));
            let (rule, frame) = (&grammar.rules()[step.rule()], frames.next().unwrap_or_default());
            Fold {
                rule: shown(&rule.name()),
                place: place(rule.place()),
                change: Some([matched, replacement]),
                result,
                frame,
            }
        };
        let results = steps.iter().flat_map(|path| path.iter().map(Step::result));
        let sizes = results.chain([&joint]).map(figure::size);
        let is_drawn = sizes.clone().all(|size| size <= LARGEST_HEAP);
        let paths = [0, 1].map(|side| Path {
            folds: steps[side].iter().map(&mut fold).collect(),
            is_complete: is_found && paths[side].len() <= MOST_STEPS,
        });
        // Long names take room too: each text is printed, and most are drawn as well.
        let text = |fold: &Fold| fold.result.len() + fold.change.as_ref().map_or(0, |c| c[0].len());
        let texts = paths.iter().flat_map(|path| &path.folds).map(text);
        Ok(Self {
            number,
            label,
            consistent: pair.is_consistent(),
            heap: shown(&grammar.write_heap(&joint)),
            explanation: explanation.into(),
            figure: is_drawn.then(|| Figure::of_pair(&joint, steps, flow)),
            rules: pair.rules(),
            size: sizes.map(|size| size.min(LARGEST_HEAP)).sum::<usize>()
                + texts.sum::<usize>() / 40,
            paths,
        })
    }
}
