//! Hands out identifiers. Keywords, case folding and clashes with generated names are all the
//! same problem here: a name that is taken in its scope gets `_`, or failing that `2_`, `3_`…

use std::collections::HashMap;
use std::sync::OnceLock;

/// A set of words, given as one text with white space between them.
pub(super) struct Words {
    text: &'static str,
    /// By length, so that a lookup needs no hashing and compares only a few words.
    by_length: OnceLock<Vec<Vec<&'static str>>>,
}

impl Words {
    pub const fn new(text: &'static str) -> Self {
        Self { text, by_length: OnceLock::new() }
    }

    pub fn contains(&self, word: &str) -> bool {
        let by_length = self.by_length.get_or_init(|| {
            let mut by_length = Vec::<Vec<_>>::new();
            for known in self.text.split_ascii_whitespace() {
                by_length.resize(by_length.len().max(known.len() + 1), Vec::new());
                by_length[known.len()].push(known);
            }
            by_length
        });
        by_length.get(word.len()).is_some_and(|known| known.iter().any(|known| known.bytes().eq(word.bytes())))
    }
}

/// What a language demands of the names in one kind of scope.
#[derive(Clone, Copy)]
pub(super) struct Rules {
    /// Gets the name in lower case where case is ignored. It must accept some name with `_` added.
    pub is_reserved: fn(&str) -> bool,
    pub ignores_case: bool,
    /// Longer names are cut to this, and then kept apart like any others.
    pub max_length: usize,
}

impl Rules {
    pub const fn reserving(is_reserved: fn(&str) -> bool) -> Self {
        Self { is_reserved, ignores_case: false, max_length: usize::MAX }
    }
}

pub(super) struct Scope {
    rules: Rules,
    /// Each name taken, with how many variants of it were tried.
    taken: HashMap<String, usize>,
}

impl Scope {
    pub fn new(rules: Rules) -> Self {
        Self { rules, taken: HashMap::new() }
    }

    pub fn key(&self, name: &str) -> String {
        if self.rules.ignores_case { name.to_ascii_lowercase() } else { name.into() }
    }

    /// Keeps a name from being handed out.
    pub fn reserve(&mut self, name: &str) {
        self.taken.entry(self.key(name)).or_insert(0);
    }

    #[cfg(feature = "templates")]
    pub fn has(&self, name: &str) -> bool {
        self.taken.contains_key(&self.key(name))
    }

    fn take(&mut self, name: &str) -> bool {
        let key = self.key(name);
        if (self.rules.is_reserved)(&key) {
            return false;
        }
        let before = self.taken.len();
        self.taken.entry(key).or_insert(0);
        self.taken.len() > before
    }

    /// `wanted` itself if it is free, or else the first free variant of it.
    pub fn claim(&mut self, wanted: impl Into<String>) -> String {
        let mut wanted = wanted.into();
        wanted.truncate(self.rules.max_length);
        if self.take(&wanted) {
            return wanted;
        }
        let key = self.key(&wanted);
        loop {
            let tried = self.taken.entry(key.clone()).or_insert(0);
            *tried += 1;
            let variant = if *tried == 1 { format!("{wanted}_") } else { format!("{wanted}{tried}_") };
            if self.take(&variant) {
                return variant;
            }
        }
    }

    /// Names a scheme's own things, in order. One whose name `convert` leaves as it is goes first,
    /// then every other that is free, and only then the variants: so with fields `Price`, `price`,
    /// `class` and `class_`, neither `price` nor `class_` can come to mean another field.
    pub fn claim_all<'a>(
        &mut self,
        names: impl IntoIterator<Item = &'a str>,
        convert: impl Fn(&str) -> String,
    ) -> Vec<String> {
        let names = names.into_iter();
        self.taken.reserve(names.size_hint().0);
        let first_pass = names.map(|name| {
            let mut wanted = convert(name);
            wanted.truncate(self.rules.max_length);
            let is_claimed = wanted == name && self.take(name);
            (wanted, is_claimed)
        });
        let mut claims: Vec<_> = first_pass.collect();
        for (wanted, is_claimed) in &mut claims {
            *is_claimed = *is_claimed || self.take(wanted);
        }
        claims.into_iter().map(|(wanted, is_claimed)| if is_claimed { wanted } else { self.claim(wanted) }).collect()
    }
}
