//! A counterexample as Java source.

use itertools::Itertools;

use crate::Written;
use crate::heaps::java::{Call, Literal, Setup};
use crate::java::Counterexample;

pub(super) const VERIFIER_SOURCE: &str = include_str!("Verifier.java");
const REPLAY_SOURCE: &str = include_str!("GrafoldReplay.java");

/// Java reads `\u` escapes before all else, so a quote or a line break must not be one.
fn quoted(text: &str) -> String {
    let unit = |unit: u16| match u8::try_from(unit) {
        Ok(byte @ b' '..=b'~') if !b"\"\\".contains(&byte) => char::from(byte).to_string(),
        Ok(byte) => format!("\\{byte:03o}"),
        Err(_) => format!("\\u{unit:04x}"),
    };
    format!("\"{}\"", text.encode_utf16().map(unit).join(""))
}

fn literal(value: &Literal) -> String {
    match *value {
        Literal::Constant(ref class, ref text) => {
            format!("constant({}, {})", quoted(class), quoted(text))
        }
        Literal::Null => "null".into(),
        Literal::Object(number) => format!("object{number}"),
        Literal::Strings(count) => format!("strings({count})"),
        Literal::Number(b'Z', number) => (number != 0).to_string(),
        Literal::Number(letter, number) => {
            let types = [
                (b'B', "byte"),
                (b'C', "char"),
                (b'S', "short"),
                (b'I', "int"),
                (b'F', "float"),
                (b'D', "double"),
            ];
            format!(
                "({}) {number}L",
                types.iter().find(|own| own.0 == letter).map_or("long", |own| own.1)
            )
        }
    }
}

impl Counterexample {
    /// The names and contents of two Java files. Compiled with the program, `java -ea GrafoldReplay` takes this run.
    pub fn java_test(&self) -> [(&'static str, Written); 2] {
        let Setup { objects, fields, calls } = &self.setup;
        let mut lines = vec![format!(
            "System.setProperty(\"choices\", \"{}\");",
            self.choices.iter().join(",")
        )];
        lines.extend(
            objects
                .iter()
                .enumerate()
                .map(|(number, class)| format!("Object object{number} = make({});", quoted(class))),
        );
        for (object, class, name, value) in fields {
            lines.push(format!(
                "set(object{object}, {}, {}, {});",
                quoted(class),
                quoted(name),
                literal(value)
            ));
        }
        for (Call { class, method, receiver, arguments }, left) in
            calls.iter().zip((0..calls.len()).rev())
        {
            let (class, arguments) = (quoted(class), arguments.iter().map(literal).join(", "));
            lines.push(match method.strip_prefix("<init>") {
                Some(descriptor) => format!(
                    "Object object0 = construct({class}, {}, new Object[] {{{arguments}}});",
                    quoted(descriptor)
                ),
                None => {
                    let how = if left == 0 { "call" } else { "attempt" };
                    format!(
                        "{how}({class}, {}, {}, new Object[] {{{arguments}}});",
                        quoted(method),
                        literal(receiver)
                    )
                }
            });
        }
        let replay = REPLAY_SOURCE.replace("// The run.", &lines.join("\n        "));
        [
            ("GrafoldReplay.java", Written::whole(replay)),
            ("Verifier.java", Written::whole(VERIFIER_SOURCE.into())),
        ]
    }
}
