//! The simulator: a page, and the answers to what its script asks.

mod diagram;

use askama::Template;
use indexmap::IndexSet;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::explore::{Choice, Halt, Position, StateSpace, call, host_graph};
use crate::state::{Role, Sketch, SketchBox, Standing};
use crate::{Error, Model};

/// The most rules that are drawn, matches of a rule that are listed, states in the picture of the
/// transition system, and characters of a state that is too large to draw.
const MOST_RULES: usize = 200;
const MOST_MATCHES: usize = 200;
const MOST_STATES: usize = 150;
const MOST_TEXT: usize = 20_000;

/// Lets a person step through a [`Model`] in a browser. It explores only what is asked for, so the
/// state space may be infinite.
///
/// A server is to serve the [`page`](Self::page), and to [`answer`](Self::answer) each `POST` of
/// `view?QUERY` beside it. What the two say to each other is not a stable interface.
#[derive(Debug)]
pub struct Simulator {
    space: StateSpace,
}

#[derive(Template)]
#[template(path = "report/simulator/page.html")]
struct Page<'a> {
    title: &'a str,
    start: &'a str,
    warnings: &'a [String],
    link: Option<(&'a str, &'a str)>,
    /// Each with its picture.
    rules: Vec<(&'a str, Option<String>)>,
}

impl Simulator {
    /// At first it knows only the start state.
    ///
    /// # Errors
    ///
    /// If the model cannot be [explored](Model::explore).
    pub fn new(model: &Model) -> Result<Self, Error> {
        Ok(Self { space: StateSpace::seed(&model.machine()?) })
    }

    /// The HTML. `link` is the text and the address of a link in its header.
    pub fn page(&self, title: &str, link: Option<(&str, &str)>) -> String {
        let model = &self.space.model;
        let rules = model.rule_names().enumerate().map(|(number, name)| {
            let sketch = (number < MOST_RULES).then(|| model.space().sketch_rule(number));
            (name, sketch.and_then(|sketch| diagram::svg(&sketch, &format!("The rule {name}"))))
        });
        Page {
            title,
            start: model.start(),
            warnings: model.warnings(),
            link,
            rules: rules.collect(),
        }
        .to_string()
    }

    /// The JSON that answers the query of a request, if the page could have made it.
    pub fn answer(&mut self, query: &str) -> Option<String> {
        let numbers = |key: &str| -> Option<Vec<usize>> {
            let value = query.split('&').find_map(|pair| pair.strip_prefix(key)?.strip_prefix('='));
            value.unwrap_or("").split_terminator('.').map(|number| number.parse().ok()).collect()
        };
        let from = numbers("from")?.pop().filter(|&state| state < self.space.states())?;
        let (moves, more) = (numbers("moves")?, numbers("more")?.pop());
        let position = self.space.walk(from as u32, &moves);
        let halt = more.and_then(|more| self.space.grow(position.state, more.min(1_000_000)).err());
        Some(self.view(&position, halt).to_string())
    }

    fn view(&self, position: &Position, halt: Option<Halt>) -> Value {
        let (space, Position { state, shown, names, taken, choices }) = (&self.space, position);
        let rules = space.model.space().rules();
        let boxes = names
            .own
            .iter()
            .zip(&shown.types)
            .map(|(name, kind)| SketchBox::new(Role::Reader, name.clone(), kind));
        let mut sketch = Sketch { boxes: boxes.collect(), arrows: Vec::new() };
        for (label, nodes) in &shown.edges {
            sketch.add_edge(
                Role::Reader,
                label.clone(),
                &nodes.iter().map(|&node| node as usize).collect_vec(),
            );
        }
        let picture = diagram::svg(&sketch, &format!("State {state}"));
        let text = picture.is_none().then(|| {
            host_graph(shown, &names.own).to_string().chars().take(MOST_TEXT).collect::<String>()
        });

        let choice = |(number, Choice { rule, target, detail }): (usize, &Choice)| {
            let nodes = detail.nodes.iter().map(|&node| diagram::key("", &[node as usize]));
            let edges = detail.edges.iter().map(|(label, nodes)| {
                diagram::key(label, &nodes.iter().map(|&n| n as usize).collect_vec())
            });
            let keys = nodes.chain(edges).filter(|_| picture.is_some()).collect_vec();
            let at = names.arguments(detail);
            json!({"move": number, "step": call(rules[*rule as usize].0, &at), "at": at.join(", "), "target": target, "keys": keys})
        };
        let by_rule = choices
            .iter()
            .flatten()
            .enumerate()
            .into_group_map_by(|(_, choice)| choice.rule as usize);
        let matches = rules.iter().enumerate().map(|(number, (_, transforms))| {
            let own = by_rule.get(&number).map_or(&[][..], Vec::as_slice);
            let listed = own.iter().copied().take(MOST_MATCHES).map(choice).collect_vec();
            json!({"transforms": transforms, "count": own.len(), "listed": listed})
        });
        json!({
            "state": state,
            "standing": self.standing(*state),
            "picture": picture,
            "text": text,
            "taken": taken.iter().map(|(rule, arguments)| call(rules[*rule as usize].0, arguments)).collect_vec(),
            "rules": matches.collect_vec(),
            "problem": choices.as_ref().err().or(halt.as_ref()).map(Halt::to_string),
            "counts": [space.states() as u64, space.transitions(), space.final_states() as u64],
            "open": space.standings.iter().filter(|standing| standing.is_none()).count(),
            "system": self.surroundings(*state),
        })
    }

    fn standing(&self, state: u32) -> &'static str {
        match self.space.standings[state as usize] {
            None => "open",
            Some(Standing::Live) => "live",
            Some(Standing::Final) => "final",
            Some(Standing::Error) => "error",
        }
    }

    /// The states that are nearest to `state`, in either direction, and the transitions among them.
    fn surroundings(&self, state: u32) -> Value {
        let transitions = self.space.transitions.as_deref().unwrap_or_default();
        let mut neighbours = vec![Vec::new(); self.space.states()];
        for &[from, _, to] in transitions {
            neighbours[from as usize].push(to);
            neighbours[to as usize].push(from);
        }
        let mut near = IndexSet::from([state]);
        for next in 0..MOST_STATES {
            let Some(&state) = near.get_index(next).filter(|_| near.len() < MOST_STATES) else {
                break;
            };
            near.extend(&neighbours[state as usize]);
        }
        near.truncate(MOST_STATES);
        let among = transitions
            .iter()
            .filter(|[from, _, to]| near.contains(from) && near.contains(to))
            .unique();
        let state = |&state: &u32| json!({"number": state, "depth": self.space.depth_of(state), "standing": self.standing(state)});
        json!({"states": near.iter().sorted().map(state).collect_vec(), "transitions": among.collect_vec()})
    }
}
