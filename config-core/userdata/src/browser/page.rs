//! The page's timers, events and exceptions, in Rust's terms.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;
use std::task::Waker;
use std::time::Duration;

use js_sys::{Object, Promise, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{DomException, EventTarget};

/// After IndexedDB has refused a write that nobody waits for, it is left alone for this long.
pub(super) const REST: Duration = Duration::from_secs(10);

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = setTimeout)]
    fn set_timeout(callback: &JsValue, milliseconds: f64);
}

/// Waits without stopping the page.
pub async fn sleep(time: Duration) {
    // A browser takes a longer time for none.
    let milliseconds = (time.as_secs_f64() * 1e3).min(i32::MAX.into());
    let timer = Promise::new(&mut |resolve, _| set_timeout(&resolve, milliseconds));
    // It cannot be rejected.
    let _ = JsFuture::from(timer).await;
}

/// An object with one property, as options are passed.
pub(super) fn option(name: &str, value: impl Into<JsValue>) -> Object {
    let options = Object::new();
    // A new object takes any property.
    let _ = Reflect::set(&options, &name.into(), &value.into());
    options
}

pub(super) fn is_named(thrown: &JsValue, names: &[&str]) -> bool {
    thrown.dyn_ref::<DomException>().is_some_and(|exception| names.contains(&&*exception.name()))
}

pub(super) fn io_error(thrown: JsValue) -> io::Error {
    let Some(exception) = thrown.dyn_ref::<DomException>() else {
        return io::Error::other(format!("{thrown:?}"));
    };
    match &*exception.name() {
        "QuotaExceededError" => full(),
        "SecurityError" => io::Error::new(io::ErrorKind::PermissionDenied, exception.message()),
        name => io::Error::other(format!("{name}: {}", exception.message())),
    }
}

pub(super) fn full() -> io::Error {
    io::Error::new(io::ErrorKind::StorageFull, "the browser's storage for this site is full")
}

/// Hears an event until it is dropped.
pub(super) struct Listener {
    target: EventTarget,
    event: &'static str,
    handler: Closure<dyn Fn()>,
}

impl Listener {
    pub fn new(target: &EventTarget, event: &'static str, handle: impl Fn() + 'static) -> Self {
        let handler = Closure::<dyn Fn()>::new(handle);
        // Neither this nor the removal throws, given a function.
        let _ = target.add_event_listener_with_callback(event, handler.as_ref().unchecked_ref());
        Self { target: target.clone(), event, handler }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let handler = self.handler.as_ref().unchecked_ref();
        let _ = self.target.remove_event_listener_with_callback(self.event, handler);
    }
}

/// The tasks that wait for an answer from the browser.
#[derive(Clone, Default)]
pub(super) struct Waiters(Rc<RefCell<Vec<Waker>>>);

impl Waiters {
    pub fn add(&self, waker: &Waker) {
        self.0.borrow_mut().push(waker.clone());
    }

    pub fn wake(&self) {
        self.0.take().into_iter().for_each(Waker::wake);
    }
}
