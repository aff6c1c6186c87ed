//! How a handler, which cannot borrow the client, asks it for something.

use std::cell::RefCell;
use std::rc::Rc;

use crate::error::Error;

/// The client takes them between turns. A clone is the same list.
pub struct Queue<T>(Rc<RefCell<Option<Vec<T>>>>);

impl<T> Queue<T> {
    pub fn push(&self, request: T) -> Result<(), Error> {
        match &mut *self.0.borrow_mut() {
            Some(list) => list.push(request),
            None => return Err(Error::closed()),
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.0.borrow().as_ref().is_none_or(Vec::is_empty)
    }

    pub fn take(&self) -> Vec<T> {
        self.0.borrow_mut().as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// Gives the last ones, and takes no more.
    pub fn close(&self) -> Vec<T> {
        self.0.take().unwrap_or_default()
    }
}

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Self(Rc::new(RefCell::new(Some(Vec::new()))))
    }
}

impl<T> Clone for Queue<T> {
    fn clone(&self) -> Self {
        Self(Rc::clone(&self.0))
    }
}
