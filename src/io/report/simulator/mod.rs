//! The simulator: a page, and the answers to what its script asks.

mod system;

use askama::Template;
use hashbrown::HashMap;
use itertools::Itertools;
use serde_json::{Value, json};

use super::figure::Figure;
use super::sketch;
use super::text::shown;
use crate::io::draw::{Cell, Layout, Picture, svg};
use crate::rules::explore::{Choice, Halt, Position, StateSpace, call, host_graph};
use crate::rules::sketch::Sketch;
use crate::{Error, Model};

/// The most rules that are drawn, matches of a rule that are listed, boxes and arrows in a picture,
/// and characters of a state that is too large to draw.
const MOST_RULES: usize = 200;
const MOST_MATCHES: usize = 200;
const MOST_PARTS: usize = 300;
const MOST_TEXT: usize = 20_000;
/// So many start graphs are named in the header.
const MOST_STARTS: usize = 8;

/// Lets a person step through a [`Model`] in a browser. It explores only what is asked for, so the
/// state space may be infinite.
///
/// A server is to serve the [`page`](Self::page), and to [`answer`](Self::answer) each `POST` of
/// `view?QUERY` beside it. What the two say to each other is not a stable interface.
#[derive(Debug)]
pub struct Simulator {
    space: StateSpace,
    /// For each rule.
    notes: Vec<Vec<String>>,
    /// The places in the last picture of a state, by the first line of each box.
    cells: HashMap<String, Cell>,
}

#[derive(Template)]
#[template(path = "io/report/simulator/page.html")]
struct Page<'a> {
    title: &'a str,
    start: String,
    warnings: &'a [String],
    link: Option<(&'a str, &'a str)>,
    /// Each with its notes and its picture.
    rules: Vec<(&'a str, &'a [String], Option<String>)>,
}

impl Simulator {
    /// At first it knows only the start states.
    ///
    /// # Errors
    ///
    /// If the model cannot be [explored](Model::explore).
    pub fn new(model: &Model) -> Result<Self, Error> {
        Ok(Self {
            space: StateSpace::seed(&model.machine()?),
            notes: model.rule_notes(),
            cells: HashMap::new(),
        })
    }

    /// The HTML. `link` is the text and the address of a link in its header.
    pub fn page(&self, title: &str, link: Option<(&str, &str)>) -> String {
        let model = &self.space.model;
        let rules = model.rule_names().enumerate().map(|(number, name)| {
            let sketch = (number < MOST_RULES).then(|| model.space().sketch_rule(number));
            let picture = sketch.filter(is_small).map(|sketch| {
                let picture = Figure::of_sketch(&sketch, false).picture(0);
                svg::element(&picture, &shown(&format!("The rule {name}")))
            });
            (name, &self.notes[number][..], picture)
        });
        let numbered =
            self.space.starts().zip(0..).map(|(name, at)| format!("{name} (state {at})"));
        Page {
            title,
            start: match model.starts() {
                [only] => only.clone(),
                _ => numbered.take(MOST_STARTS).join(", "),
            },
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
        let picture = self.picture(&position);
        Some(self.view(&position, picture, halt).to_string())
    }

    /// Nodes stay where they last were, so that one sees what a step has changed.
    fn picture(&mut self, Position { state, shown, names, .. }: &Position) -> Option<String> {
        let sketch = Some(sketch::of_state(shown, &names.own)).filter(is_small)?;
        let scene = Figure::of_sketch(&sketch, true).scene;
        let heads = scene.vertices.iter().map(|vertex| &vertex.lines[0].0);
        let mut cells = heads.clone().map(|head| self.cells.get(head).copied()).collect_vec();
        let layout = Layout::following(&scene, &mut cells);
        self.cells = heads.cloned().zip(cells.into_iter().flatten()).collect();
        Some(svg::element(&Picture::new(&scene, &layout, 0), &format!("State {state}")))
    }

    fn view(&self, position: &Position, picture: Option<String>, halt: Option<Halt>) -> Value {
        let (space, Position { state, shown, names, taken, choices }) = (&self.space, position);
        let rules = space.model.space().rules();
        let text = picture.is_none().then(|| {
            host_graph(shown, &names.own).to_string().chars().take(MOST_TEXT).collect::<String>()
        });

        let choice = |(number, Choice { rule, target, detail }): (usize, &Choice)| {
            let nodes = detail.nodes.iter().map(|&node| sketch::key("", &[node as usize]));
            let edges = detail.edges.iter().map(|(label, nodes)| {
                sketch::key(label, &nodes.iter().map(|&n| n as usize).collect_vec())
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
        let (system, drawn) = system::around(space, *state);
        json!({
            "state": state,
            "standing": space.graph.flag(*state).unwrap_or("live"),
            "picture": picture,
            "text": text,
            "taken": taken.iter().map(|(rule, arguments)| call(rules[*rule as usize].0, arguments)).collect_vec(),
            "rules": matches.collect_vec(),
            "problem": choices.as_ref().err().or(halt.as_ref()).map(Halt::to_string),
            "counts": [space.states() as u64, space.transitions(), space.final_states() as u64],
            "open": space.graph.standings.iter().filter(|standing| standing.is_none()).count(),
            "system": system,
            "drawn": drawn,
        })
    }
}

fn is_small(sketch: &Sketch) -> bool {
    sketch.boxes.len() + sketch.arrows.len() <= MOST_PARTS
}
