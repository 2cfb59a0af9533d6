//! Tune a running game by typing. Start at [`Console`].

mod arithmetic;
mod builtins;
mod commands;
mod completion;
mod history;
mod interpreter;
mod player;
mod prompt;
mod reply;
mod server;
mod syntax;
mod telnet;
mod tuning;
mod variables;

use std::net::{SocketAddr, ToSocketAddrs};
use std::{fmt, io};

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Config, Error};
pub use commands::Arguments;
use commands::Command;
use completion::Completer;
use interpreter::{Interpreter, Session};
pub use prompt::Prompt;
pub use reply::Reply;
use server::Server;
use variables::Variable;

/// Every setting, and the variables and commands of a game whose state is `S`.
///
/// Lines run inside [`poll`](Self::poll) or [`run`](Self::run), on the game's own thread. Changes
/// to settings are temporary until `save` writes them to a file. They are this console's own: it
/// neither lists, saves nor resets an editor's changes, or the game's `set_temporary`.
///
/// ```
/// use config_core::Config;
/// use config_core::console::Console;
///
/// struct Game { gold: u32 }
///
/// let mut console = Console::new(Config::builder().load()?);
/// console.variable("gold", "The player's money.", |game: &mut Game| &mut game.gold)?;
/// console.command("rob AMOUNT", "Takes gold away.", |game, arguments| {
///     game.gold = game.gold.saturating_sub(arguments.get(0)?);
///     Ok(format!("{} left", game.gold))
/// })?.cheat();
/// println!("telnet to {}", console.listen("127.0.0.1:0")?);
///
/// let mut game = Game { gold: 5 };
/// console.poll(&mut game); // once a frame
/// assert_eq!(console.run(&mut game, "gold *= 2").text, "gold = 10");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Console<S> {
    interpreter: Interpreter<S>,
    /// Of the lines that come through `run`.
    session: Session,
    server: Server,
}

/// A variable or command that was just registered.
pub struct Registered<'a> {
    is_cheat: &'a mut bool,
    completer: &'a mut Option<Completer>,
}

impl<S: 'static> Console<S> {
    /// A console with every setting of `config`. It does not listen yet.
    pub fn new(config: Config) -> Self {
        Self {
            interpreter: Interpreter::new(config),
            session: Session::default(),
            server: Server::default(),
        }
    }

    /// A console that is safe to ship. It touches no file, and knows no `hidden` or `secret` setting.
    ///
    /// It changes only `persist` settings without `confirm`, as the player's choices, and `cheat` settings while the
    /// game [allows cheats](Self::allow_cheats). Its commands are `help`, `list`, `find`, `toggle`, `reset`, and those
    /// that the game adds.
    pub fn for_player(config: Config) -> Self {
        let mut console = Self::new(config);
        (console.interpreter.is_for_player, console.interpreter.builtins) =
            (true, player::COMMANDS.into());
        console
    }

    /// As `cheats on` and `cheats off`. In a player's console, forbidding them also takes back the changes to `cheat`
    /// settings. The game's own variables stay as they are.
    pub fn allow_cheats(&mut self, is_allowed: bool) {
        self.interpreter.cheats = is_allowed;
        if !is_allowed && self.interpreter.is_for_player {
            self.interpreter.unsaved.release();
        }
    }

    /// Removes a command or variable, also a built-in one, and says if there was one. Its name is then free for
    /// the game's own.
    pub fn remove(&mut self, name: &str) -> bool {
        let Interpreter { builtins, commands, variables, history, .. } = &mut self.interpreter;
        let builtin =
            builtins.extract_if(.., |(usage, _)| syntax::first_word(usage).0 == name).next();
        let variable = variables.remove(name).inspect(|_| history.clear());
        builtin.is_some() || variable.is_some() || commands.remove(name).is_some()
    }

    /// The lines that `line` can be completed to, at its end: with a command, a key, a part of a value, a variant,
    /// or one of a key's [options](Config::set_options).
    ///
    /// ```
    /// # use config_core::{Config, Settings};
    /// # #[derive(Settings)]
    /// # #[settings(module = "view")]
    /// # struct View { #[setting(read_write)] vsync: bool }
    /// # let console = config_core::console::Console::<()>::new(Config::builder().module::<View>().load()?);
    /// assert_eq!(console.complete("toggle vi"), ["toggle view.vsync"]);
    /// assert_eq!(console.complete("view.vsync = t"), ["view.vsync = true"]);
    /// # Ok::<(), config_core::Error>(())
    /// ```
    pub fn complete(&self, line: &str) -> Vec<String> {
        self.interpreter.complete(line)
    }

    /// Adds a bool, number, string or plain enum in the game's state.
    ///
    /// # Errors
    /// [`Error::Declaration`] if the name is taken, or is not one word.
    pub fn variable<T>(
        &mut self,
        name: &str,
        help: &str,
        reach: fn(&mut S) -> &mut T,
    ) -> Result<Registered<'_>, Error>
    where
        T: Clone + PartialEq + Serialize + DeserializeOwned + JsonSchema + Send + Sync + 'static,
    {
        self.interpreter.check_name(name)?;
        let entry = self.interpreter.variables.entry(name.into());
        let Variable { is_cheat, completer, .. } = entry.or_insert(Variable::new(help, reach));
        Ok(Registered { is_cheat, completer })
    }

    /// Adds a command. `usage` is its name and then its parameters: `LEVEL` must be given,
    /// `[COUNT]` may be, and a last `CODE...` takes the rest of the line as it was typed. `action`
    /// gives the answer.
    ///
    /// # Errors
    /// [`Error::Declaration`] if the name is taken.
    pub fn command(
        &mut self,
        usage: &str,
        help: &str,
        action: impl FnMut(&mut S, &Arguments) -> Result<String, Box<dyn std::error::Error>>
        + Send
        + 'static,
    ) -> Result<Registered<'_>, Error> {
        let (name, _) = syntax::first_word(usage);
        self.interpreter.check_name(name)?;
        let command = Command {
            usage: usage.trim().into(),
            help: help.into(),
            is_cheat: false,
            completer: None,
            action: Box::new(action),
        };
        let Command { is_cheat, completer, .. } =
            self.interpreter.commands.entry(name.into()).or_insert(command);
        Ok(Registered { is_cheat, completer })
    }

    /// Serves telnet on a loopback address until the console is dropped, and gives that address.
    ///
    /// # Errors
    /// Any other address needs [`listen_with_token`](Self::listen_with_token).
    pub fn listen(&mut self, address: impl ToSocketAddrs) -> io::Result<SocketAddr> {
        self.server.listen(address, None)
    }

    /// Serves on any address. A client's first line must be `token`. Nothing is encrypted, and a
    /// client can `save` and `exec` files as the game's user, so keep to a network that you trust.
    pub fn listen_with_token(
        &mut self,
        address: impl ToSocketAddrs,
        token: &str,
    ) -> io::Result<SocketAddr> {
        self.server.listen(address, Some(token.trim().into()))
    }

    /// Runs the lines that clients have sent: at most 128, and no more once 2 ms have passed. When
    /// nothing has happened, it takes no lock and allocates nothing.
    pub fn poll(&mut self, state: &mut S) {
        self.server.serve(|session, line| self.interpreter.run(state, session, line));
        self.interpreter.notify(state, self.server.sessions().chain([&mut self.session]));
        self.server.send_notices();
    }

    /// Runs one line, as for an overlay in the game.
    pub fn run(&mut self, state: &mut S, line: &str) -> Reply {
        self.interpreter.run(state, &mut self.session, line)
    }

    /// The lines that polls have gathered for a `watch` that came through [`run`](Self::run).
    pub fn notices(&mut self) -> Vec<String> {
        self.session.notices.drain(..).collect()
    }
}

impl Registered<'_> {
    /// Lets the console change or run it only after `cheats on`.
    pub fn cheat(self) {
        *self.is_cheat = true;
    }

    /// Gives the completions of a command's next argument, from the arguments before it. For a variable, it gives
    /// those of its value. They need not be sorted out by what has been typed.
    pub fn completions(self, complete: impl Fn(&[&str]) -> Vec<String> + Send + 'static) -> Self {
        *self.completer = Some(Box::new(complete));
        self
    }
}

impl fmt::Debug for Registered<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Registered").field("is_cheat", &self.is_cheat).finish_non_exhaustive()
    }
}

impl<S> fmt::Debug for Console<S> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = f.debug_struct("Console");
        fields.field("variables", &self.interpreter.variables.keys());
        fields.field("commands", &self.interpreter.commands.keys()).finish_non_exhaustive()
    }
}
