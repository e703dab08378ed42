//! What folding must keep apart.
//!
//! Each item gets a *tag* from the tags of the match that makes it, and only items with one tag
//! are merged. There are finitely many tags, so the unfolding still ends.

use indexmap::IndexSet;

use crate::kernel::graph::Item;

/// Where an item is made: in the start graph, or by a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Site {
    pub rule: Option<usize>,
    pub item: Item,
}

/// Something that holds of an item because of how it came about.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Feature {
    MadeAt(Site),
    /// A node that is made there, or at a match with a node that has this feature.
    DescendsFrom(Site),
    /// Made there, at a match whose item of this number (nodes first) has the other feature.
    MadeFrom(Site, usize, Box<Feature>),
}

/// How fine an approximation is. A [`Refinement`](super::Refinement) makes it finer.
#[derive(Clone, Debug, Default)]
pub struct Precision {
    pub(super) depth: Option<usize>,
    pub(super) counts_nodes: bool,
    /// Whether each node of the start graph is kept apart from all others.
    pub(super) splits_start: bool,
    pub(super) features: IndexSet<Feature>,
}

impl Precision {
    /// Makes the unfolding exact to one more step.
    pub fn deepen(&mut self) {
        self.depth = Some(self.depth.map_or(0, |depth| depth.saturating_add(1)));
    }

    /// Gives each node a place, with a token for each real node that it stands for. False if that
    /// is so already.
    pub fn count_nodes(&mut self) -> bool {
        !std::mem::replace(&mut self.counts_nodes, true)
    }

    pub(super) fn add(&mut self, feature: &Feature) {
        if let Feature::MadeFrom(_, _, inner) = feature {
            self.add(inner);
        }
        self.features.insert(feature.clone());
    }
}

pub(super) type Tag = u32;

#[derive(PartialEq, Eq, Hash)]
struct Meaning {
    /// Up to the exact depth: the item's depth, and all of its history.
    exact: Option<(usize, Site, Vec<Tag>)>,
    features: Vec<usize>,
}

pub(super) struct Tags<'a> {
    precision: &'a Precision,
    meanings: IndexSet<Meaning>,
}

impl<'a> Tags<'a> {
    pub fn new(precision: &'a Precision) -> Self {
        Self { precision, meanings: IndexSet::new() }
    }

    /// The tag of what is made at `site`, where `parents` are those of the match's nodes and then
    /// of its edges.
    pub fn of(&mut self, site: Site, parents: &[Tag], node_count: usize) -> Tag {
        let meaning = |tag: Tag| &self.meanings[tag as usize];
        let all = &self.precision.features;
        let has =
            |tag, feature: &Feature| meaning(tag).features.iter().any(|&f| all[f] == *feature);
        let holds = |feature: &Feature| match feature {
            Feature::MadeAt(there) => *there == site,
            Feature::DescendsFrom(_) if matches!(site.item, Item::Edge(_)) => false,
            Feature::DescendsFrom(there) => {
                *there == site || parents[..node_count].iter().any(|&tag| has(tag, feature))
            }
            Feature::MadeFrom(there, parent, inner) => {
                *there == site && has(parents[*parent], inner)
            }
        };
        let features = (0..all.len()).filter(|&feature| holds(&all[feature])).collect();
        let deeper = |depth: usize, &tag| Some(depth.max(meaning(tag).exact.as_ref()?.0 + 1));
        let depth = parents.iter().try_fold(usize::from(site.rule.is_some()), deeper);
        let is_split =
            self.precision.splits_start && matches!(site, Site { rule: None, item: Item::Node(_) });
        let depth = depth.filter(|&depth| is_split || Some(depth) <= self.precision.depth);
        let exact = depth.map(|depth| (depth, site, parents.to_vec()));
        self.meanings.insert_full(Meaning { exact, features }).0 as Tag
    }
}
