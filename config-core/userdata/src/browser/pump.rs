//! In the place of a store's thread: a timer, and a flush when the page is hidden or closed.

use std::sync::{Arc, Weak};

use wasm_bindgen_futures::spawn_local;

use super::page::{Listener, sleep};
use crate::store::{COMMIT_EVERY, Store};

/// Says whether the timer pumps the store. A worker has no page, and there it does not.
pub(crate) fn pump_by_page(store: &Arc<Store>, wants_timer: bool) -> bool {
    let Some(window) = web_sys::window() else { return false };
    // A phone may end a hidden page without another event.
    let listeners = ["visibilitychange", "pagehide"].map(|event| {
        let store = Arc::downgrade(store);
        Listener::new(&window, event, move || commit_now(&store))
    });
    let store = Arc::downgrade(store);
    spawn_local(async move {
        let _listeners = listeners;
        loop {
            sleep(COMMIT_EVERY).await;
            let Some(store) = store.upgrade() else { return };
            if wants_timer {
                store.pump(COMMIT_EVERY);
            }
            store.look_for_problem();
        }
    });
    wants_timer
}

fn commit_now(store: &Weak<Store>) {
    if let Some(store) = store.upgrade() {
        store.pump(COMMIT_EVERY);
    }
}
