//! Where a confluence check spent its time.

use std::time::Duration;

/// Time by phase and overlaps by level, as in section 4.3 of the thesis.
///
/// The times of the last three phases are summed over all threads.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Stats {
    /// Making merged instances, and indexing them for matching and overlapping.
    pub preparation: Duration,
    /// Finding rules that can overlap, and ways for them to share edges.
    pub edge_overlaps: Duration,
    /// Finding ways to identify further nodes.
    pub node_overlaps: Duration,
    /// Folding both sides of each pair and comparing them.
    pub joinability: Duration,
    /// Unordered pairs of instances, counting each placement on NULL as one instance.
    pub rule_pairs: u64,
    /// Those of them that the index could not rule out.
    pub rule_pairs_tried: u64,
    /// Attempts to share one more edge, by the number of edges already shared.
    pub edge_levels: Vec<Level>,
    /// Attempts to identify two more nodes, by the number of nodes already identified.
    pub node_levels: Vec<Level>,
}

/// What became of the attempts to extend overlaps of one size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Level {
    /// The larger overlap was searched further.
    pub kept: u64,
    /// It was given up, with all that contain it.
    pub pruned: u64,
}

impl Stats {
    pub(super) fn count(levels: &mut Vec<Level>, level: usize, kept: bool) {
        levels.resize(levels.len().max(level + 1), Level::default());
        levels[level].kept += u64::from(kept);
        levels[level].pruned += u64::from(!kept);
    }

    /// Adds the figures of another part of the same search.
    pub(crate) fn add(&mut self, other: &Self) {
        self.edge_overlaps += other.edge_overlaps;
        self.node_overlaps += other.node_overlaps;
        self.joinability += other.joinability;
        self.rule_pairs_tried += other.rule_pairs_tried;
        let own = [&mut self.edge_levels, &mut self.node_levels];
        for (levels, others) in own.into_iter().zip([&other.edge_levels, &other.node_levels]) {
            levels.resize(levels.len().max(others.len()), Level::default());
            for (level, other) in levels.iter_mut().zip(others) {
                level.kept += other.kept;
                level.pruned += other.pruned;
            }
        }
    }
}
