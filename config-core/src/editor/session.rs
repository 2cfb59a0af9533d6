//! What the page can ask for. No call names a file.

use serde::Deserialize;
use serde_json::{Value, json};

use super::Editor;
use super::build::Build;
use super::files::Files;
use super::rows::{self, Rows};
use crate::config::{Overlay, Save};
use crate::files::{SettingsFile, TextFile};
use crate::value::{self, ValueError};
use crate::{Error, Problem, ProblemKind, SettingInfo};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Call {
    Schemas {},
    State { since: Option<u64> },
    Build {},
    Set { key: String, value: value::Value, seen: Option<value::Value> },
    Undo { key: String },
    Reset { key: String },
    Preview {},
    Save { preview: u64 },
}

pub(super) struct Session {
    editor: Editor,
    /// The changes that were made in the page.
    unsaved: Overlay,
    files: Files,
    rows: Rows,
    build: Build,
    /// The save that was last shown, and how many have been.
    previewed: (Option<Save>, Option<TextFile>),
    previews: u64,
}

impl Session {
    pub fn new(editor: Editor) -> Self {
        let build = Build::new(editor.profile.clone(), editor.manifest_path.clone());
        let (rows, previewed, previews) = Default::default();
        let (unsaved, files) = (Overlay::new(&editor.config), Files::new(&editor.config));
        Self { editor, unsaved, files, rows, build, previewed, previews }
    }

    pub fn answer(&mut self, call: Call) -> Result<Value, Error> {
        let config = self.editor.config.clone();
        self.unsaved.forget_saved_resets();
        match call {
            Call::Schemas {} => return Ok(self.schemas()),
            Call::State { since } => return self.state(since),
            Call::Build {} => return self.build.describe(&config),
            Call::Preview {} => return self.preview(),
            Call::Save { preview } => return self.save(preview),
            Call::Set { key, value, seen } => match self.editable(&key, true)? {
                setting if setting.is_compile_time() => {
                    self.build.choose(&config, &setting, Some(&value))?
                }
                _ => self.unsaved.propose(&key, value, seen)?,
            },
            Call::Undo { key } if self.editable(&key, false)?.is_compile_time() => {
                self.build.undo(&key)
            }
            Call::Undo { key } => self.unsaved.undo(&key)?,
            Call::Reset { key } => match self.editable(&key, true)? {
                setting if setting.is_compile_time() => {
                    self.build.choose(&config, &setting, None)?
                }
                _ => self.unsaved.reset(&key)?,
            },
        }
        Ok(Value::Null)
    }

    fn schemas(&self) -> Value {
        let (schemas, [file, profile]) = (self.editor.config.schemas(), self.targets());
        json!({
            "title": self.editor.title,
            "hasGame": self.editor.has_game,
            "file": file.map(|file| &*file.name),
            "profile": profile.map(|file| &*file.name),
            "settings": rows::offered(schemas.settings().to_value()),
            "features": rows::offered(schemas.features().to_value()),
        })
    }

    fn state(&mut self, since: Option<u64>) -> Result<Value, Error> {
        let config = &self.editor.config;
        self.files.follow(config, since.is_none());
        let mut state = self.rows.since(config, &self.unsaved, since)?;
        let problems = config.warnings();
        let of_files = |problem: &&Problem| problem.position().is_some();
        let warnings = self
            .files
            .warnings(config)
            .into_iter()
            .chain(problems.iter().take(20).map(Problem::to_string));
        state["warnings"] = warnings.collect();
        state["problems"] =
            rows::by_setting(config, self.files.problems().chain(problems.iter().filter(of_files)))
                .into();
        let counts = [self.unsaved.settings().len(), self.build.unsaved_count()];
        let savable = self.targets().into_iter().zip(counts).filter(|(file, _)| file.is_some());
        state["unsaved"] = savable.map(|(_, count)| count).sum::<usize>().into();
        state["build"] = self.build.revision().into();
        Ok(state)
    }

    fn editable(&self, key: &str, may_be_part: bool) -> Result<SettingInfo, Error> {
        let is_editable = |it: &SettingInfo| {
            !it.is_hidden() && !it.is_secret() && (may_be_part || it.key() == key)
        };
        let setting = self.editor.config.setting(key).ok().filter(is_editable);
        setting.ok_or_else(|| Error::unknown_key(key, ValueError::unknown_key(None)))
    }

    fn preview(&mut self) -> Result<Value, Error> {
        self.files.follow(&self.editor.config, true);
        let file = self.editor.config.last_file().filter(|_| !self.unsaved.settings().is_empty());
        let save = file.map(|file| Save::plan(&self.unsaved, file)).transpose()?;
        let profile = self.build.plan(&self.editor.config)?;
        let text = |value: Option<value::Value>| value.map(|value| value.to_string());
        let describe = |file: &TextFile| {
            let edits = file.differences().into_iter().map(|difference| {
                json!({"key": difference.key, "before": text(difference.before), "after": text(difference.after)})
            });
            json!({"name": &*file.file.name, "edits": edits.collect::<Value>()})
        };
        let files: Value =
            save.iter().map(|save| &save.file).chain(&profile).map(describe).collect();
        (self.previewed, self.previews) = ((save, profile), self.previews + 1);
        Ok(json!({"preview": self.previews, "files": files}))
    }

    fn save(&mut self, preview: u64) -> Result<Value, Error> {
        if preview != self.previews {
            let reason = "was replaced by a later one: save again";
            return Err(Error::not_writable("this save", ProblemKind::ChangedMeanwhile, reason));
        }
        let (save, profile) = std::mem::take(&mut self.previewed);
        let warnings = save.map_or(Ok(Vec::new()), |save| save.write(&self.unsaved))?;
        self.files.follow(&self.editor.config, true);
        profile.map_or(Ok(()), |profile| self.build.save(&profile))?;
        Ok(warnings.into())
    }

    /// The settings file and the profile that a save writes.
    fn targets(&self) -> [Option<&SettingsFile>; 2] {
        [self.editor.config.last_file(), self.build.file.as_ref()]
    }
}
