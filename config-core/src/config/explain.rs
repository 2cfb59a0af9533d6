//! Why a setting has its value.

use std::fmt;

use serde_json::Value;

use super::Config;
use crate::declare::registry::Address;
use crate::declare::shape::part;
use crate::load::patch::{Patch, merges};
use crate::load::resolve;
use crate::{Error, Origin, SettingInfo, Tier};

/// What every layer says about one setting, from [`Config::explain`]. It displays as a short
/// report. A secret's values are placeholders.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Explanation {
    /// The declaration.
    pub setting: SettingInfo,
    /// The current value.
    pub value: Value,
    /// Its source.
    pub origin: Origin,
    /// A readonly setting's value after a restart, if that differs.
    pub pending: Option<Value>,
    /// The default and each layer's value, lowest first.
    pub layers: Vec<Contribution>,
}

/// What one layer says about a setting.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contribution {
    /// The layer.
    pub origin: Origin,
    /// The line, if the layer is a file.
    pub line: Option<usize>,
    /// The setting's key, or a longer one if the layer patches a part.
    pub key: String,
    /// The value as the layer gives it.
    pub value: Value,
    /// What became of it.
    pub standing: Standing,
}

/// What became of one layer's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Standing {
    /// It is the highest that applies.
    Won,
    /// A higher layer changes only parts of it.
    Merged,
    /// A higher layer replaces it.
    Overridden,
    /// It is in a `when` section whose tag is off.
    Inactive,
    /// It is not valid; [`Config::warnings`] says why.
    Rejected,
    /// It came after start-up, and the setting is readonly.
    AfterRestart,
}

impl Config {
    /// Shows every layer's value for the setting that `key` names or reaches into, and which won.
    ///
    /// ```
    /// # use config_core::{Config, Origin, Settings};
    /// # #[derive(Settings)]
    /// # #[settings(module = "view")]
    /// # struct View { #[setting(read_write, default = 1.0)] zoom: f32 }
    /// let config = Config::builder().module::<View>().overrides(["view.zoom=2"]).load()?;
    /// let explanation = config.explain("view.zoom")?;
    /// assert_eq!(explanation.origin, Origin::Override);
    /// assert_eq!(explanation.layers.len(), 2);
    /// println!("{explanation}");
    /// # Ok::<(), config_core::Error>(())
    /// ```
    pub fn explain(&self, key: &str) -> Result<Explanation, Error> {
        self.explanation(key, true)
    }

    /// Finding a line costs a pass over the file.
    pub(crate) fn explanation(&self, key: &str, with_lines: bool) -> Result<Explanation, Error> {
        let Address { id, .. } = self.address(key)?;
        let setting = self.info(id);
        let state = self.shared.lock();
        let current =
            self.shared.published.load().modules[id.module].load().values[id.field].clone();
        let pending = self.shared.pending(&state, id).map(|next| setting.show(&next));
        let patches = state.modules[id.module].patches[id.field].clone();
        drop(state);
        let mut layers = contributions(&setting, &patches, with_lines);
        if let Some(top) = layers.iter_mut().rfind(|layer| layer.standing == Standing::Won) {
            match setting.tier() {
                Tier::Feature => {
                    (top.origin, top.value) =
                        (Origin::Feature, setting.json(&current.value).into_owned())
                }
                _ if pending.is_some() => top.standing = Standing::AfterRestart,
                _ => {}
            }
        }
        let (value, origin) = (setting.show(&current.value), current.origin(&setting));
        Ok(Explanation { setting, value, origin, pending, layers })
    }
}

fn contributions(setting: &SettingInfo, patches: &[Patch], with_lines: bool) -> Vec<Contribution> {
    let mut flawed = Vec::new();
    resolve::setting(setting, patches.iter().filter(|p| p.is_used()), |patch, _| {
        flawed.push(patch)
    });
    // From the top down: what the layers so far leave of the next one.
    let mut left = Standing::Won;
    let mut layers = Vec::new();
    for patch in patches.iter().rev() {
        let standing = if !patch.source.active {
            Standing::Inactive
        } else if patch.rejected || flawed.iter().any(|other| std::ptr::eq(*other, patch)) {
            Standing::Rejected
        } else {
            let whole = left == Standing::Overridden || covers_all(setting, patch);
            std::mem::replace(
                &mut left,
                if whole { Standing::Overridden } else { Standing::Merged },
            )
        };
        let line = patch.source.document.as_ref().filter(|_| with_lines).and_then(|document| {
            let spelled = patch.alias.as_deref().unwrap_or(setting.key());
            let spans = document.find(&patch.source.document_path(spelled, &[]))?;
            Some(document.position(spans.key.start).0)
        });
        let key = setting.key_at(if setting.is_secret() { &[] } else { &patch.path });
        let (origin, value) = (patch.source.origin.clone(), setting.shown(&patch.value));
        layers.push(Contribution { origin, line, key, value, standing });
    }
    layers.extend(setting.default.as_ref().map(|default| Contribution {
        origin: Origin::Default,
        line: None,
        key: setting.key().to_owned(),
        value: setting.show(default),
        standing: left,
    }));
    layers.reverse();
    layers
}

fn covers_all(setting: &SettingInfo, patch: &Patch) -> bool {
    let gives = |name: &&str| part(&patch.value, &[name]).is_some_and(|value| !value.is_object());
    let partial = merges(&setting.shape, setting.fit(&[]))
        && patch.value.is_object()
        && (setting.field.merge || !setting.shape.child_names().iter().all(gives));
    patch.path.is_empty() && (patch.replaces || !partial)
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let setting = &self.setting;
        writeln!(f, "{} = {}", setting.key(), self.value)?;
        setting.doc().lines().try_for_each(|line| writeln!(f, "  {line}"))?;
        write!(f, "  {}: {}", setting.tier(), setting.shape.expected(&setting.range))?;
        setting.unit().map_or(Ok(()), |unit| write!(f, ", in {unit}"))?;
        if setting.tier() == Tier::Feature {
            write!(f, "\n  to change it, {}", setting.rebuild_advice())?;
        }
        if let Some(feature) = setting.missing_feature() {
            write!(f, "\n  no effect: the feature `{feature}` is compiled out")?;
        }
        if let Some(pending) = &self.pending {
            write!(f, "\n  after a restart: {pending}")?;
        }
        let place = |layer: &Contribution| match layer.line {
            Some(line) => format!("{}, line {line}", layer.origin),
            None => layer.origin.to_string(),
        };
        let width = self.layers.iter().map(|layer| place(layer).chars().count()).max().unwrap_or(0);
        for layer in self.layers.iter().rev() {
            let (mark, note) = match layer.standing {
                Standing::Won => ('*', ""),
                Standing::Merged => ('+', ""),
                Standing::Overridden => (' ', ""),
                Standing::Inactive => (' ', "  (tag is off)"),
                Standing::Rejected => (' ', "  (not valid)"),
                Standing::AfterRestart => (' ', "  (after a restart)"),
            };
            let part = layer.key.get(setting.key().len() + 1..).map(|part| format!("{part} = "));
            write!(
                f,
                "\n  {mark} {:width$}  {}{}{note}",
                place(layer),
                part.unwrap_or_default(),
                layer.value
            )?;
        }
        Ok(())
    }
}
