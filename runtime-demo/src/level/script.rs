//! The sandbox that level scripts run in.
//!
//! The engine is built without modules or a clock, and has no function that reaches a file or the
//! network. Nothing outlives a call: each starts from the script's top-level statements.

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, anyhow, ensure};
use rhai::{AST, CallFnOptions, Dynamic, Engine, FuncArgs, Scope};
use serde::de::DeserializeOwned;

use super::LevelSettings;

const MAX_SOURCE: usize = 256 << 10;
const MAX_OPERATIONS: u64 = 20_000;
const MAX_CUES: usize = 16;

/// A compiled script.
pub struct Script {
    name: String,
    engine: Engine,
    ast: AST,
    cues: Arc<Mutex<Vec<Cue>>>,
}

/// What a script asks the game to do.
#[derive(Clone, Debug, PartialEq)]
pub enum Cue {
    /// `play("coin")`
    Play(String),
    /// `say("Well done")`
    Say(String),
}

impl Script {
    pub(super) fn compile(
        name: &str,
        source: &str,
        settings: Option<Arc<LevelSettings>>,
    ) -> Result<Self> {
        ensure!(source.len() <= MAX_SOURCE, "{name} is over {} KiB", MAX_SOURCE >> 10);
        let (mut engine, cues) = (sandbox(), Arc::<Mutex<Vec<Cue>>>::default());
        for (function, cue) in [("play", Cue::Play as fn(String) -> Cue), ("say", Cue::Say)] {
            let cues = cues.clone();
            engine.register_fn(function, move |text: &str| {
                let mut cues = cues.lock().unwrap_or_else(PoisonError::into_inner);
                if cues.len() < MAX_CUES {
                    cues.push(cue(text.into()));
                }
            });
        }
        engine.register_fn("setting", move |name: &str| {
            let settings = settings.as_ref().ok_or("this level declares no settings")?;
            rhai::serde::to_dynamic(settings.value(name).map_err(|error| error.to_string())?)
        });
        let ast = engine.compile(source).map_err(|error| anyhow!("{name}: {error}"))?;
        Ok(Self { name: name.into(), engine, ast, cues })
    }

    /// The asset that it came from.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Evaluates `code`, which sees the script's functions and `variables`.
    pub fn eval(&self, code: &str, mut variables: Scope) -> Result<(Dynamic, Vec<Cue>)> {
        let ast = self.ast.clone_functions_only().merge(&self.engine.compile(code)?);
        let value = self.engine.run_ast_with_scope(&mut variables, &self.ast);
        let value = value.and_then(|()| self.engine.eval_ast_with_scope(&mut variables, &ast));
        let cues = self.take_cues();
        Ok((value?, cues))
    }

    /// The value is `None` if the script has no such function.
    pub(super) fn call<T: DeserializeOwned>(
        &self,
        function: &str,
        arguments: impl FuncArgs,
    ) -> Result<(Option<T>, Vec<Cue>)> {
        if !self.ast.iter_functions().any(|defined| defined.name == function) {
            return Ok((None, Vec::new()));
        }
        let (options, scope) = (CallFnOptions::new().rewind_scope(false), &mut Scope::new());
        let value =
            self.engine.call_fn_with_options(options, scope, &self.ast, function, arguments);
        let (name, cues) = (&self.name, self.take_cues());
        let value: Dynamic = value.map_err(|error| anyhow!("{name}: {error}"))?;
        let value = serde_json::to_value(value).and_then(serde_json::from_value);
        Ok((Some(value.with_context(|| format!("{name}: what `{function}` gave"))?), cues))
    }

    fn take_cues(&self) -> Vec<Cue> {
        std::mem::take(&mut self.cues.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

fn sandbox() -> Engine {
    let mut engine = Engine::new();
    engine
        .set_max_operations(MAX_OPERATIONS)
        .set_max_call_levels(16)
        .set_max_expr_depths(48, 32)
        .set_max_variables(256)
        .set_max_string_size(16 << 10)
        .set_max_array_size(4096)
        .set_max_map_size(1024)
        .disable_symbol("eval")
        .on_print(|text| eprintln!("script: {text}"))
        .on_debug(|text, _, place| eprintln!("script, {place}: {text}"));
    // The standard library's `sleep` would hold the frame without counting as operations.
    fn no_sleep<T>(_: T) -> Result<(), Box<rhai::EvalAltResult>> {
        Err("a level cannot sleep".into())
    }
    engine.register_fn("sleep", no_sleep::<i64>).register_fn("sleep", no_sleep::<f64>);
    engine
}
