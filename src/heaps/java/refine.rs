//! Goes from one attempt at a proof to the next, each with a little more of what the last has missed.

use itertools::Itertools;

use super::attempt::{Attempt, Setting};
use super::code::{Origin, Type};
use super::decide::{Analysis, BRIEF_STATES};
use super::learn::{Census, Detail, Style};
use super::machine::{Precision, Use};
use super::search::Watch;
use crate::base::Budget;
use crate::kernel::search::{Halt, Plan};

const MOST_ATTEMPTS: usize = 24;
/// How far numbers are counted, at each level of precision.
const COUNTS: [i64; 3] = [1, 16, 130];

impl Analysis<'_> {
    /// Tries finer and finer settings, until one gives a proof or none is left. Leaves in `setting` that of its result.
    pub fn climb(
        &self,
        watch: &Watch,
        setting: &mut Setting,
        plan: &Plan,
        budget: &Budget,
    ) -> Attempt {
        let attempt = |setting: &Setting| {
            let t = std::time::Instant::now();
            let found = self.attempt(watch, setting, plan, budget);
            if std::env::var_os("GD").is_some() {
                eprintln!(
                    "{:?} {:?} n{} c{} b{:?} {:?}: {} states, {} rules, {:?}",
                    t.elapsed(),
                    setting
                        .precision
                        .tracked
                        .ones()
                        .filter(|&f| !self.task.code.field(f as u32).is_internal)
                        .map(|f| self.task.code.field(f as u32).name.to_string())
                        .join(","),
                    setting.precision.keeps_neighbours,
                    setting.precision.counts_to,
                    setting.precision.back,
                    setting.style.map(|s| (s.detail, s.boldness, s.replaces_given)),
                    found.states,
                    found.learned.as_ref().map_or(0, |l| l.1),
                    found.doubt.as_ref().map(|d| &d[..d.len().min(70)])
                );
            }
            found
        };
        let is_too_brief = |own: &Attempt| {
            own.halt == Some(Halt::States) && plan.max_states < self.plan.max_states
        };
        // Heaps that grow say nothing against a setting, so their growth is treated first.
        let with_cures = |mut setting: Setting, tried: &mut Vec<Setting>| {
            let mut found = attempt(&setting);
            tried.push(setting.clone());
            while (plan.max_states > BRIEF_STATES[0] || !is_too_brief(&found))
                && let Some(cure) =
                    self.cures(&setting, &found).into_iter().find(|own| !tried.contains(own))
            {
                let cured = attempt(&cure);
                tried.push(cure.clone());
                if found.halt.is_none() || cured.doubt.is_none() {
                    (setting, found) = (cure, cured);
                }
            }
            (setting, found)
        };
        let (mut tried, mut guesses) = (Vec::new(), Vec::new());
        let (first, mut last) = with_cures(setting.clone(), &mut tried);
        *setting = first;
        while last.doubt.is_some()
            && !is_too_brief(&last)
            && tried.len() < MOST_ATTEMPTS
            && budget.check_time().is_ok()
        {
            let needed = Some(tracking(setting, &self.wanted(&last, Use::Followed)))
                .filter(|own| own != setting);
            let untried =
                || self.refinements(setting, &last).into_iter().find(|own| !tried.contains(own));
            let Some(finer) = needed.clone().or_else(untried) else { break };
            let (finer, next) = with_cures(finer, &mut tried);
            if needed.is_some() || !next.is_cut_short || is_too_brief(&next) {
                let new = finer
                    .precision
                    .tracked
                    .difference(&setting.precision.tracked)
                    .filter(|_| needed.is_none());
                guesses.push(Vec::from_iter(
                    new.filter(|&field| self.task.code.fields[field].slot.is_some()),
                ));
                (last, *setting) = (next, finer);
            }
        }
        // A field that has made the proof all by itself is needed.
        guesses.pop_if(|own| own.len() == 1);
        for field in guesses.into_iter().flatten().filter(|_| watch.ltl.is_none()) {
            let mut coarser = setting.clone();
            coarser.precision.tracked.remove(field);
            if let Some(next) =
                last.doubt.is_none().then(|| attempt(&coarser)).filter(|own| own.doubt.is_none())
            {
                (last, *setting) = (next, coarser);
            }
        }
        last
    }

    fn wanted(&self, attempt: &Attempt, purpose: Use) -> Vec<u32> {
        let fields =
            attempt.wants.iter().filter(|want| want.0 == purpose).filter_map(|want| want.1.field());
        fields
            .filter(|&field| {
                !matches!(self.task.code.field(field).ty, Type::Primitive(b'F' | b'D'))
            })
            .sorted()
            .collect()
    }

    /// The settings under which heaps that keep growing might not.
    fn cures(&self, Setting { precision, style }: &Setting, attempt: &Attempt) -> Vec<Setting> {
        let with = |precision: Precision| Setting { precision, style: *style };
        let mut found = Vec::new();
        if matches!(attempt.halt, Some(Halt::Time | Halt::Memory))
            || self.task.shapes.grammar.is_none() && style.is_none()
        {
            return found;
        } else if let Some(recursion) = attempt.recursion {
            let back = Precision { back: self.samples().back(), ..precision.clone() };
            let forgetful =
                precision.forgetful.iter().copied().chain([recursion]).unique().collect();
            found.extend([back.clone(), Precision { forgetful, ..back }].map(with));
        }
        if attempt.is_cut_short
            && (attempt.halt.is_none() || attempt.recursion.is_none())
            && !attempt.has_many_cutpoints
        {
            let bolder = style
                .and_then(Style::bolder)
                .map(|bolder| Setting { precision: precision.clone(), style: Some(bolder) });
            found.splice(..0, bolder);
        }
        found
    }

    /// The settings to try next, the likeliest first.
    fn refinements(&self, setting: &Setting, attempt: &Attempt) -> Vec<Setting> {
        let (Setting { precision, style }, code) = (setting, self.task.code);
        let with = |precision: Precision| Setting { precision, style: *style };
        let styled = |style: Style| Setting { precision: precision.clone(), style: Some(style) };
        let (references, numbers): (Vec<_>, Vec<_>) = self
            .wanted(attempt, Use::Tested)
            .into_iter()
            .partition(|&field| code.field(field).ty.is_reference());
        let is_flag = |&field: &u32| {
            style.is_none() || Census { code, samples: self.samples(), precision }.is_flag(field)
        };
        let (flags, others): (Vec<_>, Vec<_>) = numbers.into_iter().partition(is_flag);
        let replacing = style
            .filter(|_| self.task.shapes.grammar.is_some())
            .map(|style| styled(Style { replaces_given: true, ..style }));

        let mut finer = Vec::new();
        if style.is_none() && self.task.shapes.grammar.is_some() {
            finer.push(with(Precision { keeps_neighbours: true, ..precision.clone() }));
        } else if style.is_none() && attempt.is_cut_short && self.options.repairs {
            return finer;
        }
        finer.extend(replacing.iter().filter(|_| attempt.is_cut_short).cloned());
        finer.extend([&references, &flags].map(|fields| tracking(setting, fields)));
        let watching = (!attempt.is_cut_short)
            .then(|| with(Precision { asks_only_at_end: false, ..precision.clone() }));
        if let Some(style) = style.filter(|_| !attempt.is_cut_short) {
            finer
                .extend(watching.iter().cloned().chain(replacing).chain(style.finer().map(styled)));
        }
        // Numbers multiply the states, so they do not come on top of all detail.
        let plainer = Setting {
            precision: precision.clone(),
            style: style.map(|own| Style { detail: own.detail.min(Detail::Contents), ..own }),
        };
        finer.extend(
            others
                .iter()
                .any(|&field| !precision.tracks(field))
                .then(|| tracking(&plainer, &others)),
        );
        if attempt.wants.iter().any(|want| want.1 == Origin::WIDENED) {
            let next = COUNTS.into_iter().find(|&most| most > precision.counts_to);
            finer.extend(next.map(|counts_to| Setting {
                precision: Precision { counts_to, ..precision.clone() },
                ..plainer
            }));
        }
        if let Some(watching) = watching {
            finer.push(watching);
            finer.extend(references.iter().chain(&flags).map(|&field| tracking(setting, &[field])));
        }
        finer
    }
}

fn tracking(setting: &Setting, fields: &[u32]) -> Setting {
    let mut finer = setting.clone();
    finer.precision.tracked.extend(fields.iter().map(|&field| field as usize));
    finer
}
