//! Random pointer programs. Most of their steps are guarded, so that many are safe, or nearly so.

use fastrand::Rng;

/// What the nodes of a program are meant to form.
#[derive(Clone, Copy, PartialEq)]
pub enum Structure {
    List,
    DoublyLinked,
    Tree,
}

pub struct Program {
    pub name: String,
    pub source: String,
    pub structure: Structure,
    pub has_grammar: bool,
    /// Whether all its references are in the four variables and the two fields that `Probe.see` notes.
    pub is_probed: bool,
}

pub const VARIABLES: [&str; 4] = ["a", "b", "c", "s"];
const HELPERS: usize = 2;

struct Writer<'a> {
    rng: &'a mut Rng,
    lines: Vec<String>,
    structure: Structure,
    is_plain: bool,
    /// Whether this is the method that is analysed.
    is_top: bool,
    loops: usize,
    names: usize,
}

pub fn program(seed: u64) -> Program {
    let rng = &mut Rng::with_seed(seed);
    let structure = [Structure::List, Structure::List, Structure::DoublyLinked, Structure::Tree]
        [rng.usize(..4)];
    let (name, is_plain) = (format!("P{seed}"), rng.bool());
    let mut writer =
        Writer { rng, lines: Vec::new(), structure, is_plain, is_top: false, loops: 0, names: 0 };
    writer.class(&name);
    Program {
        name,
        source: writer.lines.join("\n"),
        structure,
        has_grammar: seed % 2 == 0,
        is_probed: is_plain,
    }
}

impl Writer<'_> {
    fn put(&mut self, line: impl Into<String>) {
        self.lines.push(line.into());
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())]
    }

    fn variable(&mut self) -> &'static str {
        self.pick(&["a", "a", "a", "b", "b", "c", "s"])
    }

    fn field(&mut self) -> &'static str {
        if self.structure == Structure::List { "f" } else { self.pick(&["f", "g"]) }
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    fn class(&mut self, name: &str) {
        self.put("import org.sosy_lab.sv_benchmarks.Verifier;");
        self.put(format!("public class {name} {{"));
        self.put("public static class Node { public Node f, g; Node other; int key; Node step() { return f; } }");
        let body = self.pick(&["null", "this", "other", "f.f", "super.step()"]);
        self.put(format!(
            "public static class Sub extends Node {{ Node step() {{ return {body}; }} }}"
        ));
        self.put("interface Step { Node apply(Node node); }");
        self.put("static Node s; static int count; static Node[] slots;");
        for number in 0..HELPERS {
            self.put(format!("static Node m{number}(Node a, Node b, int i) {{"));
            self.put("Node c = null; boolean flag = Probe.tick();");
            if self.rng.bool() {
                let (field, call) = (self.field(), self.pick(&["c = ", "a.f = ", "b = ", ""]));
                self.put("if (a == null) return b;");
                self.put(format!("{call}m{number}(a.{field}, b, i + 1);"));
            }
            self.block(1, 3);
            let result = self.variable();
            self.put(format!("return {result}; }}"));
        }
        self.is_top = true;
        self.put("public static Node run() {");
        self.put("Node a = null, b = null, c = null; int i = 0; boolean flag = false; s = null; count = 0;");
        if !self.is_plain {
            self.put("slots = new Node[2];");
        }
        if self.rng.u8(..5) > 0 {
            self.repeat("Verifier.nondetBoolean()", Self::grow);
        }
        self.block(2, 5);
        self.claim();
        let result = self.variable();
        self.put(format!("return {result}; }} }}"));
    }

    fn grow(&mut self) {
        let x = self.pick(&["a", "a", "a", "b"]);
        let link = match self.structure {
            Structure::List => format!("c.f = {x};"),
            Structure::DoublyLinked => format!("c.f = {x}; if ({x} != null) {x}.g = c;"),
            Structure::Tree => format!("if (Verifier.nondetBoolean()) c.f = {x}; else c.g = {x};"),
        };
        self.put(format!("c = new Node(); {link} {x} = c; c = null;"));
    }

    fn repeat(&mut self, condition: &str, body: impl FnOnce(&mut Self)) {
        let probe = match self.is_plain && self.is_top {
            true => format!("Probe.see({}, {})", self.lines.len() + 1, VARIABLES.join(", ")),
            false => "Probe.tick()".to_owned(),
        };
        self.put(format!("while ({probe} && {condition}) {{"));
        self.loops += 1;
        body(self);
        self.loops -= 1;
        self.put("}");
    }

    fn block(&mut self, depth: usize, most: usize) {
        (0..self.rng.usize(1..=most)).for_each(|_| self.statement(depth));
    }

    fn number(&mut self) -> String {
        let constant = self.pick(&["0", "1", "2", "3", "-1", "7", "2147483647"]);
        let (own, operator) = (
            self.pick(&["i", "i", "count"]),
            self.pick(&["+", "+", "-", "*", "%", "/", "&", ">>", "^"]),
        );
        match self.rng.u8(..9) {
            0 | 1 => constant.to_owned(),
            2 => "Verifier.nondetInt()".to_owned(),
            3 => format!("({}) ({own} + 127L)", self.pick(&["byte", "char", "int"])),
            4 => format!("Math.{}({own}, {constant})", self.pick(&["min", "max"])),
            5 => format!("{own} + 1"),
            _ => format!("{own} {operator} {constant}"),
        }
    }

    fn condition(&mut self) -> String {
        let (x, y, f, g) = (self.variable(), self.variable(), self.field(), self.field());
        let (sign, order) =
            (self.pick(&["==", "!="]), self.pick(&["==", "!=", "<", "<=", ">", ">="]));
        let small = self.pick(&[-1, 0, 0, 1, 1, 2, 3, 5]);
        match self.rng.u8(..if self.is_plain { 11 } else { 14 }) {
            0 => format!("{x} {sign} null"),
            1 => format!("{x} {sign} {y}"),
            2 => format!("({x} == null || {x}.{f} {sign} null)"),
            3 => format!("({x} == null || {x}.{f} {sign} {y})"),
            4 => format!(
                "({x} == null || {x}.{f} == null || {x}.{f}.{g} {sign} {})",
                self.pick(&[x, y, "null"])
            ),
            5 => format!(
                "({} {} {})",
                self.condition(),
                self.pick(&["||", "||", "&&"]),
                self.condition()
            ),
            6 => format!("{} {order} {small}", self.pick(&["i", "i", "count"])),
            7 => self.pick(&["flag", "!flag"]).to_owned(),
            8 => format!(
                "({x} == null || {x}.{f} == null || {x}.{f}.{f} == null || {x}.{f}.{f}.{f} {sign} null)"
            ),
            9 => format!("({x} == null || {x}.{f} != {x})"),
            10 => format!("({x} == null) {sign} ({y} == null)"),
            11 => format!("({x} == null || {x}.key {order} {small})"),
            12 => format!("!({x} instanceof Sub)"),
            _ => format!(
                "slots[{}] {sign} {}",
                self.pick(&["0", "1", "i & 1"]),
                self.pick(&[x, "null"])
            ),
        }
    }

    fn claim(&mut self) {
        let (a, b) = (self.condition(), self.condition());
        self.put(format!("assert {a} || {b};"));
    }

    /// A statement that follows `x`, mostly under a test.
    fn guarded(&mut self, x: &str, text: String) {
        let guard =
            if self.rng.u8(..12) == 0 { String::new() } else { format!("if ({x} != null) ") };
        self.put(guard + &text);
    }

    fn statement(&mut self, depth: usize) {
        let (x, y, f) = (self.variable(), self.variable(), self.field());
        match self.rng.u8(..if self.is_plain { 20 } else { 27 }) {
            0 => self.put(format!("{x} = {y};")),
            1 => self.put(format!("{x} = new Node();")),
            2..=4 => self.guarded(y, format!("{x} = {y}.{f};")),
            5 => self.guarded(x, format!("{x}.{f} = {y};")),
            6 => {
                let new = self.pick(&["null", "new Node()"]);
                self.guarded(x, format!("{x}.{f} = {new};"));
            }
            7 => self.grow(),
            8 => {
                let (target, number) = (self.pick(&["i", "i", "count"]), self.number());
                self.put(format!("{target} = {number};"));
            }
            9 => {
                let condition = self.condition();
                self.put(format!("flag = {condition};"));
            }
            10 if self.is_top => self.claim(),
            10 | 11 => {
                let (number, z) = (self.rng.usize(..HELPERS), self.variable());
                let guard = if self.is_top { "" } else { "if (Verifier.nondetBoolean()) " };
                self.put(format!("{guard}{x} = m{number}({y}, {z}, i);"));
            }
            12 => {
                let jumps = [
                    "return a;",
                    "Verifier.assume(false);",
                    "throw new IllegalStateException();",
                    "break;",
                    "continue;",
                ];
                let (condition, jump) =
                    (self.condition(), self.pick(&jumps[..if self.loops > 0 { 5 } else { 3 }]));
                self.put(format!("if ({condition}) {jump}"));
            }
            13..=19 if depth > 0 => self.compound(depth - 1),
            13..=19 => self.guarded(x, format!("{x} = {x}.{f};")),
            _ => self.rich(),
        }
    }

    fn compound(&mut self, depth: usize) {
        let (x, f) = (self.variable(), self.field());
        let parts = |this: &mut Self, texts: &[String]| {
            for text in texts {
                this.put(text);
                this.block(depth, 2);
            }
            this.put("}");
        };
        match self.rng.u8(..10) {
            0 | 1 => {
                let condition = if self.rng.bool() {
                    self.condition()
                } else {
                    "Verifier.nondetBoolean()".into()
                };
                parts(self, &[format!("if ({condition}) {{"), "} else {".into()]);
            }
            2 => self.repeat("Verifier.nondetBoolean()", |this| this.block(depth, 3)),
            3..=5 => {
                let tests = [
                    format!("{x} != null"),
                    format!("{x} != null && {x}.{f} != null"),
                    format!("{x} != null && Verifier.nondetBoolean()"),
                ];
                let test = &tests[self.rng.usize(..3)];
                self.repeat(test, |this| {
                    this.rng.bool().then(|| this.block(depth, 2));
                    this.guarded(x, format!("{x} = {x}.{f};"));
                });
            }
            6 => self.repeat("a != null", |this| this.put("c = a.f; a.f = b; b = a; a = c;")),
            7 => {
                let bound = self.pick(&[2, 3, 5]);
                self.repeat(&format!("i++ < {bound}"), |this| this.block(depth, 2));
            }
            8 => {
                let (class, name) = (
                    self.pick(&[
                        "NullPointerException",
                        "RuntimeException",
                        "IllegalStateException",
                    ]),
                    self.name(),
                );
                let handler = if self.rng.u8(..3) == 0 {
                    "} finally {".into()
                } else {
                    format!("}} catch ({class} {name}) {{")
                };
                parts(self, &[format!("try {{ {x} = {x}.{f};"), handler]);
            }
            _ => parts(
                self,
                &["switch (i) { case 0:", "case 1:", "break; case 3:", "break; default:"]
                    .map(String::from),
            ),
        }
    }

    /// What the grammar does not describe.
    fn rich(&mut self) {
        let (x, y, f, name) = (self.variable(), self.variable(), self.field(), self.name());
        let index = self.pick(&["0", "1", "i", "i & 1"]);
        match self.rng.u8(..10) {
            0 => self.put(format!("{x} = new Sub();")),
            1 => self.guarded(y, format!("{x} = {y}.step();")),
            2 => self.guarded(x, format!("{x}.other = {y};")),
            3 => self.guarded(y, format!("{x} = {y}.other;")),
            4 => {
                let number = self.number();
                self.guarded(x, format!("{x}.key = {number};"));
            }
            5 => self.guarded(x, format!("i = {x}.key;")),
            6 => self.put(format!("slots[{index}] = {x};")),
            7 => self.put(format!("{x} = slots[{index}];")),
            8 => self.put(format!("{x} = (Sub) {y};")),
            _ => self.put(format!("{{ Node {name} = {y}; {x} = ((Step) n -> n == null ? {name} : n.{f}).apply({x}); }}")),
        }
    }
}
