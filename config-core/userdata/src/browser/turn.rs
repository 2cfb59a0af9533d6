//! Lets one tab at a time write to a store.
//!
//! A Web Lock decides that, and a crashed tab loses it. But its answer takes a moment, and a game may
//! save as soon as it has opened the store. So the tab that holds it also keeps a mark in localStorage.
//! A new tab that finds no mark need not wait for the answer.

use std::cell::Cell;
use std::io;
use std::rc::{Rc, Weak};
use std::time::Duration;

use js_sys::{Function, Math, Object, Promise, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{Storage, Window};

use super::page::{Listener, Waiters, option, sleep};
use crate::error::Error;

/// Long enough for a page that is being reloaded to let go.
const PATIENCE: Duration = Duration::from_secs(1);

#[wasm_bindgen]
extern "C" {
    /// web-sys has this only among its unstable APIs.
    #[derive(Clone)]
    type LockManager;
    #[wasm_bindgen(method)]
    fn request(this: &LockManager, name: &str, options: &Object, callback: &JsValue) -> Promise;
}

/// Dropping it lets the next tab in.
pub(super) struct Turn {
    claim: Rc<Claim>,
    release: Function,
    _listeners: [Listener; 2],
}

struct Claim {
    name: String,
    standing: Cell<TurnState>,
    local: Storage,
    /// Tells this tab's mark from another's.
    id: String,
    /// The lock is held until this is resolved.
    released: Promise,
    waiters: Waiters,
}

#[derive(Clone, Copy, PartialEq)]
enum TurnState {
    Asked,
    /// Or the browser has no locks, as on a plain `http` site. There the first tab to save wins.
    Granted,
    /// Until the other tab closes.
    Refused,
}

impl Turn {
    pub fn ask(name: &str, window: &Window, local: Storage, waiters: Waiters) -> Self {
        let mut release = JsValue::UNDEFINED.unchecked_into();
        let released = Promise::new(&mut |resolve, _| release = resolve);
        let (name, id) = (name.to_owned(), Math::random().to_bits().to_string());
        let standing = Cell::new(TurnState::Asked);
        let claim = Rc::new(Claim { name, standing, local, id, released, waiters });
        if claim.mark().is_none() {
            claim.put_mark();
        }
        match Reflect::get(&window.navigator(), &"locks".into()) {
            Ok(locks) if locks.is_object() => claim.request(locks.unchecked_into(), true),
            _ => claim.decide(TurnState::Granted),
        }
        let on = |event, action: fn(&Claim)| {
            let claim = claim.clone();
            Listener::new(window, event, move || action(&claim))
        };
        let _listeners = [on("pagehide", Claim::remove_mark), on("pageshow", Claim::restore_mark)];
        Self { claim, release, _listeners }
    }

    /// Fails with `WouldBlock` until the lock has answered.
    pub fn check_lock(&self) -> io::Result<()> {
        match self.claim.standing.get() {
            TurnState::Asked => Err(io::ErrorKind::WouldBlock.into()),
            TurnState::Granted => Ok(()),
            TurnState::Refused => Err(Error::InUse { path: self.claim.name.clone().into() }.into()),
        }
    }

    /// Likewise, but the mark will do for the answer.
    pub fn check(&self) -> io::Result<()> {
        let claim = &self.claim;
        let is_alone = || claim.mark().is_none_or(|mark| mark == claim.id);
        if claim.standing.get() == TurnState::Asked && is_alone() {
            Ok(())
        } else {
            self.check_lock()
        }
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.claim.remove_mark();
        // Resolving a promise does not throw.
        let _ = self.release.call0(&JsValue::UNDEFINED);
    }
}

impl Claim {
    /// The first request is answered at once. A wait with a time limit would take a page that was
    /// merely busy for one that was refused.
    fn request(self: &Rc<Self>, locks: LockManager, is_first: bool) {
        let (claim, for_later) = (Rc::downgrade(self), locks.clone());
        let answer = Closure::once_into_js(move |lock: JsValue| match claim.upgrade() {
            Some(claim) if !lock.is_null() => {
                claim.decide(TurnState::Granted);
                claim.released.clone().into()
            }
            Some(claim) => {
                claim.request(for_later, false);
                spawn_local(refuse_in_time(Rc::downgrade(&claim)));
                JsValue::UNDEFINED
            }
            None => JsValue::UNDEFINED,
        });
        let asked =
            JsFuture::from(locks.request(&self.name, &option("ifAvailable", is_first), &answer));
        let claim = Rc::downgrade(self);
        spawn_local(async move {
            // A page that may not use locks is as one without.
            if let (Err(_), Some(claim)) = (asked.await, claim.upgrade()) {
                claim.decide(TurnState::Granted);
            }
        });
    }

    fn decide(&self, standing: TurnState) {
        self.standing.set(standing);
        self.restore_mark();
        self.waiters.wake();
    }

    fn key(&self) -> String {
        format!("{}/tab", self.name)
    }

    fn mark(&self) -> Option<String> {
        self.local.get_item(&self.key()).ok().flatten()
    }

    fn put_mark(&self) {
        // Without room for it, the lock still decides a moment later.
        let _ = self.local.set_item(&self.key(), &self.id);
    }

    fn restore_mark(&self) {
        if self.standing.get() == TurnState::Granted {
            self.put_mark();
        }
    }

    fn remove_mark(&self) {
        if self.mark().is_some_and(|mark| mark == self.id) {
            let _ = self.local.remove_item(&self.key());
        }
    }
}

async fn refuse_in_time(claim: Weak<Claim>) {
    sleep(PATIENCE).await;
    if let Some(claim) = claim.upgrade().filter(|claim| claim.standing.get() == TurnState::Asked) {
        claim.decide(TurnState::Refused);
    }
}
