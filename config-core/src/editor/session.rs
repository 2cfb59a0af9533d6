//! What the page can ask for. No call names a file.

use serde::Deserialize;
use serde_json::{Value, json};

use super::Editor;
use super::build::Build;
use super::files::Files;
use super::rows::{self, Rows};
use crate::config::{Draft, PlannedSave, SYSTEMS, Viewpoint};
use crate::declare::WHEN;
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
    LookFrom(Viewpoint),
    Preview {},
    Save { preview: u64 },
}

pub(super) struct Session {
    editor: Editor,
    /// The changes that were made in the page.
    draft: Draft,
    files: Files,
    rows: Rows,
    build: Build,
    /// The save that was last shown, and how many have been.
    previewed: (Option<PlannedSave>, Option<TextFile>),
    previews: u64,
}

impl Session {
    pub fn new(editor: Editor) -> Result<Self, Error> {
        let build = Build::new(editor.profile.clone(), editor.manifest_path.clone());
        let (rows, previewed, previews) = Default::default();
        let draft = Draft::new(&editor.config, editor.mode, editor.has_game)?;
        let files = Files::new(&editor.config);
        Ok(Self { editor, draft, files, rows, build, previewed, previews })
    }

    pub fn answer(&mut self, call: Call) -> Result<Value, Error> {
        let config = self.editor.config.clone();
        match call {
            Call::Schemas {} => return Ok(self.schemas()),
            Call::State { since } => return self.state(since),
            Call::Build {} => return self.build.describe(&config),
            Call::LookFrom(viewpoint) => self.draft.look_from(viewpoint)?,
            Call::Preview {} => return self.preview(),
            Call::Save { preview } => return self.save(preview),
            Call::Set { key, value, seen } => match self.editable(&key, true)? {
                setting if setting.is_compile_time() => {
                    self.build.choose(&config, &setting, Some(&value))?
                }
                _ => self.draft.set(&key, value, seen)?,
            },
            Call::Undo { key } if self.editable(&key, false)?.is_compile_time() => {
                self.build.undo(&key)
            }
            Call::Undo { key } => self.draft.undo(&key)?,
            Call::Reset { key } => match self.editable(&key, true)? {
                setting if setting.is_compile_time() => {
                    self.build.choose(&config, &setting, None)?
                }
                _ => self.draft.reset(&key)?,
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
            "systems": SYSTEMS,
            "settings": rows::offered(schemas.settings().to_value()),
            "features": rows::offered(schemas.features().to_value()),
        })
    }

    fn state(&mut self, since: Option<u64>) -> Result<Value, Error> {
        let config = &self.editor.config;
        self.files.follow(config, since.is_none());
        // A file that cannot be read or parsed is among the warnings.
        let _ = self.draft.follow();
        let mut state = self.rows.since(&self.editor, &self.draft, since)?;
        let unsaved = &self.draft.unsaved;
        let of_files = unsaved.problems.iter().filter(|problem| problem.position().is_some());
        state["problems"] = rows::by_setting(config, of_files).into();
        state["warnings"] = self.warnings().into();
        state["viewpoint"] = json!(self.draft.viewpoint);
        let sections = unsaved.root.child(WHEN).and_then(value::Value::as_table).into_iter();
        state["sections"] = sections.flat_map(|all| all.keys()).map(|tag| tag.as_str()).collect();
        let counts = [self.draft.count(), self.build.unsaved_count()];
        let savable = self.targets().into_iter().zip(counts).filter(|(file, _)| file.is_some());
        state["unsaved"] = savable.map(|(_, count)| count).sum::<usize>().into();
        state["build"] = self.build.revision().into();
        Ok(state)
    }

    fn warnings(&self) -> Vec<String> {
        let (config, problems) = (&self.editor.config, &self.draft.unsaved.problems);
        let mut warnings = Vec::from_iter(self.draft.obstacle());
        warnings.extend(self.files.warnings(config, self.draft.is_current));
        if problems.iter().any(Problem::is_error) {
            warnings.push("The game will not start with these files.".into());
        }
        // The game's own warnings about the files are from before the changes.
        let is_of_files = |it: &Problem| {
            self.draft.saved.problems.iter().any(|of_file| of_file.message() == it.message())
        };
        let others = config.warnings().into_iter().filter(|it| !is_of_files(it));
        warnings.extend(problems.iter().cloned().chain(others).take(20).map(|it| it.to_string()));
        warnings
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
        let save = self.draft.plan()?;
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
        let reload = || self.files.follow(&self.editor.config, true);
        save.map_or(Ok(()), |save| self.draft.save(&save, reload))?;
        profile.map_or(Ok(()), |profile| self.build.save(&profile))?;
        Ok(Value::Null)
    }

    /// The settings file and the profile that a save writes.
    fn targets(&self) -> [Option<&SettingsFile>; 2] {
        [self.draft.file(), self.build.file.as_ref()]
    }
}
