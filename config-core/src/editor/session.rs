//! What the page can ask for. No call names a file.

use serde::Deserialize;
use serde_json::{Value, json};

use super::Editor;
use super::build::Build;
use super::rows::{self, Rows, Values};
use crate::load::document;
use crate::load::layer::FileSpec;
use crate::save::{Save, TextFile, Tuned};
use crate::schema::profile::Choice;
use crate::{Error, SettingInfo, Tier};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Call {
    Schemas {},
    State { since: Option<u64> },
    Build {},
    Set { key: String, value: Value },
    Undo { key: String },
    Reset { key: String },
    Preview {},
    Save { preview: u64 },
}

pub(super) struct Session {
    editor: Editor,
    rows: Rows,
    build: Build,
    /// The settings file and the profile, from when each last had nothing unsaved.
    seen: [Option<Vec<u8>>; 2],
    /// The save that was last shown, and how many have been.
    previewed: (Option<Save>, Option<TextFile>),
    previews: u64,
}

impl Session {
    pub fn new(editor: Editor) -> Self {
        let build = Build::new(editor.profile.clone(), editor.manifest_path.clone());
        let (rows, seen, previewed, previews) = Default::default();
        let mut session = Self { editor, rows, build, seen, previewed, previews };
        session.seen = session.files().map(content);
        session
    }

    pub fn answer(&mut self, call: Call) -> Result<Value, Error> {
        let config = self.editor.config.clone();
        if !matches!(call, Call::Preview {} | Call::Save { .. }) {
            self.note_files();
        }
        match call {
            Call::Schemas {} => Ok(self.schemas()),
            Call::State { since } => self.rows.since(&config, since),
            Call::Build {} => self.build.describe(&config),
            Call::Set { key, value } => self.set(self.editable(&key)?, value),
            Call::Undo { key } => {
                let setting = self.editable(&key)?;
                match setting.tier() {
                    Tier::Feature => drop(self.build.unsaved.remove(setting.key())),
                    _ => config.withdraw([setting.key()])?,
                }
                Ok(Value::Null)
            }
            Call::Reset { key } => {
                let setting = self.editable(&key)?;
                let base = Values::of(&config, &setting)?.base;
                self.set(setting, base)
            }
            Call::Preview {} => self.preview(),
            Call::Save { preview } => self.save(preview),
        }
    }

    fn schemas(&self) -> Value {
        let (schemas, [file, profile]) = (self.editor.config.schemas(), self.files());
        json!({
            "title": self.editor.title,
            "hasGame": self.editor.has_game,
            "file": file.map(|file| &*file.name),
            "profile": profile.map(|file| &*file.name),
            "settings": rows::offered(schemas.settings().to_value()),
            "features": rows::offered(schemas.features().to_value()),
        })
    }

    fn editable(&self, key: &str) -> Result<SettingInfo, Error> {
        let setting = self.editor.config.setting(key).ok();
        let setting = setting.filter(|setting| is_editable(setting) && setting.key() == key);
        setting.ok_or_else(|| Error::unknown_key(key, None))
    }

    fn set(&mut self, setting: SettingInfo, value: Value) -> Result<Value, Error> {
        let config = &self.editor.config;
        if setting.tier() == Tier::Feature {
            return self.build.choose(config, Choice { setting, value }).map(|()| Value::Null);
        }
        config.propose(setting.key(), value)?;
        let Values { saved, top, .. } = Values::of(config, &setting)?;
        // Going back to the saved value leaves nothing to save, unless the file's value is bad.
        let is_faulted =
            || config.warnings().iter().any(|w| w.key.as_deref() == Some(setting.key()));
        if saved == top && !is_faulted() {
            config.withdraw([setting.key()])?;
        }
        Ok(Value::Null)
    }

    fn preview(&mut self) -> Result<Value, Error> {
        let (tuned, [file, _]) = (self.tuned(), self.files());
        let file = file.filter(|_| !tuned.is_empty());
        let save = file.map(|file| Save::plan(&self.editor.config, file, tuned)).transpose()?;
        let profile = self.build.plan()?;
        let mut files = Vec::new();
        for (file, seen) in
            [save.as_ref().map(|s| &s.file), profile.as_ref()].iter().zip(&mut self.seen)
        {
            let Some(file) = file else { continue };
            if std::mem::replace(seen, file.original.clone()) != file.original {
                let reason = "it was changed in the meantime, so nothing was saved. Save again to \
                              see your changes against its new content";
                return Err(Error::File {
                    path: file.spec.name.as_ref().into(),
                    reason: reason.into(),
                });
            }
            let edit = |(key, before, after): &(String, Option<Value>, Value)| json!({"key": key, "before": before.as_ref().map(Value::to_string), "after": after.to_string()});
            files.push(json!({"name": &*file.spec.name, "edits": file.edits.iter().map(edit).collect::<Value>()}));
        }
        (self.previewed, self.previews) = ((save, profile), self.previews + 1);
        Ok(json!({"preview": self.previews, "files": files}))
    }

    fn save(&mut self, preview: u64) -> Result<Value, Error> {
        if preview != self.previews {
            let reason = "was replaced by a later one: save again".into();
            return Err(Error::NotWritable { key: "this save".into(), reason });
        }
        let ((save, profile), mut warnings) = (std::mem::take(&mut self.previewed), Vec::new());
        if let Some(save) = save {
            warnings = save.commit(&self.editor.config)?;
            self.seen[0] = Some(save.file.bytes());
        }
        if let Some(profile) = profile {
            profile.write()?;
            self.seen[1] = Some(profile.bytes());
            self.build.unsaved.clear();
        }
        Ok(warnings.into())
    }

    /// What is tuned in a hidden or secret setting is not shown, so it is not saved from here.
    fn tuned(&self) -> Vec<Tuned> {
        self.editor.config.tuned().into_iter().filter(|tuned| is_editable(&tuned.setting)).collect()
    }

    fn files(&self) -> [Option<&FileSpec>; 2] {
        [self.editor.config.shared.files.last().map(|(_, file)| file), self.build.file.as_ref()]
    }

    fn note_files(&mut self) {
        if self.tuned().is_empty() {
            self.seen[0] = content(self.files()[0]);
        }
        if self.build.unsaved.is_empty() {
            self.seen[1] = content(self.files()[1]);
        }
    }
}

fn is_editable(setting: &SettingInfo) -> bool {
    !setting.is_hidden() && !setting.is_secret()
}

fn content(file: Option<&FileSpec>) -> Option<Vec<u8>> {
    document::read(&file?.path).ok()
}
