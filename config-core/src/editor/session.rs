//! What the page can ask for. No call names a file.

use serde::Deserialize;
use serde_json::{Value, json};

use super::Editor;
use super::build::Build;
use super::rows::{self, Rows};
use crate::config::{Save, Unsaved};
use crate::files::{SettingsFile, TextFile};
use crate::value::{self, ValueError};
use crate::{Error, ProblemKind, SettingInfo};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Call {
    Schemas {},
    State { since: Option<u64> },
    Build {},
    Set { key: String, value: value::Value },
    Undo { key: String },
    Reset { key: String },
    Preview {},
    Save { preview: u64 },
}

pub(super) struct Session {
    editor: Editor,
    /// The changes that were made in the page.
    unsaved: Unsaved,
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
        let unsaved = Unsaved::new(&editor.config);
        let mut session = Self { editor, unsaved, rows, build, seen, previewed, previews };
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
            Call::State { since } => self.rows.since(&config, &self.unsaved, since),
            Call::Build {} => self.build.describe(&config),
            Call::Set { key, value } => self.set(self.editable(&key)?, value),
            Call::Undo { key } => {
                let setting = self.editable(&key)?;
                if setting.is_compile_time() {
                    self.build.unsaved.remove(setting.key());
                } else {
                    self.unsaved.undo(setting.key())?;
                }
                Ok(Value::Null)
            }
            Call::Reset { key } => {
                let setting = self.editable(&key)?;
                let base = self.unsaved.heights(setting.key())?.beneath_file;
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
        setting.ok_or_else(|| Error::unknown_key(key, ValueError::unknown_key(None)))
    }

    fn set(&mut self, setting: SettingInfo, value: value::Value) -> Result<Value, Error> {
        let config = &self.editor.config;
        if setting.is_compile_time() {
            return self.build.choose(config, &setting, &value).map(|()| Value::Null);
        }
        self.unsaved.propose(setting.key(), value)?;
        let heights = self.unsaved.heights(setting.key())?;
        // Going back to the saved value leaves nothing to save, unless the file's value is bad.
        let is_faulted =
            || config.warnings().iter().any(|w| w.key.as_deref() == Some(setting.key()));
        if heights.without_changes == heights.top && !is_faulted() {
            self.unsaved.withdraw(setting.key())?;
        }
        Ok(Value::Null)
    }

    fn preview(&mut self) -> Result<Value, Error> {
        let file = self.editor.config.last_file().filter(|_| !self.unsaved.settings().is_empty());
        let save = file.map(|file| Save::plan(&self.unsaved, file)).transpose()?;
        let profile = self.build.plan()?;
        let mut files = Vec::new();
        for (file, seen) in
            [save.as_ref().map(|s| &s.file), profile.as_ref()].iter().zip(&mut self.seen)
        {
            let Some(file) = file else { continue };
            if std::mem::replace(seen, file.original.clone()) != file.original {
                let reason = "it was changed in the meantime, so nothing was saved. Save again to \
                              see your changes against its new content";
                return Err(Error::file(&*file.file.name, ProblemKind::ChangedMeanwhile, reason));
            }
            let text = |value: Option<value::Value>| value.map(|value| value.to_string());
            let edits = file.differences().into_iter().map(|difference| {
                json!({"key": difference.key, "before": text(difference.before), "after": text(difference.after)})
            });
            files.push(json!({"name": &*file.file.name, "edits": edits.collect::<Value>()}));
        }
        (self.previewed, self.previews) = ((save, profile), self.previews + 1);
        Ok(json!({"preview": self.previews, "files": files}))
    }

    fn save(&mut self, preview: u64) -> Result<Value, Error> {
        if preview != self.previews {
            let reason = "was replaced by a later one: save again";
            return Err(Error::not_writable("this save", ProblemKind::ChangedMeanwhile, reason));
        }
        let ((save, profile), mut warnings) = (std::mem::take(&mut self.previewed), Vec::new());
        if let Some(save) = save {
            warnings = save.write(&self.unsaved)?;
            self.seen[0] = Some(save.bytes);
        }
        if let Some(profile) = profile {
            let bytes = profile.new_bytes()?;
            profile.write(&bytes)?;
            self.seen[1] = Some(bytes);
            self.build.unsaved.clear();
        }
        Ok(warnings.into())
    }

    fn files(&self) -> [Option<&SettingsFile>; 2] {
        [self.editor.config.last_file(), self.build.file.as_ref()]
    }

    fn note_files(&mut self) {
        if self.unsaved.settings().is_empty() {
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

fn content(file: Option<&SettingsFile>) -> Option<Vec<u8>> {
    file?.read().ok()
}
