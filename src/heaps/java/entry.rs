//! Finds the method that the user means, and the one to start from.

use itertools::Itertools;

use super::code::{Method, Type, known};
use super::driver::Driver;
use super::{AnalyzeOptions, JavaProgram};
use crate::Error;
use crate::base::listed;

pub(super) struct Entry {
    pub method: Method,
    pub driver: Option<Driver>,
    /// The method that was asked for, if `method` is only a caller of it.
    pub focus: Option<u32>,
}

impl Entry {
    pub fn find(program: &JavaProgram, options: &AnalyzeOptions) -> Result<Self, Error> {
        let code = &*program.code;
        let driven = |class: u32, focus| {
            Driver::new(code, class).map(|driver| Self {
                method: driver.method(code),
                driver: Some(driver),
                focus,
            })
        };
        let direct = |number: u32, focus| Self {
            method: code.methods[number as usize].clone(),
            driver: None,
            focus,
        };
        let class = options
            .class
            .as_ref()
            .or(program.main_class.as_ref())
            .map(|name| code.classes_called(name));
        let number = match (
            find_method(
                program,
                options.class.as_deref(),
                options.method.as_deref().unwrap_or("main"),
            ),
            class.as_deref(),
        ) {
            (Err(_), Some(&[class]))
                if options.method.is_none()
                    && options.starts.is_empty()
                    && !has_main(program, class) =>
            {
                return driven(class, None);
            }
            (found, _) => found?,
        };
        let own = &code.methods[number as usize];
        let takes_objects = !own.is_static
            || own
                .parameters
                .iter()
                .any(|&ty| ty.is_reference() && ty != Type::Class(known::STRINGS));
        if !takes_objects || !options.starts.is_empty() || !options.formulas.is_empty() {
            return Ok(direct(number, None));
        }
        let main = find_method(program, options.class.as_deref(), "main")
            .or_else(|_| find_method(program, None, "main"));
        Ok(match main {
            Ok(main) if main != number => direct(main, Some(number)),
            _ => driven(own.class, Some(number)).unwrap_or_else(|_| direct(number, None)),
        })
    }
}

fn has_main(program: &JavaProgram, class: u32) -> bool {
    program.code.methods.iter().any(|own| own.is_given && own.class == class && own.name == "main")
}

fn find_method(program: &JavaProgram, class: Option<&str>, wanted: &str) -> Result<u32, Error> {
    let code = &*program.code;
    let fail = |message: String| Err(Error::invalid(format!("{}: {message}", program.name)));
    let is_wanted = |own: &&Method| {
        own.is_given
            && wanted
                .strip_prefix(&*own.name)
                .is_some_and(|rest| rest.is_empty() || rest == own.descriptor)
    };
    let names =
        |classes: &[u32]| listed(classes.iter().map(|&class| code.class(class).full_name()));
    let having = Vec::from_iter(code.methods.iter().filter(is_wanted).map(|own| own.class).dedup());
    let named = program
        .main_class
        .iter()
        .flat_map(|name| code.classes_called(name))
        .find(|class| having.contains(class));
    let class = match (class, named, &having[..]) {
        (Some(name), ..) => match code.classes_called(name)[..] {
            [class] => class,
            [] => {
                return fail(format!(
                    "there is no class `{name}`; the classes are {}",
                    names(&code.given().map(|own| own.0).collect_vec())
                ));
            }
            ref several => return fail(format!("`{name}` may mean {}", names(several))),
        },
        (None, Some(class), _) | (None, None, &[class]) => class,
        (None, None, []) => {
            let all = code
                .methods
                .iter()
                .filter(|own| own.is_given && !own.name.contains(['<', '$']))
                .map(|own| &own.name);
            return fail(format!(
                "no class has a method `{wanted}`; choose one of {} with --method",
                listed(all.unique().collect_vec().iter())
            ));
        }
        (None, None, several) => {
            return fail(format!(
                "{} have a method `{wanted}`; choose one with --class",
                names(several)
            ));
        }
    };
    let own = || code.methods.iter().filter(|own| own.is_given && own.class == class);
    match own().filter(is_wanted).collect_vec()[..] {
        [method] if method.name.starts_with('<') => {
            fail("a constructor or an initialiser cannot be analysed alone".into())
        }
        [method] => {
            Ok(code.methods.iter().position(|own| std::ptr::eq(own, method)).unwrap_or_default()
                as u32)
        }
        [] => {
            let all = own()
                .map(|own| &own.name)
                .filter(|name| !name.contains(['<', '$']))
                .unique()
                .collect_vec();
            fail(format!(
                "`{}` has no method `{wanted}`; its methods are {}",
                names(&[class]),
                listed(all.iter())
            ))
        }
        ref several => {
            let all = several.iter().map(|own| format!("'{}{}'", own.name, own.descriptor));
            fail(format!("`{wanted}` is overloaded; choose one of {} with --method", listed(all)))
        }
    }
}
