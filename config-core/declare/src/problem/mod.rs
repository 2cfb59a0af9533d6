//! A diagnostic, and how it is drawn.

mod excerpt;

use std::fmt;
use std::ops::Deref;

use crate::value::ProblemKind;
pub use excerpt::Excerpt;

/// Whether a problem stops a load.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// The load goes on.
    Warning,
    /// The load fails.
    Error,
}

/// One thing wrong in a layer. It displays as a compiler's message does, with an excerpt; the
/// alternate form, `{:#}`, is a single line.
///
/// ```
/// # use config_core::{Config, Settings};
/// # #[derive(Settings)]
/// # #[settings(module = "view")]
/// # struct View { #[setting(read_write, default = 1.0)] zoom: f32 }
/// let file = r#"{"view": {"zom": 2}}"#;
/// let config = Config::builder().module::<View>().embedded("settings.json", file).load()?;
/// let warning = &config.warnings()[0];
/// assert_eq!(warning.place().unwrap(), "settings.json:1:11");
/// assert_eq!(warning.key(), Some("view.zom"));
/// assert_eq!(warning.help(), Some("did you mean `zoom`?"));
/// # Ok::<(), config_core::Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct Problem {
    #[doc(hidden)]
    pub severity: Severity,
    #[doc(hidden)]
    pub kind: ProblemKind,
    /// The name of the file, variable or layer.
    #[doc(hidden)]
    pub source: Option<String>,
    #[doc(hidden)]
    pub position: Option<(usize, usize)>,
    #[doc(hidden)]
    pub excerpt: Option<Excerpt>,
    #[doc(hidden)]
    pub key: Option<String>,
    #[doc(hidden)]
    pub message: String,
    #[doc(hidden)]
    pub help: Option<String>,
}

/// Everything found wrong in a load, in the order of the layers and their lines.
#[derive(Clone, PartialEq)]
pub struct Problems(#[doc(hidden)] pub Vec<Problem>);

impl Problem {
    /// Whether it stops a load.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// What is wrong, as data that a game can translate.
    pub fn kind(&self) -> &ProblemKind {
        &self.kind
    }

    /// `file:line:column`, a variable's name, `--set` or a layer's name.
    pub fn place(&self) -> Option<String> {
        let source = self.source.as_ref()?;
        Some(
            self.position
                .map_or(source.clone(), |(line, column)| format!("{source}:{line}:{column}")),
        )
    }

    /// The line and column in a file, both from 1.
    pub fn position(&self) -> Option<(usize, usize)> {
        self.position
    }

    /// The key concerned, as it was written.
    pub fn key(&self) -> Option<&str> {
        self.key.as_deref()
    }

    /// What was found and what is expected.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The way out, if there is a particular one.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }

    #[doc(hidden)]
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    #[doc(hidden)]
    pub fn title(&self) -> String {
        self.key.as_ref().map_or(self.message.clone(), |key| format!("`{key}`: {}", self.message))
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if f.alternate() {
            let place = self.place().map(|place| place + ": ").unwrap_or_default();
            let help = self.help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default();
            return f.write_str(&printable(&format!("{place}{}{help}", self.title())));
        }
        let shown = self.excerpt.as_ref().zip(self.position);
        let line = shown.map(|(_, (line, _))| line.to_string()).unwrap_or_default();
        let margin = " ".repeat(line.len());
        write!(
            f,
            "{}: {}",
            if self.is_error() { "error" } else { "warning" },
            printable(&self.title())
        )?;
        if let Some(place) = self.place() {
            write!(f, "\n{margin}--> {}", printable(&place))?;
        }
        if let Some((excerpt, _)) = shown {
            let (text, underline) = excerpt.drawn();
            write!(f, "\n{margin} |\n{line} | {text}\n{margin} | {underline}")?;
        }
        if let Some(help) = &self.help {
            if shown.is_some() {
                write!(f, "\n{margin} |")?;
            }
            write!(f, "\n{margin} = help: {}", printable(help))?;
        }
        Ok(())
    }
}

/// A file's text must not move a terminal's cursor, or turn the direction of a line.
fn printable(text: &str) -> String {
    let is_direction = |it| matches!(it, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.replace(|it: char| it.is_control() || is_direction(it), "\u{fffd}")
}

impl fmt::Debug for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?}({self:#})", self.severity)
    }
}

impl Deref for Problems {
    type Target = [Problem];

    fn deref(&self) -> &[Problem] {
        &self.0
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (index, problem) in self.iter().enumerate() {
            if index > 0 {
                f.write_str(if f.alternate() { "\n" } else { "\n\n" })?;
            }
            problem.fmt(f)?;
        }
        Ok(())
    }
}

impl std::error::Error for Problems {}

impl fmt::Debug for Problems {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
