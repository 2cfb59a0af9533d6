//! All the stores of one configuration: reading them as layers, and handing a write to the right one.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use super::contents::{IGNORE_SHARED, key_list};
use super::facts::RememberedFacts;
use super::parts::without_part;
use super::places::{Places, PlayerStores, Role};
use super::players::Players;
use super::safe_start::SafeStartStore;
use super::store::ChoiceEdit;
use crate::Error;
use crate::at_exit::{self, AtExit};
use crate::declare::{Module, SettingId, SettingInfo};
use crate::registry::Registry;
use crate::stack::finding::Finding;
use crate::stack::{Content, Layer, LayerId, LayerKind, Patch, StoredChoice};
use crate::value::{Path, Text, Value};

pub(crate) struct Choices {
    pub(super) places: Places,
    pub(super) device: Option<Arc<SafeStartStore>>,
    pub(super) players: Mutex<Players>,
    pub facts: RememberedFacts,
    /// Whether the safe start is on, and the game has not called `mark_started` yet.
    pub(super) is_starting: AtomicBool,
    /// Whether this start counts for the remote tuning.
    counts_for_tuning: AtomicBool,
    tuning_warnings: Mutex<Vec<Finding>>,
    pub(super) late_notices: Mutex<Vec<Finding>>,
}

impl Choices {
    /// Reads the stores, and counts the start.
    pub fn open(places: Places, modules: &[Arc<Module>]) -> Result<Arc<Self>, Error> {
        places.check()?;
        let device = places.open_device(modules);
        protect_secrets(&places, modules);
        let current = Arc::new(places.open_player(&places.player, device.as_ref(), modules)?);
        if places.has_safe_start {
            current
                .stores
                .iter()
                .filter(|it| places.is_in_use(it.role))
                .for_each(|it| it.count_start());
        }
        let has_stores = !current.stores.is_empty();
        let this = Arc::new(Self::new(places, device, current));
        if has_stores {
            at_exit::register(&this);
        }
        Ok(this)
    }

    pub fn without_stores() -> Self {
        Self::new(Places::default(), None, Arc::default())
    }

    fn new(
        places: Places,
        device: Option<Arc<SafeStartStore>>,
        current: Arc<PlayerStores>,
    ) -> Self {
        Self {
            facts: RememberedFacts::open(places.open_facts(), places.is_for_tool),
            is_starting: places.has_safe_start.into(),
            players: Mutex::new(Players::new(current)),
            counts_for_tuning: false.into(),
            tuning_warnings: Mutex::default(),
            late_notices: Mutex::default(),
            places,
            device,
        }
    }

    /// Fills in the layer of the cached tuning, if there is one, and counts the start for that.
    pub fn start_tuning(&self, layers: &mut [Layer]) {
        let layer = layers.iter_mut().find(|layer| layer.id.kind == LayerKind::CachedRemote);
        if let (Some(tuning), Some(layer)) = (&self.places.tuning, layer) {
            let is_beside_another =
                self.current().stores.iter().any(|it| it.is_beside_another_start());
            let is_counted = self.places.has_safe_start && !is_beside_another;
            let (content, warnings) = tuning.for_load(is_counted);
            layer.content = content.into();
            self.counts_for_tuning.store(is_counted, Ordering::Release);
            self.set_tuning_warnings(warnings);
        }
    }

    pub fn set_tuning_warnings(&self, warnings: Vec<Finding>) {
        *super::lock(&self.tuning_warnings) = warnings;
    }

    /// Whether some store keeps the choices for `setting`.
    #[inline]
    pub fn keeps(&self, setting: &SettingInfo) -> bool {
        self.places.role_for(setting).is_some()
    }

    /// Whether all players share its choice. Without a device's file, each has their own.
    pub fn is_for_device(&self, setting: &SettingInfo) -> bool {
        self.places.role_for(setting) == Some(Role::DeviceFile)
    }

    pub fn takes_writes(&self, layer: LayerId) -> bool {
        self.current()
            .stores
            .iter()
            .any(|it| it.role.layer() == layer && it.store.check(&[]).is_ok())
    }

    /// Makes ready for modules that come after the load.
    pub fn add_modules(&self, modules: &[Arc<Module>]) {
        protect_secrets(&self.places, modules);
        self.all_stores().iter().for_each(|it| it.store.add_modules(modules));
    }

    /// The layers of the choices for `modules`, the first of which has the index `first`. Whatever
    /// else is stored is left alone: it may belong to a plugin, or to another version of the game.
    pub fn layers(
        &self,
        player: &PlayerStores,
        modules: &[Arc<Module>],
        first: usize,
    ) -> Result<Vec<Layer>, Error> {
        let mut layers = Vec::new();
        let mut ignored = vec![Vec::<Path>::new(); modules.len()];
        for store in player.stores.iter().rev() {
            let mut choices = Vec::new();
            for ((module, index), ignored) in modules.iter().zip(first..).zip(&mut ignored) {
                let mut settings = module
                    .settings
                    .iter()
                    .filter(|it| self.places.is_read_from(store.role, it))
                    .peekable();
                if settings.peek().is_none() {
                    continue;
                }
                let version_table = store
                    .store
                    .contents()?
                    .of_module(module)
                    .newest
                    .clone()
                    .and_then(|it| it.holder);
                for setting in settings {
                    let mut value = store.get(module, setting)?;
                    // `$ignore_shared` never hides the store that the setting is written to. That matters for
                    // a setting that was `persist(device)` once, and is now written to the shared store.
                    let is_beneath = self.places.role_for(setting) != Some(store.role);
                    for key in ignored.iter().filter(|it| is_beneath && is_name_of(setting, &it[0]))
                    {
                        value = value
                            .and_then(|value| without_part(setting.merge_rule(), value, &key[1..]));
                    }
                    let (id, version_table) = (
                        SettingId { module: index, field: setting.index() },
                        version_table.clone(),
                    );
                    choices.extend(value.map(|value| StoredChoice { id, value, version_table }));
                }
                ignored.extend(store.store.contents()?.get_keys(module, IGNORE_SHARED));
            }
            let content = Content::Choices(choices, store.store.document()).into();
            layers.insert(0, Layer { id: store.role.layer(), name: "player".into(), content });
        }
        Ok(layers)
    }

    /// As [`layers`](Self::layers), less what the safe start takes back. If they are put to use,
    /// [`settle`](Self::settle) must follow.
    pub fn first_layers(
        &self,
        player: &PlayerStores,
        modules: &[Arc<Module>],
        first: usize,
    ) -> Result<Vec<Layer>, Error> {
        player.stores.iter().for_each(|store| store.plan(modules, &self.places));
        self.layers(player, modules, first)
    }

    /// Stores what the safe start took back for [`first_layers`](Self::first_layers), and the changes by
    /// older builds that those layers picked up. It does not wait for the disk.
    pub fn settle(&self, player: &PlayerStores, modules: &[Arc<Module>]) {
        for store in player.stores.iter().filter(|it| self.places.is_in_use(it.role)) {
            store.settle(modules, &self.places);
            for module in modules.iter().filter(|it| it.version() > 1 && !self.places.is_for_tool) {
                // A failure is ignored: the next start works out the same changes again.
                if store.store.contents().is_ok_and(|mut contents| contents.is_behind(module)) {
                    let _ = store.store.settle(module);
                }
            }
        }
    }

    /// Ends the load that [`open`](Self::open) was for.
    pub fn finish_load(&self, modules: &[Arc<Module>], has_succeeded: bool) {
        let player = self.current();
        if has_succeeded {
            self.facts.begin_run();
            self.settle(&player, modules);
            return self.flush_while_starting(&player);
        }
        player.stores.iter().for_each(|store| store.abandon());
        if let Some(tuning) = &self.places.tuning
            && self.counts_for_tuning.load(Ordering::Acquire)
        {
            tuning.abandon_start();
        }
    }

    /// Flushes the player's stores if the safe start is still waiting for `mark_started`, since the game may
    /// be about to crash. A failure shows in the warnings.
    pub fn flush_while_starting(&self, player: &PlayerStores) {
        if self.is_starting.load(Ordering::Acquire) {
            player.stores.iter().for_each(|it| drop(it.store.flush()));
        }
    }

    /// The layer that a write of `setting` goes to, and the choice that its store holds now. `patches` are
    /// the setting's patches. If they show a choice in UserData's local store, as for a setting that was once
    /// `secret`, the write goes there and not to the shared store beneath.
    pub fn start_write(
        &self,
        module: &Arc<Module>,
        setting: &SettingInfo,
        patches: &[Patch],
    ) -> Result<Option<(LayerId, Option<Value>)>, Error> {
        let Some(role) = self.places.role_for(setting) else { return Ok(None) };
        let is_local =
            role == Role::Shared && patches.iter().any(|patch| patch.is_of(Role::Local.layer()));
        let (role, player) = (if is_local { Role::Local } else { role }, self.current());
        let Some(store) = player.stores.iter().find(|store| store.role == role) else {
            return Ok(None);
        };
        Ok(Some((role.layer(), store.get(module, setting)?)))
    }

    /// The edit which makes `layer` hide these keys of the stores beneath it, as a reset on one device must.
    pub fn ignoring(
        &self,
        layer: LayerId,
        module: &Arc<Module>,
        keys: Vec<Path>,
    ) -> Result<ChoiceEdit, Error> {
        let mut all = Vec::new();
        for store in self.current().stores.iter().filter(|it| it.role.layer() == layer) {
            all = store.store.contents()?.get_keys(module, IGNORE_SHARED);
        }
        all.retain(|old| !keys.iter().any(|key| old.starts_with(key)));
        all.extend(keys);
        Ok(ChoiceEdit {
            module: module.clone(),
            name: IGNORE_SHARED.into(),
            choice: key_list(&all),
            touched: vec![Path::new()],
        })
    }

    /// Makes each edit in the store of its layer. After an error, none is made. It does not wait for the disk.
    pub fn edit(&self, mut edits: Vec<(LayerId, ChoiceEdit)>) -> Result<(), Error> {
        let (player, mut work) = (self.current(), smallvec::SmallVec::<[_; 2]>::new());
        // Every store is checked before any is edited. Only UserData can still refuse after its check, and
        // its stores come first, so no file has been edited by then.
        for store in &player.stores {
            let own: Vec<_> = edits
                .extract_if(.., |(layer, _)| *layer == store.role.layer())
                .map(|it| it.1)
                .collect();
            if !own.is_empty() {
                store.store.check(&own)?;
                work.push((store, own));
            }
        }
        work.iter().try_for_each(|(store, edits)| store.edit(edits))
    }

    /// Puts back in the present player's stores what the safe start took. The layers are the caller's to renew.
    pub fn restore_taken_back(&self, modules: &[Arc<Module>]) -> Result<(), Error> {
        self.current().stores.iter().try_for_each(|store| store.restore(modules, &self.places))
    }

    /// Writes every store, and gives the first error.
    pub fn flush(&self) -> Result<(), Error> {
        self.for_all(|it| it.store.flush()).and(self.facts.flush())
    }

    pub fn mark_started(&self) -> Result<(), Error> {
        let was_starting = self.is_starting.swap(false, Ordering::AcqRel);
        let tuning = self.places.tuning.as_ref().filter(|_| was_starting);
        self.for_all(SafeStartStore::mark_started)
            .and(tuning.map_or(Ok(()), |tuning| tuning.mark_started()))
    }

    pub fn remarks(&self, registry: &Registry) -> Vec<Finding> {
        let mut findings = self.places.notices.clone();
        findings.extend(super::lock(&self.late_notices).clone());
        findings.extend(super::lock(&self.tuning_warnings).clone());
        let player = self.current();
        let in_use = player.stores.iter().filter(|it| self.places.is_in_use(it.role));
        findings.extend(in_use.flat_map(|store| store.remarks(registry)));
        findings
    }

    /// Does all of them even after an error, and gives the first.
    pub(super) fn for_all(
        &self,
        action: impl Fn(&SafeStartStore) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.all_stores().iter().map(|store| action(store)).fold(Ok(()), Result::and)
    }

    /// Nobody is left to tell of a failure. A game that wants to know flushes first.
    fn end_run(&self) {
        if !std::thread::panicking() {
            self.facts.end_run();
            self.all_stores().iter().for_each(|store| store.quit());
        }
        let _ = self.facts.flush();
    }
}

impl AtExit for Choices {
    fn at_exit(&self) {
        if at_exit::is_soon_free(&self.players)
            && self.all_stores().iter().all(|it| it.is_soon_idle())
        {
            self.end_run();
            let _ = self.flush();
        }
    }
}

/// Each store writes what it still has as it is dropped.
impl Drop for Choices {
    fn drop(&mut self) {
        self.end_run();
    }
}

fn protect_secrets(places: &Places, modules: &[Arc<Module>]) {
    if let Some(home) = places.user_data.as_ref().filter(|_| !places.is_for_tool) {
        // A failure is ignored: a store that cannot be written gets no new secret, and has a warning of its own.
        let _ = home.protect_secrets(modules);
    }
}

fn is_name_of(setting: &SettingInfo, name: &Text) -> bool {
    setting.name() == name || setting.aliases().any(|alias| alias == name)
}
