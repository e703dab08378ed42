//! Which method a call runs (JVM specification, 5.4.3.3 to 5.4.6).

use cafebabe::ClassAccessFlags;
use cafebabe::MethodAccessFlags as Flags;

use super::body::Body;
use super::link::{Linker, Member};
use crate::Error;
use crate::base::limits;
use crate::heaps::java::code::{Kind, Op};

impl Linker<'_> {
    /// The class and its superclasses, as far as they have code, and the first that has none.
    fn chain(&self, class: u32) -> (Vec<u32>, u32) {
        let (mut chain, mut class) = (Vec::new(), class);
        while let (Kind::Given | Kind::Lambda, Some(parent)) =
            (self.code.class(class).kind, self.code.class(class).parent)
        {
            chain.push(std::mem::replace(&mut class, parent));
        }
        (chain, class)
    }

    fn declared_in(&self, class: u32, (_, name, descriptor): &Member) -> Option<(u32, Flags)> {
        self.declared.get(&(class, name.clone(), descriptor.clone())).copied()
    }

    fn resolve(&self, member: &Member) -> Option<(u32, Flags)> {
        self.chain(member.0).0.into_iter().find_map(|class| self.declared_in(class, member))
    }

    /// The method of a call that does not go by the receiver's class.
    pub fn direct(&mut self, member: &Member, is_static: bool) -> u32 {
        self.resolve(member).map_or_else(|| self.inherited(member, is_static), |(method, _)| method)
    }

    /// The call that goes by the receiver's class, unless the method is private. The receiver may not be `null`.
    pub fn virtual_call(&mut self, member: Member) -> Op {
        match self.resolve(&member) {
            Some((method, flags)) if flags.contains(Flags::PRIVATE) => Op::Call(method),
            _ => Op::CallVirtual(self.sites.insert_full(member).0 as u32),
        }
    }

    pub fn is_interface(&self, class: u32) -> bool {
        let file = self.files.get(&*self.code.class(class).name);
        file.is_some_and(|file| file.access_flags.contains(ClassAccessFlags::INTERFACE))
    }

    /// A method of the library, or else the default method that no other overrides.
    fn inherited(&mut self, member: &Member, is_static: bool) -> u32 {
        let base = self.chain(member.0).1;
        let (model, is_modelled) =
            self.model((base, member.1.clone(), member.2.clone()), is_static);
        if is_modelled || self.code.class(base).kind == Kind::Missing {
            return model;
        }
        let interfaces =
            self.code.class(member.0).ancestors.iter().filter(|&&class| self.is_interface(class));
        let mut offers = Vec::from_iter(
            interfaces.filter_map(|&class| Some((class, self.declared_in(class, member)?))),
        );
        offers.retain(|(_, (_, flags))| !flags.intersects(Flags::STATIC | Flags::PRIVATE));
        let is_overridden = |class: u32| {
            offers.iter().any(|&(other, _)| {
                other != class && self.code.class(other).ancestors.contains(&class)
            })
        };
        let mut left = offers.iter().filter(|(class, (_, flags))| {
            !flags.contains(Flags::ABSTRACT) && !is_overridden(*class)
        });
        match (left.next(), left.next()) {
            (Some((_, (method, _))), None) => *method,
            _ => model,
        }
    }

    /// A method that only its package sees is overridden only there, or through an override that others see.
    fn select(&mut self, member: &Member, receiver: u32) -> u32 {
        let package =
            |class: u32| self.code.class(class).name.rsplit_once('/').map(|parts| parts.0);
        let is_seen = |flags: Flags| flags.intersects(Flags::PUBLIC | Flags::PROTECTED);
        let resolved = self.resolve(member);
        let home = resolved.map(|(method, _)| self.code.methods[method as usize].class);
        let (mut best, mut is_open) = (None, resolved.is_none_or(|(_, flags)| is_seen(flags)));
        let chain = self.chain(receiver).0;
        let below =
            chain.iter().position(|&class| Some(class) == home).map_or(chain.len(), |at| at + 1);
        for &class in chain[..below].iter().rev() {
            if let Some((method, flags)) = self.declared_in(class, member)
                && !flags.intersects(Flags::STATIC | Flags::PRIVATE)
                && (is_open || home.map(package) == Some(package(class)))
            {
                (best, is_open) = (Some(method), is_open || is_seen(flags));
            }
        }
        best.unwrap_or_else(|| {
            self.inherited(&(receiver, member.1.clone(), member.2.clone()), false)
        })
    }

    /// A model of the library may bring new classes and new calls, so this goes on until none does.
    pub fn fill_dispatches(&mut self) -> Result<(), Error> {
        let (mut done, mut size) = (Vec::new(), 0);
        while done.len() < self.sites.len()
            || done.iter().any(|&count| count < self.code.classes.len())
        {
            done.resize(self.sites.len(), 0);
            self.code.dispatches.resize(done.len(), Vec::new());
            for (site, count) in done.iter_mut().enumerate() {
                let member = self.sites[site].clone();
                for class in std::mem::replace(count, self.code.classes.len()) as u32..*count as u32
                {
                    let own = self.code.class(class);
                    let has_objects =
                        !own.is_abstract && own.kind != Kind::Missing && own.parent.is_some()
                            || class == 0;
                    if has_objects && self.code.is_instance(class, member.0) != Some(false) {
                        limits::CODE_SIZE.add(&mut size, 1)?;
                        let method = self.select(&member, class);
                        self.code.dispatches[site].push((class, method));
                    }
                }
            }
        }
        // An object that nothing is known of may be of a class that is not known either.
        for site in 0..self.sites.len() {
            let member = self.sites[site].clone();
            if self.code.class(member.0).kind == Kind::Missing {
                let method = self.model(member, false).0;
                self.code.dispatches[site].push((u32::MAX, method));
            }
        }
        Ok(())
    }

    fn model(&mut self, member: Member, is_static: bool) -> (u32, bool) {
        let key = (member, is_static);
        if let Some(&known) = self.models.get(&key) {
            return known;
        }
        let (class, name, descriptor) = &key.0;
        let (parameters, result) = self.signature(descriptor);
        let taken = parameters.iter().map(|ty| 1 + u32::from(ty.is_wide())).sum::<u32>()
            + u32::from(!is_static);
        let mut body = Body::new(taken);
        let is_modelled =
            self.write_model(&mut body, &key.0, is_static, &parameters, result).is_some();
        if !is_modelled {
            let what = format!("a call of `{}.{name}`", self.code.class(*class).full_name());
            body = Body::new(taken);
            body.emit(self.unsupported(&what), &[]);
        }
        let found = (self.add_method(*class, name, body), is_modelled);
        self.models.insert(key, found);
        found
    }
}
