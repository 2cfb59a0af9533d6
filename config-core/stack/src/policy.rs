//! The kinds of layer, and all that differs between them. A new kind is one row of the table here.

/// Makes [`LayerKind`] and its [`Policy`] from one row for each kind.
macro_rules! layer_kinds {
    ($($(#[$doc:meta])* $kind:ident: $order:literal, $lifetime:ident, $stored:literal, $bad_value:ident, $gives_way:ident;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum LayerKind {
            $($(#[$doc])* $kind,)*
        }

        impl LayerKind {
            #[inline]
            pub const fn policy(self) -> Policy {
                match self {
                    $(Self::$kind => Policy {
                        order: $order,
                        lifetime: Lifetime::$lifetime,
                        is_stored: $stored,
                        bad_value: BadValue::$bad_value,
                        gives_way: GivesWay::$gives_way,
                    },)*
                }
            }
        }
    };
}

layer_kinds! {
    //           order  lifetime       stored  a bad value is  gives way to a rule
    /// The table of a preset's default choice.
    DefaultPreset: 0,   Lasting,       false,  AnError,        InTurn;
    /// A settings file, on disk or embedded.
    File:        1,     Lasting,       false,  AnError,        InTurn;
    /// A provider that was given to the builder.
    Provided:    2,     Lasting,       false,  AnError,        InTurn;
    /// Such a provider, after the running game removed or replaced it. A restart has it again.
    Withdrawn:   2,     NextStartOnly, false,  AWarning,       InTurn;
    /// A layer that the running game added.
    Added:       2,     ThisLaunch,    false,  AnError,        InTurn;
    /// Remote tuning that the running game added.
    AddedRemote: 2,     ThisLaunch,    false,  AnError,        InTurn;
    /// Remote tuning from the cache. It may be meant for another version, and must never stop a start.
    CachedRemote: 2,    Lasting,       false,  AWarning,       InTurn;
    /// The player's choices. They must never stop a start.
    Player:      3,     Lasting,       true,   AWarning,       First;
    Environment: 4,     CommandLine,   false,  AnError,        InTurn;
    /// A link from anybody, which must never stop a start.
    UrlQuery:    5,     CommandLine,   false,  AWarning,       InTurn;
    Override:    5,     CommandLine,   false,  AnError,        InTurn;
    /// What `set` gave.
    Runtime:     6,     ThisLaunch,    false,  AnError,        Late;
    /// What `set_temporary` gave, an edit's preview, or the unsaved changes of a console or editor.
    Temporary:   7,     Preview,       false,  AnError,        Late;
    /// The bounds that `limit` gave.
    Limit:       8,     UntilReleased, false,  AnError,        Last;
    /// What `force` gave.
    Forced:      9,     UntilReleased, false,  AnError,        Last;
    /// A server's values, which replace whole.
    Followed:    9,     UntilReleased, false,  AnError,        Last;
}

#[derive(Clone, Copy)]
pub struct Policy {
    /// A higher order wins.
    pub order: u8,
    pub lifetime: Lifetime,
    /// Whether the library keeps it for the player.
    pub is_stored: bool,
    pub bad_value: BadValue,
    pub gives_way: GivesWay,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lifetime {
    /// The next start has it too.
    Lasting,
    NextStartOnly,
    /// The next start has it only if the game is started in the same way.
    CommandLine,
    ThisLaunch,
    /// It may be taken back at any moment, so the other layers must be valid without it.
    Preview,
    /// A forced layer or a limit, which lasts until its guard is dropped. As with a preview, the other layers must be
    /// valid without it. No write can override it.
    UntilReleased,
}

#[derive(Clone, Copy, PartialEq)]
pub enum BadValue {
    /// Unless the configuration is lenient.
    AnError,
    AWarning,
}

/// What becomes of a value when the layers together break a module's rule across fields.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum GivesWay {
    /// For forced values. One is set aside only in favour of a value that was forced later.
    Last,
    /// For written values, which passed the rule when they were written. One is set aside only if setting
    /// aside loaded values and choices is not enough. That can happen after a value is forced, or after a
    /// value that it depended on is removed.
    Late,
    /// It is set aside if it breaks the rule together with the lower layers.
    InTurn,
    /// It is set aside before any other.
    First,
}

/// How grave the problems of a load are.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Mode {
    /// For listing the problems of layers that are in force, which are all warnings by then.
    Running,
    Lenient,
    #[default]
    Normal,
    Strict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LayerId {
    pub kind: LayerKind,
    /// Among the layers of one order, a later position wins.
    pub position: u32,
    /// Distinguishes layers of the same rank, such as the console's overlay and the editor's. Among such
    /// layers, the latest write wins.
    pub owner: u32,
}

/// A layer's height in the stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Rank {
    order: u8,
    position: u32,
}

impl LayerId {
    /// The lowest store of the player's choices.
    pub const PLAYER: Self = Self::new(LayerKind::Player, 0);
    pub const RUNTIME: Self = Self::new(LayerKind::Runtime, 0);
    /// The game's own `set_temporary`.
    pub const TEMPORARY: Self = Self::new(LayerKind::Temporary, 0);

    pub const fn new(kind: LayerKind, position: u32) -> Self {
        Self { kind, position, owner: 0 }
    }

    #[inline]
    pub const fn policy(self) -> Policy {
        self.kind.policy()
    }

    #[inline]
    pub fn rank(self) -> Rank {
        Rank { order: self.policy().order, position: self.position }
    }

    /// Whether the layer was given from outside, and is neither a write nor the player's choice.
    pub fn is_loaded(self) -> bool {
        self.policy().gives_way == GivesWay::InTurn
    }

    /// Whether the layer holds writes of this run: those of `set`, or temporary ones.
    pub fn is_written(self) -> bool {
        self.policy().gives_way == GivesWay::Late
    }

    /// Whether it may give only `remote` settings.
    #[inline]
    pub fn is_remote(self) -> bool {
        matches!(self.kind, LayerKind::AddedRemote | LayerKind::CachedRemote)
    }

    pub fn is_forced(self) -> bool {
        matches!(self.kind, LayerKind::Forced | LayerKind::Followed)
    }

    /// Whether it is forced, or a limit.
    pub fn has_guard(self) -> bool {
        self.policy().lifetime == Lifetime::UntilReleased
    }

    /// Whether it is the temporary layer of an edit, a console or an editor.
    pub fn is_overlay(self) -> bool {
        self.is_preview() && self.owner != 0
    }

    pub fn is_preview(self) -> bool {
        self.policy().lifetime == Lifetime::Preview
    }
}

/// Which layers count.
#[derive(Clone, Copy)]
pub struct View {
    /// One bit for each [`Lifetime`].
    lifetimes: u8,
    /// If the view is cut off: the highest rank in it. With `true`, a layer of that rank contributes only the
    /// preset that it chose, and not its own values.
    top: Option<(Rank, bool)>,
}

impl View {
    /// What a plain start would have: no variables, overrides or writes.
    pub const NEXT_START: Self = Self::LASTING.and(Lifetime::NextStartOnly);
    /// What a start with the same variables and overrides would have.
    pub const RELAUNCH: Self = Self::NEXT_START.and(Lifetime::CommandLine);
    /// What the running game would have if every temporary value were taken back.
    pub const WITHOUT_PREVIEWS: Self =
        Self::LASTING.and(Lifetime::CommandLine).and(Lifetime::ThisLaunch);
    pub const NOW: Self =
        Self::WITHOUT_PREVIEWS.and(Lifetime::Preview).and(Lifetime::UntilReleased);

    const LASTING: Self = Self { lifetimes: 0, top: None }.and(Lifetime::Lasting);

    const fn and(self, lifetime: Lifetime) -> Self {
        Self { lifetimes: self.lifetimes | 1 << lifetime as u8, ..self }
    }

    /// With the layers that the running game has added, and what it has set.
    pub fn and_this_launch(self) -> Self {
        self.and(Lifetime::ThisLaunch)
    }

    /// This view, limited to what lies beneath `layer`. That includes the table of a preset that `layer` chose.
    pub fn below(self, layer: LayerId) -> Self {
        Self { top: Some((layer.rank(), true)), ..self }
    }

    /// The same view, of only `layer` and those beneath it.
    pub fn up_to(self, layer: LayerId) -> Self {
        Self { top: Some((layer.rank(), false)), ..self }
    }

    /// Whether the layer's own values count.
    #[inline]
    pub fn includes(self, layer: LayerId) -> bool {
        self.includes_preset_of(layer) && self.top != Some((layer.rank(), true))
    }

    #[inline]
    pub fn includes_preset_of(self, layer: LayerId) -> bool {
        self.lifetimes & 1 << layer.policy().lifetime as u8 != 0
            && self.top.is_none_or(|(top, _)| layer.rank() <= top)
    }
}
