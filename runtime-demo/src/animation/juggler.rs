//! One clock for many animations.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// Anything that moves with time.
pub trait Animatable {
    /// Moves on.
    fn advance(&mut self, seconds: f64);

    /// Whether it has ended, so that a juggler may drop it.
    fn is_complete(&self) -> bool;
}

/// An animation that both a juggler and its owner hold.
pub type Shared<T> = Rc<RefCell<T>>;

/// Advances animations in the order added. Clones are the same juggler, so that an animation can
/// add and remove others.
#[derive(Clone)]
pub struct Juggler(Rc<Group>);

struct Group {
    entries: RefCell<Vec<Rc<Entry>>>,
    time_scale: Cell<f64>,
}

struct Entry {
    animation: Shared<dyn Animatable>,
    is_removed: Cell<bool>,
}

impl Juggler {
    /// Adds an animation. During an advance, it waits for the next.
    pub fn add<T: Animatable + 'static>(&self, animation: T) -> Shared<T> {
        let shared = Rc::new(RefCell::new(animation));
        let entry = Entry { animation: shared.clone(), is_removed: Cell::new(false) };
        self.0.entries.borrow_mut().push(Rc::new(entry));
        shared
    }

    /// Removes an animation at once, even during an advance.
    pub fn remove<T>(&self, animation: &Shared<T>) {
        for entry in &*self.0.entries.borrow() {
            if std::ptr::addr_eq(Rc::as_ptr(&entry.animation), Rc::as_ptr(animation)) {
                entry.is_removed.set(true);
            }
        }
    }

    /// Slows or hastens all of its animations. 0 pauses them.
    pub fn set_time_scale(&self, scale: f64) {
        self.0.time_scale.set(scale);
    }
}

impl Default for Juggler {
    fn default() -> Self {
        Self(Rc::new(Group { entries: RefCell::default(), time_scale: Cell::new(1.0) }))
    }
}

impl Animatable for Juggler {
    fn advance(&mut self, seconds: f64) {
        let present = self.0.entries.borrow().clone();
        for entry in present.iter().filter(|entry| !entry.is_removed.get()) {
            let mut animation = entry.animation.borrow_mut();
            animation.advance(seconds * self.0.time_scale.get());
            entry.is_removed.set(entry.is_removed.get() || animation.is_complete());
        }
        self.0.entries.borrow_mut().retain(|entry| !entry.is_removed.get());
    }

    /// A group stays, even while it is empty.
    fn is_complete(&self) -> bool {
        false
    }
}
