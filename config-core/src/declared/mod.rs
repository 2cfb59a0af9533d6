//! Declarations that are made while the game runs: from a JSON Schema, and by adjusting a derived one.

mod adjustment;
mod keywords;
mod sections;
mod shapes;

use std::sync::Arc;

use crate::declare::Module;
use crate::format::Document;
use crate::problem::{Problem, Problems};
use crate::registry::{Registry, is_within};
use crate::stack::finding::{Finding, Seriousness, list_problems, unreadable_file};
use crate::stack::{LayerId, LayerKind, Mode, Origin, Source, SourceText};
use crate::value::{Path, ProblemKind, ValueError};
use crate::{Builder, Config, Error, Modules};
pub use adjustment::Adjustment;

const MAX_BYTES: usize = 1 << 20;

/// What a builder was told beside its derived modules.
#[derive(Clone, Default)]
pub(crate) struct Additions {
    declarations: Vec<Declaration>,
    adjustments: Vec<(String, Adjustment)>,
    /// Set with the first of those, so that a game which has none links none of this.
    pub registry: Option<MakeRegistry>,
}

type MakeRegistry = fn(&Additions, Modules) -> Result<Registry, String>;

/// One text, and the modules that it declares: one for each of its sections that has settings.
#[derive(Clone)]
struct Declaration {
    section: String,
    source: Arc<Source>,
    modules: Result<Vec<Module>, Vec<Problem>>,
    /// The sections with `x-open`, which are as those of `passthrough`.
    open: Vec<String>,
}

/// What is wrong with a declaration, and where in its text.
struct Mistake {
    path: Path,
    error: ValueError,
}

impl Builder {
    /// Declares the settings of the section `module` from data, such as a mod's file. `text` is a JSON Schema with our
    /// `x-` keywords, in the format that the extension of `name` gives. The manual's page on mods has the details.
    ///
    /// The text is not trusted. If it has a mistake, the game loads without these settings, and
    /// [`warnings`](Config::warnings) has the mistake with its line. Only a [`strict`](Self::strict) load fails.
    ///
    /// ```
    /// # use config_core::Config;
    /// let text = r#"
    ///     [properties.reach]
    ///     type = "number"
    ///     default = 8.0
    ///     maximum = 30.0
    /// "#;
    /// let config = Config::builder().declare("mods.grapple", "settings.toml", text).load()?;
    /// let reach = config.live::<f32>("mods.grapple.reach")?;
    /// assert_eq!(reach.get(), 8.0);
    /// assert!(reach.set(31.0).is_err());
    /// # Ok::<(), config_core::Error>(())
    /// ```
    pub fn declare(mut self, module: &str, name: &str, text: impl AsRef<[u8]>) -> Self {
        self.additions().declarations.push(Declaration::read(module, name, text.as_ref()));
        self
    }

    /// Changes what a library has declared about the setting `key`. The load fails if there is no such setting, if it
    /// is decided at compile time, or if the change does not suit it. For a setting that is [declared as data](Self::declare), that is
    /// only a warning, and an unsuited change is a mistake of its declaration.
    ///
    /// ```
    /// # use config_core::{Config, Settings};
    /// # #[derive(Settings)]
    /// # #[settings(module = "audio")]
    /// # struct Audio { #[setting(read_write, default = 0.5, range = 0.0..=1.0)] volume: f32 }
    /// let builder = Config::builder().module::<Audio>();
    /// let config = builder.adjust("audio.volume", |it| it.persist().range(0.0..=0.8)).load()?;
    /// assert!(config.setting("audio.volume")?.is_persistent());
    /// assert!(config.set("audio.volume", 0.9).is_err());
    /// # Ok::<(), config_core::Error>(())
    /// ```
    pub fn adjust(mut self, key: &str, adjust: impl FnOnce(Adjustment) -> Adjustment) -> Self {
        self.additions().adjustments.push((key.into(), adjust(Adjustment::new())));
        self
    }

    fn additions(&mut self) -> &mut Additions {
        self.additions.registry = Some(Additions::registry);
        &mut self.additions
    }
}

impl Config {
    /// As [`Builder::declare`], in a running game. The settings get their values from the present layers and the
    /// player's choices, and a bad value there is only a warning. Declaring the same text again changes nothing.
    ///
    /// # Errors
    /// [`Error::Load`], if the text has a mistake or one of its keys is taken. Nothing is declared then.
    pub fn declare(&self, module: &str, name: &str, text: impl AsRef<[u8]>) -> Result<(), Error> {
        let declaration = Declaration::read(module, name, text.as_ref());
        self.add_modules(|registry| {
            declaration.new_modules(registry).map_err(|it| Error::Load(Problems(it)))
        })
    }
}

impl Additions {
    fn registry(&self, modules: Modules) -> Result<Registry, String> {
        let modules =
            self.declarations.iter().flat_map(|it| &it.open).fold(modules, Modules::passthrough);
        let mut adjusting = adjustment::Adjusting::new(&self.adjustments);
        let mut registry = Registry::adjusted(modules, &mut |module| adjusting.apply(module))?;
        let mut broken = Vec::new();
        for declaration in &self.declarations {
            // A mod can change after the game has shipped, so an adjustment that no longer fits costs only that mod.
            let adjusted = declaration.new_modules(&registry).and_then(|mut modules| {
                let adjusted = modules.iter_mut().try_for_each(|module| adjusting.apply(module));
                adjusted
                    .map(|()| modules)
                    .map_err(|reason| declaration.problems(Mistake::new(&[], reason)))
            });
            match adjusted {
                Ok(modules) => {
                    modules.into_iter().try_for_each(|it| registry.add_late(Arc::new(it)))?
                }
                Err(problems) => {
                    registry.problems.extend(problems);
                    broken.push(&declaration.section);
                }
            }
        }
        // A mod's mistake is told once. Neither its keys in the layers nor an adjustment of them adds to that.
        broken.iter().for_each(|section| registry.open_if_free(section));
        for key in adjusting.unused().filter(|key| !broken.iter().any(|it| is_within(key, it))) {
            let reason = adjustment::no_such_setting(&registry, key);
            match self.declarations.iter().find(|it| is_within(key, &it.section)) {
                Some(declaration) => {
                    registry.problems.extend(declaration.problems(Mistake::new(&[], reason)))
                }
                None => return Err(reason),
            }
        }
        Ok(registry)
    }
}

impl Declaration {
    fn read(section: &str, name: &str, text: &[u8]) -> Self {
        let origin = Origin::File { name: name.into(), tag: None };
        let mut source = Source::plain(LayerId::new(LayerKind::File, 0), origin);
        let too_large = || {
            let message = format!("a declaration may have {} MiB", MAX_BYTES >> 20);
            ValueError::new(ProblemKind::TooLarge { limit: MAX_BYTES }, message)
        };
        let document = match text.len() {
            ..=MAX_BYTES => Document::parse(name.into(), text).map_err(|why| unreadable_file(&why)),
            _ => Err(too_large()),
        };
        let document = document.map(Arc::new);
        source.text = document.clone().map_or(SourceText::None, SourceText::Document);
        let mut this = Self {
            section: section.into(),
            source: source.into(),
            modules: Ok(Vec::new()),
            open: Vec::new(),
        };
        this.modules = match document {
            Ok(ref document) if let Some(error) = document.errors.first() => {
                let finding =
                    Finding::in_syntax(&this.source, document, error, true).with_key(section);
                Err(list_problems(vec![finding], Mode::Normal))
            }
            Ok(document) => match sections::read(section, &document) {
                Ok((modules, open)) => {
                    this.open = open;
                    Ok(modules)
                }
                Err(mistake) => Err(this.problems(mistake)),
            },
            Err(error) => Err(this.problems(Mistake { path: Path::new(), error })),
        };
        this
    }

    /// The modules to add to `registry`, which has room for them all. None if it has them from the same text.
    fn new_modules(&self, registry: &Registry) -> Result<Vec<Module>, Vec<Problem>> {
        let modules = self.modules.as_ref().map_err(Clone::clone)?;
        if modules.first().is_some_and(|first| registry.has_from_same_text(first)) {
            return Ok(Vec::new());
        }
        match modules.iter().try_for_each(|module| registry.check_room_for(module)) {
            Ok(()) => Ok(modules.clone()),
            Err(reason) => Err(self.problems(Mistake::new(&[], reason))),
        }
    }

    fn problems(&self, Mistake { path, error }: Mistake) -> Vec<Problem> {
        let finding = Finding::new(Seriousness::Invalid, Some(&self.source), error);
        list_problems(vec![finding.with_key(&self.section).at_key(path)], Mode::Normal)
    }
}

impl Mistake {
    fn new(path: &[crate::value::Text], message: impl Into<String>) -> Self {
        Self { path: path.to_vec(), error: ValueError::new(ProblemKind::BadDeclaration, message) }
    }
}
