//! Calls that the library forbids, with an outcome that is unconfirmed.

use schemetool_runtime::cgate::code::{INCORRECT_STATE, INVALID_ARGUMENT};

use super::threads::CallContext;
use crate::error::Result;
use crate::log;

/// What a forbidden call does.
#[derive(Clone, Copy, Debug, Default)]
pub enum Strictness {
    /// It works, with a warning for the first one.
    #[default]
    Warn,
    Fail,
}

impl Strictness {
    pub fn forbid_if(self, is_broken: bool, function: &str, Rule(code, rule): Rule) -> Result {
        if !is_broken {
            return Ok(());
        }
        if let Self::Fail = self {
            log::own(&format!("error: {function}: {rule}"));
            return Err(code);
        }
        log::warn(&format!("{function}: {rule}; with SCHEMETOOL_STRICT=1 this call fails"));
        Ok(())
    }

    /// Even a strict gateway only warns of this, since releases have accepted it.
    pub fn advise_if(self, is_missing: bool, advice: &str) {
        if is_missing && matches!(self, Self::Fail) {
            log::warn(&format!("at the exchange, {advice}"));
        }
    }

    pub fn forbid_in_callback(self, function: &str) -> Result {
        self.forbid_if(CallContext::current() != CallContext::Program, function, NOT_IN_CALLBACK)
    }

    pub fn forbid_before_open(self, function: &str) -> Result {
        self.forbid_if(CallContext::current() == CallContext::BeforeOpen, function, CLOSE_FROM_OPEN_ON)
    }
}

/// What a strict gateway returns, and the rule in words.
#[derive(Clone, Copy)]
pub struct Rule(pub u32, pub &'static str);

pub const REVISIONS_NEED_LIFE: Rule = Rule(INVALID_ARGUMENT, "`rev.TABLE` needs `lifenum`");
pub const STATE_ALONE: Rule =
    Rule(INVALID_ARGUMENT, "`replstate` cannot be used together with `lifenum` or `rev.TABLE`");
pub const MAKE_PUBLISHER_FIRST: Rule = Rule(INVALID_ARGUMENT, "a reply listener must be made after its publisher");
pub const ONE_REPLY_LISTENER: Rule = Rule(INVALID_ARGUMENT, "a publisher may have only one reply listener");
pub const OPEN_PUBLISHER_FIRST: Rule = Rule(INCORRECT_STATE, "a reply listener must be opened after its publisher");
const NOT_IN_CALLBACK: Rule = Rule(INCORRECT_STATE, "it may not be called in a callback");
const CLOSE_FROM_OPEN_ON: Rule =
    Rule(INCORRECT_STATE, "a callback may not close anything before its listener has had OPEN");
pub const CHILDREN_FIRST: Rule =
    Rule(INCORRECT_STATE, "listeners and publishers must be destroyed before their connection");
#[cfg(feature = "c-library")]
pub const OBJECTS_FIRST: Rule = Rule(INCORRECT_STATE, "every object must be destroyed before the environment closes");
pub const ONE_THREAD: Rule = Rule(INCORRECT_STATE, "an object serves one thread at a time");
pub const LISTENERS_THREAD: Rule =
    Rule(INCORRECT_STATE, "a listener must stay on the thread that processes its connection");
