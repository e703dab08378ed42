//! What the sampled heaps say of a program's classes and fields.

use std::collections::{BTreeMap, BTreeSet};

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use crate::heaps::java::code::{Code, Type, Value};
use crate::heaps::java::machine::Precision;
use crate::heaps::java::search::{Sample, Samples};

/// A class with fewer objects in each sample is a header or a cursor, and its fields count as variables.
const PLENTY: usize = 5;
/// So many objects that point to one by the same field make that field shared.
const CROWD: usize = 3;
/// A number that takes more values is no flag.
const MOST_VALUES: usize = 6;
/// A pattern counts as missing at a place if so many of it were to be expected there.
const SURPRISE: usize = 8;
pub(super) const RANKS: std::ops::RangeInclusive<usize> = 2..=4;

/// A field of an object of a class, and what it holds. An object is given by its class.
pub(super) type Pattern = (u32, u32, Value);

pub(crate) struct Census<'a> {
    pub code: &'a Code,
    pub samples: &'a Samples,
    pub precision: &'a Precision,
}

impl Census<'_> {
    /// The tracked fields of an object, with their values.
    fn fields<'b>(
        &'b self,
        sample: &'b Sample,
        object: u32,
    ) -> impl Iterator<Item = (u32, Value)> + 'b {
        let (layout, slots) =
            (&self.code.class(sample.memory.class(object)).layout, sample.memory.slots(object));
        let fields = slots
            .iter()
            .enumerate()
            .map(|(slot, &value)| (layout.get(slot).copied().unwrap_or(0), value));
        fields.filter(|own| self.precision.tracks(own.0))
    }

    fn reached(&self, sample: &Sample, roots: &[Value]) -> Vec<u32> {
        let (mut seen, mut found) =
            (FixedBitSet::with_capacity(sample.memory.objects.len()), Vec::new());
        let mut pending = Vec::from_iter(roots.iter().filter_map(|root| root.object()));
        while let Some(object) = pending.pop() {
            if !seen.put(object as usize) {
                found.push(object);
                pending.extend(self.fields(sample, object).filter_map(|own| own.1.object()));
            }
        }
        found
    }

    /// The classes with many objects, and the fields by which many point to one.
    pub(super) fn crowds(&self) -> [BTreeSet<u32>; 2] {
        let mut found = [BTreeSet::new(), BTreeSet::new()];
        for sample in self.samples.all().filter(|own| own.memory.objects.len() > CROWD) {
            let objects = self.reached(sample, &sample.roots);
            let classes =
                objects.iter().map(|&object| sample.memory.class(object)).sorted_unstable();
            found[0]
                .extend(classes.dedup_with_count().filter(|own| own.0 >= PLENTY).map(|own| own.1));
            let links = objects
                .iter()
                .flat_map(|&object| self.fields(sample, object))
                .filter(|own| own.1.object().is_some());
            found[1].extend(
                links
                    .sorted_unstable()
                    .dedup_with_count()
                    .filter(|own| own.0 >= CROWD)
                    .map(|own| own.1.0),
            );
        }
        found
    }

    /// The least number of neighbours at which objects must fold away, so that few remain beside those that are pinned.
    pub(super) fn rank(&self, [classes, shared]: &[BTreeSet<u32>; 2]) -> usize {
        let suffices = |sample: &Sample, rank: usize| {
            let (objects, mut near) =
                (self.reached(sample, &sample.roots), vec![0u128; sample.memory.objects.len()]);
            let mut pinned = sample
                .roots
                .iter()
                .filter_map(|root| root.object())
                .fold(0u128, |all, own| all | 1 << own);
            for &object in &objects {
                let is_header = !classes.contains(&sample.memory.class(object));
                pinned |= u128::from(is_header) << object;
                for (field, target) in
                    self.fields(sample, object).filter_map(|own| Some((own.0, own.1.object()?)))
                {
                    pinned |= u128::from(is_header) << target;
                    if !shared.contains(&field) && target != object {
                        near[object as usize] |= 1 << target;
                        near[target as usize] |= 1 << object;
                    }
                }
            }
            let mut left = Vec::from_iter(objects.into_iter().filter(|own| pinned >> own & 1 == 0));
            while let Some(at) =
                left.iter().position_min_by_key(|&own| near[own as usize].count_ones())
                && near[left[at] as usize].count_ones() as usize <= rank
            {
                let object = left.swap_remove(at);
                let others = near[object as usize];
                for (other, own) in
                    near.iter_mut().enumerate().filter(|own| others >> own.0 & 1 == 1)
                {
                    *own = (*own | others) & !(1 << other | 1 << object);
                }
            }
            left.len() <= 2 * pinned.count_ones() as usize + 1
        };
        let largest = self
            .samples
            .places
            .values()
            .flat_map(|own| own.1.iter().k_largest_by_key(4, |own| own.memory.objects.len()));
        let least =
            |sample| RANKS.clone().find(|&rank| suffices(sample, rank)).unwrap_or(*RANKS.end());
        largest.map(least).max().unwrap_or(*RANKS.start())
    }

    /// Whether a sample has more joins than its variables account for.
    pub(super) fn has_many_joins(&self, shared: &BTreeSet<u32>) -> bool {
        self.samples.all().any(|sample| {
            let objects = self.reached(sample, &sample.roots);
            let links = objects.iter().flat_map(|&source| {
                let plain = self.fields(sample, source).filter(|own| !shared.contains(&own.0));
                plain.filter_map(move |own| Some((own.1.object()?, source)))
            });
            let is_one_way = |&(target, source): &(u32, u32)| {
                self.fields(sample, target).all(|own| own.1 != Value::Object(source))
            };
            let targets = links.filter(is_one_way).sorted_unstable().dedup().map(|own| own.0);
            targets.dedup_with_count().filter(|own| own.0 > 1).count() >= PLENTY
        })
    }

    /// Whether a field holds a reference, or a number that takes few values.
    pub fn is_flag(&self, field: u32) -> bool {
        let own = self.code.field(field);
        let (Type::Primitive(letter), Some(slot)) = (own.ty, own.slot) else { return true };
        let values = self.samples.all().flat_map(|Sample { memory, .. }| {
            let owners = memory.present().filter(move |own| {
                self.code.class(own.1).layout.get(slot as usize) == Some(&field)
            });
            owners.map(move |own| memory.slots(own.0)[slot as usize])
        });
        !b"FD".contains(&letter) && values.unique().nth(MOST_VALUES).is_none()
    }

    /// Sets of patterns that may matter: those that a variable leads to at one place, and all but one value of a flag.
    /// Each pattern comes with the sets that have it, one bit each. A field that always holds the same has none.
    pub(super) fn features(
        &self,
        classes: &BTreeSet<u32>,
        counts_null: bool,
    ) -> BTreeMap<Pattern, u64> {
        let (mut tallies, mut total) = (Vec::new(), BTreeMap::<Pattern, usize>::new());
        for (_, samples) in self.samples.places.values() {
            for root in 0..samples.first().map_or(0, |first| first.roots.len()) {
                let mut tally = BTreeMap::<Pattern, usize>::new();
                for sample in samples {
                    let class = |object| sample.memory.class(object);
                    let objects =
                        self.reached(sample, sample.roots.get(root..=root).unwrap_or_default());
                    for object in objects.into_iter().filter(|&own| classes.contains(&class(own))) {
                        for (field, value) in self
                            .fields(sample, object)
                            .filter(|own| counts_null || own.1 != Value::Null)
                        {
                            *tally
                                .entry((class(object), field, kind(self.code, value, class)))
                                .or_default() += 1;
                        }
                    }
                }
                tally
                    .iter()
                    .for_each(|(&pattern, count)| *total.entry(pattern).or_default() += count);
                tallies.push(tally);
            }
        }
        let kinds = total.keys().counts_by(|own| (own.0, own.1));
        let varies = |own: &Pattern| match kinds[&(own.0, own.1)] {
            1 => false,
            count => count <= MOST_VALUES || self.code.field(own.1).ty.is_reference(),
        };
        let all = BTreeSet::from_iter(total.keys().copied().filter(varies));
        let of_field = |tally: &BTreeMap<Pattern, usize>, (class, field, _): Pattern| {
            tally
                .range((class, field, Value::Absent)..=(class, field, Value::Withheld))
                .map(|own| own.1)
                .sum::<usize>()
        };
        let may_have = |tally: &BTreeMap<Pattern, usize>, pattern: Pattern| {
            tally.contains_key(&pattern)
                || of_field(tally, pattern) * total[&pattern] < SURPRISE * of_field(&total, pattern)
        };
        let sets = tallies
            .iter()
            .map(|tally| Vec::from_iter(all.iter().filter(|&&own| may_have(tally, own))));
        let flags = all.iter().filter(|own| matches!(own.2, Value::Int(_) | Value::Known(..)));
        let without = flags.map(|flag| Vec::from_iter(all.iter().filter(|own| *own != flag)));
        let sets = Vec::from_iter(without.chain(sets).unique());
        // A set that lies within two others and is all that they share tells nothing more.
        let is_telling = |set: &&Vec<&Pattern>| {
            let larger = sets.iter().filter(|other| {
                other.len() > set.len() && set.iter().all(|own| other.contains(own))
            });
            all.iter().filter(|own| larger.clone().all(|other| other.contains(own))).count()
                > set.len()
        };
        if std::env::var_os("GD").is_some() {
            for set in sets.iter().filter(is_telling) {
                eprintln!(
                    "  without {:?}",
                    all.iter()
                        .filter(|p| !set.contains(p))
                        .map(|p| format!(
                            "{}.{}>{:?}",
                            self.code.class(p.0).short_name(),
                            self.code.field(p.1).name,
                            p.2.object().map_or(format!("{:?}", p.2), |c| self
                                .code
                                .class(c)
                                .short_name()
                                .to_owned())
                        ))
                        .join(" ")
                );
            }
        }
        let mut found = BTreeMap::from_iter(all.iter().map(|&pattern| (pattern, 0)));
        for (set, bit) in sets.iter().filter(is_telling).zip(0..u64::BITS) {
            set.iter().for_each(|pattern| *found.entry(**pattern).or_default() |= 1 << bit);
        }
        found
    }
}

/// A value as a pattern has it.
pub(super) fn kind(code: &Code, value: Value, class: impl Fn(u32) -> u32) -> Value {
    match value {
        Value::Object(object) => Value::Object(class(object)),
        Value::Known(class, _) if code.constant(value).is_none() => Value::Opaque(class),
        _ => value,
    }
}
